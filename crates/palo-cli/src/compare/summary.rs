//! What `palo compare` prints and exports.

use palo_tune::{Commands, Finding, Pairs, Ratio, figures};

use super::Args;
use crate::{
    summary::{Column, Summary, Table},
    wording::{count, percent},
};

const LETTERS: [&str; 2] = ["A", "B"];

/// A comparison that has ended, with all that was asked of it.
pub struct Account<'a> {
    pub pairs: &'a Pairs,
    pub commands: &'a Commands,
    pub names: [&'a str; 2],
    pub args: &'a Args,
}

impl Account<'_> {
    pub fn summary(&self) -> Summary {
        let (pairs, comparison) = (self.pairs, &self.pairs.comparison);
        let mut summary = Summary::new(comparison.finding(), self.claim());
        LETTERS.iter().zip(self.names).for_each(|(letter, name)| summary.quote(letter, name));

        let Ratio { estimate, low, high } = comparison.ratio();
        // Rounding must not narrow the interval.
        let (low, high) = ((low * 1000.0).floor() / 1000.0, (high * 1000.0).ceil() / 1000.0);
        let (confidence, means) = (percent(1.0 - self.args.proof.delta()), comparison.mean_ratio());
        let interval = format!("from {low:.3} to {high:.3} (median, {confidence} interval)");
        summary.say("B / A", format_args!("{estimate:.3}, {interval}; {means:.3} for the means"));

        let (all, missed) = (pairs.costs[0].len() as u64, (100.0 * comparison.rate_not_excluded()).ceil());
        let drawn = (comparison.pairs() < all).then(|| format!(", {} of them drawn at random", comparison.pairs()));
        let drawn = drawn.unwrap_or_default();
        summary.say(
            "pairs",
            format_args!("{all}{drawn}, which could miss a slow run that comes {missed:.0}% of the time"),
        );
        if pairs.differing_pairs > 0 {
            summary
                .say("output", format_args!("A and B differ in {} of {}", pairs.differing_pairs, count(all, "pair")));
        }
        for (letter, runs) in LETTERS.iter().zip(pairs.timeouts).filter(|(_, runs)| *runs > 0) {
            summary.say("timeouts", format_args!("{} of {letter}", count(runs, "run")));
        }
        if let Some(gate) = self.gate() {
            summary.say("gate", gate);
        }
        if comparison.mean_disagrees() {
            summary.say("next", "a few runs or instances rule the mean; look at the slowest, in --json");
        } else if comparison.finding() == Finding::Undecided {
            summary.say("next", "more --runs, a wider --epsilon or a quieter machine may settle it");
        }
        summary.tables.push(self.costs());
        summary
    }

    fn claim(&self) -> String {
        let comparison = &self.pairs.comparison;
        let better = if self.commands.cost.is_time() { "faster" } else { "better" };
        // Where many pairs tie, one command can win more than it loses though the median is 1.
        let Ratio { low, high, .. } = comparison.ratio();
        let when = if (low..=high).contains(&1.0) { "in more pairs than it is worse" } else { "in the typical run" };
        match comparison.finding() {
            Finding::FirstBetter => format!("A is {better} than B {when}"),
            Finding::SecondBetter => format!("B is {better} than A {when}"),
            Finding::Equivalent => format!("in the typical run B is within {} of A", percent(self.args.epsilon())),
            Finding::Undecided if comparison.mean_disagrees() => "the median and the mean disagree".into(),
            Finding::Undecided => "nothing is proven".into(),
        }
    }

    /// What `--fail-if-slower` found, if it was given.
    pub fn gate(&self) -> Option<String> {
        let tolerance = percent(self.args.fail_if_slower?);
        let worse = if self.commands.cost.is_time() { "slower" } else { "worse" };
        Some(match self.pairs.comparison.exceeds_tolerance() {
            Some(true) => format!("B is proven {worse} than A by more than {tolerance}"),
            Some(false) => format!("B is proven to be at most {tolerance} {worse} than A"),
            None => format!("B is not proven to be at most {tolerance} {worse} than A, nor to be more"),
        })
    }

    /// What a cost is multiplied by to be shown, and what then follows it.
    pub fn unit(&self) -> (f64, &'static str) {
        match self.commands.cost.is_time() {
            true if self.pairs.summary(0).median < 1.0 => (1000.0, " ms"),
            true => (1.0, " s"),
            false => (1.0, ""),
        }
    }

    fn costs(&self) -> Table {
        let (scale, unit) = self.unit();
        let row = |side: usize| {
            let costs = self.pairs.summary(side);
            let [median, mean, min, max] =
                [costs.median, costs.mean, costs.min, costs.max].map(|cost| figures(cost * scale) + unit);
            [LETTERS[side].to_owned(), median, mean, min, max]
        };
        let [median, mean, min, max] = ["median", "mean", "min", "max"].map(Column::Numbers);
        Table::new([Column::Words(""), median, mean, min, max], [0, 1].map(row))
    }

    pub fn json(&self) -> serde_json::Value {
        let (pairs, comparison) = (self.pairs, &self.pairs.comparison);
        let command = |side: usize| {
            let mut command = serde_json::json!(pairs.summary(side));
            command["command"] = self.commands.commands[side].as_str().into();
            command["costs"] = pairs.costs[side].as_slice().into();
            command["timeouts"] = pairs.timeouts[side].into();
            command
        };
        serde_json::json!({
            "outcome": comparison.finding(),
            "ratio": comparison.ratio(),
            "mean_ratio": comparison.mean_ratio(),
            "mean_disagrees": comparison.mean_disagrees(),
            "outputs_differ": pairs.differing_pairs > 0,
            "exceeds_tolerance": comparison.exceeds_tolerance(),
            "problems_used": pairs.costs[0].len(),
            "evaluations": 2 * pairs.costs[0].len(),
            "commands": [command(0), command(1)],
            "certificate": {
                "measure": "median ratio of paired runs",
                "epsilon": self.args.epsilon(),
                "delta": self.args.proof.delta(),
                "seed": self.args.proof.seed(),
                "pairs": comparison.pairs(),
                "rate_not_excluded": comparison.rate_not_excluded(),
            },
        })
    }
}
