//! What `pytest --palo` asks of palo-order.

use std::{collections::HashMap, path::PathBuf};

use palo_order::suite::{self, Block, Collection, Fixture, Results};
use pyo3::{exceptions::PyRuntimeError, prelude::*};

type Fixtures = Vec<(String, Vec<(usize, usize)>)>;

/// A history that is open for one run, or on a worker only its adviser.
#[pyclass]
pub struct Suite {
    suite: Option<suite::Suite>,
    sent: Option<suite::Adviser>,
}

#[pymethods]
impl Suite {
    #[new]
    fn new(folder: PathBuf, root: PathBuf, files: Vec<(String, String)>) -> Self {
        Self { suite: Some(suite::Suite::open(&folder, &root, files)), sent: None }
    }

    #[staticmethod]
    fn unpack(packed: &str) -> PyResult<Self> {
        Ok(Self { suite: None, sent: Some(serde_json::from_str(packed).map_err(failed)?) })
    }

    fn pack(&self) -> PyResult<String> {
        serde_json::to_string(self.adviser()?).map_err(failed)
    }

    fn damage(&self) -> Option<String> {
        Some(self.suite.as_ref()?.damage()?.to_string())
    }

    fn has_run(&self) -> PyResult<bool> {
        Ok(self.adviser()?.has_run())
    }

    fn is_worse(&self) -> PyResult<bool> {
        Ok(self.adviser()?.savings().map_err(failed)?.proven == suite::Proven::Worse)
    }

    fn fragile_files(&self) -> PyResult<Vec<&str>> {
        Ok(self.adviser()?.fragile_files().collect())
    }

    fn order(
        &self,
        tests: Vec<String>,
        blocks: Vec<(usize, usize, bool)>,
        chains: Vec<Vec<usize>>,
        fixtures: Fixtures,
    ) -> PyResult<Vec<usize>> {
        let blocks =
            blocks.into_iter().map(|(start, end, is_ordered)| Block { tests: start..end, is_ordered }).collect();
        self.adviser()?.order(&Collection { blocks, chains, ..collection(tests, fixtures) }).map_err(failed)
    }

    /// Closes the history, and gives what the run has shown as JSON.
    fn record(
        &mut self,
        tests: Vec<String>,
        fixtures: Fixtures,
        advised: Vec<usize>,
        results: Vec<Option<(f64, bool)>>,
        fixture_times: HashMap<String, f64>,
        is_partial: bool,
    ) -> PyResult<String> {
        let (suite, results) =
            (self.suite.take().ok_or_else(closed)?, Results { tests: results, fixtures: fixture_times, is_partial });
        let recorded = suite.record(&collection(tests, fixtures), &advised, &results).map_err(failed)?;
        serde_json::to_string(&recorded).map_err(failed)
    }
}

impl Suite {
    fn adviser(&self) -> PyResult<&suite::Adviser> {
        self.suite.as_ref().map(suite::Suite::adviser).or(self.sent.as_ref()).ok_or_else(closed)
    }
}

fn collection(tests: Vec<String>, fixtures: Fixtures) -> Collection {
    let fixture = |(name, users): (_, Vec<_>)| Fixture {
        name,
        users: users.into_iter().map(|(start, end)| start..end).collect(),
    };
    Collection { tests, fixtures: fixtures.into_iter().map(fixture).collect(), ..Collection::default() }
}

fn closed() -> PyErr {
    failed("the history is closed")
}

/// Not one of the package's own errors, which would import the whole package.
fn failed(cause: impl ToString) -> PyErr {
    PyRuntimeError::new_err(cause.to_string())
}
