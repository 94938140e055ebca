//! A number as programs print it: with a unit, or as a clock shows a time. Times become seconds, and sizes bytes.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::fault::Fault;

/// `nan` and `inf` count, so that an earlier number is never taken in their place.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\B[-−])?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|\b(?i:nan|inf|infinity)\b)")
        .expect("the pattern is valid")
});

const MINUTE: f64 = 60.0;
const HOUR: f64 = 3600.0;
const DAY: f64 = 86400.0;
const TIMES: [(&str, f64); 8] = [
    ("ps", 1e-12),
    ("ns nsec nsecs nanos nanosecond nanoseconds", 1e-9),
    ("us µs μs usec usecs µsec micros microsecond microseconds", 1e-6),
    ("ms msec msecs millis millisecond milliseconds", 1e-3),
    ("s sec secs second seconds", 1.0),
    ("m min mins minute minutes", MINUTE),
    ("h hr hrs hour hours", HOUR),
    ("d day days", DAY),
];
const PREFIXES: [(&str, f64); 6] =
    [("k K kilo", 1e3), ("M mega", 1e6), ("G giga", 1e9), ("T tera", 1e12), ("P", 1e15), ("", 1.0)];
const BINARY_PREFIXES: [&str; 5] = ["ki", "mi", "gi", "ti", "pi"];
const FRACTIONS: [(&str, f64); 3] = [("m", 1e-3), ("u µ μ", 1e-6), ("n", 1e-9)];
/// What has no thousandths, so that `mb` is a megabyte.
const COUNTED: &str = "b byte bytes bit bits bps op ops flop flops elem req it tok";
const CONTINUOUS: &str = "Hz J W Wh";

/// What a unit measures. Two runs' costs cannot be compared unless it is the same.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Dimension {
    Time,
    Amount,
    Rate,
}

#[derive(Debug)]
pub(crate) struct Quantity {
    value: f64,
    pub dimension: Option<Dimension>,
    /// Where it stands in its text, with its unit.
    pub place: Range<usize>,
    /// Where its first number ends.
    pub number_end: usize,
    /// Why it may not mean what it was read as.
    doubt: Option<&'static str>,
}

impl Quantity {
    /// Each one in a line, in order.
    pub fn all_in(line: &str) -> impl Iterator<Item = Self> {
        std::iter::successors(Self::next_in(line, 0), |last| Self::next_in(line, last.place.end))
    }

    /// The one that is the whole of a text.
    pub fn whole(text: &str) -> Option<Self> {
        let text = text.trim().trim_start_matches('+');
        Self::next_in(text, 0).filter(|quantity| quantity.place == (0..text.len()))
    }

    /// The first that begins at or after `from`.
    pub fn next_in(text: &str, from: usize) -> Option<Self> {
        let found = NUMBER.find_at(text, from)?;
        let digits = found.as_str().trim_start_matches(['-', '−']);
        let value = digits.parse().unwrap_or(f64::NAN);
        let mut quantity = Self { value, dimension: None, place: found.range(), number_end: found.end(), doubt: None };
        if !(digits.bytes().all(|byte| byte.is_ascii_digit()) && quantity.read_clock(text)) {
            quantity.read_unit(text);
        }
        if digits.len() < found.len() {
            quantity.value = -quantity.value;
        }
        let follows_comma = text[..found.start()].strip_suffix(',').is_some_and(ends_in_digit);
        if follows_comma && found.as_str().find('.').is_none_or(|digits| digits == 3) {
            quantity.doubt = Some("the comma before its last number may be part of it; give a pattern for the cost");
        }
        if is_part_of_another_notation(text, found.range()) {
            quantity.doubt = Some("its last number is in a notation that is not read; print plain digits");
        }
        Some(quantity)
    }

    pub fn value(&self) -> Result<f64, Fault> {
        let infinite = (!self.value.is_finite()).then_some("what it printed is not a finite number");
        self.doubt.or(infinite).map_or(Ok(self.value), |reason| Err(Fault::new(reason)))
    }

