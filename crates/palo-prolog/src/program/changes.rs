//! Which dynamic predicates a program may change, and which goals lead to that.

use foldhash::{HashMap, HashSet};
use palo_logic::{Clause, Functor, Symbol, Symbols, Term};

use super::{Directive, Predicates, Spot, Text, declarations::indicators, modules::USER};
use crate::Reason;

/// How far the text says what a predicate's clauses are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mutability {
    Static,
    /// It is dynamic, but nothing in the program changes it.
    Unwritten,
    Written,
}

/// A goal that changes a predicate, or perhaps any that is dynamic.
#[derive(Clone, Copy, Debug)]
struct Write {
    target: Option<Functor>,
    may_add_rule: bool,
}

/// What some clauses write, and the names of the predicates that they may call.
#[derive(Debug, Default)]
struct Effects {
    writes: Vec<Write>,
    mentions: HashSet<Symbol>,
}

/// The effects under each name that leads to a write.
#[derive(Debug, Default)]
pub(crate) struct Changes(HashMap<Symbol, Effects>);

impl Changes {
    /// Also settles what each dynamic predicate is: facts like any others, a barrier, or unknown until the program runs.
    pub(super) fn new(
        predicates: &mut Predicates,
        clauses: &[Clause],
        text: &Text,
        directives: &[Directive],
        symbols: &Symbols,
    ) -> Self {
        let names: HashSet<_> = predicates.all.iter().flat_map(|it| [it.name, it.functor.name]).collect();
        let (mut by_name, mut writes) = (HashMap::<_, Effects>::default(), Vec::new());
        for predicate in &predicates.all {
            let effects = by_name.entry(predicate.functor.name).or_default();
            for (clause, spot) in predicate.clauses.iter().map(|&it| (&clauses[it], text.layouts[it].spot)) {
                let before = effects.writes.len();
                clause
                    .head
                    .args()
                    .iter()
                    .for_each(|arg| effects.add(arg, false, symbols, &|name| names.contains(&name)));
                clause.body.iter().for_each(|goal| effects.add(goal, true, symbols, &|name| names.contains(&name)));
                writes.extend(effects.writes[before..].iter().map(|write| (*write, spot)));
            }
            by_name.entry(predicate.name).or_default().mentions.insert(predicate.functor.name);
        }
        let (changes, mut at_load) = (Self::leading_to_writes(by_name), Vec::new());
        for Directive { clause, spot, runs_at_load, .. } in directives {
            let reached = changes.writes_of(&clause.body, symbols).into_iter().map(|write| (write, *spot));
            if *runs_at_load { at_load.extend(reached) } else { writes.extend(reached) }
        }
        writes.extend(&at_load);
        settle(predicates, &writes, &at_load);
        changes
    }

    fn leading_to_writes(mut by_name: HashMap<Symbol, Effects>) -> Self {
        let mut callers = HashMap::<_, Vec<_>>::default();
        for (name, effects) in &by_name {
            effects.mentions.iter().for_each(|callee| callers.entry(*callee).or_default().push(*name));
        }
        let mut pending: Vec<_> =
            by_name.iter().filter(|(_, it)| !it.writes.is_empty()).map(|(name, _)| *name).collect();
        let mut leading = HashMap::default();
        while let Some(name) = pending.pop() {
            leading.extend(by_name.remove_entry(&name));
            pending.extend(callers.remove(&name).into_iter().flatten());
        }
        Self(leading)
    }

    fn writes_of(&self, goals: &[Term], symbols: &Symbols) -> Vec<Write> {
        let mut own = Effects::default();
        goals.iter().for_each(|goal| own.add(goal, true, symbols, &|name| self.0.contains_key(&name)));
        let mut pending = Vec::from_iter(own.mentions.iter().copied());
        while let Some(effects) = pending.pop().map(|name| &self.0[&name]) {
            own.writes.extend(&effects.writes);
            pending.extend(
                effects.mentions.iter().filter(|name| self.0.contains_key(name) && own.mentions.insert(**name)),
            );
        }
        own.writes
    }

