//! Finding a cost in what a run printed, and refusing a number that only stands where the cost is missing.

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    fault::Fault,
    quantity::{Dimension, Quantity, other_units},
};

/// How languages and libraries print the lack of a value.
const MISSING: [&str; 14] = [
    "none",
    "null",
    "nil",
    "na",
    "n/a",
    "nat",
    "nan",
    "inf",
    "infinity",
    "undefined",
    "undef",
    "missing",
    "nothing",
    "unknown",
];
/// How many lines before the cost's are searched for other numbers' labels.
const LINES_OF_CONTEXT: usize = 20;

/// The surroundings of a printed cost, by which another run's can be told to be of the same thing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Context {
    /// A hash of the word before it, such as `loss`.
    label: Option<u64>,
    /// Those of the words before the numbers that came earlier, such as `epoch`.
    passed_over: Vec<u64>,
    dimension: Option<Dimension>,
}

impl Context {
    /// Refuses a cost that cannot be the same thing as another run's.
    pub(crate) fn agrees_with(&self, other: &Self) -> Result<(), Fault> {
        let stops_early = |it: &Self, other: &Self| it.label.is_some_and(|label| other.passed_over.contains(&label));
        if self.label != other.label && (stops_early(self, other) || stops_early(other, self)) {
            Err(Fault::new("its last number has another label than an earlier run's; give a pattern for the cost"))
        } else if self.dimension.zip(other.dimension).is_some_and(|(ours, theirs)| ours != theirs) {
            Err(Fault::new("its cost has another kind of unit than an earlier run's"))
        } else {
            Ok(())
        }
    }
}

/// The last number, unless that is the error in `12 ± 3`.
pub(crate) fn last_number(text: &str) -> Result<(f64, Context), Fault> {
    let may_have_one = |line: &&str| line.bytes().any(|byte| byte.is_ascii_digit() || byte.eq_ignore_ascii_case(&b'n'));
    let mut lines = text.split(['\n', '\r']).rev().filter(may_have_one);
    let found = lines.find_map(|line| Some((line, Quantity::all_in(line).last()?)));
    let (line, last) = found.ok_or_else(|| Fault::new("it printed no number"))?;
    let after = &text[line.as_ptr().addr() - text.as_ptr().addr() + last.place.end..];
    if lacks_value(after) {
        return Err(Fault::new("a value is missing after its last number; if that is the cost, give a pattern for it"));
    }
    let before = line[..last.place.start].trim_end();
    let of_error = ["±", "+/-", "+-"].iter().find_map(|sign| Quantity::all_in(before.strip_suffix(sign)?).last());
    let cost = of_error.unwrap_or(last);

    let (label, before) = (label_of(line, &cost), &line[..cost.place.start]);
    let earlier = lines.take(LINES_OF_CONTEXT).chain([before]);
    let labels = earlier.flat_map(|line| Quantity::all_in(line).filter_map(|quantity| label_of(line, &quantity)));
    let mut passed_over: Vec<u64> = labels.take(10 * LINES_OF_CONTEXT).collect();
    passed_over.dedup();
    // In `epoch 1 loss 0.5`, `epoch 2 loss ERR`, the label of the last true value comes again with none.
    let is_repeated = |word: &str| passed_over.contains(&xxh3_64(word.as_bytes()));
    let mut rest_of_line = line[cost.place.end..].split(|letter: char| !letter.is_alphabetic());
    let previous = text[..line.as_ptr().addr() - text.as_ptr().addr()].trim_end().rsplit(['\n', '\r']).next();
    let earlier_last = previous.and_then(|line| label_of(line, &Quantity::all_in(line).last()?));
    if earlier_last != label
        && label.is_some_and(|label| passed_over.contains(&label))
        && rest_of_line.any(|word| is_repeated(word) && Some(xxh3_64(word.as_bytes())) == earlier_last)
    {
        return Err(Fault::new("its last line lacks the number that the line before it ends with"));
    }
    Ok((cost.value()?, Context { label, passed_over, dimension: cost.dimension }))
}

/// The word directly before a number, unless that is the unit of the number before.
fn label_of(line: &str, quantity: &Quantity) -> Option<u64> {
    let before = line[..quantity.place.start].trim_end_matches(|letter: char| !letter.is_alphanumeric());
    let word = before.rsplit(|letter: char| !letter.is_alphabetic()).next().filter(|word| !word.is_empty())?;
    Some(xxh3_64(word.as_bytes()))
}

/// Whether a text without numbers ends in a value that is missing: `loss None`, `"loss": null}` or `loss:`.
fn lacks_value(text: &str) -> bool {
    text.split(['\n', '\r']).any(|line| {
        let is_label = line.trim_end_matches([' ', '\t', '-', '?']).ends_with([':', '=']);
        is_label && text.trim_end().ends_with(line.trim_end()) || words(line).last().is_some_and(is_missing)
    }) || words(text.lines().next().unwrap_or_default()).any(is_missing)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !(letter.is_alphanumeric() || "/_".contains(letter))).filter(|word| !word.is_empty())
}

fn is_missing(word: &str) -> bool {
    MISSING.iter().any(|missing| missing.eq_ignore_ascii_case(word))
}

/// The first group, or else the whole, of a pattern's last match, if there is one.
pub(crate) fn matched(regex: &Regex, text: &str) -> Option<Result<(f64, Context), Fault>> {
    let found = regex.captures_iter(text).last()?;
    let cost = quantity_of(regex, text, &found);
    Some(cost.and_then(|cost| Ok((cost.value()?, Context { dimension: cost.dimension, ..Context::default() }))))
}

fn quantity_of(regex: &Regex, text: &str, found: &Captures) -> Result<Quantity, Fault> {
    let whole = found.get(0).expect("a match has a whole");
    let group = found.iter().skip(1).flatten().next().unwrap_or(whole);
    let label = &text[whole.start()..group.start()];
    let comes_again = text[whole.end()..].split(label).skip(1).last().filter(|_| label.contains(char::is_alphabetic));
    if comes_again.and_then(|rest| words(rest.lines().next()?).next()).is_some_and(is_missing) {
        return Err(Fault::new("the value is missing where the pattern's label last comes"));
    }
    let own = Quantity::whole(group.as_str());
    let own = own.ok_or_else(|| Fault::new("what it printed is not a finite number").noting(group.as_str()))?;

    // The text may go on with a unit, or with the rest of `1:02` or `1e-5`, which the group stops short of.
    let start = group.end() - group.as_str().trim_start().trim_start_matches('+').len();
    let rest = text[start..].split(['\n', '\r']).next().unwrap_or_default();
    let Some(longer) = Quantity::next_in(rest, 0).filter(|it| start + it.place.end > group.end()) else {
        return Ok(own);
    };
    if whole.end() == group.end() {
        return Ok(longer);
    }
    // A pattern that spells out what follows gets the number as it is printed, as that cannot change between runs.
    let unit = rest[longer.number_end..longer.place.end].trim_start();
    let unit = &unit[..unit.find(|letter: char| !letter.is_alphabetic()).unwrap_or(unit.len())];
    let line = text[..start].rsplit(['\n', '\r']).next().unwrap_or_default();
    let (number, after) = rest.split_at(longer.number_end);
    let allows = |other: &str| {
        let changed = [line, number, &after.replacen(unit, other, 1)].concat();
        !other.starts_with(unit)
            && regex.captures_iter(&changed).any(|it| it.iter().flatten().any(|it| it.start() == line.len()))
    };
    Ok(if !unit.is_empty() && other_units().any(allows) { longer } else { own })
}
