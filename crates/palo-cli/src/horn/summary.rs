//! What `palo horn compile` says of a run.

use horn::{Bounds, Compilation, Compiled, Coverage, Proof};
use maud::{Markup, html};
use palo_core::{Certificate, Outcome, Trace, Verdict};
use serde::Serialize;

use crate::{
    learning::LearningArgs,
    report,
    summary::{Column, GainContext, Next, Nouns, Summary, Table},
    wording::{count, percent},
};

const NOUNS: Nouns = Nouns { element: "pair of bounds", problem: "query" };

#[derive(Serialize)]
pub struct Json<'a> {
    outcome: Outcome,
    result: &'a Bounds,
    best_guess: &'a Bounds,
    more_problems: Option<u64>,
    problems_used: u64,
    evaluations: u64,
    certificate: &'a Proof,
    start_coverage: Coverage,
    best_guess_coverage: Coverage,
}

pub fn json<'a>(compilation: &'a Compilation, certificate: &'a Proof) -> Json<'a> {
    let &Compilation { outcome, ref result, ref best_guess, start, more_problems, problems_used, evaluations, .. } =
        compilation;
    Json {
        outcome,
        result: result.bounds(),
        best_guess: best_guess.bounds(),
        more_problems,
        problems_used,
        evaluations,
        certificate,
        start_coverage: start,
        best_guess_coverage: best_guess.coverage(),
    }
}

pub fn of(compilation: &Compilation, proof: &Proof, learning: &LearningArgs) -> Summary {
    let (verdict, bounds) = (joint_verdict(compilation, proof), compilation.result.bounds());
    let moved = bounds.strengthening.iter().zip(&proof.strengthening.start).filter(|(now, then)| now != then).count();
    let (non_horn, lemmas) = (count(bounds.strengthening.len() as u64, "clause"), bounds.weakening.len() as u64);
    let mut summary = Summary::of(&verdict, NOUNS);
    summary.say("S", format_args!("refutes queries: it strengthens {non_horn}, {moved} of them in a new way"));
    summary.say("W", format_args!("proves queries: it adds {} to the Horn clauses", count(lemmas, "learned clause")));
    summary.say("coverage", coverage(proof.coverage, compilation.start));
    let of = |part| GainContext { is_share: true, part: Some(part), ..GainContext::default() };
    summary.gain_in(&proof.strengthening, NOUNS, &of("S"));
    summary.gain_in(&proof.weakening, NOUNS, &of("W"));
    summary.proof(&verdict, NOUNS);
    if let Some(share) = compilation.best_guess.coverage().estimate.filter(|_| verdict.best_guess != verdict.result) {
        summary.say("best guess", format_args!("(unproven) settles {:.1}%", 100.0 * share));
    }
    summary.next_step(&verdict, NOUNS, learning.state.is_some());
    learning.wrote(&mut summary, "the compiled theory");
    learning.suggest_use(&mut summary, &verdict, ("compiled", ".palo"), |path| {
        Next::palo("ask the compiled theory, with a query on each line of input", &["horn", "ask", path])
    });
    summary
}

pub fn sections(compilation: &Compilation, proof: &Proof) -> Markup {
    let (verdict, [of_s, of_w]) = (joint_verdict(compilation, proof), &compilation.traces);
    let guess = (verdict.best_guess != verdict.result).then(|| ("best guess", compilation.best_guess.coverage()));
    let coverages = [("before", compilation.start), ("after", proof.coverage)].into_iter().chain(guess);
    let shares: Vec<_> = coverages.filter_map(|(name, coverage)| Some((name, coverage.estimate?))).collect();
    let lemmas = verdict.result.weakening.iter().map(|clause| [compilation.result.theory().spell_clause(clause)]);
    let caption = "The share of held-out queries that S or W settles.";
    let changes = html! {
        (report::before_and_after(caption, &shares, |share| format!("{:.1}%", 100.0 * share)))
        @if lemmas.len() > 0 { (report::table(&Table::new([Column::Names("clauses that W adds")], lemmas))) }
    };
    let own = [
        "S and W climb apart, each with half of ε and of δ.",
        "Only how many queries are settled rests on this. An answer that S or W gives is exact, whatever the queries.",
    ];
    let nouns = |element| Nouns { element, ..NOUNS };
    html! {
        (report::section("What changed", changes))
        (report::climb(&proof.strengthening, of_s, nouns("strengthening"), ": S, which refutes"))
        (report::climb(&proof.weakening, of_w, nouns("weakening"), ": W, which proves"))
        (report::assumptions(&verdict.certificate, NOUNS, &own))
    }
}

fn coverage(Coverage { low, estimate, high, confidence, problems }: Coverage, start: Coverage) -> String {
    let Some((now, then)) = estimate.zip(start.estimate) else { return "unknown: no query was held out".to_owned() };
    // Rounding must not narrow the interval.
    let (low, high) = ((low * 1000.0).floor() / 10.0, (high * 1000.0).ceil() / 10.0);
    let (level, held_out) = (percent(confidence), count(problems, "held-out query"));
    let shares = format!("{:.1}% → {:.1}% of {held_out} are settled with no solver", 100.0 * then, 100.0 * now);
    format!("{shares}; on others, expect {low:.1}% to {high:.1}% ({level} interval)")
}

/// The two climbs as one, for the sentences that every command shares. Of its steps, only whether there are any counts.
fn joint_verdict<'a>(compilation: &'a Compilation, proof: &Proof) -> Verdict<&'a Bounds> {
    let [result, best_guess] = [&compilation.result, &compilation.best_guess].map(Compiled::bounds);
    let certificate = Certificate::all_of(&proof.strengthening, &proof.weakening).map(|_| result);
    let measure = "the share of queries that S or W settles".to_owned();
    Verdict {
        outcome: compilation.outcome,
        result,
        best_guess,
        more_problems: compilation.more_problems,
        problems_used: compilation.problems_used,
        evaluations: compilation.evaluations,
        certificate: Certificate { measure, ..certificate },
        trace: Trace::default(),
    }
}
