//! What release 0.1.0 saw of a program, which is all that a state from it is about.
//!
//! It read only the files that were named, and took any sentence but a plain clause for a goal that it did not know.

use std::sync::OnceLock;

use foldhash::HashMap;
use palo_files::Fingerprint;
use palo_logic::{Clause, Functor, Prover, Symbols, Term};

use super::{Directive, Predicate, Program, Spot, Text, declarations::indicators, modules::USER};
use crate::{
    Reason,
    safety::{goal_arguments, lists},
};

/// What the prover has learned to run since.
const LATER_BUILTINS: &str = "$/1 =../2 arg/3 assert/1 asserta/1 assertz/1 atom_chars/2 atom_codes/2 atom_concat/3 \
    atomic_list_concat/23 catch/3 compare/3 copy_term/2 foldl/4 functor/3 keysort/2 number_chars/2 number_codes/2 \
    numlist/3 phrase/23 retract/1 retractall/1 succ/2 time/1";

#[derive(Debug, Default)]
pub(crate) struct FirstRelease {
    pub fingerprint: Fingerprint,
    pub directives: Vec<Directive>,
    /// Each predicate as it came up, with the file.
    met: Vec<(u32, Functor)>,
    numbers: HashMap<Functor, usize>,
    dynamic: HashMap<Functor, Spot>,
    /// The plain rules, by file and place. One that may have a `module:goal` is kept as it was before linking.
    plain_rules: HashMap<(u32, u32), Option<Clause>>,
    prover: OnceLock<Prover>,
}

fn name_of<'s>(term: &Term, symbols: &'s Symbols) -> &'s str {
    term.functor().map_or("", |functor| symbols.name(functor.name))
}

fn has_colon(term: &Term, symbols: &Symbols) -> bool {
    name_of(term, symbols) == ":" || term.args().iter().any(|arg| has_colon(arg, symbols))
}

impl FirstRelease {
    /// Takes a sentence of a file that was named.
    pub(super) fn note(&mut self, term: &Term, spot: Spot, symbols: &Symbols) {
        let (head, body) = match (name_of(term, symbols), term.args()) {
            (":-", [head, body]) => (head, Some(body)),
            _ => (term, None),
        };
        body.into_iter().for_each(|body| self.note_changes(body, spot, symbols));
        let mut goals = Vec::new();
        match (name_of(head, symbols), head.args()) {
            (":-" | "?-", [goal]) => {
                self.note_changes(goal, spot, symbols);
                self.directive(goal, spot, symbols, &mut goals);
            }
            (neck @ ("-->" | "=>" | ":"), [_, _]) => {
                self.note_changes(head, spot, symbols);
                let mut defined = head;
                while let ([left, right], name @ ("-->" | "=>" | "," | ":" | ":-")) =
                    (defined.args(), name_of(defined, symbols))
                {
                    defined = if name == ":" { right } else { left };
                }
                let hidden = if neck == "-->" { 2 } else { 0 };
                self.meet(defined.functor().map(|it| Functor { arity: it.arity + hidden, ..it }), spot);
                goals = Clause::new(term.clone(), symbols).body;
                goals.push(head.clone());
            }
            _ => {
                self.meet(head.functor(), spot);
                let unlinked = |body| has_colon(body, symbols).then(|| Clause::new(term.clone(), symbols));
                self.plain_rules.extend(body.map(|body| ((spot.file, spot.span.start), unlinked(body))));
            }
        }
        if !goals.is_empty() {
            self.directives.push(Directive::new(goals, spot, USER, true));
        }
    }

    fn directive(&mut self, goal: &Term, spot: Spot, symbols: &Symbols, goals: &mut Vec<Term>) {
        match (name_of(goal, symbols), goal.args()) {
            (",", parts @ [_, _]) => parts.iter().for_each(|part| self.directive(part, spot, symbols, goals)),
            (name @ ("multifile" | "table"), [which]) => {
                indicators(which, symbols).into_iter().for_each(|(_, functor)| self.meet(Some(functor), spot));
                goals.extend((name == "table").then(|| goal.clone()));
            }
            ("op", [_, _, _]) | ("module", [_, _]) => {}
            ("dynamic" | "thread_local" | "discontiguous" | "meta_predicate" | "encoding" | "style_check", _) => {}
            _ => goals.push(goal.clone()),
        }
    }

    fn note_changes(&mut self, goal: &Term, spot: Spot, symbols: &Symbols) {
        let changed: Vec<_> = match (name_of(goal, symbols), goal.args()) {
            ("dynamic" | "thread_local" | "abolish", [which, ..]) => {
                indicators(which, symbols).into_iter().map(|(_, functor)| functor).collect()
            }
            ("assert" | "asserta" | "assertz" | "retract" | "retractall", [clause, ..]) => {
                let head = clause.args().first().filter(|_| name_of(clause, symbols) == ":-").unwrap_or(clause);
                head.functor().into_iter().collect()
            }
            (_, args) => return args.iter().for_each(|arg| self.note_changes(arg, spot, symbols)),
        };
        for functor in changed {
            self.meet(Some(functor), spot);
            self.dynamic.entry(functor).or_insert(spot);
        }
    }

