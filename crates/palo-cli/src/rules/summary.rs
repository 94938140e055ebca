//! What `palo rules` says of a run.

use std::collections::HashSet;

use indicatif::HumanCount;
use maud::{Markup, html};
use palo_core::Verdict;
use palo_files::quoted_list;
use serde::Serialize;
use theorist::rules::{Learned, LeftOut, Options, Scores};

use crate::{
    report,
    summary::{Column, GainContext, Nouns, Summary, Table, fitting_caveat},
    wording::{count, names, share},
};

#[derive(Serialize)]
pub struct Json<'a> {
    #[serde(flatten)]
    verdict: &'a Verdict<Vec<String>>,
    dropped: Vec<&'a String>,
    /// On rows that the orders were mostly fitted to.
    fitted_scores: FittedScores,
    left_out: &'a LeftOut,
}

#[derive(Serialize)]
struct FittedScores {
    start: ScoresJson,
    result: ScoresJson,
    best_guess: ScoresJson,
    majority_vote: ScoresJson,
}

#[derive(Serialize)]
pub struct ScoresJson {
    rows: u64,
    accuracy: Option<f64>,
    coverage: f64,
    score: f64,
}

impl ScoresJson {
    pub fn of(scores: Scores, wrong_cost: f64) -> Self {
        Self {
            rows: scores.rows,
            accuracy: scores.accuracy(),
            coverage: scores.coverage(),
            score: scores.mean(wrong_cost),
        }
    }
}

pub fn json<'a>(learned: &'a Learned, options: &Options) -> Json<'a> {
    let (scores, of) = (learned.scores, |scores| ScoresJson::of(scores, options.wrong_cost.unwrap_or(1.0)));
    let fitted_scores = FittedScores {
        start: of(scores.start),
        result: of(scores.result),
        best_guess: of(scores.best_guess),
        majority_vote: of(scores.majority_vote),
    };
    Json { verdict: &learned.verdict, dropped: dropped(learned), fitted_scores, left_out: &learned.left_out }
}

fn nouns(options: &Options) -> Nouns {
    Nouns { element: "order", problem: if options.reading.group.is_some() { "group" } else { "row" } }
}

pub fn of(learned: &Learned, options: &Options, has_state: bool, file: &str) -> Summary {
    let (verdict, nouns, dropped) = (&learned.verdict, nouns(options), dropped(learned));
    let mut summary = Summary::of(verdict, nouns);
    summary.quote("order", names(&verdict.result));
    if !dropped.is_empty() {
        summary.quote("dropped", names(&dropped));
    }
    let seen = answers_changed(learned.scores.start, learned.scores.result, "row");
    summary.findings(verdict, nouns, &GainContext { seen, ..GainContext::default() }, |order| names(order));
    summary.next_step(verdict, nouns, has_state);
    summary.tables.push(score_table(learned, options.wrong_cost.unwrap_or(1.0)));
    summary.notes = notes(learned, file);
    summary
}

/// `61.7% fewer wrong answers (632 → 242) and 31.4% more right (1,110 → 1,458), on these 2,000 rows`.
pub fn answers_changed(before: Scores, after: Scores, noun: &str) -> Option<String> {
    let change = |old: u64, new: u64, kind: &str| {
        let amount = match new.abs_diff(old) {
            0 => return format!("as many {kind} ({})", HumanCount(old)),
            gap if old == 0 => HumanCount(gap).to_string(),
            gap => share(gap as f64 / old as f64),
        };
        format!(
            "{amount} {} {kind} ({} → {})",
            if new > old { "more" } else { "fewer" },
            HumanCount(old),
            HumanCount(new)
        )
    };
    let (wrong, right) =
        (change(before.wrong, after.wrong, "wrong answers"), change(before.right, after.right, "right"));
    (before.rows > 0).then(|| format!("{wrong} and {right}, on these {}", count(before.rows, noun)))
}

pub fn sections(learned: &Learned, options: &Options) -> Markup {
    let (verdict, nouns) = (&learned.verdict, nouns(options));
    let mean = |(name, scores): (_, Scores)| (name, scores.mean(options.wrong_cost.unwrap_or(1.0)));
    let scores: Vec<_> = compared(learned).map(mean).collect();
    let changes = html! {
        (report::reordering("rule", verdict))
        (report::before_and_after("The mean score, on rows that include those fitted to.", &scores, |it| format!("{it:.3}")))
    };
    let own = ["The first rule that fires decides a row, and the labels are right."];
    html! {
        (report::section("What changed", changes))
        (report::climb(&verdict.certificate, &verdict.trace, nouns, ""))
        (report::assumptions(&verdict.certificate, nouns, &own))
    }
}

