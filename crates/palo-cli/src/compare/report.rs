//! The sections of `palo compare`'s page.

use maud::{Markup, html};
use palo_tune::{Finding, Standing};

use super::summary::FinishedComparison;
use crate::{
    report::{Axis, Chart, LEAST_EVIDENCE, Series, Shape, Tone, section},
    wording::percent,
};

/// The most pairs whose costs are drawn.
const MOST_DRAWN: usize = 500;

impl FinishedComparison<'_> {
    pub fn sections(&self) -> Markup {
        let comparison = &self.pairs.comparison;
        // Exact costs are judged by no test.
        let course = if comparison.is_exact() { Vec::new() } else { comparison.course() };
        html! {
            (section("The pairs", html! { (self.costs_chart()) }))
            @if course.is_empty() {
                (section("How the evidence grew", html! { p { "The verdict rests on no statistical test." } }))
            } @else {
                (section("The ratio after each pair", html! { (self.ratio_chart(&course)) }))
                (section("How the evidence grew", html! { (self.evidence_chart(&course)) }))
            }
            (section("What was assumed", self.assumptions()))
        }
    }

    fn costs_chart(&self) -> Chart {
        let ([first, second], (scale, unit)) = (&self.pairs.costs, self.unit());
        let step = first.len().div_ceil(MOST_DRAWN).max(1);
        let dots: Vec<[f64; 2]> = first.iter().zip(second).step_by(step).map(|(a, b)| [a * scale, b * scale]).collect();
        let axis = |name: &str| {
            Axis::around(format!("{name}'s cost{}", unit.replace(' ', ", ")), dots.iter().flatten().copied())
        };
        let ends = [f64::min, f64::max].map(|end| dots.iter().flatten().copied().reduce(end).unwrap_or(0.0));
        let thinned = if step > 1 { format!(" One pair in {step} is drawn.") } else { String::new() };
        Chart {
            x: axis("A"),
            y: axis("B"),
            series: vec![
                Series::new("equal costs", Tone::Faint, Shape::Line(ends.map(|end| [end, end]).to_vec())),
                Series::new("a pair", self.tone(), Shape::Dots(dots.clone())),
            ],
            level: None,
            caption: format!("Below the line, B cost less than A in that pair.{thinned}"),
        }
    }

    fn ratio_chart(&self, course: &[Standing]) -> Chart {
        let points = |height: fn(&Standing) -> f64| course.iter().map(|it| [it.pairs as f64, height(it)]).collect();
        let slices = |it: &Standing| [-0.5, 0.5].map(|half| [it.pairs as f64 + half, it.ratio.low, it.ratio.high]);
        let band = course.iter().flat_map(slices).collect();
        Chart {
            x: self.pairs_axis(),
            y: Axis::around("B / A", course.iter().map(|it| it.latest).chain([1.0])),
            series: vec![
                Series::new("its interval", self.tone(), Shape::Band(band)),
                Series::new("a pair", Tone::Faint, Shape::Dots(points(|it| it.latest))),
                Series::new(self.statistic(), self.tone(), Shape::Line(points(|it| it.ratio.estimate))),
            ],
            level: Some((1.0, "equal")),
            caption: format!(
                "With probability at least {}, every one of these intervals holds the true value of {}.",
                percent(1.0 - self.args.proof.delta()),
                self.statistic()
            ),
        }
    }

    fn evidence_chart(&self, course: &[Standing]) -> Chart {
        let (higher, lower) = (Finding::SecondBetter, Finding::FirstBetter);
        let [above, below] = if self.args.run.maximise { [higher, lower] } else { [lower, higher] };
        let claims = [
            ("B costs more", above, Tone::Faint),
            ("B costs less", below, Tone::Earlier),
            ("they are within ε", Finding::Equivalent, Tone::Unproven),
        ];
        let line = |(place, (name, finding, tone)): (usize, (&str, Finding, Tone))| {
            let points = course.iter().map(|it| [it.pairs as f64, it.evidence[place].max(LEAST_EVIDENCE)]).collect();
            let tone = if finding == self.pairs.comparison.finding() { Tone::Proven } else { tone };
            Series::new(name, tone, Shape::Line(points))
        };
        Chart {
            x: self.pairs_axis(),
            y: Axis::around("share of the evidence needed", [LEAST_EVIDENCE, 1.1]),
            series: claims.into_iter().enumerate().map(line).collect(),
            level: Some((1.0, "proven")),
            caption: "Each claim is a bet on every pair. The line is the logarithm of its winnings, as a share \
                      of what δ asks for. A claim that is proven of the median is still dropped if the means disagree."
                .into(),
        }
    }

    fn statistic(&self) -> &'static str {
        if self.args.run.range.is_some() { "the ratio of the means" } else { "the median" }
    }

    fn pairs_axis(&self) -> Axis {
        Axis::counting("pairs drawn at random", 1.02 * self.pairs.comparison.pairs() as f64 + 0.5)
    }

    fn tone(&self) -> Tone {
        if self.pairs.comparison.finding() == Finding::Undecided { Tone::Unproven } else { Tone::Proven }
    }

    fn assumptions(&self) -> Markup {
        let (proof, is_exact) = (&self.args.proof, self.pairs.comparison.is_exact());
        html! {
            ul {
                @if is_exact {
                    li { "Each command always costs the same on an input, as every repeat did. The claim is about these inputs alone." }
                } @else if let Some((low, high)) = self.args.run.range {
                    li { "Every cost lies between " (low) " and " (high) ". The claim is about the plain means, on this machine as it was then." }
                } @else {
                    li { "The claim is about B's cost over A's within a pair: its median, or which wins more pairs. It holds on this machine as it was then." }
                }
                li { "Neither command changes what the other's next run costs. A load that drifts does no harm, as each pair's order is random." }
                @if self.commands.instances.len() > 1 { li { "The listed instances are the ones that matter, each as much as any other." } }
                li { "This was not rerun with other seeds or options until something was proven." }
                li {
                    "The chance of a false claim, δ, is at most " (percent(proof.delta())) ", and a difference below ε = "
                    (percent(self.args.epsilon())) " is too small to care about. The seed is " (proof.seed()) "."
                }
            }
            @if !is_exact && self.args.run.range.is_none() {
                p { "Nothing is proven of the means, or of slow runs that are too rare for these pairs to have met." }
            }
        }
    }
}
