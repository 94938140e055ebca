//! The sums behind every move's tests, updated a run of moves at a time.

use std::ops::{Add, Range};

use palo_stats::Excess;
use serde::{Deserialize, Serialize};

use crate::Gain;

/// One move's sums, relative to a move that gained zero on every problem.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Sums {
    /// Of the least gain above 0.
    pub climbing: Excess,
    /// Of ε above the greatest gain.
    pub halting: Excess,
    pub raw: f64,
}

impl Sums {
    pub fn of(gain: Gain, epsilon: f64) -> Self {
        let halting = Excess::of(epsilon - gain.high) - Excess::of(epsilon);
        Self { climbing: Excess::of(gain.low), halting, raw: gain.raw }
    }

    pub fn times(self, count: u64) -> Self {
        let count = count as f64;
        Self { climbing: self.climbing * count, halting: self.halting * count, raw: self.raw * count }
    }

    pub fn least_total(self) -> f64 {
        self.climbing.total()
    }

    pub fn greatest_total(self) -> f64 {
        -self.halting.total()
    }
}

impl Add for Sums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            climbing: self.climbing + other.climbing,
            halting: self.halting + other.halting,
            raw: self.raw + other.raw,
        }
    }
}

/// A segment tree: a move's sums are those of its leaf and of every node above it.
///
/// Prefix sums would be quicker, but there one move's huge gains would round away its neighbour's small ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "StoredTally", into = "StoredTally")]
pub(super) struct Tally {
    nodes: Vec<Sums>,
}

impl Tally {
    pub fn new(moves: usize) -> Self {
        Self { nodes: vec![Sums::default(); 2 * moves] }
    }

    pub fn moves(&self) -> usize {
        self.nodes.len() / 2
    }

    pub fn add(&mut self, moves: &Range<usize>, sums: Sums) {
        let (mut left, mut right) = (moves.start + self.moves(), moves.end + self.moves());
        while left < right {
            if left % 2 == 1 {
                self.nodes[left] = self.nodes[left] + sums;
                left += 1;
            }
            if right % 2 == 1 {
                self.nodes[right - 1] = self.nodes[right - 1] + sums;
            }
            (left, right) = (left / 2, right / 2);
        }
    }

    pub fn of(&self, number: usize) -> Sums {
        std::iter::successors(Some(number + self.moves()), |node| (*node > 1).then_some(node / 2))
            .fold(Sums::default(), |sums, node| sums + self.nodes[node])
    }
}

/// Most nodes are zero, and are not stored.
#[derive(Serialize, Deserialize)]
struct StoredTally {
    moves: usize,
    nodes: Vec<(usize, Sums)>,
}

impl From<Tally> for StoredTally {
    fn from(tally: Tally) -> Self {
        let moves = tally.moves();
        Self {
            moves,
            nodes: tally.nodes.into_iter().enumerate().filter(|(_, sums)| *sums != Sums::default()).collect(),
        }
    }
}

impl From<StoredTally> for Tally {
    fn from(stored: StoredTally) -> Self {
        let mut tally = Self::new(stored.moves);
        for (node, sums) in stored.nodes {
            tally.nodes[node] = sums;
        }
        tally
    }
}
