//! Numbers with infinitesimal parts, so that "a little" and "only to break ties" are exact.

use std::{
    array,
    cmp::Ordering,
    fmt,
    ops::{Add, Mul, Sub},
};

/// Sums that differ only in the order of their terms must tie.
const ROUNDING: f64 = 1e-11;
const LEAST_ROUNDING: f64 = 1e-14;

/// A number `a + b·eps + c·tie + d·tie·eps`, where `eps` is less than any positive number and `tie` is its square.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Magnitude(pub [f64; 4]);

impl Magnitude {
    /// Positive, but less than any ordinary number.
    pub const EPS: Self = Self([0.0, 1.0, 0.0, 0.0]);
    /// Positive, but less than any multiple of [`EPS`](Self::EPS).
    pub const TIE: Self = Self([0.0, 0.0, 1.0, 0.0]);

    /// The ordinary part.
    pub fn real(self) -> f64 {
        self.0[0]
    }

    /// Whether there is no other part.
    pub fn is_real(self) -> bool {
        self.0[1..] == [0.0; 3]
    }

    /// Compares the largest parts that differ by more than rounding.
    pub fn compare(self, other: Self) -> Ordering {
        let differs = |(a, b): &(f64, f64)| {
            let size = a.abs().max(b.abs()).max(1e-3);
            // A large number is often a timestamp, whose last digits count, so it is allowed less rounding.
            (a - b).abs() > (ROUNDING * size).min((LEAST_ROUNDING * size).clamp(1e-4, 0.5))
        };
        self.0.into_iter().zip(other.0).find(differs).map_or(Ordering::Equal, |(a, b)| a.total_cmp(&b))
    }
}

/// What a theory computes with: plain floats where they will do, and magnitudes elsewhere.
pub(crate) trait Scalar:
    Copy + PartialEq + From<f64> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Send + Sync + 'static
{
    fn narrowed(magnitude: Magnitude) -> Self;
    fn widened(self) -> Magnitude;
    fn root(self, degree: u32) -> Self;

    fn is_zero(self) -> bool {
        self == Self::from(0.0)
    }

    fn power(mut self, mut exponent: u32) -> Self {
        let mut result = Self::from(1.0);
        while exponent > 0 {
            result = if exponent & 1 == 1 { result * self } else { result };
            (self, exponent) = (self * self, exponent >> 1);
        }
        result
    }

    /// Divides by the ordinary part of `divisor`. A share of nothing is zero.
    fn over(self, divisor: Self) -> Self {
        let divisor = divisor.widened().real();
        Self::narrowed(Magnitude(self.widened().0.map(|part| if divisor == 0.0 { 0.0 } else { part / divisor })))
    }

    fn smaller(self, other: Self) -> Self {
        if other.widened().compare(self.widened()).is_lt() { other } else { self }
    }

    fn larger(self, other: Self) -> Self {
        if other.widened().compare(self.widened()).is_gt() { other } else { self }
    }
}

impl Scalar for f64 {
    fn narrowed(magnitude: Magnitude) -> Self {
        magnitude.real()
    }

    fn widened(self) -> Magnitude {
        self.into()
    }

    fn root(self, degree: u32) -> Self {
        if self > 0.0 { self.powf(1.0 / f64::from(degree)) } else { self }
    }
}

impl Scalar for Magnitude {
    fn narrowed(magnitude: Magnitude) -> Self {
        magnitude
    }

    fn widened(self) -> Magnitude {
        self
    }

    /// By the binomial series. An infinitesimal is left as it is, which keeps its order among others.
    fn root(self, degree: u32) -> Self {
        if self.real() <= 0.0 {
            return self;
        }
        let (exponent, small) = (1.0 / f64::from(degree), self.over(self) - Self::from(1.0));
        let (mut sum, mut term) = (Self::from(1.0), Self::from(1.0));
        for order in [0.0, 1.0, 2.0] {
            term = term * small * Self::from((exponent - order) / (order + 1.0));
            sum = sum + term;
        }
        sum * Self::from(self.real().root(degree))
    }
}

impl From<f64> for Magnitude {
    fn from(real: f64) -> Self {
        Self([real, 0.0, 0.0, 0.0])
    }
}

impl Add for Magnitude {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(array::from_fn(|order| self.0[order] + other.0[order]))
    }
}

impl Sub for Magnitude {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(array::from_fn(|order| self.0[order] - other.0[order]))
    }
}

impl Mul for Magnitude {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let ([a, b, c, d], [e, f, g, h]) = (self.0, other.0);
        Self([a * e, a * f + b * e, a * g + b * f + c * e, a * h + b * g + c * f + d * e])
    }
}

impl fmt::Display for Magnitude {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |(size, unit): (f64, &str)| {
            let digits = format!("{size:.4}");
            let digits =
                if size.abs() < 1e-3 { format!("{size:.2e}") } else { digits.trim_end_matches('0').to_owned() };
            match (digits.trim_end_matches('.'), unit) {
                (digits, "") => digits.to_owned(),
                ("1", _) => unit.to_owned(),
                (digits, _) => format!("{digits}*{unit}"),
            }
        };
        let parts = self.0.into_iter().zip(["", "eps", "tie", "tie*eps"]).filter(|(size, _)| size.abs() > 1e-14);
        let text = parts.map(part).collect::<Vec<_>>().join(" + ").replace("+ -", "- ");
        f.pad(if text.is_empty() { "0" } else { &text })
    }
}
