//! From tokens to a term, by operator precedence.

use foldhash::HashMap;

use super::{
    DEEPEST, Fault, Span, TEXT_ENDS,
    lexer::{Lexer, Token},
    literals::TOO_LARGE,
    span::Node,
};
use crate::{Operators, Symbol, Symbols, Term, Var};

const LOOSEST: u16 = 1200;

/// Buffers that last from one sentence to the next.
#[derive(Default)]
pub(super) struct Scratch<'t> {
    pub variables: Vec<&'t str>,
    pub nodes: Vec<Node>,
    numbers: HashMap<&'t str, Var>,
    /// The finished terms that are not yet part of another, and the depth of each.
    terms: Vec<Term>,
    depths: Vec<usize>,
}

/// Where a term began: in the text, among the nodes and among the finished terms.
#[derive(Clone, Copy)]
struct Opening {
    start: u32,
    nodes: u32,
    terms: u32,
}

/// What a term may hold without brackets.
#[derive(Clone, Copy)]
struct Room {
    priority: u16,
    /// Whether a comma or a bar ends it, as among arguments.
    is_item: bool,
}

pub(super) struct Parser<'p, 't> {
    lexer: &'p mut Lexer<'t>,
    scratch: &'p mut Scratch<'t>,
    symbols: &'p mut Symbols,
    operators: &'p Operators,
    token: Token,
    /// Where the token before this one ended.
    end: usize,
    nesting: usize,
}

impl<'p, 't> Parser<'p, 't> {
    pub fn sentence(
        lexer: &'p mut Lexer<'t>,
        scratch: &'p mut Scratch<'t>,
        symbols: &'p mut Symbols,
        operators: &'p Operators,
    ) -> Result<Option<(Term, Span)>, Fault> {
        scratch.variables.drain(..).for_each(|name| _ = scratch.numbers.remove(name));
        scratch.nodes.clear();
        scratch.terms.clear();
        scratch.depths.clear();
        let token = lexer.next(symbols)?;
        if token == Token::End {
            return Ok(None);
        }
        let start = lexer.start as u32;
        let mut parser = Self { lexer, scratch, symbols, operators, token, end: 0, nesting: 0 };
        parser.term(Room { priority: LOOSEST, is_item: false })?;
        let end = match parser.token {
            Token::Stop => parser.lexer.at,
            Token::End if parser.lexer.stop_is_optional => parser.end,
            _ => return Err(parser.unexpected("an operator or a full stop")),
        };
        Ok(parser.scratch.terms.pop().map(|term| (term, Span { start, end: end as u32 })))
    }

    #[inline]
    fn advance(&mut self) -> Result<(), Fault> {
        self.end = self.lexer.at;
        self.token = self.lexer.next(self.symbols)?;
        Ok(())
    }

    fn term(&mut self, room: Room) -> Result<(), Fault> {
        let Scratch { nodes, terms, .. } = &self.scratch;
        let opening = Opening { start: self.lexer.start as u32, nodes: nodes.len() as u32, terms: terms.len() as u32 };
        self.nesting += 1;
        self.check_depth(self.nesting)?;
        let mut priority = self.operand(opening, room)?;
        while let Some(name) = self.operator(room) {
            let uses = self.operators.uses(name);
            let Some(operator) = uses.infix.or(uses.postfix) else { break };
            if operator.priority > room.priority || priority > operator.left {
                break;
            }
            self.advance()?;
            if uses.infix.is_some() && (uses.postfix.is_none() || self.starts_term()) {
                self.term(Room { priority: operator.right, ..room })?;
            }
            self.compound(name, opening)?;
            priority = operator.priority;
        }
        self.nesting -= 1;
        Ok(())
    }

    #[inline]
    fn operator(&self, room: Room) -> Option<Symbol> {
        match self.token {
            Token::Name(name) | Token::Quoted(name) => Some(name),
            Token::Mark(b',') if !room.is_item => Some(Symbol::COMMA),
            Token::Mark(b'|') if !room.is_item => Some(Symbol::BAR),
            _ => None,
        }
    }

    /// Reads a term up to its first infix operator, and gives its priority.
    fn operand(&mut self, opening: Opening, room: Room) -> Result<u16, Fault> {
        let (token, next) = (self.token, self.lexer.peek(0));
        match token {
            Token::Name(name) | Token::Quoted(name) if next == b'(' => {
                self.advance()?;
                self.items()?;
                self.close(b')', "\",\" or \")\"")?;
                self.compound(name, opening)?;
            }
            Token::Name(name) if name != Symbol::MINUS || !next.is_ascii_digit() => {
                self.advance()?;
                if let Some(prefix) = self.operators.uses(name).prefix.filter(|_| self.starts_term()) {
                    self.term(Room { priority: prefix.right.min(room.priority), ..room })?;
                    self.compound(name, opening)?;
                    return Ok(prefix.priority.min(room.priority));
                }
                self.finish(Term::Atom(name), 1, opening);
            }
            Token::Mark(b'(') => {
                self.advance()?;
                self.term(Room { priority: LOOSEST, is_item: false })?;
                self.close(b')', "an operator or \")\"")?;
                let node = self.scratch.nodes.last_mut().expect("a term was just read");
                (node.span, node.bracketed) = (Span { start: opening.start, end: self.end as u32 }, true);
            }
            Token::Mark(b'[') => self.list(opening)?,
            Token::Mark(b'{') => {
                self.advance()?;
                if self.token != Token::Mark(b'}') {
                    self.term(Room { priority: LOOSEST, is_item: false })?;
                }
                self.close(b'}', "an operator or \"}\"")?;
                self.compound(Symbol::BRACES, opening)?;
            }
            _ => self.literal(opening)?,
        }
        Ok(0)
    }

