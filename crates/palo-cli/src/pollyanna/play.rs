//! `palo pollyanna play`: hearts in the terminal.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use palo_files::{Source, printable};
use pollyanna::{
    Chooser, Domain, Explanation, Items, Policy, Positions, Theory, generator,
    hearts::{Direction, Game, Hearts, PASSED, Position, cards},
};

use super::{
    explain::print_lines,
    players::{SettingArgs, StyleArgs, World},
    screen::{HELP, Screen},
};
use crate::{
    failure::{Failure, to_stderr},
    outputs,
    wording::count,
};

const LARGEST_EXAMPLES: u64 = 1 << 30;

/// Play hearts against a player, ask why it would choose a card, and save your own choices as examples
#[derive(clap::Args)]
pub struct Args {
    /// Who plays the other seats
    #[arg(default_value = "root")]
    player: String,
    /// Who gives hints and reasons [default: the player, or root if that is a teacher]
    #[arg(long, value_name = "PLAYER")]
    adviser: Option<String>,
    /// A match of standard hearts ends once a seat has so many points
    #[arg(long, value_name = "POINTS", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    to: u32,
    /// Add each of your choices to this file of examples as you make it
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// The seed of the deals [default: from the clock]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    style: StyleArgs,
    #[command(flatten)]
    setting: SettingArgs,
}

struct Sitting<'a> {
    hearts: &'a Hearts,
    screen: Screen,
    adviser: (Theory, Chooser),
    file: Option<PathBuf>,
    /// The person's choices that are not yet in the file.
    unsaved: Vec<String>,
    /// The rest of the cards of a pass that was typed on one line, the next one last.
    typed_ahead: Vec<usize>,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let world = args.setting.world_to_play(&args.player, args.save.as_deref())?;
    let World::Hearts(hearts) = &world else { return Err(Failure::input("only hearts can be played")) };
    let opponents = world.policy(hearts, &args.player, &args.style)?;
    let adviser =
        args.adviser.as_deref().unwrap_or(if Hearts::teacher(&args.player).is_some() { "root" } else { &args.player });
    let (theory, heuristic) = world.derived(adviser, &args.style.assume)?;
    super::players::check_simulated(&theory)?;
    let (chooser, screen) = (Chooser::new(&theory, &heuristic)?, Screen::new(hearts.variant()));
    let mut sitting = Sitting {
        hearts,
        screen,
        adviser: (theory, chooser),
        file: None,
        unsaved: Vec::new(),
        typed_ahead: Vec::new(),
    };
    if let Some(path) = &args.save {
        sitting.save_to(path)?;
    }

    let clock = || SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64 % 1_000_000);
    let seed = args.seed.unwrap_or_else(clock);
    outputs::print(&sitting.screen.welcome(seed, args.to))?;
    let (mut dealer, mut totals) = (generator(seed), [0; 4]);
    let is_match = hearts.variant().is_standard();
    for direction in Direction::ROTATION.into_iter().cycle() {
        let dealt = Game::deal(hearts.variant(), &mut dealer);
        let game = if is_match { Game::standard(dealt.hands, direction) } else { dealt };
        let Some(scores) = sitting.hand(game, &*opponents, seed)? else { break };
        totals = std::array::from_fn(|seat| totals[seat] + scores[seat]);
        let screen = &sitting.screen;
        outputs::print(&format!("\nThis hand   {}\nIn all      {}\n", screen.scores(scores), screen.scores(totals)))?;
        // A tie for the fewest points is played off.
        let leaders = Items::below(4).least_by(|seat| totals[seat]);
        if is_match && leaders.len() == 1 && totals.iter().any(|points| *points >= args.to) {
            outputs::print(&format!("\n{} the match.\n", screen.does(leaders.first().unwrap_or(0), "win")))?;
            sitting.wants_another("Type save to keep your choices, or Enter to leave: ")?;
            break;
        } else if !sitting.wants_another("Another hand? [Y/n/save] ")? {
            break;
        }
    }
    sitting.farewell()
}

