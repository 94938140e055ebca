//! What `palo theorist learn` says of a run.

use maud::{Markup, html};
use palo_core::Verdict;
use serde::Serialize;
use theorist::{
    learn::{Comparison, Learned},
    rules::Scores,
};

use crate::{
    learning::LearningArgs,
    report,
    rules::summary::answers_changed,
    summary::{Column, GainContext, Nouns, Summary, Table, fitting_caveat},
    wording::{count, names},
};

const NOUNS: Nouns = Nouns { element: "order", problem: "example" };

#[derive(Serialize)]
pub struct Json<'a> {
    #[serde(flatten)]
    verdict: &'a Verdict<Vec<String>>,
    /// On examples that the orders were mostly fitted to.
    fitted_scores: Comparison,
    indifferent_examples: u64,
    repeated_examples: u64,
    merged_examples: u64,
    known_examples: u64,
}

pub fn json(learned: &Learned) -> Json<'_> {
    let &Learned {
        ref verdict, scores, indifferent_examples, repeated_examples, merged_examples, known_examples, ..
    } = learned;
    Json { verdict, fitted_scores: scores, indifferent_examples, repeated_examples, merged_examples, known_examples }
}

pub fn of(learned: &Learned, learning: &LearningArgs, file: &str) -> Summary {
    let verdict = &learned.verdict;
    let mut summary = Summary::of(verdict, NOUNS);
    summary.quote("order", names(&verdict.result));
    let seen = answers_changed(learned.scores.start, learned.scores.result, NOUNS.problem);
    summary.findings(verdict, NOUNS, &GainContext { seen, ..GainContext::default() }, |order| names(order));
    summary.next_step(verdict, NOUNS, learning.state.is_some());
    learning.wrote(&mut summary, "the theory in this order");
    summary.tables.push(score_table(learned));
    summary.notes = notes(learned, file);
    summary
}

pub fn sections(learned: &Learned) -> Markup {
    let verdict = &learned.verdict;
    let scores: Vec<_> = compared(learned).map(|(name, scores)| (name, scores.mean(1.0))).collect();
    let caption = "The mean score, on examples that include those fitted to.";
    let changes = html! {
        (report::reordering("default", verdict))
        (report::before_and_after(caption, &scores, |score| format!("{score:.3}")))
    };
    let own = ["The examples' answers are right, and the theory's general facts and defaults stay as they are."];
    html! {
        (report::section("What changed", changes))
        (report::climb(&verdict.certificate, &verdict.trace, NOUNS, ""))
        (report::assumptions(&verdict.certificate, NOUNS, &own))
    }
}

fn compared(Learned { scores, verdict, .. }: &Learned) -> impl Iterator<Item = (&'static str, Scores)> {
    let guess = (verdict.best_guess != verdict.result).then_some(("best guess", scores.best_guess));
    [("before", scores.start), ("after", scores.result)].into_iter().chain(guess)
}

fn score_table(learned: &Learned) -> Table {
    let row = |(name, scores): (&str, Scores)| {
        let counts = [scores.right, scores.rows - scores.right - scores.wrong, scores.wrong];
        let [right, unknown, wrong] = counts.map(|examples| examples.to_string());
        [name.to_owned(), right, unknown, wrong, format!("{:.3}", scores.mean(1.0))]
    };
    let [right, unknown, wrong, score] = ["right", "unknown", "wrong", "score"].map(Column::Numbers);
    Table::new([Column::Words(""), right, unknown, wrong, score], compared(learned).map(row))
        .with_caption(fitting_caveat(learned.scores.start.rows, NOUNS))
}

/// All that the user should know of how the files were read.
fn notes(learned: &Learned, file: &str) -> Vec<String> {
    let mut notes = Vec::new();
    if learned.known_examples > 0 {
        notes.push(format!("left out {} already used", count(learned.known_examples, "example")));
    }
    if learned.merged_examples > 0 {
        let examples = count(learned.merged_examples, "repeated example");
        notes.push(format!("merged {examples} into the first of each (see --keep-repeats)"));
    }
    if learned.repeated_examples > 0 {
        notes.push(format!(
            "counted {}, each as a new decision; copies of one decision void the certificate",
            count(learned.repeated_examples, "repeated example")
        ));
    }
    if let Some((line, predicate)) = &learned.stray {
        notes.push(format!("{file}:{line}: the theory never mentions {predicate}"));
    }
    if learned.indifferent_examples > 0 && learned.indifferent_examples == learned.scores.start.rows {
        notes.push("no defaults conflict over any example, so every order gives the same answers".to_owned());
    }
    if learned.verdict.certificate.start != learned.theory.defaults() {
        notes
            .push(format!("to follow prefer or the state, the start is {}", names(&learned.verdict.certificate.start)));
    }
    notes
}
