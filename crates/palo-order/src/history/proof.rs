//! Proving a rule better than the start, by any of three measures that share δ.
//!
//! Time has no bound, and a few long cycles decide its mean, so some hundred cycles cannot prove it. Each measure is a
//! bounded stand-in with a climber of its own, and a rule whose total time is worse than the start's is vetoed.
//!
//! Each cycle is scored before the rules learn from it, so no rule is tested on a cycle that it was fitted to. Each
//! climber has a third of δ, so by the union bound the verdict may quote whichever has a proof.

use std::ops::RangeInclusive;

use palo_core::{Certificate, Climber, Error, Gain, Leap, Method, Population, Settings, Space, Verdict, Watcher};
use palo_job::Climb;
use serde::{Deserialize, Serialize};

use super::{Rule, scoring::Score};

/// The share of a cycle's time beyond which a failure is simply late.
const EARLY: f64 = 0.05;

/// A way to scale the time saved to between −1 and 1.
///
/// `Relative` is not a difference of two scores, so its steps would not add up. That does no harm, since each rule is
/// tested directly against the start, and a certificate has one such step at most.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum BoundedSaving {
    Share,
    EarlyShare,
    Relative,
}

/// The rules under one measure. Figure 1 takes no leaps, so for it each rule is a move from the others.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Rules {
    measure: BoundedSaving,
    has_moves: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Proof {
    climbers: Vec<(Rules, Climber<Rule>)>,
    /// The total time of each of [`Rule::ALL`]: the least for the start, and the most for the others.
    times: [f64; Rule::ALL.len()],
}

impl BoundedSaving {
    /// What taking `to` and not `from` saves, between −1 and 1. It rises with `from` and falls with `to`.
    pub(super) fn saving(self, from: f64, to: f64, total: f64) -> f64 {
        let share = |saved: f64, of: f64| if of > 0.0 { (saved / of).clamp(-1.0, 1.0) } else { 0.0 };
        match self {
            Self::Share => share(from - to, total),
            Self::EarlyShare => share(from, EARLY * total) - share(to, EARLY * total),
            Self::Relative => share(from - to, from.max(to)),
        }
    }

    /// The mean gain over the cycles of one problem.
    ///
    /// Where times are known only within bounds, the lower gain pairs the least time of `from` with the most of `to`.
    /// So the tests that a run never reached cannot help to prove a rule.
    fn gain(self, from: Rule, to: Rule, scores: &[Score]) -> Gain {
        let count = scores.len() as f64;
        let gain = |Score { total, times, .. }: &Score| {
            let (from, to) = (times[from as usize], times[to as usize]);
            let (low, high) = (self.saving(from.least, to.most, *total), self.saving(from.most, to.least, *total));
            Gain::between(low / count, high.max(low) / count).standing_for(from.least - to.most)
        };
        scores.iter().map(gain).fold(Gain::default(), |sum, gain| sum + gain)
    }
}

impl Space for Rules {
    type Element = Rule;

    fn range(&self, _: &Rule, _: &Rule) -> RangeInclusive<f64> {
        -1.0..=1.0
    }

    fn numbering(&self) -> Option<u32> {
        Some(1)
    }

    fn moves(&self, _: &Rule) -> usize {
        if self.has_moves { Rule::ALL.len() } else { 0 }
    }

    fn neighbour(&self, at: &Rule, number: usize) -> Option<Rule> {
        Some(Rule::ALL[number]).filter(|rule| rule != at)
    }

    fn measure_name(&self) -> String {
        let unit = match self.measure {
            BoundedSaving::Share => "as a share of the cycle's time",
            BoundedSaving::EarlyShare => "within the first 5% of the cycle's time, as a share of that",
            BoundedSaving::Relative => "as a share of the slower order's time",
        };
        format!("mean time saved before a first failure, {unit}")
    }
}

impl Proof {
    pub fn new(settings: Settings) -> Result<Self, Error> {
        let has_moves = settings.method() == Method::Figure1;
        let measures = &[BoundedSaving::Share, BoundedSaving::EarlyShare, BoundedSaving::Relative]
            [..if has_moves { 1 } else { 3 }];
        let settings = settings.for_any_of(measures.len());
        let begin = |&measure: &BoundedSaving| {
            let rules = Rules { measure, has_moves };
            let mut climber = Climber::new(&rules, Rule::Start, settings)?;
            // The hold never ends: every rule stays under test against the start, and a verdict settles a copy.
            for (entered, rule) in Rule::LEARNING.into_iter().enumerate().filter(|_| !has_moves) {
                climber.hold();
                // With k rules left to enter, 1/k of the remaining δ gives each about an equal share.
                climber.challenge(&rules, Leap::new(rule, 1.0 / (Rule::LEARNING.len() - entered) as f64))?;
            }
            Ok((rules, climber))
        };
        Ok(Self { climbers: measures.iter().map(begin).collect::<Result<_, Error>>()?, times: Default::default() })
    }

