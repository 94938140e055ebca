//! Reading a theory, statement by statement.

use foldhash::HashMap;
use palo_core::order::Orderings;
use palo_files::{Error, Fingerprint, Source, quoted_list};
use palo_logic::{Functor, LONGEST_TEXT, Sentence, Span, Symbol, SyntaxError, Term};

use super::Theory;
use crate::{
    DEFAULT_DEPTH, MOST_DEPTH, ground,
    syntax::{self, Form, Formula, Misuse, Scope, Vocabulary, Word, atom},
};

/// A theory that is being read.
struct Draft {
    theory: Theory,
    /// Each default's number and how many arguments it has.
    defaults: HashMap<Symbol, (usize, usize)>,
    /// The higher default, the lower one, and the statement that says so.
    preferences: Vec<(Symbol, Symbol, Span)>,
    /// What `depth` states.
    depth: Option<u32>,
}

impl Theory {
    /// Reads a theory, and checks that its facts and constraints can all be true.
    pub fn read(source: Source) -> Result<Self, Error> {
        let file = source.name().to_owned();
        let mut draft = Draft::new(file.clone());
        let text = draft.theory.encoding.read(source, LONGEST_TEXT)?;
        if text.trim().is_empty() {
            return Err(Error::new(file, "it is empty; write statements such as: fact bird(tweety)."));
        }
        draft.read(&text).map_err(|fault| fault.in_file(&file))?;
        draft.theory.text = text;
        draft.theory.orderings = draft.orderings()?;
        let mut theory = draft.theory;
        if let Some(starts) = theory.opposites {
            return Err(theory.clash(starts.into()));
        }
        theory.link_transitive_relations();
        theory.index_clauses();
        ground::check_facts(&theory)?;
        Ok(theory)
    }
}

impl Draft {
    fn new(file: String) -> Self {
        let (text, comments, predicates, unmentioned, facts, stated, clauses, literals) = Default::default();
        let (profiles, defaults, declarations, questions, statements, rules_fingerprint) = Default::default();
        let theory = Theory {
            file,
            text,
            encoding: Default::default(),
            comments,
            vocabulary: Vocabulary::new(),
            predicates,
            unmentioned,
            facts,
            stated,
            opposites: None,
            profiles,
            clauses,
            literals,
            has_builtins: false,
            depth: 0,
            sorts: Default::default(),
            defaults,
            declarations,
            namesake: None,
            orderings: Orderings::new(0),
            questions,
            statements,
            rules_fingerprint,
        };
        Self { theory, defaults: HashMap::default(), preferences: Vec::new(), depth: None }
    }

    fn read(&mut self, text: &str) -> Result<(), SyntaxError> {
        let mut reader = syntax::reader(text);
        while let Some(sentence) = self.theory.vocabulary.next_sentence(&mut reader, text)? {
            self.theory.vocabulary.scope = Scope::new(sentence.variables.len());
            self.statement(&sentence).map_err(|misuse| misuse.within(&sentence, text))?;
            self.theory.depth = self.theory.depth.max(self.theory.vocabulary.scope.depth);
            self.theory.statements += 1;
        }
        self.theory.has_builtins |= self.theory.depth > 0;
        self.theory.depth = self.theory.depth.max(self.depth.unwrap_or(DEFAULT_DEPTH));
        self.theory.make_room();
        self.theory.comments = reader.comments().to_vec();
        Ok(())
    }

