//! What is stored between runs, and whether a new run may go on from it.

use palo_core::{LearnerState, Settings};
use palo_files::{Error, Fingerprint, Format, Ledger, Stored};
use serde::{Deserialize, Serialize};

use crate::{Answers, DEFAULT_LIMIT, Options, Program, measure::Problem, plan::Plan};

/// A climb that can go on under the same δ: its tests, the latest queries, and which lines it has used.
pub type State = palo_files::State<Kept>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kept {
    pub(crate) question: Question,
    pub(crate) ledger: Ledger,
    pub(crate) learner: LearnerState<Plan, Problem>,
}

impl Stored for Kept {
    const FORMAT: Format = Format { name: "palo prolog state", version: 1 };
}

/// All that decides which plans there are and what they gain.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Question {
    program: Fingerprint,
    pub answers: Answers,
    pub limit: u64,
    /// The predicates of `--keep`, in order.
    pub kept: Vec<usize>,
    /// The queries for whose sake some predicate keeps its order.
    pub needing_order: Vec<String>,
}

impl Question {
    pub fn new(program: &Program, options: &Options) -> Result<Self, Error> {
        let find = |name: &String| {
            let is_it = |&predicate: &usize| program.indicator(predicate) == name.trim();
            let cause = format!("the program has no predicate {name}; name one as in parent/2");
            (0..program.predicates.all.len()).find(is_it).ok_or_else(|| Error::new("--keep", cause))
        };
        let mut kept = options.keep.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        kept.sort_unstable();
        kept.dedup();
        let (answers, limit) = (options.answers.unwrap_or_default(), options.limit.unwrap_or(DEFAULT_LIMIT));
        Ok(Self { program: program.fingerprint, answers, limit, kept, needing_order: Vec::new() })
    }
}

/// Checks that a run asks what the state was answering, and gives the settings to go on with.
pub(crate) fn check(state: &State, now: &Question, options: &Options) -> Result<Settings, Error> {
    let then = &state.question;
    if then.program != now.program {
        return Err(state.refusal("it was made from another program, or its clauses have changed; start a new state"));
    } else if then.kept != now.kept {
        return Err(state.refusal("it was made with other --keep predicates, and can only go on with those"));
    }
    state.same_option("--answers", then.answers, options.answers)?;
    state.same_option("--limit", then.limit, options.limit)?;
    options.choices.going_on_from(state.learner.settings()).map_err(|cause| state.refusal(cause))
}
