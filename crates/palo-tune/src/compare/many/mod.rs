//! Which of many candidates is best? The first is the one to beat.

mod cells;
mod commands;
mod contest;
mod direction;
mod estimates;
mod layout;
mod odd_columns;
mod pairwise;
mod ranking;
mod scores;
mod spelling;
mod table;

pub use self::{
    commands::{ContestResult, ManyCommands},
    contest::{Contest, Plan, Trial},
    layout::Columns,
    ranking::{Choice, Place, Ranking},
    scores::Terms,
    table::ScoreTable,
};
