//! Ordering sets of assumptions by what they ignore (section 3.4.2), without running anything.

use std::cmp::Ordering;

use super::{Assumption, Assumptions, Schema};
use crate::{Error, Theory};

impl Theory {
    /// `Greater` if `a` ignores all that `b` does and more, and `None` if each heeds something that the other ignores.
    pub fn compare_ignorance(&self, a: &Assumptions, b: &Assumptions) -> Result<Option<Ordering>, Error> {
        Ok(match (self.ignores_as_much(a, b)?, self.ignores_as_much(b, a)?) {
            (true, true) => Some(Ordering::Equal),
            (true, false) => Some(Ordering::Greater),
            (false, true) => Some(Ordering::Less),
            (false, false) => None,
        })
    }

    fn ignores_as_much(&self, a: &Assumptions, b: &Assumptions) -> Result<bool, Error> {
        let (heeded_by_a, heeded_by_b) = (self.heeded(a)?, self.heeded(b)?);
        let is_matched = |blur: &Assumption| {
            let is_moot = self.find(&blur.target).is_none_or(|at| !heeded_by_a.contains(&at));
            is_moot || a.iter().any(|own| self.is_as_coarse(own, blur))
        };
        let mut blurs = b.iter().filter(|it| {
            matches!(it.schema, Schema::Count(_) | Schema::Merge(..) | Schema::Ignore(..) | Schema::Pool(_))
        });
        Ok(heeded_by_a.iter().all(|at| heeded_by_b.contains(at)) && blurs.all(is_matched))
    }

    /// The definitions and primitives whose values still come from the situation.
    fn heeded(&self, assumptions: &Assumptions) -> Result<Vec<usize>, Error> {
        let theory = self.assuming(assumptions)?;
        Ok(theory.reachable().into_iter().filter(|&at| !theory.definitions[at].body.is_constant()).collect())
    }

    /// Whether `a` draws no distinction that `b` does not.
    fn is_as_coarse(&self, a: &Assumption, b: &Assumption) -> bool {
        let classes = |by: &str| self.find(by).map(|at| self.vocabulary.classes(at)).unwrap_or_default();
        let merges = |a: &str, b: &str| classes(b).iter().all(|small| classes(a).iter().any(|it| small.is_within(*it)));
        let is_coarser = match (&a.schema, &b.schema) {
            (Schema::Count(a), Schema::Count(b)) => merges(a, b),
            (Schema::Merge(x, a), Schema::Merge(y, b)) => x == y && merges(a, b),
            (Schema::Ignore(x, _) | Schema::Pool(x), Schema::Merge(y, _)) => x == y,
            (a, b) => a == b,
        };
        is_coarser && a.target == b.target && (a.scope.is_none() || a.scope == b.scope)
    }
}
