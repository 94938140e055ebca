//! Reading the files of a program, a sentence at a time.

use std::path::PathBuf;

use foldhash::HashMap;
use palo_files::{Error, Fingerprint, Source};
use palo_logic::{Clause, Functor, Prover, Reader, Sentence, Span, Symbol, Symbols, SyntaxError, Term};

use super::{
    Changes, Directive, File, FirstRelease, Layout, Mutability, Predicates, Program, Spot, Text,
    modules::{Modules, USER},
    notations::{self, Notation},
};
use crate::{Reason, safety::is_reserved};

#[derive(Default)]
pub(super) struct Loader {
    pub symbols: Symbols,
    pub modules: Modules,
    pub predicates: Predicates,
    pub clauses: Vec<Clause>,
    pub directives: Vec<Directive>,
    pub text: Text,
    /// The files, by where they really are.
    pub paths: HashMap<PathBuf, u32>,
    /// The files that are being read, outermost first.
    pub open: Vec<u32>,
    pub context: Context,
    /// The predicates that a directive names, each with the directive's own predicate.
    pub named_by: Vec<(usize, Functor, Functor, Spot)>,
    pub has_chr: bool,
    pub upset: Option<Spot>,
    first: FirstRelease,
    /// The predicate of the sentence before, if that was a plain clause.
    latest: Option<(Functor, usize)>,
    /// The predicates that have `=>` rules.
    single_sided: Vec<usize>,
}

/// Where the sentence in hand stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    pub module: usize,
    /// The file that is being loaded, which may include the one in hand.
    pub home: u32,
    /// How many `:- if` it is inside.
    pub conditions: usize,
    /// Whether it is between `begin_tests` and `end_tests`.
    pub is_in_unit: bool,
}

/// Why a sentence is refused: for itself, or for a fault of a file that it loads.
pub(super) enum Refusal {
    Own(String),
    Loaded(Error),
}

impl<T: Into<String>> From<T> for Refusal {
    fn from(cause: T) -> Self {
        Self::Own(cause.into())
    }
}

impl Program {
    /// Reads a program from its files, in the order in which Prolog would consult them, and from those that they load.
    pub fn read(sources: impl IntoIterator<Item = Source>) -> Result<Self, Error> {
        let mut loader = Loader::default();
        loader.modules = Modules::new(&mut loader.symbols);
        loader.load_named(sources)?;
        Ok(loader.finish())
    }
}

impl Loader {
    pub fn read_file(&mut self, file: u32) -> Result<(), Error> {
        let entry = &mut self.text.files[file as usize];
        let (name, text) = (entry.name.clone(), std::mem::take(&mut entry.text));
        let (mut reader, mut fingerprint) = (Reader::new(&text).with_extensions(), Vec::new());
        entry.is_read = true;
        self.open.push(file);
        self.latest = None;
        loop {
            let module = &self.modules.all[self.context.module];
            reader.set_quotes(module.quotes);
            let next = reader.next_sentence(&mut self.symbols, &module.operators);
            let Some(sentence) = next.map_err(|cause| cause.in_file(&name))? else { break };
            let span = sentence.span;
            fingerprint.push(Fingerprint::of(span.of(&text)));
            if matches!(sentence.term, Term::Atom(name) if self.symbols.name(name) == "end_of_file") {
                self.text.files[file as usize].obstacle = Some((span, "end_of_file"));
                break;
            }
            if self.text.files[file as usize].is_named {
                self.first.note(&sentence.term, Spot { file, span }, &self.symbols);
            }
            self.sentence(sentence, Spot { file, span }).map_err(|refusal| match refusal {
                Refusal::Own(cause) => SyntaxError::at(&text, span, cause).in_file(&name),
                Refusal::Loaded(fault) => fault,
            })?;
        }
        self.open.pop();
        self.latest = None;
        let (comments, entry) = (reader.comments().to_vec(), &mut self.text.files[file as usize]);
        (entry.text, entry.comments, entry.sentences) = (text, comments, fingerprint);
        Ok(())
    }

