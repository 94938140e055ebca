//! One cycle or instance, as any reader gives it.

use jiff::{SignedDuration, Timestamp};
use palo_files::Fingerprint;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::items::{Item, Items};

/// The items that ran on one problem, in the order in which they ran. An item may be there twice, or not at all.
#[derive(Clone, Debug, Default)]
pub(crate) struct Run {
    /// What the input calls the problem.
    pub label: String,
    /// What it is known again by, if not its place in the file.
    pub id: Option<Fingerprint>,
    pub group: Option<Fingerprint>,
    /// The fingerprint of what was read, if the entries have been rearranged since.
    pub as_read: Option<Fingerprint>,
    pub entries: Vec<Entry>,
    /// What reports say of each [`Entry::job`]. A table says nothing.
    pub jobs: Vec<Job>,
    /// From its beginning until its first job ended.
    pub span: Option<Span>,
}

/// A shard or a matrix job: tests that one runner could have taken in any order. A run's jobs go side by side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Job {
    /// The time from the run's beginning to the job's.
    pub delay: f64,
    /// The time of what always runs before its first test.
    pub set_up: f64,
    /// How many tests run at once.
    pub workers: usize,
    pub timing: Timing,
    /// Whether its entries are known to be in the order in which they ran.
    pub is_in_order: bool,
}

/// Where a job's times come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Timing {
    /// A column of each test's own cost.
    Table,
    /// A report, which charges shared set-up to the first test that needs it.
    Shared,
    /// A report of a runner that starts a process for each test.
    Isolated,
}

/// A stretch of time, in nanoseconds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Span {
    pub began: i128,
    pub ended: i128,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry {
    item: u32,
    pub status: Status,
    pub job: u16,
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

impl Default for Job {
    fn default() -> Self {
        Self { delay: 0.0, set_up: 0.0, workers: 1, timing: Timing::Table, is_in_order: true }
    }
}

impl Span {
    /// Whether it has yet to end. A timestamp with no offset is read as UTC, so one that is less than a day ahead may be right.
    pub fn is_in_future(self) -> bool {
        self.ended > Timestamp::now().as_nanosecond() + SignedDuration::from_hours(24).as_nanos()
    }
}

impl Entry {
    pub fn new(item: Item, status: Status, cost: f64) -> Self {
        Self { item: item as u32, status, job: 0, cost }
    }

    pub fn of_item(self, item: Item) -> Self {
        Self { item: item as u32, ..self }
    }

    pub fn item(self) -> Item {
        self.item as Item
    }

    pub fn ends(self) -> bool {
        self.status == Status::Ends
    }

    pub fn ran(self) -> bool {
        self.status != Status::Skipped
    }
}

impl Run {
    /// The fingerprint of what was read, however the file spelled it.
    pub fn content(&self, items: &Items) -> Fingerprint {
        if let Some(content) = self.as_read {
            return content;
        }
        let words = |entry: &Entry| [items.code(entry.item()) << 2 | entry.status as u64, entry.cost.to_bits()];
        let bytes: Vec<[u8; 8]> = self.entries.iter().flat_map(words).map(u64::to_le_bytes).collect();
        Fingerprint::of(&format!("{} {}", xxh3_64(bytes.as_flattened()), self.label))
    }
}
