//! What is kept of a stream, however long: its size, its hash, its beginning and its end.

use xxhash_rust::xxh3::Xxh3Default;

/// At least this much is kept of each end.
const KEPT: usize = 1 << 20;
const SHOWN_LINES: usize = 12;
const SHOWN_BYTES: usize = 1500;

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

    /// The text as a terminal shows it, without the codes for colours, whose digits are no part of any number.
    pub fn text(&self) -> String {
        without_codes(&self.kept)
    }

    /// The last few lines, each after a line end.
    pub fn last_lines(&self) -> String {
        let end = &self.kept[self.kept.len().saturating_sub(SHOWN_BYTES)..];
        if end.contains(&0) {
            return format!("\n({} bytes that are not text)", self.len);
        }
        let text = without_codes(end);
        let lines: Vec<&str> = text.lines().collect();
        lines[lines.len().saturating_sub(SHOWN_LINES)..].iter().flat_map(|line| ["\n", line]).collect()
    }
}

fn without_codes(bytes: &[u8]) -> String {
    anstream::adapter::strip_str(&String::from_utf8_lossy(bytes)).to_string()
}
