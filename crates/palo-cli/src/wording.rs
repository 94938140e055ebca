//! The plain lines in which any command says what is proven.

use indicatif::HumanCount;
use palo_core::{Certificate, Outcome, Population, Verdict};
use palo_files::printable;

/// What a command calls the thing that it improves, and its problems.
#[derive(Clone, Copy)]
pub struct Nouns {
    pub element: &'static str,
    pub problem: &'static str,
}

/// `1 row`, `1,200 rows`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {}", HumanCount(number), if number == 1 { noun.to_owned() } else { plural(noun) })
}

/// `rows`, `queries`.
pub fn plural(noun: &str) -> String {
    let stem = noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u']));
    stem.map_or_else(|| format!("{noun}s"), |stem| format!("{stem}ies"))
}

/// A share as a percentage, with no more decimals than it needs.
pub fn percent(share: f64) -> String {
    if share > 0.0 && share < 1e-9 {
        return format!("{:.1e}%", share * 100.0);
    }
    let text = format!("{:.10}", share * 100.0);
    format!("{}%", text.trim_end_matches('0').trim_end_matches('.'))
}

/// The first of some names, and how many more there are.
pub fn names(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 30;
    let shown = names.iter().take(SHOWN).map(|name| printable(name.as_ref())).collect::<Vec<_>>().join(", ");
    match names.len() {
        0 => "(none)".to_owned(),
        1..=SHOWN => shown,
        all => format!("{shown} and {} more", all - SHOWN),
    }
}

/// A line with its heading in the margin.
pub fn line(heading: &str, text: impl std::fmt::Display) -> String {
    format!("{heading:<12}{text}\n")
}

/// The outcome in one sentence.
pub fn headline<E>(verdict: &Verdict<E>, nouns: Nouns) -> String {
    let (certificate, element) = (&verdict.certificate, nouns.element);
    let small = format!("no single move gains more than {}", certificate.epsilon);
    let claim = match verdict.outcome {
        Outcome::LocalOptimum if certificate.steps.is_empty() => format!("keep the {element} as it is; {small}"),
        Outcome::LocalOptimum => format!("the new {element} is better than the start, and {small}"),
        Outcome::Improved => format!("the new {element} is better than the start"),
        Outcome::Undecided => format!("nothing is proven, so the {element} is unchanged"),
    };
    format!("{}: {claim}.\n", verdict.outcome)
}

/// The gain over the start, led by the end that can be quoted.
pub fn gain<E>(certificate: &Certificate<E>, nouns: Nouns) -> String {
    let gain = &certificate.gain;
    let Some(estimate) = gain.estimate.filter(|_| !certificate.steps.is_empty()) else { return String::new() };
    // Rounding must not narrow the interval.
    let (low, high) = ((gain.low * 1000.0).floor() / 1000.0, (gain.high * 1000.0).ceil() / 1000.0);
    let (confidence, fresh) = (percent(gain.confidence.min(1.0 - 1e-9)), count(gain.problems, nouns.problem));
    line(
        "gain",
        format_args!(
            "{low:+.3} to {high:+.3} ({confidence} interval); {estimate:+.3} on {fresh} that it was not fitted to"
        ),
    )
}

/// What the certificate is about, and how sure it is.
pub fn proof<E>(verdict: &Verdict<E>, nouns: Nouns) -> String {
    let (certificate, problems) = (&verdict.certificate, plural(nouns.problem));
    let used = count(verdict.problems_used, nouns.problem);
    if verdict.outcome == Outcome::Undecided {
        return line("tested on", used);
    }
    let population = match certificate.population {
        Population::Sample => format!("{problems} drawn like these"),
        Population::Stream => format!("{problems} drawn like these, if they came in random order"),
        Population::History => format!("these {problems} only, not for later ones"),
    };
    let risk = percent(certificate.delta);
    line("proven", format_args!("from {used}, for {population}; the chance that it is false is at most {risk}"))
        + &line("measure", &certificate.measure)
}

/// What to do about a verdict that is not final.
pub fn next_step<E: PartialEq>(verdict: &Verdict<E>, nouns: Nouns, has_state: bool) -> String {
    let goal = if verdict.best_guess == verdict.result { "prove a local optimum" } else { "settle the best guess" };
    let more = match verdict.more_problems {
        Some(more) => format!("about {} may {goal}", count(more, &format!("more {}", nouns.problem))),
        None if verdict.outcome == Outcome::Undecided => format!("more {} may {goal}", plural(nouns.problem)),
        None => return String::new(),
    };
    let how = if has_state { "add them with the same --state" } else { "rerun this with --state before you add them" };
    line("next", format_args!("{more}; {how}"))
}
