//! A space while it is being read, when a condition may still name a parameter that comes later.

use std::collections::{HashMap, HashSet};

use palo_files::{Error, Source, numbered_lines};
use rand::{RngExt, SeedableRng};

use super::{
    Configuration, LONGEST_FILE, Space,
    expression::{Atom, Expression},
    irace,
    parameter::{Kind, Parameter},
    pcs, r_syntax,
};

const MOST_PARAMETERS: usize = 10_000;
pub(super) const MOST_CHOICES: usize = 10_000;
/// Conditions and forbidden combinations together. Each is evaluated for every configuration that is considered.
const MOST_RULES: usize = 20_000;
/// Beyond this, not every whole number is a float.
const LARGEST_INTEGER: f64 = 9e15;

/// Collects a [`Space`] from files and from the command line.
#[derive(Default)]
pub struct Draft {
    pub(super) parameters: Vec<Parameter>,
    /// Where each parameter was declared, as an error that lacks only its cause.
    declared: Vec<Error>,
    places: HashMap<String, usize>,
    pending: Vec<Pending>,
    /// The line being read.
    here: Option<Error>,
    /// Where the start was read.
    pub(super) start: Option<Error>,
}

pub(super) type Syntax = fn(&str, &Names) -> Result<Expression, String>;

/// An expression that is parsed once every name is known.
struct Pending {
    role: Role,
    text: String,
    syntax: Syntax,
    place: Error,
}

pub(super) enum Role {
    Condition(String),
    Limit(String),
    Forbidden,
}

pub(super) struct Names<'a> {
    pub parameters: &'a [Parameter],
    places: &'a HashMap<String, usize>,
}

impl Names<'_> {
    pub fn find(&self, name: &str) -> Result<usize, String> {
        self.places.get(name).copied().ok_or_else(|| format!("there is no parameter called {name:?}"))
    }
}

pub(super) fn fault(place: &Error, cause: impl ToString) -> Error {
    Error { cause: cause.to_string(), ..place.clone() }
}

impl Draft {
    /// Adds an irace parameter file, or a PCS file in either syntax.
    pub fn with_file(mut self, source: Source) -> Result<Self, Error> {
        let (file, text) = (source.name().to_owned(), source.read_text(LONGEST_FILE)?);
        let lines = || numbered_lines(&text).map(|(number, line)| (number, r_syntax::without_comment(line)));
        let mut lines = lines().filter(|(_, line)| !line.is_empty()).peekable();
        let (_, first) = lines.peek().ok_or_else(|| Error::new(&file, "it has no parameters"))?;
        let (is_irace, mut section) = (irace::recognises(first), irace::Section::default());
        for (number, line) in lines {
            self = self.reading(Error::new(&file, "").at(number), |draft| {
                if is_irace { irace::read_line(draft, line, &mut section) } else { pcs::read_line(draft, line) }
            })?;
        }
        Ok(section.digits.into_iter().fold(self, Self::with_digits))
    }

    /// Gives real values at most this many decimals.
    pub(crate) fn with_digits(mut self, digits: u8) -> Self {
        self.parameters.iter_mut().for_each(|parameter| parameter.most_decimals = Some(digits.into()));
        self
    }

    /// Adds irace's file of forbidden combinations, one R expression to a line.
    pub fn with_forbidden_file(mut self, source: Source) -> Result<Self, Error> {
        let (file, text) = (source.name().to_owned(), source.read_text(LONGEST_FILE)?);
        for (number, line) in numbered_lines(&text).map(|(number, line)| (number, r_syntax::without_comment(line))) {
            if !line.is_empty() {
                self.here = Some(Error::new(&file, "").at(number));
                self.defer(Role::Forbidden, line, r_syntax::parse);
            }
        }
        Ok(self)
    }

