//! From a file of examples to problems: those that were used before are left out, and the rest are grounded.

use std::sync::Arc;

use foldhash::HashMap;
use palo_files::{Error, Ledger, Novelty};

use super::{
    accuracy::Example,
    examples::{self, Examples, Labelled},
    lesson::Lesson,
    puzzle::{Puzzle, Setter},
};
use crate::{Limit, Semantics, Theory};

/// Puzzles are remembered with their lessons until their sizes add up to this.
const MEMORY: usize = 1 << 21;

pub(super) struct Intake {
    pub theory: Theory,
    semantics: Semantics,
    setter: Setter,
    known: HashMap<Puzzle, Arc<Lesson>>,
    known_size: usize,
    examples: Examples,
    pub novelty: Novelty<Labelled>,
    ended: bool,
    /// The first example whose query has a predicate that the theory never mentions: its line, and the predicate.
    pub stray: Option<(u64, String)>,
}

impl Intake {
    pub fn new(
        theory: Theory,
        semantics: Semantics,
        setter: Setter,
        examples: Examples,
        ledger: &Ledger,
        all_new: bool,
    ) -> Self {
        let (novelty, known) = (ledger.novelty(all_new), HashMap::default());
        Self { theory, semantics, setter, known, known_size: 0, examples, novelty, ended: false, stray: None }
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(self.examples.file(), cause)
    }

    /// The next example that is new.
    pub fn next(&mut self) -> Result<Option<Example>, Error> {
        loop {
            if let Some(example) = self.novelty.pop() {
                self.note_stray(&example);
                let lesson = self.lesson(&example).map_err(|limit| self.error(limit).at(example.line))?;
                return Ok(Some(Example { text: example.text, lesson: lesson.into() }));
            }
            if self.ended {
                return Ok(None);
            }
            let example = self.examples.next(&mut self.theory.vocabulary)?;
            self.ended = example.is_none();
            let sorted = match example {
                Some(example) => self.novelty.push(example.fingerprint, example),
                None => self.novelty.end(),
            };
            sorted.map_err(|unknown| self.error(unknown))?;
        }
    }

    /// Grounds an example that a state remembered, or says why it cannot.
    pub fn revive(&mut self, stored: &Example) -> Result<(), String> {
        let read = examples::read(&mut self.theory.vocabulary, &stored.text, 1).map_err(|fault| fault.cause)?;
        let lesson = self.lesson(read.first().ok_or("it is empty")?).map_err(|limit| limit.to_string())?;
        stored.lesson.get_or_init(|| lesson);
        Ok(())
    }

    fn lesson(&mut self, example: &Labelled) -> Result<Arc<Lesson>, Limit> {
        let puzzle = self.setter.puzzle(&self.theory, example)?;
        if let Some(lesson) = self.known.get(&puzzle) {
            return Ok(Arc::clone(lesson));
        }
        let lesson = Arc::new(Lesson::new(puzzle.clone(), self.semantics)?);
        if self.known_size + puzzle.size() <= MEMORY {
            self.known_size += puzzle.size();
            self.known.insert(puzzle, Arc::clone(&lesson));
        }
        Ok(lesson)
    }

    fn note_stray(&mut self, example: &Labelled) {
        if self.stray.is_none() {
            self.stray = self.theory.unmentioned_in(&example.query).into_iter().next().map(|name| (example.line, name));
        }
    }
}
