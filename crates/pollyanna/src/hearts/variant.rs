//! The variants of section 3.6.1, and the standard game.

use serde::{Deserialize, Serialize};

use super::cards::{self, HEARTS, QUEEN_OF_SPADES};
use crate::Items;

/// The rules of a game: [`Variant::STANDARD`], or one of the paper's.
///
/// The paper's differ in how many play, with how many cards, and for what. In all of them any seat may lead any card,
/// nothing is passed, and nobody shoots the moon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Variant {
    players: u8,
    cards: u8,
    scoring: Scoring,
    is_standard: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Stored {
    Standard,
    #[serde(untagged)]
    Paper(usize, usize, Scoring),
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
        Self { players: 4, cards: 13, scoring: Scoring::Hearts, is_standard: false }
    }
}

impl Variant {
    /// The hearts that people play, with the defaults of OpenSpiel's `hearts`.
    ///
    /// Three cards are passed, the two of clubs leads, and no points go to the first trick if that can be helped. Hearts
    /// are not led until a heart or the queen has been played. The queen counts 13, and a seat that takes every point
    /// scores nothing and gives the others 26 each.
    pub const STANDARD: Self = Self { players: 4, cards: 13, scoring: Scoring::Queen, is_standard: true };

    /// The paper's game, for so many players with so many cards each.
    pub fn new(players: usize, cards: usize, scoring: Scoring) -> Result<Self, UnplayableVariant> {
        let fits = (2..=4).contains(&players) && (1..=13).contains(&cards);
        let variant = Self { players: players as u8, cards: cards as u8, scoring, is_standard: false };
        fits.then_some(variant).ok_or(UnplayableVariant)
    }

    /// Whether it is [`Variant::STANDARD`].
    pub fn is_standard(self) -> bool {
        self.is_standard
    }

    /// The options of `palo pollyanna` that ask for it.
    pub fn options(self) -> String {
        let Self { players, cards, scoring, .. } = self;
        match self {
            Self::STANDARD => "--rules standard".to_owned(),
            _ if self == Self::default() => "--rules paper".to_owned(),
            _ => format!("--players {players} --cards {cards} --scoring {scoring:?}").to_lowercase(),
        }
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

impl TryFrom<Stored> for Variant {
    type Error = UnplayableVariant;

    fn try_from(stored: Stored) -> Result<Self, UnplayableVariant> {
        match stored {
            Stored::Standard => Ok(Self::STANDARD),
            Stored::Paper(players, cards, scoring) => Self::new(players, cards, scoring),
        }
    }
}

impl From<Variant> for Stored {
    fn from(it: Variant) -> Self {
        if it.is_standard { Self::Standard } else { Self::Paper(it.players(), it.cards(), it.scoring) }
    }
}
