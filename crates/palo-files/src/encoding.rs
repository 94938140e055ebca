//! Writing a text back in the encoding that it had.

use encoding_rs::UTF_8;

use crate::{Error, Source, decode, place};

/// How the files of one text were stored, so that other programs read the same letters from a rewriting of it.
///
/// ```
/// use palo_files::{Encoding, Source};
///
/// let mut encoding = Encoding::default();
/// let text = encoding.read(Source::from_bytes("latin-1.pl", *b"drinks(caf\xe9)."), 1024)?;
/// assert_eq!(encoding.encode(&text.replace("drinks", "likes")), b"likes(caf\xe9).");
/// # Ok::<(), palo_files::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Encoding {
    /// None while all has been ASCII.
    stored_as: Option<&'static encoding_rs::Encoding>,
    is_marked: bool,
}

impl Encoding {
    /// The text of one more file, of at most `limit` bytes. One that could not be written back as it was is refused.
    pub fn read(&mut self, source: Source, limit: u64) -> Result<String, Error> {
        let (file, guessing, bytes) = (source.name().to_owned(), source.guessing, source.read_bytes(limit)?);
        if bytes.is_ascii() {
            return Ok(String::from_utf8(bytes).expect("ASCII is UTF-8"));
        }
        // A byte means the same letter in every file, whatever each would be guessed to be alone.
        let guess = decode::guess(&bytes, guessing);
        let (text, own, is_malformed) =
            self.stored_as.filter(|&it| it != UTF_8 && guess != UTF_8).unwrap_or(guess).decode(&bytes);
        let Some(first) = text.find(|letter: char| !letter.is_ascii()) else { return Ok(text.into_owned()) };
        let fault = |at: usize, before: &str| {
            let (line, column) = place(&text, at);
            let cause = format_args!("this is not in the encoding of the {before} before it; save it all as UTF-8");
            Err(Error::new(&file, cause).at(line).at_column(column))
        };
        if is_malformed {
            return fault(text.find(char::REPLACEMENT_CHARACTER).unwrap_or(first), "text");
        }
        if *self.stored_as.get_or_insert(own.output_encoding()) != own.output_encoding() {
            return fault(first, "files");
        }
        self.is_marked |= encoding_rs::Encoding::for_bom(&bytes).is_some();
        Ok(text.into_owned())
    }

    /// Whether a byte order mark is written.
    pub fn is_marked(self) -> bool {
        self.is_marked
    }

    /// The bytes to store for a text in the letters that were read. UTF-16 becomes UTF-8 with a byte order mark.
    pub fn encode(self, text: &str) -> Vec<u8> {
        // A script must begin with its `#!`.
        let mark = if self.is_marked && !text.starts_with("#!") { "\u{feff}" } else { "" };
        [mark.as_bytes(), &self.stored_as.unwrap_or(UTF_8).encode(text).0].concat()
    }
}
