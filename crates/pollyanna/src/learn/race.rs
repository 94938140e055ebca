//! Finding assumptions with no teacher: neighbours race on the same trials, and the slower drop out heat by heat.

use std::sync::Mutex;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use crate::{Arena, Assumption, Assumptions, Domain, Grain, Program, Theory, View};

const HEATS: u32 = 5;
/// Each heat keeps one in so many, and doubles the trials.
const THINNING: usize = 3;
const FINALISTS: usize = 6;
const ROUNDS_ON_DECISIONS: usize = 4;
const ROUNDS_ON_EPISODES: usize = 3;

/// The assumptions that seem to lose least, where the closest rivals are compared on so many `trials`.
///
/// Where playouts are cheap, the first rounds are run on single decisions, each option priced by playouts: that is
/// dozens of times cheaper than episodes, and less noisy. The last is run on whole episodes, among the finalists of
/// those before. Nothing here is proven. `progress` hears of the leader after each round.
pub(crate) fn race<A: Arena>(
    arena: &A,
    trials: usize,
    seed: u64,
    mut progress: impl FnMut(&Assumptions),
) -> Assumptions {
    let (theory, mut rng) = (arena.domain().theory(), Pcg64::seed_from_u64(seed));
    let candidates = theory.candidates(Grain::Fine);
    let mut race = Race { theory, candidates, placed: Vec::new(), leader: Assumptions::default() };
    let model = A::Domain::PLAYOUT_MODEL.parse().and_then(|model| Program::new(theory, &model));
    let mut rounds_left = ROUNDS_ON_EPISODES;
    if let (Ok(model), Some(playouts)) = (model, A::PLAYOUTS) {
        let (sampler, mut priced) = (arena.domain().sampler(model), Vec::new());
        for _ in 0..ROUNDS_ON_DECISIONS {
            let fresh = decisions(arena, &race.program(), trials.div_ceil(2), &mut rng);
            let price = |(position, seed): (_, u64)| {
                let view = arena.domain().view(&position);
                let each = playouts.div_ceil(view.options().len() as u32);
                let prices = sampler(&position, view.options(), each, &mut Pcg64::seed_from_u64(seed));
                (view, prices)
            };
            priced.splice(0..0, fresh.into_par_iter().map(price).collect::<Vec<_>>());
            race.round(&priced[..priced.len().min(2 * trials)], &price_paid);
            progress(&race.leader);
        }
        // Episodes cost too much to try on any but those that came close.
        race.candidates.retain(|it| race.placed.contains(it));
        rounds_left = 1;
    }
    for _ in 0..rounds_left {
        let seeds: Vec<u64> = (0..trials).map(|_| rng.next_u64()).collect();
        let loss = |program: &Program, seed: &u64| arena.loss(&|it, _| program.choose(&arena.domain().view(it)), *seed);
        if !race.round(&seeds, &loss) {
            break;
        }
        progress(&race.leader);
    }
    race.leader
}

/// Positions that `program` meets, each with a seed for its playouts.
pub(super) fn decisions<A: Arena>(
    arena: &A,
    program: &Program,
    count: usize,
    rng: &mut Pcg64,
) -> Vec<(<A::Domain as Domain>::Position, u64)> {
    let met = Mutex::new(Vec::new());
    // A variant may have no decisions at all.
    for _ in (0..count).take_while(|_| met.lock().expect("no holder panics").len() < count) {
        let noting = |position: &<A::Domain as Domain>::Position, _: &mut Pcg64| {
            met.lock().expect("no holder panics").push(position.clone());
            program.choose(&arena.domain().view(position))
        };
        arena.loss(&noting, rng.next_u64());
    }
    met.into_inner().expect("no holder panics").into_iter().map(|position| (position, rng.next_u64())).collect()
}

fn price_paid(program: &Program, (view, prices): &(View, Vec<f64>)) -> f64 {
    let chosen = program.choose(view);
    let paid = view.options().iter().zip(prices).filter(|(option, _)| chosen.has(*option)).map(|(_, price)| price);
    paid.sum::<f64>() / chosen.len() as f64
}

struct Race<'a> {
    theory: &'a Theory,
    candidates: Vec<Assumption>,
    /// The finalists of every round so far.
    placed: Vec<Assumption>,
    leader: Assumptions,
}

/// One change to the leader, with the sum and the sum of squares of what it has gained so far.
struct Runner {
    change: Assumption,
    program: Program,
    gain: f64,
    spread: f64,
}

impl Race<'_> {
    fn program(&self) -> Program {
        Program::new(self.theory, &self.leader).expect("the leader has run")
    }

    /// Says whether the leader changed.
    fn round<T: Sync>(&mut self, trials: &[T], loss: &(impl Fn(&Program, &T) -> f64 + Sync)) -> bool {
        let losses = |program: &Program| trials.par_iter().map(|trial| loss(program, trial)).collect::<Vec<f64>>();
        let (before, mut to_beat) = (self.leader.clone(), losses(&self.program()));
        // The finalists often mend different faults, so each in turn may join those before it.
        for Runner { change, .. } in self.finalists(trials, loss, &to_beat) {
            self.placed.push(change.clone());
            let Ok(program) = Program::new(self.theory, &self.leader.toggled(&change)) else { continue };
            let rival = losses(&program);
            let gains = || to_beat.iter().zip(&rival).map(|(old, new)| old - new);
            if gains().sum::<f64>() > gains().map(|gain| gain * gain).sum::<f64>().sqrt() {
                (self.leader, to_beat) = (self.leader.toggled(&change), rival);
            }
        }
        self.leader != before
    }

    fn finalists<T: Sync>(
        &self,
        trials: &[T],
        loss: &(impl Fn(&Program, &T) -> f64 + Sync),
        to_beat: &[f64],
    ) -> Vec<Runner> {
        let leader = self.program();
        let enter = |change: &Assumption| {
            let program = Program::new(self.theory, &self.leader.toggled(change)).ok()?;
            Some(Runner { change: change.clone(), program, gain: 0.0, spread: 0.0 })
        };
        let entrants = self.candidates.par_iter().filter(|it| leader.heeds(self.theory, it));
        let (mut field, mut run): (Vec<Runner>, _) = (entrants.filter_map(enter).collect(), 0);
        for heat in (1..=HEATS).rev() {
            let until = (trials.len() >> heat).max(trials.len().min(8));
            field.par_iter_mut().for_each(|runner| {
                for (trial, old) in trials[run..until].iter().zip(&to_beat[run..]) {
                    let gain = old - loss(&runner.program, trial);
                    (runner.gain, runner.spread) = (runner.gain + gain, runner.spread + gain * gain);
                }
            });
            // What has changed nothing cannot win, and what is uncertain gets the benefit of the doubt.
            let hope = |runner: &Runner| runner.gain + runner.spread.sqrt() * f64::from(heat - 1) / f64::from(HEATS);
            field.retain(|runner| runner.spread > 0.0);
            field.sort_by(|a, b| hope(b).total_cmp(&hope(a)));
            field.truncate((field.len() / THINNING).max(FINALISTS * (heat as usize + 1)));
            run = until;
        }
        field
    }
}
