//! The tests that a change points to: by names, by imports, and by what failed when its file last changed.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Blame, Change, Project,
    keys::{self, Key, Keys},
    outline::Definition,
};

// The weight of each kind of lead. First, words that a test's name shares with the change.
const FILE_NAME: f64 = 1.0;
const NAME: f64 = 2.0;
const CLASS_NAME: f64 = 0.5;
const TEXT: f64 = 1.5;
const CALLER_NAME: f64 = 0.5;
// Then a changed name, or a word of it, in a test's code.
const MENTION: f64 = 2.0;
const PART_MENTION: f64 = 1.0;
const EDITED_TEST: f64 = 2.0;
const EDITED_FILE: f64 = 0.3;
const IMPORT: f64 = 0.5;
const BLAME: f64 = 1.0;

/// What is left of a lead one call, or one import, further from the change.
const PER_CALLER: f64 = 0.6;
const PER_IMPORTER: f64 = 0.3;
const CALL_DEPTH: usize = 3;
/// A lead's weight is divided by this power of the number of tests that it fits.
const DILUTION: f64 = 0.9;
/// So many changed files are looked into. A larger change points nearly everywhere.
const MOST_FOLLOWED: usize = 100;

/// Reasons to suspect tests. They are found from the files alone, before the tests are known.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(in crate::history) struct Leads(Vec<Lead>);

/// One reason. The tests that have its keys share its weight, each by the key's strength.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Lead {
    weight: f64,
    keys: Vec<(Key, f64)>,
}

/// A definition with its file, and the names that it mentions.
type Caller<'a> = (&'a str, &'a Definition, Vec<u64>);

