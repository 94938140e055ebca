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

    /// A byte for each query, which is 1 if it is entailed. The queries are rows of `width` DIMACS numbers of four bytes,
    /// padded with 0. If there is no width, each ends at its 0.
    fn entails<'py>(&self, py: Python<'py>, numbers: &[u8], width: Option<usize>) -> PyResult<Bound<'py, PyByteArray>> {
        let answers = py.detach(|| {
            let (numbers, mut queries) = (numbers.as_chunks::<4>().0, Cnf::default());
            let numbers = || numbers.iter().map(|bytes| i64::from(i32::from_le_bytes(*bytes)));
            let mut clause = Vec::new();
            for (number, count) in numbers().zip(1..) {
                if number != 0 {
                    clause.push(self.literal(number)?);
                }
                if width.map_or(number == 0, |width| usize::is_multiple_of(count, width)) {
                    queries.push(clause.drain(..));
                }
            }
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
    fn literal(&self, number: i64) -> PyResult<Lit> {
        let unknown =
            || refused(format_args!("{number} is not a literal: the variables are 1 to {}", self.variables()));
        Lit::from_dimacs(number).filter(|lit| lit.var().index() < self.variables()).ok_or_else(unknown)
    }
}