    /// Takes in the rest of `m:ss`, `h:mm:ss` or Slurm's `d-hh:mm:ss`, if that is what follows.
    fn read_clock(&mut self, text: &str) -> bool {
        let rest = &text[self.place.end..];
        let shown = &rest[..rest.find(|letter: char| !"0123456789:.-".contains(letter)).unwrap_or(rest.len())];
        let shown = shown.trim_end_matches([':', '.', '-']);
        let has_days = shown.starts_with('-');
        let fields: Vec<&str> = shown.split(':').skip(usize::from(!has_days)).take(4).collect();
        let field = |text: &&str| {
            let text = text.strip_prefix('-').unwrap_or(text);
            text.parse().ok().filter(|value| *value < 60.0 && text.find('.').unwrap_or(text.len()) == 2)
        };
        self.value = match (has_days, fields.iter().map(field).collect::<Option<Vec<f64>>>().as_deref()) {
            (false, Some([seconds])) => self.value * MINUTE + seconds,
            (false, Some([minutes, seconds])) => self.value * HOUR + minutes * MINUTE + seconds,
            (true, Some([hours, minutes, seconds])) => self.value * DAY + hours * HOUR + minutes * MINUTE + seconds,
            _ => return false,
        };
        self.place.end += shown.len();
        self.dimension = Some(Dimension::Time);
        true
    }

    fn read_unit(&mut self, text: &str) {
        let (word, end) = word_at(text, self.place.end);
        if let Some(unit) = seconds_in(word) {
            let is_spaced = end - word.len() > self.place.end;
            (self.value, self.dimension, self.place.end) = (scaled(self.value, unit), Some(Dimension::Time), end);
            if !self.read_smaller_times(text, unit) && word == "m" && is_spaced {
                self.doubt = Some("the m after its number may not mean minutes; give a pattern for the cost");
            }
            return;
        }
        let multiple = multiple_in(word);
        let per = text[end..].strip_prefix('/').map(|_| word_at(text, end + 1));
        if let Some((unit, end)) = per.and_then(|(word, end)| Some((seconds_in(word)?, end))) {
            self.value = scaled(self.value, multiple.unwrap_or(1.0) / unit);
            (self.dimension, self.place.end) = (Some(Dimension::Rate), end);
        } else if let Some(multiple) = multiple {
            // A bare prefix, as in `12k`, does not say what it counts.
            let is_rate = word.ends_with("ps") || word.ends_with("Hz");
            self.dimension = (word.len() > 1 && !is_rate || word == "B").then_some(Dimension::Amount);
            (self.value, self.place.end) = (scaled(self.value, multiple), end);
        }
    }

    /// Takes in the rest of `1m2.5s`, `1 min 30 s` or `1 day, 2:03:04`, and says whether there was any.
    fn read_smaller_times(&mut self, text: &str, unit: f64) -> bool {
        let rest = &text[self.place.end..];
        let joints: &[&str] = if unit >= MINUTE { &[", ", " and ", " ", ""] } else { &[" ", ""] };
        let Some(next) = joints.iter().find_map(|joint| rest.strip_prefix(joint)) else { return false };
        let start = text.len() - next.len();
        let digits = next.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(next.len());
        let is_smaller = seconds_in(word_at(next, digits).0).is_some_and(|smaller| smaller < unit);
        if !next.starts_with(|first: char| first.is_ascii_digit()) {
            return false;
        } else if !(is_smaller || unit == DAY && next[digits..].starts_with(':')) {
            if start == self.place.end {
                self.doubt = Some("the last part of its time has no unit; give a pattern for the cost");
                self.place.end += digits;
            }
            return false;
        }
        let smaller = Self::next_in(text, start).expect("it begins with a digit");
        (self.value, self.place.end, self.doubt) = (self.value + smaller.value, smaller.place.end, smaller.doubt);
        true
    }
}

/// A number that may have a unit, such as `2.5`, `950ms`, `1:30` or `4MiB`, in seconds or in bytes if it has one.
pub fn parse_quantity(text: &str) -> Option<f64> {
    Quantity::whole(text)?.value().ok()
}

/// A time such as `950ms`, `1h30m` or `1:30`, or a plain number of seconds.
///
/// ```
/// assert_eq!(["2.5", "500ms", "10m", "1h30m"].map(palo_run::parse_seconds), [2.5, 0.5, 600.0, 5400.0].map(Some));
/// assert_eq!(["10M", "4KiB", "inf", "soon"].map(palo_run::parse_seconds), [None; 4]);
/// ```
pub fn parse_seconds(text: &str) -> Option<f64> {
    let quantity = Quantity::whole(text)?;
    let is_plain = quantity.number_end == quantity.place.end;
    quantity.value().ok().filter(|_| is_plain || quantity.dimension == Some(Dimension::Time))
}

