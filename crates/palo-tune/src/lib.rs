//! Tuning and comparing commands, with proof.
//!
//! A [`Tuner`] searches a [`Space`] of parameters with a model, and then proves its best guess against the default on
//! fresh runs. What it returns is worse than the default with probability at most δ.
//!
//! ```
//! use palo_tune::palo_core::Outcome;
//! use palo_tune::{Measured, Settings, Space, Tuner, Value};
//!
//! let space = Space::of(&["threads=1..32@4", "cache=off,on"])?;
//! let mut tuner = Tuner::new(space.clone(), Settings { runs: Some(300), instances: 10, ..Settings::default() })?;
//!
//! while let Some(run) = tuner.ask() {
//!     let Some(Value::Integer(threads)) = space.value(&run.configuration, "threads") else { unreachable!() };
//!     let is_cached = space.value(&run.configuration, "cache") == Some(Value::Choice("on".into()));
//!     let seconds = (144.0 / threads as f64 + threads as f64) * if is_cached { 0.7 } else { 1.0 };
//!     tuner.tell(run.id, Measured::took(seconds * (1 + run.instance) as f64))?;
//! }
//!
//! let verdict = tuner.verdict()?;
//! assert_eq!(verdict.outcome, Outcome::Improved);
//! assert_eq!(space.value(&verdict.result, "cache"), Some(Value::Choice("on".into())));
//! assert!(matches!(space.value(&verdict.result, "threads"), Some(Value::Integer(9..=15))));
//! # Ok::<(), palo_tune::Error>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | run the trials yourself | [`Tuner`] |
//! | read irace or PCS files | [`Space::read`], [`Draft`], [`Scenario`] |
//! | tune a real command, with a journal | [`Session`] |
//! | compare two things | [`Comparison`], [`Commands`] |
//! | choose among many | [`Contest`], [`ManyCommands`], [`ScoreTable`] |
//!
//! Running commands needs Unix.

mod command;
mod compare;
mod error;
mod journal;
mod run;
mod scenario;
mod search;
mod session;
mod silence;
mod space;
mod study;
mod tuner;

pub use compare::{
    Benchmark, Choice, Columns, Commands, ComparedCommand, Comparison, Contest, ContestResult, Costs, Finding, Harness,
    ManyCommands, Pairs, Place, Plan, Ranking, Ratio, ScoreTable, Standing, Terms, Trial,
};
pub use error::Error;
pub use journal::Status;
pub use palo_run::{Ending, Measured, Reading, Target, Transcript, read_instances};
pub use run::Run;
pub use scenario::Scenario;
pub use session::{Progress, Session};
pub use space::{Configuration, Draft, Named, Space, Value};
pub use study::{Options, Study, Tuned};
pub use tuner::{Change, Claim, Failures, Limit, LoggedRun, Means, Outputs, Round, Settings, Tradeoff, Tuner, Verdict};

// Their types are in this API, so a program needs no other dependency.
pub use palo_core;
pub use palo_files;
pub use palo_run;

/// The worker's side of a Slurm step: [`palo_run::carry_out_step`], with this crate's error.
pub fn carry_out_step(order: &str, stop: &std::sync::atomic::AtomicBool) -> Result<String, Error> {
    Ok(palo_run::carry_out_step(order, stop)?)
}

/// A number to three significant figures, without an exponent.
pub fn figures(number: f64) -> String {
    let decimals = if number == 0.0 { 0.0 } else { 2.0 - number.abs().log10().floor() };
    format!("{number:.*}", decimals.clamp(0.0, 15.0) as usize)
}
