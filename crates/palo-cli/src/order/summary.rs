//! What `palo order` prints, whatever it has ordered.

use palo_core::Verdict;
use palo_files::{printable, quoted_list};
use palo_order::{Answer, Kind, Learned, Options, Tally};
use serde::Serialize;

use super::{history, portfolio};
use crate::{
    failure::Failure,
    learning::LearningArgs,
    outputs,
    wording::{self, Nouns, count, line, names},
};

#[derive(Serialize)]
struct Json<'a, E, More> {
    #[serde(flatten)]
    verdict: &'a Verdict<E>,
    kind: Kind,
    #[serde(flatten)]
    more: More,
    input: &'a Tally,
}

/// What is particular to tests or to solvers in the plain summary.
pub struct Parts {
    pub nouns: Nouns,
    pub verdict: Verdict<Vec<String>>,
    /// Lines that follow the result.
    pub details: String,
    /// What to do next, if the usual advice does not hold.
    pub next: Option<String>,
    pub table: String,
}

pub fn print_json(Learned { answer, tally: input, .. }: &Learned) -> Result<(), Failure> {
    let kind = answer.kind();
    match answer {
        Answer::Tests(found) => {
            outputs::print_json(&Json { verdict: &found.verdict, kind, more: history::json(found), input })
        }
        Answer::Order(found) => {
            let more = portfolio::json(found, Some(found.verdict.result.len()));
            outputs::print_json(&Json { verdict: &found.verdict, kind, more, input })
        }
        Answer::Schedule(found) => {
            outputs::print_json(&Json { verdict: &found.verdict, kind, more: portfolio::json(found, None), input })
        }
    }
}

pub fn text(learned: &Learned, options: &Options, learning: &LearningArgs) -> String {
    let Parts { mut nouns, verdict, details, next, table } = match &learned.answer {
        Answer::Tests(found) => history::parts(found),
        Answer::Order(found) => portfolio::parts(found, "order", Clone::clone),
        Answer::Schedule(found) => portfolio::parts(found, "schedule", |(name, time)| format!("{name} for {time}")),
    };
    if options.columns.group.is_some() {
        nouns.problem = "group";
    }
    let mut text = wording::headline(&verdict, nouns) + "\n" + &line(nouns.element, names(&verdict.result)) + &details;
    text += &(wording::gain(&verdict.certificate, nouns) + &wording::proof(&verdict, nouns));
    if verdict.best_guess != verdict.result {
        text += &line("best guess", format_args!("(unproven) {}", names(&verdict.best_guess)));
    }
    text += &next.unwrap_or_else(|| wording::next_step(&verdict, nouns, learning.state.is_some()));
    if let Some(path) = &learning.output {
        let what = if learning.unproven { "unproven best guess" } else { nouns.element };
        text += &line("wrote", format_args!("the {what} to {}", printable(&path.display().to_string())));
    }
    if table.is_empty() { text } else { text + "\n" + &table }
}

/// A table of times, each beside its share of the first.
pub fn times(heading: &str, rows: &[(&str, Option<f64>)]) -> String {
    let before = rows[0].1.unwrap_or_default();
    let decimals = if before >= 1000.0 { 0 } else { 3 };
    let mut table = format!("{:<14}{heading:>14}{:>11}\n", "", "of before");
    for (name, time) in rows.iter().filter_map(|(name, time)| Some((name, (*time)?))) {
        let share = if before > 0.0 { format!("{:.3}", time / before) } else { "-".to_owned() };
        table += &format!("{name:<14}{time:>14.decimals$}{share:>11}\n");
    }
    table
}

/// All that the user should know of how the runs were read.
pub fn notes(learned: &Learned, options: &Options) -> Vec<String> {
    let (tally, kind, mut notes) = (&learned.tally, learned.answer.kind(), Vec::new());
    if options.columns.success.is_some() && options.kind.is_none() && options.emit.is_none() && options.cutoff.is_none()
    {
        notes.push(match kind {
            Kind::Tests => "read the table as a history of tests, in time order (see --kind)".to_owned(),
            Kind::Portfolio => "read the table as a sample of instances, in no order (see --kind)".to_owned(),
        });
    }
    if let Some(success) = options.columns.success.as_ref().filter(|_| tally.ending_rows == 0 && tally.rows > 0) {
        notes.push(format!("no row has {success}, so every order costs the same"));
    }
    for (problems, why) in
        [(tally.known_problems, "already used"), (tally.late_problems, "of a group that was already counted")]
    {
        notes.extend((problems > 0).then(|| format!("left out {} {why}", count(problems, "problem"))));
    }
    if !tally.unknown_in_start.is_empty() {
        notes.push(format!("--start names {}, which no run has", quoted_list(&tally.unknown_in_start)));
    }
    if let Answer::Tests(found) = &learned.answer
        && found.cut_short_cycles > 0
    {
        let cycles = count(found.cut_short_cycles, "cycle");
        notes.push(format!("{cycles} stopped at a failure; the tests that were not reached count as unknown"));
    }
    if let Answer::Tests(found) = &learned.answer
        && found.left_out_cycles > 0
    {
        let cycles = count(found.left_out_cycles, "failing cycle");
        notes.push(format!("left {cycles} out of the proof, as runs may have stopped early or listed failures last"));
    }
    notes
}
