//! Writing the files of a program back: each apart, or joined into one.

use std::path::{Path, PathBuf};

use palo_files::Error;
use palo_logic::{Span, SyntaxError};

use super::{Edits, File, Load, Program, Text, imports::tidy};

impl Program {
    /// Where each of its files goes in a folder, so that they load each other as they did.
    pub fn file_names(&self) -> Vec<PathBuf> {
        let whole = |file: &File| tidy(&std::path::absolute(file.name.trim_end_matches(".gz")).unwrap_or_default());
        let paths: Vec<_> = self.text.files.iter().filter(|file| !file.is_fixed).map(whole).collect();
        let mut folders = paths.first().into_iter().flat_map(|path| path.ancestors().skip(1));
        let top = folders.find(|folder| paths.iter().all(|path| path.starts_with(folder))).unwrap_or(Path::new(""));
        paths.iter().map(|path| path.strip_prefix(top).unwrap_or(path).to_owned()).collect()
    }

    /// Whether the files that were named can be written as one.
    pub fn check_joinable(&self) -> Result<(), Error> {
        self.text.check_joinable(&Edits::default())
    }
}

impl Text {
    /// The bytes of each of the [`Program::file_names`], with the edits made.
    pub fn apart(&self, edits: &Edits) -> Vec<Vec<u8>> {
        let bytes = |(number, file): (u32, &File)| {
            let text = self.edited(number, edits, Vec::new());
            if text.is_ascii() { text.into_bytes() } else { file.encoding.encode(&text) }
        };
        (0..).zip(&self.files).filter(|(_, file)| !file.is_fixed).map(bytes).collect()
    }

    /// The files as one text, with the edits made. Each stands where it was loaded, under that directive as a comment.
    pub fn joined(&self, edits: &Edits) -> String {
        let (is_joined, mut all) = (self.to_join(edits), String::new());
        for &root in &self.roots {
            self.files[root as usize].end_line(&mut all);
            all += &self.with_loaded(root, edits, &is_joined);
        }
        all
    }

    fn with_loaded(&self, number: u32, edits: &Edits, is_joined: &[bool]) -> String {
        let file = &self.files[number as usize];
        let splice = |load: &Load| {
            let range = file.with_comments_beside(load.span);
            let mut text: String = file.text[range.clone()].split_inclusive(['\n', '\r']).map(comment).collect();
            for (loaded, _) in load.files.iter().filter(|(_, is_first)| *is_first) {
                file.end_line(&mut text);
                text += &self.with_loaded(*loaded, edits, is_joined);
            }
            if !file.ends_line(range.end) {
                file.end_line(&mut text);
            }
            (range, text)
        };
        self.edited(number, edits, file.loads.iter().filter(|load| load.has_any(is_joined)).map(splice).collect())
    }

    /// The named files, if the others can go on being loaded as they are, and otherwise all.
    fn to_join(&self, edits: &Edits) -> Vec<bool> {
        let named: Vec<_> = self.files.iter().map(|file| file.is_named).collect();
        let is_named = |file: u32| named[file as usize];
        let is_closed = |file: &File| {
            file.loads
                .iter()
                .filter(|it| it.has_any(&named))
                .all(|it| file.is_named && it.files.iter().all(|it| is_named(it.0)))
        };
        let mut edited = edits.goals.keys().chain(edits.clauses.keys()).map(|&clause| self.layouts[clause].spot.file);
        if edited.all(is_named) && self.files.iter().all(is_closed) {
            named
        } else {
            self.files.iter().map(|it| !it.is_fixed).collect()
        }
    }

    pub fn check_joinable(&self, edits: &Edits) -> Result<(), Error> {
        let is_joined = self.to_join(edits);
        for (number, file) in (0..).zip(&self.files).filter(|(number, _)| is_joined[*number as usize]) {
            let is_script = file.text.starts_with("#!") && self.roots[0] != number;
            let is_mixed =
                |load: &&Load| !load.is_alone || load.files.iter().any(|(file, _)| !is_joined[*file as usize]);
            let mixed = file.loads.iter().filter(|load| load.has_any(&is_joined)).find(is_mixed);
            let obstacle = (file.obstacle.filter(|_| self.roots != [number]))
                .or(is_script.then_some((Span::default(), "#!")))
                .or(mixed.map(|load| (load.span, "a directive that does more than load the program's files")));
            if let Some((span, what)) = obstacle {
                let cause =
                    format!("a file with {what} cannot be joined to others; give a folder, as in --output new/");
                return Err(SyntaxError::at(&file.text, span, cause).in_file(&file.name));
            }
        }
        Ok(())
    }
}

impl Load {
    fn has_any(&self, files: &[bool]) -> bool {
        self.files.iter().any(|(file, _)| files[*file as usize])
    }
}

impl File {
    fn end_line(&self, text: &mut String) {
        if !text.is_empty() && !text.ends_with(['\n', '\r']) {
            *text += self.line_end();
        }
    }
}

fn comment(line: &str) -> String {
    if line == "\n" { line.to_owned() } else { format!("% {line}") }
}
