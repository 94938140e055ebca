//! A space as ConfigSpace saves it, in JSON or in YAML.

use palo_files::Error;
use serde::Deserialize;
use serde_json::{Value, value::RawValue};
use serde_saphyr::Spanned;

use super::{
    draft::{Draft, Role},
    expression::{Expression, MOST_OPERATORS, Operator},
    names::{Names, Spelling},
    parameter::{Kind, Parameter},
};

#[derive(Clone, Copy)]
pub(super) enum Format {
    Json,
    Yaml,
}

/// The lists of a file. Its other fields say nothing of the space.
#[derive(Deserialize)]
struct Document<T> {
    hyperparameters: Vec<T>,
    #[serde(default = "Vec::new")]
    conditions: Vec<T>,
    #[serde(default = "Vec::new")]
    forbiddens: Vec<T>,
}

/// An entry of a list, with its line.
type Item = (u64, Value);

/// Which format a file is in, if either. `first` is its first line that holds more than a comment.
pub(super) fn format(first: &str, text: &str) -> Option<Format> {
    // A PCS file may begin with `{a=1}`, or with `Conditionals:`.
    let is_json = first.strip_prefix('{').is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with('"'));
    let is_yaml = text.lines().any(|line| line.trim_start().starts_with("hyperparameters:"));
    is_json.then_some(Format::Json).or(is_yaml.then_some(Format::Yaml))
}

pub(super) fn read(mut draft: Draft, file: &str, text: &str, format: Format) -> Result<Draft, Error> {
    let document = match format {
        Format::Json => from_json(text),
        Format::Yaml => from_yaml(text),
    };
    let here = |line: u64| Error::new(file, "").at(line);
    let Document { hyperparameters, conditions, forbiddens } = document.map_err(|(line, cause)| {
        Error::new(file, format_args!("it is not a space as ConfigSpace saves one: {cause}")).at(line)
    })?;
    for (line, item) in hyperparameters {
        draft = draft.reading(here(line), |draft| declare(draft, &item))?;
    }
    let rules = conditions.into_iter().map(|it| (it, true)).chain(forbiddens.into_iter().map(|it| (it, false)));
    for ((line, item), is_condition) in rules {
        draft = draft.reading(here(line), |draft| {
            let role = if is_condition { Role::Condition(text_of(&item, "child")?) } else { Role::Forbidden };
            draft.defer_with(role, Box::new(move |names| rule(&item, names, &mut 0)));
            Ok(())
        })?;
    }
    Ok(draft)
}

impl<T> Document<T> {
    fn try_map<E>(self, mut convert: impl FnMut(T) -> Result<Item, E>) -> Result<Document<Item>, E> {
        let mut all = |list: Vec<T>| list.into_iter().map(&mut convert).collect::<Result<Vec<_>, E>>();
        let (hyperparameters, conditions) = (all(self.hyperparameters)?, all(self.conditions)?);
        Ok(Document { hyperparameters, conditions, forbiddens: all(self.forbiddens)? })
    }
}

fn from_json(text: &str) -> Result<Document<Item>, (u64, String)> {
    let placed = |first: u64, cause: serde_json::Error| {
        (first + cause.line().saturating_sub(1) as u64, without_place(&cause.to_string()))
    };
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let document: Document<&RawValue> = serde_json::from_str(text).map_err(|cause| placed(1, cause))?;
    document.try_map(|item| {
        let offset = item.get().as_ptr().addr() - text.as_ptr().addr();
        let line = 1 + line_ends.partition_point(|end| *end < offset) as u64;
        Ok((line, serde_json::from_str(item.get()).map_err(|cause| placed(line, cause))?))
    })
}

fn from_yaml(text: &str) -> Result<Document<Item>, (u64, String)> {
    // PyYAML writes the choices `y` and `n` without quotes, and tags its tuples.
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false, reject_unsupported_tags: false };
    let document: Document<Spanned<Value>> = serde_saphyr::from_str_with_options(text, options)
        .map_err(|cause| (cause.location().map_or(1, |place| place.line()), without_place(&cause.to_string())))?;
    document.try_map(|item| Ok((item.referenced.line(), item.value)))
}

fn without_place(message: &str) -> String {
    message.split(" at line ").next().unwrap_or_default().to_owned()
}

