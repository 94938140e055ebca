//! The stated limits, past which work is refused instead of running on.

/// The most variables that one statement or query may have.
pub const MOST_VARIABLES: usize = 64;
/// The most steps that grounding one query, or checking the facts, may take: each tries one instance of a clause.
pub const MOST_STEPS: u64 = 10_000_000;
/// A theory is allowed this many more steps for each of its statements.
pub const STEPS_PER_STATEMENT: u64 = 32;
/// The most literals that the solver may be handed, over all its calls, to decide one ground query.
pub const MOST_EFFORT: u64 = 300_000_000;

/// A limit that a query ran into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    /// Too many instances of the clauses bear on it.
    #[error("grounding takes more than the limit of {0} steps")]
    Grounding(u64),
    /// The defaults that bear on it can be chosen in too many ways.
    #[error("the defaults conflict in too many ways: choosing among them passed the limit of {MOST_EFFORT} literals")]
    Search,
}
