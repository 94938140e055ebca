//! The lines in which any command says what a climb has proven.

use palo_core::{Certificate, Outcome, Population, Verdict};

use super::Summary;
use crate::wording::{at_least, count, percent, plural, signed};

/// What a command calls the thing that it improves, and its problems.
#[derive(Clone, Copy)]
pub struct Nouns {
    pub element: &'static str,
    pub problem: &'static str,
}

/// The warning under figures from so many `problems`, which were partly fitted to.
pub fn flattery(problems: u64, Nouns { element, problem }: Nouns) -> String {
    format!("These are on {} that include those fitted to, so they flatter a new {element}.", count(problems, problem))
}

impl Summary {
    /// Begins with the outcome in one sentence.
    pub fn of<E>(verdict: &Verdict<E>, nouns: Nouns) -> Self {
        let (certificate, element) = (&verdict.certificate, nouns.element);
        let small = format!("no single move gains more than {}", certificate.epsilon);
        let claim = match verdict.outcome {
            Outcome::LocalOptimum if certificate.steps.is_empty() => format!("keep the {element} as it is; {small}"),
            Outcome::LocalOptimum => format!("the new {element} is better than the start, and {small}"),
            Outcome::Improved => format!("the new {element} is better than the start"),
            Outcome::Undecided => format!("nothing is proven, so the {element} is unchanged"),
        };
        Self::new(verdict.outcome, claim)
    }

    /// The gain over the start, led by the end that can be quoted.
    pub fn gain<E>(&mut self, certificate: &Certificate<E>, nouns: Nouns) {
        let gain = &certificate.gain;
        if certificate.steps.is_empty() {
            return;
        }
        // A step from a state of version 1 may be proven with no bound of its own.
        let low = |scale| if gain.low > 0.0 { at_least(gain.low, scale) } else { "above 0".to_owned() };
        let Some(estimate) = gain.estimate else {
            let (low, problems) =
                (if gain.low > 0.0 { "at least " } else { "" }.to_owned() + &low(gain.low), plural(nouns.problem));
            return self.say("gain", format_args!("{low}; no {problems} were left to measure it on"));
        };
        // Rounding must not narrow the interval.
        let scale = gain.high.abs().max(estimate.abs());
        let (low, high) = (low(scale), signed(gain.high, scale, f64::ceil));
        let (confidence, fresh) = (percent(gain.confidence.min(1.0 - 1e-9)), count(gain.problems, nouns.problem));
        let (interval, estimate) =
            (format!("{low} to {high} ({confidence} interval)"), signed(estimate, scale, f64::round));
        self.say("gain", format_args!("{interval}; {estimate} on {fresh} that it was not fitted to"));
    }

    /// What the certificate is about, and how sure it is.
    pub fn proof<E>(&mut self, verdict: &Verdict<E>, nouns: Nouns) {
        let (certificate, problems) = (&verdict.certificate, plural(nouns.problem));
        let used = count(verdict.problems_used, nouns.problem);
        if let Some(after) = certificate.withdrawn_after {
            let (element, after) = (nouns.element, count(after, nouns.problem));
            let cause =
                format!("the {problems} seem to have changed, or to be sorted, and a certificate needs them not to");
            self.say(
                "withdrawn",
                format_args!("a proven {element} later lost to the start, and was dropped after {after}; {cause}"),
            );
        }
        if verdict.outcome == Outcome::Undecided {
            return self.say("tested on", used);
        }
        let population = match certificate.population {
            Population::Sample => format!("{problems} drawn like these"),
            Population::Stream => format!("{problems} drawn like these, if they came in random order"),
            Population::History => format!("these {problems} only, not for later ones"),
        };
        let risk = percent(certificate.delta);
        self.say(
            "proven",
            format_args!("from {used}, for {population}; the chance that it is false is at most {risk}"),
        );
        self.say("measure", &certificate.measure);
    }

    /// The gain, the proof, and the best guess if that is something else.
    pub fn findings<E: PartialEq>(&mut self, verdict: &Verdict<E>, nouns: Nouns, show: impl Fn(&E) -> String) {
        self.gain(&verdict.certificate, nouns);
        self.proof(verdict, nouns);
        if verdict.best_guess != verdict.result {
            self.quote("best guess", format_args!("(unproven) {}", show(&verdict.best_guess)));
        }
    }

    /// What to do about a verdict that is not final.
    pub fn next_step<E: PartialEq>(&mut self, verdict: &Verdict<E>, nouns: Nouns, has_state: bool) {
        let goal = if verdict.best_guess == verdict.result { "prove a local optimum" } else { "settle the best guess" };
        let more = match verdict.more_problems {
            Some(more) => format!("about {} may {goal}", count(more, &format!("more {}", nouns.problem))),
            None if verdict.outcome == Outcome::Undecided => format!("more {} may {goal}", plural(nouns.problem)),
            None if has_state
                && verdict.certificate.population == Population::Stream
                && verdict.outcome == Outcome::LocalOptimum =>
            {
                let problems = plural(nouns.problem);
                return self.say(
                    "next",
                    format_args!("all is proven, so --stream takes no more {problems} under this --state"),
                );
            }
            None => return,
        };
        let how =
            if has_state { "add them with the same --state" } else { "rerun this with --state before you add them" };
        self.say("next", format_args!("{more}; {how}"));
    }
}
