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
/// The weight that is left to earlier runs after each new one.
const MEMORY: f64 = 0.985;

pub(crate) struct Workload {
    filters: [Filter; DRIFTS.len()],
    /// How many errors the filters have seen, with the old ones faded.
    errors: f64,
    /// The earlier tries in which the kept version ran, and so showed whether the machine drifts.
    sightings: u64,
    /// The runs of this try.
    pub candidate: Moments,
    pub kept: Moments,
}

#[derive(Clone, Copy, Default)]
struct Filter {
    level: f64,
    /// The level's variance, as a multiple of a run's. It is infinite until the kept version has run.
    doubt: f64,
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
        Self { filters: [filter; DRIFTS.len()], errors, sightings: 0, candidate: none, kept: none }
    }

    pub fn begin_try(&mut self) {
        self.sightings += u64::from(self.kept.count() > 0 && self.candidate.count() > 0);
        (self.candidate, self.kept) = Default::default();
        self.filters.iter_mut().zip(DRIFTS).for_each(|(filter, (drift, _))| filter.doubt += drift);
    }

    /// Another version is now the kept one.
    pub fn forget_level(&mut self) {
        self.kept = Moments::default();
        self.filters.iter_mut().for_each(|filter| filter.doubt = f64::INFINITY);
    }

    pub fn has_level(&self) -> bool {
        self.filters[0].doubt.is_finite()
    }

    pub fn observe_kept(&mut self, score: f64) {
        let (had_level, may_jump) = (self.has_level(), self.kept.count() == 0 && self.errors > 1.0);
        self.kept.observe(score);
        if !had_level {
            return self.filters.iter_mut().for_each(|filter| (filter.level, filter.doubt) = (score, 1.0));
        }
        for filter in &mut self.filters {
            let (error, noise) = (score - filter.level, filter.squares / self.errors);
            if may_jump && noise > 0.0 && error * error > JUMP * noise * (filter.doubt + 1.0) {
                filter.doubt = error * error / noise;
                filter.logs += JUMP_PENALTY;
            }
            filter.count(error, filter.doubt + 1.0);
            filter.doubt /= filter.doubt + 1.0;
            filter.level += filter.doubt * error;
        }
        self.errors = MEMORY * self.errors + 1.0;
    }

    pub fn observe_candidate(&mut self, score: f64) {
        if let earlier @ 1.. = self.candidate.count() {
            let error = score - self.candidate.mean();
            self.filters.iter_mut().for_each(|filter| filter.count(error, 1.0 + 1.0 / earlier as f64));
            self.errors = MEMORY * self.errors + 1.0;
        }
        self.candidate.observe(score);
    }

    /// The mean of something over the filters, each weighed by its likelihood with the noise integrated out.
    fn expected(&self, of: impl Fn(&Filter) -> f64) -> f64 {
        let fit = |it: &Filter| -0.5 * (it.logs + self.errors * it.squares.max(f64::MIN_POSITIVE).ln());
        let fits = self.filters.each_ref().map(fit);
        let best = fits.into_iter().fold(f64::MIN, f64::max);
        let weights: [f64; DRIFTS.len()] = std::array::from_fn(|at| DRIFTS[at].1 * (fits[at] - best).exp());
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

    /// Whether the kept version is the one to run next. Its runs serve later tries too, so they are worth more.
    pub fn wants_kept(&self) -> bool {
        let (doubt, runs) = (self.doubt(), self.candidate.count() as f64);
        1.5 * doubt * doubt / (doubt + 1.0) > 1.0 / (runs * (runs + 1.0))
    }

    /// Moves the level by what the candidate's runs say of it, or to the candidate's own if that `is_kept`.
    pub fn end_try(&mut self, changes: &Belief, is_kept: bool) {
        let (noise, own) = (self.noise(), 1.0 / self.candidate.count() as f64);
        for filter in &mut self.filters {
            let seen = Estimate { gain: self.candidate.mean() - filter.level, variance: noise * (own + filter.doubt) };
            let (gain, share) = (changes.given(seen), filter.doubt / (own + filter.doubt));
            filter.level += share * (seen.gain - gain.mean()) + if is_kept { gain.mean() } else { 0.0 };
            let exposure = if is_kept { 1.0 - share } else { share };
            filter.doubt = share * own + exposure * exposure * gain.variance() / noise;
        }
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
