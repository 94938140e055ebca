//! The proposer: the order that looks best on some rows. Nothing here is proven, or needs to be.

mod greedy;
mod index;
mod polish;

use palo_core::order::Order;

use self::index::RowIndex;
use super::{Case, Priorities};

/// A greedy order, made to respect the constraints, and then mended where the rows clearly show a better move.
pub(super) fn best_order(priorities: &Priorities, cases: &[Case]) -> Order {
    let index = RowIndex::new(priorities, cases);
    let order = priorities.orderings().arrange(greedy::best_first(&index));
    polish::polish(&index, order)
}
