//! Local search on a sample of queries, which drops a move as soon as it cannot win.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use palo_core::order::Order;
use palo_logic::{Arrangement, Machine};

use super::Example;
use crate::{measure::Reordering, plan::Plan};

/// A move must save this share of what the queries that it touches cost.
const LEAST_SAVING: f64 = 0.01;
/// A move is dropped once it has cost this many times what the plan did, on the same queries and a few average ones.
const HOPELESS: (f64, f64) = (1.5, 6.0);
/// The search ends when it has used this many inferences, and twice what the sample costs as written.
const EFFORT: u64 = 20_000_000;
/// Of the runs that a query meets, only those that it enters most are polished. Each move is tried by running the whole
/// query, so the time would otherwise grow with the square of the program's depth.
const BUSIEST: usize = 32;

pub(super) struct Polisher<'a> {
    measure: &'a Reordering<'a>,
    machine: Machine<'a>,
    examples: &'a [Example<'a>],
    /// What an inference of each example weighs: once for its share of that query, and once for the mean.
    weights: Vec<f64>,
    orders: Vec<Order>,
    arrangement: Arrangement,
    /// The inferences of each example, and the runs that it meets.
    traces: Vec<(u64, Vec<usize>)>,
    /// Whether each run is among the busiest of some example, under the plan that the search began with.
    is_busy: Vec<bool>,
    effort: u64,
}

impl<'a> Polisher<'a> {
    pub fn new(measure: &'a Reordering<'a>, plan: &Plan, examples: &'a [Example<'a>]) -> Self {
        let total: f64 = examples.iter().map(|example| example.as_written).sum();
        let weight = |it: &Example<'_>| it.count * (1.0 / it.as_written + examples.len() as f64 / total);
        let mut polisher = Self {
            measure,
            machine: measure.machine(),
            examples,
            weights: examples.iter().map(weight).collect(),
            orders: plan.orders().to_vec(),
            arrangement: measure.plans.arrangement(plan).clone(),
            traces: vec![(0, Vec::new()); examples.len()],
            is_busy: vec![false; plan.orders().len()],
            effort: EFFORT + 2 * total as u64,
        };
        for example in 0..examples.len() {
            let mut entered = Vec::from_iter(polisher.trace(example));
            entered.sort_unstable_by_key(|&(clause, count)| (Reverse(count), clause));
            let runs = entered.into_iter().flat_map(|(clause, _)| measure.plans.runs_met([clause].into_iter()));
            let mut busiest = HashSet::default();
            runs.filter(|&run| busiest.insert(run)).take(BUSIEST).for_each(|run| polisher.is_busy[run] = true);
        }
        polisher
    }

    pub fn is_beaten_by(&self, plan: &Plan) -> bool {
        let lead = |(example, it): (usize, &Example<'_>)| {
            self.weighed(example) - self.weights[example] * self.measure.cost_of(plan, it.problem) as f64
        };
        self.examples.iter().enumerate().map(lead).sum::<f64>() >= 0.0
    }

    /// Takes moves that pay until none is left, and then undoes every change that does not.
    pub fn polish(&mut self) {
        let (plans, mut has_moved) = (&self.measure.plans, true);
        let widest = self.traces.iter().map(|(_, met)| met.len()).fold(BUSIEST, usize::max);
        // Among many changes, each saves a small share.
        let least_saving = LEAST_SAVING * BUSIEST as f64 / widest as f64;
        let is_polished: Vec<_> = self.is_busy.iter().map(|&is_busy| is_busy || widest == BUSIEST).collect();
        while std::mem::take(&mut has_moved) {
            for (number, run) in plans.runs().iter().enumerate().filter(|(number, _)| is_polished[*number]) {
                let mut touched = self.touched_by(number);
                for next in 0..run.orderings.moves(&self.orders[number]) {
                    if self.effort > 0
                        && !touched.is_empty()
                        && let Some(order) = plans.neighbour(number, &self.orders[number], next)
                        && self.try_order(number, order, &touched, 1.0 - least_saving)
                    {
                        (has_moved, touched) = (true, self.touched_by(number));
                    }
                }
            }
        }
        for (number, order) in plans.as_written.orders().iter().enumerate() {
            let touched = if *order == self.orders[number] { continue } else { self.touched_by(number) };
            if is_polished[number] || touched.is_empty() {
                self.try_order(number, order.clone(), &touched, 1.0 + least_saving / 2.0);
            }
        }
    }

    /// The plan, and the mean share of inferences that it saves.
    pub fn finish(self) -> (Plan, f64) {
        let saved = self
            .examples
            .iter()
            .zip(&self.traces)
            .map(|(it, (cost, _))| it.count * (1.0 - *cost as f64 / it.as_written));
        (Plan::new(self.orders), saved.sum::<f64>() / self.examples.iter().map(|it| it.count).sum::<f64>())
    }

    /// The examples that meet a run. Those that are cut off come last, as they are the dearest to try.
    fn touched_by(&self, run: usize) -> Vec<usize> {
        let meets = |&example: &usize| self.traces[example].1.binary_search(&run).is_ok();
        let mut touched: Vec<_> = (0..self.examples.len()).filter(meets).collect();
        touched.sort_by_key(|&example| self.traces[example].0 == self.measure.limit);
        touched
    }

    /// Takes an order for a run if the examples that it touches then cost at most `factor` times as much.
    fn try_order(&mut self, run: usize, order: Order, touched: &[usize], factor: f64) -> bool {
        let plans = &self.measure.plans;
        plans.rearrange(&mut self.arrangement, &self.orders, run, &order);
        let total: f64 = touched.iter().map(|&example| self.weighed(example)).sum();
        let (mut before, mut after) = (HOPELESS.1 * total / touched.len() as f64, 0.0);
        let pays = touched.iter().all(|&example| {
            before += self.weighed(example);
            let (room, weight) = ((HOPELESS.0 * before).min(factor * total) - after, self.weights[example]);
            let limit = self.measure.limit.min((room / weight) as u64 + 1);
            let cost = self.measure.cost(&mut self.machine, &self.arrangement, self.examples[example].problem, limit);
            self.effort = self.effort.saturating_sub(cost + 1);
            after += weight * cost as f64;
            weight * cost as f64 <= room
        });
        if pays {
            self.orders[run] = order;
            touched.iter().for_each(|&example| _ = self.trace(example));
        } else {
            plans.rearrange(&mut self.arrangement, &self.orders, run, &self.orders[run]);
        }
        pays
    }

    /// Runs an example, and says how often it enters each clause.
    fn trace(&mut self, example: usize) -> HashMap<usize, u64> {
        let (cost, entered) = self.measure.trace(&mut self.machine, &self.arrangement, self.examples[example].problem);
        self.traces[example] = (cost, self.measure.plans.runs_met(entered.keys().copied()));
        entered
    }

    fn weighed(&self, example: usize) -> f64 {
        self.weights[example] * self.traces[example].0 as f64
    }
}
