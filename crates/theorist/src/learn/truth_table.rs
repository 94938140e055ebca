//! A problem with few open atoms, as a bit for each way that they can be. It is decided without a solver.

use palo_sat::Lit;
use smallvec::SmallVec;

use crate::{Truth, ground::Problem};

/// A bit for each assignment to the open atoms.
type Rows = u128;

/// A problem in which each default says something of the open atoms by itself.
#[derive(Debug)]
pub(super) struct TruthTable {
    facts: Rows,
    goal: Rows,
    /// In the order of their numbers.
    defaults: Vec<Rows>,
}

/// The preferred subtheory under one order.
pub(super) struct Subtheory<'t> {
    table: &'t TruthTable,
    rows: Rows,
    /// The places of the defaults that ruled some row out. Any other follows from those above it, or is refused.
    pub decisive: SmallVec<[usize; 8]>,
}

impl TruthTable {
    /// `involved` are the problem's defaults, sorted, of which each has one instance.
    pub fn new(problem: &Problem, involved: &[u32]) -> Option<Self> {
        let mut places = vec![None; problem.variables];
        problem.defaults.iter().for_each(|(lit, it)| places[lit.var().index()] = involved.binary_search(it).ok());
        let mut columns: Vec<Option<Rows>> = vec![None; problem.variables];
        for clause in problem.clauses.iter() {
            if let [fact] = clause {
                columns[fact.var().index()] = Some(if fact.is_positive() { Rows::MAX } else { 0 });
            }
        }
        let open = columns.iter_mut().zip(&places).filter(|(column, place)| column.is_none() && place.is_none());
        for (atom, (column, _)) in (0..).zip(open) {
            // Blocks of 2^atom bits that are set and clear by turns.
            *column = Some(Rows::MAX / (Rows::checked_shl(1, 1 << atom)? + 1));
        }
        let place = |lit: Lit| places[lit.var().index()];
        let rows = |lit: Lit| columns[lit.var().index()].map_or(0, |it| if lit.is_positive() { it } else { !it });
        let mut table = Self { facts: Rows::MAX, goal: rows(problem.goal), defaults: vec![Rows::MAX; involved.len()] };
        for clause in problem.clauses.iter() {
            let (defaults, atoms): (SmallVec<[Lit; 8]>, _) =
                clause.iter().copied().partition(|&lit| place(lit).is_some());
            *match defaults[..] {
                [] => &mut table.facts,
                [condition] if !condition.is_positive() => &mut table.defaults[place(condition)?],
                _ => return None,
            } &= atoms.into_iter().fold(0, |any, lit| any | rows(lit));
        }
        (problem.constraints.is_none() && place(problem.goal).is_none()).then_some(table)
    }

    /// Takes the highest default that rules out some rows but not all, until there is none. No two levels are equal.
    ///
    /// This is the greedy preferred subtheory. The rows only shrink, so a default that rules out none of them, or all,
    /// will always do so, and can be passed over.
    pub fn subtheory(&self, levels: impl Iterator<Item = u32>) -> Subtheory<'_> {
        let ranks: SmallVec<[u64; 32]> = levels.zip(0..).map(|(level, place)| u64::from(level) << 32 | place).collect();
        let (mut rows, mut decisive) = (self.facts, SmallVec::new());
        loop {
            // Without branches, since none could be predicted.
            let if_decisive = |(&rank, &allowed): (&u64, &Rows)| {
                rank | u64::from((rows & allowed == 0) | (rows & !allowed == 0)).wrapping_neg()
            };
            let highest = ranks.iter().zip(&self.defaults).map(if_decisive).fold(u64::MAX, u64::min);
            if highest == u64::MAX {
                return Subtheory { table: self, rows, decisive };
            }
            let highest = highest as u32 as usize;
            rows &= self.defaults[highest];
            decisive.push(highest);
        }
    }
}

impl Subtheory<'_> {
    pub fn truth(&self) -> Truth {
        match self.rows & self.table.goal {
            0 => Truth::No,
            rows if rows == self.rows => Truth::Yes,
            _ => Truth::Unknown,
        }
    }

    pub fn refuses(&self, place: usize) -> bool {
        self.rows & self.table.defaults[place] == 0
    }
}
