//! A term as a noun phrase, or as a clause that begins with "whether".

use super::grammar::{Noun, introduced, mark, replace_words};
use crate::{
    Theory,
    language::{Definition, Expr, Fold, Kind, Name, Op},
};

/// Puts terms into words, with a [`mark`] for each variable.
pub(super) struct Speaker<'a> {
    pub theory: &'a Theory,
    /// Each variable in reach, with its sort.
    variables: Vec<(Name, Option<usize>)>,
}

/// The variable of a sum or the like.
pub(super) struct Range {
    pub mark: char,
    /// The set that it runs over.
    pub set: String,
    /// How it is referred to once it has been introduced.
    pub again: String,
}

impl Range {
    /// `text`, in which the first mention of the variable is `determiner` and the set, such as "one of the boxes".
    pub fn introduced(&self, text: &str, determiner: &str) -> String {
        let text = if text.contains(self.mark) { text.to_owned() } else { format!("{text} for {}", self.mark) };
        introduced(&text, self.mark, &format!("{determiner} of {}", self.set), &self.again)
    }
}

impl<'a> Speaker<'a> {
    pub fn new(theory: &'a Theory, variables: &[(Name, usize)]) -> Self {
        Self { theory, variables: variables.iter().map(|(name, sort)| (name.clone(), Some(*sort))).collect() }
    }

    pub fn noun(&self, sort: Option<usize>) -> String {
        sort.map_or("item".to_owned(), |sort| self.theory.vocabulary.sorts[sort].name.replace('_', " "))
    }

    /// A constant of a sort.
    pub fn item(&self, sort: usize, item: usize) -> String {
        let of = &self.theory.vocabulary.sorts[sort];
        match (of.words.get(item), (of.spell)(item)) {
            (Some(words), _) => (*words).to_owned(),
            (None, spelt) if spelt == item.to_string() => format!("{} {item}", self.noun(Some(sort))),
            (None, spelt) => spelt,
        }
    }

    /// Says `body` with `variable` running over `set`.
    pub fn within<T>(&mut self, variable: &Name, set: &Expr, body: impl FnOnce(&mut Self) -> T) -> (Range, T) {
        let (sort, at) = (self.sort_of(set), self.variables.len());
        let is_second = self.variables.iter().any(|(_, other)| *other == sort);
        let again = format!("that {}{}", if is_second { "other " } else { "" }, self.noun(sort));
        let range = Range { mark: mark(at), set: self.phrase(set), again };
        self.variables.push((variable.clone(), sort));
        let said = body(self);
        self.variables.truncate(at);
        (range, said)
    }

    pub fn phrase(&mut self, term: &Expr) -> String {
        match term {
            Expr::Number(number) => number.to_string(),
            Expr::Set(_) => "nothing".to_owned(),
            Expr::Var(variable) => mark(self.place(variable).unwrap_or(0)).to_string(),
            Expr::Apply(op, parts) => self.application(*op, parts),
            Expr::Fold(fold, variable, parts) => self.fold(*fold, variable, parts),
        }
    }

    /// What is so if `term` is other than zero.
    fn clause(&mut self, term: &Expr) -> String {
        if let Expr::Apply(Op::Subtract, parts) = term
            && parts[0].is(1.0)
            && let Some(denied) = self.phrase(&parts[1]).strip_prefix("whether ")
        {
            return format!("it is not true that {denied}");
        }
        let phrase = self.phrase(term);
        phrase.strip_prefix("whether ").map_or_else(|| format!("{phrase} is not zero"), str::to_owned)
    }

    fn application(&mut self, op: Op, parts: &[Expr]) -> String {
        if let Op::Call(at) | Op::Fact(at) = op {
            let definition = &self.theory.definitions[at];
            let sorts = definition.parameters.iter().map(|(_, sort)| Some(*sort));
            let arguments: Vec<String> = parts.iter().zip(sorts).map(|(part, sort)| self.of_sort(part, sort)).collect();
            return self.call(definition, &arguments);
        } else if op == Op::If {
            let (then, otherwise) = (self.phrase(&parts[1]), self.phrase(&parts[2]));
            return format!("{then} if {}, and otherwise {otherwise}", self.clause(&parts[0]));
        }
        let sort = parts.iter().find_map(|part| self.sort_of(part));
        let said: Vec<String> = parts.iter().map(|part| self.of_sort(part, sort)).collect();
        let (opening, joint) = match op {
            Op::Add => ("", "plus"),
            Op::Subtract => ("", "minus"),
            Op::Multiply => ("", "times"),
            Op::Divide => ("", "divided by"),
            Op::Union => ("", "and"),
            Op::Intersection => ("", "that are among"),
            Op::Difference => ("", "other than"),
            Op::Member => ("whether ", "is one of"),
            Op::Compare(test) => match test.0 {
                [false, true, false] => ("whether ", "is"),
                [true, false, true] => ("whether ", "is not"),
                [true, false, _] => ("whether ", "is less than"),
                [true, true, _] => ("whether ", "is at most"),
                [false, true, true] => ("whether ", "is at least"),
                [false, false, _] => ("whether ", "is more than"),
            },
            _ => ("", ""),
        };
        format!("{opening}{}", said.join(&format!(" {joint} ")))
    }

