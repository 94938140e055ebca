//! Depth-first search for proofs, in Prolog's order.

use std::ops::ControlFlow;

use super::{
    Answer, Arrangement, Ending, Listener, Prover, Query, Run,
    builtins::Builtin,
    cell::{Cell, Tag},
    compile::{ANSWER, Instruction, Predicate, RETURN},
    database::{Changing, Database},
    heap::{Copied, Heap},
    names::Names,
    table::Table,
};
use crate::Functor;

/// The fuel of one inference. Lesser work, such as a head that does not match, takes one unit.
pub(super) const INFERENCE: i64 = 64;
/// So few rows are tried one by one sooner than a loop is set up, or an index is searched.
pub(super) const FEW_ROWS: usize = 6;

/// The memory for running queries, one after another. Each thread needs its own.
#[derive(Debug)]
pub struct Machine<'p> {
    pub(super) prover: &'p Prover,
    pub(super) heap: Heap,
    /// What each open `findall/3` has collected, where its part of that begins, and the size of it all.
    /// An open count has its number of answers among the `bags`.
    pub(super) collected: Vec<Copied>,
    pub(super) bags: Vec<usize>,
    pub(super) collected_cells: usize,
    pub(super) choices: Vec<Choice<'p>>,
    pub(super) database: Database,
    pub(super) names: Names,
    /// What `throw/1` threw. An error of a built-in has no such term.
    pub(super) ball: Option<Copied>,
    /// Whether the search has gone back to a `catch/3` for an error, and not for a failure.
    pub(super) is_catching: bool,
    frames: Vec<Frame>,
    at: Position,
}

/// What to do next.
#[derive(Clone, Copy, Debug, Default)]
struct Position {
    instruction: u32,
    frame: u32,
    /// Where the variables of the frame's clause begin.
    base: u32,
}

/// A clause that has been entered.
#[derive(Clone, Copy, Debug)]
struct Frame {
    then: Position,
    /// How many choices a cut leaves.
    choices: u32,
}

/// Where to go back to on failure, with the sizes that everything had then.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice<'p> {
    at: Position,
    cells: u32,
    pub bindings: u32,
    frames: u32,
    pub args: u32,
    /// The predicate and the rows that are left to try, or none for the other side of an `Or`.
    pub predicate: Option<&'p Predicate>,
    pub rows: &'p [u32],
    pub has_matched: bool,
}

impl<'p> Machine<'p> {
    pub(super) fn new(prover: &'p Prover) -> Self {
        let (heap, collected, bags, frames, choices, at, database, names, ball) = Default::default();
        Self {
            prover,
            heap,
            collected,
            bags,
            collected_cells: 0,
            database,
            names,
            ball,
            is_catching: false,
            frames,
            choices,
            at,
        }
    }

    /// Where the variables of the clause in hand begin.
    pub(super) fn base(&self) -> usize {
        self.at.base as usize
    }

    /// Searches until the listener has had enough, nothing is left, or `limit` inferences are used.
    pub fn run(&mut self, query: &Query, arrangement: &Arrangement, limit: u64, listener: &mut impl Listener) -> Run {
        let fuel = limit.min(1 << 48) as i64 * INFERENCE;
        (self.heap.fuel, self.collected_cells, self.at) =
            (fuel, 0, Position { instruction: ANSWER, frame: 0, base: 0 });
        self.heap.cells.clear();
        self.heap.trail.clear();
        self.collected.clear();
        self.bags.clear();
        self.frames.clear();
        self.choices.clear();
        self.database.clear();
        self.names.clear();
        (self.ball, self.is_catching) = (None, false);
        let mut start = self.begin(query, arrangement, listener);
        let ending = loop {
            match start.and_then(|succeeded| self.search(succeeded, query, arrangement, listener)) {
                Err(Ending::Raised) if self.go_to_catch() => start = Ok(false),
                Err(ending) => break ending,
            }
        };
        if ending == Ending::CutOff || self.heap.fuel < 0 {
            return Run { ending: Ending::CutOff, inferences: limit };
        }
        Run { ending, inferences: ((fuel - self.heap.fuel) / INFERENCE) as u64 }
    }

