//! The strengthenings S⟨j(1), …, j(m)⟩, the moves τ⁺ and τ⁻ between them, and what each gains on a query.

use std::{cmp::Reverse, collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use palo_core::{Gain, Measure, MoveGains, Moves, Space};

use super::{
    HornTheory,
    dowling_gallier::Derivation,
    parts::{Element, Index, Parts},
    query::{Query, Truth},
};

/// A move on a clause that always fires needs a derivation from nothing. Past so many of those, losses are bounded.
const MOST_FRESH_DERIVATIONS: usize = 32;
/// A leap is fitted to at most so many queries, by trying at most so many changes.
const FITTED_QUERIES: usize = 4_000;
const TRIED_CHANGES: usize = 60;

/// Move 2k is τ⁺ on clause k, and move 2k + 1 is τ⁻.
pub(super) struct Strengthenings(pub Arc<Parts>);

impl Strengthenings {
    pub fn prover<'a>(&self, bound: &'a Element<Index>) -> &'a HornTheory {
        bound.prover.get_or_init(|| self.0.prover(&self.0.strengthening(&bound.described)))
    }

    /// The position that a move gives its clause. Between two literals τ⁻ is τ⁺ again, and is left out.
    fn target(&self, at: &Element<Index>, number: usize) -> Option<u32> {
        let (position, len) = (at.described[number / 2], self.0.heads()[number / 2].len() as u32);
        if number.is_multiple_of(2) {
            Some(position % len + 1)
        } else {
            (len > 2).then(|| (position + len - 2) % len + 1)
        }
    }

    fn changed(at: &Element<Index>, clause: usize, position: u32) -> Element<Index> {
        let mut index = at.described.clone();
        index[clause] = position;
        index.into()
    }

    fn refutes(&self, bound: &Element<Index>, query: &Query) -> bool {
        query.truth == Truth::NotEntailed && !self.prover(bound).entails(&query.clause)
    }

    fn would_refute(&self, at: &Element<Index>, clause: usize, position: u32, query: &Query) -> bool {
        !self.prover(at).derive(
            &query.clause,
            Some((clause as u32, self.0.head(clause, position))),
            Derivation::is_proof,
        )
    }

    /// The moves that can change how a derivation ends, ascending.
    ///
    /// A proof stands unless a clause of its support changes. A least model stays a model unless a clause that fired
    /// gets a head that it lacks.
    fn moves_that_matter(&self, at: &Element<Index>, run: &Derivation) -> Vec<usize> {
        let clauses = if run.is_proof() { Vec::from_iter(self.prover(at).support(run)) } else { run.fired().to_vec() };
        let non_horn = clauses.into_iter().map(|clause| clause as usize).filter(|&clause| clause < at.described.len());
        let matters = |&number: &usize| {
            self.target(at, number).is_some_and(|to| run.is_proof() || !run.is_true(self.0.head(number / 2, to)))
        };
        let mut numbers: Vec<usize> =
            non_horn.flat_map(|clause| [2 * clause, 2 * clause + 1]).filter(matters).collect();
        numbers.sort_unstable();
        numbers
    }

    /// Changes, to any position, that would refute queries which `at` does not; those that refute most come first.
    fn promising_changes(&self, at: &Element<Index>, queries: &[&Query]) -> Vec<(usize, u32)> {
        const POSITIONS_TRIED: usize = 4;
        let (prover, mut blocked) = (self.prover(at), BTreeMap::<usize, Vec<&Query>>::new());
        for &query in queries {
            let support = prover.derive(&query.clause, None, |run| prover.support(run));
            support.into_iter().for_each(|clause| blocked.entry(clause as usize).or_default().push(query));
        }
        let mut blocked: Vec<_> = blocked.range(..at.described.len()).collect();
        blocked.sort_by_key(|(_, queries)| Reverse(queries.len()));
        let mut changes = Vec::new();
        for (&clause, queries) in blocked.into_iter().take(TRIED_CHANGES) {
            let (position, len) = (at.described[clause], self.0.heads()[clause].len() as u32);
            for to in (position..position + len - 1).map(|before| before % len + 1).take(POSITIONS_TRIED) {
                let freed = queries.iter().filter(|query| self.would_refute(at, clause, to, query)).count();
                changes.extend((freed > 0).then_some((Reverse(freed), clause, to)));
            }
        }
        changes.sort_unstable();
        changes.into_iter().map(|(_, clause, to)| (clause, to)).collect()
    }
}

impl Space for Strengthenings {
    type Element = Element<Index>;

    fn range(&self, _: &Self::Element, _: &Self::Element) -> RangeInclusive<f64> {
        -1.0..=1.0
    }

    fn numbering(&self) -> Option<u32> {
        Some(1)
    }

    fn moves(&self, at: &Self::Element) -> usize {
        // A Horn theory is its own strengthening. One forbidden move lets the climber see that none is left to test.
        (2 * at.described.len()).max(1)
    }

    fn neighbour(&self, at: &Self::Element, number: usize) -> Option<Self::Element> {
        self.move_range(at, number).and_then(|_| self.target(at, number)).map(|to| Self::changed(at, number / 2, to))
    }

