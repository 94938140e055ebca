//! Directives, and what they say of the text after them and of the program's predicates.

use palo_logic::{Fixity, Functor, Quotes, Symbol, Symbols, Term};

use super::{
    Directive, Spot,
    load::{Loader, Refusal},
    loaded_files::listed,
    modules::{Operator, USER},
};
use crate::{Reason, safety::is_ordinary};

/// They run nothing, and change the meaning of no goal.
const HARMLESS: [&str; 10] = [
    "discontiguous",
    "encoding",
    "license",
    "meta_predicate",
    "mode",
    "module_transparent",
    "predicate_options",
    "public",
    "style_check",
    "volatile",
];

impl Loader {
    pub(super) fn directive_sentence(&mut self, goal: &Term, spot: Spot) -> Result<(), Refusal> {
        let mut goals = Vec::new();
        self.directive(goal, spot, true, &mut goals)?;
        self.directives.push(Directive::new(goals, spot, self.context.module, true));
        Ok(())
    }

    /// Obeys the declarations in a directive, or in a part of one, and adds its other goals to `goals`.
    fn directive(&mut self, goal: &Term, spot: Spot, is_whole: bool, goals: &mut Vec<Term>) -> Result<(), Refusal> {
        let (name, module) = (self.name_of(goal).to_owned(), self.context.module);
        match (name.as_str(), goal.args()) {
            (",", [first, second]) => {
                self.directive(first, spot, false, goals)?;
                self.directive(second, spot, false, goals)?;
            }
            ("op", [_, _, _]) => {
                self.changes_syntax(spot);
                self.operators(goal)?;
            }
            ("set_prolog_flag", [flag, value]) if self.sets_quotes(flag, value) => self.changes_syntax(spot),
            ("module", [Term::Atom(name), exports]) => self.begin_module(*name, exports, spot)?,
            ("export", [which]) => {
                self.modules.all[module].exports.extend(indicators(which, &self.symbols).into_iter().map(|it| it.1))
            }
            ("encoding", [name]) if self.text.encoding.is_marked() && self.name_of(name) != "utf8" => {
                return Err("the new program is written in UTF-8; save this file so, and say encoding(utf8)".into());
            }
            ("dynamic" | "thread_local", [which, ..]) => {
                self.declare_each(which, spot, |it| it.declare(Reason::Dynamic, spot))
            }
            ("multifile", [which]) => self.declare_each(which, spot, |predicate| {
                predicate.is_multifile = true;
                predicate.declare(Reason::Multifile, spot);
            }),
            ("redefine_system_predicate", [which]) => {
                self.declare_each(which, spot, |it| it.make_opaque("built in too", spot))
            }
            ("det", [which]) => self.declare_each(which, spot, |predicate| predicate.declare(Reason::Special, spot)),
            ("table", [which]) => {
                self.declare_each(which, spot, |predicate| {
                    predicate.opaque = Some(("tabled", spot));
                    predicate.declare(Reason::Special, spot);
                });
                goals.push(goal.clone());
            }
            ("begin_tests" | "end_tests", _) => {
                self.context.is_in_unit = name == "begin_tests";
                goals.extend(goal.args().get(1).cloned());
            }
            ("if" | "elif", [condition]) => {
                self.context.conditions += usize::from(name == "if");
                goals.push(condition.clone());
            }
            ("else", []) => {}
            ("endif", []) => self.context.conditions = self.context.conditions.saturating_sub(1),
            (name, _) if HARMLESS.contains(&name) => {}
            _ if self.loads(goal, spot, is_whole)? => {}
            (name, args) => {
                if let Some(own) = goal.functor().filter(|_| !is_ordinary(name, args.len())) {
                    for (qualifier, functor) in args.iter().flat_map(|arg| indicators(arg, &self.symbols)) {
                        self.named_by.push((qualifier.map_or(module, |it| self.modules.named(it)), functor, own, spot));
                    }
                }
                goals.push(goal.clone());
            }
        }
        Ok(())
    }

    /// Whether a condition holds is not known, so neither is what the text after this means.
    fn changes_syntax(&mut self, spot: Spot) {
        self.upset = self.upset.or((self.context.conditions > 0).then_some(spot));
    }

