//! Measuring many problems at once, with the result of measuring them one by one.

use rayon::prelude::*;

use super::Climber;
use crate::{Error, TryMeasure};

const SMALLEST_BLOCK: u64 = 16;
const LARGEST_BLOCK: u64 = 4096;

impl<E: Clone + PartialEq + Send + Sync> Climber<E> {
    /// Counts `problems` in order until `stop` says so, measuring them on rayon's threads. Returns how many it used.
    ///
    /// A block is measured ahead, and its rest is measured again if a step changes what is wanted. So the result is
    /// that of asking and telling one problem at a time, whatever the number of threads.
    pub fn feed<M: TryMeasure<Element = E>>(
        &mut self,
        measure: &M,
        problems: &[M::Problem],
        mut stop: impl FnMut(&Self) -> bool,
    ) -> Result<usize, Error> {
        self.check_space(measure)?;
        let (mut used, mut reports) = (0, Vec::new());
        while used < problems.len() && !stop(self) {
            let (under_test, demands) = (self.under_test(), self.demands);
            let block = &problems[used..problems.len().min(used + self.block_size())];
            block.par_iter().map(|problem| under_test.measure(0, measure, problem)).collect_into_vec(&mut reports);
            for report in reports.drain(..) {
                let mut report = report?;
                report.draw = self.draws.issue();
                self.tell(measure, report)?;
                used += 1;
                if self.demands != demands || stop(self) {
                    break;
                }
            }
        }
        Ok(used)
    }

    /// Blocks grow with the time since the last step, so that at most an eighth of the work is wasted.
    pub(crate) fn block_size(&self) -> usize {
        let since_step = self.problems_used - self.steps.last().map_or(0, |step| step.after_problems);
        (since_step / 8).clamp(SMALLEST_BLOCK, LARGEST_BLOCK) as usize
    }
}
