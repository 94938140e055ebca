//! Holding a stream back until its labels look as if they came in random order.
//!
//! A stream that is sorted by label would prove things of its first label alone, and stop. Holding it back changes when
//! its problems are counted, and not which or in what order, so it costs no δ.

use std::collections::HashMap;

use palo_files::Fingerprint;

/// A few changes of label are what a sorted file has too.
const FEWEST_CHANGES: u64 = 4;
/// In random order, labels soon change at least this share as often as is expected.
const MIXED: f64 = 0.5;
/// With this many changes expected, never to have been mixed is far rarer by chance than any δ in use.
const TELLING: f64 = 50.0;
const MOST_HELD: usize = 4_000_000;

/// The problems of a stream that wait for its labels to be mixed.
pub(crate) struct Held<P> {
    problems: Vec<P>,
    counts: HashMap<Fingerprint, u64>,
    /// The sum of the squares of the counts.
    alike: f64,
    last: Option<Fingerprint>,
    changes: u64,
    is_mixed: bool,
}

impl<P> Default for Held<P> {
    fn default() -> Self {
        Self { problems: Vec::new(), counts: HashMap::new(), alike: 0.0, last: None, changes: 0, is_mixed: false }
    }
}

impl<P> Held<P> {
    /// Takes the next problem, and gives those that can be counted now.
    pub fn admit(&mut self, problem: P, label: Option<Fingerprint>) -> Result<impl Iterator<Item = P>, &'static str> {
        self.problems.push(problem);
        match label {
            _ if self.is_mixed => {}
            Some(label) => self.observe(label),
            None => self.is_mixed = true,
        }
        if self.problems.len() > MOST_HELD {
            return Err("its first 4 million problems have one label, or are sorted by label. A stream must be in \
                        random order; leave out --stream to have them shuffled");
        }
        Ok(self.problems.drain(..if self.is_mixed { self.problems.len() } else { 0 }))
    }

    /// The problems that are still held, and whether they are plainly sorted.
    pub fn into_rest(self) -> (Vec<P>, bool) {
        let is_sorted = !self.is_mixed && self.expected_changes() >= TELLING;
        (self.problems, is_sorted)
    }

    fn observe(&mut self, label: Fingerprint) {
        let count = self.counts.entry(label).or_default();
        self.alike += (2 * *count + 1) as f64;
        *count += 1;
        self.changes += u64::from(self.last.replace(label).is_some_and(|last| last != label));
        self.is_mixed = self.changes >= FEWEST_CHANGES && self.changes as f64 >= MIXED * self.expected_changes();
    }

    /// The mean number of changes of label, over all the orders of these problems.
    fn expected_changes(&self) -> f64 {
        let len = self.problems.len() as f64;
        len - self.alike / len.max(1.0)
    }
}
