//! What recursive predicates bind, and whether they are sure to end.
//!
//! Recursion is a barrier either way. If it ends, the goals before it may give their answers in any order.

use std::ops::ControlFlow;

use foldhash::HashMap;
use palo_core::order::Orderings;
use palo_logic::{Answer, Ending, Query, Term};

use super::{Analysis, Goal, Reason, analysis::Summary, kind::Kind};

/// The inferences allowed for listing the steps of a recursion.
const EFFORT: u64 = 1 << 22;

impl Analysis<'_> {
    /// Supposes that the predicates bind everything, and withdraws what their clauses do not bear out. What is left
    /// holds of every answer, by induction on the depth of its proof.
    pub(super) fn summarise_recursion(&mut self, group: &[usize]) {
        let arity = |predicate: usize| self.program.predicates.all[predicate].functor.arity as usize;
        let ends = matches!(*group, [only] if (0..arity(only)).any(|arg| self.descends(only, arg)));
        for &predicate in group {
            let impurity = Some(if ends { Reason::Recursion } else { Reason::MayLoop });
            self.summaries[predicate] = Summary { impurity, results: vec![Kind::Ground; arity(predicate)] };
            self.is_recursive[predicate] = true;
        }
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            for &predicate in group.iter().chain(group.iter().rev()) {
                let (found, supposed) = (self.summarise(predicate, &[], 0), &self.summaries[predicate]);
                let results = supposed.results.iter().zip(found.results).map(|(old, new)| old.or(new)).collect();
                let summary = Summary { impurity: supposed.impurity.max(found.impurity), results };
                is_settled &= summary == *supposed;
                self.summaries[predicate] = summary;
            }
        }
    }

    /// Whether each recursive call takes this argument one step along relations that together have no cycle. Those
    /// relations are finite, so every chain of such calls ends.
    fn descends(&self, predicate: usize, arg: usize) -> bool {
        let mut steps = Vec::new();
        for clause in &self.program.predicates.all[predicate].clauses {
            let (Some(body), clause) = (self.bodies.get(clause), &self.program.clauses[*clause]) else { continue };
            for (place, goal) in body.goals.iter().enumerate() {
                let mut targets = Vec::new();
                goal.each(&mut |goal| match goal {
                    Goal::Call(callee, args) if *callee == predicate => targets.push(&args[arg]),
                    _ => {}
                });
                for to in targets {
                    let ends = [&clause.head.args()[arg], to];
                    let is_step = |&earlier: &usize| self.is_step(&body.goals[earlier], predicate, ends);
                    let Some(step) = (0..place).find(is_step) else { return false };
                    steps.push((&clause.body[step], ends));
                }
            }
        }
        self.have_no_cycle(&steps)
    }

    /// Whether a goal is a pure and lasting relation that binds both of `ends`, which are variables.
    fn is_step(&self, goal: &Goal<'_>, caller: usize, ends: [&Term; 2]) -> bool {
        let Goal::Call(callee, args) = goal else { return false };
        let Summary { impurity, results } = &self.summaries[*callee];
        let binds = |end: &Term| args.iter().zip(results).any(|(arg, kind)| arg == end && kind.is_ground());
        *callee != caller
            && !self.is_changeable[*callee]
            && impurity.is_none()
            && ends.iter().all(|end| matches!(end, Term::Var(_)) && binds(end))
    }

    fn have_no_cycle(&self, steps: &[(&Term, [&Term; 2])]) -> bool {
        let (prover, mut nodes, mut edges) = (&self.program.prover, HashMap::default(), Vec::new());
        let list_edges = |(goal, ends): &(&Term, [&Term; 2])| {
            let mut add_edge = |answer: Answer<'_>| {
                let Some(values) = answer.values() else { return ControlFlow::Break(()) };
                let mut edge = Vec::new();
                for end in ends {
                    end.each_var(&mut |var| {
                        let next = nodes.len();
                        edge.push(*nodes.entry(values[var.index()].clone()).or_insert(next));
                    });
                }
                edges.push((edge[0], edge[1]));
                ControlFlow::Continue(())
            };
            let query = Query::new(goal, prover.symbols(), prover);
            prover.machine().run(&query, prover.as_written(), EFFORT, &mut add_edge).ending == Ending::Exhausted
        };
        steps.iter().all(list_edges) && Orderings::new(nodes.len()).with_precedence(edges).is_ok()
    }
}
