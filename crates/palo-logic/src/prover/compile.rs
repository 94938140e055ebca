//! From clauses to instructions. Each names its successor in a table apart, so reordering compiles nothing.

use std::cmp::Ordering;

use foldhash::HashMap;

use super::{
    Arrangement, Clause, MOST_ARRANGED_CLAUSES,
    arithmetic::{Expression, Functions},
    builtins::{BUILTINS, Builtin},
    cell::Template,
    database::Changing,
    table::Table,
};
use crate::{Functor, Symbol, Symbols, Term, Var};

/// Where a proof of the query arrives.
pub(super) const ANSWER: u32 = 0;
/// Where each body ends.
pub(super) const RETURN: u32 = 1;

#[derive(Debug)]
pub(super) enum Instruction {
    Answer,
    Return,
    Call(u32, Template),
    Builtin(Builtin, Template),
    Compare(fn(Ordering) -> bool, Box<[Expression; 2]>),
    /// `call/N`, with N.
    CallTerm(usize, Template),
    /// Goes on, and on backtracking goes to this instruction instead.
    Or(u32),
    /// Notes in a variable of the clause how many choices there are.
    Mark(usize),
    /// Drops the choices made since the `Mark` of this variable, but for a number of them.
    CutTo(usize, usize),
    Cut,
    Fail,
    Skip,
}

#[derive(Debug)]
pub(super) enum Predicate {
    Unknown(Functor),
    Changing(Changing),
    /// Facts of constants alone, which need no rules.
    Facts(Table),
    /// Row `n` stands for whichever rule the arrangement puts at `first + n`.
    Rules {
        heads: Table,
        first: usize,
    },
}

#[derive(Debug)]
pub(super) struct Rule {
    /// The caller's number for it, if it is the caller's and its predicate has a rule.
    pub clause: Option<usize>,
    pub variables: usize,
    /// Each argument that is a variable's first occurrence, with that variable.
    pub copied: Vec<(usize, usize)>,
    /// The other arguments, which are unified with those of `patterns`.
    pub matched: Vec<usize>,
    pub patterns: Template,
    /// The instruction whose successor is the first goal.
    pub entry: u32,
    /// The first and last instruction of each goal.
    pub goals: Vec<(u32, u32)>,
}

#[derive(Debug, Default)]
pub(super) struct Code {
    pub instructions: Vec<Instruction>,
    pub predicates: Vec<Predicate>,
    pub by_functor: HashMap<Functor, u32>,
    pub rules: Vec<Rule>,
    /// The rule of each of the caller's clauses that has one.
    pub by_clause: HashMap<usize, u32>,
    pub as_written: Arrangement,
}

/// A clause, with the caller's number for it.
pub(super) type Numbered<'a> = (Option<usize>, &'a Clause);

pub(super) struct Compiler<'a> {
    pub code: Code,
    symbols: &'a Symbols,
    functions: &'a Functions,
    /// Those of the rule in hand, with the ones that `Mark` uses.
    variables: usize,
}

impl<'a> Compiler<'a> {
    pub fn new(symbols: &'a Symbols, functions: &'a Functions) -> Self {
        let mut compiler = Self { code: Code::default(), symbols, functions, variables: 0 };
        compiler.emit(Instruction::Answer);
        compiler.emit(Instruction::Return);
        compiler
    }

    pub fn define(&mut self, functor: Functor, clauses: &[Numbered]) {
        let (number, arity) = (self.number(functor), functor.arity as usize);
        let is_plain = |(_, clause): &Numbered| clause.body.is_empty() && clause.variables == 0;
        if clauses.len() <= MOST_ARRANGED_CLAUSES || clauses.iter().all(is_plain) {
            self.code.predicates[number as usize] = self.predicate(arity, clauses, None);
            return;
        }
        // One rule among many facts would spoil their index, so each long run of facts is a predicate of its own.
        let all = Term::new(functor.name, (0..functor.arity).map(|var| Term::Var(Var(var))));
        let bridge = Clause { head: all, body: Vec::new(), variables: arity };
        let (mut outer, mut inner) = (Vec::new(), HashMap::default());
        for run in clauses.chunk_by(|a, b| is_plain(a) && is_plain(b)) {
            if run.len() > MOST_ARRANGED_CLAUSES / 4 {
                inner.insert(outer.len(), self.code.predicates.len() as u32);
                self.code.predicates.push(Predicate::Unknown(functor));
                self.code.predicates[inner[&outer.len()] as usize] = self.predicate(arity, run, None);
                outer.push((None, &bridge));
            } else {
                outer.extend(run);
            }
        }
        self.code.predicates[number as usize] = self.predicate(arity, &outer, Some(&inner));
    }

    /// `bridges` gives the places of clauses that only pass their arguments on, and to which predicate.
    fn predicate(&mut self, arity: usize, clauses: &[Numbered], bridges: Option<&HashMap<usize, u32>>) -> Predicate {
        let heads = Table::new(arity, clauses.iter().map(|(_, clause)| &clause.head));
        let has_body = clauses.iter().any(|(_, clause)| !clause.body.is_empty());
        if !has_body && bridges.is_none() && heads.is_flat() {
            return Predicate::Facts(heads);
        }
        let first = self.code.rules.len();
        for (place, &(number, clause)) in clauses.iter().enumerate() {
            let mut rule = self.rule(number.filter(|_| has_body), clause);
            if let Some(&inner) = bridges.and_then(|bridges| bridges.get(&place)) {
                rule.goals.push(self.single(Instruction::Call(inner, Template::of(clause.head.args()))));
            }
            self.code.as_written.link(&rule, 0..rule.goals.len());
            self.code.by_clause.extend(number.map(|number| (number, (first + place) as u32)));
            self.code.as_written.rules.push((first + place) as u32);
            self.code.rules.push(rule);
        }
        let may_move = has_body && clauses.len() <= MOST_ARRANGED_CLAUSES;
        Predicate::Rules { heads: if may_move { heads.without_indexes() } else { heads }, first }
    }

