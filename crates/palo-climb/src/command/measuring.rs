//! How a candidate is measured, as a state stores it.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use palo_run::{Candidates, Reading, Target, template};
use serde::{Deserialize, Serialize};

use super::copies::Copies;
use crate::{Error, Settings};

/// A command and how its runs are judged: the parts of a [`Target`] that a climb uses.
///
/// Its texts may hold `{candidate}`, the path of a copy, besides `{instance}`, `{seed}` and `{build}`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Measuring {
    /// The program and its arguments.
    pub command: Vec<String>,
    /// Variables to set.
    pub environment: Vec<(String, String)>,
    /// The folder to run in. If it is gone, the current one serves.
    pub folder: PathBuf,
    /// What `{instance}` stands for.
    pub instances: Vec<String>,
    /// What a run costs.
    pub cost: Reading,
    /// The seconds after which a run is ended.
    pub timeout: Option<f64>,
    /// The exit codes that mean success. If there are none, 0 does.
    pub ok_exits: Vec<i32>,
    /// An untimed script that runs before a version's first run in each try or proof.
    pub build: Option<String>,
    /// An untimed script that must accept each run.
    pub check: Option<String>,
    /// The seconds after which a build or a check is ended.
    pub script_timeout: Option<f64>,
}

impl Measuring {
    /// What a runner takes.
    pub fn target(&self) -> Target {
        let Self { command, environment, folder, instances, cost, timeout, ok_exits, build, check, script_timeout } =
            self.clone();
        let folder = Some(folder).filter(|folder| folder.is_dir());
        Target {
            command,
            environment,
            folder,
            instances,
            cost,
            timeout,
            ok_exits,
            build,
            check,
            script_timeout,
            ..Target::default()
        }
    }

    /// Refuses what cannot be run, and fills in the settings that follow from the command.
    pub(super) fn settle(&self, settings: Settings, copies: &Copies) -> Result<Settings, Error> {
        let target = self.target();
        target.validate(copies)?;
        let names_file = matches!(&self.cost, Reading::File(path) if template::mentions(path, "candidate"));
        let mut seen = HashSet::new();
        if !target.mentions("candidate") && !names_file {
            let cause = "the command has no {candidate}, so it would never see the copy that is to be measured";
            return Err(Error::Setting(cause.into()));
        } else if let Some(twice) = self.instances.iter().find(|it| settings.held_back > 0 && !seen.insert(*it)) {
            return Err(Error::Setting(format!(
                "the instance {twice:?} is listed twice, so it cannot be held back unseen"
            )));
        }
        Ok(Settings {
            instances: self.instances.len().max(1),
            is_timed: self.cost.is_time(),
            is_seeded: target.mentions("seed"),
            worst_cost: settings
                .worst_cost
                .or(self.timeout.filter(|_| self.cost.is_time() && settings.range.is_none())),
            ..settings
        })
    }
}

impl Candidates for Copies {
    type Candidate = usize;

    fn names(&self) -> impl Iterator<Item = &str> {
        ["candidate"].into_iter()
    }

    fn words(&self, version: &usize, name: &str) -> Option<Vec<String>> {
        (name == "candidate").then(|| word(&self.path(*version)))
    }

    fn is_default(&self, version: &usize) -> bool {
        *version == 0
    }

    fn fingerprint(&self, version: &usize) -> u64 {
        *version as u64
    }
}

pub(super) fn word(path: &Path) -> Vec<String> {
    vec![path.display().to_string()]
}
