//! The sections that every climb has: its score, its evidence, and what it assumed.

use indicatif::HumanCount;
use maud::{Markup, html};
use palo_core::{Attempt, Baseline, Certificate, Method, Point, Population, Route, Step, Trace};

use super::{Axis, Chart, Series, Shape, Tone, section, table};
use crate::{
    summary::{Column, Nouns, Table},
    wording::{at_least, count, percent, plural, signed},
};

/// Evidence against a challenger has no floor, and says nothing more below this.
pub const LEAST_EVIDENCE: f64 = -0.5;

/// An attempt with the name and the colour of its part in the climb.
struct Part<'a> {
    name: &'static str,
    tone: Tone,
    attempt: &'a Attempt,
}

/// The score along a climb, and how its evidence grew. `of` follows the titles of a page with several climbs.
pub fn climb<E>(certificate: &Certificate<E>, trace: &Trace, nouns: Nouns, of: &str) -> Markup {
    let parts = parts(trace, certificate.steps.len());
    let (score, evidence, halting) =
        (score(&parts, nouns), evidence(&parts, nouns), halting(&parts, certificate, nouns));
    let score = html! {
        @match score {
            Some(chart) => (chart),
            None => p { "No other " (nouns.element) " was tested against the start, so there is no gain to draw." },
        }
        @if !certificate.steps.is_empty() { (table(&steps(certificate, nouns))) }
    };
    let evidence = html! {
        @if evidence.is_none() && halting.is_none() {
            p { "No challenger was proposed. The evidence for single moves is not drawn." }
        }
        @for chart in evidence.iter().chain(&halting) { (chart) }
    };
    html! {
        (section(&format!("The score along the climb{of}"), score))
        (section(&format!("How the evidence grew{of}"), evidence))
    }
}

/// The least important first, so that it is drawn underneath.
fn parts(trace: &Trace, steps: usize) -> Vec<Part<'_>> {
    let last_gain = |attempt: &Attempt| attempt.points.last().and_then(Point::estimate);
    let challengers = trace.attempts.iter().enumerate().filter(|(_, attempt)| last_gain(attempt).is_some());
    // With no step, the reader wants to know how near the challenger with the most evidence came.
    let last_evidence = |attempt: &Attempt| attempt.points.last().and_then(|last| last.evidence).unwrap_or(f64::MIN);
    let nearest = challengers.max_by(|(_, a), (_, b)| last_evidence(a).total_cmp(&last_evidence(b))).map(|(at, _)| at);
    let part = |(place, attempt): (usize, &'_ Attempt)| match attempt.step {
        Some(step) if step + 1 == steps => ("the result", Tone::Proven),
        Some(_) => ("an earlier step", Tone::Earlier),
        None if last_gain(attempt).is_none() => ("the start", if steps == 0 { Tone::Proven } else { Tone::Earlier }),
        None if steps == 0 && nearest == Some(place) => ("the nearest to a proof", Tone::Unproven),
        None => ("not kept", Tone::Faint),
    };
    let named = trace.attempts.iter().enumerate().map(|(place, attempt)| (part((place, attempt)), attempt));
    let mut parts: Vec<Part<'_>> = named.map(|((name, tone), attempt)| Part { name, tone, attempt }).collect();
    parts.sort_by_key(|part| part.tone);
    parts
}

impl Part<'_> {
    /// The line through each point that `place` has a place for, if there is any.
    fn line(&self, place: impl Fn(&Point) -> Option<[f64; 2]>) -> Option<Series> {
        let points: Vec<[f64; 2]> = self.attempt.points.iter().filter_map(place).collect();
        (!points.is_empty()).then(|| Series::new(self.name, self.tone, Shape::Line(points)))
    }

    fn own_problems(&self, point: &Point) -> f64 {
        (point.problems - self.attempt.began_after) as f64
    }
}

