//! What compiled code runs on: one view, the variables, and the values that were already worked out.

use smallvec::SmallVec;

use super::linker::Linked;
use crate::{Magnitude, View};

const WORDS: usize = 256;
const MAGNITUDES: usize = 64;

pub(super) type Code<T> = Box<dyn Fn(&mut Runtime) -> T + Send + Sync>;

pub(super) struct Runtime<'a> {
    pub view: &'a View,
    /// No definition is recursive, so each variable has a slot of its own.
    pub slots: SmallVec<[u64; 64]>,
    pub steps: u64,
    pub linked: Option<Linked<'a>>,
    words: Cache<u64, WORDS>,
    magnitudes: Cache<Magnitude, MAGNITUDES>,
}

/// A newer value takes the place of an older one with the same hash. No key is zero.
struct Cache<T, const N: usize> {
    keys: [u64; N],
    values: [T; N],
}

impl<'a> Runtime<'a> {
    pub fn new(view: &'a View, slots: usize) -> Self {
        let slots = smallvec::smallvec![0; slots];
        Self { view, slots, steps: 0, linked: None, words: Cache::new(), magnitudes: Cache::new() }
    }
}

impl<T: Copy + Default, const N: usize> Cache<T, N> {
    fn new() -> Self {
        Self { keys: [0; N], values: [T::default(); N] }
    }

    fn place(key: u64) -> usize {
        (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - N.ilog2())) as usize
    }

    fn get(&self, key: u64) -> Option<T> {
        (self.keys[Self::place(key)] == key).then(|| self.values[Self::place(key)])
    }

    fn set(&mut self, key: u64, value: T) {
        (self.keys[Self::place(key)], self.values[Self::place(key)]) = (key, value);
    }
}

/// A value that a runtime can remember.
pub(super) trait Remembered: Copy + 'static {
    fn recall(runtime: &Runtime, key: u64) -> Option<Self>;
    fn remember(self, runtime: &mut Runtime, key: u64);
    /// From itself, or from the bits of a float if it is a number.
    fn from_word(word: u64) -> Self;
    fn from_wide(_: Magnitude) -> Self {
        unreachable!("whatever calls a wide definition is wide")
    }
}

impl Remembered for u64 {
    fn from_word(word: u64) -> Self {
        word
    }

    fn recall(runtime: &Runtime, key: u64) -> Option<Self> {
        runtime.words.get(key)
    }

    fn remember(self, runtime: &mut Runtime, key: u64) {
        runtime.words.set(key, self);
    }
}

impl Remembered for f64 {
    fn from_word(word: u64) -> Self {
        Self::from_bits(word)
    }

    fn recall(runtime: &Runtime, key: u64) -> Option<Self> {
        u64::recall(runtime, key).map(f64::from_bits)
    }

    fn remember(self, runtime: &mut Runtime, key: u64) {
        self.to_bits().remember(runtime, key);
    }
}

impl Remembered for Magnitude {
    fn from_word(word: u64) -> Self {
        f64::from_bits(word).into()
    }

    fn from_wide(wide: Magnitude) -> Self {
        wide
    }

    fn recall(runtime: &Runtime, key: u64) -> Option<Self> {
        runtime.magnitudes.get(key)
    }

    fn remember(self, runtime: &mut Runtime, key: u64) {
        runtime.magnitudes.set(key, self);
    }
}

/// An item, a set or a whole number. The commonest need no call.
pub(super) enum Word {
    Constant(u64),
    Slot(usize),
    Code(Code<u64>),
}

impl Word {
    pub fn code(code: impl Fn(&mut Runtime) -> u64 + Send + Sync + 'static) -> Self {
        Self::Code(Box::new(code))
    }

    pub fn into_code(self) -> Code<u64> {
        match self {
            Self::Code(code) => code,
            word => Box::new(move |m| word.get(m)),
        }
    }

    #[inline(always)]
    pub fn get(&self, runtime: &mut Runtime) -> u64 {
        match self {
            Self::Constant(value) => *value,
            Self::Slot(slot) => runtime.slots[*slot],
            Self::Code(code) => code(runtime),
        }
    }
}
