//! From the posterior back to what the user pays: a configuration's mean cost, failures included.

use std::collections::BTreeMap;

use super::{
    fit::Fit,
    kernel::{Kernel, LEVEL, RunKey},
};
use crate::search::{Guess, MayRun, failure_regions::FailureRegion, point::Point};

/// The tried configurations whose costs are worked out in full, to choose among.
const SHORTLIST: usize = 8;
/// The most instances on which the doubt about one is worked out.
const MOST_DOUBTED: usize = 32;
/// The standard errors that are added to a forecast, since the best of many is likely to have been lucky.
const CAUTION: f64 = 0.5;
/// The share of the best gain that a configuration needs in order to be preferred for being provable.
const WORTH_PROVING: f64 = 0.3;
/// The share of the noise that a change from the default must be worth. It settles ties for the plainer configuration.
const PRICE_OF_CHANGE: f64 = 0.05;

pub(super) struct CostModel<'a> {
    pub fit: &'a Fit<'a>,
    pub default: &'a Point,
    pub failure_regions: &'a [FailureRegion],
    pub is_wary: bool,
}

impl<'a> CostModel<'a> {
    /// What failure regions add to a configuration's cost, as a share of the default's.
    ///
    /// A region's box is only a guess, so a configuration is cleared by running well where others in it failed,
    /// unless failures come by chance.
    pub fn risk(&self, point: &Point) -> f64 {
        let Some(failure_region) = self.failure_regions.iter().find(|it| it.covers(|column| point.positions[column]))
        else {
            return 0.0;
        };
        let sample = self.fit.targets.sample;
        let open = failure_region
            .failed_problems
            .iter()
            .filter(|(at, _)| sample.fails_by_chance || sample.cost(point.print, *at).is_none())
            .count();
        if self.is_wary {
            failure_region.loss + 1.0
        } else {
            failure_region.loss * open as f64 / failure_region.failed_problems.len() as f64
        }
    }

    /// The risk in targets, which is how far it raises a configuration's forecast.
    pub fn penalty(&self, point: &Point) -> f64 {
        self.risk(point).ln_1p() / self.fit.targets.warp.unit
    }

