//! The names of tests or solvers, each with a number.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Joins a JUnit class to a test's own name.
pub(crate) const JOINT: &str = "::";

/// An item's place among the [`Items`], which are numbered as they are first met.
pub(crate) type Item = usize;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Name>", into = "Vec<Name>")]
pub(crate) struct Items {
    names: Vec<Name>,
    numbers: HashMap<Box<[u8]>, Item>,
    latest: Item,
    /// Whether fingerprints are made from numbers, as in a state that 0.1.0 began. Its names must then all be kept.
    pub is_coded_by_number: bool,
}

/// Each item's number once some have been dropped.
pub(crate) struct Renumbering(Vec<Option<Item>>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Name {
    text: String,
    /// How much of the text is a JUnit class; 0 for none.
    class_len: usize,
}

impl Items {
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// The number of a name, which is added if it is new.
    #[inline]
    pub fn number(&mut self, name: &[u8], class_len: usize) -> Item {
        // Runs mostly repeat one order, so the next name is usually the one after the last.
        let is_next = self.names.get(self.latest + 1).is_some_and(|next| next.text.as_bytes() == name);
        self.latest =
            if is_next { self.latest + 1 } else { self.find(name).unwrap_or_else(|| self.add(name, class_len)) };
        self.latest
    }

    pub fn find(&self, name: &[u8]) -> Option<Item> {
        self.numbers.get(name).copied()
    }

    fn add(&mut self, name: &[u8], class_len: usize) -> Item {
        self.numbers.insert(name.into(), self.len());
        self.names.push(Name { text: String::from_utf8_lossy(name).into_owned(), class_len });
        self.len() - 1
    }

    /// The number here of one of `others`, which is added if it is new.
    pub fn adopt(&mut self, others: &Self, item: Item) -> Item {
        let Name { text, class_len } = &others.names[item];
        self.number(text.as_bytes(), *class_len)
    }

    /// What stands for an item in a fingerprint.
    pub fn code(&self, item: Item) -> u64 {
        if self.is_coded_by_number { item as u64 } else { xxh3_64(self.name(item).as_bytes()) }
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        renumbering.table(&mut self.names);
        self.numbers.retain(|_, item| renumbering.update(item));
    }

    pub fn name(&self, item: Item) -> &str {
        &self.names[item].text
    }

    pub fn names(&self, items: impl IntoIterator<Item = Item>) -> Vec<String> {
        items.into_iter().map(|item| self.name(item).to_owned()).collect()
    }

    /// An item's JUnit class, which may be empty, and its own name.
    pub fn class_and_test(&self, item: Item) -> (&str, &str) {
        match &self.names[item] {
            Name { text, class_len: 0 } => ("", text),
            Name { text, class_len } => (&text[..*class_len], &text[class_len + JOINT.len()..]),
        }
    }
}

impl Renumbering {
    /// The items that are kept stay in their order.
    pub fn keeping(is_kept: impl Iterator<Item = bool>) -> Self {
        let mut numbers = 0..;
        Self(is_kept.map(|is_kept| is_kept.then(|| numbers.next()).flatten()).collect())
    }

    /// Gives an item its new number, and says whether it has one.
    pub fn update(&self, item: &mut Item) -> bool {
        self.0[*item].map(|new| *item = new).is_some()
    }

    /// Renumbers a list of items.
    pub fn list(&self, items: &mut Vec<Item>) {
        items.retain_mut(|item| self.update(item));
    }

    /// Renumbers a table that has a row for each item, or for the first few.
    pub fn table<T>(&self, rows: &mut Vec<T>) {
        let mut numbers = self.0.iter();
        rows.retain(|_| numbers.next().is_some_and(Option::is_some));
    }
}

impl From<Vec<Name>> for Items {
    fn from(names: Vec<Name>) -> Self {
        let numbers = names.iter().enumerate().map(|(item, name)| (name.text.as_bytes().into(), item)).collect();
        Self { names, numbers, latest: 0, is_coded_by_number: false }
    }
}

impl From<Items> for Vec<Name> {
    fn from(items: Items) -> Self {
        items.names
    }
}
