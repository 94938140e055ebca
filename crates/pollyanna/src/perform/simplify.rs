//! Partial evaluation: exact simplifications, which are no assumptions and change no choice.

use std::sync::Arc;

use crate::{
    Items, Magnitude, Theory,
    language::{Definition, Expr, Fold, Name, OPTION, Op, Scalar, fresh},
};

/// A body of at most this many terms is written out where it is called.
const INLINED: u64 = 4;

/// A theory with its constants folded, and a copy of each definition for each case of constant arguments.
pub(crate) struct Residue {
    /// Its cost is the term that was asked for.
    pub theory: Theory,
    /// Which of the original definitions were consulted.
    pub consulted: Vec<bool>,
}

struct Simplifier<'a> {
    source: &'a Theory,
    residue: Residue,
    /// For each definition: the constant arguments of each copy, and the term that stands for a call of it.
    cases: Vec<Vec<(Vec<Option<Expr>>, Expr)>>,
}

impl Residue {
    pub fn of(source: &Theory, goal: &Expr) -> Self {
        let count = source.definitions.len();
        let residue = Self { theory: source.clone(), consulted: vec![false; count] };
        let mut simplifier = Simplifier { source, residue, cases: vec![Vec::new(); count] };
        let option: Name = OPTION.into();
        let mut body = simplifier.term(goal, &mut vec![(option.clone(), Expr::Var(option.clone()))]);
        let theory = &mut simplifier.residue.theory;
        if let Expr::Apply(Op::Call(at), arguments) = &body {
            body = unfolded(&theory.definitions[*at], arguments);
        }
        let cost =
            Definition { parameters: vec![(option, 0)], body, ..Definition::clone(&theory.definitions[theory.cost]) };
        theory.cost = theory.definitions.len();
        theory.definitions.push(Arc::new(cost));
        simplifier.residue
    }

    /// Drops the terms of the cost that are the same for every option.
    pub fn for_choosing(mut self) -> Self {
        let cost = Arc::make_mut(&mut self.theory.definitions[self.theory.cost]);
        cost.body.keep_terms_of(OPTION);
        self
    }
}

pub(crate) fn unfolded(definition: &Definition, arguments: &[Expr]) -> Expr {
    let names = definition.parameters.iter().map(|(name, _)| name.clone());
    definition.body.substituted(&names.zip(arguments.iter().cloned()).collect::<Vec<_>>())
}

impl Simplifier<'_> {
    fn term(&mut self, term: &Expr, scope: &mut Vec<(Name, Expr)>) -> Expr {
        match term {
            Expr::Var(_) => term.substituted(scope),
            Expr::Apply(op, parts) if !parts.is_empty() && matches!(op, Op::If | Op::Multiply) => {
                let first = self.term(&parts[0], scope);
                match op {
                    Op::Multiply if first.is(0.0) => first,
                    Op::If if first.is(0.0) => self.term(&parts[2], scope),
                    Op::If if first.is(1.0) => self.term(&parts[1], scope),
                    _ => {
                        let rest = parts[1..].iter().map(|part| self.term(part, scope));
                        folded(*op, [first].into_iter().chain(rest).collect())
                    }
                }
            }
            Expr::Apply(op, parts) => {
                let parts = parts.iter().map(|part| self.term(part, scope)).collect();
                if let Op::Call(callee) = op { self.call(*callee, parts) } else { folded(*op, parts) }
            }
            Expr::Fold(kind, var, parts) => self.fold(*kind, var, parts, scope),
            _ => term.clone(),
        }
    }

    fn fold(&mut self, kind: Fold, var: &Name, parts: &[Expr], scope: &mut Vec<(Name, Expr)>) -> Expr {
        let (set, neutral) = (self.term(&parts[0], scope), if kind == Fold::Product { 1.0 } else { 0.0 });
        let of_nothing = if kind == Fold::Filter { Expr::Set(Items::NONE) } else { Expr::number(neutral) };
        if set == Expr::Set(Items::NONE) {
            return of_nothing;
        }
        let hidden = parts.get(2).map(|hidden| self.term(hidden, scope));
        let renamed = fresh(var, |name| scope.iter().any(|(_, value)| value.mentions(name)));
        scope.push((var.clone(), Expr::Var(renamed.clone())));
        let body = self.term(&parts[1], scope);
        scope.pop();
        match (kind, body) {
            (_, body) if body.is(neutral) => of_nothing,
            (Fold::Filter, Expr::Number(_)) => set,
            (Fold::Sum, Expr::Apply(Op::Multiply, factors)) if !factors[0].mentions(&renamed) => {
                Expr::binary(Op::Multiply, factors[0].clone(), Expr::fold(kind, &renamed, set, factors[1].clone()))
            }
            (_, body) => Expr::Fold(kind, renamed, [set, body].into_iter().chain(hidden).collect()),
        }
    }

    fn call(&mut self, callee: usize, arguments: Vec<Expr>) -> Expr {
        let constants: Vec<_> = arguments.iter().map(|it| it.is_constant().then(|| it.clone())).collect();
        let known = self.cases[callee].iter().position(|(case, _)| *case == constants);
        let case = known.unwrap_or_else(|| {
            let stand_in = self.specialise(callee, &constants);
            self.cases[callee].push((constants, stand_in));
            self.cases[callee].len() - 1
        });
        let names = self.source.definitions[callee].parameters.iter().map(|(name, _)| name.clone());
        self.cases[callee][case].1.substituted(&names.zip(arguments).collect::<Vec<_>>())
    }

    /// The body itself if it is small, or else a call of a new definition that has only the parameters it needs.
    fn specialise(&mut self, callee: usize, constants: &[Option<Expr>]) -> Expr {
        let source = &self.source.definitions[callee];
        self.residue.consulted[callee] = true;
        let given = source.parameters.iter().zip(constants);
        let value = |((name, _), constant): (&(Name, _), &Option<Expr>)| {
            (name.clone(), constant.clone().unwrap_or_else(|| Expr::Var(name.clone())))
        };
        let body = self.term(&source.body, &mut given.map(value).collect());
        if body.size() <= INLINED && !matches!(body, Expr::Fold(..)) {
            return body;
        }
        let parameters: Vec<_> = source.parameters.iter().filter(|(name, _)| body.mentions(name)).cloned().collect();
        let arguments = parameters.iter().map(|(name, _)| Expr::Var(name.clone())).collect();
        let suffix = |name: String, constant: &Expr| format!("{name}_{}", constant.as_word());
        let name = constants.iter().flatten().fold(source.name.to_string(), suffix).into();
        let (kind, gloss, line) = (source.kind, source.gloss.clone(), source.line);
        let definitions = &mut self.residue.theory.definitions;
        definitions.push(Arc::new(Definition { name, parameters, kind, body, gloss, line }));
        Expr::Apply(Op::Call(definitions.len() - 1), arguments)
    }
}

