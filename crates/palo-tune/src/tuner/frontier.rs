//! The trade between the cost and a second measure, among the configurations that were run. No proof rests on it.

use palo_stats::Moments;

use super::{Tuner, record::Cell};
use crate::Configuration;

/// A configuration's mean cost and second measure.
///
/// If it was run on only some instances, these are the default's means, moved as its own were on those instances.
#[derive(Clone, Debug)]
pub struct Tradeoff {
    /// Its parameters.
    pub configuration: Configuration,
    /// The cost.
    pub cost: f64,
    /// The second measure, in which lower is better.
    pub also: f64,
    /// The runs behind these figures.
    pub runs: u64,
    /// Whether no other configuration is as good in both, and better in one.
    pub is_on_frontier: bool,
}

impl Tuner {
    /// Every configuration that has both measures and has never failed, the best cost first.
    pub(super) fn tradeoffs(&self) -> Vec<Tradeoff> {
        let is_rejected = |it: &Configuration| it != self.space.default() && self.history.banned.contains(it);
        let tradeoff = |configuration: &Configuration| {
            let cells = self.record.cells(configuration).values();
            let (cost, also) = (self.mean(configuration, |it| it.costs)?, self.mean(configuration, |it| it.also)?);
            let (runs, configuration) = (cells.clone().map(|cell| cell.costs.count()).sum(), configuration.clone());
            let is_sound = cells.clone().all(|cell| cell.failures == 0) || configuration == *self.space.default();
            is_sound.then_some(Tradeoff { configuration, cost, also, runs, is_on_frontier: false })
        };
        let mut all: Vec<Tradeoff> =
            self.record.configurations().filter(|it| !is_rejected(it)).filter_map(tradeoff).collect();
        all.sort_by_cached_key(|it| it.configuration.fingerprint());
        all.sort_by(|a, b| a.cost.total_cmp(&b.cost).then(a.also.total_cmp(&b.also)));
        let mut lowest = f64::INFINITY;
        for it in &mut all {
            (it.is_on_frontier, lowest) = (it.also < lowest, lowest.min(it.also));
            it.cost = self.settings.oriented(it.cost);
        }
        all
    }

    /// The default's mean of a measure, scaled by the ratio on the instances that both ran, or else shifted.
    fn mean(&self, configuration: &Configuration, measure: fn(&Cell) -> Moments) -> Option<f64> {
        let of = |cell: &Cell| Some(measure(cell)).filter(|values| values.count() > 0).map(|values| values.mean());
        let defaults = self.record.cells(self.space.default());
        let both = |(instance, cell)| of(cell).zip(of(defaults.get(instance)?));
        let (own, beside): (Vec<f64>, Vec<f64>) = self.record.cells(configuration).iter().filter_map(both).unzip();
        let whole: Moments = defaults.values().filter_map(of).collect();
        let is_scaled = [1.0, -1.0].iter().any(|sign| defaults.values().filter_map(of).all(|it| it * sign > 0.0));
        let [own, beside] = [own, beside].map(Moments::from_iter);
        (own.count() > 0).then(|| match is_scaled {
            true => own.mean() * (whole.mean() / beside.mean()),
            false => own.mean() + (whole.mean() - beside.mean()),
        })
    }
}
