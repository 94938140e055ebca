//! Tuning a real command: the tuner's runs spread over threads, and written to a journal.

use std::{
    path::PathBuf,
    sync::{
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
};

use palo_files::Fingerprint;
use palo_stats::Moments;

use crate::{
    Configuration, Ending, Error, Run, Settings, Space, Target, Tuner, Verdict,
    command::Runner,
    journal::{Header, Journal},
};

/// Everything that tuning a command needs.
#[derive(Clone, Debug)]
pub struct Session {
    /// The parameters.
    pub space: Space,
    /// The command.
    pub target: Target,
    /// The budget and the proof. `jobs` runs go on at once.
    pub settings: Settings,
    /// The file that records each run, and from which the same session resumes.
    pub journal: Option<PathBuf>,
    /// To send runs to Slurm: a command that passes its one further argument to
    /// [`carry_out_step`](crate::carry_out_step).
    pub slurm_worker: Option<Vec<String>>,
}

impl Session {
    /// Tunes until the budget is spent, or `stop` is set. An error sets it too, and no process is left running.
    ///
    /// After each run, `watch` gets the runs so far and whether the proof has begun.
    pub fn tune(&self, stop: &AtomicBool, mut watch: impl FnMut(u64, bool)) -> Result<Verdict, Error> {
        self.target.validate(&self.space)?;
        Tuner::new(self.space.clone(), self.settings.clone())?;
        let mut journal = self.journal.as_ref().map(|path| Journal::open(path, &self.header())).transpose()?;
        let planned_jobs = journal.as_ref().map_or(self.settings.jobs, |journal| journal.jobs);
        let mut tuner = Tuner::new(self.space.clone(), Settings { jobs: planned_jobs, ..self.settings.clone() })?;
        let runner = &Runner::new(&self.target, &self.space, self.slurm_worker.as_deref())?;
        let jobs = if self.target.builds_in_place() { 1 } else { self.settings.jobs.max(1) };

        let (sender, results) = mpsc::channel();
        let (mut running, mut done) = (0, 0);
        thread::scope(|scope| {
            let mut step = || {
                let (run, measured, is_new) = match (running < jobs).then(|| tuner.ask()).flatten() {
                    Some(run) => match journal.as_mut().map(|journal| journal.recall(&run)).transpose()?.flatten() {
                        Some(measured) => (run, measured, false),
                        None => {
                            let sender = sender.clone();
                            scope.spawn(move || sender.send((runner.measure(&run, stop), run)).is_ok());
                            running += 1;
                            return Ok(true);
                        }
                    },
                    None if running == 0 => return Ok(false),
                    None => {
                        let (measured, run) = results.recv().expect("a sender is kept here");
                        running -= 1;
                        (run, measured?, true)
                    }
                };
                runner.note_time(&run.configuration, measured.seconds);
                // A default's failure is not recorded, so the session can go on once its cause is mended.
                tuner.tell(run.id, measured.clone()).map_err(|cause| cause.showing(runner.default_transcript()))?;
                journal.iter_mut().filter(|_| is_new).try_for_each(|journal| journal.record(&run, measured.clone()))?;
                done += 1;
                watch(done, tuner.is_proving());
                if stop.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(true) }
            };
            while step().inspect_err(|_| stop.store(true, Ordering::Relaxed))? {}
            Ok::<(), Error>(())
        })?;
        let mut verdict = tuner.verdict()?;
        verdict.failures.transcripts = runner.first_transcripts();
        Ok(verdict)
    }

    /// A configuration's mean cost on other instances, with one run on each.
    ///
    /// A run that fails counts as the worst cost. Without one there is then no mean.
    pub fn mean_cost(
        &self,
        configuration: &Configuration,
        instances: &[String],
        stop: &AtomicBool,
    ) -> Result<Option<f64>, Error> {
        let target = Target { instances: instances.to_vec(), ..self.target.clone() };
        let runner = Runner::new(&target, &self.space, self.slurm_worker.as_deref())?;
        let mut costs = Moments::default();
        for (instance, id) in (0..instances.len()).zip(1..) {
            let run = Run { id, configuration: configuration.clone(), instance, seed: id, cutoff: None };
            match (runner.measure(&run, stop)?.ending, self.settings.worst_cost) {
                (Ending::Cost(cost), _) | (_, Some(cost)) => costs.observe(cost),
                _ => return Ok(None),
            }
        }
        Ok(Some(costs.mean()))
    }

    fn header(&self) -> Header {
        let mut terms = serde_json::Map::new();
        for fields in [serde_json::json!(self.settings), serde_json::json!(self.target)] {
            terms.extend(fields.as_object().cloned().unwrap_or_default());
        }
        terms.remove("jobs");
        let terms = terms
            .into_iter()
            .map(|(name, value)| (format!("setting for {}", name.replace('_', " ")), value.to_string()));
        let terms = terms.chain([("space or start".into(), self.space.released_form())]);
        Header { terms: terms.map(|(name, text)| (name, Fingerprint::of(&text))).collect(), jobs: self.settings.jobs }
    }
}
