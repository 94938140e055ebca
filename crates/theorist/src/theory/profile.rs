//! What the facts say of each individual by itself, in two words.

use crate::syntax::atom::is_constant;

/// By constant. Most facts are properties of one individual, and here they are looked up without hashing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Profiles(Vec<Profile>);

#[derive(Clone, Copy, Debug, Default)]
struct Profile {
    /// A bit for each of the first predicates that is denied of it, and for each that is stated.
    properties: [u64; 2],
    /// Whether a clause names it, or a fact that is no such property.
    is_special: bool,
}

/// The individual and the bit of an atom that is a property.
#[inline]
fn property(atom: &[u32]) -> Option<(usize, u64)> {
    match *atom {
        [predicate @ 0..u64::BITS, individual] => Some((individual as usize, 1 << predicate)),
        _ => None,
    }
}

impl Profiles {
    /// Records a fact.
    pub fn state(&mut self, atom: &[u32], value: bool) {
        match property(atom) {
            Some((individual, bit)) => self.of(individual).properties[usize::from(value)] |= bit,
            None => self.single_out(atom),
        }
    }

    /// Records that the constants of this atom have more to them than their properties.
    pub fn single_out(&mut self, atom: &[u32]) {
        atom[1..].iter().filter(|&&word| is_constant(word)).for_each(|&word| self.of(word as usize).is_special = true);
    }

    /// If a ground atom is a property, the value that a fact gives it.
    #[inline]
    pub fn value(&self, atom: &[u32]) -> Option<Option<bool>> {
        let (individual, bit) = property(atom)?;
        let [denied, stated] = self.0.get(individual).map_or([0; 2], |profile| profile.properties);
        Some(((denied | stated) & bit != 0).then_some(stated & bit != 0))
    }

    /// The properties of an individual of whom the theory says that and nothing else.
    ///
    /// Swapping two that have the same properties leaves the theory as it is, so they get the same answers.
    #[inline]
    pub fn plain(&self, constant: u32) -> Option<[u64; 2]> {
        self.0.get(constant as usize).filter(|it| !it.is_special && it.properties != [0; 2]).map(|it| it.properties)
    }

    fn of(&mut self, individual: usize) -> &mut Profile {
        if self.0.len() <= individual {
            self.0.resize(individual + 1, Profile::default());
        }
        &mut self.0[individual]
    }
}
