//! A program as an inference graph: goals reduce to clauses, clauses to their goals, and facts are retrieved.

use std::collections::VecDeque;

use foldhash::HashSet;
use infgraph::{Builder, Graph, NodeId};

use crate::{
    measure::{Problem, Reordering},
    plan::Plan,
    queries::as_clause,
    safety::{Body, Goal},
};

/// The graph is a tree, so a predicate's clauses are drawn only under its first call. Each arc is one inference.
pub(crate) fn graph(measure: &Reordering<'_>, plan: &Plan, problems: &[Problem]) -> Graph {
    let (analysis, edits) = (&measure.plans.analysis, measure.plans.edits(plan));
    let (program, mut builder) = (analysis.program, Builder::new("?-"));
    let (mut drawn, mut waiting) = (HashSet::default(), VecDeque::new());
    let mut add_calls =
        |builder: &mut Builder, waiting: &mut VecDeque<_>, goal: &Goal<'_>, name: Option<&str>, from: NodeId| {
            let mut has_added = false;
            goal.each(&mut |goal| match goal {
                Goal::Call(callee, _) if program.predicates.all[*callee].has_rules && drawn.insert(*callee) => {
                    let indicator = program.indicator(*callee);
                    let node = builder.goal(&indicator);
                    builder.reduction(name.unwrap_or(&format!("?- {indicator}")), from, node, 1.0);
                    waiting.push_back((*callee, node));
                    has_added = true;
                }
                _ => {}
            });
            has_added
        };
    for problem in problems {
        let (query, root) = (as_clause(measure.query(problem).0.clone()), builder.root());
        add_calls(&mut builder, &mut waiting, &Body::of(&query, program, false).goals[0], None, root);
    }
    while let Some((predicate, node)) = waiting.pop_front() {
        let clauses = &program.predicates.all[predicate].clauses;
        let in_order: Vec<usize> = clauses.iter().map(|place| *edits.clauses.get(place).unwrap_or(place)).collect();
        let is_fact = |clause: &usize| program.clauses[*clause].body.is_empty();
        for run in in_order.chunk_by(|a, b| is_fact(a) && is_fact(b)) {
            let Some(body) = analysis.bodies.get(&run[0]) else {
                builder.retrieval(format!("facts: {}", run.len()), node, 1.0);
                continue;
            };
            let rule =
                builder.goal(format!("all of line {}", program.text.place(program.text.layouts[run[0]].spot).line));
            builder.reduction(
                format!("clause {}", clauses.partition_point(|clause| *clause <= run[0])),
                node,
                rule,
                1.0,
            );
            for goal in edits.goals.get(&run[0]).cloned().unwrap_or_else(|| (0..body.goals.len()).collect()) {
                let name = program.text.excerpt(program.text.goal(run[0], goal));
                if !add_calls(&mut builder, &mut waiting, &body.goals[goal], Some(&name), rule) {
                    builder.retrieval(name, rule, 1.0);
                }
            }
        }
    }
    builder.build().expect("each goal has one arc into it")
}
