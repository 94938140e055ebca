//! One try: which runs to make, and when to decide.

use std::sync::OnceLock;

use palo_stats::Moments;

use super::{Climb, draw_seed, pair};
use crate::{
    Decision, Outputs, Reason, Run,
    fact::{Event, Purpose},
    keeping::{Differences, Evidence, Rule, Sample, squares},
};

/// What making a change costs, in runs, until the times show it; and the least and the most that they can show.
const USUAL_TRY_COST: f64 = 5.0;
const TRY_COSTS: (f64, f64) = (1.0, 200.0);
/// The latest tries, by which the cost of the next and the spread of its gains are guessed.
const LATEST: usize = 9;
/// The kept version runs again at least once in so many runs' worth of work.
const STALEST: f64 = 40.0;
/// Nothing is decided on fewer instances than this, if there are as many.
const FEWEST_INSTANCES: usize = 4;
/// Only a clear loser is decided on fewer than this, since a change may help or break on just a few.
const FEWEST_TO_JUDGE: usize = 32;
/// A candidate that has won so many pairs, and lost none, is kept.
const SWEEP: u64 = 8;

pub(super) struct Trial {
    /// The instances, in the order of their use.
    order: Vec<usize>,
    try_cost: f64,
    /// The variance of a run of the workload, or of a pair's gain on the list, as it seemed before the try.
    noise: f64,
    rule: OnceLock<Rule>,
    differences: Differences,
    /// The runs of the candidate and of the kept version.
    made: [u64; 2],
    scores: Moments,
}

impl Climb {
    pub(super) fn new_trial(&mut self) -> Trial {
        let try_cost = self.try_cost();
        self.staleness += try_cost;
        self.workload.begin_try();
        let noise = if self.listed.len() == 1 { self.workload.noise() } else { self.usual_spread() };
        let (rule, differences, made, scores) = Default::default();
        Trial { order: self.order("try", self.tries.len()), try_cost, noise, rule, differences, made, scores }
    }

    fn try_cost(&self) -> f64 {
        let seconds = median(self.tries.iter().rev().filter_map(|it| it.seconds).take(LATEST));
        let estimate = seconds.map(|seconds| seconds / self.record.seconds.mean()).filter(|runs| !runs.is_nan());
        let estimate = estimate.map_or(USUAL_TRY_COST, |runs| runs.clamp(TRY_COSTS.0, TRY_COSTS.1));
        self.settings.try_cost.unwrap_or(estimate)
    }

    /// A guess at the variance of a pair's gain over the list.
    fn usual_spread(&self) -> f64 {
        let first_guess = || {
            let of_start: Moments = self.listed.iter().filter_map(|instance| self.record.mean(0, *instance)).collect();
            2.0 * self.record.noise() + 0.01 * of_start.mean_square_about(0.0)
        };
        let earlier = self.spreads.iter().rev().copied().filter(|spread| *spread > 0.0).take(LATEST);
        median(earlier).unwrap_or_else(first_guess).max(1e-100)
    }

