//! The primitives of hearts. They report facts, and give no advice.

use super::{Game, Position, Table, Variant, cards};
use crate::{
    Access::{Fixed, Hidden, Visible},
    Items, Primitive, Sort, View, Vocabulary,
};

/// What a theory of hearts may speak of. Seats are counted clockwise from the mover, and tricks from the current one.
pub fn vocabulary(variant: Variant) -> Vocabulary {
    let tricks: &[&str] = match variant.is_standard() {
        true => &["this trick", "a trick soon after", "a later trick", "a much later trick"],
        false => &["this trick", "a later trick"],
    };
    let sorts = vec![
        Sort { spell: cards::name, ..Sort::numbered("card", 52) },
        Sort { spell: |suit| cards::SUITS[suit % 4].0.to_owned(), ..Sort::numbered("suit", 4) },
        Sort { typical: Items(0b10), words: &["my seat", "the next seat"], ..Sort::numbered("seat", 4) },
        Sort { typical: Items::below(tricks.len()), words: tricks, ..Sort::numbered("trick", 13) },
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
    ];
    let standard = [
        ("passing: number", "whether I am to pass a card", Visible),
        ("opening: number", "whether this is the first trick", Visible),
        ("broken: number", "whether hearts may be led", Visible),
        ("given: {card}", "the cards that I have passed", Visible),
        ("received: {card}", "the cards that I was passed", Visible),
        ("receiver: seat", "the seat that I pass to", Visible),
        ("taken(p: seat): number", "the points that seat {p} has taken", Visible),
    ];
    let hidden = [
        ("OWNER(c: card): seat", "the seat that holds {c}", Hidden),
        ("TRICK_OF(c: card): trick", "the trick in which {c} is played", Hidden),
        ("LED(t: trick): suit", "the suit led in trick {t}", Hidden),
        ("PLAYED_BEFORE(t: trick): {card}", "the cards played before trick {t}", Hidden),
        ("REPLY(p: seat, t: trick): card", "the card that seat {p} plays in trick {t}", Hidden),
        ("LEADER(t: trick): seat", "the seat that leads trick {t}", Hidden),
    ];
    let standard_hidden = [
        ("OUTGOING: {card}", "the cards that I go on to pass", Hidden),
        ("INCOMING: {card}", "the cards that I go on to be passed", Hidden),
        ("TAKER(c: card): seat", "the seat that takes {c}", Hidden),
    ];
    let if_standard = |facts: &[_]| if variant.is_standard() { facts.to_vec() } else { Vec::new() };
    let primitives = [primitives.into(), if_standard(&standard), hidden.into(), if_standard(&standard_hidden)].concat();
    let primitives =
        primitives.into_iter().map(|(signature, gloss, access)| Primitive::new(signature, gloss, access)).collect();
    Vocabulary { sorts, primitives }
}

pub(super) fn view(position: &Position) -> View {
    let (table, variant) = (&position.table, position.table.variant);
    let others = |count: usize| (Items::below(count + 1) - Items::only(0)).0;
    let shown =
        |[seat, suit]: [usize; 2]| seat < variant.players() && table.has_shown_void(table.seat_after(seat), suit);
    let view = View::new(position.legal())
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
        .table([4, 4], |at| shown(at).into());
    if !variant.is_standard() {
        return view;
    }
    view.fact(position.pass.is_pending().into())
        .fact((table.gone == table.trick).into())
        .fact((!(table.gone & cards::SCORING).is_empty()).into())
        .fact(position.pass.given.0)
        .fact(position.pass.received.0)
        .fact(position.pass.direction as u64)
        .table([4], |[seat]| table.scores[table.seat_after(seat)].into())
}

/// An earlier `position` of a `finished` game, with the hidden facts too. It is for checking that a theory is exact.
pub fn hindsight(position: &Position, finished: &Game) -> View {
    let players = position.table.variant.players();
    let (now, mut table) =
        (position.table.gone.len() / players, Table::new(position.table.variant, finished.position().first_leader));
    // Each card from this trick on, with its seat and trick.
    let (mut plays, mut takers) = (Vec::new(), [0; 13]);
    let counted = |seat: usize| (seat + players - position.table.mover) % players;
    for (turn, card) in finished.position().played().enumerate() {
        let seat = counted(table.mover);
        plays.extend((turn / players).checked_sub(now).map(|trick| (card, seat, trick)));
        table.play(card);
        takers[turn / players] = counted(table.mover);
    }
    let find = |test: &dyn Fn(&(usize, usize, usize)) -> bool| plays.iter().copied().find(test).unwrap_or_default();
    let before = |trick: usize| plays.iter().filter(|play| play.2 < trick).map(|play| play.0).collect::<Items>();
    let mine: Items = plays.iter().filter(|play| play.1 == 0).map(|play| play.0).collect();
    view(position)
        .table([52], |[card]| find(&|play| play.0 == card).1 as u64)
        .table([52], |[card]| find(&|play| play.0 == card).2 as u64)
        .table([13], |[trick]| cards::suit(find(&|play| play.2 == trick).0) as u64)
        .table([13], |[trick]| (before(trick) | (position.table.gone - position.table.trick)).0)
        .table([4, 13], |[seat, trick]| find(&|play| (play.1, play.2) == (seat, trick)).0 as u64)
        .table([13], |[trick]| find(&|play| play.2 == trick).1 as u64)
        .fact((position.hand - mine).0)
        .fact((mine - position.hand).0)
        .table([52], |[card]| takers[now + find(&|play| play.0 == card).2] as u64)
}
