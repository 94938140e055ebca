//! The latest problems, kept for proposals in bounded memory.

use serde::{Deserialize, Serialize, Serializer, ser::SerializeStruct};

const DEFAULT_CAPACITY: usize = 1 << 16;

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Memory<P> {
    capacity: usize,
    seen: u64,
    problems: Vec<P>,
    /// The problems before this are forgotten, and are freed in bulk.
    #[serde(skip)]
    first: usize,
}

impl<P> Default for Memory<P> {
    fn default() -> Self {
        Self { capacity: DEFAULT_CAPACITY, seen: 0, problems: Vec::new(), first: 0 }
    }
}

impl<P> Memory<P> {
    pub fn emptied(&self) -> Self {
        Self { capacity: self.capacity, ..Self::default() }
    }

    pub fn set_capacity(&mut self, capacity: usize) {
        self.capacity = capacity;
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// How many problems were ever added.
    pub fn seen(&self) -> u64 {
        self.seen
    }

    pub fn problems(&self) -> &[P] {
        &self.problems[self.first..]
    }

    /// Those of the problems that were added after the first `seen`.
    pub fn since(&self, seen: u64) -> &[P] {
        let all = self.problems();
        &all[all.len().saturating_sub((self.seen - seen) as usize)..]
    }

    pub fn push(&mut self, problem: P) {
        self.problems.push(problem);
        self.seen += 1;
        self.forget_surplus();
    }

    /// Adds a whole sample, which is kept beyond the capacity until something more is added.
    pub fn add_sample(&mut self, mut sample: Vec<P>) {
        self.forget_surplus();
        self.seen += sample.len() as u64;
        if self.problems.is_empty() {
            self.problems = sample;
        } else {
            self.problems.append(&mut sample);
        }
    }

    fn forget_surplus(&mut self) {
        self.first = self.first.max(self.problems.len().saturating_sub(self.capacity));
        if self.first > self.capacity / 8 {
            self.problems.drain(..self.first);
            self.first = 0;
        }
    }
}

impl<P: Serialize> Serialize for Memory<P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let all = self.problems();
        let mut fields = serializer.serialize_struct("Memory", 3)?;
        fields.serialize_field("capacity", &self.capacity)?;
        fields.serialize_field("seen", &self.seen)?;
        fields.serialize_field("problems", &all[all.len().saturating_sub(self.capacity)..])?;
        fields.end()
    }
}