    fn sentence(&mut self, sentence: Sentence<'_>, spot: Spot) -> Result<(), Refusal> {
        let (goals, before, is_exact) = (self.goal_spans(&sentence), self.latest.take(), sentence.is_exact);
        let term = sentence.term;
        let (name, Context { module, conditions, is_in_unit, .. }) = (self.name_of(&term), self.context);
        if let (":-" | "?-", [goal]) = (name, term.args()) {
            return self.directive_sentence(goal, spot);
        } else if is_in_unit || self.has_chr && matches!(name, "<=>" | "==>" | "@" | "pragma") {
            self.foreign(term, spot);
            return Ok(());
        }
        let (clause, qualifier, notation) = notations::clause(term, &mut self.symbols)?;
        let functor = clause.head.functor().ok_or("a clause must begin with a name, as in parent(ann, bob)")?;
        if clause.body.iter().any(|goal| matches!(goal, Term::Int(_) | Term::Float(_) | Term::Text(_))) {
            return Err("a number or a string cannot be a goal".into());
        }
        let (is_plain, is_foreign) = (notation == Notation::Plain && qualifier.is_none(), qualifier.is_some());
        let before = before.filter(|(earlier, _)| is_plain && *earlier == functor).map(|(_, number)| number);
        let number = before.unwrap_or_else(|| {
            let module = qualifier.map_or(module, |(name, _)| self.modules.named(name));
            self.predicates.entry(module, functor, spot)
        });
        if before.is_none() && conditions == 0 && !is_foreign {
            self.check_new_run(number)?;
        }
        if conditions > 0 {
            self.predicates.all[number].make_opaque("compiled only on a condition", spot);
        } else if !is_exact {
            self.predicates.all[number].make_opaque("written with a dict, a long number or the like", spot);
        } else if !is_plain || clause.body.iter().any(|goal| self.asks_determinism(goal)) {
            self.predicates.all[number].declare(Reason::Special, spot);
        }
        if notation == Notation::SingleSided && self.single_sided.last() != Some(&number) {
            self.single_sided.push(number);
        }
        let predicate = &mut self.predicates.all[number];
        predicate.clauses.push(self.clauses.len());
        predicate.has_rules |= !clause.body.is_empty();
        let module = qualifier.filter(|(_, is_whole)| *is_whole).map_or(module, |_| predicate.module) as u32;
        let goals = if is_plain { goals } else { Box::default() };
        self.text.layouts.push(Layout { spot, goals, module, continues: before.is_some() });
        self.clauses.push(clause);
        self.latest = is_plain.then_some((functor, number));
        Ok(())
    }

    /// Whether a goal has `$`, after which the rest of its clause must leave no choice.
    fn asks_determinism(&self, goal: &Term) -> bool {
        match self.name_of(goal) {
            "$" => goal.args().is_empty(),
            "," | ";" | "->" => goal.args().iter().any(|part| self.asks_determinism(part)),
            _ => false,
        }
    }

    /// Takes a sentence that a library runs in a way of its own, so that it may call whatever it names.
    fn foreign(&mut self, term: Term, spot: Spot) {
        let goal = Term::new(self.symbols.intern("$library"), [term]);
        self.directives.push(Directive::new(vec![goal], spot, self.context.module, false));
    }

    /// Refuses clauses that Prolog would drop, or that would make it drop others.
    fn check_new_run(&mut self, number: usize) -> Result<(), String> {
        let predicate = &mut self.predicates.all[number];
        let (functor, home) = (predicate.functor, *predicate.home.get_or_insert(self.context.home));
        let shown = || functor.show(&self.symbols);
        let is_allowed = predicate.declared.is_some_and(|(reason, _)| reason == Reason::Unmodelled);
        if predicate.clauses.is_empty() && is_reserved(self.symbols.name(functor.name), functor.arity) && !is_allowed {
            let hint = if functor.name == Symbol::COMMA { "; is a comma typed for a full stop or for :-?" } else { "" };
            return Err(format!("{} is built in, and Prolog does not let a program define it{hint}", shown()));
        }
        if home != self.context.home && !predicate.is_multifile {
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
        let operators = &self.modules.all[self.context.module].operators;
        let is_loose = |term: &Term| {
            let priority = term.functor().map_or(0, |functor| operators.priority(functor.name));
            priority >= if term.args().is_empty() { 1 } else { 1000 }
        };
        goals.into_iter().map(|goal| (goal.span(), is_loose(goal.term()) && !goal.is_bracketed())).collect()
    }

    pub fn name_of(&self, term: &Term) -> &str {
        term.functor().map_or("", |functor| self.symbols.name(functor.name))
    }

    fn finish(mut self) -> Program {
        self.declare_named();
        let contested = self.link();
        let failures: Vec<_> = self.single_sided.iter().map(|&number| self.predicates.all[number].functor).collect();
        let Self { mut symbols, modules, mut predicates, mut clauses, directives, mut text, upset, mut first, .. } =
            self;
        predicates.put_in_order_of_files();
        let changes = Changes::new(&mut predicates, &clauses, &text, &directives, &symbols);

        let (count, all) = (clauses.len(), &predicates.all);
        clauses.extend(failures.into_iter().map(|functor| notations::no_rule_matches(functor, &mut symbols)));
        let empty: Vec<_> = all.iter().filter(|it| it.clauses.is_empty()).map(|it| it.functor).collect();
        let mut prover = Prover::new(&clauses, &empty, &mut symbols);
        clauses.truncate(count);
        for predicate in all.iter().filter(|it| it.mutability == Mutability::Written && !it.has_rules) {
            prover.let_change(predicate.functor, predicate.clauses.iter().map(|&clause| &clauses[clause]));
        }
        let opaque = all.iter().filter(|predicate| predicate.opaque.is_some()).map(|predicate| predicate.functor);
        opaque.chain(contested).for_each(|functor| prover.forget(functor));

        first.finish(&text, &symbols);
        let sentences = text.files.iter_mut().flat_map(|file: &mut File| std::mem::take(&mut file.sentences));
        let fingerprint = sentences.fold(Fingerprint::default(), Fingerprint::then);
        let first_module = text.roots.first().and_then(|&root| text.files[root as usize].module).unwrap_or(USER);
        Program {
            text,
            prover,
            modules,
            first_module,
            clauses,
            predicates,
            directives,
            changes,
            upset,
            fingerprint,
            first,
        }
    }
}
