//! The clauses of three or more literals, as rules that sleep until the base no longer satisfies them.
//!
//! After the renaming a clause reads: if all of its *body* is flipped, flip one of its *heads*. Each rule watches one
//! variable of its body that is not flipped, so taking a flip back costs nothing.

use palo_sat::Cnf;

/// Where a rule starts in the arena.
pub(super) type RuleId = u32;

#[derive(Clone, Debug)]
pub(super) struct Rules {
    /// Each rule as the ends of its body and of its heads, then its body, then its heads.
    arena: Vec<u32>,
    watching: Vec<Vec<RuleId>>,
    pub work: u64,
}

impl Rules {
    pub fn new(clauses: &Cnf, variables: usize) -> Self {
        let (mut arena, mut watching) = (Vec::new(), vec![Vec::new(); variables]);
        for clause in clauses.iter().filter(|clause| clause.len() > 2) {
            let rule = arena.len();
            arena.extend([0, 0]);
            for (end, positive) in [(rule, false), (rule + 1, true)] {
                arena.extend(
                    clause.iter().filter(|lit| lit.is_positive() == positive).map(|lit| lit.var().index() as u32),
                );
                arena[end] = arena.len() as u32;
            }
            watching[arena[rule + 2] as usize].push(rule as RuleId);
        }
        Self { arena, watching, work: 0 }
    }

    /// Calls `fired` with each rule whose body is complete now that `var` is flipped.
    #[inline(always)]
    pub fn wake(&mut self, var: u32, is_flipped: impl Fn(u32) -> bool, mut fired: impl FnMut(RuleId)) {
        if self.watching[var as usize].is_empty() {
            return;
        }
        let mut rules = std::mem::take(&mut self.watching[var as usize]);
        self.work += 8 * rules.len() as u64;
        rules.retain(|&rule| {
            let unflipped = self.body(rule).iter().copied().find(|&other| !is_flipped(other));
            match unflipped {
                Some(other) => self.watching[other as usize].push(rule),
                None => fired(rule),
            }
            unflipped.is_none()
        });
        self.watching[var as usize] = rules;
    }

    #[inline]
    pub fn body(&self, rule: RuleId) -> &[u32] {
        &self.arena[rule as usize + 2..self.arena[rule as usize] as usize]
    }

    /// The heads, with the one to try first in front.
    #[inline]
    pub fn heads(&self, rule: RuleId) -> &[u32] {
        &self.arena[self.arena[rule as usize] as usize..self.arena[rule as usize + 1] as usize]
    }

    /// Puts one of the heads in front.
    #[inline]
    pub fn prefer(&mut self, rule: RuleId, place: usize) {
        let first = self.arena[rule as usize] as usize;
        self.arena.swap(first, first + place);
    }
}
