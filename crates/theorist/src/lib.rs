//! Default reasoning with learned priorities: section 4.2 of Greiner (1992), on theories in Poole's syntax.
//!
//! ```
//! use theorist::palo_files::Source;
//! use theorist::{Reasoner, Semantics, Theory, learn};
//!
//! let text = "
//!     default h1(X) : elephant(X) => color(X, gray).
//!     default h2(X) : albino(X) => color(X, white).
//!     fact ~color(X, gray) or ~color(X, white).
//!     fact elephant(zelda) & albino(zelda).";
//! let theory = Theory::read(Source::from_bytes("zoo.th", text))?;
//!
//! // Defaults rank in the file's order.
//! let mut reasoner = Reasoner::new(theory.clone(), Semantics::Preferred);
//! assert_eq!(reasoner.ask("color(zelda, C)")?.unwrap().to_string(), "yes C = gray");
//!
//! // Examples can prove another order better. These are 50 sightings, and not 50 copies of one.
//! let examples = Source::from_bytes("seen", "example color(zelda, C) : C = white.\n".repeat(50));
//! let options = learn::Options { keep_repeats: true, ..learn::Options::default() };
//! let learned = learn::learn(theory, examples, &options, None, &mut ())?;
//! assert_eq!(learned.verdict.result, ["h2", "h1"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`rules`] is the case in which each rule settles a question by itself, so that the first rule to fire decides.

mod decide;
mod error;
mod ground;
pub mod learn;
mod limits;
mod reasoner;
pub mod rules;
mod syntax;
mod theory;
mod tuples;

pub use decide::{Semantics, Truth};
pub use error::Error;
pub use limits::{
    DEFAULT_DEPTH, Limit, MOST_DEPTH, MOST_EFFORT, MOST_STEPS, MOST_TERMS, MOST_VARIABLES, STEPS_PER_STATEMENT, UNNAMED,
};
pub use palo_logic::LONGEST_QUERY;
pub use reasoner::{Answer, Binding, Conflict, Explanation, QueryError, Reasoner, Why};
pub use theory::{InvalidOrder, Ranking, Theory};

// Their types are in this API, so a program needs no other dependency.
pub use palo_core;
pub use palo_files;
