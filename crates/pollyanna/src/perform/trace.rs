//! A plain interpreter that chains back through the definitions, and records what each call came to and why.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::simplify::arithmetic;
use crate::{
    Assumption, Assumptions, Error, Items, Magnitude, Theory, View,
    language::{Expr, Fold, Kind, MOST_ARGUMENTS, Op, Scalar, blurred, typical},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value {
    Number(Magnitude),
    Item(usize),
    Set(Items),
}

/// One call.
pub(crate) struct Inference {
    pub definition: usize,
    pub arguments: Arguments,
    pub value: Value,
    /// The calls that it made outside any sum, product or draw.
    pub premises: SmallVec<[usize; 4]>,
}

type Arguments = SmallVec<[usize; MOST_ARGUMENTS]>;

/// The calls made so far on one view. Each comes after all that it rests on.
pub(crate) struct Trace<'a> {
    theory: &'a Theory,
    pub view: &'a View,
    pub inferences: Vec<Inference>,
    /// By the definition and a byte for each argument.
    known: HashMap<u64, usize>,
    /// The variables of the calls that are under way, the innermost last.
    scope: Vec<(&'a str, usize)>,
    /// The premises of those calls so far.
    premises: Vec<usize>,
    /// If only some assumptions are of interest, those that have had no say yet, each with its target.
    awaited: Option<Vec<(usize, &'a Assumption)>>,
}

impl Value {
    pub fn number(self) -> Magnitude {
        match self {
            Self::Number(number) => number,
            Self::Item(item) => (item as f64).into(),
            Self::Set(set) => (set.len() as f64).into(),
        }
    }

    fn word(self) -> u64 {
        match self {
            Self::Number(number) => number.real() as u64,
            Self::Item(item) => item as u64,
            Self::Set(set) => set.0,
        }
    }

    fn whole(number: u64) -> Self {
        Self::Number((number as f64).into())
    }
}

impl<'a> Trace<'a> {
    pub fn new(theory: &'a Theory, view: &'a View) -> Self {
        Self {
            theory,
            view,
            inferences: Vec::new(),
            known: HashMap::default(),
            scope: Vec::new(),
            premises: Vec::new(),
            awaited: None,
        }
    }

    /// The assumptions in force that have a say in some option's cost.
    pub fn touched(theory: &Theory, assumptions: &Assumptions, view: &View) -> Result<Vec<Assumption>, Error> {
        let assumed = theory.assuming(assumptions)?;
        let (reachable, mut trace) = (assumed.reachable(), Trace::new(&assumed, view));
        let target = |it: &Assumption| theory.find(&it.target).filter(|at| reachable.contains(at));
        trace.awaited = Some(theory.in_force(assumptions).filter_map(|it| Some((target(it)?, it))).collect());
        view.options().iter().for_each(|option| _ = trace.call(theory.cost, &[option]));
        Ok(theory.in_force(assumptions).filter(|it| trace.touches(it)).cloned().collect())
    }

    /// Whether an assumption has had a say in any call.
    pub fn touches(&self, assumption: &Assumption) -> bool {
        let target = self.theory.find(&assumption.target);
        let mut calls = self.inferences.iter().filter(|call| Some(call.definition) == target);
        calls.any(|call| assumption.covers(self.theory, call.definition, &call.arguments))
    }

    /// Where in `inferences` this call is.
    pub fn call(&mut self, definition: usize, arguments: &[usize]) -> usize {
        let key = arguments.iter().fold(0, |key, argument| (key << 8) | *argument as u64) | (definition as u64) << 32;
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let (callee, variables, premises) =
            (&self.theory.definitions[definition], self.scope.len(), self.premises.len());
        self.scope.extend(callee.parameters.iter().map(|(name, _)| &**name).zip(arguments.iter().copied()));
        if let Some(awaited) = &mut self.awaited {
            awaited.retain(|(target, it)| *target != definition || !it.covers(self.theory, definition, arguments));
        }
        // Once nothing is awaited no value matters, and zeros soon end the calls that are under way.
        let is_moot = self.awaited.as_ref().is_some_and(Vec::is_empty);
        let value = if is_moot { Value::whole(0) } else { self.value(&callee.body) };
        let value = if let Kind::Item(_) = callee.kind { Value::Item(value.word() as usize) } else { value };
        self.scope.truncate(variables);
        let premises = self.premises.drain(premises..).collect();
        self.inferences.push(Inference { definition, arguments: arguments.into(), value, premises });
        self.known.insert(key, self.inferences.len() - 1);
        self.inferences.len() - 1
    }

    fn value(&mut self, term: &'a Expr) -> Value {
        match term {
            Expr::Number(number) => Value::Number(*number),
            Expr::Set(set) => Value::Set(*set),
            Expr::Var(var) => Value::Item(self.scope.iter().rfind(|(name, _)| **name == **var).expect("it is bound").1),
            Expr::Apply(op @ (Op::If | Op::Multiply), parts) => {
                let mut part = |at: usize| self.value(&parts[at]);
                let (first, one) = (part(0).number(), Magnitude::from(1.0));
                match op {
                    Op::Multiply => Value::Number(if first.is_zero() { first } else { first * part(1).number() }),
                    _ if first.is_zero() => part(2),
                    _ if first == one => part(1),
                    // Only numbers can be mixed.
                    _ => match (part(1), part(2)) {
                        (Value::Number(a), Value::Number(b)) => Value::Number(first * a + (one - first) * b),
                        (then, _) => then,
                    },
                }
            }
            Expr::Apply(op, parts) => {
                let values: SmallVec<[Value; MOST_ARGUMENTS]> = parts.iter().map(|part| self.value(part)).collect();
                self.apply(*op, &values)
            }
            Expr::Fold(kind, var, parts) => {
                let set = Items(self.value(&parts[0]).word());
                let mut each = |item| {
                    let premises = self.premises.len();
                    self.scope.push((var, item));
                    let value = self.value(&parts[1]).number();
                    self.scope.pop();
                    self.premises.truncate(premises);
                    value
                };
                let zero = Magnitude::default();
                Value::Number(match kind {
                    Fold::Filter => return Value::Set(set.filter(|item| !each(item).is_zero())),
                    Fold::Sum => set.iter().fold(zero, |sum, item| sum + each(item)),
                    Fold::Product => set.iter().fold(1.0.into(), |all: Magnitude, item| all * each(item)),
                    Fold::Max => set.iter().fold(zero, |most, item| most.larger(each(item))),
                    Fold::Min => set.iter().map(each).reduce(Scalar::smaller).unwrap_or(zero),
                    Fold::Norm(degree) => set.iter().fold(zero, |sum, it| sum + each(it).power(*degree)).root(*degree),
                    // An operational theory keeps a draw only where its value cannot matter.
                    Fold::Mean | Fold::Draw => {
                        set.iter().fold(zero, |sum, item| sum + each(item)).over((set.len() as f64).into())
                    }
                })
            }
        }
    }

    fn apply(&mut self, op: Op, values: &[Value]) -> Value {
        let [a, b, c] = [0, 1, 2].map(|at| values.get(at).map_or(0, |value| value.word()));
        let vocabulary = &self.theory.vocabulary;
        match op {
            Op::Call(callee) => {
                let inference =
                    self.call(callee, &values.iter().map(|value| value.word() as usize).collect::<Arguments>());
                self.premises.push(inference);
                self.inferences[inference].value
            }
            Op::Fact(fact) => {
                let word = match vocabulary.fixed(fact) {
                    Some(values) => values.get(a as usize).copied().unwrap_or(0),
                    None => self.view.read(vocabulary.place(fact), [a, b, c]),
                };
                match self.theory.definitions[fact].kind {
                    Kind::Set(_) => Value::Set(Items(word)),
                    _ if vocabulary.is_real(fact) => Value::Number(f64::from_bits(word).into()),
                    _ => Value::whole(word),
                }
            }
            Op::Member => Value::whole(Items(b).has(a as usize).into()),
            Op::Singleton => Value::Set(Items::only(a as usize)),
            Op::Union => Value::Set(Items(a) | Items(b)),
            Op::Intersection => Value::Set(Items(a) & Items(b)),
            Op::Difference => Value::Set(Items(a) - Items(b)),
            Op::Blur(by) => Value::Set(blurred(Items(a), &vocabulary.classes(by))),
            Op::Typical(by) => Value::Item(typical(a, &vocabulary.classes(by)) as usize),
            _ => Value::Number(arithmetic(op, values[0].number(), values[1].number()).expect("it is arithmetic")),
        }
    }
}

#[cfg(test)]
mod tests {
    use palo_files::Source;
    use rand::{SeedableRng, seq::IndexedRandom};

    use super::*;
    use crate::{
        Access, Assumptions, Domain, Grain, Primitive, Program, Sort, Vocabulary, hearts::Hearts, jobshop::JobShop,
        teach,
    };

    fn compiled_code_agrees<D: Domain>(domain: &D) {
        let (theory, mut rng) = (domain.theory(), rand_pcg::Pcg64::seed_from_u64(1));
        let candidates = theory.candidates(Grain::Fine);
        for (round, lesson) in teach(domain, &D::teacher("random").unwrap(), 0).take(400).enumerate() {
            let assumptions = Assumptions::from(candidates.sample(&mut rng, round % 8).cloned().collect::<Vec<_>>());
            let (assumed, view) = (theory.assuming(&assumptions).unwrap(), domain.view(&lesson.position));
            let mut trace = Trace::new(&assumed, &view);
            for (option, cost) in Program::of_term(&assumed, &theory.goal()).unwrap().costs(&view) {
                let at = trace.call(theory.cost, &[option]);
                let expected = trace.inferences[at].value.number();
                let is_close = |(a, b): (f64, f64)| (a - b).abs() <= 1e-8 * (1.0 + b.abs());
                assert!(cost.0.into_iter().zip(expected.0).all(is_close), "{assumptions}: {cost} is not {expected}");
            }
        }
    }

    #[test]
    fn a_fact_may_be_fractional_or_negative() {
        let primitives = vec![
            Primitive::new("days: {day}", "", Access::Visible),
            Primitive { is_real: true, ..Primitive::new("heat(d: day): number", "", Access::Visible) },
        ];
        let vocabulary = Vocabulary { sorts: vec![Sort::numbered("day", 3)], primitives };
        let text = "cost(c: day) = [heat(c) < -1] + -heat(c) * min d in days: heat(d)";
        let theory = Theory::read(Source::from_bytes("theory", text), vocabulary).unwrap();
        let view = View::new(Items(0b111)).fact(0b111).table([3], |[day]| [0.5_f64, -2.0, -0.25][day].to_bits());
        let (costs, mut trace) = (Program::in_hindsight(&theory).costs(&view), Trace::new(&theory, &view));
        for ((day, cost), expected) in costs.into_iter().zip([1.0, -3.0, -0.5]) {
            let at = trace.call(theory.cost, &[day]);
            assert_eq!([cost, trace.inferences[at].value.number()], [expected.into(); 2]);
        }
    }

    #[test]
    fn simplifying_and_compiling_change_no_value() {
        compiled_code_agrees(&Hearts::default());
        compiled_code_agrees(&JobShop::default());
    }
}
