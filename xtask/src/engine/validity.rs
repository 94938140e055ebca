//! Theorem 1 by experiment: certificates from tables of votes, checked against exact utilities.
//!
//! Rows go in as CSV and states are stored as text, through the calls that `palo rules` makes.

use std::{
    io::{self, Cursor, Read},
    sync::Arc,
};

use anyhow::{Context, Result};
use palo_core::{Baseline, Certificate, Choices, Method, Outcome};
use palo_files::Source;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use theorist::rules::{self, Learned, Options, Reading, State};

use super::{
    traps::{self, Trap},
    worlds::{self, World},
};
use crate::experiments::{Record, grouped};

const DELTA: f64 = 0.05;
const BATCHES: usize = 50;
/// A stream that is still open after this many rows counts as one that does not end.
const LONGEST_STREAM: u64 = 2_000_000;
/// Equal utilities differ by this much at most, through rounding.
const ROUNDING: f64 = 1e-12;

#[derive(Clone, Copy, Debug)]
enum Feed {
    File,
    Stream,
    Batches,
}

/// How many runs had each kind of ending.
#[derive(Clone, Copy, Default)]
struct Audit {
    claims: u64,
    false_certificates: u64,
    false_bounds: u64,
    missed_intervals: u64,
    open_streams: u64,
}

impl Audit {
    fn combine(self, other: Self, with: fn(u64, u64) -> u64) -> Self {
        Self {
            claims: with(self.claims, other.claims),
            false_certificates: with(self.false_certificates, other.false_certificates),
            false_bounds: with(self.false_bounds, other.false_bounds),
            missed_intervals: with(self.missed_intervals, other.missed_intervals),
            open_streams: with(self.open_streams, other.open_streams),
        }
    }

    fn of(certificate: &Certificate<Vec<usize>>, world: &dyn World, drop: bool) -> Self {
        let start = world.utility(&certificate.start);
        let (mut previous, mut is_false) = (start, false);
        for step in &certificate.steps {
            let baseline = if step.better_than == Baseline::Start { start } else { previous };
            previous = world.utility(&step.to);
            is_false |= previous <= baseline + ROUNDING;
        }
        is_false |= certificate.halt.is_some() && world.best_move(certificate.result(), drop) > certificate.epsilon;
        let interval = certificate.gain.low - ROUNDING..=certificate.gain.high + ROUNDING;
        Self {
            claims: u64::from(certificate.outcome() != Outcome::Undecided),
            false_certificates: u64::from(is_false),
            // A step whose bound is not above 0 is as much a fault as a bound that is too high.
            false_bounds: u64::from(
                *interval.start() > previous - start || !certificate.steps.is_empty() && certificate.gain.low <= 0.0,
            ),
            missed_intervals: u64::from(!interval.contains(&(previous - start))),
            open_streams: 0,
        }
    }
}

pub fn run(record: &mut Record) -> Result<()> {
    let (runs, mut worst) = (record.size(8, 1000), Audit::default());
    let count = grouped(runs as f64);
    record.note(format_args!("False certificates in {count} runs, and in brackets the runs that claimed anything:"));
    record.table(format_args!("world | method | ε | file | stream | {BATCHES} batches"));
    for (method, epsilon) in [(Method::Betting, 0.05), (Method::Figure1, 0.5)] {
        for trap in traps::all(epsilon) {
            let mut row = format!("{} | {method} | {epsilon}", trap.name);
            for feed in [Feed::File, Feed::Stream, Feed::Batches] {
                let one =
                    |seed| audit(&trap, method, epsilon, feed, seed).with_context(|| format!("{feed:?}, seed {seed}"));
                let total = (0..runs)
                    .into_par_iter()
                    .map(one)
                    .try_reduce(Audit::default, |a, b| Ok(a.combine(b, |a, b| a + b)))?;
                row += &format!(" | {} ({})", total.false_certificates, total.claims);
                worst = worst.combine(total, u64::max);
            }
            record.row(row);
        }
    }
    let [wrong, too_high, missed] =
        [worst.false_certificates, worst.false_bounds, worst.missed_intervals].map(|count| count as f64 / runs as f64);
    record.figure("worst", format_args!("{:.1}%", wrong * 100.0));
    record.full_size_goal(wrong <= DELTA, format_args!("false certificates within δ: at worst {wrong}"));
    record.full_size_goal(
        too_high <= DELTA,
        format_args!("lower bounds are above 0 and true, within δ: at worst {too_high} are not"),
    );
    record.full_size_goal(missed <= 0.1, format_args!("90% intervals miss the gain within 0.1: at worst {missed}"));
    record.goal(worst.open_streams == 0, format_args!("every stream ends: at worst {} did not", worst.open_streams));
    Ok(())
}

