//! What `palo tune` prints.

use palo_tune::{Change, Outputs, Session, Value, Verdict, figures};
use serde::Serialize;

use crate::{
    summary::Summary,
    wording::{count, percent},
};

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

pub fn of(verdict: &Verdict, session: &Session, tested: Option<&Tested>) -> Summary {
    let mut summary = match verdict.claim {
        Some(_) => Summary::new(verdict.outcome, "the new configuration is better than the default"),
        None => Summary::new(verdict.outcome, "nothing is proven, so the default is unchanged"),
    };
    // The terminal gets a line to paste. Exports get only the parameters, as the rest of a command may hold a secret.
    let mut show = |heading, mark: &str, configuration| {
        let [switches, line] =
            [session.space.spell(configuration), session.target.spell(&session.space, configuration)]
                .map(|text| format!("{mark}{}", if text.is_empty() { "(no switches)" } else { &text }));
        summary.quote_privately(heading, switches, &line);
    };
    show("result", "", &verdict.result);
    if verdict.best_guess != verdict.result {
        show("best guess", "(unproven) ", &verdict.best_guess);
    }
    summary.quote_lines("changes", verdict.changes.iter().map(described));
    proof(&mut summary, verdict, unit(session));
    if let Some(Tested { instances, default, result }) = tested {
        let [default, result] = [default, result].map(|mean| mean.map_or("a failed run".to_owned(), figures));
        let instances = count(*instances as u64, "test instance");
        summary.say("tested", format_args!("{result} against the default's {default}, on {instances}"));
    }
    summary.say("runs", runs(verdict));
    if verdict.claim.is_none() {
        summary.say("next", next_step(verdict, session));
    }
    summary.private_notes = failures(verdict, session);
    summary.notes.extend(unchecked(verdict, session).map(str::to_owned));
    summary
}

fn proof(summary: &mut Summary, verdict: &Verdict, unit: &str) {
    let (Some(claim), certificate) = (verdict.claim, &verdict.certificate) else { return };
    let (gain, risk) = (&certificate.gain, percent(certificate.delta));
    let [low, estimate, default] =
        [Some(gain.low), gain.estimate, verdict.default_cost].map(|number| figures(number.unwrap_or(0.0)));
    let bound =
        (gain.low > 0.0).then(|| format!(", and at least {low}{unit} with {} confidence", percent(gain.confidence)));
    let (bound, pairs) = (bound.unwrap_or_default(), count(gain.problems, "fresh pair"));
    summary.say("gain", format_args!("about {estimate}{unit} a run on the default's {default}{unit}{bound}"));
    summary.say("proven", format_args!("from {pairs}; the chance that it is false is at most {risk}"));
    summary.say("measure", &certificate.measure);
    if let Some(rate) = claim.failure_rate_not_excluded.filter(|_| claim.mean_clip.is_some()) {
        let rate = (100.0 * rate).ceil();
        let missed = (claim.instances_not_drawn > 0).then(|| count(claim.instances_not_drawn as u64, "instance"));
        let missed = missed.map(|instances| format!(", and left out {instances}")).unwrap_or_default();
        let doubt = format!("that it never hangs or does far worse: these pairs could miss a rate of {rate:.0}%");
        summary.say("not shown", doubt + &missed);
    }
}

/// What follows a cost.
pub fn unit(session: &Session) -> &'static str {
    if session.target.cost.is_time() { " s" } else { "" }
}

pub fn shown(value: &Option<Value>) -> String {
    match value {
        None => "(inactive)".to_owned(),
        Some(Value::Choice(text)) if text.is_empty() => "(none)".to_owned(),
        Some(value) => value.to_string(),
    }
}

fn described(change: &Change) -> String {
    let share = change.importance.map(|share| format!(", worth about {:.0}% of the gain", 100.0 * share));
    format!("{}: {} -> {}{}", change.name, shown(&change.from), shown(&change.to), share.unwrap_or_default())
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
        _ if verdict.best_guess == verdict.result && verdict.failures.rejected > 0 => {
            "nothing that passed its checks looks better; keep the default, or see why the others were rejected".into()
        }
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

/// What went wrong in the runs.
fn failures(verdict: &Verdict, session: &Session) -> Vec<String> {
    // A journal of the first release holds the command after the first line.
    let first_line = |cause: &String| cause.lines().next().unwrap_or_default().to_owned();
    let mut notes: Vec<String> =
        verdict.failures.first_crash.iter().map(|cause| format!("a run crashed: {}", first_line(cause))).collect();
    let is_guarded = session.settings.outputs == Outputs::SameIfRepeatable;
    let differed = verdict.failures.first_rejection.as_ref().is_some_and(|cause| cause.contains("differs"));
    let remedy = if is_guarded && differed {
        "; --allow-different-output or --check would let such results be offered"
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
    notes
}

/// Why no output was checked, where the user may think that it was.
fn unchecked(verdict: &Verdict, session: &Session) -> Option<&'static str> {
    if verdict.compared_outputs {
        None
    } else if session.settings.limit.is_some() && session.target.check.is_none() {
        Some("the limit was kept, but nothing checked that the output is right; --check can do that")
    } else {
        (session.settings.outputs == Outputs::SameIfRepeatable)
            .then_some("the default's output varies from run to run, so no output was checked; --check can do that")
    }
}
