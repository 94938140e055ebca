//! From lines to entries: the examples of one episode belong together.

use palo_files::{Entries, Error, Fingerprint, Marks};

use super::Options;
use crate::{Domain, Example, Items, Positions};

pub(super) struct Examples<'a, D: Domain> {
    domain: &'a D,
    positions: Positions<'a, D>,
    options: &'a Options,
    /// The line before, and its group.
    previous: Option<(D::Position, Fingerprint)>,
    /// Names an episode that could recur by chance by all the lines up to its first, so that equal ones differ.
    so_far: Fingerprint,
}

impl<'a, D: Domain> Examples<'a, D> {
    pub fn new(domain: &'a D, positions: Positions<'a, D>, options: &'a Options) -> Self {
        Self { domain, positions, options, previous: None, so_far: Fingerprint::default() }
    }
}

impl<D: Domain> Entries for Examples<'_, D> {
    type Entry = Vec<Example>;

    fn next_entry(&mut self) -> Result<Option<(Marks, Vec<Example>)>, Error> {
        let Some(line) = self.positions.next().transpose()? else { return Ok(None) };
        let lesson = self.positions.lesson(&line)?;
        let key = |field: &Option<String>| field.as_ref().map(|name| self.positions.key(&line, name)).transpose();
        let (id, group) = (key(&self.options.id)?, key(&self.options.group)?);
        let content = Fingerprint::of(&self.domain.content(&lesson.position, lesson.choice));
        self.so_far = self.so_far.then(content);
        let continued = self.previous.as_ref().filter(|(previous, _)| D::share_an_episode(previous, &line.position));
        let identified = || {
            let name = || Fingerprint::of(&self.domain.content(&line.position, Items::NONE));
            self.domain.identifies_its_episode(&line.position).then(name)
        };
        let group = group.or(continued.map(|(_, group)| *group)).or_else(identified).or(id).unwrap_or(self.so_far);
        self.previous = Some((line.position, group));
        Ok(Some((Marks { id, group: Some(group), content, likeness: None }, vec![lesson.example(self.domain)])))
    }

    fn file(&self) -> &str {
        self.positions.file()
    }
}
