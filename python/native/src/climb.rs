//! `palo.climb` with a proposer.

use palo_climb::{Fact, Measured};
use pyo3::prelude::*;

use crate::exchange::{Forms, bad_state, forms, options, refused};

#[pyclass]
pub struct Climb {
    climb: palo_climb::Climb,
    /// How many of its facts have been handed over to be stored.
    stored: usize,
}

#[pymethods]
impl Climb {
    /// Begins at the candidate with the key `start`, or goes on from the JSON of some `facts`.
    #[new]
    fn new(settings: &str, start: &str, facts: Vec<String>) -> PyResult<Self> {
        let fresh = palo_climb::Climb::new(start, options(settings)?).map_err(refused)?;
        if facts.is_empty() {
            return Ok(Self { climb: fresh, stored: 0 });
        }
        let facts: Result<Vec<Fact>, _> = facts.iter().map(|fact| serde_json::from_str(fact)).collect();
        let damaged = |cause: &dyn std::fmt::Display| bad_state(format_args!("the state is damaged: {cause}"));
        let facts = facts.map_err(|cause| damaged(&cause))?;
        let mut climb = palo_climb::Climb::recall(fresh.settings().clone(), facts).map_err(|cause| damaged(&cause))?;
        let stored = climb.facts().len();
        climb.resume().map_err(refused)?;
        Ok(Self { climb, stored })
    }

    /// Each wanted run's number, version, problem and seed.
    fn ask(&self) -> Vec<(u64, usize, usize, u64)> {
        self.climb.ask().iter().map(|run| (run.id, run.version, run.instance, run.seed)).collect()
    }

    fn tell(&mut self, py: Python, id: u64, score: f64) -> PyResult<()> {
        py.detach(|| self.climb.tell(id, Measured::cost(score))).map_err(refused)
    }

    fn offer(&mut self, py: Python, key: &str, note: &str) -> PyResult<usize> {
        py.detach(|| self.climb.offer_proposal(key, note, None)).map_err(refused)
    }

    fn prove(&mut self, py: Python, runs: u64) -> PyResult<()> {
        py.detach(|| self.climb.prove(Some(runs))).map_err(refused)
    }

    /// The JSON of the facts that are new since the last call.
    fn news(&mut self) -> Vec<String> {
        let new = &self.climb.facts()[std::mem::replace(&mut self.stored, self.climb.facts().len())..];
        new.iter().map(|fact| serde_json::json!(fact).to_string()).collect()
    }

    /// The JSON of the tries from this number on.
    fn tries(&self, first: usize) -> String {
        serde_json::json!(self.climb.tries().get(first - 1..).unwrap_or_default()).to_string()
    }

    fn kept(&self) -> usize {
        self.climb.kept()
    }

    fn is_ready(&self) -> bool {
        self.climb.is_ready()
    }

    fn is_held_back(&self, problem: usize) -> bool {
        self.climb.is_held_back(problem)
    }

    /// `names` has each version in a few words.
    fn verdict(&self, py: Python, names: Vec<String>) -> Forms {
        py.detach(|| forms(palo_cli::shown::climb(&self.climb, &names)))
    }
}
