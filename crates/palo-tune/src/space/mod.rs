//! The parameters of a program, and the configurations that they allow.

mod configspace;
mod draft;
mod expression;
mod file;
mod finish;
mod inline;
mod irace;
mod named;
mod names;
mod parameter;
mod pcs;
mod quotes;
mod r_syntax;
mod start;
mod tried;
mod value;
mod version_1;

use self::expression::Expression;
pub use self::{
    draft::Draft,
    value::{Named, Value},
};
pub(crate) use self::{parameter::Parameter, quotes::without_comment};

/// The longest file of parameters, settings or instances.
pub(crate) const LONGEST_FILE: u64 = 64 << 20;

/// Parameters with their conditions, the forbidden combinations, and the default.
#[derive(Clone, Debug)]
pub struct Space {
    parameters: Vec<Parameter>,
    /// Each parameter comes after those that it depends on.
    order: Vec<usize>,
    forbidden: Vec<Expression>,
    default: Configuration,
    guessed: Vec<String>,
}

/// A value for each active parameter of a [`Space`], which gives them names.
#[derive(Clone, Debug)]
pub struct Configuration(
    /// A number, or a choice's index. It is NaN where the parameter is inactive.
    pub(crate) Vec<f64>,
);

impl Configuration {
    pub(crate) fn agrees_on(&self, other: &Self, parameter: usize) -> bool {
        let (ours, theirs) = (self.0[parameter], other.0[parameter]);
        ours == theirs || ours.is_nan() && theirs.is_nan()
    }

    /// The same for equal configurations.
    pub(crate) fn fingerprint(&self) -> u64 {
        let bytes = self.0.iter().flat_map(|raw| if raw.is_nan() { f64::NAN } else { raw + 0.0 }.to_le_bytes());
        xxhash_rust::xxh3::xxh3_64(&bytes.collect::<Vec<u8>>())
    }
}

impl PartialEq for Configuration {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && (0..self.0.len()).all(|parameter| self.agrees_on(other, parameter))
    }
}

impl Eq for Configuration {}

impl std::hash::Hash for Configuration {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.fingerprint());
    }
}

impl Space {
    /// The configuration that a result must beat.
    pub fn default(&self) -> &Configuration {
        &self.default
    }

    /// The parameters for which nobody gave a default, so that the middle of the range or the first choice stands in.
    pub fn guessed_defaults(&self) -> &[String] {
        &self.guessed
    }

    /// Every parameter's name.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.parameters.iter().map(|parameter| parameter.name.as_str())
    }

    /// Every parameter's name, with its choices as they are spelled. A number has none.
    pub fn choices(&self) -> impl Iterator<Item = (&str, Vec<String>)> {
        self.parameters.iter().map(|it| (it.name.as_str(), it.choices.iter().map(|it| it.text.to_string()).collect()))
    }

    /// A parameter's value, if it exists and is active.
    pub fn value(&self, configuration: &Configuration, name: &str) -> Option<Value> {
        let place = self.names().position(|other| other == name)?;
        self.parameters[place].value(configuration.0[place])
    }

    /// A configuration with its names.
    pub fn named(&self, configuration: &Configuration) -> Named {
        let pairs = self.parameters.iter().zip(&configuration.0);
        Named(pairs.filter_map(|(parameter, raw)| Some((parameter.name.clone(), parameter.value(*raw)?))).collect())
    }

    /// The arguments that pass a configuration to a command.
    pub fn switches(&self, configuration: &Configuration) -> Vec<String> {
        self.parameters.iter().zip(&configuration.0).flat_map(|(parameter, raw)| parameter.words(*raw)).collect()
    }

    /// Each active parameter's switch and value as irace pastes them together, for a shell to split.
    pub(crate) fn switch_line(&self, configuration: &Configuration) -> String {
        let pairs = self.parameters.iter().zip(&configuration.0);
        pairs.filter_map(|(parameter, raw)| parameter.pasted(*raw)).collect::<Vec<_>>().join(" ")
    }

    /// What `{params}` or `{NAME}` stands for.
    pub(crate) fn words_for(&self, configuration: &Configuration, name: &str) -> Option<Vec<String>> {
        let Some(place) = self.names().position(|other| other == name) else {
            return (name == "params").then(|| self.switches(configuration));
        };
        Some(self.parameters[place].text(configuration.0[place]).into_iter().collect())
    }

    /// Whether `{NAME}` stands for nothing now, and otherwise for a value that a switch could take.
    pub(crate) fn lacks_value(&self, configuration: &Configuration, name: &str) -> bool {
        let mut pairs = self.parameters.iter().zip(&configuration.0);
        pairs.any(|(parameter, raw)| parameter.name == name && !parameter.is_switch() && parameter.text(*raw).is_none())
    }

    pub(crate) fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Makes raw values legal, unless they are forbidden. A parameter that wakes takes its default.
    pub(crate) fn settle(&self, mut values: Vec<f64>) -> Option<Configuration> {
        for &place in &self.order {
            let parameter = &self.parameters[place];
            let is_active = parameter.conditions.iter().all(|condition| condition.holds(&self.parameters, &values));
            values[place] = match parameter.bounds(&self.parameters, &values).filter(|_| is_active) {
                None => f64::NAN,
                Some((low, high)) if low > high => return None,
                Some(bounds) if !values[place].is_nan() => parameter.nearest(values[place], bounds),
                Some(bounds) => parameter.fallback(bounds),
            };
        }
        let is_forbidden = self.forbidden.iter().any(|rule| rule.holds(&self.parameters, &values));
        (!is_forbidden).then_some(Configuration(values))
    }

    /// Where a value lies in its range, from 0 to 1; for an unordered choice, its index. NaN if it is inactive.
    pub(crate) fn position(&self, values: &[f64], place: usize) -> f64 {
        let parameter = &self.parameters[place];
        parameter.bounds(&self.parameters, values).map_or(f64::NAN, |bounds| parameter.position(values[place], bounds))
    }

    /// The inverse of [`position`](Self::position).
    pub(crate) fn raw_at(&self, values: &[f64], place: usize, position: f64) -> f64 {
        let parameter = &self.parameters[place];
        parameter.bounds(&self.parameters, values).map_or(f64::NAN, |bounds| parameter.raw_at(position, bounds))
    }
}
