//! One run of compiling: a file of queries and perhaps a state in; bounds and a state out.

use palo_core::{Choices, Watcher};
use palo_files::{Fingerprint, Format, Intake, Ledger, Source, Stored};
use palo_sat::Cnf;
use serde::{Deserialize, Serialize};

use super::{Compilation, Compiler, DEFAULT_EPSILON, compiler::Progress};
use crate::{
    Error, Queries, Theory,
    queries::{self, Each},
};

/// What a user may choose. What is left out is taken from the state, or else has its default.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The most literals that W may add to the theory's Horn clauses.
    pub size: Option<usize>,
    /// ε, δ and the other options that every job has.
    pub choices: Choices,
}

/// Two climbs that can go on under the same δ, and which queries they have used.
pub type State = palo_files::State<Kept>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kept {
    theory: Fingerprint,
    ledger: Ledger,
    progress: Progress,
}

impl Stored for Kept {
    const FORMAT: Format = Format { name: "palo horn state", version: 1 };
}

/// Learns bounds from a file of queries, going on from `state` if there is one.
pub fn compile(
    theory: &Theory,
    queries: Source,
    options: &Options,
    state: Option<State>,
    watcher: &mut impl Watcher,
) -> Result<(Compilation, State), Error> {
    let (mut compiler, ledger) = match state {
        Some(state) => resume(state, theory, options)?,
        None => (Compiler::new(theory, options.choices.settings(DEFAULT_EPSILON)?, options.size)?, Ledger::default()),
    };
    let (file, mut bad_entry) = (queries.name().to_owned(), None);
    let mut intake = Intake::new(Each::new(Queries::open(theory, queries)?), ledger, options.choices.all_new);
    if options.choices.stream {
        let streamed = stream(&mut compiler, &mut intake, watcher);
        bad_entry = intake.bad_entry(streamed)?;
    } else {
        let sample = std::iter::from_fn(|| intake.next(|_, _| ()).transpose()).collect::<Result<Cnf, _>>()?;
        compiler.sample(&sample, options.choices.seed)?;
    }
    let (compilation, (_, ledger, _)) = (compiler.finish(), intake.close());
    if compilation.problems_used == 0 && !watcher.wants_to_stop() {
        return Err(palo_files::Error::new(file, "it has no queries").into());
    }
    let state = State::new(Kept { theory: fingerprint(theory), ledger, progress: compiler.into_progress() });
    state.unless_cut_short(bad_entry)?;
    Ok((compilation, state))
}

fn resume<'a>(state: State, theory: &'a Theory, options: &Options) -> Result<(Compiler<'a>, Ledger), Error> {
    if state.theory != fingerprint(theory) {
        return Err(state.refusal("it was made with another theory, and can only go on with that").into());
    }
    let settings = options.choices.going_on_from(state.progress.settings()?).map_err(|cause| state.refusal(cause))?;
    state.same_option("--size", state.progress.size, options.size)?;
    let (_, kept) = state.into_parts();
    Ok((Compiler::resume(theory, kept.progress, settings.epsilon())?, kept.ledger))
}

fn stream(compiler: &mut Compiler, intake: &mut Intake<Each>, watcher: &impl Watcher) -> Result<(), Error> {
    while !compiler.is_done() && !watcher.wants_to_stop() {
        match intake.next(|_, _| ()) {
            Ok(Some(query)) => compiler.observe(&query)?,
            Err(fault) if !watcher.wants_to_stop() => return Err(fault.into()),
            _ => break,
        }
    }
    Ok(())
}

fn fingerprint(theory: &Theory) -> Fingerprint {
    theory.clauses().iter().map(queries::fingerprint).fold(Fingerprint::default(), Fingerprint::then)
}
