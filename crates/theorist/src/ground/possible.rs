//! The instances of a clause whose conditions may all be true.
//!
//! An atom may be true if it is a fact, a default or part of the query, or if a clause concludes it, perhaps as one
//! of several alternatives, from atoms that may be. Making every other atom false satisfies every other instance, and
//! neither forbids a default nor touches the query, so those instances can change no answer.
//!
//! The atoms are found on demand by tabled resolution (Tamaki and Sato, 1986), with a list of work instead of a stack.

use super::{Universe, builtins::Fault};
use crate::{
    Limit, Theory,
    syntax::{
        Builtin,
        atom::{self, Bindings, UNBOUND, is_constant},
    },
    theory::Literal,
    tuples::Tuples,
};

/// Guesses at how many atoms match a derived condition, by whether all, some or none of its variables are bound.
const DERIVED_COSTS: [usize; 3] = [1, 64, 1 << 30];
const END: u32 = u32::MAX;

/// What may be true for one query.
#[derive(Default)]
pub(super) struct Possible {
    pub universe: Universe,
    /// Whether defaults may be assumed.
    assuming: bool,
    /// Predicates that may be true of anything.
    pub open: Vec<u32>,
    /// The atoms of the query.
    pub seeds: Tuples,
    /// The patterns that have been asked for. Each has a table.
    calls: Tuples,
    tables: Vec<Table>,
    /// Atoms, each with its table's number in place of its predicate.
    answers: Tuples,
    earlier_answers: Vec<u32>,
    waiters: Vec<SuspendedFrame>,
    work: Vec<Frame>,
    steps: u64,
}

/// The latest of a pattern's answers and of those waiting for them. Each leads to the one before.
#[derive(Clone, Copy)]
struct Table {
    answer: u32,
    waiter: u32,
}

/// A clause that is partly bound.
#[derive(Clone)]
struct Frame {
    /// The table that gets its conclusion, and which literal that is; or `None` for the clause that was asked about.
    serves: Option<(u32, u32)>,
    bindings: Bindings,
    /// A bit for each condition that has been matched. Those past the last bit are taken to be possible.
    matched: u64,
}

struct SuspendedFrame {
    frame: Frame,
    condition: usize,
    earlier: u32,
}

/// What to do next with a frame.
enum Step {
    Drop,
    Match(usize),
    Finish,
}

impl Possible {
    /// Starts on another ground query. The steps go on being counted.
    pub fn reset(&mut self, assuming: bool) {
        self.assuming = assuming;
        [&mut self.seeds, &mut self.calls, &mut self.answers].into_iter().for_each(Tuples::clear);
        self.tables.clear();
        self.earlier_answers.clear();
        self.waiters.clear();
        self.work.clear();
    }

    pub fn restart_count(&mut self) {
        self.steps = 0;
    }

    #[inline]
    pub fn spend(&mut self, theory: &Theory, steps: usize) -> Result<(), Limit> {
        self.steps += steps as u64;
        if self.steps > theory.most_steps() { Err(Limit::Grounding(theory.most_steps())) } else { Ok(()) }
    }

    #[inline]
    pub fn is_seed(&self, atom: &[u32]) -> bool {
        if self.seeds.len() == 1 { self.seeds.row(0).iter().eq(atom) } else { self.seeds.find(atom).is_some() }
    }

    /// Whether only a fact or the query can make an atom of this predicate true.
    #[inline]
    pub fn is_given(&self, theory: &Theory, predicate: u32) -> bool {
        theory.predicate(predicate).heads.is_empty() && !self.is_assumable(theory, predicate)
    }

    #[inline]
    fn is_assumable(&self, theory: &Theory, predicate: u32) -> bool {
        self.assuming && theory.predicate(predicate).default.is_some() || self.open.contains(&predicate)
    }

