//! Standard hearts beside OpenSpiel: its rules, and its ISMCTS player.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use palo_stats::Moments;
use pollyanna::{
    Chooser, Domain, Heuristic, Items, generator,
    hearts::{Direction, Duplicate, Game, Hearts, Variant},
};
use rayon::prelude::*;

use super::{UNSEEN, strength};
use crate::{
    experiments::{Record, grouped},
    support,
};

const SIMULATIONS: u32 = 1000;
/// ISMCTS's weight on exploring, for rewards from 0 to 26.
const EXPLORATIONS: [u32; 4] = [2, 5, 12, 30];

fn peer() -> Result<Command> {
    let mut python = Command::new(support::python("openspiel", &["open-spiel"])?);
    python.arg(support::root().join("xtask/peers/pollyanna/openspiel.py"));
    Ok(python)
}

/// OpenSpiel numbers the cards by rank first.
fn action_of(card: usize) -> usize {
    card % 13 * 4 + card / 13
}

fn card_of(action: usize) -> usize {
    action % 4 * 13 + action / 4
}

pub fn rules(record: &mut Record) -> Result<()> {
    let games = record.size(500, 100_000);
    let printed = support::output(peer()?.args(["games", &games.to_string()]))?;
    let (mut agreeing, mut turns, mut moons) = (0, 0, 0);
    for line in printed.lines() {
        let numbers = |part: &str| part.split_whitespace().map(str::parse).collect::<Result<Vec<u64>, _>>();
        let parts = line.split('|').map(numbers).collect::<Result<Vec<_>, _>>()?;
        let [history, legal, scores] = &parts[..] else { anyhow::bail!("{line} is no game") };
        let direction = Direction::ROTATION.into_iter().find(|it| *it as u64 == history[0]).context("no such pass")?;
        let cards: Vec<usize> = history[1..].iter().map(|it| card_of(*it as usize)).collect();
        let hands = std::array::from_fn(|seat| cards[seat..52].iter().step_by(4).copied().collect());
        let mut game = Game::standard(hands, direction);
        let is_legal_alike = cards[52..].iter().zip(legal).all(|(card, legal)| {
            let is_alike = game.position().legal() == Items(*legal).iter().map(card_of).collect();
            is_alike.then(|| game.play(*card)).is_some()
        });
        agreeing += u32::from(is_legal_alike && game.is_over() && game.table().result().map(u64::from) == scores[..]);
        (turns, moons) = (turns + legal.len(), moons + u32::from(game.table().shooter().is_some()));
    }
    let [agreed, all, turns, moons] = [agreeing.into(), games.into(), turns as f64, moons.into()].map(grouped);
    record.goal(
        agreeing == games,
        format_args!(
            "the same legal cards and scores in {agreed} of {all} games, with {turns} turns and {moons} moons"
        ),
    );
    Ok(())
}

pub fn contest(record: &mut Record) -> Result<()> {
    let (hearts, deals) = (Hearts::new(Variant::STANDARD), record.size(2, 100));
    let naive = super::teacher::<Hearts>("appendix-ii")?;
    let learned = strength::learn(record, &Duplicate { hearts: &hearts, opponents: &naive }, "--rules standard ")?;
    let learned = Chooser::new(hearts.theory(), &learned)?;
    let root = Chooser::new(hearts.theory(), &Heuristic::default())?;
    peer()?;

    let duel = |chooser: &Chooser, uct_c: u32| Duel::play(&hearts, chooser, uct_c, deals);
    let duels = EXPLORATIONS.par_iter().map(|uct_c| duel(&learned, *uct_c)).collect::<Result<Vec<_>>>()?;
    let least_lead = |a: &(&Duel, u32), b: &(&Duel, u32)| a.0.lead.mean().total_cmp(&b.0.lead.mean());
    let (closest, best_uct_c) = duels.iter().zip(EXPLORATIONS).min_by(least_lead).context("there are duels")?;
    record.table("our player | ISMCTS's `uct_c` | our points | its points | our lead | times as fast");
    for (duel, uct_c) in duels.iter().zip(EXPLORATIONS) {
        record.row(format_args!("learned | {uct_c} | {duel}"));
    }
    record.row(format_args!("the root | {best_uct_c} | {}", duel(&root, best_uct_c)?));

    let (lead, error, times) = (closest.lead.mean(), closest.lead.standard_error(), closest.times());
    record.figure("ours", format_args!("{:.1}", closest.points[0].mean()));
    record.figure("peer", format_args!("{:.1}", closest.points[1].mean()));
    record.full_size_goal(
        lead > 2.0 * error,
        format_args!("two standard errors ahead of ISMCTS at its best setting: {lead:.2} ± {error:.2}"),
    );
    record.full_size_goal(times >= 100.0, format_args!("at least 100 times as fast: {}", grouped(times)));
    Ok(())
}

