//! A theory as its file gives it: numbered clauses, and names for its variables.

mod dimacs;
mod names;

use palo_files::{Error, Source};
use palo_sat::{Cnf, Lit, Var};

pub(crate) use self::names::Names;
use crate::renumbering::variables_in;

/// The most variables that a theory's header may declare.
pub const MOST_VARIABLES: usize = 10_000_000;
/// The most bytes of text in a theory, once unzipped.
pub const LONGEST_THEORY: u64 = 1 << 30;

/// The paper's Σ: a conjunction of clauses.
///
/// ```
/// use horn::Theory;
/// use palo_files::Source;
///
/// let theory = Theory::read(Source::from_bytes("car.cnf", "c 1 Sunroof\nc 2 Cabrio\np cnf 2 1\n-1 -2 0\n"))?;
/// assert_eq!(theory.spell_clause(&theory.clauses()[0]), "!Sunroof !Cabrio");
/// assert_eq!(theory.literal("!Cabrio")?.to_dimacs(), -2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Theory {
    clauses: Cnf,
    variables: usize,
    names: Names,
}

/// A word that is not a literal of the theory.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct UnknownLiteral(String);

impl Theory {
    /// A theory without names, whose last variable is the last in its clauses.
    pub fn new(clauses: Cnf) -> Self {
        Self { variables: variables_in(clauses.lits()), clauses, names: Names::default() }
    }

    /// Reads DIMACS CNF, gzipped or not, with the names in comments such as `c 12 NAME`.
    pub fn read(source: Source) -> Result<Self, Error> {
        let file = source.name().to_owned();
        dimacs::parse(&file, &source.read_text(LONGEST_THEORY)?)
    }

    pub(crate) fn parse(file: &str, text: &str) -> Result<Self, Error> {
        dimacs::parse(file, text)
    }

    /// The theory as DIMACS CNF, with its names.
    pub fn to_dimacs(&self) -> String {
        dimacs::write(self)
    }

    /// Other clauses over the same variables and names.
    pub(crate) fn with_clauses(&self, clauses: Cnf) -> Self {
        Self { clauses, variables: self.variables, names: self.names.clone() }
    }

    /// The clauses, as they were given.
    pub fn clauses(&self) -> &Cnf {
        &self.clauses
    }

    /// How many variables there are, whether or not a clause uses them.
    pub fn variables(&self) -> usize {
        self.variables
    }

    pub(crate) fn names(&self) -> &Names {
        &self.names
    }

    /// The literal that a word stands for: a name or a number, negated by `!`, `-`, `~` or `¬` before it.
    ///
    /// Letter case matters only among names that differ in nothing else. A name that is a number hides that number.
    pub fn literal(&self, word: &str) -> Result<Lit, UnknownLiteral> {
        if let Some(var) = self.names.exactly(word) {
            return Ok(var.positive());
        }
        // A spreadsheet puts its quotes round the sign too.
        let word = unquoted(word).filter(|inner| self.names.exactly(inner).is_none()).unwrap_or(word);
        let negated = word.strip_prefix(['!', '-', '~', '¬', '−']);
        let name = negated.or(word.strip_prefix('+')).unwrap_or(word);
        let name = unquoted(name).unwrap_or(name);
        let var = match self.names.exactly(name) {
            Some(var) => var,
            None if name.is_empty() => return Err(UnknownLiteral(format!("a name is missing after {word:?}"))),
            None if is_number(name) => self.numbered(name)?,
            None => self.names.loosely(name).map_err(UnknownLiteral)?,
        };
        Ok(var.lit(negated.is_none()))
    }

    /// The [literal](Theory::literal) of each word but a last `0`. Numbers alone before that are DIMACS, never names.
    pub fn literals(&self, words: &[impl AsRef<str>]) -> Result<Vec<Lit>, UnknownLiteral> {
        let has_zero = words.last().is_some_and(|last| last.as_ref() == "0");
        let words = words[..words.len() - usize::from(has_zero)].iter().map(AsRef::as_ref);
        if has_zero && words.clone().all(|word| is_number(unsigned(word))) {
            words.map(|word| Ok(self.numbered(unsigned(word))?.lit(!word.starts_with('-')))).collect()
        } else {
            words.map(|word| self.literal(word)).collect()
        }
    }

    /// The variable that some digits stand for.
    fn numbered(&self, digits: &str) -> Result<Var, UnknownLiteral> {
        let number = digits.parse().ok().filter(|number| (1..=self.variables).contains(number));
        number.map(|number: usize| Var::new(number - 1)).ok_or_else(|| {
            UnknownLiteral(format!("there is no variable {digits:.20}; the theory's are 1 to {}", self.variables))
        })
    }

    /// A literal as [`Theory::literal`] reads it: `NAME` or `!NAME`, or its DIMACS number if it has no name of its own.
    pub fn spell(&self, lit: Lit) -> String {
        let sign = if lit.is_positive() { "" } else { "!" };
        match self.names.of(lit.var()) {
            Some(name) if name.contains([' ', '\t', ',']) => format!("{sign}\"{name}\""),
            Some(name) => format!("{sign}{name}"),
            None => {
                // Leading zeros keep a number apart from a name with the same digits.
                let mut digits = lit.var().positive().to_string();
                while self.names.exactly(&digits).is_some() {
                    digits.insert(0, '0');
                }
                if lit.is_positive() { digits } else { format!("-{digits}") }
            }
        }
    }

    /// The literals of a clause, with spaces between them.
    pub fn spell_clause(&self, clause: &[Lit]) -> String {
        clause.iter().map(|&lit| self.spell(lit)).collect::<Vec<_>>().join(" ")
    }
}

fn unquoted(word: &str) -> Option<&str> {
    word.strip_prefix('"')?.strip_suffix('"')
}

pub(crate) fn unsigned(word: &str) -> &str {
    word.strip_prefix(['-', '+']).unwrap_or(word)
}

pub(crate) fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}
