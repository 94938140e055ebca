//! Hill-climbing that proves each step, after Greiner's PALO (1992).
//!
//! Give it something that works and the problems that it really meets. It changes the thing only on proof, and stops
//! when no single move could gain more than ε. The chance that any of that is false is at most δ.
//!
//! If you have a scoring function, begin with [`Score`] and [`climb`]. Where you know tighter bounds on a gain than on
//! a score, two small traits prove more from fewer problems. Here a shop chooses how many loaves to bake:
//!
//! ```
//! use palo_core::{Gain, Learner, Measure, Outcome, Settings, Space};
//! use std::ops::RangeInclusive;
//!
//! /// A loaf costs 1 to bake and sells for 3.
//! struct Bakery;
//!
//! impl Space for Bakery {
//!     type Element = i32;
//!     fn range(&self, from: &i32, to: &i32) -> RangeInclusive<f64> {
//!         let most = 2.0 * f64::from((to - from).abs());
//!         -most..=most
//!     }
//!     fn moves(&self, _: &i32) -> usize { 2 }
//!     fn neighbour(&self, loaves: &i32, number: usize) -> Option<i32> {
//!         Some(loaves + [1, -1][number]).filter(|loaves| *loaves >= 0)
//!     }
//! }
//!
//! impl Measure for Bakery {
//!     type Problem = i32; // one day's demand
//!     fn gain(&self, from: &i32, to: &i32, demand: &i32) -> Gain {
//!         let profit = |loaves: i32| f64::from(3 * loaves.min(*demand) - loaves);
//!         Gain::exact(profit(*to) - profit(*from))
//!     }
//! }
//!
//! let demands = (0..100_000).map(|day| 1 + day % 10).collect();
//! let mut learner = Learner::new(Bakery, 2, Settings::new(0.05, 0.05)?)?;
//! learner.sample(demands, 1)?;
//!
//! let verdict = learner.verdict();
//! assert_eq!((verdict.outcome, verdict.result), (Outcome::LocalOptimum, 7));
//! assert!(verdict.certificate.gain.low > 3.0);
//! # Ok::<(), palo_core::Error>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | learn from a file or a stream | [`Learner`] |
//! | propose better than greedy climbing does | [`Measure::propose`], [`Learner::suggest`] |
//! | measure in a way that can fail | [`TryMeasure`] |
//! | measure all the moves in one run | [`Measure::move_gains`] |
//! | learn inside a threaded service | [`Live`] |
//! | run the trials yourself, or choose the leaps | [`Climber`] |
//! | test one candidate at a time against a baseline | [`Duels`] |
//! | improve an order | [`order`] |

mod certificate;
mod choices;
mod climber;
mod display;
mod domain;
mod duel;
mod error;
mod gain;
mod greedy;
mod joint;
mod learner;
mod live;
pub mod order;
mod paired_test;
mod score;
mod settings;
mod trace;
mod trial;
mod watcher;

pub use certificate::{Baseline, Certificate, Evidence, GainInterval, Halt, Outcome, Population, Route, Step};
pub use choices::{Choices, DEFAULT_DELTA};
pub use climber::{Climber, Leap, MOST_MOVES, PATIENCE};
pub use domain::{Measure, Space, TryMeasure};
pub use duel::{Duel, Duels};
pub use error::{Cause, Error, Failure};
pub use gain::{Gain, MoveGains};
pub use learner::{Learner, LearnerState, Verdict};
pub use live::{Live, Request};
pub use score::{Score, Scored, Seen, WithScores, climb};
pub use settings::{Method, Settings};
pub use trace::{Attempt, Point, Trace};
pub use trial::{Moves, Report, Trial};
pub use watcher::Watcher;
