//! Entailment from a Horn theory in linear time: Dowling and Gallier (1984).

use std::sync::Mutex;

use foldhash::HashSet;
use palo_sat::{Cnf, Lit, Var};

use crate::{
    lists::Lists,
    renumbering::{tidy, variables_in},
};

/// Clauses with at most one positive literal each: *head* ← *body*.
///
/// ```
/// use horn::{Cnf, HornTheory, Var};
///
/// let [man, mortal, greek] = [0, 1, 2].map(|index| Var::new(index).positive());
/// let theory = HornTheory::new(&Cnf::from_iter([[!greek, man], [!man, mortal]])).unwrap();
/// assert!(theory.entails(&[!greek, mortal]) && !theory.entails(&[!mortal, greek]));
/// assert!(HornTheory::new(&Cnf::from_iter([[man, mortal]])).is_none());
/// ```
#[derive(Debug)]
pub struct HornTheory {
    heads: Vec<Option<Var>>,
    bodies: Lists,
    /// By atom, the clauses that have it in their body.
    uses: Lists,
    /// The clauses without a body.
    facts: Vec<u32>,
    /// Nothing derived, and all that the facts derive. Each has spare copies, so that a query allocates nothing.
    starts: [(Derivation, Mutex<Vec<Derivation>>); 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Atom {
    Open,
    /// The negated query says that it is false.
    Denied,
    /// The negated query says that it is true.
    Given,
    DerivedBy(u32),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Derivation {
    atoms: Vec<Atom>,
    /// By clause, the atoms of its body that are not yet true.
    missing: Vec<u32>,
    /// The atoms that are not open, oldest first, and how many of them have been counted in `missing`.
    queue: Vec<u32>,
    counted: usize,
    /// The clauses whose whole body is true.
    fired: Vec<u32>,
    /// The two things that contradict each other.
    conflict: Option<[Atom; 2]>,
}

/// A clause, and another head for it.
pub(super) type Swap = (u32, Var);

impl HornTheory {
    /// `None` if a clause has two different positive literals.
    pub fn new(clauses: &Cnf) -> Option<Self> {
        Self::with_atoms(clauses, variables_in(clauses.lits()))
    }

    pub(super) fn with_atoms(clauses: &Cnf, atoms: usize) -> Option<Self> {
        let (mut heads, mut pairs) = (Vec::new(), Vec::new());
        for (number, clause) in (0..).zip(clauses.iter()) {
            let head = clause.iter().find(|lit| lit.is_positive());
            heads.push(
                clause.iter().all(|lit| !lit.is_positive() || Some(lit) == head).then(|| head.map(|lit| lit.var()))?,
            );
            pairs.extend(clause.iter().filter(|lit| !lit.is_positive()).map(|lit| (number, lit.var().index() as u32)));
        }
        let bodies = Lists::new(heads.len(), &pairs);
        let uses = Lists::new(atoms, &pairs.iter().map(|&(clause, atom)| (atom, clause)).collect::<Vec<_>>());
        let missing: Vec<u32> = (0..heads.len() as u32).map(|clause| bodies.of(clause).len() as u32).collect();
        let facts = (0..heads.len() as u32).filter(|&clause| missing[clause as usize] == 0).collect();
        let mut theory = Self { heads, bodies, uses, facts, starts: Default::default() };

        let blank = Derivation { atoms: vec![Atom::Open; atoms], missing, ..Derivation::default() };
        let mut closed = blank.clone();
        theory.facts.iter().for_each(|&fact| theory.fire(&mut closed, fact, None));
        theory.chain(&mut closed, None);
        theory.starts = [blank, closed].map(|start| (start, Mutex::default()));
        Some(theory)
    }

    /// Whether the theory entails a clause, which need not be Horn.
    pub fn entails(&self, clause: &[Lit]) -> bool {
        self.derive(clause, None, Derivation::is_proof)
    }

    /// Chains forward from the negation of a clause, and lets `look` see how that ends.
    pub(super) fn derive<R>(&self, clause: &[Lit], swap: Option<Swap>, look: impl FnOnce(&Derivation) -> R) -> R {
        let afresh = swap.is_some_and(|(swapped, _)| self.always_fires(swapped));
        let (start, spares) = &self.starts[usize::from(!afresh)];
        let spares = || spares.lock().expect("no thread has panicked");
        let mut run = spares().pop().unwrap_or_else(|| start.clone());

        let is_known = |lit: &Lit| lit.var().index() < start.atoms.len();
        if !tidy(&mut clause.iter().copied().filter(|lit| !is_known(lit)).collect()) {
            run.conflict = Some([Atom::Given, Atom::Denied]);
        }
        for lit in clause.iter().copied().filter(is_known) {
            run.set(lit.var(), if lit.is_positive() { Atom::Denied } else { Atom::Given });
        }
        self.facts.iter().take_while(|_| afresh).for_each(|&fact| self.fire(&mut run, fact, swap));
        self.chain(&mut run, swap);

        let seen = look(&run);
        self.rewind(&mut run, start);
        spares().push(run);
        seen
    }

    /// Whether the facts alone make a clause's body true.
    pub(super) fn always_fires(&self, clause: u32) -> bool {
        self.starts[1].0.missing[clause as usize] == 0
    }

    fn chain(&self, run: &mut Derivation, swap: Option<Swap>) {
        while let (None, Some(&atom)) = (run.conflict, run.queue.get(run.counted)) {
            run.counted += 1;
            for &clause in self.uses_of(run, atom) {
                run.missing[clause as usize] -= 1;
                if run.missing[clause as usize] == 0 {
                    self.fire(run, clause, swap);
                }
            }
        }
    }

    fn uses_of(&self, run: &Derivation, atom: u32) -> &[u32] {
        if run.atoms[atom as usize] == Atom::Denied { &[] } else { self.uses.of(atom) }
    }

    fn fire(&self, run: &mut Derivation, clause: u32, swap: Option<Swap>) {
        run.fired.push(clause);
        match swap.filter(|swap| swap.0 == clause).map_or(self.heads[clause as usize], |swap| Some(swap.1)) {
            Some(head) => run.set(head, Atom::DerivedBy(clause)),
            None => _ = run.conflict.get_or_insert([Atom::DerivedBy(clause), Atom::Denied]),
        }
    }

    fn rewind(&self, run: &mut Derivation, start: &Derivation) {
        for place in start.counted..run.counted {
            self.uses_of(run, run.queue[place]).iter().for_each(|&clause| run.missing[clause as usize] += 1);
        }
        run.queue.drain(start.queue.len()..).for_each(|atom| run.atoms[atom as usize] = Atom::Open);
        run.fired.truncate(start.fired.len());
        (run.counted, run.conflict) = (start.counted, start.conflict);
    }

    /// The clauses that a proof uses.
    pub(super) fn support(&self, proof: &Derivation) -> HashSet<u32> {
        let (mut open, mut support) = (Vec::from_iter(proof.conflict.into_iter().flatten()), HashSet::default());
        while let Some(atom) = open.pop() {
            if let Atom::DerivedBy(clause) = atom
                && support.insert(clause)
            {
                open.extend(self.bodies.of(clause).iter().map(|&atom| proof.atoms[atom as usize]));
            }
        }
        support
    }
}

impl Derivation {
    fn set(&mut self, var: Var, new: Atom) {
        match self.atoms[var.index()] {
            Atom::Open => {
                self.atoms[var.index()] = new;
                self.queue.push(var.index() as u32);
            }
            old if (old == Atom::Denied) != (new == Atom::Denied) => _ = self.conflict.get_or_insert([old, new]),
            _ => {}
        }
    }

    /// Whether the clause is entailed. If not, the true atoms are the least model of the theory that denies it.
    pub fn is_proof(&self) -> bool {
        self.conflict.is_some()
    }

    pub fn is_true(&self, var: Var) -> bool {
        matches!(self.atoms[var.index()], Atom::Given | Atom::DerivedBy(_))
    }

    pub fn fired(&self) -> &[u32] {
        &self.fired
    }
}
