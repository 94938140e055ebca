//! `palo pollyanna teach` and `choose`: a player's choices, in positions of its own or of the user's.

use std::path::{Path, PathBuf};

use palo_files::Source;
use pollyanna::{Domain, Positions, generator};

use super::players::{SettingArgs, StyleArgs, World, in_world};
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
    in_world!(&world, write_examples(&world, args))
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
    in_world!(&world, answer(&world, args))
}

fn answer<D: Domain>(domain: &D, world: &World, args: &Args) -> Result<(), Failure> {
    let player = world.policy(domain, &args.player, &args.style)?;
    for line in Positions::open(domain, Source::open(&args.positions)?)? {
        // A position gets the same answer wherever it stands.
        let mut rng = generator(args.seed);
        let tied = player(&line?.position, &mut rng);
        let chosen = if args.ties { tied.iter().collect() } else { vec![tied.pick(&mut rng)] };
        let names: Vec<String> = chosen.into_iter().map(|option| domain.theory().spell(option)).collect();
        outputs::print(&(names.join(" ") + "\n"))?;
    }
    Ok(())
}
