//! Checking that a theory makes sense: kinds agree, nothing is circular, and evaluation is bounded.

use super::{Definition, Expr, Fold, Kind, Name, Op, Vocabulary, lexer::Fault};

/// How deep terms may lie, counting through the definitions that they call.
const DEEPEST: usize = 250;
/// The most steps for one option if every set were full and nothing were remembered.
const MOST_STEPS: f64 = 1e10;

/// What is known of a term. `kind` is `None` for `{}`, which is a set of any sort.
#[derive(Clone, Copy)]
struct Shape {
    kind: Option<Kind>,
    steps: f64,
    depth: usize,
}

pub(super) struct Checker<'a> {
    definitions: &'a [Definition],
    vocabulary: &'a Vocabulary,
    shapes: Vec<Option<Shape>>,
    /// The definitions being checked, outermost first.
    open: Vec<usize>,
    depth: usize,
}

impl<'a> Checker<'a> {
    pub fn new(definitions: &'a [Definition], vocabulary: &'a Vocabulary) -> Self {
        let primitive = |(at, definition): (usize, &Definition)| {
            (at < vocabulary.primitives.len()).then_some(Shape { kind: Some(definition.kind), steps: 1.0, depth: 1 })
        };
        let shapes = definitions.iter().enumerate().map(primitive).collect();
        Self { definitions, vocabulary, shapes, open: Vec::new(), depth: 0 }
    }

    pub fn kind_of(&mut self, definition: usize) -> Result<Kind, Fault> {
        Ok(self.definition(definition)?.kind.expect("a definition has a kind"))
    }

    /// Checks a term about an option, outside any definition.
    pub fn number(&mut self, term: &Expr, option: Name) -> Result<(), Fault> {
        let shape = self.term(term, &[(option, 0)])?;
        self.require(term, shape, Kind::Number)
    }

    fn definition(&mut self, index: usize) -> Result<Shape, Fault> {
        if let Some(shape) = self.shapes[index] {
            return Ok(shape);
        }
        let definition = &self.definitions[index];
        if self.open.contains(&index) {
            return Err(self.fault(format_args!("{} is defined in terms of itself", definition.name)));
        }
        self.open.push(index);
        let shape = self.term(&definition.body, &definition.parameters)?;
        if shape.kind.is_none() {
            return Err(self.fault("cannot tell what {} is a set of; write S \\ S"));
        } else if shape.steps > MOST_STEPS {
            return Err(self.fault(format_args!("it could take more than {MOST_STEPS:e} steps; nest fewer sums")));
        }
        self.open.pop();
        self.shapes[index] = Some(shape);
        Ok(shape)
    }

    fn term(&mut self, term: &Expr, scope: &[(Name, usize)]) -> Result<Shape, Fault> {
        let leaf = |kind| Ok(Shape { kind, steps: 1.0, depth: 1 });
        self.depth += 1;
        let shape = match term {
            _ if self.depth > DEEPEST => Ok(Shape { kind: None, steps: 1.0, depth: self.depth }),
            Expr::Number(_) => leaf(Some(Kind::Number)),
            Expr::Set(_) => leaf(None),
            Expr::Var(var) => leaf(scope.iter().rfind(|(name, _)| name == var).map(|(_, sort)| Kind::Item(*sort))),
            Expr::Apply(op, parts) => self.application(*op, parts, scope),
            Expr::Fold(fold, var, parts) => self.fold(*fold, var, parts, scope),
        }?;
        self.depth -= 1;
        if shape.depth > DEEPEST {
            return Err(self.fault(format_args!("terms may lie {DEEPEST} deep, counting through definitions")));
        }
        Ok(shape)
    }

