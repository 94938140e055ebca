//! What `palo theorist learn` prints.

use palo_core::Verdict;
use palo_files::printable;
use serde::Serialize;
use theorist::learn::{Comparison, Learned};

use crate::{
    learning::LearningArgs,
    wording::{self, Nouns, count, line, names},
};

const NOUNS: Nouns = Nouns { element: "order", problem: "example" };

#[derive(Serialize)]
pub struct Json<'a> {
    #[serde(flatten)]
    verdict: &'a Verdict<Vec<String>>,
    /// On examples that the orders were mostly fitted to.
    fitted_scores: Comparison,
    indifferent_examples: u64,
    known_examples: u64,
}

pub fn json(learned: &Learned) -> Json<'_> {
    let &Learned { ref verdict, scores, indifferent_examples, known_examples, .. } = learned;
    Json { verdict, fitted_scores: scores, indifferent_examples, known_examples }
}

pub fn text(learned: &Learned, learning: &LearningArgs) -> String {
    let verdict = &learned.verdict;
    let mut text = wording::headline(verdict, NOUNS) + "\n" + &line("order", names(&verdict.result));
    text += &(wording::gain(&verdict.certificate, NOUNS) + &wording::proof(verdict, NOUNS));
    if verdict.best_guess != verdict.result {
        text += &line("best guess", format_args!("(unproven) {}", names(&verdict.best_guess)));
    }
    text += &wording::next_step(verdict, NOUNS, learning.state.is_some());
    if let Some(path) = &learning.output {
        let what = if learning.unproven { "the unproven best guess" } else { "this order" };
        text += &line("wrote", format_args!("the theory in {what} to {}", printable(&path.display().to_string())));
    }
    text + "\n" + &score_table(learned)
}

fn score_table(Learned { scores, verdict, .. }: &Learned) -> String {
    let guess = (verdict.best_guess != verdict.result).then_some(("best guess", scores.best_guess));
    let mut table = format!("{:<12}{:>8}{:>9}{:>8}{:>8}\n", "", "right", "unknown", "wrong", "score");
    for (name, scores) in [("before", scores.start), ("after", scores.result)].into_iter().chain(guess) {
        let (right, unknown, wrong) = (scores.right, scores.rows - scores.right - scores.wrong, scores.wrong);
        table += &format!("{name:<12}{right:>8}{unknown:>9}{wrong:>8}{:>8.3}\n", scores.mean(1.0));
    }
    let examples = count(scores.start.rows, "example");
    table + &format!("These are on {examples} that include those fitted to, so they flatter a new order.\n")
}

/// All that the user should know of how the files were read.
pub fn notes(learned: &Learned, file: &str) -> Vec<String> {
    let mut notes = Vec::new();
    if learned.known_examples > 0 {
        notes.push(format!("left out {} already used", count(learned.known_examples, "example")));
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
