//! Tests that seem to depend on the order within their own file.
//!
//! A test that failed goes first, so one that needs an earlier test would fail for ever. When that is suspected, its
//! file is run in order once. If the test then passes, the file is always run in order.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum FileDependence {
    /// It has not passed out of order.
    #[default]
    Untried,
    Trusted,
    /// It was trusted, and has failed once out of order.
    Struck,
    /// Its file runs in order next time.
    Suspect,
    /// It then passed, but a change may have mended it.
    Doubted,
    /// It fails in order too.
    Broken,
    /// Its file always runs in order.
    Dependent,
}

impl FileDependence {
    pub fn after(self, has_failed: bool, was_moved: bool, has_code_changed: bool) -> Self {
        use FileDependence::*;
        match (self, has_failed, was_moved) {
            (Dependent, ..) | (Doubted, true, true) => Dependent,
            (Suspect, false, false) if has_code_changed => Doubted,
            (Suspect, false, false) => Dependent,
            (_, false, true) | (Struck, false, false) => Trusted,
            (Broken, false, false) => Untried,
            (_, false, false) => self,
            (_, true, false) => Broken,
            (Broken, true, true) if !has_code_changed => Broken,
            (Trusted | Broken, true, true) => Struck,
            (Untried | Struck | Suspect, true, true) => Suspect,
        }
    }

    pub fn needs_order(self) -> bool {
        matches!(self, Self::Suspect | Self::Dependent)
    }
}