    /// Adds to `found` each way to bind the `wanted` variables under which the negative literals' atoms may be true.
    ///
    /// It may add others too, since it checks nothing that is derived once all are bound. The literals are those of
    /// the clause numbered `owner`, or of the query.
    pub fn instances(
        &mut self,
        theory: &Theory,
        (owner, asked, wanted): (u32, &[Literal], u64),
        bindings: Bindings,
        found: &mut Vec<Bindings>,
    ) -> Result<(), Limit> {
        let literals_of = |frame: &Frame| match frame.serves {
            Some((_, head)) => theory.literals_of(&theory.clauses[theory.literals[head as usize].clause as usize]),
            None => asked,
        };
        self.work.push(Frame { serves: None, bindings, matched: 0 });
        while let Some(mut frame) = self.work.pop() {
            let (literals, waiting) = (literals_of(&frame), self.work.len());
            let head = frame.serves.map(|(table, head)| (table, &theory.literals[head as usize]));
            let clause = head.map_or(owner, |(_, head)| head.clause);
            let builtins = self.work_out(theory, literals, &mut frame);
            let missing = head.map_or(wanted, |(_, head)| head.variables) & !atom::bound(&frame.bindings);
            let step = if builtins == Ok(false) { Step::Drop } else { self.plan(theory, literals, &mut frame) };
            match (step, head, builtins) {
                (Step::Drop, ..) => {}
                (_, None, Ok(_)) if missing == 0 => found.push(frame.bindings),
                (Step::Match(condition), ..) => self.matching(theory, literals, condition, frame)?,
                (Step::Finish, _, Err(fault)) => return Err(self.universe.limit(theory, clause, fault)),
                (Step::Finish, Some((table, head)), _) if missing == 0 => {
                    self.answer(table, &atom::instance(&head.atom, &frame.bindings), literals_of);
                }
                (Step::Finish, ..) => self.try_each_value(theory, (clause, literals), missing, &frame)?,
            }
            self.spend(theory, (self.work.len() - waiting).max(1))?;
        }
        Ok(())
    }

    /// Works out the built-in conditions as far as the bindings allow, and says whether none is false.
    ///
    /// A fault counts only if no other condition rules the instance out, as `Q \= 0` does for `P / Q`.
    #[inline]
    fn work_out(&mut self, theory: &Theory, literals: &[Literal], frame: &mut Frame) -> Result<bool, Fault> {
        loop {
            let (before, mut outcome) = (frame.matched, Ok(true));
            for (place, condition) in builtins(theory, literals).enumerate().take(u64::BITS as usize) {
                if before >> place & 1 == 0 {
                    match self.universe.work_out(theory, condition, &mut frame.bindings) {
                        Ok(Some(false)) => return Ok(false),
                        Ok(holds) => frame.matched |= u64::from(holds.is_some()) << place,
                        Err(fault) => outcome = Err(fault),
                    }
                }
            }
            if frame.matched == before {
                return outcome;
            }
        }
    }

    /// Goes on with each value of a variable that no condition binds. A compound term is bound through its parts.
    fn try_each_value(
        &mut self,
        theory: &Theory,
        (clause, literals): (u32, &[Literal]),
        missing: u64,
        frame: &Frame,
    ) -> Result<(), Limit> {
        let is_open = |&word: &u32| !is_constant(word) && frame.bindings[atom::slot(word)] == UNBOUND;
        let open_part = |&whole: &u32| {
            let is_its = |(builtin, atom): &(Builtin, &[u32])| matches!(builtin, Builtin::Build(_)) && atom[1] == whole;
            builtins(theory, literals).find(is_its)?.1[2..].iter().copied().find(is_open)
        };
        let first = atom::variable(missing.trailing_zeros());
        let variable = std::iter::successors(Some(first), open_part).last().unwrap_or(first);
        let values = match self.universe.values(theory, clause, variable) {
            // The facts are checked for such numbers and terms when a query has them.
            Err(_) if !self.assuming => Vec::new(),
            values => values.map_err(|fault| self.universe.limit(theory, clause, fault))?,
        };
        self.work.extend(values.into_iter().rev().map(|constant| {
            let mut next = frame.clone();
            next.bindings[atom::slot(variable)] = constant;
            next
        }));
        Ok(())
    }

    /// Checks the conditions that can be looked up, and chooses the one that seems to have the fewest matches.
    fn plan(&self, theory: &Theory, literals: &[Literal], frame: &mut Frame) -> Step {
        let (bound, mut best) = (atom::bound(&frame.bindings), (usize::MAX, Step::Finish));
        for (place, literal) in literals.iter().enumerate().take(u64::BITS as usize) {
            let predicate = literal.atom[0];
            if literal.is_positive || frame.matched >> place & 1 == 1 || self.is_assumable(theory, predicate) {
                continue;
            }
            if theory.vocabulary.builtin(predicate).is_some() {
                continue;
            }
            let pattern = || atom::instance(&literal.atom, &frame.bindings);
            let cost = match (self.is_given(theory, predicate), literal.variables & !bound == 0) {
                (true, false) => theory.facts_like(&pattern()).len(),
                (true, true) if theory.value(&pattern()).unwrap_or_else(|| self.is_seed(&pattern())) => {
                    frame.matched |= 1 << place;
                    continue;
                }
                (true, true) => return Step::Drop,
                (false, true) => DERIVED_COSTS[0],
                (false, false) => DERIVED_COSTS[if literal.variables & bound != 0 { 1 } else { 2 }],
            };
            if cost < best.0 {
                best = (cost, Step::Match(place));
            }
        }
        best.1
    }

