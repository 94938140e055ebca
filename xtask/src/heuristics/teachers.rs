//! How few examples explain a teacher, beside a learner that has no theory.

use std::{fmt::Write, process::Command};

use anyhow::Result;
use cpu_time::ProcessTime;
use pollyanna::{
    Domain, Items, Merit, Program,
    hearts::{Hearts, Position, cards},
    search, teach,
};

use super::{UNSEEN, examples, teacher};
use crate::support::{self, Goals, mean};

/// The mean agreement of the best guess from `count` examples, on unseen ones.
pub fn recovery<D: Domain>(domain: &D, teacher: &str, count: usize, runs: u64) -> Result<f64> {
    let (unseen, began, mut guesses) = (examples(domain, teacher, 2000, UNSEEN)?, ProcessTime::now(), Vec::new());
    for seed in 100..100 + runs {
        let guess = search(domain.theory(), &examples(domain, teacher, count, seed)?);
        guesses.push((Merit::of(&Program::new(domain.theory(), &guess)?, &unseen).agreement, guess));
    }
    let (agreement, seconds) = (mean(guesses.iter().map(|it| it.0)), began.elapsed().as_secs_f64() / runs as f64);
    let (least, first) =
        (guesses.iter().map(|it| it.0).fold(1.0, f64::min), guesses.first().map(|it| it.1.to_string()));
    println!(
        "{teacher} from {count}: {agreement:.4}, at least {least:.3}, {seconds:.2} s; first {}",
        first.unwrap_or_default()
    );
    Ok(agreement)
}

pub fn hearts(runs: u64) -> Result<()> {
    let (hearts, mut goals) = (Hearts::default(), Goals::default());
    recovery(&hearts, "appendix-ii", 10, runs)?;
    for teacher in ["appendix-ii", "lowest-card", "shortest-suit", "most-cards-out"] {
        goals.check(recovery(&hearts, teacher, 30, runs)? >= 0.95, format_args!("{teacher} on 95% from 30 examples"));
    }
    goals.check(recovery(&hearts, "appendix-ii", 100, runs)? >= 0.99, "appendix-ii on 99% from 100 examples");
    goals.finish()
}

pub fn boosting() -> Result<()> {
    let (hearts, folder) = (Hearts::default(), tempfile::tempdir()?);
    for (name, count, seed) in [("taught.csv", 10_000, 100), ("unseen.csv", 2000, UNSEEN)] {
        let mut rows = String::new();
        for (number, lesson) in teach(&hearts, &teacher::<Hearts>("appendix-ii")?, seed).take(count).enumerate() {
            for card in lesson.position.legal().iter() {
                let features = features(&lesson.position, card).map(|it| it.to_string()).join(",");
                writeln!(rows, "{number},{},{features}", u8::from(lesson.choice.has(card)))?;
            }
        }
        std::fs::write(folder.path().join(name), rows)?;
    }
    let mut python = Command::new(support::python("boosting", &["scikit-learn"])?);
    python.env("OMP_NUM_THREADS", "1").arg(support::root().join("xtask/src/heuristics/boosting.py")).arg(folder.path());
    print!("{}", support::output(&mut python)?);
    Ok(())
}

/// The facts that the theory is given, as numbers about one card.
fn features(position: &Position, card: usize) -> [usize; 12] {
    let (table, suit) = (&position.table, cards::suit(card));
    let in_suit = |set: Items| (set & cards::of_suit(suit)).len();
    [
        cards::rank(card),
        usize::from(suit == cards::HEARTS),
        table.waiting(),
        table.rules.points(table.trick) as usize,
        table.top().map_or(0, cards::rank),
        usize::from(table.top().is_some_and(|top| cards::suit(top) == suit)),
        usize::from(table.top().is_some_and(|top| cards::suit(top) == suit && card > top)),
        position.hand.len(),
        in_suit(position.hand),
        in_suit(position.unseen()),
        in_suit(position.unseen() & Items::below(card)),
        (1..4).filter(|&places| table.has_shown_void(table.seat_after(places), suit)).count(),
    ]
}
