//! Positions as JSON, checked against the rules.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Direction, PASSED, Pass, Position, Scoring, Table, Variant, cards, playout::Unseen};
use crate::{
    Items,
    domain::{field, list_field, whole_number},
};

/// A variant, as the field `rules` of an example gives it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Rules {
    Standard,
    Paper,
    #[serde(untagged)]
    Varied {
        players: usize,
        cards: usize,
        scoring: Scoring,
    },
}

impl From<Variant> for Rules {
    fn from(variant: Variant) -> Self {
        match variant {
            Variant::STANDARD => Self::Standard,
            _ if variant == Variant::default() => Self::Paper,
            _ => Self::Varied { players: variant.players(), cards: variant.cards(), scoring: variant.scoring() },
        }
    }
}

/// The variant that the fields of an example name, if they name one.
pub fn recorded_variant(fields: &Map<String, Value>) -> Result<Option<Variant>, String> {
    let Ok(rules) = field(fields, "rules") else { return Ok(None) };
    Ok(Some(match serde_json::from_str(&rules.to_string().to_lowercase().replace(' ', "")) {
        Ok(Rules::Standard) => Variant::STANDARD,
        Ok(Rules::Paper) => Variant::default(),
        Ok(Rules::Varied { players, cards, scoring }) => {
            Variant::new(players, cards, scoring).map_err(|it| it.to_string())?
        }
        Err(_) => {
            return Err(format!(
                "rules is {rules}, but must be \"standard\", \"paper\", or players, cards and scoring"
            ));
        }
    }))
}

pub(super) fn read_card(value: &Value) -> Result<usize, String> {
    value.as_str().and_then(cards::read).ok_or_else(|| format!("{value} is not a card such as \"QH\" or \"TS\""))
}

pub(super) fn read(variant: Variant, fields: &Map<String, Value>) -> Result<Position, String> {
    if let Some(recorded) = recorded_variant(fields)?.filter(|recorded| *recorded != variant) {
        return Err(format!("it is a game of {}, but is being read as {}", recorded.options(), variant.options()));
    } else if !variant.is_standard() && field(fields, "passed").is_ok() && field(fields, "pass").is_ok() {
        return Err("it has a pass, which the paper's game lacks; give --rules standard".to_owned());
    } else if field(fields, "hand").is_err() && ["options", "jobs"].iter().any(|name| field(fields, name).is_ok()) {
        return Err("it has no \"hand\", so it is not a position of hearts; give its --theory or --domain".to_owned());
    }
    // The seats' numbers change nothing, and the standard game finds its leader by the cards.
    let seat_0 = Value::from(0);
    let leader =
        field(fields, "first_leader").or_else(|it| if variant.is_standard() { Ok(&seat_0) } else { Err(it) })?;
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
    let (pass, mut plays) =
        (if variant.is_standard() { read_pass(fields)? } else { Pass::default() }, Plays::default());
    let played = list_field(fields, "played").or_else(|it| if pass.is_pending() { Ok(&[][..]) } else { Err(it) })?;
    for value in played {
        let card = new_card(value)?;
        plays.check(&position.table, card, "plays")?;
        plays.note(&position.table, card)?;
        position.record(card);
    }
    position.pass = pass;
    position.hand = list_field(fields, "hand")?.iter().map(new_card).collect::<Result<_, _>>()?;

    let (table, held) = (&position.table, position.hand.len());
    plays.check_pass(&position)?;
    match table.held_after(0) - if pass.is_pending() { pass.given.len() } else { 0 } {
        0 => return Err("every card has been played".to_owned()),
        due if due != held && pass.is_pending() => {
            return Err(format!("the hand has {held} cards, but must hold {due} once {} are passed", pass.given.len()));
        }
        due if due != held => {
            let (played, seat) = (table.gone.len(), table.mover);
            return Err(format!(
                "the hand has {held} cards, but after {played} are played seat {seat} must hold {due}"
            ));
        }
        _ => position.hand.iter().try_for_each(|card| plays.check(table, card, "holds"))?,
    }
    if variant.is_standard() && table.gone.is_empty() && !pass.is_pending() && !position.hand.has(cards::TWO_OF_CLUBS) {
        return Err("illegal play: the seat that leads the first trick must hold 2C".to_owned());
    }
    if !Unseen::of(&position).can_be_dealt() {
        return Err(
            "illegal play: the unseen cards fit no deal, so a seat did not follow suit when it could".to_owned()
        );
    }
    Ok(position)
}

fn read_pass(fields: &Map<String, Value>) -> Result<Pass, String> {
    let word = field(fields, "pass")?;
    let is_named = |it: &Direction| word.as_str().is_some_and(|word| word.trim().eq_ignore_ascii_case(it.name()));
    let unknown = || format!("pass is {word}, but must be \"left\", \"right\", \"across\" or \"none\"");
    let direction = Direction::ROTATION.into_iter().find(is_named).ok_or_else(unknown)?;
    let set = |name: &str| {
        list_field(fields, name).unwrap_or_default().iter().try_fold(Items::NONE, |set, value| {
            match read_card(value)? {
                card if set.has(card) => Err(format!("illegal pass: {} is {name} twice", cards::name(card))),
                card => Ok(set | Items::only(card)),
            }
        })
    };
    let pass = Pass { direction, given: set("passed")?, received: set("received")? };
    match (direction, pass.given.len(), pass.received.len()) {
        (Direction::None, 0, 0) => Ok(pass),
        (Direction::None, ..) => Err("illegal pass: no cards are passed or received when pass is \"none\"".to_owned()),
        (_, PASSED, PASSED) | (_, 0..PASSED, 0) => Ok(pass),
        (_, given, received) => Err(format!(
            "illegal pass: it has {given} passed and {received} received, but each must be {PASSED}; \
             while passing, fewer are passed and none received"
        )),
    }
}

