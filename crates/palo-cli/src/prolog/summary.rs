//! What `palo prolog` says of a run.

use indicatif::HumanCount;
use infgraph::Graph;
use maud::{Markup, html};
use palo_core::Verdict;
use palo_prolog::{Account, Change, Inferences, Learned, LeftAlone, Tally};
use serde::Serialize;

use crate::{
    learning::LearningArgs,
    report::{self, Branch},
    summary::{Column, GainContext, Next, Nouns, Summary, Table},
    wording::{count, share},
};

const NOUNS: Nouns = Nouns { element: "program", problem: "query" };

#[derive(Serialize)]
pub struct Json<'a> {
    #[serde(flatten)]
    verdict: &'a Verdict<Vec<Change>>,
    left_alone: &'a [LeftAlone],
    /// On queries that the programs were partly fitted to.
    fitted_inferences: Inferences,
    queries: &'a Account,
    refuted_by: Option<&'a str>,
}

pub fn json<'a>(learned: &'a Learned<'_>) -> Json<'a> {
    let Learned { verdict, left_alone, inferences, account, .. } = learned;
    Json {
        verdict,
        left_alone,
        fitted_inferences: *inferences,
        queries: account,
        refuted_by: learned.refuted_by.as_deref(),
    }
}

pub fn of(learned: &Learned<'_>, learning: &LearningArgs, file: &str) -> Summary {
    let (verdict, inferences) = (&learned.verdict, learned.inferences);
    let mut summary = Summary::of(verdict, NOUNS);
    let change = |it: &Change| format!("{} at {}: {}", it.predicate, it.place, new_order(it));
    summary.quote_lines("reordered", verdict.result.iter().map(change));
    let left_alone = |it: &LeftAlone| format!("{} at {}: {}", it.predicate, it.place, it.explanation);
    summary.quote_lines("left alone", learned.left_alone.iter().map(left_alone));
    let Inferences { start, result, queries, .. } = inferences;
    if let Some(query) = &learned.refuted_by {
        summary.quote("taken back", format_args!("the order that was proven does far worse than the start on {query}"));
        summary.next = Some(Next::advice("keep the program as it is"));
    } else if learned.has_choice {
        let seen = (queries > 0 && start > 0.0).then(|| {
            let (amount, way) = (share((start - result).abs() / start), if result > start { "more" } else { "fewer" });
            format!("{amount} {way} inferences ({start:.1} → {result:.1} a query)")
        });
        summary.findings(verdict, NOUNS, &GainContext { seen, is_share: true, ..GainContext::default() }, |guess| {
            format!("{}, and {:.1} inferences a query", count(guess.len() as u64, "change"), inferences.best_guess)
        });
    } else {
        summary.say("no choice", "nothing in the program can safely change places");
        summary.next = Some(Next::nothing());
    }
    if queries > 0 {
        let fitted = if verdict.result.is_empty() { "" } else { ", some of which it was fitted to" };
        summary.say(
            "inferences",
            format_args!(
                "{start:.1} before and {result:.1} after, on average over {}{fitted}",
                count(queries, "query")
            ),
        );
    }
    if summary.next.is_none() {
        summary.next_step(verdict, NOUNS, learning.state.is_some());
    }
    learning.wrote(&mut summary, "the program");
    summary.notes = notes(learned, file);
    summary
}

pub fn sections(learned: &Learned<'_>) -> Markup {
    let (verdict, Inferences { start, result, best_guess, .. }) = (&learned.verdict, learned.inferences);
    let guess = (verdict.best_guess != verdict.result).then_some(("best guess", best_guess));
    let costs: Vec<_> = [("before", start), ("after", result)].into_iter().chain(guess).collect();
    let row = |it: &Change| [it.predicate.clone(), it.place.to_string(), new_order(it)];
    let columns = [Column::Names("predicate"), Column::Names("at"), Column::Words("new order")];
    let caption = "Inferences a query, on queries that include those fitted to.";
    let has_run = learned.inferences.queries > 0;
    let changes = html! {
        @if verdict.result.is_empty() { p { "Nothing." } }
        @else { (report::table(&Table::new(columns, verdict.result.iter().map(row)))) }
        @if has_run { (report::before_and_after(caption, &costs, |cost| format!("{cost:.1}"))) }
        @else { p { "No query could be run." } }
    };
    let graph = html! {
        (report::tree(&branches(&learned.graph(false))))
        p.caption {
            "The result's strategy runs from top to bottom. A bold line reduces a goal to what is under it, and a plain "
            "one is looked up. A predicate is drawn out only under its first call."
        }
    };
    let own =
        ["Work is counted in inferences, and the facts stay about as they are. Answers may come in another order."];
    html! {
        (report::section("What changed", changes))
        (report::climb(&verdict.certificate, &verdict.trace, NOUNS, ""))
        @if has_run { (report::section("The inference graph", graph)) }
        (report::assumptions(&verdict.certificate, NOUNS, &own))
    }
}

fn new_order(change: &Change) -> String {
    let order: Vec<String> = change.order.iter().map(usize::to_string).collect();
    format!("{} {}", if change.clause.is_some() { "goals" } else { "clauses" }, order.join(", "))
}

fn branches(graph: &Graph) -> Vec<Branch> {
    let (mut depths, mut branches) = (vec![0; graph.arcs().len()], Vec::new());
    for arc in graph.start().arcs() {
        let depth = graph.parent(arc).map_or(0, |above| depths[above.index()] + 1);
        depths[arc.index()] = depth;
        branches.push(Branch { depth, name: graph.name(arc).to_owned(), is_leaf: graph.is_retrieval(arc) });
    }
    branches
}

/// All that the user should know of how the queries fared.
fn notes(learned: &Learned<'_>, file: &str) -> Vec<String> {
    let (account, limit) = (&learned.account, HumanCount(learned.inferences.limit));
    let lacking =
        account.unknown.as_ref().map_or("what the prover lacks".to_owned(), |name| match &account.unknown_because {
            Some(what) => format!("a predicate that the prover cannot run, such as {name}, which is {what}"),
            None => format!("a predicate that neither the program nor the prover has, such as {name}"),
        });
    let known = (account.known > 0).then(|| format!("left out {} already used", count(account.known, "query")));
    let tallies = [
        (
            account.need_order,
            "depended on the order of answers, or changed facts: left out, and what that bears on keeps its order"
                .to_owned(),
        ),
        (account.cut_off, format!("did not end as written: cut off at {limit} inferences (see --limit)")),
        (account.raised, "raised an error: counted up to it".to_owned()),
        (account.not_run, format!("reached {lacking}: left out")),
    ];
    let note = |(tally, what): (Tally, String)| {
        Some(format!("{file}:{}: {} {what}", tally.first_line?, count(tally.count, "query")))
    };
    known.into_iter().chain(tallies.into_iter().filter_map(note)).collect()
}
