//! All that a domain tells the learner: its sorts of thing, and primitives that only report facts.

use std::sync::Arc;

use palo_files::Fingerprint;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::Items;

/// The most arguments that a primitive or a definition may take.
pub(crate) const MOST_ARGUMENTS: usize = 4;

/// The sorts and primitives that a theory may speak of.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// The options are of the first sort.
    pub sorts: Vec<Sort>,
    /// In the order in which a [`View`] lists them.
    pub primitives: Vec<Primitive>,
}

/// A kind of item.
#[derive(Clone, Debug)]
pub struct Sort {
    /// What a theory calls it.
    pub name: Arc<str>,
    /// Every item that there can be. There are none here if each example names its own.
    pub all: Items,
    /// The items that may stand for all the others, when an argument is ignored.
    pub typical: Items,
    /// How an item is written.
    pub spell: fn(usize) -> String,
    /// What a sentence calls the first few items, such as "this week" for week 0.
    pub words: &'static [&'static str],
}

impl Sort {
    /// A sort whose items are the numbers below `size`.
    pub fn numbered(name: &str, size: usize) -> Self {
        let spell = |item: usize| item.to_string();
        Self { name: name.into(), all: Items::below(size), typical: Items::NONE, spell, words: &[] }
    }

    /// The most items that one example can have.
    pub(crate) fn largest(&self) -> usize {
        self.all.or(Items(u64::MAX)).len()
    }
}

/// A fact that the domain reports.
#[derive(Clone, Debug)]
pub struct Primitive {
    /// Such as `weight(x: parcel): number`. After the colon stands `number`, a sort, or a sort in braces for a set.
    pub signature: Arc<str>,
    /// What it is, in words, with its parameters in braces.
    pub gloss: Arc<str>,
    /// Who can know it.
    pub access: Access,
    /// Whether a view holds it as the bits of an `f64`, and not as a whole number. A fixed fact is never so.
    pub is_real: bool,
}

impl Primitive {
    /// A fact whose values are items, sets or whole numbers.
    pub fn new(signature: &str, gloss: &str, access: Access) -> Self {
        Self { signature: signature.into(), gloss: gloss.into(), access, is_real: false }
    }
}

/// Who can know a fact.
#[derive(Clone, Debug, PartialEq)]
pub enum Access {
    /// It never changes. It has one argument, and these are its values; a view does not list it.
    Fixed(Vec<u64>),
    /// The chooser sees it.
    Visible,
    /// It is known only in hindsight, and only a record of the whole episode lists it.
    Hidden,
}

impl Vocabulary {
    /// The value of a fixed primitive for each item.
    pub(crate) fn fixed(&self, primitive: usize) -> Option<&[u64]> {
        match &self.primitives.get(primitive)?.access {
            Access::Fixed(values) => Some(values),
            _ => None,
        }
    }

    /// Whether a primitive's cells are the bits of an `f64`.
    pub(crate) fn is_real(&self, primitive: usize) -> bool {
        self.primitives[primitive].is_real
    }

    /// The sets of items on which a fixed primitive is equal.
    pub(crate) fn classes(&self, primitive: usize) -> Vec<Items> {
        let values = self.fixed(primitive).unwrap_or_default();
        let mut classes: Vec<Items> = Vec::new();
        for (item, value) in values.iter().enumerate() {
            if !classes.iter().any(|class| class.has(item)) {
                classes.push(Items::below(values.len()).filter(|other| values[other] == *value));
            }
        }
        classes
    }

    /// Where a view lists a primitive that is not fixed.
    pub(crate) fn place(&self, primitive: usize) -> usize {
        (0..primitive).filter(|&earlier| self.fixed(earlier).is_none()).count()
    }
}

/// One decision as the chooser sees it: the options, and a table for each primitive that is not fixed.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct View {
    options: Items,
    /// Each table's first cell, and the strides of its arguments.
    tables: SmallVec<[[u32; 4]; 16]>,
    cells: Vec<u64>,
    /// The example's own names for the items of each sort. No choice depends on them, so a state leaves them out.
    #[serde(skip)]
    names: Option<Arc<Vec<Vec<String>>>>,
}

impl View {
    /// A decision among `options`, with no facts yet.
    pub fn new(options: Items) -> Self {
        Self { options, tables: SmallVec::new(), cells: Vec::with_capacity(32), names: None }
    }

    /// What may be chosen.
    pub fn options(&self) -> Items {
        self.options
    }

    /// The same facts, with other options.
    pub fn with_options(self, options: Items) -> Self {
        Self { options, ..self }
    }

    /// Adds the next primitive, which has no arguments: a number, an item, or the bits of a set.
    pub fn fact(self, value: u64) -> Self {
        self.table([], |[]| value)
    }

    /// Adds the next primitive, with its value for all arguments below `sizes`. It has at most three.
    pub fn table<const N: usize>(mut self, sizes: [usize; N], value: impl Fn([usize; N]) -> u64) -> Self {
        let (mut table, mut len) = ([self.cells.len() as u32, 0, 0, 0], 1);
        for (stride, size) in table[1..].iter_mut().zip(sizes) {
            (*stride, len) = (len as u32, len * size);
        }
        let arguments = |cell: usize| std::array::from_fn(|at| cell / table[at + 1] as usize % sizes[at]);
        self.cells.extend((0..len).map(|cell| value(arguments(cell))));
        self.tables.push(table);
        self
    }

    /// Adds the next primitive from its `cells`, in which the last argument varies fastest.
    pub(crate) fn rows(mut self, sizes: &[usize], cells: Vec<u64>) -> Self {
        let mut table = [self.cells.len() as u32, 0, 0, 0];
        for at in 0..sizes.len() {
            table[at + 1] = sizes[at + 1..].iter().product::<usize>() as u32;
        }
        self.cells.extend(cells);
        self.tables.push(table);
        self
    }

    /// With zeros for the hidden primitives that come before `place`.
    pub(crate) fn padded(self, place: usize) -> Self {
        (self.tables.len()..place).fold(self, |view, _| view.fact(0))
    }

    /// All the values of one primitive.
    pub(crate) fn cells(&self, place: usize) -> &[u64] {
        let start = |place: usize| self.tables.get(place).map_or(self.cells.len(), |table| table[0] as usize);
        self.cells.get(start(place)..start(place + 1)).unwrap_or_default()
    }

    /// The same for the same options and facts, whatever the items are called.
    pub(crate) fn fingerprint(&self) -> Fingerprint {
        let words = self.cells.iter().chain([&self.options.0]);
        Fingerprint::of(&words.map(|word| format!("{word:x} ")).collect::<String>())
    }

    pub(crate) fn with_names(self, names: Vec<Vec<String>>) -> Self {
        Self { names: Some(Arc::new(names)), ..self }
    }

    /// The example's own names for the items of a sort, if it has any.
    pub(crate) fn names(&self, sort: usize) -> &[String] {
        self.names.as_ref().and_then(|names| names.get(sort)).map_or(&[], Vec::as_slice)
    }

    /// The example's own name for an item, if it has one.
    pub(crate) fn name(&self, sort: usize, item: usize) -> Option<&str> {
        self.names(sort).get(item).map(String::as_str)
    }

    #[inline]
    pub(crate) fn read(&self, place: usize, [a, b, c]: [u64; 3]) -> u64 {
        let Some(table) = self.tables.get(place) else { return 0 };
        let [first, x, y, z] = table.map(u64::from);
        self.cells.get((first + a * x + b * y + c * z) as usize).copied().unwrap_or(0)
    }
}
