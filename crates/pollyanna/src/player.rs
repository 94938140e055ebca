//! A heuristic as it is stored, and as it plays.

use palo_files::{Format, Source};
use serde::{Deserialize, Serialize};

use crate::{Assumption, Assumptions, Condition, Error, Items, Program, Ranges, Repair, Theory, View, learn::not_zero};

const FORMAT: Format = Format { name: "palo pollyanna player", version: 1 };

/// The rewrites that turn an exact theory into a way of choosing. The default is the root.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Heuristic {
    /// What is assumed beyond the root.
    pub assumptions: Assumptions,
    /// Where some of that is retracted. The first whose conditions hold applies.
    pub repairs: Vec<Repair>,
}

impl From<Assumptions> for Heuristic {
    fn from(assumptions: Assumptions) -> Self {
        Self { assumptions, repairs: Vec::new() }
    }
}

/// A heuristic, compiled with its repairs.
pub struct Chooser {
    assumptions: Assumptions,
    program: Program,
    fallbacks: Vec<Fallback>,
}

struct Fallback {
    unless: Vec<(Condition, Program)>,
    assumptions: Assumptions,
    program: Program,
}

impl Chooser {
    /// Replays the rewrites on the exact theory.
    pub fn new(theory: &Theory, Heuristic { assumptions, repairs }: &Heuristic) -> Result<Self, Error> {
        let fallback = |repair: &Repair| {
            let assumptions = assumptions.without(&repair.retract);
            let assumed = theory.assuming(&assumptions)?;
            let compiled = |it: &Condition| Ok((it.clone(), Program::of_term(&assumed, &theory.term(&it.term)?)?));
            let unless = repair.unless.iter().map(compiled).collect::<Result<_, Error>>()?;
            Ok(Fallback { unless, program: Program::new(theory, &assumptions)?, assumptions })
        };
        let fallbacks = repairs.iter().map(fallback).collect::<Result<_, Error>>()?;
        Ok(Self { assumptions: assumptions.clone(), program: Program::new(theory, assumptions)?, fallbacks })
    }

    /// The options of least cost.
    pub fn choose(&self, view: &View) -> Items {
        let chosen = self.program.choose(view);
        self.fallback(view, chosen).map_or(chosen, |fallback| fallback.program.choose(view))
    }

    /// The assumptions that stand in this situation, and their program.
    pub fn in_force(&self, view: &View) -> (&Assumptions, &Program) {
        let chosen = if self.fallbacks.is_empty() { Items::NONE } else { self.program.choose(view) };
        self.fallback(view, chosen).map_or((&self.assumptions, &self.program), |it| (&it.assumptions, &it.program))
    }

    /// Whether the definition that an assumption is about plays any part, repairs aside.
    pub(crate) fn heeds(&self, theory: &Theory, assumption: &Assumption) -> bool {
        self.program.heeds(theory, assumption)
    }

    fn fallback(&self, view: &View, chosen: Items) -> Option<&Fallback> {
        let holds =
            |(condition, term): &(Condition, Program)| condition.holds(not_zero(term, view), view.options(), chosen);
        self.fallbacks.iter().find(|fallback| fallback.unless.iter().all(holds))
    }
}

/// A stored player: the exact text of its theory, and the rewrites to replay on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayerFile<S> {
    /// Which domain and variant it is for.
    pub setting: S,
    /// The theory that it was derived from.
    pub theory: String,
    /// The rewrites.
    pub heuristic: Heuristic,
    /// Whether a certificate says that it is no worse than the root.
    pub proven: bool,
    /// The ranges of the declared facts in its examples, from which positions are made up to describe it.
    #[serde(default, skip_serializing_if = "Ranges::is_empty")]
    pub ranges: Ranges,
}

impl<S: Serialize + serde::de::DeserializeOwned> PlayerFile<S> {
    /// Reads a stored player. One that is damaged is refused.
    pub fn read(source: Source) -> Result<Self, Error> {
        Ok(FORMAT.open(source)?)
    }

    /// The text to store.
    pub fn to_text(&self) -> String {
        FORMAT.seal(self)
    }
}
