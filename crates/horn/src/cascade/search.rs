//! The lazy strengthening again, with unit propagation on all of Σ, and a lemma from each pick that fails.
//!
//! It picks only for rules that have fired, so it stops long before every variable has a value. That is enough for a
//! model: leave every open variable as in the base, and a rule that has not fired is satisfied by its unflipped body.

use palo_sat::{Choice, Cnf, Lit, Mark, Propagator, Var};

use super::{
    question::Question,
    rules::{RuleId, Rules},
};

/// The conflicts after which a question is left to the solver.
const PATIENCE: usize = 100;
/// The literals of lemmas that may be kept on top of as many as the theory has.
const SPARE_LEMMA_LITS: usize = 20_000;

#[derive(Clone, Debug)]
pub(super) struct Search {
    propagator: Propagator,
    rules: Rules,
    /// The rules that have fired, each with the place on the trail of the flip that fired it.
    fired: Vec<(usize, RuleId)>,
    /// How much of the trail has woken its rules.
    woken: usize,
    lemmas: Cnf,
    /// How many of the lemmas have been looked through for facts.
    sifted: usize,
    key: u64,
    /// Where the context ends, unless it is refuted.
    context_end: Option<Mark>,
    context_work: u64,
    work: u64,
}

impl Search {
    pub fn new(clauses: &Cnf, variables: usize) -> Self {
        let mut propagator = Propagator::default();
        propagator.declare(Var::new(variables - 1));
        clauses.iter().for_each(|clause| _ = propagator.add_clause(clause));
        let (rules, context_end) = (Rules::new(clauses, variables), Some(propagator.mark()));
        let (fired, lemmas) = Default::default();
        Self { propagator, rules, fired, woken: 0, lemmas, sifted: 0, key: 0, context_end, context_work: 0, work: 0 }
    }

    pub fn work(&self) -> u64 {
        self.work + self.rules.work + 2 * self.propagator.work()
    }

    /// The work that the latest context took to propagate.
    pub fn context_work(&self) -> u64 {
        self.context_work
    }

    /// The literals that are known to hold in every model. The list only grows.
    pub fn facts(&self) -> &[Lit] {
        self.propagator.facts()
    }

    /// Whether the query is entailed, if this stage can tell.
    pub fn settle(&mut self, question: &Question) -> Option<bool> {
        if question.key != self.key || question.key == 0 {
            self.leave_context();
            let before = self.work();
            self.context_end = self.propagator.assume_all(question.context).then(|| self.propagator.mark());
            self.key = question.key;
            if self.key != 0 {
                self.context_work = self.work() - before;
            }
        }
        let Some(context_end) = self.context_end else { return Some(true) };
        self.undo(context_end);
        if !self.propagator.assume_all(question.rest) {
            return Some(true);
        }
        let (give_up, mut next) = (self.lemmas.len() + PATIENCE, 0);
        while let Some(lit) = self.next_pick(&mut next) {
            match self.propagator.choose(lit, &mut self.lemmas) {
                Choice::Stands => {}
                Choice::Refuted => return Some(true),
                Choice::Retreated(_) if self.lemmas.len() >= give_up => return None,
                Choice::Retreated(mark) => {
                    self.forget_after(mark);
                    next = 0;
                }
            }
        }
        Some(false)
    }

    /// An open literal of the first fired rule, from `next` on, that has no true one.
    fn next_pick(&mut self, next: &mut usize) -> Option<Lit> {
        let Self { propagator, rules, fired, .. } = self;
        let lit = |var: u32, flipped: bool| Var::new(var as usize).lit(flipped);
        for (place, flip) in propagator.trail().iter().enumerate().skip(self.woken).filter(|(_, lit)| lit.is_positive())
        {
            let is_flipped = |var| propagator.is_true(lit(var, true));
            rules.wake(flip.var().index() as u32, is_flipped, |rule| fired.push((place, rule)));
        }
        self.woken = propagator.trail().len();
        while let Some(&(_, rule)) = fired.get(*next) {
            *next += 1;
            self.work += 12;
            // A retreat may have opened part of the body again, and keeping that as it is flips nothing.
            let body = rules.body(rule).iter().map(|&var| lit(var, false));
            let mut lits = body.chain(rules.heads(rule).iter().map(|&var| lit(var, true)));
            if !lits.clone().any(|lit| propagator.is_true(lit)) {
                return Some(lits.find(|&lit| propagator.value(lit).is_none()).expect("there is no conflict"));
            }
        }
        None
    }

