//! What is kept of a stream, however long: its size, its hash, its beginning and its end.

use std::sync::LazyLock;

use regex::Regex;
use xxhash_rust::xxh3::Xxh3Default;

use crate::fault::Fault;

/// At least this much is kept of each end.
const KEPT: usize = 1 << 20;
const SHOWN_LINES: usize = 12;
const SHOWN_BYTES: usize = 1500;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\B[-−])?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|\b(?i:nan|inf|infinity)\b)")
        .expect("the pattern is valid")
});

#[derive(Default)]
pub(crate) struct Capture {
    pub len: u64,
    hash: Xxh3Default,
    kept: Vec<u8>,
}

impl Capture {
    pub fn push(&mut self, bytes: &[u8]) {
        self.len += bytes.len() as u64;
        self.hash.update(bytes);
        self.kept.extend_from_slice(bytes);
        if self.kept.len() > 4 * KEPT {
            // The gap is cut at line ends, so that it splits no number.
            let line_end = |from: usize| {
                self.kept[from..][..KEPT / 2].iter().position(|byte| *byte == b'\n').map_or(from, |at| from + at)
            };
            let gap = line_end(KEPT)..line_end(self.kept.len() - 3 * KEPT / 2);
            self.kept.drain(gap);
        }
    }

    pub fn digest(&self) -> u64 {
        self.hash.digest()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.kept).into_owned()
    }

    /// The last few lines, each after a line end.
    pub fn last_lines(&self) -> String {
        let end = &self.kept[self.kept.len().saturating_sub(SHOWN_BYTES)..];
        if end.contains(&0) {
            return format!("\n({} bytes that are not text)", self.len);
        }
        let text = String::from_utf8_lossy(end);
        let lines: Vec<&str> = text.lines().collect();
        lines[lines.len().saturating_sub(SHOWN_LINES)..].iter().flat_map(|line| ["\n", line]).collect()
    }

    /// The last number. `nan` and `inf` count, so that an earlier number is never taken in their place.
    pub fn last_number(&self) -> Result<f64, Fault> {
        let text = self.text();
        let may_have_one =
            |line: &&str| line.bytes().any(|byte| byte.is_ascii_digit() || byte.eq_ignore_ascii_case(&b'n'));
        let last =
            text.lines().rev().filter(may_have_one).find_map(|line| Some((line, NUMBER.find_iter(line).last()?)));
        let (line, found) = last.ok_or_else(|| Fault::new("it printed no number"))?;
        let follows_comma = line[..found.start()]
            .strip_suffix(',')
            .is_some_and(|rest| rest.ends_with(|last: char| last.is_ascii_digit()));
        if follows_comma && found.as_str().find('.').is_none_or(|digits| digits == 3) {
            return Err(Fault::new("the comma before its last number may be part of it; give a pattern for the cost"));
        }
        finite(found.as_str())
    }
}

pub(crate) fn finite(text: &str) -> Result<f64, Fault> {
    let number = text.trim().replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| Fault::new("what it printed is not a finite number").noting(text))
}
