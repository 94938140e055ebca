//! How few examples explain a teacher, beside a learner that has no theory.

use std::{fmt::Write, process::Command};

use anyhow::{Context, Result};
use pollyanna::{
    Domain, Items, Merit, Program,
    hearts::{Hearts, Position, cards},
    jobshop::JobShop,
    search, teach,
};

use super::{UNSEEN, examples, teacher};
use crate::{
    experiments::{Plot, Record, grouped},
    support::{self, least, mean},
};

const PLAIN_FEATURES: usize = 12;
const PLACE_FEATURES: usize = 5;

pub fn run(record: &mut Record) -> Result<()> {
    let (hearts, shop, runs) = (Hearts::default(), JobShop::default(), record.size(1, 10));
    let mut plot = Plot::lines("Agreement with Appendix II", "examples", "% of unseen positions").log_x();
    record.table("teacher | examples | runs | agreement | in the worst run");
    let [few, some, many] = [10, 30, 100].map(|count| recovery(record, &hearts, "appendix-ii", count, runs));
    let (few, some, many) = (few?, some?, many?);
    let mut from_thirty = vec![some];
    for teacher in ["lowest-card", "shortest-suit", "most-cards-out"] {
        from_thirty.push(recovery(record, &hearts, teacher, 30, runs)?);
    }
    let from_ten = ["spt", "mwkr", "mopnr"].map(|teacher| recovery(record, &shop, teacher, 10, 2 * runs));
    let from_ten = from_ten.into_iter().collect::<Result<Vec<_>>>()?;
    recovery(record, &shop, "lpt", 30, runs.min(3))?;

    for (count, agreement) in [(10.0, few), (30.0, some), (100.0, many)] {
        plot.point("ours", count, agreement);
    }
    let counts = record.size(&[10, 100][..], &[10, 30, 100, 1000, 10_000]);
    let both = boosting(&hearts, counts, PLAIN_FEATURES)
        .and_then(|plain| Ok((plain, boosting(&hearts, counts, PLAIN_FEATURES + PLACE_FEATURES)?)));
    if let Some((plain, agreements)) = record.optional(both)? {
        record.table("examples of `appendix-ii` | gradient boosting | without the card's place in the hand");
        for ((&count, agreement), plain) in counts.iter().zip(agreements).zip(plain) {
            record.row(format_args!("{} | {agreement:.1}% | {plain:.1}%", grouped(count as f64)));
            record.figure(&format!("boosting-{count}"), format_args!("{agreement:.0}%"));
            plot.point("gradient boosting", count as f64, agreement);
        }
    }
    record.plot(&plot)?;
    record.figure("ours", format_args!("{many:.1}%"));
    record.full_size_goal(least(from_thirty) >= 95.0, "each teacher of hearts on 95% from 30 examples");
    record.full_size_goal(many >= 99.0, "Appendix II on 99% from 100");
    record.full_size_goal(least(from_ten) >= 95.0, "`spt`, `mwkr` and `mopnr` on 95% from 10");
    Ok(())
}

/// The mean agreement of the best guess from `count` examples, on unseen ones, as a percentage.
fn recovery<D: Domain>(record: &mut Record, domain: &D, teacher: &str, count: usize, runs: u64) -> Result<f64> {
    let (unseen, mut agreements) = (examples(domain, teacher, 2000, UNSEEN)?, Vec::new());
    for seed in 100..100 + runs {
        let guess = search(domain.theory(), &examples(domain, teacher, count, seed)?);
        agreements.push(100.0 * Merit::of(&Program::new(domain.theory(), &guess)?, &unseen).agreement);
    }
    let (agreement, worst) = (mean(agreements.iter().copied()), least(agreements));
    record.row(format_args!("`{teacher}` | {count} | {runs} | {agreement:.1}% | {worst:.1}%"));
    Ok(agreement)
}

/// The same for scikit-learn, from each of `counts` examples of Appendix II, which are in rising order. It gets the first
/// `width` features.
fn boosting(hearts: &Hearts, counts: &[usize], width: usize) -> Result<Vec<f64>> {
    let (folder, most) = (tempfile::tempdir()?, *counts.last().context("there are counts")?);
    let mut python = Command::new(support::python("boosting", &["scikit-learn"])?);
    for (name, count, seed) in [("taught.csv", most, 100), ("unseen.csv", 2000, UNSEEN)] {
        let mut rows = String::new();
        for (number, lesson) in teach(hearts, &teacher::<Hearts>("appendix-ii")?, seed).take(count).enumerate() {
            for card in lesson.position.legal().iter() {
                let features = features(&lesson.position, card).into_iter().chain(place(&lesson.position, card));
                let features = features.take(width).map(|it| it.to_string()).collect::<Vec<_>>().join(",");
                writeln!(rows, "{number},{},{features}", u8::from(lesson.choice.has(card)))?;
            }
        }
        std::fs::write(folder.path().join(name), rows)?;
    }
    python.env("OMP_NUM_THREADS", "1").arg(support::root().join("xtask/src/pollyanna/boosting.py")).arg(folder.path());
    let printed = support::output(python.args(counts.iter().map(usize::to_string)))?;
    printed.lines().map(|share| Ok(100.0 * share.parse::<f64>()?)).collect()
}

/// The facts that the theory is given, as numbers about one card.
fn features(position: &Position, card: usize) -> [usize; PLAIN_FEATURES] {
    let (table, suit) = (&position.table, cards::suit(card));
    let in_suit = |set: Items| (set & cards::of_suit(suit)).len();
    [
        cards::rank(card),
        usize::from(suit == cards::HEARTS),
        table.waiting(),
        table.variant.points(table.trick) as usize,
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

/// Where a card stands among the others of the hand. A model that scores one card at a time cannot work that out.
fn place(position: &Position, card: usize) -> [usize; PLACE_FEATURES] {
    let (legal, top, hearts) = (position.legal(), position.table.top(), cards::of_suit(cards::HEARTS));
    let in_suit_led = top.map_or(Items::NONE, |top| legal & cards::of_suit(cards::suit(top)));
    let under = in_suit_led & Items::below(top.unwrap_or(0));
    let kind = |card: usize| (hearts.has(card), (in_suit_led - under).has(card));
    let alike = legal.filter(|other| kind(other) == kind(card));
    let lower = |set: Items| set.filter(|other| cards::rank(other) < cards::rank(card)).len();
    let higher = |set: Items| set.filter(|other| cards::rank(other) > cards::rank(card)).len();
    [lower(alike), higher(alike), under.len(), (legal & hearts).len(), higher(legal)]
}
