//! Where runs hang, crash or give wrong answers: a few boxes, each with the mean loss of a run inside it.
//!
//! A model of log cost cannot see a rare hang, and a cliff would bend it, so failures get this model of their own.

use palo_stats::Moments;
use rand::RngExt;
use rand_pcg::Pcg64;

use super::data::{Data, GROUP};

const BINS: usize = 64;
const MOST_BOXES: usize = 8;
const MOST_SIDES: usize = 3;
/// The loss of a failure when there is no worst cost, in default runs.
const UNBOUNDED_LOSS: f64 = 30.0;
/// The weight of a run on an instance where nothing failed.
const QUIET_WEIGHT: f64 = 0.05;
/// Failures in fewer of the runs than this are taken to need a certain instance or seed.
const RARE: f64 = 0.4;
/// The chance that a proposal ignores a failure region.
const DOUBT: f64 = 0.1;

/// The positions of one parameter from `low` to `high`, in bins or categories.
#[derive(Clone, Copy, Debug)]
struct Side {
    column: usize,
    bins_per_unit: f32,
    low: usize,
    high: usize,
}

impl Side {
    fn holds(&self, position: f32) -> bool {
        !position.is_nan() && (self.low..=self.high).contains(&((position * self.bins_per_unit) as usize))
    }
}

#[derive(Clone, Debug)]
pub(super) struct FailureRegion {
    sides: Vec<Side>,
    /// The mean loss inside, as a multiple of the default's mean cost.
    pub loss: f64,
    /// The instances and seeds on which runs have failed inside.
    pub failed_problems: Vec<(usize, u64)>,
}

impl FailureRegion {
    pub fn covers(&self, position: impl Fn(usize) -> f32) -> bool {
        self.sides.iter().all(|side| side.holds(position(side.column)))
    }
}

/// The regions that a proposal avoids. Some are ignored at random, or a region found in error would never be cleared.
pub(super) fn heeded(failure_regions: &[FailureRegion], rng: &mut Pcg64) -> Vec<FailureRegion> {
    failure_regions.iter().filter(|_| !rng.random_bool(DOUBT)).cloned().collect()
}

#[derive(Clone, Copy)]
struct WeightedRun {
    place: usize,
    /// The instance and the seed.
    problem: (usize, u64),
    weight: f64,
    loss: Option<f64>,
}

/// The weight of some failures, and of all the runs that they are among.
#[derive(Clone, Copy, Default)]
struct Tally {
    failed: f64,
    all: f64,
    /// How many runs there are, and how many of them shared their instance and seed with a failure.
    runs: u32,
    exposed: u32,
}

impl Tally {
    fn of(rows: &[WeightedRun]) -> Self {
        rows.iter().fold(Self::default(), |tally, row| tally.plus(Self::one(row)))
    }

    fn one(row: &WeightedRun) -> Self {
        Self {
            failed: if row.loss.is_some() { row.weight } else { 0.0 },
            all: row.weight,
            runs: 1,
            exposed: u32::from(row.weight == 1.0),
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            failed: self.failed + other.failed,
            all: self.all + other.all,
            runs: self.runs + other.runs,
            exposed: self.exposed + other.exposed,
        }
    }

    fn log_likelihood(self) -> f64 {
        let part = |count: f64| if count > 1e-9 { count * (count / self.all).ln() } else { 0.0 };
        part(self.failed) + part(self.all - self.failed)
    }

    /// The evidence that failures are commoner here than in the rest of `whole`.
    fn evidence(self, whole: Self) -> f64 {
        let rest = Self { failed: whole.failed - self.failed, all: whole.all - self.all, ..whole };
        let is_worse = self.failed * rest.all > rest.failed * self.all;
        if is_worse { self.log_likelihood() + rest.log_likelihood() - whole.log_likelihood() } else { 0.0 }
    }
}