    fn move_range(&self, at: &Self::Element, number: usize) -> Option<RangeInclusive<f64>> {
        (number / 2 < at.described.len() && self.target(at, number).is_some()).then_some(-1.0..=1.0)
    }

    fn measure_name(&self) -> String {
        "the share of queries that S refutes".to_owned()
    }
}

impl Measure for Strengthenings {
    type Problem = Query;

    fn gain(&self, from: &Self::Element, to: &Self::Element, on: &Query) -> Gain {
        Gain::exact(f64::from(self.refutes(to, on)) - f64::from(self.refutes(from, on)))
    }

    fn move_gains(&self, moves: &Moves<Self::Element>, on: &Query, gains: &mut MoveGains) {
        if on.truth != Truth::NotEntailed {
            return;
        }
        let (at, prover, mut live) = (moves.at(), self.prover(moves.at()), moves.live().peekable());
        let (refuted, mut numbers) =
            prover.derive(&on.clause, None, |run| (!run.is_proof(), self.moves_that_matter(at, run)));
        numbers.retain(|&number| {
            while live.next_if(|&other| other < number).is_some() {}
            live.peek() == Some(&number)
        });
        let is_costly = |number: &usize| prover.always_fires((number / 2) as u32);
        let bounded = refuted
            && !moves.need_exact()
            && numbers.iter().copied().filter(is_costly).count() > MOST_FRESH_DERIVATIONS;
        for number in numbers {
            let to = self.target(at, number).expect("only allowed moves matter");
            let exact = || Gain::exact(f64::from(self.would_refute(at, number / 2, to, on)) - f64::from(refuted));
            gains.add(
                number..number + 1,
                if bounded && is_costly(&number) { Gain::between(-1.0, 0.0) } else { exact() },
            );
        }
    }

    /// Makes each promising change that refutes more of the queries.
    fn propose(&self, current: &Self::Element, seen: &[Query]) -> Option<Self::Element> {
        let refutable = seen.iter().rev().filter(|query| query.truth == Truth::NotEntailed);
        let queries: Vec<&Query> = refutable.take(FITTED_QUERIES).collect();
        let score = |bound: &Self::Element| queries.iter().filter(|query| self.refutes(bound, query)).count();
        let mut best = (score(current), current.clone());
        for (clause, to) in self.promising_changes(current, &queries).into_iter().take(TRIED_CHANGES) {
            let changed = Self::changed(&best.1, clause, to);
            best = Some((score(&changed), changed)).filter(|(score, _)| *score > best.0).unwrap_or(best);
        }
        Some(best.1)
    }
}

#[cfg(test)]
mod tests {
    use palo_sat::{Cnf, Lit, Var};
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn gains_from_the_support_are_those_of_building_each_neighbour() {
        let (rng, mut seen) = (&mut Pcg64::seed_from_u64(1), [0; 3]);
        let lits = |rng: &mut Pcg64, count, variables| -> Vec<Lit> {
            (0..count).map(|_| Var::new(rng.random_range(0..variables)).lit(rng.random_ratio(2, 3))).collect()
        };
        for (variables, clauses) in [(10, 14); 150].into_iter().chain([(1_000, 200); 3]) {
            let theory: Cnf = (0..clauses).map(|number| lits(rng, 2 + number % 3, variables)).collect();
            let space = Strengthenings(Arc::new(Parts::of(&theory)));
            let at = Element::from(space.0.index_with(|lit| lit.var().index() % 3 == 0));
            for need_exact in [true, false].repeat(5) {
                let query = Query { clause: lits(rng, 2, variables), truth: Truth::NotEntailed };
                let mut gains = MoveGains::default();
                space.move_gains(&Moves::all(at.clone(), space.moves(&at), need_exact), &query, &mut gains);
                for number in 0..space.moves(&at) {
                    let exact = space.neighbour(&at, number).map_or(0.0, |to| space.gain(&at, &to, &query).low);
                    let Gain { low, high, .. } = gains.of(number);
                    assert!(low <= exact && exact <= high && (low == high || !need_exact));
                    seen[0] += usize::from(exact > 0.0);
                    seen[1] += usize::from(exact < 0.0);
                    seen[2] += usize::from(low < high);
                }
            }
        }
        assert!(seen.iter().all(|&count| count > 50), "{seen:?}");
    }

    #[test]
    fn the_moves_wrap_around() {
        let clause = [0, 1, 2].map(|index| Var::new(index).positive());
        let space = Strengthenings(Arc::new(Parts::of(&Cnf::from_iter([&clause[..], &clause[1..]]))));
        let neighbours = |index: [u32; 2]| -> Vec<Index> {
            (0..4).filter_map(|number| space.neighbour(&index.to_vec().into(), number)).map(|to| to.described).collect()
        };
        assert_eq!(neighbours([1, 1]), [[2, 1], [3, 1], [1, 2]]);
        assert_eq!(neighbours([3, 2]), [[1, 2], [2, 2], [3, 1]]);
    }
}
