//! What `palo prolog` prints.

use indicatif::HumanCount;
use palo_core::Verdict;
use palo_files::printable;
use palo_prolog::{Account, Change, Inferences, Learned, LeftAlone, Tally};
use serde::Serialize;

use crate::{
    learning::LearningArgs,
    wording::{self, Nouns, count, line},
};

const NOUNS: Nouns = Nouns { element: "program", problem: "query" };
/// The most lines under one heading.
const SHOWN: usize = 12;

#[derive(Serialize)]
pub struct Json<'a> {
    #[serde(flatten)]
    verdict: &'a Verdict<Vec<Change>>,
    left_alone: &'a [LeftAlone],
    /// On queries that the programs were partly fitted to.
    fitted_inferences: Inferences,
    queries: &'a Account,
}

pub fn json<'a>(learned: &'a Learned<'_>) -> Json<'a> {
    let Learned { verdict, left_alone, inferences, account, .. } = learned;
    Json { verdict, left_alone, fitted_inferences: *inferences, queries: account }
}

pub fn text(learned: &Learned<'_>, learning: &LearningArgs) -> String {
    let (verdict, inferences) = (&learned.verdict, learned.inferences);
    let mut text = wording::headline(verdict, NOUNS) + "\n" + &lines("reordered", verdict.result.iter().map(change));
    let left_alone = |it: &LeftAlone| format!("{} at {}: {}", it.predicate, it.place, it.explanation);
    text += &lines("left alone", learned.left_alone.iter().map(left_alone));
    if learned.has_choice {
        text += &(wording::gain(&verdict.certificate, NOUNS) + &wording::proof(verdict, NOUNS));
        if verdict.best_guess != verdict.result {
            let changes = count(verdict.best_guess.len() as u64, "change");
            text += &line(
                "best guess",
                format_args!("(unproven) {changes}, and {:.1} inferences a query", inferences.best_guess),
            );
        }
        text += &wording::next_step(verdict, NOUNS, learning.state.is_some());
    } else {
        text += &line("no choice", "nothing in the program can safely change places");
    }
    if inferences.queries > 0 {
        let Inferences { start, result, queries, .. } = inferences;
        let fitted = if verdict.result.is_empty() { "" } else { " that include those fitted to" };
        text += &line(
            "inferences",
            format_args!("{start:.1} before and {result:.1} after, in the mean of {}{fitted}", count(queries, "query")),
        );
    }
    if let Some(path) = &learning.output {
        let what = if learning.unproven { "the unproven best guess" } else { "the program" };
        text += &line("wrote", format_args!("{what} to {}", printable(&path.display().to_string())));
    }
    text
}

fn change(change: &Change) -> String {
    let order: Vec<String> = change.order.iter().map(usize::to_string).collect();
    let what = if change.clause.is_some() { "goals" } else { "clauses" };
    format!("{} at {}: {what} {}", change.predicate, change.place, order.join(", "))
}

/// The first of some lines under a heading.
fn lines(heading: &str, all: impl ExactSizeIterator<Item = String>) -> String {
    let more = all.len().checked_sub(SHOWN + 1).map(|more| format!("and {} more, which --json lists", more + 1));
    let headings = [heading].into_iter().chain(std::iter::repeat(""));
    headings.zip(all.take(SHOWN).chain(more)).map(|(heading, text)| line(heading, printable(&text))).collect()
}

/// All that the user should know of how the queries fared.
pub fn notes(learned: &Learned<'_>, file: &str) -> Vec<String> {
    let (account, limit) = (&learned.account, HumanCount(learned.inferences.limit));
    let lacking = account.unknown.as_ref().map_or("what the prover lacks".to_owned(), |name| {
        format!("a predicate that neither the program nor the prover has, such as {name}")
    });
    let known = (account.known > 0).then(|| format!("left out {} already used", count(account.known, "query")));
    let tallies = [
        (
            account.need_order,
            "depended on the order of answers: left out, and what is called there keeps its order".to_owned(),
        ),
        (account.cut_off, format!("did not end as written: cut off at {limit} inferences (see --limit)")),
        (account.raised, "raised an error: counted up to it".to_owned()),
        (account.not_run, format!("reached {lacking}: left out")),
    ];
    let note = |(tally, what): (Tally, String)| {
        Some(format!("{file}:{}: {} {what}", tally.first_line?, count(tally.count, "query")))
    };
    known.into_iter().chain(tallies.into_iter().filter_map(note)).collect()
}
