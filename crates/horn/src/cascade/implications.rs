//! For some literals, the literals that cannot hold with them: the part of the weakening with two literals a clause.

use palo_sat::Lit;

use super::question::Question;

const MOST_BYTES: usize = 32 << 20;

#[derive(Clone, Debug)]
pub(super) struct Implications {
    /// By literal, where its row of bits starts. Those without one share the empty row at 0.
    starts: Vec<u32>,
    rows: Vec<u64>,
    width: usize,
    pub work: u64,
}

impl Implications {
    pub fn new(variables: usize) -> Self {
        let width = (2 * variables).div_ceil(64);
        Self { starts: vec![0; 2 * variables], rows: vec![0; width], width, work: 0 }
    }

    /// Whether a literal has no row yet, and there is room for one.
    pub fn wants(&self, lit: Lit) -> bool {
        self.starts[lit.index()] == 0 && 8 * (self.rows.len() + self.width) <= MOST_BYTES
    }

    /// Records that a literal implies some others, as far as there is room.
    pub fn add(&mut self, lit: Lit, implied: &[Lit]) {
        if self.wants(lit) {
            self.starts[lit.index()] = self.rows.len() as u32;
            self.rows.resize(self.rows.len() + self.width, 0);
        }
        if let start @ 1.. = self.starts[lit.index()] as usize {
            implied.iter().map(|&lit| (!lit).index()).for_each(|bit| self.rows[start + bit / 64] |= 1 << (bit % 64));
        }
    }

    #[inline]
    pub fn prove(&mut self, question: &Question) -> bool {
        let Question { context, rest, .. } = *question;
        for lit in question.focus() {
            self.work += (2 + context.len() + rest.len()) as u64;
            let row = &self.rows[self.starts[lit.index()] as usize..];
            let clashes = |found: u64, other: &Lit| found | row[other.index() / 64] >> (other.index() % 64);
            if rest.iter().fold(context.iter().fold(0, clashes), clashes) & 1 == 1 {
                return true;
            }
        }
        false
    }
}
