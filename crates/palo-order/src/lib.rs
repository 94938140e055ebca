//! The order of tests or solvers that reaches an answer soonest.
