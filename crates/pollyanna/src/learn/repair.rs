//! Failure-driven repair (section 3.8.4), with dependency-directed backtracking to place the blame (3.8.5).

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};

use crate::{
    Assumptions, Error, Example, Items, Program, Quantifier, Theory, View,
    language::Scalar,
    perform::{Probe, Trace},
    wording::Among,
};

const MOST_RETRACTED: usize = 3;
const MOST_REPAIRS: usize = 4;
/// How many failures are explained in the hunt for one repair.
const FAILURES_TRIED: usize = 24;
/// A repair must gain more than this share of the examples, as a few can be fixed by luck.
const LEAST_GAIN: f64 = 0.004;

/// "A unless R": where every condition holds, some assumptions are retracted.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Repair {
    /// A.
    pub retract: Assumptions,
    /// R.
    pub unless: Vec<Condition>,
}

/// A test on a number of the theory, worked out without the retracted assumptions.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Condition {
    /// In the theory's language, about the option `c`.
    pub term: String,
    /// For which options it must be other than zero.
    pub quantifier: Quantifier,
    /// Whether it speaks only of the options that the unrepaired heuristic chooses.
    pub of_chosen: bool,
}

impl Condition {
    /// `not_zero` is the options for which the term is so.
    pub(crate) fn holds(&self, not_zero: Items, options: Items, chosen: Items) -> bool {
        self.quantifier.holds(not_zero, if self.of_chosen { chosen } else { options })
    }
}

impl Repair {
    /// In the theory's own words.
    pub fn in_words(&self, theory: &Theory) -> Result<String, Error> {
        let words = |Condition { term, quantifier, of_chosen }: &Condition| {
            let (term, among) =
                (theory.term(term)?, if *of_chosen { Among::OtherwiseChosen } else { Among::Available });
            Ok(theory.condition_in_words(&term, *quantifier, among, theory.certainty(&term, theory.root())))
        };
        let conditions = self.unless.iter().map(words).collect::<Result<Vec<_>, Error>>()?;
        Ok(format!("{} unless {}", self.retract, conditions.join(", and ")))
    }
}

pub(crate) fn not_zero(term: &Program, view: &View) -> Items {
    term.costs(view).into_iter().filter(|(_, value)| !value.is_zero()).map(|(option, _)| option).collect()
}

/// The least subsets of `assumptions` whose retraction gives the teacher's choice.
///
/// Only those that the wrong choice depends on are suspected: the ones that its derivation touched, and the ones
/// that a retraction uncovers.
pub fn blame(theory: &Theory, assumptions: &Assumptions, failure: &Example) -> Result<Vec<Assumptions>, Error> {
    let mut level = vec![Assumptions::default()];
    for _ in 0..MOST_RETRACTED {
        let mut next = Vec::new();
        for retracted in &level {
            let standing = assumptions.without(retracted);
            let assumed = theory.assuming(&standing)?;
            let mut trace = Trace::new(&assumed, &failure.view);
            failure.view.options().iter().for_each(|option| _ = trace.call(theory.cost, &[option]));
            next.extend(standing.iter().filter(|it| trace.touches(it)).map(|it| retracted.with(it)));
        }
        next.sort();
        next.dedup();
        let mends = |retracted: &&Assumptions| {
            Program::new(theory, &assumptions.without(retracted))
                .is_ok_and(|it| failure.accepts(it.choose(&failure.view)))
        };
        let culprits: Vec<Assumptions> = next.iter().filter(mends).cloned().collect();
        if !culprits.is_empty() {
            return Ok(culprits);
        }
        level = next;
    }
    Ok(Vec::new())
}

/// Repairs for the examples that `assumptions` get wrong. The first whose conditions hold applies.
pub fn repair(theory: &Theory, assumptions: &Assumptions, examples: &[Example]) -> Result<Vec<Repair>, Error> {
    let program = Program::new(theory, assumptions)?;
    let mut open: Vec<(&Example, Items)> = examples.iter().map(|it| (it, program.choose(&it.view))).collect();
    let mut repairs = Vec::new();
    while repairs.len() < MOST_REPAIRS {
        let (mut weaker, mut best) = (Vec::<Weaker>::new(), None::<Guarded>);
        let failures = (0..open.len()).filter(|&at| !open[at].0.accepts(open[at].1));
        for failure in failures.take(FAILURES_TRIED) {
            for retract in blame(theory, assumptions, open[failure].0)? {
                if !weaker.iter().any(|known| known.retract == retract) {
                    weaker.push(Weaker::new(theory, assumptions, retract.clone(), &open)?);
                }
                let guarded = weaker.iter().find(|known| known.retract == retract).and_then(|it| it.guard(failure));
                best = best.into_iter().chain(guarded).reduce(Guarded::better);
            }
        }
        let Some(best) = best.filter(|best| best.gain > LEAST_GAIN * examples.len() as f64) else { break };
        open = open.iter().enumerate().filter(|(at, _)| !best.fires.contains(*at)).map(|(_, it)| *it).collect();
        repairs.push(best.repair);
    }
    Ok(repairs)
}

