//! Tuning a real command: the tuner's runs spread over threads, and written to a journal.

use std::{
    path::PathBuf,
    sync::{
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
};

use palo_stats::Moments;

use crate::{
    Configuration, Ending, Error, Limit, Measured, Options, Reading, Run, Settings, Space, Study, Target, Tuned,
    Verdict, command::Runner, silence::Silence,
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

/// Where a session stands after a run.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The runs so far, with those from the journal.
    pub runs: u64,
    /// `searching`, `checking` or `proving`.
    pub stage: &'static str,
    /// What looks best, if that is not the default, with the cost that it is expected to have and the default's.
    pub best: Option<(&'a Configuration, [f64; 2])>,
}

impl Session {
    /// Tunes until the budget is spent, or `stop` is set. An error sets it too, and no process is left running.
    ///
    /// After each run, `watch` gets the runs so far and whether the proof has begun.
    pub fn tune(&self, stop: &AtomicBool, mut watch: impl FnMut(u64, bool)) -> Result<Verdict, Error> {
        let tuned = self.tune_with(Options::default(), stop, |now| watch(now.runs, now.stage == "proving"))?;
        if tuned.is_interrupted { Err(Error::Interrupted) } else { Ok(tuned.verdict) }
    }

    /// The same with [`Options`]. Being stopped is no error here.
    pub fn tune_with(&self, options: Options, stop: &AtomicBool, watch: impl FnMut(Progress)) -> Result<Tuned, Error> {
        self.target.validate(&self.space)?;
        let mut study = self.open(options)?;
        let runner = Runner::new(&self.target, &self.space, self.slurm_worker.as_deref())?;
        let recalled = study.tuner().runs();
        recalled.iter().for_each(|run| runner.note_time(&run.configuration, run.measured.seconds));

        let ending = self.drive(&mut study, &runner, (recalled.len() as u64, stop), watch);
        let closing = study.close();
        if matches!(ending, Err(Error::Interrupted)) { closing } else { ending.and(closing) }?;
        let mut tuned = study.tuned()?;
        tuned.verdict.failures.transcripts = runner.first_transcripts();
        Ok(tuned)
    }

    /// Opens the journal, and leaves the runs to the caller.
    pub fn open(&self, options: Options) -> Result<Study, Error> {
        let settings = Settings {
            is_seeded: self.target.mentions("seed") && self.space.names().all(|name| name != "seed"),
            has_check: self.target.check.is_some(),
            ..self.settings.clone()
        };
        Study::open((&self.space, &self.target, &settings), self.journal.as_deref(), options)
    }

    /// Does the study's runs, of which so many are `done` already.
    fn drive(
        &self,
        study: &mut Study,
        runner: &Runner,
        (mut done, stop): (u64, &AtomicBool),
        mut watch: impl FnMut(Progress),
    ) -> Result<(), Error> {
        let jobs = if self.target.builds_in_place() { 1 } else { self.settings.jobs.max(1) };
        let (sender, results) = mpsc::channel();
        let (mut running, mut silence) = (0, Silence::default());
        thread::scope(|scope| {
            let mut step = || {
                if stop.load(Ordering::Relaxed) && !study.tuner().is_done() {
                    return Err(Error::Interrupted);
                }
                while let Some(run) = (running < jobs).then(|| study.ask()).flatten() {
                    let sender = sender.clone();
                    scope.spawn(move || sender.send((runner.measure(&run, stop), run)).is_ok());
                    running += 1;
                }
                if running == 0 {
                    return Ok(false);
                }
                let (measured, run) = results.recv().expect("a sender is kept here");
                let measured = measured?;
                if let Some(bytes) = self.bytes_of(&measured).filter(|_| run.configuration == *self.space.default()) {
                    silence.observe(bytes, run.instance, self.target.instances.len(), "the default")?;
                }
                (running, done) = (running - 1, done + 1);
                runner.note_time(&run.configuration, measured.seconds);
                study.tell(run.id, measured).map_err(|cause| cause.showing(runner.default_transcript()))?;
                watch(Progress { runs: done, stage: study.tuner().stage(), best: study.tuner().best_so_far() });
                Ok(true)
            };
            while step().inspect_err(|_| stop.store(true, Ordering::Relaxed))? {}
            Ok(())
        })
    }

    /// The size of a run's output, if that is its cost or is limited. A limit of 0 asks for no output, and is left out.
    fn bytes_of(&self, run: &Measured) -> Option<f64> {
        let is_limited = self.target.size == Some(Reading::Bytes) && self.settings.limit != Some(Limit::Absolute(0.0));
        match run.ending {
            Ending::Cost(bytes) if self.target.cost == Reading::Bytes => Some(bytes),
            Ending::Cost(_) if is_limited => run.size,
            _ => None,
        }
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
}
