//! Rule priorities from a table of votes: a row for each example, a column for each rule, and the right answer.
//!
//! ```
//! use palo_core::Outcome;
//! use palo_files::Source;
//! use theorist::rules::{self, Options};
//!
//! // Where the two rules disagree, the second is right.
//! let table = format!("elephant,albino,label\n{}", "gray,white,white\ngray,,gray\n".repeat(100));
//! let learned = rules::learn(Source::from_bytes("zoo.csv", table), &Options::default(), None, &mut ())?;
//!
//! assert_eq!(learned.verdict.outcome, Outcome::Improved);
//! assert_eq!(learned.verdict.result, ["albino", "elephant"]);
//! # Ok::<(), rules::Error>(())
//! ```
//!
//! [`learn`] and [`Labeller`] are what `palo rules` and `palo rules apply` run. For votes that are not in a file, give
//! [`Priorities`] and [`Case`]s to a [`palo_core::Learner`].

mod apply;
mod case;
mod fit;
mod options;
mod order_file;
mod priorities;
mod scores;
mod session;
mod state;
mod table;

pub use apply::{Decision, Labeller};
pub use case::{Case, Mark};
pub use options::{DEFAULT_EPSILON, Options, Reading};
pub use order_file::OrderFile;
pub use priorities::{InvalidWrongCost, Priorities};
pub use scores::Scores;
pub use session::{Comparison, Learned, learn};
pub use state::State;
pub use table::{Examples, LeftOut, MOST_RULES, StrayVote};

pub use crate::Error;
