//! A climb in a folder: starting it, opening it, and each thing that can be asked of it.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    sync::atomic::AtomicBool,
    time::Instant,
};

use palo_files::Lock;

use super::{
    at,
    copies::{COPIES, Copies},
    driver::{Driver, Watcher},
    journal::{self, Header, Journal},
    manifest::Manifest,
    measuring::Measuring,
    output::Output,
    proposer::Proposer,
    scan::{Omit, scan},
    store::Store,
};
use crate::{Climb, Error, Settings, Try};

const JOURNAL: &str = "journal";
/// Marks the folder as ours before it has a journal, and keeps it out of git.
const MARK: (&str, &str) = (".gitignore", "# The state of a palo climb.\n*\n");
/// Without a timeout, a build or a check has hung after this many times what the start took, and these seconds.
const PATIENCE: (f64, f64) = (100.0, 10.0);

/// What a state holds. It can be read while another process works on it.
pub struct Status {
    /// The tries and the proofs.
    pub climb: Climb,
    /// How candidates are measured. It may hold a secret.
    pub measuring: Measuring,
    /// Where the start was.
    pub candidate: PathBuf,
}

/// A state that this process alone may change.
pub struct Session {
    status: Status,
    state: PathBuf,
    journal: Journal,
    store: Store,
    copies: Copies,
    opening_seconds: f64,
    _lock: Lock,
}

impl Status {
    /// Reads the state in the folder `state`.
    pub fn read(state: &Path) -> Result<Self, Error> {
        let (Header { measuring, candidate, .. }, climb, _) = journal::read(&journal_in(state)?)?;
        Ok(Self { climb, measuring, candidate })
    }
}

impl Session {
    /// Stores `candidate` in a new state, and measures it. If that fails or is cut short, it can be done again.
    pub fn start(
        state: &Path,
        candidate: &Path,
        (measuring, settings): (Measuring, Settings),
        stop: &AtomicBool,
        watcher: &mut impl Watcher,
    ) -> Result<Self, Error> {
        // A link lends its own name, by which a command may tell what kind of file it is.
        let real = candidate.canonicalize().map_err(at(candidate))?;
        let named = if candidate.file_name().is_some() { std::path::absolute(candidate).ok() } else { None };
        let origin = named.unwrap_or_else(|| real.clone());
        let settings = measuring.settle(settings, &Copies::new(state, &origin))?;
        Climb::new("", settings.clone())?;

        let (state, _lock) = claim(state, &real)?;
        let (store, copies) = (Store::open(&state)?, Copies::new(&state, &origin).open()?);
        let manifest = scan(candidate, Omit::IgnoredAndState(&state), &copies.file("hashes"))?;
        if manifest.is_folder() && manifest.0.len() == 1 {
            return Err(palo_files::Error::new(candidate.display(), "it has no files, or git ignores them all").into());
        }
        let mut climb = Climb::new(&store.add(candidate, &manifest, None)?, settings.clone())?;
        // All the copies are made now, so that no try pays for more than its edit.
        (0..COPIES).try_for_each(|version| copies.restore(version, &manifest, &store, &[]))?;
        let began = Instant::now();
        Driver { target: measuring.target(), store: &store, copies: &copies, stop }.drive(
            &mut climb,
            |_| Ok(()),
            watcher,
        )?;

        let header = Header { settings, measuring, candidate: origin, opening_seconds: began.elapsed().as_secs_f64() };
        let journal = Journal::create(&state.join(JOURNAL), &header, climb.facts())?;
        let Header { measuring, candidate, opening_seconds, .. } = header;
        Ok(Self {
            status: Status { climb, measuring, candidate },
            state,
            journal,
            store,
            copies,
            opening_seconds,
            _lock,
        })
    }

    /// Opens a state, unless another process has it.
    pub fn open(state: &Path) -> Result<Self, Error> {
        let path = journal_in(state)?;
        let _lock = lock(state)?;
        let (Header { measuring, candidate, opening_seconds, .. }, climb, len) = journal::read(&path)?;
        let (journal, state) =
            (Journal::open(&path, len, climb.facts().len())?, state.canonicalize().map_err(at(state))?);
        let (store, copies) = (Store::open(&state)?, Copies::new(&state, &candidate).open()?);
        Ok(Self {
            status: Status { climb, measuring, candidate },
            state,
            journal,
            store,
            copies,
            opening_seconds,
            _lock,
        })
    }

    /// Where the climb stands.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// Changes how many runs go on at once, for as long as this is open.
    pub fn set_jobs(&mut self, jobs: usize) {
        self.status.climb.set_jobs(jobs);
    }

    /// Stores a candidate, and keeps or discards it. With `again`, it is run although it has been discarded before.
    pub fn try_candidate(
        &mut self,
        candidate: &Path,
        (note, again): (&str, bool),
        stop: &AtomicBool,
        watcher: &mut impl Watcher,
    ) -> Result<Try, Error> {
        let seconds = self.journal.idle_seconds();
        let key = self.add(candidate, Omit::IgnoredAndState(&self.state), "hashes")?;
        let offer = if again { Climb::offer_again } else { Climb::offer };
        self.carry_out_try(|climb| offer(climb, &key, note, seconds), stop, watcher)
    }

