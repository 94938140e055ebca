//! Queries, which may name constants that the theory does not.

use palo_logic::{Symbol, SyntaxError, Term};

use super::{Formula, Misuse, Vocabulary, Word, reader};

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
    /// The name of each variable.
    pub variables: Vec<String>,
    /// The constants that only the query names. Their numbers follow those of the theory.
    pub strangers: Vec<Symbol>,
    /// How many individuals there are for this query. There is always one, if only without a name.
    pub domain: u32,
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
        let query = self.query(form, term, sentence.variables).map_err(|misuse| misuse.within(&sentence, text))?;
        match self.next_sentence(&mut reader, text)? {
            Some(second) => Err(SyntaxError::at(text, second.span, "a line holds one query; join them with \"&\"")),
            None => Ok(Some(query)),
        }
    }

    pub fn query<'t>(&mut self, form: Form, term: &'t Term, variables: &[&str]) -> Result<Query, Misuse<'t>> {
        if form == Form::Predict && !variables.is_empty() {
            return Err(Misuse::of(term, "predict takes a formula without variables"));
        }
        let own = self.constants();
        let formula = self.formula(term);
        let (domain, strangers) = (self.constants().max(1), self.take_constants(own));
        let variables = variables.iter().map(|&name| name.to_owned()).collect();
        Ok(Query { form, formula: formula?, variables, strangers, domain })
    }
}
