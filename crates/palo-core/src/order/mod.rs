//! Orderings and the paper's moves τ_ij on them, with precedence constraints and dropping.
//!
//! A domain whose elements are orders holds an [`Orderings`], and hands its `moves` and `neighbour` to
//! [`Space`](crate::Space).
//!
//! ```
//! use palo_core::order::Orderings;
//!
//! // Three items, of which 2 must come before 0.
//! let orderings = Orderings::new(3).with_precedence([(2, 0)])?;
//! let start = orderings.start();
//! assert_eq!(start.kept(), [2, 0, 1]);
//!
//! let neighbours: Vec<_> = (0..orderings.moves(&start)).filter_map(|k| orderings.neighbour(&start, k)).collect();
//! assert_eq!(neighbours.iter().map(|order| order.kept()).collect::<Vec<_>>(), [[1, 2, 0], [2, 1, 0]]);
//! # Ok::<(), palo_core::order::Cycle>(())
//! ```

mod moves;
mod precedence;

pub use moves::Orderings;
pub use precedence::{Cycle, Precedence};
use serde::{Deserialize, Serialize};

/// Some of the items `0..len`, first to last. The others are dropped.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "StoredOrder", into = "StoredOrder")]
pub struct Order {
    kept: Vec<usize>,
    places: Vec<u32>,
}

/// A list that repeats an item, or names one that does not exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("item {0} is repeated or does not exist")]
pub struct InvalidOrder(pub usize);

const DROPPED: u32 = u32::MAX;

impl Order {
    /// The order that keeps `kept`, out of `len` items.
    pub fn new(len: usize, kept: Vec<usize>) -> Result<Self, InvalidOrder> {
        let mut places = vec![DROPPED; len];
        for (place, &item) in (0..).zip(&kept) {
            *places.get_mut(item).filter(|old| **old == DROPPED).ok_or(InvalidOrder(item))? = place;
        }
        Ok(Self { kept, places })
    }

    /// The items that are in the order, first to last.
    pub fn kept(&self) -> &[usize] {
        &self.kept
    }

    /// The items that are not.
    pub fn dropped(&self) -> impl Iterator<Item = usize> {
        (0..self.places.len()).filter(|&item| self.places[item] == DROPPED)
    }

    /// Where `item` stands, from 0, unless it is dropped.
    #[inline]
    pub fn place(&self, item: usize) -> Option<usize> {
        Some(self.places[item]).filter(|&place| place != DROPPED).map(|place| place as usize)
    }

    /// A key that sorts items by place. A dropped item has `u32::MAX`.
    #[inline]
    pub fn rank(&self, item: usize) -> u32 {
        self.places[item]
    }

    /// This order with `item` put into `gap`, which counts the items of this order before it, or dropped for `None`.
    pub fn with_item_at(&self, item: usize, gap: Option<usize>) -> Self {
        let (before, after) = self.kept.split_at(gap.unwrap_or(0));
        let others = |part: &[usize]| part.iter().copied().filter(|&other| other != item).collect::<Vec<_>>();
        let kept = [others(before), gap.map(|_| item).into_iter().collect(), others(after)].concat();
        Self::new(self.places.len(), kept).expect("moving an item keeps each item once")
    }
}

#[derive(Serialize, Deserialize)]
struct StoredOrder {
    len: usize,
    kept: Vec<usize>,
}

impl From<Order> for StoredOrder {
    fn from(order: Order) -> Self {
        Self { len: order.places.len(), kept: order.kept }
    }
}

impl TryFrom<StoredOrder> for Order {
    type Error = InvalidOrder;

    fn try_from(stored: StoredOrder) -> Result<Self, InvalidOrder> {
        Self::new(stored.len, stored.kept)
    }
}
