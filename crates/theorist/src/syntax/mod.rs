//! Poole's syntax (*A Theorist to Prolog Compiler*, 1990): its operators, and the names that a theory uses.

pub(crate) mod atom;
mod formula;
mod pitfalls;
mod query;

use std::fmt::Write;

use foldhash::HashMap;
pub(crate) use formula::Formula;
use palo_logic::{Fixity, Functor, Operators, Reader, Sentence, Spanned, Symbol, Symbols, SyntaxError, Term};
pub(crate) use query::{Form, Query};

/// Begins the symbol of a constant that is no Prolog atom, such as a number. Its spelling follows.
const VERBATIM: char = '\0';
const NO_CONSTANT: u32 = u32::MAX;

/// What a reserved word means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    Not,
    And,
    Or,
    Implies,
    If,
    Same,
    True,
    False,
    Colon,
    Above,
    Equals,
    Comparison,
    Fact,
    Default,
    Constraint,
    Prefer,
    Explain,
    Predict,
    Example,
}

/// Each word with its priority, or 0 if it is no operator, and its spellings.
const WORDS: [(Word, u16, Fixity, &str); 19] = [
    (Word::True, 0, Fixity::Fx, "true"),
    (Word::False, 0, Fixity::Fx, "false"),
    (Word::Above, 700, Fixity::Xfy, ">"),
    (Word::Equals, 700, Fixity::Xfx, "="),
    (Word::Comparison, 700, Fixity::Xfx, "< =< <= >= \\="),
    (Word::Not, 950, Fixity::Fy, "not ~"),
    (Word::And, 1000, Fixity::Xfy, "and & ,"),
    (Word::Or, 1100, Fixity::Xfy, "or ;"),
    (Word::Implies, 1110, Fixity::Xfx, "=>"),
    (Word::If, 1110, Fixity::Xfx, "<-"),
    (Word::Same, 1120, Fixity::Xfx, "== equiv"),
    (Word::Colon, 1130, Fixity::Xfx, ":"),
    (Word::Fact, 1150, Fixity::Fx, "fact"),
    (Word::Default, 1150, Fixity::Fx, "default"),
    (Word::Constraint, 1150, Fixity::Fx, "constraint"),
    (Word::Prefer, 1150, Fixity::Fx, "prefer"),
    (Word::Explain, 1150, Fixity::Fx, "explain"),
    (Word::Predict, 1150, Fixity::Fx, "predict"),
    (Word::Example, 1150, Fixity::Fx, "example"),
];

/// The reserved words, and a number for each predicate and each constant.
#[derive(Clone, Debug)]
pub(crate) struct Vocabulary {
    symbols: Symbols,
    operators: Operators,
    /// By symbol.
    words: Vec<Option<Word>>,
    predicates: Vec<Functor>,
    predicate_numbers: HashMap<Functor, u32>,
    constants: Vec<Symbol>,
    /// By symbol.
    constant_numbers: Vec<u32>,
    anyone: Symbol,
}

/// A term that reads well, but has no meaning where it stands.
pub(crate) struct Misuse<'t> {
    term: &'t Term,
    cause: String,
}

impl<'t> Misuse<'t> {
    #[cold]
    pub fn of(term: &'t Term, cause: impl ToString) -> Self {
        Self { term, cause: cause.to_string() }
    }

    /// The error at the term's place in the sentence, which was read from `text`.
    pub fn within(self, sentence: &Sentence, text: &str) -> SyntaxError {
        let mut waiting: Vec<Spanned> = vec![sentence.spanned()];
        while let Some(part) = waiting.pop() {
            if std::ptr::eq(part.term(), self.term) {
                return SyntaxError::at(text, part.span(), self.cause);
            }
            waiting.extend(part.args());
        }
        SyntaxError::at(text, sentence.span, self.cause)
    }
}

/// A reader of `text` for which `a&~b` is three tokens and a name.
pub(crate) fn reader(text: &str) -> Reader<'_> {
    Reader::new(text).with_solo_signs("~")
}

impl Vocabulary {
    pub fn new() -> Self {
        let (mut symbols, mut operators, mut words) = (Symbols::new().composing(), Operators::none(), Vec::new());
        for (word, priority, fixity, spellings) in WORDS {
            for symbol in spellings.split(' ').map(|spelling| symbols.intern(spelling)) {
                operators.add(priority, fixity, symbol);
                words.resize(words.len().max(symbol.index() + 1), None);
                words[symbol.index()] = Some(word);
            }
        }
        let anyone = symbols.intern(&format!("{VERBATIM}_"));
        let (predicates, predicate_numbers, constants, constant_numbers) = Default::default();
        Self { symbols, operators, words, predicates, predicate_numbers, constants, constant_numbers, anyone }
    }

