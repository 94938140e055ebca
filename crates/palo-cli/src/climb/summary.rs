//! A climb in words. What is kept is always called a guess, and only a certificate is called proven.

use palo_climb::{Basis, Claim, Climb, Decision, Outputs, Reason, Try, Verdict, name_of};
use palo_tune::figures;
use serde::Serialize;

use crate::{
    summary::{Column, CostFormat, Summary, Table, risk},
    wording::{count, share},
};

/// What `prove`, `run` and `status` print as JSON.
#[derive(Serialize)]
pub struct Json<'a> {
    #[serde(flatten)]
    pub verdict: &'a Verdict,
    /// The runs that this command made.
    pub runs: u64,
    pub tries: &'a [Try],
}

pub fn wording(climb: &Climb) -> CostFormat {
    CostFormat { maximise: climb.settings().maximise, is_timed: climb.settings().is_timed }
}

pub fn of_start(climb: &Climb) -> Summary {
    let (verdict, words, (cost, measured)) = (climb.verdict(), wording(climb), climb.start_cost());
    let mut summary = Summary::new("started", "the start works, and is the version to beat");
    let on = if verdict.listed > 1 {
        format!(" on {measured} of the {} listed instances", verdict.listed)
    } else {
        String::new()
    };
    summary.say(words.noun(), words.cost(cost) + &on);
    match climb.repeats_exactly() {
        true => summary.say("noise", "none in these runs, so a try will run nothing twice"),
        false => summary.say("noise", format_args!("about {} a run", words.cost(climb.noise()))),
    }
    if verdict.held_back > 0 {
        let held_back = count(verdict.held_back as u64, held_back_noun(climb));
        summary.say("held back", format_args!("{held_back}, which only proofs will use"));
    }
    summary.say("runs", climb.runs());
    summary.notes.extend(unguarded(climb));
    summary
}

pub fn held_back_noun(climb: &Climb) -> &'static str {
    if climb.settings().groups.is_empty() { "instance" } else { "group" }
}

fn unguarded(climb: &Climb) -> Option<String> {
    let part = climb.uncompared().filter(|_| climb.settings().outputs != Outputs::MayDiffer)?;
    Some(format!(
        "the start's {part} differs between its own runs, so a wrong one is not caught; --check would do that"
    ))
}

/// Why a try ended as it did, as the rest of a sentence about it.
pub fn grounds(each: &Try, words: CostFormat) -> String {
    let against = name_of(each.against);
    let (gain, is_kept) = (each.gain.unwrap_or(0.0), each.decision == Some(Decision::Keep));
    let by = format!("{} {} than {against}", words.cost(gain.abs()), if gain > 0.0 { "better" } else { "worse" });
    match &each.reason {
        None => "is not finished".to_owned(),
        Some(Reason::Failed(cause)) => format!("failed: {cause}"),
        Some(Reason::Seen(version)) if *version == each.against => format!("is the same as {against}, which is kept"),
        Some(Reason::Seen(version)) => format!("is the same as {}, and was not run again", name_of(*version)),
        Some(_) if gain == 0.0 => format!("is no different from {against} in these runs"),
        Some(_) if gain > 0.0 && !is_kept => format!("seems only {by}, which is too little to keep"),
        Some(Reason::Exact) => format!("is {by} in these runs"),
        Some(Reason::Estimated) => format!("seems about {by}"),
    }
}

pub fn of_try(each: &Try, climb: &Climb) -> Summary {
    let outcome = if each.decision == Some(Decision::Keep) { "keep" } else { "discard" };
    let mut summary = Summary::new(outcome, format_args!("try {} {}", each.number, grounds(each, wording(climb))));
    if let Some(gain) = each.gain.filter(|gain| *gain != 0.0 && climb.start_cost().0 > 0.0) {
        let (amount, noun) = (share(gain.abs() / climb.start_cost().0), wording(climb).noun());
        summary.say(
            if gain > 0.0 { "gain" } else { "loss" },
            format_args!("about {amount} of the start's {noun}, unproven"),
        );
    }
    match climb.kept() {
        // The first line has already guessed its gain over the start.
        kept if kept == each.number && each.against == 0 => summary.say("kept", format_args!("try {kept}, unproven")),
        _ => kept(&mut summary, &climb.verdict(), climb),
    }
    summary.say("runs", each.runs);
    summary
}

fn kept(summary: &mut Summary, verdict: &Verdict, climb: &Climb) {
    let (name, gain) = (name_of(verdict.best_guess), wording(climb).cost(verdict.guessed_gain));
    match verdict.best_guess {
        0 => summary.say("kept", name),
        kept if kept == verdict.result => {
            summary.say("kept", format_args!("{name}, which is proven better than the start"))
        }
        _ if verdict.guessed_gain <= 0.0 => {
            summary.say("kept", format_args!("{name}, unproven: perhaps no better than the start"))
        }
        _ => summary.say("kept", format_args!("{name}, unproven: perhaps {gain} better than the start")),
    }
}

