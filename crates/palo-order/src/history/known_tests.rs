//! The tests that a history still has. Deleted tests are forgotten, so that they cost neither time nor space.
//!
//! A test that a cycle lacks may have been deleted, or merely not chosen. So it is kept for a while, and that wait
//! grows with the longest absence after which any test has come back.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::{
    items::{Item, Items, Renumbering},
    run::Entry,
};

/// What a cycle of the whole suite adds to the clock. Any other adds 1, since it says little of the tests that it lacks.
const WHOLE: u64 = 128;
/// How long a test is waited for at first: one that was seen in one cycle only, and any other.
const PATIENCE: [u64; 2] = [WHOLE, 5 * WHOLE];
/// A test is waited for this many times as long as any has stayed away, up to a limit.
const MARGIN: u64 = 10;
const MOST_PATIENCE: u64 = 1000 * WHOLE;
/// A test that was forgotten is noticed if it comes back within so many cycles.
const NOTICED: u64 = 50;
/// A cycle of the whole suite has more than this share of the usual number of tests.
const NEARLY_ALL: f64 = 0.75;
/// What is left of the usual number after a smaller cycle.
const SHRINKING: f64 = 0.95;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct KnownTests {
    pub items: Items,
    #[serde(rename = "sightings")]
    last_seen: Vec<LastSeen>,
    cycles: u64,
    clock: u64,
    usual_size: f64,
    /// The longest that a test has stayed away, for each kind in [`PATIENCE`].
    longest_absence: [u64; 2],
    /// Tests that were forgotten lately, by the codes of their names, each with the cycle in which it was.
    departed: BTreeMap<u64, (LastSeen, u64)>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct LastSeen {
    at: u64,
    is_repeated: bool,
    /// Whether a new name has taken its place.
    #[serde(skip)]
    is_replaced: bool,
}

impl KnownTests {
    /// The known tests of a state from 0.1.0, which stored only their names.
    pub fn of(items: &Items) -> Self {
        let last_seen = vec![LastSeen { at: 0, is_repeated: true, is_replaced: false }; items.len()];
        let mut known_tests = Self { items: items.clone(), last_seen, ..Self::default() };
        known_tests.items.is_coded_by_number = false;
        known_tests
    }

    /// Gives a cycle's entries their numbers here, in place of those in `read`. Returns the tests that were renamed.
    pub fn admit(&mut self, entries: &mut [Entry], read: &Items) -> Vec<Item> {
        let known = self.items.len();
        for entry in entries.iter_mut() {
            *entry = entry.of_item(self.items.adopt(read, entry.item()));
        }
        let mut is_present = vec![false; self.items.len()];
        entries.iter().for_each(|entry| is_present[entry.item()] = true);
        for test in (0..self.items.len()).filter(|&test| is_present[test]) {
            let before =
                self.last_seen.get(test).copied().or_else(|| Some(self.departed.remove(&self.items.code(test))?.0));
            if let Some(LastSeen { at, is_repeated, .. }) = before {
                let longest = &mut self.longest_absence[usize::from(is_repeated)];
                // One that was forgotten too soon may have been away for only a few runs that stopped early.
                *longest = (self.clock.saturating_sub(at)).max(if test < known { 0 } else { WHOLE }).max(*longest);
            }
            // The clock has yet to count this cycle.
            let now = LastSeen { at: u64::MAX, is_repeated: before.is_some(), is_replaced: false };
            match self.last_seen.get_mut(test) {
                Some(seen) => *seen = now,
                None => self.last_seen.push(now),
            }
        }
        if known == self.items.len() || self.longest_absence[0] >= WHOLE {
            Vec::new()
        } else {
            self.replace(known, &is_present)
        }
    }

    /// A name that holds the time or a random id is seen once, and then gives way to one that is nearly the same, or at
    /// least of the same class.
    fn replace(&mut self, known: usize, is_present: &[bool]) -> Vec<Item> {
        let Self { items, last_seen, .. } = self;
        let (mut new, mut replaced): (Vec<Item>, _) = ((known..items.len()).collect(), Vec::new());
        let class = |test| Some(items.class_and_test(test).0.to_owned()).filter(|class| !class.is_empty());
        for likeness in [&(|test| Some(stem(items.name(test)))) as &dyn Fn(Item) -> Option<String>, &class] {
            let is_passing =
                |&test: &Item| !is_present[test] && !last_seen[test].is_repeated && !last_seen[test].is_replaced;
            let mut passing = HashMap::<String, Vec<Item>>::default();
            for (like, test) in (0..known).filter(is_passing).filter_map(|test| Some((likeness(test)?, test))) {
                passing.entry(like).or_default().push(test);
            }
            new.retain(|&test| {
                let old = likeness(test).and_then(|like| passing.get_mut(&like)?.pop());
                replaced.extend(old);
                old.is_none()
            });
            replaced.iter().for_each(|&test| last_seen[test].is_replaced = true);
        }
        replaced
    }

    /// Counts the cycle that was last admitted, which `is_whole` unless it may have stopped early.
    pub fn count(&mut self, is_whole: bool) {
        let size = self.last_seen.iter().filter(|seen| seen.at == u64::MAX).count() as f64;
        self.cycles += 1;
        self.clock += if is_whole && size > NEARLY_ALL * self.usual_size { WHOLE } else { u64::from(size > 0.0) };
        self.usual_size = size.max(SHRINKING * self.usual_size);
        self.last_seen.iter_mut().for_each(|seen| seen.at = seen.at.min(self.clock));
    }

    /// Forgets the tests that are gone, if any are.
    pub fn expire(&mut self) -> Option<Renumbering> {
        let patience = [0, 1].map(|kind| (MARGIN * self.longest_absence[kind]).clamp(PATIENCE[kind], MOST_PATIENCE));
        let clock = self.clock;
        let is_kept = |it: &LastSeen| !it.is_replaced && clock - it.at < patience[usize::from(it.is_repeated)];
        if self.last_seen.iter().all(is_kept) {
            return None;
        }
        self.departed.retain(|_, (_, cycle)| self.cycles - *cycle < NOTICED);
        let gone = self.last_seen.iter().enumerate().filter(|(_, seen)| !is_kept(seen));
        self.departed.extend(gone.map(|(test, seen)| (self.items.code(test), (*seen, self.cycles))));
        let renumbering = Renumbering::keeping(self.last_seen.iter().map(is_kept));
        renumbering.table(&mut self.last_seen);
        self.items.renumber(&renumbering);
        Some(renumbering)
    }
}

/// A name without its parameters, and without the words that have digits.
fn stem(name: &str) -> String {
    let (class, test) = name.split('[').next().unwrap_or(name).rsplit_once("::").unwrap_or(("", name));
    let words = test.split('[').next().unwrap_or(test).split(|letter: char| !letter.is_alphanumeric());
    [class].into_iter().chain(words.filter(|word| !word.contains(char::is_numeric))).collect()
}
