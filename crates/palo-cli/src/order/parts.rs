//! The lines and sections that tests and solvers share.

use maud::{Markup, html};
use palo_core::{Outcome, Verdict};

use crate::{
    learning::LearningArgs,
    report::{self, Bar},
    summary::{Column, Fact, GainContext, Next, Nouns, Summary, Table},
    wording::{names, share, to_scale},
};

/// What is particular to tests or to solvers.
pub struct Parts {
    pub nouns: Nouns,
    /// What the list of names is. A rule gives an order for the next cycle only.
    pub listed: &'static str,
    pub verdict: Verdict<Vec<String>>,
    /// Lines that follow the result.
    pub details: Vec<Fact>,
    /// What to do next, where the usual advice does not hold.
    pub own_advice: Option<Next>,
    /// Whether the certificate's measure is a share of some time.
    pub is_share: bool,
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
    /// The same within a sentence, and what it was measured on.
    pub phrase: (&'static str, String),
    pub rows: Vec<(&'static str, f64)>,
    pub caption: String,
}

impl Parts {
    pub fn summary(&self, learning: &LearningArgs) -> Summary {
        let (verdict, nouns) = (&self.verdict, self.nouns);
        let mut summary = Summary::of(verdict, nouns);
        summary.quote(self.listed, names(&verdict.result));
        summary.facts.extend(self.details.iter().cloned());
        let (seen, is_share, is_fitted_to_all) =
            (self.times.as_ref().and_then(Times::change), self.is_share, self.is_fitted_to_all);
        summary.findings(verdict, nouns, &GainContext { seen, is_share, is_fitted_to_all, part: None }, |order| {
            names(order)
        });
        if let Some(assumes) = self.assumes.filter(|_| verdict.outcome != Outcome::Undecided) {
            summary.say("assumes", assumes);
        }
        match &self.own_advice {
            Some(advice) => summary.next = Some(advice.clone()),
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

    /// `67.6% less time to the first failure (4165 → 1351), over 22 failing cycles`.
    fn change(&self) -> Option<String> {
        let (&[(_, before), (_, after), ..], (what, over)) = (&self.rows[..], &self.phrase) else { return None };
        let (amount, way) = (share((before - after).abs() / before), if after > before { "more" } else { "less" });
        (before > 0.0)
            .then(|| format!("{amount} {way} {what} ({} → {}), {over}", self.figure(before), self.figure(after)))
    }

    fn table(&self) -> Table {
        let before = self.rows[0].1;
        let share = |time: f64| if before > 0.0 { format!("{:.3}", time / before) } else { "-".to_owned() };
        let rows = self.rows.iter().map(|&(name, time)| [name.to_owned(), self.figure(time), share(time)]);
        Table::new([Column::Words(""), Column::Numbers(self.heading), Column::Numbers("of before")], rows)
            .with_caption(&self.caption)
    }
}
