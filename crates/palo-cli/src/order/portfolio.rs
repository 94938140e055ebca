//! What `palo order` prints about solvers.

use palo_core::Verdict;
use palo_files::printable;
use palo_order::{Costs, Solvers};
use serde::Serialize;

use super::summary::{Parts, times};
use crate::wording::{Nouns, count, line, names};

#[derive(Serialize)]
pub struct Json {
    unseen_at: Option<usize>,
    cutoff: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    single_best: Option<String>,
    /// On instances that the result was mostly fitted to.
    fitted_costs: Costs,
}

pub fn json<T>(found: &Solvers<T>, unseen_at: Option<usize>) -> Json {
    Json { unseen_at, cutoff: found.cutoff, single_best: found.single_best.clone(), fitted_costs: found.costs }
}

pub fn parts<T: Clone + PartialEq>(found: &Solvers<T>, element: &'static str, show: fn(&T) -> String) -> Parts {
    let Costs { problems, start, result, best_guess, single_best } = found.costs;
    let guess = (found.verdict.best_guess != found.verdict.result).then_some(best_guess);
    let rows = [("before", Some(start)), ("after", Some(result)), ("best guess", guess), ("single best", single_best)];
    let problems = count(problems as u64, "problem");
    let mut table = times(if single_best.is_some() { "PAR10" } else { "mean time" }, &rows)
        + &format!("These are on {problems} that include those fitted to, so they flatter a new {element}.\n");
    let verdict: Verdict<Vec<String>> = found.verdict.clone().map(|list| list.iter().map(show).collect());
    let mut details = String::new();
    if let Some((solver, alone)) = found.single_best.as_deref().map(printable).zip(single_best) {
        if !verdict.certificate.steps.is_empty() {
            details = line("start", names(&verdict.certificate.start));
        }
        table += &match alone < result {
            true => format!(
                "{solver} alone does better on them than this schedule, which was tested only against the start.\n"
            ),
            false => format!("The single best is {solver}; the schedule was tested only against the start.\n"),
        };
    }
    Parts { nouns: Nouns { element, problem: "instance" }, verdict, details, next: None, table }
}
