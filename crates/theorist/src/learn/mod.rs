//! Ordering a theory's defaults from examples, with a certificate. [`learn`] is what `palo theorist learn` runs.
//!
//! An order is scored by Equation 4 on what a [`Reasoner`](crate::Reasoner) would answer with it. Only orders that
//! follow the theory's `prefer` statements are tried (the paper's N-Acc2).

mod accuracy;
mod examples;
mod fit;
mod lesson;
mod marker;
mod puzzle;
mod state;
#[cfg(test)]
mod tests;
mod tutor;

use palo_core::{Choices, Learner, Verdict, order::Order};
use palo_files::{Intake, Ledger, Source};
use serde::Serialize;
pub use state::State;

use self::{
    accuracy::{Accuracy, Example},
    examples::Examples,
    lesson::Kind,
    state::Kept,
    tutor::Tutor,
};
pub use crate::Error;
use crate::{
    Limit, Semantics, Theory,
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
    mut theory: Theory,
    examples: Source,
    options: &Options,
    state: Option<State>,
    watcher: &mut impl palo_core::Watcher,
) -> Result<Learned, Error> {
    if theory.defaults().is_empty() {
        return Err(palo_files::Error::new(theory.file(), "it has no defaults to order").into());
    }
    let settings = match &state {
        Some(state) => state::check(state, &theory, options)?,
        None => options.choices.settings(DEFAULT_EPSILON)?,
    };
    let (defaults, semantics, ledger) = match &state {
        Some(state) => (state.defaults.clone(), state.semantics, state.ledger.clone()),
        None => (theory.defaults().to_vec(), options.semantics.unwrap_or_default(), Ledger::default()),
    };
    let mut tutor = Tutor::new(&theory, &defaults, semantics);
    let mut learner = match state {
        Some(state) => state::resume(state, &mut tutor, &mut theory, settings)?,
        None => {
            let orderings = theory.orderings();
            Learner::new(Accuracy::new(Priorities::new(orderings.clone())), orderings.start(), settings)?
        }
    };
    let file = examples.name().to_owned();
    let mut intake =
        Intake::new(Examples::open(theory, examples, options.keep_repeats)?, ledger, options.choices.all_new);
    let mut bad_entry = None;
    if options.choices.stream {
        let streamed = learner.stream_from(|| tutor.next(&mut intake).map_err(Error::from), watcher);
        bad_entry = intake.bad_entry(streamed)?;
    } else {
        let examples = std::iter::from_fn(|| tutor.next(&mut intake).transpose()).collect::<Result<Vec<_>, _>>()?;
        if examples.is_empty() && learner.remembered().is_empty() {
            let cause = "it has no examples; write lines such as: example flies(opus) : no.";
            return Err(palo_files::Error::new(file, cause).into());
        }
        learner.sample_watched(examples, options.choices.seed, watcher)?;
    }

    let (verdict, (Examples { theory, .. }, ledger, skipped)) = (learner.verdict(), intake.close());
    let too_hard = |limit| palo_files::Error::new(&file, format_args!("on one example, {limit}"));
    let (scores, marks) = (compare(&learner, &verdict).map_err(too_hard)?, state::marks(&learner).map_err(too_hard)?);
    let is_indifferent = |example: &&Example| matches!(example.lesson().kind, Kind::Fixed(_));
    let indifferent_examples = learner.remembered().iter().filter(is_indifferent).count() as u64;
    let mut texts = foldhash::HashSet::default();
    let repeated_examples = learner.remembered().iter().filter(|example| !texts.insert(&example.text)).count() as u64;
    let verdict = verdict.map(|order| order.kept().iter().map(|&item| defaults[item].clone()).collect());
    let (priorities, learner) = (learner.measure().priorities.clone(), learner.into_state());
    let state =
        State::new(Kept { rules: theory.rules_fingerprint, defaults, semantics, marks, priorities, ledger, learner });
    state.unless_cut_short(bad_entry)?;
    Ok(Learned {
        verdict,
        theory,
        scores,
        indifferent_examples,
        repeated_examples,
        merged_examples: skipped.repeated,
        known_examples: skipped.known,
        stray: tutor.stray,
        state,
    })
}

/// The scores, unless some example could not be marked along the way.
fn compare(learner: &Learner<Accuracy>, verdict: &Verdict<Order>) -> Result<Comparison, Limit> {
    learner.measure().failure.get().map_or(Ok(()), |limit| Err(*limit))?;
    let orders = [&verdict.certificate.start, &verdict.result, &verdict.best_guess];
    let [start, result, best_guess] = learner.measure().scores(orders, learner.remembered())?;
    Ok(Comparison { start, result, best_guess })
}
