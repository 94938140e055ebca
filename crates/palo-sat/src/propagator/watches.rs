//! The inner loop: two watched literals to a clause, after Moskewicz et al., *Chaff* (2001).

use super::{Propagator, Reason};
use crate::Lit;

/// A clause that watches a literal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Watch {
    start: u32,
    /// Another of its literals. While that one is true, the clause need not be read.
    blocker: Lit,
}

impl Propagator {
    /// Stores a clause of two or more distinct literals, watching the first two. Returns it as a reason for the first.
    pub(super) fn attach(&mut self, clause: &[Lit]) -> Reason {
        let (first, second) = (clause[0], clause[1]);
        if clause.len() == 2 {
            self.implications[(!first).index()].push(second);
            self.implications[(!second).index()].push(first);
            return Reason::Pair(second);
        }
        self.arena.push(Lit::from_index(clause.len()));
        let start = u32::try_from(self.arena.len()).expect("fewer than 2³² literals");
        self.arena.extend_from_slice(clause);
        self.watches[first.index()].push(Watch { start, blocker: second });
        self.watches[second.index()].push(Watch { start, blocker: first });
        Reason::Clause(start)
    }

    /// The literals of the clause behind a reason. The one that it implied may be among them.
    pub(super) fn antecedents<'a>(&'a self, reason: &'a Reason) -> &'a [Lit] {
        match reason {
            Reason::Fact | Reason::Assumed => &[],
            Reason::Pair(other) => std::slice::from_ref(other),
            &Reason::Clause(start) => &self.arena[start as usize..][..self.arena[start as usize - 1].index()],
        }
    }

    /// Makes an open literal true, with all that follows. Fails with a false literal that a clause requires.
    pub(super) fn propagate(&mut self, lit: Lit, reason: Reason) -> Result<(), (Lit, Reason)> {
        let Self { values, reasons, trail, implications, watches, arena, work, .. } = self;
        let mut state = State { values, reasons, trail };
        let mut next = state.trail.len();
        state.require(lit, reason)?;
        while let Some(&lit) = state.trail.get(next) {
            next += 1;
            *work += (4 + implications[lit.index()].len() + 3 * watches[(!lit).index()].len()) as u64;
            for &implied in &implications[lit.index()] {
                state.require(implied, Reason::Pair(!lit))?;
            }
            if !watches[(!lit).index()].is_empty() {
                let mut watching = std::mem::take(&mut watches[(!lit).index()]);
                let outcome = state.visit(!lit, &mut watching, watches, arena);
                watches[(!lit).index()] = watching;
                outcome?;
            }
        }
        Ok(())
    }
}

/// The assignment, borrowed apart from the clauses.
struct State<'a> {
    values: &'a mut [Option<bool>],
    reasons: &'a mut [Reason],
    trail: &'a mut Vec<Lit>,
}

impl State<'_> {
    #[inline(always)]
    fn require(&mut self, lit: Lit, reason: Reason) -> Result<(), (Lit, Reason)> {
        match self.values[lit.index()] {
            Some(true) => {}
            Some(false) => return Err((lit, reason)),
            None => {
                self.values[lit.index()] = Some(true);
                self.values[(!lit).index()] = Some(false);
                self.reasons[lit.var().index()] = reason;
                self.trail.push(lit);
            }
        }
        Ok(())
    }

    /// Moves each clause that watches a false literal to another one, or else requires its last open literal.
    #[inline(always)]
    fn visit(
        &mut self,
        falsified: Lit,
        watching: &mut Vec<Watch>,
        watches: &mut [Vec<Watch>],
        arena: &mut [Lit],
    ) -> Result<(), (Lit, Reason)> {
        let mut place = 0;
        while let Some(watch) = watching.get_mut(place) {
            place += 1;
            if self.values[watch.blocker.index()] == Some(true) {
                continue;
            }
            let start = watch.start as usize;
            let length = arena[start - 1].index();
            let [first, second, rest @ ..] = &mut arena[start..start + length] else { unreachable!("a long clause") };
            let other = if *first == falsified { *second } else { *first };
            watch.blocker = other;
            if self.values[other.index()] == Some(true) {
                continue;
            }
            match rest.iter_mut().find(|lit| self.values[lit.index()] != Some(false)) {
                Some(open) => {
                    (*first, *second, *open) = (other, *open, falsified);
                    place -= 1;
                    watches[second.index()].push(watching.swap_remove(place));
                }
                None => self.require(other, Reason::Clause(watch.start))?,
            }
        }
        Ok(())
    }
}
