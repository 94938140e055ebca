//! Compiling the terms whose values are numbers.

use super::{
    compile::{Compiler, Scope, slot_of},
    runtime::{Code, Remembered, Runtime},
};
use crate::{
    Items, Magnitude,
    language::{Comparison, Expr, Fold, Name, Op, Scalar},
};

impl Compiler<'_> {
    /// Whether a number is other than zero.
    pub fn condition(&mut self, term: &Expr, scope: Scope) -> Code<bool> {
        if self.is_wide(term) {
            let value = self.number::<Magnitude>(term, scope);
            Box::new(move |m| !value(m).is_zero())
        } else {
            let value = self.number::<f64>(term, scope);
            Box::new(move |m| value(m) != 0.0)
        }
    }

    pub fn number<N: Scalar + Remembered>(&mut self, term: &Expr, scope: Scope) -> Code<N> {
        match term {
            Expr::Number(number) => {
                let number = N::narrowed(*number);
                Box::new(move |_| number)
            }
            _ if self.is_word(term) => {
                let word = self.word(term, scope);
                Box::new(move |m| N::from(word.get(m) as i64 as f64))
            }
            Expr::Apply(Op::Fact(_), _) => {
                let bits = self.word(term, scope);
                Box::new(move |m| N::from(f64::from_bits(bits.get(m))))
            }
            // Only what needs infinitesimals pays for them.
            _ if size_of::<N>() > size_of::<f64>() && !self.is_worked_wide(term) => {
                let real = self.number::<f64>(term, scope);
                Box::new(move |m| N::from(real(m)))
            }
            Expr::Apply(op, parts) => self.operation(*op, parts, scope),
            Expr::Fold(kind, var, parts) => self.fold(*kind, var, parts, scope),
            Expr::Var(_) | Expr::Set(_) => unreachable!("its kind was checked"),
        }
    }

    fn operation<N: Scalar + Remembered>(&mut self, op: Op, parts: &[Expr], scope: Scope) -> Code<N> {
        let truth = |holds: bool| N::from(f64::from(holds));
        match (op, parts) {
            (Op::Call(callee), _) => return self.call(callee, parts, scope, Self::number),
            (Op::Member, [item, set]) => {
                let (item, set) = (self.word(item, scope), self.word(set, scope));
                return Box::new(move |m| truth(Items(set.get(m)).has(item.get(m) as usize)));
            }
            (Op::Compare(test), [a, b]) if self.is_word(a) && self.is_word(b) => {
                let (a, b) = (self.word(a, scope), self.word(b, scope));
                return Box::new(move |m| truth(test.holds(a.get(m).cmp(&b.get(m)))));
            }
            // A fitted player has dozens of amounts that hold for one value of an argument, so these two need no calls.
            (Op::If, [test, Expr::Number(then), otherwise]) if let Some((slot, value)) = case(test, scope) => {
                let (then, otherwise) = (N::narrowed(*then), self.number::<N>(otherwise, scope));
                return Box::new(move |m| if m.slots[slot] == value { then } else { otherwise(m) });
            }
            (Op::Multiply, [Expr::Apply(Op::If, choice), other])
                if let [test, Expr::Number(weight), one] = &choice[..]
                    && one.is(1.0)
                    && !weight.is_zero()
                    && let Some((slot, value)) = case(test, scope) =>
            {
                let (weight, other) = (N::narrowed(*weight), self.number::<N>(other, scope));
                return Box::new(move |m| if m.slots[slot] == value { weight * other(m) } else { other(m) });
            }
            (Op::Subtract | Op::Multiply, [Expr::Number(constant), other]) => {
                let (constant, other) = (N::narrowed(*constant), self.number::<N>(other, scope));
                return match op {
                    Op::Subtract => Box::new(move |m| constant - other(m)),
                    _ => Box::new(move |m| constant * other(m)),
                };
            }
            _ => (),
        }
        let (a, b) = (self.number::<N>(&parts[0], scope), self.number::<N>(&parts[1], scope));
        match op {
            Op::Add => Box::new(move |m| a(m) + b(m)),
            Op::Subtract => Box::new(move |m| a(m) - b(m)),
            Op::Multiply => Box::new(move |m| {
                let first = a(m);
                if first.is_zero() { first } else { first * b(m) }
            }),
            Op::Divide => Box::new(move |m| a(m).over(b(m))),
            Op::Compare(test) => Box::new(move |m| truth(test.holds(a(m).widened().compare(b(m).widened())))),
            Op::If => {
                let (otherwise, one) = (self.number::<N>(&parts[2], scope), N::from(1.0));
                Box::new(move |m| match a(m) {
                    chance if chance.is_zero() => otherwise(m),
                    chance if chance == one => b(m),
                    chance => chance * b(m) + (one - chance) * otherwise(m),
                })
            }
            _ => unreachable!("its kind was checked"),
        }
    }

    fn fold<N: Scalar + Remembered>(&mut self, kind: Fold, var: &Name, parts: &[Expr], scope: Scope) -> Code<N> {
        let (set, term) = (self.word(&parts[0], scope), &parts[1]);
        let size = |set: u64| N::from(f64::from(set.count_ones()));
        if matches!(kind, Fold::Sum | Fold::Mean | Fold::Product) {
            if !term.mentions(var) {
                let each = self.number::<N>(term, scope);
                return Box::new(move |m| match (set.get(m), kind) {
                    (0, _) => N::from(f64::from(kind == Fold::Product)),
                    (set, Fold::Product) => each(m).power(set.count_ones()),
                    (set, Fold::Sum) => each(m) * size(set),
                    _ => each(m),
                });
            }
            if let Some(passing) = self.passing(var, term, scope) {
                return Box::new(move |m| match (set.get(m), passing.get(m), kind) {
                    (set, passing, Fold::Product) => N::from(f64::from(set & !passing == 0)),
                    (set, passing, Fold::Sum) => size(set & passing),
                    (set, passing, _) => size(set & passing).over(size(set)),
                });
            }
            if let Some(levels) = self.levels(var, term).filter(|_| kind != Fold::Product) {
                return Box::new(move |m| {
                    let set = set.get(m);
                    let sum = levels.iter().map(|(value, items)| value * f64::from((set & items).count_ones())).sum();
                    if kind == Fold::Sum { N::from(sum) } else { N::from(sum).over(size(set)) }
                });
            }
        }
        let (inner, slot) = self.bind(var, scope);
        let (body, steps) = (self.number::<N>(term, &inner), term.size());
        let each = move |m: &mut Runtime, item: usize| {
            (m.slots[slot], m.steps) = (item as u64, m.steps + steps);
            body(m)
        };
        let (zero, one) = (N::from(0.0), N::from(1.0));
        match kind {
            Fold::Sum => Box::new(move |m| Items(set.get(m)).iter().fold(zero, |sum, it| sum + each(m, it))),
            Fold::Product => Box::new(move |m| Items(set.get(m)).iter().fold(one, |all, it| all * each(m, it))),
            Fold::Max => Box::new(move |m| Items(set.get(m)).iter().fold(zero, |most, it| most.larger(each(m, it)))),
            Fold::Min => {
                Box::new(move |m| Items(set.get(m)).iter().map(|it| each(m, it)).reduce(N::smaller).unwrap_or(zero))
            }
            Fold::Mean => Box::new(move |m| {
                let set = set.get(m);
                Items(set).iter().fold(zero, |sum, it| sum + each(m, it)).over(size(set))
            }),
            Fold::Norm(degree) => Box::new(move |m| {
                Items(set.get(m)).iter().fold(zero, |sum, it| sum + each(m, it).power(degree)).root(degree)
            }),
            // A hidden fact outside its set makes the whole theory false, and must not pass for a value.
            Fold::Draw => {
                let hidden = self.word(&parts[2], scope);
                Box::new(move |m| match hidden.get(m) as usize {
                    item if Items(set.get(m)).has(item) => each(m, item),
                    _ => N::from(f64::NAN),
                })
            }
            Fold::Filter => unreachable!("its kind was checked"),
        }
    }

    /// If `term` is a fixed fact of `var`: each value but zero, with the items that have it.
    fn levels(&self, var: &Name, term: &Expr) -> Option<Vec<(f64, u64)>> {
        let Expr::Apply(Op::Fact(fact), of) = term else { return None };
        let values = self.theory.vocabulary.fixed(*fact).filter(|_| *of == [Expr::Var(var.clone())])?;
        let level = |class: Items| Some((values[class.first()?] as f64, class.0)).filter(|(value, _)| *value > 0.0);
        Some(self.theory.vocabulary.classes(*fact).into_iter().filter_map(level).collect())
    }
}

/// If `test` is that a variable has one value: its slot, and that value.
fn case(test: &Expr, scope: Scope) -> Option<(usize, u64)> {
    let Expr::Apply(Op::Compare(Comparison::EQUAL), sides) = test else { return None };
    let [Expr::Var(var), value @ Expr::Number(_)] = &sides[..] else { return None };
    value.is(value.as_word() as f64).then(|| (slot_of(var, scope), value.as_word()))
}
