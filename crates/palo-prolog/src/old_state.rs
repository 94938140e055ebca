//! Going on from a state that began under release 0.1.0.
//!
//! Its plans and its evidence are about the orders that that release allowed and the queries that it could run, so it
//! keeps to those. Today's rules only check that each of those orders is safe.

use palo_files::Error;
use palo_logic::{Clause, Symbols};

use crate::{
    Program,
    safety::{Analysis, Holds, Movable},
};

pub(crate) struct OldStateCheck<'p> {
    today: Analysis<'p>,
    holds: Holds,
}

impl<'p> OldStateCheck<'p> {
    pub fn new(program: &'p Program, kept: &[usize]) -> Self {
        let today = Analysis::new(program);
        Self { holds: Holds::new(&today, kept), today }
    }

    /// Grants what a query asks under today's rules, and says whether that was anything new.
    pub fn grant(&mut self, query: &Clause, symbols: &Symbols) -> bool {
        let lacking = self.holds.lacking(&self.today, query, symbols);
        let is_new = !lacking.is_empty();
        self.holds.grant(&self.today, lacking);
        is_new
    }

    /// A predicate in which something could move then that may not now.
    pub fn unsafe_in(&self, then: &Movable) -> Option<String> {
        let now = Movable::new(&self.today, &self.holds);
        let of = |predicate| now.runs[now.runs.partition_point(|it| it.predicate < predicate)..].iter();
        let lost = then.runs.iter().find(|run| {
            !of(run.predicate).take_while(|it| it.predicate == run.predicate).any(|wider| wider.covers(run))
        });
        lost.map(|run| self.today.program.indicator(run.predicate))
    }
}

pub(crate) fn now_unsafe(what: &str) -> Error {
    let cause = format!("the release that made it let {what} be reordered in a way that is now known to be unsafe");
    Error::new("--state", format_args!("{cause}; start a new state"))
}
