//! Verdicts for a caller that has keyword arguments where the command has options.

use maud::{Markup, html};
use palo_climb::Climb;
use palo_core::{Outcome, Verdict};
use palo_tune::{Ranking, Session, Terms, Tuned};
use serde_json::{Value, json};
use theorist::rules::{Learned, Options};

use crate::{
    climb::{self, next_step::Action},
    compare::ranking::{NamedRanking, Origin},
    report, rules,
    summary::{GainContext, Next, NextCommand, Nouns, Summary},
    tune,
};

/// Phrases of the command line, and what stands for each. The longer of two that begin alike comes first.
const PHRASES: [(&str, &str); 8] = [
    ("--total-runs", "budget="),
    ("--json", "verdict.details"),
    ("--rule and --votes", "rule="),
    ("--ignore, --votes and", "ignore= and"),
    ("--abstain= ", "abstain=\"\" "),
    ("same command", "same call"),
    ("the command's one", "the function's one"),
    ("Each command", "Each candidate"),
];
/// The options that are keyword arguments of the same name.
const KEYWORDS: &str = "abstain all-new before delta drop epsilon group hold-back id ignore keep-repeats match-case \
    range runs state time wrong-cost";

/// A verdict in each of its forms.
#[derive(Clone, Debug)]
pub struct Shown {
    /// As the command prints it.
    pub text: String,
    /// As `--report` writes it.
    pub page: String,
    /// As `--json` prints it.
    pub json: Value,
    /// What to know of how the input was read.
    pub notes: Vec<String>,
}

/// A message with `hold_back=` where it had `--hold-back`, and so on.
pub fn with_keywords(message: &str) -> String {
    let message = PHRASES.iter().fold(message.to_owned(), |text, (phrase, ours)| text.replace(phrase, ours));
    let mut parts = message.split("--");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        let (name, rest) =
            part.split_at(part.find(|it: char| !it.is_ascii_lowercase() && it != '-').unwrap_or(part.len()));
        let value = rest
            .strip_prefix('=')
            .or(rest.strip_prefix(' ').filter(|it| it.starts_with(|it: char| it.is_ascii_digit())));
        match KEYWORDS.split_whitespace().any(|known| known == name) {
            true => format!("{text}{}={}", name.replace('-', "_"), value.unwrap_or(rest)),
            false => format!("{text}--{part}"),
        }
    })
}

fn shown(job: &str, mut summary: Summary, sections: Markup, json: Value) -> Shown {
    for fact in &mut summary.facts {
        if !fact.is_quoted {
            fact.text = with_keywords(&fact.text);
        }
        fact.private_text = None;
    }
    summary.next = summary.next.as_ref().map(as_call);
    summary.tables.iter_mut().for_each(|table| table.caption = with_keywords(&table.caption));
    summary.notes.iter_mut().for_each(|note| *note = with_keywords(note));
    let page = report::page(&format!("palo.{job}"), &summary, sections).into_string();
    Shown { text: summary.text(), page, json, notes: [summary.notes, summary.private_notes].concat() }
}

/// The same advice, with keyword arguments where the command has options.
fn as_call(next: &Next) -> Next {
    let advice = with_keywords(&next.advice);
    let Some(NextCommand::Again(options)) = &next.command else { return Next::advice(advice) };
    let keyword = |(option, value): &(&str, String)| match value.parse::<f64>() {
        Ok(_) => format!("{}{value}", with_keywords(option)),
        Err(_) => format!("{}{value:?}", with_keywords(option)),
    };
    let with = if options.is_empty() { "" } else { " with " };
    Next::line(advice, format!("the same call{with}{}", options.iter().map(keyword).collect::<Vec<_>>().join(", ")))
}

/// Of a contest among candidates with these `names`, on so many `instances`.
pub fn ranking(ranking: &Ranking, names: &[String], terms: Terms, instances: usize) -> Shown {
    let (names, origin) = (names.iter().map(String::as_str).collect(), Origin::Runs { is_time: false, instances });
    let named = NamedRanking { ranking, names, terms, origin };
    shown("compare", named.summary(), named.sections(), named.json())
}

/// Of a climb whose versions have these `names`.
pub fn climb(climb: &Climb, names: &[String]) -> Shown {
    let verdict = climb.verdict();
    let mut summary = climb::summary::of(&verdict, climb);
    summary.quote("result", &names[verdict.result]);
    summary.facts.rotate_right(1);
    if verdict.best_guess != verdict.result {
        summary.quote("best guess", format_args!("(unproven) {}", names[verdict.best_guess]));
    }
    summary.next = Some(Next::advice(match climb::next_step::advice(&verdict, climb) {
        (advice, Action::Prove(_)) => format!("{advice}; call again with a larger budget= and the same state="),
        (advice, Action::Try | Action::Use | Action::GiveUp) => advice,
    }));
    let tries = report::section("The tries", report::table(&climb::summary::tries(climb)));
    let json = json!(climb::summary::Json { verdict: &verdict, runs: verdict.evaluations, tries: climb.tries() });
    shown("climb", summary, html! { (climb::report::sections(&verdict, climb)) (tries) }, json)
}

/// Of a climb from neighbour to neighbour.
pub fn learning(verdict: &Verdict<usize>, name: impl Fn(&usize) -> String) -> Shown {
    let nouns = Nouns { element: "candidate", problem: "problem" };
    let mut summary = Summary::of(verdict, nouns);
    summary.quote("result", name(&verdict.result));
    summary.findings(verdict, nouns, &GainContext::default(), name);
    summary.next = Some(match verdict.more_problems {
        Some(more) => Next::advice(format!("about {} may prove more", crate::wording::count(more, "more problem"))),
        None if verdict.outcome == Outcome::Undecided => Next::advice("more problems may prove something"),
        None => Next::nothing(),
    });
    let sections = html! {
        (report::climb(&verdict.certificate, &verdict.trace, nouns, ""))
        (report::assumptions(&verdict.certificate, nouns, &[]))
    };
    shown("climb", summary, sections, json!(verdict))
}

/// Of a search for parameters.
pub fn tuning(tuned: &Tuned, session: &Session) -> Shown {
    let (summary, json) = (tune::summary::of(tuned, session, None), tune::summary::json(tuned, session, None));
    shown("tune", summary, tune::report::sections(&tuned.verdict, session), json)
}

/// Of an order of rules.
pub fn rules(learned: &Learned, options: &Options, has_state: bool) -> Shown {
    let (summary, json) =
        (rules::summary::of(learned, options, has_state, "the votes"), rules::summary::json(learned, options));
    shown("rules", summary, rules::summary::sections(learned, options), json!(json))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_known_options_become_keywords() {
        let message = super::with_keywords("Use --abstain 0, --hold-back for that, or \"--cache\" (see --json)");
        assert_eq!(message, "Use abstain=0, hold_back= for that, or \"--cache\" (see verdict.details)");
    }
}
