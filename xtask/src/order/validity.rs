//! Worlds in which no order is better than the start, so that every proof of one is false.

use std::fmt::Write;

use anyhow::Result;
use palo_files::Source;
use palo_order::{Answer, Input, Kind, Options};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::experiments::Record;

const ITEMS: usize = 20;
const PROBLEMS: usize = 300;

/// Items are alike, and end the search by pure chance.
struct World {
    name: &'static str,
    kind: Kind,
    /// The chance that an item is chosen for a problem.
    chosen: f64,
    /// After how many failures a run stops, and how many more items other workers then finish.
    stop: Option<(usize, usize)>,
    schedule: bool,
}

impl World {
    fn table(&self, rng: &mut Pcg64) -> String {
        let mut table = "Cycle;Name;Duration;Verdict\n".to_owned();
        for problem in 0..PROBLEMS {
            let (mut failures, mut stragglers) = self.stop.unwrap_or((usize::MAX, 0));
            for item in 0..ITEMS {
                let (is_chosen, ends) = (rng.random_bool(self.chosen), rng.random_bool(0.06));
                if is_chosen {
                    // A solver that needs the whole cutoff leaves a schedule nothing to gain.
                    let time = if self.schedule { 1.0 } else { rng.random_range(0.5..1.0) };
                    _ = writeln!(table, "{problem};t{item};{time:.3};{}", u8::from(ends));
                    stragglers -= usize::from(failures == 0);
                    failures = failures.saturating_sub(usize::from(ends));
                    if failures + stragglers == 0 {
                        break;
                    }
                }
            }
        }
        table
    }

    fn is_fooled(&self, seed: u64) -> Result<bool> {
        let input = Input::Table(Source::from_bytes(self.name, self.table(&mut Pcg64::seed_from_u64(seed))));
        let cutoff = self.schedule.then_some(1.0);
        let options = Options { kind: Some(self.kind), schedule: self.schedule, cutoff, ..Options::default() };
        let steps = match palo_order::learn(input, &options, None, &mut ())?.answer {
            Answer::Tests(found) => found.verdict.certificate.steps.len(),
            Answer::Order(found) => found.verdict.certificate.steps.len(),
            Answer::Schedule(found) => found.verdict.certificate.steps.len(),
        };
        Ok(steps > 0)
    }
}

pub fn run(record: &mut Record) -> Result<()> {
    let whole = World { name: "whole cycles", kind: Kind::Tests, chosen: 1.0, stop: None, schedule: false };
    let worlds = [
        World { name: "cycles that stop at a failure", stop: Some((1, 0)), ..whole },
        World { name: "cycles of chosen tests", chosen: 0.5, ..whole },
        World { name: "cycles of chosen tests that stop at a failure", chosen: 0.5, stop: Some((1, 0)), ..whole },
        World { name: "cycles of chosen tests that stop at two failures", chosen: 0.5, stop: Some((2, 0)), ..whole },
        World { name: "cycles of chosen tests on three workers that stop", chosen: 0.5, stop: Some((1, 2)), ..whole },
        World { name: "solvers", kind: Kind::Portfolio, ..whole },
        World { name: "solvers that stop at a solution", kind: Kind::Portfolio, stop: Some((1, 0)), ..whole },
        World { name: "schedules", kind: Kind::Portfolio, schedule: true, ..whole },
        whole,
    ];
    let (repeats, mut worst) = (record.size(20, 400), 0);
    record.table(format_args!("world | false certificates in {repeats}"));
    for world in worlds {
        let fooled = (0..repeats).map(|seed| world.is_fooled(seed).map(u64::from)).sum::<Result<u64>>()?;
        record.row(format_args!("{} | {fooled}", world.name));
        worst = worst.max(fooled);
    }
    record.full_size_goal(worst * 20 <= repeats, "false certificates within δ = 5% in each world");
    Ok(())
}