/// What the play so far shows of each seat's cards.
#[derive(Default)]
struct Plays {
    played: [Items; 4],
    /// A seat that plays a barred card has no others.
    lacking: [Items; 4],
}

impl Plays {
    fn note(&mut self, table: &Table, card: usize) -> Result<(), String> {
        let (seat, barred) = (table.mover, table.barred());
        if barred.has(card) && table.gone.is_empty() {
            return Err(format!("illegal play: the first lead is {}, but must be 2C", cards::name(card)));
        } else if barred.has(card) {
            self.lacking[seat] = self.lacking[seat] | (table.variant.deck() - barred);
        }
        self.played[seat] = self.played[seat] | Items::only(card);
        Ok(())
    }

    /// Whether the mover can have `card`.
    fn check(&self, table: &Table, card: usize, verb: &str) -> Result<(), String> {
        let earlier = if table.has_shown_void(table.mover, cards::suit(card)) {
            format!("did not follow {} earlier", cards::SUITS[cards::suit(card)].0)
        } else if self.lacking[table.mover].has(card) {
            "earlier led a heart before hearts were broken, or gave points to the first trick".to_owned()
        } else {
            return Ok(());
        };
        Err(format!("illegal play: seat {} {verb} {}, but {earlier}", table.mover, cards::name(card)))
    }

    fn check_pass(&self, Position { hand, table, pass, .. }: &Position) -> Result<(), String> {
        let (own, receiver) = (*hand | self.played[table.mover], pass.direction.from(table.mover));
        if pass.is_pending() && !table.gone.is_empty() {
            return Err(format!("illegal pass: cards are played, but {PASSED} have not been passed and received"));
        }
        let is_ruled_out = |card| table.has_shown_void(receiver, cards::suit(card)) || self.lacking[receiver].has(card);
        let faults = [
            (pass.given & own, "is passed, but this seat still holds it or has played it"),
            (pass.received - own, "is received, but this seat neither holds it nor has played it"),
            ((pass.given & table.gone) - self.played[receiver], "is passed to one seat and played by another"),
            ((pass.given - table.gone).filter(is_ruled_out), "is passed to a seat whose play shows that it lacks it"),
        ];
        let fault = faults.into_iter().find_map(|(cards, fault)| Some((cards::name(cards.first()?), fault)));
        fault.map_or(Ok(()), |(card, fault)| Err(format!("illegal pass: {card} {fault}")))
    }
}

pub(super) fn objection(position: &Position, card: usize) -> String {
    let (name, table) = (cards::name(card), &position.table);
    match table.top().map(cards::suit) {
        _ if !position.hand.has(card) && position.pass.is_pending() => {
            format!("{name} cannot be passed, as it is not in the hand")
        }
        _ if !position.hand.has(card) => format!("{name} is not in the hand"),
        Some(led) if !(position.hand & cards::of_suit(led)).is_empty() => {
            format!("{name} does not follow {}", cards::SUITS[led].0)
        }
        Some(_) => format!("{name} has points, which may not go to the first trick"),
        None if table.gone.is_empty() => format!("{name} cannot lead the first trick, which 2C leads"),
        None => format!("{name} cannot be led until a heart or QS has been played"),
    }
}

pub(super) fn write(position: &Position, choice: Items, with_rules: bool) -> String {
    #[derive(Serialize)]
    struct Line {
        #[serde(skip_serializing_if = "Option::is_none")]
        rules: Option<Rules>,
        hand: Vec<String>,
        #[serde(flatten)]
        exchange: Option<Exchange>,
        first_leader: usize,
        played: Vec<String>,
        choice: Vec<String>,
    }
    #[derive(Serialize)]
    struct Exchange {
        pass: &'static str,
        passed: Vec<String>,
        received: Vec<String>,
    }
    let names = |set: Items| set.iter().map(cards::name).collect();
    let Position { table: Table { variant, .. }, pass, hand, first_leader, .. } = *position;
    let exchange =
        || Exchange { pass: pass.direction.name(), passed: names(pass.given), received: names(pass.received) };
    let (rules, exchange) = (with_rules.then(|| variant.into()), variant.is_standard().then(exchange));
    let played = position.played().map(cards::name).collect();
    let line = Line { rules, hand: names(hand), exchange, first_leader, played, choice: names(choice) };
    serde_json::to_string(&line).expect("it is JSON")
}

/// Whether the one's play goes on from the other's, with each card of the earlier hand played by its own seat.
pub(super) fn share_a_deal(a: &Position, b: &Position) -> bool {
    if a.pass.is_pending() || b.pass.is_pending() {
        // Two seats of one deal were dealt no card in common. Two deals joined by chance only cost some evidence.
        return a.pass.direction == b.pass.direction && (dealt(a) == dealt(b) || (dealt(a) & dealt(b)).is_empty());
    }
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

/// The cards that the mover was dealt, before any pass.
fn dealt(position: &Position) -> Items {
    let mut table = Table::new(position.table.variant, position.first_leader);
    let is_own = |card: &usize| {
        let seat = table.mover;
        table.play(*card);
        seat == position.table.mover
    };
    (position.played().filter(is_own).collect::<Items>() | position.hand | position.pass.given) - position.pass.received
}
