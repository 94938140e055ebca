//! `palo.tune`.

use std::{collections::BTreeMap, path::PathBuf};

use palo_tune::{Draft, Ending, Error, Measured, Options, Reading, Session, Settings, Study, Target};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::json;

use crate::exchange::{Forms, bad_state, forms, options, refused};

#[derive(Deserialize)]
struct Question {
    /// In the short form of the command line.
    parameters: Vec<String>,
    forbid: Vec<String>,
    try_first: Vec<BTreeMap<String, String>>,
    /// What tells the instances from any others, if there are some.
    instances: Option<String>,
    settings: Settings,
}

#[pyclass]
pub struct Tuner {
    session: Session,
    study: Study,
}

#[pymethods]
impl Tuner {
    #[new]
    fn new(py: Python, json: &str, state: Option<PathBuf>) -> PyResult<Self> {
        let Question { parameters, forbid, try_first, instances, settings } = options(json)?;
        let draft = parameters.iter().try_fold(Draft::default(), |draft, text| draft.with_parameter(text));
        let draft = draft.and_then(|draft| forbid.iter().try_fold(draft, |draft, text| draft.forbidding(text)));
        let space = draft.and_then(|draft| draft.with_switches("{name}=").finish()).map_err(refused)?;
        let configuration = |values: &BTreeMap<String, String>| {
            space.configuration(&values.iter().map(|(name, text)| (name.as_str(), text.clone())).collect())
        };
        let to_try = try_first.iter().map(configuration).collect::<Result<_, _>>().map_err(refused)?;

        // Nothing runs this command. It gives a journal its question, and the verdict its words.
        let command =
            ["{params}"].into_iter().chain(settings.is_seeded.then_some("{seed}")).map(str::to_owned).collect();
        let instances = instances.map(|print| (0..settings.instances).map(|at| format!("{print} {at}")).collect());
        let target = Target {
            command,
            instances: instances.unwrap_or_default(),
            cost: Reading::LastNumber,
            ..Target::default()
        };
        let session = Session { space, target, settings, journal: state, slurm_worker: None };
        let study = py.detach(|| session.open(Options { to_try, ..Options::default() })).map_err(failure)?;
        Ok(Self { session, study })
    }

    /// A run's number, the JSON of its parameters, its instance and its seed.
    fn ask(&mut self) -> Option<(u64, String, usize, u64)> {
        let run = self.study.ask()?;
        Some((run.id, json!(self.session.space.named(&run.configuration)).to_string(), run.instance, run.seed))
    }

    /// A run with no cost has failed, with an exception of this `kind`.
    fn tell(&mut self, py: Python, id: u64, cost: Option<f64>, kind: &str, seconds: f64) -> PyResult<()> {
        let ending = cost.map_or_else(|| Ending::Crashed(format!("it raised {kind}")), Ending::Cost);
        py.detach(|| self.study.tell(id, Measured::new(ending, seconds))).map_err(failure)
    }

    fn is_done(&self) -> bool {
        self.study.tuner().is_done()
    }

    /// The JSON of each finished run's parameters, instance, seed, cost, purpose and seconds.
    fn runs(&self) -> String {
        let row = |run: palo_tune::LoggedRun| {
            let cost = if let Ending::Cost(cost) = run.ending { Some(cost) } else { None };
            let parameters = self.session.space.named(&run.configuration);
            json!([parameters, run.instance, run.seed, cost, run.purpose, run.measured.seconds])
        };
        self.study.tuner().runs().into_iter().map(row).collect::<serde_json::Value>().to_string()
    }

    fn verdict(&self, py: Python) -> PyResult<Forms> {
        py.detach(|| Ok(forms(palo_cli::shown::tuning(&self.study.tuned().map_err(failure)?, &self.session))))
    }

    fn close(&mut self) -> PyResult<()> {
        self.study.close().map_err(failure)
    }
}

fn failure(cause: Error) -> PyErr {
    if matches!(cause, Error::File(_)) { bad_state(cause) } else { refused(cause) }
}
