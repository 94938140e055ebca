//! Every command beside an earlier binary of ours, on the usual input. Those that it lacks are left out.

use std::{env, path::PathBuf};

use anyhow::{Context, Result};

use super::{ALL, duration};
use crate::{
    experiments::{Record, grouped},
    support::{self, Cost, Missing},
};

const MOST_GROWTH: f64 = 1.1;
/// The two are run in turn, for their best costs, until each has had so many runs or so many CPU seconds.
const ENOUGH: (usize, f64) = (25, 3.0);

pub fn run(record: &mut Record) -> Result<()> {
    let earlier = env::var_os("PALO_EARLIER").context(Missing("it needs PALO_EARLIER, an earlier binary".into()))?;
    let (binaries, mut worst) = ([PathBuf::from(earlier).canonicalize()?, support::palo()?], Vec::new());
    record.table("job | input | time then | now | ratio | memory then | now | ratio");
    for input in ALL.into_iter().flatten() {
        let (folder, size) = (tempfile::tempdir()?, input.usual.unwrap_or(input.small));
        (input.write)(folder.path(), size)?;
        for job in input.jobs {
            if job.cost(&binaries[0], folder.path(), size).is_err_and(|fault| is_unknown_usage(&fault.to_string())) {
                continue;
            }
            let mut best = [Cost { seconds: f64::MAX, cpu_seconds: f64::MAX, megabytes: f64::MAX }; 2];
            for runs in 1..=ENOUGH.0 {
                for (best, binary) in best.iter_mut().zip(&binaries) {
                    let cost = job.cost(binary, folder.path(), size)?;
                    best.cpu_seconds = best.cpu_seconds.min(cost.cpu_seconds);
                    best.megabytes = best.megabytes.min(cost.megabytes);
                }
                if runs as f64 * best[0].cpu_seconds >= ENOUGH.1 {
                    break;
                }
            }
            let ([then, now], name) = (best, format!("`{}`", job.name));
            let (time, memory) = (now.cpu_seconds / then.cpu_seconds, now.megabytes / then.megabytes);
            record.row(format_args!(
                "{name} | {} {} | {} | {} | {time:.2} | {:.0} MB | {:.0} MB | {memory:.2}",
                grouped(size as f64),
                input.unit,
                duration(then),
                duration(now),
                then.megabytes,
                now.megabytes
            ));
            worst.push((time.max(memory), name));
        }
    }
    let (most, name) = worst.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).context("there are no jobs")?;
    record.goal(
        most <= MOST_GROWTH,
        format_args!("no command is over 10% slower or larger: at worst {most:.2}, for {name}"),
    );
    Ok(())
}

fn is_unknown_usage(message: &str) -> bool {
    ["error: unrecognized subcommand", "error: unexpected argument"].iter().any(|refusal| message.contains(refusal))
}
