//! Two climbs on the same queries, one for S and one for W, and a share of the queries held out to measure both.

use std::{collections::VecDeque, sync::Arc};

use palo_core::{Certificate, Learner, LearnerState, Method, Outcome, Settings, Trace, Watcher};
use palo_job::Climb;
use palo_sat::{Cnf, Lit};
use palo_stats::ConfidenceSequence;
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use super::{
    Bounds, Compiled, Coverage, Proof,
    compiled::Learned,
    parts::{Element, Index, Lemmas, Parts},
    query::{Query, Truth},
    strengthening::Strengthenings,
    weakening::Weakenings,
};
use crate::{Cascade, Error, Theory};

/// The default ε, as a share of the queries.
pub const DEFAULT_EPSILON: f64 = 0.02;
/// One query in so many is held out, and the latest so many of those are kept.
const HELD_OUT: u32 = 5;
const MOST_HELD_OUT: usize = 1 << 16;

/// Learns bounds for a theory from its queries.
///
/// No query is both refuted and proven, so the pair's coverage is the sum of the two bounds'. The pair is therefore
/// within ε of a local optimum, with probability 1 − δ, if each bound is within ε/2 with probability 1 − δ/2. No query
/// may be given twice, though equal queries may recur.
pub struct Compiler<'a> {
    theory: &'a Theory,
    settings: Settings,
    oracle: Cascade,
    strengthening: Learner<Strengthenings>,
    weakening: Learner<Weakenings>,
    held_out: VecDeque<Query>,
    given: u64,
}

/// All that a [`Compiler`] knows but its theory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Progress {
    strengthening: LearnerState<Element<Index>, Query>,
    weakening: LearnerState<Element<Lemmas>, Query>,
    pub size: usize,
    held_out: VecDeque<Query>,
    given: u64,
}

/// Where the two climbs stand.
#[derive(Clone, Debug)]
pub struct Compilation {
    /// What is proven of `result`.
    pub outcome: Outcome,
    /// The bounds to use, with their certificate.
    pub result: Compiled,
    /// The bounds that look best on all the remembered queries.
    pub best_guess: Compiled,
    /// The coverage of the bounds that the climbs began with.
    pub start: Coverage,
    /// Roughly how many more queries would prove more.
    pub more_problems: Option<u64>,
    /// How many queries were counted or held out.
    pub problems_used: u64,
    /// How many gains were counted.
    pub evaluations: u64,
    /// The courses of the climbs of S and of W.
    pub traces: [Trace; 2],
}

impl<'a> Compiler<'a> {
    /// S starts from a model, and W from Σ_H, to which it may add `size` literals: by default, as many as Σ has.
    ///
    /// The method of `settings` applies to S. W has only leaps, so it always bets.
    pub fn new(theory: &'a Theory, settings: Settings, size: Option<usize>) -> Result<Self, Error> {
        Self::begin(theory, settings, size, None)
    }

    pub(super) fn default_size(theory: &Theory) -> usize {
        Parts::of(theory.clauses()).size()
    }

    pub(super) fn begin(
        theory: &'a Theory,
        settings: Settings,
        size: Option<usize>,
        stored: Option<Progress>,
    ) -> Result<Self, Error> {
        let (oracle, parts) = (Cascade::new(theory)?, Arc::new(Parts::of(theory.clauses())));
        let (start, size) = (parts.index_with(|lit| oracle.base_has(lit)), size.unwrap_or(parts.size()));
        let (strengthening, weakening, held_out, given) = stored
            .map_or_else(Default::default, |it| (Some(it.strengthening), Some(it.weakening), it.held_out, it.given));
        let half = settings.for_all_of(2);
        let strengthening = palo_job::learner(Strengthenings(parts.clone()), start.into(), half, strengthening)?;
        let betting = half.with_method(Method::Betting);
        let weakening = palo_job::learner(Weakenings { parts, size }, Lemmas::new().into(), betting, weakening)?;
        Ok(Self { theory, settings, oracle, strengthening, weakening, held_out, given })
    }

    pub(super) fn into_progress(self) -> Progress {
        let Self { strengthening, weakening, held_out, given, .. } = self;
        let size = weakening.measure().size;
        Progress { strengthening: strengthening.into_state(), weakening: weakening.into_state(), size, held_out, given }
    }

    /// Learns from queries that are all at hand, which it shuffles with `seed`.
    pub fn sample(&mut self, queries: &Cnf, seed: u64) -> Result<(), Error> {
        Ok(Climb::sample(self, queries.iter().map(<[Lit]>::to_vec).collect(), seed, &mut ())?)
    }

    /// Learns from the next query of a stream.
    pub fn observe(&mut self, query: &[Lit]) -> Result<(), Error> {
        Ok(Climb::observe(self, query.to_vec())?)
    }

