//! What `palo compare` prints and exports.

use palo_files::printable;
use palo_tune::{Commands, Finding, Ratio, Report, figures};

use super::Args;
use crate::wording::{count, line, percent};

const LETTERS: [&str; 2] = ["A", "B"];

pub struct Summary<'a> {
    pub report: &'a Report,
    pub commands: &'a Commands,
    pub names: [&'a str; 2],
    pub args: &'a Args,
}

impl Summary<'_> {
    fn headline(&self) -> String {
        let comparison = &self.report.comparison;
        let better = if self.commands.cost.is_time() { "faster" } else { "better" };
        match comparison.finding() {
            Finding::FirstBetter => format!("first-better: A is {better} than B in the typical run."),
            Finding::SecondBetter => format!("second-better: B is {better} than A in the typical run."),
            Finding::Equivalent => {
                format!("equivalent: in the typical run B is within {} of A.", percent(self.args.epsilon))
            }
            Finding::Undecided if comparison.mean_disagrees() => "undecided: the median and the mean disagree.".into(),
            Finding::Undecided => "undecided: nothing is proven.".into(),
        }
    }

    /// The mean, median, least and greatest cost.
    fn costs(&self, side: usize) -> [String; 4] {
        let costs = self.report.summary(side);
        let (scale, unit) = match self.commands.cost.is_time() {
            true if self.report.summary(0).median < 1.0 => (1000.0, " ms"),
            true => (1.0, " s"),
            false => (1.0, ""),
        };
        [costs.mean, costs.median, costs.min, costs.max].map(|cost| format!("{}{unit}", figures(cost * scale)))
    }

    /// Each line after the commands, with its heading.
    fn remarks(&self) -> Vec<(&'static str, String)> {
        let (report, comparison) = (self.report, &self.report.comparison);
        let Ratio { estimate, low, high } = comparison.ratio();
        // Rounding must not narrow the interval.
        let (low, high) = ((low * 1000.0).floor() / 1000.0, (high * 1000.0).ceil() / 1000.0);
        let (confidence, means) = (percent(1.0 - self.args.delta), comparison.mean_ratio());
        let pairs = report.costs[0].len() as u64;
        let drawn = if comparison.pairs() < pairs {
            format!(", {} of them drawn at random", comparison.pairs())
        } else {
            String::new()
        };
        let mut remarks = vec![
            (
                "B / A",
                format!(
                    "{estimate:.3}, from {low:.3} to {high:.3} (median, {confidence} interval); {means:.3} for the means"
                ),
            ),
            (
                "pairs",
                format!(
                    "{pairs}{drawn}, which could miss a slow run that comes {:.0}% of the time",
                    (100.0 * comparison.rate_not_excluded()).ceil()
                ),
            ),
        ];
        if report.differing_pairs > 0 {
            remarks
                .push(("output", format!("A and B differ in {} of {}", report.differing_pairs, count(pairs, "pair"))));
        }
        let timeouts = LETTERS.iter().zip(report.timeouts).filter(|(_, runs)| *runs > 0);
        remarks.extend(timeouts.map(|(letter, runs)| ("timeouts", format!("{} of {letter}", count(runs, "run")))));
        if comparison.mean_disagrees() {
            remarks.push(("next", "a few runs or instances rule the mean; look at the slowest, in --json".into()));
        } else if comparison.finding() == Finding::Undecided {
            remarks.push(("next", "more --runs, a wider --epsilon or a quieter machine may settle it".into()));
        }
        remarks
    }

    pub fn text(&self) -> String {
        let command = |side: usize| {
            let [mean, median, min, max] = self.costs(side);
            line(LETTERS[side], printable(self.names[side]))
                + &line("", format_args!("median {median}, mean {mean}, from {min} to {max}"))
        };
        let remarks: String = self.remarks().iter().map(|(heading, text)| line(heading, text)).collect();
        format!("{}\n{}{}{remarks}", self.headline(), command(0), command(1))
    }

    pub fn markdown(&self) -> String {
        let row = |side: usize| {
            format!("| {} | {} | {} |\n", LETTERS[side], as_code(self.names[side]), self.costs(side).join(" | "))
        };
        let remarks: String = self.remarks().iter().map(|(heading, text)| format!("- {heading}: {text}\n")).collect();
        let header = "| | Command | Mean | Median | Min | Max |\n|:--|:--|--:|--:|--:|--:|\n";
        format!("{header}{}{}\n{}\n\n{remarks}", row(0), row(1), self.headline())
    }

    pub fn json(&self) -> serde_json::Value {
        let (report, comparison) = (self.report, &self.report.comparison);
        let command = |side: usize| {
            let mut command = serde_json::json!(report.summary(side));
            command["command"] = self.commands.commands[side].as_str().into();
            command["costs"] = report.costs[side].as_slice().into();
            command["timeouts"] = report.timeouts[side].into();
            command
        };
        serde_json::json!({
            "outcome": comparison.finding(),
            "ratio": comparison.ratio(),
            "mean_ratio": comparison.mean_ratio(),
            "mean_disagrees": comparison.mean_disagrees(),
            "outputs_differ": report.differing_pairs > 0,
            "exceeds_tolerance": comparison.exceeds_tolerance(),
            "problems_used": report.costs[0].len(),
            "evaluations": 2 * report.costs[0].len(),
            "commands": [command(0), command(1)],
            "certificate": {
                "measure": "median ratio of paired runs",
                "epsilon": self.args.epsilon,
                "delta": self.args.delta,
                "seed": self.args.seed,
                "pairs": comparison.pairs(),
                "rate_not_excluded": comparison.rate_not_excluded(),
            },
        })
    }
}

/// A table cell that shows `text` as it is, whatever markup it holds.
fn as_code(text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", printable(text).replace('|', "\\|"))
}
