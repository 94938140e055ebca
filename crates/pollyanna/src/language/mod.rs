//! A theory is data: named definitions over numbers, items and small sets.

mod check;
mod declare;
mod expr;
mod lexer;
mod magnitude;
mod parser;
mod show;
mod vocabulary;

use std::sync::Arc;

use palo_files::Source;

use self::{
    check::Checker,
    declare::{Declarations, declares},
    lexer::Fault,
    parser::Parser,
};
pub use self::{
    declare::Outline,
    magnitude::Magnitude,
    vocabulary::{Access, Primitive, Sort, View, Vocabulary},
};
pub(crate) use self::{
    declare::{Fact, Role, plural},
    expr::{Comparison, Expr, Fold, Name, Op, blurred, fresh, typical},
    magnitude::Scalar,
    vocabulary::MOST_ARGUMENTS,
};
use crate::{Assumption, Assumptions, Error, Program, assume::MOST_ASSUMPTIONS};

const LARGEST_TEXT: u64 = 1 << 20;
const MOST_DEFINITIONS: usize = 200;
/// The variable that stands for the option in a term outside any definition.
pub(crate) const OPTION: &str = "c";

/// What each option will cost, exactly, in terms of facts both visible and hidden.
#[derive(Clone, Debug)]
pub struct Theory {
    pub(crate) vocabulary: Arc<Vocabulary>,
    pub(crate) declarations: Arc<Declarations>,
    /// First one for each primitive, so that assumptions can be made about those too.
    pub(crate) definitions: Vec<Arc<Definition>>,
    /// The definition to minimise.
    pub(crate) cost: usize,
    root: Arc<[Assumption]>,
    text: Arc<str>,
}

#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub name: Name,
    /// Each with its sort.
    pub parameters: Vec<(Name, usize)>,
    pub kind: Kind,
    pub body: Expr,
    pub gloss: Arc<str>,
    pub line: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Number,
    Item(usize),
    Set(usize),
}

impl Kind {
    pub fn sort(self) -> Option<usize> {
        match self {
            Self::Number => None,
            Self::Item(sort) | Self::Set(sort) => Some(sort),
        }
    }

    pub fn describe(self, vocabulary: &Vocabulary) -> String {
        match self {
            Self::Number => "a number".to_owned(),
            Self::Item(sort) => format!("a {}", vocabulary.sorts[sort].name),
            Self::Set(sort) => format!("a set of {}", plural(&vocabulary.sorts[sort].name)),
        }
    }
}

impl Theory {
    /// Reads a theory, and checks that the assumptions in its `assume` lines make it operational.
    pub fn read(source: Source, vocabulary: Vocabulary) -> Result<Self, Error> {
        let file = source.name().to_owned();
        let text = source.read_text(LARGEST_TEXT)?;
        Ok(Self::parse(&text, Arc::new(vocabulary)).map_err(|fault| fault.in_file(&file))?)
    }

    /// Reads another theory of the same domain.
    pub fn sibling(&self, source: Source) -> Result<Self, Error> {
        Self::read(source, Vocabulary::clone(&self.declarations.base))
    }

    /// The first fact that it declares and each example must give. No simulator knows such a fact.
    pub fn first_given_fact(&self) -> Option<&str> {
        self.declarations.facts.iter().find(|fact| fact.role != Role::Hidden).map(|fact| &*fact.name)
    }

    /// Whether it declares what `other` does, so that one reading of an example serves both.
    pub fn reads_like(&self, other: &Self) -> bool {
        self.declarations.facts == other.declarations.facts
    }

    /// The text that it was read from.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The assumptions that make it operational. Every heuristic begins with these, and the *root* has no others.
    pub fn root(&self) -> &[Assumption] {
        &self.root
    }

    /// How an option is written.
    pub fn spell(&self, option: usize) -> String {
        (self.vocabulary.sorts[0].spell)(option)
    }

    /// How an option is written in the example that `view` came from.
    pub fn spell_in(&self, view: &View, option: usize) -> String {
        self.spell_item(view, 0, option)
    }

    pub(crate) fn spell_item(&self, view: &View, sort: usize, item: usize) -> String {
        view.name(sort, item).map_or_else(|| (self.vocabulary.sorts[sort].spell)(item), str::to_owned)
    }

