//! The costs of two runs on one problem.

use crate::Error;

/// The first's cost and the second's, neither of them negative.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub costs: [f64; 2],
    /// The run that was ended early, whose true cost can only be higher.
    pub cut: Option<usize>,
}

impl Pair {
    /// Checks the costs. Where a range reaches below 0, they are counted from its low end, so that they have a ratio.
    pub fn new(costs: [f64; 2], cut: Option<usize>, range: Option<(f64, f64)>) -> Result<Self, Error> {
        for cost in costs {
            check_range(cost, range)?;
            if range.is_none() && cost < 0.0 {
                let cause = format!("a ratio needs costs that are not negative, or their range, but one was {cost}");
                return Err(Error::Setting(cause));
            }
        }
        let origin = range.map_or(0.0, |(low, _)| low.min(0.0));
        Ok(Self { costs: costs.map(|cost| cost - origin), cut })
    }

    /// The second's cost over the first's, as far as they were seen.
    pub fn ratio(self) -> f64 {
        ratio_of(self.costs)
    }

    pub fn is_tie(self) -> bool {
        self.costs[0] == self.costs[1]
    }
}

/// Refuses a cost that is not finite, or is outside the range that was promised.
pub(super) fn check_range(cost: f64, range: Option<(f64, f64)>) -> Result<(), Error> {
    match range {
        _ if !cost.is_finite() => Err(Error::Setting(format!("a cost must be a finite number, but one was {cost}"))),
        Some((low, high)) if !(low..=high).contains(&cost) => {
            Err(Error::Setting(format!("a cost of {cost} is outside the range {low}..{high}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn check_bounds((low, high): (f64, f64)) -> Result<(), Error> {
    let is_usable = low < high && high.max(-low) < 1e70;
    is_usable.then_some(()).ok_or_else(|| Error::Setting(format!("{low:e}..{high:e} is not a usable range")))
}

pub(super) fn ratio_of([first, second]: [f64; 2]) -> f64 {
    if first == second { 1.0 } else { second / first }
}

pub(super) fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).map(|upper| upper.midpoint(values[(values.len() - 1) / 2]))
}
