//! A climber as it is stored: a durable part that every later release must read, and a cache that it may skip.

mod version_1;

use std::{borrow::Cow, ops::RangeInclusive};

use palo_stats::{BettingTest, Budget, ConfidenceSequence, LowerBound};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{
    Climber,
    contender::{Contender, Halting, MoveRisks},
    draws::{Answer, Draws, Entry},
    neighbourhood::Neighbourhood,
    numbering::Numbering,
    pairing::Pairing,
};
use crate::{Attempt, Halt, Settings, Step, Trace, paired_test::PairedTest};

const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "E: Deserialize<'de>"))]
struct Stored<'a, E: Clone> {
    #[serde(default)]
    version: Option<u32>,
    settings: Settings,
    start: Cow<'a, E>,
    steps: Cow<'a, [Step<E>]>,
    /// What is unspent of δ.
    budget: Cow<'a, Budget>,
    /// The current element, and then the leaps under test, oldest first.
    #[serde(default)]
    contenders: Vec<StoredContender<'a, E>>,
    inherited_gain: f64,
    held: bool,
    comparisons: u64,
    #[serde(default)]
    counters: Option<Counters>,
    problems_used: u64,
    evaluations: u64,
    #[serde(default)]
    withdrawn_after: Option<u64>,
    /// The field's name is the engine's tag. An engine that cannot use this cache gives the field another name, and
    /// then skips it as it would any unknown field.
    #[serde(default, rename = "cache-of-engine-2")]
    cache: Option<Cache<'a, E>>,

    // The fields that only version 1 has.
    #[serde(default, skip_serializing)]
    incumbent: Option<version_1::Contender<E>>,
    #[serde(default, skip_serializing)]
    leaps: Vec<version_1::Contender<E>>,
    #[serde(default, skip_serializing)]
    draws: Option<version_1::Draws>,
    #[serde(default, skip_serializing)]
    ended: Trace,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Counters {
    draws_issued: u64,
    draws_counted: u64,
    tests_entered: u64,
}

#[derive(Serialize, Deserialize)]
struct StoredContender<'a, E: Clone> {
    element: Cow<'a, E>,
    halt: Option<Halt>,
    over_start: Option<StoredDuel>,
    over_current: Option<StoredDuel>,
    rematch_stake: f64,
}

/// `better` holds the wealth of each bet. A test with other bets can multiply its own onto their sum.
#[derive(Serialize, Deserialize)]
struct StoredDuel {
    entry: Entry,
    range: RangeInclusive<f64>,
    better: LowerBound,
    keeps_up: Option<BettingTest>,
    gains: ConfidenceSequence,
    raw_total: f64,
}

/// Losing this costs problems and a little of δ, and never makes a claim false.
#[derive(Serialize, Deserialize)]
struct Cache<'a, E: Clone> {
    /// One for each contender.
    contenders: Vec<CachedContender<'a, E>>,
    /// Answers that wait for an earlier draw's.
    early: Vec<Cow<'a, Answer>>,
    ended: Cow<'a, Trace>,
}

#[derive(Serialize, Deserialize)]
struct CachedContender<'a, E: Clone> {
    moves: Option<Cow<'a, Neighbourhood>>,
    numbering: Cow<'a, Numbering<E>>,
    reserved: Option<MoveRisks>,
    attempt: Cow<'a, Attempt>,
}

impl<E: Clone + Serialize> Serialize for Climber<E> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let contenders = || std::iter::once(&self.incumbent).chain(&self.leaps);
        let Draws { issued, counted, ref early, tests_entered } = self.draws;
        let stored = Stored {
            version: Some(VERSION),
            settings: self.settings,
            start: Cow::Borrowed(&self.start),
            steps: Cow::Borrowed(&self.steps),
            budget: Cow::Borrowed(&self.budget),
            contenders: contenders().map(StoredContender::of).collect(),
            inherited_gain: self.inherited_gain,
            held: self.held,
            comparisons: self.incumbent.neighbourhood().map_or(self.comparisons, |open| open.policy.comparisons()),
            counters: Some(Counters { draws_issued: issued, draws_counted: counted, tests_entered }),
            problems_used: self.problems_used,
            evaluations: self.evaluations,
            withdrawn_after: self.withdrawn_after,
            cache: Some(Cache {
                contenders: contenders().map(CachedContender::of).collect(),
                early: early.values().map(Cow::Borrowed).collect(),
                ended: Cow::Borrowed(&self.ended),
            }),
            incumbent: None,
            leaps: Vec::new(),
            draws: None,
            ended: Trace::default(),
        };
        stored.serialize(serializer)
    }
}

