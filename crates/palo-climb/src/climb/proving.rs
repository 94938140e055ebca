//! A request for a proof: settle it exactly if costs repeat, or else check the list and then test on fresh pairs.

use palo_stats::Moments;
use rand::{RngExt, distr::weighted::WeightedIndex};

use super::{Climb, draw_seed, pair};
use crate::{
    Finding,
    fact::{Event, Purpose},
    proof::{Proof, Test},
};

/// A test goes on for so many pairs although it has passed, to raise its bound and to meet rare failures; or for one
/// in so many runs of the budget, if that is more.
const LEAST_PAIRS: u64 = 20;
/// It also goes on until its bound is this share of the mean gain, but not past half of the unused held-back instances.
const USEFUL_BOUND: f64 = 0.3;
/// The pairs that a clip is chosen from, unless the budget is very small.
const FEWEST_CHECKED: u64 = 4;
/// A version is not given up until so many pairs have differed.
const FEWEST_TO_JUDGE: u64 = 16;
/// The most repeats of the kept version that go to show that its costs repeat exactly, and to meet a rare bad run.
const MOST_REPEATS: u64 = 20;

pub(super) struct Request {
    pub runs: u64,
    pub least_pairs: u64,
    pub made: u64,
    /// The pairs that had differed in earlier requests.
    pub untied: u64,
}

impl Climb {
    pub(super) fn request(&self, runs: Option<u64>) -> Request {
        let (listed, held_back) = (self.listed.len() as u64, (self.settings.instances - self.listed.len()) as u64);
        let usual = 200 + 4 * (listed - 1).min(500) + 2 * held_back.min(1000);
        let proven = self.current_proof().filter(|proof| proof.finding == Some(Finding::Proven));
        let least_pairs = match (runs, proven.and_then(|proof| proof.test.as_ref())) {
            (Some(runs), Some(test)) => test.duel.problems().saturating_add(runs / 2),
            (None, Some(_)) => 0,
            (runs, None) => (runs.unwrap_or(0) / LEAST_PAIRS).clamp(LEAST_PAIRS, 300),
        };
        Request { runs: runs.unwrap_or(usual), least_pairs, made: 0, untied: 0 }
    }

    /// The proof of the kept version, if it is the latest and can go on.
    pub(super) fn current_proof(&self) -> Option<&Proof> {
        self.proofs.last().filter(|proof| proof.version == self.kept() && !proof.is_void)
    }

    pub(super) fn go_on_proving(&self, request: &Request) -> Event {
        let left = request.runs.saturating_sub(request.made);
        match self.current_proof() {
            None => Event::Concluded(Finding::NothingKept),
            Some(proof) if let Some(instance) = self.unchecked_disaster(proof) => match left {
                2.. => self.plan(
                    Purpose::Check,
                    pair([0, proof.version], instance, &mut self.random("disaster", self.runs_planned)),
                ),
                _ => Event::Concluded(Finding::OutOfRuns),
            },
            Some(proof @ Proof { test: Some(test), .. }) => self.go_on_testing(proof, test, request, left),
            Some(_) if !self.held_back.is_empty() && self.held_back_used == self.held_back.len() => {
                Event::Concluded(Finding::OutOfInstances)
            }
            Some(proof) => self.settle(request, left).unwrap_or_else(|| self.check(proof, request, left)),
        }
    }

    /// A listed instance that a won test and its check both missed, and on which a try found the version so far below
    /// anything that the start has scored that its whole gain may be gone.
    pub(super) fn unchecked_disaster(&self, proof: &Proof) -> Option<usize> {
        let test = proof.test.as_ref().filter(|test| test.duel.is_won())?;
        // This is asked after every pair, so it reads only what has been run, which may be little of a long list.
        let lower = |worst: Option<f64>, (at, score): (usize, f64)| {
            if worst.is_none_or(|worst| score < worst) && !self.is_held_back(at) { Some(score) } else { worst }
        };
        let bar = self.record.means(0).fold(None, lower)? - test.gains.mean().max(0.0) * self.listed.len() as f64;
        let disasters = self.record.means(proof.version).filter(|(_, score)| *score < bar);
        disasters.map(|(at, _)| at).find(|at| !self.is_held_back(*at) && !proof.listed.has(*at))
    }

    /// What a version gains on each listed instance, by the record. Where either has no score, that is nothing.
    pub(super) fn recorded_gains(&self, version: usize) -> impl Iterator<Item = (usize, f64)> {
        let gain = move |at: usize| Some(self.record.mean(version, at)? - self.record.mean(0, at)?);
        self.listed.iter().map(move |&instance| (instance, gain(instance).unwrap_or(0.0)))
    }

