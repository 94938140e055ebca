//! Telling the jobs of one commit where they wait in a queue, and so do not overlap in time.
//!
//! Their names may be made of a run and a job, as in `412-py311.xml` or `ubuntu/412.xml`, or else they come in bursts of
//! one size. To join reports wrongly only loses evidence, whereas to count each job as a run would credit a rule with
//! knowing what had not yet happened.

use foldhash::{HashMap, HashSet};

use super::times::{SECOND, words};
use crate::items::Item;

/// The jobs of a run usually begin within this time of each other.
pub(super) const LONGEST_QUEUE: i128 = 6 * 3600 * SECOND;
/// A name is cut within so many words of either end.
const MOST_WORDS: usize = 12;
/// The pauses, in seconds, that may part one burst from the next.
pub(super) const PAUSES: [i128; 9] = [10, 30, 60, 120, 300, 600, 1200, 2400, 3600];
const FEWEST_BURSTS: usize = 3;

/// The pause that parts reports into bursts, if most of those have one size and other tests begin to fail between them
/// rather than within them. Each report is its start and its failures, in time order.
pub(super) fn pause_between_runs(reports: &[(i128, Vec<Item>)]) -> Option<i128> {
    let mut latest: &[Item] = &[];
    let fails_anew: Vec<bool> = Vec::from_iter(reports.iter().map(|(_, failures)| {
        let is_new = !failures.is_empty() && !failures.iter().any(|test| latest.contains(test));
        latest = if failures.is_empty() { latest } else { failures };
        is_new
    }));
    let regularity = |pause: i128| {
        let sizes: Vec<usize> = reports.chunk_by(|a, b| b.0 - a.0 < pause).map(<[_]>::len).collect();
        let (mut counts, mut first, mut between) = (HashMap::<usize, usize>::default(), 0, 0);
        for &size in &sizes {
            *counts.entry(size).or_default() += usize::from(size > 1);
            // The first report of a burst that fails at all is where a new commit shows.
            between += usize::from(
                (first..first + size).find(|&at| !reports[at].1.is_empty()).is_some_and(|at| fails_anew[at]),
            );
            first += size;
        }
        let (usual, within) = (counts.into_values().max()?, fails_anew.iter().filter(|it| **it).count() - between);
        let is_matrix = usual >= FEWEST_BURSTS && 2 * usual > sizes.len() && between > 1 && 2 * within < between;
        is_matrix.then_some((usual, pause))
    };
    PAUSES.into_iter().filter_map(|pause| regularity(pause * SECOND)).max().map(|(_, pause)| pause)
}

/// How many reports each run has, if their names hold the same few jobs in turn, as in `9001-linux` and `9002-mac`.
/// Each report is its name and its start, in time order.
pub(super) fn rounds(reports: &[(&str, Option<i128>)]) -> Option<Vec<usize>> {
    let (mut sizes, mut jobs, mut round, mut first) = (Vec::new(), HashSet::default(), HashSet::default(), None);
    for &(name, began) in reports {
        let job: Vec<&str> = words(name).filter(|word| word.starts_with(char::is_alphabetic)).collect();
        let is_late = began.zip(first).is_some_and(|(began, first): (i128, i128)| began - first >= LONGEST_QUEUE);
        match sizes.last_mut().filter(|_| !is_late && !round.contains(&job)) {
            Some(size) => *size += 1,
            None => {
                sizes.push(1);
                round.clear();
                first = began;
            }
        }
        round.insert(job.clone());
        jobs.insert(job);
    }
    // Other words, such as the names of branches, seldom fill a round.
    let full = sizes.iter().filter(|size| **size == jobs.len()).count();
    (jobs.len() > 1 && full >= FEWEST_BURSTS && 4 * full > 3 * sizes.len()).then_some(sizes)
}

/// The run that each name belongs to, if they are a grid of runs and jobs. `began` has their times, or is empty.
pub(super) fn runs_of(names: &[&str], began: &[i128]) -> Option<Vec<String>> {
    let mut names: Vec<Vec<&str>> = names.iter().map(|name| words(name).collect()).collect();
    for _both_ends in 0..2 {
        let first = names.first()?.clone();
        let shared = names.iter().map(|name| name.iter().zip(&first).take_while(|(a, b)| a == b).count()).min()?;
        for name in &mut names {
            name.drain(..shared);
            name.reverse();
        }
    }
    let shortest = names.iter().map(Vec::len).min()?.min(MOST_WORDS);
    let cuts = (1..shortest).flat_map(|words| [true, false].map(|run_leads| (words, run_leads)));
    let grids = cuts.filter_map(|(words, run_leads)| {
        let (runs, jobs): (Vec<&[&str]>, Vec<&[&str]>) = match run_leads {
            true => names.iter().map(|name| name.split_at(words)).unzip(),
            false => names.iter().map(|name| (&name[name.len() - words..], &name[..name.len() - words])).unzip(),
        };
        let (of_runs, of_jobs) = (Groups::of(&runs, began), Groups::of(&jobs, began));
        let is_grid = of_runs.count > 1
            && of_jobs.count > 1
            && 2 * names.len() >= 3 * of_runs.count
            && 2 * names.len() >= of_runs.count * of_jobs.count;
        // The parts of a date are a grid too.
        let is_word = |job: &&[&str]| job[0].contains(char::is_alphabetic);
        let (has_few_jobs, has_named_jobs) = (of_jobs.count <= of_runs.count, jobs.iter().all(is_word));
        let is_plausible = match began {
            [] => has_few_jobs && (has_named_jobs || run_leads),
            _ => (has_few_jobs || has_named_jobs) && of_runs.usual_span < of_jobs.usual_span.min(LONGEST_QUEUE),
        };
        (is_grid && is_plausible).then_some((of_runs.count, runs))
    });
    Some(grids.min_by_key(|(count, _)| *count)?.1.iter().map(|run| run.join("-")).collect())
}

/// Names in groups of equal keys.
struct Groups {
    count: usize,
    /// The median time from a group's first to its last.
    usual_span: i128,
}

impl Groups {
    fn of(keys: &[&[&str]], began: &[i128]) -> Self {
        let mut groups = HashMap::<&[&str], (i128, i128)>::default();
        for (place, key) in keys.iter().enumerate() {
            let at = began.get(place).copied().unwrap_or_default();
            let (first, last) = groups.entry(key).or_insert((at, at));
            (*first, *last) = (at.min(*first), at.max(*last));
        }
        let mut spans: Vec<i128> = groups.values().map(|(first, last)| last - first).collect();
        spans.sort_unstable();
        Self { count: spans.len(), usual_span: spans[spans.len() / 2] }
    }
}
