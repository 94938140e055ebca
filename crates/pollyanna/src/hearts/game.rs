//! The engine: what everyone can see, what one player knows, and a whole deal.

use rand::{RngExt, seq::SliceRandom};
use rand_pcg::Pcg64;

use super::{Direction, PASSED, Pass, Variant, cards};
use crate::Items;

/// What every player can see.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Table {
    /// The variant.
    pub variant: Variant,
    /// The seat that is to move.
    pub mover: usize,
    /// The cards of the unfinished trick.
    pub trick: Items,
    /// Every card so far, the unfinished trick included.
    pub gone: Items,
    /// Those that were led.
    pub leads: Items,
    /// The points that each seat has taken.
    pub scores: [u32; 4],
    /// For each seat, a bit for each suit in which it has failed to follow.
    pub(super) voids: [u8; 4],
    /// How many cards the unfinished trick has.
    pub(super) place: usize,
    /// The card that is winning it, and whose that is.
    pub(super) top: (usize, usize),
}

impl Table {
    /// Before the first lead.
    pub fn new(variant: Variant, leader: usize) -> Self {
        let (trick, gone, leads, scores, voids, top) = Default::default();
        Self { variant, mover: leader, trick, gone, leads, scores, voids, place: 0, top }
    }

    /// The card that is winning the unfinished trick. It is of the suit led.
    pub fn top(&self) -> Option<usize> {
        (self.place > 0).then_some(self.top.0)
    }

    /// How many seats play after the mover in this trick.
    pub fn waiting(&self) -> usize {
        self.variant.players() - 1 - self.place
    }

    /// Whether a seat has failed to follow a suit.
    pub fn has_shown_void(&self, seat: usize, suit: usize) -> bool {
        self.voids[seat] >> suit & 1 == 1
    }

    /// The seat so many places after the mover.
    pub fn seat_after(&self, places: usize) -> usize {
        let (seat, players) = (self.mover + places, self.variant.players());
        if seat < players { seat } else { seat - players }
    }

    /// How many cards the seat so many places after the mover still holds.
    pub fn held_after(&self, places: usize) -> usize {
        self.variant.cards() - self.gone.len() / self.variant.players() - usize::from(places > self.waiting())
    }

    /// The cards of `hand` that the mover may play.
    pub fn legal(&self, hand: Items) -> Items {
        let following = self.top().map_or(Items::NONE, |top| hand & cards::of_suit(cards::suit(top)));
        following.or(hand - self.barred()).or(hand)
    }

    /// The cards that the standard rules forbid to a seat that cannot follow suit or is to lead, unless it has no others.
    pub(super) fn barred(&self) -> Items {
        match self.place {
            _ if !self.variant.is_standard() => Items::NONE,
            0 if self.gone.is_empty() => self.variant.deck() - Items::only(cards::TWO_OF_CLUBS),
            0 if (self.gone & cards::SCORING).is_empty() => cards::of_suit(cards::HEARTS),
            1.. if self.gone == self.trick => cards::SCORING,
            _ => Items::NONE,
        }
    }

    /// The seat that has taken every point, where the rules reward that.
    pub fn shooter(&self) -> Option<usize> {
        self.scores.iter().position(|points| self.variant.is_standard() && *points == self.variant.total())
    }

    /// What each seat scores for the hand: its points, unless one has shot the moon.
    pub fn result(&self) -> [u32; 4] {
        if self.shooter().is_some() { self.scores.map(|points| self.variant.total() - points) } else { self.scores }
    }

    /// The mover plays `card`.
    #[inline]
    pub fn play(&mut self, card: usize) {
        let played = Items::only(card);
        match self.top() {
            None => (self.top, self.leads) = ((card, self.mover), self.leads | played),
            Some(top) if cards::suit(top) != cards::suit(card) => self.voids[self.mover] |= 1 << cards::suit(top),
            Some(top) if card > top => self.top = (card, self.mover),
            Some(_) => (),
        }
        (self.trick, self.gone) = (self.trick | played, self.gone | played);
        if self.waiting() > 0 {
            (self.mover, self.place) = (self.seat_after(1), self.place + 1);
        } else {
            self.scores[self.top.1] += self.variant.points(self.trick) + self.variant.bounty();
            (self.mover, self.place, self.trick) = (self.top.1, 0, Items::NONE);
        }
    }
}

/// What the seat that is to move knows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    /// Its cards.
    pub hand: Items,
    /// What everyone can see.
    pub table: Table,
    /// The seat that led the first trick.
    pub first_leader: usize,
    /// What it has passed and been passed.
    pub pass: Pass,
    history: [u8; 52],
}

impl Position {
    pub(super) fn new(table: Table, hand: Items) -> Self {
        Self { hand, table, first_leader: table.mover, pass: Pass::default(), history: [0; 52] }
    }

