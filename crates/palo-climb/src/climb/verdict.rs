//! What a climb has proven, and what it only guesses.

use palo_core::{Certificate, Outcome, Population};
use palo_stats::Moments;
use serde::Serialize;

use super::Climb;
use crate::{Finding, proof::Proof};

/// Where a climb stands. Versions are given by number: 0 is the start, and any other the try that brought it.
#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    /// `Improved` or `Undecided`.
    pub outcome: Outcome,
    /// The latest version that is proven better than the start, or else the start.
    pub result: usize,
    /// The kept version, of which nothing may be proven.
    pub best_guess: usize,
    /// What the kept changes are thought to gain together. It is not proven.
    pub guessed_gain: f64,
    /// The proof of the result.
    pub certificate: Certificate<usize>,
    /// What that rests on, unless the result is the start.
    pub claim: Option<Claim>,
    /// How the latest request for a proof of the kept version ended, if there was one.
    pub finding: Option<Finding>,
    /// Roughly how many more problems its test needs, if it is gaining and has not passed.
    pub more_problems: Option<u64>,
    /// The problems that tests have counted: pairs of runs, or held-back groups.
    pub problems_used: u64,
    /// All the runs that were made.
    pub evaluations: u64,
    /// How many instances changes are tried on.
    pub listed: usize,
    /// How many held-back problems there are, each an instance or a group.
    pub held_back: usize,
    /// How many of those no proof has used.
    pub held_back_left: usize,
    /// Every bound that has been proven and still stands, in order.
    pub bounds: Vec<Bound>,
}

/// What a certificate rests on.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Claim {
    /// Which mean is proven, and how.
    pub basis: Basis,
    /// The plain mean costs of the start and of the result, in the proof's runs.
    pub costs: [f64; 2],
    /// How many of the listed instances the proof ran both on.
    pub checked: usize,
    /// How many runs of the result the proof made where a rare disaster could show, counted as if all instances had the
    /// same chance.
    pub exposure: f64,
    /// How many of all the result's runs have failed.
    pub failures: u64,
}

/// Which mean is proven, and how.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// The mean over the whole list, without statistics, since this many repeats all gave the same cost again.
    Exact(u64),
    /// The plain mean, of costs within the range.
    Plain,
    /// The mean with each problem's gain clipped to plus or minus this.
    Clipped(f64),
    /// The same with a clip for each instance, of which this is the mean.
    ClippedEach(f64),
}

/// The least that a version is proven to gain on the start.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Bound {
    /// The version.
    pub version: usize,
    /// How many tries there had been when it was proven.
    pub after_tries: usize,
    /// The gain, in the cost's units.
    pub low: f64,
}

impl Climb {
    /// What is proven by now.
    pub fn verdict(&self) -> Verdict {
        let standing = self.proofs.iter().filter(|proof| self.stands(proof));
        let proven: Vec<(&Proof, Claim)> = standing.map(|proof| (proof, self.claim(proof))).collect();
        let bound = |(proof, claim): &(&Proof, Claim)| {
            let low = self.certificate(proof, claim).gain.low;
            Bound { version: proof.version, after_tries: proof.after_tries, low }
        };
        let certificate = match proven.last() {
            Some((proof, claim)) => self.certificate(proof, claim),
            None => self.duels.certificate(None, self.measure(Basis::Plain)),
        };
        let current = self.current_proof();
        let open = current.and_then(|proof| proof.test.as_ref()).filter(|test| !test.duel.is_won());
        Verdict {
            outcome: certificate.outcome(),
            result: *certificate.result(),
            best_guess: self.kept(),
            guessed_gain: if self.kept() == 0 { 0.0 } else { self.guess },
            certificate: certificate.about(Population::Sample, Some(self.settings.seed)),
            claim: proven.last().map(|(_, claim)| *claim),
            finding: if self.kept() == 0 {
                Some(Finding::NothingKept)
            } else {
                current.and_then(|proof| proof.finding)
            },
            more_problems: open.and_then(|test| test.duel.more_problems()),
            problems_used: self.proofs.iter().filter_map(|it| it.test.as_ref()).map(|test| test.duel.problems()).sum(),
            evaluations: self.runs_made,
            listed: self.listed.len(),
            held_back: self.held_back.len(),
            held_back_left: self.held_back.len() - self.held_back_used,
            bounds: proven.iter().map(bound).collect(),
        }
    }