    fn undo(&mut self, mark: Mark) {
        self.propagator.undo(mark);
        self.forget_after(mark);
    }

    fn forget_after(&mut self, mark: Mark) {
        self.woken = self.woken.min(mark.trail_len());
        while self.fired.pop_if(|(place, _)| *place >= mark.trail_len()).is_some() {}
    }

    /// Takes back all that is assumed, and makes facts of the lemmas that have one literal.
    pub fn leave_context(&mut self) {
        self.propagator.undo_all();
        self.forget_after(self.propagator.mark());
        for index in self.sifted..self.lemmas.len() {
            if let fact @ [_] = &self.lemmas[index] {
                self.propagator.add_clause(fact);
            }
        }
        (self.sifted, self.key) = (self.lemmas.len(), 0);
    }

    /// Adds a clause that the theory entails.
    pub fn add_lemma(&mut self, lemma: &[Lit]) {
        self.leave_context();
        self.propagator.add_clause(lemma);
        self.lemmas.push(lemma.iter().copied());
    }

    /// What a literal implies by propagation, or `None` if that ends in a conflict.
    pub fn consequences(&mut self, lit: Lit) -> Option<&[Lit]> {
        self.leave_context();
        let start = self.propagator.mark();
        self.propagator.assume(lit).then(|| self.propagator.since(start))
    }

    /// A model that has as many as it can of the `preferred`, first to last. They must mention every variable.
    pub fn model(&mut self, preferred: &[Lit]) -> Option<&Propagator> {
        self.leave_context();
        let (give_up, mut next) = (self.lemmas.len() + PATIENCE + preferred.len() / 16, 0);
        let mut granted: Vec<(Mark, usize)> = Vec::new();
        while let Some(&wanted) = preferred.get(next) {
            if self.propagator.value(wanted).is_some() {
                next += 1;
                continue;
            }
            granted.push((self.propagator.mark(), next));
            match self.propagator.choose(wanted, &mut self.lemmas) {
                Choice::Stands => {}
                Choice::Retreated(mark) if self.lemmas.len() < give_up => {
                    while let Some((_, place)) = granted.pop_if(|(made, _)| *made >= mark) {
                        next = place;
                    }
                }
                Choice::Retreated(_) | Choice::Refuted => return None,
            }
        }
        self.work += 10 * preferred.len() as u64;
        Some(&self.propagator)
    }

    pub fn has_too_many_lemmas(&self, clauses: &Cnf) -> bool {
        self.lemmas.lits().len() > clauses.lits().len() + SPARE_LEMMA_LITS
    }

    /// Starts again from `clauses`, with the facts and the shorter half of the lemmas.
    pub fn renew(&mut self, clauses: &Cnf) {
        self.leave_context();
        let fresh = Self { work: self.work(), ..Self::new(clauses, self.propagator.variables()) };
        let old = std::mem::replace(self, fresh);
        old.facts().iter().for_each(|&fact| _ = self.propagator.add_clause(&[fact]));
        let is_open = |lemma: &&[Lit]| !lemma.iter().any(|&lit| old.propagator.is_true(lit));
        let mut lemmas: Vec<&[Lit]> = old.lemmas.iter().filter(is_open).collect();
        lemmas.reverse();
        lemmas.sort_by_key(|lemma| lemma.len());
        for lemma in lemmas {
            if 2 * self.lemmas.lits().len() < clauses.lits().len() + SPARE_LEMMA_LITS {
                self.add_lemma(lemma);
            }
        }
    }
}
