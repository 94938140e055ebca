//! Undoing gzip, xz or bzip2, which are known by their first bytes.

use std::io::{self, Cursor, Read};

use bzip2::read::MultiBzDecoder;
use flate2::read::MultiGzDecoder;
use lzma_rust2::XzReader;

type Bytes = Box<dyn Read + Send>;
type Unzip = fn(Bytes) -> Bytes;

/// How each format begins, where `?` is any byte. Text may begin with `BZh`, so bzip2 is known by its first block too.
const MAGICS: [(&[u8], Unzip); 3] = [
    (b"\x1f\x8b", |bytes| Box::new(MultiGzDecoder::new(bytes))),
    (b"\xfd7zXZ\0", |bytes| Box::new(XzReader::new(io::BufReader::new(bytes), true))),
    (b"BZh?1AY&SY", |bytes| Box::new(MultiBzDecoder::new(bytes))),
];

fn agrees(magic: &[u8], top: &[u8]) -> bool {
    magic.iter().zip(top).all(|(wanted, byte)| wanted == byte || *wanted == b'?' && byte.is_ascii_digit())
}

/// Whether these first bytes are of a format that gives no text until it has had a large block.
pub(crate) fn needs_whole_blocks(top: &[u8]) -> bool {
    MAGICS[1..].iter().any(|(magic, _)| top.len() >= magic.len() && agrees(magic, top))
}

/// It reads on only while the bytes may still be a zipped file's, so a pipe's first line is never waited for.
pub(crate) fn unzipped(mut bytes: Bytes) -> io::Result<Bytes> {
    let mut top = Vec::new();
    bytes.by_ref().take(2).read_to_end(&mut top)?;
    let format = loop {
        match MAGICS.into_iter().find(|(magic, _)| agrees(magic, &top)) {
            Some((magic, unzip)) if top.len() == magic.len() => break Some(unzip),
            Some(_) if bytes.by_ref().take(1).read_to_end(&mut top)? == 1 => {}
            _ => break None,
        }
    };
    Ok(format.unwrap_or(|bytes| bytes)(Box::new(Cursor::new(top).chain(bytes))))
}
