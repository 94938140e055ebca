//! The variants of section 3.6.1.

use serde::{Deserialize, Serialize};

use super::cards::{self, HEARTS, QUEEN_OF_SPADES};
use crate::Items;

/// How many play, with how many cards, and for what. Any seat may lead any card, and nobody shoots the moon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "(usize, usize, Scoring)", into = "(usize, usize, Scoring)")]
pub struct Variant {
    players: u8,
    cards: u8,
    scoring: Scoring,
}

/// What counts against a player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scoring {
    /// A point for each heart.
    #[default]
    Hearts,
    /// A point for each heart, and 13 for the queen of spades.
    Queen,
    /// A point for each trick.
    Tricks,
}

/// A game that cannot be dealt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("hearts takes 2 to 4 players, with 1 to 13 cards each")]
pub struct UnplayableVariant;

impl Default for Variant {
    fn default() -> Self {
        Self { players: 4, cards: 13, scoring: Scoring::Hearts }
    }
}

impl Variant {
    /// So many players with so many cards each.
    pub fn new(players: usize, cards: usize, scoring: Scoring) -> Result<Self, UnplayableVariant> {
        let fits = (2..=4).contains(&players) && (1..=13).contains(&cards);
        fits.then_some(Self { players: players as u8, cards: cards as u8, scoring }).ok_or(UnplayableVariant)
    }

    /// How many seats there are.
    pub fn players(self) -> usize {
        self.players.into()
    }

    /// How many cards each is dealt.
    pub fn cards(self) -> usize {
        self.cards.into()
    }

    /// What counts.
    pub fn scoring(self) -> Scoring {
        self.scoring
    }

    /// The cards in use: the highest, with clubs the first to lose a rank.
    pub fn deck(self) -> Items {
        let size = self.players() * self.cards();
        let part = |suit: usize| cards::of_suit(suit) - Items::below(13 * (suit + 1) - (size + suit) / 4);
        part(0) | part(1) | part(2) | part(3)
    }

    /// What these cards cost whoever takes them.
    pub fn points(self, cards: Items) -> u32 {
        let hearts = (cards & cards::of_suit(HEARTS)).len() as u32;
        match self.scoring {
            Scoring::Hearts => hearts,
            Scoring::Queen => hearts + 13 * u32::from(cards.has(QUEEN_OF_SPADES)),
            Scoring::Tricks => 0,
        }
    }

    /// What a trick costs, whatever is in it.
    pub fn bounty(self) -> u32 {
        u32::from(self.scoring == Scoring::Tricks)
    }

    /// All the points of one hand.
    pub fn total(self) -> u32 {
        self.points(self.deck()) + self.bounty() * u32::from(self.cards)
    }
}

impl TryFrom<(usize, usize, Scoring)> for Variant {
    type Error = UnplayableVariant;

    fn try_from((players, cards, scoring): (usize, usize, Scoring)) -> Result<Self, UnplayableVariant> {
        Self::new(players, cards, scoring)
    }
}

impl From<Variant> for (usize, usize, Scoring) {
    fn from(variant: Variant) -> Self {
        (variant.players(), variant.cards(), variant.scoring)
    }
}
