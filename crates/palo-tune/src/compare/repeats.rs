//! When costs that repeat exactly may be taken for the truth.

/// The repeats that must agree, of costs that would hardly agree by chance.
pub(super) const FINE_REPEATS: u64 = 5;

/// Whether a cost may be a mark, such as 1 for a right answer. Marks often agree by chance.
pub(super) fn is_mark(cost: f64, maximise: bool) -> bool {
    cost.abs() <= 10.0 && (10.0 * cost).fract() == 0.0 || maximise && cost == 100.0
}
