//! Strategies: the orders in which a graph's arcs may be tried.

use palo_core::order::Order;
use serde::{Deserialize, Serialize};

use crate::{ArcId, Error, Graph};

/// The paper's Θ: every arc of a graph, each after the one that leads to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Strategy(Order);

impl Strategy {
    /// The arcs, first to last.
    pub fn arcs(&self) -> impl ExactSizeIterator<Item = ArcId> {
        self.0.kept().iter().map(|&arc| ArcId::new(arc))
    }

    /// The same as an order of the arcs' numbers.
    pub fn order(&self) -> &Order {
        &self.0
    }

    pub(crate) fn of(arcs: Vec<usize>) -> Self {
        Self(Order::new(arcs.len(), arcs).expect("each arc is placed once"))
    }

    pub(crate) fn sequence(&self) -> &[usize] {
        self.0.kept()
    }

    pub(crate) fn place(&self, arc: usize) -> usize {
        self.0.rank(arc) as usize
    }
}

impl Graph {
    /// The paper's Θ0: depth first, and left to right as far as the constraints allow.
    pub fn start(&self) -> Strategy {
        Strategy::of(self.preorder.clone())
    }

    /// The strategy that tries `arcs` in this order, if the graph allows it.
    pub fn strategy(&self, arcs: impl IntoIterator<Item = ArcId>) -> Result<Strategy, Error> {
        let order = Order::new(self.len(), arcs.into_iter().map(ArcId::index).collect()).ok();
        let strategy = Strategy(order.filter(|order| order.kept().len() == self.len()).ok_or(Error::NotEveryArc)?);
        let is_early = |arc: &usize| {
            self.orderings.precedence().before(*arc).iter().any(|&need| strategy.place(need) > strategy.place(*arc))
        };
        let early = strategy.sequence().iter().copied().find(is_early);
        match early.or_else(|| self.first_digression(&strategy).filter(|_| self.depth_first)) {
            Some(arc) => Err(Error::OutOfPlace(self.arc(arc).name.clone())),
            None => Ok(strategy),
        }
    }

    /// Whether a strategy finishes each subgraph before it leaves it.
    pub fn is_depth_first(&self, strategy: &Strategy) -> bool {
        self.first_digression(strategy).is_none()
    }

    /// The first arc that goes back into a subgraph which had been left.
    fn first_digression(&self, strategy: &Strategy) -> Option<usize> {
        let goes_back = |pair: &&[usize]| self.parents[pair[1]].is_some_and(|parent| !self.is_within(pair[0], parent));
        strategy.sequence().windows(2).find(goes_back).map(|pair| pair[1])
    }
}
