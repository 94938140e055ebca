//! The learning component. Nothing here knows any domain.

mod example;
mod explain;
mod pairs;
mod power;
mod race;
mod repair;
mod search;

pub use self::{
    example::{Example, Merit, agreement},
    explain::{Explanation, explanations},
    power::{Power, frontier, poll, powers, vote},
    repair::{Condition, Repair, blame, repair},
    search::search,
};
pub(crate) use self::{race::race, repair::not_zero};
