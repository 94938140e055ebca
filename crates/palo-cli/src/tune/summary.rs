//! What `palo tune` prints.

use palo_tune::{Change, Claim, Outputs, Session, Tradeoff, Tuned, Verdict, figures};
use serde::Serialize;

use super::{
    next_step,
    values::{changes, value_text},
};
use crate::{
    summary::{Column, CostFormat, Summary, Table, risk},
    wording::count,
};

/// The most rows of the frontier that are printed.
const MOST_SHOWN: usize = 12;

/// The mean costs on a scenario's test instances. One is missing if a run failed and there is no worst cost.
#[derive(Serialize)]
pub struct TestSetCosts {
    pub instances: usize,
    pub default: Option<f64>,
    pub result: Option<f64>,
}

pub fn json(tuned: &Tuned, session: &Session, tested: Option<&TestSetCosts>) -> serde_json::Value {
    let (verdict, space) = (&tuned.verdict, &session.space);
    let point = |it: &Tradeoff| serde_json::json!({"configuration": space.named(&it.configuration), "cost": it.cost, "also": it.also, "runs": it.runs});
    let frontier = session.target.also.as_ref().map(|_| frontier(verdict).map(point).collect::<Vec<_>>());
    let mut certificate = serde_json::json!(verdict.certificate);
    certificate["claim"] = serde_json::json!(verdict.claim);
    serde_json::json!({
        "outcome": verdict.outcome,
        "result": space.named(&verdict.result),
        "best_guess": space.named(&verdict.best_guess),
        "switches": space.switches(&verdict.result),
        "changes": verdict.changes,
        "default_cost": verdict.default_cost,
        "measured": verdict.measured,
        "default_breaks_limit": verdict.default_breaks_limit,
        "frontier": frontier,
        "interrupted": tuned.is_interrupted,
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

pub fn of(tuned: &Tuned, session: &Session, tested: Option<&TestSetCosts>) -> Summary {
    let verdict = &tuned.verdict;
    let mut summary = Summary::new(verdict.outcome, headline(tuned, session));
    // The terminal gets the command, less the variables that no parameter sets. Exports get only the parameters, as the
    // rest of a command may hold a secret.
    let mut target = session.target.clone();
    target
        .environment
        .retain(|(_, text)| session.space.names().chain(["params"]).any(|name| text.contains(&format!("{{{name}}}"))));
    let mut show = |heading, mark: &str, configuration| {
        let [switches, line] = [session.space.spell(configuration), target.spell(&session.space, configuration)]
            .map(|text| format!("{mark}{}", if text.is_empty() { "(no switches)" } else { &text }));
        summary.quote_privately(heading, switches, &line);
    };
    show("result", "", &verdict.result);
    if verdict.best_guess != verdict.result {
        show("best guess", "(unproven) ", &verdict.best_guess);
    }
    summary.quote_lines("changes", verdict.changes.iter().map(described));
    gain(&mut summary, verdict, session);
    if let Some(claim) = verdict.claim {
        scope(&mut summary, claim, session);
        proof(&mut summary, claim, verdict, CostFormat::of(session));
    }
    if let Some(cause) = unchecked(verdict, session) {
        summary.say("unchecked", cause);
    }
    if let Some(TestSetCosts { instances, default, result }) = tested {
        let [default, result] = [default, result].map(|mean| mean.map_or("a failed run".to_owned(), figures));
        let instances = count(*instances as u64, "test instance");
        summary.say("tested", format_args!("{result} against the default's {default}, on {instances}"));
    }
    summary.say("runs", runs(verdict));
    summary.next = Some(next_step::of(tuned, session));
    summary.tables.extend(frontier_table(verdict, session));
    summary.private_notes = failures(verdict, session);
    if session.target.also.is_some() && verdict.tradeoffs.is_empty() {
        summary
            .notes
            .push("the measure of --also could not be read in the default's runs, so there is no frontier".into());
    }
    summary
}

pub fn resumed(tuned: &Tuned) -> String {
    let (earlier, new) = (count(tuned.recalled, "run"), tuned.runs.len() as u64 - tuned.recalled);
    let caveat = "a change in a file that the command does not name would not be noticed";
    format!("resumed from the journal, with its {earlier} and {}; {caveat}", count(new, "new one"))
}

fn headline(tuned: &Tuned, session: &Session) -> String {
    let (verdict, instances) = (&tuned.verdict, session.settings.instances);
    let Some(claim) = verdict.claim else {
        let stopped = if tuned.is_interrupted { "the search was stopped and " } else { "" };
        let broken = if verdict.default_breaks_limit { ", although it breaks the limit" } else { "" };
        return format!("{stopped}nothing is proven, so the default is unchanged{broken}");
    };
    let better = match (verdict.default_breaks_limit, claim.of_limit) {
        (_, true) => "keeps the limit, which the default breaks",
        (true, _) => "keeps the limit and is better than the default, which breaks it",
        _ => "is better than the default",
    };
    let scope = match (claim.instances_not_drawn, claim.exact_repeats, claim.of_unseen_instances) {
        (1.., ..) => format!("; it was run on {} of the {instances} instances", claim.instances_run),
        (_, Some(_), false) if instances == 1 => ", on this one input".into(),
        (_, Some(_), false) => format!(", on these {instances} instances"),
        _ => String::new(),
    };
    format!("the new configuration {better}{scope}")
}

/// What the result was run on, and what that leaves open.
fn scope(summary: &mut Summary, claim: Claim, session: &Session) {
    let instances = session.settings.instances;
    if claim.exact_repeats.is_some() && !claim.of_unseen_instances {
        let (these, other) = if instances == 1 { ("this input", "input") } else { ("these instances", "list") };
        let (noun, doubt) =
            (CostFormat::of(session).noun(), format!("the gain may be luck that another {other} would not share"));
        summary.say("holds for", format_args!("{these} alone: each {noun} repeats exactly, and {doubt}"));
    } else if instances > 1 && !claim.of_unseen_instances {
        let some =
            if claim.instances_not_drawn > 0 { format!("{} of your", claim.instances_run) } else { "all".into() };
        summary.say("checked", format_args!("on {some} {instances} instances"));
    }
}

fn gain(summary: &mut Summary, verdict: &Verdict, session: &Session) {
    let Some(means) = verdict.measured else { return };
    let (wording, gain) = (CostFormat::of(session), &verdict.certificate.gain);
    let change = wording.change(means.default, means.best_guess);
    match verdict.claim {
        Some(claim) if claim.of_limit => {
            summary.say("measured", format_args!("{change}, which is not part of the proof"))
        }
        Some(claim) if claim.is_exact => summary.say("gain", change),
        Some(_) => summary.say("gain", format_args!("{change}, and {}", wording.at_least(gain.low, means.default))),
        None => {
            let on = (session.settings.instances > 1).then(|| format!(" on {}", count(means.instances, "instance")));
            let runs = count(means.runs, "run") + &on.unwrap_or_default();
            let caveat = match looks_better(verdict, session) {
                true => "; it was picked for doing well there, so expect less",
                false => "",
            };
            summary.say("measured", format_args!("{change} for the best guess, in {runs}{caveat}"));
        }
    }
}

/// Whether the best guess did better than the default in its own runs, or has yet to be run.
pub fn looks_better(verdict: &Verdict, session: &Session) -> bool {
    let sign = if session.settings.maximise { -1.0 } else { 1.0 };
    verdict.measured.is_none_or(|means| sign * means.best_guess < sign * means.default)
}

fn proof(summary: &mut Summary, claim: Claim, Verdict { certificate, .. }: &Verdict, wording: CostFormat) {
    let (pairs, risk) = (certificate.gain.problems, risk(certificate.delta));
    let how = match claim.exact_repeats.map(|repeats| count(repeats, "repeated run")) {
        Some(repeats) if claim.is_exact => {
            format!("by running both sides; at least {repeats} agreed exactly, and none differed")
        }
        Some(_) => format!("on {} of runs; {risk}", count(pairs, "pair")),
        None => format!("on {} of runs; {risk}", count(pairs, "fresh pair")),
    };
    summary.say("proven", how);
    summary.say("measure", wording.measure(&certificate.measure));
    if let Some(rate) = claim.failure_rate_not_excluded.filter(|_| claim.mean_clip.is_some()) {
        let rate = (100.0 * rate).ceil();
        summary.say(
            "not shown",
            format_args!(
                "that it never hangs: so few runs could miss a failure that comes up to {rate:.0}% of the time"
            ),
        );
    }
}

pub fn frontier(verdict: &Verdict) -> impl Iterator<Item = &Tradeoff> {
    verdict.tradeoffs.iter().filter(|it| it.is_on_frontier)
}

fn frontier_table(verdict: &Verdict, session: &Session) -> Option<Table> {
    let (wording, all) = (CostFormat::of(session), frontier(verdict).count());
    let row = |it: &Tradeoff| {
        let changes = Some(changes(&session.space, &it.configuration)).filter(|changes| !changes.is_empty());
        [changes.unwrap_or("(the default)".into()), wording.cost(it.cost), figures(it.also), it.runs.to_string()]
    };
    let columns =
        [Column::Names("frontier"), Column::Numbers(wording.noun()), Column::Numbers("also"), Column::Numbers("runs")];
    let rows = frontier(verdict).step_by(all.div_ceil(MOST_SHOWN).max(1)).map(row);
    let caption = "Nothing that was run is better than one of these in both measures. They are not proven.";
    (all > 0).then(|| Table::new(columns, rows).with_caption(caption))
}

fn described(change: &Change) -> String {
    let share = change.importance.map(|share| format!(", worth about {:.0}% of the gain", 100.0 * share));
    format!("{}: {} → {}{}", change.name, value_text(&change.from), value_text(&change.to), share.unwrap_or_default())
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

/// What went wrong in the runs.
fn failures(verdict: &Verdict, session: &Session) -> Vec<String> {
    let mut notes: Vec<String> =
        verdict.failures.first_crash.iter().map(|cause| format!("a run crashed: {cause}")).collect();
    let is_guarded = session.settings.outputs == Outputs::SameIfRepeatable;
    let differed = verdict.failures.first_rejection.as_ref().is_some_and(|cause| cause.contains("differs"));
    let remedy = if is_guarded && differed {
        "; --allow-different-output or --check would let such results be offered"
    } else {
        ""
    };
    notes.extend(
        verdict.failures.first_rejection.iter().map(|cause| format!("a configuration was rejected: {cause}{remedy}")),
    );
    notes
}

/// Why no output was checked, where the user may think that it was.
fn unchecked(verdict: &Verdict, session: &Session) -> Option<&'static str> {
    if verdict.compared_outputs {
        None
    } else if verdict.had_no_output && session.target.check.is_none() {
        Some("the default prints nothing, so no output was compared; --check can test a file that it writes")
    } else if session.settings.limit.is_some() && session.target.check.is_none() && verdict.claim.is_some() {
        Some("the limit was kept, but nothing checked that the output is right; --check can do that")
    } else {
        (session.settings.outputs == Outputs::SameIfRepeatable)
            .then_some("the default's output varies from run to run, so no output was checked; --check can do that")
    }
}
