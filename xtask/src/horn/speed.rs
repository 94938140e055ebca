//! The cascade, the command and the paper's method, each beside the fastest solver on the same queries.

use std::path::Path;

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use horn::{Answer, Cascade, Cnf, Compiler, DEFAULT_EPSILON, Fallback, Theory};
use palo_core::{DEFAULT_DELTA, Settings};

use super::{
    peers::{Peers, Run, SOLVERS},
    workloads::{Subject, Workload, subjects, usual},
};
use crate::{
    experiments::{Plot, Record, grouped},
    support::{self, geometric_mean, least, on_one_thread},
};

/// The numbers of queries at which the library is compared, and the goal at each.
pub const COUNTS: [usize; 3] = [10_000, 100_000, 1_000_000];
const GOALS: [f64; 3] = [40.0, 120.0, 250.0];
/// The queries that the paper's method learns from, before it answers the first of [`COUNTS`].
const TRAINING: usize = 1_000;
/// Besides those that the peers reach, so many answers from all over a run are checked.
const SPOT_CHECKS: usize = 200;

/// The peer's time over ours, in one case.
#[derive(Debug)]
struct Ratios {
    workload: Workload,
    library: [f64; 3],
    command: f64,
    paper: f64,
    drift: f64,
}

pub fn run(record: &mut Record) -> Result<()> {
    let mut plot = Plot::dots("Speed over the fastest solver's, at 10⁵ queries", "times as fast").log_x();
    let theories = measure(subjects("cnf", usual(record))?, record.size(0.05, 0.3))?;
    for (name, cases) in &theories {
        plot.dot("the library", name, geometric_mean(cases.iter().map(|case| case.library[1])));
        plot.dot("palo horn ask", name, geometric_mean(cases.iter().map(|case| case.command)));
    }
    let Means { library, command, configurator, worst } = tabulate(record, &theories);
    for ((count, goal), all) in COUNTS.into_iter().zip(GOALS).zip(library) {
        record.full_size_goal(all >= goal, format_args!("{goal} times at {} queries: {all:.0}", grouped(count as f64)));
    }
    record.full_size_goal(configurator >= 30.0, format_args!("30 times on configurator queries: {configurator:.0}"));
    record.goal(worst >= 0.9, format_args!("no case of the library under 0.9: {worst:.2}"));
    record.full_size_goal(command >= 70.0, format_args!("the command 70 times: {command:.0}"));
    record.figure("command", format_args!("{command:.0}"));
    record.plot(&plot)
}

pub fn large(record: &mut Record) -> Result<()> {
    tabulate(record, &measure(subjects("cnf-large", |_| true)?, 0.3)?);
    Ok(())
}

/// Each theory's name and cases. The fastest solver is timed for so many CPU `seconds` in each.
fn measure(subjects: impl Iterator<Item = Result<Subject>>, seconds: f64) -> Result<Vec<(String, Vec<Ratios>)>> {
    let (peers, palo, mut theories) = (Peers::build()?, support::palo()?, Vec::new());
    for subject in subjects {
        let (subject, mut cases) = (subject?, Vec::new());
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
                paper: best(COUNTS[0]) / on_one_thread(|| paper(&subject.theory, &queries, &answers))?,
                drift: run.drift(),
            };
            println!("{}: {peer} on {} queries; {ratios:.2?}", subject.name, run.done());
            cases.push(ratios);
        }
        theories.push((subject.name, cases));
    }
    Ok(theories)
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

/// The CPU seconds of a whole process.
fn command(palo: &Path, theory: &Path, queries: &Path) -> Result<f64> {
    let [theory, queries] = [theory, queries].map(Path::to_string_lossy);
    Ok(support::cost(palo, &["horn", "ask", &theory, "--queries", &queries, "--jobs", "1"])?.cpu_seconds)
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

/// What the goals speak of.
struct Means {
    library: [f64; 3],
    command: f64,
    configurator: f64,
    worst: f64,
}

fn tabulate(record: &mut Record, theories: &[(String, Vec<Ratios>)]) -> Means {
    let of = |configurator: Option<bool>, figure: &dyn Fn(&Ratios) -> f64| -> Vec<f64> {
        let is_wanted = |case: &&Ratios| configurator.is_none_or(|wanted| wanted == case.workload.is_configurator());
        theories.iter().flat_map(|(_, cases)| cases).filter(is_wanted).map(figure).collect()
    };
    record.table("way | queries | short | configurator | all | worst case");
    let mut row = |title: &str, count: usize, figure: &dyn Fn(&Ratios) -> f64| {
        let [short, long, all] = [Some(false), Some(true), None].map(|kind| geometric_mean(of(kind, figure)));
        let worst = least(of(None, figure));
        let cells = [short, long, all, worst].map(|it| if it < 10.0 { format!("{it:.2}") } else { grouped(it) });
        record.row(format_args!("{title} | {} | {}", grouped(count as f64), cells.join(" | ")));
        (long, all, worst)
    };
    let library = [0, 1, 2].map(|place| row("the library", COUNTS[place], &|case| case.library[place]));
    let (_, command, _) = row("`palo horn ask`, as a whole process", COUNTS[1], &|case| case.command);
    let (_, paper, _) = row("the paper's method alone", COUNTS[0], &|case| case.paper);
    record.figure("paper", format_args!("{paper:.2}"));
    let drift = geometric_mean(of(None, &|case| case.drift));
    record.note(format_args!("The fastest solver's last quarter cost {drift:.2} times its second."));
    Means {
        library: library.map(|row| row.1),
        command,
        configurator: library[2].0,
        worst: least(library.map(|row| row.2)),
    }
}
