//! What `palo compare` prints and exports of two commands.

use palo_tune::{Benchmark, Commands, Finding, Pairs, Ratio, figures};
use serde_json::json;

use super::arguments::Args;
use crate::{
    summary::{Column, CostFormat, Next, Summary, Table, risk},
    wording::{count, names, percent, round_down, share},
};

const LETTERS: [&str; 2] = ["A", "B"];
/// The most instances that are shown as seeming slower, without proof.
const MOST_SUSPECTS: usize = 3;
/// So many times the runs halve the interval.
const MORE_RUNS: u64 = 4;

/// A comparison that has ended, with all that was asked of it.
pub struct FinishedComparison<'a> {
    pub pairs: &'a Pairs,
    pub commands: &'a Commands,
    pub names: &'a [&'a str],
    pub args: &'a Args,
}

impl FinishedComparison<'_> {
    pub fn summary(&self) -> Summary {
        let (pairs, comparison) = (self.pairs, &self.pairs.comparison);
        let mut summary = Summary::new(comparison.finding(), self.claim());
        LETTERS.iter().enumerate().for_each(|(side, letter)| summary.quote(letter, self.names[side]));
        let heading = match comparison.finding() {
            Finding::SecondBetter => "gain",
            Finding::FirstBetter => "loss",
            Finding::Equivalent | Finding::Undecided => "measured",
        };
        summary.say(heading, self.change());
        summary.say("B / A", self.ratio());
        summary.say("pairs", self.evidence());
        if comparison.exact_repeats().is_some() && !comparison.is_exact() && comparison.instances_run() == 1 {
            summary.say("", "every pair had the same two costs, so they may be one measurement repeated");
        }
        if comparison.finding() != Finding::Undecided && !comparison.is_exact() {
            summary.say("proven", risk(self.args.proof.delta()));
            self.rare_runs().into_iter().for_each(|caveat| summary.say("not shown", caveat));
        }
        if pairs.differing_pairs > 0 {
            let all = count(pairs.costs[0].len() as u64, "pair");
            summary.say("output", format_args!("A and B differ in {} of {all}", pairs.differing_pairs));
        }
        for (letter, runs) in LETTERS.iter().zip(pairs.timeouts).filter(|(_, runs)| *runs > 0) {
            summary.say("timeouts", format_args!("{} of {letter}", count(runs, "run")));
        }
        if let Some(gate) = self.gate_in_brief() {
            summary.say("gate", gate);
            let (proven, suspects) = self.slower_instances();
            let line = |it: &Benchmark| format!("{}: B / A is {:.3}", self.commands.instances[it.instance], it.ratio);
            summary.quote_lines(self.worse(), proven.iter().map(line));
            summary.quote_lines("unproven", suspects.iter().take(MOST_SUSPECTS).map(line));
        }
        summary.next = Some(self.next_step());
        summary.tables.push(self.costs());
        summary
    }

    fn claim(&self) -> String {
        let (comparison, has_range) = (&self.pairs.comparison, self.args.run.range.is_some());
        let better = if self.commands.cost.is_time() { "faster" } else { "better" };
        let scope = match self.commands.instances.len() {
            _ if !comparison.is_exact() => if has_range { "in the mean" } else { "in the typical run" }.to_owned(),
            0 | 1 => "on this one fixed input".to_owned(),
            listed => format!("on these {} alone", count(listed as u64, "instance")),
        };
        // Where many pairs tie, one command can win more than it loses though the median is 1.
        let Ratio { low, high, .. } = comparison.ratio();
        let is_by_count = (low..=high).contains(&1.0) && !has_range && !comparison.is_exact();
        let when = if is_by_count { "in more pairs than it is worse" } else { &scope };
        match comparison.finding() {
            Finding::FirstBetter => format!("A is {better} than B {when}"),
            Finding::SecondBetter => format!("B is {better} than A {when}"),
            Finding::Equivalent => format!("{scope} B is within {} of A", percent(self.args.epsilon())),
            Finding::Undecided if comparison.exceeds_tolerance() == Some(true) => "B fails the gate".into(),
            Finding::Undecided if comparison.mean_disagrees() => "the median and the mean disagree".into(),
            Finding::Undecided => "nothing is proven".into(),
        }
    }

    fn format(&self) -> CostFormat {
        CostFormat { maximise: self.args.run.maximise, is_timed: self.commands.cost.is_time() }
    }

    /// B beside A. The percent is of the ratio that was tested, so that its bound is a proven one.
    fn change(&self) -> String {
        let (comparison, format, range) = (&self.pairs.comparison, self.format(), self.args.run.range);
        let Ratio { estimate, low, high } = comparison.ratio();
        let (is_exact, estimate) =
            (comparison.is_exact(), if comparison.is_exact() { comparison.mean_ratio() } else { estimate });
        let [old, new] = [0, 1].map(|side| self.pairs.summary(side).mean);
        // A ratio of distances above a negative bound is no share of the cost.
        let is_share = estimate.is_finite() && estimate != 1.0 && range.is_none_or(|(low, _)| low >= 0.0);
        if !is_share {
            return format!("B has {} on average", format.change(old, new));
        }
        let (is_higher, scope) =
            (estimate > 1.0, if range.is_some() || is_exact { "on average" } else { "in the typical run" });
        let least = if is_higher { low - 1.0 } else { 1.0 - high };
        let is_proven = matches!(comparison.finding(), Finding::FirstBetter | Finding::SecondBetter) && least > 0.0;
        let bound = (is_proven && !is_exact)
            .then(|| format!(", and at least {} {}", share(round_down(least)), format.comparative(is_higher)));
        let (amount, way, means) = (share((estimate - 1.0).abs()), format.way(is_higher), format.arrow(old, new));
        let verb = if format.is_timed { "takes" } else { "has" };
        format!("B {verb} {amount} {way} {scope}{}; the means are {means}", bound.unwrap_or_default())
    }

    fn ratio(&self) -> String {
        let comparison = &self.pairs.comparison;
        let (Ratio { estimate, low, high }, means) = (comparison.ratio(), comparison.mean_ratio());
        // Rounding must not narrow the interval.
        let (low, high) = ((low * 1000.0).floor() / 1000.0, (high * 1000.0).ceil() / 1000.0);
        let (ends, confidence) = (format!("from {low:.3} to {high:.3}"), percent(1.0 - self.args.proof.delta()));
        match (comparison.is_exact(), self.args.run.range.is_some() || comparison.instances_run() == 1) {
            (true, true) => format!("{means:.3}, exactly"),
            (true, false) => format!("{means:.3} for the means and {estimate:.3} as a median, exactly"),
            _ if self.args.run.range.is_some() => format!("{estimate:.3}, {ends} (means, {confidence} interval)"),
            _ => format!("{estimate:.3}, {ends} (median, {confidence} interval); {means:.3} for the means"),
        }
    }

    fn evidence(&self) -> String {
        let (comparison, all) = (&self.pairs.comparison, self.pairs.costs[0].len() as u64);
        if let Some(repeats) = comparison.exact_repeats().filter(|_| comparison.is_exact()) {
            return format!("{all}; the {repeats} that were repeats cost exactly the same, so no test was used");
        }
        let (run, listed) = (comparison.instances_run(), self.commands.instances.len());
        let instances = match listed {
            0 | 1 => String::new(),
            _ if run == listed => format!(", on all {listed} instances"),
            _ => format!(", on {run} of your {listed} instances"),
        };
        let drawn =
            (comparison.pairs() < all).then(|| format!("; the test used {} drawn at random", comparison.pairs()));
        let ties = self.has_many_ties().then(|| format!("; A and B tied in {}", comparison.ties()));
        format!("{all}{instances}{}{}", drawn.unwrap_or_default(), ties.unwrap_or_default())
    }

    fn has_many_ties(&self) -> bool {
        4 * self.pairs.comparison.ties() > self.pairs.costs[0].len() as u64
    }

    /// A claim about the typical run says nothing of runs too rare to have been seen.
    fn rare_runs(&self) -> Option<String> {
        let (missed, worse) = ((100.0 * self.pairs.comparison.rate_not_excluded()).ceil(), self.worse());
        (!self.has_many_ties() && self.args.run.range.is_none()).then(|| {
            format!("that no run is far {worse}: so few pairs could miss one that comes up to {missed:.0}% of the time")
        })
    }

    fn next_step(&self) -> Next {
        let (comparison, is_undecided) =
            (&self.pairs.comparison, self.pairs.comparison.finding() == Finding::Undecided);
        let more_runs = |advice| Next::again(advice, [("--runs", (MORE_RUNS * self.commands.most_pairs).to_string())]);
        match comparison.exceeds_tolerance() {
            _ if self.pairs.is_interrupted => Next::again("it was stopped early; start again", []),
            Some(true) => Next::advice("no more runs are needed; B fails the gate"),
            _ if is_undecided && (comparison.mean_disagrees() || comparison.is_exact()) => Next::again(
                "a few runs or instances rule the mean; give --range to judge the mean, or list every cost",
                [("--json", String::new())],
            ),
            None if self.args.fail_if_slower.is_some() && !comparison.is_exact() => {
                more_runs("more runs may settle the gate; this starts again")
            }
            Some(false) => Next::advice("nothing more is needed; B passes the gate"),
            None if !is_undecided => Next::nothing(),
            None if self.commands.cost.is_time() => {
                more_runs("a quieter machine, a wider --epsilon or more runs may settle it; this starts again")
            }
            None => more_runs("a wider --epsilon or more runs may settle it; this starts again"),
        }
    }

    fn worse(&self) -> &'static str {
        if self.commands.cost.is_time() { "slower" } else { "worse" }
    }

    /// Those that are proven to fail the gate, and those that only seem to.
    fn slower_instances(&self) -> (Vec<Benchmark>, Vec<Benchmark>) {
        self.pairs.comparison.slower_instances().into_iter().partition(|it| it.is_proven)
    }

    /// What `--fail-if-slower` found, if it was given, in words that hold none of the user's.
    fn gate_in_brief(&self) -> Option<String> {
        let (tolerance, worse) = (percent(self.args.fail_if_slower?), self.worse());
        let (comparison, listed) = (&self.pairs.comparison, self.commands.instances.len());
        let of_list = |some: usize| format!("on {some} of {}", count(listed as u64, "instance"));
        let place = match (comparison.exceeds_tolerance_overall(), self.slower_instances().0.len()) {
            (true, 0) if listed > 1 => " overall".to_owned(),
            (_, 0) => String::new(),
            (true, proven) => format!(" overall, and {}", of_list(proven)),
            (false, proven) => format!(" {}", of_list(proven)),
        };
        let unrun =
            (comparison.instances_run() < listed).then(|| format!("; it ran {}", of_list(comparison.instances_run())));
        let found = match comparison.exceeds_tolerance() {
            Some(true) => format!("B is proven {worse} than A by more than {tolerance}{place}"),
            Some(false) if comparison.is_exact() || self.args.run.range.is_some() => {
                format!("B is proven to be at most {tolerance} {worse} than A")
            }
            Some(false) => format!("B is proven to be at most {tolerance} {worse} than A in the typical run"),
            None => format!("B is not proven to be at most {tolerance} {worse} than A, nor to be more"),
        };
        Some(found + &unrun.unwrap_or_default())
    }

    /// The same, with the names of the instances that fail it.
    pub fn gate(&self) -> Option<String> {
        let failing: Vec<&String> =
            self.slower_instances().0.iter().map(|it| &self.commands.instances[it.instance]).collect();
        self.gate_in_brief().map(|gate| if failing.is_empty() { gate } else { format!("{gate}: {}", names(&failing)) })
    }

    /// What a cost is multiplied by to be shown, and what then follows it.
    pub fn unit(&self) -> (f64, &'static str) {
        self.format().unit(self.pairs.summary(0).median)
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
            let mut command = json!(pairs.summary(side));
            command["command"] = self.names[side].into();
            command["costs"] = pairs.costs[side].as_slice().into();
            command["timeouts"] = pairs.timeouts[side].into();
            command
        };
        let instance = |benchmark: &Benchmark| {
            let mut instance = json!(benchmark);
            instance["instance"] = self.commands.instances[benchmark.instance].as_str().into();
            instance
        };
        let mut certificate = comparison.certificate().map(|side| self.names[side]);
        certificate.seed = Some(self.args.proof.seed());
        let mut certificate = json!(certificate);
        certificate["pairs"] = comparison.pairs().into();
        certificate["rate_not_excluded"] = comparison.rate_not_excluded().into();
        certificate["is_exact"] = comparison.is_exact().into();
        certificate["exact_repeats"] = comparison.exact_repeats().into();
        let (proven, suspects) = self.slower_instances();
        let means = comparison.mean_ratio();
        let leader = usize::from(means != 1.0 && (means > 1.0) == self.args.run.maximise);
        let place = |side: usize| json!({"index": side, "name": self.names[side], "mean": pairs.summary(side).mean, "runs": pairs.costs[side].len()});
        json!({
            "outcome": comparison.finding(),
            "result": usize::from(comparison.finding() == Finding::SecondBetter),
            "best_guess": leader,
            "ranking": [place(leader), place(1 - leader)],
            "ratio": comparison.ratio(),
            "mean_ratio": comparison.mean_ratio(),
            "mean_disagrees": comparison.mean_disagrees(),
            "outputs_differ": pairs.differing_pairs > 0,
            "exceeds_tolerance": comparison.exceeds_tolerance(),
            "slower_instances": proven.iter().map(instance).collect::<Vec<_>>(),
            "suspect_instances": suspects.iter().map(instance).collect::<Vec<_>>(),
            "problems_used": pairs.costs[0].len(),
            "evaluations": 2 * pairs.costs[0].len(),
            "commands": [command(0), command(1)],
            "certificate": certificate,
        })
    }
}
