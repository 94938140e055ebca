//! What a domain provides. The learner sees only its theory and views, and the losses of whole episodes.

use palo_stats::Moments;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Example, Items, Program, Theory, View};

/// The generator behind every random choice.
pub fn generator(seed: u64) -> Pcg64 {
    Pcg64::seed_from_u64(seed)
}

/// A way to choose: the options that are as good as any.
pub type Policy<'a, P> = dyn Fn(&P, &mut Pcg64) -> Items + Sync + 'a;

/// A policy that is written by hand, to be learned from or compared with.
pub type Teacher<P> = fn(&P, &mut Pcg64) -> Items;

/// The mean loss after each of some options of a position, over so many playouts of each.
pub type Sampler<'a, P> = Box<dyn Fn(&P, Items, u32, &mut Pcg64) -> Vec<f64> + Send + Sync + 'a>;

/// A kind of decision, with its theory.
pub trait Domain: Sync {
    /// All that the chooser knows.
    type Position: Clone + Send + Sync + 'static;

    /// The teachers, by name.
    const TEACHERS: &[(&str, Teacher<Self::Position>)];
    /// The assumptions of the simpler theory that acts for everyone in playouts, unless another is given.
    const PLAYOUT_MODEL: &str;
    /// What the theory's cost counts for beside the mean loss in playouts.
    const WEIGHT_BESIDE_PLAYOUTS: f64;

    /// The theory, and with it the vocabulary.
    fn theory(&self) -> &Theory;

    /// What may be chosen.
    fn options(position: &Self::Position) -> Items;

    /// One of each group of options that the rules cannot tell apart.
    fn distinct_options(position: &Self::Position) -> Items {
        Self::options(position)
    }

    /// The visible facts, in the vocabulary's order.
    fn view(&self, position: &Self::Position) -> View;

    /// How many items of each sort a position has. A fact that a theory declares has a value for each.
    fn sizes(&self, _position: &Self::Position) -> Vec<usize> {
        self.theory().declarations.base.sorts.iter().map(|sort| sort.all.len()).collect()
    }

    /// The positions of a random episode in which `policy` makes every choice.
    fn rehearse(&self, policy: &Policy<Self::Position>, rng: &mut Pcg64) -> Vec<Self::Position>;

    /// Plays out positions with `model` making every later choice.
    fn sampler(&self, model: Program) -> Sampler<'_, Self::Position>;

    /// Reads a position from the fields of an example, or says what is wrong with it.
    fn read_position(&self, fields: &Map<String, Value>) -> Result<Self::Position, String>;

    /// Reads one option, which need not be open.
    fn read_option(&self, option: &Value) -> Result<usize, String>;

    /// Why an option is not open.
    fn objection(&self, position: &Self::Position, option: usize) -> String;

    /// One line of JSON: a position, and the options that were acceptable in it.
    fn write(&self, position: &Self::Position, choice: Items) -> String;

    /// What a state knows an example by. It must never change, or an old example would count as evidence again.
    fn content(&self, position: &Self::Position, choice: Items) -> String {
        self.write(position, choice)
    }

    /// Whether two positions seem to come from one episode, and so are not independent.
    fn share_an_episode(earlier: &Self::Position, later: &Self::Position) -> bool;

    /// Whether a position is too particular to come up twice by chance, so that an equal one is of the same episode.
    fn identifies_its_episode(&self, position: &Self::Position) -> bool;

    /// The teacher with this name.
    fn teacher(name: &str) -> Option<Teacher<Self::Position>> {
        Self::TEACHERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, teacher)| *teacher)
    }
}

/// Where policies are scored by what they lose.
pub trait Arena: Sync {
    /// What is played.
    type Domain: Domain;

    /// How many playouts price the options of a decision well, if that costs no more than an episode or two.
    const PLAYOUTS: Option<u32> = None;

    /// What is played.
    fn domain(&self) -> &Self::Domain;

    /// What `policy` loses in the episode that `seed` stands for, which is the same for every policy.
    fn loss(&self, policy: &Policy<<Self::Domain as Domain>::Position>, seed: u64) -> f64;

