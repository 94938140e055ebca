//! Formulas, and how terms are read as them.

use palo_logic::Term;

use super::{Builtin, Misuse, Relation, Vocabulary, Word, atom::Atom};

/// A formula without quantifiers. An empty conjunction is true, and an empty disjunction false.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Formula {
    Atom(Atom),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Same(Box<[Formula; 2]>),
}

impl Formula {
    pub fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            _ => Self::Not(Box::new(self)),
        }
    }

    pub fn implying(self, conclusion: Self) -> Self {
        Self::Or(vec![self.negated(), conclusion])
    }

    /// Calls `visit` on each atom, from left to right.
    pub fn each_atom<'f>(&'f self, visit: &mut impl FnMut(&'f Atom)) {
        match self {
            Self::Atom(atom) => visit(atom),
            Self::Not(inner) => inner.each_atom(visit),
            Self::And(parts) | Self::Or(parts) => parts.iter().for_each(|part| part.each_atom(visit)),
            Self::Same(sides) => sides.iter().for_each(|side| side.each_atom(visit)),
        }
    }
}

impl Vocabulary {
    pub fn formula<'t>(&mut self, term: &'t Term) -> Result<Formula, Misuse<'t>> {
        Ok(match self.split(term) {
            (Some(Word::True), []) => Formula::And(Vec::new()),
            (Some(Word::False), []) => Formula::Or(Vec::new()),
            (Some(Word::Not), [inner]) => self.formula(inner)?.negated(),
            // Without a space, `~(a, b)` reads as one term with two arguments.
            (Some(Word::Not), parts @ [_, ..]) => Formula::And(self.chain(Word::And, parts)?).negated(),
            (Some(Word::And), parts @ [_, _]) => Formula::And(self.chain(Word::And, parts)?),
            (Some(Word::Or), parts @ [_, _]) => Formula::Or(self.chain(Word::Or, parts)?),
            (Some(Word::Implies), [condition, conclusion]) | (Some(Word::If), [conclusion, condition]) => {
                self.formula(condition)?.implying(self.formula(conclusion)?)
            }
            (Some(Word::Same), [left, right]) => Formula::Same(Box::new([self.formula(left)?, self.formula(right)?])),
            (Some(Word::Equals | Word::Is), [left, right]) => self.test(Relation::Same, [left, right])?,
            (Some(Word::Differs), [left, right]) => self.test(Relation::Same, [left, right])?.negated(),
            (Some(Word::Below), [less, more]) | (Some(Word::Above), [more, less]) => {
                self.test(Relation::Less, [less, more])?
            }
            (Some(Word::AtLeast), [more, less]) | (Some(Word::AtMost), [less, more]) => {
                self.test(Relation::Less, [more, less])?.negated()
            }
            _ => Formula::Atom(self.atom(term)?),
        })
    }

    fn test<'t>(&mut self, relation: Relation, sides: [&'t Term; 2]) -> Result<Formula, Misuse<'t>> {
        let [_, test] = [false, true].map(|holds| self.builtin_predicate(Builtin::Test(relation, holds)));
        let [left, right] =
            sides.map(|it| if relation == Relation::Less { self.operand(it) } else { self.argument(it) });
        Ok(Formula::Atom(Atom::from_slice(&[test, left?, right?])))
    }

    /// The formulas that `joint` joins, however it groups them.
    fn chain<'t>(&mut self, joint: Word, parts: &'t [Term]) -> Result<Vec<Formula>, Misuse<'t>> {
        self.joined(joint, parts).into_iter().map(|part| self.formula(part)).collect()
    }

    /// The terms that `joint` joins, from left to right.
    pub fn joined<'t>(&self, joint: Word, parts: &'t [Term]) -> Vec<&'t Term> {
        let (mut waiting, mut found): (Vec<_>, _) = (parts.iter().rev().collect(), Vec::new());
        while let Some(part) = waiting.pop() {
            match self.split(part) {
                (Some(word), [left, right]) if word == joint => waiting.extend([right, left]),
                _ => found.push(part),
            }
        }
        found
    }

    #[inline]
    pub fn atom<'t>(&mut self, term: &'t Term) -> Result<Atom, Misuse<'t>> {
        let Some(functor) = term.functor() else {
            let hint = if matches!(term, Term::Var(_)) { "; a predicate begins in lower case" } else { "" };
            return Err(Misuse::of(term, format_args!("expected a predicate such as bird(X){hint}")));
        };
        if let (Some(word), arguments) = self.split(term) {
            refuse_reserved(word, arguments.len()).map_err(|cause| Misuse::of(term, cause))?;
        }
        let mut atom = Atom::new();
        atom.push(self.number_predicate(functor));
        for argument in term.args() {
            atom.push(self.argument(argument)?);
        }
        Ok(atom)
    }
}

/// A word that begins statements is free to name a predicate, unless it looks just like a statement.
fn refuse_reserved(word: Word, arguments: usize) -> Result<(), &'static str> {
    match word {
        _ if word.begins_statements() && arguments == 1 => {
            Err("this word begins a statement, and cannot stand in a formula")
        }
        _ if word.begins_statements() => Ok(()),
        Word::Sign if arguments == 1 => {
            Err("expected a predicate such as bird(X); to deny one, write \"not\" or \"~\"")
        }
        Word::Sign => Err("expected a predicate such as bird(X), but this is arithmetic"),
        Word::Colon => Err("a colon belongs only after a default's name or an example's query"),
        Word::Given => Err("\"given\" belongs only after a whole query, as in: grant(r) given employee(r)"),
        _ => Err("expected a predicate such as bird(X), but this is a connective or a comparison"),
    }
}
