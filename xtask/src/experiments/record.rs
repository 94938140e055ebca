//! All that an experiment reports: tables, plots, single figures and goals. Each is printed as it comes.

use std::{collections::BTreeMap, fmt::Display};

use anyhow::Result;

use super::Plot;
use crate::support::Missing;

/// One run of one experiment.
#[derive(Default)]
pub struct Record {
    name: &'static str,
    is_quick: bool,
    markdown: String,
    /// How many cells a row of the open table has.
    columns: usize,
    /// Each plot's path from `docs`, and its SVG.
    plots: Vec<(String, String)>,
    figures: BTreeMap<String, String>,
    goals: Vec<(bool, String)>,
    skipped: Vec<String>,
}

impl Record {
    pub(super) fn new(name: &'static str, is_quick: bool) -> Self {
        Self { name, is_quick, ..Self::default() }
    }

    /// Whichever suits this run. A quick run should take a few seconds.
    pub fn size<T>(&self, quick: T, full: T) -> T {
        if self.is_quick { quick } else { full }
    }

    /// Opens a table. Here and in rows, ` | ` parts the cells.
    pub fn table(&mut self, header: impl Display) {
        let header = header.to_string();
        self.columns = cells(&header);
        self.add(format!("\n| {header} |\n{}|\n", "|---".repeat(self.columns)));
    }

    pub fn row(&mut self, row: impl Display) {
        let row = row.to_string();
        assert_eq!(cells(&row), self.columns, "this row does not fit its table: {row}");
        self.add(format!("| {row} |\n"));
    }

    /// A paragraph of Markdown.
    pub fn note(&mut self, text: impl Display) {
        self.columns = 0;
        self.add(format!("\n{text}\n"));
    }

    pub fn plot(&mut self, plot: &Plot) -> Result<()> {
        let number = if self.plots.is_empty() { String::new() } else { format!("-{}", self.plots.len() + 1) };
        let path = format!("plots/{}{number}.svg", self.name);
        self.note(format_args!("![{}](../{path})", plot.title()));
        self.plots.push((path, plot.svg()?));
        Ok(())
    }

    /// A figure that a page may quote within a line, after the mark `<!-- NAME.key -->`.
    pub fn figure(&mut self, key: &str, figure: impl Display) {
        println!("{}.{key}: {figure}", self.name);
        self.figures.insert(key.to_owned(), figure.to_string());
    }

    /// A goal that holds at any size. One that is missed fails the command, once all has run.
    pub fn goal(&mut self, is_met: bool, goal: impl Display) {
        println!("{}: {goal}", if is_met { "met" } else { "MISSED" });
        self.goals.push((is_met, goal.to_string()));
    }

    /// A goal that a quick run is too small to judge.
    pub fn full_size_goal(&mut self, is_met: bool, goal: impl Display) {
        if self.is_quick { println!("not judged at this size: {goal}") } else { self.goal(is_met, goal) }
    }

    /// Goes on without data or a peer that is [`Missing`], and has that listed.
    pub fn optional<T>(&mut self, part: Result<T>) -> Result<Option<T>> {
        match part {
            Err(fault) if fault.is::<Missing>() => {
                let reason = format!("{fault:#}");
                self.skipped.extend((!self.skipped.contains(&reason)).then_some(reason));
                Ok(None)
            }
            part => part.map(Some),
        }
    }

    fn add(&mut self, markdown: String) {
        print!("{markdown}");
        self.markdown += &markdown;
    }

    pub(super) fn name(&self) -> &str {
        self.name
    }

    pub(super) fn quoted(&self, key: &str) -> Option<&str> {
        self.figures.get(key).map(String::as_str)
    }

    pub(super) fn plots(&self) -> &[(String, String)] {
        &self.plots
    }

    pub(super) fn missed(&self) -> impl Iterator<Item = &str> {
        self.goals.iter().filter(|(is_met, _)| !is_met).map(|(_, goal)| goal.as_str())
    }

    pub(super) fn skipped(&self) -> &[String] {
        &self.skipped
    }

    /// What stands between the experiment's marks on a page.
    pub(super) fn block(&self, hardware: &str) -> String {
        let goal = |(is_met, goal): &(bool, String)| {
            format!("- {}: {goal}\n", if *is_met { "Goal met" } else { "**Goal missed**" })
        };
        let skipped = self.skipped.iter().map(|reason| format!("- **Skipped**: {reason}\n"));
        let list: String = self.goals.iter().map(goal).chain(skipped).collect();
        let (gap, option) = (if list.is_empty() { "" } else { "\n" }, self.size(" --quick", ""));
        format!("\n{}{gap}{list}\n`cargo xtask experiments {}{option}`, on {hardware}.\n\n", self.markdown, self.name)
    }
}

fn cells(row: &str) -> usize {
    1 + row.matches('|').count() - row.matches("\\|").count()
}

/// A number rounded to a whole one, with commas between its thousands.
pub fn grouped(number: f64) -> String {
    let mut text = format!("{number:.0}");
    for place in (usize::from(number < 0.0) + 1..text.len().saturating_sub(2)).rev().step_by(3) {
        text.insert(place, ',');
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn thousands_are_grouped() {
        let numbers = [0.4, 999.0, 999.6, -123_456.0, 1_234_567.0];
        assert_eq!(numbers.map(super::grouped), ["0", "999", "1,000", "-123,456", "1,234,567"]);
    }
}
