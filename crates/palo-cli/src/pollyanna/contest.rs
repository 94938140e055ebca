//! `palo pollyanna match`: players side by side on the same episodes, always with the root among them.

use std::{num::NonZeroUsize, path::PathBuf, sync::Arc};

use palo_files::{Source, printable};
use pollyanna::{
    Arena, Domain, Policy, Score, generator,
    hearts::Duplicate,
    jobshop::{Instance, JobShop, makespan},
};
use serde_json::json;

use super::players::{SettingArgs, StyleArgs, World, no_simulator};
use crate::{failure::Failure, learning::start_threads, outputs, progress::Progress, wording::count};

/// Score players on the same deals, each in every seat, or on the same job-shop instances
#[derive(clap::Args)]
pub struct Args {
    /// root, learned players or teachers. --assume and --sample apply to the first
    #[arg(value_name = "PLAYER", required = true)]
    entrants: Vec<String>,
    /// Who plays the other seats of hearts
    #[arg(long, value_name = "PLAYER", default_value = "appendix-ii")]
    against: String,
    /// How many deals, or random instances
    #[arg(long, visible_alias = "deals", value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(2..=100_000_000))]
    episodes: u32,
    /// Schedule these job-shop instances, in the OR-Library's format, and print their makespans
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "episodes")]
    instances: Vec<PathBuf>,
    /// The seed of the episodes
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// How many threads to use; it never changes the result [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    style: StyleArgs,
    #[command(flatten)]
    setting: SettingArgs,
}

type Entrant<'a, D> = (String, Box<Policy<'a, <D as Domain>::Position>>);

pub fn run(args: &Args) -> Result<(), Failure> {
    start_threads(args.jobs)?;
    let world = args.setting.world(Some(&args.entrants[0]))?;
    match &world {
        World::Hearts(_) if !args.instances.is_empty() => Err(Failure::input("--instances needs --domain jobshop")),
        World::Hearts(hearts) => {
            let (opponents, variant) = (world.policy(hearts, &args.against, &StyleArgs::default())?, hearts.variant());
            let (deals, par) =
                (count(args.episodes.into(), "deal"), f64::from(variant.total()) / variant.players() as f64);
            let title = format!("Points a hand against {}, over {deals} in every seat; par is {par:.2}.", args.against);
            score(&Duplicate { hearts, opponents: &*opponents }, &world, args, &title)
        }
        World::JobShop(shop) if args.instances.is_empty() => {
            let instances = count(args.episodes.into(), "random instance");
            score(shop, &world, args, &format!("The share of the makespan beyond a lower bound, over {instances}."))
        }
        World::JobShop(shop) => schedule(shop, &world, args),
        World::Declared(_) => Err(no_simulator()),
    }
}

fn entrants<'a, D: Domain>(domain: &'a D, world: &World, args: &Args) -> Result<Vec<Entrant<'a, D>>, Failure> {
    let (first, assumed, plain) = (&args.entrants[0], args.style.assume.all(), StyleArgs::default());
    let changes =
        assumed.iter().map(ToString::to_string).chain(args.style.sample.map(|it| count(it.into(), "playout")));
    let name = [printable(first)].into_iter().chain(changes).collect::<Vec<_>>().join(" + ");
    let mut entrants = vec![(name, world.policy(domain, first, &args.style)?)];
    for name in args.entrants[1..].iter().map(String::as_str).chain(["root"]) {
        if entrants.iter().all(|(entered, _)| entered != name) {
            entrants.push((printable(name), world.policy(domain, name, &plain)?));
        }
    }
    Ok(entrants)
}

fn score<A: Arena>(arena: &A, world: &World, args: &Args, title: &str) -> Result<(), Failure> {
    let (entrants, mut scores) = (entrants(arena.domain(), world, args)?, Vec::<(&str, Score)>::new());
    let mut progress = Progress::new();
    for (name, policy) in &entrants {
        progress.count("players", scores.len() as u64, Some(entrants.len() as u64));
        scores.push((name, arena.score(&**policy, args.episodes as usize, args.seed)));
    }
    drop(progress);
    if args.json {
        let row =
            |(name, it): &(&str, Score)| json!({"player": name, "mean": it.mean, "standard_error": it.standard_error});
        let players: Vec<_> = scores.iter().map(row).collect();
        return outputs::print_json(&json!({"episodes": args.episodes, "seed": args.seed, "players": players}));
    }
    let rows: String =
        scores.iter().map(|(name, it)| format!("{:>7.3} ± {:.3}  {name}\n", it.mean, it.standard_error)).collect();
    outputs::print(&format!("{}\n{rows}Lower is better, and ± is one standard error.\n", printable(title)))
}

fn schedule(shop: &JobShop, world: &World, args: &Args) -> Result<(), Failure> {
    let entrants = entrants(shop, world, args)?;
    let mut rows = Vec::new();
    for path in &args.instances {
        let instance = Arc::new(Instance::read(Source::open(path)?)?);
        let of = |(_, policy): &Entrant<JobShop>| makespan(&instance, &**policy, &mut generator(args.seed));
        rows.push((path.display().to_string(), entrants.iter().map(of).collect::<Vec<_>>()));
    }
    let names: Vec<&String> = entrants.iter().map(|(name, _)| name).collect();
    if args.json {
        let instances: Vec<_> = rows.iter().map(|(file, all)| json!({"instance": file, "makespans": all})).collect();
        return outputs::print_json(&json!({"players": names, "seed": args.seed, "instances": instances}));
    }
    let row = |cells: Vec<String>, last: &str| {
        let cell = |(cell, name): (&String, &&String)| format!("{cell:>0$}  ", name.chars().count().max(6));
        cells.iter().zip(&names).map(cell).collect::<String>() + &printable(last) + "\n"
    };
    let body: String = rows.iter().map(|(file, all)| row(all.iter().map(u64::to_string).collect(), file)).collect();
    outputs::print(&(row(names.iter().map(ToString::to_string).collect(), "instance") + &body))
}
