//! Atoms as rows of numbers: the predicate, and then each argument.

use smallvec::SmallVec;

/// The predicate's number, then each argument as a constant's number or a [`variable`].
pub(crate) type Atom = SmallVec<[u32; INLINE]>;
/// The constant of each variable, or [`UNBOUND`].
pub(crate) type Bindings = SmallVec<[u32; INLINE]>;

/// Stands for any constant.
pub(crate) const UNBOUND: u32 = u32::MAX;
const INLINE: usize = 4;
const VARIABLE: u32 = 1 << 31;

/// The argument that is the variable with this number.
pub(crate) fn variable(number: u32) -> u32 {
    VARIABLE | number
}

#[inline]
pub(crate) fn is_constant(argument: u32) -> bool {
    argument & VARIABLE == 0
}

/// The number of a variable.
#[inline]
pub(crate) fn slot(argument: u32) -> usize {
    (argument & !VARIABLE) as usize
}

/// A bit for each variable of the atom.
pub(crate) fn variables_of(atom: &[u32]) -> u64 {
    atom.iter().filter(|&&word| !is_constant(word)).fold(0, |all, &word| all | 1 << slot(word))
}

/// A bit for each variable that has a constant.
#[inline]
pub(crate) fn bound(bindings: &[u32]) -> u64 {
    bindings.iter().rev().fold(0, |all, &constant| all << 1 | u64::from(constant != UNBOUND))
}

/// Bindings for so many variables, none of which is bound.
#[inline]
pub(crate) fn unbound(variables: usize) -> Bindings {
    if variables <= INLINE {
        Bindings::from_buf_and_len([UNBOUND; INLINE], variables)
    } else {
        vec![UNBOUND; variables].into()
    }
}

/// The atom with each variable replaced by its binding.
#[inline]
pub(crate) fn instance(atom: &[u32], bindings: &[u32]) -> Atom {
    let replace = |&word: &u32| if is_constant(word) { word } else { bindings[slot(word)] };
    if atom.len() > INLINE {
        return atom.iter().map(replace).collect();
    }
    // A fixed length needs no call to copy it.
    Atom::from_buf_and_len(std::array::from_fn(|place| atom.get(place).map_or(0, replace)), atom.len())
}

/// Extends the bindings so that the atom has the constants of `other`, if it can.
#[inline]
pub(crate) fn unify(atom: &[u32], other: &[u32], bindings: &mut [u32]) -> bool {
    atom.iter().zip(other).filter(|(_, constant)| **constant != UNBOUND).all(|(&word, &constant)| {
        if is_constant(word) {
            return word == constant;
        }
        let binding = &mut bindings[slot(word)];
        if *binding == UNBOUND {
            *binding = constant;
        }
        *binding == constant
    })
}
