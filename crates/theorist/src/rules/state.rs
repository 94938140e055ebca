//! What is stored between runs, and what a new run must ask alike.

use palo_core::{LearnerState, order::Order};
use palo_files::{Error, Ledger};
use palo_job::{Body, Question, term, terms};
use serde::{Deserialize, Serialize};

use super::{Case, Priorities, Reading, table::Known};

/// A climb that can go on under the same δ: its tests, the latest problems, and which rows it has used.
pub type State = palo_job::State<KeptRules>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeptRules {
    pub(super) known: Known,
    /// `--abstain`, which holds until it is given again.
    pub(super) abstain: Option<String>,
    pub(super) learner: LearnerState<Order, Case>,
}

/// The options that decide what a problem is.
pub(super) fn ask_of_rows(question: &mut Question, reading: &Reading) -> Result<(), Error> {
    let (plain, mut votes) = (|name: &str| name.trim().to_lowercase(), reading.votes.clone());
    votes.sort();
    question.option("--label", plain(reading.label()))?;
    question.option("--id", reading.id.as_deref().map(plain))?;
    question.option("--group", reading.group.as_deref().map(plain))?;
    question.option("--votes", votes)?;
    question.option("--match-case", reading.match_case)
}

/// The options that decide which orders there are, and what they score.
pub(super) fn ask_of_orders(question: &mut Question, priorities: &Priorities) -> Result<(), Error> {
    question.option("--drop", priorities.orderings().may_drop())?;
    question.option("--wrong-cost", priorities.wrong_cost())?;
    question.input(
        "--before",
        pairs(priorities),
        "it was made with other --before pairs, and can only go on with those",
    )
}

fn pairs(priorities: &Priorities) -> Vec<(usize, usize)> {
    let orderings = priorities.orderings();
    let before = |rule| orderings.precedence().before(rule).iter().map(move |&first| (first, rule));
    (0..orderings.items()).flat_map(before).collect()
}

#[derive(Deserialize)]
pub struct RulesVersion1 {
    known: Known,
    abstain: Option<String>,
    meaning: Meaning,
    priorities: Priorities,
    ledger: Ledger,
    learner: LearnerState<Order, Case>,
}

#[derive(Deserialize)]
struct Meaning {
    label: String,
    id: Option<String>,
    group: Option<String>,
    votes: Vec<String>,
    match_case: bool,
}

impl palo_job::Kept for KeptRules {
    const NAME: &str = "palo rules state";
    type Version1 = RulesVersion1;

    fn upgrade(RulesVersion1 { known, abstain, meaning, priorities, ledger, learner }: RulesVersion1) -> Body<Self> {
        let question = terms([
            ("--label", term(meaning.label)),
            ("--id", term(meaning.id)),
            ("--group", term(meaning.group)),
            ("--votes", term(meaning.votes)),
            ("--match-case", term(meaning.match_case)),
            ("--drop", term(priorities.orderings().may_drop())),
            ("--wrong-cost", term(priorities.wrong_cost())),
            ("--before", term(pairs(&priorities))),
        ]);
        Body { question, settings: learner.settings(), ledger, kept: Self { known, abstain, learner } }
    }
}
