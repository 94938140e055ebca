//! How long a test is likely to take. This is advice, and proves nothing.

/// Roughly how many values a betting test needs to win `nats`, rounded up to two figures.
///
/// The values clear the margin by `excess` on average, with that `mean_square`, and fall short of it by at most `room`.
pub fn values_to_win(nats: f64, excess: f64, mean_square: f64, room: f64) -> Option<u64> {
    let count = nats * (2.0 * mean_square / excess.powi(2)).max(room / excess);
    let unit = 10f64.powi(count.max(10.0).log10() as i32 - 1);
    (excess > 0.0 && count < 1e15).then(|| ((count / unit).ceil().max(1.0) * unit) as u64)
}
