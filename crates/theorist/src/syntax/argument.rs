//! Terms as the arguments of atoms: variables, constants, compound terms and arithmetic.

use palo_logic::{Functor, Symbol, Term};
use rust_decimal::Decimal;

use super::{
    AllShapes, Builtin, Misuse, NO_CONSTANT, Operation, Shape, Shapes, VERBATIM, Vocabulary,
    atom::{self, Atom, is_constant},
};
use crate::{MOST_DEPTH, MOST_VARIABLES};

/// What reading one statement or query has added to it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    /// How many variables it has, with one for each definition.
    pub variables: usize,
    /// Built-in atoms, inner terms first. Each gives the variable that is its first argument a value.
    pub definitions: Vec<Atom>,
    /// How deeply its function symbols nest.
    pub depth: u32,
    /// If it is a query, the shapes that the theory lacks.
    pub shapes: Option<Shapes>,
}

impl Scope {
    pub fn new(variables: usize) -> Self {
        Self { variables, ..Self::default() }
    }
}

impl Vocabulary {
    /// The constant or the variable that stands for a term.
    #[inline]
    pub(super) fn argument<'t>(&mut self, term: &'t Term) -> Result<u32, Misuse<'t>> {
        match term {
            Term::Atom(name) => Ok(self.named_constant(*name)),
            _ => self.nested(term, 0),
        }
    }

    /// The same for a term that stands within `depth` function symbols.
    fn nested<'t>(&mut self, term: &'t Term, depth: u32) -> Result<u32, Misuse<'t>> {
        match term {
            Term::Var(var) => variable(var.index(), term),
            Term::Atom(name) => Ok(self.named_constant(*name)),
            Term::List(_) => Err(Misuse::of(term, "there are no lists; write a term such as cons(a, nil)")),
            Term::Compound(name, arguments) => match Operation::named(self.symbols.name(*name), arguments.len()) {
                Some(operation) => self.calculation(term, operation),
                None => self.compound(term, Functor { name: *name, arity: arguments.len() as u32 }, depth + 1),
            },
            Term::Int(_) | Term::Float(_) | Term::Text(_) => Ok(match self.value(term) {
                Some(value) => self.shaped_constant(Shape::Number(value)),
                None => {
                    let spelling = self.symbols.intern(&format!("{VERBATIM}{}", term.show(&self.symbols)));
                    self.named_constant(spelling)
                }
            }),
        }
    }

    /// Whether a term is written as a constant would be printed.
    pub fn is_constant_term(&self, term: &Term) -> bool {
        match term {
            Term::Var(_) | Term::List(_) => false,
            Term::Compound(name, parts) => {
                Operation::named(self.symbols.name(*name), parts.len()).is_none()
                    && parts.iter().all(|part| self.is_constant_term(part))
            }
            _ => true,
        }
    }

    /// The value of a number that fits in 28 digits.
    pub(super) fn value(&self, term: &Term) -> Option<Decimal> {
        match term {
            Term::Int(value) => Some((*value).into()),
            Term::Float(_) => {
                let digits = term.show(&self.symbols).to_string();
                Decimal::from_str_exact(&digits).or_else(|_| Decimal::from_scientific(&digits)).ok()
            }
            _ => None,
        }
    }

    /// The same for a term that must be a number.
    pub(super) fn operand<'t>(&mut self, term: &'t Term) -> Result<u32, Misuse<'t>> {
        let operand = self.nested(term, 0)?;
        let is_compound = |atom: &Atom| atom[1] == operand && matches!(self.builtin(atom[0]), Some(Builtin::Build(_)));
        let may_be_number = match is_constant(operand) {
            true => self.all_shapes().number(operand).is_some(),
            false => !self.scope.definitions.iter().any(is_compound),
        };
        may_be_number.then_some(operand).ok_or_else(|| Misuse::of(term, "expected a number of up to 28 digits"))
    }

    fn calculation<'t>(&mut self, term: &'t Term, operation: Operation) -> Result<u32, Misuse<'t>> {
        let operands: Atom = term.args().iter().map(|part| self.operand(part)).collect::<Result<_, _>>()?;
        match operands.iter().map(|&operand| self.all_shapes().number(operand)).collect::<Option<Vec<_>>>() {
            Some(values) => {
                let result = operation.apply(&values).map_err(|cause| Misuse::of(term, cause))?;
                Ok(self.shaped_constant(Shape::Number(result)))
            }
            None => self.definition(term, Builtin::Compute(operation), &operands),
        }
    }

    fn compound<'t>(&mut self, term: &'t Term, function: Functor, depth: u32) -> Result<u32, Misuse<'t>> {
        if self.split(term).0.is_some_and(|word| !word.begins_statements()) {
            return Err(Misuse::of(term, "expected a term such as mother(X), but this is a formula"));
        }
        if depth > MOST_DEPTH {
            return Err(Misuse::of(term, format_args!("function symbols nest deeper than the limit of {MOST_DEPTH}")));
        }
        self.scope.depth = self.scope.depth.max(depth);
        let mut parts: Atom = term.args().iter().map(|part| self.nested(part, depth)).collect::<Result<_, _>>()?;
        if atom::variables_of(&parts) != 0 {
            return self.definition(term, Builtin::Build(function), &parts);
        }
        parts.insert(0, self.builtin_predicate(Builtin::Build(function)));
        Ok(self.shaped_constant(Shape::Compound(parts)))
    }

    /// The variable that is defined as `builtin` of these operands.
    fn definition<'t>(&mut self, term: &'t Term, builtin: Builtin, operands: &[u32]) -> Result<u32, Misuse<'t>> {
        let (predicate, scope) = (self.builtin_predicate(builtin), &mut self.scope);
        if let Some(same) = scope.definitions.iter().find(|atom| atom[0] == predicate && atom[2..] == *operands) {
            return Ok(same[1]);
        }
        let result = variable(scope.variables, term)?;
        scope.variables += 1;
        scope.definitions.push([predicate, result].iter().chain(operands).copied().collect());
        Ok(result)
    }

    fn all_shapes(&self) -> AllShapes<'_> {
        AllShapes([&self.shapes, self.scope.shapes.as_ref().unwrap_or(&self.shapes)])
    }

    fn shaped_constant(&mut self, shape: Shape) -> u32 {
        self.all_shapes().find(&shape).unwrap_or_else(|| {
            let (constant, depth) = (self.constants(), self.all_shapes().depth(&shape));
            self.constants.push(self.anyone);
            self.scope.shapes.as_mut().unwrap_or(&mut self.shapes).insert(constant, shape, depth);
            constant
        })
    }

    #[inline]
    fn named_constant(&mut self, constant: Symbol) -> u32 {
        if self.constant_numbers.len() <= constant.index() {
            self.constant_numbers.resize(constant.index() + 1, NO_CONSTANT);
        }
        let number = &mut self.constant_numbers[constant.index()];
        if *number == NO_CONSTANT {
            *number = self.constants.len() as u32;
            self.constants.push(constant);
        }
        *number
    }
}

fn variable(number: usize, term: &Term) -> Result<u32, Misuse<'_>> {
    let cause =
        format_args!("there are more variables and terms with variables here than the limit of {MOST_VARIABLES}");
    if number < MOST_VARIABLES { Ok(atom::variable(number as u32)) } else { Err(Misuse::of(term, cause)) }
}