    fn parse(text: &str, base: Arc<Vocabulary>) -> Result<Self, Fault> {
        let mut statements = lexer::statements(text)?;
        let (declarations, vocabulary) = Declarations::read(&statements, base)?;
        let (declarations, vocabulary) = (Arc::new(declarations), Arc::new(vocabulary));
        statements.retain(|statement| declares(statement).is_none());
        let (assumed, defined): (Vec<_>, Vec<_>) =
            statements.into_iter().partition(|statement| statement.tokens[0].text == "assume");
        if let Some(excess) = assumed.get(MOST_ASSUMPTIONS) {
            return Err(Fault::on(excess.tokens[0].line, format_args!("there may be {MOST_ASSUMPTIONS} assumptions")));
        }
        let definitions = definitions(&defined, &vocabulary)?;
        let is_cost =
            |it: &Definition| &*it.name == "cost" && it.kind == Kind::Number && matches!(it.parameters[..], [(_, 0)]);
        let no_cost = || Fault::on(1, format_args!("a theory must define cost(c: {})", vocabulary.sorts[0].name));
        let cost = definitions.iter().position(is_cost).ok_or_else(no_cost)?;
        let definitions = definitions.into_iter().map(Arc::new).collect();
        let mut theory = Self { vocabulary, declarations, definitions, cost, root: Arc::new([]), text: text.into() };

        let assumption = |statement: &lexer::Statement| {
            let read = statement.opening["assume".len()..].parse().and_then(|it| theory.check(&it).map(|()| it));
            read.map_err(|cause| Fault::on(statement.tokens[0].line, cause))
        };
        theory.root = assumed.iter().map(assumption).collect::<Result<_, _>>()?;
        match Program::new(&theory, &Assumptions::default()) {
            Ok(_) => Ok(theory),
            Err(cause) => Err(Fault::on(theory.line_needing(&cause), cause)),
        }
    }

    /// The line of the first definition that uses the hidden fact which `cause` names.
    fn line_needing(&self, cause: &Error) -> u64 {
        let (Error::Hidden(name), Ok(root)) = (cause, self.assuming(&Assumptions::default())) else { return 1 };
        let calls = |term: &Expr| matches!(term, Expr::Apply(Op::Call(at), _) if Some(*at) == self.find(name));
        root.reachable()
            .into_iter()
            .map(|at| &root.definitions[at])
            .find(|it| it.body.any(&calls))
            .map_or(1, |it| it.line)
    }

    /// Reads a number that may depend on the option `c`.
    pub(crate) fn term(&self, text: &str) -> Result<Expr, Error> {
        let known: Vec<Definition> = self.definitions.iter().map(|it| Definition::clone(it)).collect();
        let read = || {
            let tokens = lexer::statements(text)?.pop().map(|statement| statement.tokens).unwrap_or_default();
            let term = Parser::new(&tokens, &self.vocabulary).body(vec![OPTION.into()], &known)?;
            Checker::new(&known, &self.vocabulary).number(&term, OPTION.into()).map(|()| term)
        };
        Ok(read().map_err(|fault| fault.in_file(text))?)
    }

    /// `cost(c)`.
    pub(crate) fn goal(&self) -> Expr {
        Expr::Apply(Op::Call(self.cost), vec![Expr::Var(OPTION.into())])
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.definitions.iter().position(|definition| *definition.name == *name)
    }

    pub(crate) fn is_primitive(&self, definition: usize) -> bool {
        definition < self.vocabulary.primitives.len()
    }

    pub(crate) fn is_hidden(&self, definition: usize) -> bool {
        self.vocabulary.primitives.get(definition).is_some_and(|primitive| primitive.access == Access::Hidden)
    }

    /// The definitions that the cost depends on, nearest first.
    pub(crate) fn reachable(&self) -> Vec<usize> {
        self.reachable_from(vec![self.cost])
    }

    /// These definitions, and all that they depend on.
    pub(crate) fn reachable_from(&self, mut found: Vec<usize>) -> Vec<usize> {
        let mut next = 0;
        while let Some(&caller) = found.get(next) {
            self.definitions[caller].body.walk(&mut |term| match term {
                Expr::Apply(Op::Call(callee), _) if !found.contains(callee) => found.push(*callee),
                _ => (),
            });
            next += 1;
        }
        found
    }
}

fn definitions(statements: &[lexer::Statement], vocabulary: &Vocabulary) -> Result<Vec<Definition>, Fault> {
    let mut all = Vec::new();
    for (at, primitive) in vocabulary.primitives.iter().enumerate() {
        let tokens: Vec<_> = lexer::tokens(&primitive.signature, 1).collect();
        let mut parser = Parser::new(&tokens, vocabulary);
        let head = parser.head(&primitive.gloss)?;
        let body = Expr::Apply(Op::Fact(at), head.parameters.iter().map(|(name, _)| Expr::Var(name.clone())).collect());
        all.push(Definition { kind: parser.kind()?.0, body, ..head });
    }
    let (first, mut parsers) = (all.len(), Vec::new());
    for statement in statements {
        let mut parser = Parser::new(&statement.tokens, vocabulary);
        let head = parser.head(statement.gloss)?;
        if all.iter().any(|earlier: &Definition| earlier.name == head.name) {
            return Err(Fault::on(head.line, format_args!("{} is already defined", head.name)));
        } else if parsers.len() == MOST_DEFINITIONS {
            return Err(Fault::on(head.line, format_args!("a theory may have {MOST_DEFINITIONS} definitions")));
        }
        parser.expect("=")?;
        all.push(head);
        parsers.push(parser);
    }
    for (at, mut parser) in (first..).zip(parsers) {
        all[at].body = parser.body(all[at].parameters.iter().map(|(name, _)| name.clone()).collect(), &all)?;
    }
    let mut checker = Checker::new(&all, vocabulary);
    let kinds = (0..all.len()).map(|at| checker.kind_of(at)).collect::<Result<Vec<_>, _>>()?;
    Ok(all.into_iter().zip(kinds).map(|(definition, kind)| Definition { kind, ..definition }).collect())
}
