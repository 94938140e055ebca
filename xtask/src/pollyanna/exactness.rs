//! Derived heuristics against two exact references: the nine rules, and minimax.

use anyhow::{Context, Result};
use pollyanna::{
    Domain, Items, Program, RuleBook, generator,
    hearts::{APPENDIX_II, Game, Hearts, Minimax, Prospect, Scoring, Variant},
    situations, teach,
};

use super::{UNSEEN, examples, teacher};
use crate::{
    experiments::{Record, grouped},
    support::mean,
};

pub fn appendix(record: &mut Record) -> Result<()> {
    let (hearts, assumptions, positions) = (Hearts::default(), APPENDIX_II.parse()?, record.size(10_000, 100_000));
    let book = RuleBook::new(hearts.theory(), &assumptions, &situations(&hearts, 8000, 0))?;
    let (derived, unseen) =
        (Program::new(hearts.theory(), &assumptions)?, examples(&hearts, "appendix-ii", positions, UNSEEN)?);
    let by_theory = unseen.iter().filter(|it| derived.choose(&it.view) == it.choice).count();
    let by_rules = unseen.iter().filter(|it| book.choose(&it.view) == it.choice).count();
    for (subject, same) in [("the derived theory makes", by_theory), ("its printed rules make", by_rules)] {
        let [times, all] = [same, positions].map(|count| grouped(count as f64));
        record.goal(same == positions, format_args!("{subject} the nine rules' choice in {times} of {all} positions"));
    }
    Ok(())
}

pub fn minimax(record: &mut Record) -> Result<()> {
    let limit = record.size(10_000_000, 200_000_000);
    record.table("cards in each of four hands | cards tried to settle one opening lead");
    for cards in 2..=4 {
        let (game, mut search) =
            (Game::deal(Variant::new(4, cards, Scoring::Hearts)?, &mut generator(0)), Minimax::new(limit));
        let more = if search.prospects(game.position()).is_some() { "" } else { "more than " };
        record.row(format_args!("{cards} | {more}{}", grouped(search.nodes.min(limit) as f64)));
    }

    let hearts = Hearts::new(Variant::new(3, 4, Scoring::Hearts)?);
    let solve = |position| Some((hearts.view(&position), Minimax::new(limit).prospects(&position)?));
    let solved: Option<Vec<_>> = teach(&hearts, &teacher::<Hearts>("random")?, 0)
        .take(record.size(200, 2000))
        .map(|it| solve(it.position))
        .collect();
    let solved = solved.context("these games are small")?;
    let regret = |chosen: Items, prospects: &[Prospect]| {
        let best = prospects.iter().map(|it| it.mean).fold(f64::INFINITY, f64::min);
        mean(prospects.iter().filter(|it| chosen.has(it.card)).map(|it| it.mean - best))
    };
    record.table("assumed | points lost at a decision");
    let singles = ["root", "risks := 0", "follows := 1", "forced := 0", "used := 0", "shown := 0", "gone := {}"];
    let coarser = ["mine := {}", "merge suit.c by points", "rank := 0", "future := 0"];
    let named = singles.into_iter().chain(coarser).map(|it| (format!("`{it}`"), it));
    for (name, assumptions) in named.chain([("Appendix II".into(), APPENDIX_II), ("any card".into(), "cost := 0")]) {
        let program = Program::new(hearts.theory(), &assumptions.parse()?)?;
        let lost = mean(solved.iter().map(|(view, prospects)| regret(program.choose(view), prospects)));
        record.row(format_args!("{name} | {lost:.3}"));
    }
    Ok(())
}
