//! Weakenings of bounded size (the paper's note N-Cat2): Σ_H, and the cores that prove most queries for their length.

use std::{
    collections::{BTreeSet, BinaryHeap},
    ops::RangeInclusive,
    sync::Arc,
};

use foldhash::HashMap;
use palo_core::{Gain, Measure, MoveGains, Moves, Space};
use palo_sat::Lit;

use super::{
    HornTheory,
    parts::{Element, Lemmas, Parts},
    query::{Query, Truth},
};

/// Weakenings change by leaps.
///
/// Their one move stands for the best Horn weakening of any size. Its gain is reported from 0 up, so it is never
/// taken, and a halt proves that no Horn weakening at all covers more than ε more.
pub(super) struct Weakenings {
    pub parts: Arc<Parts>,
    /// The most literals that may be added to Σ_H.
    pub size: usize,
}

impl Weakenings {
    pub fn prover<'a>(&self, bound: &'a Element<Lemmas>) -> &'a HornTheory {
        bound.prover.get_or_init(|| self.parts.prover(&self.parts.weakening(&bound.described)))
    }

    /// Whether some Horn weakening proves the query, and this one does not.
    fn misses(&self, bound: &Element<Lemmas>, query: &Query) -> bool {
        matches!(query.truth, Truth::Core(_)) && !self.prover(bound).entails(&query.clause)
    }
}

impl Space for Weakenings {
    type Element = Element<Lemmas>;

    fn range(&self, from: &Self::Element, _: &Self::Element) -> RangeInclusive<f64> {
        if from.described.is_empty() { 0.0..=1.0 } else { -1.0..=1.0 }
    }

    fn numbering(&self) -> Option<u32> {
        Some(1)
    }

    fn moves(&self, _: &Self::Element) -> usize {
        1
    }

    fn move_range(&self, _: &Self::Element, _: usize) -> Option<RangeInclusive<f64>> {
        Some(0.0..=1.0)
    }

    fn measure_name(&self) -> String {
        "the share of queries that W proves".to_owned()
    }
}

impl Measure for Weakenings {
    type Problem = Query;

    fn gain(&self, from: &Self::Element, to: &Self::Element, on: &Query) -> Gain {
        Gain::exact(f64::from(self.misses(from, on)) - f64::from(self.misses(to, on)))
    }

    fn move_gains(&self, moves: &Moves<Self::Element>, on: &Query, gains: &mut MoveGains) {
        gains.add(0..1, Gain::between(0.0, f64::from(self.misses(moves.at(), on))));
    }

    /// Greedy cover: the core that is part of most uncovered queries for each of its literals, until there is no room.
    fn propose(&self, _: &Self::Element, seen: &[Query]) -> Option<Self::Element> {
        let (mut cores, mut having) = (BTreeSet::new(), HashMap::<Lit, Vec<usize>>::default());
        for (place, query) in seen.iter().enumerate() {
            if let Truth::Core(core) = &query.truth {
                cores.insert(core);
                query.clause.iter().for_each(|&lit| having.entry(lit).or_default().push(place));
            }
        }
        let proven_by = |core: &[Lit], covered: &[bool]| -> Vec<usize> {
            let rarest = core.iter().map(|lit| &having[lit]).min_by_key(|places| places.len());
            let has_core = |&place: &usize| core.iter().all(|lit| seen[place].clause.binary_search(lit).is_ok());
            rarest.into_iter().flatten().copied().filter(|&place| !covered[place]).filter(has_core).collect()
        };
        // A core's worth only falls, so it is counted again only when it comes to the top.
        let mut best_first: BinaryHeap<(usize, &Vec<Lit>)> = cores.into_iter().map(|core| (usize::MAX, core)).collect();
        let (mut lemmas, mut room, mut covered) = (Lemmas::new(), self.size, vec![false; seen.len()]);
        while let Some((claimed, core)) = best_first.pop() {
            let proven = if core.len() <= room { proven_by(core, &covered) } else { Vec::new() };
            match (proven.len() << 16).div_ceil(core.len()) {
                0 => {}
                worth if worth < claimed => best_first.push((worth, core)),
                _ => {
                    proven.into_iter().for_each(|place| covered[place] = true);
                    room -= core.len();
                    lemmas.push(core.clone());
                }
            }
        }
        lemmas.sort_unstable();
        Some(lemmas.into())
    }
}
