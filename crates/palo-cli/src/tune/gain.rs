//! Costs, gains and values in words.

use palo_tune::{Session, Value, figures};

#[derive(Clone, Copy)]
pub struct Wording {
    pub maximise: bool,
    pub is_timed: bool,
}

impl Wording {
    pub fn of(session: &Session) -> Self {
        Self { maximise: session.settings.maximise, is_timed: session.target.cost.is_time() }
    }

    pub fn noun(self) -> &'static str {
        if self.maximise { "score" } else { "cost" }
    }

    /// A cost with its unit.
    pub fn cost(self, cost: f64) -> String {
        figures(cost) + if self.is_timed { " s" } else { "" }
    }

    /// `71.1% lower cost (2953 -> 852)`.
    pub fn change(self, default: f64, new: f64) -> String {
        let [old, new_text] = apart(default, new).map(|text| text + if self.is_timed { " s" } else { "" });
        let amount = self.amount((new - default).abs(), default);
        format!("{amount} {} {} ({old} -> {new_text})", if new > default { "higher" } else { "lower" }, self.noun())
    }

    /// `at least 48.2% lower`, rounded down.
    pub fn at_least(self, gain: f64, default: f64) -> String {
        let round_down = |number: f64| {
            let unit = 10f64.powf(number.log10().floor() - 2.0);
            (number / unit).floor() * unit
        };
        let amount = match self.is_share(default) {
            true => format!("{}%", figures(round_down(100.0 * gain / default))),
            false => self.cost(round_down(gain)),
        };
        format!("at least {amount} {}", if self.maximise { "higher" } else { "lower" })
    }

    /// A difference is a share of the default's cost, but a score is more easily read in its own units.
    fn amount(self, difference: f64, default: f64) -> String {
        if self.is_share(default) {
            format!("{}%", figures(100.0 * difference / default))
        } else {
            self.cost(difference)
        }
    }

    fn is_share(self, default: f64) -> bool {
        !self.maximise && default > 0.0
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

pub fn shown(value: &Option<Value>) -> String {
    match value {
        None => "(inactive)".to_owned(),
        Some(Value::Choice(text)) if text.is_empty() => "(none)".to_owned(),
        Some(value) => value.to_string(),
    }
}
