//! The stated limits, past which work is refused instead of running on.

/// The most variables that one statement or query may have.
pub const MOST_VARIABLES: usize = 64;
/// The deepest that function symbols may nest in a term.
pub const MOST_DEPTH: u32 = 64;
/// Terms are built this deep, unless the theory states another depth or a deeper term is written.
pub const DEFAULT_DEPTH: u32 = 3;
/// The most numbers and compound terms that one query may make.
pub const MOST_TERMS: u32 = 1_000_000;
/// How many individuals without names there are, beside those that the theory and the query name.
pub const UNNAMED: u32 = 2;
/// The most steps that grounding one query, or checking the facts, may take: each tries one instance of a clause.
pub const MOST_STEPS: u64 = 10_000_000;
/// A theory is allowed this many more steps for each of its statements.
pub const STEPS_PER_STATEMENT: u64 = 32;
/// The most literals that the solver may be handed, over all its calls, to decide one ground query.
pub const MOST_EFFORT: u64 = 300_000_000;

/// What kept a query from being answered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// Too many instances of the clauses bear on it.
    #[error("grounding takes more than the limit of {0} steps")]
    Grounding(u64),
    /// The defaults that bear on it can be chosen in too many ways.
    #[error("the defaults conflict in too many ways: choosing among them passed the limit of {MOST_EFFORT} literals")]
    Search,
    /// Its function symbols or its arithmetic make too many terms.
    #[error("this needs more than the limit of {MOST_TERMS} terms; bound what counts upward, or lower the depth")]
    Terms,
    /// A comparison or a calculation has no result.
    #[error("{0}")]
    Arithmetic(String),
    /// The facts that it is given cannot all be true.
    #[error("what is given contradicts itself, or the theory's facts or constraints")]
    GivenClash,
    /// The theory's facts cannot all be true of its numbers and terms.
    #[error("the theory's facts or constraints contradict each other for a number or a term that this query needs")]
    FactsClash,
}
