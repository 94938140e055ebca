//! Reading definitions and terms from tokens.

use super::{
    Comparison, Definition, Expr, Fold, Kind, MOST_ARGUMENTS, Magnitude, Name, Op, Vocabulary,
    lexer::{Fault, Token},
};
use crate::Items;

const DEEPEST: usize = 24;
pub(super) const FOLDS: [(&str, Fold); 5] =
    [("sum", Fold::Sum), ("prod", Fold::Product), ("max", Fold::Max), ("mean", Fold::Mean), ("draw", Fold::Draw)];
/// It is not reserved, since theories that are older than it may define it.
pub(super) const MIN: &str = "min";
/// From the loosest to the tightest.
pub(super) const OPERATORS: [&[(&str, Op)]; 2] = [
    &[("+", Op::Add), ("-", Op::Subtract), ("|", Op::Union), ("\\", Op::Difference)],
    &[("*", Op::Multiply), ("/", Op::Divide), ("&", Op::Intersection)],
];
/// The kinds of fact that are no sort, and whether each is only true or false.
pub(super) const NUMBERS: [(&str, bool); 3] = [("number", false), ("boolean", true), ("bool", true)];
const RESERVED: [&str; 12] = ["sum", "prod", "max", "mean", "draw", "in", "if", "then", "else", "eps", "tie", "assume"];

