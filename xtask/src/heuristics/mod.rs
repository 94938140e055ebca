//! Experiments on heuristics derived from an intractable theory.

mod dispatching;
mod exactness;
mod strength;
mod teachers;

use anyhow::{Context, Result};
use pollyanna::{Domain, Example, Teacher, teach};

#[derive(clap::Subcommand)]
#[allow(clippy::enum_variant_names, reason = "they are the commands' names")]
pub enum Task {
    /// Check the derivation of Appendix II, and its printed rules, on 100,000 positions
    PollyannaAppendix,
    /// Show where exact minimax becomes intractable, and what each assumption loses against it
    PollyannaMinimax,
    /// Learn each teacher of hearts from a few examples
    PollyannaTeachers {
        /// How many times to learn each
        #[arg(long, default_value_t = 10)]
        runs: u64,
    },
    /// Learn Appendix II by gradient boosting, for comparison
    PollyannaBoosting,
    /// Learn hearts from duplicate deals, and compare points and speed with Monte-Carlo
    PollyannaStrength(strength::Args),
    /// Recover dispatching rules, and schedule la01 to la40
    PollyannaJobshop,
}

impl Task {
    pub fn run(self) -> Result<()> {
        match self {
            Self::PollyannaAppendix => exactness::appendix(),
            Self::PollyannaMinimax => exactness::minimax(),
            Self::PollyannaTeachers { runs } => teachers::hearts(runs),
            Self::PollyannaBoosting => teachers::boosting(),
            Self::PollyannaStrength(args) => strength::run(&args),
            Self::PollyannaJobshop => dispatching::run(),
        }
    }
}

/// No learner is given examples with this seed.
const UNSEEN: u64 = 1 << 40;

fn teacher<D: Domain>(name: &str) -> Result<Teacher<D::Position>> {
    D::teacher(name).with_context(|| format!("there is no teacher {name}"))
}

fn examples<D: Domain>(domain: &D, name: &str, count: usize, seed: u64) -> Result<Vec<Example>> {
    Ok(teach(domain, &teacher::<D>(name)?, seed).take(count).map(|lesson| lesson.example(domain)).collect())
}
