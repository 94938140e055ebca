//! What is stored between runs, and whether a new run may go on from it.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use palo_core::{Learner, LearnerState, Settings, order::Order};
use palo_files::{Fingerprint, Format, Ledger, Stored};
use serde::{Deserialize, Serialize};

use super::{
    Error, Options,
    accuracy::{Accuracy, Example},
    lesson::{Lesson, score},
    tutor::Tutor,
};
use crate::{Limit, Semantics, Theory, rules::Priorities};

/// A climb that can go on under the same δ: its tests, the latest examples, and which examples it has used.
pub type State = palo_files::State<Kept>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kept {
    pub(super) rules: Fingerprint,
    /// The defaults as they were first numbered. The theory may since have been written in another order.
    pub(super) defaults: Vec<String>,
    pub(super) semantics: Semantics,
    /// See [`marks`].
    pub(super) marks: Fingerprint,
    pub(super) priorities: Priorities,
    pub(super) ledger: Ledger,
    pub(super) learner: LearnerState<Order, Example>,
}

impl Stored for Kept {
    const FORMAT: Format = Format { name: "palo theorist state", version: 1 };
}

/// Checks that this theory and these options ask the question that the state was answering, and gives the settings to
/// go on with.
pub(super) fn check(state: &State, theory: &Theory, options: &Options) -> Result<Settings, palo_files::Error> {
    if state.rules != theory.rules_fingerprint {
        return Err(state.refusal(format_args!(
            "it was made with other defaults, priorities or general facts than {} has; only facts about particular \
             individuals may change. Start a new state, on new examples",
            theory.file()
        )));
    }
    state.same_option("--semantics", state.semantics, options.semantics)?;
    options.choices.going_on_from(state.learner.settings()).map_err(|cause| state.refusal(cause))
}

/// The learner to go on with, whose remembered examples are grounded again.
///
/// Changed facts are looked for only in those examples, and under some orders. So the measure that is certified scores
/// each example under the facts that it was first used with, which is true whatever has changed since.
pub(super) fn resume(
    state: State,
    tutor: &mut Tutor,
    theory: &mut Theory,
    settings: Settings,
) -> Result<Learner<Accuracy>, Error> {
    let (file, kept) = state.into_parts();
    let mut learner = Learner::resume(Accuracy { spans_runs: true, ..Accuracy::new(kept.priorities) }, kept.learner);
    for example in learner.remembered() {
        tutor.revive(theory, example).map_err(|cause| {
            palo_files::Error::new(&file, format_args!("cannot use its {:?}: {cause}", example.text))
        })?;
    }
    if marks(&learner) != Ok(kept.marks) {
        let cause = "the facts have changed so that examples which were used would now be answered otherwise. \
                     Start a new state, on new examples";
        return Err(palo_files::Error::new(&file, cause).into());
    }
    learner.set_epsilon(settings.epsilon())?;
    Ok(learner)
}

/// How the remembered examples fare under the start, the current order, and each move from it.
pub(super) fn marks(learner: &Learner<Accuracy>) -> Result<Fingerprint, Limit> {
    let (certificate, mut known, mut marks) = (learner.certificate(), HashMap::default(), Fingerprint::default());
    for lesson in learner.remembered().iter().map(Example::lesson) {
        marks = marks.then(match known.entry(std::ptr::from_ref(lesson)) {
            Entry::Occupied(alike) => *alike.get(),
            Entry::Vacant(new) => *new.insert(fortunes(lesson, &certificate.start, learner.current())?),
        });
    }
    Ok(marks)
}

/// The same for one example. It depends on the answers alone, and not on which defaults the grounding brought in.
fn fortunes(lesson: &Lesson, start: &Order, current: &Order) -> Result<Fingerprint, Limit> {
    lesson.marking(|marker| {
        let (then, mut now, mut changes) = (marker.mark(start)?, marker.standing(current)?, Vec::new());
        for &item in &lesson.involved {
            marker.changes(current, item, &mut now, |gaps, gain| match changes.last_mut() {
                _ if gain == 0 => {}
                Some((its_item, its_gain, _, end)) if (*its_item, *its_gain, *end) == (item, gain, gaps.start) => {
                    *end = gaps.end;
                }
                _ => changes.push((item, gain, gaps.start, gaps.end)),
            })?;
        }
        let changes = changes.iter().map(|(item, gain, first, end)| format!(" {item} {gain} {first} {end}"));
        Ok(Fingerprint::of(&format!("{} {}{}", score(then), score(now.mark), changes.collect::<String>())))
    })
}
