//! Solver portfolios: the order, or the time slices, that reach a solution soonest on a sample of instances.

mod fit;
mod instance;
mod schedule;
mod sequence;

use infgraph::Strategy;
use palo_core::{Learner, LearnerState, Measure, Method, Verdict, Watcher};
use serde::{Deserialize, Serialize};

use self::{
    instance::Instance,
    schedule::{Schedule, Schedules},
    sequence::Sequences,
};
use crate::{
    Answer, Error, Options,
    intake::{Intake, Reader},
    items::Item,
    run::Run,
    start::Start,
    state::Climb,
};

/// ε unless it is chosen, as a share of the most that one solver can cost.
const DEFAULT_EPSILON: f64 = 0.01;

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
    learner: Either,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Either {
    Order(LearnerState<Strategy, Instance>),
    Schedule(LearnerState<Schedule, Instance>),
}

/// A way to run solvers one after another.
trait Portfolio: Measure<Problem = Instance> + Sized {
    /// What a gain of one whole run is, in the measure's units.
    fn unit(&self) -> f64;
    /// The same portfolio, for a climb from `start`.
    fn starting_at(self, _start: &Self::Element) -> Self {
        self
    }
    /// The element that runs the solvers in `order`.
    fn following(&self, order: &[Item]) -> Result<Self::Element, Error>;
    fn cost(&self, element: &Self::Element, on: &Instance) -> f64;
}

/// The problems to learn from, of which the first have been read so as to know the solvers.
struct Session<'a, W> {
    intake: &'a mut Intake,
    options: &'a Options,
    watcher: &'a mut W,
    ready: Vec<Vec<Run>>,
    solvers: usize,
}

pub(crate) fn learn(
    intake: &mut Intake,
    options: &Options,
    stored: Option<Stored>,
    watcher: &mut impl Watcher,
) -> Result<(Answer, Climb), Error> {
    let cutoff = intake.entries.runs.cutoff;
    let ready = match &stored {
        _ if !options.choices.stream => intake.all(Vec::extend)?,
        Some(_) => Vec::new(),
        None => intake.next(Vec::extend)?.into_iter().collect(),
    };
    let solvers = stored.as_ref().map_or(intake.entries.items.len(), |stored| stored.solvers);
    instance::check_size(&ready, solvers, &intake.entries.runs.file)?;
    let names = intake.entries.items.names(0..solvers);
    let mut session = Session { intake, options, watcher, ready, solvers };
    let (order, schedule) = match stored.map(|stored| stored.learner) {
        Some(Either::Order(state)) => (Some(state), None),
        Some(Either::Schedule(state)) => (None, Some(state)),
        None => (None, None),
    };
    let (answer, learner) = if options.schedule {
        let refusal = || Error::usage("--schedule shares out a time limit; give it with --cutoff");
        let schedules = Schedules::new(solvers, cutoff.ok_or_else(refusal)?);
        let (verdict, costs, learner) = session.run(schedules, schedule)?;
        let (alone, par10) = fit::single_best(schedules, learner.remembered());
        let verdict =
            verdict.map(|slices| slices.into_iter().map(|slice| (names[slice.solver].clone(), slice.time)).collect());
        let (costs, single_best) = (Costs { single_best: Some(par10), ..costs }, Some(names[alone[0].solver].clone()));
        (Answer::Schedule(Solvers { verdict, costs, cutoff, single_best }), Either::Schedule(learner.into_state()))
    } else {
        let (verdict, costs, learner) = session.run(Sequences::new(&names, cutoff)?, order)?;
        let verdict = verdict.map(|strategy| strategy.arcs().map(|arc| names[arc.index()].clone()).collect());
        (Answer::Order(Solvers { verdict, costs, cutoff, single_best: None }), Either::Order(learner.into_state()))
    };
    Ok((answer, Climb::Portfolio(Box::new(Stored { solvers, learner }))))
}

type Finished<P> = (Verdict<<P as palo_core::Space>::Element>, Costs, Learner<P>);

impl<W: Watcher> Session<'_, W> {
    fn run<P: Portfolio>(
        &mut self,
        portfolio: P,
        state: Option<LearnerState<P::Element, Instance>>,
    ) -> Result<Finished<P>, Error> {
        let mut learner = match state {
            Some(state) => Learner::resume(portfolio.starting_at(state.start()), state),
            None => self.begin(portfolio)?,
        };
        self.options.choices.epsilon.map(|epsilon| learner.set_epsilon(epsilon)).transpose()?;
        let ready = std::mem::take(&mut self.ready).into_iter().map(|runs| instance(self.intake, self.solvers, &runs));
        let ready = ready.collect::<Result<Vec<_>, _>>()?;
        if self.options.choices.stream {
            ready.into_iter().try_for_each(|instance| learner.observe(instance))?;
            self.stream(&mut learner)?;
        } else {
            learner.sample_watched(ready, self.options.choices.seed, self.watcher)?;
        }
        let verdict = learner.verdict();
        let (portfolio, seen) = (learner.measure(), learner.remembered());
        let [start, result, best_guess] = [&verdict.certificate.start, &verdict.result, &verdict.best_guess]
            .map(|element| seen.iter().map(|on| portfolio.cost(element, on)).sum::<f64>() / seen.len().max(1) as f64);
        Ok((verdict, Costs { problems: seen.len(), start, result, best_guess, single_best: None }, learner))
    }

    fn begin<P: Portfolio>(&self, portfolio: P) -> Result<Learner<P>, Error> {
        let mut order: Vec<Item> = (0..self.solvers).collect();
        if let Some(names) = &self.options.start {
            Start::new(names).arrange(&self.intake.entries.items, &mut order);
        }
        let (start, settings) =
            (portfolio.following(&order)?, self.options.choices.settings(DEFAULT_EPSILON * portfolio.unit())?);
        if settings.method() == Method::Figure1 && self.solvers > 1 && portfolio.moves(&start) == 0 {
            let most = sequence::MOST_MOVED;
            return Err(Error::usage(format_args!(
                "Figure 1 needs moves, which only orders of up to {most} solvers have"
            )));
        }
        Ok(Learner::new(portfolio.starting_at(&start), start, settings)?)
    }

    fn stream<P: Portfolio>(&mut self, learner: &mut Learner<P>) -> Result<(), Error> {
        let next = || {
            let runs = self.intake.next(Vec::extend)?;
            Ok(runs.map(|runs| instance(self.intake, self.solvers, &runs)).transpose()?)
        };
        learner.stream_from(next, self.watcher)
    }
}

fn instance(intake: &Intake, solvers: usize, runs: &[Run]) -> Result<Instance, palo_files::Error> {
    let Reader { runs: input, items, .. } = &intake.entries;
    Instance::of(runs, solvers, input.cutoff).map_err(|solver| {
        let cause =
            "is new, but a climb keeps the solvers that it began with: a state's, or a stream's first problem's";
        palo_files::Error::new(&input.file, format_args!("the solver {:?} {cause}", items.name(solver)))
    })
}