impl Expr {
    /// Leaves out of a sum the terms that do not mention `var`.
    pub(super) fn keep_terms_of(&mut self, var: &str) {
        let varying = self.terms().into_iter().filter(|term| term.mentions(var)).map(|term| term.clone());
        *self = varying.reduce(|sum, term| Expr::binary(Op::Add, sum, term)).unwrap_or(Expr::number(0.0));
    }

    /// A constant item, or the bits of a constant set.
    pub(crate) fn as_word(&self) -> u64 {
        match self {
            Self::Number(number) => number.real() as u64,
            Self::Set(set) => set.0,
            _ => unreachable!("it is a constant"),
        }
    }
}

/// An operator on two numbers.
pub(crate) fn arithmetic(op: Op, a: Magnitude, b: Magnitude) -> Option<Magnitude> {
    Some(match op {
        Op::Add => a + b,
        Op::Subtract => a - b,
        Op::Multiply => a * b,
        Op::Divide => a.over(b),
        Op::Compare(test) => f64::from(test.holds(a.compare(b))).into(),
        _ => return None,
    })
}

fn folded(op: Op, mut parts: Vec<Expr>) -> Expr {
    if let [Expr::Number(a), Expr::Number(b)] = parts[..]
        && let Some(result) = arithmetic(op, a, b)
    {
        return Expr::Number(result);
    }
    let is_none = |part: &Expr| *part == Expr::Set(Items::NONE);
    let kept = match (op, &parts[..]) {
        (Op::Add, [a, _]) if a.is(0.0) => 1,
        (Op::Add | Op::Subtract, [_, b]) if b.is(0.0) => 0,
        (Op::Multiply, [a, b]) if a.is(1.0) || b.is(0.0) => 1,
        (Op::Multiply | Op::Divide, [_, b]) if b.is(1.0) => 0,
        (Op::Union, [a, _]) if is_none(a) => 1,
        (Op::Union | Op::Difference, [_, b]) if is_none(b) => 0,
        (Op::Intersection | Op::Difference, [a, _]) | (Op::Blur(_), [a]) if is_none(a) => 0,
        (Op::Intersection, [_, b]) if is_none(b) => 1,
        (Op::If, [_, a, b]) if a == b => 1,
        (Op::Member, [_, set]) if is_none(set) => return Expr::number(0.0),
        _ => return Expr::Apply(op, parts),
    };
    parts.swap_remove(kept)
}
