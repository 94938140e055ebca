//! Exact answers to many questions about one CNF theory, through bounds that are learned from the questions.
//!
//! A *strengthening* S of a theory Σ refutes queries, a *weakening* W proves them, and S ⊨ Σ ⊨ W keeps both right
//! (Greiner 1992, section 4.3). A [`Cascade`] learns several of each while it answers:
//!
//! ```
//! use horn::{Answer, Cascade, Consequences, Theory};
//! use horn::palo_files::Source;
//!
//! let car = "c 1 Petrol\nc 2 Electric\nc 3 Manual\nc 4 Towbar\np cnf 4 4\n1 2 0\n-1 -2 0\n-2 -3 0\n-4 3 0\n";
//! let theory = Theory::read(Source::from_bytes("car.cnf", car))?;
//! let [petrol, electric, manual, towbar] = ["Petrol", "Electric", "Manual", "Towbar"].map(|name| theory.literal(name).unwrap());
//!
//! let mut cascade = Cascade::new(&theory)?;
//! assert_eq!(cascade.ask(&[!towbar, petrol]), Answer::Yes);
//! assert_eq!(cascade.ask(&[!petrol, manual]), Answer::No);
//! assert_eq!(cascade.forces(&[towbar]), Consequences::Forced(vec![petrol, !electric, manual]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | read queries from a file or a pipe | [`Queries`] |
//! | answer a batch on several threads | [`Team`] |
//! | say why a literal is forced | [`Explainer`] |
//! | choose and undo, as a configurator does | [`Configurator`] |
//! | find what is wrong with a feature model | [`Defects`] |
//! | learn the paper's one S and one W, with a certificate | [`Compiler`], or [`compile`] for a file |
//! | answer from those two alone | [`Compiled::bracket`] |

mod answer;
mod bounds;
mod cascade;
mod configurator;
mod defects;
mod error;
mod explain;
mod features;
mod lists;
mod queries;
mod renumbering;
mod shrink;
mod theory;

pub use answer::{Answer, Fallback};
pub use bounds::{
    Bounds, Bracket, Compilation, Compiled, Compiler, Coverage, DEFAULT_EPSILON, HornTheory, Index, Input, Lemmas,
    Options, Proof, State, compile,
};
pub use cascade::{Cascade, Consequences, Stage, Tally, Team};
pub use configurator::Configurator;
pub use defects::{Defects, FalseOptional, Redundant};
pub use error::{Error, Unsatisfiable};
pub use explain::{Explainer, LONGEST_MINIMISED, Reason};
pub use features::{DEEPEST_CONSTRAINT, MOST_FEATURES};
pub use palo_sat::{Cnf, Lit, Var};
pub use queries::{LONGEST_QUERY, Queries, words};
pub use theory::{LONGEST_THEORY, MOST_VARIABLES, Origin, Theory, UnknownLiteral};

// Their types are in this API, so a program needs no other dependency.
pub use palo_core;
pub use palo_files;
