//! A paired test that has been entered in a climb.

use super::draws::{Answer, Entry};
use crate::{Error, Report, paired_test::PairedTest};

/// The test of one element against another, on the draws issued since it began.
#[derive(Clone, Debug)]
pub(super) struct Pairing {
    pub entry: Entry,
    pub test: PairedTest,
}

impl Pairing {
    pub fn check(&self, report: &Report) -> Result<(), Error> {
        if !self.entry.counts(report.draw) {
            return Ok(());
        }
        report.pair(self.entry.id).ok_or(Error::UnknownDraw(report.draw))?.check(&self.test.range)
    }

    /// Counts a draw, and says whether it was one of this test's.
    pub fn count(&mut self, answer: &Answer) -> bool {
        let counts = self.entry.counts(answer.draw());
        if counts {
            self.test.count(answer.report().and_then(|report| report.pair(self.entry.id)));
        }
        counts
    }
}
