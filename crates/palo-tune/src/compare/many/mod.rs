//! Which of many candidates is best? The first is the one to beat.

mod cells;
mod contest;
mod direction;
mod estimates;
mod field;
mod layout;
mod ranking;
mod rivalry;
mod scores;
mod table;

pub use self::{
    contest::{Contest, Plan, Trial},
    field::{Field, Raced},
    layout::Columns,
    ranking::{Choice, Place, Ranking},
    scores::Terms,
    table::ScoreTable,
};
