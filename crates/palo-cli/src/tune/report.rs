//! The sections of `palo tune`'s page.

use maud::{Markup, html};
use palo_tune::{Change, Round, Session, Tradeoff, Verdict};

use super::{summary::frontier, values::value_text};
use crate::{
    report::{Axis, Bar, Chart, Series, Shape, Tone, assumptions, bars, climb, section, table},
    summary::CostFormat,
    summary::{Column, Nouns, Table},
};

const NOUNS: Nouns = Nouns { element: "configuration", problem: "pair" };
/// A run that is further from the default than this percentage is drawn at it, and does not flatten the rest.
const FARTHEST: f64 = 200.0;

pub fn sections(verdict: &Verdict, session: &Session) -> Markup {
    let tone = if verdict.claim.is_some() { Tone::Proven } else { Tone::Unproven };
    html! {
        (section("What changed", changes(verdict)))
        @if !verdict.tradeoffs.is_empty() { (section("The frontier of the two measures", html! { (tradeoffs(verdict, noun(session))) })) }
        @if !verdict.rounds.is_empty() { (section(&format!("The {} along the search", noun(session)), html! { (search(&verdict.rounds, noun(session))) })) }
        (climb(&verdict.certificate, &verdict.trace, NOUNS, ""))
        @if !verdict.changes.is_empty() { (section("Each parameter's effect", effects(verdict, session, tone))) }
        (assumptions(&verdict.certificate, NOUNS, &assumed(verdict, session)))
    }
}

fn changes(verdict: &Verdict) -> Markup {
    let row = |change: &Change| [change.name.clone(), value_text(&change.from), value_text(&change.to)];
    let last = if verdict.claim.is_some() { "result" } else { "best guess" };
    let rows = Table::new(["parameter", "default", last].map(Column::Names), verdict.changes.iter().map(row));
    html! {
        @if verdict.claim.is_none() { p { "Nothing." } }
        @if verdict.claim.is_none() && !verdict.changes.is_empty() { p { "The best guess, which is not proven:" } }
        @if !verdict.changes.is_empty() { (table(&rows)) }
    }
}

fn tradeoffs(verdict: &Verdict, noun: &str) -> Chart {
    let point = |it: &Tradeoff| [it.also, it.cost];
    let all: Vec<[f64; 2]> = verdict.tradeoffs.iter().map(point).collect();
    let best = verdict.tradeoffs.iter().filter(|it| it.configuration == verdict.result).map(point).collect();
    let (name, tone) =
        if verdict.claim.is_some() { ("the result", Tone::Proven) } else { ("the default", Tone::Earlier) };
    Chart {
        x: Axis::around("the second measure", all.iter().map(|[also, _]| *also)),
        y: Axis::around(noun, all.iter().map(|[_, cost]| *cost)),
        series: vec![
            Series::new("a configuration", Tone::Faint, Shape::Dots(all)),
            Series::new("the frontier", Tone::Unproven, Shape::Line(frontier(verdict).map(point).collect())),
            Series::new(name, tone, Shape::Dots(best)),
        ],
        level: None,
        caption: format!(
            "Each configuration's mean in the runs that it had. The search aimed only at the {noun}, so a better \
             trade may not have been tried. None of this is proven."
        ),
    }
}

fn noun(session: &Session) -> &'static str {
    CostFormat::of(session).noun()
}

fn search(rounds: &[Round], noun: &str) -> Chart {
    let is_share = [1.0, -1.0].iter().any(|sign| rounds.iter().all(|round| round.default * sign > 0.0));
    let point = |round: &Round, cost: f64| match is_share {
        true => [round.runs as f64, (100.0 * (cost - round.default) / round.default.abs()).clamp(-FARTHEST, FARTHEST)],
        false => [round.runs as f64, cost - round.default],
    };
    let dots: Vec<[f64; 2]> =
        rounds.iter().flat_map(|round| round.others.iter().flatten().map(|cost| point(round, *cost))).collect();
    let line: Vec<[f64; 2]> = rounds.iter().map(|round| point(round, round.expected)).collect();
    let label = format!("{noun} less the default's{}", if is_share { ", in %" } else { "" });
    let far =
        if is_share { format!(", and one that is more than {FARTHEST}% off is drawn at that") } else { String::new() };
    Chart {
        x: Axis::counting("runs", rounds.last().map_or(0.0, |last| last.runs as f64)),
        y: Axis::around(label, dots.iter().map(|[_, height]| *height).chain([0.0])),
        series: vec![
            Series::new("a run", Tone::Faint, Shape::Dots(dots)),
            Series::new("what the model expects of its best", Tone::Unproven, Shape::Line(line)),
        ],
        level: Some((0.0, "the default")),
        caption: format!(
            "Each run is set against the default's on the same instance and seed. One that failed is left out{far}. \
             The search only proposes: none of this is evidence."
        ),
    }
}

fn effects(verdict: &Verdict, session: &Session, tone: Tone) -> Markup {
    let worth = |change: &Change| {
        let share = change.importance?;
        Some(Bar {
            label: change.name.clone(),
            value: share,
            figure: format!("{:.0}%", 100.0 * share),
            tone: Tone::Unproven,
        })
    };
    let costs = |change: &Change| -> Vec<Bar> {
        let bar = |(value, cost): &(_, f64)| {
            let value = Some(Clone::clone(value));
            let label = value_text(&value) + if value == change.from { " (default)" } else { "" };
            let tone = if value == change.to { tone } else { Tone::Faint };
            Bar { label, value: *cost, figure: CostFormat::of(session).cost(*cost), tone }
        };
        change.effect.iter().map(bar).collect()
    };
    let caption = "The share of the gain that undoing each change alone would lose. The shares need not add up.";
    html! {
        p { "These are the model's estimates, and are not proven. Far from the best guess they rest on few runs." }
        (bars(caption, &verdict.changes.iter().filter_map(worth).collect::<Vec<_>>()))
        @for (rank, change) in verdict.changes.iter().filter(|change| !change.effect.is_empty()).enumerate() {
            details open[rank < 3] {
                summary { code { (palo_files::printable(&change.name)) } }
                (bars(&format!("The mean {} at each value, with all else as in the best guess.", noun(session)), &costs(change)))
            }
        }
    }
}

fn assumed(verdict: &Verdict, session: &Session) -> Vec<&'static str> {
    let (target, is_clipped) = (&session.target, verdict.claim.is_some_and(|claim| claim.mean_clip.is_some()));
    let is_checked = verdict.compared_outputs || target.check.is_some();
    [
        (true, "The program and the machine will behave as they did during the proof."),
        (session.settings.held_back > 0, "The held-back instances are an independent sample of those that will come."),
        (
            session.settings.held_back == 0 && target.instances.len() > 1,
            "The listed instances are the ones that matter; nothing is claimed of others.",
        ),
        (verdict.claim.is_some_and(|claim| claim.is_exact), "Every run costs exactly the same each time, as those that were repeated did."),
        (is_clipped, "No hang, and no run that does far worse, is too rare for these pairs to have met it. The clip could hide one."),
        (is_checked, "A configuration that passed its checks in the runs that were made is right in the others too."),
        (!is_checked, "Every configuration gives a right answer. None was checked."),
    ]
    .into_iter()
    .filter_map(|(holds, assumption)| holds.then_some(assumption))
    .collect()
}