    /// Has a proposer edit a copy of the kept version, and tries that. A try that was cut short is finished instead.
    pub fn propose(
        &mut self,
        proposer: &Proposer,
        stop: &AtomicBool,
        watcher: &mut impl Watcher,
    ) -> Result<Try, Error> {
        if let Some(number) = self.status.climb.unfinished_try() {
            return self.carry_out_try(|climb| climb.resume().map(|()| number), stop, watcher);
        }
        let (draft, began) =
            (self.copies.draft(&self.manifest(self.status.climb.kept())?, &self.store)?, Instant::now());
        let note = proposer.edit(&draft, &self.status.climb, &self.copies, stop)?;
        let seconds = began.elapsed().as_secs_f64();
        let key = self.add(&draft, Omit::Ignored, "hashes-of-draft").map_err(|cause| Error::Proposal(cause.cause))?;
        self.carry_out_try(|climb| climb.offer_proposal(&key, &note, Some(seconds)), stop, watcher)
    }

    /// Proves the kept version against the start, as [`Climb::prove`] says.
    pub fn prove(&mut self, runs: Option<u64>, stop: &AtomicBool, watcher: &mut impl Watcher) -> Result<(), Error> {
        self.carry_out(|climb| climb.prove(runs), stop, watcher)
    }

    /// Refuses a path that [`write`](Self::write) would refuse.
    pub fn check_output(&self, version: usize, path: &Path) -> Result<(), Error> {
        self.output(version, path).map(drop)
    }

    /// Makes `path` hold a version. It is refused if anything there would be lost which the state does not have.
    pub fn write(&self, version: usize, path: &Path) -> Result<(), Error> {
        Ok(self.output(version, path)?.write(&self.store)?)
    }

    fn output(&self, version: usize, path: &Path) -> Result<Output, Error> {
        Ok(Output::plan(path, &self.manifest(version)?, (&self.store, self.status.climb.keys()), &self.state)?)
    }

    fn manifest(&self, version: usize) -> Result<Manifest, Error> {
        let key = self.status.climb.keys().get(version);
        Ok(self.store.manifest(key.ok_or_else(|| Error::Setting(format!("there is no try {version}")))?)?)
    }

    fn add(&self, candidate: &Path, omit: Omit, cache: &str) -> Result<String, palo_files::Error> {
        let (manifest, climb) = (scan(candidate, omit, &self.copies.file(cache))?, &self.status.climb);
        if manifest.is_folder() != self.store.is_folder(&climb.keys()[0])? {
            let kinds = if manifest.is_folder() {
                "a folder, but the start is a file"
            } else {
                "a file, but the start is a folder"
            };
            return Err(palo_files::Error::new(candidate.display(), format_args!("it is {kinds}")));
        }
        self.store.add(candidate, &manifest, Some(&climb.keys()[climb.kept()]))
    }

    fn carry_out_try(
        &mut self,
        begin: impl FnOnce(&mut Climb) -> Result<usize, Error>,
        stop: &AtomicBool,
        watcher: &mut impl Watcher,
    ) -> Result<Try, Error> {
        self.carry_out(begin, stop, watcher).map(|number| self.status.climb.tries()[number - 1].clone())
    }

    fn carry_out<T>(
        &mut self,
        begin: impl FnOnce(&mut Climb) -> Result<T, Error>,
        stop: &AtomicBool,
        watcher: &mut impl Watcher,
    ) -> Result<T, Error> {
        let Self { status: Status { climb, measuring, .. }, journal, store, copies, opening_seconds, .. } = self;
        let begun = begin(climb);
        journal.write(climb.facts())?;
        let (begun, mut target) = (begun?, measuring.target());
        // The runner has not seen the start's build in this process, so it cannot judge the others by it.
        target.script_timeout.get_or_insert((PATIENCE.0 * *opening_seconds).max(PATIENCE.1));
        Driver { target, store, copies, stop }.drive(climb, |climb| Ok(journal.write(climb.facts())?), watcher)?;
        Ok(begun)
    }
}

fn journal_in(state: &Path) -> Result<PathBuf, palo_files::Error> {
    let missing = || palo_files::Error::new(state.display(), "there is no climb here; start one first");
    Some(state.join(JOURNAL)).filter(|journal| journal.is_file()).ok_or_else(missing)
}

fn lock(state: &Path) -> Result<Lock, palo_files::Error> {
    Lock::take(&state.join(JOURNAL)).map_err(|cause| palo_files::Error::new(state.display(), cause.cause))
}

/// Makes a private folder for a new climb, or takes one that is empty or whose start was never finished.
fn claim(state: &Path, candidate: &Path) -> Result<(PathBuf, Lock), palo_files::Error> {
    let refusal = |cause| Err(palo_files::Error::new(state.display(), cause));
    if state.exists() && !state.is_dir() {
        return refusal("a climb's state is a folder, and this is not");
    }
    fs::create_dir_all(state).map_err(at(state))?;
    let (real, mark) = (state.canonicalize().map_err(at(state))?, state.join(MARK.0));
    // A kill can leave the mark empty, with nothing beside it.
    let is_blank = |entry: fs::DirEntry| entry.path() == mark && entry.metadata().is_ok_and(|it| it.len() == 0);
    let is_ours = fs::read(&mark).is_ok_and(|text| text == MARK.1.as_bytes());
    if candidate.starts_with(&real) {
        return refusal("the candidate is inside it; name another folder for the state");
    } else if !is_ours && !fs::read_dir(state).map_err(at(state))?.flatten().all(is_blank) {
        return refusal("it has other files in it; name a new or empty folder for the state");
    } else if !is_ours {
        fs::write(&mark, MARK.1).map_err(at(&mark))?;
    }
    fs::set_permissions(state, Permissions::from_mode(0o700)).map_err(at(state))?;
    let lock = lock(state)?;
    if state.join(JOURNAL).exists() {
        return refusal("it already has a climb; go on with that, or name another folder");
    }
    Ok((real, lock))
}
