//! Running commands and reading what they cost, here or under Slurm.
//!
//! An [`Invocation`] is one run with all its blanks filled in. What it gives is in two parts: a [`Measured`], which
//! may be stored or shared, and for a run that failed a [`Transcript`], which is only for the user's terminal.
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//!
//! use palo_run::{Ending, Invocation, Launch, Reading};
//!
//! let run = |script: &str| {
//!     let launch = Launch { words: ["sh", "-c", script].map(String::from).to_vec(), ..Launch::default() };
//!     Invocation { launch, cost: Reading::LastNumber, ..Invocation::default() }.carry_out(&AtomicBool::new(false))
//! };
//! assert_eq!(run("echo loss 0.25")?.measured.ending, Ending::Cost(0.25));
//!
//! let failed = run("echo bad token 1234 >&2; exit 7")?;
//! assert_eq!(failed.measured.ending, Ending::Crashed("it ended with exit status: 7".into()));
//! assert!(failed.transcript.is_some_and(|transcript| transcript.to_string().contains("bad token")));
//! # Ok::<(), palo_run::Error>(())
//! ```
//!
//! A [`Runner`] does that for any [`Candidates`] of a [`Target`], with builds, checks, retries and Slurm. This crate
//! knows nothing of parameters, of search or of proof, and it needs Unix.

mod builds;
mod capture;
mod default_timeout;
mod descendants;
mod error;
mod fault;
mod file_locks;
mod inactive_switches;
mod instances;
mod invocation;
mod measured;
mod printed;
mod process;
mod quantity;
mod reading;
mod runner;
mod slurm;
mod stamp;
mod target;
pub mod template;
mod watchdog;

pub use error::Error;
pub use fault::{Fault, Transcript};
pub use instances::{check_instances, read_instances};
pub use invocation::{Invocation, Observed};
pub use measured::{Ending, Measured};
pub use printed::Context;
pub use process::Launch;
pub use quantity::{is_time_or_size, parse_quantity, parse_seconds};
pub use reading::Reading;
pub use runner::{Request, Runner};
pub use slurm::carry_out_step;
pub use target::{Candidates, Target};

// Its error is in this API, so a program needs no other dependency.
pub use palo_files;
