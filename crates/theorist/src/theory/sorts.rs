//! Which terms can stand in which argument.
//!
//! Two arguments are of one sort if a variable joins them. A proof never carries a term from one sort to another, so
//! a variable needs only the terms of its own. That keeps `do(A, S)` from being tried with situations as actions.

use foldhash::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;

use super::Theory;
use crate::syntax::{AllShapes, Builtin, Query, Relation, Shape, Vocabulary, atom::is_constant};

/// Stands for the query where the number of a clause is expected.
pub(crate) const QUERY: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Place {
    /// A predicate, and a position in its atoms.
    Argument(u32, usize),
    /// A clause, and one of its variables.
    Variable(u32, u32),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Sorts {
    nodes: HashMap<Place, usize>,
    joined: UnionFind<usize>,
    /// The nodes that are compared by size or calculated with.
    numeric: Vec<usize>,
    /// The predicates that build compound terms.
    functions: Vec<u32>,
    /// Each constant that is no compound, with a node at which it stands.
    members: HashSet<(usize, u32)>,
}

/// What a variable ranges over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Range {
    /// All the individuals.
    Individuals,
    /// The terms of this sort, which has a part in compound terms.
    Sort(usize),
    /// All numbers, which cannot be listed.
    Numbers,
}

impl Sorts {
    pub(super) fn of(theory: &Theory) -> Self {
        let (mut sorts, vocabulary) = (Self::default(), &theory.vocabulary);
        let shapes = AllShapes([&vocabulary.shapes; 2]);
        (0..theory.facts.len()).for_each(|fact| sorts.add(vocabulary, shapes, QUERY, theory.facts.row(fact)));
        theory.literals.iter().for_each(|literal| sorts.add(vocabulary, shapes, literal.clause, &literal.atom));
        sorts
    }

    /// These sorts with those of a query. It holds only the query's members, since a theory may have millions.
    pub fn with(&self, vocabulary: &Vocabulary, query: &Query) -> Self {
        let (nodes, joined) = (self.nodes.clone(), self.joined.clone());
        let (numeric, functions) = (self.numeric.clone(), self.functions.clone());
        let mut sorts = Self { nodes, joined, numeric, functions, members: HashSet::default() };
        let shapes = AllShapes([&vocabulary.shapes, &query.shapes]);
        query.each_atom(&mut |atom| sorts.add(vocabulary, shapes, QUERY, atom));
        query.definitions.iter().for_each(|atom| sorts.add(vocabulary, shapes, QUERY, atom));
        sorts
    }

    pub fn range(&self, vocabulary: &Vocabulary, clause: u32, variable: u32) -> Range {
        let Some(&node) = self.nodes.get(&Place::Variable(clause, variable)) else { return Range::Individuals };
        let sort = self.joined.find(node);
        let has_part = |&function: &u32| {
            (1..=1 + vocabulary.functor(function).arity as usize).any(|position| self.sort(function, position) == sort)
        };
        if self.is_numeric(sort) {
            Range::Numbers
        } else if self.functions.iter().any(has_part) {
            Range::Sort(sort)
        } else {
            Range::Individuals
        }
    }

    /// Whether a sort is compared by size or calculated with.
    pub fn is_numeric(&self, sort: usize) -> bool {
        self.numeric.iter().any(|&node| self.joined.find(node) == sort)
    }

    /// The constants of a sort that are no compounds, here and in the theory's own sorts.
    pub fn members(&self, own: &Self, sort: usize) -> Vec<u32> {
        let all = self.members.iter().chain(&own.members);
        let mut members: Vec<u32> = all.filter(|(node, _)| self.joined.find(*node) == sort).map(|it| it.1).collect();
        members.sort_unstable();
        members.dedup();
        members
    }

    /// The predicates that build terms of a sort, each with the sorts of its arguments.
    pub fn functions(&self, vocabulary: &Vocabulary, sort: usize) -> Vec<(u32, Vec<usize>)> {
        let arguments = |function: u32| {
            let positions = 2..2 + vocabulary.functor(function).arity as usize;
            (function, positions.map(|position| self.sort(function, position)).collect())
        };
        self.functions.iter().copied().filter(|&function| self.sort(function, 1) == sort).map(arguments).collect()
    }

    fn sort(&self, function: u32, position: usize) -> usize {
        self.joined.find(self.nodes[&Place::Argument(function, position)])
    }

    fn add(&mut self, vocabulary: &Vocabulary, shapes: AllShapes, clause: u32, atom: &[u32]) {
        let variables = atom[1..].iter().filter(|&&word| !is_constant(word));
        let mut variables = variables.map(|&word| Place::Variable(clause, word));
        match vocabulary.builtin(atom[0]) {
            Some(Builtin::Test(Relation::Same, _)) => {
                if let Some(place) = variables.next() {
                    atom[1..].iter().for_each(|&word| self.put(shapes, clause, word, place));
                }
            }
            Some(Builtin::Test(Relation::Less, _) | Builtin::Compute(_)) => variables.for_each(|place| {
                let node = self.node(place);
                self.numeric.push(node);
            }),
            builtin => {
                if builtin.is_some() {
                    self.add_function(atom[0]);
                }
                for (position, &word) in atom.iter().enumerate().skip(1) {
                    self.put(shapes, clause, word, Place::Argument(atom[0], position));
                }
            }
        }
    }

    /// Records that a variable or a constant stands at a place.
    fn put(&mut self, shapes: AllShapes, clause: u32, word: u32, place: Place) {
        let node = self.node(place);
        let other = match shapes.of(word) {
            _ if !is_constant(word) => Place::Variable(clause, word),
            Some(Shape::Compound(parts)) => {
                self.add_function(parts[0]);
                for (position, &part) in (2..).zip(&parts[1..]) {
                    self.put(shapes, clause, part, Place::Argument(parts[0], position));
                }
                Place::Argument(parts[0], 1)
            }
            _ => {
                self.members.insert((node, word));
                return;
            }
        };
        let other = self.node(other);
        self.joined.union(node, other);
    }

    fn add_function(&mut self, function: u32) {
        if !self.nodes.contains_key(&Place::Argument(function, 1)) {
            self.node(Place::Argument(function, 1));
            self.functions.push(function);
        }
    }

    fn node(&mut self, place: Place) -> usize {
        *self.nodes.entry(place).or_insert_with(|| self.joined.new_set())
    }
}
