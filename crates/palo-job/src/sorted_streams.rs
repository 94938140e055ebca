//! Holding a stream back while its labels do not look as if they came in random order.
//!
//! A stream that is sorted by label would prove things of its first label alone, and stop. Holding it back changes when
//! its problems are counted, and not which or in what order, so it costs no δ.

use std::collections::HashMap;

use palo_files::Fingerprint;

/// A sorted file has a few changes of label too, and two more for each stray row.
const FEWEST_CHANGES: u64 = 24;
/// A run of one label that had less than this chance shows that only the stream's beginning was mixed.
const UNLIKELY_RUN: f64 = 1e-4;
/// In random order, labels soon change at least this share as often as is expected.
const MIXED: f64 = 0.5;
/// With this many changes expected, never to have been mixed is far rarer by chance than any δ in use.
const TELLING: f64 = 50.0;
const MOST_HELD: usize = 4_000_000;

/// The problems of a stream that wait for its labels to be mixed.
pub(crate) struct Held<P> {
    problems: Vec<P>,
    labels: Labels,
}

/// The labels since the stream began, or was last held back.
#[derive(Default)]
struct Labels {
    len: u64,
    counts: HashMap<Fingerprint, u64>,
    /// The sum of the squares of the counts.
    alike: f64,
    last: Option<Fingerprint>,
    changes: u64,
    /// The chance of the latest run of one label, by that label's share of the problems before each of its own.
    run_chance: f64,
    is_mixed: bool,
}

impl<P> Default for Held<P> {
    fn default() -> Self {
        Self { problems: Vec::new(), labels: Labels::default() }
    }
}

impl<P> Held<P> {
    /// Takes the next problem, and gives those that can be counted now.
    pub fn admit(&mut self, problem: P, label: Option<Fingerprint>) -> Result<impl Iterator<Item = P>, &'static str> {
        self.problems.push(problem);
        match label {
            Some(label) => self.labels.observe(label),
            None => self.labels.is_mixed = true,
        }
        if self.problems.len() > MOST_HELD {
            return Err("4 million problems in a row have one label, or are sorted by label. A stream must be in \
                        random order; leave out --stream to have them shuffled");
        }
        Ok(self.problems.drain(..if self.labels.is_mixed { self.problems.len() } else { 0 }))
    }

    /// The problems that are still held, and whether they are plainly sorted.
    pub fn into_rest(self) -> (Vec<P>, bool) {
        let is_sorted = !self.labels.is_mixed && self.labels.expected_changes() >= TELLING;
        (self.problems, is_sorted)
    }
}

impl Labels {
    fn observe(&mut self, label: Fingerprint) {
        let count = self.counts.entry(label).or_default();
        let last = self.last.replace(label);
        self.run_chance = if last == Some(label) { self.run_chance * *count as f64 / self.len as f64 } else { 1.0 };
        self.alike += (2 * *count + 1) as f64;
        (*count, self.len) = (*count + 1, self.len + 1);
        self.changes += u64::from(last.is_some_and(|last| last != label));
        if !self.is_mixed {
            self.is_mixed = self.changes >= FEWEST_CHANGES && self.changes as f64 >= MIXED * self.expected_changes();
        } else if self.run_chance < UNLIKELY_RUN {
            *self = Self::default();
        }
    }

    /// The mean number of changes of label, over all the orders of these problems.
    fn expected_changes(&self) -> f64 {
        let len = self.len as f64;
        len - self.alike / len.max(1.0)
    }
}
