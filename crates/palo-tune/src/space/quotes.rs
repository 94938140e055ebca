//! Quotes and comments, as every format of spaces has them.

/// The characters that stand outside quotes, with their offsets.
pub(super) fn unquoted_characters(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut open = None;
    text.char_indices().filter(move |(_, letter)| {
        let was_open = open;
        open = if open.is_some() {
            open.filter(|quote| quote != letter)
        } else {
            Some(*letter).filter(|l| "\"'".contains(*l))
        };
        was_open.is_none() && open.is_none()
    })
}

pub(crate) fn without_comment(line: &str) -> &str {
    unquoted_characters(line).find(|(_, letter)| *letter == '#').map_or(line, |(at, _)| &line[..at]).trim()
}

pub(super) fn unquoted(text: &str) -> &str {
    let text = text.trim();
    ['"', '\'', '`'].iter().find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote)).unwrap_or(text)
}
