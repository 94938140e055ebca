//! Choosing what to prove, before any of the proof's runs: the plain mean if that is affordable, or a clipped one.
//!
//! Each instance gets a clip Kᵢ and is drawn in proportion to it. With a pair's saving clipped to ±Kᵢ and multiplied
//! by K̄/Kᵢ, the mean of what is tested is the mean clipped saving over all the instances, each counted equally.
//! Clips follow the savings that are expected, so an instance that gives most of the gain is drawn most often.
//! Where the candidate is known to lose, the clip is centred on that loss. Every pair then pays its share of the loss,
//! instead of an unlucky one paying it all.

use std::collections::{BTreeMap, BTreeSet};

use palo_stats::Moments;

use super::{Clips, Forecast, Record, Settings, fact::LARGEST};
use crate::Configuration;

/// The pairs that are allowed for the plain mean, over those expected. They grow as the default's mean cost falls, and
/// the plain mean looks affordable just when a few hard instances have made that seem higher than it is.
pub(super) const PLAIN_MARGIN: f64 = 2.5;
/// The clips that are considered, as multiples of the expected savings. The first lets a steady gain win in full.
const WIDTHS: [f64; 9] = [0.8, 1.0, 1.3, 1.7, 2.3, 3.2, 4.5, 7.0, 12.0];
/// Four values with the mean and variance of standard normal noise.
const NOISE: [f64; 4] = [-1.37, -0.35, 0.35, 1.37];
/// The bets that the pairs are estimated from.
const BETS: [f64; 8] = [0.95, 0.75, 0.5, 0.3, 0.15, 0.07, 0.03, 0.01];
/// What a test pays, in nats, for not knowing which bet is best.
const PRICE_OF_MIXING: f64 = 0.8;
/// The same for a bold test, which is chosen where the largest bet should grow by at least so many nats a pair.
const PRICE_OF_BOLDNESS: f64 = 0.2;
const BOLD_GROWTH: f64 = 0.4;
/// The most instances that an estimate looks at.
const MOST_SAMPLED: usize = 128;
const SMALLEST: f64 = 1e-70;

#[derive(Clone, Debug)]
pub(super) struct Design {
    pub clips: Clips,
    /// The gain that is expected, in the cost's units.
    pub expected_gain: f64,
    /// The pairs that the test should need.
    pub expected_pairs: f64,
}

/// What a proof may spend.
pub(super) struct Allowance {
    /// The evidence that it needs.
    pub nats: f64,
    /// The pairs that will be run in any case.
    pub least_pairs: f64,
    /// Those that the plain mean may take.
    pub plain_pairs: f64,
}

/// What a pair on one instance should save.
#[derive(Clone, Copy)]
struct Expected {
    instance: usize,
    saving: f64,
    /// Its standard deviation.
    scatter: f64,
    is_measured: bool,
}

impl Expected {
    /// The saving, if it is a clear loss on a listed instance, and otherwise 0.
    fn centre(&self, settings: &Settings) -> f64 {
        let is_loss = self.is_measured && self.saving < -2.0 * self.scatter;
        if is_loss && settings.held_back == 0 { self.saving.max(-LARGEST) } else { 0.0 }
    }

    fn size(&self, settings: &Settings) -> f64 {
        (self.saving - self.centre(settings)).abs().max(self.scatter)
    }
}

impl Design {
    pub fn choose(
        (candidate, forecast): (&Configuration, &Forecast),
        record: &Record,
        settings: &Settings,
        allowance: &Allowance,
    ) -> Self {
        let expected = expectations(candidate, forecast, record);
        let expected_gain = expected.iter().map(|it| it.saving).collect::<Moments>().mean();
        let with = |clips: Clips| {
            let (expected_pairs, is_bold) = pairs_to_win(&expected, &clips, settings, allowance.nats);
            Self { clips: Clips { is_bold, ..clips }, expected_gain, expected_pairs }
        };
        let has_floor = settings.range.is_some() || record.baseline().all(|(_, cost)| cost >= 0.0);
        let plain = |common| with(Clips { is_plain: true, common, ..Clips::default() });
        let is_wanted = settings.plain_mean || settings.range.is_some();
        let is_affordable = |plain: &Self| is_wanted || PLAIN_MARGIN * plain.expected_pairs <= allowance.plain_pairs;
        if let Some(plain) = settings.width().filter(|_| has_floor).map(plain).filter(is_affordable) {
            return plain;
        }

        // The wider the clips, the closer the claim is to the plain mean. So they are as wide as the pairs can pay for,
        // until they hold all that is expected.
        let narrowest = shape(&expected, record.checked(candidate), settings);
        let reach = |it: &Expected| {
            let clip = if expected.len() < settings.instances { narrowest.common } else { narrowest.of(it.instance) };
            (1.2 * (it.saving - it.centre(settings)).abs() + 2.5 * it.scatter) / clip
        };
        let enough = expected.iter().map(reach).fold(0.0, f64::max);
        let widths = WIDTHS.iter().position(|width| *width >= enough).map_or(&WIDTHS[..], |last| &WIDTHS[..=last]);
        let designs: Vec<Self> = widths.iter().map(|width| with(narrowest.times(*width))).collect();
        let fewest = designs.iter().map(|design| design.expected_pairs).fold(f64::INFINITY, f64::min);
        let most = (1.1 * fewest).max(0.6 * allowance.least_pairs);
        designs.into_iter().rfind(|design| design.expected_pairs <= most).unwrap_or_else(|| with(narrowest))
    }