    /// Whether a proof succeeded, and no later run has spoken against it.
    fn stands(&self, proof: &Proof) -> bool {
        let holds = match proof.finding {
            Some(Finding::Settled) => self.repeats_exactly(),
            Some(Finding::Proven) => {
                let is_vetoed = proof.is_vetoed(self.held_back.is_empty());
                proof.has_won() && !is_vetoed && self.unchecked_disaster(proof).is_none()
            }
            _ => false,
        };
        holds && !proof.is_void && self.lineage.contains(&proof.version)
    }

    fn claim(&self, proof: &Proof) -> Claim {
        let failures = self.record.cells(proof.version).map(|cell| cell.failures).sum();
        let (basis, scores, checked) = match &proof.test {
            // The test's own pairs are then no fair sample of the list.
            Some(test) if !test.own_clips.is_empty() => {
                (Basis::ClippedEach(test.clip), proof.checked_scores, self.listed.len())
            }
            Some(test) => {
                let basis = if self.settings.range.is_some() { Basis::Plain } else { Basis::Clipped(test.clip) };
                (basis, proof.scores, proof.listed.instances())
            }
            None => {
                let both = |at: &usize| Some([self.record.mean(0, *at)?, self.record.mean(proof.version, *at)?]);
                let scores = [0, 1].map(|side| self.listed.iter().filter_map(both).map(|it| it[side]).collect());
                (Basis::Exact(self.record.agreements), scores, self.listed.len())
            }
        };
        let exposure = proof.test.as_ref().map_or((self.listed.len() as u64 + proof.repeats[1]) as f64, |test| {
            let least = test.own_clips.values().copied().fold(test.clip, f64::min);
            let checked = if self.held_back.is_empty() { proof.checked.len() } else { 0 };
            checked as f64 + test.duel.problems() as f64 * least / test.clip
        });
        let costs = scores.map(|scores: Moments| self.settings.oriented(scores.mean()));
        Claim { basis, costs, checked, exposure, failures }
    }

    fn certificate(&self, proof: &Proof, claim: &Claim) -> Certificate<usize> {
        let measure = self.measure(claim.basis);
        if let Some(test) = &proof.test {
            return self.duels.certificate(Some(&test.duel), measure);
        }
        let gains: Moments = self.recorded_gains(proof.version).map(|(_, gain)| gain).collect();
        self.duels.exact_certificate(proof.version, gains.mean(), gains.count(), measure)
    }

    fn measure(&self, basis: Basis) -> String {
        let noun = if self.settings.maximise { "score" } else { "cost" };
        let over = match (self.held_back.is_empty(), self.listed.len()) {
            (false, _) if self.settings.groups.is_empty() => " on unseen instances like those held back".to_owned(),
            (false, _) => " on unseen groups like those held back, each group counting equally".to_owned(),
            (true, 1) => String::new(),
            (true, listed) => format!(" over the {listed} listed instances"),
        };
        let rounded = |clip: f64| format!("{clip:.2e}").parse::<f64>().expect("it is a number");
        let how = match basis {
            Basis::Exact(repeats) => format!(", taken to repeat exactly, as it did in all {repeats} repeats"),
            Basis::Plain => String::new(),
            Basis::Clipped(clip) => format!(", counting at most {} of any one difference", rounded(clip)),
            Basis::ClippedEach(clip) => {
                format!(", counting only so much of any one difference ({} on average)", rounded(clip))
            }
        };
        format!("mean {noun}{over}{how}")
    }
}
