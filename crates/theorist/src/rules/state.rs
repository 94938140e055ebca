//! What is stored between runs, and whether a new run may go on from it.

use palo_core::{Learner, LearnerState, order::Order};
use palo_files::{Format, Ledger, Stored};
use serde::{Deserialize, Serialize};

use super::{Case, Error, Options, Priorities, Reading, table::Known};

/// A climb that can go on under the same δ: its tests, the latest problems, and which rows it has used.
pub type State = palo_files::State<Kept>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kept {
    pub(super) known: Known,
    /// `--abstain`, which holds until it is given again.
    pub(super) abstain: Option<String>,
    pub(super) meaning: Meaning,
    pub(super) priorities: Priorities,
    pub(super) ledger: Ledger,
    pub(super) learner: LearnerState<Order, Case>,
}

/// The options that decide what a problem is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Meaning {
    label: String,
    id: Option<String>,
    group: Option<String>,
    votes: Vec<String>,
    match_case: bool,
}

impl Meaning {
    pub fn of(reading: &Reading) -> Self {
        let plain = |name: &str| name.trim().to_lowercase();
        let mut votes = reading.votes.clone();
        votes.sort();
        let (id, group) = (reading.id.as_deref().map(plain), reading.group.as_deref().map(plain));
        Self { label: plain(reading.label()), id, group, votes, match_case: reading.match_case }
    }
}

impl Stored for Kept {
    const FORMAT: Format = Format { name: "palo rules state", version: 1 };
}

/// Checks that rows read this way are problems of the same kind as before.
pub(super) fn check_reading(state: &State, reading: &Reading) -> Result<(), palo_files::Error> {
    let (then, now) = (&state.meaning, &Meaning::of(reading));
    let list = |names: &[String]| if names.is_empty() { given(false).to_owned() } else { format!("{names:?}") };
    state.same_option("--label", &then.label, Some(&now.label))?;
    state.same_option("--id", list(then.id.as_slice()), Some(list(now.id.as_slice())))?;
    state.same_option("--group", list(then.group.as_slice()), Some(list(now.group.as_slice())))?;
    state.same_option("--votes", list(&then.votes), Some(list(&now.votes)))?;
    state.same_option("--match-case", given(then.match_case), Some(given(now.match_case)))
}

/// The learner to go on with, if `priorities` and `options` ask the question that the state was answering.
pub(super) fn resume(
    state: State,
    priorities: Priorities,
    options: &Options,
) -> Result<(Learner<Priorities>, Ledger), Error> {
    let (then, now) = (state.priorities.orderings(), priorities.orderings());
    state.same_option("--drop", given(then.may_drop()), Some(given(now.may_drop())))?;
    state.same_option("--wrong-cost", state.priorities.wrong_cost(), Some(priorities.wrong_cost()))?;
    if then.precedence() != now.precedence() {
        return Err(state.refusal("it was made with other --before pairs, and can only go on with those").into());
    }
    let settings = options.choices.going_on_from(state.learner.settings()).map_err(|cause| state.refusal(cause))?;
    let (_, kept) = state.into_parts();
    let mut learner = Learner::resume(priorities, kept.learner);
    learner.set_epsilon(settings.epsilon())?;
    Ok((learner, kept.ledger))
}

fn given(is_given: bool) -> &'static str {
    if is_given { "given" } else { "not given" }
}
