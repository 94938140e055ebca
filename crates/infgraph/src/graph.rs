//! An inference graph: goals, the reductions between them, and the retrievals that may answer them.

use palo_core::order::Orderings;
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};

/// A goal.
pub type NodeId = NodeIndex;
/// A reduction or a retrieval. Arcs are numbered from 0 as they are added, so item `k` of a list is `ArcId::new(k)`.
pub type ArcId = EdgeIndex;

/// A tree of goals, checked by a [`Builder`](crate::Builder), with the strategies that it allows.
#[derive(Clone, Debug)]
pub struct Graph {
    pub(crate) tree: DiGraph<String, Arc>,
    /// The arc above each arc.
    pub(crate) parents: Vec<Option<usize>>,
    /// The arcs depth first and left to right, so that each is followed by all that is under it.
    pub(crate) preorder: Vec<usize>,
    /// Where each arc and those under it lie in `preorder`.
    pub(crate) spans: Vec<std::ops::Range<usize>>,
    pub(crate) orderings: Orderings,
    pub(crate) depth_first: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Arc {
    pub name: String,
    pub cost: Cost,
    pub is_retrieval: bool,
}

/// What an arc can cost on any problem: the paper's f_i, or bounds on it. A plain number is a fixed cost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    /// The least.
    pub least: f64,
    /// The most. It must hold for problems not yet seen, as a timeout does.
    pub most: f64,
}

impl Cost {
    /// A cost that each problem sets, between 0 and `most`.
    pub fn up_to(most: f64) -> Self {
        Self { least: 0.0, most }
    }
}

impl From<f64> for Cost {
    fn from(cost: f64) -> Self {
        Self { least: cost, most: cost }
    }
}

impl Graph {
    /// Allows only depth-first strategies, as Prolog's are: a move then keeps an arc among its siblings.
    pub fn depth_first_only(self) -> Self {
        Self { depth_first: true, ..self }
    }

    /// The arcs, in the order in which they were added.
    pub fn arcs(&self) -> impl ExactSizeIterator<Item = ArcId> + use<> {
        self.tree.edge_indices()
    }

    /// An arc's name.
    pub fn name(&self, arc: ArcId) -> &str {
        &self.tree[arc].name
    }

    /// What an arc can cost.
    pub fn cost_of(&self, arc: ArcId) -> Cost {
        self.tree[arc].cost
    }

    /// Whether an arc can end the search.
    pub fn is_retrieval(&self, arc: ArcId) -> bool {
        self.tree[arc].is_retrieval
    }

    /// The reduction that leads to an arc, unless it leaves the root.
    pub fn parent(&self, arc: ArcId) -> Option<ArcId> {
        self.parents[arc.index()].map(ArcId::new)
    }

    pub(crate) fn len(&self) -> usize {
        self.parents.len()
    }

    pub(crate) fn arc(&self, arc: usize) -> &Arc {
        &self.tree[ArcId::new(arc)]
    }

    /// `top` and all the arcs under it.
    pub(crate) fn subgraph(&self, top: usize) -> &[usize] {
        &self.preorder[self.spans[top].clone()]
    }

    pub(crate) fn is_within(&self, arc: usize, top: usize) -> bool {
        self.spans[top].contains(&self.spans[arc].start)
    }
}
