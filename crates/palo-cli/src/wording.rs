//! How numbers and names are spelled for people.

use indicatif::HumanCount;
use palo_files::printable;

/// `1 row`, `1,200 rows`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {}", HumanCount(number), if number == 1 { noun.to_owned() } else { plural(noun) })
}

/// `rows`, `queries`.
pub fn plural(noun: &str) -> String {
    let stem = noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u']));
    stem.map_or_else(|| format!("{noun}s"), |stem| format!("{stem}ies"))
}

/// A share as a percentage, with no more decimals than it needs.
pub fn percent(share: f64) -> String {
    if share > 0.0 && share < 1e-9 {
        return format!("{:.1e}%", share * 100.0);
    }
    let text = format!("{:.10}", share * 100.0);
    format!("{}%", text.trim_end_matches('0').trim_end_matches('.'))
}

/// The first of some names, and how many more there are.
pub fn names(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 30;
    let shown = names.iter().take(SHOWN).map(|name| printable(name.as_ref())).collect::<Vec<_>>().join(", ");
    match names.len() {
        0 => "(none)".to_owned(),
        1..=SHOWN => shown,
        all => format!("{shown} and {} more", all - SHOWN),
    }
}

/// A line with its heading in the margin.
pub fn line(heading: &str, text: impl std::fmt::Display) -> String {
    format!("{heading:<12}{text}\n")
}
