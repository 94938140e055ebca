//! One run of compiling: a file of queries and perhaps a state in; bounds and a state out.

use palo_core::{Choices, Settings, Watcher};
use palo_files::{Fingerprint, Ledger, Source};
use palo_job::{Body, Finished, Job, Session, term, terms};
use palo_sat::Lit;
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
pub type State = palo_job::State<Kept>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kept {
    progress: Progress,
}

#[derive(Deserialize)]
pub struct Version1 {
    theory: Fingerprint,
    ledger: Ledger,
    progress: Progress,
}

impl palo_job::Kept for Kept {
    const NAME: &str = "palo horn state";
    type Version1 = Version1;

    fn upgrade(Version1 { theory, ledger, progress }: Version1) -> Body<Self> {
        let question = terms([("theory", term(theory)), ("--size", term(progress.size))]);
        Body { question, settings: progress.settings(), ledger, kept: Self { progress } }
    }
}

/// Learns bounds from a file of queries, going on from `state` if there is one.
pub fn compile(
    theory: &Theory,
    queries: Source,
    options: &Options,
    state: Option<State>,
    watcher: &mut impl Watcher,
) -> Result<(Compilation, State), Error> {
    let (mut session, stored) = Session::open::<Kept>(state, options.choices)?;
    session.question.input(
        "theory",
        fingerprint(theory),
        "it was made with another theory, and can only go on with that",
    )?;
    let size = session.question.lasting("--size", options.size, || Compiler::default_size(theory))?;

    let queries = Each::new(Queries::open(theory, queries)?);
    let Finished { climb: mut compiler, closing, .. } =
        session.run(Compiling { theory, size, stored }, queries, watcher)?;
    Ok((compiler.finish(), closing.state(Kept { progress: compiler.into_progress() })?))
}

struct Compiling<'a> {
    theory: &'a Theory,
    size: usize,
    stored: Option<Kept>,
}

impl<'a> Job for Compiling<'a> {
    type Reader = Each<'a>;
    type Climb = Compiler<'a>;
    type Error = Error;
    const IF_EMPTY: Option<&'static str> = Some("it has no queries");

    fn problem(&mut self, _: &Each, query: Vec<Lit>) -> Result<Option<Vec<Lit>>, palo_files::Error> {
        Ok(Some(query))
    }

    fn default_epsilon(&self) -> f64 {
        DEFAULT_EPSILON
    }

    fn climb(&mut self, _: &mut Each, settings: Settings) -> Result<Compiler<'a>, Error> {
        Compiler::begin(self.theory, settings, Some(self.size), self.stored.take().map(|kept| kept.progress))
    }
}

fn fingerprint(theory: &Theory) -> Fingerprint {
    theory.clauses().iter().map(queries::fingerprint).fold(Fingerprint::default(), Fingerprint::then)
}
