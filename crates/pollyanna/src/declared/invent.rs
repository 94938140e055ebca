//! Making up the values of declared facts, so that a heuristic can be described when there are no examples at hand.

use std::collections::BTreeMap;

use rand::{RngExt, seq::IndexedRandom};
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use super::roster::MOST_ITEMS;
use crate::{
    Example, Items, Theory, View,
    language::{Fact, Kind, Role},
};

/// More items than this add time, and nothing to a description.
const MOST_INVENTED: usize = 10;
/// Bounds the memory of all the made-up positions together.
const MOST_CELLS: usize = 1 << 23;
/// A fraction is one of so many steps through its range, so that values sometimes tie.
const STEPS: f64 = 64.0;
/// Where nothing is known, all the numbers of a position are on one of these scales.
const SCALES: [Range; 4] = [
    Range { least: 0.0, most: 1.0, is_whole: false },
    Range { least: 0.0, most: 10.0, is_whole: true },
    Range { least: 0.0, most: 100.0, is_whole: true },
    Range { least: 0.0, most: 1000.0, is_whole: true },
];

/// The least and greatest value of each declared number, and of each declared sort's size. It holds no example.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ranges(BTreeMap<String, Range>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Range {
    least: f64,
    most: f64,
    is_whole: bool,
}

impl Range {
    fn of(value: f64) -> Self {
        Self { least: value, most: value, is_whole: value.fract() == 0.0 }
    }

    fn joined(self, other: Self) -> Self {
        let (least, most) = (self.least.min(other.least), self.most.max(other.most));
        Self { least, most, is_whole: self.is_whole && other.is_whole }
    }

    /// The least value is often a case of its own, such as an empty container, so it gets more than its share.
    fn draw(self, rng: &mut Pcg64) -> f64 {
        let share = if rng.random_ratio(1, 8) { 0.0 } else { rng.random() };
        let span = self.most - self.least;
        self.least + if self.is_whole { (share * span).round() } else { (share * STEPS).round() / STEPS * span }
    }
}

impl Ranges {
    /// As they are in `examples`.
    pub fn of(theory: &Theory, examples: &[Example]) -> Self {
        let range = |(place, fact): (usize, &Fact)| {
            let value = |cell: &u64| match fact.role {
                Role::Listing(_) => Some(Items(*cell).len() as f64),
                Role::Visible if fact.is_real() => Some(f64::from_bits(*cell)),
                _ => None,
            };
            let values = examples.iter().flat_map(|example| example.view.cells(place)).filter_map(value);
            Some((fact.name.to_string(), values.map(Range::of).reduce(Range::joined)?))
        };
        Self((theory.declarations.first_place()..).zip(&theory.declarations.facts).filter_map(range).collect())
    }

    /// Whether nothing is known.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `view`, whose domain has so many items of each of its own sorts, with a random value for every declared fact.
    pub(crate) fn invent(&self, theory: &Theory, view: View, mut sizes: Vec<usize>, rng: &mut Pcg64) -> View {
        let (mut view, scale) = (view.padded(theory.declarations.first_place()), *SCALES.choose(rng).expect("some"));
        for fact in &theory.declarations.facts {
            let known = self.0.get(&*fact.name).copied();
            let some_of = |size: usize, rng: &mut Pcg64| Items::below(size) & Items(rng.random());
            view = match fact.role {
                Role::Listing(sort) => {
                    let size = known.unwrap_or(Range { least: 2.0, most: 6.0, is_whole: true }).draw(rng) as usize;
                    sizes.push(size.clamp(if sort == 0 { 2 } else { 1 }, MOST_INVENTED));
                    view.fact(Items::below(sizes[sort]).0)
                }
                Role::Options => {
                    let several = std::iter::repeat_with(|| some_of(sizes[0], rng)).find(|it| it.len() > 1);
                    let options = several.expect("there are at least two items");
                    view.with_options(options).fact(options.0)
                }
                Role::Hidden => view.fact(0),
                Role::Visible => {
                    let shape: Vec<usize> = fact.arguments.iter().map(|&sort| sizes[sort]).collect();
                    let cell = |_| match fact.kind {
                        Kind::Number if fact.is_boolean => rng.random_range(0..2),
                        Kind::Number => fact.cell(known.unwrap_or(scale).draw(rng)),
                        Kind::Item(sort) => rng.random_range(0..sizes[sort].clamp(1, MOST_ITEMS) as u64),
                        Kind::Set(sort) => some_of(sizes[sort], rng).0,
                    };
                    view.rows(&shape, (0..shape.iter().product()).map(cell).collect())
                }
            };
        }
        view
    }
}

/// What `make` gives for `count`, or for fewer if the declared facts are large tables.
pub(crate) fn within_memory(theory: &Theory, count: usize, make: impl Fn(usize) -> Vec<View>) -> Vec<View> {
    const TRIED: usize = 4;
    let places = (theory.declarations.first_place()..).take(theory.declarations.facts.len());
    let cells = |view: &View| places.clone().map(|place| view.cells(place).len()).sum::<usize>();
    let largest = make(TRIED).iter().map(cells).max().unwrap_or(0);
    make(count.min((MOST_CELLS / largest.max(1)).max(TRIED)))
}
