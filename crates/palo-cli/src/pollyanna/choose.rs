//! `palo pollyanna teach` and `choose`: a player's choices, in positions of its own or of the user's.

use std::path::{Path, PathBuf};

use palo_files::{Source, printable};
use pollyanna::{Chooser, Domain, Items, Line, Notation, Positions, generator};
use rand::Rng;

use super::players::{SettingArgs, StyleArgs, World, in_simulation, in_world, is_teacher};
use crate::{failure::Failure, outputs, progress::Progress};

/// Write examples of a player's choices, each from an episode of its own
#[derive(clap::Args)]
pub struct TeachArgs {
    /// A teacher, such as appendix-ii or mwkr, or any other player
    #[arg(value_name = "PLAYER")]
    teacher: String,
    /// How many examples to write
    #[arg(long, short = 'n', value_name = "N", default_value_t = 100)]
    examples: usize,
    /// The seed of the episodes. The same seed gives the same examples again
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write them here, and not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    style: StyleArgs,
    #[command(flatten)]
    setting: SettingArgs,
}

/// Answer each position, a line of JSON, with a line that has the player's choice
#[derive(clap::Args)]
pub struct Args {
    /// root, a learned player, or a teacher such as appendix-ii
    player: String,
    /// The positions; - is standard input
    #[arg(default_value = "-")]
    positions: PathBuf,
    /// Print all the options that tie, and not just one
    #[arg(long)]
    ties: bool,
    /// The seed that breaks ties and draws playouts
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    style: StyleArgs,
    #[command(flatten)]
    setting: SettingArgs,
}

pub fn teach(args: &TeachArgs) -> Result<(), Failure> {
    let inputs: Vec<&Path> = args.setting.theory.as_deref().into_iter().chain([Path::new(&args.teacher)]).collect();
    outputs::check(&inputs, &[("--output", args.output.as_deref())])?;
    let world = args.setting.world(Some(&args.teacher))?;
    in_simulation!(&world, write_examples(&world, args))
}

fn write_examples<D: Domain>(domain: &D, world: &World, args: &TeachArgs) -> Result<(), Failure> {
    let teacher = world.policy(domain, &args.teacher, &args.style)?;
    let (mut lessons, mut text) = (pollyanna::teach(domain, &*teacher, args.seed), String::new());
    let mut progress = args.output.is_some().then(Progress::new);
    for done in 1..=args.examples as u64 {
        let indifferent = || Failure::input(format_args!("{} never prefers one option to another here", args.teacher));
        let lesson = lessons.next().ok_or_else(indifferent)?;
        text += &(domain.write(&lesson.position, lesson.choice) + "\n");
        match &mut progress {
            Some(progress) => progress.count("teaching", done, Some(args.examples as u64)),
            None => outputs::print(&std::mem::take(&mut text))?,
        }
    }
    outputs::file(&args.output, || text).map_or(Ok(()), |file| file.write())
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let world = args.setting.world_of(Some(&args.player), Some(&args.positions))?;
    if is_teacher(&args.player) || args.style.sample.is_some() {
        return in_simulation!(&world, answer_by_policy(&world, args));
    }
    let (theory, heuristic) = world.derived(&args.player, &args.style.assume)?;
    let chooser = Chooser::new(&theory, &heuristic)?;
    in_world!(&world, answer(args, |line| args.shown(chooser.choose(&line.view), &mut generator(args.seed))))
}

impl Args {
    /// All the options that tie, or one of them.
    fn shown(&self, tied: Items, rng: &mut impl Rng) -> Items {
        if self.ties { tied } else { Items::only(tied.pick(rng)) }
    }
}

fn answer_by_policy<D: Domain>(domain: &D, world: &World, args: &Args) -> Result<(), Failure> {
    let player = world.policy(domain, &args.player, &args.style)?;
    answer(domain, args, |line| {
        // A position gets the same answer wherever it stands.
        let mut rng = generator(args.seed);
        args.shown(player(&line.position, &mut rng), &mut rng)
    })
}

fn answer<N: Notation>(notation: &N, args: &Args, choose: impl Fn(&Line<N::Position>) -> Items) -> Result<(), Failure> {
    for line in Positions::open(notation, Source::open(&args.positions)?)? {
        let line = line?;
        let name = |option| printable(&notation.reading_theory().spell_in(&line.view, option));
        outputs::print(&(choose(&line).iter().map(name).collect::<Vec<_>>().join(" ") + "\n"))?;
    }
    Ok(())
}