    fn begin(
        &mut self,
        query: &Query,
        arrangement: &Arrangement,
        listener: &mut impl Listener,
    ) -> Result<bool, Ending> {
        let base = self.heap.add_variables(query.variables);
        let terms = self.heap.add(&query.terms, base);
        match query.predicate {
            Some(predicate) => {
                self.call(&self.prover.code.predicates[predicate as usize], terms, arrangement, listener)
            }
            None => self.call_term(terms, 1, arrangement, listener),
        }
    }

    /// Drops the choices made since the innermost `catch/3` whose goal is running, if there is one.
    ///
    /// The choice that a `catch/3` leaves leads to `'$caught'`, and its first variable is bound while its goal has exited.
    #[cold]
    fn go_to_catch(&mut self) -> bool {
        while let Some(choice) = self.choices.last().filter(|_| self.heap.spend()) {
            let instruction = &self.prover.code.instructions[choice.at.instruction as usize];
            let is_catch =
                choice.predicate.is_none() && matches!(instruction, Instruction::Builtin(Builtin::Caught, _));
            let exited = self.heap.cells.get(choice.at.base as usize).filter(|_| is_catch);
            if exited.is_some_and(|&exited| self.heap.resolve(exited).tag == Tag::Ref) {
                self.is_catching = true;
                return true;
            }
            self.choices.pop();
        }
        false
    }

    fn search(
        &mut self,
        mut succeeded: bool,
        query: &Query,
        arrangement: &Arrangement,
        listener: &mut impl Listener,
    ) -> Result<std::convert::Infallible, Ending> {
        let code = &self.prover.code;
        loop {
            if !self.heap.spend() {
                return Err(Ending::CutOff);
            }
            if !succeeded {
                succeeded = self.backtrack(arrangement, listener)?;
                continue;
            }
            let (here, base) = (self.at.instruction as usize, self.at.base as usize);
            self.at.instruction = arrangement.successors[here];
            match &code.instructions[here] {
                Instruction::Call(predicate, args) => {
                    succeeded = match (&code.predicates[*predicate as usize], &*args.0) {
                        (all @ Predicate::Facts(facts), &[a]) => self.look_up(all, facts, [a], here),
                        (all @ Predicate::Facts(facts), &[a, b]) if facts.arity() == 2 => {
                            self.look_up(all, facts, [a, b], here)
                        }
                        (all @ Predicate::Facts(facts), &[a, b, c]) if facts.arity() == 3 => {
                            self.look_up(all, facts, [a, b, c], here)
                        }
                        (predicate, _) => {
                            let args = self.heap.add(args, base);
                            self.call(predicate, args, arrangement, listener)?
                        }
                    };
                }
                Instruction::Builtin(builtin, args) => {
                    self.heap.fuel -= INFERENCE;
                    // A compound takes at least three cells.
                    let args = if let [a, b] = *args.0 {
                        [self.heap.argument(a, base), self.heap.argument(b, base), Cell::NIL]
                    } else {
                        let first = self.heap.add(args, base);
                        [first, first + 1, first + 2]
                            .map(|place| self.heap.cells.get(place).copied().unwrap_or(Cell::NIL))
                    };
                    succeeded = self.builtin(*builtin, args, query)?;
                }
                Instruction::Compare(holds, sides) => {
                    let (heap, functions) = (&mut self.heap, &self.prover.functions);
                    heap.fuel -= INFERENCE;
                    let left = functions.value(heap, &sides[0], base)?;
                    succeeded = holds(left.compare(functions.value(heap, &sides[1], base)?));
                }
                Instruction::CallTerm(count, args) => {
                    let args = self.heap.add(args, base);
                    succeeded = self.call_term(args, *count, arrangement, listener)?;
                }
                Instruction::Return => self.at = self.frames[self.at.frame as usize].then,
                Instruction::Or(other) => self.choose(Position { instruction: *other, ..self.at }, None, &[], 0),
                Instruction::Mark(mark) => self.heap.cells[base + mark] = Cell::int(self.choices.len() as i64),
                Instruction::CutTo(mark, kept) => self.choices.truncate(self.heap.cells[base + mark].place() + kept),
                Instruction::Cut => self.choices.truncate(self.frames[self.at.frame as usize].choices as usize),
                Instruction::Fail => succeeded = false,
                Instruction::Skip => {}
                Instruction::Answer => {
                    match listener.answer(Answer { heap: &self.heap, names: &self.names, variables: query.variables }) {
                        ControlFlow::Break(()) => return Err(Ending::Stopped),
                        ControlFlow::Continue(()) => succeeded = false,
                    }
                }
            }
        }
    }