    /// How many steps the two climbs have taken.
    pub fn steps(&self) -> usize {
        self.strengthening.climber().steps().len() + self.weakening.climber().steps().len()
    }

    /// Whether both climbs have proven all that they can.
    pub fn is_done(&self) -> bool {
        self.strengthening.is_done() && self.weakening.is_done()
    }

    /// Labels a query, and returns it unless it is held out.
    fn take(&mut self, clause: &[Lit]) -> Option<Query> {
        let horn_part = self.weakening.measure().prover(self.weakening.climber().start());
        let query = Query::label(clause, &mut self.oracle, |clause| horn_part.entails(clause));
        self.given += 1;
        // A fixed stride could fall in step with a pattern in a stream.
        if !Pcg64::seed_from_u64(self.given).random_ratio(1, HELD_OUT) {
            return Some(query);
        }
        if self.held_out.len() == MOST_HELD_OUT {
            self.held_out.pop_front();
        }
        self.held_out.push_back(query);
        None
    }

    /// The bounds so far. Learning can go on afterwards.
    pub fn finish(&mut self) -> Compilation {
        let (strengthening, weakening) = (self.strengthening.verdict(), self.weakening.verdict());
        let start = self.assess(&strengthening.certificate.start, &weakening.certificate.start).coverage;
        let best_guess = self.assess(&strengthening.best_guess, &weakening.best_guess);
        let result = self.assess(&strengthening.result, &weakening.result);
        let Certificate { epsilon, delta, .. } =
            Certificate::all_of(&strengthening.certificate, &weakening.certificate);
        let proof = Proof {
            epsilon,
            delta,
            coverage: result.coverage,
            strengthening: strengthening.certificate.map(|bound| bound.described),
            weakening: weakening.certificate.map(|bound| bound.described),
        };
        let more_to_learn_from = strengthening.more_problems.max(weakening.more_problems);
        Compilation {
            outcome: proof.outcome(),
            result: Compiled { theory: self.theory.clone(), learned: Learned { certificate: Some(proof), ..result } },
            best_guess: Compiled { theory: self.theory.clone(), learned: best_guess },
            start,
            more_problems: more_to_learn_from.map(|more| more + more / u64::from(HELD_OUT - 1)),
            problems_used: self.given,
            evaluations: strengthening.evaluations + weakening.evaluations,
            traces: [strengthening.trace, weakening.trace],
        }
    }

    fn assess(&self, strengthening: &Element<Index>, weakening: &Element<Lemmas>) -> Learned {
        let is_covered = |query: &Query| match query.truth {
            Truth::NotEntailed => !self.strengthening.measure().prover(strengthening).entails(&query.clause),
            _ => self.weakening.measure().prover(weakening).entails(&query.clause),
        };
        let risk = self.settings.delta();
        let (mut share, mut lean) = (ConfidenceSequence::new(0.0..=1.0, risk), 0);
        for query in &self.held_out {
            let covered = is_covered(query);
            share.observe(f64::from(covered));
            lean += if covered {
                0
            } else if query.truth == Truth::NotEntailed {
                -1
            } else {
                1
            };
        }
        let ((low, high), problems) = (share.interval().into_inner(), share.count());
        let estimate = (problems > 0).then(|| share.estimate());
        Learned {
            bounds: Bounds { strengthening: strengthening.described.clone(), weakening: weakening.described.clone() },
            guess: lean > 0,
            coverage: Coverage { low, estimate, high, confidence: 1.0 - risk.get(), problems },
            certificate: None,
        }
    }
}

impl Climb for Compiler<'_> {
    type Problem = Vec<Lit>;

    fn observe(&mut self, query: Vec<Lit>) -> Result<(), palo_core::Error> {
        let Some(query) = self.take(&query) else { return Ok(()) };
        self.strengthening.observe(query.clone())?;
        self.weakening.observe(query)
    }

    fn sample(
        &mut self,
        mut queries: Vec<Vec<Lit>>,
        seed: u64,
        watcher: &mut impl Watcher,
    ) -> Result<(), palo_core::Error> {
        queries.shuffle(&mut Pcg64::seed_from_u64(!seed ^ self.given));
        let taken: Vec<Query> = queries.into_iter().filter_map(|query| self.take(&query)).collect();
        self.strengthening.sample_watched(taken.clone(), seed, watcher)?;
        self.weakening.sample_watched(taken, seed, watcher)
    }

    fn is_done(&self) -> bool {
        self.is_done()
    }

    fn problems(&self) -> u64 {
        self.given
    }
}

impl Progress {
    /// The ε, δ and method of the two climbs together, which version 1 did not store.
    pub fn settings(&self) -> Settings {
        let half = self.strengthening.settings();
        Settings::new(2.0 * half.epsilon(), 2.0 * half.delta().get())
            .map_or(half, |whole| whole.with_method(half.method()))
    }
}
