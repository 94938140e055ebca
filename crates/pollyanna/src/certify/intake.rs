//! From lines to entries: the examples of one episode belong together.

use palo_files::{Entries, Error, Fingerprint, Marks};

use super::Options;
use crate::{Example, Items, Notation, Positions};

pub(super) struct Examples<'a, N: Notation> {
    notation: &'a N,
    positions: Positions<'a, N>,
    options: &'a Options,
    /// The line before, and its group.
    previous: Option<(N::Position, Fingerprint)>,
    /// Names an episode that could recur by chance by all the lines up to its first, so that equal ones differ.
    so_far: Fingerprint,
}

impl<'a, N: Notation> Examples<'a, N> {
    pub fn new(notation: &'a N, positions: Positions<'a, N>, options: &'a Options) -> Self {
        Self { notation, positions, options, previous: None, so_far: Fingerprint::default() }
    }
}

impl<N: Notation> Entries for Examples<'_, N> {
    type Entry = Vec<Example>;

    fn next_entry(&mut self) -> Result<Option<(Marks, Vec<Example>)>, Error> {
        let Some(line) = self.positions.next().transpose()? else { return Ok(None) };
        let example = self.positions.example(&line)?;
        let key = |field: &Option<String>| field.as_ref().map(|name| self.positions.key(&line, name)).transpose();
        let (id, group) = (key(&self.options.id)?, key(&self.options.group)?);
        let content = self.notation.fingerprint(&line.position, example.choice);
        self.so_far = self.so_far.then(content);
        let continued = self.previous.as_ref().filter(|(previous, _)| N::is_same_episode(previous, &line.position));
        let identified = || {
            let name = || self.notation.fingerprint(&line.position, Items::NONE);
            self.notation.is_copy_if_repeated(&line.position, id.is_some()).then(name)
        };
        let group = group.or(continued.map(|(_, group)| *group)).or_else(identified).or(id).unwrap_or(self.so_far);
        self.previous = Some((line.position, group));
        Ok(Some((Marks { id, group: Some(group), content, likeness: None }, vec![example])))
    }

    fn file(&self) -> &str {
        self.positions.file()
    }
}
