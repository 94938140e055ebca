//! The individuals of one query: those that are named, a few that are not, and the terms that grounding makes.

use std::sync::Arc;

use foldhash::HashMap;
use palo_logic::Symbol;

use super::builtins::Fault;
use crate::{
    Limit, MOST_TERMS, Theory, UNNAMED,
    syntax::{
        AllShapes, Query, Shape, Shapes, Speller,
        atom::{self, Atom},
    },
    theory::{QUERY, Range, Sorts},
};

/// The constants that grounding makes are numbered from here.
const MADE: u32 = 1 << 30;

#[derive(Default)]
pub(crate) struct Universe {
    /// How many constants the theory and the query name. Those without names follow.
    named: u32,
    /// How many there are, with those that have no names.
    individuals: u32,
    new_constants: Vec<Symbol>,
    /// The query's shapes, and those that have been made.
    shapes: Shapes,
    /// No term is made that nests deeper.
    depth: u32,
    /// `None` if there are no function symbols and nothing built in, so that every variable ranges over everyone.
    sorts: Option<Sorts>,
    /// By sort and depth.
    terms: HashMap<(usize, u32), Arc<[u32]>>,
}

impl Universe {
    /// Starts on a query; or without one, on the theory alone.
    pub fn begin(&mut self, theory: &Theory, query: Option<&Query>) {
        self.named = query.map_or(theory.vocabulary.constants(), |query| query.named);
        self.individuals = self.named + UNNAMED;
        self.new_constants.clear();
        self.new_constants.extend(query.iter().flat_map(|query| &query.new_constants));
        self.shapes = query.map(|query| query.shapes.clone()).unwrap_or_default();
        self.depth = query.map_or(0, |query| query.depth).max(theory.depth);
        self.terms.clear();
        self.sorts = match query {
            Some(query) if theory.has_builtins || query.has_builtins => {
                Some(theory.sorts().with(&theory.vocabulary, query))
            }
            _ => theory.has_builtins.then(|| theory.sorts().clone()),
        };
    }

    /// Makes sure that some individuals without names are left beside those in `bindings`.
    pub fn leave_room_beside<'b>(&mut self, bindings: impl Iterator<Item = &'b u32>) {
        let used =
            bindings.filter(|&&constant| constant < MADE).fold(self.named, |end, constant| end.max(constant + 1));
        self.individuals = used + UNNAMED;
    }

    pub fn speller<'s>(&'s self, theory: &'s Theory) -> Speller<'s> {
        Speller::new(&theory.vocabulary, &self.new_constants, &self.shapes)
    }

    pub(super) fn shapes<'s>(&'s self, theory: &'s Theory) -> AllShapes<'s> {
        AllShapes([&theory.vocabulary.shapes, &self.shapes])
    }

    /// The constant that has a shape, unless it nests too deeply.
    pub(super) fn constant(&mut self, theory: &Theory, shape: Shape) -> Result<Option<u32>, Fault> {
        let (known, depth) = (self.shapes(theory).find(&shape), self.shapes(theory).depth(&shape));
        if known.is_some() || depth > self.depth {
            return Ok(known);
        }
        if self.shapes.len() >= MOST_TERMS {
            return Err(Fault::Terms);
        }
        let constant = MADE + self.shapes.len();
        self.shapes.insert(constant, shape, depth);
        Ok(Some(constant))
    }

    /// Whether each variable of the query ranges over the individuals alone.
    pub fn is_finite(&self, theory: &Theory, query: &Query) -> bool {
        let mut variables = (0..query.variables.len() as u32).map(atom::variable);
        variables.all(|variable| self.range(theory, QUERY, variable) == Range::Individuals)
    }

    /// Each value that a variable of a clause can have.
    pub(super) fn values(&mut self, theory: &Theory, clause: u32, variable: u32) -> Result<Vec<u32>, Fault> {
        match self.range(theory, clause, variable) {
            Range::Individuals => Ok((0..self.individuals).collect()),
            Range::Sort(sort) => Ok(self.terms(theory, sort, self.depth)?.to_vec()),
            Range::Numbers => Err(Fault::AnyNumber),
        }
    }

    fn range(&self, theory: &Theory, clause: u32, variable: u32) -> Range {
        self.sorts.as_ref().map_or(Range::Individuals, |sorts| sorts.range(&theory.vocabulary, clause, variable))
    }

    /// The terms of a sort that nest at most so deeply. One individual without a name is among their parts.
    fn terms(&mut self, theory: &Theory, sort: usize, depth: u32) -> Result<Arc<[u32]>, Fault> {
        if let Some(known) = self.terms.get(&(sort, depth)) {
            return Ok(Arc::clone(known));
        }
        let sorts = self.sorts.as_ref().filter(|sorts| !sorts.is_numeric(sort)).ok_or(Fault::AnyNumber)?;
        let mut terms = sorts.members(theory.sorts(), sort);
        terms.push(self.named);
        for (function, arguments) in sorts.functions(&theory.vocabulary, sort).into_iter().filter(|_| depth > 0) {
            let mut rows = vec![Atom::from_slice(&[function])];
            for argument in arguments {
                let parts = self.terms(theory, argument, depth - 1)?;
                if rows.len() * parts.len() > MOST_TERMS as usize {
                    return Err(Fault::Terms);
                }
                let longer = |row: &Atom, &part| row.iter().copied().chain([part]).collect();
                rows = rows.iter().flat_map(|row| parts.iter().map(move |part| longer(row, part))).collect();
            }
            for row in rows {
                terms.extend(self.constant(theory, Shape::Compound(row))?);
            }
        }
        Ok(Arc::clone(self.terms.entry((sort, depth)).or_insert(terms.into())))
    }

    /// The error for a fault in a clause, or in the query.
    #[cold]
    pub(super) fn limit(&self, theory: &Theory, clause: u32, fault: Fault) -> Limit {
        let cause = match fault {
            Fault::Terms => return Limit::Terms,
            Fault::Operation(cause) => cause.to_owned(),
            Fault::NoNumber(constant) => {
                format!("expected a number of up to 28 digits, but got {}", self.speller(theory).constant(constant))
            }
            Fault::AnyNumber => "a variable could be any number; add a condition that gives it a value".to_owned(),
        };
        Limit::Arithmetic(match theory.clauses.get(clause as usize) {
            Some(clause) => format!("in the statement at line {} of the theory, {cause}", theory.line(clause.start)),
            None => cause,
        })
    }
}
