//! Regressing the cost through the definitions, to find what can be asked about an option in the theory's own terms.

use serde::{Deserialize, Serialize};

use super::simplify::unfolded;
use crate::{
    Items, Theory,
    language::{Expr, Fold, Kind, Name, OPTION, Op, fresh},
};

/// Bounds the walk, which can meet a definition by exponentially many paths.
const MOST_CALLS: usize = 2000;

/// A call that the cost depends on, as a number about the option alone.
///
/// A set is counted, and a call inside a sum or product is added up over the same range.
#[derive(Clone, Debug)]
pub(crate) struct Probe {
    pub term: Expr,
    /// The definitions through which the cost reaches it, ending with its own.
    pub path: Vec<usize>,
}

/// For which options a number must be other than zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Quantifier {
    /// For at least one.
    Some,
    /// For none.
    No,
    /// For all.
    Every,
    /// Not for all.
    NotEvery,
}

impl Quantifier {
    pub(crate) const ALL: [Self; 4] = [Self::Some, Self::No, Self::Every, Self::NotEvery];

    pub(crate) fn holds(self, not_zero: Items, among: Items) -> bool {
        match self {
            Self::Some => !(not_zero & among).is_empty(),
            Self::No => (not_zero & among).is_empty(),
            Self::Every => among.is_within(not_zero),
            Self::NotEvery => !among.is_within(not_zero),
        }
    }
}

impl Theory {
    /// The probes of a theory whose assumptions have been applied, nearest to the cost first.
    pub(crate) fn probes(&self) -> Vec<Probe> {
        let mut found = Vec::new();
        self.regress(&self.goal(), &[], &[], &mut found);
        for at in self.reachable() {
            if let [(_, 0)] = self.definitions[at].parameters[..] {
                let call = Expr::Apply(Op::Call(at), vec![Expr::Var(OPTION.into())]);
                found.extend(self.closed(&call, at, &[]).map(|term| Probe { term, path: vec![at] }));
            }
        }
        found.retain(|probe| probe.path != [self.cost]);
        found.sort_by_key(|probe| probe.term.size());
        found
    }

    fn regress(&self, term: &Expr, ranges: &[(Name, Expr)], path: &[usize], found: &mut Vec<Probe>) {
        match term {
            _ if found.len() >= MOST_CALLS => (),
            Expr::Apply(Op::Call(callee), arguments) => {
                let path = [path, &[*callee]].concat();
                let probe = self.closed(term, *callee, ranges);
                if found.iter().any(|known| Some(&known.term) == probe.as_ref() && known.path == path) {
                    return;
                }
                // A call that is no number counts towards the bound all the same.
                found.push(match probe {
                    Some(term) => Probe { term, path: path.clone() },
                    None => Probe { term: self.goal(), path: vec![self.cost] },
                });
                self.regress(&unfolded(&self.definitions[*callee], arguments), ranges, &path, found);
            }
            Expr::Fold(_, var, parts) => {
                self.regress(&parts[0], ranges, path, found);
                let own = fresh(var, |name| name == OPTION || ranges.iter().any(|(taken, _)| **taken == *name));
                let body = parts[1].substituted(&[(var.clone(), Expr::Var(own.clone()))]);
                self.regress(&body, &[ranges, &[(own, parts[0].clone())]].concat(), path, found);
            }
            _ => term.parts().iter().for_each(|part| self.regress(part, ranges, path, found)),
        }
    }

    fn closed(&self, call: &Expr, callee: usize, ranges: &[(Name, Expr)]) -> Option<Expr> {
        let number = match self.definitions[callee].kind {
            Kind::Number => call.clone(),
            Kind::Set(_) => {
                Expr::fold(Fold::Sum, &fresh(&"x".into(), |it| call.mentions(it)), call.clone(), Expr::number(1.0))
            }
            Kind::Item(_) => return None,
        };
        let over = |term: Expr, (var, set): &(Name, Expr)| {
            if term.mentions(var) { Expr::fold(Fold::Sum, var, set.clone(), term) } else { term }
        };
        // What only an assumption can write has no spelling that could be stored and read again.
        let is_unspellable = |it: &Expr| matches!(it, Expr::Set(_) | Expr::Apply(Op::Blur(_) | Op::Typical(_), _));
        Some(ranges.iter().rfold(number, over)).filter(|term| !term.any(&is_unspellable))
    }
}
