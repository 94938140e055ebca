//! The planner's stages, which note each thing that they decide as a fact.

use std::collections::VecDeque;

use palo_stats::{Budget, Moments, Risk};
use rand::{
    RngExt, SeedableRng,
    distr::Distribution,
    seq::{IndexedRandom, SliceRandom},
};
use rand_pcg::Pcg64;

use super::{
    design::Baseline,
    history::{History, MOST_RECHECKS, Trap},
    pacing::{FEWEST_PAIRS, STAKE},
    proof::{Proof, finished_cost, hangs, sighting},
    search::{GROUP, Guess, Problem, Search},
    stored::{Ending, Measured, Settings},
};
use crate::{
    Configuration, Limit, Outputs, Space,
    tuner::{BatchPlan, Clips, Fact, Forecast, InstanceChoice, ProofEnding, Purpose},
};

pub(super) struct Planner<'a> {
    space: &'a Space,
    pub settings: Settings,
    pub search: Search,
    rng: Pcg64,
    pub risk: Budget,
    /// Whether the exit code, and the output, are compared with the default's.
    compared: [bool; 2],
    training: Vec<usize>,
    pub unseen: Vec<usize>,
    batches: VecDeque<(BatchPlan<Configuration>, Vec<Option<Measured>>)>,
    pub stage: Stage,
    pub planned_runs: u64,
    turns: usize,
    proofs: usize,
    pub seconds: Moments,
    pub default_seconds: Moments,
    default_timeouts: usize,
    pub baseline: Baseline,
    pub history: History,
    pub reserves: VecDeque<(u64, f64)>,
    unexplained: Option<(Problem, Configuration)>,
    pub has_rejected: bool,
    has_met_hangs: bool,
    has_new_data: bool,
    pub facts: Vec<Fact<Configuration>>,
}

pub(super) enum Stage {
    Opening,
    Searching,
    Closing,
    Rechecking { guess: Guess, hangs: usize },
    Proving(Box<Proof>),
    Done,
}

impl<'a> Planner<'a> {
    pub fn new(space: &'a Space, settings: Settings) -> Result<Self, String> {
        let mut rng = Pcg64::seed_from_u64(settings.seed);
        let mut training: Vec<usize> = (0..settings.instances).collect();
        training.shuffle(&mut rng);
        let unseen = training.split_off(settings.instances - settings.held_back);
        let mut planner = Self {
            space,
            search: Search::new(space, !settings.seed),
            rng,
            risk: Budget::new(Risk::new(settings.delta).map_err(|cause| cause.to_string())?),
            compared: [settings.outputs != Outputs::MayDiffer; 2],
            settings,
            training,
            facts: vec![Fact::HeldBack(unseen.clone())],
            unseen,
            batches: VecDeque::new(),
            stage: Stage::Opening,
            planned_runs: 0,
            turns: 0,
            proofs: 0,
            seconds: Moments::default(),
            default_seconds: Moments::default(),
            default_timeouts: 0,
            baseline: Baseline::new(),
            history: History::default(),
            reserves: VecDeque::new(),
            unexplained: None,
            has_rejected: false,
            has_met_hangs: false,
            has_new_data: false,
        };
        planner.plan();
        Ok(planner)
    }

    /// The runs that have no result yet, each with the text that the journal hashed.
    pub fn awaited(&self) -> impl Iterator<Item = (u64, String)> + use<> {
        let mut runs = Vec::new();
        for (plan, results) in &self.batches {
            let open = (plan.first_id..).zip(&plan.configurations).zip(results).filter(|(_, result)| result.is_none());
            runs.extend(open.map(|((id, run), _)| (id, format!("{:?} {} {}", run.0, plan.instance, plan.seed))));
        }
        runs.into_iter()
    }

    pub fn tell(&mut self, id: u64, measured: Measured) {
        self.facts.push(Fact::Ran { id, measured: measured.converted() });
        if let Some((plan, results)) = self.batches.iter_mut().rfind(|(plan, _)| plan.first_id <= id) {
            results[(id - plan.first_id) as usize] = Some(measured);
        }
        while let Some((plan, results)) = self.batches.pop_front_if(|(_, results)| results.iter().all(Option::is_some))
        {
            let mut results: Vec<Measured> = results.into_iter().flatten().collect();
            if let (Purpose::Search { patience, .. }, Some(slack)) = (plan.purpose, self.settings.timing_slack) {
                let cutoff = patience * results[0].seconds + slack;
                let cut = Measured { ending: Ending::TimedOut, seconds: cutoff, answer: None, size: None };
                results.iter_mut().filter(|run| run.seconds > cutoff).for_each(|run| *run = cut.clone());
            }
            self.count(&plan, results);
            self.plan();
        }
    }

