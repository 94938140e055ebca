//! The join between the two papers: PALO's climber moves through sets of assumptions, and certifies the result
//! against the root, the theory that had no examples.

mod intake;
mod measures;
mod outcomes;
mod session;

pub use self::{
    measures::LearnerKind,
    outcomes::improve,
    session::{Fit, Learned, Options, State, learn},
};
