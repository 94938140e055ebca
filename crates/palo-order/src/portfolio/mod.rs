//! Solver portfolios: the order, or the time slices, that reach a solution soonest on a sample of instances.

mod fit;
mod instance;
mod job;
mod measure;
mod prefixes;
mod schedule;
mod sequence;
mod slices;

use infgraph::Strategy;
use palo_core::{Learner, LearnerState, Verdict, Watcher};
use palo_job::Session;
use serde::{Deserialize, Serialize};

use self::{
    instance::Instance,
    job::{PortfolioJob, PortfolioRun},
    measure::Portfolio,
    prefixes::FittedToAll,
    sequence::Sequences,
    slices::{Schedule, Schedules},
};
use crate::{
    Error, Options,
    intake::{Read, Reader},
};

/// What a sample says about a portfolio, whose result is a list of `T`.
#[derive(Clone, Debug)]
pub struct Solvers<T> {
    /// The result and its certificate.
    pub verdict: Verdict<Vec<T>>,
    /// Mean costs on the remembered instances, most of which the result was fitted to.
    pub costs: Costs,
    /// The time after which a solver is stopped.
    pub cutoff: Option<f64>,
    /// For schedules, the solver that does best alone on the remembered instances.
    pub single_best: Option<String>,
    /// Whether the result was fitted to the very instances that prove it, with δ shared among all that it might have been.
    pub is_fitted_to_all: bool,
}

/// The mean time of orders, or the PAR10 of schedules. A run that is not known counts as one that fails.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Costs {
    /// The problems behind the means.
    pub problems: usize,
    /// The start's.
    pub start: f64,
    /// The proven result's.
    pub result: f64,
    /// The best guess's.
    pub best_guess: f64,
    /// For schedules, that of the best solver alone.
    pub single_best: Option<f64>,
}

/// All that is kept of a portfolio.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stored {
    solvers: usize,
    learner: StoredLearner,
    #[serde(default)]
    fitted_to_all: Option<FittedToAll>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum StoredLearner {
    Order(LearnerState<Strategy, Instance>),
    Schedule(LearnerState<Schedule, Instance>),
}

impl Stored {
    pub fn epsilon(&self) -> f64 {
        match &self.learner {
            StoredLearner::Order(learner) => learner.settings().epsilon(),
            StoredLearner::Schedule(learner) => learner.settings().epsilon(),
        }
    }
}

type PortfolioResult<Part> = (Solvers<Part>, Stored, Read);

pub(crate) fn learn_order(
    session: Session,
    reader: Reader,
    options: &Options,
    stored: Option<Stored>,
    watcher: &mut impl Watcher,
) -> Result<PortfolioResult<String>, Error> {
    let (stored, mut fitted_to_all) = match stored {
        Some(Stored { solvers, learner: StoredLearner::Order(state), fitted_to_all }) => {
            (Some((solvers, state)), fitted_to_all)
        }
        _ => (None, None),
    };
    let PortfolioRun { mut learner, names, spared, read } =
        PortfolioJob::<Sequences>::run(session, reader, options, stored, prefixes::SHARE, watcher)?;
    let (mut verdict, cutoff) = (learner.verdict(), read.reader.runs.cutoff);
    if let Some(settings) = spared {
        fitted_to_all = Some(FittedToAll::test(&learner, verdict.best_guess.clone(), settings)?);
    }
    let is_fitted_to_all = fitted_to_all.as_ref().is_some_and(|it| it.join(&learner, &mut verdict));
    let costs = Costs::of(&learner, &verdict);
    let verdict = verdict.map(|strategy| strategy.arcs().map(|arc| names[arc.index()].clone()).collect());
    let learner = StoredLearner::Order(learner.into_state());
    let stored = Stored { solvers: names.len(), learner, fitted_to_all };
    Ok((Solvers { verdict, costs, cutoff, single_best: None, is_fitted_to_all }, stored, read))
}

pub(crate) fn learn_schedule(
    session: Session,
    reader: Reader,
    options: &Options,
    stored: Option<Stored>,
    watcher: &mut impl Watcher,
) -> Result<PortfolioResult<(String, f64)>, Error> {
    let stored = stored
        .and_then(|it| if let StoredLearner::Schedule(state) = it.learner { Some((it.solvers, state)) } else { None });
    let PortfolioRun { mut learner, names, read, .. } =
        PortfolioJob::<Schedules>::run(session, reader, options, stored, 0.0, watcher)?;
    let (verdict, cutoff) = (learner.verdict(), read.reader.runs.cutoff);
    let (alone, par10) = fit::single_best(*learner.measure(), learner.remembered());
    let costs = Costs { single_best: Some(par10), ..Costs::of(&learner, &verdict) };
    let verdict =
        verdict.map(|slices| slices.into_iter().map(|slice| (names[slice.solver].clone(), slice.time)).collect());
    let (learner, single_best) = (StoredLearner::Schedule(learner.into_state()), Some(names[alone[0].solver].clone()));
    let stored = Stored { solvers: names.len(), learner, fitted_to_all: None };
    Ok((Solvers { verdict, costs, cutoff, single_best, is_fitted_to_all: false }, stored, read))
}

impl Costs {
    fn of<P: Portfolio>(learner: &Learner<P>, verdict: &Verdict<P::Element>) -> Self {
        let (portfolio, seen) = (learner.measure(), learner.remembered());
        let [start, result, best_guess] = [&verdict.certificate.start, &verdict.result, &verdict.best_guess]
            .map(|element| seen.iter().map(|on| portfolio.cost(element, on)).sum::<f64>() / seen.len().max(1) as f64);
        Self { problems: seen.len(), start, result, best_guess, single_best: None }
    }
}
