//! What `palo tune` prints.

use palo_files::printable;
use palo_tune::{Change, Outputs, Session, Value, Verdict, figures};
use serde::Serialize;

use crate::wording::{count, line, percent};

const SHOWN_CHANGES: usize = 12;
/// Hardly any gain can be proven on so few.
const FEW_INSTANCES: u64 = 10;

/// The mean costs on a scenario's test instances. One is missing if a run failed and there is no worst cost.
#[derive(Serialize)]
pub struct Tested {
    pub instances: usize,
    pub default: Option<f64>,
    pub result: Option<f64>,
}

pub fn json(verdict: &Verdict, session: &Session, tested: Option<&Tested>) -> serde_json::Value {
    let space = &session.space;
    let mut certificate = serde_json::json!(verdict.certificate);
    certificate["claim"] = serde_json::json!(verdict.claim);
    serde_json::json!({
        "outcome": verdict.outcome,
        "result": space.named(&verdict.result),
        "best_guess": space.named(&verdict.best_guess),
        "switches": space.switches(&verdict.result),
        "changes": verdict.changes,
        "default_cost": verdict.default_cost,
        "problems_used": verdict.pairs,
        "evaluations": verdict.runs,
        "seconds": verdict.seconds,
        "more_runs": verdict.more_runs,
        "failures": verdict.failures,
        "compared_outputs": verdict.compared_outputs,
        "test": tested,
        "certificate": certificate,
    })
}

pub fn text(verdict: &Verdict, session: &Session, tested: Option<&Tested>) -> String {
    let Verdict { certificate, best_guess, .. } = verdict;
    let unit = if session.target.cost.is_time() { " s" } else { "" };
    let shown = |configuration| printable(&session.target.spell(&session.space, configuration));
    let mut text = match verdict.claim {
        Some(_) => "improved: the new configuration is better than the default.\n".to_owned(),
        None => "undecided: nothing is proven, so the default is unchanged.\n".to_owned(),
    };
    text += &line("result", shown(&verdict.result));
    if *best_guess != verdict.result {
        text += &line("best guess", format_args!("{} (not proven)", shown(best_guess)));
    }
    for (place, change) in verdict.changes.iter().take(SHOWN_CHANGES).enumerate() {
        text += &line(if place == 0 { "changes" } else { "" }, printable(&described(change)));
    }
    if verdict.changes.len() > SHOWN_CHANGES {
        text += &line("", format_args!("and {} more, which --json lists", verdict.changes.len() - SHOWN_CHANGES));
    }
    if let Some(claim) = verdict.claim {
        let (gain, risk) = (&certificate.gain, percent(certificate.delta));
        let [low, estimate, default] =
            [Some(gain.low), gain.estimate, verdict.default_cost].map(|number| figures(number.unwrap_or(0.0)));
        let bound = if gain.low > 0.0 {
            format!(", and at least {low}{unit} with {} confidence", percent(gain.confidence))
        } else {
            String::new()
        };
        text += &line("gain", format_args!("about {estimate}{unit} a run on the default's {default}{unit}{bound}"));
        text += &line(
            "proven",
            format_args!("from {}; the chance that it is false is at most {risk}", count(gain.problems, "fresh pair")),
        );
        text += &line("measure", &certificate.measure);
        if let Some(rate) = claim.failure_rate_not_excluded.filter(|_| claim.mean_clip.is_some()) {
            text += &line(
                "not shown",
                format_args!("that it never hangs: these pairs could miss a rate of {:.0}%", (100.0 * rate).ceil()),
            );
        }
    }
    if let Some(Tested { instances, default, result }) = tested {
        let [default, result] = [default, result].map(|mean| mean.map_or("a failed run".to_owned(), figures));
        text += &line(
            "tested",
            format_args!("{result} against the default's {default}, on {}", count(*instances as u64, "test instance")),
        );
    }
    text += &line("runs", runs(verdict));
    if verdict.claim.is_none() {
        text += &line("next", next_step(verdict, session));
    }
    text
}

fn described(change: &Change) -> String {
    let value = |value: &Option<Value>| match value {
        None => "(inactive)".to_owned(),
        Some(Value::Choice(text)) if text.is_empty() => "(none)".to_owned(),
        Some(value) => value.to_string(),
    };
    let share = change.importance.map(|share| format!(", worth about {:.0}% of the gain", 100.0 * share));
    format!("{}: {} -> {}{}", change.name, value(&change.from), value(&change.to), share.unwrap_or_default())
}

fn runs(verdict: &Verdict) -> String {
    let failures = &verdict.failures;
    let kinds = [
        (failures.timed_out, "cut short or timed out"),
        (failures.crashed, "crashed"),
        (failures.rejected, "rejected"),
    ];
    let failed = kinds.iter().filter(|(runs, _)| *runs > 0).map(|(runs, kind)| format!(", {runs} {kind}"));
    format!("{}{}", verdict.runs, failed.collect::<String>())
}

fn next_step(verdict: &Verdict, session: &Session) -> String {
    let held_back = session.settings.held_back as u64;
    match verdict.more_runs {
        _ if verdict.best_guess == verdict.result => {
            "nothing that was tried looks better; keep the default, or widen the space".into()
        }
        _ if held_back > 0 && held_back <= verdict.pairs.max(FEW_INSTANCES) => {
            "the held-back instances ran out; a proof needs more of them".into()
        }
        Some(more) => {
            format!("a proof of the best guess may need about {}; give a larger budget", count(more, "more run"))
        }
        None => "a larger budget may settle the best guess".into(),
    }
}

/// What went wrong in the runs, and what was not checked.
pub fn notes(verdict: &Verdict, session: &Session) -> Vec<String> {
    let first_line = |cause: &String| cause.lines().take(2).collect::<Vec<_>>().join(", in ");
    let mut notes: Vec<String> =
        verdict.failures.first_crash.iter().map(|cause| format!("a run crashed: {}", first_line(cause))).collect();
    let is_guarded = session.settings.outputs == Outputs::SameIfRepeatable;
    let remedy = if is_guarded {
        "; --allow-different-output, --check or --limit would let such results be offered"
    } else {
        ""
    };
    notes.extend(
        verdict
            .failures
            .first_rejection
            .iter()
            .map(|cause| format!("a configuration was rejected: {}{remedy}", first_line(cause))),
    );
    if is_guarded && !verdict.compared_outputs {
        notes.push("the default's output varies from run to run, so no output was checked; --check can do that".into());
    }
    notes
}
