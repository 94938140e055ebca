//! The goals whose reach is the whole program.

use foldhash::{HashMap, HashSet};
use palo_logic::{Clause, Symbol, Symbols, Term, Var};

use super::{
    Analysis, Body, Goal, Reason,
    steps::{Hold, sequence},
    vocabulary::{BUILDERS, CALLERS, HARMLESS_FLAGS, NAME_MAKERS, UPSETTING, goal_arguments, lists},
};
use crate::{Program, program::Spot};

/// In release 0.1.0, nothing moved beside one of these, or beside a name maker and a variable passed to one of those.
const FIRST_UPSETTING: &str =
    "freeze/2 when/2 put_attr/3 setarg/3 nb_setarg/3 if/1 include/1 term_expansion/24 goal_expansion/24";
const FIRST_CALLERS: &str = "=../2 apply/2 call/12345678 exclude/3 foldl/456 functor/3 include/3 maplist/2345";

type Rule<'a> = (&'a Clause, &'a Body<'a>, Spot);

/// Looks through the whole program for a goal that may call a term, and for one after which nothing is safe.
pub(super) fn survey(analysis: &Analysis<'_>, rules: &[Rule<'_>]) -> (Option<Hold>, Option<Hold>) {
    let (program, symbols) = (analysis.program, analysis.program.symbols());
    let (mut calls_data, mut upset, mut builds) = (None, program.upset, None);
    let (is_first_release, mut calls_variable) = (analysis.is_first_release, None);
    let (mut makes_names, mut has_unknown_caller) = (false, false);
    for &(_, body, spot) in rules {
        let mut look = |goal: &Goal<'_>| {
            let Goal::Opaque(reason, term) = goal else { return };
            let may_call = *reason >= Reason::Unknown && !term.is_ground();
            calls_data = calls_data.or(may_call.then_some(spot));
            has_unknown_caller |= may_call && !matches!(term, Term::Var(_)) && !is_in(CALLERS, term, symbols);
            builds =
                builds.or((is_in(BUILDERS, term, symbols) && matches!(term.args()[0], Term::Var(_))).then_some(spot));
            let upsets = if is_first_release {
                let is_open = |it: &Term| matches!(it, Term::Var(_));
                let calls = is_open(term) || is_in(FIRST_CALLERS, term, symbols) && is_open(&term.args()[0]);
                calls_variable = calls_variable.or(calls.then_some(spot));
                has_part(term, &|part| {
                    is_in(FIRST_UPSETTING, part, symbols)
                        || matches!(program.parts(part), Some(("clause", [Term::Var(_), _, ..])))
                })
            } else {
                is_upsetting(term, symbols)
            };
            upset = upset.or((*reason == Reason::Anything || upsets).then_some(spot));
            makes_names |= has_part(term, &|part| is_in(NAME_MAKERS, part, symbols));
        };
        body.goals.iter().for_each(|goal| goal.each(&mut look));
    }
    let hooks = program.predicates.all.iter().filter(|it| {
        lists(UPSETTING, symbols.name(it.name), it.functor.arity as usize)
            && symbols.name(it.name).ends_with("_expansion")
    });
    let hook = hooks.filter_map(|hook| hook.clauses.first()).map(|&clause| program.text.layouts[clause].spot).next();
    let calls_names = || {
        if is_first_release {
            calls_variable
        } else {
            builds.filter(|_| has_unknown_caller).or_else(|| Callers::open_call(program, rules))
        }
    };
    (
        calls_data.and_then(|spot| sequence(Reason::Unknown, Some(spot))),
        upset
            .or(hook)
            .or_else(|| makes_names.then(calls_names)?)
            .and_then(|spot| sequence(Reason::Anything, Some(spot))),
    )
}

/// Whether a goal has a part that may read any clause, or change what any goal means.
pub(super) fn is_upsetting(goal: &Term, symbols: &Symbols) -> bool {
    let name_of = |term: &Term| term.functor().map_or("", |functor| symbols.name(functor.name));
    has_part(goal, &|part| match (name_of(part), part.args()) {
        ("clause", [Term::Var(_), _, ..]) => true,
        ("set_prolog_flag", [flag, _]) => HARMLESS_FLAGS.split(' ').all(|name| name != name_of(flag)),
        (name, args) => lists(UPSETTING, name, args.len()),
    })
}

fn has_part(term: &Term, is_such: &impl Fn(&Term) -> bool) -> bool {
    is_such(term) || term.args().iter().any(|arg| has_part(arg, is_such))
}

fn is_in(list: &str, term: &Term, symbols: &Symbols) -> bool {
    term.functor().is_some_and(|functor| lists(list, symbols.name(functor.name), functor.arity as usize))
}

/// The arguments that predicates call just as they are passed, as `safely(Goal) :- catch(Goal, _, fail)` does.
struct Callers<'p> {
    program: &'p Program,
    places: HashMap<Symbol, HashSet<usize>>,
}

impl<'p> Callers<'p> {
    /// A goal that calls a term which the text does not spell out, either there or where it is passed in.
    fn open_call(program: &'p Program, rules: &[Rule<'_>]) -> Option<Spot> {
        let (mut callers, mut has_grown) = (Self { program, places: HashMap::default() }, true);
        while std::mem::take(&mut has_grown) {
            for &(clause, _, spot) in rules.iter().chain(rules.iter().rev()) {
                let (mut met, mut called) = (HashSet::default(), Vec::new());
                clause.body.iter().for_each(|goal| callers.walk(goal, true, &mut met, &mut called));
                for var in called {
                    let place = clause.head.args().iter().position(|arg| Some(arg) == var.map(Term::Var).as_ref());
                    let number = clause.head.functor().and_then(|functor| program.predicates.find(functor));
                    let Some((place, predicate)) = place.zip(number.map(|it| &program.predicates.all[it])) else {
                        return Some(spot);
                    };
                    for name in [predicate.name, predicate.functor.name] {
                        has_grown |= callers.places.entry(name).or_default().insert(place);
                    }
                }
            }
        }
        None
    }

    /// Adds each variable that is `called` to them, or none for a term that the clause may have had a hand in.
    fn walk(&self, term: &Term, is_goal: bool, met: &mut HashSet<Var>, called: &mut Vec<Option<Var>>) {
        match term {
            Term::Var(var) if is_goal => return called.push((!met.contains(var)).then_some(*var)),
            Term::Var(var) => return met.extend([*var]),
            _ => {}
        }
        let (name, args) = self.program.parts(term).unwrap_or(("", term.args()));
        let own = term.functor().and_then(|functor| self.places.get(&functor.name));
        let is_caller = lists(CALLERS, name, args.len());
        // A closure is given its goal later.
        let lacks_goal = own.is_some_and(|own| own.iter().any(|&place| place >= args.len()))
            || is_goal && name == "call" && args.is_empty();
        called.extend(lacks_goal.then_some(None));
        for (place, arg) in args.iter().enumerate() {
            let is_control = is_goal
                && (goal_arguments(name, args.len()).contains(&place) && !name.starts_with("retract")
                    || (name, place) == (":", 1));
            self.walk(
                arg,
                is_control || is_caller && place == 0 || own.is_some_and(|own| own.contains(&place)),
                met,
                called,
            );
        }
    }
}