impl Leads {
    pub fn of(changes: &[Change], project: &Project, blame: &Blame) -> Self {
        let mut leads = Self::default();
        if changes.is_empty() {
            return leads;
        }
        let (share, mut names) = (1.0 / changes.len() as f64, BTreeMap::new());
        for Change { path, definitions } in changes {
            let stem = path.rsplit('/').find(|part| *part != "__init__.py").unwrap_or(path);
            leads.add_words(share * FILE_NAME, stem.rsplit_once('.').map_or(stem, |(stem, _)| stem));
            leads.add(share * EDITED_FILE, [(keys::file(path), 1.0)]);
            leads.add(share * BLAME, blame.tests(path));
            let share = share / definitions.len() as f64;
            for definition in definitions.iter().filter(|_| changes.len() <= MOST_FOLLOWED) {
                if is_test(definition) {
                    leads.add(share * EDITED_TEST, [(key(path, definition), 1.0)]);
                }
                leads.add_words(share * NAME, &definition.name);
                leads.add_words(share * CLASS_NAME, &definition.class);
                leads.add_words(share * TEXT, &definition.text);
                name(definition, share * MENTION, &mut names);
                let parts: Vec<_> = definition.name.split('_').filter(|it| it.len() > 1 && *it != "test").collect();
                for part in &parts {
                    *names.entry(xxh3_64(part.to_lowercase().as_bytes())).or_default() +=
                        share * PART_MENTION / parts.len() as f64;
                }
            }
        }
        let users: Vec<Caller> = project.definitions().map(|(path, it)| (path, it, it.mentions().collect())).collect();
        for _ in 0..CALL_DEPTH {
            names = leads.follow_names(&names, &users);
        }
        leads.follow_imports(changes, project, share * IMPORT);
        leads
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How strongly each of `tests` is suspected. A lead that fits many tests says less of each.
    pub fn suspicions(&self, tests: &[Keys]) -> Vec<f64> {
        let mut found: HashMap<Key, (f64, f64)> =
            self.0.iter().flat_map(|lead| &lead.keys).map(|(key, _)| (*key, (0.0, 0.0))).collect();
        for key in tests.iter().flat_map(|test| test.all()) {
            found.get_mut(&key).into_iter().for_each(|(tests, _)| *tests += 1.0);
        }
        for Lead { weight, keys } in &self.0 {
            let breadth: f64 = keys.iter().map(|(key, strength)| found[key].0 * strength).sum();
            let each = weight / breadth.max(1.0).powf(DILUTION);
            keys.iter()
                .for_each(|(key, strength)| _ = found.entry(*key).and_modify(|(_, sum)| *sum += each * strength));
        }
        tests.iter().map(|test| test.all().filter_map(|key| Some(found.get(&key)?.1)).sum()).collect()
    }

    fn add(&mut self, weight: f64, keys: impl IntoIterator<Item = (Key, f64)>) {
        self.0.push(Lead { weight, keys: keys.into_iter().collect() });
    }

    fn add_words(&mut self, weight: f64, text: &str) {
        let mut words: Vec<Key> = keys::words(text).collect();
        words.sort_unstable();
        for same in words.chunk_by(|a, b| a == b) {
            self.add(weight * same.len() as f64 / words.len() as f64, [(same[0], 1.0)]);
        }
    }

    /// Suspects the tests that mention one of `names`, and returns the names of the other definitions that do.
    fn follow_names(&mut self, names: &BTreeMap<u64, f64>, all: &[Caller]) -> BTreeMap<u64, f64> {
        let mut users: HashMap<u64, Vec<(&str, &Definition)>> = names.keys().map(|&name| (name, Vec::new())).collect();
        for &(path, definition, ref mentions) in all {
            for name in mentions {
                if let Some(users) = users.get_mut(name)
                    && users.last().is_none_or(|(_, last)| !std::ptr::eq(*last, definition))
                    && xxh3_64(definition.name.as_bytes()) != *name
                {
                    users.push((path, definition));
                }
            }
        }
        let mut next = BTreeMap::new();
        for (used, weight) in names {
            let (tests, others): (Vec<_>, Vec<_>) = users[used].iter().partition(|(_, user)| is_test(user));
            self.add(*weight, tests.iter().map(|(path, test)| (key(path, test), 1.0)));
            let share = weight * PER_CALLER / others.len() as f64;
            for (_, user) in others {
                self.add_words(share * CALLER_NAME, &user.name);
                name(user, share, &mut next);
            }
        }
        next
    }

    /// Suspects the files that import a changed one, and less so those that import them.
    fn follow_imports(&mut self, changes: &[Change], project: &Project, weight: f64) {
        let importers = project.importers();
        let places: HashMap<&String, usize> = project.files.iter().map(|file| &file.path).zip(0..).collect();
        let places = changes.iter().filter_map(|change| places.get(&change.path).copied());
        for place in places.take(MOST_FOLLOWED) {
            let (mut reached, mut is_reached, mut next) = (vec![(place, 1.0)], vec![false; importers.len()], 0);
            is_reached[place] = true;
            while let Some(&(file, strength)) = reached.get(next) {
                let new = importers[file].iter().filter(|&&other| !std::mem::replace(&mut is_reached[other], true));
                let strength = if next == 0 { 1.0 } else { strength * PER_IMPORTER };
                reached.extend(new.map(|&other| (other, strength)));
                next += 1;
            }
            self.add(weight, reached.iter().map(|&(file, strength)| (keys::file(&project.files[file].path), strength)));
        }
    }
}

fn is_test(definition: &Definition) -> bool {
    definition.name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("test"))
}

fn key(path: &str, Definition { name, class, .. }: &Definition) -> Key {
    [class, name]
        .into_iter()
        .filter(|part| !part.is_empty())
        .fold(keys::file(path), |key, part| keys::within(key, part))
}

/// Shares `weight` among the names by which other code would use a definition. None calls `__eq__` by name.
fn name(Definition { name, class, .. }: &Definition, weight: f64, names: &mut BTreeMap<u64, f64>) {
    let used = || [name, class].into_iter().filter(|name| !name.is_empty() && !name.ends_with("__"));
    let share = weight / used().count() as f64;
    used().for_each(|name| *names.entry(xxh3_64(name.as_bytes())).or_default() += share);
}