    /// Gives the parameters that have no switch of their own this one, in which `{name}` stands for the name.
    pub fn with_switches(mut self, pattern: &str) -> Self {
        for parameter in
            self.parameters.iter_mut().filter(|parameter| parameter.switch == plain_switch(&parameter.name))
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
        // Past this, `finish` refuses the space whatever else it holds.
        let here = self.here.clone().filter(|_| self.pending.len() <= MOST_RULES + 2 * MOST_PARAMETERS);
        self.pending.extend(here.map(|place| Pending { role, text: text.to_owned(), syntax, place }));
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

    /// Checks the whole, and works out the default.
    pub fn finish(mut self) -> Result<Space, Error> {
        let mut rules = self.pending.iter().filter(|pending| !matches!(pending.role, Role::Limit(_)));
        if let Some(past) = rules.nth(MOST_RULES) {
            let cause = format!("there are more than {MOST_RULES} conditions and forbidden combinations");
            return Err(fault(&past.place, cause));
        }
        let mut forbidden = Vec::new();
        for Pending { role, text, syntax, place } in std::mem::take(&mut self.pending) {
            let expression = syntax(&text, &self.names()).map_err(|cause| fault(&place, cause))?;
            let find = |name: &str| self.names().find(name).map_err(|cause| fault(&place, cause));
            match role {
                Role::Condition(name) => find(&name).map(|at| self.parameters[at].conditions.push(expression))?,
                Role::Limit(name) => find(&name).map(|at| self.parameters[at].limits.push(expression))?,
                Role::Forbidden => forbidden.push(expression),
            }
        }
        let first = self.declared.first().ok_or_else(|| Error::new("the space", "it has no parameters"))?;
        let unset = vec![f64::NAN; self.parameters.len()];
        for (parameter, declared) in self.parameters.iter().zip(&self.declared) {
            check_bounds(parameter, &unset, &self.parameters).map_err(|cause| fault(declared, cause))?;
        }
        let whole = self.start.clone().unwrap_or_else(|| Error::new(&first.file, ""));
        let (order, default) = (self.order()?, Configuration(unset));
        let mut space = Space { parameters: self.parameters, order, forbidden, default, guessed: Vec::new() };
        space.default = first_allowed(&space).ok_or_else(|| fault(&whole, "the default is forbidden"))?;
        for (parameter, raw) in space.parameters.iter().zip(&space.default.0).filter(|(_, raw)| !raw.is_nan()) {
            match parameter.default {
                None => space.guessed.push(parameter.name.clone()),
                Some(given) if given == *raw => {}
                Some(given) => {
                    return Err(fault(&whole, format_args!("{given} is outside the bounds of {}", parameter.name)));
                }
            }
        }
        Ok(space)
    }

    /// Kahn's topological sort.
    fn order(&self) -> Result<Vec<usize>, Error> {
        let (mut children, mut waiting) = (vec![Vec::new(); self.parameters.len()], vec![0; self.parameters.len()]);
        for (child, parameter) in self.parameters.iter().enumerate() {
            for parent in parameter.conditions.iter().chain(&parameter.limits).flat_map(Expression::mentions) {
                children[parent].push(child);
                waiting[child] += 1;
            }
        }
        let mut order: Vec<usize> = (0..waiting.len()).filter(|place| waiting[*place] == 0).collect();
        let mut done = 0;
        while let Some(&parent) = order.get(done) {
            done += 1;
            for &child in &children[parent] {
                waiting[child] -= 1;
                order.extend((waiting[child] == 0).then_some(child));
            }
        }
        let Some(stuck) = waiting.iter().position(|parents| *parents > 0) else { return Ok(order) };
        let name = &self.parameters[stuck].name;
        Err(fault(&self.declared[stuck], format_args!("the conditions or bounds behind {name} form a cycle")))
    }
}

pub(super) fn plain_switch(name: &str) -> String {
    format!("--{name} ")
}

fn check_bounds(parameter: &Parameter, unset: &[f64], all: &[Parameter]) -> Result<(), String> {
    let [low, high] = &parameter.limits[..] else { return Ok(()) };
    if parameter.limits.iter().any(|limit| !limit.mentions().is_empty()) {
        return Ok(());
    }
    let (name, low, high) = (&parameter.name, low.number(all, unset), high.number(all, unset));
    let is_whole = |bound: f64| bound.fract() == 0.0 && bound.abs() <= LARGEST_INTEGER;
    if !(high - low).is_finite() || low > high {
        Err(format!("the bounds of {name} must be numbers, the lower one first"))
    } else if parameter.is_log && low <= 0.0 {
        Err(format!("{name} is on a log scale, so its bounds must be above 0"))
    } else if parameter.kind == Kind::Integer && !(is_whole(low) && is_whole(high)) {
        Err(format!("the bounds of {name} must be whole numbers of at most 15 digits"))
    } else if let Some(default) = parameter.default.filter(|default| !(low..=high).contains(default)) {
        Err(format!("the default {default} is outside the bounds of {name}"))
    } else {
        Ok(())
    }
}

/// The defaults, with other values tried for those that nobody gave if the middle is forbidden.
fn first_allowed(space: &Space) -> Option<Configuration> {
    let mut rng = rand_pcg::Pcg64::seed_from_u64(0);
    let mut values = space.default.0.clone();
    (0..1000).find_map(|_| {
        let allowed = space.settle(values.clone());
        for &place in space.order.iter().filter(|place| space.parameters[**place].default.is_none()) {
            let widest = space.parameters[place].categories().map_or(1.0, |count| count as f64 - 1.0);
            values[place] = space.raw_at(&values, place, widest * rng.random::<f64>());
        }
        allowed
    })
}
