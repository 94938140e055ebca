//! The parameters that an expression may name, and what a constant means beside each of them.

use std::collections::HashMap;

use super::{
    expression::{Atom, Expression, Operator},
    parameter::{Kind, Parameter},
};

pub(super) struct Names<'a> {
    pub parameters: &'a [Parameter],
    pub places: &'a HashMap<String, usize>,
}

/// Which choice a number without quotes stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spelling {
    /// R turns it into text first, so `3.10` is the choice `3.1`.
    AsRWrites,
    /// The choice that is spelt the same, or else one with the same value.
    AsTyped,
}

impl Names<'_> {
    pub fn find(&self, name: &str) -> Result<usize, String> {
        self.places.get(name).copied().ok_or_else(|| format!("there is no parameter called {name:?}"))
    }

    /// A value that a parameter is compared with. It must be one of its choices, or any number if it is a number.
    pub fn value_of(&self, place: usize, value: &str) -> Result<Expression, String> {
        let parameter = &self.parameters[place];
        let is_bound = parameter.is_number() && value.parse::<f64>().is_ok();
        if is_bound { Ok(0.0) } else { parameter.parse(value) }?;
        Ok(Expression::Constant(Atom::new(value)))
    }

    /// Joins two expressions. An ordinal parameter is compared with one of its values by their order.
    pub fn binary(&self, operator: Operator, left: Expression, right: Expression, spelling: Spelling) -> Expression {
        let (left, right) = match operator {
            Operator::Equal | Operator::Unequal => {
                (self.beside(&right, left.clone(), spelling), self.beside(&left, right, spelling))
            }
            Operator::Less | Operator::AtMost | Operator::Greater | Operator::AtLeast => {
                let reversed = || self.ranks(&right, &left).map(|(parameter, constant)| (constant, parameter));
                self.ranks(&left, &right).or_else(reversed).unwrap_or((left, right))
            }
            _ => (left, right),
        };
        Expression::Binary(operator, left.into(), right.into())
    }

    /// The same as a condition of ConfigSpace's means it.
    pub fn condition(&self, operator: Operator, place: usize, other: Expression) -> Expression {
        match self.binary(operator, Expression::Parameter(place), other, Spelling::AsTyped) {
            Expression::Binary(Operator::Unequal, left, right) => Expression::Differs(left, right),
            other => other,
        }
    }

    pub fn among(&self, item: Expression, list: Vec<Expression>, spelling: Spelling) -> Expression {
        let list = list.into_iter().map(|other| self.beside(&item, other, spelling)).collect();
        Expression::Among(item.into(), list)
    }

    /// A constant that is set beside a parameter with choices becomes the text of the one that it means.
    fn beside(&self, parameter: &Expression, constant: Expression, spelling: Spelling) -> Expression {
        let (&Expression::Parameter(place), Expression::Constant(atom)) = (parameter, &constant) else {
            return constant;
        };
        let parameter = &self.parameters[place];
        let means = match spelling {
            _ if parameter.is_number() => return constant,
            Spelling::AsRWrites if atom.text.parse::<f64>().is_ok() => as_r_writes(atom.number),
            Spelling::AsRWrites => atom.text.clone(),
            Spelling::AsTyped => {
                parameter.parse(&atom.text).map_or(&atom.text, |raw| &parameter.choices[raw as usize].text).clone()
            }
        };
        Expression::Text { means, written: atom.clone() }
    }

    fn ranks(&self, parameter: &Expression, constant: &Expression) -> Option<(Expression, Expression)> {
        let (&Expression::Parameter(place), Expression::Constant(atom) | Expression::Text { written: atom, .. }) =
            (parameter, constant)
        else {
            return None;
        };
        let parameter = Some(&self.parameters[place]).filter(|parameter| parameter.kind == Kind::Ordinal)?;
        let rank = parameter.parse(&atom.text).ok()?;
        Some((Expression::Rank(place), Expression::Constant(Atom::new(&rank.to_string()))))
    }
}

/// R's `as.character`: fifteen figures, with an exponent of two digits if that is shorter.
fn as_r_writes(number: f64) -> String {
    let number: f64 = format!("{number:.14e}").parse().unwrap_or(number);
    let (plain, short) = (number.to_string(), format!("{number:e}"));
    let Some((figures, power)) = short.split_once('e') else { return plain };
    let short = format!("{figures}e{:+03}", power.parse::<i32>().unwrap_or(0));
    if short.len() < plain.len() { short } else { plain }
}
