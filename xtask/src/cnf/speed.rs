//! The cascade, the command and the paper's method, each beside the fastest solver on the same queries.

use std::path::Path;

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use horn::{Answer, Cascade, Cnf, Compiler, DEFAULT_EPSILON, Fallback, Theory};
use palo_core::{DEFAULT_DELTA, Settings};

use super::{
    peers::{Peers, Run, SOLVERS},
    workloads::{Selection, Workload},
};
use crate::support::{self, Goals, geometric_mean};

/// The numbers of queries at which the library is compared, and the goal at each.
pub const COUNTS: [usize; 3] = [10_000, 100_000, 1_000_000];
const GOALS: [f64; 3] = [25.0, 60.0, 150.0];
/// The queries that the paper's method learns from, before it answers the first of [`COUNTS`].
const TRAINING: usize = 1_000;
/// Besides those that the peers reach, so many answers from all over a run are checked.
const SPOT_CHECKS: usize = 200;

/// The peer's time over ours, in one case.
struct Ratios {
    workload: Workload,
    library: [f64; 3],
    command: f64,
    paper: f64,
    drift: f64,
}

pub fn run(selection: &Selection, seconds: f64) -> Result<()> {
    let (peers, palo, mut cases) = (Peers::build()?, support::palo()?, Vec::new());
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    println!("| theory | workload | peer | timed on | µs | drift | our ns | 10⁴ | 10⁵ | 10⁶ | command | paper |");
    println!("|---|---|---|---|---|---|---|---|---|---|---|---|");
    for subject in selection.subjects(false)? {
        let subject = subject?;
        let theory_file = peers.write("theory", subject.theory.clauses().clone())?;
        for workload in Workload::ALL {
            let queries = subject.queries(workload, COUNTS[2]);
            let query_file = peers.write("queries", queries.iter().take(COUNTS[1]).collect())?;
            let (answers, ours) = library(&subject.theory, &queries)?;
            let runs = race(&peers, &theory_file, &query_file, seconds)?;
            runs.iter().try_for_each(|(_, run)| run.confirm(&answers))?;
            let spots = || (0..COUNTS[2]).step_by(COUNTS[2] / SPOT_CHECKS + 1);
            let truths = peers.truths(&theory_file, spots().map(|spot| &queries[spot]).collect())?;
            ensure!(spots().map(|spot| answers[spot]).eq(truths), "a late answer is wrong");

            let best = |count: usize| runs.iter().map(|(_, run)| run.seconds(count)).fold(f64::MAX, f64::min);
            let (peer, run) =
                runs.iter().find(|(_, run)| run.seconds(COUNTS[2]) == best(COUNTS[2])).expect("one is best");
            let ratios = Ratios {
                workload,
                library: [0, 1, 2].map(|place| best(COUNTS[place]) / ours[place]),
                command: best(COUNTS[1]) / command(&palo, &subject.path, &query_file)?,
                paper: best(COUNTS[0]) / paper(&subject.theory, &queries, &answers)?,
                drift: run.drift(),
            };
            let Ratios { library: [few, more, most], command, paper, drift, .. } = ratios;
            let (name, done, theirs, ours) = (&subject.name, run.done(), best(COUNTS[2]), ours[2] * 1e3);
            println!(
                "| {name} | {workload:?} | {peer} | {done} | {theirs:.2} | {drift:.2} | {ours:.0} \
                 | {few:.1} | {more:.1} | {most:.1} | {command:.1} | {paper:.2} |"
            );
            cases.push(ratios);
        }
    }
    conclude(&cases)
}

/// The answers, and the CPU seconds from cold to each of [`COUNTS`].
pub fn library(theory: &Theory, queries: &Cnf) -> Result<(Vec<bool>, [f64; 3])> {
    let (mut answers, began) = (Vec::with_capacity(queries.len()), ProcessTime::now());
    let mut cascade = Cascade::new(theory)?;
    let seconds = COUNTS.map(|count| {
        answers.extend((answers.len()..count).map(|index| cascade.ask(&queries[index]) == Answer::Yes));
        began.elapsed().as_secs_f64()
    });
    Ok((answers, seconds))
}

