//! The queries that were left out, or did not run to their end.

use palo_logic::{Ending, Symbols};
use serde::Serialize;

use crate::Program;

/// The queries of one run that were left out, or did not run to their end as the program was written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Account {
    /// How many were used by an earlier run.
    pub known: u64,
    /// They depend on the order of answers, so what they call keeps its order and they are left out.
    pub need_order: Tally,
    /// They reached the limit, and count as that many inferences.
    pub cut_off: Tally,
    /// They raise an error, and count until then.
    pub raised: Tally,
    /// They need something that the prover lacks, and are left out.
    pub not_run: Tally,
    /// The first unknown predicate that one of those reached.
    pub unknown: Option<String>,
    /// If the program does define that, what it is that the prover cannot run, as in `tabled at p.pl:1`.
    pub unknown_because: Option<String>,
}

/// Some of the queries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    /// How many.
    pub count: u64,
    /// The line of the first.
    pub first_line: Option<u64>,
}

impl Account {
    /// Counts how a query ended as the program was written.
    pub(crate) fn count(&mut self, line: u64, ending: Ending, program: &Program, symbols: &Symbols) {
        match ending {
            Ending::Exhausted | Ending::Stopped => {}
            Ending::CutOff => self.cut_off.add(line),
            Ending::Raised => self.raised.add(line),
            Ending::Unsupported => self.not_run.add(line),
            Ending::Unknown(_) if self.unknown.is_some() => self.not_run.add(line),
            Ending::Unknown(functor) => {
                self.not_run.add(line);
                let own = program.predicates.find(functor);
                self.unknown = Some(own.map_or_else(|| functor.show(symbols), |own| program.indicator(own)));
                let opaque = own.and_then(|own| program.predicates.all[own].opaque);
                self.unknown_because = opaque.map(|(what, spot)| format!("{what} at {}", program.text.place(spot)));
            }
        }
    }
}

impl Tally {
    pub(crate) fn add(&mut self, line: u64) {
        self.count += 1;
        self.first_line.get_or_insert(line);
    }
}
