//! Writing constants and ground atoms as a theory would.

use palo_logic::{Symbol, Term};

use super::{AllShapes, Builtin, Shape, Shapes, VERBATIM, Vocabulary};

/// Spells the constants of one query. Individuals without names are `_`, `_2` and so on, in the order met.
pub(crate) struct Speller<'s> {
    vocabulary: &'s Vocabulary,
    new_constants: &'s [Symbol],
    shapes: AllShapes<'s>,
    unnamed: Vec<u32>,
}

impl<'s> Speller<'s> {
    /// `new_constants` and `shapes` are what the query adds to the vocabulary.
    pub fn new(vocabulary: &'s Vocabulary, new_constants: &'s [Symbol], shapes: &'s Shapes) -> Self {
        Self { vocabulary, new_constants, shapes: AllShapes([&vocabulary.shapes, shapes]), unnamed: Vec::new() }
    }

    pub fn constant(&mut self, constant: u32) -> String {
        match (self.shapes.of(constant), self.name(constant)) {
            (Some(Shape::Number(value)), _) => value.to_string(),
            (Some(Shape::Compound(parts)), _) => self.atom(parts),
            (None, Some(name)) => self.symbol(name),
            (None, None) => {
                let place = self.unnamed.iter().position(|&met| met == constant).unwrap_or_else(|| {
                    self.unnamed.push(constant);
                    self.unnamed.len() - 1
                });
                if place == 0 { "_".to_owned() } else { format!("_{}", place + 1) }
            }
        }
    }

    pub fn atom(&mut self, atom: &[u32]) -> String {
        let name = self.symbol(self.vocabulary.functor(atom[0]).name);
        let arguments: Vec<String> = atom[1..].iter().map(|&constant| self.constant(constant)).collect();
        if arguments.is_empty() { name } else { format!("{name}({})", arguments.join(", ")) }
    }

    /// Whether no individual without a name has a part in these constants.
    pub fn are_named(&self, constants: &[u32]) -> bool {
        constants.iter().all(|&constant| match self.shapes.of(constant) {
            Some(Shape::Compound(parts)) => self.are_named(&parts[1..]),
            shape => shape.is_some() || self.name(constant).is_some(),
        })
    }

    /// Whether a constant is the one that a term writes.
    pub fn is_written_as(&self, constant: u32, term: &Term) -> bool {
        match (self.shapes.of(constant), self.name(constant), term) {
            (Some(Shape::Number(value)), ..) => self.vocabulary.value(term) == Some(*value),
            (Some(Shape::Compound(parts)), ..) => {
                self.vocabulary.builtin(parts[0]) == term.functor().map(Builtin::Build)
                    && parts[1..].iter().zip(term.args()).all(|(&part, term)| self.is_written_as(part, term))
            }
            (None, name, Term::Atom(written)) => name == Some(*written),
            (None, name, _) => {
                name.is_some_and(|it| self.symbol(it) == term.show(&self.vocabulary.symbols).to_string())
            }
        }
    }

    fn name(&self, constant: u32) -> Option<Symbol> {
        let own = &self.vocabulary.constants;
        own.get(constant as usize).or_else(|| self.new_constants.get(constant as usize - own.len())).copied()
    }

    fn symbol(&self, name: Symbol) -> String {
        let symbols = &self.vocabulary.symbols;
        let verbatim = symbols.name(name).strip_prefix(VERBATIM);
        verbatim.map_or_else(|| Term::Atom(name).show(symbols).to_string(), str::to_owned)
    }
}
