//! The proposer: the tabular fit, mended under the real semantics. Nothing here is proven, or needs to be.

use foldhash::HashMap;
use palo_core::{
    Measure,
    order::{Order, Orderings},
};

use super::{
    compiled::{CompiledExample, Example, Kind, score},
    marker::Sensitivity,
};
use crate::{
    Limit,
    rules::{Case, Priorities},
};

/// A fit ends after this many passes over the defaults, even if it is still gaining.
const MOST_PASSES: usize = 12;

pub(super) fn best_order(priorities: &Priorities, current: &Order, seen: &[Example]) -> Result<Order, Limit> {
    let examples = || seen.iter().map(Example::compiled).filter(|compiled| !matches!(compiled.kind, Kind::Fixed(_)));
    let cases: Vec<Case> = examples().map(|compiled| compiled.case.clone()).collect();
    let Some(tabular) = priorities.propose(current, &cases).filter(|_| !cases.is_empty()) else {
        return Ok(current.clone());
    };
    if examples().all(|compiled| matches!(compiled.kind, Kind::Tabular)) {
        return Ok(tabular);
    }
    // Votes cannot see a default that only leads to another, so the order in use may be the better start.
    let tally = Tally::of(priorities.orderings(), examples());
    let (from_votes, from_current) = rayon::join(|| tally.mend(tabular), || tally.mend(current.clone()));
    let (from_votes, from_current) = (from_votes?, from_current?);
    Ok(if tally.score(&from_votes)? > tally.score(&from_current)? { from_votes } else { from_current })
}

/// The distinct examples, each with how often it was seen.
struct Tally<'t> {
    orderings: &'t Orderings,
    examples: Vec<(&'t CompiledExample, i64)>,
    /// By default, the examples that involve it.
    involving: Vec<Vec<usize>>,
}

impl<'t> Tally<'t> {
    fn of(orderings: &'t Orderings, seen: impl Iterator<Item = &'t CompiledExample>) -> Self {
        let (mut examples, mut involving) = (Vec::new(), vec![Vec::new(); orderings.items()]);
        let mut places = HashMap::<*const CompiledExample, usize>::default();
        for compiled in seen {
            let place = *places.entry(compiled).or_insert_with(|| {
                compiled.involved.iter().for_each(|&default| involving[default as usize].push(examples.len()));
                examples.push((compiled, 0));
                examples.len() - 1
            });
            examples[place].1 += 1;
        }
        Self { orderings, examples, involving }
    }

    fn score(&self, order: &Order) -> Result<i64, Limit> {
        let scored = |&(compiled, times): &(&CompiledExample, i64)| {
            compiled.marking(|marker| Ok(times * i64::from(score(marker.mark(order)?))))
        };
        self.examples.iter().map(scored).sum()
    }

    /// Moves each default in turn to its best gap, until none gains.
    fn mend(&self, mut order: Order) -> Result<Order, Limit> {
        let (items, mut unmoved) = (self.orderings.items(), 0);
        let mut sensitivities = vec![None; self.examples.len()];
        for item in (0..items).cycle().take(MOST_PASSES * items) {
            if let Some(gap) = self.better_gap(&order, item, &mut sensitivities)? {
                (order, unmoved) = (order.with_item_at(item, Some(gap)), 0);
                self.involving[item].iter().for_each(|&place| sensitivities[place] = None);
            }
            unmoved += 1;
            if unmoved == items {
                break;
            }
        }
        Ok(order)
    }

    /// The nearest of the best gaps for `item`, if it gains anything there.
    fn better_gap(
        &self,
        order: &Order,
        item: usize,
        sensitivities: &mut [Option<Sensitivity>],
    ) -> Result<Option<usize>, Limit> {
        let mut gains = vec![0; order.kept().len() + 2];
        for &place in &self.involving[item] {
            let ((compiled, times), sensitivity) = (self.examples[place], &mut sensitivities[place]);
            if sensitivity.as_ref().is_some_and(|now| now.is_idle(compiled.place(item as u32))) {
                continue;
            }
            compiled.marking(|marker| {
                let now = match sensitivity {
                    Some(now) => now,
                    None => sensitivity.insert(marker.sensitivity(order)?),
                };
                marker.changes(order, item as u32, now, |gaps, gain| {
                    gains[gaps.start] += times * i64::from(gain);
                    gains[gaps.end] -= times * i64::from(gain);
                })
            })?;
        }
        (1..gains.len()).for_each(|gap| gains[gap] += gains[gap - 1]);
        let better = self.orderings.gaps(order, item).filter(|&gap| gains[gap] > 0);
        Ok(better.min_by_key(|&gap| (-gains[gap], gap.abs_diff(order.rank(item) as usize))))
    }
}
