//! `--output` as a folder, which gets each file of the program.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use palo_prolog::Program;

use crate::{exports::ExportArgs, failure::Failure, outputs::Output};

pub struct Folder {
    pub files: Vec<PathBuf>,
}

impl Folder {
    pub fn is_meant(output: &Path) -> bool {
        output.is_dir() || output.to_string_lossy().ends_with('/')
    }

    /// Refuses a folder in which a file cannot be written, or would replace an input or one of the `others`.
    pub fn check(
        path: PathBuf,
        program: &Program,
        inputs: &[&Path],
        others: &[(&str, Option<&Path>)],
        exports: &ExportArgs,
    ) -> Result<Self, Failure> {
        let (files, loaded): (Vec<_>, _) =
            (program.file_names().iter().map(|name| path.join(name)).collect(), program.loaded_files());
        // Folders are made only when there is something to write, so the first that is missing stands for its files.
        let first_new = |file: &PathBuf| {
            file.ancestors()
                .take_while(|it| !it.as_os_str().is_empty() && !it.exists())
                .last()
                .unwrap_or(file)
                .to_owned()
        };
        let mut checked: Vec<_> = files.iter().map(first_new).collect();
        checked.sort();
        let own_files: HashSet<_> = files.iter().collect();
        checked.dedup_by(|a, b| a == b && !own_files.contains(a));
        let inputs: Vec<_> = inputs.iter().copied().chain(loaded.iter().map(PathBuf::as_path)).collect();
        let own = checked.iter().map(|path| ("--output", Some(path.as_path())));
        exports.check(&inputs, &own.chain(others.iter().copied()).collect::<Vec<_>>())?;
        Ok(Self { files })
    }

    /// The files with their contents. A folder that cannot be made is reported when its files cannot be written.
    pub fn outputs(&self, contents: Vec<Vec<u8>>) -> impl Iterator<Item = Option<Output<'_>>> {
        self.files.iter().filter_map(|file| file.parent()).for_each(|folder| _ = std::fs::create_dir_all(folder));
        self.files.iter().zip(contents).map(|(path, content)| Some(Output::new(path, content)))
    }
}
