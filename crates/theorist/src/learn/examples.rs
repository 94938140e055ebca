//! Reading examples: `example flies(opus) : no.` and `example color(zelda, C) : C = white.`

use std::collections::VecDeque;

use palo_files::{Entries, Error, Fingerprint, Likeness, Marks, Source};
use palo_logic::{Passages, Sentence, SyntaxError, Term};

use crate::{
    Theory,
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
pub(super) struct ExampleReader {
    pub theory: Theory,
    passages: Passages,
    ready: VecDeque<Labelled>,
    keep_repeats: bool,
    latest_answer: Option<Fingerprint>,
}

impl ExampleReader {
    pub fn open(theory: Theory, source: Source, keep_repeats: bool) -> Result<Self, Error> {
        Ok(Self {
            theory,
            passages: Passages::open(source)?,
            ready: VecDeque::new(),
            keep_repeats,
            latest_answer: None,
        })
    }
}

impl Entries for ExampleReader {
    type Entry = Labelled;

    fn file(&self) -> &str {
        self.passages.file()
    }

    fn label(&self) -> Option<Fingerprint> {
        self.latest_answer
    }

    fn merges_repeats(&self) -> bool {
        !self.keep_repeats
    }

    fn next_entry(&mut self) -> Result<Option<(Marks, Labelled)>, Error> {
        while self.ready.is_empty()
            && let Some(examples) = self.passages.next(|text, line| read(&mut self.theory.vocabulary, text, line))?
        {
            self.ready.extend(examples);
        }
        self.latest_answer = self.ready.front().map(|example| Fingerprint::of(&format!("{:?}", example.answer)));
        let marked = |example: Labelled| {
            let likeness = Some(Likeness { name: example.fingerprint, content: Fingerprint::default() });
            (Marks { id: None, group: None, content: example.fingerprint, likeness }, example)
        };
        Ok(self.ready.pop_front().map(marked))
    }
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

type Expected = Option<Vec<(usize, Term)>>;

fn example<'t>(vocabulary: &mut Vocabulary, sentence: &'t Sentence) -> Result<(Query, Expected), Misuse<'t>> {
    let (Some(Word::Example), [pair]) = vocabulary.split(&sentence.term) else {
        return Err(Misuse::of(&sentence.term, SHAPE));
    };
    let (Some(Word::Colon), [asked, answer]) = vocabulary.split(pair) else { return Err(Misuse::of(pair, SHAPE)) };
    let ((asked, given), (answer, given_last)) = (vocabulary.with_given(asked), vocabulary.with_given(answer));
    if let Some(second) = given.and(given_last) {
        return Err(Misuse::of(second, "an example has one \"given\"; join the facts with \"&\""));
    }
    let mut variables = 0;
    asked.each_var(&mut |var| variables = variables.max(var.index() + 1));
    let query = vocabulary.query(Form::Ask, (asked, given.or(given_last)), &sentence.variables[..variables])?;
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
    let mut bindings: Vec<(usize, Term)> = Vec::new();
    for binding in vocabulary.joined(Word::And, std::slice::from_ref(answer)) {
        match vocabulary.split(binding) {
            (Some(Word::Equals), [Term::Var(var), _]) if bindings.iter().any(|(bound, _)| *bound == var.index()) => {
                return Err(Misuse::of(binding, "this variable has a constant already"));
            }
            (Some(Word::Equals), [Term::Var(_), term]) if !vocabulary.is_constant_term(term) => {
                return Err(Misuse::of(term, "expected a constant, or a term without variables or arithmetic"));
            }
            (Some(Word::Equals), [Term::Var(var), term]) if var.index() < variables => {
                bindings.push((var.index(), term.clone()));
            }
            _ => return Err(Misuse::of(binding, ANSWERS)),
        }
    }
    Ok((query, Some(bindings)))
}
