//! Printing a term so that it reads back the same, whatever the operators.

use std::fmt::{self, Write};

use crate::{
    Symbol, Symbols, Term,
    reader::{continues_name, is_sign, starts_atom},
};

/// A term ready to print, with quotes where they are needed and every operator before its arguments.
#[derive(Clone, Copy, Debug)]
pub struct Shown<'a> {
    term: &'a Term,
    symbols: &'a Symbols,
    variables: &'a [&'a str],
}

impl Term {
    /// This term in a form that prints it.
    pub fn show<'a>(&'a self, symbols: &'a Symbols) -> Shown<'a> {
        Shown::new(self, symbols)
    }
}

impl<'a> Shown<'a> {
    pub(crate) fn new(term: &'a Term, symbols: &'a Symbols) -> Self {
        Self { term, symbols, variables: &[] }
    }

    /// Gives the variables their names. Any other is `_0`, `_1` and so on.
    pub fn naming(self, variables: &'a [&'a str]) -> Self {
        Self { variables, ..self }
    }

    fn name(&self, symbol: Symbol, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.symbols.name(symbol);
        let is_word = name.starts_with(starts_atom) && name.chars().all(continues_name);
        let is_signs = name.bytes().all(is_sign) && !["", "."].contains(&name) && !name.starts_with("/*");
        let is_solo = symbol == Symbol::NIL || ["!", ";"].contains(&name);
        if is_word || is_signs || is_solo { f.write_str(name) } else { quoted(name, '\'', f) }
    }

    fn each(&self, terms: &'a [Term], f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut places = terms.iter().enumerate();
        places
            .try_for_each(|(place, term)| write!(f, "{}{}", if place > 0 { ", " } else { "" }, Self { term, ..*self }))
    }
}

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.term {
            Term::Var(var) => match self.variables.get(var.index()) {
                Some(name) => f.write_str(name),
                None => write!(f, "_{}", var.0),
            },
            Term::Atom(name) => self.name(*name, f),
            Term::Int(value) => write!(f, "{value}"),
            Term::Float(value) => write!(f, "{:?}", value.get()),
            Term::Text(text) => quoted(self.symbols.name(*text), '"', f),
            Term::Compound(name, args) => {
                self.name(*name, f)?;
                f.write_char('(')?;
                self.each(args, f)?;
                f.write_char(')')
            }
            Term::List(parts) => {
                let (items, tail) = parts.split_at(parts.len().saturating_sub(1));
                f.write_char('[')?;
                self.each(items, f)?;
                if tail != [Term::Atom(Symbol::NIL)] {
                    f.write_char('|')?;
                    self.each(tail, f)?;
                }
                f.write_char(']')
            }
        }
    }
}

fn quoted(text: &str, quote: char, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.write_char(quote)?;
    for letter in text.chars() {
        match letter {
            _ if letter == quote || letter == '\\' => write!(f, "\\{letter}")?,
            _ if letter.is_control() => write!(f, "\\x{:x}\\", u32::from(letter))?,
            _ => f.write_char(letter)?,
        }
    }
    f.write_char(quote)
}
