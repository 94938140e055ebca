//! What to do after a verdict, with a command to paste.

use std::path::Path;

use palo_tune::palo_run::template::quoted;

use super::Fact;
use crate::invocation;

#[derive(Clone)]
pub struct Next {
    pub advice: String,
    pub command: Option<NextCommand>,
}

#[derive(Clone)]
pub enum NextCommand {
    /// The command that was run, with other values for these options. A flag's value is empty.
    Again(Vec<(&'static str, String)>),
    /// A line for a shell. It holds nothing of the user's but paths.
    Line(String),
}

impl Next {
    /// For advice that no command carries out.
    pub fn advice(advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), command: None }
    }

    pub fn nothing() -> Self {
        Self::advice("nothing more is needed")
    }

    pub fn again(advice: impl Into<String>, options: impl IntoIterator<Item = (&'static str, String)>) -> Self {
        Self { advice: advice.into(), command: Some(NextCommand::Again(options.into_iter().collect())) }
    }

    /// Another command of ours. `words` follow the program's name.
    pub fn palo(advice: impl Into<String>, words: &[&str]) -> Self {
        let words = words.iter().map(|&word| word.to_owned());
        Self::line(advice, quoted(&std::iter::once(invocation::program()).chain(words).collect::<Vec<_>>()))
    }

    pub fn line(advice: impl Into<String>, line: String) -> Self {
        Self { advice: advice.into(), command: Some(NextCommand::Line(line)) }
    }

    /// The advice, and the command if there is one. Only a terminal gets the user's own arguments back.
    pub(super) fn facts(&self) -> (Fact, Option<Fact>) {
        let command = self.command.as_ref().map(|command| match command {
            NextCommand::Line(line) => Fact::quoted("", line),
            NextCommand::Again(options) => {
                let with =
                    if options.is_empty() { String::new() } else { format!(" with {}", quoted(&spelt(options))) };
                let private_text = invocation::repeated_with(&spelt(options));
                Fact { private_text, ..Fact::quoted("", format_args!("the same command{with}")) }
            }
        });
        (Fact::said("next", format_args!("{}{}", self.advice, if command.is_some() { ":" } else { "" })), command)
    }
}

fn spelt(options: &[(&str, String)]) -> Vec<String> {
    let words = options.iter().flat_map(|(option, value)| [(*option).to_owned(), value.clone()]);
    words.filter(|word| !word.is_empty()).collect()
}

/// A path as an argument, which must not look like an option.
pub fn argument(path: &Path) -> String {
    let text = path.display().to_string();
    if text.starts_with('-') && text != "-" { format!("./{text}") } else { text }
}

/// A name such as `order.txt` or `order-2.txt` that no file has, so that a suggested command replaces nothing.
pub fn unused_name(stem: &str, ending: &str) -> String {
    let numbered = (2..).map(|number| format!("{stem}-{number}{ending}"));
    let is_unused = |name: &String| Path::new(name.trim_end_matches('/')).symlink_metadata().is_err();
    std::iter::once(format!("{stem}{ending}")).chain(numbered).find(is_unused).expect("the numbers do not end")
}
