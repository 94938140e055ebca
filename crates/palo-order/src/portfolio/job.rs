//! From runs to instances, and the climb that learns from them.

use palo_core::{Learner, LearnerState, Method, Settings, Watcher};
use palo_job::{Finished, Job, Session, Taking};

use super::{
    instance::{self, Instance},
    measure::{MOST_MOVED, Portfolio},
};
use crate::{
    Error, Options,
    intake::{Read, Reader},
    items::Item,
    run::Run,
    start::Start,
};

/// ε unless it is chosen, as a share of the most that one solver can cost.
const DEFAULT_EPSILON: f64 = 0.01;

pub(super) struct PortfolioJob<'a, P: Portfolio> {
    start: Option<&'a [String]>,
    cutoff: Option<f64>,
    /// How many there are: a state's, a sample's, or a stream's first problem's.
    solvers: Option<usize>,
    stored: Option<LearnerState<P::Element, Instance>>,
    is_stream: bool,
    /// The solver that the sample has chosen to begin the start.
    first: Option<Item>,
    /// The part of δ that a new climb on a sample leaves to other tests.
    spare: f64,
    spared: Option<Settings>,
}

/// A climb that has taken its problems.
pub(super) struct PortfolioRun<P: Portfolio> {
    pub learner: Learner<P>,
    pub names: Vec<String>,
    /// The settings with the part of δ that it has just left to other tests.
    pub spared: Option<Settings>,
    pub read: Read,
}

impl<'a, P: Portfolio> PortfolioJob<'a, P> {
    /// `stored` has the number of its solvers.
    pub fn run(
        session: Session,
        reader: Reader,
        options: &'a Options,
        stored: Option<(usize, LearnerState<P::Element, Instance>)>,
        spare: f64,
        watcher: &mut impl Watcher,
    ) -> Result<PortfolioRun<P>, Error> {
        let (solvers, stored) = stored.unzip();
        let job = Self {
            start: options.start.as_deref(),
            cutoff: reader.runs.cutoff,
            solvers,
            stored,
            is_stream: options.choices.stream,
            first: None,
            spare,
            spared: None,
        };
        let Finished { mut job, reader, climb, skipped, closing } = session.run(job, reader, watcher)?;
        let (names, read) = (reader.items.names(0..job.solvers(&reader)), Read { reader, skipped, closing });
        Ok(PortfolioRun { learner: climb, names, spared: job.spared, read })
    }

    fn solvers(&mut self, reader: &Reader) -> usize {
        *self.solvers.get_or_insert(reader.items.len())
    }

    fn instance(&mut self, reader: &Reader, runs: &[Run]) -> Result<Instance, palo_files::Error> {
        Instance::of(runs, self.solvers(reader), self.cutoff).map_err(|solver| {
            let cause =
                "is new, but a climb keeps the solvers that it began with: a state's, or a stream's first problem's";
            palo_files::Error::new(
                &reader.runs.file,
                format_args!("the solver {:?} {cause}", reader.items.name(solver)),
            )
        })
    }
}

impl<P: Portfolio> Job for PortfolioJob<'_, P> {
    type Reader = Reader;
    type Climb = Learner<P>;
    type Error = Error;
    const TAKING: Taking = Taking::InGroups;

    fn join(first: &mut Vec<Run>, next: Vec<Run>) {
        first.extend(next);
    }

    fn problem(&mut self, reader: &Reader, runs: Vec<Run>) -> Result<Option<Instance>, palo_files::Error> {
        Ok(self.problems(reader, vec![runs], &mut ())?.pop())
    }

    fn problems(
        &mut self,
        reader: &Reader,
        all: Vec<Vec<Run>>,
        _: &mut impl Watcher,
    ) -> Result<Vec<Instance>, palo_files::Error> {
        instance::check_size(&all, self.solvers(reader), &reader.runs.file)?;
        let all: Vec<_> = all.into_iter().map(|runs| self.instance(reader, &runs)).collect::<Result<_, _>>()?;
        if self.stored.is_none() && self.start.is_none() && !self.is_stream {
            let portfolio = P::of(&reader.items.names(0..self.solvers(reader)), self.cutoff);
            self.first = portfolio.ok().and_then(|portfolio| portfolio.first(&all));
        }
        Ok(all)
    }

    fn default_epsilon(&self) -> f64 {
        DEFAULT_EPSILON * P::unit(self.cutoff)
    }

    fn climb(&mut self, reader: &mut Reader, mut settings: Settings) -> Result<Learner<P>, Error> {
        let mut order: Vec<Item> = (0..self.solvers(reader)).collect();
        instance::check_size(&[], order.len(), &reader.runs.file)?;
        let portfolio = P::of(&reader.items.names(0..order.len()), self.cutoff)?;
        if let Some(names) = self.start {
            Start::new(names).arrange(&reader.items, &mut order);
        }
        if let Some(first) = self.first {
            order[..=first].rotate_right(1);
        }
        if self.spare > 0.0 && self.stored.is_none() && !self.is_stream && settings.method() == Method::Betting {
            let part = |share: f64| Settings::new(settings.epsilon(), share * settings.delta().get());
            (self.spared, settings) = (Some(part(self.spare)?), part(1.0 - self.spare)?);
        }
        let start = self.stored.as_ref().map_or_else(|| portfolio.following(&order), |it| Ok(it.start().clone()))?;
        if settings.method() == Method::Figure1 && order.len() > 1 && portfolio.moves(&start) == 0 {
            return Err(Error::usage(format_args!(
                "Figure 1 needs moves, which only orders of up to {MOST_MOVED} solvers have"
            )));
        }
        Ok(palo_job::learner(portfolio.starting_at(&start), start, settings, self.stored.take())?)
    }
}
