//! The exchange of three cards that opens a hand of standard hearts.

use crate::Items;

/// How many cards each seat passes.
pub const PASSED: usize = 3;

/// Where each seat sends its cards. The number is how many seats on, clockwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// No cards are passed.
    #[default]
    None = 0,
    /// To the seat that plays next.
    Left = 1,
    /// To the seat opposite.
    Across = 2,
    /// To the seat that plays before.
    Right = 3,
}

impl Direction {
    /// In the order in which the hands of a match use them.
    pub const ROTATION: [Self; 4] = [Self::Left, Self::Right, Self::Across, Self::None];

    /// As an example writes it.
    pub fn name(self) -> &'static str {
        ["none", "left", "across", "right"][self as usize]
    }

    /// The seat that gets the cards of `seat`.
    pub fn from(self, seat: usize) -> usize {
        (seat + self as usize) % 4
    }
}

/// What one seat knows of the exchange.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pass {
    /// Where its cards go.
    pub direction: Direction,
    /// The cards that it has chosen so far. They are chosen one at a time.
    pub given: Items,
    /// The cards that it got, which it sees only once all the seats have chosen.
    pub received: Items,
}

impl Pass {
    /// Whether the exchange is still to be made.
    pub fn is_pending(&self) -> bool {
        self.direction != Direction::None && self.received.is_empty()
    }
}
