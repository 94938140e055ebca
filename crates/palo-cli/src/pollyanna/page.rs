//! The report of `palo pollyanna learn`: the assumptions in words, the rules that they come to, and the frontier.

use maud::{Markup, html};
use pollyanna::{Assumption, Heuristic, Learned, Merit, Notation, Program, Ranges};

use super::{
    rules::{Situations, rules_text},
    summary::{Findings, for_frontier, share},
};
use crate::{
    failure::Failure,
    report::{self, Axis, Chart, Series, Shape, Tone},
    summary::{Column, Table},
};

/// `is_frontier_listed` says that the verdict above has the frontier's table already.
pub fn sections(
    domain: &impl Notation,
    findings: &Findings,
    ranges: &Ranges,
    is_frontier_listed: bool,
) -> Result<Markup, Failure> {
    let (verdict, nouns) = (findings.verdict, findings.nouns());
    let own = match findings.learned {
        Some(_) => "The teacher's choices are the ones wanted. To agree with a weak teacher is to choose weakly.",
        None => "The opponents, or the kind of instance, stay as they were in these episodes.",
    };
    Ok(html! {
        (report::section("What changed", changes(findings, &Situations::made_up(domain, ranges))?))
        @if let Some(learned) = findings.learned {
            (report::section("The frontier of assumptions", html! {
                (frontier(findings, learned)?)
                @if !is_frontier_listed { (report::table(&findings.frontier_table())) }
            }))
        }
        (report::climb(&verdict.certificate, &verdict.trace, nouns, ""))
        (report::assumptions(&verdict.certificate, nouns, &[own]))
    })
}

/// The result, or the best guess where nothing is proven.
fn changes(Findings { theory, verdict, .. }: &Findings, situations: &Situations) -> Result<Markup, Failure> {
    let (heuristic, subject) = match Heuristic::default() {
        root if verdict.result != root => (&verdict.result, "Beyond the root, the player assumes:"),
        root if verdict.best_guess != root => (&verdict.best_guess, "Nothing is proven. The best guess assumes:"),
        _ => (&verdict.result, "Nothing: the player is the root."),
    };
    let row = |it: &Assumption| [it.to_string(), theory.in_words(it)];
    let table =
        Table::new([Column::Names("assumption"), Column::Names("in words")], heuristic.assumptions.iter().map(row));
    let rules = rules_text(theory, heuristic, situations)?;
    Ok(html! {
        p { (subject) }
        @if !table.rows.is_empty() { (report::table(&table)) }
        p { "As rules, of which the first that applies decides:" }
        pre { @for line in rules.lines() { (palo_files::printable(line)) "\n" } }
    })
}

fn frontier(Findings { theory, verdict, frontier, .. }: &Findings, learned: &Learned) -> Result<Chart, Failure> {
    let point = |merit: Merit| [merit.steps.max(1.0), 100.0 * merit.agreement];
    let examples = for_frontier(&learned.examples);
    let merit = |it: &Heuristic| Program::new(theory, &it.assumptions).map(|program| Merit::of(&program, examples));
    let (root, guess) = (merit(&Heuristic::default())?, merit(&verdict.best_guess)?);
    let line: Vec<[f64; 2]> = frontier.iter().map(|(_, merit)| point(*merit)).collect();
    let all = [&line[..], &[point(root), point(guess)]].concat();
    let guess_tone = if verdict.best_guess == verdict.result { Tone::Proven } else { Tone::Unproven };
    Ok(Chart {
        x: Axis::logarithmic("steps for a decision", all.iter().map(|[steps, _]| *steps)),
        y: Axis::around("agreement with the teacher, %", all.iter().map(|[_, agreement]| *agreement)),
        series: vec![
            Series::new("the frontier", Tone::Faint, Shape::Line(line.clone())),
            Series::new("the frontier", Tone::Faint, Shape::Dots(line)),
            Series::new("the root", Tone::Earlier, Shape::Dots(vec![point(root)])),
            Series::new("the best guess", guess_tone, Shape::Dots(vec![point(guess)])),
        ],
        level: None,
        caption: format!(
            "No set of assumptions that was tried beats one on the frontier in both agreement and steps. The root takes \
             {:.0} steps to agree on {}, and the best guess, without any repairs, {:.0} to agree on {}. These examples \
             were fitted to, so none of this is proven.",
            root.steps,
            share(root.agreement),
            guess.steps,
            share(guess.agreement)
        ),
    })
}
