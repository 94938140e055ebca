//! Spending a budget of runs on the candidates that may be best.
//!
//! It goes in rounds. A round's participants all run one problem, in random order, so a machine that drifts misleads no
//! test. As in successive halving (Karnin, Koren and Somekh 2013), their number falls as the rounds go on; here it also
//! follows how many may still be best, and one that was left out can come back.

use std::collections::{BTreeMap, HashMap};

use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;

use super::{
    estimates::{Estimates, ranked},
    pairwise::PairwiseTests,
    ranking::{Exact, Ranking},
    scores::{Scores, Terms},
};
use crate::{
    Error,
    compare::{
        pair::check_range,
        repeats::{FINE_REPEATS, is_mark},
    },
};

/// Round n has between these shares of the budget, divided by n, as its participants.
const ENTRANTS: [f64; 2] = [0.08, 0.2];
/// The standard errors within which a candidate may still be best, at first. It narrows as the budget is spent.
const DOUBT: f64 = 2.0;
/// The repeats that must agree, of costs that may be marks.
const MARK_REPEATS: usize = 30;
/// A list of marks this long is a sample. On any fixed list, candidates that all guess would show an exact gain.
const SAMPLE: usize = 30;

/// What a [`Contest`] may run.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// How many candidates there are. The first is the one to beat.
    pub candidates: usize,
    /// How many instances there are, or 0 if runs differ only by seed or by chance.
    pub instances: usize,
    /// For each instance, any number that it shares with those of its group. A group is one problem.
    pub groups: Option<Vec<usize>>,
    /// Whether each instance is run once at most, as a claim about others like them needs.
    pub is_single_pass: bool,
    /// Whether nothing but the instance is meant to change a score.
    pub may_be_exact: bool,
    /// The most runs in all.
    pub budget: u64,
    /// The rounds that every candidate runs.
    pub fewest_rounds: u64,
    /// The most rounds.
    pub most_rounds: Option<u64>,
}

/// A run that a [`Contest`] wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trial {
    /// Its number. The same plan, terms and scores always give the same trial the same number.
    pub id: u64,
    /// What to run.
    pub candidate: usize,
    /// The instance, counted from 0.
    pub instance: usize,
    /// A seed for the program, below 2³¹. It is the same for a round's runs on one instance.
    pub seed: u64,
}

/// Finds the best of many candidates from few runs, and proves it against the first.
///
/// ```
/// use palo_tune::{Choice, Contest, Plan, Terms};
///
/// let accuracies = [50, 55, 90, 40, 60];
/// let plan = Plan { candidates: 5, instances: 1000, is_single_pass: true, budget: 400, ..Plan::default() };
/// let mut contest = Contest::new(plan, Terms { maximise: true, ..Terms::default() })?;
/// while let Some(trial) = contest.ask() {
///     let is_right = trial.instance % 100 < accuracies[trial.candidate];
///     contest.tell(trial.id, f64::from(is_right))?;
/// }
/// let ranking = contest.ranking();
/// assert_eq!((ranking.outcome, ranking.result()), (Choice::Improved, 2));
/// # Ok::<(), palo_tune::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Contest {
    plan: Plan,
    terms: Terms,
    rng: Pcg64,
    /// The instances of each problem, in the order of the first pass. Later rounds draw from them at random.
    problems: Vec<Vec<usize>>,
    scores: Scores,
    estimates: Estimates,
    tests: PairwiseTests,

    /// The round in progress: its problem, the trials not yet given out, those awaited, and the scores told.
    problem: usize,
    waiting: Vec<Trial>,
    awaited: HashMap<u64, usize>,
    told: BTreeMap<u64, (usize, f64)>,
    issued: u64,

    has_varied: bool,
    has_only_marks: bool,
    /// Whether every score has been a mark or a share, or lies in a known range.
    seems_bounded: bool,
}

impl Contest {
    /// Refuses a budget that cannot run every candidate once.
    pub fn new(plan: Plan, terms: Terms) -> Result<Self, Error> {
        let (tests, mut rng) = (PairwiseTests::new(plan.candidates, terms)?, Pcg64::seed_from_u64(terms.seed));
        if plan.groups.as_ref().is_some_and(|groups| groups.len() != plan.instances || groups.is_empty()) {
            return Err(Error::Setting("each instance needs one group".into()));
        }
        let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for instance in 0..plan.instances.max(1) {
            groups.entry(plan.groups.as_ref().map_or(instance, |groups| groups[instance])).or_default().push(instance);
        }
        let mut problems: Vec<Vec<usize>> = groups.into_values().collect();
        problems.shuffle(&mut rng);
        let needed = (plan.candidates * problems[0].len()) as u64 * plan.fewest_rounds.max(1);
        if plan.budget < needed {
            let Plan { candidates, budget, .. } = plan;
            return Err(Error::Setting(format!("{candidates} candidates need at least {needed} runs, not {budget}")));
        }
        let (problem, waiting, awaited, told, issued, has_varied) = Default::default();
        let mut contest = Self {
            scores: Scores { columns: vec![Vec::new(); plan.candidates], sizes: Vec::new() },
            estimates: Estimates::new(plan.candidates),
            has_only_marks: true,
            seems_bounded: true,
            plan,
            terms,
            rng,
            problems,
            tests,
            problem,
            waiting,
            awaited,
            told,
            issued,
            has_varied,
        };
        contest.begin_round();
        Ok(contest)
    }

