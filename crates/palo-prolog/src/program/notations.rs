//! From grammar rules, `=>` rules and clauses for other modules to the plain clauses that Prolog runs for them.

use palo_logic::{Clause, Functor, Symbol, Symbols, Term, Var};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Notation {
    Plain,
    Grammar,
    SingleSided,
}

/// The module that a clause is for, and whether its body runs there too.
type Qualifier = Option<(Symbol, bool)>;

pub(super) fn clause(term: Term, symbols: &mut Symbols) -> Result<(Clause, Qualifier, Notation), &'static str> {
    let is = |term: &Term, names: &[&str]| match term {
        Term::Compound(name, args) => args.len() == 2 && names.contains(&symbols.name(*name)),
        _ => false,
    };
    if !(is(&term, &["-->", "=>", ":"]) || is(&term, &[":-"]) && is(&term.args()[0], &[":"])) {
        return Ok((Clause::new(term, symbols), None, Notation::Plain));
    }
    let mut variables = 0;
    term.each_var(&mut |var| variables = variables.max(var.0 + 1));
    Translator { symbols, variables, goals: Vec::new() }.clause(&term)
}

/// The last clause of a predicate of `=>` rules, which raises an error.
pub(super) fn no_rule_matches(functor: Functor, symbols: &mut Symbols) -> Clause {
    let head = Term::new(functor.name, (0..functor.arity).map(|var| Term::Var(Var(var))));
    Clause { head, body: vec![Term::Atom(symbols.intern("$raise"))], variables: functor.arity as usize }
}

struct Translator<'s> {
    symbols: &'s mut Symbols,
    variables: u32,
    goals: Vec<Term>,
}

impl Translator<'_> {
    fn clause(mut self, term: &Term) -> Result<(Clause, Qualifier, Notation), &'static str> {
        let (outer, term) = self.unqualified(term);
        let (notation, head, body) = match (self.name(term), term.args()) {
            ("-->", [head, body]) => (Notation::Grammar, head, Some(body)),
            ("=>", [head, body]) => (Notation::SingleSided, head, Some(body)),
            (":-", [head, body]) => (Notation::Plain, head, Some(body)),
            _ => (Notation::Plain, term, None),
        };
        let halves = head.args_of::<2>(Symbol::COMMA).filter(|_| notation != Notation::Plain);
        let (head, beside) = halves.map_or((head, None), |[head, beside]| (head, Some(beside)));
        let (inner, head) = self.unqualified(head);
        let name = head.functor().ok_or("a rule must begin with a name")?.name;
        let mut args = head.args().to_vec();
        match (notation, body) {
            (Notation::Grammar, Some(body)) => {
                let (start, end) = (self.fresh(), self.fresh());
                let middle = if beside.is_some() { self.fresh() } else { end.clone() };
                self.goals = self.sequence(body, &start, &middle)?;
                let pushed_back = beside.map(|list| self.sequence(list, &end, &middle)).transpose()?;
                self.goals.extend(pushed_back.into_iter().flatten());
                args.extend([start, end]);
            }
            (Notation::SingleSided, _) => {
                let given = args.iter().map(|_| self.fresh()).collect();
                let patterns = std::mem::replace(&mut args, given);
                let [patterns, given] = [patterns, args.clone()].map(|terms| Term::new(Symbol::BRACES, terms));
                let (matching, cut) = (self.term("$match", [patterns, given]), self.term("!", []));
                self.goals =
                    [Some(matching), beside.cloned(), Some(cut), body.cloned()].into_iter().flatten().collect();
            }
            _ => self.goals.extend(body.cloned()),
        }
        let qualifier = inner.map(|name| (name, false)).or(outer.map(|name| (name, true)));
        Ok((
            Clause { head: Term::new(name, args), body: self.goals, variables: self.variables as usize },
            qualifier,
            notation,
        ))
    }

    /// The goals that take a part of a grammar rule from the list `from` to the list `to`.
    fn sequence(&mut self, mut part: &Term, from: &Term, to: &Term) -> Result<Vec<Term>, &'static str> {
        let (mut goals, mut from) = (Vec::new(), from.clone());
        while let Some([first, rest]) = part.args_of(Symbol::COMMA) {
            let middle = self.fresh();
            goals.extend(self.part(first, &from, &middle)?);
            (part, from) = (rest, middle);
        }
        goals.extend(self.part(part, &from, to)?);
        Ok(goals)
    }

    fn part(&mut self, part: &Term, from: &Term, to: &Term) -> Result<Vec<Term>, &'static str> {
        let (name, ends) = (self.name(part).to_owned(), [from.clone(), to.clone()]);
        let stay = self.term("=", ends.clone());
        let goal = match (part, name.as_str(), part.args()) {
            (Term::Atom(Symbol::NIL | Symbol::BRACES), ..) => stay,
            (Term::List(_), _, [items @ .., Term::Atom(Symbol::NIL)]) => {
                self.term("=", [from.clone(), Term::list(items.to_vec(), to.clone())])
            }
            (Term::Text(text), ..) => {
                let codes =
                    self.symbols.name(*text).chars().map(|letter| Term::Int(u32::from(letter).into())).collect();
                self.term("=", [from.clone(), Term::list(codes, to.clone())])
            }
            (Term::Int(_) | Term::Float(_), ..) => return Err("a number cannot be a part of a grammar rule"),
            (Term::Var(_) | Term::List(_), ..) | (_, ":", [_, _]) => {
                self.term("phrase", [part.clone()].into_iter().chain(ends))
            }
            (_, ",", [_, _]) => return self.sequence(part, from, to),
            (_, "!", []) => return Ok(vec![part.clone(), stay]),
            (_, "{}", [goal]) => return Ok(vec![goal.clone(), stay]),
            (_, "\\+", [inner]) => {
                let nowhere = self.fresh();
                let inner = self.goal(inner, from, &nowhere)?;
                return Ok(vec![self.term("\\+", [inner]), stay]);
            }
            (_, ";" | "|", [either, or]) => {
                let branches = [self.goal(either, from, to)?, self.goal(or, from, to)?];
                self.term(";", branches)
            }
            (_, "->" | "*->", [test, then]) => {
                let middle = self.fresh();
                let sides = [self.goal(test, from, &middle)?, self.goal(then, &middle, to)?];
                self.term(&name, sides)
            }
            (Term::Atom(name) | Term::Compound(name, _), _, args) => Term::new(*name, args.iter().cloned().chain(ends)),
        };
        Ok(vec![goal])
    }

    fn goal(&mut self, part: &Term, from: &Term, to: &Term) -> Result<Term, &'static str> {
        let goals = self.sequence(part, from, to)?.into_iter().rev();
        Ok(goals.reduce(|rest, goal| Term::new(Symbol::COMMA, [goal, rest])).expect("each part has a goal"))
    }

    fn unqualified<'t>(&self, mut term: &'t Term) -> (Option<Symbol>, &'t Term) {
        let mut module = None;
        while let (":", [Term::Atom(name), inner]) = (self.name(term), term.args()) {
            (module, term) = (Some(*name), inner);
        }
        (module, term)
    }

    fn fresh(&mut self) -> Term {
        self.variables += 1;
        Term::Var(Var(self.variables - 1))
    }

    fn term(&mut self, name: &str, args: impl IntoIterator<Item = Term>) -> Term {
        Term::new(self.symbols.intern(name), args)
    }

    fn name(&self, term: &Term) -> &str {
        term.functor().map_or("", |functor| self.symbols.name(functor.name))
    }
}