    /// Calls facts with a few variables and constants, which touch the heap only if several rows match.
    #[inline(always)]
    fn look_up<const N: usize>(
        &mut self,
        predicate: &'p Predicate,
        facts: &'p Table,
        written: [Cell; N],
        here: usize,
    ) -> bool {
        self.heap.fuel -= INFERENCE;
        let mut args = written;
        for arg in &mut args {
            *arg = self.heap.argument(*arg, self.at.base as usize);
        }
        let Some((&row, rest)) = facts.candidates(&args, &self.heap.cells).split_first() else {
            if let Some(choice) = self.choices.last_mut()
                && choice.at.instruction as usize == here
                && choice.rows.len() > FEW_ROWS
            {
                choice.pass_over_failures(&mut self.heap, facts, written, choice.at.base as usize);
            }
            return false;
        };
        if !rest.is_empty() {
            self.heap.cells.extend_from_slice(&args);
            self.choose(self.at, Some(predicate), rest, self.heap.cells.len() - N);
        }
        let row = &facts.row(row)[..N];
        let matches = (0..N).all(|column| self.heap.fill(args[column], row[column]));
        if let Some(choice) = self.choices.last_mut().filter(|_| !rest.is_empty()) {
            choice.has_matched = matches;
        }
        matches
    }

    /// Calls the first of `count` terms, with the others as further arguments.
    fn call_term(
        &mut self,
        terms: usize,
        count: usize,
        arrangement: &Arrangement,
        listener: &mut impl Listener,
    ) -> Result<bool, Ending> {
        let (goal, code) = (self.heap.cells[terms], &self.prover.code);
        let (functor, own) = match goal.tag {
            Tag::Atom => (goal.functor(), 0),
            Tag::Struct => self.heap.open(goal),
            _ => return Err(Ending::Raised),
        };
        let args = self.heap.cells.len();
        for place in (own..own + functor.arity as usize).chain(terms + 1..terms + count) {
            self.heap.cells.push(self.heap.resolve(self.heap.cells[place]));
        }
        let functor = Functor { arity: functor.arity + count as u32 - 1, ..functor };
        let predicate = code.by_functor.get(&functor).ok_or(Ending::Unknown(functor))?;
        self.call(&code.predicates[*predicate as usize], args, arrangement, listener)
    }

    #[inline(always)]
    fn call(
        &mut self,
        predicate: &'p Predicate,
        args: usize,
        arrangement: &Arrangement,
        listener: &mut impl Listener,
    ) -> Result<bool, Ending> {
        let heads = match predicate {
            Predicate::Facts(heads) | Predicate::Rules { heads, .. } => heads,
            Predicate::Changing(changing) => return self.call_changing(changing, args, arrangement, listener),
            Predicate::Unknown(functor) => return Err(Ending::Unknown(*functor)),
        };
        self.heap.fuel -= INFERENCE;
        let rows = heads.candidates(&self.heap.cells[args..args + heads.arity()], &self.heap.cells);
        let Some((&row, rest)) = rows.split_first() else { return Ok(false) };
        let choices = self.choices.len();
        if !rest.is_empty() {
            self.choose(self.at, Some(predicate), rest, args);
        }
        Ok(self.try_row(predicate, row, args, choices, arrangement, listener))
    }

