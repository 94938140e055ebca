//! The amounts in a heuristic that can be varied together, and directions in which they change its choices alike.

use rayon::prelude::*;

use crate::{Amount, Assumption, Assumptions, Grain, Magnitude, Program, Schema, Theory, View};

const HUNDREDTHS: u32 = 100;
/// The changes by which the slope of the costs is found, and then checked.
const NUDGES: [f64; 2] = [0.1, -0.3];
/// The most by which those two slopes of a weight may differ, as a share. A factor of a long product does more.
const MOST_BEND: f64 = 0.25;
/// The least share of its squared effect that an amount must not have in common with those before it.
const LEAST_NOVELTY: f64 = 0.04;
/// The least squared effect that is worth varying, in squared typical leads.
const LEAST_EFFECT: f64 = 5e-4;
/// The effect that a change of 1 is taken to have at least, so that no amount runs far for a small gain.
const RIDGE: f64 = 0.3;

/// Some amounts of a heuristic. At the origin it is unchanged, and each axis changes its costs by a typical lead.
pub(super) struct Weights<'a> {
    base: &'a Assumptions,
    weights: Vec<Weight>,
    /// For each axis, how far it moves each weight up to its own.
    axes: Vec<Vec<f64>>,
}

struct Weight {
    assumption: Assumption,
    /// The amount at which it changes nothing.
    start: f64,
    /// A constant that stands for a chance may not pass 1.
    most: f64,
}

impl Weight {
    /// The weight that a candidate stands for, if any. The candidates give each place several amounts, of which one will do.
    fn of(theory: &Theory, candidate: Assumption, made: &[&Assumption]) -> Option<Self> {
        let applies =
            |it: &&&Assumption| it.target == candidate.target && (it.scope.is_none() || it.scope == candidate.scope);
        let constant = made.iter().rev().filter(applies).find_map(|it| match it.schema {
            Schema::Constant(amount) => Some(amount),
            _ => None,
        });
        let weight = made.iter().rev().filter(|it| it.rivals(&candidate)).find_map(|it| it.amount());
        let start = match (&candidate.schema, constant) {
            (Schema::Constant(Amount::Ratio(1, 4)), Some(constant)) => constant,
            (Schema::Weigh(Amount::Ratio(1, 2)) | Schema::WeighTerm(_, Amount::Ratio(1, 2)), None) => {
                weight.unwrap_or(Amount::Ratio(1, 1))
            }
            _ => return None,
        };
        let is_chance =
            constant.is_some() && theory.definitions[theory.find(&candidate.target)?].gloss.starts_with("whether ");
        Some(Self {
            assumption: candidate,
            start: start.magnitude().real(),
            most: if is_chance { 1.0 } else { f64::MAX },
        })
    }

    fn at(&self, value: f64) -> Assumption {
        let amount = Amount::ratio((value.clamp(0.0, self.most) * f64::from(HUNDREDTHS)).round() as u32, HUNDREDTHS);
        let schema = match self.assumption.schema {
            Schema::Constant(_) => Schema::Constant(amount),
            Schema::WeighTerm(term, _) => Schema::WeighTerm(term, amount),
            _ => Schema::Weigh(amount),
        };
        Assumption { schema, ..self.assumption.clone() }
    }

    fn is_constant(&self) -> bool {
        matches!(self.assumption.schema, Schema::Constant(_))
    }
}

impl<'a> Weights<'a> {
    /// At `most` so many, chosen for their effects on these views, which the heuristic `base` has met.
    pub fn new(theory: &Theory, base: &'a Assumptions, views: &[View], most: usize) -> Option<Self> {
        let (program, made) =
            (Program::new(theory, base).ok()?, theory.root().iter().chain(base.iter()).collect::<Vec<_>>());
        let heeded = theory.candidates(Grain::Fine).into_iter().filter(|it| program.heeds(theory, it));
        let mut weights: Vec<Weight> = heeded.filter_map(|it| Weight::of(theory, it, &made)).collect();
        // Of two with the same effect, the more general is kept.
        weights.sort_by_key(|it| (it.start == 0.0, !it.is_constant(), it.assumption.scope.is_some()));
        let baseline = Baseline::new(theory, base, views)?;
        let effects: Vec<_> = weights.par_iter().map(|it| baseline.effect(it)).collect();

        // Gram-Schmidt, twice over: on the effects alone to choose the weights, and with the ridge to scale the axes.
        let mut chosen = Self { base, weights: Vec::new(), axes: Vec::new() };
        let (mut plain, mut ridged): (Vec<Vec<f64>>, Vec<Vec<f64>>) = Default::default();
        for (weight, effect) in weights.into_iter().zip(effects) {
            let Some(effect) = effect.filter(|_| chosen.weights.len() < most) else { continue };
            let (novel, length) = orthonormal(effect.clone(), &plain);
            if length.powi(2) < (LEAST_NOVELTY * dot(&effect, &effect)).max(LEAST_EFFECT) {
                continue;
            }
            let own_axis = (0..most).map(|at| if at == chosen.weights.len() { RIDGE } else { 0.0 });
            let (axis, _) = orthonormal(own_axis.chain(effect).collect(), &ridged);
            chosen.axes.push(axis[..=chosen.weights.len()].iter().map(|it| it / RIDGE).collect());
            chosen.weights.push(weight);
            plain.push(novel);
            ridged.push(axis);
        }
        Some(chosen).filter(|it| !it.axes.is_empty())
    }

