//! What is stored between runs, and whether a new run may go on from it.

use palo_core::{Learner, LearnerState, order::Order};
use palo_files::{Format, Ledger, Source, quoted_list};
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

    pub(super) fn refusal(&self, cause: impl std::fmt::Display) -> palo_files::Error {
        palo_files::Error::new(&self.file, cause)
    }

    fn same<T: PartialEq>(
        &self,
        option: &str,
        then: T,
        now: T,
        show: fn(&T) -> String,
    ) -> Result<(), palo_files::Error> {
        if then == now {
            return Ok(());
        }
        let (then, now) = (show(&then), show(&now));
        Err(self.refusal(format_args!("it was made with {option} {then}, and cannot go on with {option} {now}")))
    }

    /// Checks that rows read this way are problems of the same kind as before.
    pub(super) fn check_reading(&self, reading: &Reading) -> Result<(), palo_files::Error> {
        let (then, now) = (&self.meaning, &Meaning::of(reading));
        let column = |name: &&Option<String>| name.as_ref().map_or("not given".to_owned(), |name| format!("{name:?}"));
        self.same("--label", &then.label, &now.label, |name| format!("{name:?}"))?;
        self.same("--id", &then.id, &now.id, column)?;
        self.same("--group", &then.group, &now.group, column)?;
        self.same(
            "--votes",
            &then.votes,
            &now.votes,
            |all| if all.is_empty() { given(&false) } else { quoted_list(all) },
        )?;
        self.same("--match-case", then.match_case, now.match_case, given)
    }

    /// The learner to go on with, if `priorities` and `options` ask the question that it was answering.
    pub(super) fn resume(
        self,
        priorities: Priorities,
        options: &Options,
    ) -> Result<(Learner<Priorities>, Ledger), Error> {
        let (then, now) = (self.priorities.orderings(), priorities.orderings());
        self.same("--drop", then.may_drop(), now.may_drop(), given)?;
        self.same("--wrong-cost", self.priorities.wrong_cost(), priorities.wrong_cost(), f64::to_string)?;
        if then.precedence() != now.precedence() {
            return Err(self.refusal("it was made with other --before pairs, and can only go on with those").into());
        }
        let settings = self.learner.settings();
        let (delta, method) = (settings.delta().get(), settings.method());
        self.same("--delta", delta, options.delta.unwrap_or(delta), f64::to_string)?;
        self.same("--method", method, options.method.unwrap_or(method), ToString::to_string)?;
        let mut learner = Learner::resume(priorities, self.learner);
        learner.set_epsilon(options.epsilon.unwrap_or(settings.epsilon()))?;
        Ok((learner, self.ledger))
    }
}

fn given(is_given: &bool) -> String {
    if *is_given { "given" } else { "not given" }.to_owned()
}
