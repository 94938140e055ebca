//! Derived heuristics against two exact references: the nine rules, and minimax.

use anyhow::{Context, Result};
use pollyanna::{
    Domain, Items, Program, RuleBook, generator,
    hearts::{APPENDIX_II, Game, Hearts, Minimax, Prospect, Rules, Scoring},
    situations, teach,
};

use super::{UNSEEN, examples, teacher};
use crate::support::{Goals, mean};

pub fn appendix() -> Result<()> {
    const POSITIONS: usize = 100_000;
    let (hearts, assumptions, mut goals) = (Hearts::default(), APPENDIX_II.parse()?, Goals::default());
    let book = RuleBook::new(hearts.theory(), &assumptions, &situations(&hearts, 8000, 0))?;
    let (derived, unseen) =
        (Program::new(hearts.theory(), &assumptions)?, examples(&hearts, "appendix-ii", POSITIONS, UNSEEN)?);
    println!("{assumptions}\n{book}");
    let by_theory = unseen.iter().filter(|it| derived.choose(&it.view) == it.choice).count();
    let by_rules = unseen.iter().filter(|it| book.choose(&it.view) == it.choice).count();
    goals.check(by_theory == POSITIONS, format_args!("the derived theory makes the same choice {by_theory} times"));
    goals.check(by_rules == POSITIONS, format_args!("its printed rules make the same choice {by_rules} times"));
    goals.finish()
}

pub fn minimax() -> Result<()> {
    const LIMIT: u64 = 200_000_000;
    println!("cards each, and cards tried for one opening lead of four players");
    for cards in 2..=5 {
        let (game, mut search) =
            (Game::deal(Rules::new(4, cards, Scoring::Hearts)?, &mut generator(0)), Minimax::new(LIMIT));
        let more = if search.prospects(game.position()).is_some() { "" } else { "more than " };
        println!("{cards:>5}  {more}{}", search.nodes);
    }

    let hearts = Hearts::new(Rules::new(3, 4, Scoring::Hearts)?);
    let solve = |position| Some((hearts.view(&position), Minimax::new(LIMIT).prospects(&position)?));
    let solved: Option<Vec<_>> =
        teach(&hearts, &teacher::<Hearts>("random")?, 0).take(2000).map(|it| solve(it.position)).collect();
    let solved = solved.context("these games are small")?;
    let regret = |chosen: Items, prospects: &[Prospect]| {
        let best = prospects.iter().map(|it| it.mean).fold(f64::INFINITY, f64::min);
        mean(prospects.iter().filter(|it| chosen.has(it.card)).map(|it| it.mean - best))
    };
    println!("\npoints lost at a decision against minimax over every deal, for three players with four cards");
    let single =
        ["root", "future := 0", "used := 0", "follows := 1", "forced := 0", "rank := 0", "merge suit.c by points"];
    let memories = ["shown := 0", "gone := {}", "mine := {}", APPENDIX_II, "cost := 0"];
    for assumptions in single.into_iter().chain(memories) {
        let program = Program::new(hearts.theory(), &assumptions.parse()?)?;
        let lost = mean(solved.iter().map(|(view, prospects)| regret(program.choose(view), prospects)));
        println!("{lost:>7.3}  {assumptions}");
    }
    Ok(())
}
