//! Applying assumptions to a theory.

use std::sync::Arc;

use super::{Amount, Assumption, Assumptions, Schema};
use crate::{
    Error, Items, Theory,
    language::{Comparison, Definition, Expr, Fold, Kind, Name, Op},
};

/// Each can deepen a term, so this bounds every recursion over one.
pub(crate) const MOST_ASSUMPTIONS: usize = 200;
/// One that holds for a single case can double a definition.
const MOST_TERMS: u64 = 10_000;

impl Theory {
    /// The theory with its root assumptions applied, and then `assumptions`.
    pub fn assuming(&self, assumptions: &Assumptions) -> Result<Self, Error> {
        let mut theory = self.clone();
        for (made, assumption) in self.root().iter().chain(assumptions.iter()).enumerate() {
            let refused = |cause: String| Err(Error::Assumption { assumption: assumption.to_string(), cause });
            if made == MOST_ASSUMPTIONS {
                return refused(format!("there may be {MOST_ASSUMPTIONS} assumptions, the root's included"));
            }
            self.check(assumption)?;
            let at = self.find(&assumption.target).expect("it was checked");
            let definition = Arc::make_mut(&mut theory.definitions[at]);
            definition.body = self.rewritten_in_scope(definition, assumption);
            if definition.body.size() > MOST_TERMS {
                return refused(format!("{} would have more than {MOST_TERMS} terms", definition.name));
            }
        }
        Ok(theory)
    }

    /// `assumptions`, and then those of the root that they do not override.
    pub(crate) fn in_force<'a>(&'a self, assumptions: &'a Assumptions) -> impl Iterator<Item = &'a Assumption> {
        assumptions.iter().chain(self.root().iter().filter(|it| !assumptions.overrides(it)))
    }

    fn rewritten_in_scope(&self, definition: &Definition, Assumption { scope, schema, .. }: &Assumption) -> Expr {
        let Some((parameter, value)) = scope else { return self.rewritten(definition, schema) };
        let (parameter, value) = (Expr::Var(parameter.as_str().into()), Expr::number(*value as f64));
        let applies = Expr::binary(Op::Compare(Comparison::EQUAL), parameter, value);
        let either = |within: Expr, without: Expr| Expr::Apply(Op::If, vec![applies, within, without]);
        match schema {
            Schema::Weigh(weight) => {
                let weight = either(Expr::Number(weight.magnitude()), Expr::number(1.0));
                Expr::binary(Op::Multiply, weight, definition.body.clone())
            }
            _ => either(self.rewritten(definition, schema), definition.body.clone()),
        }
    }

    /// Refuses an assumption that does not fit this theory.
    pub fn check(&self, assumption: &Assumption) -> Result<(), Error> {
        self.misfit(assumption).map_err(|cause| Error::Assumption { assumption: assumption.to_string(), cause })
    }

    fn misfit(&self, Assumption { target, scope, schema }: &Assumption) -> Result<(), String> {
        let definition = &self.definitions[self.find(target).ok_or_else(|| format!("the theory has no {target}"))?];
        let (kind, body) = (definition.kind, &definition.body);
        let need = |holds: bool, what: &str| if holds { Ok(()) } else { Err(format!("{target} {what}")) };
        let number = || need(kind == Kind::Number, "is not a number");
        let sort_of = |name: &str| parameter_sort(definition, name).ok_or_else(|| format!("{target} has no {name}"));
        let item = |sort: usize, value: usize| {
            let sort = &self.vocabulary.sorts[sort];
            if value < 64 && sort.all.has(value) { Ok(()) } else { Err(format!("{value} is not a {}", sort.name)) }
        };
        let classifies = |by: &str, sort: usize| {
            let fits = self.classifiers(sort).any(|at| *self.definitions[at].name == *by);
            if fits {
                Ok(())
            } else {
                Err(format!("{by} is not a fixed fact of a {}", self.vocabulary.sorts[sort].name))
            }
        };
        if let Some((parameter, value)) = scope {
            item(sort_of(parameter)?, *value)?;
        }
        match (schema, kind) {
            (Schema::WeighTerm(term, _), _) => {
                number().and_then(|()| need((1..=body.clone().terms().len()).contains(term), "has no such term"))
            }
            (Schema::Uniform, _) => need(body.has_fold(Fold::Draw), "has no draw"),
            (Schema::Linearise, _) => need(body.has_fold(Fold::Product), "has no prod"),
            (Schema::Soften(_), _) => need(body.has_fold(Fold::Max), "has no max"),
            (Schema::Count(by), Kind::Set(sort)) => classifies(by, sort),
            (Schema::Count(_) | Schema::Empty, _) => need(matches!(kind, Kind::Set(_)), "is not a set"),
            (Schema::Constant(Amount::Ratio(value, 1)), Kind::Item(sort)) => item(sort, *value as usize),
            (Schema::Constant(_) | Schema::Weigh(_), _) => number(),
            (Schema::Ignore(parameter, value), _) => item(sort_of(parameter)?, *value),
            (Schema::Pool(parameter), _) => sort_of(parameter).and_then(|_| number()),
            (Schema::Merge(parameter, by), _) => classifies(by, sort_of(parameter)?),
        }
    }