/// Two seats of ours against two of ISMCTS. In each pair of figures, ours is the first.
#[derive(Default)]
struct Duel {
    points: [Moments; 2],
    lead: Moments,
    seconds: [Moments; 2],
}

impl Duel {
    /// Each deal is played twice, so that each side holds every hand.
    fn play(hearts: &Hearts, chooser: &Chooser, uct_c: u32, deals: usize) -> Result<Self> {
        let (mut duel, mut ismcts, mut rng) = (Self::default(), Ismcts::start(uct_c)?, generator(!UNSEEN));
        let mut dealer = generator(UNSEEN);
        for direction in Direction::ROTATION.into_iter().cycle().take(deals) {
            let (hands, mut points) = (Game::deal(Variant::STANDARD, &mut dealer).hands, [0.0; 2]);
            for shift in 0..2 {
                let dealt = (0..52).filter_map(|at| hands[at % 4].iter().nth(at / 4)).map(action_of);
                let mut history: Vec<usize> = [direction as usize].into_iter().chain(dealt).collect();
                let mut game = Game::standard(hands, direction);
                while !game.is_over() {
                    let (position, began) = (game.position(), Instant::now());
                    let (side, legal) = ((position.table.mover + shift) % 2, position.legal());
                    let (card, seconds) = match side {
                        _ if legal.len() == 1 => (legal.pick(&mut rng), None),
                        0 => {
                            (chooser.choose(&hearts.view(position)).pick(&mut rng), Some(began.elapsed().as_secs_f64()))
                        }
                        _ => ismcts.choose(&history).map(|(card, seconds)| (card, Some(seconds)))?,
                    };
                    ensure!(legal.has(card), "ISMCTS chose an illegal card after {history:?}");
                    seconds.into_iter().for_each(|it| duel.seconds[side].observe(it));
                    history.push(action_of(card));
                    game.play(card);
                }
                (0..4).for_each(|seat| points[(seat + shift) % 2] += f64::from(game.table().result()[seat]) / 4.0);
            }
            duel.points.iter_mut().zip(points).for_each(|(all, points)| all.observe(points));
            duel.lead.observe(points[1] - points[0]);
        }
        drop(ismcts.process.stdin.take());
        ensure!(ismcts.process.wait()?.success(), "ISMCTS failed");
        Ok(duel)
    }

    fn times(&self) -> f64 {
        self.seconds[1].mean() / self.seconds[0].mean()
    }
}

impl std::fmt::Display for Duel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let ([ours, theirs], lead) = (self.points.each_ref().map(Moments::mean), &self.lead);
        write!(
            f,
            "{ours:.2} | {theirs:.2} | {:.2} ± {:.2} | {}",
            lead.mean(),
            lead.standard_error(),
            grouped(self.times())
        )
    }
}

struct Ismcts {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Ismcts {
    fn start(uct_c: u32) -> Result<Self> {
        let arguments = ["ismcts", &SIMULATIONS.to_string(), &uct_c.to_string()];
        let mut process = peer()?.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        Ok(Self { answers: BufReader::new(process.stdout.take().context("it is piped")?), process })
    }

    /// The card, and the seconds that the search itself took.
    fn choose(&mut self, history: &[usize]) -> Result<(usize, f64)> {
        let (history, mut answer): (Vec<_>, _) = (history.iter().map(usize::to_string).collect(), String::new());
        writeln!(self.process.stdin.as_mut().context("it is piped")?, "{}", history.join(" "))?;
        self.answers.read_line(&mut answer)?;
        let (action, seconds) = answer.trim().split_once(' ').context("ISMCTS gave no answer")?;
        Ok((card_of(action.parse()?), seconds.parse()?))
    }
}
