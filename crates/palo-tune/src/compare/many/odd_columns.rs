//! Columns of a wide table that should not be ranked beside the others.

use palo_run::{is_time_or_size, parse_quantity, template::quoted};

use super::direction::{is_among, names_a_cost, words};

/// The whole name of a column that describes the problem.
const DESCRIPTIONS: &str =
    "n size length count tokens threads difficulty weight epoch step iteration timestamp date year";
/// A word in the name of a column that is worked out from others.
const DERIVED: &str = "diff difference delta change improvement speedup ratio";
/// The most candidates that a message lists.
const MOST_LISTED: usize = 8;

/// Refuses a column that is unlike two or more others, since it would often win.
pub(super) fn check_all_are_candidates(names: &[String], columns: &[Vec<f64>]) -> Result<(), String> {
    let describes = |name: &String| {
        let words = words(name);
        is_among(&words.join("_"), DESCRIPTIONS) || words.iter().any(|word| is_among(word, DERIVED))
    };
    let has_two_of_marks = columns.iter().filter(|column| is_marks(column)).nth(1).is_some();
    let are_costs = 2 * names.iter().filter(|name| names_a_cost(name)).count() >= names.len().max(4);
    let is_odd = |(name, column): &(&String, &Vec<f64>)| {
        describes(name)
            || are_costs && !names_a_cost(name)
            || has_two_of_marks && column.iter().any(|score| !(0.0..=1.0).contains(score))
    };
    let (odd, others): (Vec<_>, Vec<_>) = names.iter().zip(columns).partition(is_odd);
    let Some((name, _)) = odd.first().filter(|_| others.len() >= 2) else { return Ok(()) };
    let listed: Vec<&str> = others.iter().map(|(name, _)| name.as_str()).collect();
    let listed = if listed.len() <= MOST_LISTED { quoted(&[listed.join(",")]) } else { "A,B,…".into() };
    Err(format!("the column {name:?} does not seem to be a candidate; list those that are, as in --columns {listed}"))
}

/// Refuses names such as `old (s)` and `new (ms)`.
pub(super) fn check_units_agree(names: &[String]) -> Result<(), String> {
    // A last letter is more often the size of a model, as in `yolo_m` or `plan_b`, than a unit.
    let unit = |name: &String| {
        let word = words(name).pop().filter(|word| word.len() > 1 || word == "s")?;
        let one = format!("1 {}", word.replace('b', "B"));
        is_time_or_size(&one).then(|| parse_quantity(&one))?
    };
    let mut units = names.iter().filter_map(|name| Some((name, unit(name)?)));
    let Some((first, unit)) = units.next() else { return Ok(()) };
    units.find(|(_, other)| *other != unit).map_or(Ok(()), |(name, _)| {
        Err(format!("the columns {first:?} and {name:?} name different units; convert them to one"))
    })
}

/// Whether every score says right or wrong.
pub(super) fn is_marks(column: &[f64]) -> bool {
    column.iter().all(|score| *score == 0.0 || *score == 1.0)
}