    pub fn set_epsilon(&mut self, epsilon: f64) -> Result<(), Error> {
        self.climbers.iter_mut().try_for_each(|(rules, climber)| climber.set_epsilon(rules, epsilon))
    }

    pub fn epsilon(&self) -> f64 {
        self.climbers.first().map_or(1.0, |(_, climber)| climber.settings().epsilon())
    }

    pub fn time(&self, rule: Rule) -> f64 {
        self.times[rule as usize]
    }

    /// The rules that learn, by their total time.
    pub fn quickest(&self) -> [Rule; Rule::LEARNING.len()] {
        let mut rules = Rule::LEARNING;
        rules.sort_by(|a, b| self.time(*a).total_cmp(&self.time(*b)));
        rules
    }

    /// The quickest of the proven rules. δ covers every test at once, so any of them may be chosen.
    pub fn verdict(&self) -> Result<Verdict<Rule>, Error> {
        let quickest = self.quickest();
        let proven = quickest.iter().find_map(|rule| self.settled_on(*rule).transpose()).transpose()?;
        let (chosen, shown) = proven.as_ref().map_or((0, &self.climbers[0].1), |(place, settled)| (*place, settled));
        let certify = |(place, (rules, climber)): (usize, &(Rules, Climber<Rule>))| {
            if place == chosen { shown } else { climber }.certificate(rules)
        };
        let certificate =
            Certificate::any_of(self.climbers.iter().enumerate().map(certify)).about(Population::History, None);
        let best_guess = if self.time(quickest[0]) <= self.time(Rule::Start) { quickest[0] } else { Rule::Start };
        let estimates = self.climbers.iter().filter_map(|(_, climber)| climber.more_problems(&best_guess));
        Ok(Verdict {
            outcome: certificate.outcome(),
            result: *certificate.result(),
            best_guess,
            more_problems: estimates.min().filter(|_| certificate.steps.is_empty()),
            problems_used: shown.problems_used(),
            evaluations: self.climbers.iter().map(|(_, climber)| climber.evaluations()).sum(),
            certificate,
            trace: shown.trace(),
        })
    }

    /// The first climber that proves `rule`, by its place, as it would be if it took that step.
    fn settled_on(&self, rule: Rule) -> Result<Option<(usize, Climber<Rule>)>, Error> {
        for (place, (rules, climber)) in self.climbers.iter().enumerate().filter(|(_, (rules, _))| !rules.has_moves) {
            let mut settled = climber.clone();
            settled.settle_on(rules, &rule)?;
            // A test stays passed, but a rule may have lost since all that it had gained.
            if *settled.current() == rule && settled.certificate(rules).gain.estimate.is_some_and(|gain| gain > 0.0) {
                return Ok(Some((place, settled)));
            }
        }
        Ok(None)
    }
}

impl Climb for Proof {
    /// A cycle, or a group of them.
    type Problem = Vec<Score>;

    fn observe(&mut self, scores: Vec<Score>) -> Result<(), Error> {
        for (score, rule) in scores.iter().flat_map(|score| Rule::ALL.map(|rule| (score.times[rule as usize], rule))) {
            self.times[rule as usize] += if rule == Rule::Start { score.least } else { score.most };
        }
        for (rules, climber) in &mut self.climbers {
            let gain = |from: &Rule, to: &Rule| rules.measure.gain(*from, *to, &scores);
            let report = climber.ask().report(gain, |moves, gains| {
                moves.live().for_each(|number| gains.add(number..number + 1, gain(moves.at(), &Rule::ALL[number])));
            });
            climber.tell(rules, report)?;
        }
        Ok(())
    }

    /// A history is never shuffled.
    fn sample(&mut self, problems: Vec<Vec<Score>>, _: u64, _: &mut impl Watcher) -> Result<(), Error> {
        problems.into_iter().try_for_each(|scores| self.observe(scores))
    }

    /// The order for the next cycle needs the latest ones, so even a stream is read to its end.
    fn is_done(&self) -> bool {
        false
    }

    fn problems(&self) -> u64 {
        self.climbers.first().map_or(0, |(_, climber)| climber.problems_used())
    }
}