/// Whether a text is a time or a size with its unit, such as `950ms` or `4MiB`.
pub fn is_time_or_size(text: &str) -> bool {
    let quantity = Quantity::whole(text).and_then(|quantity| quantity.dimension);
    quantity == Some(Dimension::Time) || quantity == Some(Dimension::Amount) && text.trim_end().ends_with('B')
}

/// Spellings of units of every size, to try whether a pattern allows for more than one.
pub(crate) fn other_units() -> impl Iterator<Item = &'static str> {
    let times = TIMES.iter().flat_map(|(spellings, _)| spellings.split(' '));
    times.chain("B kB KB MB GB kb mb gb KiB MiB GiB k K M G".split(' '))
}

/// Whether digits are only a piece of `1_000`, `1'000`, `0x1F` or ISO 8601's `PT1M30S`.
fn is_part_of_another_notation(text: &str, digits: Range<usize>) -> bool {
    let before = &text[..digits.start];
    let is_thousands = text[digits.clone()].split('.').next().is_some_and(|whole| whole.len() == 3)
        && before.strip_suffix(['_', '\'', '’', '\u{a0}', '\u{202f}', '\u{2009}']).is_some_and(ends_in_digit);
    // Only the nearest letters are looked at, as a line may be one long word.
    let nearest = before.bytes().rev().take(24).take_while(u8::is_ascii_alphanumeric).count();
    match &text.as_bytes()[digits.start - nearest..] {
        [b'0', b'x', next, ..] => next.is_ascii_hexdigit(),
        [b'P', b'T', b'0'..=b'9', ..] | [b'P', b'0'..=b'9', b'D', b'T', ..] => true,
        _ => is_thousands,
    }
}

fn ends_in_digit(text: &str) -> bool {
    text.ends_with(|last: char| last.is_ascii_digit())
}

/// The letters that follow `at`, after any spaces, and where they end. A word that labels what follows is no unit.
fn word_at(text: &str, at: usize) -> (&str, usize) {
    let rest = text[at..].trim_start_matches([' ', '\u{a0}', '\u{202f}']);
    let (word, after) = rest.split_at(rest.find(|letter: char| !letter.is_alphabetic()).unwrap_or(rest.len()));
    if word.is_empty() || after.starts_with(['=', ':', '_']) { ("", at) } else { (word, text.len() - after.len()) }
}

fn is_among(word: &str, spellings: &str) -> bool {
    spellings.split(' ').any(|spelling| spelling == word)
}

fn look_up(word: &str, table: &[(&str, f64)]) -> Option<f64> {
    table.iter().find(|(spellings, _)| is_among(word, spellings)).map(|(_, size)| *size)
}

fn seconds_in(word: &str) -> Option<f64> {
    look_up(word, &TIMES).or_else(|| look_up(&word.to_lowercase(), &TIMES).filter(|_| word.len() > 1))
}

/// What a unit such as `KiB`, `MB`, `mJ` or a bare `k` multiplies by.
fn multiple_in(word: &str) -> Option<f64> {
    let splits = word.char_indices().map(|(at, _)| at).take(5).chain([word.len()]).map(|at| word.split_at(at));
    splits.filter(|_| !word.is_empty()).find_map(|(prefix, base)| {
        let is_counted = is_among(&base.to_lowercase(), COUNTED);
        if let Some(power) = BINARY_PREFIXES.iter().position(|binary| binary.eq_ignore_ascii_case(prefix)) {
            let is_size = base.eq_ignore_ascii_case("b") || base.is_empty() && prefix.starts_with(char::is_uppercase);
            is_size.then(|| 1024f64.powi(power as i32 + 1))
        } else if base.eq_ignore_ascii_case("b") || base.eq_ignore_ascii_case("bps") {
            look_up(&prefix.to_uppercase(), &PREFIXES)
        } else if is_among(base, CONTINUOUS) {
            look_up(prefix, &PREFIXES).or_else(|| look_up(prefix, &FRACTIONS))
        } else {
            look_up(prefix, &PREFIXES).filter(|_| is_counted || base.is_empty())
        }
    })
}

/// Dividing by 1000 gives the float that is nearest to the decimal, which multiplying by 0.001 does not.
fn scaled(value: f64, unit: f64) -> f64 {
    if unit < 1.0 && (1.0 / unit).round() * unit == 1.0 { value / (1.0 / unit).round() } else { value * unit }
}
