//! The lines on which statements stand, and errors that name them.

use palo_files::Error;
use palo_logic::Span;

use super::Theory;

impl Theory {
    /// The line of each of some offsets, which are in order.
    pub(super) fn lines(&self, offsets: impl Iterator<Item = u32>) -> impl Iterator<Item = u64> {
        offsets.scan((0, 1), |(from, line), offset| {
            *line += Span { start: offset - *from, end: offset - *from }.place(&self.text[*from as usize..]).0 - 1;
            *from = offset;
            Some(*line)
        })
    }

    /// A caution if a default is named after one of its own predicates, as in `default flies(X) : bird(X) => flies(X).`
    pub fn caution(&self) -> Option<Error> {
        let (start, default) = self.namesake?;
        let cause = format_args!(
            "{:?} names a default and is used in it, so it may be assumed of anything; if that is not meant, give \
             the default a name of its own",
            self.defaults[default]
        );
        Some(self.error_at(start, cause))
    }

    pub(crate) fn line(&self, start: u32) -> u64 {
        Span { start, end: start }.place(&self.text).0
    }

    /// An error at the statement that starts at this offset.
    pub(crate) fn error_at(&self, start: u32, cause: impl std::fmt::Display) -> Error {
        Error::new(&self.file, cause).at(self.line(start))
    }

    /// The error for statements, given by their starts, that cannot all be true.
    pub(crate) fn clash(&self, mut starts: Vec<u32>) -> Error {
        const SHOWN: usize = 20;
        starts.sort_unstable();
        starts.dedup();
        let lines: Vec<u64> = self.lines(starts.iter().copied()).take(SHOWN).collect();
        let mut listed: Vec<String> = lines.iter().map(u64::to_string).collect();
        listed.dedup();
        listed.extend((starts.len() > SHOWN).then(|| format!("{} more", starts.len() - SHOWN)));
        let mut cause = match &listed[..] {
            [first @ .., last] if !first.is_empty() => {
                format!("lines {} and {last} contradict each other:", first.join(", "))
            }
            _ => format!("line {} contradicts itself:", listed.concat()),
        };
        for (line, &start) in lines.iter().zip(&starts) {
            let first_line = self.text[start as usize..].chars().take_while(|letter| !['\n', '\r'].contains(letter));
            cause += &format!(" [{line}] {}", first_line.take(100).collect::<String>().trim_end());
        }
        self.error_at(starts[starts.len() - 1], cause)
    }
}
