//! Knowing a copy of a problem, which is no new evidence wherever it stands.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::Fingerprint;

/// The low bits of a stored number hold the content, and the rest the name.
const CONTENT_BITS: u64 = 0xffff;
/// So many names may come again with other content, and one in twenty more, before names count as reused.
const FEW_REUSED: u64 = 8;

/// What an entry shares with its copies.
#[derive(Clone, Copy, Debug)]
pub struct Likeness {
    /// Its id or its text.
    pub name: Fingerprint,
    /// What else must be equal.
    pub content: Fingerprint,
}

/// The content with which each name was first met.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<u64>", into = "Vec<u64>")]
pub(crate) struct Originals(HashMap<u64, u16>);

/// How the names of one file have fared.
#[derive(Debug, Default)]
pub(crate) struct NameCounts {
    new: u64,
    reused: u64,
}

impl Originals {
    /// Whether an entry repeats one that was met before.
    pub fn repeats(&mut self, Likeness { name, content }: Likeness, name_counts: &mut NameCounts) -> bool {
        match self.0.entry(name.0 & !CONTENT_BITS) {
            Entry::Vacant(place) => {
                place.insert(content.0 as u16);
                name_counts.new += 1;
            }
            // Where ids begin again in each file, equal rows are equal by chance, and leaving them out would favour rare ones.
            Entry::Occupied(first) if *first.get() == content.0 as u16 => {
                return name_counts.reused <= FEW_REUSED + name_counts.new / 20;
            }
            Entry::Occupied(_) => name_counts.reused += 1,
        }
        false
    }
}

impl From<Vec<u64>> for Originals {
    fn from(stored: Vec<u64>) -> Self {
        Self(stored.into_iter().map(|both| (both & !CONTENT_BITS, both as u16)).collect())
    }
}

impl From<Originals> for Vec<u64> {
    fn from(originals: Originals) -> Self {
        let mut stored: Self = originals.0.into_iter().map(|(name, content)| name | u64::from(content)).collect();
        stored.sort_unstable();
        stored
    }
}
