//! How users' text is compared, shown and written back.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// A whole number without the trimmings that programs add: `1.0`, `1,00`, `+1` and `1.0e+00` are all `1`.
///
/// Other text is unchanged. So are `1.10`, `007` and `1e5`, which may be names, and `1,000`, which may be a thousand.
pub fn plain_number(text: &str) -> Cow<'_, str> {
    let unsigned = text.strip_prefix(['+', '-', '−']).unwrap_or(text);
    let signed =
        |digits: &str| format!("{}{digits}", if text.starts_with(['-', '−']) && digits != "0" { "-" } else { "" });
    if unsigned.contains("e+") || unsigned.contains("E+") {
        let whole = unsigned.parse::<f64>().ok().filter(|number| number.fract() == 0.0 && (0.0..1e15).contains(number));
        return whole.map_or(Cow::Borrowed(text), |number| Cow::Owned(signed(&number.to_string())));
    }
    let (whole, zeros) = unsigned.split_once(['.', ',']).unwrap_or((unsigned, "0"));
    let all = |text: &str, is: fn(&u8) -> bool| !text.is_empty() && text.as_bytes().iter().all(is);
    let may_be_thousands = zeros.len() == 3 && (whole.len() > 1 || unsigned.contains(','));
    if whole == text || may_be_thousands || !all(whole, u8::is_ascii_digit) || !all(zeros, |digit| *digit == b'0') {
        return Cow::Borrowed(text);
    }
    Cow::Owned(signed(whole))
}

/// Text in one form however it was typed: accents are composed, wide letters made narrow, and outer spaces removed.
pub fn normalised(text: &str) -> String {
    text.trim().nfkc().collect()
}

/// [`normalised`] text in lower case, under which names that a person would call the same are equal.
pub fn folded(text: &str) -> String {
    if text.is_ascii() { text.trim().to_ascii_lowercase() } else { normalised(text).to_lowercase() }
}

/// The same text with each accent joined to its letter, unless it is so already. Some systems store them apart.
pub fn composed(text: &str) -> Option<String> {
    (!text.is_ascii() && !unicode_normalization::is_nfc(text)).then(|| text.nfc().collect())
}

/// A limit in bytes, in the largest unit that divides it.
pub(crate) fn size(bytes: u64) -> String {
    let unit = (bytes.trailing_zeros() / 10).min(3);
    format!("{} {}", bytes >> (10 * unit), ["bytes", "KiB", "MiB", "GiB"][unit as usize])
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

/// Text that a terminal will not obey: control characters, and those that turn text round, are spelled out.
pub fn printable(text: &str) -> String {
    let is_obeyed =
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let spelled = |letter: char| if is_obeyed(letter) { letter.escape_debug().to_string() } else { letter.into() };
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
