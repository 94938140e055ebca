//! How numbers and names are spelled for people.

use indicatif::HumanCount;
use palo_files::printable;
use palo_tune::figures;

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

/// A measured share as a percentage, to three figures. It is 100% only if it is all.
pub fn share(share: f64) -> String {
    format!("{}%", figures(if share < 1.0 { (100.0 * share).min(99.9) } else { 100.0 * share }))
}

/// A positive bound, rounded down to three figures.
pub fn round_down(bound: f64) -> f64 {
    let unit = 10_f64.powf(bound.log10().floor() - 2.0);
    if unit.is_normal() { (bound / unit).floor() * unit } else { bound }
}

/// A number to about three figures of `scale`, the largest that it is shown with. `round` takes it to a whole number.
pub fn to_scale(number: f64, scale: f64, round: fn(f64) -> f64) -> String {
    let power = if scale > 0.0 { scale.log10().floor() as i32 } else { 0 };
    let decimals = match power {
        -2..=2 => 3,
        3..=8 => 0,
        _ => 2 - power,
    };
    // Adding zero turns −0 into 0.
    let rounded = round(number * 10_f64.powi(decimals)) / 10_f64.powi(decimals) + 0.0;
    if (0..=8).contains(&decimals) { format!("{rounded:.*}", decimals as usize) } else { format!("{rounded:.2e}") }
}

/// The same with its sign.
pub fn signed(number: f64, scale: f64, round: fn(f64) -> f64) -> String {
    let text = to_scale(number, scale, round);
    if text.starts_with('-') { text } else { format!("+{text}") }
}

/// A lower bound, rounded down. One that is above 0 keeps a figure, however small it is beside `scale`.
pub fn at_least(low: f64, scale: f64) -> String {
    let is_lost = low > 0.0 && to_scale(low, scale, f64::floor).parse() == Ok(0.0);
    signed(low, if is_lost { low } else { scale }, f64::floor)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_keeps_its_figures_at_any_scale_and_an_interval_never_narrows() {
        let shown = [0.49211, 0.000_031_27, 4165.2, 2.3412e15, 7.6543e-12].map(|it| signed(it, it, f64::ceil));
        assert_eq!(shown, ["+0.493", "+0.0000313", "+4166", "+2.35e15", "+7.66e-12"]);
        assert_eq!([signed(-0.0001, 0.5, f64::floor), signed(-0.0001, 0.5, f64::round)], ["-0.001", "+0.000"]);
        assert_eq!(
            [at_least(0.2119, 0.5), at_least(0.000_412_9, 0.5), at_least(0.5, 4e3)],
            ["+0.211", "+0.000412", "+0.500"]
        );
    }
}
