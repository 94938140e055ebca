//! irace's parameter files: `name "switch" type (domain) | condition`.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    draft::{Draft, Role},
    parameter::{Kind, MOST_CHOICES, Parameter},
    quotes::{unquoted, unquoted_characters},
    r_syntax,
};

static HEAD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^([^\s"']+)\s*("[^"]*"|'[^']*')\s*([^(]*)\((.*)$"#).expect("the pattern is valid"));

#[derive(Default)]
pub(super) struct Section {
    name: String,
    /// The most decimals that a real value may have.
    pub digits: Option<u8>,
}

/// Whether a file that begins with this line is irace's: only there does a quote follow the name.
pub(super) fn recognises(line: &str) -> bool {
    line.find(['"', '\'', '(', '[', '{'])
        .is_some_and(|at| at == 0 && line.starts_with('[') || !line[at..].starts_with(['[', '{']))
}

pub(super) fn read_line(draft: &mut Draft, line: &str, section: &mut Section) -> Result<(), String> {
    match (line, section.name.as_str()) {
        ("[forbidden]" | "[global]", _) => line.clone_into(&mut section.name),
        (_, "[forbidden]") => draft.defer(Role::Forbidden, line, r_syntax::parse),
        (_, "[global]") => {
            let digits = line.split_once('=').filter(|(name, _)| name.trim() == "digits");
            let digits = digits.and_then(|(_, digits)| digits.trim().parse().ok()).filter(|n| (1..=15).contains(n));
            section.digits = Some(digits.ok_or("[global] can only set digits, from 1 to 15")?);
        }
        _ => read_parameter(draft, line)?,
    }
    Ok(())
}

fn read_parameter(draft: &mut Draft, line: &str) -> Result<(), String> {
    let (_, [name, switch, kind, rest]) =
        HEAD.captures(line).ok_or(r#"expected name "switch" type (values)"#)?.extract();
    let (kind, is_log) = match kind.replace(char::is_whitespace, "").as_str() {
        "r" => (Kind::Real, false),
        "i" => (Kind::Integer, false),
        "r,log" => (Kind::Real, true),
        "i,log" => (Kind::Integer, true),
        "c" => (Kind::Categorical, false),
        "o" => (Kind::Ordinal, false),
        other => return Err(format!("the type must be i, r, c, o, i,log or r,log, not {other:?}")),
    };
    let (domain, after) = split_domain(rest).ok_or("the bracket around the values is never closed")?;
    if domain.iter().any(|value| value.trim().is_empty()) {
        return Err(format!(r#"{name} lacks a value; write "" for an empty one"#));
    }
    let domain: Vec<&str> = domain.into_iter().map(unquoted).collect();
    let parameter = Parameter {
        name: name.into(),
        switch: unquoted(switch).into(),
        kind,
        is_log,
        is_irace_s: true,
        ..Default::default()
    };
    draft.declare(parameter, &domain, None)?;
    match after.trim().strip_prefix('|') {
        Some(condition) => draft.defer(Role::Condition(name.into()), condition, r_syntax::parse),
        None if after.trim().is_empty() => {}
        None => return Err(format!("expected | before the condition {:?}", after.trim())),
    }
    Ok(())
}

/// The items up to the closing bracket, and what follows it.
fn split_domain(text: &str) -> Option<(Vec<&str>, &str)> {
    let (mut items, mut from, mut depth) = (Vec::new(), 0, 0);
    for (at, letter) in unquoted_characters(text) {
        match (letter, depth) {
            (',' | ')', 0) => {
                items.extend((items.len() <= MOST_CHOICES).then(|| &text[from..at]));
                from = at + 1;
                if letter == ')' {
                    return Some((items, &text[from..]));
                }
            }
            ('(', _) => depth += 1,
            (')', _) => depth -= 1,
            _ => {}
        }
    }
    None
}