impl<'de, E: Clone + Deserialize<'de>> Deserialize<'de> for Climber<E> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut stored = Stored::deserialize(deserializer)?;
        match stored.version {
            None => version_1::upgrade(&mut stored),
            Some(VERSION) => {}
            Some(other) => {
                let cause = format!("the climb is at version {other}, and this release reads up to version {VERSION}");
                return Err(de::Error::custom(cause));
            }
        }
        stored.into_climber().ok_or_else(|| de::Error::custom("the climb lacks its current element or its counters"))
    }
}

impl<E: Clone> Stored<'_, E> {
    fn into_climber(self) -> Option<Climber<E>> {
        let Counters { draws_issued: issued, draws_counted: counted, tests_entered } = self.counters?;
        let empty = || Cache { contenders: Vec::new(), early: Vec::new(), ended: Cow::default() };
        let Cache { contenders: cached, early, ended } = self.cache.unwrap_or_else(empty);
        let mut cached = cached.into_iter();
        let mut contenders = self.contenders.into_iter().map(|it| it.into_contender(cached.next()));
        let early = early.into_iter().map(|answer| (answer.draw(), answer.into_owned())).collect();
        Some(Climber {
            settings: self.settings,
            start: self.start.into_owned(),
            steps: self.steps.into_owned(),
            incumbent: contenders.next()?,
            leaps: contenders.collect(),
            held: self.held,
            budget: self.budget.into_owned(),
            inherited_gain: self.inherited_gain,
            comparisons: self.comparisons,
            draws: Draws { issued, counted, early, tests_entered },
            problems_used: self.problems_used,
            evaluations: self.evaluations,
            withdrawn_after: self.withdrawn_after,
            ended: ended.into_owned(),
            under_test_cache: None,
            demands: 0,
            knows_its_space: false,
        })
    }
}

impl<'a, E: Clone> StoredContender<'a, E> {
    fn of(contender: &'a Contender<E>) -> Self {
        let duel = |Pairing { entry, test }: Pairing| {
            let PairedTest { range, gains, better, keeps_up, raw_total } = test;
            StoredDuel { entry, range, better, keeps_up, gains, raw_total }
        };
        Self {
            element: Cow::Borrowed(&contender.element),
            halt: contender.halt(),
            over_start: contender.over_start.clone().map(duel),
            over_current: contender.over_current.clone().map(duel),
            rematch_stake: contender.rematch_stake,
        }
    }

    fn into_contender(self, cached: Option<CachedContender<E>>) -> Contender<E> {
        let pairing = |StoredDuel { entry, range, better, keeps_up, gains, raw_total }| Pairing {
            entry,
            test: PairedTest { range, gains, better, keeps_up, raw_total },
        };
        let (moves, numbering, reserved, attempt) = cached.map_or_else(Default::default, |cached| {
            (cached.moves, cached.numbering.into_owned(), cached.reserved, cached.attempt.into_owned())
        });
        Contender {
            element: self.element.into_owned(),
            over_start: self.over_start.map(pairing),
            over_current: self.over_current.map(pairing),
            rematch_stake: self.rematch_stake,
            halting: match (self.halt, moves) {
                (Some(halt), _) => Halting::Proven(halt),
                (None, Some(moves)) => Halting::Open(Box::new(moves.into_owned())),
                (None, None) => Halting::Idle(reserved),
            },
            numbering,
            attempt,
        }
    }
}

impl<'a, E: Clone> CachedContender<'a, E> {
    fn of(contender: &'a Contender<E>) -> Self {
        let moves = contender.neighbourhood().map(Cow::Borrowed);
        Self {
            numbering: if moves.is_some() { Cow::Borrowed(&contender.numbering) } else { Cow::default() },
            moves,
            reserved: if let Halting::Idle(risks) = contender.halting { risks } else { None },
            attempt: Cow::Borrowed(&contender.attempt),
        }
    }
}