    fn statement<'t>(&mut self, sentence: &'t Sentence) -> Result<(), Misuse<'t>> {
        let (Sentence { term, span, variables, .. }, vocabulary) = (sentence, &mut self.theory.vocabulary);
        match vocabulary.split(term) {
            (Some(word @ (Word::Fact | Word::Constraint)), [claim]) => {
                let formula = vocabulary.formula(claim)?;
                let mut is_particular = false;
                formula.each_atom(&mut |atom| is_particular |= atom.len() > 1);
                self.theory.assert(&formula, span.start, word == Word::Constraint);
                if is_particular && variables.is_empty() {
                    return Ok(());
                }
            }
            (Some(Word::Default), [declaration]) => self.declare(declaration, *span)?,
            (Some(Word::Prefer), chains @ [_]) => self.prefer(chains, *span)?,
            (Some(word @ (Word::Explain | Word::Predict)), [goal]) => {
                let form = if word == Word::Explain { Form::Explain } else { Form::Predict };
                vocabulary.query(form, vocabulary.with_given(goal), variables)?;
                self.theory.questions.push(*span);
                return Ok(());
            }
            (Some(Word::Example), [_]) => return Err(Misuse::of(term, "examples go in a file of their own")),
            (None, [depth]) if term.functor().is_some_and(|it| vocabulary.symbols().name(it.name) == "depth") => {
                let stated = if let Term::Int(depth) = depth { u32::try_from(*depth).ok() } else { None };
                let cause = format_args!("expected a depth from 0 to the limit of {MOST_DEPTH}");
                let stated = stated.filter(|&it| it <= MOST_DEPTH).ok_or_else(|| Misuse::of(depth, cause))?;
                self.depth = self.depth.max(Some(stated));
            }
            _ => {
                let cause =
                    "a statement begins with fact, default, constraint, prefer, explain or predict, and a space";
                return Err(Misuse::of(term, cause));
            }
        }
        let spelling = term.show(self.theory.vocabulary.symbols()).to_string();
        self.theory.rules_fingerprint = self.theory.rules_fingerprint.with(Fingerprint::of(&spelling));
        Ok(())
    }

    fn declare<'t>(&mut self, declaration: &'t Term, span: Span) -> Result<(), Misuse<'t>> {
        let vocabulary = &mut self.theory.vocabulary;
        let (name, claim) = match vocabulary.split(declaration) {
            (Some(Word::Colon), [name, claim]) => (name, Some(claim)),
            _ => (declaration, None),
        };
        if let (Some(_), [_, ..]) = vocabulary.split(name) {
            return Err(Misuse::of(name, "a default needs a name, as in: default birds_fly(X) : bird(X) => flies(X)."));
        }
        let atom = vocabulary.atom(name)?;
        let (symbol, arguments) = (vocabulary.functor(atom[0]).name, atom.len() - 1);
        if atom::variables_of(&atom).count_ones() as usize != arguments || !vocabulary.scope.definitions.is_empty() {
            return Err(Misuse::of(name, "the arguments of a default's name must be different variables"));
        }
        let next = self.defaults.len();
        let &mut (number, before) = self.defaults.entry(symbol).or_insert((next, arguments));
        if before != arguments {
            let other = Functor { name: symbol, arity: before as u32 }.show(vocabulary.symbols());
            return Err(Misuse::of(name, format_args!("the default {other} has this name already")));
        }
        self.theory.defaults.extend((number == next).then(|| vocabulary.symbols().name(symbol).to_owned()));
        self.theory.declarations.push((span, number));
        if let Some(claim) = claim {
            let (claim, mut is_namesake) = (vocabulary.formula(claim)?, false);
            claim.each_atom(&mut |other| is_namesake |= other[0] == atom[0]);
            self.theory.namesake = self.theory.namesake.or(is_namesake.then_some((span.start, number)));
            self.theory.assert(&Formula::Atom(atom.clone()).implying(claim), span.start, false);
        }
        self.theory.make_room();
        let predicate = &mut self.theory.predicates[atom[0] as usize];
        (predicate.default, predicate.is_mentioned) = (Some(number as u32), true);
        Ok(())
    }

    fn prefer<'t>(&mut self, chains: &'t [Term], span: Span) -> Result<(), Misuse<'t>> {
        let vocabulary = &self.theory.vocabulary;
        for chain in vocabulary.joined(Word::And, chains) {
            let links = vocabulary.joined(Word::Above, std::slice::from_ref(chain));
            if let Some(argument) = links.iter().flat_map(|link| link.args()).find(|it| !matches!(it, Term::Var(_))) {
                let cause = "prefer ranks whole defaults, not their instances; name each alone, as in: prefer d1 > d2.";
                return Err(Misuse::of(argument, cause));
            }
            let names: Option<Vec<Symbol>> = links.iter().map(|link| Some(link.functor()?.name)).collect();
            let names = names.filter(|names| names.len() > 1);
            let names = names.ok_or_else(|| Misuse::of(chain, "expected defaults' names, as in: prefer d1 > d2."))?;
            self.preferences.extend(names.windows(2).map(|pair| (pair[0], pair[1], span)));
        }
        Ok(())
    }

    fn orderings(&self) -> Result<Orderings, Error> {
        let theory = &self.theory;
        let number = |name: Symbol, span: Span| {
            self.defaults.get(&name).map(|&(number, _)| number).ok_or_else(|| {
                let (name, known) = (theory.vocabulary.symbols().name(name), quoted_list(&theory.defaults));
                theory.error_at(span.start, format_args!("unknown default {name:?}; the defaults are {known}"))
            })
        };
        let pairs =
            self.preferences.iter().map(|&(higher, lower, span)| Ok((number(higher, span)?, number(lower, span)?)));
        let pairs = pairs.collect::<Result<Vec<_>, Error>>()?;
        Orderings::new(theory.defaults.len()).with_precedence(pairs.iter().copied()).map_err(|cycle| {
            let circle: Vec<usize> = cycle.0.iter().chain(cycle.0.first()).copied().collect();
            let first_link = pairs.iter().position(|&(higher, lower)| [higher, lower] == circle[..2]).unwrap_or(0);
            let names: Vec<&str> = circle.iter().map(|&default| theory.defaults[default].as_str()).collect();
            let cause = format_args!("no order can follow this cycle in prefer: {}", names.join(" > "));
            theory.error_at(self.preferences[first_link].2.start, cause)
        })
    }
}
