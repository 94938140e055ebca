//! One run of compiling: a file of queries and perhaps a state in; bounds and a state out.

use palo_core::{Method, Settings};
use palo_files::{Fingerprint, Format, Ledger, Source};
use palo_sat::{Cnf, Lit};
use serde::{Deserialize, Serialize};

use super::{Compilation, Compiler, DEFAULT_DELTA, DEFAULT_EPSILON, compiler::Progress};
use crate::{Error, Queries, Theory};

const FORMAT: Format = Format { name: "palo horn state", version: 1 };

/// What a user may choose. What is left out is taken from the state, or else has its default.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A gain in coverage that is too small to care about.
    pub epsilon: Option<f64>,
    /// The chance of a false certificate.
    pub delta: Option<f64>,
    /// The tests that S climbs by.
    pub method: Option<Method>,
    /// The most literals that W may add to the theory's Horn clauses.
    pub size: Option<usize>,
    /// Shuffles the queries.
    pub seed: u64,
    /// Take the queries in order, and stop once all is proven.
    pub stream: bool,
    /// A file that the state does not know has only new queries.
    pub all_new: bool,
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
        let (epsilon, delta, method) = self.progress.settings();
        let size = self.progress.size;
        let other = [
            (self.theory != fingerprint(theory)).then(|| "another theory".to_owned()),
            options.delta.filter(|&now| now != delta).map(|_| format!("--delta {delta}")),
            options.method.filter(|&now| now != method).map(|_| format!("--method {method}")),
            options.size.filter(|&now| now != size).map(|_| format!("--size {size}")),
        ];
        if let Some(other) = other.into_iter().flatten().next() {
            let cause = format_args!("it was made with {other}, and can only go on with that");
            return Err(palo_files::Error::new(self.file, cause).into());
        }
        Ok((Compiler::resume(theory, self.progress, options.epsilon.unwrap_or(epsilon))?, self.ledger))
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
        None => {
            let settings =
                Settings::new(options.epsilon.unwrap_or(DEFAULT_EPSILON), options.delta.unwrap_or(DEFAULT_DELTA))?;
            (
                Compiler::new(theory, settings.with_method(options.method.unwrap_or_default()), options.size)?,
                Ledger::default(),
            )
        }
    };
    let file = queries.name().to_owned();
    let is_over = |compiler: &Compiler| options.stream && (compiler.is_done() || wants_to_stop());
    let (mut queries, mut novelty) = (Queries::open(theory, queries)?, ledger.novelty::<Vec<Lit>>(options.all_new));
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
            if options.stream { compiler.observe(&query)? } else { sample.push(query) }
        }
    }
    compiler.sample(&sample, options.seed)?;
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
