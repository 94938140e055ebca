//! Every command, and the library call under it, on a small input, a usual one and one ten times that.
//!
//! Each runs in a process of its own, on one thread, in the folder that holds its input.

mod commands;
mod earlier;
mod horn;
mod order;
mod pollyanna;
mod prolog;
mod rules;
mod theorist;

use std::{env, fs, path::Path};

use anyhow::{Context, Result};

use crate::{
    experiments::{Experiment, Record, grouped},
    support::{self, Cost},
};

pub const EXPERIMENTS: &[Experiment] = &[
    Experiment::new("speed-rules", "palo rules at three sizes", |record| run(record, rules::INPUTS)),
    Experiment::new("speed-order", "palo order at three sizes", |record| run(record, order::INPUTS)),
    Experiment::new("speed-prolog", "palo prolog at three sizes", |record| run(record, prolog::INPUTS)),
    Experiment::new("speed-theorist", "palo theorist at three sizes", |record| run(record, theorist::INPUTS)),
    Experiment::new("speed-horn", "palo horn at three sizes", |record| run(record, horn::INPUTS)),
    Experiment::new("speed-pollyanna", "palo pollyanna at three sizes", |record| run(record, pollyanna::INPUTS)),
    Experiment::new("speed-tune", "palo tune, compare and climb at three sizes", |record| {
        run(record, commands::INPUTS)
    }),
    Experiment::new("earlier", "Every command beside the binary that PALO_EARLIER names", earlier::run)
        .without_quick_size(),
];
const ALL: [&[Input]; 7] =
    [rules::INPUTS, order::INPUTS, prolog::INPUTS, theorist::INPUTS, horn::INPUTS, pollyanna::INPUTS, commands::INPUTS];

/// The most that ten times the input may cost, and that a command may cost over its library call.
const GROWTH: f64 = 15.0;
const GAP: f64 = 1.5;
/// A job is run again, for its best time, until it has had so many runs or so many CPU seconds.
const ENOUGH: (usize, f64) = (5, 0.5);
/// Where a library call leaves its CPU seconds.
const SECONDS: &str = "seconds";

/// Generated files, and the jobs that read them.
struct Input {
    /// What the size counts.
    unit: &'static str,
    small: usize,
    /// A job that reads nothing has just the one size, as every job does in a quick run.
    usual: Option<usize>,
    write: fn(&Path, usize) -> Result<()>,
    jobs: &'static [Job],
}

struct Job {
    name: &'static str,
    /// The arguments of `palo`, in which `{size}` is replaced.
    command: &'static str,
    /// The same work from the same files, with nothing printed or written.
    library: fn(usize) -> Result<()>,
}

impl Job {
    fn cost(&self, palo: &Path, folder: &Path, size: usize) -> Result<Cost> {
        let words = shlex::split(&self.command.replace("{size}", &size.to_string())).context("a quote is left open")?;
        support::cost_in(folder, palo, &words.iter().map(String::as_str).collect::<Vec<_>>())
    }
}

/// The command's cost, and the library call's.
type Costs = [Cost; 2];

fn run(record: &mut Record, inputs: &[Input]) -> Result<()> {
    let (palo, mut growths, mut gaps) = (support::palo()?, Vec::new(), Vec::new());
    record.table("job | input | small | usual | ten times that | growth | memory, usual | ten times that");
    for input in inputs {
        let sizes: Vec<_> =
            [input.small].into_iter().chain(input.usual.into_iter().flat_map(|usual| [usual, 10 * usual])).collect();
        let (sizes, mut costs) = (&sizes[..record.size(1, sizes.len())], vec![Vec::new(); input.jobs.len()]);
        for &size in sizes {
            let folder = tempfile::tempdir()?;
            (input.write)(folder.path(), size)?;
            for (job, costs) in input.jobs.iter().zip(&mut costs) {
                costs.push(measure(&palo, folder.path(), input, job, size, record.size(1, ENOUGH.0))?);
            }
        }
        let sizes = sizes.iter().map(|&size| grouped(size as f64)).collect::<Vec<_>>().join("; ");
        for (job, costs) in input.jobs.iter().zip(costs) {
            let time = |[command, library]: Costs| format!("{} ({})", duration(command), duration(library));
            let memory = |[command, library]: Costs| format!("{:.0} MB ({:.0})", command.megabytes, library.megabytes);
            let (name, unit) = (format!("`{}`", job.name), input.unit);
            let [small, usual, large] = costs[..] else {
                record.row(format_args!(
                    "{name} | {sizes} {unit} | {} | | | | {} | ",
                    time(costs[0]),
                    memory(costs[0])
                ));
                continue;
            };
            let growth = large[0].cpu_seconds / usual[0].cpu_seconds;
            let (times, memories) =
                ([small, usual, large].map(time).join(" | "), [usual, large].map(memory).join(" | "));
            record.row(format_args!("{name} | {sizes} {unit} | {times} | {growth:.1} | {memories}"));
            growths.push((growth.max(large[0].megabytes / usual[0].megabytes), format!("{name} over {unit}")));
            gaps.push((large[0].cpu_seconds / large[1].cpu_seconds, name));
        }
    }
    for (figures, most, goal) in [
        (growths, GROWTH, format!("ten times the input takes at most {GROWTH} times the time and memory")),
        (gaps, GAP, format!("on the largest input a command takes at most {GAP} times its library call")),
    ] {
        if let Some((worst, name)) = figures.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
            record.goal(worst <= most, format_args!("{goal}: at worst {worst:.1}, for {name}"));
        }
    }
    Ok(())
}

fn measure(palo: &Path, folder: &Path, input: &Input, job: &Job, size: usize, most_runs: usize) -> Result<Costs> {
    let (xtask, command) = (env::current_exe()?, || job.cost(palo, folder, size));
    let library = || -> Result<Cost> {
        let cost = support::cost_in(folder, &xtask, &["library-call", job.name, input.unit, &size.to_string()])?;
        Ok(Cost { cpu_seconds: fs::read_to_string(folder.join(SECONDS))?.parse()?, ..cost })
    };
    let mut best = [command()?, library()?];
    for _ in 1..most_runs.min((ENOUGH.1 / best[0].cpu_seconds).ceil() as usize) {
        for (best, cost) in best.iter_mut().zip([command()?, library()?]) {
            best.cpu_seconds = best.cpu_seconds.min(cost.cpu_seconds);
        }
    }
    Ok(best)
}

fn duration(cost: Cost) -> String {
    match cost.cpu_seconds {
        seconds @ ..0.01 => format!("{:.1} ms", seconds * 1e3),
        seconds @ ..1.0 => format!("{:.0} ms", seconds * 1e3),
        seconds => format!("{seconds:.1} s"),
    }
}

/// The other side of [`measure`]: makes one library call in the current folder.
pub fn library_call(name: &str, unit: &str, size: usize) -> Result<()> {
    let mut jobs = ALL.into_iter().flatten().filter(|input| input.unit == unit).flat_map(|input| input.jobs);
    let job = jobs.find(|job| job.name == name).context("there is no such job")?;
    let own = support::on_one_thread(|| support::least_cpu_seconds(1, || (job.library)(size)))?;
    Ok(fs::write(SECONDS, (own + support::children_cpu_seconds()?).to_string())?)
}

/// Keeps a result from being optimised away.
fn used<T>(result: T) -> Result<()> {
    std::hint::black_box(result);
    Ok(())
}
