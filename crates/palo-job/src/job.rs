//! What a session needs to know of a job.

use palo_core::{Settings, Watcher};
use palo_files::{CutShort, Entries};

use crate::Climb;

/// What a job's reader gives: a row, a line or a run.
pub type Entry<J> = <<J as Job>::Reader as Entries>::Entry;
/// What its climb learns from.
pub type Problem<J> = <<J as Job>::Climb as Climb>::Problem;

/// How one kind of input becomes problems, and what learns from them.
pub trait Job {
    /// Reads the input.
    type Reader: Entries;
    /// Learns from its problems.
    type Climb: Climb;
    /// Why a run can fail.
    type Error: From<palo_files::Error> + From<palo_core::Error> + From<CutShort>;

    /// How the problems are taken.
    const TAKING: Taking = Taking::OneByOne;
    /// What to say of a first input that has no problems, if that is an error.
    const IF_EMPTY: Option<&'static str> = None;

    /// Adds an entry to the first of its group.
    fn join(_first: &mut Entry<Self>, _next: Entry<Self>) {}

    /// The problem that a group of entries is, unless it is no evidence.
    fn problem(
        &mut self,
        reader: &Self::Reader,
        entry: Entry<Self>,
    ) -> Result<Option<Problem<Self>>, palo_files::Error>;

    /// The problems of a whole sample that was taken [in groups](Taking::InGroups).
    fn problems(
        &mut self,
        reader: &Self::Reader,
        entries: Vec<Entry<Self>>,
        _watcher: &mut impl Watcher,
    ) -> Result<Vec<Problem<Self>>, palo_files::Error> {
        entries.into_iter().filter_map(|entry| self.problem(reader, entry).transpose()).collect()
    }

    /// Takes note of entries of a stream whose group has been counted already.
    fn late(&mut self, _reader: &Self::Reader, _entry: Entry<Self>) {}

    /// ε, unless it is chosen or stored.
    fn default_epsilon(&self) -> f64;

    /// Begins the climb, or goes on with the stored one. A sample has been read by then, and so has the first problem of
    /// a new stream.
    fn climb(&mut self, reader: &mut Self::Reader, settings: Settings) -> Result<Self::Climb, Self::Error>;
}

/// How a job's problems are taken from its reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taking {
    /// Each entry is a problem, and is made one as soon as it is read.
    OneByOne,
    /// A sample is read whole first, since the entries of a group may be anywhere.
    InGroups,
    /// The problems are a history, and always keep their order.
    InTimeOrder,
}
