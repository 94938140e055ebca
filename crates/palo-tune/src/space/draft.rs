//! A space while it is being read, when a condition may still name a parameter that comes later.

use std::collections::{HashMap, HashSet};

use palo_files::Error;

use super::{
    expression::{Atom, Expression},
    names::Names,
    parameter::{MOST_CHOICES, Parameter},
    r_syntax,
};

const MOST_PARAMETERS: usize = 10_000;
/// Conditions and forbidden combinations together. Each is evaluated for every configuration that is considered.
pub(super) const MOST_RULES: usize = 20_000;

/// Collects a [`Space`](super::Space) from files and from the command line.
#[derive(Default)]
pub struct Draft {
    pub(super) parameters: Vec<Parameter>,
    /// Where each parameter was declared, as an error that lacks only its cause.
    pub(super) declared: Vec<Error>,
    places: HashMap<String, usize>,
    pub(super) pending: Vec<Pending>,
    /// The line being read.
    here: Option<Error>,
    /// Where the start was read.
    pub(super) start: Option<Error>,
}

pub(super) type Syntax = fn(&str, &Names) -> Result<Expression, String>;

type Parse = dyn FnOnce(&Names) -> Result<Expression, String> + Send + Sync;

/// An expression that is parsed once every name is known.
pub(super) struct Pending {
    pub role: Role,
    pub parse: Box<Parse>,
    pub place: Error,
}

pub(super) enum Role {
    Condition(String),
    Limit(String),
    Forbidden,
}

pub(super) fn fault(place: &Error, cause: impl ToString) -> Error {
    Error { cause: cause.to_string(), ..place.clone() }
}

impl Draft {
    /// Gives real values at most this many decimals.
    pub(crate) fn with_digits(mut self, digits: u8) -> Self {
        self.parameters.iter_mut().for_each(|parameter| parameter.most_decimals = Some(digits.into()));
        self
    }

    /// Gives the parameters that have no switch of their own this one, in which `{name}` stands for the name.
    pub fn with_switches(mut self, pattern: &str) -> Self {
        for parameter in self
            .parameters
            .iter_mut()
            .filter(|parameter| parameter.switch == Parameter::plain(&parameter.name, parameter.kind).switch)
        {
            parameter.switch = pattern.replace("{name}", &parameter.name);
        }
        self
    }

    pub(super) fn reading(
        mut self,
        here: Error,
        read: impl FnOnce(&mut Self) -> Result<(), String>,
    ) -> Result<Self, Error> {
        self.here = Some(here.clone());
        read(&mut self).map(|()| self).map_err(|cause| fault(&here, cause))
    }

    pub(super) fn names(&self) -> Names<'_> {
        Names { parameters: &self.parameters, places: &self.places }
    }

    pub(super) fn defer(&mut self, role: Role, text: &str, syntax: Syntax) {
        let text = text.to_owned();
        self.defer_with(role, Box::new(move |names| syntax(&text, names)));
    }

    pub(super) fn defer_with(&mut self, role: Role, parse: Box<Parse>) {
        // Past this, `finish` refuses the space whatever else it holds.
        let here = self.here.clone().filter(|_| self.pending.len() <= MOST_RULES + 2 * MOST_PARAMETERS);
        self.pending.extend(here.map(|place| Pending { role, parse, place }));
    }

    /// Adds a parameter whose domain is its choices or its two bounds.
    pub(super) fn declare(
        &mut self,
        mut parameter: Parameter,
        domain: &[&str],
        default: Option<&str>,
    ) -> Result<(), String> {
        let name = parameter.name.clone();
        if self.places.insert(name.clone(), self.parameters.len()).is_some() {
            return Err(format!("{name} is declared twice"));
        } else if self.parameters.len() == MOST_PARAMETERS {
            return Err(format!("there are more than {MOST_PARAMETERS} parameters"));
        } else if domain.len() > MOST_CHOICES {
            return Err(format!("{name} has more than {MOST_CHOICES} values"));
        } else if domain.is_empty() {
            return Err(format!("{name} has no values"));
        } else if !parameter.is_number() {
            let mut seen = HashSet::new();
            if let Some(twice) = domain.iter().find(|choice| !seen.insert(**choice)) {
                return Err(format!("{name} has the value {twice:?} twice"));
            }
            parameter.choices = domain.iter().map(|choice| Atom::new(choice)).collect();
        } else if domain.len() == 2 {
            domain.iter().for_each(|limit| self.defer(Role::Limit(name.clone()), limit, r_syntax::parse));
        } else {
            return Err(format!("{name} needs two bounds, with a point before any decimals"));
        }
        parameter.default = default.map(|text| parameter.parse(text)).transpose()?;
        self.parameters.push(parameter);
        self.declared.extend(self.here.clone());
        Ok(())
    }
}
