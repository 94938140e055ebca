//! A query to learn from, with what is true of it.

use palo_sat::Lit;
use serde::{Deserialize, Serialize};

use crate::{Cascade, renumbering::tidy, shrink::shrink};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Query {
    /// Sorted, without repeats.
    pub clause: Vec<Lit>,
    pub truth: Truth,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Truth {
    /// Σ does not entail it, so a strengthening may refute it.
    NotEntailed,
    /// Σ entails it and none of its Horn parts, so no Horn bound settles it.
    BeyondHorn,
    /// Σ_H proves it, and so does every weakening here.
    Proven,
    /// Σ entails this Horn part of it, and no smaller part of that.
    Core(Vec<Lit>),
}

impl Query {
    /// `is_proven` tells whether Σ_H entails a clause.
    pub fn label(clause: &[Lit], oracle: &mut Cascade, is_proven: impl Fn(&[Lit]) -> bool) -> Self {
        let mut clause = clause.to_vec();
        tidy(&mut clause);
        let truth = if !oracle.entails(&clause) {
            Truth::NotEntailed
        } else if is_proven(&clause) {
            Truth::Proven
        } else {
            horn_core(&clause, oracle).map_or(Truth::BeyondHorn, Truth::Core)
        };
        Self { clause, truth }
    }
}

/// A Horn theory entails a clause only if it entails a part of it with at most one positive literal.
fn horn_core(clause: &[Lit], oracle: &mut Cascade) -> Option<Vec<Lit>> {
    let (heads, body): (Vec<Lit>, Vec<Lit>) = clause.iter().partition(|lit| lit.is_positive());
    let mut parts = heads.iter().map(|&head| [&body[..], &[head]].concat()).chain([body.clone()]);
    let mut core = shrink(parts.find(|part| oracle.entails(part))?, |part| oracle.entails(part));
    core.sort_unstable();
    Some(core)
}
