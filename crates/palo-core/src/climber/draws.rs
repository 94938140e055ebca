//! Putting answers back in the order in which their problems were drawn.
//!
//! Counting them as they finish would favour quick problems, and a test could pass before the slow ones came in.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Error, Report, trial::TestId};

/// How many later answers may wait for one that has not come, before it is given up as lost.
pub const PATIENCE: usize = 1024;

/// When a test began. It counts exactly the draws issued from then on, whose problems nobody had seen.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    pub id: TestId,
    first_draw: u64,
}

impl Entry {
    pub fn counts(self, draw: u64) -> bool {
        draw >= self.first_draw
    }
}

/// What became of a draw.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Answer {
    Told(Report),
    Lost(u64),
}

impl Answer {
    pub fn draw(&self) -> u64 {
        match self {
            Self::Told(report) => report.draw,
            Self::Lost(draw) => *draw,
        }
    }

    pub fn report(&self) -> Option<&Report> {
        match self {
            Self::Told(report) => Some(report),
            Self::Lost(_) => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Draws {
    pub issued: u64,
    pub counted: u64,
    pub early: BTreeMap<u64, Answer>,
    pub tests_entered: TestId,
}

impl Draws {
    pub fn issue(&mut self) -> u64 {
        self.issued += 1;
        self.issued - 1
    }

    pub fn enter_test(&mut self) -> Entry {
        self.tests_entered += 1;
        Entry { id: self.tests_entered, first_draw: self.issued }
    }

    /// Whether `draw` still needs an answer. It does not once it has one, or has been given up.
    pub fn awaits(&self, draw: u64) -> Result<bool, Error> {
        if draw >= self.issued {
            return Err(Error::UnknownDraw(draw));
        }
        Ok(draw >= self.counted && !self.early.contains_key(&draw))
    }

    /// Takes an answer, and gives the next one to count, if it has come.
    pub fn receive(&mut self, answer: Answer) -> Option<Answer> {
        if answer.draw() == self.counted {
            self.counted += 1;
            return Some(answer);
        }
        self.early.insert(answer.draw(), answer);
        self.next()
    }

    /// The next answer to count, if it has come or is overdue.
    pub fn next(&mut self) -> Option<Answer> {
        let overdue = (self.early.len() > PATIENCE).then_some(Answer::Lost(self.counted));
        let answer = self.early.remove(&self.counted).or(overdue)?;
        self.counted += 1;
        Some(answer)
    }

    /// The same numbering with nothing outstanding, so that answers to earlier trials are ignored.
    pub fn afresh(&self) -> Self {
        Self { counted: self.issued, early: BTreeMap::new(), ..*self }
    }
}