/// The theory with some assumptions retracted, and the conditions that could explain where that matters.
struct Weaker {
    retract: Assumptions,
    /// What the retraction gains on each example.
    gains: Vec<f64>,
    /// Each with the examples on which it holds, and whether it speaks of something that the retraction uncovers.
    conditions: Vec<(Condition, FixedBitSet, bool)>,
}

struct Guarded {
    repair: Repair,
    gain: f64,
    fires: FixedBitSet,
}

impl Guarded {
    /// Of two that gain alike, the shorter, and then the one that spends the extra effort less often.
    fn better(self, other: Self) -> Self {
        let faults = |it: &Self| (-(it.gain * 1e6) as i64, it.repair.unless.len(), it.fires.count_ones(..));
        if faults(&other) < faults(&self) { other } else { self }
    }
}

impl Weaker {
    fn new(
        theory: &Theory,
        assumptions: &Assumptions,
        retract: Assumptions,
        open: &[(&Example, Items)],
    ) -> Result<Self, Error> {
        let standing = assumptions.without(&retract);
        let (program, assumed) = (Program::new(theory, &standing)?, theory.assuming(&standing)?);
        let gains =
            open.iter().map(|(it, chosen)| it.agreement(program.choose(&it.view)) - it.agreement(*chosen)).collect();

        // The explanation of a failure runs from what was wrongly assumed up to the cost. Its antecedents are the
        // calls on that way and the calls beside them, with the example's own values replaced by the option.
        let blamed: Vec<usize> = retract.iter().filter_map(|it| theory.find(&it.target)).collect();
        let probes = assumed.probes();
        let is_blamed = |probe: &Probe| probe.path.last().is_some_and(|last| blamed.contains(last));
        let ways: Vec<&[usize]> = probes.iter().filter(|it| is_blamed(it)).map(|it| &it.path[..]).collect();
        let is_relevant = |it: &&Probe| ways.iter().any(|way| way.starts_with(&it.path[..it.path.len() - 1]));

        let mut conditions: Vec<(Condition, FixedBitSet, bool)> = Vec::new();
        for probe in probes.iter().filter(is_relevant) {
            let term = assumed.show(&probe.term);
            let Ok(compiled) = theory.term(&term).and_then(|read| Program::of_term(&assumed, &read)) else { continue };
            let values: Vec<Items> = open.iter().map(|(example, _)| not_zero(&compiled, &example.view)).collect();
            for (of_chosen, quantifier) in [false, true].into_iter().flat_map(|of| Quantifier::ALL.map(|it| (of, it))) {
                let (condition, mut holds) =
                    (Condition { term: term.clone(), quantifier, of_chosen }, FixedBitSet::with_capacity(open.len()));
                holds.extend(
                    (0..open.len()).filter(|&at| condition.holds(values[at], open[at].0.view.options(), open[at].1)),
                );
                let uncovered = probe.path.iter().any(|at| blamed.contains(at));
                if !conditions.iter().any(|(_, same, other)| *same == holds && *other >= uncovered) {
                    conditions.push((condition, holds, uncovered));
                }
            }
        }
        Ok(Self { retract, gains, conditions })
    }

    /// Generalises one failure: of the antecedents that are true of it, keeps the one or two that matter. One of
    /// them must be about what was wrongly assumed.
    fn guard(&self, failure: usize) -> Option<Guarded> {
        let true_here = || self.conditions.iter().filter(|(_, holds, _)| holds.contains(failure));
        let guarded = |unless: Vec<Condition>, fires: FixedBitSet| Guarded {
            repair: Repair { retract: self.retract.clone(), unless },
            gain: fires.ones().map(|at| self.gains[at]).sum(),
            fires,
        };
        let guards = true_here().filter(|(.., uncovered)| *uncovered).flat_map(|(first, holds, _)| {
            let narrowed =
                true_here().map(move |(second, also, _)| guarded(vec![first.clone(), second.clone()], holds & also));
            narrowed.chain([guarded(vec![first.clone()], holds.clone())])
        });
        guards.reduce(Guarded::better)
    }
}