/// Covers the failures greedily. A later box speaks only of what the earlier ones leave.
pub(super) fn fit(data: &Data, categories: &[Option<usize>]) -> Vec<FailureRegion> {
    let defaults: Moments = data.groups.iter().filter_map(|group| group[0].cost.map(f64::abs)).collect();
    let typical_cost = defaults.mean().max(f64::MIN_POSITIVE);
    let runs = data.groups.iter().enumerate().flat_map(|(group, runs)| runs.iter().zip(group * GROUP..));
    let problem = |place: usize| (data.problems[place / GROUP].instance, data.problems[place / GROUP].seed);
    let mut rows: Vec<WeightedRun> =
        runs.map(|(run, place)| WeightedRun { place, problem: problem(place), weight: 1.0, loss: run.loss }).collect();
    rows.sort_by_key(|row| row.problem);
    let price = 1.0 + (categories.len() as f64).ln();
    let mut failure_regions = Vec::new();
    while failure_regions.len() < MOST_BOXES && rows.iter().any(|row| row.loss.is_some()) {
        let (mut inside, mut sides) = (rows.clone(), Vec::new());
        while sides.len() < MOST_SIDES {
            // An instance on which nothing failed may be unable to. It says little about who is to blame, and must
            // never narrow a box, or the search would slip out through a side that is there by chance.
            for group in inside.chunk_by_mut(|a, b| a.problem == b.problem) {
                let is_quiet = group.iter().all(|row| row.loss.is_none());
                let weight = if !is_quiet {
                    1.0
                } else if sides.is_empty() {
                    QUIET_WEIGHT
                } else {
                    1e-6
                };
                group.iter_mut().for_each(|row| row.weight = weight);
            }
            let whole = Tally::of(&inside);
            let of_column = |(column, count): (usize, &Option<usize>)| best_side(data, column, *count, &inside, whole);
            let best = categories.iter().enumerate().filter_map(of_column).max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, side)) = best.filter(|(evidence, _)| *evidence > price * (1 + sides.len().min(1)) as f64)
            else {
                break;
            };
            inside.retain(|row| side.holds(data.columns[side.column].as_flattened()[row.place]));
            sides.push(side);
        }
        if sides.is_empty() {
            break;
        }
        let relative = |loss: f64| if loss.is_finite() { loss / typical_cost } else { UNBOUNDED_LOSS };
        // The search returns to where runs have failed, so each instance and seed counts once.
        let mean_loss =
            |rows: &[WeightedRun]| rows.iter().map(|row| row.loss.map_or(0.0, relative)).collect::<Moments>().mean();
        let losses = inside.chunk_by(|a, b| a.problem == b.problem).map(mean_loss);
        let mut failed_problems: Vec<_> =
            inside.iter().filter(|row| row.loss.is_some()).map(|row| row.problem).collect();
        failed_problems.dedup();
        let failure_region = FailureRegion { sides, loss: losses.collect::<Moments>().mean(), failed_problems };
        rows.retain(|row| !failure_region.covers(|column| data.columns[column].as_flattened()[row.place]));
        failure_regions.push(failure_region);
    }
    failure_regions
}

/// The category, or the end of a range, that best sets apart the failures among `rows`.
fn best_side(
    data: &Data,
    column: usize,
    categories: Option<usize>,
    rows: &[WeightedRun],
    whole: Tally,
) -> Option<(f64, Side)> {
    let (count, bins_per_unit) = categories.map_or((BINS + 1, BINS as f32), |count| (count, 1.0));
    let mut bins = vec![Tally::default(); count];
    for row in rows {
        let position = data.columns[column].as_flattened()[row.place];
        if !position.is_nan() {
            let bin = &mut bins[(position * bins_per_unit) as usize];
            *bin = bin.plus(Tally::one(row));
        }
    }
    let mut sides = Vec::new();
    let (mut below, mut above) = (Tally::default(), Tally::default());
    for (bin, mirror) in (0..count).zip((0..count).rev()) {
        (below, above) = (below.plus(bins[bin]), above.plus(bins[mirror]));
        // A side reaches right up to what is known to be safe. Where failures are rare, a run shows that only if
        // another failed beside it.
        let untried = |inside: Tally| {
            let is_rare = inside.failed < RARE * f64::from(inside.runs);
            move |bin: &&Tally| if is_rare { bin.exposed == 0 } else { bin.runs == 0 }
        };
        if bins[bin].failed > 0.0 && categories.is_some() {
            sides.push((bins[bin], bin, bin));
        } else if bins[bin].failed > 0.0 {
            sides.push((below, 0, bin + bins[bin + 1..].iter().take_while(untried(below)).count()));
        }
        if bins[mirror].failed > 0.0 && categories.is_none() {
            sides.push((above, mirror - bins[..mirror].iter().rev().take_while(untried(above)).count(), count));
        }
    }
    let scored =
        sides.into_iter().map(|(tally, low, high)| (tally.evidence(whole), Side { column, bins_per_unit, low, high }));
    scored.max_by(|a, b| a.0.total_cmp(&b.0))
}
