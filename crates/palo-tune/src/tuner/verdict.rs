//! What tuning has proven, and beside it what is only likely.

use palo_core::{Certificate, Outcome, Trace};
use palo_stats::Moments;
use serde::Serialize;

use super::{Claim, Round, Stage, Tuner, proof::Proof};
use crate::{Configuration, Ending, Error, Named, Value, search::Guess};

/// The changes whose effects are worked out.
const MOST_EFFECTS: usize = 8;

/// The result of tuning.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// `Improved` or `Undecided`.
    pub outcome: Outcome,
    /// The configuration to use: the default, unless another was proven better.
    pub result: Configuration,
    /// The configuration that looks best. It is not proven, unless it is the result.
    pub best_guess: Configuration,
    /// How the best guess differs from the default, the most important change first.
    pub changes: Vec<Change>,
    /// The proof.
    pub certificate: Certificate<Named>,
    /// Exactly what the certificate claims, if it claims anything.
    pub claim: Option<Claim>,
    /// The default's mean cost, estimated from its runs in the search.
    pub default_cost: Option<f64>,
    /// Roughly how many more runs a proof of the best guess would have needed.
    pub more_runs: Option<u64>,
    /// The pairs of runs that proofs used.
    pub pairs: u64,
    /// All the runs.
    pub runs: u64,
    /// Their seconds, summed.
    pub seconds: f64,
    /// The runs of other configurations that went wrong.
    pub failures: Failures,
    /// Whether each run's output was compared with the default's.
    pub compared_outputs: bool,
    /// At most 200 of the search's rounds, evenly spaced.
    pub rounds: Vec<Round>,
    /// How the evidence of each proof grew, pair by pair.
    pub trace: Trace,
}

/// One parameter that differs from its default.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// Its name.
    pub name: String,
    /// Its default, unless it is inactive there.
    pub from: Option<Value>,
    /// Its new value, unless it is now inactive.
    pub to: Option<Value>,
    /// The share of the gain that undoing it alone would lose: the model's estimate, which is not proven.
    pub importance: Option<f64>,
    /// For the most important changes, the mean cost that the model expects at some values, with all else as in the
    /// best guess.
    #[serde(skip)]
    pub effect: Vec<(Value, f64)>,
}

/// Counts of the runs that went wrong.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Failures {
    /// Timed out, or cut short.
    pub timed_out: u64,
    /// Crashed.
    pub crashed: u64,
    /// Gave a wrong answer or broke the limit.
    pub rejected: u64,
    /// Why the first crash happened.
    pub first_crash: Option<String>,
    /// Why the first rejection did.
    pub first_rejection: Option<String>,
    /// The commands of those two and what they printed, for the user's terminal alone.
    #[serde(skip)]
    pub transcripts: Vec<crate::Transcript>,
}

impl Failures {
    pub(super) fn count(&mut self, ending: &Ending) {
        let (count, first, cause) = match ending {
            Ending::Cost(_) => return,
            Ending::TimedOut => return self.timed_out += 1,
            Ending::Crashed(cause) => (&mut self.crashed, &mut self.first_crash, cause),
            Ending::Rejected(cause) => (&mut self.rejected, &mut self.first_rejection, cause),
        };
        *count += 1;
        first.get_or_insert_with(|| cause.clone());
    }
}

impl Tuner {
    /// What is proven so far, which is nothing until the tuner is done.
    pub fn verdict(&self) -> Result<Verdict, Error> {
        let default = self.space.default();
        let proof = if let Stage::Done(Some(proof)) = &self.stage { Some(&**proof) } else { None };
        let mut search = self.search.clone();
        let (best_guess, more_pairs) = match (proof, self.attempts.last()) {
            (Some(proof), _) => (proof.candidate.clone(), None),
            (None, Some(last)) if !self.history.banned.contains(&last.candidate) => {
                (last.candidate.clone(), last.more_pairs())
            }
            _ if self.baseline.is_empty() => (default.clone(), None),
            _ => {
                search.update(&self.space);
                let guess = search.conclude(&self.space, &self.history.banned, self.failures.rejected > 0);
                let pairs = Some(self.design(&guess).expected_pairs).filter(|pairs| pairs.is_finite());
                (guess.configuration, pairs.map(|pairs| pairs as u64))
            }
        };
        let costs: Moments = self.baseline.values().map(Moments::mean).collect();
        let change = |(rank, (place, importance)): (usize, (usize, Option<f64>))| {
            let parameter = &self.space.parameters()[place];
            let (from, to) = (parameter.value(default.0[place]), parameter.value(best_guess.0[place]));
            let guesses = if rank < MOST_EFFECTS { search.sweep(&self.space, &best_guess, place) } else { Vec::new() };
            let expected = |guess: &Guess| {
                let cost = self.settings.oriented(guess.cost_beside(costs.mean()));
                Some((parameter.value(guess.configuration.0[place])?, cost))
            };
            Change {
                name: parameter.name.clone(),
                from,
                to,
                importance,
                effect: guesses.iter().filter_map(expected).collect(),
            }
        };
        let mut changed = search.importance(&self.space, &best_guess);
        changed.sort_by(|a, b| b.1.unwrap_or(-1.0).total_cmp(&a.1.unwrap_or(-1.0)));
        let changes: Vec<Change> = changed.into_iter().enumerate().map(change).collect();

        let proven = proof.map(|proof| proof.certificate(default)).transpose()?;
        let (proven, last_trace) = proven.unzip();
        let certificate = self.certificate(proof, proven);
        Ok(Verdict {
            outcome: certificate.outcome(),
            result: certificate.result().clone(),
            more_runs: more_pairs.filter(|_| best_guess != *default).map(|pairs| 2 * pairs),
            best_guess,
            changes,
            certificate: certificate.map(|configuration| self.space.named(&configuration)),
            claim: proof.map(|proof| self.claim(proof)),
            default_cost: (costs.count() > 0).then(|| self.settings.oriented(costs.mean())),
            pairs: self.attempts.iter().chain(proof).map(Proof::pairs).sum(),
            runs: self.seconds.count(),
            seconds: self.seconds.mean() * self.seconds.count() as f64,
            failures: self.failures.clone(),
            compared_outputs: self.guard.compares_output(),
            rounds: self.course.rounds.clone(),
            trace: in_sequence(self.attempts.iter().map(Proof::trace).chain(last_trace)),
        })
    }
}

/// One trace of proofs that were made one after another.
fn in_sequence(traces: impl Iterator<Item = Trace>) -> Trace {
    let mut all = Trace::default();
    for trace in traces {
        let before = all.attempts.iter().flat_map(|attempt| attempt.points.last()).map(|last| last.problems).max();
        for mut attempt in trace.attempts {
            attempt.began_after += before.unwrap_or(0);
            attempt.points.iter_mut().for_each(|point| point.problems += before.unwrap_or(0));
            all.attempts.push(attempt);
        }
    }
    all
}