    /// The next step towards a proof without statistics, if there can be one.
    fn settle(&self, request: &Request, left: u64) -> Option<Event> {
        let kept = self.kept();
        let failed = |version, at: &usize| self.record.cell(version, *at).is_some_and(|cell| cell.failures > 0);
        let is_flaky = self.listed.iter().any(|at| failed(kept, at) && self.record.mean(0, *at).is_some());
        if !self.repeats_exactly() || self.settings.is_seeded || !self.held_back.is_empty() || is_flaky {
            return None;
        }
        let places = self.listed.iter().flat_map(|&instance| [(0, instance), (kept, instance)]);
        let mut wanted: Vec<(usize, usize)> = places.filter(|(it, at)| self.record.cell(*it, *at).is_none()).collect();
        if wanted.is_empty() {
            let mut gains: Vec<(usize, f64)> = self.recorded_gains(kept).collect();
            let scores: Moments = self.listed.iter().filter_map(|instance| self.record.mean(0, *instance)).collect();
            if self.unless_rounding(gains.iter().map(|it| it.1).collect::<Moments>().mean(), &scores) <= 0.0 {
                return Some(Event::Concluded(Finding::NoGain));
            }
            // The repeats go where it gains most, since that is where luck or a change of the machine would show.
            gains.retain(|(_, gain)| *gain > 0.0);
            gains.sort_by(|a, b| b.1.total_cmp(&a.1));
            let needed = self.record.agreements_needed();
            let made = self.current_proof()?.repeats;
            for (side, (version, needed)) in
                [(0, needed), (kept, needed.max(MOST_REPEATS.min(request.runs / 10)))].into_iter().enumerate()
            {
                let instances = gains.iter().cycle().take(needed as usize).skip(made[side] as usize);
                wanted.extend(instances.map(|(instance, _)| (version, *instance)));
            }
        }
        if wanted.is_empty() {
            return Some(Event::Concluded(Finding::Settled));
        }
        let mut random = self.random("settling", self.runs_planned);
        let runs = wanted.iter().take(self.settings.jobs.max(16)).map(|&(it, at)| (it, at, draw_seed(&mut random)));
        (wanted.len() as u64 <= left).then(|| self.plan(Purpose::Settling, runs))
    }

    /// A test draws instances at random and may clip what it finds, so it can miss the one where the kept version is
    /// wrong or far worse. The check runs that instance, and shows what clip is needed.
    fn check(&self, proof: &Proof, request: &Request, left: u64) -> Event {
        let (listed, made) = (self.listed.len() as u64, proof.checked.len() as u64);
        let fewest = if request.runs < 10 * FEWEST_CHECKED { FEWEST_CHECKED / 2 } else { FEWEST_CHECKED };
        let wanted = fewest.max(if 4 * listed <= request.runs { listed } else { request.runs / 8 });
        if made < wanted && left >= 2 {
            let mut order = self.order("check", self.proofs.len());
            // Those that are checked come first, so that the places after them hold the rest.
            order.sort_by_key(|instance| !proof.listed.has(*instance));
            let pairs = (wanted - made).min(left / 2).min(self.settings.jobs.max(made as usize / 8).max(1) as u64);
            let runs = (made..made + pairs).flat_map(|place| {
                let mut random = self.random(&format!("check {}", self.runs_planned), place);
                pair([0, proof.version], order[(place % listed) as usize], &mut random)
            });
            return self.plan(Purpose::Check, runs);
        }
        let means = proof.listed.means();
        let of_part = || (listed > 1 && made >= FEWEST_TO_JUDGE).then(|| (means.mean(), means.standard_error()));
        if self.whole_list_gain(proof).or_else(of_part).is_some_and(|(gain, error)| gain + 2.5 * error < 0.0) {
            return Event::Concluded(Finding::NoGain);
        } else if left < 2 {
            return Event::Concluded(Finding::OutOfRuns);
        }
        self.open_test(proof, request, left)
    }

