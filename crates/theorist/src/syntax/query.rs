//! Queries, which may name constants that the theory does not.

use palo_logic::{Symbol, SyntaxError, Term};

use super::{Formula, Misuse, Scope, Shapes, Vocabulary, Word, atom::Atom, reader};

/// What is asked of a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// Whether it holds, by the priorities.
    Ask,
    /// Which sets of defaults explain it.
    Explain,
    /// Whether it is in every extension.
    Predict,
}

#[derive(Clone, Debug)]
pub(crate) struct Query {
    pub form: Form,
    pub formula: Formula,
    /// Facts without variables, which hold for this query alone.
    pub given: Option<Formula>,
    /// The name of each variable. Those of the `definitions` come last, as `_`.
    pub variables: Vec<String>,
    /// What stands for its compound terms and its arithmetic.
    pub definitions: Vec<Atom>,
    /// The constants that only the query names. Their numbers follow those of the theory.
    pub new_constants: Vec<Symbol>,
    /// Of those among them that are numbers or compound terms.
    pub shapes: Shapes,
    /// How many constants the theory and the query name.
    pub named: u32,
    /// How deeply its function symbols nest.
    pub depth: u32,
    /// Whether it compares, calculates or has function symbols.
    pub has_builtins: bool,
    /// Whether it is written as `A => B`.
    pub is_implication: bool,
}

impl Query {
    /// Calls `visit` on each atom of what is asked and what is given.
    pub fn each_atom<'q>(&'q self, visit: &mut impl FnMut(&'q Atom)) {
        self.given.iter().chain([&self.formula]).for_each(|formula| formula.each_atom(visit));
    }
}

impl Vocabulary {
    /// The one query in `text`, or `None` if that is blank or a comment.
    pub fn read_query(&mut self, text: &str) -> Result<Option<Query>, SyntaxError> {
        if text.trim_ascii_start().starts_with("?-") {
            // Blanks keep the columns of any error.
            return self.read_unprompted(&text.replacen("?-", "  ", 1));
        }
        self.read_unprompted(text)
    }

    fn read_unprompted(&mut self, text: &str) -> Result<Option<Query>, SyntaxError> {
        let mut reader = reader(text).with_optional_stop();
        let Some(sentence) = self.next_sentence(&mut reader, text)? else { return Ok(None) };
        let (form, term) = match self.split(&sentence.term) {
            (Some(Word::Explain), [term]) => (Form::Explain, term),
            (Some(Word::Predict), [term]) => (Form::Predict, term),
            _ => (Form::Ask, &sentence.term),
        };
        let query = self
            .query(form, self.with_given(term), sentence.variables)
            .map_err(|misuse| misuse.within(&sentence, text))?;
        match self.next_sentence(&mut reader, text)? {
            Some(second) => Err(SyntaxError::at(text, second.span, "a line holds one query; join them with \"&\"")),
            None => Ok(Some(query)),
        }
    }

    /// What stands before `given`, and what follows it.
    pub fn with_given<'t>(&self, term: &'t Term) -> (&'t Term, Option<&'t Term>) {
        match self.split(term) {
            (Some(Word::Given), [asked, given]) => (asked, Some(given)),
            _ => (term, None),
        }
    }

    pub fn query<'t>(
        &mut self,
        form: Form,
        (asked, given): (&'t Term, Option<&'t Term>),
        variables: &[&str],
    ) -> Result<Query, Misuse<'t>> {
        if let Some(given) = given.filter(|given| !given.is_ground()) {
            return Err(Misuse::of(given, "what is given cannot have variables; a constant begins in lower case"));
        }
        if form == Form::Predict && !variables.is_empty() {
            return Err(Misuse::of(asked, "predict takes a formula without variables"));
        }
        let own = self.constants();
        self.scope = Scope { shapes: Some(Shapes::default()), ..Scope::new(variables.len()) };
        let (formula, given) = (self.formula(asked), given.map(|given| self.formula(given)).transpose());
        let (named, new_constants) = (self.constants(), self.take_constants(own));
        let Scope { variables: count, definitions, depth, shapes } = std::mem::take(&mut self.scope);
        let mut query = Query {
            form,
            formula: formula?,
            given: given?,
            variables: (0..count).map(|number| variables.get(number).unwrap_or(&"_").to_string()).collect(),
            has_builtins: depth > 0 || !definitions.is_empty(),
            definitions,
            new_constants,
            shapes: shapes.unwrap_or_default(),
            named,
            depth,
            is_implication: matches!(self.split(asked), (Some(Word::Implies), [_, _])),
        };
        let mut has_tests = false;
        query.each_atom(&mut |atom| has_tests |= self.builtin(atom[0]).is_some());
        query.has_builtins |= has_tests;
        Ok(query)
    }
}
