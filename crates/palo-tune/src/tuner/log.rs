//! Every run that has finished, for export.

use std::collections::HashMap;

use super::{Fact, Purpose, Tuner};
use crate::{Configuration, Ending, Measured};

/// One finished run.
#[derive(Clone, Debug)]
pub struct LoggedRun {
    /// Its parameters.
    pub configuration: Configuration,
    /// The instance, counted from 0.
    pub instance: usize,
    /// Its seed.
    pub seed: u64,
    /// `opening`, `search`, `check` or `proof`.
    pub purpose: &'static str,
    /// What was told of it.
    pub measured: Measured,
    /// How it counted, after the guards and its cutoff.
    pub ending: Ending,
}

impl Tuner {
    /// The runs that have been told, in the order of their planning.
    pub fn runs(&self) -> Vec<LoggedRun> {
        let told = |fact| if let &Fact::Ran { id, ref measured } = fact { Some((id, measured)) } else { None };
        let results: HashMap<u64, &Measured> = self.facts.iter().filter_map(told).collect();
        let mut runs = Vec::new();
        for fact in &self.facts {
            let Fact::Planned(plan) = fact else { continue };
            let purpose = match plan.purpose {
                Purpose::Opening => "opening",
                Purpose::Search { .. } => "search",
                Purpose::Check => "check",
                Purpose::Proof { .. } => "proof",
            };
            runs.extend((plan.first_id..).zip(&plan.configurations).filter_map(|(id, configuration)| {
                let measured = (*results.get(&id)?).clone();
                let ending = self.overruled.get(&id).unwrap_or(&measured.ending).clone();
                let (configuration, instance, seed) = (configuration.clone(), plan.instance, plan.seed);
                Some(LoggedRun { configuration, instance, seed, purpose, measured, ending })
            }));
        }
        runs
    }
}
