//! Parameters' values in words.

use palo_tune::{Configuration, Space, Value};

pub fn value_text(value: &Option<Value>) -> String {
    match value {
        None => "(inactive)".to_owned(),
        Some(Value::Choice(text)) if text.is_empty() => "(none)".to_owned(),
        Some(value) => value.to_string(),
    }
}

/// The values in which a configuration differs from the default.
pub fn changes(space: &Space, configuration: &Configuration) -> String {
    let default = space.named(space.default()).0;
    let changed = space.named(configuration).0.into_iter().filter(|pair| !default.contains(pair));
    changed.map(|(name, value)| format!("{name}={}", value_text(&Some(value)))).collect::<Vec<_>>().join(" ")
}
