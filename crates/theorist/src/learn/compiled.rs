//! An example in the form that is quickest to mark under many orders.
//!
//! Its mark may not depend on the order at all, or only as a row of votes does. Otherwise it needs a truth table or the
//! solver.

use std::{
    cell::RefCell,
    sync::{Arc, OnceLock},
};

use palo_sat::Lit;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{ground_example::GroundExample, truth_table::TruthTable};
use crate::{
    Limit, Semantics, Truth,
    decide::{Decider, Finding},
    ground::Problem,
    rules::{Case, Mark},
};

thread_local! {
    /// One for each branch of the example in hand. They keep their memory, and cannot move between threads.
    static DECIDERS: RefCell<Vec<Decider>> = const { RefCell::new(Vec::new()) };
}

#[derive(Debug)]
pub(super) struct CompiledExample {
    /// The tabular view: each default that settles the query by itself, and whether it is then right.
    pub votes: Vec<(u32, bool)>,
    pub case: Case,
    /// The defaults whose order can matter, sorted by number.
    pub involved: Vec<u32>,
    pub kind: Kind,
}

#[derive(Debug)]
pub(super) enum Kind {
    Fixed(Mark),
    /// The first vote decides.
    Tabular,
    /// Defaults chain, or clash with each other indirectly.
    Logical(GroundExample, Semantics),
    /// They do so over few atoms.
    Small(GroundExample, TruthTable),
}

/// One problem for the climber. Only its text is stored, and it is grounded again when a climb goes on.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Example {
    pub text: Box<str>,
    #[serde(skip)]
    pub compiled: OnceLock<Arc<CompiledExample>>,
}

impl Example {
    pub fn compiled(&self) -> &CompiledExample {
        self.compiled.get().expect("examples are grounded before they are used")
    }
}

pub(super) fn score(mark: Mark) -> i32 {
    i32::from(mark == Mark::Right) - i32::from(mark == Mark::Wrong)
}

impl Kind {
    fn of(ground: GroundExample, semantics: Semantics) -> Self {
        if let ([only], Semantics::Preferred, true) = (&ground.branches[..], semantics, ground.has_single_instances)
            && only.problem.defaults.len() == ground.involved.len()
            && let Some(table) = TruthTable::new(&only.problem, &ground.involved)
        {
            return Self::Small(ground, table);
        }
        Self::Logical(ground, semantics)
    }
}

impl CompiledExample {
    pub fn new(ground: GroundExample, semantics: Semantics) -> Result<Self, Limit> {
        let (fixed, votes, votes_tell_all) =
            with_deciders(&ground, |deciders| dependence(&ground, semantics, deciders))?;
        let case = Case::new(votes.iter().map(|&(default, is_right)| (default as usize, is_right)));
        let (involved, kind) = match fixed {
            Some(mark) => (Vec::new(), Kind::Fixed(mark)),
            None if votes_tell_all => (votes.iter().map(|&(default, _)| default).collect(), Kind::Tabular),
            None => (ground.involved.clone(), Kind::of(ground, semantics)),
        };
        Ok(Self { votes, case, involved, kind })
    }
}

pub(super) fn with_deciders<T>(ground: &GroundExample, work: impl FnOnce(&mut [Decider]) -> T) -> T {
    DECIDERS.with_borrow_mut(|deciders| {
        deciders.resize_with(deciders.len().max(ground.branches.len()), Decider::default);
        deciders.iter_mut().zip(&ground.branches).for_each(|(decider, branch)| decider.load(&branch.problem));
        work(deciders)
    })
}

type Dependence = (Option<Mark>, Vec<(u32, bool)>, bool);

/// The mark if no order changes it; or else the votes, and whether the first of them always gives the mark.
fn dependence(ground: &GroundExample, semantics: Semantics, deciders: &mut [Decider]) -> Result<Dependence, Limit> {
    // No order matters if there are no defaults, if all of them can be accepted together, or if the facts alone settle
    // the query.
    let mut is_fixed = true;
    for (decider, branch) in deciders.iter_mut().zip(&ground.branches) {
        let (problem, all) = (&branch.problem, branch.problem.defaults.iter().map(|&(lit, _)| lit));
        is_fixed = is_fixed
            && (problem.defaults.is_empty()
                || semantics == Semantics::Preferred && decider.is_consistent(problem, all)?
                || decider.outcome(problem, &[])? != Some(Truth::Unknown));
    }
    if is_fixed {
        let mark = ground.mark(|place, problem| deciders[place].decide(problem, semantics, |default| default))?;
        return Ok((Some(mark), Vec::new(), false));
    }
    // Under the paper's rule a default that leaves a ground query open is passed over, as a rule that abstains is.
    // One that denies the only binding has no vote either, but it silences those below it.
    let may_abstain = semantics == Semantics::Single && ground.branches.len() == 1;
    let (mut votes, mut votes_tell_all) = (Vec::new(), ground.has_single_instances);
    for &default in &ground.involved {
        let (mut is_forbidden, mut settles_all) = (false, true);
        let mark = ground.mark(|place, problem: &Problem| {
            let instances = problem.defaults.iter().filter(|(_, its)| *its == default);
            let instances: SmallVec<[Lit; 2]> = instances.map(|&(lit, _)| lit).collect();
            let truth = deciders[place].outcome(problem, &instances)?;
            is_forbidden |= truth.is_none();
            settles_all &= matches!(truth, Some(Truth::Yes | Truth::No));
            Ok(Finding { truth: truth.unwrap_or_default(), rank: 0 })
        })?;
        let has_vote = !is_forbidden && mark != Mark::Silent;
        votes.extend(has_vote.then_some((default, mark == Mark::Right)));
        votes_tell_all &= is_forbidden || if settles_all { has_vote } else { may_abstain };
    }
    // With several branches, the paper's rule ranks the bindings too, and the facts may give an answer of their own.
    let is_plain = ground.branches.len() == 1 || semantics == Semantics::Preferred && !votes.is_empty();
    Ok((None, votes, votes_tell_all && is_plain))
}
