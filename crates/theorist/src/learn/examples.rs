//! Reading examples: `example flies(opus) : no.` and `example color(zelda, C) : C = white.`

use std::collections::VecDeque;

use palo_files::{Entries, Error, Fingerprint, Lines, Marks, Source};
use palo_logic::{Sentence, Symbol, SyntaxError, Term};

use crate::{
    LONGEST_QUERY, QueryError, Theory,
    syntax::{self, Form, Misuse, Query, Vocabulary, Word},
};

const SHAPE: &str = "expected a statement such as: example flies(opus) : no.";
const ANSWERS: &str = "the answer must be yes, no, or constants for the query's variables, such as C = white";

/// A query with its right answer: the paper's O\[q\].
pub(super) struct Labelled {
    pub query: Query,
    /// For a yes, the constants that some of the variables must have. `None` is no.
    pub answer: Expected,
    /// The statement, as it was written.
    pub text: Box<str>,
    /// The same for any spacing or comments.
    pub fingerprint: Fingerprint,
    pub line: u64,
}

/// The examples of a file or a pipe. One may take several lines, or share its line.
pub(super) struct Examples {
    pub theory: Theory,
    lines: Lines,
    ready: VecDeque<Labelled>,
}

impl Examples {
    pub fn open(theory: Theory, source: Source) -> Result<Self, Error> {
        Ok(Self { theory, lines: Lines::open(source, LONGEST_QUERY)?, ready: VecDeque::new() })
    }
}

impl Entries for Examples {
    type Entry = Labelled;

    fn file(&self) -> &str {
        self.lines.file()
    }

    fn next_entry(&mut self) -> Result<Option<(Marks, Labelled)>, Error> {
        let (mut text, mut first_line, mut unfinished) = (String::new(), 0, None);
        while self.ready.is_empty() {
            if unfinished.is_none() {
                text.clear();
                first_line = self.lines.number() + 1;
            }
            let line = self.lines.next_line()?.filter(|_| text.len() <= LONGEST_QUERY);
            let Some(line) = line else { return unfinished.map_or(Ok(None), Err) };
            text.extend([line, "\n"]);
            // Only a full stop or the end of a comment can finish what is open.
            if unfinished.is_some() && !(line.contains("*/") || line.contains('.') && !is_in_comment(&unfinished)) {
                continue;
            }
            unfinished = match read(&mut self.theory.vocabulary, &text, first_line) {
                Ok(examples) => {
                    self.ready.extend(examples);
                    None
                }
                Err(fault) => Some(QueryError::Syntax(fault).in_file(self.lines.file(), first_line)),
            };
            if let Some(fault) = unfinished.take_if(|fault| !ends_too_soon(fault)) {
                return Err(fault);
            }
        }
        Ok(self
            .ready
            .pop_front()
            .map(|example| (Marks { id: None, group: None, content: example.fingerprint }, example)))
    }
}

fn ends_too_soon(fault: &Error) -> bool {
    fault.cause.ends_with("the text ends") || fault.cause.ends_with("comment is never closed")
}

fn is_in_comment(unfinished: &Option<Error>) -> bool {
    unfinished.as_ref().is_some_and(|fault| fault.cause.ends_with("never closed"))
}

/// The examples in some text that begins at `line`.
pub(super) fn read(vocabulary: &mut Vocabulary, text: &str, line: u64) -> Result<Vec<Labelled>, SyntaxError> {
    let (mut reader, mut examples) = (syntax::reader(text), Vec::new());
    while let Some(sentence) = vocabulary.next_sentence(&mut reader, text)? {
        let (query, answer) = example(vocabulary, &sentence).map_err(|misuse| misuse.within(&sentence, text))?;
        let fingerprint = Fingerprint::of(&sentence.term.show(vocabulary.symbols()).to_string());
        examples.push(Labelled { query, answer, text: sentence.span.of(text).into(), fingerprint, line });
    }
    Ok(examples)
}

type Expected = Option<Vec<(usize, Symbol)>>;

fn example<'t>(vocabulary: &mut Vocabulary, sentence: &'t Sentence) -> Result<(Query, Expected), Misuse<'t>> {
    let (Some(Word::Example), [pair]) = vocabulary.split(&sentence.term) else {
        return Err(Misuse::of(&sentence.term, SHAPE));
    };
    let (Some(Word::Colon), [asked, answer]) = vocabulary.split(pair) else { return Err(Misuse::of(pair, SHAPE)) };
    let mut variables = 0;
    asked.each_var(&mut |var| variables = variables.max(var.index() + 1));
    let query = vocabulary.query(Form::Ask, asked, &sentence.variables[..variables])?;
    let word = match answer {
        Term::Atom(word) => vocabulary.symbols().name(*word),
        Term::Var(var) if var.index() >= variables => sentence.variables[var.index()],
        _ => "",
    };
    match word.to_ascii_lowercase().as_str() {
        "yes" | "true" => return Ok((query, Some(Vec::new()))),
        "no" | "false" => return Ok((query, None)),
        _ => {}
    }
    let mut bindings: Vec<(usize, Symbol)> = Vec::new();
    for binding in vocabulary.joined(Word::And, std::slice::from_ref(answer)) {
        match vocabulary.split(binding) {
            (Some(Word::Equals), [Term::Var(var), _]) if bindings.iter().any(|(bound, _)| *bound == var.index()) => {
                return Err(Misuse::of(binding, "this variable has a constant already"));
            }
            (Some(Word::Equals), [Term::Var(var), constant]) if var.index() < variables => {
                bindings.push((var.index(), vocabulary.constant_symbol(constant)?));
            }
            _ => return Err(Misuse::of(binding, ANSWERS)),
        }
    }
    Ok((query, Some(bindings)))
}