    #[inline(never)]
    fn call_changing(
        &mut self,
        changing: &Changing,
        args: usize,
        arrangement: &Arrangement,
        listener: &mut impl Listener,
    ) -> Result<bool, Ending> {
        let (predicates, Functor { name, arity }) = (&self.prover.code.predicates, changing.functor);
        if !self.database.has(changing.functor) {
            return self.call(&predicates[changing.unchanged as usize], args, arrangement, listener);
        }
        let args = self.heap.cells[args..args + arity as usize].to_vec();
        let head = self.heap.add_term(name, &args);
        self.heap.cells.push(head);
        self.call(&predicates[changing.reader as usize], self.heap.cells.len() - 1, arrangement, listener)
    }

    #[inline]
    fn choose(&mut self, at: Position, predicate: Option<&'p Predicate>, rows: &'p [u32], args: usize) {
        let [cells, bindings, frames, args] =
            [self.heap.cells.len(), self.heap.trail.len(), self.frames.len(), args].map(|len| len as u32);
        self.choices.push(Choice { at, cells, bindings, frames, args, predicate, rows, has_matched: false });
    }

    #[inline(always)]
    fn backtrack(&mut self, arrangement: &Arrangement, listener: &mut impl Listener) -> Result<bool, Ending> {
        let choices = self.choices.len().checked_sub(1).ok_or(Ending::Exhausted)?;
        let choice = &mut self.choices[choices];
        self.heap.undo(choice.bindings as usize);
        self.heap.cells.truncate(choice.cells as usize);
        self.frames.truncate(choice.frames as usize);
        self.at = choice.at;
        let (Some(predicate), [row, rest @ ..]) = (choice.predicate, choice.rows) else {
            self.choices.pop();
            return Ok(true);
        };
        let (args, has_matched) = (choice.args as usize, choice.has_matched);
        choice.rows = rest;
        if rest.is_empty() {
            self.choices.pop();
        }
        let matches = self.try_row(predicate, *row, args, choices, arrangement, listener);
        self.heap.fuel -= if matches && has_matched { INFERENCE } else { 0 };
        Ok(matches)
    }

    /// Tries one clause of a call that was made when there were so many `choices`.
    #[inline(always)]
    fn try_row(
        &mut self,
        predicate: &Predicate,
        row: u32,
        args: usize,
        choices: usize,
        arrangement: &Arrangement,
        listener: &mut impl Listener,
    ) -> bool {
        let matches = match predicate {
            Predicate::Facts(facts) => self.heap.fill_all(args, facts.row(row)),
            Predicate::Rules { first, .. } => {
                self.enter(arrangement.rules[first + row as usize], args, choices, arrangement, listener)
            }
            Predicate::Unknown(_) | Predicate::Changing(_) => false,
        };
        if let Some(choice) = self.choices.get_mut(choices) {
            choice.has_matched |= matches;
        }
        matches
    }

    #[inline(always)]
    fn enter(
        &mut self,
        rule: u32,
        args: usize,
        choices: usize,
        arrangement: &Arrangement,
        listener: &mut impl Listener,
    ) -> bool {
        let (rule, heap) = (&self.prover.code.rules[rule as usize], &mut self.heap);
        let base = heap.add_variables(rule.variables);
        for &(arg, variable) in &rule.copied {
            heap.cells[base + variable] = heap.cells[args + arg];
        }
        let patterns = heap.add(&rule.patterns, base);
        for (pattern, arg) in (patterns..).zip(&rule.matched) {
            if !heap.unify(heap.cells[pattern], heap.cells[args + arg]) {
                return false;
            }
        }
        if let Some(clause) = rule.clause {
            listener.entered(clause);
        }
        // A last call returns straight to its caller's caller, so that an answer from deep recursion is cheap.
        let then = if self.at.instruction == RETURN { self.frames[self.at.frame as usize].then } else { self.at };
        let instruction = arrangement.successors[rule.entry as usize];
        self.at = Position { instruction, frame: self.frames.len() as u32, base: base as u32 };
        self.frames.push(Frame { then, choices: choices as u32 });
        heap.has_room(heap.cells.len() + self.frames.len() + 4 * self.choices.len())
    }
}
