//! How users' text is compared, shown and written back.

use std::borrow::Cow;

/// A number without the trimmings that programs add: `1.0`, `1,00` and `+1` are all `1`. Other text is unchanged.
///
/// `1.10` and `007` stay as they are, since they may be names.
pub fn plain_number(text: &str) -> Cow<'_, str> {
    let unsigned = text.strip_prefix(['+', '-', '−']).unwrap_or(text);
    let (whole, zeros) = unsigned.split_once(['.', ',']).unwrap_or((unsigned, "0"));
    // Three zeros may be thousands.
    let is_whole = !whole.is_empty() && whole.bytes().all(|digit| digit.is_ascii_digit());
    if !is_whole
        || zeros.is_empty()
        || zeros.bytes().any(|digit| digit != b'0')
        || (zeros.len() == 3 && whole.len() > 1)
    {
        return Cow::Borrowed(text);
    }
    if text.starts_with(['-', '−']) && whole != "0" { Cow::Owned(format!("-{whole}")) } else { Cow::Borrowed(whole) }
}

/// Text that a spreadsheet will not run as a formula: a leading `=`, `+`, `-` or `@` gets an apostrophe before it.
pub fn as_spreadsheet_text(text: &str) -> Cow<'_, str> {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.len() > 1 && !is_number {
        Cow::Owned(format!("'{text}"))
    } else {
        Cow::Borrowed(text)
    }
}

/// Text that a terminal will not obey: control characters are spelled out.
pub fn printable(text: &str) -> String {
    let spelled = |letter: char| if letter.is_control() { letter.escape_debug().to_string() } else { letter.into() };
    text.chars().map(spelled).collect()
}

/// Some names for a message: `"a", "b" and 12 more`.
pub fn quoted_list<T: AsRef<str>>(names: &[T]) -> String {
    const SHOWN: usize = 8;
    const LONGEST: usize = 40;
    let quote = |name: &T| match name.as_ref().char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{:?}…", &name.as_ref()[..cut]),
        None => format!("{:?}", name.as_ref()),
    };
    let shown = names.iter().take(SHOWN).map(quote).collect::<Vec<_>>().join(", ");
    if names.len() > SHOWN { format!("{shown} and {} more", names.len() - SHOWN) } else { shown }
}
