//! Whether a goal is pure where it stands, and what it binds.

use std::sync::{PoisonError, RwLock};

use foldhash::HashMap;
use palo_logic::{Clause, Prover, Query, Symbol, Symbols, Term};
use petgraph::{Direction::Incoming, algo::kosaraju_scc, graph::DiGraph};

use super::{
    Body, Goal, Reason, constraints,
    kind::{Bounds, Kind},
};
use crate::{
    Program,
    program::{Mutability, Predicate, Spot},
};

/// A call that is impure in general is looked into again with what its caller has bound, down to this depth.
const DEEPEST_CALL: usize = 6;

#[derive(Debug)]
pub(crate) struct Analysis<'p> {
    pub program: &'p Program,
    /// Whether it follows the rules of release 0.1.0, which are not safe by themselves.
    pub is_first_release: bool,
    /// The body of each clause that has one.
    pub bodies: HashMap<usize, Body<'p>>,
    /// The predicates in groups that call each other, each group after those that it calls.
    pub groups: Vec<Vec<usize>>,
    pub is_recursive: Vec<bool>,
    pub(super) callers: Vec<Vec<usize>>,
    /// Whether each predicate reaches dynamic facts, a goal that may leave a constraint, and `member/2`.
    pub(super) is_changeable: Vec<bool>,
    pub(super) may_constrain: Vec<bool>,
    pub(super) has_member: Vec<bool>,
    /// What holds of each predicate, whatever its arguments.
    pub(super) summaries: Vec<Summary>,
    in_context: RwLock<HashMap<CallPattern, Summary>>,
}

/// A predicate, the kinds of its arguments, and the depth of the call.
type CallPattern = (usize, Vec<Kind>, usize);

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Summary {
    pub impurity: Option<Reason>,
    /// What each argument is once a call has succeeded.
    pub results: Vec<Kind>,
}

/// Why a goal is not pure. A cut is kept apart, since it reaches no further than its clause.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Impurity {
    impurity: Option<Reason>,
    cuts: bool,
}

impl Impurity {
    fn of(impurity: Option<Reason>) -> Self {
        Self { impurity, cuts: false }
    }

    fn and(self, other: Self) -> Self {
        Self { impurity: self.impurity.max(other.impurity), cuts: self.cuts || other.cuts }
    }

    /// As the other goals of the clause see it.
    pub fn barrier(self) -> Option<Reason> {
        self.impurity.max(self.cuts.then_some(Reason::Cut))
    }

    pub fn cannot_raise(self) -> bool {
        self.impurity < Some(Reason::Parameter)
    }

    /// As it is seen from beyond the reach of its cuts.
    fn enclosed(self, least: Option<Reason>) -> Self {
        Self::of(self.impurity.max(least).max(self.cuts.then_some(Reason::CallsCut)))
    }
}

