//! Keep or discard each change to anything that can be scored, and prove what the kept changes gain.
//!
//! Keeping is a quick decision, made for progress. Proving is separate: the kept version against the start, on fresh
//! runs, under one δ however often it is asked for. A [`Climb`] does both by asking for runs and being told their
//! results, and knows a candidate only by a key.
//!
//! ```
//! use palo_climb::{Climb, Decision, Measured, Run, Settings};
//! use palo_core::Outcome;
//!
//! // The true costs of the start and of two changes. Each run adds noise.
//! let costs = [10.0, 14.0, 7.0];
//! let measure = |run: &Run| Measured::cost(costs[run.version] + (run.id as f64).sin());
//!
//! let mut climb = Climb::new("start", Settings::default())?;
//! climb.carry_out(measure)?;
//! for (key, expected) in [("slower", Decision::Discard), ("faster", Decision::Keep)] {
//!     let number = climb.offer(key, "", None)?;
//!     climb.carry_out(measure)?;
//!     assert_eq!(climb.tries()[number - 1].decision, Some(expected));
//! }
//!
//! climb.prove(None)?;
//! climb.carry_out(measure)?;
//! let verdict = climb.verdict();
//! assert_eq!((verdict.outcome, verdict.result), (Outcome::Improved, 2));
//! assert!((0.5..3.0).contains(&verdict.certificate.gain.low));
//! # Ok::<(), palo_climb::Error>(())
//! ```
//!
//! A [`command::Session`] drives one for files and folders that a command measures, and keeps it in a folder.

mod climb;
pub mod command;
mod error;
mod fact;
mod keeping;
mod proof;
mod record;
mod settings;

pub use climb::{Basis, Bound, Claim, Climb, Try, Verdict};
pub use error::Error;
pub use fact::{Decision, Fact, Finding, Reason, Run};
pub use palo_run::{self, Ending, Measured};
pub use settings::{Outputs, Settings};

/// A version as people call it: `the start`, or `try 7`.
pub fn name_of(version: usize) -> String {
    if version == 0 { "the start".to_owned() } else { format!("try {version}") }
}
