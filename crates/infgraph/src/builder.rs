//! Putting a graph together, and checking it.

use palo_core::order::Orderings;
use petgraph::{
    Direction::{Incoming, Outgoing},
    algo::kosaraju_scc,
    graph::DiGraph,
    visit::EdgeRef,
};

use crate::{ArcId, Cost, Graph, NodeId, graph::Arc};

/// Collects the goals and arcs of a [`Graph`].
///
/// ```
/// use infgraph::{ArcId, Attempt, Builder, Context, Cost};
///
/// // The goals of a clause, of which the first to fail ends the search. The test needs the lookup before it.
/// let mut builder = Builder::list("body", ["scan", "lookup", "test"].map(|goal| (goal, Cost::up_to(100.0))));
/// builder.before(ArcId::new(1), ArcId::new(2));
/// let graph = builder.build()?;
///
/// let call: Context = [(50.0, false), (2.0, false), (1.0, true)].map(Attempt::from).into_iter().collect();
/// let best = graph.best_strategy([&call]);
/// assert_eq!(best.order().kept(), [1, 2, 0]);
/// assert_eq!(graph.cost(&best, &call), 3.0.into());
/// # Ok::<(), infgraph::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Builder {
    tree: DiGraph<String, Arc>,
    pairs: Vec<(usize, usize)>,
}

/// What is wrong with a graph or a strategy, and at which goal or arc.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A cost is negative, not finite, or has its bounds the wrong way round.
    #[error("the cost of {0:?} must be finite and not negative, but it is {least} to {most}", least = .1.least, most = .1.most)]
    InvalidCost(String, Cost),
    /// These goals reduce to each other.
    #[error("the graph is cyclic: the goals {0:?} reduce to each other")]
    Cycle(Vec<String>),
    /// Two reductions lead to this goal.
    #[error("two arcs lead to the goal {0:?}; a search pays for it twice, so give each arc its own copy")]
    SharedGoal(String),
    /// Nothing leads to this goal.
    #[error("no arc leads to the goal {0:?}")]
    Unreachable(String),
    /// A constraint joins arcs that leave different goals.
    #[error("{0:?} cannot be kept before {1:?}, as they leave different goals")]
    NotSiblings(String, String),
    /// The constraints on these arcs go round in a circle.
    #[error("the arcs {0:?} must each come before the next, in a circle")]
    CircularConstraints(Vec<String>),
    /// A strategy lacks an arc, repeats one, or has one that the graph lacks.
    #[error("a strategy must have each of the graph's arcs once")]
    NotEveryArc,
    /// A strategy has this arc too early, or leaves a subgraph for it where only depth-first strategies are allowed.
    #[error("the strategy may not try {0:?} where it does")]
    OutOfPlace(String),
}

impl Builder {
    /// A graph that has only its root, the goal of every query.
    pub fn new(root: impl Into<String>) -> Self {
        let mut builder = Self { tree: DiGraph::new(), pairs: Vec::new() };
        builder.goal(root);
        builder
    }

    /// A flat list: a root with a retrieval for each name and cost.
    pub fn list<N: Into<String>, C: Into<Cost>>(root: &str, items: impl IntoIterator<Item = (N, C)>) -> Self {
        let mut builder = Self::new(root);
        for (name, cost) in items {
            builder.retrieval(name, builder.root(), cost);
        }
        builder
    }

    /// The goal of every query.
    pub fn root(&self) -> NodeId {
        NodeId::new(0)
    }

    /// Adds a goal, to which one reduction must lead.
    pub fn goal(&mut self, name: impl Into<String>) -> NodeId {
        self.tree.add_node(name.into())
    }

    /// Adds a rule or an operator, which reduces one goal to another and never ends the search.
    ///
    /// # Panics
    /// If a goal is not this builder's.
    pub fn reduction(&mut self, name: impl Into<String>, from: NodeId, to: NodeId, cost: impl Into<Cost>) -> ArcId {
        self.tree.add_edge(from, to, Arc { name: name.into(), cost: cost.into(), is_retrieval: false })
    }

