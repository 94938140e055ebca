//! What a climb is answering. A stored one may go on only with the same question.

use std::{collections::BTreeMap, fmt::Display};

use palo_files::Error;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

/// Each thing that decides what is being proven, by name: an option such as `--limit`, or an input's fingerprint.
///
/// One that is absent, false or empty is left out, so a new option does not part a state from its job.
pub type Terms = BTreeMap<String, Value>;

/// The [`Terms`] of this run, each compared with the state's as it is given.
#[derive(Debug)]
pub struct Question {
    file: String,
    earlier: Option<Terms>,
    pub(crate) terms: Terms,
}

/// [`Terms`] from names and values, for a [conversion](crate::Kept::upgrade).
pub fn terms<'a>(pairs: impl IntoIterator<Item = (&'a str, Value)>) -> Terms {
    pairs.into_iter().filter(|(_, value)| is_given(value)).map(|(name, value)| (name.to_owned(), value)).collect()
}

impl Question {
    pub(crate) fn new(file: String, earlier: Option<Terms>) -> Self {
        Self { file, earlier, terms: Terms::new() }
    }

    /// An option that every run must give alike.
    pub fn option(&mut self, name: &str, value: impl Serialize) -> Result<(), Error> {
        let now = term(value);
        let refusal =
            |then: &Value| format!("it was made with {}, and cannot go on {}", given(name, then), with(name, &now));
        self.changed(name, &now).map_or(Ok(()), |then| Err(self.refusal(refusal(&then))))
    }

    /// An option that need not be given again. Returns the value `given`, or else the state's, or else `default`.
    pub fn lasting<T: Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
        given: Option<T>,
        default: impl FnOnce() -> T,
    ) -> Result<T, Error> {
        let stored = self.earlier.as_ref().and_then(|earlier| earlier.get(name));
        let stored = stored.map(T::deserialize).transpose();
        let value = given.or(stored.map_err(|cause| self.refusal(format_args!("its {name} is damaged: {cause}")))?);
        let value = value.unwrap_or_else(default);
        self.option(name, &value).map(|()| value)
    }

    /// Something whose value would mean nothing to a user, such as a fingerprint. If it differs, `cause` says so.
    pub fn input(&mut self, name: &str, value: impl Serialize, cause: impl Display) -> Result<(), Error> {
        self.changed(name, &term(value)).map_or(Ok(()), |_| Err(self.refusal(cause)))
    }

    /// The name that errors give the state.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Why a run cannot go on from the state.
    pub fn refusal(&self, cause: impl Display) -> Error {
        Error::new(&self.file, cause)
    }

    /// Records a term, and gives the state's value if that is another.
    fn changed(&mut self, name: &str, now: &Value) -> Option<Value> {
        self.terms.extend(is_given(now).then(|| (name.to_owned(), now.clone())));
        let (then, now) = (self.earlier.as_ref()?.get(name), self.terms.get(name));
        (then != now).then(|| then.cloned().unwrap_or_default())
    }
}

/// A term's value.
pub fn term(value: impl Serialize) -> Value {
    serde_json::to_value(value).expect("terms are JSON")
}

fn is_given(value: &Value) -> bool {
    !matches!(value, Value::Null | Value::Bool(false)) && value.as_array().is_none_or(|list| !list.is_empty())
}

/// `--drop`, `--limit 5` or `no --id`.
fn given(name: &str, value: &Value) -> String {
    match value {
        _ if !is_given(value) => format!("no {name}"),
        Value::Bool(_) => name.to_owned(),
        Value::String(text) => format!("{name} {text}"),
        Value::Number(number) => format!("{name} {}", number.as_f64().unwrap_or_default()),
        _ => format!("{name} {value}"),
    }
}

fn with(name: &str, value: &Value) -> String {
    if is_given(value) { format!("with {}", given(name, value)) } else { "without it".to_owned() }
}
