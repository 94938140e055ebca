//! One noisy workload: the kept version's level, the noise, and how far the machine drifts between tries.
//!
//! The level follows a random walk, whose step is an unknown multiple of the noise. There is a Kalman filter for each
//! multiple, and they are weighed by how well they have foretold the kept version's runs. So old runs of the kept
//! version count only as far as the machine has shown itself steady.

use palo_stats::Moments;

use super::{
    Evidence,
    belief::{Belief, Estimate},
};

/// The variance of a step, as a multiple of that of a run, and how likely each is at first.
const DRIFTS: [(f64, f64); 6] = [(0.0, 0.6), (0.1, 0.1), (0.5, 0.1), (3.0, 0.1), (30.0, 0.05), (1000.0, 0.05)];
/// A run whose squared error is this many times what was expected shows that the machine has changed at a stroke.
const JUMP: f64 = 12.0;
/// What such a jump costs a filter, as −2 ln of its chance.
const JUMP_PENALTY: f64 = 9.0;
/// The machine is not taken to be steady until the kept version has run in so many tries.
const FEWEST_SIGHTINGS: u64 = 4;
/// A difference of so many standard errors may be such a jump.
const SURPRISE: f64 = 4.0;
/// A filter is refuted by so many nats in favour of another.
const REFUTED: f64 = 6.0;
/// The repeats that are made early on, and the fewest for each later try.
const FIRST_REPEATS: f64 = 5.0;
const REPEATS_A_TRY: f64 = 0.05;
/// The weight that is left to earlier runs after each new one.
const MEMORY: f64 = 0.985;

pub(crate) struct Workload {
    filters: [Filter; DRIFTS.len()],
    /// How many errors the filters have seen, with the old ones faded.
    errors: f64,
    /// The earlier tries in which the kept version ran, and so showed whether the machine drifts.
    sightings: u64,
    /// How many more repeats within a try are wanted. Only they tell noise from drift.
    owed: f64,
    /// The sum of the kept changes' expected gains, and what they were thought to have gained after the last try.
    summed: f64,
    climbed: f64,
    /// The runs of this try.
    pub candidate: Moments,
    pub kept: Moments,
}

#[derive(Clone, Copy, Default)]
struct Filter {
    level: f64,
    /// The level's variance, as a multiple of a run's. It is infinite until the kept version has run.
    doubt: f64,
    /// The level before any change was kept, moved along by the machine's jumps.
    origin: Option<f64>,
    /// The sums of the errors' standardised squares, and of the logarithms of their variances.
    squares: f64,
    logs: f64,
}

impl Filter {
    fn count(&mut self, error: f64, variance: f64) {
        self.squares = MEMORY * self.squares + error * error / variance;
        self.logs = MEMORY * self.logs + variance.ln();
    }
}

impl Workload {
    /// With a first guess at the variance of a run, if there is one.
    pub fn new(noise: Option<f64>) -> Self {
        let filter = Filter { doubt: f64::INFINITY, squares: noise.unwrap_or(0.0), ..Filter::default() };
        let (errors, none) = (f64::from(noise.is_some()), Moments::default());
        Self {
            filters: [filter; DRIFTS.len()],
            errors,
            sightings: 0,
            owed: FIRST_REPEATS,
            summed: 0.0,
            climbed: 0.0,
            candidate: none,
            kept: none,
        }
    }

    pub fn begin_try(&mut self) {
        self.sightings += u64::from(self.kept.count() > 0 && self.candidate.count() > 0);
        self.owed += REPEATS_A_TRY;
        (self.candidate, self.kept) = Default::default();
        self.filters.iter_mut().zip(DRIFTS).for_each(|(filter, (drift, _))| filter.doubt += drift);
    }

    /// Another version is now the kept one.
    pub fn forget_level(&mut self) {
        self.kept = Moments::default();
        self.filters.iter_mut().for_each(|filter| (filter.doubt, filter.origin) = (f64::INFINITY, None));
        (self.summed, self.climbed) = (0.0, 0.0);
    }

    pub fn has_level(&self) -> bool {
        self.filters[0].doubt.is_finite()
    }

    pub fn observe_kept(&mut self, score: f64) {
        let (had_level, may_jump) = (self.has_level(), self.kept.count() == 0 && self.errors > FIRST_REPEATS);
        self.owed = (self.owed - f64::from(self.kept.count() > 0)).max(0.0);
        self.kept.observe(score);
        if !had_level {
            return self.filters.iter_mut().for_each(|filter| (filter.level, filter.doubt) = (score, 1.0));
        }
        for filter in &mut self.filters {
            let (error, noise) = (score - filter.level, filter.squares / self.errors);
            if may_jump && noise > 0.0 && error * error > JUMP * noise * (filter.doubt + 1.0) {
                filter.doubt = error * error / noise;
                filter.logs += JUMP_PENALTY;
                filter.origin = filter.origin.map(|origin| origin + error);
            }
            filter.count(error, filter.doubt + 1.0);
            filter.doubt /= filter.doubt + 1.0;
            filter.level += filter.doubt * error;
        }
        self.errors = MEMORY * self.errors + 1.0;
    }

