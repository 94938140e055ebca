//! Cards as bits: thirteen for each suit, from the two up to the ace.

use crate::Items;

/// The suit whose cards score.
pub const HEARTS: usize = 2;
/// The card that scores 13 under [`Scoring::Queen`](super::Scoring::Queen).
pub const QUEEN_OF_SPADES: usize = 3 * 13 + 10;
/// The card that leads the first trick of the standard game.
pub const TWO_OF_CLUBS: usize = 0;
/// The hearts and the queen of spades.
pub const SCORING: Items = Items(0x1fff << (13 * HEARTS) | 1 << QUEEN_OF_SPADES);
/// Each suit's name, letter and sign.
pub const SUITS: [(&str, char, char); 4] =
    [("clubs", 'C', '♣'), ("diamonds", 'D', '♦'), ("hearts", 'H', '♥'), ("spades", 'S', '♠')];
const RANKS: &str = "23456789TJQKA";

/// From 0 to 3.
pub fn suit(card: usize) -> usize {
    card / 13
}

/// From 2 to 14, the ace.
pub fn rank(card: usize) -> usize {
    card % 13 + 2
}

/// All the cards of a suit.
pub fn of_suit(suit: usize) -> Items {
    Items(0x1fff << (13 * suit))
}

/// Such as `QH` or `TS`.
pub fn name(card: usize) -> String {
    format!("{}{}", &RANKS[card % 13..][..1], SUITS[suit(card) % 4].1)
}

/// Reads a card as people write it: `QH`, `qh`, `HQ`, `10h` or `♥Q`.
pub fn read(text: &str) -> Option<usize> {
    let text = text.to_uppercase().replace("10", "T");
    let signs: Vec<char> = text.chars().filter(|sign| !sign.is_whitespace() && *sign != '\u{fe0f}').collect();
    let card = |rank: char, suit: char| {
        Some(13 * SUITS.iter().position(|&(_, letter, sign)| suit == letter || suit == sign)? + RANKS.find(rank)?)
    };
    let [first, second] = signs[..] else { return None };
    card(first, second).or_else(|| card(second, first))
}

/// Those of the highest rank, in any suit.
pub(super) fn highest(cards: Items) -> Items {
    of_rank(cards, 63u32.saturating_sub(ranks_in(cards).leading_zeros()))
}

/// Those of the lowest rank, in any suit.
pub(super) fn lowest(cards: Items) -> Items {
    of_rank(cards, ranks_in(cards).trailing_zeros() % 64)
}

fn ranks_in(Items(cards): Items) -> u64 {
    (cards | cards >> 13 | cards >> 26 | cards >> 39) & 0x1fff
}

fn of_rank(cards: Items, place: u32) -> Items {
    cards & Items((1 | 1 << 13 | 1 << 26 | 1 << 39) << place)
}
