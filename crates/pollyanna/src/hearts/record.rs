//! Positions as JSON, checked against the rules.

use serde::Serialize;
use serde_json::{Map, Value};

use super::{Position, Table, Variant, cards, playout::Unseen};
use crate::{
    Items,
    domain::{field, list_field, whole_number},
};

pub(super) fn read_card(value: &Value) -> Result<usize, String> {
    value.as_str().and_then(cards::read).ok_or_else(|| format!("{value} is not a card such as \"QH\" or \"TS\""))
}

pub(super) fn read(variant: Variant, fields: &Map<String, Value>) -> Result<Position, String> {
    let leader = field(fields, "first_leader")?;
    let not_a_seat = || format!("first_leader is {leader}, but the seats are 0 to {}", variant.players() - 1);
    let leader = whole_number(leader).filter(|seat| *seat < variant.players()).ok_or_else(not_a_seat)?;
    let (mut position, mut seen) = (Position::new(Table::new(variant, leader), Items::NONE), Items::NONE);
    let mut new_card = |value: &Value| match read_card(value)? {
        card if seen.has(card) => Err(format!("{} appears twice", cards::name(card))),
        card if !variant.deck().has(card) => Err(format!("{} is not in the deck of this variant", cards::name(card))),
        card => {
            seen = seen | Items::only(card);
            Ok(card)
        }
    };
    for value in list_field(fields, "played")? {
        let card = new_card(value)?;
        check_can_hold(&position.table, card, "plays")?;
        position.record(card);
    }
    position.hand = list_field(fields, "hand")?.iter().map(new_card).collect::<Result<_, _>>()?;

    let (table, held) = (&position.table, position.hand.len());
    match table.held_after(0) {
        0 => return Err("every card has been played".to_owned()),
        due if due != held => {
            let (played, seat) = (table.gone.len(), table.mover);
            return Err(format!(
                "the hand has {held} cards, but after {played} are played seat {seat} must hold {due}"
            ));
        }
        _ => position.hand.iter().try_for_each(|card| check_can_hold(table, card, "holds"))?,
    }
    if !Unseen::of(&position).can_be_dealt() {
        return Err(
            "illegal play: the unseen cards fit no deal, so a seat did not follow suit when it could".to_owned()
        );
    }
    Ok(position)
}

fn check_can_hold(table: &Table, card: usize, verb: &str) -> Result<(), String> {
    if !table.has_shown_void(table.mover, cards::suit(card)) {
        return Ok(());
    }
    let (seat, name, suit) = (table.mover, cards::name(card), cards::SUITS[cards::suit(card)].0);
    Err(format!("illegal play: seat {seat} {verb} {name}, but did not follow {suit} earlier"))
}

pub(super) fn objection(position: &Position, card: usize) -> String {
    match position.table.top().filter(|_| position.hand.has(card)) {
        Some(top) => format!("{} does not follow {}", cards::name(card), cards::SUITS[cards::suit(top)].0),
        None => format!("{} is not in the hand", cards::name(card)),
    }
}

pub(super) fn write(position: &Position, choice: Items) -> String {
    #[derive(Serialize)]
    struct Line {
        hand: Vec<String>,
        first_leader: usize,
        played: Vec<String>,
        choice: Vec<String>,
    }
    let names = |set: Items| set.iter().map(cards::name).collect();
    let (first_leader, played) = (position.first_leader, position.played().map(cards::name).collect());
    let line = Line { hand: names(position.hand), first_leader, played, choice: names(choice) };
    serde_json::to_string(&line).expect("it is JSON")
}

/// Whether the one's play goes on from the other's, with each card of the earlier hand played by its own seat.
pub(super) fn share_a_deal(a: &Position, b: &Position) -> bool {
    let (earlier, later) = if a.table.gone.len() <= b.table.gone.len() { (a, b) } else { (b, a) };
    if earlier.first_leader != later.first_leader || earlier.played().zip(later.played()).any(|(a, b)| a != b) {
        return false;
    }
    let (seat, mut table) = (earlier.table.mover, earlier.table);
    let has_right_owner = |card: usize| {
        let is_right = earlier.hand.has(card) == (table.mover == seat);
        table.play(card);
        is_right
    };
    let (kept, is_same_seat) = (earlier.hand - later.table.gone, later.table.mover == seat);
    later.played().skip(earlier.table.gone.len()).all(has_right_owner)
        && if is_same_seat { kept == later.hand } else { (kept & later.hand).is_empty() }
}