fn compared(Learned { scores, verdict, .. }: &Learned) -> impl Iterator<Item = (&'static str, Scores)> {
    let guess = (verdict.best_guess != verdict.result).then_some(("best guess", scores.best_guess));
    let orders = [("before", scores.start), ("after", scores.result)].into_iter().chain(guess);
    orders.chain([("majority vote", scores.majority_vote)])
}

fn score_table(learned: &Learned, wrong_cost: f64) -> Table {
    let row = |(name, scores): (&str, Scores)| {
        let (accuracy, coverage) = shares(scores);
        [name.to_owned(), accuracy, coverage, format!("{:.3}", scores.mean(wrong_cost))]
    };
    let columns =
        [Column::Words(""), Column::Numbers("accuracy"), Column::Numbers("coverage"), Column::Numbers("score")];
    Table::new(columns, compared(learned).map(row))
        .with_caption(fitting_caveat(learned.scores.start.rows, Nouns { element: "order", problem: "row" }))
}

/// Accuracy and coverage as percentages.
pub fn shares(scores: Scores) -> (String, String) {
    let percent = |share: f64| format!("{:.1}%", share * 100.0);
    (scores.accuracy().map_or("-".to_owned(), percent), percent(scores.coverage()))
}

fn dropped(learned: &Learned) -> Vec<&String> {
    let kept: HashSet<&String> = learned.verdict.result.iter().collect();
    learned.rules.iter().filter(|rule| !kept.contains(rule)).collect()
}

/// All that the user should know of how the table was read.
fn notes(learned: &Learned, file: &str) -> Vec<String> {
    const STRAYS_SHOWN: usize = 5;
    let (left_out, mut notes) = (&learned.left_out, Vec::new());
    if !left_out.columns.is_empty() {
        let (columns, names) = (count(left_out.columns.len() as u64, "column"), quoted_list(&left_out.columns));
        notes.push(format!("left out {columns} with no votes: {names} (see --rule and --votes)"));
    }
    for (rows, why) in [
        (left_out.unlabelled_rows, "with no label"),
        (left_out.known_rows, "already used"),
        (left_out.late_rows, "of a group that was already counted"),
    ] {
        notes.extend((rows > 0).then(|| format!("left out {} {why}", count(rows, "row"))));
    }
    let column = quoted_list(left_out.identifying_column.as_slice());
    if left_out.repeated_rows > 0 {
        let rows = count(left_out.repeated_rows, "repeated row");
        notes.push(format!("merged {rows} into the first with the same {column} and votes (see --keep-repeats)"));
    } else if left_out.state_keeps_repeats {
        notes.push(format!("this state counts rows that repeat their {column}; if they are copies, start a new one"));
    }
    for stray in left_out.stray_votes.iter().take(STRAYS_SHOWN) {
        let (rule, class, votes) = (&stray.rule, quoted_list(&[&stray.class]), count(stray.votes, "vote"));
        let hint = if stray.class.parse::<f64>().is_ok() { " (see --abstain)" } else { "" };
        notes.push(format!(
            "{file}:{}: {rule:?} votes for {class}, which is never a label; {votes} counted as wrong{hint}",
            stray.line
        ));
    }
    if left_out.stray_votes.len() > STRAYS_SHOWN {
        notes.push(format!("--json lists {} more such rules and classes", left_out.stray_votes.len() - STRAYS_SHOWN));
    }
    if !left_out.odd_labels.is_empty() {
        notes.push(format!(
            "read {} as a class, not as an abstention (see --abstain)",
            quoted_list(&left_out.odd_labels)
        ));
    }
    if !left_out.never_abstaining.is_empty() {
        let names = quoted_list(&left_out.never_abstaining);
        notes.push(format!(
            "these never abstain, and were read as rules: {names} (see --ignore, --votes and --abstain)"
        ));
    }
    if let Some((one, other)) = left_out.merged_spellings.first() {
        notes.push(format!("took {one:?} and {other:?} for one class (see --match-case)"));
    }
    if learned.verdict.certificate.start != learned.rules {
        notes.push(format!("to follow --before, the start is {}", names(&learned.verdict.certificate.start)));
    }
    notes
}
