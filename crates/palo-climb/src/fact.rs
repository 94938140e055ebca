//! What a climb has done. Its state follows from these facts alone, whichever rule decided them.
//!
//! Journals store them as they are. A field may be added, with a default; none may be renamed or change its meaning.

use palo_run::Measured;
use serde::{Deserialize, Serialize};

/// One thing that happened in a climb. Store each in turn, and [`Climb::recall`](crate::Climb::recall) goes on from any
/// beginning of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fact(pub(crate) Event);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Event {
    /// The start's key, and the groups of instances that only proofs may use, in the order of their use.
    Started {
        key: String,
        held_back: Vec<Vec<usize>>,
    },
    /// The start has been seen to work.
    Ready,
    /// A try begins. `seconds` is how long the change took to make.
    Offered {
        key: String,
        note: String,
        seconds: Option<f64>,
    },
    /// Runs are recorded before they start, and counted in this order once all are in. In a check or a proof, each two
    /// are a pair.
    Planned {
        purpose: Purpose,
        runs: Vec<Run>,
    },
    Ran {
        id: u64,
        measured: Measured,
    },
    Decided {
        decision: Decision,
        reason: Reason,
        gain: Option<f64>,
    },
    /// A version has failed where the start works, and is never offered.
    Blamed {
        version: usize,
        cause: String,
    },
    /// A proof of the kept version is asked for, in at most so many runs.
    Asked {
        runs: u64,
        least_pairs: u64,
    },
    /// `risk` of δ is spent on the kept version, with each gain clipped to ±`clip`.
    Opened {
        risk: f64,
        clip: f64,
        /// Where instances have clips of their own, those. Each is then drawn in proportion to it, and `clip` is their mean.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        own_clips: Vec<(usize, f64)>,
        /// Whether the test bets on a steady win.
        #[serde(default)]
        is_bold: bool,
    },
    Concluded(Finding),
    /// The try or the request for a proof is left unfinished. A cost out of range voids the proof that it came in.
    Abandoned {
        voids_proof: bool,
    },
}

/// A run that is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// Its number, by which its result is told.
    pub id: u64,
    /// What to run: 0 is the start, and any other is the number of the try that brought it.
    pub version: usize,
    /// The place of the instance in the list.
    pub instance: usize,
    /// The seed for any randomness of its own.
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Purpose {
    /// The start alone, to see that it works and whether it repeats itself.
    Opening,
    Try,
    /// The start and a version that has failed, in the same place, to learn whose fault that was.
    Inquiry,
    /// The start and the kept version on listed instances, before any of δ is staked.
    Check,
    /// Single runs that complete the list where costs repeat exactly, or that show that they do.
    Settling,
    Proof,
}

/// What becomes of a change. It is made for progress, and proves nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    /// It is now the version to beat.
    Keep,
    /// The kept version stays.
    Discard,
}

/// What a [`Decision`] rests on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// More runs were unlikely to change it.
    Estimated,
    /// Costs repeat exactly, and every listed instance was run.
    Exact,
    /// The candidate crashed, hung or gave a wrong answer.
    Failed(String),
    /// It is this version again, and was not run.
    Seen(usize),
}

/// How a request for a proof of the kept version ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    /// Its test passed, and nothing vetoes it.
    Proven,
    /// Costs repeat exactly, and its mean over the whole list is better.
    Settled,
    /// The kept version is the start.
    NothingKept,
    /// It looks no better than the start.
    NoGain,
    /// Its test passed, but its plain mean is not clearly better, or it failed more often than the start.
    Vetoed,
    /// The runs were spent, or were far too few.
    OutOfRuns,
    /// Every held-back instance has served.
    OutOfInstances,
}
