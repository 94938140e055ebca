//! Orders as lists of names: the one that `--start` gives, and the file that `--output` writes.

use foldhash::HashMap;
use palo_files::printable;

use crate::items::{Item, Items};

/// A name on each line, which `--start` reads back.
pub(crate) fn names_file(names: &[String]) -> String {
    names.iter().map(|name| printable(name) + "\n").collect()
}

/// Each item's place in a given order, kept up as new items are met.
#[derive(Clone, Debug)]
pub(crate) struct Start {
    given: HashMap<String, usize>,
    places: Vec<Option<usize>>,
}

impl Start {
    pub fn new(names: &[String]) -> Self {
        let given = names.iter().enumerate().rev().map(|(place, name)| (printable(name), place)).collect();
        Self { given, places: Vec::new() }
    }

    /// Forgets the items' numbers, which have changed.
    pub fn renumber(&mut self) {
        self.places.clear();
    }

    /// Sorts `order` by the given names. Items that they lack go last, and keep their order.
    pub fn arrange(&mut self, items: &Items, order: &mut [Item]) {
        let place = |item| self.given.get(&printable(items.name(item))).copied();
        self.places.extend((self.places.len()..items.len()).map(place));
        order.sort_by_key(|&item| self.places[item].unwrap_or(usize::MAX));
    }
}

/// Those of `names` that no item has.
pub(crate) fn unknown(names: &[String], items: &Items) -> Vec<String> {
    let known: foldhash::HashSet<String> = (0..items.len()).map(|item| printable(items.name(item))).collect();
    names.iter().filter(|name| !known.contains(&printable(name))).cloned().collect()
}
