//! What is known of each listed instance: its mean costs, whether they repeat exactly, and whether it fails the gate.

use std::collections::BTreeMap;

use palo_stats::Moments;
use serde::Serialize;

use super::{
    bound::{Bound, RatioClaim, Statistic},
    pair::{Pair, ratio_of},
};

/// An instance on which the second is, or seems to be, worse than the tolerance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Benchmark {
    /// Its place in the list.
    pub instance: usize,
    /// The second's mean cost on it over the first's.
    pub ratio: f64,
    /// The pairs that were run on it.
    pub pairs: u64,
    /// Whether that is proven.
    pub is_proven: bool,
}

#[derive(Clone, Debug)]
pub(super) struct InstanceRecord {
    pub first: Pair,
    costs: [Moments; 2],
    gate: Option<Bound>,
    /// By what share each pair was beyond the tolerance.
    excess: Moments,
    has_passed_a_pair: bool,
}

impl InstanceRecord {
    pub fn pairs(&self) -> u64 {
        self.costs[0].count()
    }

    fn ratio(&self) -> f64 {
        ratio_of(self.costs.map(|costs| costs.mean()))
    }

    fn is_proven(&self) -> bool {
        self.gate.as_ref().is_some_and(|gate| gate.is_proven() && (self.ratio() - 1.0) * gate.claim.side > 0.0)
    }

    fn is_suspect(&self) -> bool {
        self.excess.mean() > 0.0 && !self.is_proven()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Benchmarks {
    pub records: BTreeMap<usize, InstanceRecord>,
    /// The gate's tests, each with its own risk, that no instance has taken yet.
    pub spare_gates: Vec<Bound>,
    /// The sums of the instances' mean costs, so that an instance that is run more often counts no more.
    totals: [f64; 2],
    /// The repeats that cost exactly what the instance had before, where the two tied and where they did not.
    pub agreements: [u64; 2],
    pub has_varied: bool,
}

impl Benchmarks {
    pub fn observe(&mut self, instance: usize, pair: Pair) {
        let record = self.records.entry(instance).or_insert_with(|| InstanceRecord {
            first: pair,
            costs: Default::default(),
            gate: self.spare_gates.pop(),
            excess: Moments::default(),
            has_passed_a_pair: false,
        });
        self.has_varied |= record.first.costs != pair.costs;
        self.agreements[usize::from(!pair.is_tie())] += u64::from(record.pairs() > 0);
        for ((total, costs), cost) in self.totals.iter_mut().zip(&mut record.costs).zip(pair.costs) {
            *total -= costs.mean();
            costs.observe(cost);
            *total += costs.mean();
        }
        if let Some(gate) = &mut record.gate {
            gate.observe(pair);
            let excess = RatioClaim { statistic: Statistic::Shares, ..gate.claim }.gain(pair);
            record.excess.observe(excess);
            record.has_passed_a_pair |= gate.claim.gain(pair) < 0.0;
        }
    }

    pub fn mean_ratio(&self) -> f64 {
        ratio_of(self.totals.map(|total| total.max(0.0)))
    }

    /// What the second cost more than the first, as a mean over the instances.
    pub fn mean_difference(&self) -> f64 {
        (self.totals[1] - self.totals[0]) / self.records.len().max(1) as f64
    }

    pub fn first_pairs(&self) -> impl Iterator<Item = Pair> {
        self.records.values().map(|record| record.first)
    }

    pub fn proven(&self) -> usize {
        self.records.values().filter(|record| record.is_proven()).count()
    }

    /// How many seem to fail the gate, and are not proven to.
    pub fn suspects(&self) -> usize {
        self.records.values().filter(|record| record.is_suspect()).count()
    }

    /// The worst of those, or if `must_be_plain` of those whose every pair has failed it.
    pub fn worst_suspect(&self, must_be_plain: bool) -> Option<usize> {
        let is_wanted = |record: &InstanceRecord| record.is_suspect() && !(must_be_plain && record.has_passed_a_pair);
        let suspects = self.records.iter().filter(|(_, record)| is_wanted(record));
        suspects.max_by(|(_, a), (_, b)| a.excess.mean().total_cmp(&b.excess.mean())).map(|(instance, _)| *instance)
    }

    /// The instance whose repeat would best show that costs are exact: one on which the two differ most, since that is
    /// where luck would have decided the verdict or the gate.
    pub fn most_telling(&self) -> Option<usize> {
        let key = |record: &InstanceRecord| {
            let [first, second] = record.first.costs;
            let is_fresh_failure = record.pairs() == 1 && record.is_suspect();
            (first != second, -(record.pairs() as f64), is_fresh_failure, (second - first).abs())
        };
        let order = |a: &InstanceRecord, b: &InstanceRecord| key(a).partial_cmp(&key(b)).expect("costs are finite");
        self.records.iter().max_by(|(_, a), (_, b)| order(a, b)).map(|(instance, _)| *instance)
    }

    /// Those that fail the gate or seem to, the proven first and then the worst. If costs are exact, seeming is proof.
    pub fn failing(&self, is_exact: bool) -> Vec<Benchmark> {
        let mut failing: Vec<(&usize, &InstanceRecord)> =
            self.records.iter().filter(|(_, record)| record.is_proven() || record.is_suspect()).collect();
        failing.sort_by(|(_, a), (_, b)| b.excess.mean().total_cmp(&a.excess.mean()));
        failing.sort_by_key(|(_, record)| !record.is_proven() && !is_exact);
        let benchmark = |(&instance, record): (&usize, &InstanceRecord)| Benchmark {
            instance,
            ratio: record.ratio(),
            pairs: record.pairs(),
            is_proven: record.is_proven() || is_exact && !record.has_passed_a_pair,
        };
        failing.into_iter().map(benchmark).collect()
    }
}
