//! Telling the jobs of one commit by their results, where neither their names nor their times show them.
//!
//! The jobs of a commit fail alike. So results change only at the pauses between commits, and a test fails in a whole
//! number of commits' reports. In a history of one job a commit, a result may change after any report.

use foldhash::{HashMap, HashSet};

use super::{matrix::PAUSES, times::SECOND};
use crate::{items::Item, run::Span};

/// Within a commit, results change at most this share as often as between commits.
const RARELY: f64 = 0.25;
/// A pattern is believed once it makes the results this many times likelier than chance does.
const TELLING: f64 = 20.0;
/// The share of a matrix's streaks that are whole. Flaky tests and lost reports break the others.
const WHOLE: f64 = 0.8;
const FEWEST_STREAKS: usize = 4;
const MOST_JOBS: usize = 64;
/// Reports that are usually further apart than this are runs on a timetable, which can follow each other's results.
const LONGEST_WAIT: i128 = 1800 * SECOND;

/// A report, or several that are already known to be of one commit.
pub(super) struct Results {
    pub span: Option<Span>,
    /// In ascending order.
    pub failures: Vec<Item>,
}

/// For each of these, which are in time order, whether it is another job of the commit before it.
pub(super) fn further_jobs(reports: &[Results]) -> Option<Vec<bool>> {
    let wait = |pair: &[Results]| Some(pair[1].span?.began - pair[0].span?.ended);
    let waits: Option<Vec<i128>> = reports.windows(2).map(wait).collect();
    let is_queued = |is_further: &Vec<bool>| {
        let within = || waits.iter().flatten().zip(&is_further[1..]).filter(|(_, is_further)| **is_further);
        2 * within().filter(|(wait, _)| **wait > LONGEST_WAIT).count() <= within().count()
    };
    // Either sign may show only a part of a commit, and to join too much only loses evidence.
    let signs = [by_streaks(reports).filter(is_queued), waits.as_ref().and_then(|waits| by_pauses(reports, waits))];
    signs.into_iter().flatten().reduce(|one, other| one.iter().zip(other).map(|(a, b)| *a || b).collect())
}

/// Finds commits of one size: the size of which most streaks of failures are a multiple.
///
/// Without a matrix, longer streaks are no commoner than shorter ones, so at most one in k is a multiple of k.
fn by_streaks(reports: &[Results]) -> Option<Vec<bool>> {
    let streaks = streaks(reports);
    let whole = |jobs: usize| streaks.iter().filter(move |(first, end)| (end - first) % jobs == 0);
    let evidence = |jobs: usize| {
        let (count, chance) = (whole(jobs).count(), 1.0 / jobs as f64);
        let evidence = log_likelihood(count, streaks.len(), WHOLE) - log_likelihood(count, streaks.len(), chance);
        (count >= FEWEST_STREAKS && evidence >= TELLING.ln()).then_some((evidence, jobs))
    };
    let (_, jobs) = (2..=MOST_JOBS).filter_map(evidence).max_by(|a, b| a.0.total_cmp(&b.0))?;
    // A lost report shifts all the later ones, so the count begins again wherever a whole streak begins or ends.
    let (cuts, mut first): (HashSet<usize>, _) = (whole(jobs).flat_map(|&(first, end)| [first, end]).collect(), 0);
    let is_further = |at: usize| {
        if cuts.contains(&at) || at - first == jobs {
            first = at;
        }
        at > first
    };
    Some((0..reports.len()).map(is_further).collect())
}

/// The different stretches of reports in which some test fails throughout, and not just before or after.
fn streaks(reports: &[Results]) -> HashSet<(usize, usize)> {
    let (mut streaks, mut failing) = (HashSet::default(), HashMap::<Item, usize>::default());
    for (at, failures) in reports.iter().map(|report| &report.failures[..]).chain([&[][..]]).enumerate() {
        streaks.extend(failing.extract_if(|test, _| !failures.contains(test)).map(|(_, first)| (first, at)));
        failures.iter().for_each(|&test| _ = failing.entry(test).or_insert(at));
    }
    streaks
}

/// Finds commits of any size: the longest pause such that results seldom change after a shorter one.
fn by_pauses(reports: &[Results], waits: &[i128]) -> Option<Vec<bool>> {
    let changes: Vec<bool> = reports.windows(2).map(|pair| pair[0].failures != pair[1].failures).collect();
    let parts_commits = |pause: &i128| {
        let [within, between] = [true, false].map(|is_within| {
            let side = || waits.iter().zip(&changes).filter(|(wait, _)| (*wait < pause) == is_within);
            (side().filter(|(_, changed)| **changed).count(), side().count())
        });
        let rate = |(count, of): (usize, usize)| count as f64 / of.max(1) as f64;
        let fit = |side: (usize, usize)| log_likelihood(side.0, side.1, rate(side));
        let evidence = fit(within) + fit(between) - fit((within.0 + between.0, waits.len()));
        // Each pause is one more chance to see a pattern.
        rate(within) <= RARELY * rate(between) && evidence >= (TELLING * PAUSES.len() as f64).ln()
    };
    let pause = PAUSES.into_iter().map(|pause| pause * SECOND).rfind(parts_commits)?;
    Some(std::iter::once(false).chain(waits.iter().map(|wait| *wait < pause)).collect())
}

/// Of `count` events in so many `trials`, each with this `chance`.
fn log_likelihood(count: usize, trials: usize, chance: f64) -> f64 {
    let term = |times: usize, chance: f64| if times == 0 { 0.0 } else { times as f64 * chance.ln() };
    term(count, chance) + term(trials - count, 1.0 - chance)
}
