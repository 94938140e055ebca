//! One certificate from several climbs that shared δ. By the union bound, their risks add up.

use crate::{Certificate, GainInterval, Halt, Step, settings::confidence};

impl<E> Certificate<E> {
    /// The first of several certificates that claims anything, or else the first, at the risk of them all.
    ///
    /// Give one for each climb that was run with [`Settings::for_any_of`](crate::Settings::for_any_of), best first.
    ///
    /// # Panics
    /// If there is none.
    pub fn any_of(certificates: impl IntoIterator<Item = Self>) -> Self {
        let mut all: Vec<Self> = certificates.into_iter().collect();
        let delta = tidy(all.iter().map(|it| it.delta).sum());
        let doubt = tidy(all.iter().map(|it| 1.0 - confidence(it.delta)).sum());
        let chosen = all.swap_remove(all.iter().position(|it| it.halt.is_some() || !it.steps.is_empty()).unwrap_or(0));
        let confidence = if chosen.steps.is_empty() { 1.0 } else { (1.0 - doubt).max(0.0) };
        Self { delta, gain: GainInterval { confidence, ..chosen.gain }, ..chosen }
    }

    /// The certificate of a pair whose score is the sum of its parts' scores, from a climb of each on the same problems.
    ///
    /// Run each with [`Settings::for_all_of`](crate::Settings::for_all_of). The pair halts once both parts have.
    pub fn all_of<F: Clone>(first: &Self, second: &Certificate<F>) -> Certificate<(E, F)>
    where
        E: Clone,
    {
        let start = (first.start.clone(), second.start.clone());
        let (mut at, mut steps, mut seconds) = (start.clone(), Vec::new(), second.steps.iter().peekable());
        for step in first.steps.iter().map(Some).chain([None]) {
            let is_earlier = |other: &&Step<F>| step.is_none_or(|step| other.after_problems < step.after_problems);
            while let Some(other) = seconds.next_if(is_earlier) {
                at.1 = other.to.clone();
                steps.push(other.clone().map(|_| at.clone()));
            }
            if let Some(step) = step {
                at.0 = step.to.clone();
                steps.push(step.clone().map(|_| at.clone()));
            }
        }
        let both_halted = |(a, b): (Halt, Halt)| Halt {
            moves: a.moves + b.moves,
            problems: a.problems.max(b.problems),
            risk: a.risk + b.risk,
        };
        let (a, b) = (first.gain, second.gain);
        Certificate {
            measure: first.measure.clone(),
            population: first.population,
            method: first.method,
            epsilon: first.epsilon + second.epsilon,
            delta: tidy(first.delta + second.delta),
            seed: first.seed,
            gain: GainInterval {
                low: a.low + b.low,
                estimate: a.estimate.zip(b.estimate).map(|(a, b)| a + b),
                high: a.high + b.high,
                confidence: if steps.is_empty() {
                    1.0
                } else {
                    tidy(confidence(first.delta) + confidence(second.delta) - 1.0).max(0.0)
                },
                problems: a.problems.max(b.problems),
            },
            start,
            steps,
            halt: first.halt.zip(second.halt).map(both_halted),
            withdrawn_after: first.withdrawn_after.max(second.withdrawn_after),
        }
    }
}

/// Takes off the rounding of a sum of shares, so that three thirds of 0.05 are printed as 0.05.
fn tidy(sum: f64) -> f64 {
    format!("{sum:.12e}").parse().unwrap_or(sum)
}
