//! The lines of version 1, and the texts that its header hashed.

use std::collections::BTreeMap;

use palo_files::Fingerprint;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Limit, Outputs, Space, Target, journal::header::begun_differently};

/// The budget is known only by its hash. Whole numbers up to this are tried, so that a larger one can go on.
const LARGEST_BUDGET: u32 = 1_000_000;
/// The causes that are known to quote nothing of the user's.
const PLAIN_CAUSES: [&str; 6] = [
    "it ended with ",
    "the build ended with ",
    "the check ended with ",
    "the build timed out",
    "the check timed out",
    "it printed Inf",
];

#[derive(Deserialize)]
pub(super) struct Header {
    terms: BTreeMap<String, Fingerprint>,
    jobs: usize,
}

#[derive(Deserialize)]
pub(super) struct Entry {
    pub id: u64,
    pub asked: Fingerprint,
    pub measured: Measured,
}

#[derive(Clone, Deserialize)]
pub(super) struct Measured {
    pub ending: Ending,
    pub seconds: f64,
    pub answer: Option<[u64; 2]>,
    pub size: Option<f64>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Ending {
    Cost(f64),
    TimedOut,
    Crashed(String),
    Rejected(String),
}

/// The settings that the planner read.
pub(super) struct Settings {
    pub runs: Option<u64>,
    pub seconds: Option<f64>,
    pub instances: usize,
    pub held_back: usize,
    pub worst_cost: Option<f64>,
    pub maximise: bool,
    pub timing_slack: Option<f64>,
    pub outputs: Outputs,
    pub limit: Option<Limit>,
    pub plain_mean: bool,
    pub epsilon: f64,
    pub delta: f64,
    pub seed: u64,
    pub jobs: usize,
}

impl Header {
    /// The settings that it was begun with, if they differ from these in nothing but the budget and the jobs.
    pub fn settings(&self, space: &Space, target: &Target, now: &crate::Settings) -> Result<Settings, String> {
        let crate::Settings { instances, held_back, worst_cost, maximise, timing_slack, outputs, limit, .. } = *now;
        let crate::Settings { plain_mean, epsilon, delta, seed, .. } = *now;
        // A target runner's bound was then its worst cost too.
        let worst_cost = worst_cost.or(target.bound);
        let terms = json!({
            "bound": target.bound, "build": target.build, "check": target.check, "command": target.command,
            "cost": target.cost, "environment": target.environment, "folder": target.folder,
            "instances": target.instances, "ok exits": target.ok_exits, "retries": target.retries,
            "size": target.size, "timeout": target.timeout,
            "delta": delta, "epsilon": epsilon, "held back": held_back, "insist on mean": plain_mean, "limit": limit,
            "maximise": maximise, "outputs": outputs, "seed": seed, "timing slack": timing_slack,
            "worst cost": worst_cost,
        });
        if let Some((name, _)) = terms.as_object().into_iter().flatten().find(|(name, now)| !self.has(name, now)) {
            return Err(begun_differently(&format!("setting for {name}")));
        } else if self.terms.get("space or start") != Some(&Fingerprint::of(&space.released_form())) {
            return Err(begun_differently("space or start"));
        }
        let runs = self.budget("runs", now.runs, u64::from).ok_or_else(|| begun_differently("setting for runs"))?;
        let seconds =
            self.budget("seconds", now.seconds, f64::from).ok_or_else(|| begun_differently("setting for seconds"))?;
        Ok(Settings {
            runs,
            seconds,
            instances,
            held_back,
            worst_cost,
            maximise,
            timing_slack,
            outputs,
            limit,
            plain_mean,
            epsilon,
            delta,
            seed,
            jobs: self.jobs,
        })
    }

    fn has(&self, setting: &str, value: &Value) -> bool {
        self.terms.get(&format!("setting for {setting}")) == Some(&Fingerprint::of(&value.to_string()))
    }

    fn budget<T: serde::Serialize>(&self, setting: &str, now: Option<T>, whole: fn(u32) -> T) -> Option<Option<T>> {
        let mut guesses = [now, None].into_iter().chain((1..=LARGEST_BUDGET).map(whole).map(Some));
        guesses.find(|guess| self.has(setting, &json!(guess)))
    }
}

impl Measured {
    /// Version 1 kept a failed run's command and output in its cause.
    pub fn without_secrets(mut self) -> Self {
        if let Ending::Crashed(cause) | Ending::Rejected(cause) = &mut self.ending {
            let first = cause.lines().next().filter(|line| PLAIN_CAUSES.iter().any(|plain| line.starts_with(plain)));
            *cause = first.unwrap_or("it could not be started, or its cost could not be read").to_owned();
        }
        self
    }

    pub fn converted(&self) -> crate::Measured {
        let ending = match self.ending.clone() {
            Ending::Cost(cost) => crate::Ending::Cost(cost),
            Ending::TimedOut => crate::Ending::TimedOut,
            Ending::Crashed(cause) => crate::Ending::Crashed(cause),
            Ending::Rejected(cause) => crate::Ending::Rejected(cause),
        };
        crate::Measured { answer: self.answer, size: self.size, ..crate::Measured::new(ending, self.seconds) }
    }
}

impl Settings {
    pub fn oriented(&self, cost: f64) -> f64 {
        if self.maximise { -cost } else { cost }
    }

    pub fn worst(&self) -> Option<f64> {
        self.worst_cost.map(|worst| self.oriented(worst))
    }
}