    fn sets_quotes(&mut self, flag: &Term, value: &Term) -> bool {
        let place = ["double_quotes", "back_quotes"].iter().position(|name| *name == self.name_of(flag));
        let values =
            [("string", Quotes::String), ("atom", Quotes::Atom), ("codes", Quotes::Codes), ("chars", Quotes::Chars)];
        let value = values.into_iter().find(|(name, _)| *name == self.name_of(value));
        let quotes = &mut self.modules.all[self.context.module].quotes;
        place.zip(value).map(|(place, (_, value))| quotes[place] = value).is_some()
    }

    fn begin_module(&mut self, name: Symbol, exports: &Term, spot: Spot) -> Result<(), Refusal> {
        let (module, file) = (self.modules.named(name), &mut self.text.files[spot.file as usize]);
        (self.context.module, file.module, file.obstacle) = (module, Some(module), Some((spot.span, "a module")));
        for export in listed(exports) {
            if self.name_of(export) == "op" && export.args().len() == 3 {
                let operators = self.operators(export)?;
                self.modules.all[module].exported_operators.extend(operators);
            } else {
                self.modules.all[module].exports.extend(indicators(export, &self.symbols).into_iter().map(|it| it.1));
            }
        }
        Ok(())
    }

    /// Obeys `op/3`, and gives what it declared.
    fn operators(&mut self, goal: &Term) -> Result<Vec<Operator>, &'static str> {
        const USAGE: &str = "expected op(Priority, Type, Name), as in op(700, xfx, likes)";
        let [Term::Int(priority @ 0..=1200), fixity, names] = goal.args() else { return Err(USAGE) };
        let (fixity, mut declared) = (Fixity::named(self.name_of(fixity)).ok_or(USAGE)?, Vec::new());
        for name in listed(names) {
            let (module, name) = match (self.name_of(name), name.args()) {
                (":", [module, name]) if matches!(self.name_of(module), "user" | "system") => (USER, name),
                (":", [_, name]) => (self.context.module, name),
                _ => (self.context.module, name),
            };
            let (&Term::Atom(name), false) = (name, *name == Term::Atom(Symbol::COMMA)) else { return Err(USAGE) };
            declared.push((*priority as u16, fixity, name));
            self.modules.add_operators(module, &declared[declared.len() - 1..]);
        }
        Ok(declared)
    }

    fn declare_each(&mut self, which: &Term, spot: Spot, declare: impl Fn(&mut super::Predicate)) {
        for (qualifier, functor) in indicators(which, &self.symbols) {
            let module = qualifier.map_or(self.context.module, |name| self.modules.named(name));
            let number = self.predicates.entry(module, functor, spot);
            declare(&mut self.predicates.all[number]);
        }
    }

    /// A library's directive, such as `:- coinductive p/1`, may change how each predicate that it names is run.
    pub(super) fn declare_named(&mut self) {
        for (module, functor, directive, spot) in std::mem::take(&mut self.named_by) {
            let find = |functor| self.modules.find(&self.predicates, module, functor);
            if let (Some(number), None) = (find(functor), find(directive)) {
                self.predicates.all[number].make_opaque("named by a directive that PALO does not know", spot);
            }
        }
    }
}

/// The predicates named as `a/1`, `m:b//2` or `c(_, min)`, perhaps in a list or with commas between them.
pub(super) fn indicators(which: &Term, symbols: &Symbols) -> Vec<(Option<Symbol>, Functor)> {
    let name_of = |term: &Term| term.functor().map_or("", |functor| symbols.name(functor.name));
    let (mut pending, mut found) = (vec![(None, which)], Vec::new());
    while let Some((module, which)) = pending.pop() {
        match (name_of(which), which.args()) {
            (slash @ ("/" | "//"), [name, Term::Int(arity)]) => {
                let arity = (*arity as u32).saturating_add(if slash == "//" { 2 } else { 0 });
                match (name, name.args()) {
                    (Term::Atom(name), _) => found.push((module, Functor { name: *name, arity })),
                    (_, [Term::Atom(module), Term::Atom(name)]) => {
                        found.push((Some(*module), Functor { name: *name, arity }))
                    }
                    _ => {}
                }
            }
            ("as", [which, _]) => pending.push((module, which)),
            (":", [Term::Atom(module), which]) => pending.push((Some(*module), which)),
            ("," | "" | "[]", parts) => pending.extend(parts.iter().rev().map(|part| (module, part))),
            _ => found.extend(which.functor().map(|functor| (module, functor))),
        }
    }
    found
}