fn declare(draft: &mut Draft, item: &Value) -> Result<(), String> {
    let (name, kind) = (text_of(item, "name")?, text_of(item, "type")?);
    let bounds = || [text_of(item, "lower"), text_of(item, "upper")].into_iter().collect::<Result<Vec<_>, _>>();
    let (kind, domain) = match kind.as_str() {
        "uniform_float" | "normal_float" | "beta_float" => (Kind::Real, bounds()?),
        "uniform_int" | "normal_int" | "beta_int" => (Kind::Integer, bounds()?),
        "categorical" => (Kind::Categorical, texts_of(item, "choices")?),
        "ordinal" => (Kind::Ordinal, texts_of(item, "sequence")?),
        "constant" | "unparametrized" => (Kind::Categorical, vec![text_of(item, "value")?]),
        other => return Err(format!("{name} has the type {other:?}, which is not one of ConfigSpace's own")),
    };
    let mut parameter = Parameter { is_log: item["log"] == true, ..Parameter::plain(&name, kind) };
    if parameter.is_number() && !(item["lower"].is_number() && item["upper"].is_number()) {
        return Err(format!("{name} needs numbers for its lower and upper bounds"));
    }
    // Before version 1, `q` was a step, and the default was called `default`.
    parameter.step = item["q"].as_f64().filter(|step| *step > 0.0 && parameter.is_number());
    let given = ["default_value", "default"].into_iter().find_map(|key| item.get(key));
    let default = given.map(as_python_prints).filter(|text| text != "None" || domain.contains(text));
    let default = default.or_else(|| domain.first().filter(|_| domain.len() == 1 || kind == Kind::Ordinal).cloned());
    draft.declare(parameter, &domain.iter().map(String::as_str).collect::<Vec<_>>(), default.as_deref())
}

/// A condition or a forbidden clause. `parts` counts those of the whole.
fn rule(item: &Value, names: &Names, parts: &mut usize) -> Result<Expression, String> {
    *parts += 1;
    if *parts > MOST_OPERATORS {
        return Err(format!("it has more than {MOST_OPERATORS} parts"));
    }
    let kind = text_of(item, if item["type"] == "RELATION" { "lambda" } else { "type" })?;
    let place = |key: &str| names.find(&text_of(item, key)?);
    let subject = || place(if item.get("parent").is_some() { "parent" } else { "name" });
    let operator = match kind.trim_start_matches("CLAUSE_").trim_start_matches("RELATION_") {
        join @ ("AND" | "OR") => {
            let list = item.get("conditions").or(item.get("clauses")).and_then(Value::as_array);
            let list = list.into_iter().flatten().map(|part| rule(part, names, parts)).collect::<Result<_, _>>()?;
            return Expression::joined(if join == "AND" { Operator::And } else { Operator::Or }, list);
        }
        "IN" => {
            let place = subject()?;
            let values = texts_of(item, "values")?.iter().map(|it| names.value_of(place, it)).collect::<Result<_, _>>();
            return Ok(names.among(Expression::Parameter(place), values?, Spelling::AsTyped));
        }
        "EQ" | "EQUALS" => Operator::Equal,
        "NEQ" => Operator::Unequal,
        "LT" | "LESS" => Operator::Less,
        "LE" => Operator::AtMost,
        "GT" | "GREATER" => Operator::Greater,
        "GE" => Operator::AtLeast,
        other => return Err(format!("{other:?} is not a condition or a clause of ConfigSpace's")),
    };
    if item.get("left").is_some() {
        return Ok(names.condition(operator, place("left")?, Expression::Parameter(place("right")?)));
    }
    Ok(names.condition(operator, subject()?, names.value_of(subject()?, &text_of(item, "value")?)?))
}

fn text_of(item: &Value, key: &str) -> Result<String, String> {
    item.get(key).map(as_python_prints).ok_or_else(|| format!("this entry has no {key:?}"))
}

fn texts_of(item: &Value, key: &str) -> Result<Vec<String>, String> {
    let list = item[key].as_array().ok_or_else(|| format!("this entry has no list of {key}"))?;
    Ok(list.iter().map(as_python_prints).collect())
}

/// A program that was written for ConfigSpace expects `True` and `None`.
fn as_python_prints(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