    fn fold(&mut self, fold: Fold, variable: &Name, parts: &[Expr]) -> String {
        let say = |speaker: &mut Self| {
            if fold == Fold::Filter { speaker.clause(&parts[1]) } else { speaker.phrase(&parts[1]) }
        };
        let (range, body) = self.within(variable, &parts[0], say);
        let is_about_it = |noun: &Noun| {
            noun.rest == format!(" of {}", range.mark) || noun.verb(range.mark).is_some_and(|(_, tail)| tail.is_empty())
        };
        let whole = match (fold, Noun::of(&body).filter(is_about_it)) {
            (Fold::Filter, _) => return format!("{} where {}", range.set, body.replace(range.mark, &range.again)),
            (Fold::Sum, _) if parts[1].is(1.0) => return format!("the number of {}", range.set),
            (Fold::Sum, Some(noun)) if noun.is_plural() => return format!("the {} among {}", noun.head, range.set),
            (Fold::Sum, Some(noun)) => return format!("the total {} of {}", noun.head, range.set),
            (Fold::Sum, _) if body.starts_with("whether ") => {
                return format!("how often {}", range.introduced(&body["whether ".len()..], "one"));
            }
            (Fold::Sum, _) => "total",
            (Fold::Product, _) => "product",
            (Fold::Max | Fold::Norm(_), _) => "greatest",
            (Fold::Min, _) => "least",
            (Fold::Mean | Fold::Draw, _) => "average",
        };
        format!("the {whole} of {}", range.introduced(&body, "each"))
    }

    /// A term that is an item of `sort`, if it has one.
    fn of_sort(&mut self, term: &Expr, sort: Option<usize>) -> String {
        match (self.settled(term), sort) {
            (Expr::Number(item), Some(sort)) => self.item(sort, item.real() as usize),
            (term, _) => self.phrase(&term),
        }
    }

    /// A call that gives an item, replaced by its body where constant arguments leave that simpler than the call.
    fn settled(&self, term: &Expr) -> Expr {
        let Expr::Apply(Op::Call(at), arguments) = term else { return term.clone() };
        let definition = &self.theory.definitions[*at];
        let names = definition.parameters.iter().map(|(name, _)| name.clone());
        let mut body = definition.body.substituted(&names.zip(arguments.iter().cloned()).collect::<Vec<_>>());
        body.transform(&mut |part| {
            *part = match (&*part, part.parts()) {
                (Expr::Apply(Op::Compare(test), _), [Expr::Number(a), Expr::Number(b)]) => {
                    Expr::number(test.holds(a.compare(*b)).into())
                }
                (Expr::Apply(Op::Multiply, _), [zero, _] | [_, zero]) if zero.is(0.0) => zero.clone(),
                (Expr::Apply(Op::If, _), [test, _, otherwise]) if test.is(0.0) => otherwise.clone(),
                (Expr::Apply(Op::If, _), [test, then, _]) if test.is(1.0) => then.clone(),
                _ => return,
            }
        });
        if matches!(definition.kind, Kind::Item(_)) && body.size() < term.size() { body } else { term.clone() }
    }

    /// A definition's `##` line, or failing that its name, about these arguments.
    pub fn call(&self, definition: &Definition, arguments: &[String]) -> String {
        let mut text = definition.gloss.trim_end_matches('.').to_owned();
        if text.is_empty() {
            return self.unglossed(definition, arguments);
        } else if ["The ", "Whether ", "How ", "What "].iter().any(|first| text.starts_with(first)) {
            text[..1].make_ascii_lowercase();
        }
        for ((name, sort), argument) in definition.parameters.iter().zip(arguments) {
            let (slot, noun) = (format!("{{{name}}}"), self.noun(Some(*sort)));
            // An aside that names a parameter helps beside a formula, and only gets in the way here.
            text = text.replace(&format!(", of {slot},"), "");
            for titled in [format!("the {noun} {slot}"), format!("{noun} {slot}")] {
                text = replace_words(&text, &titled, &slot);
            }
            if text.starts_with(&format!("{slot} ")) {
                text = format!("whether {text}");
            } else if let Some(owned) = text.strip_prefix(&format!("{slot}'s ")).and_then(Noun::of) {
                text = format!("the {} of {slot}{}", owned.head, owned.rest);
            }
            text = replace_words(&text, &format!("no {slot}"), &format!("nothing of {slot}")).replace(&slot, argument);
        }
        text
    }

    fn unglossed(&self, definition: &Definition, arguments: &[String]) -> String {
        let name = definition.name.replace('_', " ");
        let is_test = matches!(definition.body, Expr::Apply(Op::Compare(_) | Op::Member, _))
            || self.theory.declarations.facts.iter().any(|fact| fact.name == definition.name && fact.is_boolean);
        match (is_test, arguments) {
            (true, []) => format!("whether \"{name}\" is true"),
            (true, _) => format!("whether \"{name}\" is true of {}", arguments.join(" and ")),
            (false, []) => format!("the {name}"),
            (false, _) => format!("the {name} of {}", arguments.join(" and ")),
        }
    }

    fn place(&self, variable: &Name) -> Option<usize> {
        self.variables.iter().rposition(|(name, _)| name == variable)
    }

    /// Of an item or a set.
    fn sort_of(&self, term: &Expr) -> Option<usize> {
        match term {
            Expr::Var(variable) => self.variables[self.place(variable)?].1,
            Expr::Apply(Op::Call(at) | Op::Fact(at), _) => self.theory.definitions[*at].kind.sort(),
            Expr::Apply(Op::If, parts) => parts[1..].iter().find_map(|part| self.sort_of(part)),
            Expr::Apply(Op::Compare(_) | Op::Member, _) => None,
            Expr::Apply(_, parts) => parts.iter().find_map(|part| self.sort_of(part)),
            Expr::Fold(Fold::Filter, _, parts) => self.sort_of(&parts[0]),
            _ => None,
        }
    }
}
