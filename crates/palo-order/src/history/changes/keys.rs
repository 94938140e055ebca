//! What a test can be recognised by: its name, its function, its file and its words. Each is a hash.
//!
//! A node id such as `tests/test_a.py::TestB::test_c[1]` and its JUnit name have the same keys, but for the name itself.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub(super) type Key = u64;

/// These say nothing of what is tested.
const EMPTY_WORDS: [&str; 5] = ["test", "tests", "py", "init", "src"];

/// The keys of one test.
#[derive(Clone, Debug)]
pub(in crate::history) struct Keys {
    pub(super) name: Key,
    /// The same for all of a function's parameters.
    pub(super) function: Key,
    /// The same for all of a class, or of a file's tests outside any.
    pub(super) class: Key,
    pub(super) others: Vec<Key>,
}

impl Keys {
    pub fn of(test: &str) -> Self {
        let address = test.split('[').next().unwrap_or(test);
        let (owner, name) = address.rsplit_once("::").unwrap_or(("", address));
        let mut others: Vec<Key> = words(test).collect();
        // A dotted name does not say where its file ends, so each beginning of it is taken for one.
        let mut class = 0;
        for part in parts(if owner.is_empty() { address } else { owner }) {
            class = within(class, part);
            others.extend([class, within(class, name)]);
        }
        others.sort_unstable();
        others.dedup();
        let class = if owner.is_empty() { xxh3_64(address.as_bytes()) } else { class };
        Self { name: xxh3_64(test.as_bytes()), function: within(class, name), class, others }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Key> {
        self.others.iter().copied().chain([self.name])
    }
}

pub(super) fn file(path: &str) -> Key {
    parts(path).fold(0, within)
}

/// The key of a class or a function in a file or a class.
pub(super) fn within(outer: Key, name: &str) -> Key {
    xxh3_64_with_seed(name.as_bytes(), outer)
}

fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '\\', '.', ':']).filter(|part| !part.is_empty() && *part != "py")
}

/// The words of `snake_case` and `CamelCase`, in lower case and without a plural's `s`.
pub(super) fn words(text: &str) -> impl Iterator<Item = Key> {
    let is_one_word =
        |a: &u8, b: &u8| is_letter(*a) && is_letter(*b) && !(a.is_ascii_lowercase() && b.is_ascii_uppercase());
    let is_telling =
        |word: &&[u8]| word.len() > 1 && !EMPTY_WORDS.iter().any(|it| word.eq_ignore_ascii_case(it.as_bytes()));
    text.as_bytes().chunk_by(is_one_word).filter(is_telling).map(|word| {
        let (word, mut lower) = (word.strip_suffix(b"s").unwrap_or(word), [0; 16]);
        lower.iter_mut().zip(word).for_each(|(to, from)| *to = from.to_ascii_lowercase());
        xxh3_64_with_seed(&lower, 1)
    })
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || !byte.is_ascii()
}
