//! The forms in which every command gives its verdict: plain lines, JSON, Markdown and a page.

use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
};

use maud::Markup;
use palo_files::printable;
use serde::Serialize;

use crate::{
    failure::{Failure, to_stderr},
    outputs, report,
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
    /// The names of the inputs, without their folders.
    #[arg(skip)]
    inputs: OnceLock<Vec<String>>,
}

impl ExportArgs {
    /// [`outputs::check`] on a command's own outputs and on these.
    pub fn check(&self, inputs: &[&Path], outputs: &[(&str, Option<&Path>)]) -> Result<(), Failure> {
        let exports = [("--report", self.report.as_deref()), ("--export-markdown", self.export_markdown.as_deref())];
        let name = |path: &&Path| Some(path.file_name()?.to_string_lossy().into_owned()).filter(|name| name != "-");
        self.inputs.get_or_init(|| inputs.iter().filter_map(name).collect());
        outputs::check(inputs, &[outputs, &exports].concat())
    }

    /// Replaces a command's own files together with these, and prints the notes. `sections` follow the verdict in a page.
    pub fn write<'a>(
        &'a self,
        command: &str,
        files: impl IntoIterator<Item = Option<(&'a Path, Vec<u8>)>>,
        summary: &mut Summary,
        sections: impl FnOnce() -> Markup,
    ) -> Result<(), Failure> {
        let (page, markdown) = (self.report.as_deref(), self.export_markdown.as_deref());
        let title = self.title(command);
        let exports = [
            page.map(|path| (path, report::page(&title, summary, sections()).into_string().into_bytes())),
            markdown.map(|path| (path, summary.markdown(&title).into_bytes())),
        ];
        outputs::replace(files.into_iter().chain(exports).flatten())?;
        summary.wrote("the report", page);
        summary.wrote("the verdict", markdown);
        summary.notes.iter().chain(&summary.private_notes).for_each(|note| to_stderr(format_args!("note: {note}")));
        Ok(())
    }

    /// The command and its first inputs. Its other arguments could hold a secret.
    fn title(&self, command: &str) -> String {
        const SHOWN: usize = 3;
        let inputs = self.inputs.get().map_or(&[][..], Vec::as_slice);
        let shown = inputs.iter().take(SHOWN).map(|name| format!(" {}", printable(name))).collect::<String>();
        format!("palo {command}{shown}{}", if inputs.len() > SHOWN { " …" } else { "" })
    }

    pub fn print(&self, summary: &Summary, json: &impl Serialize) -> Result<(), Failure> {
        if self.json { outputs::print_json(json) } else { outputs::print(&summary.text()) }
    }
}
