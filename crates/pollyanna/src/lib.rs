//! Heuristics derived from an intractable theory.