    pub fn observe_candidate(&mut self, score: f64) {
        if let earlier @ 1.. = self.candidate.count() {
            self.owed = (self.owed - 1.0).max(0.0);
            let error = score - self.candidate.mean();
            self.filters.iter_mut().for_each(|filter| filter.count(error, 1.0 + 1.0 / earlier as f64));
            self.errors = MEMORY * self.errors + 1.0;
        }
        self.candidate.observe(score);
    }

    /// The logarithm of each filter's likelihood with the noise integrated out, less the best.
    fn fits(&self) -> [f64; DRIFTS.len()] {
        let fit = |it: &Filter| -0.5 * (it.logs + self.errors * it.squares.max(f64::MIN_POSITIVE).ln());
        let fits = self.filters.each_ref().map(fit);
        let best = fits.into_iter().fold(f64::MIN, f64::max);
        fits.map(|fit| fit - best)
    }

    /// The mean of something over the filters.
    fn expected(&self, of: impl Fn(&Filter) -> f64) -> f64 {
        let fits = self.fits();
        let weights: [f64; DRIFTS.len()] = std::array::from_fn(|at| DRIFTS[at].1 * fits[at].exp());
        self.filters.iter().zip(weights).map(|(it, weight)| weight * of(it)).sum::<f64>() / weights.iter().sum::<f64>()
    }

    pub fn level(&self) -> f64 {
        self.expected(|filter| filter.level)
    }

    /// The variance of a run. It is overstated while few runs have shown it.
    pub fn noise(&self) -> f64 {
        let errors = self.errors.max(1.0);
        let variance = self.expected(|filter| filter.squares) / errors * (1.0 + 2.0 / errors);
        variance.max((1e-9 * self.filters[0].level).powi(2)).max(1e-100)
    }

    /// The level's variance, as a multiple of a run's.
    fn doubt(&self) -> f64 {
        let (level, noise) = (self.level(), self.noise());
        self.expected(|filter| filter.doubt + (filter.level - level).powi(2) / noise)
    }

    /// Whether what the candidate's runs seem to show could be the machine's doing.
    pub fn may_have_drifted(&self) -> bool {
        let Estimate { gain, variance } = self.estimate();
        self.sightings < FEWEST_SIGHTINGS || self.doubt() > 2.0 || gain * gain > SURPRISE * SURPRISE * variance
    }

    /// Whether a run is wanted just to learn the noise. Were that underrated, drift would explain every surprise, one run
    /// of each side would seem enough, and nothing would ever correct it.
    pub fn wants_repeat(&self) -> bool {
        self.owed >= 1.0 && self.candidate.count().max(self.kept.count()) < 2
    }

    /// Whether the kept version is the one to run next. Its runs serve later tries too, so they are worth more.
    pub fn wants_kept(&self) -> bool {
        let (doubt, runs) = (self.doubt(), self.candidate.count() as f64);
        1.5 * doubt * doubt / (doubt + 1.0) > 1.0 / (runs * (runs + 1.0))
    }

    /// Moves the level by what the candidate's runs say of it, or to the candidate's own if that `is_kept`. Gives the
    /// change in what the kept changes are thought to have gained.
    pub fn end_try(&mut self, changes: &Belief, is_kept: bool) -> f64 {
        let (noise, own, taken) = (self.noise(), 1.0 / self.candidate.count() as f64, f64::from(is_kept));
        self.summed += taken * changes.given(self.estimate()).mean();
        for filter in &mut self.filters {
            let seen = Estimate { gain: self.candidate.mean() - filter.level, variance: noise * (own + filter.doubt) };
            let (gain, share) = (changes.given(seen), filter.doubt / (own + filter.doubt));
            filter.origin = filter.origin.or(is_kept.then_some(filter.level));
            filter.level += share * (seen.gain - gain.mean()) + taken * gain.mean();
            filter.doubt = share * own + (taken - share).powi(2) * gain.variance() / noise;
        }
        // A sum of gains adds up their luck, which later runs take out of the level. But that needs a steady machine.
        let Filter { level, origin, .. } = self.filters[0];
        let climbed = origin.filter(|_| self.fits()[0] > -REFUTED).map_or(self.summed, |origin| level - origin);
        climbed - std::mem::replace(&mut self.climbed, climbed)
    }
}

impl Evidence for Workload {
    fn estimate(&self) -> Estimate {
        let variance = self.noise() * (1.0 / self.candidate.count() as f64 + self.doubt());
        Estimate { gain: self.candidate.mean() - self.level(), variance }
    }

    fn variance_after(&self, runs: f64) -> f64 {
        // The runs go where they even out what is known of the two sides.
        let known = [self.candidate.count() as f64, 1.0 / self.doubt()];
        let less = (known[0].min(known[1]) + runs).min((known[0] + known[1] + runs) / 2.0);
        self.noise() * (1.0 / less + 1.0 / (known[0] + known[1] + runs - less))
    }
}
