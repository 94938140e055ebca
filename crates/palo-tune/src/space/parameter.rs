//! One parameter: its values, their positions between 0 and 1, and the words that pass it on.

use super::{
    expression::{Atom, Choices, Expression},
    value::Value,
};

pub(super) const MOST_CHOICES: usize = 10_000;
/// The decimals that irace gives a real value, unless it is told otherwise.
const IRACE_DIGITS: i32 = 4;
/// The position of a range's end, if a named value lies beyond it.
const NAMED_FROM: f64 = 0.85;

#[derive(Clone, Debug, Default)]
pub(crate) struct Parameter {
    pub name: String,
    /// Glued to the value: `"--ants "` gives two words and `"--"` one.
    pub(super) switch: String,
    pub(super) kind: Kind,
    pub(super) choices: Vec<Atom>,
    /// A number's lowest and highest value, which may depend on other parameters.
    pub(super) limits: Vec<Expression>,
    pub(super) is_log: bool,
    pub(super) most_decimals: Option<i32>,
    pub(super) conditions: Vec<Expression>,
    pub(super) default: Option<f64>,
    /// A number keeps to its lowest value plus multiples of this, unless it is at its default.
    pub(super) step: Option<f64>,
    /// A value beside a range, such as `None`, with the raw value that stands for it, which is above the range.
    pub(super) named: Option<(Atom, f64)>,
    /// Whether it rounds as irace does.
    pub(super) is_irace_s: bool,
}

impl Choices for Parameter {
    fn choice(&self, raw: f64) -> Option<&Atom> {
        self.choices.choice(raw).or(self.named.as_ref().filter(|(_, its)| raw == *its).map(|(name, _)| name))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Real,
    Integer,
    Ordinal,
    Categorical,
    /// `off` or `on`. The switch stands alone when it is on, and vanishes when it is off.
    Flag,
}

impl Parameter {
    /// One whose switch is `--NAME `.
    pub(super) fn plain(name: &str, kind: Kind) -> Self {
        Self { name: name.into(), switch: format!("--{name} "), kind, ..Self::default() }
    }

    /// How many choices it has, if they have no order.
    pub fn categories(&self) -> Option<usize> {
        matches!(self.kind, Kind::Categorical | Kind::Flag).then_some(self.choices.len())
    }

    pub(super) fn is_number(&self) -> bool {
        matches!(self.kind, Kind::Real | Kind::Integer)
    }

    /// Whether its values are switches themselves, as `-O2` is and `-1.5` is not.
    pub(super) fn is_switch(&self) -> bool {
        self.kind == Kind::Flag
            || self.choices.iter().any(|choice| choice.text.starts_with('-') && choice.number.is_nan())
    }

    /// `None` if a bound names an inactive parameter.
    pub(super) fn bounds(&self, all: &[Parameter], values: &[f64]) -> Option<(f64, f64)> {
        let [low, high] = &self.limits[..] else { return Some((0.0, self.choices.len() as f64 - 1.0)) };
        let (low, high) = (low.number(all, values), high.number(all, values));
        let bounds = match self.kind {
            Kind::Integer if self.is_irace_s => (low.trunc(), high.trunc()),
            Kind::Integer => (low.ceil(), high.floor()),
            _ => (low, high),
        };
        (low.is_finite() && high.is_finite() && (low > 0.0 || !self.is_log)).then_some(bounds)
    }

    pub(super) fn fallback(&self, (low, high): (f64, f64)) -> f64 {
        let middle = || if self.categories().is_some() { 0.0 } else { self.raw_at(0.5, (low, high)) };
        self.default.map_or_else(middle, |default| self.nearest(default, (low, high)))
    }

    /// The legal value that is nearest to a raw one.
    pub(super) fn nearest(&self, raw: f64, (low, high): (f64, f64)) -> f64 {
        match (&self.named, self.step) {
            (Some((_, named)), _) if raw >= *named => *named,
            (_, Some(step)) if Some(raw) != self.default => {
                let steps = ((raw - low) / step).round().min(((high - low) / step + 1e-9).floor()).max(0.0);
                // Three steps of 0.1 must be passed on as 0.3.
                let decimals = |number: f64| number.to_string().split_once('.').map_or(0, |(_, after)| after.len());
                format!("{:.*}", decimals(low).max(decimals(step)), low + steps * step).parse().unwrap_or(low) + 0.0
            }
            _ => raw.clamp(low, high),
        }
    }

    /// irace refuses bounds that its own four decimals cannot spell, so those get as many as any other real.
    fn most_decimals(&self) -> Option<i32> {
        let fits = |bound: f64| (bound * 1e4).round() / 1e4 == bound;
        let is_rounded = || self.is_irace_s && self.limits.iter().filter_map(Expression::constant).all(fits);
        self.most_decimals.or_else(|| (self.kind == Kind::Real && is_rounded()).then_some(IRACE_DIGITS))
    }