    /// The next run. There is none while a round's last runs are awaited, or once it [is over](Self::is_over).
    pub fn ask(&mut self) -> Option<Trial> {
        let trial = self.waiting.pop()?;
        self.awaited.insert(trial.id, trial.candidate);
        Some(trial)
    }

    /// Takes a run's score, in any order. One that is refused changes nothing, and is still awaited.
    pub fn tell(&mut self, id: u64, score: f64) -> Result<(), Error> {
        let candidate = *self.awaited.get(&id).ok_or(Error::BadResult(id))?;
        check_range(score, self.terms.range)?;
        self.awaited.remove(&id);
        self.told.insert(id, (candidate, score));
        self.has_only_marks &= is_mark(score, self.terms.maximise);
        let is_share = self.terms.maximise && (0.0..=1.0).contains(&score);
        self.seems_bounded &= is_share || self.has_only_marks || self.terms.range.is_some();
        if self.is_over() {
            self.end_round();
            self.begin_round();
        }
        Ok(())
    }

    /// Whether it wants no more runs: the budget or the problems are spent, or all is proven.
    pub fn is_over(&self) -> bool {
        self.waiting.is_empty() && self.awaited.is_empty()
    }

    /// The rounds that are complete.
    pub fn rounds(&self) -> usize {
        self.scores.sizes.len()
    }

    /// Whether some runs were repeats, and each of those scored exactly what it had before.
    pub fn repeats_exactly(&self) -> bool {
        !self.has_varied && self.rounds() > self.problems.len()
    }

    /// What the complete rounds show. It may be asked for at any time, and as often as wanted.
    pub fn ranking(&self) -> Ranking {
        let (exact, mut tests) = (self.exact(), self.tests.clone());
        let mut order = ranked(self.estimates.all().iter().map(|estimate| estimate.mean));
        tests.correct_leader(&mut order, &self.scores);
        // Exact candidates keep their places in the order, and are sorted among them by their means over the list.
        let mean = |&candidate: &usize| self.scores.mean(exact.problems, |it| self.scores.get(candidate, it)).0;
        let sorted =
            ranked(exact.candidates.iter().map(|candidate| self.terms.sign() * mean(candidate).unwrap_or(0.0)));
        let places = order.iter_mut().filter(|candidate| exact.candidates.contains(candidate));
        places.zip(sorted).for_each(|(place, best)| *place = exact.candidates[best]);
        Ranking::new(&order, &self.scores, &exact, &mut tests, &self.terms)
    }

    fn seems_exact(&self) -> bool {
        self.plan.may_be_exact && !self.has_varied
    }

    fn repeats_needed(&self) -> usize {
        if self.has_only_marks { MARK_REPEATS } else { FINE_REPEATS as usize }
    }

    fn has_run_all(&self, candidate: usize, rounds: usize) -> bool {
        (0..rounds).all(|round| self.scores.get(candidate, round).is_some())
    }

    fn exact(&self) -> Exact {
        let (problems, repeats) = (self.problems.len(), self.repeats_needed());
        let is_exact = |candidate: &usize| self.seems_exact() && self.has_run_all(*candidate, problems + repeats);
        Exact { candidates: (0..self.plan.candidates).filter(is_exact).collect(), problems }
    }

    /// The most rounds that could tell anything new.
    fn most_rounds(&self) -> usize {
        let (problems, is_sample) = (self.problems.len(), self.has_only_marks && self.problems.len() >= SAMPLE);
        let useful = match self.seems_exact() {
            _ if self.plan.is_single_pass || self.plan.groups.is_some() => problems,
            true if is_sample => problems,
            true => (problems + self.repeats_needed()).max(self.plan.fewest_rounds as usize),
            false => usize::MAX,
        };
        self.plan.most_rounds.map_or(useful, |most| useful.min(most as usize))
    }

