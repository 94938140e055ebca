//! Bytes into UTF-8, without waiting for more of a pipe than has arrived.

use std::io::{self, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{UTF_8, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

const SAMPLE: usize = 1 << 17;
/// A domain whose texts chardetng expects in Windows-1252. With no hint it reads a lone `£` or `ï` as `Ł` or `ī`.
const WESTERN: &[u8] = b"uk";
/// The signs that go with figures in Windows-1252: `€…‘’“”•–—™`, a no-break space, and `¢£¥§©®°±µ½×`.
const SIGNS: &[u8] = b"\x80\x85\x91\x92\x93\x94\x95\x96\x97\x99\xa0\xa2\xa3\xa5\xa7\xa9\xae\xb0\xb1\xb5\xbd\xd7";

/// How the encoding of text that is not UTF-8 is guessed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Guessing {
    /// Latin letters, and signs beside figures, are taken for Windows-1252.
    #[default]
    Western,
    /// Only Latin letters are. The first states of version 2 know their problems by the text that this gave.
    WesternLetters,
    /// With no hint, as in release 0.1.0. A state from then knows its problems by the text that this gave.
    Unhinted,
}

/// The encoding of some bytes, unless they begin with a byte order mark, which the decoders heed by themselves.
pub(crate) fn guess(bytes: &[u8], guessing: Guessing) -> &'static encoding_rs::Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let sample = &bytes[..bytes.len().min(encoding_rs::Encoding::ascii_valid_up_to(bytes) + SAMPLE)];
    detector.feed(sample, false);
    let guess = detector.guess((guessing != Guessing::Unhinted).then_some(WESTERN), Utf8Detection::Allow);
    let is_western = guessing == Guessing::Western && guess != UTF_8 && has_only_signs(sample);
    if is_western { WINDOWS_1252 } else { guess }
}

/// Whether all that is not ASCII is signs, some beside a figure. chardetng takes those of `£5–£9` for a Cyrillic word.
fn has_only_signs(bytes: &[u8]) -> bool {
    let is_beside_figure = |pair: &[u8]| !pair.is_ascii() && pair.iter().any(u8::is_ascii_digit);
    bytes.iter().all(|byte| byte.is_ascii() || SIGNS.contains(byte)) && bytes.windows(2).any(is_beside_figure)
}

/// ASCII reads the same in every encoding, so chardetng is asked at the first read that has anything else.
pub(crate) struct Utf8 {
    bytes: Box<dyn Read + Send>,
    guessing: Guessing,
    decoding: bool,
}

impl Utf8 {
    pub fn new(bytes: Box<dyn Read + Send>, guessing: Guessing) -> Self {
        Self { bytes, guessing, decoding: false }
    }
}

impl Read for Utf8 {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.bytes.read(buffer)?;
        if self.decoding || buffer[..len].is_ascii() {
            return Ok(len);
        }
        let mut sample = buffer[..len].to_vec();
        // A read may end within the only word that tells the encoding, so take the rest of its line.
        while !sample.ends_with(b"\n") && !sample.ends_with(b"\r") && sample.len() < SAMPLE {
            let more = self.bytes.read(buffer)?;
            sample.extend(&buffer[..more]);
            if more == 0 {
                break;
            }
        }
        let encoding = guess(&sample, self.guessing);
        let rest = Cursor::new(sample).chain(std::mem::replace(&mut self.bytes, Box::new(io::empty())));
        self.bytes = Box::new(
            DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).strip_bom(true).build(rest),
        );
        self.decoding = true;
        self.bytes.read(buffer)
    }
}
