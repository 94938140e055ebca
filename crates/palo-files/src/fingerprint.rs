//! Hashes that can be stored.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A hash of some text that is the same on every machine and in every release.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fingerprint(pub(crate) u64);

impl Fingerprint {
    /// The fingerprint of some text.
    pub fn of(text: &str) -> Self {
        Self(xxh3_64_with_seed(text.as_bytes(), 0))
    }

    /// The fingerprint of this followed by `next`.
    pub fn then(self, next: Self) -> Self {
        Self(xxh3_64_with_seed(&next.0.to_le_bytes(), self.0))
    }

    /// The fingerprint of this together with `other`, in either order.
    pub fn with(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}
