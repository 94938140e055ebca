//! From examples as they were read to problems for the climber.

use std::sync::Arc;

use foldhash::HashMap;
use palo_files::{Entries, Error};

use super::{
    examples::{self, Examples, Labelled},
    lesson::{Example, Lesson},
    puzzle::{Puzzle, Setter},
};
use crate::{Limit, Semantics, Theory};

/// Puzzles are remembered with their lessons until their sizes add up to this.
const MEMORY: usize = 1 << 21;

/// Grounds examples. Those that are alike share one lesson.
pub(super) struct Tutor {
    semantics: Semantics,
    setter: Setter,
    known: HashMap<Puzzle, Arc<Lesson>>,
    known_size: usize,
    /// The first example whose query has a predicate that the theory never mentions: its line, and the predicate.
    pub stray: Option<(u64, String)>,
}

impl Tutor {
    /// The climber knows each default of the theory by its place in `defaults`.
    pub fn new(theory: &Theory, defaults: &[String], semantics: Semantics) -> Self {
        let items: HashMap<&String, u32> = defaults.iter().zip(0..).collect();
        let setter = Setter::new(theory.defaults().iter().map(|name| items[name]).collect());
        Self { semantics, setter, known: HashMap::default(), known_size: 0, stray: None }
    }

    /// The problem that an example of `examples` is.
    pub fn problem(&mut self, examples: &Examples, example: Labelled) -> Result<Example, Error> {
        let (theory, file) = (&examples.theory, examples.file());
        if self.stray.is_none() {
            self.stray = theory.unmentioned_in(&example.query).into_iter().next().map(|name| (example.line, name));
        }
        let lesson = self.lesson(theory, &example).map_err(|limit| Error::new(file, limit).at(example.line))?;
        Ok(Example { text: example.text, lesson: lesson.into() })
    }

    /// Grounds an example that a state remembered, or says why it cannot.
    pub fn revive(&mut self, theory: &mut Theory, stored: &Example) -> Result<(), String> {
        let read = examples::read(&mut theory.vocabulary, &stored.text, 1).map_err(|fault| fault.cause)?;
        let lesson = self.lesson(theory, read.first().ok_or("it is empty")?).map_err(|limit| limit.to_string())?;
        stored.lesson.get_or_init(|| lesson);
        Ok(())
    }

    fn lesson(&mut self, theory: &Theory, example: &Labelled) -> Result<Arc<Lesson>, Limit> {
        let puzzle = self.setter.puzzle(theory, example)?;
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
}
