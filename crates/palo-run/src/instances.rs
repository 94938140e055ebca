//! The instances to run on: the files under a folder, or the lines of a list.

use std::path::Path;

use palo_files::{Error, Source, numbered_lines};
use walkdir::{DirEntry, WalkDir};

use crate::error;

const LONGEST_FILE: u64 = 64 << 20;

/// The files under a folder, in order and without hidden ones; or a file's lines, without blank ones and comments.
///
/// A list of files that all lie beside the list, and are not found from here, gets their paths.
pub fn read_instances(path: &Path) -> Result<Vec<String>, Error> {
    let instances = if path.is_dir() { files_under(path)? } else { lines_of(path)? };
    let beside = |instance: &String| path.with_file_name("").join(instance);
    if instances.is_empty() {
        Err(Error::new(path.display(), "it has no instances"))
    } else if instances.iter().all(|instance| !Path::new(instance).exists() && beside(instance).exists()) {
        Ok(instances.iter().map(|instance| beside(instance).display().to_string()).collect())
    } else {
        Ok(instances)
    }
}

/// Refuses instances that no command takes, and a command that takes one where there are none.
pub fn check_instances(is_mentioned: bool, instances: &[String]) -> Result<(), error::Error> {
    match (is_mentioned, instances.is_empty()) {
        (true, true) => Err(error::Error::Setting("the command has {instance}, but there are no instances".into())),
        (false, false) => {
            Err(error::Error::Setting("there are instances, but the command has no {instance} to take them".into()))
        }
        _ => Ok(()),
    }
}

fn lines_of(path: &Path) -> Result<Vec<String>, Error> {
    let text = Source::open(path)?.read_text(LONGEST_FILE)?;
    let lines = numbered_lines(&text).map(|(_, line)| line.trim());
    Ok(lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(str::to_owned).collect())
}

fn files_under(folder: &Path) -> Result<Vec<String>, Error> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let entry = entry.map_err(|cause| Error::new(folder.display(), cause))?;
        if entry.file_type().is_file() {
            let name =
                entry.path().to_str().ok_or_else(|| Error::new(entry.path().display(), "its name is not UTF-8"))?;
            files.push(name.to_owned());
        }
    }
    Ok(files)
}
