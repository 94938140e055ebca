//! A negated query, and the part of it that the queries before it had too.

use palo_sat::Lit;

/// Clauses shorter than this are not worth comparing with the one before.
pub(super) const SHORTEST_WITH_CONTEXT: usize = 5;
/// A query is taken to continue the one before if it has at most so many new literals.
const MOST_NEW: usize = 2;

/// Can all these literals hold together? The query is entailed if they cannot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Question<'a> {
    /// Literals that many questions share, such as a user's choices. A stage may keep what it has drawn from them.
    pub context: &'a [Lit],
    /// Questions with the same key have the same context. That of no context is 0.
    pub key: u64,
    pub rest: &'a [Lit],
}

impl<'a> Question<'a> {
    #[inline]
    pub fn plain(lits: &'a [Lit]) -> Self {
        Self { context: &[], key: 0, rest: lits }
    }

    pub fn lits(&self) -> impl Iterator<Item = Lit> + Clone {
        self.context.iter().chain(self.rest).copied()
    }

    /// The literals that are likeliest to be what is asked about: people write that one first or last.
    #[inline]
    pub fn focus(&self) -> impl Iterator<Item = Lit> {
        let (front, back) = if self.rest.len() <= 3 { (self.rest, &[][..]) } else { self.rest.split_at(1) };
        front.iter().chain(back.last()).copied()
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct LastSeen {
    /// The last question that had this literal.
    last: u64,
    /// Whether the question before that one had it too.
    repeated: bool,
    in_context: bool,
}

/// Finds the context of each question, in whatever order its literals come.
#[derive(Clone, Debug)]
pub(super) struct Contexts {
    last_seen: Vec<LastSeen>,
    now: u64,
    context: Vec<Lit>,
    key: u64,
    rest: Vec<Lit>,
}

impl Contexts {
    pub fn new(variables: usize) -> Self {
        let (context, rest) = Default::default();
        Self { last_seen: vec![LastSeen::default(); 2 * variables], now: 1, context, key: 0, rest }
    }

    pub fn split<'a>(&'a mut self, lits: &[Lit]) -> Question<'a> {
        self.now += 1;
        self.rest.clear();
        let (mut found, mut new) = (0, 0);
        for &lit in lits {
            let seen = &mut self.last_seen[lit.index()];
            if seen.last != self.now {
                (seen.repeated, seen.last) = (seen.last + 1 == self.now, self.now);
                new += usize::from(!seen.repeated);
                if seen.in_context { found += 1 } else { self.rest.push(lit) }
            }
        }
        if found < self.context.len() || self.rest.len() > MOST_NEW && new < MOST_NEW {
            self.dissolve();
        }
        if self.context.is_empty() && new <= MOST_NEW && self.rest.len() > new {
            self.context.extend(self.rest.extract_if(.., |lit| self.last_seen[lit.index()].repeated));
            self.context.iter().for_each(|lit| self.last_seen[lit.index()].in_context = true);
            self.key = self.now;
        }
        Question { context: &self.context, key: self.key, rest: &self.rest }
    }

    /// Gives up the context, and puts those of its literals that the present question has back among the rest.
    fn dissolve(&mut self) {
        self.context.iter().for_each(|lit| self.last_seen[lit.index()].in_context = false);
        self.rest.splice(..0, self.context.drain(..).filter(|lit| self.last_seen[lit.index()].last == self.now));
        self.key = 0;
    }

    /// A key that no other context has.
    pub fn fresh_key(&mut self) -> u64 {
        self.now += 1;
        self.now
    }
}
