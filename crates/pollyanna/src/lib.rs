//! Heuristics derived from an intractable theory, after Ellman's POLLYANNA (1987).
//!
//! A domain is a theory, as text, that says exactly what each option will cost in terms of facts both visible and
//! hidden. A heuristic is that theory under some optimistic assumptions, and examples choose the assumptions. Only
//! [`hearts`] and [`jobshop`] know a domain.
//!
//! Here thirty leads by a teacher who likes its shortest suit are enough to predict three hundred more:
//!
//! ```
//! use pollyanna::{Domain, Merit, Program, hearts::Hearts, search, teach};
//!
//! let (hearts, teacher) = (Hearts::default(), Hearts::teacher("shortest-suit").unwrap());
//! let examples: Vec<_> = teach(&hearts, &teacher, 1).take(330).map(|lesson| lesson.example(&hearts)).collect();
//!
//! let assumptions = search(hearts.theory(), &examples[..30]);
//! let heuristic = Program::new(hearts.theory(), &assumptions)?;
//! assert!(Merit::of(&heuristic, &examples[30..]).agreement > 0.95);
//! # Ok::<(), pollyanna::Error>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | read positions and examples | [`Positions`] |
//! | explain one example | [`explanations`], [`Explanation`] |
//! | weigh assumptions | [`Power`], [`frontier`], [`Theory::compare_ignorance`] |
//! | guess from examples | [`search`], [`vote`], [`repair`], [`blame`] |
//! | prove a heuristic better than the root | [`learn`] from examples, [`improve`] from episodes |
//! | use a heuristic, or read it | [`Chooser`], [`Sampled`], [`RuleBook`] |
//! | add a domain in text alone | [`Declared`] |
//! | add a domain that can be simulated | [`Vocabulary`], [`Theory::read`], [`View`], [`Domain`] |

mod assume;
mod certify;
mod declared;
mod domain;
mod error;
pub mod hearts;
mod items;
pub mod jobshop;
mod language;
mod learn;
mod notation;
mod perform;
mod player;
mod positions;
mod sampled;
mod wording;

pub use assume::{Amount, Assumption, Assumptions, Grain, Optimism, Schema};
pub use certify::{Fit, Learned, LearnerKind, Options, State, improve, learn};
pub use declared::{BIN_PACKING, Declared, Ranges};
pub use domain::{Arena, Domain, Lesson, Policy, Sampler, Score, Teacher, generator, situations, teach};
pub use error::Error;
pub use items::Items;
pub use language::{Access, Magnitude, Outline, Primitive, Sort, Theory, View, Vocabulary};
pub use learn::{
    Condition, Example, Explanation, Merit, Power, Repair, agreement, blame, explanations, frontier, least_sets, poll,
    powers, repair, search, vote,
};
pub use notation::Notation;
pub use perform::{Decision, Program, Quantifier, RuleBook};
pub use player::{Chooser, Heuristic, PlayerFile};
pub use positions::{Line, Positions};
pub use sampled::Sampled;

// Their types are in this API, so a program needs no other dependency.
pub use palo_core;
pub use palo_files;
