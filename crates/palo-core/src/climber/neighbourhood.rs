//! All the moves of one element under test.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use super::{
    draws::{Answer, Entry},
    move_sums::{Sums, Tally},
    policy::{MoveStats, Policy},
};
use crate::{Error, Evidence, Gain, Halt, Moves, Report, Space, gain::checked_range};

/// Bounds get this many times the problems that a move which changes nothing needs to halt, before they are blamed.
const TRIAL_OF_BOUNDS: f64 = 4.0;

/// The allowed moves of an element, as runs of numbers that have one range.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct MoveList {
    runs: Vec<(Range<usize>, RangeInclusive<f64>)>,
    len: usize,
}

impl MoveList {
    pub fn of<S: Space>(space: &S, at: &S::Element) -> Result<Self, Error> {
        let mut list = Self::default();
        for number in 0..space.moves(at) {
            if let Some(range) = space.move_range(at, number) {
                list.push(number, &checked_range(range)?);
            }
        }
        Ok(list)
    }

    fn push(&mut self, number: usize, range: &RangeInclusive<f64>) {
        self.len += 1;
        match self.runs.last_mut() {
            Some((moves, same)) if moves.end == number && same == range => moves.end += 1,
            _ => self.runs.push((number..number + 1, range.clone())),
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn widest(&self) -> f64 {
        self.runs.iter().map(|(_, range)| range.end() - range.start()).fold(0.0, f64::max)
    }

    /// The gains that every move allows.
    fn narrowest(&self) -> RangeInclusive<f64> {
        let both = |a: RangeInclusive<f64>, b: &RangeInclusive<f64>| a.start().max(*b.start())..=a.end().min(*b.end());
        self.runs.iter().map(|(_, range)| range.clone()).reduce(|a, b| both(a, &b)).unwrap_or(0.0..=0.0)
    }

    fn check(&self, moves: &Range<usize>, gain: Gain) -> Result<(), Error> {
        let first = self.runs.partition_point(|(run, _)| run.end <= moves.start);
        self.runs[first..]
            .iter()
            .take_while(|(run, _)| run.start < moves.end)
            .try_for_each(|(_, range)| gain.check(range))
    }
}

/// The move that looked best at the last review.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Leader {
    pub number: usize,
    pub mean_gain: f64,
    pub proof: Option<Evidence>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Neighbourhood {
    pub entry: Entry,
    pub policy: Policy,
    pub leader: Option<Leader>,
    pub need_exact: bool,
    /// Whether every move that is left is proven to gain, seems to gain too much to halt beside, and is vetoed.
    pub is_blocked: bool,
    /// The halt, once every move has passed the halting test.
    #[serde(skip)]
    pub passed: Option<Halt>,
    epsilon: f64,
    allowed: usize,
    live: MoveList,
    narrowest: RangeInclusive<f64>,
    tally: Tally,
    problems: u64,
    lost: u64,
    next_review: u64,
}

impl Neighbourhood {
    pub fn new(entry: Entry, numbers: usize, live: MoveList, policy: Policy, epsilon: f64) -> Self {
        Self {
            entry,
            policy,
            leader: None,
            need_exact: false,
            is_blocked: false,
            passed: None,
            epsilon,
            allowed: live.len(),
            narrowest: live.narrowest(),
            live,
            tally: Tally::new(numbers),
            problems: 0,
            lost: 0,
            next_review: 1,
        }
    }

    pub fn moves<E>(&self, at: E) -> Moves<E> {
        Moves { at, live: self.live.runs.iter().map(|(moves, _)| moves.clone()).collect(), need_exact: self.need_exact }
    }

    /// How many move numbers there are, allowed or not.
    pub fn numbers(&self) -> usize {
        self.tally.moves()
    }

    pub fn live(&self) -> usize {
        self.live.len()
    }

    pub fn check(&self, report: &Report) -> Result<(), Error> {
        if !self.entry.counts(report.draw) {
            return Ok(());
        }
        let gains = report.neighbourhood(self.entry.id).ok_or(Error::UnknownDraw(report.draw))?;
        for (moves, gain) in gains.runs() {
            if moves.end > self.tally.moves() {
                return Err(Error::NoSuchMove { number: moves.end - 1, moves: self.tally.moves() });
            }
            if !gain.fits(&self.narrowest) {
                self.live.check(moves, *gain)?;
            }
        }
        Ok(())
    }

    /// Counts a draw, and returns how many gains that was.
    pub fn count(&mut self, answer: &Answer) -> usize {
        if !self.entry.counts(answer.draw()) {
            return 0;
        }
        self.problems += 1;
        self.policy.compared(self.live.len());
        match answer.report().and_then(|report| report.neighbourhood(self.entry.id)) {
            Some(gains) => {
                for (moves, gain) in gains.runs() {
                    // Retired moves are not checked, and a NaN of theirs could not be stored.
                    if gain.low.is_finite() && gain.high.is_finite() && gain.raw.is_finite() {
                        self.tally.add(moves, Sums::of(*gain, self.epsilon));
                    }
                }
            }
            None => self.lost += 1,
        }
        self.live.len()
    }

    /// Roughly how many more problems the slowest move needs, once there are some to judge by.
    pub fn problems_to_halt(&self) -> Option<u64> {
        let (problems, epsilon) = (self.problems, self.epsilon);
        let live = self.live.runs.iter().flat_map(|(moves, range)| moves.clone().map(move |number| (number, range)));
        let stats = live.map(|(number, range)| MoveStats { sums: self.tally.of(number), range, problems, epsilon });
        stats.filter(|_| problems > 0).filter_map(|at| at.problems_to_halt(self.policy.halting_risk())).max()
    }

    /// Whether to run the tests now. To skip some looks can only delay a pass, so it needs no δ.
    pub fn review_is_due(&self) -> bool {
        self.problems >= self.next_review
    }

    /// Scores every live move under both tests, which sets [`leader`](Self::leader) and [`passed`](Self::passed).
    pub fn review(&mut self) {
        let (problems, epsilon, policy) = (self.problems, self.epsilon, self.policy);
        let (mut open, mut wait, mut vetoed) = (MoveList::default(), f64::INFINITY, 0);
        self.leader = None;
        for (moves, range) in self.live.runs.iter().filter(|_| problems > 0) {
            // A lost draw counts as the least gain for climbing and the greatest for halting, so it helps neither.
            let worst_case = Gain { low: *range.start(), high: *range.end(), raw: 0.0 };
            let lost = Sums::of(worst_case, epsilon).times(self.lost);
            for number in moves.clone() {
                let at = MoveStats { sums: self.tally.of(number) + lost, range, problems, epsilon };
                if !policy.proves_small(&at) {
                    open.push(number, range);
                    self.need_exact |= is_stuck(&at);
                } else if policy.retires_moves() {
                    continue;
                }
                wait = wait.min(policy.wait_to_climb(&at));
                let contender = Leader { number, mean_gain: at.least_mean(), proof: policy.proves_better(&at) };
                if at.sums.raw < 0.0 {
                    vetoed += usize::from(contender.proof.is_some() && at.greatest_mean() > epsilon / 2.0);
                    continue;
                }
                let rank = |leader: &Leader| (leader.proof.is_some(), leader.mean_gain);
                if rank(&contender) > self.leader.as_ref().map_or((false, 0.0), rank) {
                    self.leader = Some(contender);
                }
            }
        }
        if problems == 0 && self.allowed > 0 {
            return;
        }
        let halted = open.len() == 0 && self.leader.is_none_or(|leader| leader.proof.is_none());
        self.is_blocked = vetoed > 0 && vetoed >= open.len();
        if policy.retires_moves() {
            self.live = open;
        }
        self.next_review = problems + wait.min(policy.wait_to_halt(problems, self.live.len(), epsilon)).max(1.0) as u64;
        self.passed = halted.then(|| Halt { moves: self.allowed, problems, risk: policy.halting_risk() });
    }
}

/// Whether a move's bounds are so far apart that it may neither climb nor halt, however many problems come.
fn is_stuck(at: &MoveStats) -> bool {
    let had_time = at.problems as f64 * at.epsilon >= TRIAL_OF_BOUNDS * at.range.end();
    had_time
        && at.least_mean() < at.epsilon / 4.0
        && at.greatest_mean() > at.epsilon / 2.0
        && at.greatest_mean() - at.least_mean() > at.epsilon / 4.0
}
