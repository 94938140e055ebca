//! Guessing the hidden hands, and playing them out.

use rand::RngExt;
use rand_pcg::Pcg64;

use super::{Position, Table, Variant, cards, facts};
use crate::{Items, Program};

/// The unseen cards of a position, and where they could be.
#[derive(Clone, Copy)]
pub(super) struct Unseen {
    pub cards: Items,
    /// The cards whose place is known, because the mover passed them. They are not among `cards`.
    pub known: [Items; 4],
    /// How many more cards each seat must get.
    pub room: [usize; 4],
    /// For each suit, the seats that have not shown void in it.
    pub takers: [Items; 4],
}

impl Unseen {
    pub fn of(position: &Position) -> Self {
        let (table, mut room) = (&position.table, [0; 4]);
        (1..table.variant.players()).for_each(|places| room[table.seat_after(places)] = table.held_after(places));
        let (mut known, passed) = ([Items::NONE; 4], position.pass.given - table.gone);
        let receiver = position.pass.direction.from(table.mover);
        if !position.pass.is_pending() {
            (known[receiver], room[receiver]) = (passed, room[receiver].saturating_sub(passed.len()));
        }
        let takers =
            [0, 1, 2, 3].map(|suit| Items::below(4).filter(|it| room[it] > 0 && !table.has_shown_void(it, suit)));
        Self { cards: position.unseen() - passed, known, room, takers }
    }

    /// By Hall's theorem: any group of suits must fit into the seats that can take one of them.
    pub fn can_be_dealt(&self) -> bool {
        (1..16).map(Items).all(|suits| {
            let seats = suits.iter().fold(Items::NONE, |seats, suit| seats | self.takers[suit]);
            let count = suits.iter().map(|suit| (self.cards & cards::of_suit(suit)).len()).sum::<usize>();
            count <= seats.iter().map(|seat| self.room[seat]).sum()
        })
    }

    pub fn after(mut self, card: usize, seat: usize) -> Self {
        self.cards = self.cards - Items::only(card);
        self.room[seat] -= 1;
        self
    }

    /// Deals the suits with the fewest takers first, each card in proportion to the room that is left.
    pub fn deal(&self, rng: &mut Pcg64) -> [Items; 4] {
        let mut suits = [0, 1, 2, 3];
        suits.sort_by_key(|&suit| self.takers[suit].len());
        let attempt = |is_careful: bool| {
            let (mut left, mut hands) = (*self, self.known);
            for suit in suits {
                for card in (self.cards & cards::of_suit(suit)).iter() {
                    let can_take = |seat: usize| {
                        let is_safe = || left.room[seat] > 0 && left.after(card, seat).can_be_dealt();
                        self.takers[suit].has(seat) && (!is_careful || is_safe())
                    };
                    let [a, b, c, d] = [0, 1, 2, 3].map(|seat| if can_take(seat) { left.room[seat] as u32 } else { 0 });
                    let draw = rng.random_range(0..Some(a + b + c + d).filter(|room| *room > 0)?);
                    let seat = usize::from(draw >= a) + usize::from(draw >= a + b) + usize::from(draw >= a + b + c);
                    (left, hands[seat]) = (left.after(card, seat), hands[seat] | Items::only(card));
                }
            }
            Some(hands)
        };
        [false, false, true].into_iter().find_map(attempt).expect("a position can be dealt")
    }
}

/// The mean points that the mover goes on to take after each of some legal cards. Each guessed deal tries them all.
///
/// A pass is not played out, so all its cards come to the same.
pub(super) fn mean_points(
    position: &Position,
    legal: Items,
    deals: u32,
    rng: &mut Pcg64,
    guess: impl Fn(&mut Pcg64) -> [Items; 4],
    choose: impl Fn(&Table, Items) -> Items,
) -> Vec<f64> {
    let (me, mut totals) = (position.table.mover, vec![0.0; legal.len()]);
    for _ in (0..deals).filter(|_| !position.pass.is_pending()) {
        let mut dealt = guess(rng);
        dealt[me] = position.hand;
        for (total, mut card) in totals.iter_mut().zip(legal.iter()) {
            let (mut table, mut hands) = (position.table, dealt);
            loop {
                hands[table.mover] = hands[table.mover] - Items::only(card);
                table.play(card);
                if hands[table.mover].is_empty() {
                    break;
                }
                card = choose(&table, hands[table.mover]).pick(rng);
            }
            *total += f64::from(table.result()[me]) - f64::from(position.table.scores[me]);
        }
    }
    totals.into_iter().map(|total| total / f64::from(deals)).collect()
}

/// A derived player as a table, quick enough for playouts: its order of the whole deck in each state of a trick.
///
/// It is the player itself if that remembers nothing, and orders two cards alike whatever else it holds.
pub struct Reflexes(Vec<[u8; 52]>);

impl Reflexes {
    /// Asks `model` about every state of a trick.
    pub fn of(model: &Program, variant: Variant) -> Self {
        let mut orders = vec![[0; 52]; 4 * 2 * 52];
        for (place, top) in (0..variant.players()).flat_map(|place| variant.deck().iter().map(move |top| (place, top)))
        {
            let scoring = variant.deck().filter(|card| variant.points(Items::only(card)) > 0);
            let thrown = (scoring - cards::of_suit(cards::suit(top))).first().filter(|_| place > 1);
            for others in [None, thrown] {
                let leads = if place > 0 { Items::only(top) } else { Items::NONE };
                let trick = leads | others.into_iter().collect();
                // With points in two hands, the model has no moon to think of.
                let table = Table { scores: [1, 1, 0, 0], ..Table::new(variant, 0) };
                let table = Table { trick, gone: trick, leads, place, top: (top, 1), ..table };
                // The thrown card stands for any that scores, so it is in the hand as well.
                let view = facts::view(&Position::new(table, variant.deck() - leads));
                let costs = model.costs(&view.with_options(variant.deck() - leads));
                for &(card, cost) in &costs {
                    let better = costs.iter().filter(|(_, other)| other.compare(cost).is_lt()).count();
                    orders[Self::state(&table)][card] = better as u8;
                }
            }
        }
        Self(orders)
    }

    /// The legal cards of `hand` that come first.
    #[inline]
    pub fn choose(&self, table: &Table, hand: Items) -> Items {
        let (order, mut least, mut tied) = (&self.0[Self::state(table)], u8::MAX, 0);
        for card in table.legal(hand).iter() {
            tied = (tied * u64::from(order[card] >= least)) | u64::from(order[card] <= least) << card;
            least = least.min(order[card]);
        }
        Items(tied)
    }

    /// The cards that it would play rather than `card`, if it held one of them too.
    pub(super) fn preferred_to(&self, table: &Table, card: usize) -> Items {
        let (order, deck) = (&self.0[Self::state(table)], table.variant.deck());
        let follows = table.top().is_some_and(|top| cards::suit(top) == cards::suit(card));
        let rivals = if follows { deck & cards::of_suit(cards::suit(card)) } else { deck - table.barred() };
        rivals.filter(|rival| order[rival] < order[card])
    }

    fn state(table: &Table) -> usize {
        (2 * table.place + usize::from(table.variant.points(table.trick) > 0)) * 52 + table.top().unwrap_or(0)
    }
}
