//! The forms in which every command gives its verdict: plain lines, JSON, Markdown and a page.

use std::path::{Path, PathBuf};

use maud::Markup;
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
}

impl ExportArgs {
    /// [`outputs::check`] on a command's own outputs and on these.
    pub fn check(&self, inputs: &[&Path], outputs: &[(&str, Option<&Path>)]) -> Result<(), Failure> {
        let exports = [("--report", self.report.as_deref()), ("--export-markdown", self.export_markdown.as_deref())];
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
        let exports = [
            page.map(|path| (path, report::page(command, summary, sections()).into_string().into_bytes())),
            markdown.map(|path| (path, summary.markdown().into_bytes())),
        ];
        outputs::replace(files.into_iter().chain(exports).flatten())?;
        summary.wrote("the report", page);
        summary.wrote("the verdict", markdown);
        summary.notes.iter().for_each(|note| to_stderr(format_args!("note: {note}")));
        Ok(())
    }

    pub fn print(&self, summary: &Summary, json: &impl Serialize) -> Result<(), Failure> {
        if self.json { outputs::print_json(json) } else { outputs::print(&summary.text()) }
    }
}
