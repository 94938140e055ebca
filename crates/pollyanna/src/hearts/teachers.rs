//! Players written by hand. They are teachers, opponents and oracles, and no derived player calls them.

use rand_pcg::Pcg64;

use super::{
    Position, Table,
    cards::{HEARTS, highest, lowest, of_suit, suit},
    playout::{Unseen, mean_points},
};
use crate::{Items, Teacher};

const PLAYOUTS: u32 = 1000;

pub(super) const ALL: &[(&str, Teacher<Position>)] = &[
    ("appendix-ii", |position, _| or_passing(position, || appendix_ii(&position.table, position.legal()))),
    ("lowest-card", |position, _| leading(position, lowest(position.legal()))),
    ("shortest-suit", |position, _| by_suit(position, |suit| (position.hand & suit).len())),
    ("most-cards-out", |position, _| by_suit(position, |suit| 13 - (position.unseen() & suit).len())),
    ("monte-carlo", |position, rng| or_passing(position, || monte_carlo(position, rng))),
    ("random", |position, rng| Items::only(position.legal().pick(rng))),
];

/// The paper has no pass, so its players pass their highest cards.
fn or_passing(position: &Position, play: impl FnOnce() -> Items) -> Items {
    if position.pass.is_pending() { highest(position.hand) } else { play() }
}

/// The nine rules of Appendix II, among the legal cards in `hand`.
#[inline]
fn appendix_ii(table: &Table, hand: Items) -> Items {
    let hearts = of_suit(HEARTS);
    let Some(top) = table.top() else { return lowest((hand - hearts).or(hand)) };
    let following = hand & of_suit(suit(top));
    let under = following & Items::below(top);
    match (table.waiting() == 0, (table.trick & hearts).is_empty()) {
        _ if following.is_empty() => highest((hand & hearts).or(hand)),
        (true, true) => highest(following),
        (true, false) => highest(under.or(following)),
        (false, _) => highest(under).or(lowest(following)),
    }
}

/// The heuristics of sections 3.3 and 3.6.4 are for leading, and have no opinion elsewhere.
fn leading(position: &Position, choice: Items) -> Items {
    if position.table.top().is_none() && !position.pass.is_pending() { choice } else { position.legal() }
}

/// Any card of the suit, other than hearts, with the least `key`.
fn by_suit(position: &Position, key: impl Fn(Items) -> usize) -> Items {
    let cards = (position.legal() - of_suit(HEARTS)).or(position.legal());
    leading(position, cards.least_by(|card| key(of_suit(suit(card)))))
}

/// The card that takes the fewest points when Appendix II plays out deals that fit what has been seen.
fn monte_carlo(position: &Position, rng: &mut Pcg64) -> Items {
    let (legal, unseen) = (position.legal(), Unseen::of(position));
    let (deals, model) = (PLAYOUTS / legal.len() as u32, |table: &Table, hand| appendix_ii(table, table.legal(hand)));
    let mut points = mean_points(position, legal, deals, rng, |rng| unseen.deal(rng), model).into_iter();
    legal.least_by(|_| points.next())
}
