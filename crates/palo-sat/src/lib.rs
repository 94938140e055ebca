//! Literals, unit propagation and a SAT solver behind a small trait.
