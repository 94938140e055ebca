//! A Horn strengthening that is chosen anew for each question, and only as far as the question reaches.
//!
//! It runs Dowling–Gallier from the flipped literals of the question, and picks a rule's head only when the rule
//! fires. If that ends well, the base with those flips is a model. A conflict that rests on no pick is a proof.

use palo_sat::{Cnf, Lit};

use super::{
    question::Question,
    rules::{RuleId, Rules},
};
use crate::lists::Lists;

const OPEN: u8 = 0;
/// The question wants the variable as it is in the base.
const KEPT: u8 = 1;
const FLIPPED: u8 = 2;
/// The flip may rest on a pick.
const PICKED: u8 = 4;

/// How many picks may fail on one question, and how many may rest on each other, before the stage gives up.
const RETRIES: u32 = 100;
const DEEPEST: u32 = 64;
/// How often the picks begin again.
const ROUNDS: usize = 4;

/// A moment to go back to.
#[derive(Clone, Copy, Debug, Default)]
struct Level {
    trail: usize,
    waiting: usize,
}

/// What has been drawn from the context.
#[derive(Clone, Copy, Debug)]
enum ContextState {
    Refuted,
    /// What it forces, with picks still to make.
    Forced,
    /// The same, after its picks have failed.
    Stuck,
    /// A model of it, which ends here.
    Model(Level),
}

#[derive(Clone, Debug)]
pub(super) struct Lazy {
    /// By variable, those that must be flipped with it, and those that must not.
    implies: Lists,
    excludes: Lists,
    rules: Rules,
    flips: Flips,
    /// Rules that fired with several heads open.
    waiting: Vec<RuleId>,
    fired: Vec<RuleId>,
    key: u64,
    forced: Level,
    context_state: ContextState,
    retries: u32,
    work: u64,
}

#[derive(Clone, Debug)]
struct Flips {
    states: Vec<u8>,
    trail: Vec<u32>,
    /// [`PICKED`] once the present deduction may have used a pick.
    doubt: u8,
}

impl Flips {
    /// Gives a variable the state `KEPT` or `FLIPPED`, unless it has the other.
    #[inline(always)]
    fn set(&mut self, var: u32, wanted: u8) -> bool {
        let state = &mut self.states[var as usize];
        if *state == OPEN {
            *state = wanted | if wanted == FLIPPED { self.doubt } else { 0 };
            self.trail.push(var);
        } else if *state & wanted == 0 {
            self.doubt |= *state & PICKED;
            return false;
        }
        true
    }

    #[inline(always)]
    fn union(&self, vars: &[u32]) -> u8 {
        vars.iter().fold(OPEN, |union, &var| union | self.states[var as usize])
    }
}

impl Lazy {
    pub fn new(clauses: &Cnf, variables: usize) -> Self {
        let (mut implies, mut excludes) = (Vec::new(), Vec::new());
        for clause in clauses.iter() {
            let &[a, b] = clause else { continue };
            for (from, to) in [(a, b), (b, a)].into_iter().filter(|(from, _)| !from.is_positive()) {
                let pairs = if to.is_positive() { &mut implies } else { &mut excludes };
                pairs.push((from.var().index() as u32, to.var().index() as u32));
            }
        }
        Self {
            implies: Lists::new(variables, &implies),
            excludes: Lists::new(variables, &excludes),
            rules: Rules::new(clauses, variables),
            flips: Flips { states: vec![OPEN; variables], trail: Vec::new(), doubt: 0 },
            waiting: Vec::new(),
            fired: Vec::new(),
            key: 0,
            forced: Level::default(),
            context_state: ContextState::Stuck,
            retries: 0,
            work: 0,
        }
    }

    pub fn work(&self) -> u64 {
        self.work + self.rules.work
    }

    /// Whether the query is entailed, if this stage can tell.
    pub fn settle(&mut self, question: &Question) -> Option<bool> {
        if question.key != self.key {
            self.undo(Level::default());
            self.context_state =
                if self.assume(question.context) { ContextState::Forced } else { ContextState::Refuted };
            (self.key, self.forced) = (question.key, self.level());
        }
        if let ContextState::Forced = self.context_state {
            self.undo(self.forced);
            self.context_state = if self.pick(0) { ContextState::Model(self.level()) } else { ContextState::Stuck };
        }
        match self.context_state {
            ContextState::Refuted => return Some(true),
            ContextState::Model(model) => {
                let entailed = self.extend(model, model.waiting, question.rest);
                if entailed.is_some() || model.trail == self.forced.trail {
                    return entailed;
                }
                self.context_state = ContextState::Forced;
            }
            ContextState::Forced | ContextState::Stuck => {}
        }
        self.extend(self.forced, 0, question.rest)
    }

