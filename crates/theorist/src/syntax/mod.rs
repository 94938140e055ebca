//! Poole's syntax (*A Theorist to Prolog Compiler*, 1990): its operators, and the names that a theory uses.

mod argument;
pub(crate) mod atom;
mod builtin;
mod formula;
mod pitfalls;
mod query;
mod shapes;
mod spelling;

pub(crate) use argument::Scope;
pub(crate) use builtin::{Builtin, Operation, Relation};
use foldhash::HashMap;
pub(crate) use formula::Formula;
use palo_logic::{Fixity, Functor, Operators, Reader, Sentence, Spanned, Symbol, Symbols, SyntaxError, Term};
pub(crate) use query::{Form, Query};
pub(crate) use shapes::{AllShapes, Shape, Shapes};
pub(crate) use spelling::Speller;

/// Begins the symbol of a constant that is no Prolog atom, such as a string. Its spelling follows.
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
    Below,
    AtLeast,
    AtMost,
    Equals,
    Differs,
    Is,
    Sign,
    Given,
    Fact,
    Default,
    Constraint,
    Prefer,
    Explain,
    Predict,
    Example,
}

impl Word {
    fn begins_statements(self) -> bool {
        use Word::{Constraint, Default, Example, Explain, Fact, Predict, Prefer};
        matches!(self, Fact | Default | Constraint | Prefer | Explain | Predict | Example)
    }
}

/// Each word with its priority, or 0 if it is no operator, and its spellings.
const WORDS: [(Word, u16, Fixity, &str); 27] = [
    (Word::True, 0, Fixity::Fx, "true"),
    (Word::False, 0, Fixity::Fx, "false"),
    (Word::Above, 700, Fixity::Xfy, ">"),
    (Word::Below, 700, Fixity::Xfx, "<"),
    (Word::AtLeast, 700, Fixity::Xfx, ">="),
    (Word::AtMost, 700, Fixity::Xfx, "=< <="),
    (Word::Equals, 700, Fixity::Xfx, "= =:="),
    (Word::Differs, 700, Fixity::Xfx, "\\= \\== =\\="),
    (Word::Is, 700, Fixity::Xfx, "is"),
    (Word::Sign, 500, Fixity::Yfx, "+ -"),
    (Word::Sign, 400, Fixity::Yfx, "* / //"),
    (Word::Sign, 200, Fixity::Fy, "-"),
    (Word::Not, 950, Fixity::Fy, "not ~"),
    (Word::And, 1000, Fixity::Xfy, "and & ,"),
    (Word::Or, 1100, Fixity::Xfy, "or ;"),
    (Word::Implies, 1110, Fixity::Xfx, "=>"),
    (Word::If, 1110, Fixity::Xfx, "<-"),
    (Word::Same, 1120, Fixity::Xfx, "== equiv"),
    (Word::Given, 1125, Fixity::Xfx, "given"),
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
    /// By predicate.
    builtins: Vec<Option<Builtin>>,
    builtin_numbers: HashMap<Builtin, u32>,
    /// A constant that has a shape has no name of its own.
    constants: Vec<Symbol>,
    /// By symbol.
    constant_numbers: Vec<u32>,
    pub shapes: Shapes,
    anyone: Symbol,
    /// Of the sentence that is being read.
    pub scope: Scope,
    /// Whether it has `is` or `given` between two terms. Elsewhere those words are free to name predicates.
    has_infix_words: bool,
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
        operators.add(400, Fixity::Yfx, symbols.intern("mod"));
        let anyone = symbols.intern(&format!("{VERBATIM}_"));
        let (predicates, predicate_numbers, builtins, builtin_numbers) = Default::default();
        let (constants, constant_numbers, shapes, scope) = Default::default();
        Self {
            symbols,
            operators,
            words,
            predicates,
            predicate_numbers,
            builtins,
            builtin_numbers,
            constants,
            constant_numbers,
            shapes,
            anyone,
            scope,
            has_infix_words: false,
        }
    }

    /// The next sentence from a reader of `text`.
    pub fn next_sentence<'r>(
        &mut self,
        reader: &'r mut Reader,
        text: &str,
    ) -> Result<Option<Sentence<'r>>, SyntaxError> {
        let sentence = reader.next_sentence(&mut self.symbols, &self.operators).map_err(pitfalls::with_hint)?;
        if let Some(sentence) = &sentence {
            self.has_infix_words = self.writes_infix_words(sentence);
            self.check_negations(sentence, text)?;
        }
        Ok(sentence)
    }

    /// The reserved word that heads a term, and its arguments.
    #[inline]
    pub fn split<'t>(&self, term: &'t Term) -> (Option<Word>, &'t [Term]) {
        let word = self.word(term).filter(|word| self.has_infix_words || !matches!(word, Word::Is | Word::Given));
        (word, term.args())
    }

    #[inline]
    fn word(&self, term: &Term) -> Option<Word> {
        *self.words.get(term.functor()?.name.index())?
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

    #[inline]
    pub fn builtin(&self, predicate: u32) -> Option<Builtin> {
        *self.builtins.get(predicate as usize)?
    }

    /// The test that holds just where this one does not.
    pub fn opposite(&self, test: u32) -> u32 {
        let Some(Builtin::Test(relation, holds)) = self.builtin(test) else { unreachable!("formulas have only tests") };
        self.builtin_numbers[&Builtin::Test(relation, !holds)]
    }

    fn builtin_predicate(&mut self, builtin: Builtin) -> u32 {
        *self.builtin_numbers.entry(builtin).or_insert_with(|| {
            self.builtins.resize(self.predicates.len(), None);
            self.builtins.push(Some(builtin));
            self.predicates.push(match builtin {
                Builtin::Build(function) => function,
                _ => Functor { name: self.anyone, arity: 0 },
            });
            self.predicates.len() as u32 - 1
        })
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

    /// Takes back the constants after the first `kept`, so that one query leaves no trace on the next.
    fn take_constants(&mut self, kept: u32) -> Vec<Symbol> {
        let taken = self.constants.split_off(kept as usize);
        let named = taken.iter().filter(|&&constant| constant != self.anyone);
        named.for_each(|constant| self.constant_numbers[constant.index()] = NO_CONSTANT);
        taken
    }
}
