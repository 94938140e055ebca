//! From tokens to a term, by operator precedence.

use foldhash::HashMap;

use super::{
    DEEPEST, Fault, Quotes, Span, TEXT_ENDS,
    lexer::{Lexer, Token},
    literals::TOO_LARGE,
    span::Node,
};
use crate::{Operators, Symbol, Symbols, Term, Var};

const LOOSEST: u16 = 1200;
/// The name of what stands in for a term that cannot be held.
const STAND_IN: &str = "$unmodelled";

/// Buffers that last from one sentence to the next.
#[derive(Default)]
pub(super) struct Scratch<'t> {
    pub variables: Vec<&'t str>,
    pub nodes: Vec<Node>,
    pub is_exact: bool,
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
    ends_at_comma: bool,
    ends_at_bar: bool,
}

impl Room {
    const WHOLE: Self = Self { priority: LOOSEST, ends_at_comma: false, ends_at_bar: false };
    const ITEM: Self = Self { priority: LOOSEST, ends_at_comma: true, ends_at_bar: true };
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
        scratch.is_exact = true;
        scratch.nodes.clear();
        scratch.terms.clear();
        scratch.depths.clear();
        let token = lexer.next(symbols)?;
        if token == Token::End {
            return Ok(None);
        }
        let start = lexer.start as u32;
        let mut parser = Self { lexer, scratch, symbols, operators, token, end: 0, nesting: 0 };
        parser.term(Room::WHOLE)?;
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

    #[inline]
    fn opening(&self) -> Opening {
        let Scratch { nodes, terms, .. } = &self.scratch;
        Opening { start: self.lexer.start as u32, nodes: nodes.len() as u32, terms: terms.len() as u32 }
    }

    fn term(&mut self, room: Room) -> Result<(), Fault> {
        let opening = self.opening();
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
            Token::Mark(b',') if !room.ends_at_comma => Some(Symbol::COMMA),
            Token::Mark(b'|') if !room.ends_at_bar => Some(Symbol::BAR),
            _ => None,
        }
    }

    /// Reads a term up to its first infix operator, and gives its priority.
    fn operand(&mut self, opening: Opening, room: Room) -> Result<u16, Fault> {
        let (token, next) = (self.token, self.lexer.peek(0));
        match token {
            Token::Name(name) | Token::Quoted(name) if next == b'(' => {
                self.advance()?;
                self.arguments(name, opening)?;
            }
            Token::Mark(mark @ (b'[' | b'{'))
                if next == mark + 2 && self.lexer.peek(1) == b'(' && self.lexer.has_extensions =>
            {
                self.advance()?;
                self.advance()?;
                self.arguments(if mark == b'[' { Symbol::NIL } else { Symbol::BRACES }, opening)?;
            }
            Token::Var | Token::Name(_) | Token::Quoted(_) if self.begins_dict(next) => self.dict(opening)?,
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
                self.term(Room::WHOLE)?;
                self.close(b')', "an operator or \")\"")?;
                let node = self.scratch.nodes.last_mut().expect("a term was just read");
                (node.span, node.bracketed) = (Span { start: opening.start, end: self.end as u32 }, true);
            }
            Token::Mark(b'[') => self.list(opening)?,
            Token::Mark(b'{') => {
                self.advance()?;
                if self.token != Token::Mark(b'}') {
                    self.term(Room::WHOLE)?;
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
                match value {
                    Some(value) => Term::Int(value),
                    None if self.lexer.has_extensions => Term::Atom(self.stand_in()),
                    None => return Err(Fault::at(self.lexer.start, TOO_LARGE)),
                }
            }
            Token::Unmodelled => Term::Atom(self.stand_in()),
            Token::Float(size) => Term::Float(if is_negative { -size } else { size }.into()),
            Token::Quoted(name) | Token::Text(name, Quotes::Atom) => Term::Atom(name),
            Token::Text(text, Quotes::String) => Term::Text(text),
            Token::Text(text, quotes) => {
                let letters: Vec<char> = self.symbols.name(text).chars().collect();
                let item = |letter: char| match quotes {
                    Quotes::Chars => Term::Atom(self.symbols.intern(letter.encode_utf8(&mut [0; 4]))),
                    _ => Term::Int(u32::from(letter).into()),
                };
                Term::list(letters.into_iter().map(item).collect(), Term::Atom(Symbol::NIL))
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

    /// Reads the round brackets after a name, and what is in them.
    #[inline]
    fn arguments(&mut self, name: Symbol, opening: Opening) -> Result<(), Fault> {
        self.advance()?;
        if self.token == Token::Mark(b')') && self.lexer.has_extensions {
            self.scratch.is_exact = false;
        } else {
            self.items(Room { ends_at_bar: !self.lexer.has_extensions, ..Room::ITEM })?;
        }
        self.close(b')', "\",\" or \")\"")?;
        self.compound(name, opening)
    }

    /// Whether the token, which has the byte `next` after it, is the tag in `tag{key: 1}` or the dict in `Dict.key`.
    #[inline]
    fn begins_dict(&self, next: u8) -> bool {
        let is_prefix = || matches!(self.token, Token::Name(name) if self.operators.uses(name).prefix.is_some());
        let is_tag = || next == b'{' && !is_prefix();
        let has_key =
            || next == b'.' && matches!(self.lexer.peek(1), b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'_' | b'\'');
        self.lexer.has_extensions && (is_tag() || self.token == Token::Var && has_key())
    }

    /// Reads a dict or a variable, and each key or function that is asked of it.
    #[inline(never)]
    fn dict(&mut self, opening: Opening) -> Result<(), Fault> {
        if let Token::Name(tag) = self.token {
            self.token = Token::Quoted(tag);
        }
        self.literal(opening)?;
        let mut has_more = true;
        while has_more {
            if self.token != Token::Mark(b'{') {
                self.advance()?;
            }
            // A key is one operand, even if more keys follow it.
            let inner = self.opening();
            match self.token {
                Token::Name(name) if self.lexer.peek(0) != b'(' => {
                    self.token = Token::Quoted(name);
                    self.literal(inner)?;
                }
                Token::Var => self.literal(inner)?,
                _ => self.term(Room { priority: 0, ..Room::ITEM })?,
            }
            has_more = self.lexer.start == self.end && self.lexer.latest() == "." && self.token != Token::Stop;
        }
        let name = self.stand_in();
        self.compound(name, opening)
    }

    fn stand_in(&mut self) -> Symbol {
        self.scratch.is_exact = false;
        self.symbols.intern(STAND_IN)
    }

    /// Reads terms with commas between them.
    #[inline]
    fn items(&mut self, room: Room) -> Result<(), Fault> {
        loop {
            self.term(room)?;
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
            self.items(Room::ITEM)?;
        }
        let has_tail = self.token == Token::Mark(b'|');
        if has_tail {
            self.advance()?;
            self.term(Room::ITEM)?;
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
