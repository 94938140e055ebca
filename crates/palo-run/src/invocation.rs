//! One run with all its blanks filled in. It can be carried out here or on another machine.

use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};

use crate::{
    error::Error,
    fault::{Fault, Transcript},
    measured::{Ending, Measured},
    printed::Context,
    process::{Finished, Launch},
    reading::{Reading, runner_numbers},
    stamp::Stamp,
};

/// A process, and how its end is judged.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Invocation {
    /// The process.
    pub launch: Launch,
    /// The exit codes that mean success. If there are none, 0 does.
    pub ok_exits: Vec<i32>,
    /// What it costs.
    pub cost: Reading,
    /// The second measure.
    pub size: Option<Reading>,
    /// A further measure, which is only reported.
    pub also: Option<Reading>,
    /// An untimed process that must accept the run.
    pub check: Option<Launch>,
    /// The surroundings of an earlier run's printed cost, which this one's must agree with.
    pub like: Option<Context>,
    /// The time at which a target runner was told to give up, if that is before the scenario's own bound.
    pub bound: Option<f64>,
    /// The cost from which a target runner's run counts as timed out.
    pub penalised_from: Option<f64>,
    /// The measured files that are as this candidate's build left them. The run must write any other.
    pub built: Vec<String>,
}

/// All that one run gave.
#[derive(Clone, Debug)]
pub struct Observed {
    /// What may be stored and shared.
    pub measured: Measured,
    /// If it crashed or was rejected, what only the user may see.
    pub transcript: Option<Transcript>,
    /// The surroundings of its cost, if it has one.
    pub context: Option<Context>,
}

/// The exit code, the cost with its surroundings, and the second measure.
type Readings = (i32, (f64, Context), Option<f64>);

impl Observed {
    pub(crate) fn failed(ending: fn(String) -> Ending, fault: Fault, seconds: f64) -> Self {
        Self {
            measured: Measured::new(ending(fault.reason().into()), seconds),
            transcript: Some(fault.transcript),
            context: None,
        }
    }

    fn ended(ending: Ending, seconds: f64) -> Self {
        Self { measured: Measured::new(ending, seconds), transcript: None, context: None }
    }
}

impl Invocation {
    /// Runs it and its check. Once `stop` is set, all that it started is ended, and the result is
    /// [`Error::Interrupted`].
    pub fn carry_out(&self, stop: &AtomicBool) -> Result<Observed, Error> {
        let mut files = self.measured_files();
        files.retain(|file| !self.built.contains(file));
        let leftovers: Vec<_> = files.iter().filter_map(|path| Some((path, Stamp::settled(path)?))).collect();
        let finished = self.launch.run(stop)?;
        if finished.status.is_none() {
            return Ok(Observed::ended(Ending::TimedOut, finished.seconds));
        }
        let (code, (cost, context), size) = match self.read(&finished, &leftovers) {
            Ok(readings) => readings,
            Err(fault) => {
                return Ok(Observed::failed(Ending::Crashed, self.launch.blamed(fault, &finished), finished.seconds));
            }
        };
        let own_time = (self.cost == Reading::Runner).then(|| runner_numbers(&finished).ok()?.1).flatten();
        let seconds = own_time.unwrap_or(finished.seconds);
        let objection = if cost.is_infinite() {
            Some(self.launch.blamed(Fault::new("it printed Inf"), &finished))
        } else if self.bound.is_some_and(|bound| seconds >= bound)
            || self.penalised_from.is_some_and(|most| cost >= most)
        {
            return Ok(Observed::ended(Ending::TimedOut, seconds));
        } else {
            self.check.as_ref().map_or(Ok(None), |check| check.fault("the check", stop))?
        };
        let mut observed = match objection {
            Some(fault) => Observed::failed(Ending::Rejected, fault, seconds),
            None => Observed::ended(Ending::Cost(cost), seconds),
        };
        observed.measured.answer = Some([code as u64, finished.stdout.digest()]);
        observed.measured.size = size;
        observed.context = Some(context);
        observed.measured.also = self.also.as_ref().and_then(|also| Some(also.of(&finished).ok()?.0));
        Ok(observed)
    }

    /// `leftovers` are the measured files as they were before the run.
    fn read(&self, finished: &Finished, leftovers: &[(&String, Stamp)]) -> Result<Readings, Fault> {
        let is_ok = |code: &i32| self.ok_exits.contains(code) || self.ok_exits.is_empty() && *code == 0;
        let code = finished.status.and_then(|status| status.code()).filter(is_ok);
        let code = code.ok_or_else(|| Fault::ended("it", finished.status))?;
        if let Some((path, _)) = leftovers.iter().find(|(path, before)| Stamp::of(path) == Some(*before)) {
            return Err(Fault::new("it did not write its file, which is from an earlier run or build").noting(path));
        }
        let cost = self.cost.of(finished)?;
        self.like.iter().try_for_each(|earlier| cost.1.agrees_with(earlier))?;
        Ok((code, cost, self.size.as_ref().map(|size| size.of(finished)).transpose()?.map(|(size, _)| size)))
    }

    /// The files whose sizes are read after the run.
    pub(crate) fn measured_files(&self) -> Vec<String> {
        let file = |reading: &Reading| if let Reading::File(path) = reading { Some(path.clone()) } else { None };
        self.size.iter().chain(&self.also).chain([&self.cost]).filter_map(file).collect()
    }
}
