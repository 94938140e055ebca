//! The names of tests or solvers, each with a number.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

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
}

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

impl From<Vec<Name>> for Items {
    fn from(names: Vec<Name>) -> Self {
        let numbers = names.iter().enumerate().map(|(item, name)| (name.text.as_bytes().into(), item)).collect();
        Self { names, numbers, latest: 0 }
    }
}

impl From<Items> for Vec<Name> {
    fn from(items: Items) -> Self {
        items.names
    }
}