    /// The fixed primitives that divide a sort into classes.
    pub(crate) fn classifiers(&self, sort: usize) -> impl Iterator<Item = usize> {
        let classifies = move |&at: &usize| matches!(self.definitions[at].parameters[..], [(_, of)] if of == sort);
        (0..self.vocabulary.primitives.len()).filter(|&at| self.vocabulary.fixed(at).is_some()).filter(classifies)
    }

    fn rewritten(&self, definition: &Definition, schema: &Schema) -> Expr {
        let mut body = definition.body.clone();
        let weighed = |weight: Amount, term: Expr| Expr::binary(Op::Multiply, Expr::Number(weight.magnitude()), term);
        let one_less = |term: Expr| Expr::binary(Op::Subtract, Expr::number(1.0), term);
        let classifier = |name: &str| self.find(name).expect("it was checked");
        let replacing = |parameter: &str, value: Expr| {
            let others = definition.parameters.iter().map(|(name, _)| (name.clone(), Expr::Var(name.clone())));
            definition.body.substituted(&others.chain([(parameter.into(), value)]).collect::<Vec<_>>())
        };
        match schema {
            Schema::WeighTerm(number, weight) => {
                if let Some(term) = body.terms().into_iter().nth(number - 1) {
                    *term = weighed(*weight, term.clone());
                }
                body
            }
            Schema::Uniform => each_fold(body, Fold::Draw, |var, set, body| Expr::fold(Fold::Mean, var, set, body)),
            Schema::Linearise => each_fold(body, Fold::Product, |var, set, body| {
                one_less(Expr::fold(Fold::Sum, var, set, one_less(body)))
            }),
            Schema::Soften(degree) => {
                each_fold(body, Fold::Max, |var, set, body| Expr::fold(Fold::Norm(*degree), var, set, body))
            }
            Schema::Count(by) => Expr::Apply(Op::Blur(classifier(by)), vec![body]),
            Schema::Constant(value) => Expr::Number(value.magnitude()),
            Schema::Empty => Expr::Set(Items::NONE),
            Schema::Ignore(parameter, value) => replacing(parameter, Expr::number(*value as f64)),
            Schema::Pool(parameter) => {
                let all = self.vocabulary.sorts[parameter_sort(definition, parameter).expect("it was checked")].all;
                Expr::fold(Fold::Max, &parameter.as_str().into(), Expr::Set(all), body)
            }
            Schema::Merge(parameter, by) => replacing(
                parameter,
                Expr::Apply(Op::Typical(classifier(by)), vec![Expr::Var(parameter.as_str().into())]),
            ),
            Schema::Weigh(weight) => weighed(*weight, body),
        }
    }
}

fn parameter_sort(definition: &Definition, parameter: &str) -> Option<usize> {
    definition.parameters.iter().find(|(name, _)| **name == *parameter).map(|(_, sort)| *sort)
}

fn each_fold(mut body: Expr, kind: Fold, rewrite: impl Fn(&Name, Expr, Expr) -> Expr) -> Expr {
    body.transform(&mut |term| match term {
        Expr::Fold(found, var, parts) if *found == kind => *term = rewrite(var, parts[0].clone(), parts[1].clone()),
        _ => (),
    });
    body
}
