//! The SAMPLE schema: the expectation that a heuristic only estimates is also drawn from.

use rand_pcg::Pcg64;

use crate::{Assumptions, Chooser, Domain, Error, Items, Magnitude, Program, Sampler};

/// A heuristic with playouts beside it, in which a simpler theory makes every later choice.
pub struct Sampled<'a, D: Domain> {
    domain: &'a D,
    chooser: Chooser,
    sampler: Sampler<'a, D::Position>,
    playouts: u32,
}

/// An option that is still in the running.
struct Contender {
    option: usize,
    /// The heuristic's cost, weighed.
    prior: Magnitude,
    /// The sum over its playouts.
    loss: f64,
}

impl<'a, D: Domain> Sampled<'a, D> {
    /// About so many `playouts` for each decision, under the assumptions of `model` or else the domain's own.
    pub fn new(domain: &'a D, chooser: Chooser, playouts: u32, model: Option<&Assumptions>) -> Result<Self, Error> {
        let model = model.cloned().map_or_else(|| D::PLAYOUT_MODEL.parse(), Ok)?;
        Ok(Self { domain, chooser, sampler: domain.sampler(Program::new(domain.theory(), &model)?), playouts })
    }

    /// The option for which the two estimates together are least.
    ///
    /// The playouts are shared equally among heats, and each heat drops the worse half of the options.
    pub fn choose(&self, position: &D::Position, rng: &mut Pcg64) -> Items {
        let (view, mut left) = (self.domain.view(position), D::distinct_options(position));
        if left.len() < 2 {
            return left;
        }
        let costs = self.chooser.in_force(&view).1.costs(&view).into_iter().filter(|(option, _)| left.has(*option));
        let enter = |(option, cost): (usize, Magnitude)| Contender {
            option,
            prior: cost * D::WEIGHT_BESIDE_PLAYOUTS.into(),
            loss: 0.0,
        };
        let mut field: Vec<Contender> = costs.map(enter).collect();
        let (heats, mut played) = (field.len().next_power_of_two().ilog2(), 0.0);
        while field.len() > 1 {
            let each = (self.playouts / heats / field.len() as u32).max(1);
            for (contender, mean) in field.iter_mut().zip((self.sampler)(position, left, each, rng)) {
                contender.loss += mean * f64::from(each);
            }
            played += f64::from(each);
            let total = |it: &Contender| (it.prior + (it.loss / played).into()).0;
            field.sort_by(|a, b| total(a).partial_cmp(&total(b)).unwrap_or(std::cmp::Ordering::Equal));
            field.truncate(field.len().div_ceil(2));
            field.sort_by_key(|it| it.option);
            left = field.iter().map(|it| it.option).collect();
        }
        left
    }
}
