//! One cycle or instance, as any reader gives it.

use palo_files::Fingerprint;
use xxhash_rust::xxh3::xxh3_64;

use crate::items::Item;

/// The items that ran on one problem, in the order in which they ran. An item may be there twice, or not at all.
#[derive(Clone, Debug, Default)]
pub(crate) struct Run {
    /// What the input calls the problem.
    pub label: String,
    /// What it is known again by, if not its place in the file.
    pub id: Option<Fingerprint>,
    pub group: Option<Fingerprint>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry {
    item: u32,
    pub status: Status,
    pub cost: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    /// A test that passed, or a solver that gave up.
    GoesOn,
    /// A test that failed, or a solver that succeeded.
    Ends,
    Skipped,
}

impl Entry {
    pub fn new(item: Item, status: Status, cost: f64) -> Self {
        Self { item: item as u32, status, cost }
    }

    pub fn item(self) -> Item {
        self.item as Item
    }

    pub fn ends(self) -> bool {
        self.status == Status::Ends
    }
}

impl Run {
    /// The fingerprint of what was read, however the file spelled it.
    pub fn content(&self) -> Fingerprint {
        let words = |entry: &Entry| [u64::from(entry.item) << 2 | entry.status as u64, entry.cost.to_bits()];
        let bytes: Vec<[u8; 8]> = self.entries.iter().flat_map(words).map(u64::to_le_bytes).collect();
        Fingerprint::of(&format!("{} {}", xxh3_64(bytes.as_flattened()), self.label))
    }
}
