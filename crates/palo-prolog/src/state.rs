//! What is stored between runs, and what a new run must ask alike.

use palo_core::LearnerState;
use palo_files::{Error, Fingerprint, Ledger};
use palo_job::{Body, Question, term, terms};
use serde::{Deserialize, Serialize};

use crate::{Answers, DEFAULT_LIMIT, Options, Program, measure::Problem, plan::Plan};

/// A climb that can go on under the same δ: its tests, the latest queries, and which lines it has used.
pub type State = palo_job::State<Kept>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kept {
    /// The queries for whose sake some predicate keeps its order.
    pub(crate) needing_order: Vec<String>,
    pub(crate) learner: LearnerState<Plan, Problem>,
    /// Whether it began under release 0.1.0, and so keeps to the orders and the queries that that had.
    #[serde(default)]
    pub(crate) is_inherited: bool,
}

/// The options that decide which plans there are and what they gain.
pub(crate) struct Asking {
    pub answers: Answers,
    pub limit: u64,
    /// The predicates of `--keep`, in order.
    pub kept: Vec<usize>,
    /// See [`Kept::is_inherited`].
    pub is_inherited: bool,
}

impl Asking {
    pub fn new(
        question: &mut Question,
        program: &Program,
        options: &Options,
        is_inherited: bool,
    ) -> Result<Self, Error> {
        let find = |name: &String| {
            let is_it = |&predicate: &usize| {
                let indicator = program.indicator(predicate);
                indicator == name.trim() || indicator.split_once(':').is_some_and(|(_, plain)| plain == name.trim())
            };
            let found: Vec<_> = (0..program.predicates.all.len()).filter(is_it).collect();
            let cause = format!("the program has no predicate {name}; name one as in parent/2");
            if found.is_empty() { Err(Error::new("--keep", cause)) } else { Ok(found) }
        };
        let mut kept = options.keep.iter().map(find).collect::<Result<Vec<_>, _>>()?.concat();
        kept.sort_unstable();
        kept.dedup();
        let other_program = "it was made from another program, or its clauses have changed; start a new state";
        let (mut fingerprint, mut numbers) = (program.fingerprint, kept.clone());
        if is_inherited {
            let number = |&it: &usize| program.first.number(&program.predicates.all[it]).unwrap_or(usize::MAX);
            (fingerprint, numbers) = (program.first.fingerprint, kept.iter().map(number).collect());
            numbers.sort_unstable();
        }
        question.input("program", fingerprint, other_program)?;
        question.input(
            "--keep",
            &numbers,
            "it was made with other --keep predicates, and can only go on with those",
        )?;
        let answers = question.lasting("--answers", options.answers, Answers::default)?;
        Ok(Self { answers, limit: question.lasting("--limit", options.limit, || DEFAULT_LIMIT)?, kept, is_inherited })
    }
}

#[derive(Deserialize)]
pub struct Version1 {
    question: Question1,
    ledger: Ledger,
    learner: LearnerState<Plan, Problem>,
}

#[derive(Deserialize)]
struct Question1 {
    program: Fingerprint,
    answers: Answers,
    limit: u64,
    kept: Vec<usize>,
    needing_order: Vec<String>,
}

impl palo_job::Kept for Kept {
    const NAME: &str = "palo prolog state";
    type Version1 = Version1;

    fn upgrade(Version1 { question, ledger, learner }: Version1) -> Body<Self> {
        let Question1 { program, answers, limit, kept, needing_order } = question;
        let question = terms([
            ("program", term(program)),
            ("--keep", term(kept)),
            ("--answers", term(answers)),
            ("--limit", term(limit)),
        ]);
        Body {
            question,
            settings: learner.settings(),
            ledger,
            kept: Self { needing_order, learner, is_inherited: true },
        }
    }
}
