//! Σ as Selman and Kautz split it, and the Horn theories that are made from its parts.

use std::sync::{Arc, OnceLock};

use palo_sat::{Cnf, Lit, Var};
use serde::{Deserialize, Serialize};

use super::HornTheory;
use crate::renumbering::{tidy, variables_in};

/// Σ without its tautologies and repeated literals.
#[derive(Debug)]
pub(super) struct Parts {
    /// Σ_H.
    horn: Cnf,
    /// Σ_N, as the negative and the positive literals of each clause, in the order of their variables.
    bodies: Cnf,
    heads: Cnf,
    atoms: usize,
}

/// For each clause of Σ_N, which of its positive literals is kept, from 1: the paper's ⟨j(1), …, j(m)⟩.
pub type Index = Vec<u32>;
/// Horn clauses that Σ entails, to be added to Σ_H.
pub type Lemmas = Vec<Vec<Lit>>;

impl Parts {
    pub fn of(clauses: &Cnf) -> Self {
        let (horn, bodies, heads) = Default::default();
        let mut parts = Self { horn, bodies, heads, atoms: variables_in(clauses.lits()) };
        for mut clause in clauses.iter().map(<[Lit]>::to_vec) {
            match (tidy(&mut clause), clause.iter().filter(|lit| lit.is_positive()).count()) {
                (false, _) => {}
                (true, 0 | 1) => parts.horn.push(clause),
                (true, _) => {
                    parts.bodies.push(clause.iter().copied().filter(|lit| !lit.is_positive()));
                    parts.heads.push(clause.into_iter().filter(|lit| lit.is_positive()));
                }
            }
        }
        parts
    }

    /// The positive literals of each clause of Σ_N.
    pub fn heads(&self) -> &Cnf {
        &self.heads
    }

    pub fn head(&self, clause: usize, position: u32) -> Var {
        self.heads[clause][position as usize - 1].var()
    }

    /// The literals of Σ.
    pub fn size(&self) -> usize {
        [&self.horn, &self.bodies, &self.heads].iter().map(|part| part.lits().len()).sum()
    }

    /// A strengthening that has this model of Σ. S⟨1, …, 1⟩ often has none, and then no move from it gains anything.
    pub fn index_with(&self, holds: impl Fn(Lit) -> bool) -> Index {
        self.heads.iter().map(|heads| heads.iter().position(|&lit| holds(lit)).unwrap_or(0) as u32 + 1).collect()
    }

    /// Whether stored bounds can belong to this theory.
    pub fn fit(&self, index: &Index, lemmas: &Lemmas) -> bool {
        let is_horn = |lemma: &Vec<Lit>| lemma.iter().filter(|lit| lit.is_positive()).count() <= 1;
        index.len() == self.heads.len()
            && self.heads.iter().zip(index).all(|(heads, &position)| (1..=heads.len()).contains(&(position as usize)))
            && lemmas.iter().all(|lemma| is_horn(lemma) && variables_in(lemma) <= self.atoms)
    }

    /// The clauses of a strengthening. Those from Σ_N come first, so they keep their numbers.
    ///
    /// Each keeps one of its positive literals. That makes it Horn, and a shorter clause entails the longer one.
    pub fn strengthening(&self, index: &Index) -> Cnf {
        let mut clauses = Cnf::default();
        for (clause, (body, &position)) in self.bodies.iter().zip(index).enumerate() {
            clauses.push(body.iter().copied().chain([self.head(clause, position).positive()]));
        }
        clauses.append(&self.horn);
        clauses
    }

    pub fn weakening(&self, lemmas: &Lemmas) -> Cnf {
        let mut clauses = self.horn.clone();
        clauses.extend(lemmas);
        clauses
    }

    pub fn prover(&self, clauses: &Cnf) -> HornTheory {
        HornTheory::with_atoms(clauses, self.atoms).expect("bounds are Horn")
    }
}

/// An element of a climb: what describes a bound, and its prover once that has been needed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Element<T> {
    pub described: T,
    #[serde(skip)]
    pub prover: Arc<OnceLock<HornTheory>>,
}

impl<T> From<T> for Element<T> {
    fn from(described: T) -> Self {
        Self { described, prover: Arc::default() }
    }
}

impl<T: PartialEq> PartialEq for Element<T> {
    fn eq(&self, other: &Self) -> bool {
        self.described == other.described
    }
}
