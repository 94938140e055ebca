//! `palo tune status`.

use std::path::PathBuf;

use palo_tune::{Named, Status, figures};

use super::{running::failure, values::value_text};
use crate::{
    failure::Failure,
    outputs,
    summary::{CostFormat, Next, Summary},
    wording::count,
};

/// Show the best so far in a journal, even while `palo tune` is writing it
#[derive(clap::Args)]
pub struct Args {
    /// The journal
    #[arg(long, value_name = "FILE")]
    state: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let status = Status::read(&args.state).map_err(failure)?;
    let outcome = if status.proven.is_some() { "improved" } else { "undecided" };
    if args.json {
        return outputs::print_json(&serde_json::json!({
            "outcome": outcome,
            "stage": status.stage,
            "result": status.proven.as_ref().unwrap_or(&status.default),
            "best_guess": status.best_guess,
            "expected_cost": status.costs.map(|[cost, _]| cost),
            "default_cost": status.costs.map(|[_, default]| default),
            "evaluations": status.runs,
            "seconds": status.seconds,
            "budget": { "runs": status.most_runs, "seconds": status.most_seconds },
        }));
    }
    let claim = if status.proven.is_some() { "a configuration is proven better" } else { "nothing is proven so far" };
    let mut summary = Summary::new(status.stage, claim);
    if let Some(proven) = &status.proven {
        summary.quote("result", spelt(proven));
    }
    if status.best_guess == status.default {
        summary.say("best so far", "the default");
    } else if status.proven.as_ref() != Some(&status.best_guess) {
        summary.quote("best so far", format_args!("(unproven) {}", spelt(&status.best_guess)));
    }
    if let Some([cost, default]) = status.costs.filter(|_| status.best_guess != status.default) {
        let wording = CostFormat { maximise: status.maximise, is_timed: status.is_timed };
        summary.say("expected", wording.change(default, cost));
    }
    let of_runs = status.most_runs.map(|most| format!(" of {most}")).unwrap_or_default();
    let of_time = status.most_seconds.map(|most| format!(" of {most} s")).unwrap_or_default();
    summary.say("runs", format_args!("{}{of_runs}, which took {} s{of_time}", status.runs, figures(status.seconds)));
    if let Some(age) = args.state.metadata().and_then(|about| about.modified()).ok().and_then(|at| at.elapsed().ok()) {
        summary.say("written", format_args!("{} ago", count(age.as_secs(), "second")));
    }
    summary.next = Some(match (status.stage, &status.proven) {
        ("finished", Some(_)) => Next::advice("nothing more is needed; use the result"),
        ("finished", None) => Next::advice("to go on, run its palo tune command with a larger --runs or --time"),
        _ => Next::again("if the search has stopped, its palo tune command resumes it; otherwise look again later", []),
    });
    summary.print()
}

fn spelt(configuration: &Named) -> String {
    let pairs = configuration.0.iter().map(|(name, value)| format!("{name}={}", value_text(&Some(value.clone()))));
    pairs.collect::<Vec<_>>().join(" ")
}
