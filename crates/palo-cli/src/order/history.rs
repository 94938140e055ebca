//! What `palo order` prints about tests.

use palo_core::Outcome;
use palo_order::{Rule, Tests};
use serde::Serialize;

use super::summary::{Parts, times};
use crate::wording::{Nouns, count, line};

#[derive(Serialize)]
pub struct Json<'a> {
    unseen_at: usize,
    rule: Rule,
    best_guess_unseen_at: usize,
    best_guess_rule: Rule,
    failing_cycles: u64,
    cut_short_cycles: u64,
    left_out_cycles: u64,
    time_to_failure: Times,
    #[serde(skip_serializing_if = "Option::is_none")]
    emitted: Option<&'a str>,
}

/// Totals over the cycles, each of which was ordered from earlier ones alone.
#[derive(Serialize)]
struct Times {
    start: f64,
    result: f64,
    best_guess: f64,
}

pub fn json(found: &Tests) -> Json<'_> {
    let Tests { result, best_guess, .. } = found;
    Json {
        unseen_at: result.unseen_at,
        rule: result.rule,
        best_guess_unseen_at: best_guess.unseen_at,
        best_guess_rule: best_guess.rule,
        failing_cycles: found.failing_cycles,
        cut_short_cycles: found.cut_short_cycles,
        left_out_cycles: found.left_out_cycles,
        time_to_failure: Times { start: found.start_time, result: result.time, best_guess: best_guess.time },
        emitted: result.emitted.as_deref(),
    }
}

/// A longer history repeats the same tests on its beginning, so it needs no state to keep δ.
fn next_step(Tests { verdict, failing_cycles, left_out_cycles, .. }: &Tests) -> String {
    let more = verdict
        .more_problems
        .map_or("more failing cycles".to_owned(), |more| format!("about {}", count(more, "more cycle")));
    match verdict.outcome {
        Outcome::Undecided if 2 * left_out_cycles > *failing_cycles => {
            line("next", "record cycles that run to their end; if the rows are not in the order that ran, give --start")
        }
        Outcome::Undecided => {
            line("next", format_args!("{more} may prove a rule; run this again on the longer history"))
        }
        _ => String::new(),
    }
}

pub fn parts(found: &Tests) -> Parts {
    let Tests { result, best_guess, .. } = found;
    let mut details = match result.unseen_at {
        0 => line("new tests", "run first"),
        after => line("new tests", format_args!("run after the first {}", count(after as u64, "test"))),
    };
    if result.rule != Rule::Start {
        details += &line("rule", result.rule);
    }
    let guess = (best_guess.rule != result.rule).then_some(best_guess.time);
    let rows = [("before", Some(found.start_time)), ("after", Some(result.time)), ("best guess", guess)];
    let table = match found.failing_cycles - found.left_out_cycles {
        0 if found.left_out_cycles > 0 => String::new(),
        0 => "No cycle has a failure, so there is nothing to reach sooner.\n".to_owned(),
        failing => {
            let cycles = count(failing, "failing cycle");
            times("time to fail", &rows)
                + &format!("These are totals over {cycles}, each ordered from earlier cycles.\n")
        }
    };
    Parts {
        nouns: Nouns { element: "order", problem: "cycle" },
        verdict: found.verdict.clone(),
        details,
        next: Some(next_step(found)),
        table,
    }
}
