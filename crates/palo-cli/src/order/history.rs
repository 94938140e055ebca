//! What `palo order` says about tests.

use palo_core::Outcome;
use palo_order::{Rule, Tests};
use serde::Serialize;

use super::parts::{Parts, Times};
use crate::{
    summary::{Fact, Next, Nouns, unused_name},
    wording::count,
};

#[derive(Serialize)]
pub struct Json<'a> {
    unseen_at: usize,
    rule: Rule,
    best_guess_unseen_at: usize,
    best_guess_rule: Rule,
    assumes: &'static str,
    failing_cycles: u64,
    cut_short_cycles: u64,
    left_out_cycles: u64,
    unordered_cycles: u64,
    overlapping_runs: u64,
    time_to_failure: Totals,
    #[serde(skip_serializing_if = "Option::is_none")]
    emitted: Option<&'a str>,
}

/// Totals over the cycles, each of which was ordered from earlier ones alone.
#[derive(Serialize)]
struct Totals {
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
        assumes: Tests::ASSUMES,
        failing_cycles: found.failing_cycles,
        cut_short_cycles: found.cut_short_cycles,
        left_out_cycles: found.left_out_cycles,
        unordered_cycles: found.unordered_cycles,
        overlapping_runs: found.overlapping_runs,
        time_to_failure: Totals { start: found.start_time, result: result.time, best_guess: best_guess.time },
        emitted: result.emitted.as_deref(),
    }
}

pub fn notes(found: &Tests) -> impl Iterator<Item = String> {
    let note = |number: u64, noun, text: fn(String) -> String| (number > 0).then(|| text(count(number, noun)));
    let notes = [
        note(found.cut_short_cycles, "cycle", |cycles| {
            format!("{cycles} stopped at a failure; the tests that were not reached count as unknown")
        }),
        note(found.left_out_cycles, "failing cycle", |cycles| {
            format!("left {cycles} out of the proof, as runs may have stopped early or listed failures last")
        }),
        note(found.unordered_cycles, "failing cycle", |cycles| {
            format!("left {cycles} out of the proof, as no timestamps say which class ran first (see --start)")
        }),
        note(found.overlapping_runs, "run", |runs| {
            format!("left {runs} out of the proof that began before the latest counted run had ended")
        }),
    ];
    notes.into_iter().flatten()
}

/// A longer history repeats the same tests on its beginning, so it needs no state to keep δ.
fn next_step(found: &Tests) -> Next {
    let Tests { verdict, failing_cycles, .. } = found;
    let more = verdict
        .more_problems
        .map_or("more failing cycles".to_owned(), |more| format!("about {}", count(more, "more cycle")));
    let advice = match verdict.outcome {
        Outcome::Improved | Outcome::LocalOptimum => return Next::nothing(),
        _ if verdict.problems_used == 0 => {
            return Next::again("there are no runs yet; run this again after the first", []);
        }
        _ if found.result.rule != Rule::Start => {
            let advice = "keep a state, in which a proof outlives the runs that are thrown away";
            return Next::again(advice, [("--state", unused_name("palo", ".state"))]);
        }
        _ if 2 * found.unordered_cycles > *failing_cycles => {
            "the reports do not record the order in which the tests ran; give it with --start"
        }
        _ if 2 * found.left_out_cycles > *failing_cycles => {
            "record cycles that run to their end; if the rows are not in the order that ran, give --start"
        }
        _ if 2.0 * found.set_up_time > found.start_time => {
            "most of the wait is the first test or a slow one, which may be doing set-up for later tests; one run in \
             the reverse order will tell"
        }
        _ => return Next::again(format!("{more} may prove a rule; run this again on the longer history"), []),
    };
    Next::advice(advice)
}

pub fn parts(found: &Tests) -> Parts {
    let Tests { result, best_guess, .. } = found;
    let has_rule = result.rule != Rule::Start;
    let mut details = vec![match result.unseen_at {
        after if after == found.verdict.result.len() => Fact::said("new tests", "run last"),
        0 => Fact::said("new tests", "run first"),
        after => Fact::said("new tests", format_args!("run after the first {}", count(after as u64, "test"))),
    }];
    if has_rule {
        details.push(Fact::said("rule", result.rule));
        if found.weighs_changes {
            details.push(Fact::said("changes", "tests that the changed files point to go ahead of that order"));
        }
        let why = match found.verdict.outcome {
            Outcome::Undecided => "the runs already follow such a rule, so it stays",
            _ => "the rule is proven, and no one order is",
        };
        details.push(Fact::said("renew", format_args!("run this again after every cycle: {why}")));
    }
    if found.failing_cycles == 0 && found.verdict.problems_used > 0 {
        details.push(Fact::said("failures", "no cycle has one, so there is nothing to reach sooner"));
    }
    let guess = (best_guess.rule != result.rule).then_some(("best guess", best_guess.time));
    let failing = found.failing_cycles - found.left_out_cycles - found.unordered_cycles;
    let times = (failing > 0).then(|| Times {
        heading: "time to fail",
        phrase: ("time to the first failure", format!("in total over {}", count(failing, "failing cycle"))),
        rows: [("before", found.start_time), ("after", result.time)].into_iter().chain(guess).collect(),
        caption: format!(
            "These are totals over {}, each ordered from earlier cycles.",
            count(failing, "failing cycle")
        ),
    });
    Parts {
        nouns: Nouns { element: if has_rule { "rule" } else { "order" }, problem: "cycle" },
        listed: "next order",
        verdict: found.verdict.clone(),
        details,
        own_advice: Some(next_step(found)),
        is_share: true,
        is_fitted_to_all: false,
        times,
        slices: Vec::new(),
        assumes: Some(Tests::ASSUMES),
        assumption: "A test's time and verdict do not depend on the tests that ran before it, but for set-up that a \
                     slow test pays, or the first test of a report, a module or a class.",
    }
}
