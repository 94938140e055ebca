//! One problem of a portfolio.

use infgraph::{ArcId, Attempt, Context};
use palo_core::Gain;
use palo_files::Error;
use serde::{Deserialize, Serialize};

use crate::{
    items::Item,
    run::{Run, Status},
};

/// A table may have this many pairs of a problem and a solver, however few of them it fills.
const MOST_SPARSE_PAIRS: usize = 10_000_000;
/// Beyond that it must fill one in so many.
const SPARSEST: usize = 8;

/// What the solvers did on an instance. Its repetitions, and the rest of its group, share one problem's weight.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Instance(Vec<Context>);

impl Instance {
    /// Fails with a solver that is not among the first `solvers`. A run that passes the cutoff fails there.
    pub fn of(runs: &[Run], solvers: usize, cutoff: Option<f64>) -> Result<Self, Item> {
        let (mut contexts, cutoff) = (Vec::new(), cutoff.unwrap_or(f64::INFINITY));
        for run in runs {
            let (first, mut repetitions) = (contexts.len(), vec![0; solvers]);
            contexts.push(Context::default());
            for entry in run.entries.iter().filter(|entry| entry.status != Status::Skipped) {
                let repetition = repetitions.get_mut(entry.item()).ok_or(entry.item())?;
                if first + *repetition == contexts.len() {
                    contexts.push(Context::default());
                }
                let attempt = Attempt { cost: entry.cost.min(cutoff), ends: entry.ends() && entry.cost <= cutoff };
                contexts[first + *repetition].record(ArcId::new(entry.item()), attempt);
                *repetition += 1;
            }
            // A solver that was run fewer times keeps its latest result.
            for (solver, &count) in repetitions.iter().enumerate().filter(|(_, count)| **count > 0) {
                let (known, later) = contexts[first..].split_at_mut(count);
                let latest = known[count - 1].attempt(ArcId::new(solver)).expect("it was recorded");
                later.iter_mut().for_each(|context| context.record(ArcId::new(solver), latest));
            }
        }
        Ok(Self(contexts))
    }

    pub fn contexts(&self) -> &[Context] {
        &self.0
    }

    /// The weight of each context.
    pub fn weight(&self) -> f64 {
        1.0 / self.0.len() as f64
    }

    pub fn mean(&self, value: impl Fn(&Context) -> f64) -> f64 {
        self.0.iter().map(value).sum::<f64>() * self.weight()
    }

    pub fn mean_gain(&self, gain: impl Fn(&Context) -> Gain) -> Gain {
        self.0.iter().map(|context| self.weighted(gain(context))).fold(Gain::default(), |sum, gain| sum + gain)
    }

    pub fn weighted(&self, Gain { low, high, raw }: Gain) -> Gain {
        Gain::between(low * self.weight(), high * self.weight()).standing_for(raw * self.weight())
    }
}

/// Every repetition of every problem holds a place for every solver, so a vast and nearly empty table is refused.
pub(super) fn check_size(problems: &[Vec<Run>], solvers: usize, file: &str) -> Result<(), Error> {
    let (mut rows, mut contexts) = (0, 0);
    for run in problems.iter().flatten() {
        let mut items: Vec<Item> = run.entries.iter().map(|entry| entry.item()).collect();
        items.sort_unstable();
        rows += items.len();
        contexts += items.chunk_by(|a, b| a == b).map(<[Item]>::len).max().unwrap_or(1);
    }
    let cause = match contexts.saturating_mul(solvers) {
        _ if solvers == 0 => "it has no runs".to_owned(),
        pairs if pairs <= MOST_SPARSE_PAIRS.max(SPARSEST * rows) => return Ok(()),
        _ => format!(
            "its {rows} rows are too few for {solvers} solvers on {contexts} problems; are these tests? (--kind tests)"
        ),
    };
    Err(Error::new(file, cause))
}
