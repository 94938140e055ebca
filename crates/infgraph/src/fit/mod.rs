//! Fitting a strategy to problems that have been seen: the leap that a learner proposes.
//!
//! A reduction is never worth paying for before it is needed, so a fit only chooses which leaf to go for next.

mod exact;
mod greedy;

use crate::{Attempt, Context, Graph, Strategy};

impl Graph {
    /// The strategy that costs least on `seen`: exactly for up to 12 leaves and 1,000 arcs, and greedily beyond. It is
    /// not proven.
    ///
    /// An unknown retrieval counts as one that fails, and an unknown cost as the arc's mean. Ties keep the start.
    pub fn best_strategy<'a>(&'a self, seen: impl IntoIterator<Item = &'a Context>) -> Strategy {
        let sample = Sample::new(self, seen.into_iter().collect());
        let is_small = sample.leaves.len() <= exact::MOST_LEAVES && self.len() <= exact::MOST_ARCS;
        let leaves = if is_small { exact::leaves } else { greedy::leaves };
        let mut progress = Progress::new(self);
        for leaf in leaves(&sample) {
            progress.go_for(leaf);
        }
        Strategy::of(progress.sequence)
    }
}

/// The problems, with a guess at whatever is unknown.
struct Sample<'a> {
    graph: &'a Graph,
    seen: Vec<&'a Context>,
    leaves: Vec<usize>,
    mean_costs: Vec<f64>,
}

impl<'a> Sample<'a> {
    fn new(graph: &'a Graph, seen: Vec<&'a Context>) -> Self {
        let mut totals = vec![(0.0, 0.0); graph.len()];
        for (arc, attempt) in seen.iter().flat_map(|context| context.attempts()) {
            if let Some((total, count)) = totals.get_mut(arc.index()) {
                (*total, *count) = (*total + attempt.cost, *count + 1.0);
            }
        }
        let mean = |(arc, (total, count))| if count > 0.0 { total / count } else { graph.arc(arc).cost.most };
        let leaves = graph.preorder.iter().copied().filter(|&arc| graph.subgraph(arc).len() == 1).collect();
        Self { graph, seen, leaves, mean_costs: totals.into_iter().enumerate().map(mean).collect() }
    }

    fn attempt(&self, arc: usize, on: &Context) -> Attempt {
        let known = on.attempt(crate::ArcId::new(arc));
        let cost = known.map_or(self.mean_costs[arc], |attempt| attempt.cost);
        Attempt { cost, ends: self.graph.prospect(arc, on).must_end }
    }
}

/// The beginning of a strategy.
struct Progress<'a> {
    graph: &'a Graph,
    sequence: Vec<usize>,
    /// How many arcs of each arc's subgraph are not placed yet.
    left: Vec<usize>,
    /// The arcs whose subgraphs are begun and not finished.
    open: usize,
}

impl<'a> Progress<'a> {
    fn new(graph: &'a Graph) -> Self {
        Self { graph, sequence: Vec::new(), left: graph.spans.iter().map(ExactSizeIterator::len).collect(), open: 0 }
    }

    fn is_placed(&self, arc: usize) -> bool {
        self.left[arc] < self.graph.subgraph(arc).len()
    }

    fn ancestry(&self, leaf: usize) -> impl Iterator<Item = usize> + use<'a> {
        let graph = self.graph;
        std::iter::successors(Some(leaf), |&arc| graph.parents[arc])
    }

    /// The arcs still to pay for on the way to `leaf`, from the leaf up.
    fn path(&self, leaf: usize) -> impl Iterator<Item = usize> {
        self.ancestry(leaf).take_while(|&arc| !self.is_placed(arc))
    }

    fn may_go_for(&self, leaf: usize) -> bool {
        let graph = self.graph;
        let is_ready = |arc: usize| {
            let needs = graph.orderings.precedence().before(arc);
            needs.iter().all(|&need| self.is_placed(need) || graph.parents[arc] == Some(need))
        };
        let stays_inside = || self.ancestry(leaf).filter(|&arc| self.is_placed(arc)).count() == self.open;
        !self.is_placed(leaf) && self.path(leaf).all(is_ready) && (!graph.depth_first || stays_inside())
    }

    fn go_for(&mut self, leaf: usize) {
        let (path, mut added): (Vec<usize>, _) = (self.path(leaf).collect(), 0);
        for arc in self.ancestry(leaf) {
            let is_new = usize::from(added < path.len());
            added += is_new;
            self.left[arc] -= added;
            self.open = self.open + is_new - usize::from(self.left[arc] == 0);
        }
        self.sequence.extend(path.into_iter().rev());
    }
}
