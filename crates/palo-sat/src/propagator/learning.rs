//! Choices, and the clause that is learned when one leads to a conflict (the first unique implication point).

use super::{Mark, Propagator, Reason};
use crate::{Cnf, Lit};

/// The variable got its value at or after the latest choice.
const RECENT: u8 = 1;
/// It has a part in the conflict.
const INVOLVED: u8 = 2;

/// What came of [`Propagator::choose`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// The literal is true, and so is what follows from it.
    Stands,
    /// The propagator learned from a conflict, went back to this moment, and drew new consequences from there.
    Retreated(Mark),
    /// The assumptions are in conflict, whatever is chosen.
    Refuted,
}

impl Propagator {
    /// Makes an open literal true as a guess, after all assumptions. Whoever goes on choosing has a complete solver.
    ///
    /// Each conflict adds one clause to `lemmas`. Those of two or more literals are also kept until
    /// [`Propagator::clear`]; one of a single literal lasts only if the caller adds it.
    pub fn choose(&mut self, lit: Lit, lemmas: &mut Cnf) -> Choice {
        debug_assert!(self.value(lit).is_none() && self.conflict.is_none());
        self.declare(lit.var());
        self.choices.push(self.trail.len());
        self.conflict = self.propagate(lit, Reason::Assumed).err();
        let mut outcome = Choice::Stands;
        while let Some(conflict) = self.conflict {
            let Some(&latest) = self.choices.last() else { return Choice::Refuted };
            let mut lemma = std::mem::take(&mut self.scratch);
            let back_to = self.analyse(conflict, latest, &mut lemma);
            self.undo(back_to);
            let reason = if lemma.len() == 1 { Reason::Fact } else { self.attach(&lemma) };
            self.conflict = self.propagate(lemma[0], reason).err();
            lemmas.push(lemma.iter().copied());
            (self.scratch, outcome) = (lemma, Choice::Retreated(back_to));
        }
        outcome
    }

    /// Fills `lemma`, with the literal that it will imply first, and returns the moment at which it implies it.
    fn analyse(&mut self, (lit, reason): (Lit, Reason), latest: usize, lemma: &mut Vec<Lit>) -> Mark {
        let mut flags = std::mem::take(&mut self.flags);
        self.trail[latest..].iter().for_each(|lit| flags[lit.var().index()] = RECENT);
        lemma.clear();
        lemma.push(lit);
        let mut open =
            self.involve(&[lit], &mut flags, lemma) + self.involve(self.antecedents(&reason), &mut flags, lemma);
        for &lit in self.trail[latest..].iter().rev() {
            if flags[lit.var().index()] & INVOLVED != 0 {
                open -= 1;
                if open == 0 {
                    lemma[0] = !lit;
                    break;
                }
                open += self.involve(self.antecedents(&self.reasons[lit.var().index()]), &mut flags, lemma);
            }
        }
        let mut kept = 1;
        for place in 1..lemma.len() {
            if !self.is_redundant(lemma[place], &flags) {
                lemma.swap(kept, place);
                kept += 1;
            }
        }
        self.work += 4 * (self.trail.len() - latest + lemma.len()) as u64;
        self.trail[latest..].iter().chain(&lemma[kept..]).for_each(|lit| flags[lit.var().index()] = 0);
        lemma.truncate(kept);

        // The newest of its older literals says how far to go back, and must be watched.
        let newest = self.trail[..latest].iter().rposition(|lit| flags[lit.var().index()] != 0);
        if let Some(place) = newest.and_then(|newest| lemma.iter().position(|&lit| lit == !self.trail[newest])) {
            lemma.swap(1, place);
        }
        lemma.iter().for_each(|lit| flags[lit.var().index()] = 0);
        self.flags = flags;
        Mark(self.choices[newest.map_or(0, |newest| self.choices.partition_point(|&place| place <= newest))])
    }

    /// Flags new literals as involved. The older ones join the lemma, and the recent ones are counted.
    fn involve(&self, lits: &[Lit], flags: &mut [u8], lemma: &mut Vec<Lit>) -> usize {
        let mut recent = 0;
        for &lit in lits {
            let flag = &mut flags[lit.var().index()];
            if *flag & INVOLVED == 0 && self.reasons[lit.var().index()] != Reason::Fact {
                if *flag == RECENT {
                    recent += 1
                } else {
                    lemma.push(lit)
                }
                *flag |= INVOLVED;
            }
        }
        recent
    }

    /// Whether the other literals of the lemma already make this one false.
    fn is_redundant(&self, lit: Lit, flags: &[u8]) -> bool {
        let reason = &self.reasons[lit.var().index()];
        let is_covered =
            |cause: &Lit| flags[cause.var().index()] != 0 || self.reasons[cause.var().index()] == Reason::Fact;
        *reason != Reason::Assumed && self.antecedents(reason).iter().all(is_covered)
    }
}
