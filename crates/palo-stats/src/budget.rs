//! Sharing out δ among tests whose number is not known in advance.

use serde::{Deserialize, Serialize};

use crate::Risk;

/// Requests that are granted in full.
const UNDAMPED: f64 = 12.0;
/// Something is always kept back, so that a later test is possible.
const MOST: f64 = 0.95;

/// A risk that is spent a share at a time.
///
/// The shares never add up to more than the whole, so by the union bound the chance that any of their tests is wrong is
/// at most the whole. A share may depend on earlier results, if it is fixed before its own test sees a value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    left: Risk,
    requests: u64,
}

impl Budget {
    /// A budget with all of `delta` left.
    pub fn new(delta: Risk) -> Self {
        Self { left: delta, requests: 0 }
    }

    /// Takes `fraction` of what is left, 95% at most.
    ///
    /// After the twelfth, request k is scaled by 12/k. Shares then fall like a power of k and not exponentially, so
    /// the evidence that a late test needs grows only with ln k.
    pub fn take(&mut self, fraction: f64) -> Risk {
        let share = self.preview(fraction);
        self.spend(share);
        share
    }

    /// Takes exactly `share`, as when a record of earlier tests is read back, unless that would leave nothing.
    pub fn take_exactly(&mut self, share: Risk) -> Option<Risk> {
        (share < self.left).then(|| self.spend(share)).map(|()| share)
    }

    fn spend(&mut self, share: Risk) {
        self.left = self.left.part(1.0 - share.get() / self.left.get());
        self.requests += 1;
    }

    /// What [`take`](Self::take) would give.
    pub fn preview(&self, fraction: f64) -> Risk {
        let damping = (UNDAMPED / (self.requests + 1) as f64).min(1.0);
        self.left.part(fraction.clamp(0.0, MOST) * damping)
    }

    /// What has not been spent.
    pub fn left(&self) -> Risk {
        self.left
    }
}
