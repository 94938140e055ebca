//! The learning component. Nothing here knows any domain.

mod evolve;
mod example;
mod explain;
mod heats;
mod least;
mod pairs;
mod power;
mod race;
mod repair;
mod search;
mod weights;

pub(crate) use self::{evolve::evolve, race::race, repair::not_zero, search::Stages};
pub use self::{
    example::{Example, Merit, agreement},
    explain::Explanation,
    least::{explanations, least_sets},
    power::{Power, frontier, poll, powers, vote},
    repair::{Condition, Repair, blame, repair},
    search::search,
};
