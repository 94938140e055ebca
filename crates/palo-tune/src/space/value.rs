//! A parameter's value, as users see it.

use serde::{Deserialize, Serialize, Serializer};

/// One parameter's value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// Of an integer parameter.
    Integer(i64),
    /// Of a real one.
    Real(f64),
    /// Of a categorical or ordinal one. A flag is `on` or `off`. A range's named default, such as `None`, is one too.
    Choice(String),
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Integer(number) => number.fmt(f),
            Self::Real(number) => number.fmt(f),
            Self::Choice(text) => text.fmt(f),
        }
    }
}

/// The active parameters' names and values, in the order of their declaration. It serialises as a map.
#[derive(Clone, Debug, PartialEq)]
pub struct Named(pub Vec<(String, Value)>);

impl Serialize for Named {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}
