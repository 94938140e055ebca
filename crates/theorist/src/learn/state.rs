//! What is stored between runs, and how changed facts are noticed.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use palo_core::{Learner, LearnerState, order::Order};
use palo_files::{Fingerprint, Ledger};
use palo_job::{Body, term, terms};
use serde::{Deserialize, Serialize};

use super::{
    accuracy::Accuracy,
    compiled::Example,
    compiled::{CompiledExample, score},
};
use crate::{Limit, Semantics, rules::Priorities};

/// A climb that can go on under the same δ: its tests, the latest examples, and which examples it has used.
pub type State = palo_job::State<KeptDefaults>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeptDefaults {
    /// The defaults as they were first numbered. The theory may since have been written in another order.
    pub(super) defaults: Vec<String>,
    /// See [`marks`].
    pub(super) marks: Fingerprint,
    pub(super) priorities: Priorities,
    pub(super) learner: LearnerState<Order, Example>,
}

#[derive(Deserialize)]
pub struct DefaultsVersion1 {
    rules: Fingerprint,
    defaults: Vec<String>,
    semantics: Semantics,
    marks: Fingerprint,
    priorities: Priorities,
    ledger: Ledger,
    learner: LearnerState<Order, Example>,
}

impl palo_job::Kept for KeptDefaults {
    const NAME: &str = "palo theorist state";
    type Version1 = DefaultsVersion1;

    fn upgrade(
        DefaultsVersion1 { rules, defaults, semantics, marks, priorities, ledger, learner }: DefaultsVersion1,
    ) -> Body<Self> {
        let question = terms([("theory", term(rules)), ("--semantics", term(semantics))]);
        Body { question, settings: learner.settings(), ledger, kept: Self { defaults, marks, priorities, learner } }
    }
}

/// How the remembered examples fare under the start, the current order, and each move from it.
pub(super) fn marks(learner: &Learner<Accuracy>) -> Result<Fingerprint, Limit> {
    let (certificate, mut known, mut marks) = (learner.certificate(), HashMap::default(), Fingerprint::default());
    for compiled in learner.remembered().iter().map(Example::compiled) {
        marks = marks.then(match known.entry(std::ptr::from_ref(compiled)) {
            Entry::Occupied(alike) => *alike.get(),
            Entry::Vacant(new) => *new.insert(marks_fingerprint(compiled, &certificate.start, learner.current())?),
        });
    }
    Ok(marks)
}

/// The same for one example. It depends on the answers alone, and not on which defaults the grounding brought in.
fn marks_fingerprint(compiled: &CompiledExample, start: &Order, current: &Order) -> Result<Fingerprint, Limit> {
    compiled.marking(|marker| {
        let (then, mut now, mut changes) = (marker.mark(start)?, marker.sensitivity(current)?, Vec::new());
        for &item in &compiled.involved {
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
