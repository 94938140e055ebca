//! Which predicates must keep the order of their answers, because of what their callers do with them.

use foldhash::{HashMap, HashSet};
use palo_logic::{Clause, Symbol, Symbols, Term};

use super::{
    Analysis, Body, Goal, Need, Reason,
    kind::Kind,
    steps::{Hold, need_of, pass_back, sequence, steps, walk},
    vocabulary::{HOOKS, lists},
    whole_program::{is_upsetting, survey},
};
use crate::program::Spot;

/// Holds that are asked of some predicates.
pub(crate) type Asks = Vec<(usize, Option<Hold>)>;

/// The hold on each predicate.
#[derive(Clone, Debug)]
pub(crate) struct Holds {
    on: Vec<Option<Hold>>,
    /// The predicates with rules, by name.
    named: HashMap<Symbol, Vec<usize>>,
    /// A goal that may call a term, so that any name which is passed around may be a call.
    calls_data: Option<Hold>,
}

impl Holds {
    /// What the program itself asks, with the `kept` predicates.
    pub fn new(analysis: &Analysis<'_>, kept: &[usize]) -> Self {
        let (program, mut named) = (analysis.program, HashMap::<_, Vec<_>>::default());
        let predicates = || program.predicates.all.iter().enumerate();
        for (number, predicate) in predicates().filter(|(_, predicate)| predicate.has_rules) {
            let linked = Some(predicate.functor.name).filter(|name| *name != predicate.name);
            linked.into_iter().chain([predicate.name]).for_each(|name| named.entry(name).or_default().push(number));
        }
        let directives = if analysis.is_first_release { &program.first.directives } else { &program.directives };
        let body = |clause| Body::of(clause, program, analysis.is_first_release);
        let directives: Vec<_> = directives.iter().map(|it| (&it.clause, body(&it.clause), it.spot)).collect();
        let mut rules: Vec<_> = analysis.bodies.iter().collect();
        rules.sort_by_key(|(clause, _)| **clause);
        let rules = rules
            .into_iter()
            .filter_map(|(clause, body)| Some((analysis.clause(*clause)?, body, program.text.layouts[*clause].spot)));
        let (calls_data, upset) = survey(
            analysis,
            &rules.chain(directives.iter().map(|(clause, body, spot)| (*clause, body, *spot))).collect::<Vec<_>>(),
        );
        let mut holds = Self { on: vec![upset; program.predicates.all.len()], named, calls_data };

        let mut asked: Vec<_> = kept.iter().map(|&predicate| (predicate, sequence(Reason::Kept, None))).collect();
        for (number, predicate) in predicates() {
            asked.push((number, analysis.declared(predicate).and_then(|(reason, spot)| sequence(reason, Some(spot)))));
            if lists(HOOKS, program.name(predicate.name), predicate.functor.arity as usize) {
                asked.push((
                    number,
                    sequence(Reason::Special, predicate.clauses.first().map(|&it| program.text.layouts[it].spot)),
                ));
            }
        }
        for (clause, body, spot) in &directives {
            holds.ask(analysis, clause, body, sequence(Reason::Directive, Some(*spot)), &|_| Some(*spot), &mut asked);
        }
        (0..holds.on.len()).for_each(|predicate| holds.ask_of_callees(analysis, predicate, &mut asked));
        asked.reverse();
        holds.grant(analysis, asked);
        holds
    }

    pub fn on(&self, predicate: usize) -> Option<Hold> {
        self.on[predicate]
    }

    /// What a query asks beyond these holds.
    pub fn lacking(&self, analysis: &Analysis<'_>, query: &Clause, symbols: &Symbols) -> Asks {
        let mut asked = Asks::new();
        if !analysis.is_first_release {
            asked = Self::readers(
                analysis,
                analysis.program.changes.by(&query.body, &analysis.program.predicates, symbols),
            );
        }
        let upsets = !analysis.is_first_release && query.body.iter().any(|goal| is_upsetting(goal, symbols));
        asked.extend(
            (0..self.on.len()).take_while(|_| upsets).map(|predicate| (predicate, sequence(Reason::Anything, None))),
        );
        self.ask(
            analysis,
            query,
            &Body::of(query, analysis.program, analysis.is_first_release),
            None,
            &|_| None,
            &mut asked,
        );
        asked.retain(|&(predicate, hold)| self.would_tighten(analysis, predicate, hold));
        asked
    }

    /// Holds the predicates in which a goal that reads `changed` facts could move. What it costs there is not known,
    /// since each query is run on the facts of the text.
    fn readers(analysis: &Analysis<'_>, mut changed: Vec<usize>) -> Asks {
        let (mut asked, mut seen) = (Vec::new(), HashSet::default());
        while let Some(predicate) = changed.pop() {
            let may_move = analysis.summaries[predicate].impurity < Some(Reason::Cut);
            for &caller in analysis.callers[predicate].iter().filter(|caller| may_move && seen.insert(**caller)) {
                asked.push((caller, sequence(Reason::Dynamic, None)));
                changed.push(caller);
            }
        }
        asked
    }