    /// Goes on with each atom that matches a condition, now or when it is found.
    fn matching(&mut self, theory: &Theory, literals: &[Literal], condition: usize, frame: Frame) -> Result<(), Limit> {
        let pattern = atom::instance(&literals[condition].atom, &frame.bindings);
        if self.is_given(theory, pattern[0]) {
            let matches = given(theory, &self.seeds, &pattern);
            self.work.extend(matches.filter_map(|atom| frame.matching(literals, condition, atom)));
            return Ok(());
        }
        let (number, is_new) = self.calls.intern(&pattern);
        if is_new {
            self.open_table(theory, number, &pattern)?;
        }
        let table = &mut self.tables[number as usize];
        let mut answer = table.answer;
        while answer != END {
            self.work.extend(frame.matching(literals, condition, self.answers.row(answer)));
            answer = self.earlier_answers[answer as usize];
        }
        let earlier = std::mem::replace(&mut table.waiter, self.waiters.len() as u32);
        self.waiters.push(SuspendedFrame { frame, condition, earlier });
        Ok(())
    }

    fn open_table(&mut self, theory: &Theory, table: u32, pattern: &[u32]) -> Result<(), Limit> {
        self.tables.push(Table { answer: END, waiter: END });
        let (seeds, before) = (std::mem::take(&mut self.seeds), self.answers.len());
        given(theory, &seeds, pattern).for_each(|atom| _ = self.record(table, atom));
        self.seeds = seeds;
        for head in theory.literals_like(pattern, true).iter() {
            let literal = &theory.literals[head as usize];
            let mut bindings = theory.clauses[literal.clause as usize].unbound();
            if atom::unify(&literal.atom, pattern, &mut bindings) {
                self.work.push(Frame { serves: Some((table, head)), bindings, matched: 0 });
            }
        }
        self.spend(theory, (self.answers.len() - before) as usize)
    }

    /// Adds an atom to a table, and says whether it is new there.
    fn record(&mut self, table: u32, atom: &[u32]) -> bool {
        let mut answer = atom::Atom::from_slice(atom);
        answer[0] = table;
        let (number, is_new) = self.answers.intern(&answer);
        if is_new {
            self.earlier_answers.push(std::mem::replace(&mut self.tables[table as usize].answer, number));
        }
        is_new
    }

    fn answer<'l>(&mut self, table: u32, atom: &[u32], literals_of: impl Fn(&Frame) -> &'l [Literal]) {
        let mut waiter = if self.record(table, atom) { self.tables[table as usize].waiter } else { END };
        while let Some(SuspendedFrame { frame, condition, earlier }) = self.waiters.get(waiter as usize) {
            self.work.extend(frame.matching(literals_of(frame), *condition, atom));
            waiter = *earlier;
        }
    }
}

impl Frame {
    /// This frame with a condition bound to the arguments of `atom`, if they fit.
    fn matching(&self, literals: &[Literal], condition: usize, atom: &[u32]) -> Option<Self> {
        let mut next = Self { matched: self.matched | 1 << condition, ..self.clone() };
        atom::unify(&literals[condition].atom[1..], &atom[1..], &mut next.bindings).then_some(next)
    }
}

/// The built-in conditions, which come first in a clause.
#[inline]
pub(super) fn builtins<'l>(theory: &Theory, literals: &'l [Literal]) -> impl Iterator<Item = (Builtin, &'l [u32])> {
    literals.iter().map_while(|literal| Some((theory.vocabulary.builtin(literal.atom[0])?, &literal.atom[..])))
}

/// The true facts and the atoms of the query that match a pattern.
fn given<'a>(theory: &'a Theory, seeds: &'a Tuples, pattern: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
    debug_assert!(pattern.iter().all(|&word| word == UNBOUND || is_constant(word)));
    let facts = theory.facts_like(pattern).iter().map(|fact| theory.facts.row(fact));
    let atoms = facts.chain((0..seeds.len()).map(|seed| seeds.row(seed)));
    atoms.filter(|atom| pattern.iter().zip(*atom).all(|(&wanted, &word)| wanted == UNBOUND || wanted == word))
}
