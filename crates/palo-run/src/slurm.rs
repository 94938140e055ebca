//! Runs as steps of a Slurm allocation.

use std::sync::atomic::AtomicBool;

use crate::{
    error::Error,
    fault::{Fault, Transcript},
    invocation::{Invocation, Observed},
    process::Launch,
};

/// It begins the worker's result, as a site's prologue may print lines of its own.
const RESULT: &str = "palo step result: ";

/// Carries out a run as one step of the current allocation. `worker` is a command that calls [`carry_out_step`].
pub(crate) fn send(invocation: &Invocation, worker: &[String], stop: &AtomicBool) -> Result<Observed, Error> {
    let srun = ["srun", "--quiet", "--nodes=1", "--ntasks=1", "--exact", "--input=none"].map(str::to_owned);
    let order = serde_json::to_string(invocation).expect("an invocation is JSON");
    let finished = Launch { words: [&srun[..], worker, &[order]].concat(), ..Launch::default() }.run(stop)?;
    // A step that Slurm loses says nothing of the candidate, so it stops the work and is never a result.
    received(&finished.stdout.text()).ok_or_else(|| {
        let mut fault = Fault::new("it gave no result");
        fault.transcript.printed = finished.stderr.last_lines();
        Error::Failed { what: "a Slurm step", fault }
    })
}

fn received(text: &str) -> Option<Observed> {
    let (_, result) = text.split_once(RESULT)?;
    let (measured, printed) = result.split_at(result.find('\n').unwrap_or(result.len()));
    let transcript = Transcript { command: None, printed: printed.trim_end().to_owned() };
    let transcript = Some(transcript).filter(|transcript| !transcript.printed.is_empty());
    Some(Observed { measured: serde_json::from_str(measured).ok()?, transcript })
}

/// The worker's side of a Slurm step: carries out the order that it was given, and returns the text to print.
///
/// Times are taken here, because `srun` adds a tenth of a second or more.
pub fn carry_out_step(order: &str, stop: &AtomicBool) -> Result<String, Error> {
    let invocation: Invocation =
        serde_json::from_str(order).map_err(|cause| Error::Setting(format!("this is not an order: {cause}")))?;
    let Observed { measured, transcript } = invocation.carry_out(stop)?;
    let measured = serde_json::to_string(&measured).expect("a measurement is JSON");
    Ok(format!("{RESULT}{measured}{}", transcript.unwrap_or_default()))
}
