//! Costs and their changes, in the user's own units and in percent.

use palo_tune::{Session, figures};

use crate::wording::{round_down, share};

/// What the numbers that a command measures mean.
#[derive(Clone, Copy)]
pub struct CostFormat {
    pub maximise: bool,
    pub is_timed: bool,
}

impl CostFormat {
    pub fn of(session: &Session) -> Self {
        Self { maximise: session.settings.maximise, is_timed: session.target.cost.is_time() }
    }

    pub fn noun(self) -> &'static str {
        if self.maximise { "score" } else { "cost" }
    }

    /// A cost with its unit.
    pub fn cost(self, cost: f64) -> String {
        let (scale, unit) = self.unit(cost);
        figures(cost * scale) + unit
    }

    /// `2953 → 852`.
    pub fn arrow(self, old: f64, new: f64) -> String {
        let (scale, unit) = self.unit(old.max(new));
        let [old, new] = apart(old * scale, new * scale);
        format!("{old}{unit} → {new}{unit}")
    }

    /// `71.1% lower cost (2953 → 852)`.
    pub fn change(self, old: f64, new: f64) -> String {
        let (difference, arrow) = ((new - old).abs(), self.arrow(old, new));
        let amount = if old > 0.0 && new >= 0.0 { share(difference / old) } else { self.cost(difference) };
        if new == old { format!("no change ({arrow})") } else { format!("{amount} {} ({arrow})", self.way(new > old)) }
    }

    /// `less time`, `higher score`.
    pub fn way(self, is_higher: bool) -> String {
        let noun = if self.is_timed { "time" } else { self.noun() };
        format!("{} {noun}", self.comparative(is_higher))
    }

    pub fn comparative(self, is_higher: bool) -> &'static str {
        match (self.is_timed, is_higher) {
            (true, true) => "more",
            (true, false) => "less",
            (false, true) => "higher",
            (false, false) => "lower",
        }
    }

    /// `at least 1420 lower (about 48.0%)`.
    ///
    /// Only the difference is proven. The `old` cost is an estimate, so a share of it is one too.
    pub fn at_least(self, gain: f64, old: f64) -> String {
        let of_old = (old > 0.0 && gain > 0.0).then(|| format!(" (about {})", share(round_down(gain / old))));
        let (amount, way) = (self.cost(round_down(gain)), self.comparative(self.maximise));
        format!("at least {amount} {way}{}", of_old.unwrap_or_default())
    }

    /// A certificate's `measure`, with a unit on its cap on one difference. The libraries know no units.
    pub fn measure(self, measure: &str) -> String {
        let with_unit = |before: &str| {
            let (head, rest) = measure.split_once(before)?;
            let (cap, tail) = rest.split_once(' ')?;
            Some(format!("{head}{before}{} {tail}", self.cost(cap.parse().ok()?)))
        };
        ["counting at most ", " ("].into_iter().find_map(with_unit).unwrap_or(measure.to_owned())
    }

    /// What a cost of this size is multiplied by to be shown, and what then follows it.
    pub fn unit(self, cost: f64) -> (f64, &'static str) {
        match self.is_timed {
            true if cost.abs() < 1.0 => (1000.0, " ms"),
            true => (1.0, " s"),
            false => (1.0, ""),
        }
    }
}

/// Two numbers to three figures, or to as many more as it takes to tell them apart.
fn apart(first: f64, second: f64) -> [String; 2] {
    let longer = (0..=12).map(|decimals| [first, second].map(|number| format!("{number:.decimals$}")));
    let short = [first, second].map(figures);
    let least = short[0].len();
    if short[0] != short[1] {
        short
    } else {
        longer.into_iter().find(|[a, b]| a != b && a.len() > least).unwrap_or(short)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COST: CostFormat = CostFormat { maximise: false, is_timed: false };

    #[test]
    fn a_change_has_a_percent_only_where_that_means_something() {
        assert_eq!(COST.change(2953.0, 852.0), "71.1% lower cost (2953 → 852)");
        assert_eq!(COST.change(1e6, 1.0), "99.9% lower cost (1000000 → 1.00)");
        assert_eq!(COST.change(10.0, -5.0), "15.0 lower cost (10.0 → -5.00)");
        assert_eq!(CostFormat { maximise: true, ..COST }.change(0.5, 0.6), "20.0% higher score (0.500 → 0.600)");
        assert_eq!(CostFormat { is_timed: true, ..COST }.change(0.2, 0.05), "75.0% less time (200 ms → 50.0 ms)");
    }

    #[test]
    fn the_cap_of_a_time_has_its_unit() {
        let time = CostFormat { is_timed: true, ..COST };
        assert_eq!(time.measure("cost, counting at most 0.0152 of it"), "cost, counting at most 15.2 ms of it");
        assert_eq!(time.measure("over 2 instances (2.00 on average)"), "over 2 instances (2.00 s on average)");
        assert_eq!(time.measure("mean cost over runs and seeds"), "mean cost over runs and seeds");
    }

    #[test]
    fn a_bound_is_never_rounded_up() {
        assert_eq!(COST.at_least(1429.9, 2953.0), "at least 1420 lower (about 48.4%)");
        assert_eq!(COST.at_least(0.9999, -3.0), "at least 0.999 lower");
    }
}