    pub(super) fn position(&self, raw: f64, bounds: (f64, f64)) -> f64 {
        match &self.named {
            Some((_, named)) if raw == *named => 1.0,
            Some(_) => NAMED_FROM * self.position_within(raw, bounds),
            None => self.position_within(raw, bounds),
        }
    }

    pub(super) fn raw_at(&self, position: f64, bounds: (f64, f64)) -> f64 {
        match &self.named {
            Some((_, named)) if position > NAMED_FROM.midpoint(1.0) => *named,
            Some(_) => self.raw_within(position / NAMED_FROM, bounds),
            None => self.raw_within(position, bounds),
        }
    }

    fn position_within(&self, raw: f64, (low, high): (f64, f64)) -> f64 {
        match self.categories() {
            Some(_) => raw,
            None if high == low => raw * 0.0,
            None if self.is_log => (raw / low).ln() / (high / low).ln(),
            None => (raw - low) / (high - low),
        }
    }

    fn raw_within(&self, position: f64, (low, high): (f64, f64)) -> f64 {
        let exact = match self.categories() {
            Some(_) => position,
            None if self.is_log => low * (high / low).powf(position),
            None => low + position * (high - low),
        };
        if self.step.is_some() {
            return self.nearest(exact.min(high), (low, high));
        }
        // Four figures are enough to search with, and short enough to read.
        let size = if self.is_log { exact.min(high - low) } else { high - low };
        let decimals = if self.kind == Kind::Real { (3.0 - size.log10().floor()).min(300.0) as i32 } else { 0 };
        let decimals = self.most_decimals().map_or(decimals, |most| decimals.min(most));
        let unit = 10f64.powi(decimals.abs());
        let rounded = if decimals < 0 { (exact / unit).round() * unit } else { (exact * unit).round() / unit };
        // Adding zero turns −0 into 0.
        rounded.min(high).max(low) + 0.0
    }

    /// The raw form of a value as a file spells it. A number is not checked against its bounds.
    pub(super) fn parse(&self, text: &str) -> Result<f64, String> {
        let atom = Atom::new(text);
        if let Some((_, raw)) = self.named.as_ref().filter(|(name, _)| name.text == text) {
            return Ok(*raw);
        } else if self.is_number() {
            let fits = atom.number.is_finite() && (self.kind == Kind::Real || atom.number.fract() == 0.0);
            let wanted = if self.kind == Kind::Real { "a number" } else { "a whole number" };
            return fits.then_some(atom.number).ok_or_else(|| format!("{} needs {wanted}, not {text:?}", self.name));
        }
        let find = |is_it: &dyn Fn(&Atom) -> bool| self.choices.iter().position(is_it);
        let place = find(&|choice| choice.text == text).or_else(|| find(&|choice| choice.number == atom.number));
        place.map(|place| place as f64).ok_or_else(|| {
            let choices: Vec<&str> = self.choices.iter().map(|choice| choice.text.as_str()).collect();
            format!("{text:?} is not a value of {}, which has {}", self.name, palo_files::quoted_list(&choices))
        })
    }

    pub fn value(&self, raw: f64) -> Option<Value> {
        (!raw.is_nan()).then(|| match self.choice(raw) {
            Some(choice) => Value::Choice(choice.text.clone()),
            None if self.kind == Kind::Integer => Value::Integer(raw as i64),
            None => Value::Real(raw),
        })
    }

    /// What stands for `{NAME}`: the value, or a flag's switch. There is none if it is inactive, off or empty.
    pub fn text(&self, raw: f64) -> Option<String> {
        if self.kind == Kind::Flag {
            return (raw == 1.0).then(|| self.switch.clone());
        }
        self.value(raw).map(|value| value.to_string()).filter(|text| !text.is_empty())
    }

    /// The switch with the value glued to it.
    pub(super) fn pasted(&self, raw: f64) -> Option<String> {
        if self.kind == Kind::Flag { self.text(raw) } else { Some(format!("{}{}", self.switch, self.value(raw)?)) }
    }

    /// The switch is split at its spaces, and the value never is.
    pub(super) fn words(&self, raw: f64) -> Vec<String> {
        if raw.is_nan() || self.kind == Kind::Flag && raw == 0.0 {
            return Vec::new();
        }
        let mut words: Vec<String> = self.switch.split_whitespace().map(str::to_owned).collect();
        if let Some(text) = self.text(raw).filter(|_| self.kind != Kind::Flag) {
            match words.last_mut().filter(|_| !self.switch.ends_with(char::is_whitespace)) {
                Some(last) => *last += &text,
                None => words.push(text),
            }
        }
        words
    }
}
