//! `palo.Theory`.

use std::{path::PathBuf, sync::Mutex};

use horn::{Answer, Cnf, Consequences, Input, Lit, Team};
use palo_files::Source;
use pyo3::{prelude::*, types::PyByteArray};

use crate::exchange::refused;

#[pyclass(frozen)]
pub struct Theory {
    input: Input,
    team: Mutex<Team>,
}

#[pymethods]
impl Theory {
    #[new]
    fn new(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| {
            let input = Source::open(&path).and_then(Input::read).map_err(refused)?;
            let cascade = input.cascade().map_err(|cause| refused(palo_files::Error::new(path.display(), cause)))?;
            Ok(Self { input, team: Mutex::new(Team::new(cascade)) })
        })
    }

    fn variables(&self) -> usize {
        self.input.theory().variables()
    }

    /// The DIMACS number of a name such as `!Towbar`.
    fn number(&self, word: &str) -> PyResult<i32> {
        self.input.theory().literal(word).map(Lit::to_dimacs).map_err(refused)
    }

    /// Whether one clause is entailed, unless that takes the solver or another question is under way.
    fn entails_soon(&self, py: Python, numbers: &[u8]) -> PyResult<Option<bool>> {
        let queries = self.queries(numbers, None)?;
        Ok(py.detach(|| self.team.try_lock().ok()?.first().entails_without_solver(&queries[0])))
    }

    /// A byte for each query, which is 1 if it is entailed.
    fn entails<'py>(&self, py: Python<'py>, numbers: &[u8], width: Option<usize>) -> PyResult<Bound<'py, PyByteArray>> {
        let answers = py.detach(|| {
            let queries = self.queries(numbers, width)?;
            let answers = self.team.lock().expect("no holder panics").ask_all(&queries);
            PyResult::Ok(answers.iter().map(|answer| u8::from(*answer == Answer::Yes)).collect::<Vec<_>>())
        });
        Ok(PyByteArray::new(py, &answers?))
    }

    /// Whether the choices conflict, and then those that do, or else what they force.
    fn forces(&self, py: Python, choices: Vec<i64>) -> PyResult<(bool, Vec<String>)> {
        let choices = choices.into_iter().map(|number| self.literal(number)).collect::<PyResult<Vec<_>>>()?;
        let found = py.detach(|| self.team.lock().expect("no holder panics").first().forces(&choices));
        let spelt = |lits: Vec<Lit>| lits.into_iter().map(|lit| self.input.theory().spell(lit)).collect();
        Ok(match found {
            Consequences::Conflict(clashing) => (true, spelt(clashing)),
            Consequences::Forced(mut forced) => {
                forced.retain(|lit| !self.input.theory().is_helper(lit.var()));
                (false, spelt(forced))
            }
        })
    }
}

impl Theory {
    /// Reads rows of `width` DIMACS numbers of eight bytes, padded with 0. If there is no width, each ends at its 0.
    fn queries(&self, numbers: &[u8], width: Option<usize>) -> PyResult<Cnf> {
        let (numbers, variables, mut queries) = (numbers.as_chunks().0, self.variables() as u64, Cnf::default());
        let number = |bytes: &[u8; 8]| i64::from_le_bytes(*bytes);
        if let Some(unknown) = numbers.iter().map(number).find(|number| number.unsigned_abs() > variables) {
            self.literal(unknown)?;
        }
        let add = |row: &[[u8; 8]]| queries.push(row.iter().map(number).filter_map(Lit::from_dimacs));
        match width {
            Some(width) => numbers.chunks(width).for_each(add),
            None => numbers.split_inclusive(|bytes| number(bytes) == 0).for_each(add),
        }
        Ok(queries)
    }

    fn literal(&self, number: i64) -> PyResult<Lit> {
        let unknown =
            || refused(format_args!("{number} is not a literal: the variables are 1 to {}", self.variables()));
        Lit::from_dimacs(number).filter(|lit| lit.var().index() < self.variables()).ok_or_else(unknown)
    }
}
