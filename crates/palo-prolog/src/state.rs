//! What is stored between runs, and whether a new run may go on from it.

use palo_core::LearnerState;
use palo_files::{Error, Fingerprint, Format, Ledger, Source, same_option};
use serde::{Deserialize, Serialize};

use crate::{Answers, DEFAULT_LIMIT, Options, Program, measure::Problem, plan::Plan};

const FORMAT: Format = Format { name: "palo prolog state", version: 1 };

/// A climb that can go on under the same δ: its tests, the latest queries, and which lines it has used.
#[derive(Debug, Deserialize)]
pub struct State {
    #[serde(skip)]
    pub(crate) file: String,
    pub(crate) question: Question,
    pub(crate) ledger: Ledger,
    pub(crate) learner: LearnerState<Plan, Problem>,
}

/// A [`State`] to be written.
#[derive(Serialize)]
pub(crate) struct Saved<'a> {
    pub question: &'a Question,
    pub ledger: &'a Ledger,
    pub learner: &'a LearnerState<Plan, Problem>,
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

impl State {
    /// Reads a stored state. One that is damaged is refused.
    pub fn read(source: Source) -> Result<Self, Error> {
        let file = source.name().to_owned();
        Ok(Self { file, ..FORMAT.open(source)? })
    }

    /// Checks that a run asks what this was answering.
    pub(crate) fn check(&self, now: &Question, options: &Options) -> Result<(), Error> {
        let then = &self.question;
        if then.program != now.program {
            return Err(Error::new(
                &self.file,
                "it was made from another program, or its clauses have changed; start a new state",
            ));
        } else if then.kept != now.kept {
            return Err(Error::new(
                &self.file,
                "it was made with other --keep predicates, and can only go on with those",
            ));
        }
        same_option(&self.file, "--answers", then.answers, options.answers)?;
        same_option(&self.file, "--limit", then.limit, options.limit)?;
        options.choices.going_on_from(self.learner.settings()).map_err(|cause| Error::new(&self.file, cause))?;
        Ok(())
    }
}

impl Saved<'_> {
    pub fn to_text(&self) -> String {
        FORMAT.seal(self)
    }
}