fn audit(trap: &Trap, method: Method, epsilon: f64, feed: Feed, seed: u64) -> Result<Audit> {
    // Figure 1 cannot halt on fewer than about 4,000 rows.
    let rows = if method == Method::Betting { 1500 } else { 5000 };
    // Naming a rule lets a first batch through in which it never fires, or in which a few rows are all there is to see.
    let named = (0..if trap.has_copies { trap.world.rules() } else { 1 }).map(|rule| format!("r{rule}")).collect();
    let mut options = Options {
        reading: Reading { rule: named, ignore: vec!["id".to_owned()], ..Reading::default() },
        drop: trap.wrong_cost.is_some(),
        wrong_cost: trap.wrong_cost,
        choices: Choices {
            epsilon: Some(epsilon),
            delta: Some(DELTA),
            method: Some(method),
            seed,
            ..Choices::default()
        },
        ..Options::default()
    };
    let (header, mut lines) = (worlds::header(trap.world.rules()), lines(trap, seed));
    let table = |lines: &[String]| Source::from_bytes("votes", header.clone() + &lines.concat());
    let judge = |learned: Learned| {
        let numbers = |names: Vec<String>| names.iter().filter_map(|name| name[1..].parse().ok()).collect();
        Audit::of(&learned.verdict.certificate.map(numbers), &*trap.world, trap.wrong_cost.is_some())
    };
    match feed {
        Feed::File => Ok(judge(rules::learn(table(&lines.take(rows).collect::<Vec<_>>()), &options, None, &mut ())?)),
        Feed::Stream => {
            options.choices.stream = true;
            let stream = Lines { current: Cursor::new(header.clone()), rest: Box::new(lines) };
            let learned = rules::learn(Source::from_reader("votes", stream), &options, None, &mut ())?;
            Ok(Audit { open_streams: u64::from(learned.verdict.outcome != Outcome::LocalOptimum), ..judge(learned) })
        }
        Feed::Batches => {
            // Half the runs have one growing file, and half have overlapping files with ids.
            options.reading.id = (seed % 2 == 1).then(|| "id".to_owned());
            let (mut all, mut stored, mut audit) = (Vec::new(), None::<String>, Audit::default());
            for _ in 0..BATCHES {
                all.extend(lines.by_ref().take(rows / BATCHES));
                let first = if options.reading.id.is_some() { all.len().saturating_sub(3 * rows / BATCHES) } else { 0 };
                let state = stored.map(|text| State::read(Source::from_bytes("state", text))).transpose()?;
                let learned = rules::learn(table(&all[first..]), &options, state, &mut ())?;
                stored = Some(learned.state.to_text());
                audit = audit.combine(judge(learned), u64::max);
            }
            Ok(audit)
        }
    }
}

fn lines(trap: &Trap, seed: u64) -> impl Iterator<Item = String> + Send + use<> {
    let (world, has_copies, mut rng) = (Arc::clone(&trap.world), trap.has_copies, Pcg64::seed_from_u64(seed));
    (0..LONGEST_STREAM).flat_map(move |id| {
        // Pareto's distribution with a shape of 1.3, as of messages that are passed on.
        let copies = if has_copies { rng.random::<f64>().powf(-1.0 / 1.3).min(300.0) as usize } else { 1 };
        std::iter::repeat_n(worlds::line(&*world, id, &mut rng), copies)
    })
}

/// Lines that are made as they are read.
struct Lines {
    current: Cursor<String>,
    rest: Box<dyn Iterator<Item = String> + Send>,
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64 {
            self.current = Cursor::new(self.rest.by_ref().take(128).collect());
        }
        self.current.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use palo_core::{Climber, Leap, Measure, Settings, order::Orderings};
    use theorist::rules::Priorities;

    use super::*;

    #[test]
    fn theorem_1_holds() {
        for (method, epsilon, runs) in [(Method::Betting, 0.1, [60, 20, 4]), (Method::Figure1, 0.7, [4, 4, 1])] {
            for (feed, runs) in [Feed::File, Feed::Stream, Feed::Batches].into_iter().zip(runs) {
                for trap in traps::all(epsilon) {
                    let audits =
                        (0..runs).into_par_iter().map(|seed| audit(&trap, method, epsilon, feed, seed).unwrap());
                    let total = audits.reduce(Audit::default, |a, b| a.combine(b, |a, b| a + b));
                    assert!(total.false_certificates <= runs / 20, "{}, {method}, {feed:?}", trap.name);
                    assert_eq!(total.open_streams, 0, "{}, {method}", trap.name);
                }
            }
        }
    }

    #[test]
    fn the_audit_catches_copies_that_are_counted_as_problems() {
        let trap = traps::repeated_rows();
        let is_fooled = |seed: &u64| {
            let table = worlds::header(2) + &lines(&trap, *seed).take(3000).collect::<String>();
            let options =
                Options { reading: Reading { keep_repeats: true, ..Reading::default() }, ..Options::default() };
            rules::learn(Source::from_bytes("votes", table), &options, None, &mut ()).unwrap().verdict.result[0] == "r1"
        };
        assert!((0..100).filter(is_fooled).count() > 5);
    }

    #[test]
    fn the_audit_catches_a_proposal_tested_on_the_rows_that_it_was_fitted_to() {
        let world = traps::all_equal();
        let priorities = Priorities::new(Orderings::new(world.rules()));
        let start = priorities.orderings().start();
        let cheat = |seed| {
            let mut rng = Pcg64::seed_from_u64(seed);
            let cases: Vec<_> = (0..1500).map(|_| world.case(&mut rng)).collect();
            let mut climber = Climber::new(&priorities, start.clone(), Settings::new(0.1, DELTA).unwrap()).unwrap();
            climber.challenge(&priorities, Leap::new(priorities.propose(&start, &cases).unwrap(), 0.2)).unwrap();
            climber.feed(&priorities, &cases, |_| false).unwrap();
            Audit::of(&climber.certificate(&priorities).map(|order| order.kept().to_vec()), &world, false)
        };
        assert!((0..20).map(|seed| cheat(seed).false_certificates).sum::<u64>() > 5);
    }
}
