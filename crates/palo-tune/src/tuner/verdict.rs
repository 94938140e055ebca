//! What tuning has proven, and beside it what is only likely.

use palo_core::{Certificate, Outcome, Trace};
use serde::Serialize;

use super::{Claim, Proof, Round, Tradeoff, Tuner};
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
    /// The default's mean cost, over the instances that it was run on.
    pub default_cost: Option<f64>,
    /// What the best guess and the default were measured to cost, if the best guess is something else and was run.
    pub measured: Option<Means>,
    /// Whether the default broke the limit in some run.
    pub default_breaks_limit: bool,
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
    /// Whether outputs were to be compared, but the default printed nothing.
    pub had_no_output: bool,
    /// The configurations that have a second measure, the best cost first.
    pub tradeoffs: Vec<Tradeoff>,
    /// At most 200 of the search's rounds, evenly spaced.
    pub rounds: Vec<Round>,
    /// How the evidence of each proof grew, pair by pair.
    pub trace: Trace,
}

/// Plain mean costs, over the instances on which both sides were run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Means {
    /// The default's.
    pub default: f64,
    /// The best guess's. Unless it was proven, it was chosen for these runs, and they flatter it.
    pub best_guess: f64,
    /// How many instances that is.
    pub instances: u64,
    /// The best guess's runs.
    pub runs: u64,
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
    /// What is proven so far, which is nothing until a proof has ended.
    pub fn verdict(&self) -> Result<Verdict, Error> {
        let (certificate, result) = (self.certificate(), self.result());
        let leader = Some(&self.leader).filter(|leader| !self.history.banned.contains(leader));
        let best_guess = result.map(|(result, _)| result).or(leader).unwrap_or(self.space.default()).clone();
        let proof = result.and_then(|(_, proof)| proof);
        let is_certified = |other: &Proof| proof.is_some_and(|proof| std::ptr::eq(proof, other));
        Ok(Verdict {
            outcome: certificate.outcome(),
            result: certificate.result().clone(),
            changes: self.changes(&best_guess),
            measured: self.means(&best_guess, proof),
            best_guess,
            certificate: certificate.map(|configuration| self.space.named(&configuration)),
            claim: self.claim(),
            default_cost: self.record.default_cost().map(|cost| self.settings.oriented(cost)),
            default_breaks_limit: !self.default_breaks.is_empty(),
            more_runs: self.more_runs().filter(|_| result.is_none()).map(|runs| runs.ceil() as u64),
            pairs: self.proofs.iter().map(Proof::pairs).sum(),
            runs: self.seconds.count(),
            seconds: self.seconds.mean() * self.seconds.count() as f64,
            failures: self.failures.clone(),
            compared_outputs: self.guard.compares_output(),
            had_no_output: self.guard.compares_nothing(),
            tradeoffs: self.tradeoffs(),
            rounds: self.course.rounds.clone(),
            trace: Trace::in_sequence(self.proofs.iter().map(|proof| proof.duel.trace(is_certified(proof)))),
        })
    }

    fn means(&self, best_guess: &Configuration, proof: Option<&Proof>) -> Option<Means> {
        let beside = Some(self.record.beside_default(best_guess)).filter(|_| best_guess != self.space.default())?;
        let runs = self.record.cells(best_guess).values().map(|cell| cell.costs.count()).sum();
        // Where a proof drew its instances evenly, its own runs give figures that the choice has not flattered.
        let (default, cost, instances, runs) = match proof.map(|proof| proof.costs) {
            Some([old, new]) if self.settings.instances == 1 => (old.mean(), new.mean(), 1, new.count()),
            Some([old, new]) if self.settings.held_back > 0 => (old.mean(), new.mean(), new.count(), new.count()),
            _ => (beside.default.mean(), beside.default.mean() - beside.savings.mean(), beside.savings.count(), runs),
        };
        let [default, best_guess] = [default, cost].map(|cost| self.settings.oriented(cost));
        (instances > 0).then_some(Means { default, best_guess, instances, runs })
    }

    fn changes(&self, best_guess: &Configuration) -> Vec<Change> {
        let (default, search) = (self.space.default(), &self.search);
        let change = |(rank, (place, importance)): (usize, (usize, Option<f64>))| {
            let parameter = &self.space.parameters()[place];
            let (from, to) = (parameter.value(default.0[place]), parameter.value(best_guess.0[place]));
            let guesses = if rank < MOST_EFFECTS { search.sweep(&self.space, best_guess, place) } else { Vec::new() };
            let expected = |guess: &Guess| {
                let cost = self.settings.oriented(guess.cost_beside(self.record.default_cost()?));
                Some((parameter.value(guess.configuration.0[place])?, cost))
            };
            let effect = guesses.iter().filter_map(expected).collect();
            Change { name: parameter.name.clone(), from, to, importance, effect }
        };
        let mut changed = search.importance(&self.space, best_guess);
        changed.sort_by(|a, b| b.1.unwrap_or(-1.0).total_cmp(&a.1.unwrap_or(-1.0)));
        changed.into_iter().enumerate().map(change).collect()
    }
}
