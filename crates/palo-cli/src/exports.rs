//! The forms in which every command gives its verdict: plain lines, JSON, Markdown and a page.

use std::{
    path::{Path, PathBuf},
    sync::{Mutex, OnceLock},
};

use maud::Markup;
use palo_files::printable;
use serde::Serialize;

use crate::{
    failure::{Failure, to_stderr},
    outputs::{self, Output},
    report,
    summary::Summary,
};

#[derive(clap::Args)]
pub struct ExportArgs {
    /// Print one JSON object
    #[arg(long, help_heading = "Output")]
    pub json: bool,
    /// Write a self-contained page with the verdict, its evidence and what it assumes
    #[arg(long, value_name = "FILE.html", help_heading = "Output")]
    pub report: Option<PathBuf>,
    /// Write the verdict as Markdown, for a pull request
    #[arg(long, value_name = "FILE.md", help_heading = "Output")]
    export_markdown: Option<PathBuf>,
    #[arg(skip)]
    checked: OnceLock<CheckedPaths>,
    /// The outputs that could not be written.
    #[arg(skip)]
    unwritten: Mutex<Vec<PathBuf>>,
    #[arg(skip)]
    is_interrupted: OnceLock<()>,
}

struct CheckedPaths {
    /// The names of the inputs, without their folders.
    inputs: Vec<String>,
    /// The files that outputs will replace, each with its option.
    replaced: Vec<(String, PathBuf)>,
}

impl ExportArgs {
    /// [`outputs::check`] on a command's own outputs and on these.
    pub fn check(&self, inputs: &[&Path], outputs: &[(&str, Option<&Path>)]) -> Result<(), Failure> {
        let exports = [("--report", self.report.as_deref()), ("--export-markdown", self.export_markdown.as_deref())];
        let all = [outputs, &exports].concat();
        let name = |path: &&Path| Some(path.file_name()?.to_string_lossy().into_owned()).filter(|name| name != "-");
        let replaced = |&(option, path): &(&str, Option<&Path>)| {
            let path =
                path.filter(|path| path.is_file() && !outputs::is_printed_to(path) && !outputs::is_read_back(option))?;
            Some((option.to_owned(), path.to_owned()))
        };
        self.checked.get_or_init(|| CheckedPaths {
            inputs: inputs.iter().filter_map(name).collect(),
            replaced: all.iter().filter_map(replaced).collect(),
        });
        outputs::check(inputs, &all)
    }

    /// After [`check`](Self::check), refuses outputs that would replace what an input names: a file, or one in a folder.
    pub fn spare(&self, named: impl FnOnce() -> Vec<PathBuf>) -> Result<(), Failure> {
        let replaced = &self.checked.get().expect("the outputs have been checked").replaced;
        for named in if replaced.is_empty() { Vec::new() } else { named() } {
            if let Some((option, path)) = replaced.iter().find(|(_, path)| outputs::is_part_of(path, &named)) {
                return Err(outputs::refusal(
                    option,
                    format_args!("{}, which an input or a command names", path.display()),
                ));
            }
        }
        Ok(())
    }

    /// After Ctrl-C, leaves every file as it is. The verdict is still printed.
    pub fn write_nothing(&self) {
        self.is_interrupted.get_or_init(|| ());
    }

    /// Writes files, a state first. One that fails stops nothing, and makes [`finish`](Self::finish) fail.
    pub fn save<'a>(&self, files: impl IntoIterator<Item = Option<Output<'a>>>) {
        let mut files: Vec<Output> = files.into_iter().flatten().collect();
        files.sort_by_key(|file| !file.is_state);
        for file in files {
            if self.is_interrupted.get().is_some() || file.write().map_err(Failure::report).is_err() {
                self.unwritten.lock().expect("no holder panics").push(file.path.to_owned());
            }
        }
    }

    /// Writes a command's own files and then these, and prints the verdict whatever became of them. `sections` follow the
    /// verdict in a page.
    pub fn finish<'a>(
        &self,
        command: &str,
        files: impl IntoIterator<Item = Option<Output<'a>>>,
        summary: Summary,
        sections: impl FnOnce() -> Markup,
        json: &impl Serialize,
    ) -> Result<(), Failure> {
        self.finish_with(command, files, summary, sections, |summary| {
            if self.json { outputs::print_json(json) } else { summary.print() }
        })
    }

    /// The same, for a command with its own way to `print`.
    pub fn finish_with<'a>(
        &self,
        command: &str,
        files: impl IntoIterator<Item = Option<Output<'a>>>,
        mut summary: Summary,
        sections: impl FnOnce() -> Markup,
        print: impl FnOnce(&Summary) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        self.save(files);
        let title = self.title(command);
        self.save([
            outputs::file(&self.report, || report::page(&title, &summary, sections()).into_string()),
            outputs::file(&self.export_markdown, || summary.markdown(&title)),
        ]);
        summary.wrote("the report", self.report.as_deref());
        summary.wrote("the verdict", self.export_markdown.as_deref());
        let unwritten = self.unwritten.lock().expect("no holder panics");
        summary.did_not_write(&unwritten);
        summary.notes.iter().chain(&summary.private_notes).for_each(|note| to_stderr(format_args!("note: {note}")));
        match print(&summary) {
            Ok(()) if self.is_interrupted.get().is_some() => {
                to_stderr("interrupted: that is what was known by then, and no file was changed");
                Err(Failure::Interrupted)
            }
            Ok(()) | Err(Failure::ClosedPipe) if !unwritten.is_empty() => Err(Failure::Unwritten),
            printed => printed,
        }
    }

    /// The command and its first inputs. Its other arguments could hold a secret.
    fn title(&self, command: &str) -> String {
        const SHOWN: usize = 3;
        let inputs = self.checked.get().map_or(&[][..], |checked| &checked.inputs);
        let shown = inputs.iter().take(SHOWN).map(|name| format!(" {}", printable(name))).collect::<String>();
        format!("palo {command}{shown}{}", if inputs.len() > SHOWN { " …" } else { "" })
    }
}
