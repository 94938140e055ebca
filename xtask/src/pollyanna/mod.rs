//! Experiments on heuristics derived from an intractable theory.

mod dispatching;
mod exactness;
mod openspiel;
mod packing;
mod strength;
mod teachers;

use anyhow::{Context, Result};
use pollyanna::{Domain, Example, Teacher, teach};

use crate::experiments::Experiment;

pub const EXPERIMENTS: &[Experiment] = &[
    Experiment::new("pollyanna-appendix", "The derivation of Appendix II, and its printed rules", exactness::appendix),
    Experiment::new(
        "pollyanna-teachers",
        "Teachers learned from few examples, beside gradient boosting",
        teachers::run,
    ),
    Experiment::new("pollyanna-packing", "Teachers of bin packing, a domain that is only text", packing::run),
    Experiment::new("pollyanna-strength", "Points and speed at hearts, beside Monte-Carlo", strength::run),
    Experiment::new("pollyanna-rules", "The rules of standard hearts, checked against OpenSpiel", openspiel::rules),
    Experiment::new("pollyanna-standard", "Standard hearts against OpenSpiel's ISMCTS", openspiel::contest),
    Experiment::new("pollyanna-hints", "What the hints in the theory of hearts are worth", strength::hints),
    Experiment::new("pollyanna-jobshop", "A derived dispatching rule on la01 to la40", dispatching::run),
    Experiment::new("pollyanna-minimax", "Where minimax is intractable, and what assumptions lose", exactness::minimax),
];

/// No learner is given examples with this seed.
const UNSEEN: u64 = 1 << 40;

fn teacher<D: Domain>(name: &str) -> Result<Teacher<D::Position>> {
    D::teacher(name).with_context(|| format!("there is no teacher {name}"))
}

fn examples<D: Domain>(domain: &D, name: &str, count: usize, seed: u64) -> Result<Vec<Example>> {
    Ok(teach(domain, &teacher::<D>(name)?, seed).take(count).map(|lesson| lesson.example(domain)).collect())
}
