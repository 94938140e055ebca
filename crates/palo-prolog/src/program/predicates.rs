//! The predicates of a program, and what is declared of each.

use foldhash::HashMap;
use palo_logic::{Functor, Symbol};

use super::{Mutability, Spot};
use crate::Reason;

#[derive(Debug, Default)]
pub(crate) struct Predicates {
    pub all: Vec<Predicate>,
    /// By their modules and the names that they have there.
    as_written: HashMap<(usize, Functor), usize>,
    numbers: HashMap<Functor, usize>,
}

#[derive(Debug)]
pub(crate) struct Predicate {
    /// No other module's predicate has this.
    pub functor: Functor,
    /// As it is written.
    pub name: Symbol,
    pub module: usize,
    pub clauses: Vec<usize>,
    pub has_rules: bool,
    pub mutability: Mutability,
    /// Why its clauses are not all that there is to it, and where that is said.
    pub declared: Option<(Reason, Spot)>,
    /// What it is that the prover cannot run, and where that is said.
    pub opaque: Option<(&'static str, Spot)>,
    pub(super) is_multifile: bool,
    /// The file that was being loaded at its first clause.
    pub(super) home: Option<u32>,
    /// The file in which it first came up.
    origin: u32,
}

impl Predicates {
    /// The predicate that a linked goal calls.
    pub fn find(&self, functor: Functor) -> Option<usize> {
        self.numbers.get(&functor).copied()
    }

    pub(super) fn own(&self, module: usize, functor: Functor) -> Option<usize> {
        self.as_written.get(&(module, functor)).copied()
    }

    pub(super) fn entry(&mut self, module: usize, functor: Functor, spot: Spot) -> usize {
        self.own(module, functor).unwrap_or_else(|| {
            self.as_written.insert((module, functor), self.all.len());
            self.add(module, functor, spot)
        })
    }

    pub(super) fn add(&mut self, module: usize, functor: Functor, spot: Spot) -> usize {
        let ((clauses, has_rules, declared, opaque, is_multifile, home), name) = (Default::default(), functor.name);
        let (mutability, origin) = (Mutability::Static, spot.file);
        self.all.push(Predicate {
            functor,
            name,
            module,
            clauses,
            has_rules,
            mutability,
            declared,
            opaque,
            is_multifile,
            home,
            origin,
        });
        self.numbers.insert(functor, self.all.len() - 1);
        self.all.len() - 1
    }

    /// Numbers them in the order in which their files were named, as a state does, whichever loads which.
    pub(super) fn put_in_order_of_files(&mut self) {
        self.all.sort_by_key(|predicate| predicate.origin);
        let all = || self.all.iter().zip(0..);
        self.numbers = all().map(|(it, number)| (it.functor, number)).collect();
        self.as_written =
            all().map(|(it, number)| ((it.module, Functor { name: it.name, ..it.functor }), number)).collect();
    }
}

impl Predicate {
    pub(super) fn declare(&mut self, reason: Reason, spot: Spot) {
        if reason == Reason::Dynamic {
            self.mutability = Mutability::Unwritten;
        }
        if self.declared.is_none_or(|(earlier, _)| earlier < reason) {
            self.declared = Some((reason, spot));
        }
    }

    pub(super) fn make_opaque(&mut self, what: &'static str, spot: Spot) {
        self.opaque.get_or_insert((what, spot));
        self.declare(Reason::Unmodelled, spot);
    }
}
