//! What a domain gets that is only a score and single steps.

#[path = "../../../crates/palo-core/tests/support/cascade.rs"]
mod cascade;

use anyhow::Result;
use palo_core::{DEFAULT_DELTA, Settings};

use self::cascade::{Cascade, Item};
use crate::{
    experiments::{Record, grouped},
    support::mean,
};

pub fn run(record: &mut Record) -> Result<()> {
    let start = Cascade::mean(&Cascade::START);
    let share = |thresholds| (Cascade::mean(&thresholds) - start) / (Cascade::best_mean() - start);
    record.table("problems | the proven result | its lower bound | the best guess");
    for problems in [200, 500, 2000, 10_000] {
        let climb = |seed| {
            let (sample, settings) = (Item::sample(problems, seed), Settings::new(0.005, DEFAULT_DELTA)?);
            let verdict = palo_core::climb(Cascade, Cascade::START, sample, settings, seed)?;
            let bound = verdict.certificate.gain.low / (Cascade::best_mean() - start);
            Ok([share(verdict.result), bound, share(verdict.best_guess)])
        };
        let runs = (1000..record.size(1005, 1200)).map(climb).collect::<Result<Vec<_>>>()?;
        let [proven, bound, guess] = [0, 1, 2].map(|part| 100.0 * mean(runs.iter().map(|run| run[part])));
        record.row(format_args!("{} | {proven:.0}% | {bound:.0}% | {guess:.0}%", grouped(problems as f64)));
        if problems == 2000 {
            record.full_size_goal(
                proven >= 90.0,
                format_args!("90% of the possible gain from 2,000 problems: {proven:.1}%"),
            );
        }
    }
    Ok(())
}
