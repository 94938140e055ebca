//! A tuner with its journal, for whoever makes the runs.

use std::path::{Path, PathBuf};

use crate::{
    Configuration, Error, LoggedRun, Measured, Run, Settings, Space, Target, Tuner, Verdict, journal::Journal,
};

/// What a session can be given besides.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Configurations to run before the search chooses any. The default stays the one to beat.
    pub to_try: Vec<Configuration>,
    /// The files that the command reads, such as its program. A journal is refused once one of them has changed.
    pub program_files: Vec<PathBuf>,
    /// Whether to go on from the journal even so.
    pub is_same_program: bool,
}

/// How a session ended.
#[derive(Clone, Debug)]
pub struct Tuned {
    /// What is known, even if it was stopped.
    pub verdict: Verdict,
    /// Every run that finished.
    pub runs: Vec<LoggedRun>,
    /// How many of them came from the journal.
    pub recalled: u64,
    /// Whether it was stopped before its end.
    pub is_interrupted: bool,
}

/// A [`Tuner`] whose every step is in the journal, if there is one, before a run of that step is given out.
pub struct Study {
    space: Space,
    settings: Settings,
    tuner: Tuner,
    journal: Option<Journal>,
    /// Whether it was given a journal, even if that is closed by now.
    is_journaled: bool,
    recalled: u64,
}

impl Study {
    pub(crate) fn open(
        question @ (space, _, settings): (&Space, &Target, &Settings),
        path: Option<&Path>,
        options: Options,
    ) -> Result<Self, Error> {
        let recall = |facts| Tuner::recall(space.clone(), settings.clone(), facts);
        let (mut tuner, mut journal) = (recall(Vec::new())?, None);
        if let Some(path) = path {
            let (unopened, facts) = Journal::read(path, question, &options)?;
            let damaged = |cause| palo_files::Error::new(path.display(), format_args!("it is damaged: {cause}"));
            tuner = recall(facts).map_err(damaged)?;
            journal = Some(unopened.open()?);
        }
        let (recalled, is_journaled) = (tuner.runs().len() as u64, path.is_some());
        tuner.go_on(options.to_try)?;
        let mut study =
            Self { space: space.clone(), settings: settings.clone(), tuner, journal, is_journaled, recalled };
        study.write().map(|()| study)
    }

    /// See [`Tuner::ask`].
    pub fn ask(&mut self) -> Option<Run> {
        self.tuner.ask()
    }

    /// See [`Tuner::tell`]. A default's failure is not recorded, so the search can go on once its cause is mended.
    pub fn tell(&mut self, id: u64, measured: Measured) -> Result<(), Error> {
        if self.is_journaled && self.journal.is_none() {
            return Err(Error::Setting("the journal has been closed".into()));
        }
        self.tuner.tell(id, measured)?;
        self.write()
    }

    fn write(&mut self) -> Result<(), Error> {
        self.journal.iter_mut().try_for_each(|journal| journal.write(&self.space, self.tuner.facts()))
    }

    /// Where it stands.
    pub fn tuner(&self) -> &Tuner {
        &self.tuner
    }

    /// Makes the journal last, and lets other tuners have it.
    pub fn close(&mut self) -> Result<(), Error> {
        self.journal.take().map_or(Ok(()), |mut journal| journal.close())
    }

    /// What is known by now.
    pub fn tuned(&self) -> Result<Tuned, Error> {
        // From the facts alone, the model's estimates are the same each time that the journal is opened.
        let recall = || Tuner::recall(self.space.clone(), self.settings.clone(), self.tuner.facts().to_vec());
        let recalled = self.is_journaled.then(recall).transpose()?;
        let (verdict, runs) = (recalled.as_ref().unwrap_or(&self.tuner).verdict()?, self.tuner.runs());
        Ok(Tuned { verdict, runs, recalled: self.recalled, is_interrupted: !self.tuner.is_done() })
    }
}