    pub fn dimensions(&self) -> usize {
        self.axes.len()
    }

    /// The heuristic at a point.
    pub fn at(&self, point: &[f64]) -> Assumptions {
        let moved = self.weights.iter().enumerate().filter_map(|(at, weight)| {
            let shift: f64 = point.iter().zip(&self.axes).skip(at).map(|(along, axis)| along * axis[at]).sum();
            Some(weight.at(weight.start + shift)).filter(|it| *it != weight.at(weight.start))
        });
        moved.fold(self.base.clone(), |all, one| all.with(&one))
    }
}

/// The costs of the unchanged heuristic.
struct Baseline<'a> {
    theory: &'a Theory,
    base: &'a Assumptions,
    views: &'a [View],
    costs: Vec<Vec<Magnitude>>,
    /// The median by which the best option leads the next.
    lead: f64,
}

impl<'a> Baseline<'a> {
    fn new(theory: &'a Theory, base: &'a Assumptions, views: &'a [View]) -> Option<Self> {
        let costs = costs(theory, base, views)?;
        let lead = |costs: &Vec<Magnitude>| excesses(costs).filter(|it| *it > 1e-9).min_by(f64::total_cmp);
        let mut leads: Vec<f64> = costs.iter().filter_map(lead).collect();
        leads.sort_by(f64::total_cmp);
        Some(Self { theory, base, views, lead: *leads.get(leads.len() / 2)?, costs })
    }

    /// How a weight moves the options' costs against each other, if it does so smoothly from where they are.
    fn effect(&self, weight: &Weight) -> Option<Vec<f64>> {
        let at = |value: f64, views| costs(self.theory, &self.base.with(&weight.at(value)), views);
        let unmoved = at(weight.start, &self.views[..self.views.len().div_ceil(10)])?;
        unmoved.iter().flatten().zip(self.costs.iter().flatten()).all(|(a, b)| a.compare(*b).is_eq()).then_some(())?;
        let slopes = |nudge: f64| Some(self.slopes(&at(weight.start + nudge, self.views)?, nudge));
        let effect = slopes(if weight.start + NUDGES[0] > weight.most { -NUDGES[0] } else { NUDGES[0] })?;
        if weight.is_constant() || weight.start + NUDGES[1] < 0.0 {
            return Some(effect);
        }
        let bend: f64 = slopes(NUDGES[1])?.iter().zip(&effect).map(|(a, b)| (a - b).powi(2)).sum();
        (bend <= MOST_BEND.powi(2) * dot(&effect, &effect)).then_some(effect)
    }

    /// Only an option that is near the best counts for much, since only its cost can change a choice.
    fn slopes(&self, moved: &[Vec<Magnitude>], nudge: f64) -> Vec<f64> {
        let of_view = |(before, after): (&Vec<Magnitude>, &Vec<Magnitude>)| {
            let odds: Vec<f64> = excesses(before).map(|it| (-it / (2.0 * self.lead)).exp()).collect();
            let slopes: Vec<f64> =
                after.iter().zip(before).map(|(a, b)| (a.real() - b.real()) / nudge / self.lead).collect();
            let total: f64 = odds.iter().sum();
            let (mean, views) = (dot(&slopes, &odds) / total, self.views.len() as f64);
            slopes.into_iter().zip(odds).map(move |(slope, odds)| (slope - mean) * (odds / total / views).sqrt())
        };
        self.costs.iter().zip(moved).flat_map(of_view).collect()
    }
}

fn costs(theory: &Theory, set: &Assumptions, views: &[View]) -> Option<Vec<Vec<Magnitude>>> {
    let program = Program::new(theory, set).ok()?;
    Some(views.iter().map(|view| program.costs(view).into_iter().map(|(_, cost)| cost).collect()).collect())
}

/// By how much each cost is over the least.
fn excesses(costs: &[Magnitude]) -> impl Iterator<Item = f64> {
    let least = costs.iter().map(|it| it.real()).fold(f64::INFINITY, f64::min);
    costs.iter().map(move |it| it.real() - least)
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The direction and the length of the part of `vector` that is square to an orthonormal `basis`.
fn orthonormal(mut vector: Vec<f64>, basis: &[Vec<f64>]) -> (Vec<f64>, f64) {
    for unit in basis {
        let along = dot(&vector, unit);
        vector.iter_mut().zip(unit).for_each(|(part, unit)| *part -= along * unit);
    }
    let length = dot(&vector, &vector).sqrt();
    (vector.into_iter().map(|part| part / length).collect(), length)
}