    fn rule<'a>(&self, trial: &'a Trial) -> &'a Rule {
        trial.rule.get_or_init(|| {
            let epsilon = self.settings.epsilon / if self.is_logarithmic() { self.kept_seconds() } else { 1.0 };
            // Every try on a list pays for these first runs, as it does for the making of the change.
            let first_runs = if self.listed.len() > 1 { self.listed.len().min(FEWEST_TO_JUDGE) as f64 } else { 0.0 };
            Rule::new(&self.changes, trial.noise, trial.try_cost + first_runs, epsilon)
        })
    }

    /// Noise and drift are shares of a time, so one timed workload is followed in logarithms.
    fn is_logarithmic(&self) -> bool {
        self.settings.is_timed && self.listed.len() == 1
    }

    fn kept_seconds(&self) -> f64 {
        (-self.workload.level()).exp()
    }

    /// A score as the workload's model takes it.
    pub(super) fn modelled(&self, score: f64) -> f64 {
        if self.is_logarithmic() { -(-score).max(1e-12).ln() } else { score }
    }

    pub(super) fn go_on_trying(&self, trial: &Trial) -> Event {
        let is_whole = trial.differences.instances() == self.listed.len();
        if self.repeats_exactly() && is_whole {
            let gain = self.unless_rounding(trial.differences.means().mean(), &trial.scores);
            decided(gain > self.settings.epsilon, Reason::Exact, gain)
        } else if self.repeats_exactly() || self.listed.len() > 1 {
            self.try_on_list(trial)
        } else {
            self.try_on_workload(trial)
        }
    }

    /// A mean gain on these scores, or 0 if rounding alone could have made it.
    pub(super) fn unless_rounding(&self, gain: f64, scores: &Moments) -> f64 {
        if gain.abs() > 1e-14 * scores.mean_square_about(0.0).sqrt() { gain } else { 0.0 }
    }

    fn try_on_workload(&self, trial: &Trial) -> Event {
        let (workload, [own, of_kept]) = (&self.workload, trial.made);
        // Times can always have drifted, and answers are compared on one seed.
        let is_paired =
            self.settings.is_timed || self.settings.is_seeded && self.settings.outputs != Outputs::MayDiffer;
        let is_stale = workload.kept.count() == 0;
        let kept_first = if workload.candidate.count() == 0 {
            is_paired && own + of_kept == 0 && self.tries.len().is_multiple_of(2)
        } else if !workload.has_level()
            || is_stale && (is_paired || self.staleness > STALEST || workload.may_have_drifted())
        {
            true
        } else {
            let rule = self.rule(trial);
            let (would_keep, is_spent) =
                (rule.would_keep(workload), (own + of_kept) as f64 >= 20.0 + 2.0 * trial.try_cost);
            if would_keep && is_stale {
                // However steady the machine has been, it may have changed since the kept version last ran.
                true
            } else if !is_spent && (workload.wants_repeat() || rule.wants_more(workload)) {
                workload.wants_kept()
            } else {
                let gain = rule.gain(workload);
                let gain = if self.is_logarithmic() { -self.kept_seconds() * (-gain).exp_m1() } else { gain };
                return decided(would_keep, Reason::Estimated, gain);
            }
        };
        let (versions, mut made) = ([self.tries.len(), self.kept()], trial.made);
        let runs = (0..self.settings.jobs.max(1)).map(|place| {
            let side = (place + usize::from(kept_first)) % 2;
            made[side] += 1;
            let seed = draw_seed(&mut self.random(&format!("try {}", self.tries.len()), made[side]));
            (versions[side], self.listed[0], seed)
        });
        self.plan(Purpose::Try, runs)
    }

    fn sample(&self, trial: &Trial) -> Sample {
        let noise = (!self.repeats_exactly()).then(|| self.record.noise());
        Sample::of(&trial.differences, self.listed.len(), trial.noise, noise)
    }

    fn try_on_list(&self, trial: &Trial) -> Event {
        let (differences, listed, is_exact) = (&trial.differences, self.listed.len(), self.repeats_exactly());
        let (pairs, fewest) = (differences.pairs as usize, listed.min(FEWEST_INSTANCES));
        if pairs >= fewest {
            let (rule, sample) = (self.rule(trial), self.sample(trial));
            let is_all_ties = differences.wins + differences.losses == 0;
            // Exact costs of a version that is kept serve later tries, so they are not wasted.
            let is_cheap = is_all_ties || is_exact && sample.estimate().gain >= 0.0;
            let is_heard = pairs >= listed.min(if is_cheap { 4 * FEWEST_TO_JUDGE } else { FEWEST_TO_JUDGE });
            let is_spent = pairs as f64 >= listed as f64 + 10.0 + trial.try_cost;
            if sample.is_clear_loser() || is_heard && (is_spent || is_all_ties || !rule.wants_more(&sample)) {
                // With a candidate that changes only some instances, the law of changes must not outvote its runs.
                let (gain, seen) = (rule.gain(&sample), sample.estimate().gain);
                let gain = if gain * seen > 0.0 { gain } else { seen.min(gain) };
                // One huge win makes the mean look unsure, however steady the others are.
                let is_sweep = differences.losses == 0 && differences.wins >= SWEEP && seen > self.settings.epsilon;
                let keeps = seen > 0.0 && rule.would_keep(&sample);
                let gain = if is_all_ties {
                    0.0
                } else if is_sweep && !keeps {
                    seen
                } else {
                    gain
                };
                return decided(keeps || is_sweep, Reason::Estimated, gain);
            }
        }
        // Rounds grow with the pairs, so that a long list is not weighed after every one.
        let wanted =
            (pairs / 16).max(if is_exact { self.settings.jobs } else { self.settings.jobs.div_ceil(2) }).max(1);
        let end = if is_exact { listed.min(pairs + wanted) } else { pairs + wanted };
        let (number, kept) = (self.tries.len(), self.kept());
        let runs = (pairs..end).flat_map(|place| {
            let instance = trial.order[place % listed];
            let is_known = is_exact && self.record.mean(kept, instance).is_some();
            let runs = pair([number, kept], instance, &mut self.random(&format!("try {number}"), place as u64));
            runs.into_iter().filter(move |(version, ..)| *version == number || !is_known)
        });
        self.plan(Purpose::Try, runs)
    }

    /// Counts a round of a try, which is in the record already.
    pub(super) fn count_try(&mut self, trial: &mut Trial, scores: &[(Run, Option<f64>)]) {
        let (number, kept, is_paired) =
            (self.tries.len(), self.kept(), self.repeats_exactly() || self.listed.len() > 1);
        self.staleness += scores.len() as f64;
        for &(run, score) in scores {
            trial.made[usize::from(run.version != number)] += 1;
            if run.version == kept {
                self.staleness = 0.0;
            } else if is_paired {
                let partner =
                    scores.iter().find(|(it, _)| (it.version, it.instance, it.seed) == (kept, run.instance, run.seed));
                let theirs = partner.map_or_else(|| self.record.mean(kept, run.instance), |(_, score)| *score);
                // A failure is a tie here. Whether someone is to blame for it is settled apart.
                trial.differences.observe(run.instance, score.zip(theirs).map_or(0.0, |(ours, theirs)| ours - theirs));
            }
            let Some(score) = score else { continue };
            if run.version == number {
                trial.scores.observe(score);
            }
            match self.modelled(score) {
                _ if is_paired => {}
                score if run.version == number => self.workload.observe_candidate(score),
                score => self.workload.observe_kept(score),
            }
        }
        self.tries[number - 1].cost = (trial.scores.count() > 0).then(|| self.settings.oriented(trial.scores.mean()));
    }

    /// Sets the candidate against another version, as the kept one has been withdrawn.
    pub(super) fn restart_trial(&mut self, trial: &mut Trial) {
        trial.differences = Differences::default();
        trial.order = self.order("try", self.tries.len());
    }

    /// Learns from a try that its runs have decided, and that was thought to `gain` so much.
    pub(super) fn learn(&mut self, trial: &Trial, decision: Decision, gain: f64) {
        if trial.differences.pairs > 0 {
            let means = trial.differences.means();
            self.guess += if decision == Decision::Keep { gain } else { 0.0 };
            self.changes.push(self.sample(trial).estimate());
            self.spreads.push(squares(&means) / (means.count().max(2) - 1) as f64);
        } else if self.workload.candidate.count() > 0 && self.workload.has_level() {
            let (rule, estimate) = (self.rule(trial), self.workload.estimate());
            let climbed = self.workload.end_try(&rule.changes, decision == Decision::Keep);
            self.guess += if self.is_logarithmic() { self.kept_seconds() * climbed.exp_m1() } else { climbed };
            self.changes.push(estimate);
        }
    }
}

fn decided(keeps: bool, reason: Reason, gain: f64) -> Event {
    let decision = if keeps { Decision::Keep } else { Decision::Discard };
    Event::Decided { decision, reason, gain: Some(gain).filter(|gain| gain.is_finite()) }
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
