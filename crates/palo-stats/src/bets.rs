//! The grid of bets that every test averages over.
//!
//! A return x ≥ −1 multiplies the wealth of bet λ by 1 + λx. If the mean of x is at most 0, each wealth is never
//! negative and does not grow on average, and so neither does their weighted average. By Ville's inequality that
//! average then ever reaches 1/α with probability at most α, which is why a test may be read after every value.

use std::sync::LazyLock;

use crate::Moments;

pub(crate) const COUNT: usize = 24;

/// Returns are capped here, which only lowers a wealth, so that no product or square overflows.
const LARGEST_RETURN: f64 = 1e100;

pub(crate) struct Bets {
    /// Each λ, from .95 down to about 10⁻⁶.
    pub size: [f64; COUNT],
    /// The wealth that each bet starts with; these add up to 1.
    pub weight: [f64; COUNT],
    /// ψ(λ) = −ln(1 − λ) − λ.
    penalty: [f64; COUNT],
}

pub(crate) static BETS: LazyLock<Bets> = LazyLock::new(|| {
    const LARGE: [f64; 5] = [0.95, 0.75, 0.5, 0.3, 0.17];
    let size: [f64; COUNT] =
        std::array::from_fn(|k| LARGE.get(k).copied().unwrap_or_else(|| 0.17 * 0.53f64.powi(k as i32 - 4)));
    // Weights fall with λ, so the long tail of small bets, which only tiny gains need, costs the rest little.
    let total: f64 = size.iter().map(|bet| bet.powf(0.7)).sum();
    let weight = size.map(|bet| bet.powf(0.7) / total);
    Bets { size, weight, penalty: size.map(|bet| -(-bet).ln_1p() - bet) }
});

/// The factor that turns an excess over the margin into a return, when the worst shortfall is `room`.
pub(crate) fn per_unit(room: f64) -> f64 {
    1.0 / room.max(1.0 / LARGEST_RETURN)
}

/// Holds a return within what the bets allow.
pub(crate) fn bounded(gain: f64) -> f64 {
    gain.clamp(-1.0, LARGEST_RETURN)
}

/// Sums of the returns, from which every bet's wealth can be bounded below.
///
/// For any x ≥ −1, ln(1 + λx) ≥ λx − ψ(λ)x² (Fan, Grama and Liu 2015). For a win, with y = λx between 0 and Y,
/// ln(1 + y) ≥ y − y²/2 + y³/(3 + 9Y/4), which is closer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Returns {
    pub sum: f64,
    pub squares_of_wins: f64,
    pub cubes_of_wins: f64,
    pub largest_win: f64,
    pub other_squares: f64,
}

impl Returns {
    /// The returns of values over `margin`, of which only the moments are known.
    pub fn of(values: &Moments, margin: f64, per_unit: f64) -> Self {
        let count = values.count() as f64;
        Self {
            sum: count * (values.mean() - margin) * per_unit,
            other_squares: count * values.mean_square_about(margin) * per_unit * per_unit,
            ..Self::default()
        }
    }

    /// For each bet, a lower bound on the logarithm of the factor by which its wealth has grown.
    pub fn log_growths(self) -> [f64; COUNT] {
        let bets = &*BETS;
        std::array::from_fn(|k| {
            let bet = bets.size[k];
            let cubic = bet * self.cubes_of_wins / (3.0 + 2.25 * bet * self.largest_win);
            bet * (self.sum + bet * (cubic - self.squares_of_wins / 2.0)) - bets.penalty[k] * self.other_squares
        })
    }

    /// A lower bound on the logarithm of the average wealth.
    pub fn log_wealth(self) -> f64 {
        log_average(&self.log_growths())
    }

    /// Whether [`log_wealth`](Self::log_wealth) reaches `nats`, mostly decided without working it out.
    pub fn reach(self, nats: f64) -> bool {
        self.sum > nats && {
            let growths = self.log_growths();
            growths.iter().any(|growth| *growth >= nats) && log_average(&growths) >= nats
        }
    }
}

fn log_average(log_growths: &[f64; COUNT]) -> f64 {
    let top = log_growths.iter().copied().fold(f64::MIN, f64::max);
    let weighted =
        |(growth, weight): (&f64, f64)| if *growth > top - 20.0 { weight * (growth - top).exp() } else { 0.0 };
    top + log_growths.iter().zip(BETS.weight).map(weighted).sum::<f64>().ln()
}

/// The largest mean return that is refuted by `nats` of evidence, when `count` returns have left the bets with
/// `log_wealths`. It is −1 if none is.
///
/// If the mean return is m, then (1 + λx)/(1 + λm) has mean 1. So dividing each bet's wealth by (1 + λm)^count gives a
/// test of m, which for m = 0 is the test itself. Its wealth falls as m rises, so the answer is too high only if the
/// test of the true mean has passed.
pub(crate) fn largest_refuted(log_wealths: &[f64; COUNT], count: u64, nats: f64) -> f64 {
    const MOST_ROUNDS: usize = 12;
    if count == 0 {
        return -1.0;
    }
    let (count, bets) = (count as f64, || log_wealths.iter().zip(BETS.size));
    let by_one_bet = bets().map(|(wealth, bet)| ((wealth - nats) / count).exp_m1() / bet);
    let mut refuted = by_one_bet.fold(-1.0, f64::max);
    // The logarithm of the total wealth is convex in m, so Newton's method from below never passes the answer.
    for _ in 0..MOST_ROUNDS {
        let (mut total, mut slope) = (0.0, 0.0);
        for (wealth, bet) in bets() {
            let share = (wealth - nats - count * (bet * refuted).ln_1p()).exp();
            total += share;
            slope += share * count * bet / (1.0 + bet * refuted);
        }
        if total <= 1.0 {
            break;
        }
        refuted += total.ln() * total / slope;
        if total < 1.001 {
            break;
        }
    }
    refuted
}
