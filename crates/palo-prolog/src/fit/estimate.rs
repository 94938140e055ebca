//! A first guess at the best order, from how many facts there are and how many values each argument takes.

use std::{collections::BTreeMap, hash::BuildHasher};

use foldhash::{HashMap, HashSet, fast::FixedState};
use palo_core::order::Order;
use palo_logic::{Clause, Term};

use crate::{
    plan::{Plan, Plans},
    safety::{Body, Goal, Prefix},
};

/// How many beginnings of an order are kept at each length.
const BEAM: usize = 12;
/// Calls below this depth, and recursive ones, are not looked into.
const DEEPEST: usize = 10;
const UNEXAMINED: Estimate = Estimate { cost: 20.0, answers: 2.0 };
/// Keeps products finite.
const VAST: f64 = 1e30;

/// Which of a call's first 64 arguments are bound, as bits.
type Mode = u64;

/// The inferences and the answers of some calls.
#[derive(Clone, Copy, Debug, Default)]
struct Estimate {
    cost: f64,
    answers: f64,
}

/// The calls of a clause in one mode, part of the way through its body.
#[derive(Clone, Debug)]
struct CallGroup {
    is_bound: Vec<bool>,
    so_far: Estimate,
}

struct Estimator<'a> {
    plans: &'a Plans<'a>,
    known: HashMap<(usize, Mode), Estimate>,
    /// How many different values the facts of each predicate have in each argument.
    values: HashMap<(usize, usize), f64>,
    depth: usize,
    /// How often each predicate is called in each mode, by the clauses whose order is settled.
    calls: Vec<BTreeMap<Mode, f64>>,
    orders: Vec<Order>,
}

/// Settles each clause's order for the modes in which its callers, whose order is settled before, call it.
pub(super) fn plan<'q>(plans: &Plans<'_>, queries: impl Iterator<Item = (&'q Term, f64)>) -> Plan {
    let program = plans.analysis.program;
    let (calls, orders) = (vec![BTreeMap::new(); program.predicates.all.len()], plans.as_written.orders().to_vec());
    let mut estimator =
        Estimator { plans, known: HashMap::default(), values: HashMap::default(), depth: 0, calls, orders };
    for (query, count) in queries {
        let query = crate::queries::as_clause(query.clone());
        let mut group = CallGroup::entering(&query, 0, count);
        estimator.pass(&Body::of(&query, program, false).goals[0], &mut group, true);
    }
    for &predicate in plans.analysis.groups.iter().rev().flatten() {
        let modes = std::mem::take(&mut estimator.calls[predicate]);
        let rules = program.predicates.all[predicate].clauses.iter().take_while(|_| !modes.is_empty());
        for &clause in rules.filter(|&&clause| !program.clauses[clause].body.is_empty()) {
            let groups = modes.iter().map(|(&mode, &count)| CallGroup::entering(&program.clauses[clause], mode, count));
            estimator.through(clause, groups.collect(), true);
        }
    }
    Plan::new(estimator.orders)
}

