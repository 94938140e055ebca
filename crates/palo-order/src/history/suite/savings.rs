//! What the advised order saves over the runner's own, and whether that is proven.

use palo_core::{Duels, Gain, Settings};
use serde::{Deserialize, Serialize};

use super::{
    Collection, Results,
    memory::{Memory, hash, in_place},
};
use crate::{Error, history::proof::BoundedSaving};

/// The chance that either claim is ever false, for one history.
const DELTA: f64 = 0.05;

/// The seconds that two orders take to reach one run's first failure, each at least and at most.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Race {
    /// The advised order's.
    pub advised: [f64; 2],
    /// The runner's own.
    pub own: [f64; 2],
    /// As in [`Results`].
    pub is_partial: bool,
    /// The hash of the advised order's first failure, and whether the order cannot have been its cause.
    pub(super) test: u64,
    pub(super) is_in_place: bool,
}

/// The races so far.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Savings {
    /// How many there were.
    pub failing_runs: usize,
    /// How many of them were partial.
    pub partial_runs: usize,
    /// The seconds saved in all, at least and at most.
    pub seconds: [f64; 2],
    /// What they prove. It speaks of those runs, and not of later ones.
    pub proven: Proven,
}

/// What is proven of the advised order, by the time saved as a share of the slower order's. The total must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Proven {
    /// Nothing yet.
    Nothing,
    /// It fails sooner.
    Better,
    /// The runner's own order does.
    Worse,
}

impl Race {
    pub(super) fn of(
        collection: &Collection,
        orders: [&[usize]; 2],
        results: &Results,
        memory: &Memory,
    ) -> Option<Self> {
        let &first = orders[0].iter().find(|&&test| results.tests[test].is_some_and(|(_, has_failed)| has_failed))?;
        let (test, is_in_place) = (hash(&collection.tests[first]), in_place(orders[0])[first]);
        let expected = memory.forecasts(&collection.tests);
        let [advised, own] = orders.map(|order| {
            let (mut turns, mut set_up) = (vec![0; order.len()], vec![0.0; order.len()]);
            order.iter().enumerate().for_each(|(turn, &test)| turns[test] = turn);
            for fixture in &collection.fixtures {
                if let Some(first) = fixture.users().min_by_key(|&test| turns[test]) {
                    let measured = results.fixtures.get(&fixture.name).copied();
                    set_up[first] += measured.unwrap_or_else(|| memory.fixture_time(&fixture.name));
                }
            }
            // At least, the first test that was never reached fails at once; at most, they all pass.
            let (mut least, mut most) = (None, 0.0);
            for &test in order {
                let (time, has_failed) = results.tests[test].unwrap_or_else(|| {
                    least.get_or_insert(most);
                    (expected[test].time, false)
                });
                most += set_up[test] + time;
                if has_failed {
                    break;
                }
            }
            [least.unwrap_or(most), most]
        });
        Some(Self { advised, own, is_partial: results.is_partial, test, is_in_place })
    }
}

impl Savings {
    pub(super) fn of(races: &[Race]) -> Result<Self, Error> {
        // The two claims have half of δ each. Every run counts at its worst for the claim under test, and betting tests
        // may be read after any run, so replaying all the runs each time spends no more.
        let mut duels = Duels::new(Proven::Nothing, Settings::new(1.0, DELTA)?);
        let [mut better, mut worse] = duels.open_both_sides([Proven::Better, Proven::Worse], -1.0..=1.0)?;
        let least_gain = |[from, _]: [f64; 2], [_, to]: [f64; 2]| {
            Gain::exact(BoundedSaving::Relative.saving(from, to, from.max(to))).standing_for(from - to)
        };
        let mut seconds = [0.0; 2];
        for &Race { advised, own, is_partial, .. } in races {
            seconds = [seconds[0] + own[0] - advised[1], seconds[1] + own[1] - advised[0]];
            worse.observe(least_gain(advised, own))?;
            if !is_partial {
                better.observe(least_gain(own, advised))?;
            }
        }
        let proven =
            [worse, better].iter().find(|duel| duel.is_won()).map_or(Proven::Nothing, |duel| *duel.candidate());
        let partial_runs = races.iter().filter(|race| race.is_partial).count();
        Ok(Self { failing_runs: races.len(), partial_runs, seconds, proven })
    }
}
