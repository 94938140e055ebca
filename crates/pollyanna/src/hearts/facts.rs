//! The primitives of hearts. They report facts, and give no advice.

use super::{Game, Position, Table, Variant, cards};
use crate::{
    Access::{Fixed, Hidden, Visible},
    Items, Primitive, Sort, View, Vocabulary,
};

/// What a theory of hearts may speak of. Seats are counted clockwise from the mover, and tricks from the current one.
pub fn vocabulary(variant: Variant) -> Vocabulary {
    let sorts = vec![
        Sort { spell: cards::name, ..Sort::numbered("card", 52) },
        Sort { spell: |suit| cards::SUITS[suit % 4].0.to_owned(), ..Sort::numbered("suit", 4) },
        Sort { typical: Items(0b10), words: &["my seat", "the next seat"], ..Sort::numbered("seat", 4) },
        Sort { typical: Items(0b11), words: &["this trick", "a later trick"], ..Sort::numbered("trick", 13) },
    ];
    let fixed = |value: &dyn Fn(usize) -> usize| Fixed((0..52).map(|card| value(card) as u64).collect());
    let primitives = [
        ("rank(c: card): number", "the rank of {c}", fixed(&cards::rank)),
        ("suit(c: card): suit", "the suit of {c}", fixed(&cards::suit)),
        (
            "points(c: card): number",
            "the points that {c} carries",
            fixed(&|it| variant.points(Items::only(it)) as usize),
        ),
        ("bounty: number", "the points for any trick", Visible),
        ("deck: {card}", "the cards in use", Visible),
        ("suits: {suit}", "the suits", Visible),
        ("opponents: {seat}", "the other seats", Visible),
        ("hand: {card}", "my cards", Visible),
        ("leads: {card}", "the cards that have been led", Visible),
        ("replies: {card}", "the cards that have been played to a lead", Visible),
        ("on_table: {card}", "the cards of this trick", Visible),
        ("following: number", "whether another seat led this trick", Visible),
        ("lead: card", "the card that was led to this trick", Visible),
        ("waiting: {seat}", "the seats that have yet to play to this trick", Visible),
        ("shown(p: seat, s: suit): number", "whether seat {p} has shown that it has no {s}", Visible),
        ("OWNER(c: card): seat", "the seat that holds {c}", Hidden),
        ("TRICK_OF(c: card): trick", "the trick in which {c} is played", Hidden),
        ("LED(t: trick): suit", "the suit led in trick {t}", Hidden),
        ("PLAYED_BEFORE(t: trick): {card}", "the cards played before trick {t}", Hidden),
        ("REPLY(p: seat, t: trick): card", "the card that seat {p} plays in trick {t}", Hidden),
        ("LEADER(t: trick): seat", "the seat that leads trick {t}", Hidden),
    ];
    let primitives = primitives.map(|(signature, gloss, access)| Primitive::new(signature, gloss, access)).into();
    Vocabulary { sorts, primitives }
}

pub(super) fn view(position: &Position) -> View {
    let (table, variant) = (&position.table, position.table.variant);
    let others = |count: usize| (Items::below(count + 1) - Items::only(0)).0;
    let shown =
        |[seat, suit]: [usize; 2]| seat < variant.players() && table.has_shown_void(table.seat_after(seat), suit);
    View::new(position.legal())
        .fact(variant.bounty().into())
        .fact(variant.deck().0)
        .fact(Items::below(4).0)
        .fact(others(variant.players() - 1))
        .fact(position.hand.0)
        .fact(table.leads.0)
        .fact((table.gone - table.leads).0)
        .fact(table.trick.0)
        .fact(table.top().is_some().into())
        .fact((table.trick & table.leads).first().unwrap_or(0) as u64)
        .fact(others(table.waiting()))
        .table([4, 4], |at| shown(at).into())
}

/// An earlier `position` of a `finished` game, with the hidden facts too. It is for checking that a theory is exact.
pub fn hindsight(position: &Position, finished: &Game) -> View {
    let players = position.table.variant.players();
    let (now, mut table) =
        (position.table.gone.len() / players, Table::new(position.table.variant, position.first_leader));
    // Each card from this trick on, with its seat and trick.
    let mut plays = Vec::new();
    for (turn, card) in finished.position().played().enumerate() {
        let seat = (table.mover + players - position.table.mover) % players;
        plays.extend((turn / players).checked_sub(now).map(|trick| (card, seat, trick)));
        table.play(card);
    }
    let find = |test: &dyn Fn(&(usize, usize, usize)) -> bool| plays.iter().copied().find(test).unwrap_or_default();
    let before = |trick: usize| plays.iter().filter(|play| play.2 < trick).map(|play| play.0).collect::<Items>();
    view(position)
        .table([52], |[card]| find(&|play| play.0 == card).1 as u64)
        .table([52], |[card]| find(&|play| play.0 == card).2 as u64)
        .table([13], |[trick]| cards::suit(find(&|play| play.2 == trick).0) as u64)
        .table([13], |[trick]| (before(trick) | (position.table.gone - position.table.trick)).0)
        .table([4, 13], |[seat, trick]| find(&|play| (play.1, play.2) == (seat, trick)).0 as u64)
        .table([13], |[trick]| find(&|play| play.2 == trick).1 as u64)
}
