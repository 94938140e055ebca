//! Scores as tables spell them. All those of one table must be in like units.

use palo_files::{Decimals, quoted_list};
use palo_run::{is_time_or_size, parse_quantity, parse_seconds};

/// What the spelling of a score says that it is.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    /// A bare number of at most 1, or a word for right or wrong.
    Share,
    /// Any other bare number.
    Number,
    Percent,
    Time,
    Size,
}

impl Unit {
    fn bare(score: f64) -> Self {
        if score.abs() <= 1.0 { Self::Share } else { Self::Number }
    }

    /// `85%` and `0.6` can be compared. Beside `85%` or `85 ms`, nothing says what `60` means.
    fn suits(self, other: Self) -> bool {
        use Unit::{Number, Percent, Share};
        self == other || matches!((self, other), (Share, Number | Percent) | (Number | Percent, Share))
    }
}

/// Reads the scores of one table.
#[derive(Default)]
pub(super) struct ScoreReader {
    decimals: Decimals,
    /// The first score in each unit.
    examples: Vec<(Unit, String)>,
}

impl ScoreReader {
    /// Whether a cell holds a score, whatever the others hold.
    pub fn is_score(text: &str) -> bool {
        Self::default().parse(text, 0).is_some()
    }

    /// The score in a cell, if there is one. One that cannot be compared with those before it is an error.
    #[inline]
    pub fn read(&mut self, text: &str, line: u64) -> Result<Option<f64>, String> {
        let Some((score, unit)) = self.parse(text, line) else { return Ok(None) };
        if self.decimals.is_mixed() {
            return Err(format!(
                "the scores up to {text:?} use both a point and a comma as the decimal mark; use one, with no \
                 thousands separator"
            ));
        }
        // Zero is the same in any unit.
        if score != 0.0 && self.examples.iter().all(|(seen, _)| *seen != unit) {
            if let Some((_, other)) = self.examples.iter().find(|(seen, _)| !seen.suits(unit)) {
                let both = quoted_list(&[other.as_str(), text]);
                return Err(format!("the scores {both} are not in like units; give every score its unit, or none"));
            }
            self.examples.push((unit, text.to_owned()));
        }
        Ok(Some(score))
    }

    /// A score that may have been misread, with its line.
    pub fn doubt(&self) -> Option<(u64, String)> {
        self.decimals.doubt().map(|(line, doubt)| (line, format!("the score {doubt}")))
    }

    #[inline]
    fn parse(&mut self, text: &str, line: u64) -> Option<(f64, Unit)> {
        let is_among = |words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        let bare = match text.as_bytes() {
            [digit @ b'0'..=b'9'] => Some(f64::from(digit - b'0')),
            _ if is_among(["true", "yes", "pass", "passed"]) => Some(1.0),
            _ if is_among(["false", "no", "fail", "failed"]) => Some(0.0),
            _ => self.decimals.read(text, line),
        };
        let read = bare.map(|score| (score, Unit::bare(score))).or_else(|| self.parse_with_unit(text, line));
        read.filter(|(score, _)| score.is_finite())
    }

    fn parse_with_unit(&mut self, text: &str, line: u64) -> Option<(f64, Unit)> {
        if let Some(percent) = text.strip_suffix('%') {
            return Some((self.decimals.read(percent.trim_end(), line)? / 100.0, Unit::Percent));
        }
        let score = parse_quantity(text)?;
        Some(match (is_time_or_size(text), parse_seconds(text)) {
            (true, Some(_)) => (score, Unit::Time),
            (true, None) => (score, Unit::Size),
            (false, _) => (score, Unit::bare(score)),
        })
    }
}