    /// Adds literals at a level where the first `satisfied` of the waiting rules have a flipped head.
    fn extend(&mut self, level: Level, satisfied: usize, lits: &[Lit]) -> Option<bool> {
        self.undo(level);
        // A conflict proves the query only if it rests on no pick, since another pick might have avoided it.
        if self.assume(lits) { self.pick(satisfied).then_some(false) } else { (self.flips.doubt == 0).then_some(true) }
    }

    fn assume(&mut self, lits: &[Lit]) -> bool {
        let from = self.flips.trail.len();
        self.flips.doubt = 0;
        self.work += 10 + 3 * lits.len() as u64;
        lits.iter().all(|lit| self.flips.set(lit.var().index() as u32, if lit.is_positive() { FLIPPED } else { KEPT }))
            && self.close(from)
    }

    /// Draws what the trail forces from `next` on. Returns false on a conflict.
    fn close(&mut self, mut next: usize) -> bool {
        let flips = &mut self.flips;
        while let Some(&var) = flips.trail.get(next) {
            next += 1;
            if flips.states[var as usize] == KEPT {
                continue;
            }
            let (implied, excluded) = (self.implies.of(var), self.excludes.of(var));
            self.work += (12 + 2 * implied.len() + excluded.len() / 2) as u64;
            let rivals = flips.union(excluded);
            flips.doubt |= rivals & PICKED;
            if rivals & FLIPPED != 0 || !implied.iter().all(|&other| flips.set(other, FLIPPED)) {
                return false;
            }
            self.fired.clear();
            self.rules.wake(var, |var| flips.states[var as usize] >= FLIPPED, |rule| self.fired.push(rule));
            for &rule in &self.fired {
                let heads = self.rules.heads(rule);
                let mut possible = heads.iter().filter(|&&head| flips.states[head as usize] != KEPT);
                match (possible.next(), possible.next()) {
                    (Some(_), Some(_)) => self.waiting.push(rule),
                    (only, _) => {
                        flips.doubt |= flips.union(self.rules.body(rule)) & PICKED;
                        if !only.is_some_and(|&head| flips.set(head, FLIPPED)) {
                            return false;
                        }
                    }
                }
            }
        }
        true
    }

    /// Flips a head of each waiting rule from `first` on. A rule that is left without one goes first in a new round.
    fn pick(&mut self, first: usize) -> bool {
        let level = self.level();
        (self.flips.doubt, self.retries) = (PICKED, RETRIES);
        // The list itself keeps its order, since each level owns a stretch of it.
        let mut urgent = [0; ROUNDS];
        for round in (0..ROUNDS).rev() {
            let mut order = urgent[round + 1..].iter().copied().chain(first..level.waiting);
            match order.find(|&next| !self.satisfy(self.waiting[next], DEEPEST)) {
                None => return true,
                Some(stuck) if self.flips.trail.len() > level.trail => urgent[round] = stuck,
                Some(_) => break,
            }
            self.undo(level);
        }
        false
    }

    /// Flips the first head that brings no conflict, and fires only rules that can be satisfied in turn.
    fn satisfy(&mut self, rule: RuleId, depth: u32) -> bool {
        let (heads, level) = (self.rules.heads(rule), self.level());
        self.work += 6 + heads.len() as u64 / 2;
        if self.flips.union(heads) & FLIPPED != 0 {
            return true;
        }
        for place in 0..heads.len() {
            if depth == 0 || self.retries == 0 {
                break;
            }
            if self.flips.set(self.rules.heads(rule)[place], FLIPPED)
                && self.close(level.trail)
                && (level.waiting..self.waiting.len()).all(|next| self.satisfy(self.waiting[next], depth - 1))
            {
                self.rules.prefer(rule, place);
                return true;
            }
            self.retries = self.retries.saturating_sub(1);
            self.undo(level);
        }
        false
    }

    fn level(&self) -> Level {
        Level { trail: self.flips.trail.len(), waiting: self.waiting.len() }
    }

    #[inline]
    fn undo(&mut self, level: Level) {
        self.flips.trail.drain(level.trail..).for_each(|var| self.flips.states[var as usize] = OPEN);
        self.waiting.truncate(level.waiting);
    }
}
