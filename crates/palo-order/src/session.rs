//! One run of learning: runs and perhaps a state in; a verdict and a state out.

use palo_core::{Verdict, Watcher};
use palo_files::{Source, printable, quoted_list};

use crate::{
    Error, Input, Kind, Options, State, Tally,
    history::{self, Tests},
    intake,
    portfolio::{self, Solvers},
    read::Runs,
    start,
    state::{Climb, Kept, Question},
};

/// A [`Watcher`] that can also follow the reading of a table, since only [`learn`] knows whether a path is one.
pub trait TableWatcher: Watcher {
    /// A table is about to be read.
    fn reading(&mut self, source: Source) -> Result<Source, palo_files::Error> {
        Ok(source)
    }
}

impl TableWatcher for () {}

/// What a run found.
#[derive(Clone, Debug)]
pub struct Learned {
    /// The result and its certificate.
    pub answer: Answer,
    /// What the input held.
    pub tally: Tally,
    /// What to store in order to go on.
    pub state: State,
}

/// The answer to each kind of question.
#[derive(Clone, Debug)]
pub enum Answer {
    /// The order for the next cycle.
    Tests(Box<Tests>),
    /// The order in which to try solvers.
    Order(Solvers<String>),
    /// Solvers with their time slices.
    Schedule(Solvers<(String, f64)>),
}

impl Answer {
    /// What was ordered.
    pub fn kind(&self) -> Kind {
        if matches!(self, Self::Tests(_)) { Kind::Tests } else { Kind::Portfolio }
    }

    /// The result, or else the best guess, as its user runs it: a runner's file, a name on each line, or a name, a tab
    /// and a time on each line.
    pub fn file(&self, unproven: bool) -> String {
        fn pick<T>(verdict: &Verdict<Vec<T>>, unproven: bool) -> &[T] {
            if unproven { &verdict.best_guess } else { &verdict.result }
        }
        match self {
            Self::Tests(tests) => {
                let emitted = if unproven { &tests.best_guess.emitted } else { &tests.result.emitted };
                emitted.clone().unwrap_or_else(|| start::names_file(pick(&tests.verdict, unproven)))
            }
            Self::Order(solvers) => start::names_file(pick(&solvers.verdict, unproven)),
            Self::Schedule(solvers) => {
                let line = |(name, time): &(String, f64)| format!("{}\t{time}\n", printable(name));
                pick(&solvers.verdict, unproven).iter().map(line).collect()
            }
        }
    }
}

/// Learns from the runs in `input`, going on from `state` if there is one.
pub fn learn(
    input: Input,
    options: &Options,
    state: Option<State>,
    watcher: &mut impl TableWatcher,
) -> Result<Learned, Error> {
    let (mut items, used, earlier, climb) = match state.map(State::into_parts) {
        Some((file, Kept { question, items, used, climb })) => (items, used, Some((file, question)), Some(climb)),
        None => Default::default(),
    };
    let runs = Runs::open(input, options, &mut items, watcher)?;
    check_fit(options, &runs)?;
    let mut question = Question::new(options, &runs)?;
    if let Some((file, earlier)) = earlier {
        if let Some(cause) = earlier.conflict(&question, options) {
            return Err(palo_files::Error::new(file, cause).into());
        }
        question = earlier;
    }
    let options = &Options { start: question.start.clone(), ..options.clone() };

    let mut intake = intake::open(runs, items, used, options.choices.all_new);
    let (answer, climb) = match (climb, intake.entries.runs.kind) {
        (Some(Climb::Tests(stored)), _) => history::learn(&mut intake, options, Some(*stored), watcher)?,
        (Some(Climb::Portfolio(stored)), _) => portfolio::learn(&mut intake, options, Some(*stored), watcher)?,
        (None, Kind::Tests) => history::learn(&mut intake, options, None, watcher)?,
        (None, Kind::Portfolio) => portfolio::learn(&mut intake, options, None, watcher)?,
    };
    let (items, mut tally, used) = intake::close(intake);
    if let Some(names) = &options.start {
        tally.unknown_in_start = start::unknown(names, &items);
        // Tests come and go, but a solver that is not there is a slip of the pen.
        let allowed = if answer.kind() == Kind::Tests { names.len().saturating_sub(1) } else { 0 };
        if tally.unknown_in_start.len() > allowed {
            return Err(Error::usage(format_args!(
                "--start names {}, which no run has",
                quoted_list(&tally.unknown_in_start)
            )));
        }
    }
    Ok(Learned { answer, tally, state: State::new(Kept { question, items, used, climb }) })
}

/// Refuses options that belong to the other kind of input.
fn check_fit(options: &Options, runs: &Runs) -> Result<(), Error> {
    let (is_misfit, options, holds) = match runs.kind {
        Kind::Tests => (
            options.schedule || options.cutoff.is_some() || options.kind == Some(Kind::Portfolio),
            "--schedule, --cutoff and --kind portfolio are for solvers",
            "tests",
        ),
        Kind::Portfolio => (
            options.emit.is_some() || options.kind == Some(Kind::Tests),
            "--emit and --kind tests are for tests",
            "solvers",
        ),
    };
    if is_misfit { Err(Error::usage(format_args!("{options}, but {} holds {holds}", runs.file))) } else { Ok(()) }
}