impl Estimator<'_> {
    /// Takes the groups through a clause in its best order, which it keeps if that is to be `settled`.
    fn through(&mut self, clause: usize, mut groups: Vec<CallGroup>, settled: bool) -> Vec<CallGroup> {
        let (plans, mut done) = (self.plans, 0);
        let goals = &plans.analysis.bodies[&clause].goals;
        let pass = |this: &mut Self, groups: &mut [CallGroup], goal: usize| {
            groups.iter_mut().for_each(|group| this.pass(&goals[goal], group, settled));
        };
        for run in plans.goal_runs(clause) {
            let items = plans.runs()[run].items.clone();
            (done..items.start).for_each(|goal| pass(self, &mut groups, goal));
            let order = self.best_order(run, &goals[items.clone()], &groups);
            order.kept().iter().for_each(|item| pass(self, &mut groups, items.start + item));
            if settled {
                self.orders[run] = order;
            }
            done = items.end;
        }
        (done..goals.len()).for_each(|goal| pass(self, &mut groups, goal));
        groups
    }

    fn best_order(&mut self, number: usize, goals: &[Goal<'_>], groups: &[CallGroup]) -> Order {
        let (plans, run) = (self.plans, &self.plans.runs()[number]);
        let mut beam: Vec<(Vec<usize>, Prefix, Vec<CallGroup>)> = vec![(Vec::new(), run.start(), groups.to_vec())];
        for _ in goals {
            let mut longer = Vec::new();
            for (items, prefix, groups) in &beam {
                for item in (0..goals.len()).filter(|item| !items.contains(item)) {
                    let (mut prefix, mut groups) = (prefix.clone(), groups.clone());
                    if run.extend(&mut prefix, item, &plans.analysis) {
                        groups.iter_mut().for_each(|group| self.pass(&goals[item], group, false));
                        longer.push(([items.as_slice(), &[item]].concat(), prefix, groups));
                    }
                }
            }
            // Each answer so far will cost at least one more inference.
            let outlook =
                |groups: &[CallGroup]| groups.iter().map(|group| group.so_far.cost + group.so_far.answers).sum::<f64>();
            longer.sort_by(|a, b| outlook(&a.2).total_cmp(&outlook(&b.2)));
            let mut sets = HashSet::default();
            beam = longer.into_iter().filter(|(_, prefix, _)| sets.insert(prefix.placed)).take(BEAM).collect();
        }
        run.orderings.arrange(beam.into_iter().next().map(|(items, ..)| items).unwrap_or_default())
    }

    /// Takes a group through one goal. If the order is `settled`, its calls are counted.
    fn pass(&mut self, goal: &Goal<'_>, group: &mut CallGroup, settled: bool) {
        let (cost, answers) = match goal {
            Goal::Call(predicate, args) => {
                let mode = (0..64).zip(*args).map(|(place, arg)| u64::from(group.has_bound(arg)) << place).sum();
                if settled {
                    *self.calls[*predicate].entry(mode).or_default() += group.so_far.answers;
                }
                args.iter().for_each(|arg| group.bind(arg));
                let Estimate { cost, answers } = self.call(*predicate, mode);
                (cost, answers)
            }
            Goal::Unify(left, right) => {
                let bound = [left, right].map(|side| group.has_bound(side));
                [left, right].into_iter().filter(|_| bound.contains(&true)).for_each(|side| group.bind(side));
                // Giving a variable its constant early never loses, so testing for it late must not seem to gain.
                let is_test = bound == [true; 2] && !left.is_ground() && !right.is_ground();
                (1.0, if is_test { 0.1 } else { 1.0 })
            }
            Goal::Member(item, list) => {
                let items = if let Term::List(parts) = list { parts.len() as f64 - 1.0 } else { UNEXAMINED.answers };
                let answers = if group.has_bound(item) { 0.3 } else { items };
                group.bind(item);
                (1.0 + items, answers)
            }
            Goal::Is(result, _) => {
                group.bind(result);
                (1.0, 1.0)
            }
            Goal::All(goals) => return goals.iter().for_each(|goal| self.pass(goal, group, settled)),
            Goal::Catch(parts) => return self.pass(&parts[0], group, settled),
            Goal::If(parts) => return parts[..2].iter().for_each(|goal| self.pass(goal, group, settled)),
            Goal::Any(goals) => {
                let before =
                    CallGroup { is_bound: group.is_bound.clone(), so_far: Estimate { cost: 0.0, ..group.so_far } };
                group.so_far.answers = 0.0;
                for goal in goals {
                    let mut branch = before.clone();
                    self.pass(goal, &mut branch, settled);
                    *group = CallGroup { is_bound: branch.is_bound, so_far: group.so_far.plus(branch.so_far) };
                }
                return;
            }
            Goal::Not(goal, _) | Goal::Gather(goal, _) => {
                let mut inside = group.clone();
                self.pass(goal, &mut inside, settled);
                group.so_far.cost = inside.so_far.cost;
                (0.0, 0.7)
            }
            Goal::Test(_) | Goal::Compare(_) => (1.0, 0.6),
            Goal::Cut | Goal::Opaque(..) => (1.0, 1.0),
        };
        let calls = group.so_far.answers;
        group.so_far = Estimate { cost: group.so_far.cost + calls * cost, answers: (calls * answers).min(VAST) };
    }

    /// What one call yields, if each clause has its best order for this mode.
    fn call(&mut self, number: usize, mode: Mode) -> Estimate {
        let analysis = &self.plans.analysis;
        if let Some(known) = self.known.get(&(number, mode)) {
            return *known;
        } else if analysis.is_recursive[number] || self.depth == DEEPEST {
            return UNEXAMINED;
        }
        let (program, mut facts, mut total) = (analysis.program, Vec::new(), Estimate { cost: 1.0, answers: 0.0 });
        self.depth += 1;
        for &place in &program.predicates.all[number].clauses {
            match &program.clauses[place] {
                Clause { head, body, .. } if body.is_empty() => facts.push(head.args()),
                rule => {
                    total = total.plus(self.through(place, vec![CallGroup::entering(rule, mode, 1.0)], false)[0].so_far)
                }
            }
        }
        self.depth -= 1;
        // A value that is looked up is taken to be one that its argument has, whatever the others are.
        let values = |arg: usize| {
            *self.values.entry((number, arg)).or_insert_with(|| {
                let mut hashes: Vec<u64> =
                    facts.iter().map(|args| FixedState::default().hash_one(&args[arg])).collect();
                hashes.sort_unstable();
                hashes.chunk_by(|a, b| a == b).count().max(1) as f64
            })
        };
        let matches = facts.len() as f64 / (0..64).filter(|arg| mode >> arg & 1 == 1).map(values).product::<f64>();
        total = total.plus(Estimate { cost: (matches - 1.0).max(0.0), answers: matches });
        self.known.insert((number, mode), total);
        total
    }
}

impl Estimate {
    fn plus(self, other: Self) -> Self {
        Self { cost: (self.cost + other.cost).min(VAST), answers: (self.answers + other.answers).min(VAST) }
    }
}

impl CallGroup {
    fn entering(clause: &Clause, mode: Mode, calls: f64) -> Self {
        let mut group =
            Self { is_bound: vec![false; clause.variables], so_far: Estimate { cost: 0.0, answers: calls } };
        (0..64)
            .zip(clause.head.args())
            .filter(|(place, _)| mode >> place & 1 == 1)
            .for_each(|(_, arg)| group.bind(arg));
        group
    }

    fn has_bound(&self, term: &Term) -> bool {
        let mut is_bound = true;
        term.each_var(&mut |var| is_bound &= self.is_bound[var.index()]);
        is_bound
    }

    fn bind(&mut self, term: &Term) {
        term.each_var(&mut |var| self.is_bound[var.index()] = true);
    }
}