    fn plan(&mut self) {
        loop {
            let is_idle = self.batches.is_empty();
            match self.stage {
                Stage::Opening if is_idle => {
                    let is_repeated = self.settings.outputs != Outputs::MayDiffer;
                    let repeats = if is_repeated { self.runs_left().min(3.0) as usize } else { 1 };
                    let Some(&instance) = self.training.get(self.default_timeouts) else { return };
                    let others = vec![self.space.default().clone(); repeats.saturating_sub(1)];
                    self.push(Purpose::Opening, instance, None, others);
                }
                Stage::Searching if self.batches.len() < self.lookahead() => match self.plan_search() {
                    true => {}
                    false => return,
                },
                Stage::Closing if is_idle => self.choose_candidate(),
                Stage::Rechecking { .. } if is_idle => self.begin_proof(),
                Stage::Proving(_) if self.batches.len() < 2 * self.lookahead() => match self.plan_pair() {
                    true => {}
                    false if is_idle => self.end_proof(),
                    false => return,
                },
                _ => return,
            }
        }
    }

    fn plan_search(&mut self) -> bool {
        self.refit();
        let room = self.runs_left() - self.reserve();
        let size = room.min(self.total_runs() / 12.0).clamp(4.0, GROUP as f64).min(room) as usize;
        let asking = if size < 4 && self.runs_left() >= 6.0 * GROUP as f64 { GROUP } else { size };
        let (space, history, search) = (self.space, &self.history, &mut self.search);
        let may_run = |option: &Configuration| option != space.default() && history.may_run(option);
        let suspects =
            |(problem, failed)| (problem, search.suspects(space, &failed, asking.saturating_sub(1), &may_run));
        let (asked, rivals) = match self.unexplained.take().map(suspects).filter(|(_, suspects)| suspects.len() > 1) {
            Some((problem, suspects)) => {
                (Some((problem.instance, Some(problem.seed), InstanceChoice::Inquiry)), suspects)
            }
            None => (None, search.propose(space, size.saturating_sub(1), &may_run)),
        };
        if !rivals.is_empty() {
            let (instance, seed, choice) = asked.unwrap_or_else(|| self.next_problem());
            self.note_guess(&self.search.outlook());
            self.push(Purpose::Search { patience: self.patience(), choice }, instance, seed, rivals);
        } else if size > 1 && !self.batches.is_empty() {
            return false;
        } else {
            self.stage = Stage::Closing;
        }
        true
    }

    fn next_problem(&mut self) -> (usize, Option<u64>, InstanceChoice) {
        if self.search.knows_hazards()
            && self.rng.random_bool(0.1)
            && let Some(trap) = self.history.worst_traps(MOST_RECHECKS).choose(&mut self.rng)
        {
            return (trap.instance, Some(trap.seed), InstanceChoice::Return);
        }
        if self.search.instances_differ()
            && self.settings.seconds.is_none()
            && self.rng.random_bool(0.35)
            && let Some(instance) = self.history.costly_instance(&mut self.rng)
        {
            return (instance, None, InstanceChoice::Return);
        }
        self.turns += 1;
        (self.training[(self.turns - 1) % self.training.len()], None, InstanceChoice::InTurn)
    }

    fn push(&mut self, purpose: Purpose, instance: usize, seed: Option<u64>, rivals: Vec<Configuration>) {
        let (first_id, seed) = (self.planned_runs, seed.unwrap_or(self.rng.random_range(1..1 << 31)));
        rivals.iter().for_each(|rival| self.history.note_planned(rival));
        let configurations: Vec<_> = [self.space.default().clone()].into_iter().chain(rivals).collect();
        self.planned_runs += configurations.len() as u64;
        let results = vec![None; configurations.len()];
        let plan = BatchPlan { first_id, purpose, instance, seed, configurations };
        self.facts.push(Fact::Planned(plan.clone()));
        self.batches.push_back((plan, results));
    }

    fn refit(&mut self) {
        if std::mem::take(&mut self.has_new_data) {
            self.search.update(self.space);
        }
    }

    fn patience(&self) -> f64 {
        self.search.log_noise().map_or(5.0, |noise| (5.0 * noise).exp().clamp(4.0, 50.0))
    }

