//! Literals, unit propagation, and a SAT solver behind a small trait.
//!
//! ```
//! use palo_sat::{Hybrid, Solver, Var};
//!
//! let [penguin, bird, flies, hungry] = [0, 1, 2, 3].map(|index| Var::new(index).positive());
//! let mut solver = Hybrid::default();
//! solver.add_clause(&[!penguin, bird]);
//! solver.add_clause(&[!penguin, !flies]);
//!
//! assert!(solver.solve(&[penguin]) && solver.holds(bird));
//! assert_eq!(solver.minimal_core(&[], &[hungry, penguin, bird, flies]), Some(vec![penguin, flies]));
//! ```
//!
//! [`Propagator`] draws the consequences that need no search. [`Varisat`] searches. [`Hybrid`] asks the second only
//! where the first cannot decide, and can be cleared and filled again without allocating.

mod cnf;
mod detached;
mod hybrid;
mod lit;
mod propagator;
mod solver;

pub use cnf::Cnf;
pub use detached::Detached;
pub use hybrid::Hybrid;
pub use lit::{Lit, Var};
pub use propagator::{Choice, Mark, Propagator};
pub use solver::{Solver, Varisat};
