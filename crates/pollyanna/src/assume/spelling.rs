//! Assumptions as text: read and written.

use std::{fmt, str::FromStr};

use super::{Amount, Assumption, Assumptions, Schema};
use crate::Error;

const FORMS: &str = "expected one of: f := 1/2, f := {}, f *= tie, f.2 *= 0, f.x := 1, f.x := any, f[x=1] := 0, \
                     uniform f, linearise f, soften f by 2, count f by g, merge f.x by g; an amount is \
                     eps, tie, or a number or fraction from 0 to 4,000,000,000";
const HIGHEST_DEGREE: u32 = 32;

impl FromStr for Assumption {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        read(text).ok_or_else(|| Error::Assumption { assumption: text.trim().to_owned(), cause: FORMS.to_owned() })
    }
}

fn read(text: &str) -> Option<Assumption> {
    let spaced = text.replace(":=", " := ").replace("*=", " *= ");
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let (verb, place, object) = match words[..] {
        [place, verb @ (":=" | "*="), object] | [verb, place, "by", object] => (verb, place, object),
        [verb, place] => (verb, place, ""),
        _ => return None,
    };
    let (place, part) = place.split_once('.').map_or((place, None), |(place, part)| (place, Some(part.to_owned())));
    let (target, scope) = match place.split_once('[') {
        Some((target, scope)) => {
            let (parameter, value) = scope.strip_suffix(']')?.split_once('=')?;
            (target, Some((parameter.to_owned(), value.parse().ok()?)))
        }
        None => (place, None),
    };
    let schema = match (verb, part, object) {
        (":=", None, "{}") => Schema::Empty,
        (":=", None, _) => Schema::Constant(amount(object)?),
        (":=", Some(parameter), "any") => Schema::Pool(parameter),
        (":=", Some(parameter), _) => Schema::Ignore(parameter, object.parse().ok()?),
        ("*=", None, _) => Schema::Weigh(amount(object)?),
        ("*=", Some(term), _) => Schema::WeighTerm(term.parse().ok()?, amount(object)?),
        ("uniform", None, "") => Schema::Uniform,
        ("linearise" | "linearize", None, "") => Schema::Linearise,
        ("soften", None, _) => Schema::Soften(object.parse().ok().filter(|it| (1..=HIGHEST_DEGREE).contains(it))?),
        ("count", None, _) => Schema::Count(object.to_owned()),
        ("merge", Some(parameter), _) => Schema::Merge(parameter, object.to_owned()),
        _ => return None,
    };
    Some(Assumption { target: target.to_owned(), scope, schema })
}

fn amount(text: &str) -> Option<Amount> {
    let (over, under) = match (text, text.split_once('/'), text.split_once('.')) {
        ("eps", ..) => return Some(Amount::Eps),
        ("tie", ..) => return Some(Amount::Tie),
        (_, Some((over, under)), _) => (over.parse().ok()?, under.parse().ok().filter(|under| *under > 0)?),
        (_, _, Some((whole, part))) => (format!("{whole}{part}").parse().ok()?, 10u32.checked_pow(part.len() as u32)?),
        _ => (text.parse().ok()?, 1),
    };
    Some(Amount::ratio(over, under))
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ratio(over, 1) => write!(f, "{over}"),
            Self::Ratio(over, under @ 5..) if 100 % under == 0 => write!(f, "{}", f64::from(*over) / f64::from(*under)),
            Self::Ratio(over, under) => write!(f, "{over}/{under}"),
            _ => self.magnitude().fmt(f),
        }
    }
}

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scope = self.scope.as_ref().map(|(parameter, value)| format!("[{parameter}={value}]"));
        let place = format!("{}{}", self.target, scope.unwrap_or_default());
        f.pad(&match &self.schema {
            Schema::WeighTerm(term, weight) => format!("{place}.{term} *= {weight}"),
            Schema::Uniform => format!("uniform {place}"),
            Schema::Linearise => format!("linearise {place}"),
            Schema::Soften(degree) => format!("soften {place} by {degree}"),
            Schema::Count(by) => format!("count {place} by {by}"),
            Schema::Constant(value) => format!("{place} := {value}"),
            Schema::Empty => format!("{place} := {{}}"),
            Schema::Ignore(parameter, value) => format!("{place}.{parameter} := {value}"),
            Schema::Pool(parameter) => format!("{place}.{parameter} := any"),
            Schema::Merge(parameter, by) => format!("merge {place}.{parameter} by {by}"),
            Schema::Weigh(weight) => format!("{place} *= {weight}"),
        })
    }
}

/// Reads assumptions that are separated by semicolons or commas.
impl FromStr for Assumptions {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let each = text.split([';', ',']).filter(|one| !matches!(one.trim(), "" | "root"));
        Ok(each.map(str::parse).collect::<Result<Vec<_>, _>>()?.into())
    }
}

impl fmt::Display for Assumptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
        f.pad(if text.is_empty() { "root" } else { &text })
    }
}

impl TryFrom<String> for Assumption {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Assumption> for String {
    fn from(assumption: Assumption) -> Self {
        assumption.to_string()
    }
}