    fn application(&mut self, op: Op, parts: &[Expr], scope: &[(Name, usize)]) -> Result<Shape, Fault> {
        let mut shapes = parts.iter().map(|part| self.term(part, scope)).collect::<Result<Vec<_>, _>>()?;
        let not_a_number = |shapes: &[Shape]| shapes.iter().filter_map(|it| it.kind).find(|it| *it != Kind::Number);
        let (wanted, kind) = match op {
            Op::Call(callee) => {
                shapes.push(self.definition(callee)?);
                let sorts = self.definitions[callee].parameters.iter().map(|(_, sort)| Kind::Item(*sort));
                (sorts.collect(), self.kind_of(callee)?)
            }
            Op::If => {
                let kind = not_a_number(&shapes[1..]).unwrap_or(Kind::Number);
                (vec![Kind::Number, kind, kind], kind)
            }
            Op::Compare(_) => {
                let item = not_a_number(&shapes).filter(|kind| matches!(kind, Kind::Item(_)));
                (vec![item.unwrap_or(Kind::Number); 2], Kind::Number)
            }
            Op::Member => {
                let sort = self.sort(&shapes)?;
                (vec![Kind::Item(sort), Kind::Set(sort)], Kind::Number)
            }
            Op::Singleton => self.sort(&shapes).map(|sort| (vec![Kind::Item(sort)], Kind::Set(sort)))?,
            Op::Union | Op::Intersection | Op::Difference => {
                self.sort(&shapes).map(|sort| (vec![Kind::Set(sort); 2], Kind::Set(sort)))?
            }
            _ => (vec![Kind::Number; 2], Kind::Number),
        };
        for ((part, shape), wanted) in parts.iter().zip(&shapes).zip(wanted) {
            self.require(part, *shape, wanted)?;
        }
        let depth = 1 + shapes.iter().map(|shape| shape.depth).max().unwrap_or(0);
        Ok(Shape { kind: Some(kind), steps: 1.0 + shapes.iter().map(|shape| shape.steps).sum::<f64>(), depth })
    }

    fn fold(&mut self, fold: Fold, var: &Name, parts: &[Expr], scope: &[(Name, usize)]) -> Result<Shape, Fault> {
        let set = self.term(&parts[0], scope)?;
        let sort = self.sort(&[set])?;
        self.require(&parts[0], set, Kind::Set(sort))?;
        let body = self.term(&parts[1], &[scope, &[(var.clone(), sort)]].concat())?;
        self.require(&parts[1], body, Kind::Number)?;
        if let Some(hidden) = parts.get(2) {
            let shape = self.term(hidden, scope)?;
            self.require(hidden, shape, Kind::Item(sort))?;
        }
        Ok(Shape {
            kind: Some(if fold == Fold::Filter { Kind::Set(sort) } else { Kind::Number }),
            steps: set.steps + self.vocabulary.sorts[sort].largest() as f64 * body.steps,
            depth: 1 + set.depth.max(body.depth),
        })
    }

    fn sort(&self, shapes: &[Shape]) -> Result<usize, Fault> {
        shapes.iter().find_map(|shape| shape.kind?.sort()).ok_or_else(|| self.fault("expected a set or an item"))
    }

    fn require(&self, term: &Expr, shape: Shape, wanted: Kind) -> Result<(), Fault> {
        let fits = match (term, wanted) {
            (Expr::Number(_), Kind::Item(sort)) => self.vocabulary.sorts[sort].all.iter().any(|it| term.is(it as f64)),
            (Expr::Set(_), _) => matches!(wanted, Kind::Set(_)),
            _ => shape.kind == Some(wanted),
        };
        let describe = |kind: Kind| kind.describe(self.vocabulary);
        let found = shape.kind.map_or("a set".to_owned(), describe);
        if fits { Ok(()) } else { Err(self.fault(format_args!("expected {}, found {found}", describe(wanted)))) }
    }

    fn fault(&self, cause: impl std::fmt::Display) -> Fault {
        match self.open.last().map(|&index| &self.definitions[index]) {
            Some(definition) => Fault::on(definition.line, format_args!("in {}: {cause}", definition.name)),
            None => Fault::on(1, cause),
        }
    }
}
