//! Terms, a reader, unification, indexed facts and a prover.
