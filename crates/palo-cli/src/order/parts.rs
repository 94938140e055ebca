//! The lines and sections that tests and solvers share.

use maud::{Markup, html};
use palo_core::{Outcome, Verdict};

use crate::{
    learning::LearningArgs,
    report::{self, Bar},
    summary::{Column, Fact, Nouns, Summary, Table},
    wording::{names, to_scale},
};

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
    /// Whether the result was fitted to the problems that its gain is measured on.
    pub is_fitted_to_all: bool,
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

impl Parts {
    pub fn summary(&self, learning: &LearningArgs) -> Summary {
        let (verdict, nouns) = (&self.verdict, self.nouns);
        let mut summary = Summary::of(verdict, nouns);
        summary.quote(self.listed, names(&verdict.result));
        summary.facts.extend(self.details.iter().cloned());
        summary.findings(verdict, nouns, |order| names(order));
        for gain in summary.facts.iter_mut().filter(|fact| self.is_fitted_to_all && fact.heading == "gain") {
            gain.text = gain.text.replace("was not fitted to", "was fitted to, which the interval allows for");
        }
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