    /// The proof that a candidate keeps the limit more often than the default, which `breaks` it on some instances.
    pub fn of_limit(breaks: &BTreeSet<usize>, record: &Record, settings: &Settings, allowance: &Allowance) -> Self {
        let saving = |instance| f64::from(breaks.contains(&instance));
        let expected: Vec<Expected> = record
            .baseline()
            .map(|(instance, _)| Expected { instance, saving: saving(instance), scatter: 0.0, is_measured: true })
            .collect();
        let own = expected.iter().filter(|_| settings.held_back == 0).map(|it| (it.instance, it.saving.max(0.02)));
        let clips = Clips { of_limit: true, own: own.collect(), common: 1.0, ..Clips::default() };
        let (expected_pairs, is_bold) = pairs_to_win(&expected, &clips, settings, allowance.nats);
        Self { clips: Clips { is_bold, ..clips }, expected_gain: f64::INFINITY, expected_pairs }
    }
}

impl Clips {
    fn times(&self, width: f64) -> Self {
        let scaled = |clip: f64| (clip * width).clamp(SMALLEST, LARGEST);
        let own = self.own.iter().map(|(instance, clip)| (*instance, scaled(*clip))).collect();
        Self { own, common: scaled(self.common), losses: self.losses.clone(), ..*self }
    }
}

/// For each instance where the default has a cost: the forecast, moved towards what was measured there.
fn expectations(candidate: &Configuration, forecast: &Forecast, record: &Record) -> Vec<Expected> {
    let measured: BTreeMap<usize, f64> = record.savings(candidate).map(|(at, _, saving)| (at, saving)).collect();
    let is_quiet = record.agreements > 1 && record.disagreements == 0;
    let (noise, cells) = (if is_quiet { 0.0 } else { forecast.noise }, record.cells(candidate));
    let doubt = forecast.gain.abs().max(forecast.spread).max(SMALLEST).powi(2);
    let expect = |(instance, default): (usize, f64)| {
        let unit = forecast.unit(default);
        let Some(saving) = measured.get(&instance) else {
            let scatter = noise.hypot(forecast.spread) * unit;
            return Expected { instance, saving: forecast.gain * unit, scatter, is_measured: false };
        };
        let trust = doubt / (doubt + noise.powi(2) / cells[&instance].costs.count() as f64);
        let saving = trust * saving + (1.0 - trust) * forecast.gain * unit;
        Expected { instance, saving, scatter: noise * unit, is_measured: true }
    };
    record.baseline().map(expect).collect()
}

/// Clips the size of the expected savings, for a candidate that has been `checked` on so many instances.
fn shape(expected: &[Expected], checked: usize, settings: &Settings) -> Clips {
    // A tie says nothing of how large a difference is.
    let mut sizes: Vec<f64> = expected.iter().map(|it| it.size(settings)).filter(|size| *size > 0.0).collect();
    sizes.sort_by(f64::total_cmp);
    let common = sizes.get(sizes.len().saturating_sub(1) / 2).copied().unwrap_or(1.0).clamp(SMALLEST, LARGEST);
    // Instances that gain little must be drawn too, to meet their hangs; less so if the candidate has run on them all.
    let mean = sizes.iter().sum::<f64>() / expected.len().max(1) as f64;
    let least = (mean * if checked >= settings.instances { 0.1 } else { 0.3 }).min(common).max(SMALLEST);
    let own = expected.iter().filter(|_| settings.held_back == 0).map(|it| (it.instance, it.size(settings).max(least)));
    let losses = expected.iter().map(|it| (it.instance, it.centre(settings))).filter(|(_, centre)| *centre < 0.0);
    Clips { own: own.collect(), common, losses: losses.collect(), ..Clips::default() }
}

/// The pairs in which the best fixed bet would win `nats`, and whether to bet boldly.
///
/// Instances that were not seen are taken to be like the rest.
fn pairs_to_win(expected: &[Expected], clips: &Clips, settings: &Settings, nats: f64) -> (f64, bool) {
    let others = (settings.instances - clips.own.len()) as f64 / expected.len().max(1) as f64;
    // The bets are on shares of the most that a pair can lose, which includes its part of the known losses.
    let toll = -clips.mean_centre(settings.instances) / clips.mean(settings.instances);
    let mut returns = Vec::new();
    for it in expected.iter().step_by(expected.len().div_ceil(MOST_SAMPLED).max(1)) {
        let own = clips.own.get(&it.instance).map(|clip| (it.saving - clips.centre(it.instance), *clip, *clip));
        let unseen = (others > 0.0).then_some((it.saving, clips.common, others * clips.common));
        for (saving, clip, weight) in own.into_iter().chain(unseen) {
            let share = |noise: f64| ((saving + noise * it.scatter) / clip).clamp(-1.0, 1.0);
            returns.extend(NOISE.map(|noise| ((share(noise) - toll) / (1.0 + toll), weight)));
        }
    }
    let total: f64 = returns.iter().map(|(_, weight)| weight).sum();
    let growth = |bet: f64| returns.iter().map(|(gain, weight)| weight * (bet * gain).ln_1p()).sum::<f64>() / total;
    match BETS.map(growth) {
        [boldest, ..] if boldest >= BOLD_GROWTH => ((nats + PRICE_OF_BOLDNESS) / boldest, true),
        growths => ((nats + PRICE_OF_MIXING) / growths.into_iter().fold(0.0, f64::max), false),
    }
}