    fn meet(&mut self, functor: Option<Functor>, spot: Spot) {
        let new = functor.map(|functor| (spot.file, functor)).filter(|new| self.met.last() != Some(new));
        self.met.extend(new);
    }

    /// Call it while the files still have the fingerprints of their sentences.
    pub(super) fn finish(&mut self, text: &Text, symbols: &Symbols) {
        let sentences = text.files.iter().filter(|file| file.is_named).flat_map(|file| &file.sentences);
        self.fingerprint = sentences.copied().fold(Fingerprint::default(), Fingerprint::then);
        self.met.sort_by_key(|(file, _)| *file);
        for (_, functor) in std::mem::take(&mut self.met) {
            let next = self.numbers.len();
            self.numbers.entry(functor).or_insert(next);
        }
        // It joined the named files, and dropped the directives that consult them.
        self.directives.retain(|Directive { clause, spot, .. }| {
            let loads = text.files[spot.file as usize].loads.iter().filter(|it| it.span.start == spot.span.start);
            let mut loaded = loads.flat_map(|load| &load.files);
            matches!(name_of(&clause.body[0], symbols), "use_module" | "reexport" | "autoload" | "include")
                || !loaded.any(|(file, _)| text.files[*file as usize].is_named)
        });
    }

    /// The number that it gave a predicate, if it knew it.
    pub fn number(&self, predicate: &Predicate) -> Option<usize> {
        self.numbers.get(&Functor { name: predicate.name, ..predicate.functor }).copied()
    }

    /// Where it found that a predicate is dynamic.
    pub fn dynamic(&self, predicate: &Predicate) -> Option<(Reason, Spot)> {
        self.dynamic.get(&Functor { name: predicate.name, ..predicate.functor }).map(|spot| (Reason::Dynamic, *spot))
    }
}

impl Program {
    /// A clause as 0.1.0 read it, unless it took it for no clause or did not read its file.
    pub(crate) fn first_clause(&self, number: usize) -> Option<&Clause> {
        let (clause, Spot { file, span }) = (&self.clauses[number], self.text.layouts[number].spot);
        if clause.body.is_empty() {
            return self.text.files[file as usize].is_named.then_some(clause);
        }
        self.first.plain_rules.get(&(file, span.start)).map(|unlinked| unlinked.as_ref().unwrap_or(clause))
    }

    /// A prover that runs what that of 0.1.0 did and no more, on goals that have been through [`Self::first_goal`].
    pub(crate) fn first_prover(&self) -> &Prover {
        self.first.prover.get_or_init(|| {
            // The prover ignores a clause whose head is a number, so the others keep their own numbers.
            let ignored = || Clause { head: Term::Int(0), body: Vec::new(), variables: 0 };
            let read = |(number, linked): (usize, &Clause)| {
                self.first_clause(number).map_or_else(ignored, |it| Clause { head: linked.head.clone(), ..it.clone() })
            };
            let mut clauses: Vec<_> = self.clauses.iter().enumerate().map(read).collect();
            clauses.iter_mut().flat_map(|clause| &mut clause.body).for_each(|goal| self.first_goal(goal));
            let known = || self.predicates.all.iter().filter(|it| self.first.number(it).is_some());
            let declared: Vec<_> = known().map(|it| it.functor).collect();
            let mut prover = Prover::new(&clauses, &declared, &mut self.symbols().clone());
            let is_no_plain_clause = |&clause: &usize| {
                self.first_clause(clause).is_none()
                    && self.text.files[self.text.layouts[clause].spot.file as usize].is_named
            };
            let is_tabled = |it: &Predicate| it.opaque.is_some_and(|(what, _)| what == "tabled");
            known()
                .filter(|it| is_tabled(it) || it.clauses.iter().any(is_no_plain_clause))
                .for_each(|it| prover.forget(it.functor));
            prover
        })
    }

    /// Makes the built-ins that 0.1.0 lacked stop the prover.
    pub(crate) fn first_goal(&self, goal: &mut Term) {
        let Some(functor) = goal.functor().filter(|&it| self.predicates.find(it).is_none()) else { return };
        let (name, arity) = (self.name(functor.name), functor.arity as usize);
        if lists(LATER_BUILTINS, name, arity) {
            *goal = Term::Atom(self.symbols().get("$unsupported").expect("it is built in"));
        } else if let Term::Compound(_, args) = goal {
            goal_arguments(name, arity).iter().for_each(|&place| self.first_goal(&mut args[place]));
        }
    }
}
