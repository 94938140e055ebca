//! What `palo compare` prints and exports of many commands, or of a table of scores.

use maud::{Markup, html};
use palo_tune::{Choice, ContestResult, Place, Ranking, Terms};
use serde_json::json;

use crate::{
    report::{Axis, Bar, Chart, LEAST_EVIDENCE, Series, Shape, Tone, bars, section},
    summary::{Column, CostFormat, Next, Summary, Table, risk},
    wording::{at_least, count, names, percent},
};

/// The most rows in the table. The first candidate's is shown besides.
const MOST_SHOWN: usize = 20;

/// Where the scores came from.
#[derive(Clone, Copy)]
pub enum Origin {
    /// Runs of commands, which may be timed, on so many instances.
    Runs { is_time: bool, instances: usize },
    /// A table, whose rows may be in groups.
    Table { is_grouped: bool },
}

pub struct NamedRanking<'a> {
    pub ranking: &'a Ranking,
    pub names: Vec<&'a str>,
    pub terms: Terms,
    pub origin: Origin,
}

impl NamedRanking<'_> {
    fn place_of(&self, index: usize) -> &Place {
        self.ranking.places.iter().find(|place| place.index == index).expect("every candidate has a place")
    }

    fn unit(&self) -> &'static str {
        match self.origin {
            Origin::Runs { .. } => "round",
            Origin::Table { is_grouped: true } => "group",
            Origin::Table { is_grouped: false } => "row",
        }
    }

    fn figure(&self, value: Option<f64>) -> String {
        value.map(|value| self.format().cost(value)).unwrap_or_default()
    }

    fn format(&self) -> CostFormat {
        CostFormat {
            maximise: self.terms.maximise,
            is_timed: matches!(self.origin, Origin::Runs { is_time: true, .. }),
        }
    }

    pub fn summary(&self) -> Summary {
        let (ranking, others) = (self.ranking, self.names.len() - 1);
        let mut summary = Summary::new(ranking.outcome, self.claim());
        summary.quote("first", self.names[0]);
        if ranking.outcome == Choice::Improved {
            summary.quote("result", self.names[ranking.result()]);
            summary.say("gain", self.gain());
        }
        if ranking.best_guess != ranking.result() {
            summary.quote("best guess", self.names[ranking.best_guess]);
        }
        let worse = ranking.places.iter().filter(|place| place.is_worse).count();
        let leader = match (worse, others - worse) {
            (_, 0) => "is proven better than every other".to_owned(),
            (0, _) => "cannot be told from any other".to_owned(),
            (worse, close) => format!("is proven better than {worse} of the others, and cannot be told from {close}"),
        };
        summary.say("leader", leader);
        let problems = count(ranking.problems as u64, self.unit());
        let better = if self.terms.maximise { "higher" } else { "lower" };
        match self.origin {
            Origin::Runs { .. } => summary.say("runs", format_args!("{} in {problems}", ranking.evaluations())),
            Origin::Table { .. } => summary.say("scores", format_args!("{problems}; {better} is better")),
        }
        if let Origin::Runs { instances, .. } = self.origin
            && ranking.outcome == Choice::Improved
            && ranking.certificate.gain.problems < instances as u64
        {
            let checked = ranking.certificate.gain.problems;
            summary.say("checked", format_args!("beside the first on {checked} of the {instances} instances"));
        }
        if ranking.outcome != Choice::Undecided && !ranking.is_exact {
            summary.say("proven", risk(self.terms.delta));
        }
        summary.next = Some(self.next_step());
        summary.tables.push(self.table());
        summary
    }

    fn next_step(&self) -> Next {
        let (ranking, unit) = (self.ranking, self.unit());
        let advice = match (ranking.outcome, ranking.more_problems) {
            (Choice::Improved, _) => return Next::advice("nothing more is needed; use the result"),
            (Choice::Undecided, Some(more)) => {
                format!("about {} may prove the leader", count(more, &format!("more {unit}")))
            }
            (Choice::Undecided, None) if ranking.best_guess != 0 && !ranking.is_exact => {
                format!("more {unit}s may prove the leader")
            }
            _ => return Next::advice("nothing more is needed; keep the first"),
        };
        if let Origin::Table { .. } = self.origin {
            return Next::again(format!("{advice}; add them to the table, and run again"), []);
        }
        // Each further round may run every candidate that is not yet beaten, and the first.
        let (runs, open) =
            (ranking.evaluations() as u64, ranking.places.iter().filter(|place| !place.is_worse).count());
        let more = ranking.more_problems.unwrap_or(0).saturating_mul(open as u64 + 1).max(runs);
        Next::again(format!("{advice}; this starts again"), [("--total-runs", runs.saturating_add(more).to_string())])
    }

    /// The summary and the JSON, with what only commands can show.
    pub fn of_commands(&self, result: &ContestResult) -> (Summary, serde_json::Value) {
        let (mut summary, mut json) = (self.summary(), self.json());
        if result.repeats_exactly && !result.ranking.is_exact {
            summary.say("repeats", "each cost exactly what it had before, so they may be one measurement repeated");
        }
        let differing: Vec<&str> = result.differing.iter().map(|place| self.names[*place]).collect();
        if !differing.is_empty() {
            summary.quote("output", format_args!("differs from the first's: {}", names(&differing)));
        }
        let timeouts = self.names.iter().zip(&result.timeouts).filter(|(_, runs)| **runs > 0);
        let timeouts: Vec<String> = timeouts.map(|(name, runs)| format!("{} of {name}", count(*runs, "run"))).collect();
        summary.quote_lines("timeouts", timeouts.into_iter());
        json["outputs_differ"] = (!differing.is_empty()).into();
        json["timeouts"] = result.timeouts.as_slice().into();
        (summary, json)
    }

    fn claim(&self) -> String {
        let better = if matches!(self.origin, Origin::Runs { is_time: true, .. }) { "faster" } else { "better" };
        let scope = match self.origin {
            Origin::Runs { instances: 0 | 1, .. } if self.ranking.is_exact => " on this one fixed input".to_owned(),
            Origin::Runs { instances, .. } if self.ranking.is_exact => format!(" on these {instances} instances alone"),
            _ if self.terms.range.is_some() => " in the mean".to_owned(),
            _ => String::new(),
        };
        match self.ranking.outcome {
            Choice::Improved => format!("the result is {better} than the first{scope}"),
            Choice::FirstBetter => format!("the first is {better} than every other{scope}"),
            Choice::Undecided if self.ranking.is_exact => format!("none is {better} than the first{scope}"),
            Choice::Undecided => format!("none is proven {better} than the first"),
        }
    }

    fn gain(&self) -> String {
        let (ranking, unit) = (self.ranking, self.unit());
        let (gain, first, result) = (ranking.certificate.gain, self.place_of(0), self.place_of(ranking.result()));
        // Means over different problems cannot be set side by side.
        let shared = format!("in the {} that both ran", count(gain.problems, unit));
        let gap = first.difference.filter(|_| result.index == ranking.best_guess);
        let means = match (first.mean.zip(result.mean), gap) {
            (Some((old, new)), _) if first.runs == result.runs => self.format().change(old, new),
            (Some((old, _)), Some(gap)) if first.runs as u64 == gain.problems => {
                format!("{} {shared}", self.format().change(old, old - gap))
            }
            (_, Some(gap)) => format!(
                "{} {} in the {unit}s that both ran",
                self.format().cost(gap.abs()),
                self.format().way(gap < 0.0)
            ),
            _ => format!("{} → {}, each over its own {unit}s", self.figure(first.mean), self.figure(result.mean)),
        };
        let low = at_least(gain.low, gain.estimate.unwrap_or(gain.low));
        match self.terms.range {
            _ if ranking.is_exact => format!("{means}; every repeat cost exactly the same, so no test was used"),
            Some(_) => format!("{means}; the mean gain is at least {low} a {unit}"),
            None if gain.low < 0.01 => format!("{means}; it wins more {unit}s than it loses"),
            None => {
                format!(
                    "{means}; of every 100 {unit}s, it wins at least {} more than it loses",
                    (100.0 * gain.low).floor()
                )
            }
        }
    }

    fn standing(&self, place: &Place) -> &'static str {
        match place.is_worse {
            _ if place.index == self.ranking.best_guess => "leader",
            true => "worse",
            false => "not told apart",
        }
    }

    fn table(&self) -> Table {
        let places = self.ranking.places.iter().zip(1..);
        let is_shown =
            |(place, rank): &(&Place, usize)| *rank <= MOST_SHOWN || [0, self.ranking.result()].contains(&place.index);
        let row = |(place, rank): (&Place, usize)| {
            let difference = self.figure(place.difference.filter(|_| rank > 1));
            let (name, standing) = (self.names[place.index].to_owned(), self.standing(place).to_owned());
            [rank.to_string(), self.figure(place.mean), difference, place.runs.to_string(), standing, name]
        };
        let runs = if matches!(self.origin, Origin::Runs { .. }) { "runs" } else { "rows" };
        let [rank, mean, difference, runs] = ["", "mean", "vs leader", runs].map(Column::Numbers);
        let table = Table::new(
            [rank, mean, difference, runs, Column::Words(""), Column::Names("")],
            places.filter(is_shown).map(row),
        );
        let is_uneven = self.ranking.places.iter().any(|place| place.runs != self.ranking.places[0].runs);
        let caption = [
            is_uneven
                .then_some("A mean is over a candidate's own runs, and \"vs leader\" over the rounds that both ran."),
            (table.rows.len() < self.names.len()).then_some("--json lists them all."),
        ];
        table.with_caption(caption.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }

    pub fn json(&self) -> serde_json::Value {
        let ranking = self.ranking;
        let place = |place: &Place| {
            let mut json = json!(place);
            json["name"] = self.names[place.index].into();
            json
        };
        let mut certificate = json!(ranking.certificate.clone().map(|index| self.names[index]));
        certificate["is_exact"] = ranking.is_exact.into();
        json!({
            "outcome": ranking.outcome,
            "result": ranking.result(),
            "best_guess": ranking.best_guess,
            "ranking": ranking.places.iter().map(place).collect::<Vec<_>>(),
            "maximise": self.terms.maximise,
            "problems_used": ranking.problems,
            "evaluations": ranking.evaluations(),
            "certificate": certificate,
        })
    }

    pub fn sections(&self) -> Markup {
        let bar = |place: &Place| Bar {
            label: self.names[place.index].to_owned(),
            value: place.mean.unwrap_or(f64::NAN),
            figure: self.figure(place.mean),
            tone: match place.is_worse {
                _ if place.index == self.ranking.result() && self.ranking.outcome != Choice::Undecided => Tone::Proven,
                true => Tone::Faint,
                false => Tone::Unproven,
            },
        };
        let means: Vec<Bar> = self.ranking.places.iter().map(bar).collect();
        html! {
            (section("The candidates", bars("Each one's mean. The faint ones are proven worse than the leader.", &means)))
            (section("How the evidence grew", self.evidence()))
            (section("What was assumed", self.assumptions()))
        }
    }

    fn evidence(&self) -> Markup {
        let points = self.ranking.trace.attempts.iter().flat_map(|attempt| &attempt.points);
        let points: Vec<[f64; 2]> =
            points.filter_map(|point| Some([point.problems as f64, point.evidence?.max(LEAST_EVIDENCE)])).collect();
        let Some(&[last, _]) = points.last() else { return html! { p { "No test against the first was needed." } } };
        let (name, tone) = match self.ranking.outcome {
            Choice::Improved => ("the result", Tone::Proven),
            _ => ("the leader", Tone::Unproven),
        };
        html! {
            (Chart {
                x: Axis::counting(format!("{}s shared with the first", self.unit()), 1.02 * last + 0.5),
                y: Axis::around("share of the evidence needed", [LEAST_EVIDENCE, 1.1]),
                series: vec![Series::new(name, tone, Shape::Line(points))],
                level: Some((1.0, "proven")),
                caption: "The evidence needed allows for its having been chosen from all the candidates.".into(),
            })
        }
    }

    fn assumptions(&self) -> Markup {
        html! {
            ul {
                li { "What is proven is a gain in: " (self.ranking.certificate.measure) "." }
                li {
                    @match self.origin {
                        _ if self.ranking.is_exact => "Each command always costs the same on an input, as every repeat did.",
                        Origin::Runs { .. } => "No command changes what another's next run costs. A load that drifts does no harm, as each round's order is random.",
                        Origin::Table { .. } => { "The " (self.unit()) "s are independent draws of the problems that matter, and no candidate was fitted to them." }
                    }
                }
                li { "This was not rerun with other seeds, options or candidates until something was proven." }
                li { "The chance that any claim here is false, δ, is at most " (percent(self.terms.delta)) ". The seed is " (self.terms.seed) "." }
            }
        }
    }
}
