//! Unit propagation under assumptions that can be taken back.

mod explanation;
mod learning;
mod watches;

use crate::{Lit, Var};
pub use learning::Choice;
use watches::Watch;

/// Clauses, and all that follows from them and from some assumptions by unit propagation.
///
/// ```
/// use palo_sat::{Propagator, Var};
///
/// let [a, b, c] = [0, 1, 2].map(|index| Var::new(index).positive());
/// let mut propagator = Propagator::default();
/// propagator.add_clause(&[!a, !b, c]);
///
/// let start = propagator.mark();
/// assert!(propagator.assume(a) && propagator.assume(!c));
/// assert_eq!(propagator.value(b), Some(false));
/// assert!(!propagator.assume(b));
/// assert_eq!(propagator.blame_conflict(), [a, !c, b]);
/// propagator.undo(start);
/// assert_eq!(propagator.value(b), None);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Propagator {
    /// How many variables are in use. After a `clear` the tables may be longer.
    variables: usize,
    /// By literal.
    values: Vec<Option<bool>>,
    /// By variable, while it has a value.
    reasons: Vec<Reason>,
    /// The true literals, oldest first.
    trail: Vec<Lit>,
    /// How much of the trail follows from the clauses alone.
    facts: usize,
    /// By literal, what it implies through a clause of two.
    implications: Vec<Vec<Lit>>,
    /// By literal, the longer clauses to visit when it turns false.
    watches: Vec<Vec<Watch>>,
    /// The longer clauses, each after its length. The first two literals of each are watched.
    arena: Vec<Lit>,
    /// A false literal that was to be made true, and why.
    conflict: Option<(Lit, Reason)>,
    contradictory: bool,
    /// Where on the trail each choice stands.
    choices: Vec<usize>,
    /// By variable, and zero except while a conflict is analysed.
    flags: Vec<u8>,
    work: u64,
    scratch: Vec<Lit>,
}

/// A moment to which a [`Propagator`] can go back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark(usize);

impl Mark {
    /// How long the trail was then.
    pub fn trail_len(self) -> usize {
        self.0
    }
}

/// Why a literal is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reason {
    /// It follows from the clauses alone.
    Fact,
    /// It was assumed or chosen.
    Assumed,
    /// A clause of two, whose other literal is this false one.
    Pair(Lit),
    /// The clause that starts here in the arena.
    Clause(u32),
}

impl Propagator {
    /// Forgets every clause and assumption, in time proportional to what was in use, and keeps the memory.
    pub fn clear(&mut self) {
        let lits = 2 * self.variables;
        self.values[..lits].fill(None);
        self.implications[..lits].iter_mut().for_each(Vec::clear);
        self.watches[..lits].iter_mut().for_each(Vec::clear);
        self.trail.clear();
        self.arena.clear();
        self.choices.clear();
        (self.variables, self.facts, self.conflict, self.contradictory) = (0, 0, None, false);
    }

    /// One more than the index of the last variable that it has met.
    pub fn variables(&self) -> usize {
        self.variables
    }

    /// Makes room for a variable and those before it. Clauses and assumptions do this by themselves.
    #[inline]
    pub fn declare(&mut self, var: Var) {
        if var.index() >= self.variables {
            self.grow(var.index() + 1);
        }
    }

    #[cold]
    fn grow(&mut self, variables: usize) {
        self.variables = variables;
        if variables > self.reasons.len() {
            self.reasons.resize(variables, Reason::Assumed);
            self.flags.resize(variables, 0);
            self.values.resize(2 * variables, None);
            self.implications.resize_with(2 * variables, Vec::new);
            self.watches.resize_with(2 * variables, Vec::new);
        }
    }

