//! The forms in which options, verdicts and errors cross between the languages.

use std::fmt::Display;

use palo_cli::shown::{Shown, with_keywords};
use pyo3::{import_exception, prelude::*};
use serde::de::DeserializeOwned;

import_exception!(palo._errors, InputError);
import_exception!(palo._errors, StateError);

/// A verdict as text, as a page and as JSON, and its notes.
pub type Forms = (String, String, String, Vec<String>);

pub fn forms(Shown { text, page, json, notes }: Shown) -> Forms {
    (text, page, json.to_string(), notes)
}

pub fn options<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|cause| refused(format_args!("an option is wrong: {cause}")))
}

pub fn refused(cause: impl Display) -> PyErr {
    InputError::new_err(with_keywords(&cause.to_string()))
}

pub fn bad_state(cause: impl Display) -> PyErr {
    StateError::new_err(with_keywords(&cause.to_string()))
}
