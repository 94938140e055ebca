//! One run of compiling: a file of queries and perhaps a state in; bounds and a state out.

use std::fmt::Display;

use palo_core::Choices;
use palo_files::{Fingerprint, Format, Ledger, Source, same_option};
use palo_sat::{Cnf, Lit};
use serde::{Deserialize, Serialize};

use super::{Compilation, Compiler, DEFAULT_EPSILON, compiler::Progress};
use crate::{Error, Queries, Theory};

const FORMAT: Format = Format { name: "palo horn state", version: 1 };

/// What a user may choose. What is left out is taken from the state, or else has its default.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The most literals that W may add to the theory's Horn clauses.
    pub size: Option<usize>,
    /// ε, δ and the other options that every job has.
    pub choices: Choices,
}

/// Two climbs that can go on under the same δ, and which queries they have used.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    #[serde(skip)]
    file: String,
    theory: Fingerprint,
    ledger: Ledger,
    progress: Progress,
}

impl State {
    /// Reads a stored state. One that is damaged is refused.
    pub fn read(source: Source) -> Result<Self, palo_files::Error> {
        Ok(Self { file: source.name().to_owned(), ..FORMAT.open(source)? })
    }

    /// The text to store.
    pub fn to_text(&self) -> String {
        FORMAT.seal(self)
    }

    fn resume<'a>(self, theory: &'a Theory, options: &Options) -> Result<(Compiler<'a>, Ledger), Error> {
        let refusal = |cause: &dyn Display| palo_files::Error::new(&self.file, cause);
        if self.theory != fingerprint(theory) {
            return Err(refusal(&"it was made with another theory, and can only go on with that").into());
        }
        let settings = options.choices.going_on_from(self.progress.settings()?).map_err(|cause| refusal(&cause))?;
        same_option(&self.file, "--size", self.progress.size, options.size)?;
        Ok((Compiler::resume(theory, self.progress, settings.epsilon())?, self.ledger))
    }
}

/// Learns bounds from a file of queries, going on from `state` if there is one.
///
/// A stream ends early once `wants_to_stop` says so, and a read that fails for that reason is no error.
pub fn compile(
    theory: &Theory,
    queries: Source,
    options: &Options,
    state: Option<State>,
    wants_to_stop: impl Fn() -> bool,
) -> Result<(Compilation, State), Error> {
    let (mut compiler, mut ledger) = match state {
        Some(state) => state.resume(theory, options)?,
        None => (Compiler::new(theory, options.choices.settings(DEFAULT_EPSILON)?, options.size)?, Ledger::default()),
    };
    let file = queries.name().to_owned();
    let is_over = |compiler: &Compiler| options.choices.stream && (compiler.is_done() || wants_to_stop());
    let (mut queries, mut novelty) =
        (Queries::open(theory, queries)?, ledger.novelty::<Vec<Lit>>(options.choices.all_new));
    let (mut sample, mut ended) = (Cnf::default(), false);
    while !ended && !is_over(&compiler) {
        match queries.next_batch() {
            Ok(Some(batch)) => batch.iter().try_for_each(|query| novelty.push(content(query), query.to_vec())),
            Ok(None) => {
                ended = true;
                novelty.end()
            }
            Err(_) if is_over(&compiler) => break,
            Err(fault) => return Err(fault.into()),
        }
        .map_err(|unknown| palo_files::Error::new(&file, unknown))?;
        while !is_over(&compiler)
            && let Some(query) = novelty.pop()
        {
            if options.choices.stream { compiler.observe(&query)? } else { sample.push(query) }
        }
    }
    compiler.sample(&sample, options.choices.seed)?;
    ledger.record(&novelty);
    let compilation = compiler.finish();
    if ended && compilation.problems_used == 0 {
        return Err(palo_files::Error::new(file, "it has no queries").into());
    }
    let (file, theory) = ("the state".to_owned(), fingerprint(theory));
    Ok((compilation, State { file, theory, ledger, progress: compiler.into_progress() }))
}

fn content(clause: &[Lit]) -> Fingerprint {
    Fingerprint::of(&format!("{clause:?}"))
}

fn fingerprint(theory: &Theory) -> Fingerprint {
    theory.clauses().iter().map(content).fold(Fingerprint::default(), Fingerprint::then)
}
