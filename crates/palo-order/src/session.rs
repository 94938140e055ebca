//! One run of learning: runs and perhaps a state in; a verdict and a state out.

use palo_core::Verdict;
use palo_files::{printable, quoted_list};
use palo_job::{Question, Session};

use crate::{
    Columns, Error, Input, Kind, Options, State, TableWatcher, Tally,
    history::{self, Tests},
    intake::{Read, Reader},
    items::Items,
    portfolio::{self, Solvers},
    read::Runs,
    start,
    state::{Climb, Kept},
};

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
    let guessing = State::guessing(state.as_ref());
    let (mut session, kept) = Session::open(state, options.choices)?;
    let (mut items, by_name, by_id, stored) =
        kept.map_or((Items::default(), true, false, None), |it: Kept| (it.items, it.by_name, it.by_id, Some(it.climb)));
    items.is_coded_by_number = !by_name;
    let earlier = stored.as_ref().map(Climb::kind);
    let runs = Runs::open((input, guessing), options, earlier, &mut items, watcher)?;
    check_fit(options, &runs)?;
    let options = &Options { start: ask(&mut session.question, options, &runs)?, ..options.clone() };

    let (history, portfolio) = match stored {
        Some(Climb::Tests(history)) => (Some(*history), None),
        Some(Climb::Portfolio(portfolio)) => (None, Some(*portfolio)),
        None => (None, None),
    };
    let (kind, reader) = (runs.kind, Reader::new(runs, items, by_id, options.choices.all_new));
    let (answer, climb, Read { reader, skipped, closing }) = match kind {
        Kind::Tests => {
            let (tests, history, read) = history::learn(session, reader, options, history, watcher)?;
            (Answer::Tests(Box::new(tests)), Climb::Tests(Box::new(history)), read)
        }
        Kind::Portfolio if options.schedule => {
            let (solvers, stored, read) = portfolio::learn_schedule(session, reader, options, portfolio, watcher)?;
            (Answer::Schedule(solvers), Climb::Portfolio(Box::new(stored)), read)
        }
        Kind::Portfolio => {
            let (solvers, stored, read) = portfolio::learn_order(session, reader, options, portfolio, watcher)?;
            (Answer::Order(solvers), Climb::Portfolio(Box::new(stored)), read)
        }
    };
    let Reader { items, tally, has_ids, .. } = reader;
    let mut tally = Tally { known_problems: skipped.known + skipped.repeated, late_problems: skipped.late, ..tally };
    // A history's first run has checked its start, whose tests may be gone by now.
    let is_checked = earlier == Some(Kind::Tests) || items.len() == 0;
    if let Some(names) = options.start.as_ref().filter(|_| !is_checked) {
        tally.unknown_in_start = start::unknown(names, &items);
        // Tests come and go, but a solver that is not there is a slip of the pen.
        let allowed = if kind == Kind::Tests { names.len().saturating_sub(1) } else { 0 };
        if tally.unknown_in_start.len() > allowed {
            return Err(Error::usage(format_args!(
                "--start names {}, which no run has",
                quoted_list(&tally.unknown_in_start)
            )));
        }
    }
    let items = if kind == Kind::Tests && by_name { Items::default() } else { items };
    Ok(Learned { answer, tally, state: closing.state(Kept { items, by_name, by_id: has_ids, climb })? })
}

/// Checks the options that decide what is proven, and gives the start, which need not be given again.
fn ask(question: &mut Question, options: &Options, runs: &Runs) -> Result<Option<Vec<String>>, palo_files::Error> {
    let Columns { problem, item, cost, success, id, group, shard, time: _ } = &options.columns;
    question.option("--kind", runs.kind)?;
    let names = ["--problem", "--item", "--cost", "--success", "--id", "--group", "--shard"];
    for (name, column) in names.into_iter().zip([problem, item, cost, success, id, group, shard]) {
        question.option(name, column.as_ref().map(|column| column.to_lowercase()))?;
    }
    question.option("--emit", options.emit.map(|runner| runner.to_string()))?;
    question.option("--schedule", options.schedule)?;
    question.option("--cutoff", runs.cutoff.map(|cutoff| cutoff.to_string()))?;
    question.lasting("--start", options.start.clone().map(Some), || None)
}

/// Refuses options that belong to the other kind of input.
fn check_fit(options: &Options, runs: &Runs) -> Result<(), Error> {
    let (is_misfit, options, holds) = match runs.kind {
        Kind::Tests => (
            options.needs_solvers() || options.kind == Some(Kind::Portfolio),
            "--schedule, --cutoff and --kind portfolio are for solvers",
            "tests",
        ),
        Kind::Portfolio => (
            options.needs_tests() || options.kind == Some(Kind::Tests),
            "--emit, --changed, --time, --shard and --kind tests are for tests",
            "solvers",
        ),
    };
    if is_misfit { Err(Error::usage(format_args!("{options}, but {} holds {holds}", runs.file))) } else { Ok(()) }
}
