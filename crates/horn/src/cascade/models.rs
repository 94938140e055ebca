//! Known models, as a row of bits for each variable. A model is the strongest strengthening of all.
//!
//! One model in which a query is false shows that the theory does not entail it.

use palo_sat::{Lit, Var};

use super::question::Question;

const WORDS: usize = 4;
const PER_BLOCK: usize = 64 * WORDS;
const MOST_MODELS: usize = 1_024;
const MOST_BYTES: usize = 32 << 20;

/// One bit for each model of a block.
type Mask = [u64; WORDS];

#[derive(Clone, Debug)]
struct Block {
    in_use: Mask,
    /// By variable, the models that flip it.
    rows: Vec<Mask>,
}

impl Block {
    /// Those of some models in which all the literals hold.
    #[inline]
    fn narrow(&self, models: Mask, lits: &[Lit]) -> Mask {
        lits.iter().fold(models, |models, &lit| self.having(models, lit))
    }

    #[inline(always)]
    fn having(&self, models: Mask, lit: Lit) -> Mask {
        let (row, sign) = (&self.rows[lit.var().index()], if lit.is_positive() { 0 } else { u64::MAX });
        std::array::from_fn(|word| models[word] & (row[word] ^ sign))
    }
}

#[inline]
fn any(models: Mask) -> bool {
    models.into_iter().fold(0, |all, word| all | word) != 0
}

#[derive(Clone, Debug)]
pub(super) struct Models {
    variables: usize,
    capacity: usize,
    added: usize,
    blocks: Vec<Block>,
    /// The blocks with models of the context, and those models.
    in_context: Vec<(usize, Mask)>,
    key: u64,
    pub work: u64,
}

impl Models {
    /// Begins with the base.
    pub fn new(variables: usize) -> Self {
        let capacity = (8 * MOST_BYTES / variables).clamp(PER_BLOCK, MOST_MODELS) / PER_BLOCK * PER_BLOCK;
        let (blocks, in_context) = Default::default();
        let mut models = Self { variables, capacity, added: 0, blocks, in_context, key: 0, work: 0 };
        models.add(|_| false);
        models
    }

    pub fn is_full(&self) -> bool {
        self.added >= self.capacity
    }

    /// Adds a model, in the place of the oldest if there is no room.
    pub fn add(&mut self, is_flipped: impl Fn(Var) -> bool) {
        let place = self.added % self.capacity;
        let (block, word, bit) = (place / PER_BLOCK, place / 64 % WORDS, place % 64);
        if block == self.blocks.len() {
            self.blocks.push(Block { in_use: [0; WORDS], rows: vec![[0; WORDS]; self.variables] });
        }
        let Block { in_use, rows } = &mut self.blocks[block];
        in_use[word] |= 1 << bit;
        for (var, row) in rows.iter_mut().enumerate() {
            row[word] = row[word] & !(1 << bit) | u64::from(is_flipped(Var::new(var))) << bit;
        }
        (self.added, self.key) = (self.added + 1, 0);
    }

    /// Whether all the literals hold in one of the models.
    #[inline]
    pub fn cover(&mut self, lits: &[Lit]) -> bool {
        self.blocks.iter().any(|block| {
            self.work += 2 + lits.len() as u64;
            any(block.narrow(block.in_use, lits))
        })
    }

    /// The same for the first block alone, without counting the work.
    #[inline(always)]
    pub fn first_block_covers(&self, lits: impl Iterator<Item = Lit>) -> bool {
        let block = &self.blocks[0];
        any(lits.fold(block.in_use, |models, lit| block.having(models, lit)))
    }

    #[inline]
    pub fn refute(&mut self, question: &Question) -> bool {
        if question.key == 0 {
            return self.cover(question.rest);
        }
        if question.key != self.key {
            let narrowed = self.blocks.iter().map(|block| block.narrow(block.in_use, question.context));
            self.in_context.clear();
            self.in_context.extend(narrowed.enumerate().filter(|(_, models)| any(*models)));
            self.key = question.key;
        }
        self.work += 4;
        self.in_context.iter().any(|&(block, models)| any(self.blocks[block].narrow(models, question.rest)))
    }
}