    /// Fixes the share of δ and the clips, before any of the test's runs.
    fn open_test(&self, proof: &Proof, request: &Request, left: u64) -> Event {
        let listed = self.listed.len() as u64;
        // The shares of δ are 1/2, 1/6, 1/12 and so on, so a late proof needs little more evidence than an early one.
        let risk = self.duels.preview(1.0 / (2 + self.proofs.iter().filter(|it| it.test.is_some()).count()) as f64);
        let unused = self.held_back.len() - self.held_back_used;
        let affordable = (left / 2).min(if unused > 0 { unused as u64 } else { u64::MAX }) / 2;
        let chosen = || proof.choose_clip(risk.nats(), affordable.min(request.least_pairs.max(listed)));
        let clip = self.settings.range.map(|(low, high)| high - low).or_else(chosen);
        // After nothing but ties, the size of a cost is the only scale that there is.
        let clip = clip.or(Some(self.start_cost().0.abs()).filter(|size| *size > 0.0)).unwrap_or(1.0);
        let may_weigh =
            self.held_back.is_empty() && self.settings.range.is_none() && proof.listed.instances() == self.listed.len();
        let own_clips = if may_weigh { proof.own_clips() } else { Vec::new() };
        if !own_clips.is_empty() {
            let clip = own_clips.iter().map(|(_, clip)| *clip).collect::<Moments>().mean();
            return Event::Opened { risk: risk.get(), clip, own_clips, is_bold: false };
        }
        let is_steady = !proof.checked.is_empty() && proof.checked.iter().all(|gain| *gain > 0.7 * clip);
        Event::Opened { risk: risk.get(), clip, own_clips, is_bold: is_steady && affordable < LEAST_PAIRS / 2 }
    }

    /// The mean gain and its standard error, if there is a list and the proof has had a pair on all of it.
    fn whole_list_gain(&self, proof: &Proof) -> Option<(f64, f64)> {
        let listed = Some(self.listed.len()).filter(|listed| *listed > 1 && *listed == proof.listed.instances())?;
        Some((proof.listed.means().mean(), (2.0 * self.record.noise() / listed as f64).sqrt()))
    }

    fn go_on_testing(&self, proof: &Proof, test: &Test, request: &Request, left: u64) -> Event {
        let (problems, is_listed) = (test.duel.problems(), self.held_back.is_empty());
        let unused = &self.held_back[(test.first_held_back + problems as usize).min(self.held_back.len())..];
        let size = |place: u64| if is_listed { Some(1) } else { unused.get(place as usize).map(Vec::len) };
        let mut spent = 0;
        let fits = |place: &u64| size(*place).is_some_and(|size| (spent += 2 * size as u64, spent <= left).1);
        let count = (0..self.settings.jobs.div_ceil(2).max(1) as u64).take_while(fits).count() as u64;

        let has_passed = proof.has_won() && !proof.is_vetoed(is_listed);
        let untied = problems - test.ties - request.untied;
        // A gain that lies in a few instances shows in the whole list long before they are drawn.
        let is_promising = is_listed && self.whole_list_gain(proof).is_some_and(|(gain, error)| gain > 3.0 * error);
        let is_losing = !is_promising && test.gains.mean() + 0.5 * test.gains.standard_error() <= 0.0;
        // Held-back instances that cannot win this test are better saved for a later version.
        let reach = if is_listed { left / 2 } else { unused.len() as u64 };
        let is_hopeless =
            untied >= 2 * FEWEST_TO_JUDGE && test.duel.more_problems().is_some_and(|more| more / 4 > reach);
        // A test that has only just passed says next to nothing of the gain's size.
        let can_spare = request.least_pairs > 0 && (is_listed || unused.len() as u64 > problems);
        let is_vague = || can_spare && test.duel.gain().low < USEFUL_BOUND * test.gains.mean();
        let finding = if has_passed && (problems >= request.least_pairs && !is_vague() || count == 0) {
            Finding::Proven
        } else if is_losing && (untied >= FEWEST_TO_JUDGE || count == 0 && untied > 1) {
            Finding::NoGain
        } else if count == 0 && proof.has_won() {
            Finding::Vetoed
        } else if count == 0 || is_hopeless && !is_promising && !proof.has_won() {
            if !is_listed && (unused.is_empty() || count > 0) { Finding::OutOfInstances } else { Finding::OutOfRuns }
        } else {
            // The draws depend on the candidate, so it cannot have been fitted to them.
            let what = format!("proof {} of {}", self.proofs.len(), self.keys[proof.version]);
            let weights = WeightedIndex::new(test.own_clips.values()).ok();
            let runs = (0..count).flat_map(|place| {
                let mut random = self.random(&what, problems + place);
                let instances = match &weights {
                    Some(weights) => vec![self.listed[random.sample(weights)]],
                    None if is_listed => vec![self.listed[random.random_range(0..self.listed.len())]],
                    None => unused[place as usize].clone(),
                };
                instances.into_iter().flat_map(move |instance| pair([0, proof.version], instance, &mut random))
            });
            return self.plan(Purpose::Proof, runs);
        };
        Event::Concluded(finding)
    }
}
