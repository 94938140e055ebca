//! What the cheap stages learn from a question that they missed.

use palo_sat::{Cnf, Lit};

use super::{lazy::Lazy, question::Question, stages::Stages};

/// The clauses are simplified by new facts only after work of so many times their size.
const WORK_PER_SIMPLIFICATION: u64 = 400;
/// The search leaves a context only after work of so many times what it takes to come back.
const WORK_PER_LEAVING: u64 = 8;

impl Stages {
    /// Learns from an answer that took `work`.
    pub fn learn(&mut self, question: &Question, entailed: bool, work: u64) {
        // Learning makes the search give up its context, so within one it waits until that is a small matter.
        self.unlearned += work;
        let may_leave = question.key == 0 || self.unlearned > WORK_PER_LEAVING * self.search.context_work();
        let wants_model = !entailed && self.sampler.miss(question, work, self.models.is_full());
        if may_leave && (entailed || wants_model) {
            if entailed {
                self.learn_why(question)
            } else {
                self.make_model()
            }
            self.unlearned = 0;
        }
        self.maintain();
    }

    /// Takes in new facts, and sheds lemmas if there are too many. No question may be under way.
    pub fn maintain(&mut self) {
        self.note_facts();
        let is_due = self.work - self.simplified_at > WORK_PER_SIMPLIFICATION * self.theory.size();
        let has_new_facts = 50 * (self.facts.0 - self.facts.1) > self.theory.variables - self.facts.0;
        if is_due && has_new_facts || self.search.has_too_many_lemmas(&self.theory.clauses) {
            self.simplify();
        }
    }

    fn make_model(&mut self) {
        let before = self.search.work();
        if let Some(model) = self.search.model(self.sampler.preferred()) {
            self.models.add(|var| model.is_true(var.positive()));
        }
        self.sampler.spend(self.search.work() - before);
    }

    /// Looks for the one or two literals that make a question impossible.
    fn learn_why(&mut self, question: &Question) {
        for lit in question.focus() {
            if self.is_impossible(lit) {
                return self.search.add_lemma(&[!lit]);
            }
        }
        if let (0, lits @ ([_, _] | [_, _, _])) = (question.key, question.rest)
            && !self.implications.prove(question)
        {
            for (place, &first) in lits.iter().enumerate() {
                for &second in &lits[place + 1..] {
                    if lits.len() == 2 || self.is_refuted(&[first, second]) {
                        return self.implications.add(first, &[!second]);
                    }
                }
            }
        }
    }

    /// Whether no model has a literal. It looks once at each literal, and keeps what that literal implies.
    fn is_impossible(&mut self, lit: Lit) -> bool {
        let unexamined = lit.is_positive() && !std::mem::replace(&mut self.examined[lit.var().index()], true);
        if unexamined && self.is_refuted(&[lit]) {
            return true;
        }
        self.implications.wants(lit)
            && self.search.consequences(lit).map(|implied| self.implications.add(lit, implied)).is_none()
    }

    fn is_refuted(&mut self, lits: &[Lit]) -> bool {
        !self.models.cover(lits) && self.search.settle(&Question::plain(lits)) == Some(true)
    }

    /// Copies the search's new facts. Each is negative, since the base is a model.
    pub fn note_facts(&mut self) {
        let facts = self.search.facts();
        facts[self.facts.0..].iter().for_each(|fact| self.units.add(fact.var()));
        self.facts.0 = facts.len();
    }

    /// The clauses that no fact satisfies, without their false literals.
    pub fn simplified_clauses(&self) -> Cnf {
        let (mut clauses, is_dead) = (Cnf::default(), |lit: &Lit| self.units.is_dead(lit.var()));
        for clause in self.theory.clauses.iter() {
            if !clause.iter().any(|lit| !lit.is_positive() && is_dead(lit)) {
                clauses.push(clause.iter().copied().filter(|lit| !is_dead(lit)));
            }
        }
        clauses
    }

    #[cold]
    fn simplify(&mut self) {
        let clauses = self.simplified_clauses();
        self.search.renew(&clauses);
        if self.facts.0 > self.facts.1 {
            self.lazy = Lazy::new(&clauses, self.theory.variables);
        }
        (self.facts, self.simplified_at) = ((0, self.facts.0), self.work);
        self.note_facts();
    }
}
