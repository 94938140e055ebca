//! The lines in which any command says what a climb has proven.

use palo_core::{Certificate, Outcome, Population, Verdict};

use super::{Next, Summary, unused_name};
use crate::wording::{at_least, count, percent, plural, round_down, share, signed};

/// What a command calls the thing that it improves, and its problems.
#[derive(Clone, Copy)]
pub struct Nouns {
    pub element: &'static str,
    pub problem: &'static str,
}

/// What a command knows of its gain, beside the certificate.
#[derive(Clone, Default)]
pub struct GainContext {
    /// The change that was seen, in the user's units. It is not what is proven.
    pub seen: Option<String>,
    /// Whether the certificate's measure is a share, and so is shown in percent.
    pub is_share: bool,
    /// Whether the result was fitted to the problems that its gain is measured on.
    pub is_fitted_to_all: bool,
    /// Whose gain it is, where a result has parts.
    pub part: Option<&'static str>,
}

/// The warning under figures from so many `problems`, which were partly fitted to.
pub fn fitting_caveat(problems: u64, Nouns { element, problem }: Nouns) -> String {
    format!("The {element} was fitted to some of these {}, so it may do less well on others.", count(problems, problem))
}

/// `the chance that this is wrong is at most 5%`.
pub fn risk(delta: f64) -> String {
    format!("the chance that this is wrong is at most {}", percent(delta))
}

impl Summary {
    /// Begins with the outcome in one sentence.
    pub fn of<E>(verdict: &Verdict<E>, nouns: Nouns) -> Self {
        let (certificate, element) = (&verdict.certificate, nouns.element);
        let small = format!("no single change to it gains more than {}", certificate.epsilon);
        let claim = match verdict.outcome {
            Outcome::LocalOptimum if certificate.steps.is_empty() => format!("keep the {element} as it is; {small}"),
            Outcome::LocalOptimum => format!("the new {element} is better than the start, and {small}"),
            Outcome::Improved => format!("the new {element} is better than the start"),
            Outcome::Undecided => format!("nothing is proven, so the {element} is unchanged"),
        };
        Self::new(verdict.outcome, claim)
    }

    /// The change that was seen, and then the gain over the start in the certificate's measure.
    pub fn gain_in<E>(&mut self, certificate: &Certificate<E>, nouns: Nouns, context: &GainContext) {
        let gain = &certificate.gain;
        if certificate.steps.is_empty() {
            return;
        }
        context.seen.iter().for_each(|seen| self.say("gain", seen));
        let scale = gain.estimate.unwrap_or(gain.low).abs();
        let least = match context.is_share {
            // A step from a state of version 1 may be proven with no bound of its own.
            _ if gain.low <= 0.0 => "a gain above 0".to_owned(),
            true => format!("at least +{}", share(round_down(gain.low))),
            false => format!("at least {}", at_least(gain.low, scale)),
        };
        let figure = |estimate: f64| match context.is_share {
            true => format!("{}{}", if estimate < 0.0 { "-" } else { "+" }, share(estimate.abs())),
            false => signed(estimate, scale, f64::round),
        };
        let fitted = if context.is_fitted_to_all { "fitted to, which the proof allows for" } else { "not fitted to" };
        let estimate = gain.estimate.map_or_else(
            || format!("no {} were left to estimate it on", plural(nouns.problem)),
            |estimate| format!("{} on {} that it was {fitted}", figure(estimate), count(gain.problems, nouns.problem)),
        );
        let part = context.part.map(|part| format!(" for {part}")).unwrap_or_default();
        let heading = if context.seen.is_some() { "" } else { "gain" };
        self.say(heading, format_args!("{least} is proven{part}, by the measure below; {estimate}"));
    }

    /// What the certificate is about, and how sure it is.
    pub fn proof<E>(&mut self, verdict: &Verdict<E>, nouns: Nouns) {
        let (certificate, problems) = (&verdict.certificate, plural(nouns.problem));
        let used = count(verdict.problems_used, nouns.problem);
        if let Some(after) = certificate.withdrawn_after {
            let (element, after) = (nouns.element, count(after, nouns.problem));
            let cause = format!("the {problems} seem to have changed, or to be sorted, and a proof needs them not to");
            self.say(
                "withdrawn",
                format_args!("a proven {element} later lost to the start, and was dropped after {after}; {cause}"),
            );
        }
        if verdict.outcome == Outcome::Undecided {
            return self.say("tested on", used);
        }
        let population = match certificate.population {
            Population::Sample => "for others like them",
            Population::Stream => "for others like them, if they came in random order",
            Population::History => "for those only, not for later ones",
        };
        self.say("proven", format_args!("on {used}, {population}; {}", risk(certificate.delta)));
        self.say("measure", &certificate.measure);
    }

    /// The gain, the proof, and the best guess if that is something else.
    pub fn findings<E: PartialEq>(
        &mut self,
        verdict: &Verdict<E>,
        nouns: Nouns,
        context: &GainContext,
        show: impl Fn(&E) -> String,
    ) {
        self.gain_in(&verdict.certificate, nouns, context);
        self.proof(verdict, nouns);
        if verdict.best_guess != verdict.result {
            self.quote("best guess", format_args!("(unproven) {}", show(&verdict.best_guess)));
        }
    }

    /// What more problems would do. A command whose result is still to be used then says how.
    pub fn next_step<E: PartialEq>(&mut self, verdict: &Verdict<E>, nouns: Nouns, has_state: bool) {
        let (element, problems) = (nouns.element, plural(nouns.problem));
        let amount = |more| format!("about {}", count(more, &format!("more {}", nouns.problem)));
        let more = verdict.more_problems.map_or(format!("more {problems}"), amount);
        let goal = match verdict.best_guess == verdict.result {
            true => format!("show that no single change to the {element} is worth making"),
            false => "prove the best guess".to_owned(),
        };
        let is_final_stream =
            verdict.certificate.population == Population::Stream && verdict.outcome == Outcome::LocalOptimum;
        self.next = Some(match verdict.outcome {
            Outcome::Undecided if has_state => Next::again(format!("{more} may {goal}; add them, and run again"), []),
            // Starting afresh on a longer file would give chance a second try.
            Outcome::Undecided => Next::again(
                format!("{more} may {goal}; run this now to save the evidence, and again when you have added them"),
                [("--state", unused_name("palo", ".state"))],
            ),
            _ => Next::nothing(),
        });
        if verdict.outcome != Outcome::Undecided && verdict.more_problems.is_some() {
            let how = if has_state { "add them with the same --state" } else { "run with --state before you add them" };
            self.say("optional", format_args!("{more} may {goal}; {how}"));
        } else if has_state && is_final_stream {
            self.say("stream", format_args!("all is proven, so --stream takes no more {problems} under this --state"));
        }
    }
}
