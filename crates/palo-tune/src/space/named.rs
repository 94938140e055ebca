//! Configurations by name and value, as journals and tables hold them.

use std::collections::BTreeMap;

use super::{Configuration, Space};

impl Space {
    /// Each parameter's name and switch.
    pub(crate) fn switch_texts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.parameters.iter().map(|parameter| (parameter.name.as_str(), parameter.switch.as_str()))
    }

    /// The configuration with these values. A parameter that has none takes its default, if it is active.
    pub fn configuration(&self, texts: &BTreeMap<&str, String>) -> Result<Configuration, String> {
        if let Some(name) = texts.keys().find(|name| self.names().all(|known| known != **name)) {
            return Err(format!("there is no parameter called {name:?}"));
        }
        let mut given = Vec::new();
        for parameter in &self.parameters {
            let text = texts.get(parameter.name.as_str());
            given.push(match text.map(|text| parameter.parse(text)) {
                Some(Err(_)) if text.is_some_and(|text| matches!(text.as_str(), "NA" | "<NA>" | "")) => f64::NAN,
                parsed => parsed.transpose()?.unwrap_or(f64::NAN),
            });
        }
        let start = given.iter().zip(&self.default.0).map(|(raw, default)| if raw.is_nan() { *default } else { *raw });
        let configuration = self.settle(start.collect()).ok_or("that combination of values is forbidden")?;
        let is_moved = |place: &usize| (given[*place] - configuration.0[*place]).abs() > 0.0;
        match (0..given.len()).find(is_moved) {
            Some(place) => Err(format!("{} is outside the bounds of {}", given[place], self.parameters[place].name)),
            None => Ok(configuration),
        }
    }
}
