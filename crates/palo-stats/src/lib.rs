//! Is this mean above that value? Tests and intervals for bounded values that stay true however often one looks.
//!
//! ```
//! use palo_stats::{BettingTest, Budget, Risk};
//!
//! // One test may use half of a 5% risk; the rest is kept for later tests.
//! let mut budget = Budget::new(Risk::new(0.05)?);
//! let mut test = BettingTest::new(0.0, -1.0, budget.take(0.5));
//!
//! // Three wins for every loss.
//! let gains = [1.0, 1.0, -1.0, 1.0].into_iter().cycle();
//! let needed = gains.take_while(|&gain| !test.observe(gain)).count() + 1;
//! assert!(test.passed() && needed < 50);
//! # Ok::<(), palo_stats::InvalidRisk>(())
//! ```
//!
//! This crate knows nothing of search. Its callers check that each value lies in the range that they declared.

mod bets;
mod betting;
mod budget;
pub mod chernoff;
mod excess;
mod forecast;
mod lower_bound;
mod moments;
mod risk;
mod sequence;

pub use betting::BettingTest;
pub use budget::Budget;
pub use excess::Excess;
pub use forecast::values_to_win;
pub use lower_bound::LowerBound;
pub use moments::Moments;
pub use risk::{InvalidRisk, Risk};
pub use sequence::ConfidenceSequence;
