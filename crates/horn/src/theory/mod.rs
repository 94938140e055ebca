//! A theory as its file gives it: numbered clauses, and names for its variables.

mod dimacs;
mod names;
mod outline;

use std::{borrow::Cow, ops::Range, sync::Arc};

use palo_files::{Error, Source};
use palo_sat::{Cnf, Lit, Var};

pub use self::outline::Origin;
pub(crate) use self::{
    names::Names,
    outline::{Outline, Rule},
};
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
    names: Arc<Names>,
    outline: Option<Arc<Outline>>,
}

/// A word that is not a literal of the theory.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct UnknownLiteral(String);

impl Theory {
    /// A theory without names, whose last variable is the last in its clauses.
    pub fn new(clauses: Cnf) -> Self {
        Self { variables: variables_in(clauses.lits()), clauses, names: Arc::default(), outline: None }
    }

    pub(crate) fn of_model(clauses: Cnf, variables: usize, names: Names, outline: Outline) -> Self {
        Self { clauses, variables, names: Arc::new(names), outline: Some(Arc::new(outline)) }
    }

    /// Reads DIMACS CNF with the names in comments such as `c 12 NAME`, UVL, or FeatureIDE's XML. Any may be zipped.
    ///
    /// UVL's imports are looked for beside the file that the source is named for.
    pub fn read(source: Source) -> Result<Self, Error> {
        let file = source.name().to_owned();
        Self::parse(&file, &source.read_text(LONGEST_THEORY)?)
    }

    pub(crate) fn parse(file: &str, text: &str) -> Result<Self, Error> {
        crate::features::parse(file, text).unwrap_or_else(|| dimacs::parse(file, text))
    }

    /// The theory as DIMACS CNF, with its names.
    pub fn to_dimacs(&self) -> String {
        dimacs::write(self)
    }

    /// Other clauses over the same variables and names.
    pub(crate) fn with_clauses(&self, clauses: Cnf) -> Self {
        Self { clauses, variables: self.variables, names: self.names.clone(), outline: None }
    }

    /// The same for as many clauses, each of which belongs to the rule that it did before.
    pub(crate) fn with_same_rules(&self, clauses: Cnf) -> Self {
        Self { outline: self.outline.clone(), ..self.with_clauses(clauses) }
    }

    /// Gives it back a stored outline, if that fits.
    pub(crate) fn with_outline(self, outline: Option<Outline>) -> Option<Self> {
        let fits = outline.as_ref().is_none_or(|outline| outline.fits(self.clauses.len(), self.variables));
        fits.then(|| Self { outline: outline.map(Arc::new), ..self })
    }

    pub(crate) fn outline(&self) -> Option<&Outline> {
        self.outline.as_deref()
    }

    /// Whether it was read from UVL or XML, and so has a tree and constraints.
    pub fn is_feature_model(&self) -> bool {
        self.outline.is_some()
    }

    /// A feature model's own file, and then those that it imports.
    pub fn files(&self) -> &[String] {
        self.outline().map_or(&[], |outline| &outline.files)
    }

    /// How many rules there are. A CNF file's are its clauses. A feature model's are its constraints, and what each line
    /// of its tree says.
    pub fn rules(&self) -> usize {
        self.outline().map_or(self.clauses.len(), |outline| outline.rules.len())
    }

    /// Where a feature model states a rule.
    pub fn origin(&self, rule: usize) -> Option<Origin<'_>> {
        let Rule { file, line, text, .. } = self.outline()?.rules.get(rule)?;
        Some(Origin { file: &self.files()[*file], line: *line, text })
    }

    /// The clauses that say a rule.
    pub(crate) fn demands(&self, rule: usize) -> Range<usize> {
        self.outline().map_or(rule..rule + 1, |outline| outline.rules[rule].demands.clone())
    }

    /// Those, and before them the clauses that define its helper variables.
    pub(crate) fn clauses_of(&self, rule: usize) -> impl Iterator<Item = &[Lit]> {
        let first = rule.checked_sub(1).map_or(0, |before| self.demands(before).end);
        (first..self.demands(rule).end).map(|clause| &self.clauses[clause])
    }

    /// Whether a variable is no feature, but was made up to turn a formula into clauses. DIMACS marks it with `$`.
    pub fn is_helper(&self, var: Var) -> bool {
        self.names.is_helper(var)
    }

    /// A variable's name just as it is, or else its number.
    pub fn name(&self, var: Var) -> String {
        self.names.of(var).map_or_else(|| self.spell(var.positive()), str::to_owned)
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
        let word = unquoted(word).filter(|inner| self.names.exactly(inner).is_none()).unwrap_or(word.into());
        let negated = word.strip_prefix(['!', '-', '~', '¬', '−']);
        let name = negated.or(word.strip_prefix('+')).unwrap_or(&word);
        let name = &*unquoted(name).unwrap_or(name.into());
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
            Some(name) if needs_quotes(name) => format!("{sign}{}", quoted(name)),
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

fn needs_quotes(name: &str) -> bool {
    name.contains(|letter: char| letter.is_whitespace() || ",\"".contains(letter))
}

/// A quote within quotes is doubled, as in CSV.
fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn unquoted(word: &str) -> Option<Cow<'_, str>> {
    let inner = word.strip_prefix('"')?.strip_suffix('"')?;
    Some(if inner.contains("\"\"") { inner.replace("\"\"", "\"").into() } else { inner.into() })
}

pub(crate) fn unsigned(word: &str) -> &str {
    word.strip_prefix(['-', '+']).unwrap_or(word)
}

pub(crate) fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}
