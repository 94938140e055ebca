//! Modules: the syntax that each has, and which predicate a name means there.

use foldhash::{HashMap, HashSet};
use palo_logic::{Fixity, Functor, Operators, Quotes, Symbol, Symbols};

use super::Predicates;

/// The module of all that is in no other.
pub(super) const USER: usize = 0;

pub(super) type Operator = (u16, Fixity, Symbol);

#[derive(Debug, Default)]
pub(crate) struct Modules {
    pub(super) all: Vec<Module>,
    numbers: HashMap<Symbol, usize>,
}

#[derive(Debug)]
pub(super) struct Module {
    pub name: Symbol,
    pub operators: Operators,
    pub quotes: [Quotes; 2],
    pub exports: HashSet<Functor>,
    pub exported_operators: Vec<Operator>,
    pub imports: Vec<Import>,
    /// Whether it imports from a library, whose names we do not know.
    pub uses_library: bool,
}

#[derive(Debug)]
pub(super) struct Import {
    pub from: usize,
    pub selection: Selection,
    pub is_reexport: bool,
}

/// The predicates of an import list, each with what the importer calls it, if it has it.
#[derive(Clone, Debug)]
pub(super) enum Selection {
    Only(Vec<(Functor, Option<Functor>)>),
    Except(Vec<(Functor, Option<Functor>)>),
}

impl Modules {
    pub(super) fn new(symbols: &mut Symbols) -> Self {
        let mut modules = Self::default();
        modules.add(symbols.intern("user"), Operators::prolog(symbols));
        modules
    }

    fn add(&mut self, name: Symbol, operators: Operators) -> usize {
        let (quotes, (exports, exported_operators, imports)) = ([Quotes::String, Quotes::Codes], Default::default());
        self.all.push(Module { name, operators, quotes, exports, exported_operators, imports, uses_library: false });
        self.numbers.insert(name, self.all.len() - 1);
        self.all.len() - 1
    }

    pub(super) fn get(&self, name: Symbol) -> Option<usize> {
        self.numbers.get(&name).copied()
    }

    /// The module with this name, which is added if it is new.
    pub(super) fn named(&mut self, name: Symbol) -> usize {
        self.get(name).unwrap_or_else(|| self.add(name, self.all[USER].operators.clone()))
    }

    /// Those of `user` hold in every module.
    pub(super) fn add_operators(&mut self, module: usize, operators: &[Operator]) {
        let modules = if module == USER { &mut self.all[..] } else { &mut self.all[module..=module] };
        for module in modules {
            operators.iter().for_each(|&(priority, fixity, name)| module.operators.add(priority, fixity, name));
        }
    }

    pub(super) fn import_operators(&mut self, module: usize, operators: &[Operator], is_reexport: bool) {
        self.add_operators(module, operators);
        let exported = &mut self.all[module].exported_operators;
        for operator in operators.iter().filter(|_| is_reexport) {
            exported.retain(|other| other != operator);
            exported.push(*operator);
        }
    }

    /// The predicate that a module defines or imports under this name.
    pub(super) fn find(&self, predicates: &Predicates, module: usize, functor: Functor) -> Option<usize> {
        // A module is asked either for all that it sees, or only for what it exports.
        let (mut pending, mut asked) = (vec![(module, functor, true)], HashSet::default());
        while let Some((module, functor, is_inside)) = pending.pop() {
            let sees_all = is_inside || self.all[module].exports.contains(&functor);
            if let Some(own) = predicates.own(module, functor).filter(|_| sees_all) {
                return Some(own);
            }
            for import in self.all[module].imports.iter().rev().filter(|import| sees_all || import.is_reexport) {
                let (Selection::Only(listed) | Selection::Except(listed)) = &import.selection;
                let is_only = matches!(import.selection, Selection::Only(_));
                let renamed = listed.iter().find(|(_, called)| *called == Some(functor)).map(|(original, _)| *original);
                let unlisted = (!is_only && listed.iter().all(|(original, _)| *original != functor)).then_some(functor);
                let next = renamed.or(unlisted).map(|original| (import.from, original, is_only));
                pending.extend(next.filter(|next| asked.insert(*next)));
            }
        }
        None
    }
}
