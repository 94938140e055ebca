//! The grid of bets that every test averages over.
//!
//! A return x ≥ −1 multiplies the wealth of bet λ by 1 + λx. If the mean of x is at most 0, the weighted average of
//! these wealths ever reaches 1/α with probability at most α (Ville's inequality).

use std::sync::LazyLock;

pub(crate) const COUNT: usize = 24;

/// Returns are capped here, which only lowers a wealth, so that no product or square overflows.
const LARGEST_RETURN: f64 = 1e100;

pub(crate) struct Bets {
    /// Each λ, from .95 down to about 10⁻⁶.
    pub size: [f64; COUNT],
    /// The wealth that each bet starts with; these add up to 1.
    pub weight: [f64; COUNT],
    log_weight: [f64; COUNT],
    /// ψ(λ) = −ln(1 − λ) − λ.
    penalty: [f64; COUNT],
}

pub(crate) static BETS: LazyLock<Bets> = LazyLock::new(|| {
    const LARGE: [f64; 5] = [0.95, 0.75, 0.5, 0.3, 0.17];
    let size: [f64; COUNT] =
        std::array::from_fn(|k| LARGE.get(k).copied().unwrap_or_else(|| 0.17 * 0.53f64.powi(k as i32 - 4)));
    // Weights fall with √λ, so the long tail of small bets, which only tiny gains need, costs the rest little.
    let total: f64 = size.iter().map(|bet| bet.sqrt()).sum();
    let weight = size.map(|bet| bet.sqrt() / total);
    Bets { size, weight, log_weight: weight.map(f64::ln), penalty: size.map(|bet| -(-bet).ln_1p() - bet) }
});

/// The factor that turns an excess over the margin into a return, when the worst shortfall is `room`.
pub(crate) fn per_unit(room: f64) -> f64 {
    1.0 / room.max(1.0 / LARGEST_RETURN)
}

/// Holds a return within what the bets allow.
pub(crate) fn bounded(gain: f64) -> f64 {
    gain.clamp(-1.0, LARGEST_RETURN)
}

/// Three sums of the returns, from which every bet's wealth can be bounded below.
///
/// ln(1 + λx) is at least λx − λ²x²/2 for x ≥ 0, and at least λx − ψ(λ)x² for every x ≥ −1 (Fan, Grama and Liu 2015).
#[derive(Clone, Copy)]
pub(crate) struct Returns {
    pub sum: f64,
    pub squares_of_wins: f64,
    pub other_squares: f64,
}

impl Returns {
    fn log_wealths(self) -> [f64; COUNT] {
        let bets = &*BETS;
        std::array::from_fn(|k| {
            let bet = bets.size[k];
            bets.log_weight[k] + bet * (self.sum - bet / 2.0 * self.squares_of_wins)
                - bets.penalty[k] * self.other_squares
        })
    }

    /// A lower bound on the logarithm of the average wealth.
    pub fn log_wealth(self) -> f64 {
        let each = self.log_wealths();
        let top = each.into_iter().fold(f64::MIN, f64::max);
        top + each.into_iter().filter(|log| *log > top - 12.0).map(|log| (log - top).exp()).sum::<f64>().ln()
    }

    /// Whether [`log_wealth`](Self::log_wealth) reaches `nats`, mostly decided without working it out.
    pub fn reach(self, nats: f64) -> bool {
        // No bet can beat the peak of the parabola λ·sum − λ²·squares/2.
        let squares = self.squares_of_wins + self.other_squares;
        if self.sum <= 0.0 || self.sum * self.sum < 2.0 * nats * squares {
            return false;
        }
        self.log_wealths().into_iter().any(|log| log >= nats) || self.log_wealth() >= nats
    }
}