/// Each solver runs for a tenth of the time, and those that are near the best start again with all of it.
fn race(peers: &Peers, theory: &Path, queries: &Path, seconds: f64) -> Result<Vec<(&'static str, Run)>> {
    const NEAR: f64 = 1.25;
    let heat = |peer| Ok((peer, peers.run(peer, theory, queries, seconds / 10.0)?));
    let mut runs: Vec<(&str, Run)> = SOLVERS.into_iter().map(heat).collect::<Result<_>>()?;
    let best = runs.iter().map(|(_, run)| run.seconds(COUNTS[2])).fold(f64::MAX, f64::min);
    for (peer, run) in runs.iter_mut().filter(|(_, run)| run.seconds(COUNTS[2]) < NEAR * best && run.done() < COUNTS[1])
    {
        *run = peers.run(peer, theory, queries, seconds)?;
    }
    Ok(runs)
}

/// The CPU seconds of a whole process. The system counts in hundredths, so a quick one is repeated.
fn command(palo: &Path, theory: &Path, queries: &Path) -> Result<f64> {
    const SCRIPT: &str = r#"for _ in $(seq "$0"); do "$1" horn ask "$2" --queries "$3" --jobs 1 || exit; done"#;
    let [palo, theory, queries] = [palo, theory, queries].map(Path::to_string_lossy);
    let cost = |times: f64| {
        let arguments = ["-c", SCRIPT, &times.to_string(), &palo, &theory, &queries];
        Ok(support::cost(Path::new("sh"), &arguments)?.cpu_seconds / times)
    };
    cost(1.0).and_then(|once| if once > 0.25 { Ok(once) } else { cost((0.3 / (once + 0.005)).ceil()) })
}

/// The CPU seconds in which one S and one W are learned, and Figure 3 answers with varisat behind it.
fn paper(theory: &Theory, queries: &Cnf, expected: &[bool]) -> Result<f64> {
    let began = ProcessTime::now();
    let mut compiler = Compiler::new(theory, Settings::new(DEFAULT_EPSILON, DEFAULT_DELTA)?, None)?;
    compiler.sample(&queries.iter().take(TRAINING).collect(), 0)?;
    let compiled = compiler.finish().result;
    let mut bracket = compiled.bracket(Fallback::Solve);
    let agree = queries.iter().zip(expected).take(COUNTS[0]).all(|(query, &yes)| bracket.ask(query) == yes.into());
    ensure!(agree, "the bounds and the cascade disagree");
    Ok(began.elapsed().as_secs_f64())
}

fn conclude(cases: &[Ratios]) -> Result<()> {
    let of = |configurator: Option<bool>, figure: &dyn Fn(&Ratios) -> f64| -> Vec<f64> {
        let is_wanted = |case: &&Ratios| configurator.is_none_or(|wanted| wanted == case.workload.is_configurator());
        cases.iter().filter(is_wanted).map(figure).collect()
    };
    println!("\n| | short | configurator | all | worst |\n|---|---|---|---|---|");
    let row = |title: &str, figure: &dyn Fn(&Ratios) -> f64| {
        let [short, long, all] = [Some(false), Some(true), None].map(|kind| geometric_mean(of(kind, figure)));
        let worst = of(None, figure).into_iter().fold(f64::MAX, f64::min);
        println!("| {title} | {short:.1} | {long:.1} | {all:.1} | {worst:.2} |");
        (long, all, worst)
    };
    let library = [0, 1, 2].map(|place| row(&format!("library, {}", COUNTS[place]), &|case| case.library[place]));
    let (_, command, _) = row("command, 100000", &|case| case.command);
    row("the paper's method, 10000", &|case| case.paper);
    println!("\nThe peers' last quarter costs {:.2} of their second.", geometric_mean(of(None, &|case| case.drift)));

    let mut goals = Goals::default();
    for ((count, goal), (_, all, _)) in COUNTS.into_iter().zip(GOALS).zip(library) {
        goals.check(all >= goal, format_args!("{goal} times at {count} queries: {all:.0}"));
    }
    let (configurator, worst) = (library[2].0, library.iter().map(|row| row.2).fold(f64::MAX, f64::min));
    goals.check(configurator >= 30.0, format_args!("30 times on configurator queries: {configurator:.0}"));
    goals.check(worst >= 0.9, format_args!("no case under 0.9: {worst:.2}"));
    goals.check(command >= 40.0, format_args!("the command 40 times: {command:.0}"));
    goals.finish()
}