    fn begin_round(&mut self) {
        let round = self.rounds();
        if round >= self.most_rounds() {
            return;
        }
        self.problem = if round < self.problems.len() { round } else { self.rng.random_range(0..self.problems.len()) };
        let instances = self.problems[self.problem].clone();
        let mut participants = self.participants();
        participants.truncate(((self.plan.budget - self.issued) / instances.len() as u64) as usize);
        for instance in instances.into_iter().filter(|_| participants.len() > 1).collect::<Vec<_>>() {
            let seed = self.rng.random_range(1..1 << 31);
            participants.shuffle(&mut self.rng);
            let trials =
                participants.iter().zip(self.issued..).map(|(&candidate, id)| Trial { id, candidate, instance, seed });
            self.waiting.extend(trials);
            self.issued += participants.len() as u64;
        }
        self.waiting.reverse();
    }

    fn end_round(&mut self) {
        let (round, size) = (self.rounds(), self.problems[self.problem].len());
        let mut totals: BTreeMap<usize, f64> = BTreeMap::new();
        for (candidate, score) in std::mem::take(&mut self.told).into_values() {
            *totals.entry(candidate).or_default() += score;
        }
        let mut gains = Vec::new();
        for (candidate, mean) in totals.into_iter().map(|(candidate, total)| (candidate, total / size as f64)) {
            self.has_varied |= self.scores.get(candidate, self.problem).is_some_and(|earlier| earlier != mean);
            self.scores.columns[candidate].resize(round, f64::NAN);
            self.scores.columns[candidate].push(mean);
            gains.push((candidate, self.terms.sign() * mean));
        }
        self.scores.sizes.push(size);
        self.estimates.observe(&gains);
    }

    /// Those who run the next round, the most wanted first.
    fn participants(&mut self) -> Vec<usize> {
        let (round, candidates, problems) = (self.rounds(), self.plan.candidates, self.problems.len());
        let size = self.plan.instances.max(1) as f64 / problems as f64;
        let [budget, left] = [self.plan.budget, self.plan.budget - self.issued].map(|runs| runs as f64 / size);

        let estimates = self.estimates.all();
        let mut by_mean = ranked(estimates.iter().map(|estimate| estimate.mean));
        self.tests.correct_leader(&mut by_mean, &self.scores);
        let leader = by_mean[0];
        let doubt = DOUBT * (left / budget).sqrt();
        let hope = |candidate: usize| estimates[candidate].mean + doubt * estimates[candidate].error;
        let order = ranked((0..candidates).map(|it| if it == leader { f64::INFINITY } else { hope(it) }));
        // A short list is one of benchmarks, any of which may rule the total, so everyone runs them all.
        let is_survey = round < problems && (3 * candidates * problems) as f64 <= budget;
        if is_survey || round < self.plan.fewest_rounds.max(2) as usize {
            return order;
        }
        if self.seems_exact() && round >= problems {
            let repeating: Vec<usize> = order.iter().copied().filter(|it| self.has_run_all(*it, round)).collect();
            if repeating.contains(&0) && repeating.contains(&leader) {
                return repeating;
            }
        }

        let bar = estimates[leader].mean - doubt * estimates[leader].error;
        let contenders = order.iter().filter(|candidate| hope(**candidate) >= bar).count();
        let [fewest, most] = ENTRANTS.map(|share| (share * budget / (round + 1) as f64) as usize);
        let to_spend_all = (left / (self.most_rounds() - round) as f64) as usize;
        let wanted = contenders.min(most).max(fewest).max(to_spend_all).max(2);

        // One that has lost every round is soon proven worse, which is worth a third of the budget at most.
        let rounds_to_prove = 2.0 * (candidates as f64 / self.terms.delta.sqrt()).log2() + 4.0;
        let proves_losers = 3.0 * rounds_to_prove * candidates as f64 <= budget;

        // Any one instance may rule a mean of unbounded costs, so the first stays beside the leader for the whole list.
        let checks_list = round < problems && !self.seems_bounded && leader != 0;

        let (mut participants, mut losers) = (if checks_list { vec![leader, 0] } else { vec![leader] }, Vec::new());
        for candidate in order.into_iter().skip(1).filter(|candidate| !checks_list || *candidate != 0) {
            let may_stay = proves_losers && self.scores.get(candidate, round - 1).is_some();
            if candidate != 0 && participants.len() >= wanted && !may_stay {
                continue;
            }
            let pairwise = self.tests.between(leader, candidate, &self.scores);
            if pairwise.is_won() {
                continue;
            } else if candidate == 0 && pairwise.duel.more_problems().is_some_and(|more| (more as f64) < left / 2.0) {
                // The first stays for the leader's proof, while that is in reach.
                participants.insert(1, 0);
            } else if participants.len() < wanted {
                participants.push(candidate);
            } else if may_stay && pairwise.is_one_sided() {
                losers.push(candidate);
            }
        }
        participants.extend(losers);
        participants
    }
}
