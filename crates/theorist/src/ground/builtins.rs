//! Working out a built-in condition from the arguments that are bound.

use rust_decimal::Decimal;
use smallvec::SmallVec;

use super::Universe;
use crate::{
    Theory,
    syntax::{
        Builtin, Relation, Shape,
        atom::{self, UNBOUND},
    },
};

/// Why a condition cannot be worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    NoNumber(u32),
    Operation(&'static str),
    AnyNumber,
    Terms,
}

impl Universe {
    /// Whether a built-in atom holds, or `None` while too little is bound. If it does, all its variables are bound.
    pub(super) fn work_out(
        &mut self,
        theory: &Theory,
        (builtin, atom): (Builtin, &[u32]),
        bindings: &mut [u32],
    ) -> Result<Option<bool>, Fault> {
        let mut values = atom::instance(atom, bindings);
        let (first, rest, shapes) = (values[1], &values[2..], self.shapes(theory));
        let number = |constant: u32| shapes.number(constant).ok_or(Fault::NoNumber(constant));
        let shape = match builtin {
            Builtin::Test(Relation::Same, true) => {
                let known = first.min(rest[0]);
                return Ok((known != UNBOUND).then(|| atom::unify(atom, &[atom[0], known, known], bindings)));
            }
            Builtin::Build(_) if first != UNBOUND => {
                let Some(Shape::Compound(parts)) = shapes.of(first) else { return Ok(Some(false)) };
                return Ok(Some(parts[0] == atom[0] && atom::unify(&atom[2..], &parts[1..], bindings)));
            }
            _ if rest.contains(&UNBOUND) => return Ok(None),
            Builtin::Test(..) if first == UNBOUND => return Ok(None),
            Builtin::Test(Relation::Same, false) => return Ok(Some(first != rest[0])),
            Builtin::Test(Relation::Less, holds) => return Ok(Some((number(first)? < number(rest[0])?) == holds)),
            Builtin::Compute(operation) => {
                let operands: SmallVec<[Decimal; 2]> = rest.iter().map(|&it| number(it)).collect::<Result<_, _>>()?;
                Shape::Number(operation.apply(&operands).map_err(Fault::Operation)?)
            }
            Builtin::Build(_) => {
                values.remove(1);
                Shape::Compound(values)
            }
        };
        Ok(Some(self.constant(theory, shape)?.is_some_and(|result| atom::unify(&atom[1..2], &[result], bindings))))
    }
}
