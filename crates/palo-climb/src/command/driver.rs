//! Doing the runs that a climb asks for, on copies, over threads.

use std::{
    sync::{
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
};

use palo_run::{Request, Runner, Target, Transcript};

use super::{copies::Copies, store::Store};
use crate::{Climb, Error, Run};

/// Is told how the work goes. Both methods do nothing unless they are given.
pub trait Watcher {
    /// One more run has been made.
    fn ran(&mut self, _climb: &Climb) {}

    /// A run has failed, for the first time in this task for its version. The transcript is for the user's eyes alone,
    /// and there is none of a held-back instance.
    fn failed(&mut self, _run: &Run, _transcript: &Transcript) {}
}

impl Watcher for () {}

pub(super) struct Driver<'a> {
    pub target: Target,
    pub store: &'a Store,
    pub copies: &'a Copies,
    pub stop: &'a AtomicBool,
}

impl Driver<'_> {
    /// Finishes the climb's task. `save` is called before any run starts, and after each has been told.
    pub fn drive(
        &self,
        climb: &mut Climb,
        mut save: impl FnMut(&Climb) -> Result<(), Error>,
        watcher: &mut impl Watcher,
    ) -> Result<(), Error> {
        save(climb)?;
        let runner = Runner::new(&self.target, self.copies, None)?;
        runner.note_time(&0, climb.longest_run_of_start());
        let jobs = if self.target.builds_in_place() { 1 } else { climb.settings().jobs.max(1) };
        let (mut restored, mut shown) = (Vec::new(), Vec::new());
        while let runs @ [_, ..] = &climb.ask()[..] {
            for version in runs.iter().map(|run| run.version) {
                if !restored.contains(&version) {
                    let wanted: Vec<usize> = [0, climb.kept()].into_iter().chain(climb.unfinished_try()).collect();
                    self.copies.restore(version, &self.store.manifest(&climb.keys()[version])?, self.store, &wanted)?;
                    restored.push(version);
                }
            }
            let (runner, (sender, results), mut waiting) = (&runner, mpsc::channel(), runs.iter());
            thread::scope(|scope| {
                let mut start_next = || {
                    let (&run, sender) = (waiting.next()?, sender.clone());
                    Some(scope.spawn(move || {
                        let Run { id, version, instance, seed } = run;
                        let request = Request { id, candidate: &version, instance, seed, cutoff: None };
                        _ = sender.send((run, runner.observe(&request, self.stop)));
                    }))
                };
                (0..jobs.min(runs.len())).for_each(|_| _ = start_next());
                results.iter().take(runs.len()).try_for_each(|(run, observed)| {
                    let observed = observed?;
                    runner.note_time(&run.version, observed.measured.seconds);
                    let is_news = !climb.is_held_back(run.instance) && !shown.contains(&run.version);
                    if let Some(transcript) = observed.transcript.filter(|_| is_news) {
                        watcher.failed(&run, &transcript);
                        shown.push(run.version);
                    }
                    let told = climb.tell(run.id, observed.measured);
                    save(climb).and(told)?;
                    watcher.ran(climb);
                    if self.stop.load(Ordering::Relaxed) && !climb.ask().is_empty() {
                        return Err(Error::Run(palo_run::Error::Interrupted));
                    }
                    start_next();
                    Ok(())
                })
            })?;
        }
        Ok(())
    }
}
