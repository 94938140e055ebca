//! Exact answers from a CNF theory, through learned Horn bounds.
