//! The tests that broke, or were mended, when each file last changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::keys::{Key, Keys};

/// So many tests are remembered for a file, and so many files in all.
const MOST_TESTS: usize = 50;
const MOST_FILES: usize = 500;
/// What is left of a file's record after another change to it that turned a test.
const RETENTION: f32 = 0.9;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(in crate::history) struct Blame {
    files: BTreeMap<String, FileBlame>,
    lessons: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct FileBlame {
    latest_lesson: u64,
    tests: Vec<(Key, f32)>,
}

impl Blame {
    /// The files that changed share the blame for the tests whose verdict turned, which are given with their times.
    pub fn learn<'a>(&mut self, files: &[String], turned: impl Iterator<Item = (&'a str, f64)>) {
        let mut turned: Vec<_> = turned.collect();
        // A change to everything points to nothing.
        if turned.is_empty() || files.len() > MOST_FILES / 10 {
            return;
        }
        turned.sort_by(|a, b| a.1.total_cmp(&b.1));
        let share = 1.0 / (files.len() as f32 * (turned.len() as f32).sqrt());
        let turned: Vec<Key> = turned.iter().take(MOST_TESTS).map(|(test, _)| Keys::of(test).name).collect();
        self.lessons += 1;
        for file in files {
            let FileBlame { latest_lesson, tests } = self.files.entry(file.clone()).or_default();
            *latest_lesson = self.lessons;
            tests.iter_mut().for_each(|(_, blame)| *blame *= RETENTION);
            for &test in &turned {
                match tests.iter_mut().find(|(known, _)| *known == test) {
                    Some((_, blame)) => *blame += share,
                    None => tests.push((test, share)),
                }
            }
            tests.sort_by(|a, b| b.1.total_cmp(&a.1));
            tests.truncate(MOST_TESTS);
        }
        while self.files.len() > MOST_FILES {
            let oldest = self.files.values().map(|record| record.latest_lesson).min();
            self.files.retain(|_, record| Some(record.latest_lesson) != oldest);
        }
    }

    pub(super) fn tests(&self, file: &str) -> impl Iterator<Item = (Key, f64)> {
        self.files.get(file).into_iter().flat_map(|record| &record.tests).map(|&(test, blame)| (test, blame.into()))
    }
}