    /// The most that a loss can be. The least is zero.
    fn worst(&self) -> f64;

    /// What a fall in the loss is, in words.
    fn measure_name(&self) -> String;

    /// The mean loss of `policy`. The episodes depend only on `seed`, so that policies can be compared.
    fn score(&self, policy: &Policy<<Self::Domain as Domain>::Position>, episodes: usize, seed: u64) -> Score {
        let mut rng = Pcg64::seed_from_u64(seed);
        let seeds: Vec<u64> = (0..episodes).map(|_| rng.random()).collect();
        let losses: Vec<f64> = seeds.par_iter().map(|&seed| self.loss(policy, seed)).collect();
        let moments: Moments = losses.into_iter().collect();
        Score { mean: moments.mean(), standard_error: moments.standard_error() }
    }
}

/// A mean loss. It is an estimate, and no certificate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Score {
    /// Over the episodes.
    pub mean: f64,
    /// Of the mean.
    pub standard_error: f64,
}

/// A position, and what a teacher would choose in it.
#[derive(Clone, Debug)]
pub struct Lesson<P> {
    /// The situation.
    pub position: P,
    /// The acceptable options.
    pub choice: Items,
}

impl<P> Lesson<P> {
    /// As the learner sees it.
    pub fn example(&self, domain: &impl Domain<Position = P>) -> Example {
        Example { view: domain.view(&self.position), choice: self.choice }
    }
}

/// Lessons in which the teacher prefers some options to others. Each is from an episode of its own, so they are
/// independent. They end only if the teacher shows no preference in a thousand episodes running.
pub fn teach<'a, D: Domain>(
    domain: &'a D,
    teacher: &'a Policy<D::Position>,
    seed: u64,
) -> impl Iterator<Item = Lesson<D::Position>> + 'a {
    const PATIENCE: usize = 1000;
    let mut rng = Pcg64::seed_from_u64(seed);
    let mut attempt = move || {
        let mut positions = domain.rehearse(teacher, &mut rng);
        positions.retain(|position| D::options(position).len() > 1);
        while !positions.is_empty() {
            let position = positions.swap_remove(rng.random_range(0..positions.len()));
            let choice = teacher(&position, &mut rng);
            if choice != D::options(&position) {
                return Some(Lesson { position, choice });
            }
        }
        None
    };
    std::iter::from_fn(move || (0..PATIENCE).find_map(|_| attempt()))
}

/// Decisions among several options, from random episodes, for describing a heuristic.
pub fn situations<D: Domain>(domain: &D, count: usize, seed: u64) -> Vec<View> {
    random_positions(domain, count, seed, |position| domain.view(position))
}

/// What `look` makes of each of those decisions.
pub(crate) fn random_positions<D: Domain>(
    domain: &D,
    count: usize,
    seed: u64,
    mut look: impl FnMut(&D::Position) -> View,
) -> Vec<View> {
    let at_random = |position: &D::Position, rng: &mut Pcg64| Items::only(D::options(position).pick(rng));
    teach(domain, &at_random, seed).take(count).map(|lesson| look(&lesson.position)).collect()
}

/// A field of an example, whatever its letter case.
pub(crate) fn field<'a>(fields: &'a Map<String, Value>, name: &str) -> Result<&'a Value, String> {
    let found = fields.iter().find(|(key, value)| key.trim().eq_ignore_ascii_case(name) && !value.is_null());
    found.map(|(_, value)| value).ok_or_else(|| format!("it has no {name:?}"))
}

/// A field that is a list, or else stands for a list of one.
pub(crate) fn list_field<'a>(fields: &'a Map<String, Value>, name: &str) -> Result<&'a [Value], String> {
    field(fields, name).map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
}

/// A whole number, which may be written as `1`, `1.0` or `"1"`.
pub(crate) fn whole_number(value: &Value) -> Option<usize> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    (number == f64::from(number as u32)).then_some(number as usize)
}
