//! Which orders keep a program's meaning, however it is called.
//!
//! Nothing here looks at how queries bind their arguments. A goal is *pure* where it stands if, given only what the
//! goals before it are sure to have bound, it ends, raises no error and has the answers of a fixed relation. Goals
//! that are pure in both of two orders give the same answers in each. Every other goal is a barrier.
//!
//! Reordering pure goals does change the order of their answers, so what comes after them sets a [`Need`].

mod analysis;
mod constraints;
mod goal;
mod kind;
mod movable;
mod order_needs;
mod recursion;
mod steps;
mod vocabulary;
mod whole_program;

pub(crate) use analysis::Analysis;
pub(crate) use goal::{Body, Goal};
pub use movable::LeftAlone;
pub(crate) use movable::{Movable, Prefix, Run, Subject};
pub(crate) use order_needs::{Asks, Holds};
use serde::Serialize;
pub(crate) use vocabulary::{goal_arguments, is_ordinary, is_reserved, lists};

/// Why something may not move. The later in this list, the more it asks of the goals before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// A test or a negation of a variable that may be unbound.
    Unbound,
    /// If-then-else, or `once/1`.
    Condition,
    /// `findall/3` or the like.
    Gathers,
    /// A call of a predicate that has a cut.
    CallsCut,
    /// Recursion that is sure to end.
    Recursion,
    /// Arithmetic or `member/2` that is safe but for what the caller passes in.
    Parameter,
    /// Arithmetic that may raise an error.
    MayRaise,
    /// `member/2` of a list that may have no end.
    OpenList,
    /// A library predicate without side effects, which may still raise an error or go on for ever.
    Library,
    /// Recursion that may not end.
    MayLoop,
    /// A cut.
    Cut,
    /// A goal whose variables a library may have constrained, so that binding one may run other goals.
    Constrained,
    /// A dynamic predicate that may have rules, or that the program or a query fills.
    Dynamic,
    /// A predicate that other files may add to.
    Multifile,
    /// A tabled predicate, a grammar rule, a `=>` rule, a hook, or a predicate that must leave no choice.
    Special,
    /// A predicate that is not what its clauses say, because of a library's directive, a condition or its syntax.
    Unmodelled,
    /// Output, or a change to the database.
    SideEffect,
    /// A predicate that is not in the program, or a goal that is a variable.
    Unknown,
    /// A directive, which takes the first answer.
    Directive,
    /// Something that may call any predicate, or change what a goal means.
    Anything,
    /// The user's wish.
    Kept,
}

/// What must stay the same about the answers of a goal, besides which they are and how often each comes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Need {
    Nothing,
    /// The order in which they first come, so that an error or an endless search comes after the same ones.
    FirstComings,
    /// Their whole sequence.
    Sequence,
}

impl Reason {
    /// What a barrier of this kind asks of the goals before it.
    pub(crate) fn need(self) -> Need {
        match self {
            _ if self >= Self::Cut => Need::Sequence,
            _ if self >= Self::MayRaise => Need::FirstComings,
            _ => Need::Nothing,
        }
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Unbound => "a test of a variable that may be unbound",
            Self::Condition => "an if-then-else or once/1",
            Self::Gathers => "a goal that gathers answers",
            Self::CallsCut => "a predicate with a cut",
            Self::Recursion => "recursion",
            Self::Parameter => "a goal that relies on the caller's number or list",
            Self::MayRaise => "arithmetic that may raise an error",
            Self::Library => "a library predicate that may raise an error or not end",
            Self::MayLoop => "recursion that may not end",
            Self::Cut => "a cut",
            Self::Dynamic => "a dynamic predicate",
            Self::Multifile => "a multifile predicate",
            Self::Special => "a tabled or det predicate, a grammar rule, a => rule or a hook",
            Self::Unmodelled => "a predicate that is not what its clauses say",
            Self::Constrained => "a goal whose variables may be constrained",
            Self::OpenList => "member/2 of a list that may have no end",
            Self::SideEffect => "a side effect",
            Self::Unknown => "an unknown predicate",
            Self::Directive => "a directive",
            Self::Anything => "something that may call or change any predicate",
            Self::Kept => "--keep",
        })
    }
}
