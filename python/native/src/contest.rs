//! `palo.compare`.

use palo_tune::{Plan, Terms};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::exchange::{Forms, forms, options, refused};

#[derive(Deserialize)]
struct Options {
    names: Vec<String>,
    problems: usize,
    groups: Option<Vec<usize>>,
    seeded: bool,
    budget: u64,
    range: Option<(f64, f64)>,
    maximise: bool,
    delta: f64,
    seed: u64,
}

#[pyclass]
pub struct Contest {
    contest: palo_tune::Contest,
    names: Vec<String>,
    problems: usize,
    terms: Terms,
}

#[pymethods]
impl Contest {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        let Options { names, problems, groups, seeded, budget, range, maximise, delta, seed } = options(json)?;
        let (candidates, terms) = (names.len(), Terms { delta, maximise, range, seed });
        let plan = Plan { candidates, instances: problems, groups, may_be_exact: !seeded, budget, ..Plan::default() };
        Ok(Self { contest: palo_tune::Contest::new(plan, terms).map_err(refused)?, names, problems, terms })
    }

    /// A run's number, candidate, problem and seed.
    fn ask(&mut self) -> Option<(u64, usize, usize, u64)> {
        self.contest.ask().map(|trial| (trial.id, trial.candidate, trial.instance, trial.seed))
    }

    fn tell(&mut self, py: Python, id: u64, score: f64) -> PyResult<()> {
        py.detach(|| self.contest.tell(id, score)).map_err(refused)
    }

    fn is_done(&self) -> bool {
        self.contest.is_over()
    }

    fn verdict(&self, py: Python) -> Forms {
        py.detach(|| forms(palo_cli::shown::ranking(&self.contest.ranking(), &self.names, self.terms, self.problems)))
    }
}
