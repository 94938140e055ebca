//! From lines to problems: the examples of one episode are one problem, and none is used twice.

use std::collections::BTreeSet;

use foldhash::HashMap;
use palo_files::{Error, Fingerprint, Ledger, Novelty};
use serde::{Deserialize, Serialize};

use super::Options;
use crate::{Domain, Example, Lines};

/// What has been used, in this run and in earlier ones.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Used {
    ledger: Ledger,
    groups: BTreeSet<Fingerprint>,
}

struct Row {
    example: Example,
    group: Fingerprint,
    id: Option<Fingerprint>,
}

pub(super) struct Intake<'a, D: Domain> {
    lines: Lines<'a, D>,
    options: &'a Options,
    used: Used,
    novelty: Novelty<Row>,
    /// The line before, and its group.
    previous: Option<(D::Position, Fingerprint)>,
    /// Known by all the lines up to here, so that equal episodes in different places are different.
    so_far: Fingerprint,
    domain: &'a D,
    held: Option<Row>,
    has_ended: bool,
    /// The examples that were used before, or whose group was.
    left_out: u64,
}

impl<'a, D: Domain> Intake<'a, D> {
    pub fn new(domain: &'a D, lines: Lines<'a, D>, options: &'a Options, used: Used) -> Self {
        let (novelty, so_far) = (used.ledger.novelty(options.all_new), Fingerprint::default());
        Self {
            lines,
            options,
            used,
            novelty,
            previous: None,
            so_far,
            domain,
            held: None,
            has_ended: false,
            left_out: 0,
        }
    }

    /// Every problem, wherever its examples stand.
    pub fn all(&mut self) -> Result<Vec<Vec<Example>>, Error> {
        let (mut problems, mut places) = (Vec::<Vec<Example>>::new(), HashMap::default());
        while let Some(row) = self.next_row()? {
            let place = *places.entry(row.group).or_insert(problems.len());
            problems.resize_with(problems.len().max(place + 1), Vec::new);
            problems[place].push(row.example);
        }
        self.used.groups.extend(places.into_keys());
        Ok(problems)
    }

    /// The next problem of a stream: a run of examples with the same group.
    pub fn next(&mut self) -> Result<Option<Vec<Example>>, Error> {
        let Some(first) = self.held.take().map_or_else(|| self.next_row(), |row| Ok(Some(row)))? else {
            return Ok(None);
        };
        let mut examples = vec![first.example];
        while let Some(row) = self.next_row()? {
            if row.group != first.group {
                self.held = Some(row);
                break;
            }
            examples.push(row.example);
        }
        self.used.groups.insert(first.group);
        Ok(Some(examples))
    }

    /// What has now been used, and how many examples were left out.
    pub fn close(mut self) -> (Used, u64) {
        self.used.ledger.record(&self.novelty);
        (self.used, self.left_out + self.novelty.old_rows())
    }

    fn next_row(&mut self) -> Result<Option<Row>, Error> {
        while let Some(row) = self.next_unknown_row()? {
            if !self.used.groups.contains(&row.group) && row.id.is_none_or(|id| self.used.ledger.admit(id)) {
                return Ok(Some(row));
            }
            self.left_out += 1;
        }
        Ok(None)
    }

    fn next_unknown_row(&mut self) -> Result<Option<Row>, Error> {
        loop {
            if let Some(row) = self.novelty.pop() {
                return Ok(Some(row));
            } else if self.has_ended {
                return Ok(None);
            }
            let sorted = match self.read()? {
                Some((_, row)) if row.id.is_some() => return Ok(Some(row)),
                Some((content, row)) => self.novelty.push(content, row),
                None => {
                    self.has_ended = true;
                    self.novelty.end()
                }
            };
            sorted.map_err(|unknown| Error { line: None, ..self.lines.fault(unknown) })?;
        }
    }

    fn read(&mut self) -> Result<Option<(Fingerprint, Row)>, Error> {
        let Some(line) = self.lines.next().transpose()? else { return Ok(None) };
        let lesson = self.lines.lesson(&line)?;
        let key = |field: &Option<String>| field.as_ref().map(|name| self.lines.key(&line, name)).transpose();
        let (id, group) = (key(&self.options.id)?, key(&self.options.group)?);
        let content = Fingerprint::of(&self.domain.write(&lesson.position, lesson.choice));
        self.so_far = self.so_far.then(content);
        let continued = self.previous.as_ref().filter(|(previous, _)| D::share_an_episode(previous, &line.position));
        let group = group.or(continued.map(|(_, group)| *group)).or(id).unwrap_or(self.so_far);
        self.previous = Some((line.position, group));
        Ok(Some((content, Row { example: lesson.example(self.domain), group, id })))
    }
}
