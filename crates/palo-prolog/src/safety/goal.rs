//! The goals of a clause, sorted by what they do.

use palo_logic::{Clause, Term, Var, is_function};

use super::{
    Reason,
    vocabulary::{EFFECTS, LIBRARY, TESTS, lists},
};
use crate::Program;

/// Control that nests deeper than this is not looked into.
const DEEPEST_CONTROL: usize = 64;

#[derive(Debug)]
pub(crate) enum Goal<'p> {
    /// A predicate of the program, by number.
    Call(usize, &'p [Term]),
    Unify(&'p Term, &'p Term),
    /// It succeeds or fails once its arguments are ground.
    Test(&'p Term),
    Is(&'p Term, &'p Term),
    Compare(&'p [Term]),
    /// `member/2`.
    Member(&'p Term, &'p Term),
    All(Vec<Self>),
    Any(Vec<Self>),
    /// With the variables that it shares with the rest of the clause.
    Not(Box<Self>, Vec<Var>),
    If(Box<[Self; 3]>),
    /// `findall/3` and its like, with where the count goes if the answers are only counted.
    Gather(Box<Self>, Option<&'p Term>),
    /// `catch/3`, with its goal and its recovery.
    Catch(Box<[Self; 2]>),
    Cut,
    Opaque(Reason, &'p Term),
}

/// The goals of a clause, each with the variables that it shares with the rest.
#[derive(Debug, Default)]
pub(crate) struct Body<'p> {
    pub goals: Vec<Goal<'p>>,
    pub shared: Vec<Vec<Var>>,
}

struct Sorter<'p> {
    program: &'p Program,
    is_first_release: bool,
    /// How often each variable occurs in the clause.
    occurrences: Vec<u32>,
}

impl<'p> Body<'p> {
    pub fn of(clause: &'p Clause, program: &'p Program, is_first_release: bool) -> Self {
        let mut occurrences = vec![0; clause.variables];
        for term in clause.body.iter().chain([&clause.head]) {
            term.each_var(&mut |var| occurrences[var.index()] += 1);
        }
        let sorter = Sorter { program, is_first_release, occurrences };
        let (goals, shared) = clause.body.iter().map(|goal| (sorter.goal(goal, 0), sorter.shared(goal))).unzip();
        Self { goals, shared }
    }
}

impl<'p> Goal<'p> {
    /// Whether this goal or one inside it is such.
    pub fn has(&self, is_such: impl Fn(&Self) -> bool) -> bool {
        let mut has = false;
        self.each(&mut |goal| has |= is_such(goal));
        has
    }

    /// Visits this goal and each goal inside it.
    pub fn each(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        match self {
            Self::All(goals) | Self::Any(goals) => goals.iter().for_each(|goal| goal.each(visit)),
            Self::If(goals) => goals.iter().for_each(|goal| goal.each(visit)),
            Self::Catch(goals) => goals.iter().for_each(|goal| goal.each(visit)),
            Self::Not(goal, _) | Self::Gather(goal, _) => goal.each(visit),
            _ => {}
        }
    }
}

impl<'p> Sorter<'p> {
    fn goal(&self, term: &'p Term, depth: usize) -> Goal<'p> {
        let Some((name, args)) = self.program.parts(term).filter(|_| depth < DEEPEST_CONTROL) else {
            return Goal::Opaque(if depth < DEEPEST_CONTROL { Reason::Unknown } else { Reason::Anything }, term);
        };
        let Program { predicates, first, .. } = self.program;
        let is_known = |&it: &usize| !self.is_first_release || first.number(&predicates.all[it]).is_some();
        if let Some(predicate) = term.functor().and_then(|functor| predicates.find(functor)).filter(is_known) {
            return Goal::Call(predicate, args);
        }
        let inner = |term| self.goal(term, depth + 1);
        let (truth, falsity) = (|| Goal::All(Vec::new()), || Goal::Any(Vec::new()));
        let branches = |test, then, otherwise| Goal::If(Box::new([test, then, otherwise]));
        let not = |goal, term| Goal::Not(Box::new(goal), self.shared(term));
        match (name, args) {
            ("true", []) => truth(),
            ("fail" | "false", []) => falsity(),
            ("!", []) => Goal::Cut,
            (",", [_, _]) => Goal::All(self.chain(term).into_iter().map(inner).collect()),
            (";" | "|", [either, or]) => match self.program.parts(either) {
                Some(("->" | "*->", [test, then])) => branches(inner(test), inner(then), inner(or)),
                _ => Goal::Any(vec![inner(either), inner(or)]),
            },
            ("->" | "*->", [test, then]) => branches(inner(test), inner(then), falsity()),
            ("once", [goal]) => branches(inner(goal), truth(), falsity()),
            ("ignore", [goal]) => branches(inner(goal), truth(), truth()),
            ("\\+" | "not", [goal]) => not(inner(goal), term),
            ("forall", [each, test]) => not(Goal::All(vec![inner(each), not(inner(test), test)]), term),
            ("aggregate_all", [what, goal, count]) if self.program.parts(what) == Some(("count", &[])) => {
                Goal::Gather(Box::new(inner(goal)), Some(count))
            }
            ("findall" | "aggregate_all" | "bagof" | "setof", [item, goal, _]) => {
                let gather = Goal::Gather(Box::new(inner(self.without_quantifiers(goal))), None);
                let may_raise = (name == "aggregate_all").then_some(Goal::Opaque(Reason::Library, term));
                // Unifying the item with itself does nothing but show that the names in it are passed on.
                Goal::All([Goal::Unify(item, item), gather].into_iter().chain(may_raise).collect())
            }
            ("catch", [goal, _, recovery]) if self.is_first_release => {
                let any = Goal::Any(vec![inner(goal), inner(recovery), truth()]);
                Goal::All(vec![any, Goal::Opaque(Reason::SideEffect, term)])
            }
            ("catch", [goal, _, recovery]) => Goal::Catch(Box::new([inner(goal), inner(recovery)])),
            _ => self.simple_goal(term, name, args),
        }
    }

    fn simple_goal(&self, term: &'p Term, name: &str, args: &'p [Term]) -> Goal<'p> {
        let is_closed = |parts: &[Term]| parts.last() == Some(&Term::Atom(palo_logic::Symbol::NIL));
        match (name, args) {
            ("=", [left, right]) => Goal::Unify(left, right),
            ("is", [result, expression]) if self.is_plain_arithmetic(expression) => Goal::Is(result, expression),
            ("<" | "=<" | ">" | ">=" | "=:=" | "=\\=", [a, b])
                if self.is_plain_arithmetic(a) && self.is_plain_arithmetic(b) =>
            {
                Goal::Compare(args)
            }
            ("is" | "<" | "=<" | ">" | ">=" | "=:=" | "=\\=", [_, _]) => Goal::Opaque(Reason::SideEffect, term),
            ("member", [item, list])
                if !self.is_first_release || matches!(list, Term::List(parts) if is_closed(parts)) =>
            {
                Goal::Member(item, list)
            }
            ("assert" | "asserta" | "assertz", [fact])
                if !self.is_first_release
                    && self.program.parts(fact).is_some_and(|(name, _)| !matches!(name, ":-" | ":")) =>
            {
                Goal::Opaque(Reason::SideEffect, term)
            }
            ("memberchk", [_, Term::List(parts)]) if is_closed(parts) => Goal::Test(term),
            ("format", [.., pattern, _]) if self.may_call_arguments(pattern) => Goal::Opaque(Reason::Unknown, term),
            _ if lists(TESTS, name, args.len()) => Goal::Test(term),
            _ if lists(LIBRARY, name, args.len()) => Goal::Opaque(Reason::Library, term),
            _ if lists(EFFECTS, name, args.len()) => Goal::Opaque(Reason::SideEffect, term),
            _ => Goal::Opaque(Reason::Unknown, term),
        }
    }

    /// Whether a pattern for `format/2` may have `~@`, which runs a goal.
    fn may_call_arguments(&self, pattern: &Term) -> bool {
        let (Term::Atom(text) | Term::Text(text)) = pattern else { return true };
        self.program.name(*text).contains("~@")
    }

    /// Whether an expression has no function, such as `random/1`, that may give another value each time.
    fn is_plain_arithmetic(&self, expression: &Term) -> bool {
        self.program.parts(expression).is_none_or(|(name, args)| {
            is_function(name, args.len() as u32) && args.iter().all(|arg| self.is_plain_arithmetic(arg))
        })
    }

    /// The operands of a chain of one operator that groups to the right.
    fn chain(&self, term: &'p Term) -> Vec<&'p Term> {
        let mut operands = vec![term];
        while let Some(rest) = operands.pop_if(|last| last.functor() == term.functor()) {
            operands.extend(rest.args());
        }
        operands
    }

    fn without_quantifiers(&self, mut goal: &'p Term) -> &'p Term {
        while let Some(("^", [_, inner])) = self.program.parts(goal) {
            goal = inner;
        }
        goal
    }

    fn shared(&self, term: &Term) -> Vec<Var> {
        let mut inside = Vec::new();
        term.each_var(&mut |var| inside.push(var));
        inside.sort_unstable();
        let is_shared = |run: &&[Var]| (run.len() as u32) < self.occurrences[run[0].index()];
        inside.chunk_by(PartialEq::eq).filter(is_shared).map(|run| run[0]).collect()
    }
}
