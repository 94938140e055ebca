//! One problem: what each arc costs on it, and which retrievals succeed.

use serde::{Deserialize, Serialize};

use crate::{ArcId, Cost, Graph, Strategy};

/// What came of trying one arc.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    /// What it cost, within the arc's [`Cost`].
    pub cost: f64,
    /// Whether it found what the search is for: a fact, a solution, a test or a goal that fails. A reduction never does.
    pub ends: bool,
}

impl From<(f64, bool)> for Attempt {
    fn from((cost, ends): (f64, bool)) -> Self {
        Self { cost, ends }
    }
}

/// What is known of each arc on one problem. Collect it from attempts, or optional ones, in the arcs' order.
///
/// The trace of a search is a context in which the arcs that were never tried are unknown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Context(Vec<Option<Attempt>>);

impl Context {
    /// What came of an arc, if that is known.
    pub fn attempt(&self, arc: ArcId) -> Option<Attempt> {
        self.0.get(arc.index()).copied().flatten()
    }

    /// The attempts that are known.
    pub fn attempts(&self) -> impl Iterator<Item = (ArcId, Attempt)> {
        self.0.iter().enumerate().filter_map(|(arc, attempt)| Some((ArcId::new(arc), (*attempt)?)))
    }

    /// Records what came of an arc.
    pub fn record(&mut self, arc: ArcId, attempt: Attempt) {
        if self.0.len() <= arc.index() {
            self.0.resize(arc.index() + 1, None);
        }
        self.0[arc.index()] = Some(attempt);
    }
}

impl<A: Into<Option<Attempt>>> FromIterator<A> for Context {
    fn from_iter<I: IntoIterator<Item = A>>(attempts: I) -> Self {
        Self(attempts.into_iter().map(Into::into).collect())
    }
}

/// What an arc could do on one problem, given what is known.
#[derive(Clone, Copy)]
pub(crate) struct Prospect {
    pub cost: Cost,
    pub may_end: bool,
    pub must_end: bool,
}

impl Graph {
    /// The problem on which just these retrievals succeed, and every arc costs its most.
    pub fn context(&self, successes: impl IntoIterator<Item = ArcId>) -> Context {
        let mut context: Context = self.arcs().map(|arc| Attempt::from((self.cost_of(arc).most, false))).collect();
        for arc in successes {
            context.record(arc, Attempt { cost: self.cost_of(arc).most, ends: true });
        }
        context
    }

    /// Follows a strategy until a retrieval succeeds, and returns the trace.
    pub fn run(&self, strategy: &Strategy, mut attempt: impl FnMut(ArcId) -> Attempt) -> Context {
        let mut trace = Context(vec![None; self.len()]);
        for arc in strategy.arcs() {
            let attempt = attempt(arc);
            trace.record(arc, attempt);
            if attempt.ends && self.is_retrieval(arc) {
                break;
            }
        }
        trace
    }

    /// The paper's c_s(Θ, q): what a strategy pays on one problem. The bounds meet if all that it tries is known.
    pub fn cost(&self, strategy: &Strategy, on: &Context) -> Cost {
        let (mut cost, mut may_have_ended) = (Cost::from(0.0), false);
        for &arc in strategy.sequence() {
            let prospect = self.prospect(arc, on);
            cost.least += if may_have_ended { 0.0 } else { prospect.cost.least };
            cost.most += prospect.cost.most;
            may_have_ended |= prospect.may_end;
            if prospect.must_end {
                break;
            }
        }
        cost
    }

    #[inline]
    pub(crate) fn prospect(&self, arc: usize, on: &Context) -> Prospect {
        let declared = self.arc(arc);
        match on.attempt(ArcId::new(arc)) {
            Some(Attempt { cost, ends }) => {
                let ends = ends && declared.is_retrieval;
                Prospect { cost: cost.into(), may_end: ends, must_end: ends }
            }
            None => Prospect { cost: declared.cost, may_end: declared.is_retrieval, must_end: false },
        }
    }
}