    fn lookahead(&self) -> usize {
        let usual = (self.total_runs() / 60.0).clamp(2.0, 4.0) as usize;
        let for_jobs = if self.settings.jobs > 4 { self.settings.jobs.min(self.total_runs() as usize / 24) } else { 0 };
        usual.max(for_jobs)
    }

    fn note_guess(&mut self, guess: &Guess) {
        let forecast = Forecast::new(guess.gain, guess.noise, 0.0, guess.is_relative);
        let costs: Moments = self.baseline.values().map(Moments::mean).collect();
        self.facts.push(Fact::Guessed { configuration: guess.configuration.clone(), forecast, default: costs.mean() });
    }

    fn end(&mut self, result: Option<Configuration>) {
        self.facts.push(Fact::Ended { result, runs: self.settings.runs, seconds: self.settings.seconds });
        self.stage = Stage::Done;
    }

    fn choose_candidate(&mut self) {
        self.refit();
        let guess = self.search.conclude(self.space, &self.history.banned, self.has_rejected);
        self.note_guess(&guess);
        let is_worth_it =
            guess.configuration != *self.space.default() && self.design(&guess).expected_gain > self.settings.epsilon;
        if !is_worth_it || self.pairs_left() < FEWEST_PAIRS {
            return self.end(None);
        }
        self.facts.push(Fact::Chosen { whole_list: false });
        for trap in self.history.worst_traps(MOST_RECHECKS.min((self.runs_left() / 8.0) as usize)) {
            self.push(Purpose::Check, trap.instance, Some(trap.seed), vec![guess.configuration.clone()]);
        }
        self.stage = Stage::Rechecking { guess, hangs: 0 };
    }

    fn begin_proof(&mut self) {
        let Stage::Rechecking { guess, hangs } = std::mem::replace(&mut self.stage, Stage::Searching) else { return };
        let has_hung = hangs > self.history.default_hangs.len();
        if has_hung || self.history.banned.contains(&guess.configuration) {
            return self.drop_candidate(guess.configuration, has_hung);
        }
        let (design, least) = (self.design(&guess), self.least_pairs() as u64);
        // The proof had a climber of its own, which kept a twentieth of the stake back.
        let risk = Budget::new(self.risk.take(STAKE)).take(1.0);
        self.facts.push(Fact::Opened {
            candidate: guess.configuration.clone(),
            risk: risk.get(),
            clips: Clips {
                is_plain: design.is_plain,
                own: design.own.clone(),
                common: design.common,
                ..Clips::default()
            },
            patience: self.patience(),
        });
        self.proofs += 1;
        let proof = Proof::new(guess.configuration, design, least, risk, self.settings.instances);
        self.stage = proof.map_or(Stage::Done, |proof| Stage::Proving(Box::new(proof)));
    }

    fn drop_candidate(&mut self, configuration: Configuration, has_hung: bool) {
        if has_hung {
            self.search.shun_hazards();
        }
        self.history.banned.insert(configuration.clone());
        self.facts.push(Fact::Dropped { configuration, has_hung });
    }

    fn plan_pair(&mut self) -> bool {
        let (left, is_early) = (self.pairs_left(), self.runs_left() >= self.total_runs() / 5.0);
        let Stage::Proving(proof) = &self.stage else { return false };
        if left < 1.0
            || proof.is_lost(!self.history.default_hangs.is_empty())
            || is_early && proof.is_out_of_reach(left)
            || proof.pairs() + self.batches.len() as u64 >= proof.least_pairs && proof.has_passed()
        {
            return false;
        }
        let instance = self.unseen.pop().unwrap_or_else(|| proof.instances.sample(&mut self.rng));
        let (candidate, candidate_first) = (proof.candidate.clone(), self.rng.random());
        self.push(Purpose::Proof { number: self.proofs - 1, candidate_first }, instance, None, vec![candidate]);
        true
    }

    fn end_proof(&mut self) {
        let Stage::Proving(proof) = std::mem::replace(&mut self.stage, Stage::Searching) else { return };
        let is_won = proof.has_passed() && (2 * proof.pairs() >= proof.least_pairs || !self.has_met_hangs);
        let how = if is_won { ProofEnding::Won } else { ProofEnding::Unsettled };
        self.facts.push(Fact::Closed { number: self.proofs - 1, how });
        self.has_met_hangs |= proof.has_unshared_hangs();
        if is_won {
            self.end(Some(proof.candidate));
        } else if proof.is_lost(false) {
            self.drop_candidate(proof.candidate.clone(), proof.has_unshared_hangs());
        }
    }