impl Sitting<'_> {
    /// The scores, unless the person leaves.
    fn hand(&mut self, mut game: Game, opponents: &Policy<Position>, seed: u64) -> Result<Option<[u32; 4]>, Failure> {
        let (mut rng, mut trick) = (generator(!seed), Vec::new());
        while !game.is_over() {
            let position = *game.position();
            let card = if position.table.mover == 0 {
                let Some(card) = self.ask(&position, &trick)? else { return Ok(None) };
                self.note(&position, card)?;
                card
            } else {
                opponents(&position, &mut rng).pick(&mut rng)
            };
            game.play(card);
            if position.pass.is_pending() {
                if !game.position().pass.is_pending() {
                    outputs::print(&self.screen.exchange(game.pass(0)))?;
                }
                continue;
            }
            trick.push((position.table.mover, card));
            if game.table().top().is_none() {
                let (winner, plays) = (game.table().mover, self.screen.plays(&std::mem::take(&mut trick)));
                let points = game.table().scores[winner] - position.table.scores[winner];
                let taken = if points == 0 { "it".to_owned() } else { count(points.into(), "point") };
                outputs::print(&format!("  {plays}   →  {} {taken}.\n", self.screen.does(winner, "take")))?;
            }
        }
        if let Some(shooter) = game.table().shooter() {
            outputs::print(&format!("\n{} the moon!\n", self.screen.does(shooter, "shoot")))?;
        }
        Ok(Some(game.table().result()))
    }

    /// Answers questions until the person plays a card or leaves.
    fn ask(&mut self, position: &Position, trick: &[(usize, usize)]) -> Result<Option<usize>, Failure> {
        if let Some(card) = self.typed_ahead.pop() {
            return Ok(Some(card));
        }
        outputs::print(&self.screen.turn(position, trick))?;
        let (legal, is_passing) = (position.legal(), position.pass.is_pending());
        let forced = legal.first().filter(|_| legal.len() == 1);
        let prompt = forced.map_or(if is_passing { "pass" } else { "card" }.to_owned(), |card| {
            format!("card [{}]", self.screen.card(card))
        });
        while let Some((word, rest)) = read(&format!("{prompt}> "))? {
            let answer = match word.as_str() {
                "quit" | "exit" => break,
                "" if forced.is_some() => return Ok(forced),
                "" | "help" | "?" => HELP.to_owned(),
                "hint" => {
                    let advice = self.adviser.1.choose(&self.hearts.view(position));
                    format!("  {}\n", advice.iter().map(|card| self.screen.card(card)).collect::<Vec<_>>().join(" or "))
                }
                "why" => self.why(position, rest.trim_start_matches("not ")).map(|()| String::new())?,
                "out" => format!("  {}\n", self.screen.cards(position.unseen(), position.unseen())),
                "save" => self.save(&rest),
                _ if is_passing => match self.cards_to_pass(position, &format!("{word} {rest}")) {
                    Ok(cards) => {
                        self.typed_ahead = cards;
                        return Ok(self.typed_ahead.pop());
                    }
                    Err(objection) => format!("  {objection}.\n"),
                },
                _ => match self.card(position, &(word + &rest)) {
                    Ok(card) => return Ok(Some(card)),
                    Err(objection) => format!("  {objection}.\n"),
                },
            };
            outputs::print(&answer)?;
        }
        Ok(None)
    }

    /// One card, or several with spaces or commas between them; the first comes last.
    fn cards_to_pass(&self, position: &Position, text: &str) -> Result<Vec<usize>, String> {
        let words = text.split([' ', ',']).filter(|word| !word.is_empty());
        let each = || words.rev().map(|word| self.card(position, word)).collect();
        let (cards, due): (Vec<usize>, _) =
            (self.card(position, text).map(|card| vec![card]).or_else(|_| each())?, PASSED - position.pass.given.len());
        if !(1..=due).contains(&cards.len()) || cards.iter().copied().collect::<Items>().len() < cards.len() {
            return Err(format!("Pass {}, and none twice", count(due as u64, "more card")));
        }
        Ok(cards)
    }

    fn card(&self, position: &Position, text: &str) -> Result<usize, String> {
        let of_rank =
            position.legal().filter(|it| cards::read(&format!("{text}{}", &cards::name(it)[1..])) == Some(it));
        match cards::read(text).or(of_rank.first().filter(|_| of_rank.len() == 1)) {
            Some(card) if position.legal().has(card) => Ok(card),
            Some(card) => Err(self.hearts.objection(position, card)),
            None if of_rank.is_empty() => {
                Err(format!("\"{}\" is no card that you can play; try help", printable(text)))
            }
            None => Err("Which suit? Add S, H, C or D".to_owned()),
        }
    }

    fn why(&self, position: &Position, rival: &str) -> Result<(), Failure> {
        let rival = match (!rival.is_empty()).then(|| self.card(position, rival)).transpose() {
            Ok(rival) => rival,
            Err(objection) => return outputs::print(&format!("  {objection}.\n")),
        };
        let ((theory, chooser), view) = (&self.adviser, self.hearts.view(position));
        print_lines(&Explanation::new(theory, chooser.in_force(&view).0, &view, rival)?.to_string())
    }

    fn note(&mut self, position: &Position, card: usize) -> Result<(), Failure> {
        if position.legal().len() > 1 {
            self.unsaved.push(self.hearts.write(position, Items::only(card)) + "\n");
        }
        self.file.clone().map_or(Ok(()), |path| self.save_to(&path))
    }

    /// A file that cannot be used must not end the game, and lose the choices with it.
    fn save(&mut self, name: &str) -> String {
        let path = if name.is_empty() { self.file.clone().unwrap_or("my-choices.jsonl".into()) } else { name.into() };
        let choices = count(self.unsaved.len() as u64, "choice");
        match self.save_to(&path) {
            Ok(()) => {
                format!("  Added {choices} to {}, and will add the rest.\n", printable(&path.display().to_string()))
            }
            Err(Failure::Input(cause) | Failure::Run(cause)) => format!("  Not saved: {}\n", printable(&cause)),
            Err(_) => "  Not saved.\n".to_owned(),
        }
    }

    /// Adds to a file that is new, or holds examples of this variant and nothing else.
    fn save_to(&mut self, path: &Path) -> Result<(), Failure> {
        outputs::check(&[], &[("--save", Some(path))])?;
        let mut text = if path.is_file() { Source::open(path)?.read_text(LARGEST_EXAMPLES)? } else { String::new() };
        if self.file.as_deref() != Some(path) {
            let source = Source::from_bytes(path.display().to_string(), text.clone());
            Positions::open(self.hearts, source)?.try_for_each(|line| line.map(drop))?;
        }
        text += if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        outputs::Output::new(path, text + &self.unsaved.concat()).write()?;
        (self.file, self.unsaved) = (Some(path.to_owned()), Vec::new());
        Ok(())
    }

    fn wants_another(&mut self, prompt: &str) -> Result<bool, Failure> {
        while let Some((word, rest)) = read(prompt)? {
            match word.as_str() {
                "save" => outputs::print(&self.save(&rest))?,
                word => return Ok(matches!(word, "" | "y" | "yes")),
            }
        }
        Ok(false)
    }

    fn farewell(&self) -> Result<(), Failure> {
        if let Some(path) = &self.file {
            to_stderr(format_args!("To learn your style: palo pollyanna learn {}", path.display()));
        }
        Ok(())
    }
}

/// The first word of the next line, in lower case, and the rest of it; nothing once the input has ended.
fn read(prompt: &str) -> Result<Option<(String, String)>, Failure> {
    outputs::print(prompt)?;
    io::stdout().flush()?;
    let mut bytes = Vec::new();
    if io::BufRead::read_until(&mut io::stdin().lock(), b'\n', &mut bytes).map_err(Failure::input)? == 0 {
        return outputs::print("\n").map(|()| None);
    }
    let line = String::from_utf8_lossy(&bytes);
    let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
    Ok(Some((word.to_lowercase(), rest.trim().to_owned())))
}
