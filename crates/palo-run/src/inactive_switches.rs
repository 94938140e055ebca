//! A switch goes with its value: `-d {depth}` vanishes as a whole when there is no depth.

use std::sync::LazyLock;

use regex::Regex;

use crate::template::{is_unquoted, placeholders};

/// Whether a name is that of a parameter which has no value now, and whose values are not switches themselves.
pub(crate) type IsMissing<'a> = &'a dyn Fn(&str) -> bool;

/// `-d `, `--depth=`, `-O` or `-DDEPTH=` at the end of a text.
static SWITCH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:^|\s)(--?\w[\w.:-]*(?:=|[ \t]*))$").expect("the pattern is valid"));

/// Arguments without the switches in front of missing values.
pub(crate) fn from_words(words: &[String], is_missing: IsMissing) -> Vec<String> {
    let is_switch =
        |word: &str| !word.ends_with('=') && SWITCH.find(word).is_some_and(|found| found.len() == word.len());
    let is_gap = |word: &String| placeholders(word).any(|(place, name)| place.len() == word.len() && is_missing(name));
    let kept = (0..words.len()).filter(|at| !(is_switch(&words[*at]) && words.get(at + 1).is_some_and(is_gap)));
    kept.map(|at| from_text(&words[at], is_missing)).collect()
}

/// The same for a script or a variable. Within quotes, an empty value is still a value.
pub(crate) fn from_text(text: &str, is_missing: IsMissing) -> String {
    let (mut kept, mut from) = (String::new(), 0);
    for (place, _) in placeholders(text).filter(|(_, name)| is_missing(name)) {
        let ends_word =
            text[place.end..].chars().next().is_none_or(|next| next.is_whitespace() || ";&|)`".contains(next));
        let before = &text[..place.start];
        if let Some(switch) = SWITCH.captures(before).and_then(|found| found.get(1))
            && ends_word
            && is_unquoted(before)
        {
            kept += &text[from..switch.start()];
            from = place.start;
        }
    }
    kept + &text[from..]
}
