//! Filling in `{name}`. A value stays one argument, and no shell ever parses it.

use std::sync::LazyLock;

use regex::Regex;

/// What a name stands for: any number of words, or `None` if it is not ours and must be left as it is.
pub type Values<'a> = &'a dyn Fn(&str) -> Option<Vec<String>>;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$?\{([^{}\s]+)\}").expect("the pattern is valid"));

/// The names in braces, with their places. `${name}` belongs to a shell.
pub(crate) fn placeholders(text: &str) -> impl Iterator<Item = (std::ops::Range<usize>, &str)> {
    let found = PLACEHOLDER.find_iter(text).filter(|found| !found.as_str().starts_with('$'));
    found.map(|found| (found.range(), &text[found.start() + 1..found.end() - 1]))
}

/// Whether the text has `{name}`.
pub fn mentions(text: &str, name: &str) -> bool {
    placeholders(text).any(|(_, found)| found == name)
}

/// The text with each name replaced by what `replace` makes of it and of the text before it, if anything.
fn substituted(text: &str, mut replace: impl FnMut(&str, &str) -> Option<String>) -> String {
    let (mut filled, mut from) = (String::new(), 0);
    for (place, name) in placeholders(text) {
        if let Some(replacement) = replace(name, &text[..place.start]) {
            filled += &text[from..place.start];
            filled += &replacement;
            from = place.end;
        }
    }
    filled + &text[from..]
}

/// The same for the names that have values, of which `replace` gets the words.
fn replaced(text: &str, values: Values, mut replace: impl FnMut(Vec<String>, &str) -> String) -> String {
    substituted(text, |name, before| Some(replace(values(name)?, before)))
}

/// One text filled in. A lone name, or a switch, vanishes if it names something that has no value.
pub(crate) fn fill_text(text: &str, values: Values) -> Option<String> {
    let mut has_gap = false;
    let filled = replaced(text, values, |words, _| {
        has_gap |= words.is_empty();
        words.join(" ")
    });
    let is_switch = text.starts_with('-') && !text.contains(char::is_whitespace);
    Some(filled).filter(|filled| !(has_gap && (is_switch || filled.is_empty())))
}

/// A command's arguments filled in. A name that stands alone may become several.
pub fn fill_words(template: &[String], values: Values) -> Vec<String> {
    let mut filled: Vec<String> = Vec::new();
    for word in template {
        let alone = placeholders(word).next().filter(|(place, _)| place.len() == word.len());
        match alone.and_then(|(_, name)| values(name)) {
            Some(words) => filled.extend(words),
            None => filled.extend(fill_text(word, values)),
        }
    }
    filled
}

/// The arguments that run `script` in `shell`. Values reach it as positional parameters, so it cannot misread them.
pub fn fill_script(shell: &[String], script: &str, values: Values) -> Vec<String> {
    let mut arguments = Vec::new();
    let script = replaced(script, values, |words, before| {
        let numbers = arguments.len() + 1..=arguments.len() + words.len();
        let names: Vec<String> = numbers.map(|number| format!("${{{number}}}")).collect();
        arguments.extend(words);
        match within(before) {
            Some(Within::DoubleQuotes | Within::Arithmetic) => names.join(" "),
            Some(Within::SingleQuotes) => format!("'\"{}\"'", names.join(" ")),
            _ => names.iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(" "),
        }
    });
    let name = (!arguments.is_empty()).then(|| "sh".to_owned());
    shell.iter().cloned().chain(["-c".into(), script]).chain(name).chain(arguments).collect()
}

/// A script with its values written in, for people to run.
pub(crate) fn spell_script(script: &str, values: Values) -> String {
    paste_script(script, values, &|_| None)
}

/// The same, but the text that `pasted` gives for a name goes in as it is, for the shell to parse.
pub(crate) fn paste_script(script: &str, values: Values, pasted: &dyn Fn(&str) -> Option<String>) -> String {
    let spell = |words: Vec<String>, before: &str| match within(before) {
        Some(Within::DoubleQuotes) => format!("\"{}\"", quoted(&[words.join(" ")])),
        Some(Within::SingleQuotes) => format!("'{}'", quoted(&[words.join(" ")])),
        _ => quoted(&words),
    };
    substituted(script, |name, before| pasted(name).or_else(|| Some(spell(values(name)?, before))))
}

/// What a shell is in the middle of.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    SingleQuotes,
    DoubleQuotes,
    Arithmetic,
    /// Parentheses or backquotes, which end at this letter. Quoting starts afresh in them.
    Command(char),
    Comment,
}

/// Whether a shell would split what follows this text into words.
pub(crate) fn is_unquoted(text: &str) -> bool {
    matches!(within(text), None | Some(Within::Command(_)))
}

/// The innermost construct that is open at the end of some shell text.
fn within(text: &str) -> Option<Within> {
    use Within::{Arithmetic, Command, Comment, DoubleQuotes, SingleQuotes};
    let (mut open, mut letters) = (Vec::new(), text.char_indices());
    while let Some((at, letter)) = letters.next() {
        let before = &text[..at];
        match (open.last().copied(), letter) {
            (Some(SingleQuotes), '\'')
            | (Some(DoubleQuotes), '"')
            | (Some(Arithmetic), ')')
            | (Some(Comment), '\n') => _ = open.pop(),
            (Some(Command(end)), _) if letter == end => _ = open.pop(),
            (Some(SingleQuotes | Comment), _) => {}
            (_, '\\') => _ = letters.next(),
            (_, '`') => open.push(Command('`')),
            (Some(Command(_)), '(') if before.ends_with("$(") => open.push(Arithmetic),
            (_, '$') if text[at..].starts_with("$(") => {
                letters.next();
                open.push(Command(')'));
            }
            (Some(Arithmetic), '(') => open.push(Arithmetic),
            (Some(DoubleQuotes | Arithmetic), _) => {}
            (_, '(') => open.push(Command(')')),
            (_, '"') => open.push(DoubleQuotes),
            (_, '\'') => open.push(SingleQuotes),
            (_, '#') if before.chars().next_back().is_none_or(char::is_whitespace) => open.push(Comment),
            _ => {}
        }
    }
    open.pop()
}

/// Splits a command as a shell would, but refuses what only a shell can do.
pub fn split(command: &str) -> Result<Vec<String>, String> {
    let special = command.char_indices().find(|(at, letter)| match letter {
        '|' | '&' | ';' | '<' | '>' | '*' | '\n' => {
            !matches!(within(&command[..*at]), Some(Within::SingleQuotes | Within::DoubleQuotes))
                && !command[..*at].ends_with('\\')
        }
        '$' | '`' => within(&command[..*at]) != Some(Within::SingleQuotes) && !command[..*at].ends_with('\\'),
        _ => false,
    });
    if let Some((_, letter)) = special {
        return Err(format!(
            "{command:?} has {letter:?}, which needs a shell; add --shell, or put \\ before it to pass it to the program"
        ));
    }
    shlex::split(command)
        .filter(|words| !words.is_empty())
        .ok_or_else(|| format!("{command:?} is empty, or has an open quote"))
}

/// Words as a shell would need them.
pub fn quoted(words: &[String]) -> String {
    let is_plain = |word: &str| {
        !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || "-_=+./:,%@".contains(letter))
    };
    let quote = |word: &String| {
        shlex::try_quote(word).ok().filter(|_| !is_plain(word)).map_or_else(|| word.clone(), String::from)
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}
