//! A toy domain: the elements are places on a line, and a problem gives each place a score between 0 and 1.
#![allow(dead_code, reason = "each test file uses a part of this")]

pub mod cascade;

use std::ops::RangeInclusive;

use palo_core::{Gain, Measure, Settings, Space};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

pub type Scores = Vec<f64>;

#[derive(Clone, Copy)]
pub struct Line {
    pub places: usize,
    pub has_moves: bool,
    pub proposes: bool,
}

impl Line {
    pub fn with_moves(places: usize) -> Self {
        Self { places, has_moves: true, proposes: false }
    }

    pub fn with_leaps(places: usize) -> Self {
        Self { places, has_moves: false, proposes: true }
    }

    pub fn with_both(places: usize) -> Self {
        Self { places, has_moves: true, proposes: true }
    }
}

impl Space for Line {
    type Element = usize;

    fn range(&self, _: &usize, _: &usize) -> RangeInclusive<f64> {
        -1.0..=1.0
    }

    fn moves(&self, _: &usize) -> usize {
        if self.has_moves { 2 } else { 0 }
    }

    fn neighbour(&self, at: &usize, number: usize) -> Option<usize> {
        at.checked_add_signed([1, -1][number]).filter(|place| *place < self.places)
    }
}

impl Measure for Line {
    type Problem = Scores;

    fn gain(&self, from: &usize, to: &usize, scores: &Scores) -> Gain {
        Gain::exact(scores[*to] - scores[*from])
    }

    fn propose(&self, _: &usize, seen: &[Scores]) -> Option<usize> {
        let total = |place: &usize| seen.iter().map(|scores| scores[*place]).sum::<f64>();
        (0..self.places).filter(|_| self.proposes).max_by(|a, b| total(a).total_cmp(&total(b)))
    }
}

/// Endless problems on which each place scores 1 with its chance, and otherwise 0.
pub fn coins(chances: &[f64], seed: u64) -> impl Iterator<Item = Scores> + use<> {
    let (mut rng, chances) = (Pcg64::seed_from_u64(seed), chances.to_vec());
    std::iter::repeat_with(move || chances.iter().map(|&chance| f64::from(rng.random_bool(chance))).collect())
}

pub fn settings(epsilon: f64) -> Settings {
    Settings::new(epsilon, 0.05).unwrap()
}
