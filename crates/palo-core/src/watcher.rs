//! How a library that prints nothing lets its caller follow long work.

/// Follows a long run, and may cut it short. `()` does neither.
pub trait Watcher {
    /// `done` problems are through `stage`, such as "testing", out of `total` if that is known.
    fn counted(&mut self, _stage: &'static str, _done: u64, _total: Option<u64>) {}

    /// Whether a stream or a sample should end here, as if it had no more problems.
    ///
    /// A read that failed for this reason is no error.
    fn wants_to_stop(&self) -> bool {
        false
    }
}

impl Watcher for () {}