    /// Takes back every assumption, and adds a clause. Returns false once the clauses are seen to contradict each other.
    pub fn add_clause(&mut self, clause: &[Lit]) -> bool {
        self.undo_all();
        let mut open = std::mem::take(&mut self.scratch);
        open.clear();
        open.extend(clause.iter().filter(|&&lit| self.value(lit) != Some(false)));
        open.sort_unstable();
        open.dedup();
        if let Some(last) = open.last() {
            self.declare(last.var());
        }
        let satisfied = open.iter().any(|&lit| self.is_true(lit)) || open.windows(2).any(|pair| pair[0] == !pair[1]);
        match open[..] {
            _ if satisfied || self.contradictory => {}
            [] => self.contradictory = true,
            [fact] => {
                self.contradictory = !self.assume(fact);
                self.trail[self.facts..].iter().for_each(|lit| self.reasons[lit.var().index()] = Reason::Fact);
                (self.facts, self.conflict) = (self.trail.len(), None);
            }
            _ => _ = self.attach(&open),
        }
        self.scratch = open;
        !self.contradictory
    }

    /// Whether propagation has shown that the clauses alone have no model.
    pub fn is_contradictory(&self) -> bool {
        self.contradictory
    }

    /// How many literals and clauses propagation has visited: a clock that reads the same on every machine.
    #[inline]
    pub fn work(&self) -> u64 {
        self.work
    }

    /// The value of a literal, if it has one.
    #[inline]
    pub fn value(&self, lit: Lit) -> Option<bool> {
        self.values.get(lit.index()).copied().flatten()
    }

    /// Whether a literal has the value true.
    #[inline]
    pub fn is_true(&self, lit: Lit) -> bool {
        self.value(lit) == Some(true)
    }

    /// The true literals, oldest first.
    #[inline]
    pub fn trail(&self) -> &[Lit] {
        &self.trail
    }

    /// The true literals that rest on no assumption.
    #[inline]
    pub fn facts(&self) -> &[Lit] {
        &self.trail[..self.facts]
    }

    /// The present moment.
    #[inline]
    pub fn mark(&self) -> Mark {
        Mark(self.trail.len())
    }

    /// The literals that have become true since a moment.
    #[inline]
    pub fn since(&self, mark: Mark) -> &[Lit] {
        &self.trail[mark.0..]
    }

    /// Makes a literal true and draws the consequences. Returns false on a conflict, and from then on until
    /// [`Propagator::undo`] goes back to a mark from before the conflict.
    #[inline]
    pub fn assume(&mut self, lit: Lit) -> bool {
        debug_assert!(self.choices.is_empty(), "assumptions come before choices");
        if self.contradictory || self.conflict.is_some() {
            return false;
        }
        self.declare(lit.var());
        match self.value(lit) {
            Some(true) => {}
            Some(false) => self.conflict = Some((lit, Reason::Assumed)),
            None => self.conflict = self.propagate(lit, Reason::Assumed).err(),
        }
        self.conflict.is_none()
    }

    /// Assumes each literal in turn, until there is a conflict.
    pub fn assume_all(&mut self, lits: &[Lit]) -> bool {
        !self.contradictory && self.conflict.is_none() && lits.iter().all(|&lit| self.assume(lit))
    }

    /// Assumes a literal if that brings no conflict, and otherwise changes nothing.
    #[inline]
    pub fn try_assume(&mut self, lit: Lit) -> bool {
        if self.conflict.is_some() {
            return false;
        }
        let before = self.mark();
        let consistent = self.assume(lit);
        if !consistent {
            self.undo(before);
        }
        consistent
    }

    /// Takes back what was assumed or chosen after a mark, and any conflict.
    #[inline]
    pub fn undo(&mut self, mark: Mark) {
        let kept = mark.0.clamp(self.facts, self.trail.len());
        for lit in self.trail.drain(kept..) {
            self.values[lit.index()] = None;
            self.values[(!lit).index()] = None;
        }
        while self.choices.pop_if(|place| *place >= kept).is_some() {}
        self.conflict = None;
    }

    /// Takes back every assumption.
    #[inline]
    pub fn undo_all(&mut self) {
        self.undo(Mark(0));
    }
}
