//! Learning from problems as they come, climbing at the first proof.

use super::Learner;
use crate::{Error, Leap, Report, Trial, TryMeasure};

/// The first proposal is made from this many problems.
const FIRST_PROPOSAL: u64 = 16;
/// Each later one waits until they have grown by this factor.
const GROWTH: f64 = 1.6;
/// Rough fits give users something better early, and are proven by their large gains even on a small stake.
const ROUGH_STAKE: f64 = 0.01;
/// One of the first few serious fits usually ends the climb, so they get most of δ.
const SERIOUS_STAKE: f64 = 0.45;

impl<M: TryMeasure> Learner<M> {
    /// Learns from `problems` in the order given, until all is proven or they end.
    ///
    /// They are taken in blocks and measured on rayon's threads, so a few more may be taken than are used. Where
    /// taking one can block, give each to [`observe`](Self::observe) instead; the result is the same.
    pub fn stream(&mut self, problems: impl IntoIterator<Item = M::Problem>) -> Result<(), Error> {
        let (mut problems, mut block) = (problems.into_iter().fuse(), Vec::new());
        self.state.streamed = true;
        while !self.is_done() {
            let until_proposal = self.next_proposal().saturating_sub(self.state.memory.seen()).max(1);
            let wanted = self.climber().block_size().min(until_proposal as usize);
            block.extend(problems.by_ref().take(wanted.saturating_sub(block.len())));
            if block.is_empty() {
                break;
            }
            let (before, next_look) = (self.climber().problems_used(), self.state.next_look);
            let used = self.state.climber.feed(&self.measure, &block[..wanted.min(block.len())], |climber| {
                let used = climber.problems_used();
                used > before && used >= next_look && climber.is_at_rest()
            })?;
            block.drain(..used).for_each(|problem| self.state.memory.push(problem));
            self.propose_if_due()?;
        }
        Ok(())
    }

    /// Learns from one more problem. If it cannot be measured, it counts as [lost](Self::abandon).
    pub fn observe(&mut self, problem: M::Problem) -> Result<(), Error> {
        let trial = self.ask();
        match trial.try_measure(&self.measure, &problem) {
            Ok(report) => self.tell(report, problem),
            Err(failure) => self.abandon(trial.draw()).and(Err(failure)),
        }
    }

    /// Issues the next draw; see [`Climber::ask`](crate::Climber::ask).
    pub fn ask(&mut self) -> Trial<M::Element> {
        self.state.streamed = true;
        self.state.climber.ask()
    }

    /// Takes a report with the problem that it was measured on; see [`Climber::tell`](crate::Climber::tell).
    pub fn tell(&mut self, report: Report, problem: M::Problem) -> Result<(), Error> {
        if self.state.climber.tell(&self.measure, report)? {
            self.state.memory.push(problem);
            self.propose_if_due()?;
        }
        Ok(())
    }

    /// Gives up on a draw; see [`Climber::abandon`](crate::Climber::abandon).
    pub fn abandon(&mut self, draw: u64) -> Result<(), Error> {
        self.state.climber.abandon(&self.measure, draw)
    }

    fn next_proposal(&self) -> u64 {
        if !self.climber().takes_leaps() {
            return u64::MAX;
        }
        FIRST_PROPOSAL.max((self.state.proposed_at as f64 * GROWTH) as u64)
    }

    /// Does what is due after some problems were counted.
    fn propose_if_due(&mut self) -> Result<(), Error> {
        let used = self.climber().problems_used();
        if self.climber().is_at_rest() && !self.is_done() && used >= self.state.next_look {
            self.look_for_leap()?;
            self.state.next_look = used + used / 8 + 1;
        }
        let seen = self.state.memory.seen();
        if !self.is_done() && seen >= self.next_proposal() {
            self.state.proposed_at = seen;
            if let Some(element) = self.propose()? {
                let serious = self.is_serious(&element);
                let leap = Leap::new(element.clone(), if serious { SERIOUS_STAKE } else { ROUGH_STAKE })
                    .trying_to_halt(serious);
                if self.state.climber.challenge(&self.measure, leap)? {
                    self.state.latest_leap = Some((seen, element));
                }
            }
        }
        Ok(())
    }
}