    /// Adds a retrieval or any other experiment (N-Eff1), which may end the search.
    ///
    /// # Panics
    /// If the goal is not this builder's.
    pub fn retrieval(&mut self, name: impl Into<String>, goal: NodeId, cost: impl Into<Cost>) -> ArcId {
        let success = self.goal("");
        self.tree.add_edge(goal, success, Arc { name: name.into(), cost: cost.into(), is_retrieval: true })
    }

    /// Keeps `first` before `second` in every strategy. They must leave the same goal.
    pub fn before(&mut self, first: ArcId, second: ArcId) {
        self.pairs.push((first.index(), second.index()));
    }

    /// Checks that the costs are sound, that the goals form a tree, and that some strategy meets the constraints.
    ///
    /// # Panics
    /// If a constraint names an arc that is not this builder's.
    pub fn build(self) -> Result<Graph, Error> {
        self.check_costs()?;
        self.check_tree()?;
        let arc_into = |goal| self.tree.first_edge(goal, Incoming).map(ArcId::index);
        let parents: Vec<_> = self.tree.edge_references().map(|arc| arc_into(arc.source())).collect();
        let name = |arc: usize| self.tree[ArcId::new(arc)].name.clone();
        if let Some(&(first, second)) = self.pairs.iter().find(|(first, second)| parents[*first] != parents[*second]) {
            return Err(Error::NotSiblings(name(first), name(second)));
        }
        let descents = parents.iter().enumerate().filter_map(|(arc, parent)| Some(((*parent)?, arc)));
        let orderings = Orderings::new(parents.len())
            .with_precedence(descents.chain(self.pairs.iter().copied()))
            .map_err(|cycle| Error::CircularConstraints(cycle.0.into_iter().map(name).collect()))?;

        let preorder = self.preorder(&orderings);
        let (mut spans, mut sizes) = (vec![0..0; parents.len()], vec![1; parents.len()]);
        for (place, &arc) in preorder.iter().enumerate().rev() {
            spans[arc] = place..place + sizes[arc];
            if let Some(parent) = parents[arc] {
                sizes[parent] += sizes[arc];
            }
        }
        Ok(Graph { tree: self.tree, parents, preorder, spans, orderings, depth_first: false })
    }

    fn check_costs(&self) -> Result<(), Error> {
        let is_sound = |Cost { least, most }| 0.0 <= least && least <= most && f64::is_finite(most);
        let unsound = self.tree.edge_weights().find(|arc| !is_sound(arc.cost));
        unsound.map_or(Ok(()), |arc| Err(Error::InvalidCost(arc.name.clone(), arc.cost)))
    }

    fn check_tree(&self) -> Result<(), Error> {
        let name = |goal: NodeId| self.tree[goal].clone();
        let is_cycle = |goals: &Vec<NodeId>| goals.len() > 1 || self.tree.contains_edge(goals[0], goals[0]);
        if let Some(mut goals) = kosaraju_scc(&self.tree).into_iter().find(is_cycle) {
            goals.sort();
            return Err(Error::Cycle(goals.into_iter().map(name).collect()));
        }
        self.tree.node_indices().skip(1).try_for_each(|goal| match self.tree.edges_directed(goal, Incoming).count() {
            0 => Err(Error::Unreachable(name(goal))),
            1 => Ok(()),
            _ => Err(Error::SharedGoal(name(goal))),
        })
    }

    /// Siblings keep the order in which they were added, as far as the constraints allow.
    fn preorder(&self, orderings: &Orderings) -> Vec<usize> {
        let allowed = orderings.start();
        let last_first = |goal| {
            let mut arcs: Vec<_> = self.tree.edges_directed(goal, Outgoing).collect();
            arcs.sort_by_key(|arc| std::cmp::Reverse(allowed.rank(arc.id().index())));
            arcs
        };
        let (mut preorder, mut waiting) = (Vec::new(), last_first(self.root()));
        while let Some(arc) = waiting.pop() {
            preorder.push(arc.id().index());
            waiting.extend(last_first(arc.target()));
        }
        preorder
    }
}
