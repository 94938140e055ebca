//! What is stored between runs, and whether a new run may go on from it.

use std::fmt::Display;

use palo_core::{Learner, LearnerState, order::Order};
use palo_files::{Format, Ledger, Source, same_option};
use serde::{Deserialize, Serialize};

use super::{Case, Error, Options, Priorities, Reading, table::Known};

const FORMAT: Format = Format { name: "palo rules state", version: 1 };

/// A climb that can go on under the same δ: its tests, the latest problems, and which rows it has used.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    #[serde(skip)]
    pub(super) file: String,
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

impl State {
    /// Reads a stored state. One that is damaged is refused.
    pub fn read(source: Source) -> Result<Self, palo_files::Error> {
        let file = source.name().to_owned();
        Ok(Self { file, ..FORMAT.open(source)? })
    }

    /// The text to store.
    pub fn to_text(&self) -> String {
        FORMAT.seal(self)
    }

    pub(super) fn refusal(&self, cause: impl Display) -> palo_files::Error {
        palo_files::Error::new(&self.file, cause)
    }

    fn same<T: PartialEq + Display>(&self, option: &str, then: T, now: T) -> Result<(), palo_files::Error> {
        same_option(&self.file, option, then, Some(now))
    }

    /// Checks that rows read this way are problems of the same kind as before.
    pub(super) fn check_reading(&self, reading: &Reading) -> Result<(), palo_files::Error> {
        let (then, now) = (&self.meaning, &Meaning::of(reading));
        let list = |names: &[String]| if names.is_empty() { given(false).to_owned() } else { format!("{names:?}") };
        self.same("--label", &then.label, &now.label)?;
        self.same("--id", list(then.id.as_slice()), list(now.id.as_slice()))?;
        self.same("--group", list(then.group.as_slice()), list(now.group.as_slice()))?;
        self.same("--votes", list(&then.votes), list(&now.votes))?;
        self.same("--match-case", given(then.match_case), given(now.match_case))
    }

    /// The learner to go on with, if `priorities` and `options` ask the question that it was answering.
    pub(super) fn resume(
        self,
        priorities: Priorities,
        options: &Options,
    ) -> Result<(Learner<Priorities>, Ledger), Error> {
        let (then, now) = (self.priorities.orderings(), priorities.orderings());
        self.same("--drop", given(then.may_drop()), given(now.may_drop()))?;
        self.same("--wrong-cost", self.priorities.wrong_cost(), priorities.wrong_cost())?;
        if then.precedence() != now.precedence() {
            return Err(self.refusal("it was made with other --before pairs, and can only go on with those").into());
        }
        let settings = options.choices.going_on_from(self.learner.settings()).map_err(|cause| self.refusal(cause))?;
        let mut learner = Learner::resume(priorities, self.learner);
        learner.set_epsilon(settings.epsilon())?;
        Ok((learner, self.ledger))
    }
}

fn given(is_given: bool) -> &'static str {
    if is_given { "given" } else { "not given" }
}
