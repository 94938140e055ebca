//! Passing over the facts for which the next goal fails, which is most of the work of a badly ordered join.
//!
//! They cost the same fuel as if each were tried. But in a plain loop their look-ups overlap, which matters most once
//! an index outgrows the processor's cache.

use super::{
    cell::{Cell, Tag},
    compile::Predicate,
    heap::Heap,
    machine::{Choice, FEW_ROWS, INFERENCE},
    table::Table,
};

/// The fuel of a further row that matches, and of the call that fails after it.
const FAILURE: i64 = 2 * (INFERENCE + 1);

impl Choice<'_> {
    /// Drops the next rows for which the goal after this choice would find nothing.
    ///
    /// That goal calls the facts `next`, with arguments as `written` in a clause whose variables begin at `base`.
    #[inline(never)]
    pub(super) fn pass_over_failures<const N: usize>(
        &mut self,
        heap: &mut Heap,
        next: &Table,
        written: [Cell; N],
        base: usize,
    ) {
        let Some(Predicate::Facts(facts)) = self.predicate.filter(|_| self.has_matched) else { return };
        heap.undo(self.bindings as usize);
        let own = &heap.cells[self.args as usize..][..facts.arity()];
        // With a variable in two places, not every row matches.
        if (1..own.len()).any(|column| own[column].tag == Tag::Ref && own[..column].contains(&own[column])) {
            return;
        }
        let args = written.map(|arg| heap.argument(arg, base));
        let columns = args.map(|arg| own.iter().position(|&other| arg.tag == Tag::Ref && other == arg));
        let key = |row: u32| -> [Cell; N] {
            std::array::from_fn(|place| columns[place].map_or(args[place], |column| facts.row(row)[column]))
        };
        // The last row is left to end the choice.
        let rows = self.rows[..(self.rows.len() - 1).min((heap.fuel.max(0) / FAILURE) as usize)].iter();
        // What is bound already may leave so few of the next facts that they are quicker to compare than to look up.
        let failures = match next.candidates(&args, &heap.cells) {
            few if few.len() <= FEW_ROWS => {
                let differs =
                    |key: &[Cell; N], fact: &[Cell]| (0..N).any(|at| columns[at].is_some() && key[at] != fact[at]);
                rows.map(|&row| key(row)).take_while(|key| few.iter().all(|&fact| differs(key, next.row(fact)))).count()
            }
            _ => next.index_for(&key(self.rows[0])).map_or(0, |index| {
                rows.take_while(|&&row| next.find(index, &key(row), &heap.cells).is_empty()).count()
            }),
        };
        heap.fuel -= FAILURE * failures as i64;
        self.rows = &self.rows[failures..];
    }
}
