//! What `palo order` says of a run, whatever it has ordered.

use maud::{Markup, html};
use palo_core::{Outcome, Verdict};
use palo_files::quoted_list;
use palo_order::{Answer, Kind, Learned, Options, Tally};
use serde::Serialize;

use super::{history, portfolio};
use crate::{
    failure::Failure,
    learning::LearningArgs,
    outputs,
    report::{self, Bar},
    summary::{Column, Fact, Nouns, Summary, Table},
    wording::{count, names, to_scale},
};

#[derive(Serialize)]
struct Json<'a, E, More> {
    #[serde(flatten)]
    verdict: &'a Verdict<E>,
    kind: Kind,
    #[serde(flatten)]
    more: More,
    input: &'a Tally,
}

/// What is particular to tests or to solvers.
pub struct Parts {
    pub nouns: Nouns,
    /// What the list of names is. A rule gives an order for the next cycle only.
    pub listed: &'static str,
    pub verdict: Verdict<Vec<String>>,
    /// Lines that follow the result.
    pub details: Vec<Fact>,
    /// What to do next, if anything, where the usual advice does not hold.
    pub own_advice: Option<Option<String>>,
    pub times: Option<Times>,
    /// The slices of a schedule.
    pub slices: Vec<Bar>,
    /// What the input cannot show, and so is said beside the claim itself.
    pub assumes: Option<&'static str>,
    pub assumption: &'static str,
}

/// What each order costs, beginning with the start.
pub struct Times {
    pub heading: &'static str,
    pub rows: Vec<(&'static str, f64)>,
    pub caption: String,
}

pub fn print_json(Learned { answer, tally: input, .. }: &Learned) -> Result<(), Failure> {
    let kind = answer.kind();
    match answer {
        Answer::Tests(found) => {
            outputs::print_json(&Json { verdict: &found.verdict, kind, more: history::json(found), input })
        }
        Answer::Order(found) => {
            let more = portfolio::json(found, Some(found.verdict.result.len()));
            outputs::print_json(&Json { verdict: &found.verdict, kind, more, input })
        }
        Answer::Schedule(found) => {
            outputs::print_json(&Json { verdict: &found.verdict, kind, more: portfolio::json(found, None), input })
        }
    }
}

impl Parts {
    pub fn of(learned: &Learned, options: &Options) -> Self {
        let mut parts = match &learned.answer {
            Answer::Tests(found) => history::parts(found),
            Answer::Order(found) => portfolio::parts(found, "order", Clone::clone),
            Answer::Schedule(found) => portfolio::schedule_parts(found),
        };
        if options.columns.group.is_some() {
            parts.nouns.problem = "group";
        }
        parts
    }

    pub fn summary(&self, learning: &LearningArgs) -> Summary {
        let (verdict, nouns) = (&self.verdict, self.nouns);
        let mut summary = Summary::of(verdict, nouns);
        summary.quote(self.listed, names(&verdict.result));
        summary.facts.extend(self.details.iter().cloned());
        summary.findings(verdict, nouns, |order| names(order));
        if let Some(assumes) = self.assumes.filter(|_| verdict.outcome != Outcome::Undecided) {
            summary.say("assumes", assumes);
        }
        match &self.own_advice {
            Some(advice) => advice.iter().for_each(|advice| summary.say("next", advice)),
            None => summary.next_step(verdict, nouns, learning.state.is_some()),
        }
        learning.wrote(&mut summary, &format!("the {}", self.listed));
        summary.tables.extend(self.times.as_ref().map(Times::table));
        summary
    }

    pub fn sections(&self) -> Markup {
        let (verdict, nouns) = (&self.verdict, self.nouns);
        let assumes = self.assumes.map(|assumes| format!("The stated risk does not cover this: {assumes}."));
        let assumptions: Vec<&str> = assumes.as_deref().into_iter().chain([self.assumption]).collect();
        let changes = html! {
            @if self.slices.is_empty() { (report::reordering("name", verdict)) }
            @else { (report::bars("The result's slices of time, first to last.", &self.slices)) }
            @if let Some(times) = &self.times {
                (report::before_and_after(&format!("The {}, as above.", times.heading), &times.rows, |it| times.figure(it)))
            }
        };
        html! {
            (report::section("What changed", changes))
            (report::climb(&verdict.certificate, &verdict.trace, nouns, ""))
            (report::assumptions(&verdict.certificate, nouns, &assumptions))
        }
    }
}

impl Times {
    fn figure(&self, time: f64) -> String {
        to_scale(time, self.rows[0].1, f64::round)
    }

    fn table(&self) -> Table {
        let before = self.rows[0].1;
        let share = |time: f64| if before > 0.0 { format!("{:.3}", time / before) } else { "-".to_owned() };
        let rows = self.rows.iter().map(|&(name, time)| [name.to_owned(), self.figure(time), share(time)]);
        Table::new([Column::Words(""), Column::Numbers(self.heading), Column::Numbers("of before")], rows)
            .with_caption(&self.caption)
    }
}

/// All that the user should know of how the runs were read.
pub fn notes(learned: &Learned, options: &Options) -> Vec<String> {
    let (tally, kind, mut notes) = (&learned.tally, learned.answer.kind(), Vec::new());
    if options.columns.success.is_some() && options.kind.is_none() && options.emit.is_none() && options.cutoff.is_none()
    {
        notes.push(match kind {
            Kind::Tests => "read the table as a history of tests, in time order (see --kind)".to_owned(),
            Kind::Portfolio => "read the table as a sample of instances, in no order (see --kind)".to_owned(),
        });
    }
    if let Some(success) = options.columns.success.as_ref().filter(|_| tally.ending_rows == 0 && tally.rows > 0) {
        notes.push(format!("no row has {success}, so every order costs the same"));
    }
    for (problems, why) in
        [(tally.known_problems, "already used"), (tally.late_problems, "of a group that was already counted")]
    {
        notes.extend((problems > 0).then(|| format!("left out {} {why}", count(problems, "problem"))));
    }
    if !tally.unknown_in_start.is_empty() {
        notes.push(format!("--start names {}, which no run has", quoted_list(&tally.unknown_in_start)));
    }
    if let Answer::Tests(found) = &learned.answer
        && found.cut_short_cycles > 0
    {
        let cycles = count(found.cut_short_cycles, "cycle");
        notes.push(format!("{cycles} stopped at a failure; the tests that were not reached count as unknown"));
    }
    if let Answer::Tests(found) = &learned.answer
        && found.left_out_cycles > 0
    {
        let cycles = count(found.left_out_cycles, "failing cycle");
        notes.push(format!("left {cycles} out of the proof, as runs may have stopped early or listed failures last"));
    }
    notes
}
