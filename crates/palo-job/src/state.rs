//! A stored climb, whatever the job, and the frame of every conversion from an earlier version.

use palo_core::Settings;
use palo_files::{Error, Format, Guessing, Ledger, Source};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::Terms;

/// The version that this release writes.
const VERSION: u32 = 2;
/// The term that a state has for good if it began at version 1.
pub(crate) const UNHINTED: &str = "unhinted encodings";
/// The term that a state has for good if it began under [`Guessing::Western`].
pub(crate) const WESTERN_SIGNS: &str = "western signs";

/// What one job keeps between runs, beside what every job does.
pub trait Kept: Serialize + DeserializeOwned {
    /// What its file is, as messages call it.
    const NAME: &'static str;

    /// The whole of that file at version 1. A job that had none can say `Body<Self>`.
    type Version1: DeserializeOwned;

    /// The same state at this version.
    fn upgrade(old: Self::Version1) -> Body<Self>;
}

/// All that a [`State`] holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Body<K> {
    /// What is being proven.
    pub question: Terms,
    /// The ε, δ and method of the whole job.
    pub settings: Settings,
    /// Which problems have been used.
    pub ledger: Ledger,
    /// The job's own part, with its climb.
    pub kept: K,
}

/// A climb that can go on under the same δ: its question, its tests, its latest problems, and which it has used.
#[derive(Clone, Debug)]
pub struct State<K> {
    /// The name that errors give it.
    pub(crate) file: String,
    pub(crate) body: Body<K>,
}

impl<K: Kept> State<K> {
    const FORMAT: Format = Format { name: K::NAME, version: VERSION };

    /// Reads a state of this version or an earlier one. One that is damaged, or of a later version, is refused.
    pub fn read(source: Source) -> Result<Self, Error> {
        let file = source.name().to_owned();
        let body = Self::FORMAT.open_since(1, source, |version, body| match version {
            1 => serde_json::from_str(body).map(K::upgrade).map(|mut body| {
                body.question.insert(UNHINTED.to_owned(), true.into());
                body
            }),
            _ => serde_json::from_str(body),
        })?;
        Ok(Self { file, body })
    }

    /// How to read the files that go with it, so that it knows their text again.
    pub fn guessing(state: Option<&Self>) -> Guessing {
        match state.map(|it| &it.body.question) {
            Some(terms) if terms.contains_key(UNHINTED) => Guessing::Unhinted,
            Some(terms) if !terms.contains_key(WESTERN_SIGNS) => Guessing::WesternLetters,
            _ => Guessing::Western,
        }
    }

    /// The text to store.
    pub fn to_text(&self) -> String {
        Self::FORMAT.seal(&self.body)
    }
}
