//! One version against the start: the check on the listed instances, the test on fresh pairs, and what may veto it.
//!
//! The version, its clips and its share of δ are fixed before the test's first run, and the test counts only its own
//! runs. So however the version came to be kept, and however lucky its earlier runs were, the test is valid.

use std::collections::BTreeMap;

use palo_core::{Duel, Gain};
use palo_stats::Moments;

use crate::{Error, Finding, keeping::Differences};

/// Once a clip has hidden a loss, the unclipped gains must be this many standard errors above 0.
const CLEARANCE: f64 = 1.5;
/// Clips to choose from, widest first: a quantile of the sizes of the check's gains, plus so many of their standard
/// deviations.
const CLIPS: [(f64, f64); 5] = [(1.0, 2.0), (1.0, 0.5), (0.9, 0.0), (0.75, 0.0), (0.5, 0.0)];

/// Gains are uneven if the largest is this many times their mean size.
const UNEVEN: f64 = 4.0;

#[derive(Default)]
pub(crate) struct Proof {
    pub version: usize,
    /// The gains of the check's pairs.
    pub checked: Vec<f64>,
    /// Those of every pair on a listed instance.
    pub listed: Differences,
    /// The scores of the start and of the version, in the pairs of the test and in those of the check.
    pub scores: [Moments; 2],
    pub checked_scores: [Moments; 2],
    /// The runs of each that failed, in the check or the test.
    pub failures: [u64; 2],
    /// The runs of each that were made again, to see that costs repeat exactly.
    pub repeats: [u64; 2],
    pub test: Option<Test>,
    pub finding: Option<Finding>,
    pub is_void: bool,
    /// How many tries there had been when it was last concluded.
    pub after_tries: usize,
}

pub(crate) struct Test {
    pub duel: Duel<usize>,
    pub clip: f64,
    /// An instance with a clip of its own is drawn in proportion to it, and its gain is weighed by the inverse. So what
    /// is tested is still the mean clipped gain, with each instance counting equally.
    pub own_clips: BTreeMap<usize, f64>,
    /// The first of the held-back groups that are its own.
    pub first_held_back: usize,
    /// Each problem's gain, weighed but not clipped.
    pub gains: Moments,
    pub ties: u64,
    pub has_hidden_loss: bool,
}

/// The scores of the start and of the version on one instance. A run that failed has none.
pub(crate) type Pair = (usize, [Option<f64>; 2]);

impl Proof {
    pub fn count_check(&mut self, (instance, scores): Pair) {
        self.count_failures(scores);
        let gain = scores[0].zip(scores[1]).map_or(0.0, |(start, new)| new - start);
        if let [Some(start), Some(new)] = scores {
            self.checked_scores[0].observe(start);
            self.checked_scores[1].observe(new);
        }
        self.checked.push(gain);
        self.listed.observe(instance, gain);
    }

    fn count_failures(&mut self, scores: [Option<f64>; 2]) {
        self.failures.iter_mut().zip(scores).for_each(|(failures, score)| *failures += u64::from(score.is_none()));
    }

    /// Counts one problem: a pair on a listed instance, or the pairs of a held-back group.
    pub fn count(&mut self, pairs: &[Pair], is_listed: bool) -> Result<(), Error> {
        pairs.iter().for_each(|(_, scores)| self.count_failures(*scores));
        let test = self.test.as_mut().ok_or(Error::Setting("a proof has pairs before it is opened".into()))?;
        let mut total = 0.0;
        for &(instance, scores) in pairs {
            let clip = test.own_clips.get(&instance).copied().unwrap_or(test.clip);
            let gain = match scores {
                [Some(start), Some(new)] => {
                    self.scores[0].observe(start);
                    self.scores[1].observe(new);
                    new - start
                }
                [Some(_), None] => -clip,
                [None, _] => 0.0,
            };
            total += gain * (test.clip / clip);
            if is_listed {
                self.listed.observe(instance, gain);
            }
        }
        let gain = total / pairs.len() as f64;
        test.gains.observe(gain);
        test.ties += u64::from(gain == 0.0);
        test.has_hidden_loss |= gain < -test.clip;
        // Groups count equally in the test, so the total over their rows must not be worse either.
        Ok(test.duel.observe(Gain::exact(gain.clamp(-test.clip, test.clip)).standing_for(total))?)
    }

    /// The widest clip with which gains like the check's should win `nats` in about `pairs`, or else the quickest. The
    /// wider it is, the closer the claim is to the plain mean. There is none if every pair was a tie.
    pub fn choose_clip(&self, nats: f64, pairs: u64) -> Option<f64> {
        let mut sizes: Vec<f64> = self.checked.iter().map(|gain| gain.abs()).filter(|size| *size > 0.0).collect();
        sizes.sort_by(f64::total_cmp);
        let last = sizes.len().checked_sub(1)?;
        let gains: Moments = self.checked.iter().copied().collect();
        let deviation = gains.mean_square_about(gains.mean()).sqrt();
        let options = CLIPS.map(|(quantile, deviations)| {
            let clip = sizes[(quantile * last as f64).round() as usize] + deviations * deviation;
            let clipped: Moments = self.checked.iter().map(|gain| gain.clamp(-clip, clip)).collect();
            (clip, clipped.values_to_win(nats, 0.0, clipped.mean(), clip).unwrap_or(u64::MAX))
        });
        let fewest = options.iter().map(|(_, needed)| *needed).min()?;
        options.into_iter().find(|(_, needed)| *needed <= pairs.max(fewest.saturating_add(fewest / 10))).map(|it| it.0)
    }

    /// A clip for each checked instance, if the gains are uneven. One clip for all would then make most pairs worthless.
    pub fn own_clips(&self) -> Vec<(usize, f64)> {
        let sizes = || self.listed.each().map(|(instance, gain)| (instance, gain.abs()));
        let usual = sizes().map(|(_, size)| size).collect::<Moments>().mean();
        let is_uneven = sizes().any(|(_, size)| size > UNEVEN * usual);
        sizes().filter(|_| is_uneven).map(|(instance, size)| (instance, 1.2 * size + 0.5 * usual)).collect()
    }

    /// Whether its test has passed, though something may veto it.
    pub fn has_won(&self) -> bool {
        self.test.as_ref().is_some_and(|test| test.duel.is_won())
    }

    /// Whether what the user really pays speaks against it. A veto only withholds a claim, so it costs no δ.
    pub fn is_vetoed(&self, speaks_of_list: bool) -> bool {
        let Some(test) = &self.test else { return false };
        let has_hidden_loss = test.has_hidden_loss || self.checked.iter().any(|gain| *gain < -test.clip);
        let mut pooled = test.gains;
        // Listed instances are like the held-back ones, so a loss that the check met counts against those too.
        self.checked.iter().filter(|_| !speaks_of_list).for_each(|gain| pooled.observe(*gain));
        has_hidden_loss && [test.gains, pooled].iter().any(|it| it.mean() <= CLEARANCE * it.standard_error())
            || speaks_of_list && self.listed.means().mean() <= 0.0
            || self.failures[1] > self.failures[0]
    }
}