/// What is proven, and what is only kept.
pub fn of(verdict: &Verdict, climb: &Climb) -> Summary {
    let claim = match (verdict.claim, verdict.held_back, verdict.listed) {
        (None, ..) => "nothing is proven better than the start".to_owned(),
        (Some(_), 0, 1) => format!("try {} is better than the start", verdict.result),
        (Some(_), 0, listed) => {
            format!("try {} is better than the start, on average over the {listed} listed instances", verdict.result)
        }
        (Some(_), ..) => format!("try {} is better than the start on unseen instances", verdict.result),
    };
    let mut summary = Summary::new(verdict.outcome, claim);
    verdict.claim.iter().for_each(|claim| proven(&mut summary, verdict, claim, climb));
    if verdict.claim.is_none() || verdict.best_guess != verdict.result {
        kept(&mut summary, verdict, climb);
    }
    if verdict.held_back > 0 {
        let all = count(verdict.held_back as u64, held_back_noun(climb));
        summary.say("held back", format_args!("{} of {all} are still unused", verdict.held_back_left));
    }
    let is_kept = |each: &&Try| each.decision == Some(Decision::Keep) && !matches!(each.reason, Some(Reason::Seen(_)));
    let (tries, kept) = (climb.tries().len(), climb.tries().iter().filter(is_kept).count());
    summary.say("tries", format_args!("{tries}, with {kept} kept; {} in all", count(verdict.evaluations, "run")));
    summary.notes.extend(unguarded(climb));
    summary
}

fn proven(summary: &mut Summary, verdict: &Verdict, claim: &Claim, climb: &Climb) {
    let (certificate, words, [start, new]) = (&verdict.certificate, wording(climb), claim.costs);
    let (problems, mut gaps) = (certificate.gain.problems, Vec::new());
    if let Basis::Exact(_) = claim.basis {
        summary.say("gain", words.change(start, new));
        summary.say("proven", "by running both on every input; the costs repeat exactly, so no statistics were needed");
    } else {
        let least = words.at_least(certificate.gain.low, start);
        summary.say("gain", format_args!("{}, and {least}", words.change(start, new)));
        let noun =
            if verdict.held_back > 0 { format!("held-back {}", held_back_noun(climb)) } else { "fresh pair".into() };
        let (from, risk) = (count(problems, &noun), risk(certificate.delta));
        summary.say("proven", format_args!("on {from}; {risk}"));
    }
    summary.say("measure", words.measure(&certificate.measure));
    if claim.basis != Basis::Plain {
        let rate = 100.0 * (1.0 - certificate.delta.powf(1.0 / claim.exposure));
        gaps.push(format!(
            "that it is never far worse: so few runs could miss a fault that comes up to {}% of the time",
            figures(rate)
        ));
    }
    if verdict.held_back == 0 && verdict.listed > 1 {
        let unrun = count((verdict.listed - claim.checked) as u64, "listed instance");
        gaps.extend(
            (claim.checked < verdict.listed).then(|| format!("that it works on the {unrun} that the proof left out")),
        );
        gaps.push("that it gains on any other instance; start with --hold-back for that".into());
    }
    gaps.extend(
        (claim.failures > 0).then(|| format!("that it always works: {} of it failed", count(claim.failures, "run"))),
    );
    gaps.iter().enumerate().for_each(|(place, gap)| summary.say(if place == 0 { "not shown" } else { "" }, gap));
}

pub fn tries(climb: &Climb) -> Table {
    let row = |each: &Try| {
        let decision = match (each.decision, &each.withdrawn) {
            (_, Some(_)) => "withdrawn",
            (Some(Decision::Keep), _) => "keep",
            (Some(Decision::Discard), _) => "discard",
            (None, _) => "unfinished",
        };
        let gain = each.gain.map(|gain| match gain {
            0.0 => figures(gain),
            _ => format!("{}{}", if gain > 0.0 { "+" } else { "-" }, wording(climb).cost(gain.abs())),
        });
        let remark = match (&each.withdrawn, &each.reason) {
            (Some(cause), _) | (_, Some(Reason::Failed(cause))) => cause.clone(),
            (_, Some(Reason::Seen(version))) => format!("same as {}", name_of(*version)),
            _ => String::new(),
        };
        [
            each.number.to_string(),
            decision.into(),
            gain.unwrap_or_default(),
            each.runs.to_string(),
            each.note.clone(),
            remark,
        ]
    };
    let [number, gain, runs] = ["try", "gain", "runs"].map(Column::Numbers);
    let columns = [number, Column::Words("decision"), gain, runs, Column::Names("note"), Column::Words("remark")];
    Table::new(columns, climb.tries().iter().map(row))
        .with_caption("Each gain is a guess, against what was kept then. Above 0 is better.")
}