    /// The next sentence from a reader of `text`.
    pub fn next_sentence<'r>(
        &mut self,
        reader: &'r mut Reader,
        text: &str,
    ) -> Result<Option<Sentence<'r>>, SyntaxError> {
        let sentence = reader.next_sentence(&mut self.symbols, &self.operators).map_err(pitfalls::with_hint)?;
        sentence.iter().try_for_each(|sentence| self.check_negations(sentence, text))?;
        Ok(sentence)
    }

    /// The reserved word that heads a term, and its arguments.
    #[inline]
    pub fn split<'t>(&self, term: &'t Term) -> (Option<Word>, &'t [Term]) {
        (term.functor().and_then(|functor| *self.words.get(functor.name.index())?), term.args())
    }

    pub fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    /// How many predicates have a number.
    pub fn predicates(&self) -> usize {
        self.predicates.len()
    }

    pub fn functor(&self, predicate: u32) -> Functor {
        self.predicates[predicate as usize]
    }

    /// How many constants the theory names.
    pub fn constants(&self) -> u32 {
        self.constants.len() as u32
    }

    /// The constant with this number, where `strangers` follow the theory's own and any other has no name.
    pub fn constant(&self, number: u32, strangers: &[Symbol]) -> Symbol {
        let stranger = || strangers.get(number as usize - self.constants.len());
        *self.constants.get(number as usize).or_else(stranger).unwrap_or(&self.anyone)
    }

    /// A constant or a predicate as it is written.
    pub fn spell(&self, name: Symbol) -> String {
        let verbatim = self.symbols.name(name).strip_prefix(VERBATIM);
        verbatim.map_or_else(|| Term::Atom(name).show(&self.symbols).to_string(), str::to_owned)
    }

    /// A ground atom as it is written.
    pub fn spell_atom(&self, atom: &[u32], strangers: &[Symbol]) -> String {
        let mut text = self.spell(self.functor(atom[0]).name);
        for (place, &constant) in atom[1..].iter().enumerate() {
            let _ = write!(
                text,
                "{}{}",
                if place == 0 { "(" } else { ", " },
                self.spell(self.constant(constant, strangers))
            );
        }
        text + if atom.len() > 1 { ")" } else { "" }
    }

    /// A predicate that no statement or query can name.
    pub fn new_predicate(&mut self, arity: u32) -> u32 {
        self.predicates.push(Functor { name: self.anyone, arity });
        self.predicates.len() as u32 - 1
    }

    #[inline]
    fn number_predicate(&mut self, functor: Functor) -> u32 {
        *self.predicate_numbers.entry(functor).or_insert_with(|| {
            self.predicates.push(functor);
            self.predicates.len() as u32 - 1
        })
    }

    #[inline]
    fn number_constant(&mut self, constant: Symbol) -> u32 {
        if self.constant_numbers.len() <= constant.index() {
            self.constant_numbers.resize(constant.index() + 1, NO_CONSTANT);
        }
        let number = &mut self.constant_numbers[constant.index()];
        if *number == NO_CONSTANT {
            *number = self.constants.len() as u32;
            self.constants.push(constant);
        }
        *number
    }

    /// Takes back the constants after the first `kept`, so that one query leaves no trace on the next.
    fn take_constants(&mut self, kept: u32) -> Vec<Symbol> {
        let taken = self.constants.split_off(kept as usize);
        taken.iter().for_each(|constant| self.constant_numbers[constant.index()] = NO_CONSTANT);
        taken
    }

    /// The symbol that stands for a constant.
    #[inline]
    pub fn constant_symbol<'t>(&mut self, term: &'t Term) -> Result<Symbol, Misuse<'t>> {
        match term {
            Term::Atom(name) => Ok(*name),
            Term::Int(_) | Term::Float(_) | Term::Text(_) => {
                let spelling = format!("{VERBATIM}{}", term.show(&self.symbols));
                Ok(self.symbols.intern(&spelling))
            }
            Term::Var(_) => Err(Misuse::of(term, "expected a constant, but this is a variable")),
            Term::Compound(..) | Term::List(_) => {
                let name = term.functor().map_or("a list".to_owned(), |functor| functor.show(&self.symbols));
                let cause = format!("{name} is a function symbol here; an argument must be a constant or a variable");
                Err(Misuse::of(term, cause))
            }
        }
    }
}
