//! Whether a test can be trusted to do the same out of its file's order.
//!
//! A test that failed goes first, so one that needs an earlier test would fail for ever. Its file is therefore run in
//! order once the failure is suspect, and from then on if that cures it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Standing {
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

impl Standing {
    pub fn after(self, has_failed: bool, was_moved: bool, has_code_changed: bool) -> Self {
        use Standing::*;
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
