//! Guessing the hidden hands on the assumption that the others have played as a model would.

use rand::RngExt;
use rand_pcg::Pcg64;

use super::{Position, Reflexes, Table, cards, playout::Unseen};
use crate::Items;

/// A deal can run into a dead end. After so many, the model is set aside for that deal.
const ATTEMPTS: usize = 4;

/// The cards that each seat may hold, if it would have played any that the model prefers to the one it did.
pub(super) struct OpponentModel {
    unseen: Unseen,
    possible: [Items; 4],
    /// The unseen cards, by how many seats may hold them. There are none if no deal fits the model.
    by_holders: Option<[Items; 3]>,
}

impl OpponentModel {
    /// Nothing is inferred of a seat that has played a card which the model says it did not hold.
    pub fn of(position: &Position, model: &Reflexes) -> Self {
        let (mut table, unseen) = (Table::new(position.table.variant, position.first_leader), Unseen::of(position));
        let (mut passed_over, mut is_unlike) = ([Items::NONE; 4], [false; 4]);
        for card in position.played() {
            is_unlike[table.mover] |= passed_over[table.mover].has(card);
            passed_over[table.mover] = passed_over[table.mover] | model.preferred_to(&table, card);
            table.play(card);
        }
        let possible = std::array::from_fn(|seat| {
            let open = unseen.cards.filter(|card| unseen.takers[cards::suit(card)].has(seat));
            if is_unlike[seat] { open } else { open - passed_over[seat] }
        });
        // By Hall's theorem, a deal fits if every group of seats has enough cards to draw on.
        let has_enough = |seats: Items| {
            let cards = seats.iter().fold(Items::NONE, |cards, seat| cards | possible[seat]);
            cards.len() >= seats.iter().map(|seat| unseen.room[seat]).sum()
        };
        let held_by = |count| unseen.cards.filter(|card| possible.iter().filter(|it| it.has(card)).count() == count);
        Self { unseen, possible, by_holders: (1..16).map(Items).all(has_enough).then(|| [1, 2, 3].map(held_by)) }
    }

    pub fn deal(&self, rng: &mut Pcg64) -> [Items; 4] {
        let fitting = self.by_holders.and_then(|groups| (0..ATTEMPTS).find_map(|_| self.attempt(groups, rng)));
        fitting.unwrap_or_else(|| self.unseen.deal(rng))
    }

    /// A seat's claim to a card is the share of its possible cards that it still needs.
    fn attempt(&self, groups: [Items; 3], rng: &mut Pcg64) -> Option<[Items; 4]> {
        const MUST: f32 = 1e6;
        let (mut room, mut left) = (self.unseen.room.map(|it| it as f32), self.possible.map(|it| it.len() as f32));
        let mut hands = self.unseen.known;
        for card in groups.into_iter().flat_map(Items::iter) {
            let may = self.possible.map(|it| f32::from(u8::from(it.has(card))));
            let claim =
                |seat: usize| may[seat] * room[seat] * if room[seat] < left[seat] { 1.0 / left[seat] } else { MUST };
            let [a, b, c, d] = [0, 1, 2, 3].map(claim);
            let draw = rng.random::<f32>() * (a + b + c + d);
            let seat = usize::from(draw >= a) + usize::from(draw >= a + b) + usize::from(draw >= a + b + c);
            if may[seat] * room[seat] == 0.0 {
                return None;
            }
            (room[seat], hands[seat]) = (room[seat] - 1.0, hands[seat] | Items::only(card));
            left = std::array::from_fn(|seat| left[seat] - may[seat]);
        }
        Some(hands)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Domain, Program, generator,
        hearts::{APPENDIX_II, Game, Hearts},
    };

    #[test]
    fn the_true_hands_of_the_model_stay_possible_and_any_guess_is_a_legal_deal() {
        let (hearts, mut rng, mut ruled_out) = (Hearts::default(), generator(0), 0);
        let model = Program::new(hearts.theory(), &APPENDIX_II.parse().unwrap()).unwrap();
        let model = Reflexes::of(&model, hearts.variant());
        for name in ["appendix-ii", "random"].repeat(30) {
            let (teacher, mut game) = (Hearts::teacher(name).unwrap(), Game::deal(hearts.variant(), &mut rng));
            while !game.is_over() {
                let (position, opponents) = (*game.position(), OpponentModel::of(game.position(), &model));
                let guess = opponents.deal(&mut rng);
                assert_eq!(guess.iter().fold(Items::NONE, |all, hand| all | *hand), position.unseen());
                for seat in (0..4).filter(|seat| *seat != position.table.mover) {
                    assert_eq!(guess[seat].len(), game.hands[seat].len());
                    assert!(guess[seat].iter().all(|card| !position.table.has_shown_void(seat, cards::suit(card))));
                    if name == "appendix-ii" {
                        assert!(game.hands[seat].is_within(opponents.possible[seat]));
                        let is_open = |card| !position.table.has_shown_void(seat, cards::suit(card));
                        ruled_out += (position.unseen() - opponents.possible[seat]).filter(is_open).len();
                    }
                }
                game.play(teacher(&position, &mut rng).pick(&mut rng));
            }
        }
        assert!(ruled_out > 5000, "{ruled_out}");
    }
}