    /// The configurations that have been tried and may be offered, the lowest forecast first.
    pub fn ranked(&self, may_offer: MayRun) -> Vec<&'a Point> {
        let ruined = &self.fit.targets.sample.ruined;
        let tried = self.fit.tried().filter(|point| may_offer(&point.configuration) && !ruined.contains(&point.print));
        let mut means: Vec<_> = tried.map(|point| (self.fit.forecast(point).0 + self.penalty(point), point)).collect();
        means.sort_by(|a, b| a.0.total_cmp(&b.0));
        means.into_iter().map(|(_, point)| point).collect()
    }

    /// The best of the `ranked` that has run on `least` instances, unless it has only a small part of the best gain.
    pub fn best_checked(&self, mut ranked: Vec<&'a Point>, least: usize, is_final: bool) -> &'a Point {
        let (best, sample) = (self.best(&ranked, is_final), self.fit.targets.sample);
        if sample.instances_run(best.print) >= least {
            return best;
        }
        ranked.retain(|point| sample.instances_run(point.print) >= least);
        let checked = self.best(&ranked, is_final);
        if self.guess(checked).gain > WORTH_PROVING * self.guess(best).gain { checked } else { best }
    }

    /// The best of the `ranked` by its expected cost. That is raised by doubt, since a cost can rise further than it
    /// can fall, so one that has run on more instances is preferred.
    fn best(&self, ranked: &[&'a Point], is_final: bool) -> &'a Point {
        let price = PRICE_OF_CHANGE * self.fit.targets.noise.variance.sqrt() + 1e-13;
        let expected = |point: &Point| {
            let places = 0..point.positions.len();
            let changes = places.filter(|place| !point.configuration.agrees_on(&self.default.configuration, *place));
            let doubts = if is_final { self.doubts(point) } else { BTreeMap::new() };
            let shifted = |errors: f64| self.excess(point, |instance| errors * doubts.get(&instance).unwrap_or(&0.0)).0;
            shifted(CAUTION + 1.0).midpoint(shifted(CAUTION - 1.0)) + self.risk(point) + price * changes.count() as f64
        };
        let is_default = |point: &&&Point| point.print == self.default.print;
        let rivals = ranked.iter().filter(|point| !is_default(point)).take(if is_final { SHORTLIST } else { 2 });
        let best = rivals.map(|point| (expected(point), *point)).min_by(|a, b| a.0.total_cmp(&b.0));
        let is_better = |point: &&Point| self.guess(point).gain > 0.0 || !ranked.iter().any(|it| is_default(&it));
        best.map(|(_, point)| point).filter(is_better).unwrap_or(self.default)
    }

    /// The standard error of a configuration's target on each instance. Their mean stands for any other instance.
    fn doubts(&self, point: &Point) -> BTreeMap<Option<usize>, f64> {
        let (alike, noise) = (self.fit.alike(point), self.fit.kernel.noise);
        let on = |instance: &usize| {
            let variance = self.fit.prospect(&alike, &RunKey { print: point.print, instance: *instance, seed: 0 }).1;
            (Some(*instance), (variance - noise).max(0.0).sqrt())
        };
        let mut doubts: BTreeMap<_, _> = self.fit.shares.keys().take(MOST_DOUBTED).map(on).collect();
        let mean = doubts.values().sum::<f64>() / doubts.len().max(1) as f64;
        doubts.extend(self.fit.shares.keys().skip(MOST_DOUBTED).map(|instance| (Some(*instance), mean)));
        doubts.insert(None, mean);
        doubts
    }

    /// What a configuration adds to the default's measured cost, as a share of its size: the mean over instances, and
    /// the standard deviation among them. Each instance's target is first moved by `shift`.
    fn excess(&self, point: &Point, shift: impl Fn(Option<usize>) -> f64) -> (f64, f64) {
        let (Kernel { shared, specific, nugget, noise, .. }, Fit { targets, shares, .. }) = (self.fit.kernel, self.fit);
        let (mut everywhere, mut own, mut level) = (0.0, BTreeMap::new(), 0.0);
        for ((alike, run_key), weight) in
            self.fit.alike(point).into_iter().zip(&self.fit.run_keys).zip(&self.fit.weights)
        {
            let link = specific * f64::from(alike) + LEVEL + if run_key.print == point.print { *nugget } else { 0.0 };
            everywhere += weight * shared * f64::from(alike);
            level += weight * LEVEL;
            *own.entry(run_key.instance).or_insert(0.0) += weight * link;
        }
        let elsewhere = level / own.len().max(1) as f64;
        let modelled = |instance: Option<usize>| {
            let own = instance.and_then(|instance| own.get(&instance)).unwrap_or(&elsewhere);
            targets.warp.effect(everywhere + own + shift(instance))
        };
        // Where repeats agree, what was measured needs no model.
        let measured = |instance: usize| {
            let cost = targets.sample.cost(point.print, instance).filter(|_| *noise == 0.0)?;
            Some(targets.scale.effect(cost, targets.sample.levels[&instance].mean()))
        };
        let seen = shares.iter().map(|(at, share)| (*share, measured(*at).unwrap_or_else(|| modelled(Some(*at)))));
        let unseen = Some(1.0 - shares.values().sum::<f64>()).filter(|share| *share > 1e-9);
        let effects = seen.chain(unseen.map(|share| (share, modelled(None))));
        let parts: Vec<(f64, f64)> = effects.map(|(share, effect)| (share, targets.scale.share(effect))).collect();
        let mean: f64 = parts.iter().map(|(share, excess)| share * excess).sum();
        let seen = &parts[..shares.len()];
        let variance = seen.iter().map(|(share, excess)| share * (excess - mean).powi(2)).sum::<f64>();
        (mean, (variance / shares.values().sum::<f64>().max(1e-300)).sqrt())
    }

    pub fn guess(&self, point: &Point) -> Guess {
        let targets = &self.fit.targets;
        let ((excess, spread), scale) = (self.excess(point, |_| 0.0), targets.scale);
        // The default's measured cost has its own luck. One that broke a limit is modelled as a failure, though.
        let is_ruined = targets.sample.ruined.contains(&self.default.print);
        let baseline = if is_ruined { 0.0 } else { self.excess(self.default, |_| 0.0).0 };
        let unit = if scale.is_relative { self.fit.size / targets.sample.typical() } else { self.fit.size };
        let new_size = if scale.is_log { 1.0 + excess } else { 1.0 };
        Guess {
            configuration: point.configuration.clone(),
            gain: (baseline - excess) * unit - if scale.is_relative { self.risk(point) } else { 0.0 },
            noise: targets.noise.variance.sqrt() * new_size.hypot(1.0) * unit,
            spread: spread * unit,
            is_relative: scale.is_relative,
        }
    }
}
