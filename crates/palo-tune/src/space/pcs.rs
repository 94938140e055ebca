//! PCS files, in the old syntax (`name [1, 9] [3]il`) and the new (`name integer [1, 9] [3] log`).

use std::sync::LazyLock;

use regex::Regex;

use super::{
    draft::{Draft, Role},
    expression::{COMPARISONS, Expression, MOST_OPERATORS, Operator},
    names::{Names, Spelling},
    parameter::{Kind, MOST_CHOICES, Parameter},
    quotes::unquoted,
};

static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([^\s\[{|]+)\s*(\w*)\s*(\{[^}]*\}|\[[^\]]*\])\s*\[([^\]]*)\]\s*(\w*)$").expect("the pattern is valid")
});
static MEMBERSHIP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\S+)\s+in\s*\{([^}]*)\}$").expect("the pattern is valid"));

pub(super) fn read_line(draft: &mut Draft, line: &str) -> Result<(), String> {
    if let Some(found) = DECLARATION.captures(line) {
        return read_parameter(draft, found.extract().1);
    } else if let Some(clause) = line.strip_prefix('{') {
        let clause = clause.strip_suffix('}').ok_or("a forbidden combination must end with }")?;
        let clause = if clause.contains('{') { clause.to_owned() } else { clause.replace(',', "&&") };
        draft.defer(Role::Forbidden, &clause, parse_comparisons);
    } else if let Some((child, condition)) = line.split_once('|') {
        draft.defer(Role::Condition(child.trim().into()), condition, parse_condition);
    } else if !matches!(line, "Conditionals:" | "Forbidden:") {
        let forms = "name {values} [default], name [low, high] [default], or a condition";
        return Err(format!("expected a line of PCS: {forms}; the other formats are irace's and ConfigSpace's"));
    }
    Ok(())
}

fn read_parameter(draft: &mut Draft, [name, kind, domain, default, suffix]: [&str; 5]) -> Result<(), String> {
    let (kind, is_log) = match (kind, domain.starts_with('{'), suffix) {
        ("" | "categorical", true, "") => (Kind::Categorical, false),
        ("ordinal", true, "") => (Kind::Ordinal, false),
        ("", false, "" | "l") | ("real", false, "" | "log") => (Kind::Real, !suffix.is_empty()),
        ("", false, "i" | "il" | "li") | ("integer", false, "" | "log") => (Kind::Integer, suffix.contains('l')),
        _ => return Err(format!("{name} has no known type: {:?}", format!("{kind} {domain} {suffix}").trim())),
    };
    let values: Vec<&str> = domain[1..domain.len() - 1].split(',').take(MOST_CHOICES + 1).map(unquoted).collect();
    let parameter = Parameter { is_log, ..Parameter::plain(name, kind) };
    draft.declare(parameter, &values, Some(unquoted(default)))
}

/// A condition of a PCS file, where `!=` holds of an inactive parameter too.
fn parse_condition(text: &str, names: &Names) -> Result<Expression, String> {
    parse(text, names, &|operator, place, other| names.condition(operator, place, other))
}

/// The same syntax, where no comparison holds of an inactive parameter.
pub(super) fn parse_comparisons(text: &str, names: &Names) -> Result<Expression, String> {
    parse(text, names, &|operator, place, other| {
        names.binary(operator, Expression::Parameter(place), other, Spelling::AsTyped)
    })
}

type Compare<'a> = &'a dyn Fn(Operator, usize, Expression) -> Expression;

/// Comparisons joined by `&&` and `||`, without brackets.
fn parse(text: &str, names: &Names, compare: Compare) -> Result<Expression, String> {
    if text.matches("&&").chain(text.matches("||")).count() > MOST_OPERATORS {
        return Err(format!("it has more than {MOST_OPERATORS} operators"));
    }
    let all_of = |text: &str| {
        let parts = text.split("&&").map(|part| comparison(part.trim(), names, compare));
        Expression::joined(Operator::And, parts.collect::<Result<_, _>>()?)
    };
    Expression::joined(Operator::Or, text.split("||").map(all_of).collect::<Result<_, _>>()?)
}

fn comparison(text: &str, names: &Names, compare: Compare) -> Result<Expression, String> {
    let constant = |place: usize, value: &str| names.value_of(place, unquoted(value));
    if let Some((_, [name, values])) = MEMBERSHIP.captures(text).map(|found| found.extract()) {
        let place = names.find(name)?;
        let values = values.split(',').map(|value| constant(place, value)).collect::<Result<_, _>>()?;
        return Ok(names.among(Expression::Parameter(place), values, Spelling::AsTyped));
    }
    let mut spellings = COMPARISONS.into_iter().chain([("=", Operator::Equal)]);
    let ((name, value), operator) = spellings
        .find_map(|(spelling, operator)| Some((text.split_once(spelling)?, operator)))
        .ok_or_else(|| format!("expected a comparison such as a == b or a in {{b, c}}, not {text:?}"))?;
    let place = names.find(name.trim())?;
    let other =
        constant(place, value).or_else(|cause| names.find(value.trim()).map(Expression::Parameter).or(Err(cause)));
    Ok(compare(operator, place, other?))
}
