//! Reordering the goals and clauses of a Prolog program for the queries that it meets (Section 4.1 of Greiner's paper).
//!
//! The new program has the same answers and ends whenever the old one did; that is worked out from its text. That it
//! needs fewer inferences is proven on queries.
//!
//! ```
//! use palo_prolog::palo_core::Outcome;
//! use palo_prolog::palo_files::Source;
//! use palo_prolog::{Options, Program, learn};
//!
//! let facts: String = (0..100).map(|n| format!("person({n}). parent({}, {n}).\n", n / 2)).collect();
//! let rule = "sibling(X, Y) :- person(Y), X \\== Y, parent(P, X), parent(P, Y).\n\
//!             aunt(X, Y) :- person(Y), parent(P, Y), parent(G, P), parent(G, X), X \\== P.\n";
//! let program = Program::read([Source::from_bytes("family.pl", format!("{rule}{facts}"))])?;
//! let queries: String = (0..100).map(|n| format!("aunt({n}, Who).\n")).collect();
//!
//! let learned = learn(&program, Source::from_bytes("queries", queries), &Options::default(), None, &mut ())?;
//! assert_eq!(learned.verdict.outcome, Outcome::Improved);
//! assert!(learned.rewritten(false).contains("aunt(X, Y) :- parent(G, X), parent(G, P), X \\== P, parent(P, Y), person(Y)."));
//! assert!(learned.left_alone[0].explanation.starts_with("nothing crosses `X \\== Y`"));
//! # Ok::<(), palo_prolog::Error>(())
//! ```

mod account;
mod drawing;
mod final_check;
mod fit;
mod intake;
mod measure;
mod old_state;
mod options;
mod plan;
mod program;
mod queries;
mod safety;
mod session;
mod state;

pub use account::{Account, Tally};
pub use options::{Answers, DEFAULT_EPSILON, DEFAULT_LIMIT, Options};
pub use palo_job::Error;
pub use plan::{Change, scramble};
pub use program::{LARGEST_FILE, Place, Program};
pub use safety::{LeftAlone, Reason};
pub use session::{Inferences, Learned, learn};
pub use state::State;

// Their types are in this API, so a program needs no other dependency.
pub use infgraph;
pub use palo_core;
pub use palo_files;
