//! Reading the files of a program.

use palo_files::{Error, Fingerprint, Source};
use palo_logic::{Clause, Functor, Operators, Prover, Reader, Sentence, Span, Symbol, Symbols, SyntaxError, Term};

use super::{File, LARGEST_FILE, Layout, Predicates, Program, Spot, Text};
use crate::{Reason, safety::is_reserved};

pub(super) struct Loader {
    pub symbols: Symbols,
    pub operators: Operators,
    pub predicates: Predicates,
    pub directives: Vec<(Clause, Spot)>,
    /// Of all the files, which are joined.
    pub names: Vec<String>,
    /// The last of them that a directive has loaded so far.
    pub last_loaded: usize,
    /// The directives of the file in hand that load others of them, each with the last of those.
    pub needless_loads: Vec<(Span, usize)>,
    pub text: Text,
    clauses: Vec<Clause>,
    fingerprint: Fingerprint,
    /// The predicate of the sentence before, if that was a clause.
    latest: Option<Functor>,
}

impl Program {
    /// Reads a program from its files, in the order in which Prolog would consult them.
    pub fn read(sources: impl IntoIterator<Item = Source>) -> Result<Self, Error> {
        let (sources, mut symbols) = (Vec::from_iter(sources), Symbols::new());
        let (operators, names) = (Operators::prolog(&mut symbols), sources.iter().map(|it| it.name().into()).collect());
        let (predicates, directives, text, clauses, fingerprint, latest) = Default::default();
        let mut loader = Loader {
            symbols,
            operators,
            predicates,
            directives,
            names,
            last_loaded: 0,
            needless_loads: Vec::new(),
            text,
            clauses,
            fingerprint,
            latest,
        };
        sources.into_iter().try_for_each(|source| loader.file(source))?;

        let Loader { mut symbols, operators, predicates, directives, text, clauses, fingerprint, .. } = loader;
        let declared = |wanted: fn(Reason) -> bool| {
            let all = predicates.all.iter().filter(move |it| it.declared.is_some_and(|(reason, _)| wanted(reason)));
            all.map(|predicate| predicate.functor)
        };
        let mut prover = Prover::new(&clauses, &declared(|_| true).collect::<Vec<_>>(), &mut symbols);
        declared(|reason| reason == Reason::Special).for_each(|functor| prover.forget(functor));
        Ok(Self { text, prover, operators, clauses, predicates, directives, fingerprint })
    }
}

impl Loader {
    fn file(&mut self, source: Source) -> Result<(), Error> {
        let name = source.name().to_owned();
        let mut text = self.text.encoding.read(source, LARGEST_FILE)?;
        let (mut reader, file) = (Reader::new(&text), self.text.files.len() as u32);
        let fault = |span: Span, cause: String| SyntaxError::at(&text, span, cause).in_file(&name);
        if file > 0 && text.starts_with("#!") {
            return Err(fault(Span::default(), "a script must be the first file".to_owned()));
        }
        self.latest = None;
        while let Some(sentence) =
            reader.next_sentence(&mut self.symbols, &self.operators).map_err(|cause| cause.in_file(&name))?
        {
            let span = sentence.span;
            self.fingerprint = self.fingerprint.then(Fingerprint::of(span.of(&text)));
            if matches!(sentence.term, Term::Atom(name) if self.symbols.name(name) == "end_of_file") {
                self.must_be_alone("end_of_file").map_err(|cause| fault(span, cause))?;
                break;
            }
            self.sentence(sentence, Spot { file, span }).map_err(|cause| fault(span, cause))?;
        }
        let comments = reader.comments().to_vec();
        self.comment_out_loads(&mut text)
            .map_err(|(span, cause)| SyntaxError::at(&text, span, cause).in_file(&name))?;
        self.text.files.push(File { name, text, comments, line_starts: Default::default() });
        Ok(())
    }

    pub fn must_be_alone(&self, what: &str) -> Result<(), String> {
        let refusal = || format!("a file with {what} cannot be joined to others; make the program one file");
        if self.names.len() == 1 { Ok(()) } else { Err(refusal()) }
    }

    fn sentence(&mut self, sentence: Sentence<'_>, spot: Spot) -> Result<(), String> {
        let (goals, before) = (self.goal_spans(&sentence), self.latest.take());
        let clause = Clause::new(sentence.term, &self.symbols);
        let functor = clause.head.functor().ok_or("a clause must begin with a name, as in parent(ann, bob)")?;
        if clause.body.iter().any(|goal| matches!(goal, Term::Int(_) | Term::Float(_) | Term::Text(_))) {
            return Err("a number or a string cannot be a goal".to_owned());
        }
        clause.body.iter().for_each(|goal| self.note_changes(goal, spot));
        if before != Some(functor) {
            if self.is_no_plain_clause(functor) {
                return self.other_sentence(clause, spot);
            }
            self.check_new_run(functor, spot)?;
        }
        let predicate = self.predicates.entry(functor);
        predicate.clauses.push(self.clauses.len());
        predicate.has_rules |= !clause.body.is_empty();
        self.text.layouts.push(Layout { spot, goals, continues: before == Some(functor) });
        self.clauses.push(clause);
        self.latest = Some(functor);
        Ok(())
    }

    /// Refuses clauses that Prolog would drop, or that would make it drop others.
    fn check_new_run(&mut self, functor: Functor, spot: Spot) -> Result<(), String> {
        let shown = || functor.show(&self.symbols);
        let predicate = self.predicates.entry(functor);
        if predicate.clauses.is_empty() && is_reserved(self.symbols.name(functor.name), functor.arity) {
            let hint = if functor.name == Symbol::COMMA { "; is a comma typed for a full stop or for :-?" } else { "" };
            return Err(format!("{} is built in, and Prolog does not let a program define it{hint}", shown()));
        }
        let home = predicate.clauses.first().map_or(spot.file, |&first| self.text.layouts[first].spot.file);
        if home != spot.file && predicate.declared.is_none_or(|(reason, _)| reason != Reason::Multifile) {
            let other = &self.text.files[home as usize].name;
            return Err(format!(
                "{} is defined in {other} too, and Prolog would drop those clauses; join the files",
                shown()
            ));
        }
        Ok(())
    }

    /// Where the goals that [`Clause::new`] finds stand.
    fn goal_spans(&self, sentence: &Sentence<'_>) -> Box<[(Span, bool)]> {
        if !matches!(&sentence.term, Term::Compound(name, args) if args.len() == 2 && self.symbols.name(*name) == ":-")
        {
            return Box::default();
        }
        let mut goals = vec![sentence.spanned().args()[1]];
        while let Some(rest) = goals.pop_if(|last| last.term().args_of::<2>(Symbol::COMMA).is_some()) {
            goals.extend(rest.args());
        }
        let is_loose = |term: &Term| {
            let priority = term.functor().map_or(0, |functor| self.operators.priority(functor.name));
            priority >= if term.args().is_empty() { 1 } else { 1000 }
        };
        goals.into_iter().map(|goal| (goal.span(), is_loose(goal.term()) && !goal.is_bracketed())).collect()
    }
}
