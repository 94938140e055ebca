//! Small sets, as the bits of one word.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

/// A set of items, which are numbered from 0 to 63.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Items(pub u64);

impl Items {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// The set of one item.
    pub fn only(item: usize) -> Self {
        Self(1 << (item & 63))
    }

    /// The items from 0 up to, but without, `end`.
    pub fn below(end: usize) -> Self {
        Self(if end < 64 { (1 << end) - 1 } else { u64::MAX })
    }

    /// How many there are.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether `item` is one of them.
    pub fn has(self, item: usize) -> bool {
        !(self & Self::only(item)).is_empty()
    }

    /// Whether each of them is in `other`.
    pub fn is_within(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    /// These, or `other` if there are none.
    pub fn or(self, other: Self) -> Self {
        if self.is_empty() { other } else { self }
    }

    /// The lowest numbered.
    pub fn first(self) -> Option<usize> {
        self.iter().next()
    }

    /// From the lowest numbered to the highest.
    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let item = (left != 0).then(|| left.trailing_zeros() as usize);
            left &= left.wrapping_sub(1);
            item
        })
    }

    /// Those that pass `test`.
    pub fn filter(self, mut test: impl FnMut(usize) -> bool) -> Self {
        self.iter().filter(|&item| test(item)).collect()
    }

    /// All those that tie for the least `key`.
    pub fn least_by<K: PartialOrd>(self, mut key: impl FnMut(usize) -> K) -> Self {
        let (mut least, mut tied) = (None, Self::NONE);
        for item in self.iter() {
            let key = Some(key(item));
            if least.is_none() || key < least {
                (least, tied) = (key, Self::only(item));
            } else if key == least {
                tied = tied | Self::only(item);
            }
        }
        tied
    }

    /// One of them at random.
    ///
    /// # Panics
    /// If there are none.
    pub fn pick(self, rng: &mut impl Rng) -> usize {
        let is_single = self.0 & self.0.wrapping_sub(1) == 0;
        let place = if is_single { 0 } else { rng.random_range(0..self.len()) };
        self.iter().nth(place).expect("there is something to pick")
    }
}

impl FromIterator<usize> for Items {
    fn from_iter<I: IntoIterator<Item = usize>>(items: I) -> Self {
        items.into_iter().fold(Self::NONE, |all, item| all | Self::only(item))
    }
}

impl std::ops::BitOr for Items {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitAnd for Items {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl std::ops::Sub for Items {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
