//! The order of tests that reaches a failure soonest, and of solvers that reaches a solution soonest, with proof.
//!
//! Here the slow test of a suite always runs first, and the quick one is the one that breaks:
//!
//! ```
//! use palo_order::palo_core::Outcome;
//! use palo_order::palo_files::Source;
//! use palo_order::{Answer, Input, Options};
//!
//! let cycle = |number| format!("{number};slow;60;0\n{number};quick;1;{}\n", number % 2);
//! let history = "Cycle;Name;Duration;Verdict\n".to_owned() + &(1..=40).map(cycle).collect::<String>();
//!
//! let input = Input::Table(Source::from_bytes("history.csv", history));
//! let learned = palo_order::learn(input, &Options::default(), None, &mut ())?;
//! let Answer::Tests(tests) = learned.answer else { unreachable!("this is the RETECS layout") };
//! assert_eq!(tests.verdict.outcome, Outcome::Improved);
//! assert_eq!(tests.verdict.result, ["quick", "slow"]);
//! # Ok::<(), palo_order::Error>(())
//! ```
//!
//! A history of tests keeps its order in time, and what is proven is a rule over the past. A portfolio's instances are a
//! sample, and what is proven is one order or schedule.

mod error;
mod history;
mod intake;
mod items;
mod options;
mod portfolio;
mod read;
mod run;
mod session;
mod start;
mod state;
mod watcher;

pub use error::Error;
pub use history::{Choice, Rule, Runner, Tests, suite};
pub use options::{Columns, Kind, Options};
pub use portfolio::{Costs, Solvers};
pub use read::{Input, MOST_COST, Tally};
pub use session::{Answer, Learned, learn};
pub use state::State;
pub use watcher::TableWatcher;

// Their types are in this API, so a program needs no other dependency.
pub use palo_core;
pub use palo_files;
