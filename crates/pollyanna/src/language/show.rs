//! Writing terms and definitions as text.

use std::fmt;

use super::{
    Comparison, Definition, Expr, Fold, Op, Theory,
    parser::{FOLDS, MIN, OPERATORS},
};

impl Theory {
    pub(crate) fn show(&self, term: &Expr) -> String {
        self.show_within(term, 0)
    }

    /// `tightness` is 0 where anything may stand, 1 in a sum, 2 in a product, and 3 for a single operand.
    fn show_within(&self, term: &Expr, tightness: usize) -> String {
        let (text, holds_together) = match term {
            Expr::Number(number) => (number.to_string(), if number.to_string().contains([' ', '*']) { 0 } else { 3 }),
            Expr::Set(set) => (format!("{{{}}}", list(set.iter().map(|item| item.to_string()))), 3),
            Expr::Var(name) => (name.to_string(), 3),
            Expr::Apply(op, parts) => self.show_application(*op, parts),
            Expr::Fold(fold, var, parts) => {
                let hidden = parts.get(2).map(|hidden| format!(" = {}", self.show(hidden))).unwrap_or_default();
                let rest = format!("{var} in {}{hidden}: {}", self.show_within(&parts[0], 1), self.show(&parts[1]));
                match (fold, spelling(&FOLDS, *fold)) {
                    (_, Some(word)) => (format!("{word} {rest}"), 0),
                    (Fold::Min, _) => (format!("{MIN} {rest}"), 0),
                    (Fold::Norm(degree), _) => (format!("norm{degree} {rest}"), 0),
                    _ => (format!("{{{rest}}}"), 3),
                }
            }
        };
        if holds_together < tightness { format!("({text})") } else { text }
    }

    fn show_application(&self, op: Op, parts: &[Expr]) -> (String, usize) {
        let part = |at: usize| self.show_within(&parts[at], 1);
        if let Some((level, sign)) = (1..).zip(OPERATORS).find_map(|(at, signs)| Some((at, spelling(signs, op)?))) {
            let (left, right) = (self.show_within(&parts[0], level), self.show_within(&parts[1], level + 1));
            return (format!("{left} {sign} {right}"), level);
        }
        let text = match op {
            Op::If => return (format!("if {} then {} else {}", part(0), part(1), self.show(&parts[2])), 0),
            Op::Call(at) | Op::Fact(at) => call(&self.definitions[at].name, parts.iter().map(|it| self.show(it))),
            Op::Compare(test) => {
                format!("[{} {} {}]", part(0), spelling(&Comparison::SIGNS, test).unwrap_or("?"), part(1))
            }
            Op::Member => format!("[{} in {}]", part(0), part(1)),
            Op::Blur(by) => format!("counts({} by {})", part(0), self.definitions[by].name),
            Op::Typical(by) => format!("typical({} by {})", part(0), self.definitions[by].name),
            _ => format!("{{{}}}", part(0)),
        };
        (text, 3)
    }
}

impl Definition {
    /// What it means for these arguments, in the theory's own words if it has any.
    pub(crate) fn describe(&self, arguments: &[String]) -> String {
        if self.gloss.is_empty() {
            return call(&self.name, arguments.iter().cloned());
        }
        let fill = |gloss: String, ((name, _), value): (&(super::Name, _), &String)| {
            gloss.replace(&format!("{{{name}}}"), value)
        };
        self.parameters.iter().zip(arguments).fold(self.gloss.to_string(), fill)
    }

    pub(crate) fn parameter_names(&self) -> Vec<String> {
        self.parameters.iter().map(|(name, _)| name.to_string()).collect()
    }

    pub(crate) fn head(&self) -> String {
        call(&self.name, self.parameter_names().into_iter())
    }
}

/// The definitions that a choice depends on, one to a line.
impl fmt::Display for Theory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for at in self.reachable() {
            let definition = &self.definitions[at];
            if !matches!(definition.body, Expr::Apply(Op::Fact(fact), _) if fact == at) {
                writeln!(f, "{} = {}", definition.head(), self.show(&definition.body))?;
            }
        }
        Ok(())
    }
}

fn spelling<T: PartialEq>(words: &[(&'static str, T)], meaning: T) -> Option<&'static str> {
    words.iter().find(|(_, it)| *it == meaning).map(|(word, _)| *word)
}

fn call(name: &str, arguments: impl Iterator<Item = String>) -> String {
    let arguments = list(arguments);
    if arguments.is_empty() { name.to_owned() } else { format!("{name}({arguments})") }
}

fn list(texts: impl Iterator<Item = String>) -> String {
    texts.collect::<Vec<_>>().join(", ")
}
