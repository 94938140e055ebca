//! A space as the first release understood it, which only that release's journals need.

use std::fmt;

use super::{Space, expression::Expression, parameter::Parameter};

impl Space {
    /// The space in which a version 1 journal's runs were planned.
    pub(crate) fn as_released(&self) -> Self {
        let all = |expressions: &[Expression]| expressions.iter().map(released).collect();
        let parameter = |parameter: &Parameter| Parameter {
            limits: all(&parameter.limits),
            conditions: all(&parameter.conditions),
            is_irace_s: false,
            ..parameter.clone()
        };
        let (parameters, forbidden) = (self.parameters.iter().map(parameter).collect(), all(&self.forbidden));
        let mut space = Self { parameters, forbidden, ..self.clone() };
        space.default = space.first_allowed().unwrap_or(space.default);
        space.guessed = space.guessed_in_default();
        space
    }

    /// The text that the header of a version 1 journal hashed.
    pub(crate) fn released_form(&self) -> String {
        let Self { parameters, order, forbidden, default, guessed } = self.as_released();
        let parameters: Vec<_> = parameters.iter().map(|it| fmt::from_fn(move |f| write_parameter(it, f))).collect();
        format!(
            "Space {{ parameters: {parameters:?}, order: {order:?}, forbidden: {forbidden:?}, default: {default:?}, \
             guessed: {guessed:?} }}"
        )
    }
}

fn write_parameter(parameter: &Parameter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let Parameter { name, switch, kind, choices, limits, is_log, most_decimals, conditions, default, .. } = parameter;
    write!(
        f,
        "Parameter {{ name: {name:?}, switch: {switch:?}, kind: {kind:?}, choices: {choices:?}, limits: {limits:?}, \
         is_log: {is_log}, most_decimals: {most_decimals:?}, conditions: {conditions:?}, default: {default:?} }}"
    )
}

fn released(expression: &Expression) -> Expression {
    use super::expression::{Expression::*, Operator};
    let boxed = |inner| Box::new(released(inner));
    match expression {
        Text { written, .. } => Constant(written.clone()),
        Differs(left, right) => Binary(Operator::Unequal, boxed(left), boxed(right)),
        Among(item, list) => Among(boxed(item), list.iter().map(released).collect()),
        Unary(function, inner) => Unary(*function, boxed(inner)),
        Binary(operator, left, right) => Binary(*operator, boxed(left), boxed(right)),
        Constant(_) | Parameter(_) | Rank(_) => expression.clone(),
    }
}
