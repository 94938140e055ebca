//! A suite that is ordered from inside its runner, as `pytest --palo` does.
//!
//! The runner knows what a report does not: its own order, the tests that it never reached, and what each shared fixture
//! cost. So nothing is guessed here. The order is chosen before the run, and then scored against the runner's own.

mod collection;
mod file_dependence;
mod memory;
mod ranking;
mod savings;
mod suite_dependence;

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use palo_files::{Format, Lock, Replacement, Source};
use serde::{Deserialize, Serialize};

use self::memory::Memory;
pub use self::{
    collection::{Block, Collection, Fixture, Results},
    savings::{Proven, Race, Savings},
};
use super::changes::{Keys, Leads, Project};
use crate::Error;

const FORMAT: Format = Format { name: "palo pytest history", version: 1 };
const LARGEST: u64 = 1 << 30;
/// Another run holds the lock only while it writes, so it is tried for so many hundredths of a second.
const LOCK_TRIES: u32 = 300;

/// A suite's history, and its project as it was when the run began.
///
/// ```
/// use palo_order::suite::{Collection, Results, Suite};
///
/// let folder = tempfile::tempdir()?;
/// let tests = Collection { tests: vec!["slow".into(), "broken".into()], ..Collection::default() };
/// let open = || Suite::open(folder.path(), folder.path(), Vec::new());
/// let results = Results { tests: vec![Some((9.0, false)), Some((1.0, true))], ..Results::default() };
/// open().record(&tests, &[0, 1], &results)?;
/// assert_eq!(open().adviser().order(&tests)?, [1, 0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Suite {
    path: PathBuf,
    /// The file as it was read, to tell whether another run has written it since.
    stored: Vec<u8>,
    damage: Option<palo_files::Error>,
    adviser: Adviser,
    project: Project,
    changed: Vec<String>,
}

/// All that an order is chosen from. Workers that are sent one agree on the order, whatever then happens to the files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Adviser {
    memory: Memory,
    leads: Leads,
}

/// What a run has shown.
#[derive(Clone, Debug, Serialize)]
pub struct Recorded {
    /// The times to its first failure, if it had one and there was a history to order it by.
    pub race: Option<Race>,
    /// The totals, with this run.
    pub savings: Savings,
    /// Whether a failure may be the order's fault, so that the next run keeps the tests before it in order.
    pub suspects_order: bool,
}

impl Suite {
    /// Reads the history in `folder`, and the project's `files`: each a path from `root`, with any text that changes
    /// when the file does. If there are none, Python files are looked for. A history that is missing or damaged is begun again.
    pub fn open(folder: &Path, root: &Path, files: Vec<(String, String)>) -> Self {
        // With the version in its name, no release overwrites a later one's history.
        let path = folder.join(format!("history-{}.json", FORMAT.version));
        let (stored, project) =
            (read(&path), if files.is_empty() { Project::find(root) } else { Project::read(root, files) });
        let (memory, damage) = recall(&path, &stored);
        let changes = project.changes_since(&memory.snapshot);
        let adviser = Adviser { leads: Leads::of(&changes, &project, &memory.blame), memory };
        Self { path, stored, damage, adviser, project, changed: changes.into_iter().map(|it| it.path).collect() }
    }

    /// Why the history was begun again, if it was damaged.
    pub fn damage(&self) -> Option<&palo_files::Error> {
        self.damage.as_ref()
    }

    /// What orders this run.
    pub fn adviser(&self) -> &Adviser {
        &self.adviser
    }

    /// Scores the order that was `advised` against the runner's own, learns from the run, and stores the history.
    pub fn record(self, collection: &Collection, advised: &[usize], results: &Results) -> Result<Recorded, Error> {
        collection.check()?;
        collection.check_run(advised, results)?;
        let Adviser { mut memory, .. } = self.adviser;
        let own: Vec<usize> = (0..advised.len()).collect();
        let followed = if memory.savings()?.proven == Proven::Worse { &own } else { advised };
        let race = Race::of(collection, [advised, &own], results, &memory).filter(|_| memory.has_run());

        let _lock = lock(&self.path)?;
        let latest = read(&self.path);
        if latest != self.stored {
            memory = recall(&self.path, &latest).0;
        }
        let suspects_order = memory.learn(collection, followed, results, (&self.project, &self.changed));
        memory.add_race(race);
        Replacement::begin(&self.path)?.finish(FORMAT.seal(&memory).as_bytes())?;
        Ok(Recorded { race, savings: memory.savings()?, suspects_order })
    }
}

impl Adviser {
    /// Whether there is a history to go by.
    pub fn has_run(&self) -> bool {
        self.memory.has_run()
    }

    /// What has been saved so far. If that is [`Proven::Worse`], the runner must keep its own order.
    pub fn savings(&self) -> Result<Savings, Error> {
        self.memory.savings()
    }

    /// The files with a test that seems to fail when it is out of order, which must each be a chain.
    pub fn fragile_files(&self) -> impl Iterator<Item = &str> {
        self.memory.fragile_files()
    }

    /// The best guess at the order that fails soonest, as places in the collection.
    pub fn order(&self, collection: &Collection) -> Result<Vec<usize>, Error> {
        collection.check()?;
        if !self.has_run() {
            return Ok((0..collection.tests.len()).collect());
        }
        let keys: Vec<Keys> = collection.tests.iter().map(|test| Keys::of(test)).collect();
        let mut forecasts = self.memory.forecasts(&collection.tests);
        super::changes::weigher(&keys, &self.leads)(&mut forecasts);
        let order = ranking::order(forecasts, collection, |fixture| self.memory.fixture_time(fixture));
        let fixed = self.memory.fixed_beginning(&collection.tests);
        let cut = collection.blocks.iter().filter(|block| block.tests.start < fixed).map(|block| block.tests.end);
        let fixed = cut.fold(fixed, usize::max);
        Ok((0..fixed).chain(order.into_iter().filter(|&test| test >= fixed)).collect())
    }
}

fn read(path: &Path) -> Vec<u8> {
    let is_sound = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST);
    is_sound.then(|| fs::read(path).ok()).flatten().unwrap_or_default()
}

fn recall(path: &Path, stored: &[u8]) -> (Memory, Option<palo_files::Error>) {
    match FORMAT.open(Source::from_bytes(path.display().to_string(), stored)) {
        Ok(memory) => (memory, None),
        Err(cause) => (Memory::default(), path.exists().then_some(cause)),
    }
}

fn lock(path: &Path) -> Result<Lock, palo_files::Error> {
    for _ in 0..LOCK_TRIES {
        match Lock::take(path) {
            Err(cause) if cause.to_string().contains("another run") => std::thread::sleep(Duration::from_millis(10)),
            taken => return taken,
        }
    }
    Lock::take(path)
}