    fn count(&mut self, plan: &BatchPlan<Configuration>, mut results: Vec<Measured>) {
        results.iter().for_each(|run| self.seconds.observe(run.seconds));
        let (default, default_cost) = (results[0].clone(), finished_cost(&results[0], &self.settings));
        self.default_seconds.observe(default.seconds);
        self.default_timeouts += usize::from(default_cost.is_none());
        let (patience, choice) = match plan.purpose {
            Purpose::Opening => return self.count_opening(&results, default_cost.is_some()),
            Purpose::Search { patience, choice } => (patience, choice),
            _ => (self.patience(), InstanceChoice::Return),
        };

        let mut is_wrong_answer = false;
        for (run, configuration) in results.iter_mut().zip(&plan.configurations).skip(1) {
            self.history.note_counted(configuration);
            if matches!(run.ending, Ending::Rejected(_)) || self.objects_to(run, &default) {
                (run.ending, is_wrong_answer) = (Ending::Rejected(String::new()), true);
                self.history.banned.insert(configuration.clone());
            }
        }
        self.has_rejected |= is_wrong_answer;
        let problem =
            Problem { instance: plan.instance, seed: plan.seed, is_in_turn: choice == InstanceChoice::InTurn };
        let sightings: Vec<_> = results.iter().map(|run| sighting(run, &default, patience, &self.settings)).collect();
        let failed: Vec<usize> = (1..sightings.len()).filter(|run| sightings[*run].loss.is_some()).collect();
        if let Some(first) = failed.first() {
            let share = failed.len() as f64 / (sightings.len() - 1) as f64;
            self.history.note_trap(Trap { instance: plan.instance, seed: plan.seed, share, is_wrong_answer });
            if 2 * failed.len() >= sightings.len() && choice != InstanceChoice::Inquiry && self.settings.instances > 1 {
                self.unexplained = Some((problem, plan.configurations[*first].clone()));
            }
        }
        if results.iter().any(|run| hangs(&default, run, patience, &self.settings)) {
            self.history.default_hangs.insert(plan.instance);
        }
        let is_ruinous = sightings.last().and_then(|run| run.loss).is_some_and(|loss| self.outweighs_any_gain(loss));
        match &mut self.stage {
            Stage::Rechecking { hangs: count, .. } => {
                *count += usize::from(is_ruinous || hangs(&results[1], &default, patience, &self.settings));
            }
            Stage::Proving(proof) => {
                proof.is_rejected |= is_wrong_answer;
                proof.count(plan.instance, [&default, &results[1]], patience, &self.settings);
            }
            _ => self.count_search(problem, default_cost),
        }
        self.search.observe(self.space, plan.configurations.iter().zip(sightings), problem);
        self.has_new_data = true;
    }

    fn count_opening(&mut self, results: &[Measured], has_finished: bool) {
        if has_finished {
            self.stage = Stage::Searching;
        }
        let answers: Vec<[u64; 2]> = results.iter().filter_map(|run| run.answer).collect();
        for (part, is_compared) in self.compared.iter_mut().enumerate() {
            *is_compared &= answers.iter().all(|answer| answer[part] == answers[0][part]);
        }
    }

    fn objects_to(&self, run: &Measured, default: &Measured) -> bool {
        let answers = run.answer.zip(default.answer);
        let differs = |part: usize| self.compared[part] && answers.is_some_and(|(ours, its)| ours[part] != its[part]);
        let most = self.settings.limit.and_then(|limit| match limit {
            Limit::Absolute(most) => Some(most),
            Limit::Relative(times) => Some(times * default.size?),
        });
        let is_over = most.is_some_and(|most| run.size.is_none_or(|size| size > most));
        matches!(run.ending, Ending::Cost(_)) && (differs(0) || differs(1) || is_over)
    }

    fn outweighs_any_gain(&self, loss: f64) -> bool {
        let costs: Moments = self.baseline.values().map(Moments::mean).collect();
        let rarity = self.default_seconds.count().max(self.settings.instances as u64);
        loss.is_finite() && loss / rarity as f64 > costs.mean().abs()
    }

    fn count_search(&mut self, problem: Problem, default: Option<f64>) {
        let worst = self.settings.worst();
        if let Some(cost) = default.or(worst) {
            self.baseline.entry(problem.instance).or_default().observe(cost);
        }
        let has_room = |cost: &f64| worst.is_none_or(|worst| cost + cost.abs() <= worst);
        if let Some(cost) = default.filter(|cost| problem.is_in_turn && has_room(cost)) {
            self.history.note_cost(problem.instance, cost);
        }
    }
}
