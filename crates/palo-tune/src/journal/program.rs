//! Telling whether the program is still the one that a journal's runs measured.
//!
//! A command names its outputs as well as its inputs. A file that changes while it runs is taken for an output.

use std::{
    collections::{BTreeMap, HashSet},
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    time::SystemTime,
};

use palo_files::Fingerprint;
use xxhash_rust::xxh3::xxh3_64;

use super::lines::Line;
use crate::{Options, Target, tuner::Fact};

/// How much of a file is hashed, beside its length; and of an instance, as there may be very many.
const HASHED: u64 = 32 << 20;
const HASHED_OF_INSTANCE: u64 = 32 << 10;
/// With more files than this, they are not all looked at after every run.
const FEW: usize = 64;

/// The files that have not changed since the journal was opened, each with its length and time then.
pub(super) struct Program(Vec<(PathBuf, Option<(u64, SystemTime)>)>);

impl Program {
    /// Refuses files that differ from those in a journal's `lines`. Otherwise it gives any line to add to them.
    pub fn compare(lines: &[Line], options: &Options, target: &Target) -> Result<(Self, Option<Line>), String> {
        let folder = target.folder.clone().unwrap_or_default();
        let instances: HashSet<PathBuf> = target.instances.iter().map(|instance| folder.join(instance)).collect();
        let files: BTreeMap<Fingerprint, &PathBuf> = options.program_files.iter().map(|it| (name(it), it)).collect();
        let content =
            |path: &PathBuf| content(path, if instances.contains(path) { HASHED_OF_INSTANCE } else { HASHED });

        let (mut known, mut has_runs) = (None, false);
        for line in lines {
            match line {
                Line::Files(contents) => known = Some(contents.clone()),
                Line::Rewritten(name) => known.iter_mut().for_each(|known| _ = known.remove(name)),
                line => has_runs |= matches!(line, Line::Fact(Fact::Ran { .. })),
            }
        }
        let watching = |known: &BTreeMap<Fingerprint, _>| {
            Self(known.keys().filter_map(|name| files.get(name)).map(|path| ((*path).clone(), stamp(path))).collect())
        };
        let Some(known) = known.filter(|_| has_runs && !options.is_same_program) else {
            let contents = files.iter().filter_map(|(name, path)| Some((*name, content(path)?))).collect();
            return Ok((watching(&contents), Some(Line::Files(contents))));
        };
        let has_changed =
            |(name, path): &(&Fingerprint, &&PathBuf)| known.get(name).is_some_and(|it| Some(*it) != content(path));
        match files.iter().find(has_changed) {
            Some((_, path)) => Err(format!(
                "{} has changed since its runs were made, so they and any proof may no longer hold; name a new journal, \
                 or give --same-program if the change cannot affect a run",
                path.display()
            )),
            None => Ok((watching(&known), None)),
        }
    }

    /// A line for each file that has changed since the last look.
    pub fn rewritten(&mut self, is_due: bool) -> Vec<Line> {
        let looks = is_due || self.0.len() <= FEW;
        let changed = self.0.extract_if(.., |(path, then)| looks && stamp(path) != *then);
        changed.map(|(path, _)| Line::Rewritten(name(&path))).collect()
    }
}

fn name(path: &Path) -> Fingerprint {
    Fingerprint::of(&path.to_string_lossy())
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let about = path.metadata().ok()?;
    Some((about.len(), about.modified().ok()?))
}

fn content(path: &Path, most: u64) -> Option<Fingerprint> {
    let (len, mut bytes) = (path.metadata().ok().filter(std::fs::Metadata::is_file)?.len(), Vec::new());
    File::open(path).ok()?.take(most).read_to_end(&mut bytes).ok()?;
    Some(Fingerprint::of(&format!("{len} {}", xxh3_64(&bytes))))
}
