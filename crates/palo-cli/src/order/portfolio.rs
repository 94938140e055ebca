//! What `palo order` says about solvers.

use palo_core::Verdict;
use palo_order::{Costs, Solvers};
use serde::Serialize;

use super::parts::{Parts, Times};
use crate::{
    report::{Bar, Tone},
    summary::{Fact, Nouns, fitting_caveat},
    wording::{count, names},
};

#[derive(Serialize)]
pub struct Json {
    unseen_at: Option<usize>,
    cutoff: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    single_best: Option<String>,
    is_fitted_to_all: bool,
    /// On instances that the result was mostly fitted to.
    fitted_costs: Costs,
}

pub fn json<T>(found: &Solvers<T>, unseen_at: Option<usize>) -> Json {
    Json {
        unseen_at,
        cutoff: found.cutoff,
        single_best: found.single_best.clone(),
        is_fitted_to_all: found.is_fitted_to_all,
        fitted_costs: found.costs,
    }
}

pub fn parts<T: Clone + PartialEq>(found: &Solvers<T>, element: &'static str, show: fn(&T) -> String) -> Parts {
    let Costs { problems, start, result, best_guess, single_best } = found.costs;
    let guess = (found.verdict.best_guess != found.verdict.result).then_some(best_guess);
    let rows = [("before", Some(start)), ("after", Some(result)), ("best guess", guess), ("single best", single_best)];
    let nouns = Nouns { element, problem: "instance" };
    let times = Times {
        heading: if single_best.is_some() { "PAR10" } else { "mean time" },
        phrase: (
            if single_best.is_some() { "time, with a timeout as ten cutoffs" } else { "time to a solution" },
            format!("on average over these {}", count(problems as u64, "problem")),
        ),
        rows: rows.into_iter().filter_map(|(name, time)| Some((name, time?))).collect(),
        caption: fitting_caveat(problems as u64, Nouns { problem: "problem", ..nouns }),
    };
    let verdict: Verdict<Vec<String>> = found.verdict.clone().map(|list| list.iter().map(show).collect());
    let mut details = Vec::new();
    if let Some((solver, alone)) = found.single_best.as_deref().zip(single_best) {
        if !verdict.certificate.steps.is_empty() {
            details.push(Fact::quoted("start", names(&verdict.certificate.start)));
        }
        let standing = match (alone < start, alone < result) {
            (false, _) => "",
            (true, false) => "; the schedule was tested only against the start",
            (true, true) => ", which alone does better on these instances",
        };
        details.push(Fact::quoted("single best", format!("{solver}{standing}")));
    }
    let assumption = "A solver takes the same time on an instance whenever it is run, and shares no work with another.";
    Parts {
        nouns,
        listed: element,
        verdict,
        details,
        own_advice: None,
        is_share: found.cutoff.is_none(),
        is_fitted_to_all: found.is_fitted_to_all,
        times: Some(times),
        slices: Vec::new(),
        assumes: None,
        assumption,
    }
}

pub fn schedule_parts(found: &Solvers<(String, f64)>) -> Parts {
    let tone = if found.verdict.certificate.steps.is_empty() { Tone::Faint } else { Tone::Proven };
    let bar = |(name, time): &(String, f64)| Bar { label: name.clone(), value: *time, figure: time.to_string(), tone };
    let slices = found.verdict.result.iter().map(bar).collect();
    Parts { slices, ..parts(found, "schedule", |(name, time)| format!("{name} for {time}")) }
}