    /// Tightens the holds on some predicates, and so on those that they call.
    pub fn grant(&mut self, analysis: &Analysis<'_>, mut asked: Asks) {
        while let Some((predicate, hold)) = asked.pop() {
            if self.would_tighten(analysis, predicate, hold) {
                self.on[predicate] = hold;
                self.ask_of_callees(analysis, predicate, &mut asked);
            }
        }
    }

    fn would_tighten(&self, analysis: &Analysis<'_>, predicate: usize, hold: Option<Hold>) -> bool {
        analysis.program.predicates.all[predicate].has_rules && need_of(hold) > need_of(self.on[predicate])
    }

    fn ask_of_callees(&self, analysis: &Analysis<'_>, predicate: usize, asked: &mut Asks) {
        let program = analysis.program;
        for &number in &program.predicates.all[predicate].clauses {
            let Some(clause) = analysis.clause(number) else { continue };
            self.mention(clause.head.args(), self.calls_data, asked);
            if !clause.body.is_empty() {
                let spot = |goal| Some(program.text.goal(number, goal));
                self.ask(analysis, clause, &analysis.bodies[&number], self.on[predicate], &spot, asked);
            }
        }
    }

    fn ask(
        &self,
        analysis: &Analysis<'_>,
        clause: &Clause,
        body: &Body<'_>,
        hold: Option<Hold>,
        spot: &dyn Fn(usize) -> Option<Spot>,
        asked: &mut Asks,
    ) {
        for (place, (goal, step)) in body.goals.iter().zip(steps(analysis, clause, body, hold, spot)).enumerate() {
            // A filter's answers are all alike, so they have no order to keep.
            let hold = step.hold.filter(|hold| hold.need == Need::Sequence || !step.is_filter);
            self.ask_within(analysis, goal, &step.kinds, hold, spot(place), asked);
            // A predicate takes the lists that it is passed to have an end, so one that may not must hold it.
            if step.opens_list && step.barrier >= Some(Reason::OpenList) && spot(place).is_some() {
                let hold = Some(Hold { need: Need::FirstComings, reason: Reason::OpenList, spot: spot(place) });
                let is_open = |arg: &Term| !Kind::of(arg, &step.kinds, analysis.program).is_ground();
                goal.each(&mut |goal| match goal {
                    Goal::Call(callee, args) if analysis.has_member[*callee] && args.iter().any(is_open) => {
                        asked.push((*callee, hold))
                    }
                    _ => {}
                });
            }
        }
    }

    fn ask_within(
        &self,
        analysis: &Analysis<'_>,
        goal: &Goal<'_>,
        kinds: &[Kind],
        hold: Option<Hold>,
        spot: Option<Spot>,
        asked: &mut Asks,
    ) {
        let mut within = |goal, kinds: &[Kind], hold| self.ask_within(analysis, goal, kinds, hold, spot, asked);
        let only_sequence = hold.filter(|hold| hold.need == Need::Sequence);
        match goal {
            Goal::All(goals) => {
                let mut steps = walk(analysis, goals, kinds.to_vec());
                pass_back(&mut steps, hold, &|_| spot);
                goals.iter().zip(steps).for_each(|(goal, step)| within(goal, &step.kinds, step.hold));
            }
            Goal::Any(goals) => goals.iter().for_each(|goal| within(goal, kinds, hold)),
            Goal::If(parts) => {
                within(&parts[0], kinds, sequence(Reason::Condition, spot));
                parts[1..].iter().for_each(|branch| within(branch, kinds, hold));
            }
            Goal::Catch(parts) if analysis.follow(&parts[0], &mut kinds.to_vec(), 0).cannot_raise() => {
                within(&parts[0], kinds, hold)
            }
            Goal::Catch(parts) => parts.iter().for_each(|part| within(part, kinds, sequence(Reason::SideEffect, spot))),
            Goal::Not(goal, _) | Goal::Gather(goal, Some(_)) => within(goal, kinds, only_sequence),
            Goal::Gather(goal, None) => within(goal, kinds, sequence(Reason::Gathers, spot)),
            Goal::Call(predicate, args) => {
                asked.push((*predicate, hold));
                self.mention(*args, self.calls_data, asked);
            }
            Goal::Unify(left, right) | Goal::Member(left, right) => {
                self.mention([*left, *right], self.calls_data, asked)
            }
            Goal::Opaque(reason, term) if *reason >= Reason::Unknown => {
                self.mention([*term], sequence(*reason, spot), asked)
            }
            Goal::Opaque(_, term) | Goal::Test(term) => self.mention(term.args(), self.calls_data, asked),
            Goal::Is(..) | Goal::Compare(_) | Goal::Cut => {}
        }
    }

    /// Asks `hold` of every predicate whose name is in the terms, with any number of arguments.
    fn mention<'t>(&self, terms: impl IntoIterator<Item = &'t Term>, hold: Option<Hold>, asked: &mut Asks) {
        let mut pending: Vec<_> = terms.into_iter().take_while(|_| hold.is_some()).collect();
        while let Some(term) = pending.pop() {
            let predicates = term.functor().and_then(|functor| self.named.get(&functor.name));
            asked.extend(predicates.into_iter().flatten().map(|&predicate| (predicate, hold)));
            pending.extend(term.args());
        }
    }
}