pub(super) struct Parser<'a> {
    tokens: &'a [Token<'a>],
    at: usize,
    vocabulary: &'a Vocabulary,
    scope: Vec<Name>,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(tokens: &'a [Token<'a>], vocabulary: &'a Vocabulary) -> Self {
        Self { tokens, at: 0, vocabulary, scope: Vec::new(), depth: 0 }
    }

    /// A name and its parameters, with no body yet.
    pub fn head(&mut self, gloss: &str) -> Result<Definition, Fault> {
        let (line, name, mut parameters) = (self.peek(0).line, self.name()?, Vec::<(Name, usize)>::new());
        let mut more = self.take("(");
        while more {
            let (token, parameter) = (self.peek(0), self.name()?);
            if parameters.len() == MOST_ARGUMENTS || parameters.iter().any(|(earlier, _)| *earlier == parameter) {
                return Err(token.fault(format_args!("there may be {MOST_ARGUMENTS} parameters, all different")));
            }
            if !self.take(":") {
                return Err(self.expected(&format!("\":\" and the sort of {parameter}")));
            }
            parameters.push((parameter, self.sort()?));
            more = self.take(",");
            if !more {
                self.expect(")")?;
            }
        }
        Ok(Definition { name, parameters, kind: Kind::Number, body: Expr::number(0.0), gloss: gloss.into(), line })
    }

    /// What follows the head of a fact, and whether that is a number which is only true or false.
    pub fn kind(&mut self) -> Result<(Kind, bool), Fault> {
        self.expect(":")?;
        if let Some(is_boolean) = self.one_of(&NUMBERS) {
            Ok((Kind::Number, is_boolean))
        } else if self.take("{") {
            let sort = self.sort()?;
            self.expect("}").map(|()| (Kind::Set(sort), false))
        } else {
            let sort = self.sort().map_err(|_| self.expected("number, boolean, a sort, or a sort in braces"))?;
            Ok((Kind::Item(sort), false))
        }
    }

    /// A number with its sign, or else `true` or `false`.
    pub fn constant(&mut self, is_boolean: bool) -> Result<f64, Fault> {
        if is_boolean {
            return self.one_of(&[("true", 1.0), ("false", 0.0)]).ok_or_else(|| self.expected("true or false"));
        }
        let sign = if self.take("-") { -1.0 } else { 1.0 };
        self.number("a number").map(|number| sign * number)
    }

    /// Refuses anything more, where only `wanted` could come.
    pub fn end(&self, wanted: &str) -> Result<(), Fault> {
        if self.at < self.tokens.len() { Err(self.expected(wanted)) } else { Ok(()) }
    }

    /// All the remaining tokens as one term.
    pub fn body(&mut self, scope: Vec<Name>, known: &[Definition]) -> Result<Expr, Fault> {
        self.scope = scope;
        let body = self.term(0, known)?;
        self.end("an operator, or the end of the definition").map(|()| body)
    }

    fn term(&mut self, level: usize, known: &[Definition]) -> Result<Expr, Fault> {
        let Some(operators) = OPERATORS.get(level) else {
            self.depth += 1;
            if self.depth > DEEPEST {
                return Err(self.peek(0).fault(format_args!("terms may be nested {DEEPEST} deep")));
            }
            let operand = self.operand(known);
            self.depth -= 1;
            return operand;
        };
        let mut left = self.term(level + 1, known)?;
        while let Some(op) = self.one_of(operators) {
            left = Expr::binary(op, left, self.term(level + 1, known)?);
        }
        Ok(left)
    }

    fn operand(&mut self, known: &[Definition]) -> Result<Expr, Fault> {
        let token = self.peek(0);
        let is_defined = || known.iter().any(|definition| &*definition.name == token.text);
        if ["max", MIN].contains(&token.text) && self.peek(1).text == "(" && !is_defined() {
            let (name, sign) = (token.text, if token.text == MIN { '<' } else { '>' });
            Err(token.fault(format_args!(
                "{name} runs over a set, as in {name} x in S: a; of two numbers, write if [a {sign} b] then a else b"
            )))
        } else if let Some(kind) = self.one_of(&FOLDS) {
            self.fold(kind, known)
        } else if self.peek(2).text == "in" && self.peek(1).is_name() && self.take(MIN) {
            self.fold(Fold::Min, known)
        } else if self.take("-") {
            let negated = self.term(OPERATORS.len(), known)?;
            Ok(Expr::binary(Op::Subtract, Expr::number(0.0), negated))
        } else if let Some(small) = self.one_of(&[("eps", Magnitude::EPS), ("tie", Magnitude::TIE)]) {
            Ok(Expr::Number(small))
        } else if self.take("if") {
            Ok(Expr::Apply(Op::If, vec![self.until("then", known)?, self.until("else", known)?, self.term(0, known)?]))
        } else if self.take("(") {
            self.until(")", known)
        } else if self.take("[") {
            let left = self.term(0, known)?;
            let op = if self.take("in") { Some(Op::Member) } else { self.one_of(&Comparison::SIGNS).map(Op::Compare) };
            Ok(Expr::binary(op.ok_or_else(|| self.expected("a comparison"))?, left, self.until("]", known)?))
        } else if self.take("{") {
            self.braces(known)
        } else if token.is_name() {
            self.reference(known)
        } else {
            self.number("a number, a name or a bracket").map(Expr::number)
        }
    }

    fn number(&mut self, wanted: &str) -> Result<f64, Fault> {
        let number = self.peek(0).text.parse().ok().filter(|number: &f64| number.is_finite());
        let number = number.ok_or_else(|| self.expected(wanted))?;
        self.at += 1;
        Ok(number)
    }

    fn braces(&mut self, known: &[Definition]) -> Result<Expr, Fault> {
        if self.take("}") {
            Ok(Expr::Set(Items::NONE))
        } else if self.peek(1).text == "in" {
            let filter = self.fold(Fold::Filter, known)?;
            self.expect("}").map(|()| filter)
        } else {
            Ok(Expr::Apply(Op::Singleton, vec![self.until("}", known)?]))
        }
    }

    fn fold(&mut self, kind: Fold, known: &[Definition]) -> Result<Expr, Fault> {
        let var = self.name()?;
        self.expect("in")?;
        let set = self.until(if kind == Fold::Draw { "=" } else { ":" }, known)?;
        let hidden = (kind == Fold::Draw).then(|| self.until(":", known)).transpose()?;
        self.scope.push(var.clone());
        let body = self.term(0, known)?;
        self.scope.pop();
        Ok(Expr::Fold(kind, var, [set, body].into_iter().chain(hidden).collect()))
    }

    fn reference(&mut self, known: &[Definition]) -> Result<Expr, Fault> {
        let (token, name) = (self.peek(0), self.name()?);
        if self.scope.contains(&name) {
            return Ok(Expr::Var(name));
        }
        let callee = known.iter().position(|definition| definition.name == name);
        let callee = callee.ok_or_else(|| token.fault(format_args!("{name} is not defined")))?;
        let mut arguments = Vec::new();
        if self.take("(") {
            while arguments.is_empty() || self.take(",") {
                arguments.push(self.term(0, known)?);
            }
            self.expect(")")?;
        }
        let (wanted, given) = (known[callee].parameters.len(), arguments.len());
        if wanted != given {
            return Err(token.fault(format_args!("{name} takes {wanted} arguments, not {given}")));
        }
        Ok(Expr::Apply(Op::Call(callee), arguments))
    }

    fn until(&mut self, end: &str, known: &[Definition]) -> Result<Expr, Fault> {
        let term = self.term(0, known)?;
        self.expect(end).map(|()| term)
    }

    fn sort(&mut self) -> Result<usize, Fault> {
        let names: Vec<_> = self.vocabulary.sorts.iter().map(|sort| &*sort.name).zip(0..).collect();
        let listed = || names.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        self.one_of(&names).ok_or_else(|| self.expected(&format!("a sort ({})", listed())))
    }

    pub fn name(&mut self) -> Result<Name, Fault> {
        let token = self.peek(0);
        if !token.is_name() || RESERVED.contains(&token.text) {
            return Err(self.expected("a name"));
        }
        self.at += 1;
        Ok(token.text.into())
    }

    pub fn expect(&mut self, text: &str) -> Result<(), Fault> {
        if self.take(text) { Ok(()) } else { Err(self.expected(&format!("{text:?}"))) }
    }

    fn expected(&self, what: &str) -> Fault {
        match self.peek(0) {
            end @ Token { text: "", .. } => end.fault(format_args!("expected {what}; to go on, indent the next line")),
            token => token.fault(format_args!("expected {what}, found {:?}", token.text)),
        }
    }

    fn one_of<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(text, _)| self.take(text)).map(|(_, meaning)| *meaning)
    }

    pub fn take(&mut self, text: &str) -> bool {
        let found = self.peek(0).text == text;
        self.at += usize::from(found);
        found
    }

    fn peek(&self, ahead: usize) -> Token<'a> {
        let end = |last: &Token| Token { text: "", line: last.line, column: last.column + last.text.len() as u64 };
        let end = self.tokens.last().map_or(Token { text: "", line: 1, column: 1 }, end);
        self.tokens.get(self.at + ahead).copied().unwrap_or(end)
    }
}
