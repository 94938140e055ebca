//! The complete and intractable theory of section 3.6.1, for games small enough to bear it.

use super::{Position, Table, cards, playout::Unseen};
use crate::Items;

/// What one card leads to when all the others play to give the mover points, over every deal that could be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prospect {
    /// The card.
    pub card: usize,
    /// The points on the worst deal.
    pub worst: u32,
    /// The mean over the deals, as in note 6.
    pub mean: f64,
}

/// An exact search, with alpha-beta pruning and a limit on its work.
#[derive(Clone, Copy, Debug)]
pub struct Minimax {
    /// How many cards have been tried.
    pub nodes: u64,
    limit: u64,
}

impl Minimax {
    /// A search that gives up after trying `limit` cards.
    pub fn new(limit: u64) -> Self {
        Self { nodes: 0, limit }
    }

    /// The prospect of each legal card, unless the limit is reached. It counts points taken, and knows no pass or moon.
    pub fn prospects(&mut self, position: &Position) -> Option<Vec<Prospect>> {
        let (table, me, mut deals) = (position.table, position.table.mover, 0.0);
        let mut prospects: Vec<_> =
            position.legal().iter().map(|card| Prospect { card, worst: 0, mean: 0.0 }).collect();
        let unseen = Unseen::of(position);
        let mut hands = unseen.known;
        hands[me] = position.hand;
        each_deal(unseen, hands, &mut |hands| {
            for prospect in &mut prospects {
                let points = self.after(table, hands, prospect.card, me, (0, u32::MAX))? - table.scores[me];
                (prospect.worst, prospect.mean) = (prospect.worst.max(points), prospect.mean + f64::from(points));
            }
            deals += 1.0;
            Some(())
        })?;
        Some(prospects.into_iter().map(|it| Prospect { mean: it.mean / deals, ..it }).collect())
    }

    /// My final score once `card` is played, exact if it is within the window.
    fn after(
        &mut self,
        mut table: Table,
        mut hands: [Items; 4],
        card: usize,
        me: usize,
        window: (u32, u32),
    ) -> Option<u32> {
        self.nodes = Some(self.nodes + 1).filter(|nodes| *nodes <= self.limit)?;
        hands[table.mover] = hands[table.mover] - Items::only(card);
        table.play(card);
        if hands[table.mover].is_empty() {
            return Some(table.scores[me]);
        }
        let (mut low, mut high) = window;
        for next in table.legal(hands[table.mover]).iter() {
            let score = self.after(table, hands, next, me, (low, high))?;
            (low, high) = if table.mover == me { (low, high.min(score)) } else { (low.max(score), high) };
            if low >= high {
                break;
            }
        }
        Some(if table.mover == me { high } else { low })
    }
}

fn each_deal(unseen: Unseen, hands: [Items; 4], visit: &mut impl FnMut([Items; 4]) -> Option<()>) -> Option<()> {
    let Some(card) = unseen.cards.first() else { return visit(hands) };
    for seat in unseen.takers[cards::suit(card)].iter().filter(|&seat| unseen.room[seat] > 0) {
        let (rest, mut hands) = (unseen.after(card, seat), hands);
        hands[seat] = hands[seat] | Items::only(card);
        if rest.can_be_dealt() {
            each_deal(rest, hands, visit)?;
        }
    }
    Some(())
}