    /// The predicates that a query may change.
    pub fn by(&self, goals: &[Term], predicates: &Predicates, symbols: &Symbols) -> Vec<usize> {
        let targets: HashSet<_> = self.writes_of(goals, symbols).into_iter().map(|write| write.target).collect();
        let all = predicates.all.iter().enumerate().take_while(|_| !targets.is_empty());
        let changed = all.filter(|(_, it)| {
            it.mutability != Mutability::Static && it.targets().iter().any(|it| targets.contains(it))
        });
        changed.map(|(number, _)| number).collect()
    }
}

fn settle(predicates: &mut Predicates, writes: &[(Write, Spot)], at_load: &[(Write, Spot)]) {
    for (functor, spot) in writes.iter().filter_map(|(write, spot)| Some((write.target?, *spot))) {
        let number = predicates.find(functor).unwrap_or_else(|| predicates.add(USER, functor, spot));
        predicates.all[number].declare(Reason::Dynamic, spot);
    }
    let by_target = |writes: &[(Write, Spot)], wanted: fn(&Write) -> bool| -> HashMap<_, _> {
        writes.iter().rev().filter(|(write, _)| wanted(write)).map(|(write, spot)| (write.target, *spot)).collect()
    };
    let (any, of_rules, at_load) =
        (by_target(writes, |_| true), by_target(writes, |it| it.may_add_rule), by_target(at_load, |_| true));
    for predicate in predicates.all.iter_mut().filter(|predicate| predicate.mutability != Mutability::Static) {
        let targets = predicate.targets();
        let first = |writes: &HashMap<_, Spot>| targets.iter().find_map(|target| writes.get(target).copied());
        if first(&any).is_some() {
            predicate.mutability = Mutability::Written;
        }
        if let Some(spot) = first(&at_load) {
            predicate.opaque.get_or_insert(("changed while the program loads", spot));
        } else if first(&of_rules).is_none() && !predicate.has_rules {
            predicate.declared.take_if(|(reason, _)| *reason == Reason::Dynamic);
        }
    }
}

impl super::Predicate {
    /// How a write may name it.
    fn targets(&self) -> [Option<Functor>; 3] {
        [Some(self.functor), Some(Functor { name: self.name, ..self.functor }), None]
    }
}

impl Effects {
    /// Any part of a term may be called. In a body that goes for a bare `assertz` too, as in `maplist(assertz, Facts)`.
    fn add(&mut self, term: &Term, is_in_body: bool, symbols: &Symbols, is_wanted: &impl Fn(Symbol) -> bool) {
        let name_of = |term: &Term| term.functor().map_or("", |functor| symbols.name(functor.name));
        self.mentions.extend(term.functor().map(|functor| functor.name).filter(|name| is_wanted(*name)));
        let (name, first) =
            (if is_in_body || !term.args().is_empty() { name_of(term) } else { "" }, term.args().first());
        match name {
            "assert" | "asserta" | "assertz" | "retract" | "retractall" => {
                let (mut head, mut is_rule) = (first, false);
                while let Some((name @ (":" | ":-"), [left, right])) = head.map(|it| (name_of(it), it.args())) {
                    is_rule |= name == ":-";
                    head = Some(if name == ":" { right } else { left });
                }
                let target = head.and_then(Term::functor);
                self.writes
                    .push(Write { target, may_add_rule: name.starts_with('a') && (is_rule || target.is_none()) });
            }
            "dynamic" | "abolish" if is_in_body => {
                let named = first.into_iter().flat_map(|which| indicators(which, symbols));
                self.writes.extend(named.map(|(_, functor)| Write { target: Some(functor), may_add_rule: false }));
            }
            "erase" if is_in_body => self.writes.push(Write { target: None, may_add_rule: false }),
            "consult" | "reconsult" | "ensure_loaded" | "load_files"
                if is_in_body && first.is_none_or(|it| name_of(it) != "library") =>
            {
                self.writes.push(Write { target: None, may_add_rule: true });
            }
            _ => {}
        }
        term.args().iter().for_each(|arg| self.add(arg, is_in_body, symbols, is_wanted));
    }
}
