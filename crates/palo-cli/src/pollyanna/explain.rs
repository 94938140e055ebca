//! `palo pollyanna explain` and `rules`: why one choice is made, and how all of them are.

use std::path::PathBuf;

use palo_files::{Source, printable};
use pollyanna::{Assumptions, Chooser, Example, Explanation, Heuristic, Notation, Positions};
use serde_json::json;

use super::players::{AssumeArgs, SettingArgs, World, in_world};
use crate::{failure::Failure, outputs, wording::count};

/// Find the least sets of assumptions under which the theory makes the teacher's choice, and print the arguments
///
/// With --player or --assume, print that heuristic's own argument and, where the teacher chose otherwise, the
/// assumptions to blame.
#[derive(clap::Args)]
pub struct Args {
    /// Examples, or positions for --player; - is standard input
    examples: PathBuf,
    /// Explain this player's choice
    #[arg(long, value_name = "PLAYER")]
    player: Option<String>,
    #[command(flatten)]
    assume: AssumeArgs,
    /// How many of the least sets to print for each example
    #[arg(long, value_name = "N", default_value_t = 3)]
    most: usize,
    /// Print one JSON object, with every least set
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setting: SettingArgs,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let world = args.setting.world_of(args.player.as_deref(), Some(&args.examples))?;
    in_world!(&world, explain(&world, args))
}

fn explain(domain: &impl Notation, world: &World, args: &Args) -> Result<(), Failure> {
    let (theory, heuristic) = world.derived(args.player.as_deref().unwrap_or("root"), &args.assume)?;
    let (chooser, has_player) =
        (Chooser::new(&theory, &heuristic)?, args.player.is_some() || heuristic != Heuristic::default());
    let mut reports = Vec::new();
    for line in Positions::open(domain, Source::open(&args.examples)?)? {
        let line = line?;
        let view = line.view;
        let example = line.choice.map(|choice| Example { view: view.clone(), choice });
        let (found, explanations, blamed) = match &example {
            Some(example) if !has_player => {
                let (sets, most) =
                    (pollyanna::least_sets(&theory, example), if args.json { usize::MAX } else { args.most });
                let arguments = sets.iter().take(most).map(|set| Explanation::new(&theory, set, &view, None));
                (sets.len(), arguments.collect::<Result<_, _>>()?, None)
            }
            _ => {
                let standing = chooser.in_force(&view).0;
                let own = Explanation::new(&theory, standing, &view, line.choice.and_then(|it| it.first()))?;
                let failure = example.as_ref().filter(|example| !example.accepts(own.choice));
                (1, vec![own], failure.map(|failure| pollyanna::blame(&theory, standing, failure)).transpose()?)
            }
        };
        if args.json {
            reports.push(json!({"line": line.number, "explanations": explanations, "blame": blamed}));
            continue;
        }
        let names = |example: &Example| {
            example.choice.iter().map(|it| theory.spell_in(&view, it)).collect::<Vec<_>>().join(" or ")
        };
        let taught = example
            .as_ref()
            .map_or("no teacher's choice is given".to_owned(), |it| format!("the teacher chooses {}", names(it)));
        let mut text = format!("Line {}: {taught}.\n", line.number);
        if found == 0 {
            text += "No assumptions were found that explain it.\n";
        } else if example.is_some() && !has_player {
            text += &format!("Found {} of assumptions.\n", count(found as u64, "least set"));
        }
        for explanation in explanations.iter().take(args.most) {
            text += &format!("\n{explanation}");
        }
        text += &blamed.map(|sets| blame_words(&sets)).unwrap_or_default();
        print_lines(&format!("{}{text}", if reports.is_empty() { "" } else { "\n" }))?;
        reports.push(json!(null));
    }
    if args.json { outputs::print_json(&json!({"examples": reports})) } else { Ok(()) }
}

fn blame_words(sets: &[Assumptions]) -> String {
    let retractions: String = sets.iter().map(|set| format!("  {set}\n")).collect();
    match sets {
        [] => "\nThe teacher chose otherwise, and retracting up to three assumptions does not mend that.\n".to_owned(),
        _ => format!("\nThe teacher chose otherwise. To retract any one of these lines mends that:\n{retractions}"),
    }
}

/// A theory's own words are users' text.
pub fn print_lines(text: &str) -> Result<(), Failure> {
    outputs::print(&text.lines().map(|line| printable(line) + "\n").collect::<String>())
}
