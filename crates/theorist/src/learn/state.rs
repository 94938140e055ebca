//! What is stored between runs, and whether a new run may go on from it.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use palo_core::{Learner, LearnerState, order::Order};
use palo_files::{Fingerprint, Format, Ledger, Source, same_option};
use serde::{Deserialize, Serialize};

use super::{
    Error, Options,
    accuracy::{Accuracy, Example},
    lesson::{Lesson, score},
    tutor::Tutor,
};
use crate::{Limit, Semantics, Theory, rules::Priorities};

const FORMAT: Format = Format { name: "palo theorist state", version: 1 };

/// A climb that can go on under the same δ: its tests, the latest examples, and which examples it has used.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    #[serde(skip)]
    pub(super) file: String,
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

    /// Checks that this theory and these options ask the question that the climb was answering.
    pub(super) fn check(&self, theory: &Theory, options: &Options) -> Result<(), palo_files::Error> {
        if self.rules != theory.rules_fingerprint {
            let cause = format_args!(
                "it was made with other defaults, priorities or general facts than {} has; only facts about \
                 particular individuals may change. Start a new state, on new examples",
                theory.file()
            );
            return Err(palo_files::Error::new(&self.file, cause));
        }
        same_option(&self.file, "--semantics", self.semantics, options.semantics)?;
        options
            .choices
            .going_on_from(self.learner.settings())
            .map_err(|cause| palo_files::Error::new(&self.file, cause))?;
        Ok(())
    }

    /// The learner to go on with, whose remembered examples are grounded again.
    pub(super) fn resume(
        self,
        tutor: &mut Tutor,
        theory: &mut Theory,
        epsilon: Option<f64>,
    ) -> Result<Learner<Accuracy>, Error> {
        let epsilon = epsilon.unwrap_or(self.learner.settings().epsilon());
        let mut learner = Learner::resume(Accuracy::new(self.priorities), self.learner);
        for example in learner.remembered() {
            tutor.revive(theory, example).map_err(|cause| {
                palo_files::Error::new(&self.file, format_args!("cannot use its {:?}: {cause}", example.text))
            })?;
        }
        if marks(&learner) != Ok(self.marks) {
            let cause = "the facts have changed so that examples which were used would now be answered otherwise. \
                         Start a new state, on new examples";
            return Err(palo_files::Error::new(&self.file, cause).into());
        }
        learner.set_epsilon(epsilon)?;
        Ok(learner)
    }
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
        let (then, now, mut changes) = (marker.mark(start)?, marker.mark(current)?, Vec::new());
        for &item in &lesson.involved {
            marker.changes(current, item, now, |gaps, gain| match changes.last_mut() {
                _ if gain == 0 => {}
                Some((its_item, its_gain, _, end)) if (*its_item, *its_gain, *end) == (item, gain, gaps.start) => {
                    *end = gaps.end;
                }
                _ => changes.push((item, gain, gaps.start, gaps.end)),
            })?;
        }
        let changes = changes.iter().map(|(item, gain, first, end)| format!(" {item} {gain} {first} {end}"));
        Ok(Fingerprint::of(&format!("{} {}{}", score(then), score(now), changes.collect::<String>())))
    })
}
