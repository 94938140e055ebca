//! A Python file's definitions and imports, read by indentation. Nothing is run, and a file need not be valid.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A function, a method, the rest of a class, or with no name the rest of the file.
#[derive(Clone, Debug, Default)]
pub(super) struct Definition {
    pub name: String,
    /// The class that it is in, if any.
    pub class: String,
    /// The hash of its name and text.
    pub fingerprint: u64,
    /// Its statements, without the definitions that it holds as a class or a file.
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Outline {
    pub definitions: Vec<Definition>,
    /// What may be modules, with the leading dots of a relative import.
    pub imports: Vec<String>,
}

/// A definition whose end has not been reached.
struct Open {
    indent: usize,
    place: usize,
    is_class: bool,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let mut outline = Self { definitions: vec![Definition::default()], imports: Vec::new() };
        let (mut open, mut decorators) = (Vec::<Open>::new(), Vec::new());
        for statement in statements(text.trim_start_matches('\u{feff}')) {
            let code = statement.trim_start();
            if code.is_empty() || code.starts_with('#') {
                continue;
            }
            let indent = statement.len() - code.len();
            open.truncate(open.partition_point(|outer| outer.indent < indent));
            if code.starts_with('@') {
                decorators.push(code);
                continue;
            }
            let mut words = identifiers(code.strip_prefix("async ").unwrap_or(code));
            match words.next() {
                Some(word @ ("def" | "class")) if open.last().is_none_or(|outer| outer.is_class) => {
                    let class = open.last().map(|outer| outline.definitions[outer.place].name.clone());
                    open.push(Open { indent, place: outline.definitions.len(), is_class: word == "class" });
                    let (name, class) = (words.next().unwrap_or_default().to_owned(), class.unwrap_or_default());
                    let fingerprint = xxh3_64(class.as_bytes());
                    outline.definitions.push(Definition { name, class, fingerprint, text: String::new() });
                }
                Some("import" | "from") => outline.imports.extend(imported(code)),
                _ => {}
            }
            let definition = &mut outline.definitions[open.last().map_or(0, |outer| outer.place)];
            decorators.drain(..).chain([code]).for_each(|code| definition.add(code));
        }
        outline
    }
}

impl Definition {
    fn add(&mut self, code: &str) {
        for line in code.lines() {
            self.fingerprint = xxh3_64_with_seed(line.trim_end().as_bytes(), self.fingerprint);
        }
        self.text.extend([code, "\n"]);
    }

    /// The hash of each identifier in it, those in strings and comments too.
    pub fn mentions(&self) -> impl Iterator<Item = u64> {
        identifiers(&self.text).map(|name| xxh3_64(name.as_bytes()))
    }
}

fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric() && letter != '_')
        .filter(|name| !name.is_empty())
}

/// Logical lines: a line break within brackets or a string ends none.
fn statements(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0);
        while let Some(&byte) = bytes.get(at) {
            at += match byte {
                b'\n' if depth <= 0 => break,
                b'#' => bytes[at..].iter().position(|&byte| byte == b'\n').unwrap_or(bytes.len() - at),
                b'"' | b'\'' => string_length(&bytes[at..]),
                b'\\' => 2 + usize::from(bytes.get(at + 1) == Some(&b'\r')),
                _ => {
                    depth +=
                        i32::from(matches!(byte, b'(' | b'[' | b'{')) - i32::from(matches!(byte, b')' | b']' | b'}'));
                    1
                }
            };
        }
        let statement = (!text.is_empty()).then_some(&text[..at.min(text.len())]);
        text = text.get(at + 1..).unwrap_or_default();
        statement
    })
}

/// The length of the string literal that `bytes` begin with. One in single quotes ends with its line at the latest.
fn string_length(bytes: &[u8]) -> usize {
    let quote = &bytes[..if bytes.starts_with(&[bytes[0]; 3]) { 3 } else { 1 }];
    let mut at = quote.len();
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' => at += 2,
            b'\n' if quote.len() == 1 => break,
            _ if byte == quote[0] && bytes[at..].starts_with(quote) => return at + quote.len(),
            _ => at += 1,
        }
    }
    at
}

/// `from a import b` may import the module `a.b`, so it gives that, and whoever resolves it falls back on `a`.
fn imported(statement: &str) -> Vec<String> {
    let code: Vec<&str> = statement.lines().filter_map(|line| line.split('#').next()).collect();
    let code = code.join(" ").replace(['(', ')', '\\'], " ");
    let Some((from, names)) = code.split_once("import ") else { return Vec::new() };
    let from = from.strip_prefix("from").unwrap_or_default().trim();
    let joint = if from.is_empty() || from.ends_with('.') { "" } else { "." };
    names.split(',').filter_map(|name| Some(format!("{from}{joint}{}", name.split_whitespace().next()?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "import os, a.b as c\nfrom . import (d,  # why, not\n  e)\n\n@mark(1,\n2)\nasync def f(x):\n    \
        '''\ndef quoted(): pass\n'''\n    def inner(): from ..g import h\nclass K:\n    size = 3\n    def m(self):\n        \
        return 'é'\n";

    /// The names of the definitions that an edit changes.
    fn changed(old: &str, new: &str) -> Vec<String> {
        let pairs = Outline::of(TEXT).definitions.into_iter().zip(Outline::of(&TEXT.replace(old, new)).definitions);
        pairs
            .filter(|(a, b)| a.fingerprint != b.fingerprint)
            .map(|(it, _)| format!("{}.{}", it.class, it.name))
            .collect()
    }

    #[test]
    fn an_edit_changes_only_the_definition_that_holds_it() {
        assert_eq!(Outline::of(TEXT).imports, ["os", "a.b", ".d", ".e"]);
        for (old, name) in [("2)", ".f"), ("quoted", ".f"), ("inner", ".f"), ("size", ".K"), ("é", "K.m"), ("os", ".")]
        {
            assert_eq!(changed(old, &format!("x{old}")), [name], "{old}");
        }
        assert!(changed("\n", "\r\n").is_empty());
    }

    #[test]
    fn a_file_that_is_cut_anywhere_is_read() {
        let text = format!("{TEXT}x = \\é '\\é");
        for (end, _) in text.char_indices() {
            assert!(Outline::of(&text[..end]).definitions.len() <= 4);
        }
    }
}
