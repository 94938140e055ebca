//! One run of learning, whatever the job: resume, check, take in, stream or sample, and save.
//!
//! A [`Job`] says how its input becomes problems and what learns from them. The [`Session`] does the rest: no problem is
//! evidence twice, one δ covers all the runs on a [`State`], a stream keeps what it learned before a bad line, and a
//! state goes on only with the [`Question`] that it began with. Here each line is one day's demand for loaves:
//!
//! ```
#![doc = include_str!("../examples/bakery.rs")]
//! ```

mod climb;
mod error;
mod job;
mod question;
mod session;
mod sorted_streams;
mod state;

pub use climb::{Climb, learner};
pub use error::Error;
pub use job::{Entry, Job, Problem, Taking};
pub use question::{Question, Terms, term, terms};
pub use session::{Closing, Finished, Session};
pub use state::{Body, Kept, State};

// Their types are in this API, so a program needs no other dependency.
pub use palo_core;
pub use palo_files;