impl<'p> Analysis<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self::under(program, false)
    }

    pub fn under(program: &'p Program, is_first_release: bool) -> Self {
        let predicates = &program.predicates.all;
        let (mut bodies, mut calls) = (HashMap::default(), DiGraph::<(), ()>::new());
        let nodes: Vec<_> = predicates.iter().map(|_| calls.add_node(())).collect();
        for (predicate, &caller) in predicates.iter().zip(&nodes).filter(|(predicate, _)| predicate.has_rules) {
            for &clause in predicate.clauses.iter().filter(|&&clause| !program.clauses[clause].body.is_empty()) {
                let read = program.first_clause(clause).filter(|_| is_first_release);
                let body = Body::of(read.unwrap_or(&program.clauses[clause]), program, is_first_release);
                let mut link = |goal: &Goal<'_>| {
                    if let Goal::Call(callee, _) = goal
                        && (read.is_some() || !is_first_release)
                    {
                        calls.add_edge(caller, nodes[*callee], ());
                    }
                };
                body.goals.iter().for_each(|goal| goal.each(&mut link));
                bodies.insert(clause, body);
            }
        }
        let groups = kosaraju_scc(&calls).into_iter().map(|group| group.iter().map(|node| node.index()).collect());
        let (is_recursive, in_context) = (vec![false; nodes.len()], RwLock::default());
        let summaries = vec![Summary { impurity: None, results: Vec::new() }; nodes.len()];
        let callers = |&node| calls.neighbors_directed(node, Incoming).map(|caller| caller.index()).collect();
        let (groups, callers) = (groups.collect(), nodes.iter().map(callers).collect());
        let (is_changeable, may_constrain, has_member) = Default::default();
        let mut analysis = Self {
            program,
            is_first_release,
            bodies,
            groups,
            is_recursive,
            callers,
            is_changeable,
            may_constrain,
            has_member,
            summaries,
            in_context,
        };
        analysis.is_changeable = analysis.reaching(|it| it.mutability != Mutability::Static, |_| false);
        let has_hidden_rules = |it: &Predicate| {
            it.declared.is_some_and(|(reason, _)| matches!(reason, Reason::Multifile | Reason::Unmodelled))
        };
        analysis.may_constrain = analysis.reaching(has_hidden_rules, |goal| constraints::is_source(goal, program));
        analysis.has_member =
            analysis.reaching(|_| false, |goal| !is_first_release && matches!(goal, Goal::Member(..)));
        for group in analysis.groups.clone() {
            if group.len() > 1 || calls.contains_edge(nodes[group[0]], nodes[group[0]]) {
                analysis.summarise_recursion(&group);
            } else {
                analysis.summaries[group[0]] = analysis.summarise(group[0], &[], 0);
            }
        }
        analysis
    }

    /// The prover that counts inferences under these rules.
    pub fn prover(&self) -> &'p Prover {
        if self.is_first_release { self.program.first_prover() } else { &self.program.prover }
    }

    /// A goal, compiled for that prover.
    pub fn query(&self, goal: &Term, symbols: &Symbols) -> Query {
        if !self.is_first_release {
            return Query::new(goal, symbols, self.prover());
        }
        let mut goal = goal.clone();
        self.program.first_goal(&mut goal);
        Query::new(&goal, symbols, self.prover())
    }

    /// A clause, unless these rules do not see it.
    pub(super) fn clause(&self, number: usize) -> Option<&'p Clause> {
        if self.is_first_release { self.program.first_clause(number) } else { Some(&self.program.clauses[number]) }
    }

    /// Why a predicate is a barrier whatever its clauses are, and where that is said.
    pub(super) fn declared(&self, predicate: &Predicate) -> Option<(Reason, Spot)> {
        predicate.declared.or_else(|| self.program.first.dynamic(predicate).filter(|_| self.is_first_release))
    }

    /// Whether each predicate is one of some, has one of some goals, or leads to one that does.
    fn reaching(&self, is_one: impl Fn(&Predicate) -> bool, is_goal: impl Fn(&Goal<'_>) -> bool) -> Vec<bool> {
        let all = &self.program.predicates.all;
        let has_goal = |predicate: &Predicate| {
            let rules = predicate.clauses.iter().take_while(|_| predicate.has_rules);
            rules
                .filter_map(|clause| self.bodies.get(clause))
                .flat_map(|body| &body.goals)
                .any(|goal| goal.has(&is_goal))
        };
        let mut pending: Vec<_> = (0..all.len()).filter(|&it| is_one(&all[it]) || has_goal(&all[it])).collect();
        let mut reaches = vec![false; all.len()];
        while let Some(predicate) = pending.pop() {
            if !std::mem::replace(&mut reaches[predicate], true) {
                pending.extend(&self.callers[predicate]);
            }
        }
        reaches
    }

    /// What a predicate does when its first arguments are of these kinds, and nothing is known of the rest.
    pub(super) fn summarise(&self, predicate: usize, args: &[Kind], depth: usize) -> Summary {
        let predicate = &self.program.predicates.all[predicate];
        // Facts that are asserted may hold anything. No goal changes them during a run of pure goals, or on the way back
        // into one: that would be a side effect, before which all keeps its order.
        let declared = self.declared(predicate);
        if declared.is_some() || predicate.mutability == Mutability::Written {
            return Summary { impurity: declared.map(|(reason, _)| reason), results: Vec::new() };
        }
        let mut summary = Summary { impurity: None, results: Vec::new() };
        for &number in &predicate.clauses {
            let clause = &self.program.clauses[number];
            let mut kinds = vec![Kind::Unknown; clause.variables];
            args.iter().zip(clause.head.args()).for_each(|(kind, arg)| kind.learn(arg, &mut kinds));
            if !clause.body.is_empty() {
                let conduct = self.follow_all(&self.bodies[&number].goals, &mut kinds, depth);
                summary.impurity = conduct.enclosed(summary.impurity).impurity;
            }
            let results = clause.head.args().iter().map(|arg| Kind::of(arg, &kinds, self.program));
            if summary.results.is_empty() {
                summary.results.extend(results);
            } else {
                summary.results.iter_mut().zip(results).for_each(|(all, this)| *all = all.or(this));
            }
        }
        if predicate.mutability == Mutability::Unwritten {
            summary.results.iter_mut().for_each(|kind| *kind = kind.widened());
        }
        summary
    }

    fn follow_all(&self, goals: &[Goal<'_>], kinds: &mut [Kind], depth: usize) -> Impurity {
        goals.iter().fold(Impurity::default(), |conduct, goal| conduct.and(self.follow(goal, kinds, depth)))
    }

    /// How a goal behaves given `kinds`, which become what is sure once it has succeeded.
    pub(super) fn follow(&self, goal: &Goal<'_>, kinds: &mut [Kind], depth: usize) -> Impurity {
        let program = self.program;
        let unless = |is_pure: bool, reason| Impurity::of((!is_pure).then_some(reason));
        match goal {
            Goal::Call(predicate, args) => Impurity::of(self.call(*predicate, args, kinds, depth)),
            Goal::Unify(left, right) => {
                Kind::of(left, kinds, program).learn(right, kinds);
                Kind::of(right, kinds, program).learn(left, kinds);
                Impurity::default()
            }
            Goal::Test(test) => {
                let is_ground = Kind::of(test, kinds, program).is_ground();
                if let Some((name @ ("number" | "integer"), [arg])) = program.parts(test) {
                    Kind::number(f64::INFINITY, name == "integer").learn(arg, kinds);
                }
                unless(is_ground, Reason::Unbound)
            }
            Goal::Is(result, expression) => {
                let bounds = Bounds::of(expression, kinds, program);
                Kind::Ground.learn(expression, kinds);
                bounds.map_or(Kind::number(f64::INFINITY, false), Kind::Number).learn(result, kinds);
                unless(bounds.is_some(), Reason::MayRaise)
            }
            Goal::Compare(sides) => {
                let is_safe = sides.iter().all(|side| Bounds::of(side, kinds, program).is_some());
                sides.iter().for_each(|side| Kind::Ground.learn(side, kinds));
                unless(is_safe, Reason::MayRaise)
            }
            Goal::Member(item, list @ Term::List(parts)) if parts.last() == Some(&Term::Atom(Symbol::NIL)) => {
                let items = list.args().iter().rev().skip(1).map(|item| Kind::of(item, kinds, program));
                items.reduce(Kind::or).unwrap_or(Kind::Unknown).learn(item, kinds);
                unless(!self.is_first_release, Reason::Recursion)
            }
            Goal::Member(item, list) => {
                let is_ground = Kind::of(list, kinds, program).is_ground();
                if is_ground { Kind::Ground } else { Kind::Unknown }.learn(item, kinds);
                unless(is_ground, Reason::OpenList)
            }
            Goal::Catch(parts) => {
                let mut after = kinds.to_vec();
                let conduct = self.follow(&parts[0], &mut after, depth).enclosed(None);
                if conduct.cannot_raise() {
                    kinds.copy_from_slice(&after);
                    return conduct;
                }
                conduct.and(self.follow(&parts[1], &mut kinds.to_vec(), depth)).enclosed(Some(Reason::SideEffect))
            }
            Goal::All(goals) => self.follow_all(goals, kinds, depth),
            Goal::Any(goals) => either(goals, kinds, |goal, kinds| self.follow(goal, kinds, depth)),
            Goal::Not(goal, shared) => {
                let is_ground = shared.iter().all(|var| kinds[var.index()].is_ground());
                self.follow(goal, &mut kinds.to_vec(), depth).enclosed(None).and(unless(is_ground, Reason::Unbound))
            }
            Goal::If(parts) => either([true, false], kinds, |holds, kinds| {
                let [test, then, otherwise] = &**parts;
                let test = if holds { self.follow(test, kinds, depth) } else { Impurity::default() };
                test.enclosed(Some(Reason::Condition)).and(self.follow(
                    if holds { then } else { otherwise },
                    kinds,
                    depth,
                ))
            }),
            Goal::Gather(goal, count) => {
                let conduct = self.follow(goal, &mut kinds.to_vec(), depth).enclosed(Some(Reason::Gathers));
                count.iter().for_each(|count| Kind::number(u64::MAX as f64, true).learn(count, kinds));
                conduct
            }
            Goal::Cut => Impurity { impurity: None, cuts: true },
            Goal::Opaque(reason, _) => Impurity::of(Some(*reason)),
        }
    }

    fn call(&self, predicate: usize, args: &[Term], kinds: &mut [Kind], depth: usize) -> Option<Reason> {
        let (general, particular);
        general = &self.summaries[predicate];
        let summary = if general.impurity.is_none() || self.is_recursive[predicate] || depth == DEEPEST_CALL {
            general
        } else {
            let context = (predicate, args.iter().map(|arg| Kind::of(arg, kinds, self.program)).collect(), depth);
            let known = self.in_context.read().unwrap_or_else(PoisonError::into_inner).get(&context).cloned();
            particular = known.unwrap_or_else(|| {
                let summary = self.summarise(predicate, &context.1, depth + 1);
                self.in_context.write().unwrap_or_else(PoisonError::into_inner).insert(context, summary.clone());
                summary
            });
            &particular
        };
        summary.results.iter().zip(args).for_each(|(kind, arg)| kind.learn(arg, kinds));
        summary.impurity
    }
}

/// Follows each branch from `kinds`, and leaves there what is sure after any of them.
fn either<B>(
    branches: impl IntoIterator<Item = B>,
    kinds: &mut [Kind],
    follow: impl Fn(B, &mut [Kind]) -> Impurity,
) -> Impurity {
    let (before, mut conduct) = (kinds.to_vec(), Impurity::default());
    for (number, branch) in branches.into_iter().enumerate() {
        let mut after = before.clone();
        conduct = conduct.and(follow(branch, &mut after));
        kinds.iter_mut().zip(after).for_each(|(all, this)| *all = if number == 0 { this } else { all.or(this) });
    }
    conduct
}
