//! Reading a climber that was stored at version 1, which had no cache apart and no lower bounds.
//!
//! Its open moves have the layout of engine 2's cache. An engine that skips that cache can skip them too.

use std::{borrow::Cow, collections::BTreeMap, ops::RangeInclusive};

use palo_stats::{BettingTest, ConfidenceSequence, LowerBound};
use serde::Deserialize;

use super::{Cache, CachedContender, Counters, Stored, StoredContender, StoredDuel};
use crate::{
    Attempt, Halt,
    climber::{
        contender::MoveRisks,
        draws::{Answer, Entry},
        neighbourhood::Neighbourhood,
        numbering::Numbering,
        staking::BOUND_STAKE,
    },
    paired_test::floor,
};

#[derive(Deserialize)]
pub(super) struct Contender<E> {
    element: E,
    over_start: Option<Duel>,
    over_current: Option<Duel>,
    rematch_stake: f64,
    halting: Halting,
    #[serde(default)]
    attempt: Attempt,
}

#[derive(Deserialize)]
enum Halting {
    Idle(Option<MoveRisks>),
    Open(Box<Neighbourhood>),
    Proven(Halt),
}

#[derive(Deserialize)]
struct Duel {
    entry: Entry,
    gains: ConfidenceSequence,
    range: RangeInclusive<f64>,
    better: Option<BettingTest>,
    keeps_up: Option<BettingTest>,
    raw_total: f64,
}

#[derive(Deserialize)]
pub(super) struct Draws {
    issued: u64,
    counted: u64,
    early: BTreeMap<u64, Answer>,
    tests_entered: u64,
}

/// Fills in the fields of version 2 from those of version 1.
pub(super) fn upgrade<E: Clone>(stored: &mut Stored<E>) {
    let (Some(incumbent), Some(draws)) = (stored.incumbent.take(), stored.draws.take()) else { return };
    // The bound that version 1 quoted stands.
    let quoted = incumbent.over_start.as_ref().map_or(0.0, |duel| *duel.gains.interval().start());
    stored.inherited_gain = stored.inherited_gain.max(quoted);

    let budget = stored.budget.to_mut();
    let mut convert = |Duel { entry, gains, range, better, keeps_up, raw_total }: Duel| {
        let better = match better {
            Some(test) if *range.start() >= 0.0 => LowerBound::continuing_above(&test, floor(&range), gains.moments()),
            Some(test) => LowerBound::continuing(test, gains.moments()),
            None => LowerBound::new(0.0, floor(&range), budget.take(BOUND_STAKE).part(0.5)),
        };
        StoredDuel { entry, range, better, keeps_up, gains, raw_total }
    };
    let mut cached = Vec::new();
    for old in std::iter::once(incumbent).chain(stored.leaps.drain(..)) {
        let (reserved, moves, halt) = match old.halting {
            Halting::Idle(risks) => (risks, None, None),
            Halting::Open(moves) => (None, Some(Cow::Owned(*moves)), None),
            Halting::Proven(halt) => (None, None, Some(halt)),
        };
        stored.contenders.push(StoredContender {
            element: Cow::Owned(old.element),
            halt,
            over_start: old.over_start.map(&mut convert),
            over_current: old.over_current.map(&mut convert),
            rematch_stake: old.rematch_stake,
        });
        let (numbering, attempt) = (Cow::Owned(Numbering::first()), Cow::Owned(old.attempt));
        cached.push(CachedContender { moves, numbering, reserved, attempt });
    }
    let Draws { issued, counted, early, tests_entered } = draws;
    stored.counters = Some(Counters { draws_issued: issued, draws_counted: counted, tests_entered });
    let (early, ended) = (early.into_values().map(Cow::Owned).collect(), std::mem::take(&mut stored.ended));
    stored.cache = Some(Cache { contenders: cached, early, ended: Cow::Owned(ended) });
}