    /// The cards that it may play, or pass.
    pub fn legal(&self) -> Items {
        if self.pass.is_pending() { self.hand } else { self.table.legal(self.hand) }
    }

    /// The legal cards, less each that scores as the next one up does, with no live card between them.
    pub(super) fn distinct(&self) -> Items {
        let (legal, live) = (self.legal(), self.hand | self.unseen() | self.table.trick);
        let points = |card: usize| self.table.variant.points(Items::only(card));
        let next = |card: usize| ((live & cards::of_suit(cards::suit(card))) - Items::below(card + 1)).first();
        legal.filter(|card| !next(card).is_some_and(|next| legal.has(next) && points(next) == points(card)))
    }

    /// Every card so far, in order.
    pub fn played(&self) -> impl Iterator<Item = usize> + '_ {
        self.history[..self.table.gone.len()].iter().map(|&card| card.into())
    }

    /// The cards that the others hold.
    pub fn unseen(&self) -> Items {
        self.table.variant.deck() - self.table.gone - self.hand
    }

    pub(super) fn record(&mut self, card: usize) {
        self.history[self.table.gone.len()] = card as u8;
        self.table.play(card);
    }
}

/// A deal in progress, with every hand known.
#[derive(Clone, Copy, Debug)]
pub struct Game {
    /// What each seat still holds.
    pub hands: [Items; 4],
    passes: [Pass; 4],
    position: Position,
}

impl Game {
    /// These hands, before the first lead.
    pub fn new(variant: Variant, hands: [Items; 4], leader: usize) -> Self {
        let position = Position::new(Table::new(variant, leader), hands[leader]);
        Self { hands, passes: Default::default(), position }
    }

    /// These hands under the standard rules, before the pass. Seat 0 chooses its three cards first, then seat 1.
    pub fn standard(hands: [Items; 4], direction: Direction) -> Self {
        let passes = [Pass { direction, ..Pass::default() }; 4];
        let mut game = Self { passes, ..Self::new(Variant::STANDARD, hands, 0) };
        game.next_before_play();
        game
    }

    /// Finds the next seat to pass. If there is none, it exchanges the cards and finds the seat to lead.
    fn next_before_play(&mut self) {
        let passer = self.passes.iter().position(|pass| pass.is_pending() && pass.given.len() < PASSED);
        for seat in (0..4).filter(|_| passer.is_none()) {
            let Pass { direction, given, .. } = self.passes[seat];
            let receiver = direction.from(seat);
            (self.passes[receiver].received, self.hands[receiver]) = (given, self.hands[receiver] | given);
        }
        let seat = passer.or(self.hands.iter().position(|hand| hand.has(cards::TWO_OF_CLUBS))).unwrap_or(0);
        let position = Position::new(Table::new(Variant::STANDARD, seat), self.hands[seat]);
        self.position = Position { pass: self.passes[seat], ..position };
    }

    /// A random deal, with a random seat to lead or, under the standard rules, a random direction to pass in.
    pub fn deal(variant: Variant, rng: &mut Pcg64) -> Self {
        let mut deck: Vec<usize> = variant.deck().iter().collect();
        deck.shuffle(rng);
        let hand = |seat: usize| deck.chunks(variant.cards()).nth(seat).into_iter().flatten().copied().collect();
        let (hands, lot) = (std::array::from_fn(hand), rng.random_range(0..variant.players()));
        if variant.is_standard() {
            Self::standard(hands, Direction::ROTATION[lot])
        } else {
            Self::new(variant, hands, lot)
        }
    }

    /// What the mover knows.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// What everyone can see.
    pub fn table(&self) -> &Table {
        &self.position.table
    }

    /// What a seat has passed and been passed.
    pub fn pass(&self, seat: usize) -> Pass {
        self.passes[seat]
    }

    /// Whether every card has been played.
    pub fn is_over(&self) -> bool {
        self.position.hand.is_empty()
    }

    /// The mover plays `card`, or passes it.
    ///
    /// # Panics
    /// If that is not legal.
    pub fn play(&mut self, card: usize) {
        assert!(self.position.legal().has(card), "{} cannot be played", cards::name(card));
        let seat = self.position.table.mover;
        self.hands[seat] = self.position.hand - Items::only(card);
        if self.position.pass.is_pending() {
            self.passes[seat].given = self.passes[seat].given | Items::only(card);
            return self.next_before_play();
        }
        self.position.record(card);
        let seat = self.position.table.mover;
        (self.position.hand, self.position.pass) = (self.hands[seat], self.passes[seat]);
    }

    /// Plays to the end, asking `choose` wherever there is a choice, and returns the scores.
    pub fn finish(&mut self, mut choose: impl FnMut(&Position) -> usize) -> [u32; 4] {
        while !self.is_over() {
            let legal = self.position.legal();
            let only = legal.first().filter(|&card| legal == Items::only(card));
            self.play(only.unwrap_or_else(|| choose(&self.position)));
        }
        self.table().result()
    }
}
