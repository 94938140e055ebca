//! The performance element: a theory under assumptions, simplified and compiled.

mod compile;
mod features;
mod linker;
mod numbers;
mod probes;
mod rules;
mod runtime;
mod simplify;
mod trace;

use std::cmp::Ordering;

pub use self::probes::Quantifier;
pub use self::rules::RuleBook;
use self::{
    compile::Compiler,
    runtime::{Code, Runtime},
    simplify::Residue,
};
pub(crate) use self::{
    linker::Linker,
    probes::Probe,
    trace::{Trace, Value},
};
use crate::{
    Assumption, Assumptions, Error, Items, Magnitude, Theory, View,
    language::{Expr, OPTION, Op},
};

/// A heuristic, ready to run. It is given only a [`View`], and cannot be built if it would need a hidden fact.
pub struct Program {
    cost: Code<Magnitude>,
    slots: usize,
    size: u64,
    consulted: Vec<bool>,
}

/// What a program chose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    /// All the options that tie for the least cost.
    pub choice: Items,
    /// How many terms were evaluated. Fewer is simpler.
    pub steps: u64,
}

/// The options that tie for the least cost so far.
#[derive(Default)]
struct Least {
    choice: Items,
    cost: Magnitude,
}

impl Least {
    fn offer(&mut self, option: usize, cost: Magnitude) {
        match cost.compare(self.cost) {
            Ordering::Greater if !self.choice.is_empty() => (),
            Ordering::Equal if !self.choice.is_empty() => self.choice = self.choice | Items::only(option),
            _ => *self = Self { choice: Items::only(option), cost },
        }
    }
}

impl Program {
    /// Compiles `theory` under its root assumptions and `assumptions`.
    pub fn new(theory: &Theory, assumptions: &Assumptions) -> Result<Self, Error> {
        Self::operational(Residue::of(&theory.assuming(assumptions)?, &theory.goal()).for_choosing())
    }

    /// Compiles the exact theory, with no assumption at all. It needs a view that lists the hidden facts too.
    pub fn in_hindsight(theory: &Theory) -> Self {
        Self::compile(Residue::of(theory, &theory.goal()))
    }

    /// Compiles any number about an option, in a theory whose assumptions have been applied.
    pub(crate) fn of_term(assumed: &Theory, term: &Expr) -> Result<Self, Error> {
        Self::operational(Residue::of(assumed, term))
    }

    fn operational(residue: Residue) -> Result<Self, Error> {
        let (theory, mut hidden) = (&residue.theory, None);
        for at in theory.reachable() {
            theory.definitions[at].body.walk(&mut |term| match term {
                Expr::Apply(Op::Fact(fact), _) if theory.is_hidden(*fact) => hidden = Some(*fact),
                _ => (),
            });
        }
        match hidden {
            Some(fact) => Err(Error::Hidden(theory.definitions[fact].name.to_string())),
            None => Ok(Self::compile(residue)),
        }
    }

    fn compile(Residue { theory, consulted }: Residue) -> Self {
        let (mut compiler, body) = (Compiler::new(&theory), &theory.definitions[theory.cost].body);
        let (scope, _) = compiler.bind(&OPTION.into(), &[]);
        Self { cost: compiler.number(body, &scope), slots: compiler.slots, size: body.size(), consulted }
    }

    /// The options of least cost.
    pub fn decide(&self, view: &View) -> Decision {
        let mut least = Least::default();
        let steps = self.evaluate(view, |option, cost| least.offer(option, cost));
        Decision { choice: least.choice, steps }
    }

    /// [`decide`](Self::decide), with no work where there is only one option.
    pub fn choose(&self, view: &View) -> Items {
        if view.options().len() > 1 { self.decide(view).choice } else { view.options() }
    }

    /// Each option with its cost. A heuristic leaves out terms that are the same for all.
    pub fn costs(&self, view: &View) -> Vec<(usize, Magnitude)> {
        let mut costs = Vec::with_capacity(view.options().len());
        self.evaluate(view, |option, cost| costs.push((option, cost)));
        costs
    }

    /// Whether the definition that an assumption is about plays any part.
    pub(crate) fn heeds(&self, theory: &Theory, assumption: &Assumption) -> bool {
        theory.find(&assumption.target).is_some_and(|at| self.consulted[at])
    }

    fn evaluate(&self, view: &View, mut each: impl FnMut(usize, Magnitude)) -> u64 {
        let mut runtime = Runtime::new(view, self.slots);
        for option in view.options().iter() {
            (runtime.slots[0], runtime.steps) = (option as u64, runtime.steps + self.size);
            each(option, (self.cost)(&mut runtime));
        }
        runtime.steps
    }
}

impl Theory {
    /// What is left of the theory under `assumptions`, for printing. `f_0` is `f` with a constant argument of 0.
    pub fn simplified(&self, assumptions: &Assumptions) -> Result<String, Error> {
        Ok(Residue::of(&self.assuming(assumptions)?, &self.goal()).for_choosing().theory.to_string())
    }
}
