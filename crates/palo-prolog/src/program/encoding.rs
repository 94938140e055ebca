//! How a program's files were stored, so that Prolog reads the same letters from the new one.

use std::{
    collections::BTreeMap,
    io::{Cursor, Read},
};

use palo_files::{Error, Source};
use palo_logic::{Span, SyntaxError};

use super::{LARGEST_FILE, Program};

/// How the letters beyond ASCII were stored.
#[derive(Debug, Default)]
pub(super) enum Encoding {
    /// There were none.
    #[default]
    Ascii,
    Utf8,
    /// With a byte order mark, which Prolog heeds whatever its locale.
    Marked,
    /// As a byte each. Which letters those meant is only a guess, so the same bytes are written back.
    Bytes(BTreeMap<char, u8>),
}

impl Encoding {
    /// A file's text. Its encoding is joined to this one.
    pub fn read(&mut self, source: Source) -> Result<String, Error> {
        let (name, mut bytes, mut read) = (source.name().to_owned(), Vec::new(), Ok(0));
        let source = source.through(|mut rest| {
            read = rest.by_ref().take(LARGEST_FILE).read_to_end(&mut bytes);
            Cursor::new(bytes.clone()).chain(rest)
        });
        read.map_err(|cause| Error::new(&name, cause))?;
        let text = source.read_text(LARGEST_FILE)?;
        let fault = |at: usize, cause: &str| {
            let span = Span { start: at as u32, end: at as u32 };
            SyntaxError::at(&text, span, format!("{cause}; save the program as UTF-8")).in_file(&name)
        };
        let Some(first) = text.bytes().position(|byte| !byte.is_ascii()) else { return Ok(text) };
        if let Some(at) = text.find(char::REPLACEMENT_CHARACTER).filter(|_| str::from_utf8(&bytes).is_err()) {
            return Err(fault(at, "this is not in the encoding of the text before it"));
        }
        let own = Self::of(&bytes, &text).ok_or_else(|| fault(first, "the encoding of this is not certain"))?;
        let joined = std::mem::take(self).join(own);
        *self = joined.ok_or_else(|| fault(first, "this is not in the encoding of the files before it"))?;
        Ok(text)
    }

    fn of(bytes: &[u8], text: &str) -> Option<Self> {
        match bytes {
            [0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some(Self::Marked),
            // The second is gzip.
            _ if bytes == text.as_bytes() || bytes.starts_with(&[0x1f, 0x8b]) => Some(Self::Utf8),
            _ if bytes.len() == text.chars().count() => {
                let letters = text.chars().zip(bytes.iter().copied());
                Some(Self::Bytes(letters.filter(|(letter, _)| !letter.is_ascii()).collect()))
            }
            _ => None,
        }
    }

    fn join(self, later: Self) -> Option<Self> {
        match (self, later) {
            (Self::Ascii, only) | (Self::Utf8, only @ Self::Utf8) => Some(only),
            (Self::Bytes(mut all), Self::Bytes(more)) => {
                let agree = more.into_iter().all(|(letter, byte)| *all.entry(letter).or_insert(byte) == byte);
                agree.then_some(Self::Bytes(all))
            }
            (Self::Bytes(_), _) | (_, Self::Bytes(_)) => None,
            _ => Some(Self::Marked),
        }
    }
}

impl Program {
    /// The bytes to store for a rewriting of this program: in the encoding that it had, but UTF-8 for UTF-16.
    pub fn encode(&self, rewritten: String) -> Vec<u8> {
        match &self.text.encoding {
            Encoding::Marked if !rewritten.starts_with("#!") => format!("\u{feff}{rewritten}").into_bytes(),
            Encoding::Bytes(bytes) => {
                rewritten.chars().map(|letter| bytes.get(&letter).copied().unwrap_or(letter as u8)).collect()
            }
            _ => rewritten.into_bytes(),
        }
    }
}