fn score(parts: &[Part<'_>], nouns: Nouns) -> Option<Chart> {
    let (mut series, mut heights, mut problems) = (Vec::new(), vec![0.0], 0);
    for part in parts {
        let Some(last) = part.attempt.points.last().filter(|last| last.estimate().is_some()) else { continue };
        // A mean of the first few jumps about, and would hide the rest.
        let is_settled = |point: &Point| part.own_problems(point) >= (part.own_problems(last) / 4.0).min(16.0);
        if matches!(part.tone, Tone::Proven | Tone::Unproven) {
            let slice = |point: &Point| {
                let (least, mean) = (*point.interval()?.start(), point.estimate().filter(|_| is_settled(point))?);
                Some([point.problems as f64, least, mean.max(least)])
            };
            let band: Vec<[f64; 3]> = part.attempt.points.iter().filter_map(slice).collect();
            heights.extend(band.last().map(|[_, least, _]| *least));
            series.push(Series::new("down to its lower bound", part.tone, Shape::Band(band)));
        }
        series
            .extend(part.line(|point| Some([point.problems as f64, point.estimate().filter(|_| is_settled(point))?])));
        heights.extend(last.estimate());
        problems = problems.max(last.problems);
    }
    let (element, plural) = (nouns.element, plural(nouns.problem));
    (!series.is_empty()).then(|| Chart {
        x: Axis::counting(format!("{plural} used"), problems as f64),
        y: Axis::around("mean gain over the start", heights),
        series,
        level: Some((0.0, "the start")),
        caption: format!(
            "Each line is one {element}, scored only on {plural} that came after it was proposed. The true gain is above \
             the lower edge of the band, which allows for every {element} that was tried and for looking at any time. \
             Where that edge is above 0, the {element} is proven better than the start."
        ),
    })
}

fn evidence(parts: &[Part<'_>], nouns: Nouns) -> Option<Chart> {
    let line = |part: &Part<'_>| part.line(|it| Some([part.own_problems(it), it.evidence?.max(LEAST_EVIDENCE)]));
    let series: Vec<Series> = parts.iter().filter_map(line).collect();
    let tested = parts.iter().flat_map(|part| part.attempt.points.iter().map(|it| part.own_problems(it)));
    (!series.is_empty()).then(|| Chart {
        x: Axis::logarithmic(format!("{} since its tests began", plural(nouns.problem)), tested),
        y: Axis::around("share of the evidence needed", [LEAST_EVIDENCE, 1.05]),
        series,
        level: Some((1.0, "proven")),
        caption: format!(
            "Each challenger bets that it beats the current {0}. The line is the logarithm of its winnings, as a share \
             of what its part of δ asks for. It begins again if the current {0} changes. One that is proven may still \
             be passed over for a later fit, or because its real total is worse.",
            nouns.element
        ),
    })
}

/// Figure 1 tests every move to the end, so only betting has this to show.
fn halting<E>(parts: &[Part<'_>], certificate: &Certificate<E>, nouns: Nouns) -> Option<Chart> {
    let part = parts.last().filter(|part| part.tone == Tone::Proven && certificate.method == Method::Betting)?;
    let series = part.line(|point| Some([part.own_problems(point), point.open_moves? as f64]))?;
    let open = part.attempt.points.iter().filter_map(|point| point.open_moves);
    // A line that never falls, or a single move, says no more than the verdict.
    let (most, left) = open.clone().max().zip(open.clone().next_back()).filter(|(most, left)| most > left.max(&1))?;
    let state = match (certificate.halt, left) {
        (Some(_), _) => "None is left, which proves a local optimum".to_owned(),
        (None, 0) => "None is left, but a larger change may still gain, so no local optimum is claimed".to_owned(),
        (None, left) => format!("With {} left, no local optimum is proven yet", count(left as u64, "move")),
    };
    let tested = part.attempt.points.iter().map(|point| part.own_problems(point));
    Some(Chart {
        x: Axis::logarithmic(format!("{} since its tests began", plural(nouns.problem)), tested),
        y: Axis::counting("moves that may still gain more than ε", 1.08 * most as f64),
        series: vec![series],
        level: None,
        caption: format!("Each single move from {} is ruled out as the evidence allows. {state}.", part.name),
    })
}

fn steps<E>(certificate: &Certificate<E>, nouns: Nouns) -> Table {
    let row = |(step, number): (&Step<E>, u64)| {
        let by = if step.by == Route::Leap { "a leap" } else { "one move" };
        let over = if number == 1 || step.better_than == Baseline::Start { "the start" } else { "the step before" };
        let [after, tested] = [step.after_problems, step.evidence.problems].map(|it| HumanCount(it).to_string());
        let (gain, risk) = (
            signed(step.evidence.mean_gain, step.evidence.mean_gain, f64::round),
            format!("{:.1e}", step.evidence.risk),
        );
        // A step that an earlier release took has no bound of its own.
        let least = Some(step.evidence.least_gain).filter(|least| *least > 0.0);
        let least = least.map_or_else(|| "above 0".to_owned(), |least| at_least(least, step.evidence.mean_gain));
        [number.to_string(), by.to_owned(), over.to_owned(), after, tested, gain, least, risk]
    };
    let [step, after, tested, gain, least, risk] =
        ["step", "taken after", "tested on", "mean gain", "at least", "risk"].map(Column::Numbers);
    let columns = [step, Column::Words("by"), Column::Words("better than"), after, tested, gain, least, risk];
    let caption =
        format!("The counts are of {}. A gain that passed a test is likely to be too high.", plural(nouns.problem));
    Table::new(columns, certificate.steps.iter().zip(1..).map(row)).with_caption(caption)
}

/// What the certificate rests on. `own` is what only this command assumes.
pub fn assumptions<E>(certificate: &Certificate<E>, nouns: Nouns, own: &[&str]) -> Markup {
    let problems = plural(nouns.problem);
    let population = match certificate.population {
        Population::Sample => format!("The {problems} are an independent sample of those that will come."),
        Population::Stream => format!("The {problems} came in random order from a source that does not change."),
        Population::History => format!("Nothing about the future: the claim is only about these {problems}."),
    };
    let tests = match certificate.method {
        Method::Betting => "betting tests",
        Method::Figure1 => "the tests of Greiner's Figure 1",
    };
    let list = html! {
        ul {
            li { (population) }
            li { "A gain is measured as “" (certificate.measure) "”." }
            @for assumption in own { li { (assumption) } }
            li { "The climb was not begun afresh, with other seeds or options, until something was proven." }
            li {
                "The chance of a false claim, δ, is at most " (percent(certificate.delta)) ". "
                @if certificate.halt.is_some() { "A gain below ε = " (certificate.epsilon) " is too small to care about. " }
                "The proof is by " (tests)
                @if let Some(seed) = certificate.seed { ", with the seed " (seed) } "."
            }
        }
        p { "It is not claimed that the result is the best of all, and a best guess is never proven." }
    };
    section("What was assumed", list)
}
