//! The files that a command line names, which no output may replace.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use palo_tune::{ManyCommands, Session, Target};

/// What stands between a file's name and the rest of a word, as in `--in=a,b`, `@args` or `$(cat x)`.
const SEPARATORS: &[char] = &['=', ',', ':', ';', '@', '<', '>', '|', '&', '(', ')', '`', ' ', '\t', '\n'];

/// Those of the tuned command, its build, its check, its variables and its instances.
pub fn of_tuning(Session { target, space, .. }: &Session, test_instances: &[String]) -> Vec<PathBuf> {
    of_filled_target(target, &[&target.instances, test_instances].concat(), space.choices().collect())
}

/// The same for a command that has no parameters.
pub fn of_target(target: &Target) -> Vec<PathBuf> {
    of_filled_target(target, &target.instances, Vec::new())
}

/// Those of a script for the shell.
pub fn of_script(script: &str) -> Vec<PathBuf> {
    CommandLines { texts: vec![script], folder: None, instances: &[], choices: Vec::new() }.files()
}

fn of_filled_target(target: &Target, instances: &[String], choices: Vec<(&str, Vec<String>)>) -> Vec<PathBuf> {
    let scripts = target.build.iter().chain(&target.check).chain(target.environment.iter().map(|(_, value)| value));
    let texts = target.command.iter().chain(scripts).map(String::as_str).collect();
    CommandLines { texts, folder: target.folder.as_deref(), instances, choices }.files()
}

/// Those of the compared commands, their scripts and their instances.
pub fn of_comparison(ManyCommands { commands, harness, .. }: &ManyCommands) -> Vec<PathBuf> {
    let own = commands.iter().flat_map(|compared| compared.prepare.iter().chain([&compared.command]));
    let texts = own.chain(&harness.shell).chain(&harness.setup).chain(&harness.cleanup).map(String::as_str).collect();
    CommandLines { texts, folder: None, instances: &harness.instances, choices: Vec::new() }.files()
}

/// Commands, scripts and their arguments, as the user typed them.
struct CommandLines<'a> {
    texts: Vec<&'a str>,
    /// Where they run, if not here.
    folder: Option<&'a Path>,
    instances: &'a [String],
    /// Each parameter's name and its choices.
    choices: Vec<(&'a str, Vec<String>)>,
}

impl CommandLines<'_> {
    /// The files that they may name, and the folders whose files they may read.
    fn files(&self) -> Vec<PathBuf> {
        let folder = self.folder.unwrap_or(Path::new(""));
        let values = self.choices.iter().flat_map(|(_, choices)| choices).chain(self.instances).map(String::as_str);
        let typed: Vec<String> = self.texts.iter().copied().chain(values).flat_map(words).collect();
        let entered = typed.windows(2).filter(|pair| matches!(&*pair[0], "cd" | "pushd" | "-C")).map(|pair| &pair[1]);
        let folders: BTreeSet<PathBuf> = entered.map(|inner| folder.join(inner)).chain([folder.into()]).collect();
        let names: BTreeSet<String> = typed.iter().flat_map(|word| self.filled(word)).collect();

        let mut files: Vec<PathBuf> = folders.iter().flat_map(|it| names.iter().map(|name| it.join(name))).collect();
        let patterns = files.iter().filter_map(|file| file.to_str()).filter(|name| name.contains(['*', '?', '[']));
        let matches: Vec<PathBuf> =
            patterns.filter_map(|it| glob::glob(&it.replace("**", "*")).ok()).flatten().flatten().collect();
        let programs = self.texts.iter().filter_map(|text| text.split_whitespace().next());
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        files.extend(programs.flat_map(|name| std::env::split_paths(&search_path).map(move |it| it.join(name))));
        files.extend(matches);
        // A folder that a command only works in holds its outputs too.
        files.retain(|file| file.is_file() || file.is_dir() && !folders.contains(file));
        files.extend(self.instances.iter().map(|instance| folder.join(instance)).filter(|instance| instance.is_dir()));
        files
    }

    /// All that a word becomes once its placeholders are filled, up to a limit.
    fn filled(&self, word: &str) -> Vec<String> {
        const MOST: usize = 100_000;
        let mut words = vec![word.to_owned()];
        let choices = self.choices.iter().map(|(name, choices)| (*name, choices.as_slice()));
        for (name, values) in choices.chain([("instance", self.instances)]).filter(|_| word.contains('{')) {
            let placeholder = &format!("{{{name}}}");
            if word.contains(placeholder) && !values.is_empty() {
                let each = words.iter().flat_map(|word| values.iter().map(move |it| word.replace(placeholder, it)));
                words = each.take(MOST).collect();
            }
        }
        // What is left stands for a number, such as a range's value. Alone, it would match too much.
        let pattern = |word: &String| {
            let (before, rest) = word.split_once('{')?;
            let (name, after) = rest.split_once('}')?;
            let is_name =
                !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || "_-.".contains(letter));
            (is_name && before.len() + after.len() > 0).then(|| format!("{before}[0-9-]*{after}"))
        };
        words.into_iter().flat_map(|word| std::iter::successors(Some(word), pattern)).collect()
    }
}

/// The text whole, as a shell would split it, and cut at each separator, with `~` and variables expanded.
fn words(text: &str) -> Vec<String> {
    let mut words = vec![text.to_owned()];
    words.extend(shlex::split(text).into_iter().flatten().filter(|word| word != text));
    words.extend(
        text.replace(['\'', '"'], "")
            .split(SEPARATORS)
            .filter(|word| !word.is_empty() && *word != text)
            .map(str::to_owned),
    );
    // As in `--input=my file` and `-finput`.
    let values = words.iter().filter_map(|word| match word.split_once('=') {
        Some((_, value)) => Some(value),
        None => word.strip_prefix('-').filter(|rest| !rest.starts_with('-'))?.get(1..),
    });
    let values: Vec<String> = values.map(str::to_owned).collect();
    let home = || std::env::var("HOME").ok();
    let expanded =
        |word| shellexpand::full_with_context_no_errors(&word, home, |it| std::env::var(it).ok()).into_owned();
    words.into_iter().chain(values).map(expanded).collect()
}
