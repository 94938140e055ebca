//! Finds the predicates that can contradict nothing, and indexes the clauses accordingly.
//!
//! A predicate is inert if no fact denies it, and each clause that has it as a condition concludes an inert one.
//! Making all of them true satisfies every clause in which one appears. So such a clause matters only to a query that
//! reaches it backwards, and a rule that gathers conclusions from everyone does not link everyone.

use super::Theory;

impl Theory {
    pub(super) fn index_clauses(&mut self) {
        for (number, literal) in (0..).zip(&self.literals).filter(|(_, literal)| literal.is_positive) {
            self.predicates[literal.atom[0] as usize].heads.push(number);
        }
        self.find_inert();
        for (number, literal) in (0..).zip(&self.literals) {
            let is_builtin = self.vocabulary.builtin(literal.atom[0]).is_some();
            if !literal.is_positive && !is_builtin && !self.clauses[literal.clause as usize].is_inert {
                self.predicates[literal.atom[0] as usize].bodies.push(number);
            }
        }
    }

    /// Takes every predicate for inert, and strikes them off until the rest are.
    fn find_inert(&mut self) {
        let heads = |clause| self.literals_of(clause).iter().filter(|literal| literal.is_positive).count();
        let conditions = |clause| {
            self.literals_of(clause).iter().filter(|literal| !literal.is_positive).map(|literal| literal.atom[0])
        };
        let mut inert_heads: Vec<usize> = self.clauses.iter().map(heads).collect();
        let mut is_inert = vec![true; self.predicates.len()];
        let denied = (0..).zip(&self.predicates).filter(|(_, predicate)| predicate.has_denials);
        let headless = self.clauses.iter().filter(|clause| heads(clause) == 0);
        let mut struck: Vec<u32> = denied.map(|(number, _)| number).chain(headless.flat_map(conditions)).collect();
        while let Some(predicate) = struck.pop() {
            if !std::mem::take(&mut is_inert[predicate as usize]) {
                continue;
            }
            for &literal in self.predicate(predicate).heads.rows() {
                let clause = self.literals[literal as usize].clause as usize;
                inert_heads[clause] -= 1;
                if inert_heads[clause] == 0 {
                    struck.extend(conditions(&self.clauses[clause]));
                }
            }
        }
        self.predicates.iter_mut().zip(is_inert).for_each(|(predicate, is_inert)| predicate.is_inert = is_inert);
        self.clauses.iter_mut().zip(inert_heads).for_each(|(clause, heads)| clause.is_inert = heads > 0);
    }
}
