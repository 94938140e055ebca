//! The one envelope for everything that is stored: what it is, its version, and a checksum.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Source};

const LARGEST: u64 = 4 << 30;

/// A kind of stored file, at the version that this release writes.
///
/// ```
/// use palo_files::{Format, Source};
///
/// const SCORES: Format = Format { name: "scores", version: 1 };
/// let stored = SCORES.seal(&vec![3, 1, 4]);
/// assert_eq!(SCORES.open::<Vec<u8>>(Source::from_bytes("scores.json", stored.clone()))?, [3, 1, 4]);
/// assert!(SCORES.open::<Vec<u8>>(Source::from_bytes("scores.json", stored.replace(",4]", ",5]"))).is_err());
/// # Ok::<(), palo_files::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// What the file is, as messages call it.
    pub name: &'static str,
    /// The layout of its body.
    pub version: u32,
}

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: &'a str,
    version: u32,
    checksum: &'a str,
    body: &'a RawValue,
}

impl Format {
    /// One line of JSON that holds `body`.
    ///
    /// # Panics
    /// If `body` cannot be written as JSON, such as a map whose keys are lists.
    pub fn seal(self, body: &impl Serialize) -> String {
        let body = serde_json::value::to_raw_value(body).expect("stored types are JSON");
        let envelope = Envelope { format: self.name, version: self.version, checksum: &checksum(&body), body: &body };
        serde_json::to_string(&envelope).expect("an envelope is JSON") + "\n"
    }

    /// The body of a file of this kind. One that is damaged, of another kind or of another version is refused.
    pub fn open<T: DeserializeOwned>(self, source: Source) -> Result<T, Error> {
        self.open_since(self.version, source, |_, body| serde_json::from_str(body))
    }

    /// The same for any version from `oldest` to this one. `read` gets the file's version and the JSON of its body.
    pub fn open_since<T>(
        self,
        oldest: u32,
        source: Source,
        read: impl FnOnce(u32, &str) -> serde_json::Result<T>,
    ) -> Result<T, Error> {
        let (file, name) = (source.name().to_owned(), self.name);
        let damaged = |cause: serde_json::Error| {
            Error::new(&file, format_args!("it is damaged, or is not a {name}: {cause}")).at(cause.line() as u64)
        };
        let text = source.read_text(LARGEST)?;
        let envelope: Envelope = serde_json::from_str(&text).map_err(damaged)?;
        let cause = if envelope.format != name {
            format!("it is a {:?}, not a {name}", envelope.format)
        } else if !(oldest..=self.version).contains(&envelope.version) {
            let (found, known) = (envelope.version, self.version);
            let advice = if found > known { "; use the later release that wrote it" } else { "" };
            format!("it is version {found} of a {name}, and this release reads version {known}{advice}")
        } else if envelope.checksum != checksum(envelope.body) {
            "it is damaged or was edited, if only by a formatter: its checksum does not match".to_owned()
        } else {
            return read(envelope.version, envelope.body.get()).map_err(damaged);
        };
        Err(Error::new(&file, cause))
    }
}

fn checksum(body: &RawValue) -> String {
    format!("{:016x}", xxh3_64(body.get().as_bytes()))
}
