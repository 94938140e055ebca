//! Directives, and whatever else says that a predicate is more than its clauses.

use palo_logic::{Clause, Fixity, Functor, Symbol, Term};

use super::{Spot, load::Loader, loaded_files::listed};
use crate::Reason;

impl Loader {
    pub(super) fn is_no_plain_clause(&self, head: Functor) -> bool {
        matches!((self.symbols.name(head.name), head.arity), (":-" | "?-", 1) | ("-->" | "=>" | ":", 2))
    }

    /// Takes a directive, a grammar rule, a `=>` rule or a clause for another module.
    pub(super) fn other_sentence(&mut self, clause: Clause, spot: Spot) -> Result<(), String> {
        let Clause { head, mut body, variables } = clause;
        self.note_changes(&head, spot);
        if let [goal] = head.args() {
            if self.loads_joined(goal, spot)? {
                return Ok(());
            }
            self.directive(goal, spot, &mut body)?;
        } else {
            let hidden_args = if self.name_of(&head) == "-->" { 2 } else { 0 };
            let mut defined = &head;
            while let ([left, right], name @ ("-->" | "=>" | "," | ":" | ":-")) =
                (defined.args(), self.name_of(defined))
            {
                defined = if name == ":" { right } else { left };
            }
            let functor = defined.functor().map(|functor| Functor { arity: functor.arity + hidden_args, ..functor });
            functor.into_iter().for_each(|functor| self.declare(functor, Reason::Special, spot));
            body.push(head);
        }
        self.directives.push((Clause { head: Term::Atom(Symbol::NIL), body, variables }, spot));
        Ok(())
    }

    /// Obeys the declarations in a directive, and adds its other goals to `goals`.
    fn directive(&mut self, goal: &Term, spot: Spot, goals: &mut Vec<Term>) -> Result<(), String> {
        match (self.name_of(goal), goal.args()) {
            (",", [first, second]) => {
                self.directive(first, spot, goals)?;
                self.directive(second, spot, goals)?;
            }
            ("op", [_, _, _]) => self.operator(goal)?,
            ("module", [_, exports]) => {
                self.must_be_alone("a module")?;
                for export in exports.args() {
                    if self.name_of(export) == "op" {
                        self.operator(export)?;
                    }
                }
            }
            ("include", [_]) => {
                self.must_be_alone("include/1")?;
                goals.push(goal.clone());
            }
            ("encoding", [name]) if self.text.encoding.is_marked() && self.name_of(name) != "utf8" => {
                return Err("the new program is written in UTF-8; save this file so, and say encoding(utf8)".to_owned());
            }
            ("multifile", [which]) => self.declare_each(which, Reason::Multifile, spot),
            ("table", [which]) => {
                self.declare_each(which, Reason::Special, spot);
                goals.push(goal.clone());
            }
            ("dynamic" | "thread_local" | "discontiguous" | "meta_predicate" | "encoding" | "style_check", _) => {}
            _ => {
                if self.loads_joined(goal, spot)? {
                    return Err(self.reloading(self.last_loaded));
                }
                self.check_loaded(goal, spot)?;
                goals.push(goal.clone());
            }
        }
        Ok(())
    }

    fn operator(&mut self, goal: &Term) -> Result<(), String> {
        let usage = || "expected op(Priority, Type, Name), as in op(700, xfx, likes)".to_owned();
        let [Term::Int(priority @ 0..=1200), fixity, names] = goal.args() else { return Err(usage()) };
        let fixity = Fixity::named(self.name_of(fixity)).ok_or_else(usage)?;
        for name in listed(names) {
            match name.args().last().filter(|_| self.name_of(name) == ":").unwrap_or(name) {
                Term::Atom(name) if *name != Symbol::COMMA => self.operators.add(*priority as u16, fixity, *name),
                _ => return Err(usage()),
            }
        }
        Ok(())
    }

    /// Marks as dynamic each predicate that something inside `goal` declares so, adds to or takes from.
    pub(super) fn note_changes(&mut self, goal: &Term, spot: Spot) {
        match (self.name_of(goal), goal.args()) {
            ("dynamic" | "thread_local" | "abolish", [which, ..]) => self.declare_each(which, Reason::Dynamic, spot),
            ("assert" | "asserta" | "assertz" | "retract" | "retractall", [clause, ..]) => {
                let head = clause.args().first().filter(|_| self.name_of(clause) == ":-").unwrap_or(clause);
                head.functor().into_iter().for_each(|functor| self.declare(functor, Reason::Dynamic, spot));
            }
            (_, args) => args.iter().for_each(|arg| self.note_changes(arg, spot)),
        }
    }

    /// `which` names predicates as `a/1`, `b//2` or `c(_, min)`, perhaps in a list or with commas between them.
    fn declare_each(&mut self, which: &Term, reason: Reason, spot: Spot) {
        match (self.name_of(which), which.args()) {
            (slash @ ("/" | "//"), [name, Term::Int(arity)]) => {
                let arity = (*arity as u32).saturating_add(if slash == "//" { 2 } else { 0 });
                if let Term::Atom(name) = name.args().last().unwrap_or(name) {
                    self.declare(Functor { name: *name, arity }, reason, spot);
                }
            }
            ("as", [which, _]) | (":", [_, which]) => self.declare_each(which, reason, spot),
            ("," | "" | "[]", parts) => parts.iter().for_each(|part| self.declare_each(part, reason, spot)),
            _ => which.functor().into_iter().for_each(|functor| self.declare(functor, reason, spot)),
        }
    }

    fn declare(&mut self, functor: Functor, reason: Reason, spot: Spot) {
        let declared = &mut self.predicates.entry(functor).declared;
        if declared.is_none_or(|(earlier, _)| earlier < reason) {
            *declared = Some((reason, spot));
        }
    }

    pub(super) fn name_of(&self, term: &Term) -> &str {
        term.functor().map_or("", |functor| self.symbols.name(functor.name))
    }
}
