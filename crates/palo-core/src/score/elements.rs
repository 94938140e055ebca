//! Numbering the elements that have been met, so that their scores can be looked up. They need not be hashable.

use std::{
    collections::{HashMap, VecDeque},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

/// More elements than a climb has under test at once.
const RECENT: usize = 16;

/// Ids are never used twice, so a problem that moves to another learner cannot answer with another element's score.
static NEXT_ID: AtomicU64 = AtomicU64::new(0);

pub(super) struct Known<E> {
    pub id: u64,
    pub element: E,
}

pub(super) struct Elements<E>(Mutex<Table<E>>);

struct Table<E> {
    all: Vec<Arc<Known<E>>>,
    /// Those that were last looked for, which are searched first.
    recent: VecDeque<Arc<Known<E>>>,
    neighbours: HashMap<u64, Arc<[Arc<Known<E>>]>>,
}

impl<E> Default for Elements<E> {
    fn default() -> Self {
        Self(Mutex::new(Table { all: Vec::new(), recent: VecDeque::new(), neighbours: HashMap::new() }))
    }
}

impl<E: Clone + PartialEq> Elements<E> {
    pub fn find(&self, element: &E) -> Arc<Known<E>> {
        let mut table = self.table();
        if let Some(known) = table.recent.iter().find(|known| known.element == *element) {
            return Arc::clone(known);
        }
        let known = table.enter(element.clone());
        table.recent.truncate(RECENT - 1);
        table.recent.push_front(Arc::clone(&known));
        known
    }

    /// The neighbours of `at`. They are listed once, so that their numbers stay the same.
    pub fn neighbours(&self, at: &Known<E>, list: impl FnOnce(&E) -> Vec<E>) -> Arc<[Arc<Known<E>>]> {
        if let Some(neighbours) = self.table().neighbours.get(&at.id) {
            return Arc::clone(neighbours);
        }
        let (listed, mut table) = (list(&at.element), self.table());
        let neighbours = listed.into_iter().map(|element| table.enter(element)).collect();
        Arc::clone(table.neighbours.entry(at.id).or_insert(neighbours))
    }

    /// In the order in which they were met.
    pub fn all(&self) -> Vec<Arc<Known<E>>> {
        self.table().all.clone()
    }

    fn table(&self) -> MutexGuard<'_, Table<E>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<E: PartialEq> Table<E> {
    fn enter(&mut self, element: E) -> Arc<Known<E>> {
        if let Some(known) = self.all.iter().rfind(|known| known.element == element) {
            return Arc::clone(known);
        }
        let known = Arc::new(Known { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), element });
        self.all.push(Arc::clone(&known));
        known
    }
}
