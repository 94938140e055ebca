//! The moves between orders, and their numbers.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Cycle, Order, Precedence};

/// The allowed orders of some items, and the moves between them.
///
/// A move takes one item and puts it into another *gap*: gap g lies just before place g, and the last gap is the end.
/// With dropping, a move may also remove an item, or bring a dropped one back into any gap. A dropped item ranks
/// below all the others, so it can be dropped only once everything that must come after it is.
///
/// An item's moves have consecutive numbers, by gap, so "this item anywhere before that one" is one run for
/// [`MoveGains`](crate::MoveGains).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Orderings {
    precedence: Precedence,
    may_drop: bool,
}

impl Orderings {
    /// What a domain whose moves are these gives for [`Space::numbering`](crate::Space::numbering).
    pub const NUMBERING: Option<u32> = Some(1);

    /// Every order of all the items `0..len`.
    pub fn new(len: usize) -> Self {
        Self { precedence: Precedence::none(len), may_drop: false }
    }

    /// Whether items may be dropped.
    pub fn with_dropping(self, may_drop: bool) -> Self {
        Self { may_drop, ..self }
    }

    /// Only the orders in which the first of each pair comes before the second.
    ///
    /// # Panics
    /// If a pair names an item that does not exist.
    pub fn with_precedence(self, pairs: impl IntoIterator<Item = (usize, usize)>) -> Result<Self, Cycle> {
        Ok(Self { precedence: Precedence::new(self.items(), pairs)?, ..self })
    }

    /// How many items there are.
    pub fn items(&self) -> usize {
        self.precedence.len()
    }

    /// Whether items may be dropped.
    pub fn may_drop(&self) -> bool {
        self.may_drop
    }

    /// The constraints.
    pub fn precedence(&self) -> &Precedence {
        &self.precedence
    }

    /// The items in their own order, as far as the constraints allow.
    pub fn start(&self) -> Order {
        self.arrange(0..self.items())
    }

    /// The allowed order that follows `wanted`, bringing forward whatever must come before each item.
    ///
    /// Items that are not wanted are dropped if they may be, and otherwise go last.
    pub fn arrange(&self, wanted: impl IntoIterator<Item = usize>) -> Order {
        let rest = 0..if self.may_drop { 0 } else { self.items() };
        let kept = self.precedence.arrange(wanted.into_iter().chain(rest)).expect("cycles were refused on the way in");
        Order::new(self.items(), kept).expect("each item is arranged once")
    }

    /// How many move numbers `at` has. Some are forbidden, or would repeat another move.
    pub fn moves(&self, at: &Order) -> usize {
        self.items() * stride(at)
    }

    /// The numbers of the moves that put `item` into one of `gaps`.
    #[inline]
    pub fn placing(&self, at: &Order, item: usize, gaps: Range<usize>) -> Range<usize> {
        item * stride(at) + gaps.start..item * stride(at) + gaps.end
    }

    /// The number of the move that drops `item`. It follows the one that puts it last.
    #[inline]
    pub fn dropping(&self, at: &Order, item: usize) -> Range<usize> {
        self.placing(at, item, stride(at) - 1..stride(at))
    }

    /// The gaps into which the constraints let `item` go.
    pub fn gaps(&self, at: &Order, item: usize) -> Range<usize> {
        let behind = |&other: &usize| at.place(other).map_or(usize::MAX, |place| place + 1);
        let first = self.precedence.before(item).iter().map(behind).max().unwrap_or(0);
        let last = self.precedence.after(item).iter().filter_map(|&other| at.place(other)).min();
        let end = last.unwrap_or(at.kept().len()) + 1;
        first.min(end)..end
    }

    /// Whether `item` may be missing from `at`.
    pub fn may_lack(&self, at: &Order, item: usize) -> bool {
        self.may_drop && self.precedence.after(item).iter().all(|&other| at.place(other).is_none())
    }

    /// The item that move `number` takes and its new gap (`None` drops it), unless the move is forbidden.
    pub fn describe(&self, at: &Order, number: usize) -> Option<(usize, Option<usize>)> {
        let (item, gap) = (number / stride(at), number % stride(at));
        if item >= self.items() {
            return None;
        }
        if gap > at.kept().len() {
            return (at.place(item).is_some() && self.may_lack(at, item)).then_some((item, None));
        }
        // The gaps beside an item change nothing, and the next one is its follower's move up.
        let repeats = at.place(item).is_some_and(|place| (place..=place + 2).contains(&gap));
        (!repeats && self.gaps(at, item).contains(&gap)).then_some((item, Some(gap)))
    }

    /// Where move `number` leads, unless it is forbidden.
    pub fn neighbour(&self, at: &Order, number: usize) -> Option<Order> {
        self.describe(at, number).map(|(item, gap)| at.with_item_at(item, gap))
    }
}

/// The numbers that each item takes: one for each gap, and one for dropping.
#[inline]
fn stride(at: &Order) -> usize {
    at.kept().len() + 2
}
