//! The constants that are more than a name: numbers, and compound terms without variables.

use std::collections::HashMap;

use foldhash::fast::FixedState;
use rust_decimal::Decimal;

use super::atom::Atom;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    /// Equal values are one constant, so 2.50 is 2.5.
    Number(Decimal),
    /// The predicate that builds it, and then its arguments.
    Compound(Atom),
}

/// Each shape has one constant.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shapes {
    constants: HashMap<Shape, u32, FixedState>,
    /// By constant: its shape, and how deeply function symbols nest in it.
    shapes: HashMap<u32, (Shape, u32), FixedState>,
}

/// The shapes of a theory, and those that a query adds.
#[derive(Clone, Copy)]
pub(crate) struct AllShapes<'s>(pub [&'s Shapes; 2]);

impl Shapes {
    pub fn len(&self) -> u32 {
        self.shapes.len() as u32
    }

    pub fn insert(&mut self, constant: u32, shape: Shape, depth: u32) {
        self.constants.insert(shape.clone(), constant);
        self.shapes.insert(constant, (shape, depth));
    }
}

impl<'s> AllShapes<'s> {
    pub fn find(self, shape: &Shape) -> Option<u32> {
        self.0.iter().find_map(|layer| layer.constants.get(shape)).copied()
    }

    pub fn of(self, constant: u32) -> Option<&'s Shape> {
        self.entry(constant).map(|(shape, _)| shape)
    }

    pub fn number(self, constant: u32) -> Option<Decimal> {
        if let Shape::Number(value) = self.of(constant)? { Some(*value) } else { None }
    }

    /// How deeply function symbols nest in a term of this shape.
    pub fn depth(self, shape: &Shape) -> u32 {
        let Shape::Compound(parts) = shape else { return 0 };
        1 + parts[1..].iter().filter_map(|&part| self.entry(part)).map(|&(_, depth)| depth).max().unwrap_or(0)
    }

    fn entry(self, constant: u32) -> Option<&'s (Shape, u32)> {
        self.0.iter().find_map(|layer| layer.shapes.get(&constant))
    }
}
