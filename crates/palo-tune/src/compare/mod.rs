//! Which of some things costs least? Tests on paired runs, which stay true however often one looks.

mod benchmarks;
mod bound;
mod commands;
mod comparison;
mod harness;
mod interval;
mod many;
mod pair;
mod repeats;
mod schedule;
mod trace;

pub use self::{
    benchmarks::Benchmark,
    commands::{Commands, Costs, Pairs},
    comparison::{Comparison, Finding},
    harness::{ComparedCommand, Harness},
    interval::Ratio,
    many::{Choice, Columns, Contest, ContestResult, ManyCommands, Place, Plan, Ranking, ScoreTable, Terms, Trial},
    trace::Standing,
};
