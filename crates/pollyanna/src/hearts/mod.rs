//! Hearts: an engine on bitboards, its theory, and the paper's teachers.

pub mod cards;
mod facts;
mod game;
mod minimax;
mod opponent_model;
mod pass;
mod playout;
mod record;
mod teachers;
mod variant;

use palo_files::Source;
use rand::SeedableRng;
use rand_pcg::Pcg64;
use serde_json::{Map, Value};

pub use self::{
    facts::{hindsight, vocabulary},
    game::{Game, Position, Table},
    minimax::{Minimax, Prospect},
    pass::{Direction, PASSED, Pass},
    playout::Reflexes,
    record::recorded_variant,
    variant::{Scoring, UnplayableVariant, Variant},
};
use crate::{Arena, Domain, Error, Items, Policy, Program, Sampler, Teacher, Theory, View};

/// The bundled theory of the paper's game. The one text serves all its variants.
pub const THEORY: &str = include_str!("hearts.theory");

/// The bundled theory of the standard game, for passing and for playing.
pub const STANDARD_THEORY: &str = include_str!("standard.theory");

/// The bundled theory of a variant.
pub fn bundled_theory(variant: Variant) -> &'static str {
    if variant.is_standard() { STANDARD_THEORY } else { THEORY }
}

/// The assumptions under which [`THEORY`] chooses as the nine rules of Appendix II do.
pub const APPENDIX_II: &str =
    "future *= tie; follows := 1; gives := eps; void := 1/2; mine := {}; gone := {}; forced := 0";

/// A variant of the game, with a theory of it.
#[derive(Clone, Debug)]
pub struct Hearts {
    variant: Variant,
    theory: Theory,
}

impl Hearts {
    /// A variant, with the bundled theory.
    pub fn new(variant: Variant) -> Self {
        let theory = Source::from_bytes("hearts.theory", bundled_theory(variant));
        Self::with_theory(variant, theory).expect("the bundled theory is sound")
    }

    /// A variant, with an edited theory.
    pub fn with_theory(variant: Variant, theory: Source) -> Result<Self, Error> {
        Ok(Self { variant, theory: Theory::read(theory, vocabulary(variant))? })
    }

    /// The variant.
    pub fn variant(&self) -> Variant {
        self.variant
    }
}

impl Default for Hearts {
    fn default() -> Self {
        Self::new(Variant::default())
    }
}

impl Domain for Hearts {
    type Position = Position;

    const TEACHERS: &[(&str, Teacher<Position>)] = teachers::ALL;
    const PLAYOUT_MODEL: &str = APPENDIX_II;
    const WEIGHT_BESIDE_PLAYOUTS: f64 = 1.0;

    fn theory(&self) -> &Theory {
        &self.theory
    }

    fn options(position: &Position) -> Items {
        position.legal()
    }

    fn distinct_options(position: &Position) -> Items {
        position.distinct()
    }

    fn view(&self, position: &Position) -> View {
        facts::view(position)
    }

    fn rehearse(&self, policy: &Policy<Position>, rng: &mut Pcg64) -> Vec<Position> {
        let mut positions = Vec::new();
        Game::deal(self.variant, rng).finish(|position| {
            positions.push(*position);
            policy(position, rng).pick(rng)
        });
        positions
    }

    fn sampler(&self, model: Program) -> Sampler<'_, Position> {
        let reflexes = Reflexes::of(&model, self.variant);
        Box::new(move |position, cards, deals, rng| {
            let opponents = opponent_model::OpponentModel::of(position, &reflexes);
            playout::mean_points(
                position,
                cards,
                deals,
                rng,
                |rng| opponents.deal(rng),
                |table, hand| reflexes.choose(table, hand),
            )
        })
    }

    fn read_position(&self, fields: &Map<String, Value>) -> Result<Position, String> {
        record::read(self.variant, fields)
    }

    fn read_option(&self, option: &Value) -> Result<usize, String> {
        record::read_card(option)
    }

    fn objection(&self, position: &Position, option: usize) -> String {
        record::objection(position, option)
    }

    fn write(&self, position: &Position, choice: Items) -> String {
        record::write(position, choice, true)
    }

    fn content(&self, position: &Position, choice: Items) -> String {
        record::write(position, choice, false)
    }

    fn share_an_episode(earlier: &Position, later: &Position) -> bool {
        record::share_a_deal(earlier, later)
    }

    /// With half the deck there are over a million hands.
    fn identifies_its_episode(&self, _: &Position) -> bool {
        self.variant.deck().len() >= 26
    }
}

/// Duplicate deals: a player takes each seat of a deal in turn, against the same opponents in the others.
pub struct Duplicate<'a> {
    /// The game.
    pub hearts: &'a Hearts,
    /// Who plays the other seats.
    pub opponents: &'a Policy<'a, Position>,
}

impl Arena for Duplicate<'_> {
    type Domain = Hearts;

    const PLAYOUTS: Option<u32> = Some(600);

    fn domain(&self) -> &Hearts {
        self.hearts
    }

    fn loss(&self, policy: &Policy<Position>, seed: u64) -> f64 {
        let (variant, mut dealer) = (self.hearts.variant, Pcg64::seed_from_u64(seed));
        let deal = Game::deal(variant, &mut dealer);
        let points_in = |seat: usize| {
            // The opponents' luck is apart from the player's, so that it is the same until the play differs.
            let (mut own, mut theirs) = (Pcg64::from_rng(&mut dealer), Pcg64::from_rng(&mut dealer));
            deal.clone().finish(|position| {
                let (policy, rng) =
                    if position.table.mover == seat { (policy, &mut own) } else { (self.opponents, &mut theirs) };
                policy(position, rng).pick(rng)
            })[seat]
        };
        f64::from((0..variant.players()).map(points_in).sum::<u32>()) / variant.players() as f64
    }

    fn worst(&self) -> f64 {
        self.hearts.variant.total().into()
    }

    fn measure_name(&self) -> String {
        "points saved in a hand against these opponents, over every seat of a deal".to_owned()
    }
}