    /// Whether the token begins an operator's argument. An infix operator does not, as in `- = X`.
    fn starts_term(&self) -> bool {
        match self.token {
            Token::Name(name) => {
                let uses = self.operators.uses(name);
                uses.infix.is_none() || uses.prefix.is_some() || self.lexer.peek(0) == b'('
            }
            Token::Mark(mark) => matches!(mark, b'(' | b'[' | b'{'),
            token => !matches!(token, Token::Stop | Token::End),
        }
    }

    #[inline(never)]
    fn literal(&mut self, opening: Opening) -> Result<(), Fault> {
        let is_negative = self.token == Token::Name(Symbol::MINUS);
        if is_negative {
            self.advance()?;
        }
        let term = match self.token {
            Token::Int(size) => {
                let value = if is_negative { 0i64.checked_sub_unsigned(size) } else { size.try_into().ok() };
                Term::Int(value.ok_or_else(|| Fault::at(self.lexer.start, TOO_LARGE))?)
            }
            Token::Float(size) => Term::Float(if is_negative { -size } else { size }.into()),
            Token::Quoted(name) => Term::Atom(name),
            Token::Text(text) => Term::Text(text),
            Token::Codes(text) => {
                let codes = self.symbols.name(text).chars().map(|letter| Term::Int(u32::from(letter).into()));
                Term::list(codes.collect(), Term::Atom(Symbol::NIL))
            }
            Token::Var => {
                let (name, Scratch { variables, numbers, .. }) = (self.lexer.latest(), &mut *self.scratch);
                let new = Var(variables.len() as u32);
                let var = if name == "_" { new } else { *numbers.entry(name).or_insert(new) };
                variables.extend((var == new).then_some(name));
                Term::Var(var)
            }
            _ => return Err(self.unexpected("a term")),
        };
        self.advance()?;
        self.finish(term, 1, opening);
        Ok(())
    }

    /// Reads the terms that follow an opening bracket, with commas between them.
    fn items(&mut self) -> Result<(), Fault> {
        self.advance()?;
        self.more_items()
    }

    #[inline]
    fn more_items(&mut self) -> Result<(), Fault> {
        loop {
            self.term(Room { priority: LOOSEST, is_item: true })?;
            if self.token != Token::Mark(b',') {
                return Ok(());
            }
            self.advance()?;
        }
    }

    #[inline(never)]
    fn list(&mut self, opening: Opening) -> Result<(), Fault> {
        self.advance()?;
        if self.token != Token::Mark(b']') {
            self.more_items()?;
        }
        let has_tail = self.token == Token::Mark(b'|');
        if has_tail {
            self.advance()?;
            self.term(Room { priority: LOOSEST, is_item: true })?;
        }
        self.close(b']', if has_tail { "\"]\"" } else { "\",\", \"|\" or \"]\"" })?;
        let (mut items, depth) = self.parts(opening)?;
        let tail = items.pop_if(|_| has_tail).unwrap_or(Term::Atom(Symbol::NIL));
        self.finish(Term::list(items, tail), depth, opening);
        Ok(())
    }

    #[inline]
    fn close(&mut self, mark: u8, expected: &str) -> Result<(), Fault> {
        if self.token == Token::Mark(mark) { self.advance() } else { Err(self.unexpected(expected)) }
    }

    #[inline(never)]
    fn compound(&mut self, name: Symbol, opening: Opening) -> Result<(), Fault> {
        let (args, depth) = self.parts(opening)?;
        self.finish(if args.is_empty() { Term::Atom(name) } else { Term::Compound(name, args.into()) }, depth, opening);
        Ok(())
    }

    /// Takes the terms that were finished since `opening`, with the depth of a term that holds them.
    #[inline]
    fn parts(&mut self, opening: Opening) -> Result<(Vec<Term>, usize), Fault> {
        let depth = self.scratch.depths.drain(opening.terms as usize..).max().unwrap_or(0) + 1;
        self.check_depth(depth)?;
        let mut parts = Vec::with_capacity(self.scratch.terms.len() - opening.terms as usize);
        parts.extend(self.scratch.terms.drain(opening.terms as usize..));
        Ok((parts, depth))
    }

    #[inline]
    fn finish(&mut self, term: Term, depth: usize, opening: Opening) {
        let Scratch { nodes, terms, depths, .. } = &mut *self.scratch;
        let span = Span { start: opening.start, end: self.end as u32 };
        nodes.push(Node { span, size: nodes.len() as u32 - opening.nodes + 1, bracketed: false });
        terms.push(term);
        depths.push(depth);
    }

    #[inline]
    fn check_depth(&self, depth: usize) -> Result<(), Fault> {
        let too_deep = || Fault::at(self.lexer.start, format_args!("terms nest deeper than the limit of {DEEPEST}"));
        if depth > DEEPEST { Err(too_deep()) } else { Ok(()) }
    }

    #[cold]
    fn unexpected(&self, expected: &str) -> Fault {
        let found: String = self.lexer.latest().chars().take(40).collect();
        match self.token {
            Token::End => Fault::at(self.end, format_args!("expected {expected}, {TEXT_ENDS}")),
            Token::Name(name) if self.operators.uses(name).infix.is_some() => {
                Fault::at(self.lexer.start, format_args!("the priorities clash at {found:?}; add brackets"))
            }
            _ => Fault::at(self.lexer.start, format_args!("expected {expected}, but found {found:?}")),
        }
    }
}
