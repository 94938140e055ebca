//! `palo pollyanna rules`: how a player makes all its choices.

use std::path::{Path, PathBuf};

use palo_files::Source;
use pollyanna::{Heuristic, Notation, Positions, Ranges, RuleBook, Theory, View};

use super::{
    explain::print_lines,
    players::{AssumeArgs, SettingArgs, in_world, ranges_of},
};
use crate::{failure::Failure, wording::count};

/// Enough that a case which comes up once in a thousand decisions gets its rule.
const SITUATIONS: usize = 8000;

/// Print a derived player as its assumptions, as rules, and as what is left of its theory
#[derive(clap::Args)]
pub struct Args {
    /// root, or a learned player
    player: String,
    /// Fit the rules to half of these positions and check them on the rest, and not on random ones
    positions: Option<PathBuf>,
    #[command(flatten)]
    assume: AssumeArgs,
    /// Also print what is left of the theory, which is exactly what the player computes
    #[arg(long)]
    formula: bool,
    #[command(flatten)]
    setting: SettingArgs,
}

/// The decisions that rules are fitted to and checked on.
pub struct Situations {
    views: Vec<View>,
    /// What one of those that check the rules is called.
    noun: &'static str,
}

impl Situations {
    pub fn made_up(notation: &impl Notation, ranges: &Ranges) -> Self {
        let is_simulated = notation.reading_theory().first_given_fact().is_none();
        let noun = if is_simulated { "fresh position" } else { "made-up position" };
        Self { views: notation.made_up(ranges, SITUATIONS, 0), noun }
    }

    fn read(notation: &impl Notation, path: &Path) -> Result<Self, Failure> {
        let mut views = Vec::new();
        for line in Positions::open(notation, Source::open(path)?)?.take(SITUATIONS) {
            views.extend(Some(line?.view).filter(|view| view.options().len() > 1));
        }
        if views.len() < 2 {
            return Err(Failure::input(format_args!(
                "{}: rules need two positions with several options",
                path.display()
            )));
        }
        Ok(Self { views, noun: "held-out position" })
    }
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let world = args.setting.world_of(Some(&args.player), args.positions.as_deref())?;
    let (theory, heuristic) = world.derived(&args.player, &args.assume)?;
    let mut text =
        format!("Assumed beyond the root:{}\n", if heuristic.assumptions.is_empty() { " nothing." } else { "" });
    let width = heuristic.assumptions.iter().map(|it| it.to_string().chars().count()).max().unwrap_or(0);
    for assumption in heuristic.assumptions.iter() {
        text += &format!("  {assumption:<width$}  {}\n", theory.in_words(assumption));
    }
    let situations = in_world!(&world, situations(args))?;
    text += &format!("\n{}", rules_text(&theory, &heuristic, &situations)?);
    if args.formula {
        text += &format!("\nWhat is left of the theory:\n{}", theory.simplified(&heuristic.assumptions)?);
    }
    print_lines(&text)
}

fn situations(notation: &impl Notation, args: &Args) -> Result<Situations, Failure> {
    match &args.positions {
        Some(path) => Situations::read(notation, path),
        None => Ok(Situations::made_up(notation, &ranges_of(&args.player)?)),
    }
}

/// A heuristic as rules, with how faithful they are, and its repairs.
pub fn rules_text(theory: &Theory, heuristic: &Heuristic, situations: &Situations) -> Result<String, Failure> {
    let book = RuleBook::new(theory, &heuristic.assumptions, &situations.views)?;
    let fresh = count(book.checked_on as u64, situations.noun);
    let mut text = match book.fidelity {
        1.0 => format!("{book}These rules choose as the player does in all of {fresh}.\n"),
        share => format!(
            "{book}These rules are only a sketch: they choose as the player does in {:.1}% of {fresh}.\n",
            (share * 1000.0).floor() / 10.0
        ),
    };
    for repair in &heuristic.repairs {
        text += &format!("\nBut assume {}\n", repair.in_words(theory)?);
    }
    Ok(text)
}