    fn rule(&mut self, number: Option<usize>, clause: &Clause) -> Rule {
        let (args, mut is_seen) = (clause.head.args(), vec![false; clause.variables]);
        let (mut copied, mut matched) = (Vec::new(), Vec::new());
        for (place, arg) in args.iter().enumerate() {
            match arg {
                Term::Var(var) if !std::mem::replace(&mut is_seen[var.index()], true) => {
                    copied.push((place, var.index()))
                }
                _ => matched.push(place),
            }
        }
        self.variables = clause.variables;
        let goals: Vec<_> = clause.body.iter().map(|goal| self.goal(goal, None)).collect();
        let (patterns, entry) = (Template::of(matched.iter().map(|&place| &args[place])), self.emit(Instruction::Skip));
        Rule { clause: number, variables: self.variables, copied, matched, patterns, entry, goals }
    }

    /// The first and last instruction of a goal. Within a condition, a cut goes back only to the mark `condition`.
    fn goal(&mut self, goal: &Term, condition: Option<usize>) -> (u32, u32) {
        let Some(functor) = goal.functor() else { return self.single(Instruction::CallTerm(1, Template::of([goal]))) };
        let [truth, falsity] = ["true", "fail"].map(|name| Term::Atom(self.symbols.get(name).unwrap_or(Symbol::NIL)));
        match (self.symbols.name(functor.name), goal.args()) {
            (",", [first, second]) => {
                let parts = [self.goal(first, condition), self.goal(second, condition)];
                self.chain(&parts)
            }
            (";" | "|", [either, or]) => match (either.functor().map(|f| self.symbols.name(f.name)), either.args()) {
                (Some("->"), [test, then]) => self.branches(Some(test), then, or, condition),
                _ => self.branches(None, either, or, condition),
            },
            ("->", [test, then]) => self.branches(Some(test), then, &falsity, condition),
            ("\\+", [test]) => self.branches(Some(test), &falsity, &truth, condition),
            (name, args) => self.simple_goal(functor, name, args, condition),
        }
    }

    #[inline(never)]
    fn simple_goal(&mut self, functor: Functor, name: &str, args: &[Term], condition: Option<usize>) -> (u32, u32) {
        let builtin = BUILTINS.iter().find(|builtin| (builtin.0, builtin.1) == (name, functor.arity));
        let instruction = match (name, args, builtin) {
            ("true", [], _) => Instruction::Skip,
            ("fail", [], _) => Instruction::Fail,
            ("!" | "$", [], _) => condition.map_or(Instruction::Cut, |mark| Instruction::CutTo(mark, 1)),
            ("call", [_, ..], _) => Instruction::CallTerm(args.len(), Template::of(args)),
            (_, [a, b], Some(&(_, _, builtin @ Builtin::Numbers(holds)))) => {
                match (self.functions.compile(a), self.functions.compile(b)) {
                    (Some(a), Some(b)) => Instruction::Compare(holds, Box::new([a, b])),
                    _ => Instruction::Builtin(builtin, Template::of(args)),
                }
            }
            (_, _, Some((_, _, builtin))) => Instruction::Builtin(*builtin, Template::of(args)),
            _ => Instruction::Call(self.number(functor), Template::of(args)),
        };
        self.single(instruction)
    }

    fn branches(&mut self, test: Option<&Term>, either: &Term, or: &Term, condition: Option<usize>) -> (u32, u32) {
        let (or, end) = (self.goal(or, condition), self.single(Instruction::Skip));
        self.chain(&[or, end]);
        let (fork, either) = (self.single(Instruction::Or(or.0)), self.goal(either, condition));
        let Some(test) = test else { return self.chain(&[fork, either, end]) };
        let mark = self.variables;
        self.variables += 1;
        let (start, commit) = (self.single(Instruction::Mark(mark)), self.single(Instruction::CutTo(mark, 0)));
        let test = self.goal(test, Some(mark));
        self.chain(&[start, fork, test, commit, either, end])
    }

    fn chain(&mut self, parts: &[(u32, u32)]) -> (u32, u32) {
        parts.windows(2).for_each(|pair| self.code.as_written.successors[pair[0].1 as usize] = pair[1].0);
        (parts[0].0, parts[parts.len() - 1].1)
    }

    #[inline(never)]
    fn single(&mut self, instruction: Instruction) -> (u32, u32) {
        let place = self.emit(instruction);
        (place, place)
    }

    fn emit(&mut self, instruction: Instruction) -> u32 {
        self.code.instructions.push(instruction);
        self.code.as_written.successors.push(RETURN);
        self.code.instructions.len() as u32 - 1
    }

    fn number(&mut self, functor: Functor) -> u32 {
        let Code { by_functor, predicates, .. } = &mut self.code;
        *by_functor.entry(functor).or_insert_with(|| {
            predicates.push(Predicate::Unknown(functor));
            predicates.len() as u32 - 1
        })
    }
}
