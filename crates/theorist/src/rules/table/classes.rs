//! The values in a table's cells: which are the same class, and which mean "no vote".

use std::borrow::Cow;

use foldhash::HashMap;
use palo_files::{Fingerprint, normalised, plain_number};

/// Values that programs write for a missing one.
pub(super) const MISSING: [&str; 7] = ["na", "nan", "n/a", "#n/a", "<na>", "null", "?"];
/// Values that mean "no vote" in some tables, and are a class in others.
pub(super) const TWO_FACED: [&str; 4] = ["-1", "none", "abstain", "-"];

const TRUE: [&str; 9] = ["true", "1", "t", "yes", "y", "x", "wahr", "vrai", "verdadero"];
const FALSE: [&str; 8] = ["false", "0", "f", "no", "n", "falsch", "faux", "falso"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ClassId(u32);

impl ClassId {
    pub const EMPTY: Self = Self(0);
}

#[derive(Debug)]
pub(crate) struct Class {
    /// As it was first spelled.
    pub name: String,
    /// What its spellings have in common.
    pub key: String,
    pub fingerprint: Fingerprint,
    pub is_label: bool,
    /// Whether it stands for no value at all.
    pub silent: bool,
    /// A spelling in another letter case or form, if one was met.
    pub other_case: Option<String>,
}

impl Class {
    pub fn truth(&self) -> Option<bool> {
        let among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(&self.key));
        if among(&TRUE) { Some(true) } else { (self.silent || among(&FALSE)).then_some(false) }
    }

    pub fn is_one_of(&self, markers: &[&str]) -> bool {
        markers.iter().any(|marker| marker.eq_ignore_ascii_case(&self.key))
    }
}

#[derive(Debug)]
pub(crate) struct Classes {
    all: Vec<Class>,
    by_spelling: HashMap<Box<[u8]>, ClassId>,
    by_key: HashMap<String, ClassId>,
    match_case: bool,
    /// The value that the user said rules abstain with.
    told: Option<ClassId>,
}

impl Classes {
    pub fn new(abstain: Option<&str>, match_case: bool) -> Self {
        let (all, by_spelling, by_key) = Default::default();
        let mut classes = Self { all, by_spelling, by_key, match_case, told: None };
        let [empty, told] = ["", abstain.unwrap_or_default()].map(|silent| classes.id(silent.as_bytes()));
        (classes[empty].silent, classes[told].silent) = (true, true);
        classes.told = abstain.map(|_| told);
        classes
    }

    /// Whether a class stands for no value only by our guess, which the table may overturn.
    pub fn is_presumed_silent(&self, id: ClassId) -> bool {
        self[id].silent && id != ClassId::EMPTY && Some(id) != self.told
    }

    #[inline]
    pub fn id(&mut self, cell: &[u8]) -> ClassId {
        self.by_spelling.get(cell).copied().unwrap_or_else(|| self.add_spelling(cell))
    }

    #[cold]
    fn add_spelling(&mut self, cell: &[u8]) -> ClassId {
        let name = plain_number(String::from_utf8_lossy(cell).trim()).into_owned();
        let key = self.key(&name);
        let id = *self.by_key.entry(key.clone()).or_insert(ClassId(self.all.len() as u32));
        match self.all.get_mut(id.0 as usize) {
            Some(class) if class.name != name => class.other_case = Some(name),
            Some(_) => {}
            None => {
                let fingerprint = Fingerprint::of(&key);
                let mut class = Class { name, key, fingerprint, is_label: false, silent: false, other_case: None };
                class.silent = (self.told != Some(ClassId::EMPTY) && class.is_one_of(&MISSING))
                    || (self.told.is_none() && class.is_one_of(&TWO_FACED));
                self.all.push(class);
            }
        }
        self.by_spelling.insert(cell.into(), id);
        id
    }

    /// What all the spellings of a value have in common.
    pub fn key(&self, text: &str) -> String {
        let text = if text.is_ascii() { Cow::Borrowed(text.trim()) } else { Cow::Owned(normalised(text)) };
        let plain = plain_number(&text);
        if self.match_case { plain.into_owned() } else { plain.to_lowercase() }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ClassId, &Class)> {
        (0..).map(ClassId).zip(&self.all)
    }

    pub fn labels(&self) -> impl Iterator<Item = &Class> {
        self.all.iter().filter(|class| class.is_label && !class.silent)
    }
}

impl std::ops::Index<ClassId> for Classes {
    type Output = Class;

    #[inline]
    fn index(&self, id: ClassId) -> &Class {
        &self.all[id.0 as usize]
    }
}

impl std::ops::IndexMut<ClassId> for Classes {
    #[inline]
    fn index_mut(&mut self, id: ClassId) -> &mut Class {
        &mut self.all[id.0 as usize]
    }
}
