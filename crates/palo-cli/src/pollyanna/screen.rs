//! How a game of hearts looks in a terminal.

use std::io::{self, IsTerminal};

use pollyanna::{
    Items,
    hearts::{PASSED, Pass, Position, Scoring, Variant, cards},
};

use crate::wording::count;

pub const HELP: &str =
    "  QH, 10s, ♦4   play a card; the rank alone will do if it is clear, and Enter plays a forced card
  hint          what the adviser would play
  why [CARD]    its argument, and why it would not play CARD
  out           the cards that you have not seen
  save [FILE]   add your choices so far to a file of examples, for `palo pollyanna learn`
  quit          leave\n";

pub struct Screen {
    variant: Variant,
    has_colour: bool,
}

impl Screen {
    pub fn new(variant: Variant) -> Self {
        let has_colour = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
        Self { variant, has_colour }
    }

    pub fn welcome(&self, seed: u64, target: u32) -> String {
        if self.variant.is_standard() {
            return format!(
                "Hearts, with --seed {seed}. Each heart that you take is a point, and the queen of spades is 13.\n\
                 Take all 26 and the others score them instead. When a seat reaches {target}, the fewest points win.\n\
                 Pass three cards; then the two of clubs leads. Follow suit if you can. Points may not go to the first\n\
                 trick, and hearts may not be led until a heart or the queen has been played.\n\n{HELP}"
            );
        }
        let aim = match self.variant.scoring() {
            Scoring::Hearts => "Each heart that you take is a point",
            Scoring::Queen => "Each heart that you take is a point, the queen of spades is 13",
            Scoring::Tricks => "Each trick that you take is a point",
        };
        format!(
            "Hearts, with --seed {seed}. Follow suit if you can; the highest card of the suit led takes the trick.\n{aim}, and the fewest points win.\n\n{HELP}"
        )
    }

    /// The person sits in seat 0.
    pub fn seat(&self, seat: usize) -> &'static str {
        match self.variant.players() {
            2 => ["You", "North"][seat],
            3 => ["You", "West", "East"][seat],
            _ => ["You", "West", "North", "East"][seat],
        }
    }

    /// Such as "You take" or "West takes".
    pub fn does(&self, seat: usize, verb: &str) -> String {
        format!("{} {verb}{}", self.seat(seat), if seat == 0 { "" } else { "s" })
    }

    pub fn exchange(&self, Pass { direction, received, .. }: Pass) -> String {
        format!("  {} you {}.\n", self.does(4 - direction as usize, "give"), self.cards(received, received))
    }

    pub fn card(&self, card: usize) -> String {
        self.in_suit(cards::suit(card), &format!("{}{}", cards::SUITS[cards::suit(card)].2, rank(card)))
    }

    /// By suit, highest first. Those that are not `open` are faint.
    pub fn cards(&self, all: Items, open: Items) -> String {
        let suit = |suit: usize| {
            let (held, mut text) = (all & cards::of_suit(suit), cards::SUITS[suit].2.to_string());
            held.iter().collect::<Vec<_>>().into_iter().rev().for_each(|card| text += &format!(" {}", rank(card)));
            held.first()
                .map(|_| if !(open & held).is_empty() { self.in_suit(suit, &text) } else { self.styled("2", &text) })
        };
        [3, 2, 0, 1].into_iter().filter_map(suit).collect::<Vec<_>>().join("   ")
    }

    pub fn plays(&self, plays: &[(usize, usize)]) -> String {
        plays
            .iter()
            .map(|&(seat, card)| format!("{} {}", self.seat(seat), self.card(card)))
            .collect::<Vec<_>>()
            .join("   ")
    }

    pub fn scores(&self, scores: [u32; 4]) -> String {
        (0..self.variant.players())
            .map(|seat| format!("{} {}", self.seat(seat), scores[seat]))
            .collect::<Vec<_>>()
            .join(", ")
    }

    pub fn turn(&self, position: &Position, trick: &[(usize, usize)]) -> String {
        if position.pass.is_pending() {
            let (due, receiver) = (PASSED - position.pass.given.len(), self.seat(position.pass.direction.from(0)));
            let title = self.styled("1", &format!("Pass {} to {receiver}", count(due as u64, "card")));
            return format!("\n{title}\n  Hand    {}\n", self.cards(position.hand, position.hand));
        }
        let number = position.table.gone.len() / self.variant.players() + 1;
        let title = self.styled("1", &format!("Trick {number} of {}", self.variant.cards()));
        let table = if trick.is_empty() { "your lead".to_owned() } else { self.plays(trick) };
        let (scores, hand) = (self.scores(position.table.scores), self.cards(position.hand, position.legal()));
        format!("\n{title}   ({scores})\n  Table   {table}\n  Hand    {hand}\n")
    }

    fn in_suit(&self, suit: usize, text: &str) -> String {
        if matches!(suit, 1 | 2) { self.styled("31", text) } else { text.to_owned() }
    }

    fn styled(&self, code: &str, text: &str) -> String {
        if self.has_colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_owned() }
    }
}

fn rank(card: usize) -> String {
    cards::name(card)[..1].replace('T', "10")
}
