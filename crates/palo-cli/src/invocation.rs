//! How this command was started, for those that must name it again.

use std::{ffi::OsString, io, sync::OnceLock};

use clap::{Arg, CommandFactory, Parser};
use palo_files::printable;
use palo_tune::palo_run::template::quoted;

use crate::Cli;

/// The options that limit the work. A new budget replaces all of them, or an old one would still bind.
const BUDGETS: [&str; 3] = ["runs", "total-runs", "time"];

static STARTED: OnceLock<(Vec<String>, Option<Vec<String>>)> = OnceLock::new();

pub fn note(arguments: &[OsString], launcher: Option<Vec<String>>) {
    STARTED.get_or_init(|| (arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect(), launcher));
}

/// The program's name, as it was typed.
pub fn program() -> String {
    STARTED.get().and_then(|(words, _)| words.first().cloned()).unwrap_or_else(|| "palo".to_owned())
}

/// The words that start another `palo` like this one.
pub fn launcher() -> io::Result<Vec<String>> {
    let given = STARTED.get().and_then(|(_, launcher)| launcher.clone());
    given.map_or_else(|| Ok(vec![std::env::current_exe()?.display().to_string()]), Ok)
}

/// This command for a shell, with the `new` options in place of any that they replace.
///
/// There is none if it would show what the user has kept from the output, or would not work when pasted.
pub fn repeated_with(new: &[String]) -> Option<String> {
    rewritten(&STARTED.get()?.0, new)
}

fn rewritten(words: &[String], new: &[String]) -> Option<String> {
    let is_new = |name: &str| new.iter().any(|word| word.strip_prefix("--") == Some(name));
    let is_replaced = |name: &str| is_new(name) || BUDGETS.contains(&name) && BUDGETS.into_iter().any(is_new);
    let (mut root, mut line) = (Cli::command(), vec![words.first()?.clone()]);
    root.build();
    let (mut command, mut rest) = (&root, &words[1..]);
    while let Some(word) = rest.first().filter(|word| *word != "--") {
        let option = option_of(command, word);
        let (taken, after) = rest.split_at_checked(option.map_or(1, |(_, length)| length))?;
        match option.and_then(|(option, _)| option.get_long()) {
            Some("command-name") => return None,
            Some("env") if !is_only_a_placeholder(taken.last()?) => return None,
            Some(name) if is_replaced(name) => {}
            _ if taken.iter().any(|word| is_read_once(word)) => return None,
            _ => line.extend_from_slice(taken),
        }
        (command, rest) = (command.find_subcommand(word).unwrap_or(command), after);
    }
    line.extend(new.iter().chain(rest).cloned());
    let text = quoted(&line);
    let is_faithful = text == printable(&text) && !text.contains(char::REPLACEMENT_CHARACTER);
    (is_faithful && Cli::try_parse_from(&line).is_ok()).then_some(text)
}

/// The option that `word` begins, and how many words it takes with its values.
fn option_of<'a>(command: &'a clap::Command, word: &str) -> Option<(&'a Arg, usize)> {
    let (option, has_value) = match word.strip_prefix("--") {
        Some(long) => {
            let name = long.split('=').next()?;
            let is_named =
                |it: &&Arg| it.get_long() == Some(name) || it.get_all_aliases().is_some_and(|all| all.contains(&name));
            (command.get_arguments().find(is_named)?, long.contains('='))
        }
        None => {
            let letter = word.strip_prefix('-')?.chars().next()?;
            (command.get_arguments().find(|it| it.get_short() == Some(letter))?, word.len() > 2)
        }
    };
    Some((option, 1 + option.get_num_args()?.min_values().saturating_sub(usize::from(has_value))))
}

/// Whether an `--env` is like `THREADS={threads}`. Any other value may be a secret.
fn is_only_a_placeholder(variable: &str) -> bool {
    let value = variable.trim_start_matches("--env=").split_once('=').map_or("", |(_, value)| value);
    let name = value.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    name.is_some_and(|name| name.chars().all(|letter| letter.is_alphanumeric() || "_-.".contains(letter)))
}

/// Whether an argument names a pipe, which the command has used up.
fn is_read_once(word: &str) -> bool {
    let value = word.strip_prefix("--").and_then(|long| long.split_once('=')).map_or(word, |(_, value)| value);
    value == "-" || ["/dev/stdin", "/dev/fd/", "/proc/self/fd/"].iter().any(|start| value.starts_with(start))
}

#[cfg(test)]
mod tests {
    fn rewritten(line: &str) -> Option<String> {
        super::rewritten(&shlex::split(line).unwrap(), &["--runs".into(), "9".into()])
    }

    #[test]
    fn a_new_budget_replaces_the_old_in_any_spelling_and_nothing_else() {
        for old in ["-r 5", "-r5", "--runs=5", "--max-runs 5", "--total-runs 50", ""] {
            assert_eq!(rewritten(&format!("palo compare {old} 'a b' c")).unwrap(), "palo compare 'a b' c --runs 9");
        }
        assert_eq!(
            rewritten("palo tune --flag --time --time 5 --env N={n} -- p --runs 1").unwrap(),
            "palo tune --flag --time --env 'N={n}' --runs 9 -- p --runs 1"
        );
    }

    #[test]
    fn a_command_is_not_repeated_if_it_has_a_secret_or_could_not_be_pasted() {
        for line in [
            "palo tune --env KEY=secret -- p",
            "palo tune --env=KEY=secret={n} -- p",
            "palo compare -n old -n new a b",
            "palo compare --instances - a b",
            "palo compare 'a\nb' c",
        ] {
            assert_eq!(rewritten(line), None, "{line}");
        }
    }
}
