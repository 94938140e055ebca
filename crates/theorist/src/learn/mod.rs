//! Ordering a theory's defaults from examples, with a certificate. [`learn`] is what `palo theorist learn` runs.
//!
//! An order is scored by Equation 4 on what a [`Reasoner`](crate::Reasoner) would answer with it. Only orders that
//! follow the theory's `prefer` statements are tried (the paper's N-Acc2).

mod accuracy;
mod compiled;
mod examples;
mod fit;
mod ground_example;
mod grounding_cache;
mod marker;
mod state;
#[cfg(test)]
mod tests;
mod truth_table;

use palo_core::{Choices, Learner, Settings, Verdict};
use palo_files::{Entries, Source};
use palo_job::{Finished, Job, Session};
use serde::Serialize;
pub use state::State;

use self::{
    accuracy::Accuracy,
    compiled::{Example, Kind},
    examples::{ExampleReader, Labelled},
    grounding_cache::GroundingCache,
    state::KeptDefaults,
};
pub use crate::Error;
use crate::{
    Semantics, Theory,
    rules::{DEFAULT_EPSILON, Priorities, Scores},
};

/// How to learn. Each field is the option of `palo theorist learn` that has its name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// How queries are answered, if not as the state says or by preferred subtheories.
    pub semantics: Option<Semantics>,
    /// Whether each repeat of an example is an independent problem, as in a log of queries, and not a copy.
    pub keep_repeats: bool,
    /// ε, δ and the other options that every job has.
    pub choices: Choices,
}

/// What a run found.
#[derive(Clone, Debug)]
pub struct Learned {
    /// The result and its certificate, with each order as the defaults' names.
    pub verdict: Verdict<Vec<String>>,
    /// The theory, which [`Theory::rewritten`] writes in a new order.
    pub theory: Theory,
    /// How the orders do on the remembered examples, most of which they were fitted to.
    pub scores: Comparison,
    /// How many of the remembered examples get the same answer under every order, for want of a conflict.
    pub indifferent_examples: u64,
    /// How many of the remembered examples are word for word an earlier one. Each counts as a problem of its own.
    pub repeated_examples: u64,
    /// How many of the file's examples were copies of earlier ones, and so no problems of their own.
    pub merged_examples: u64,
    /// How many of the file's examples had been used before, and were left out.
    pub known_examples: u64,
    /// The line of the first example with a predicate that the theory never mentions, and that predicate.
    pub stray: Option<(u64, String)>,
    /// What to store in order to go on.
    pub state: State,
}

/// Three ways of answering the same examples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// The order that the climb began with.
    pub start: Scores,
    /// The proven order.
    pub result: Scores,
    /// The order that looks best.
    pub best_guess: Scores,
}

/// Learns an order of the theory's defaults, going on from `state` if there is one.
pub fn learn(
    theory: Theory,
    examples: Source,
    options: &Options,
    state: Option<State>,
    watcher: &mut impl palo_core::Watcher,
) -> Result<Learned, Error> {
    if theory.defaults().is_empty() {
        return Err(palo_files::Error::new(theory.file(), "it has no defaults to order").into());
    }
    let (mut session, stored) = Session::open::<KeptDefaults>(state, options.choices)?;
    let other_theory = format!(
        "it was made with other defaults, priorities or general facts than {} has; only facts about particular \
         individuals may change. Start a new state, on new examples",
        theory.file()
    );
    session.question.input("theory", theory.rules_fingerprint, other_theory)?;
    let semantics = session.question.lasting("--semantics", options.semantics, Semantics::default)?;
    let defaults = stored.as_ref().map_or(theory.defaults(), |kept| &kept.defaults).to_vec();
    let (cache, state_file) = (GroundingCache::new(&theory, &defaults, semantics), session.question.file().to_owned());

    let examples = ExampleReader::open(theory, examples, options.keep_repeats)?;
    let Finished { job, reader: ExampleReader { theory, .. }, climb: mut learner, skipped, closing } =
        session.run(DefaultsJob { cache, stored, state_file }, examples, watcher)?;
    let (verdict, accuracy) = (learner.try_verdict()?, learner.measure());
    let orders = [&verdict.certificate.start, &verdict.result, &verdict.best_guess];
    let [start, result, best_guess] =
        accuracy.scores(orders, learner.remembered()).map_err(|limit| accuracy.too_hard(limit))?;
    let marks = state::marks(&learner).map_err(|limit| accuracy.too_hard(limit))?;
    let is_indifferent = |example: &&Example| matches!(example.compiled().kind, Kind::Fixed(_));
    let indifferent_examples = learner.remembered().iter().filter(is_indifferent).count() as u64;
    let mut texts = foldhash::HashSet::default();
    let repeated_examples = learner.remembered().iter().filter(|example| !texts.insert(&example.text)).count() as u64;
    let verdict = verdict.map(|order| order.kept().iter().map(|&item| defaults[item].clone()).collect());
    let state = closing.state(KeptDefaults {
        defaults,
        marks,
        priorities: accuracy.priorities.clone(),
        learner: learner.into_state(),
    })?;
    Ok(Learned {
        verdict,
        theory,
        scores: Comparison { start, result, best_guess },
        indifferent_examples,
        repeated_examples,
        merged_examples: skipped.repeated,
        known_examples: skipped.known,
        stray: job.cache.stray,
        state,
    })
}

struct DefaultsJob {
    cache: GroundingCache,
    stored: Option<KeptDefaults>,
    state_file: String,
}

impl Job for DefaultsJob {
    type Reader = ExampleReader;
    type Climb = Learner<Accuracy>;
    type Error = Error;
    const IF_EMPTY: Option<&str> = Some("it has no examples; write lines such as: example flies(opus) : no.");

    fn problem(&mut self, examples: &ExampleReader, example: Labelled) -> Result<Option<Example>, palo_files::Error> {
        self.cache.problem(examples, example).map(Some)
    }

    fn default_epsilon(&self) -> f64 {
        DEFAULT_EPSILON
    }

    /// Changed facts are looked for only in the remembered examples, and under some orders. So the measure that is
    /// certified scores each example under the facts that it was first used with, which is true whatever has changed.
    fn climb(&mut self, examples: &mut ExampleReader, settings: Settings) -> Result<Self::Climb, Error> {
        let (file, orderings) = (examples.file().to_owned(), examples.theory.orderings().clone());
        let Some(KeptDefaults { priorities, marks, learner, .. }) = self.stored.take() else {
            let (start, priorities) = (orderings.start(), Priorities::new(orderings));
            return Ok(Learner::new(Accuracy { priorities, file, spans_runs: false }, start, settings)?);
        };
        let (start, refusal) = (learner.start().clone(), |cause| palo_files::Error::new(&self.state_file, cause));
        let learner =
            palo_job::learner(Accuracy { priorities, file, spans_runs: true }, start, settings, Some(learner))?;
        for example in learner.remembered() {
            let revived = self.cache.ground_again(&mut examples.theory, example);
            revived.map_err(|cause| refusal(format!("cannot use its {:?}: {cause}", example.text)))?;
        }
        if state::marks(&learner) != Ok(marks) {
            let cause = "the facts have changed so that examples which were used would now be answered otherwise. \
                         Start a new state, on new examples";
            return Err(refusal(cause.to_owned()).into());
        }
        Ok(learner)
    }
}
