//! What a journal says by itself, without the command, even while a tuner is writing it.

use std::path::Path;

use serde::Serialize;

use super::{
    header::Values,
    lines::{self, Contents, Line},
};
use crate::{
    Error, Named,
    tuner::{Fact, ProofEnding, Purpose},
};

/// Where the tuning in a journal stands.
#[derive(Clone, Debug, Serialize)]
pub struct Status {
    /// `searching`, `checking`, `proving` or `finished`.
    pub stage: &'static str,
    /// The runs that have finished.
    pub runs: u64,
    /// Their seconds, summed.
    pub seconds: f64,
    /// The latest budget in runs.
    pub most_runs: Option<u64>,
    /// The latest budget in seconds.
    pub most_seconds: Option<f64>,
    /// The configuration to beat.
    pub default: Named,
    /// The one that was proven better, if any.
    pub proven: Option<Named>,
    /// What looks best.
    pub best_guess: Named,
    /// The cost that the model expects of that, and the default's, once there is an estimate.
    pub costs: Option<[f64; 2]>,
    /// Whether costs are seconds.
    pub is_timed: bool,
    /// Whether a higher cost is better.
    pub maximise: bool,
}

impl Status {
    /// Reads a journal, and neither changes nor locks it.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let refusal = |cause| Err(palo_files::Error::new(path.display(), cause).into());
        let (header, lines) = match path.is_file().then(|| lines::read(path)).transpose()? {
            Some(Contents::Current(header, lines)) => (header, lines),
            Some(Contents::Version1(_)) => {
                return refusal("it is of version 1; run its `palo tune` command to convert it");
            }
            Some(Contents::Empty) => return refusal("it is empty"),
            None => return refusal("there is no journal by that name"),
        };
        let named = |values: &Values| Named(values.clone().into_iter().collect());
        let (default, settings) = (named(&header.default), &header.settings);
        let mut status = Self {
            stage: "searching",
            runs: 0,
            seconds: 0.0,
            most_runs: settings.runs,
            most_seconds: settings.seconds,
            best_guess: default.clone(),
            default,
            proven: None,
            costs: None,
            is_timed: header.is_timed,
            maximise: settings.maximise,
        };
        let mut candidates = Vec::new();
        for line in &lines {
            match line {
                Line::Sitting { runs, seconds, .. } => (status.most_runs, status.most_seconds) = (*runs, *seconds),
                Line::Fact(Fact::Ran { measured, .. }) => {
                    (status.runs, status.seconds) = (status.runs + 1, status.seconds + measured.seconds);
                }
                Line::Fact(Fact::Planned(plan)) => {
                    status.stage = match plan.purpose {
                        Purpose::Opening | Purpose::Search { .. } => "searching",
                        Purpose::Check => "checking",
                        Purpose::Proof { .. } => "proving",
                    };
                }
                Line::Fact(Fact::Guessed { configuration, forecast, default }) => {
                    status.best_guess = named(configuration);
                    status.costs = Some([forecast.cost_beside(*default), *default].map(|cost| settings.oriented(cost)));
                }
                Line::Fact(Fact::Opened { candidate, .. }) => candidates.push(candidate),
                Line::Fact(Fact::Closed { number, how: ProofEnding::Won }) => {
                    status.proven = candidates.get(*number).map(|candidate| named(candidate));
                }
                Line::Fact(Fact::Settled(candidate)) => status.proven = Some(named(candidate)),
                Line::Fact(Fact::Dropped { configuration, .. }) => {
                    status.proven.take_if(|proven| *proven == named(configuration));
                    (status.best_guess, status.costs) = (status.default.clone(), None);
                }
                Line::Fact(Fact::Ended { result, .. }) => {
                    (status.stage, status.proven) = ("finished", result.as_ref().map(named));
                }
                _ => {}
            }
        }
        Ok(status)
    }
}
