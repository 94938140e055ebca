//! Which stages run, and in what order: a satisficing search that the climber settles on counted work.

use std::ops::RangeInclusive;

use palo_core::{
    Climber, Gain, Measure, Settings, Space,
    order::{Order, Orderings},
};

use super::Stage;

const STAGES: usize = Stage::ALL.len();
/// Audits take about one part in so many of all the work.
const WORK_PER_AUDIT: u64 = 50;
/// The work of the climber on one audit.
const CLIMBING_WORK: u64 = 4_000;
/// The stages improve as they learn and queries drift, so a climb starts over after so many audits.
const AUDITS_PER_CLIMB: u64 = 400;
/// A saving counts for at most so many mean queries, which bounds the gain. The climber's veto sees all of it.
const LARGEST_SAVING: f64 = 2.0;
const EPSILON: f64 = 0.02;
/// A false step costs a little time, and never an answer.
const DELTA: f64 = 0.5;

/// What each stage did with one question. Every stage is run on it, so it shows what any order would have cost.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Audit {
    pub work: [u64; STAGES],
    pub settled: [bool; STAGES],
    pub solver_work: u64,
}

impl Audit {
    fn cost(&self, order: &Order) -> f64 {
        let winner = order.kept().iter().position(|&stage| self.settled[stage]);
        let tried = &order.kept()[..winner.map_or(order.kept().len(), |place| place + 1)];
        let fallback = if winner.is_some() { 0 } else { self.solver_work };
        (tried.iter().map(|&stage| self.work[stage]).sum::<u64>() + fallback) as f64
    }
}

#[derive(Clone, Debug)]
struct Orders {
    orderings: Orderings,
    /// The work that a gain of 1 stands for, fixed before the climb.
    unit: f64,
}

impl Space for Orders {
    type Element = Order;

    fn range(&self, _: &Order, _: &Order) -> RangeInclusive<f64> {
        -1.0..=1.0
    }

    fn numbering(&self) -> Option<u32> {
        Orderings::NUMBERING
    }

    fn moves(&self, at: &Order) -> usize {
        self.orderings.moves(at)
    }

    fn neighbour(&self, at: &Order, number: usize) -> Option<Order> {
        self.orderings.neighbour(at, number)
    }
}

impl Measure for Orders {
    type Problem = Audit;

    fn gain(&self, from: &Order, to: &Order, audit: &Audit) -> Gain {
        // This caps a difference, which `Measure::gain` forbids where steps must add up. Here nothing is certified, and
        // a poor order costs only time.
        let saving = (audit.cost(from) - audit.cost(to)) / self.unit;
        Gain::exact(saving.clamp(-1.0, 1.0)).standing_for(saving)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Schedule {
    stages: Vec<Stage>,
    climb: Option<(Orders, Climber<Order>)>,
    /// The work and the questions when the climb began.
    began: (u64, u64),
    next_audit: u64,
}

impl Schedule {
    /// Every stage, cheapest first, until the climber proves something better.
    pub fn climbing(first_audit: u64) -> Self {
        Self { next_audit: first_audit, ..Self::fixed(&Stage::ALL) }
    }

    pub fn fixed(stages: &[Stage]) -> Self {
        Self { stages: stages.to_vec(), climb: None, began: (0, 0), next_audit: u64::MAX }
    }

    #[inline]
    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }

    /// Whether to run every stage on the next question. That is decided before the question is seen.
    #[inline]
    pub fn wants_audit(&self, work: u64) -> bool {
        work >= self.next_audit
    }

    /// Counts an audit, which was made after so much work on so many questions.
    pub fn observe(&mut self, audit: &Audit, work: u64, questions: u64) {
        if self.climb.as_ref().is_none_or(|(_, climber)| climber.problems_used() >= AUDITS_PER_CLIMB) {
            self.begin_climb(work, questions);
        }
        let (orders, climber) = self.climb.as_mut().expect("a climb has begun");
        let report = climber.ask().measure(orders, audit);
        climber.tell(orders, report).expect("gains are within their range");
        self.stages = climber.current().kept().iter().map(|&stage| Stage::ALL[stage]).collect();
        let rest = if climber.is_at_rest() { 4 } else { 1 };
        self.next_audit = work + rest * WORK_PER_AUDIT * (CLIMBING_WORK + audit.work.iter().sum::<u64>());
    }

    fn begin_climb(&mut self, work: u64, questions: u64) {
        let mean = (work - self.began.0) as f64 / (questions - self.began.1).max(1) as f64;
        let orders =
            Orders { orderings: Orderings::new(STAGES).with_dropping(true), unit: LARGEST_SAVING * mean.max(1.0) };
        let start = orders.orderings.arrange(self.stages.iter().map(|&stage| stage as usize));
        let settings = Settings::new(EPSILON, DELTA).expect("the settings are valid");
        let climber = Climber::new(&orders, start, settings).expect("the ranges are valid");
        (self.climb, self.began) = (Some((orders, climber)), (work, questions));
    }
}
