//! `palo pollyanna learn`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use palo_core::Verdict;
use palo_files::Source;
use pollyanna::{
    Arena, Chooser, Domain, Heuristic, Learned, LearnerKind, Notation, Options, PlayerFile, Ranges, hearts::Duplicate,
};

use super::{
    page::sections,
    players::{AssumeArgs, SettingArgs, StyleArgs, World, check_simulated, in_world, no_simulator},
    summary::{Findings, share},
};
use crate::{failure::Failure, learning::LearningArgs, outputs, progress::Progress, wording::count};

/// Find the assumptions that explain a teacher, or that lose least, and prove them better than the root
///
/// From examples the score is agreement with the teacher, and --epsilon is 0.02 unless it is given. --id and --group
/// name fields of the JSON. Consecutive examples from one episode count as one problem.
#[derive(clap::Args)]
pub struct Args {
    /// A line of JSON for each example; - is standard input
    #[arg(required_unless_present = "episodes")]
    examples: Option<PathBuf>,
    /// How assumptions are proposed. Repair starts from --assume, or else from what search finds
    #[arg(long, value_enum, default_value = "search")]
    learner: LearnerName,
    #[command(flatten)]
    assume: AssumeArgs,
    /// Also find the sets of assumptions that trade agreement for fewer steps
    #[arg(long)]
    frontier: bool,
    /// Use no teacher: race assumptions on duplicate deals or random instances, and test the winner on N fresh ones
    #[arg(long, visible_alias = "deals", value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    #[arg(conflicts_with_all = ["examples", "learner", "assume", "frontier", "stream", "state", "id", "group"])]
    episodes: Option<u32>,
    /// Who plays the other seats of those deals [default: appendix-ii]
    #[arg(long, value_name = "PLAYER", conflicts_with = "examples")]
    against: Option<String>,
    #[command(flatten)]
    setting: SettingArgs,
    #[command(flatten)]
    learning: LearningArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum LearnerName {
    /// Beam search through sets of assumptions
    Search,
    /// Each example votes for or against each assumption
    Voting,
    /// Blame an assumption for a failure, and keep it "unless" the failure's explanation applies
    Repair,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let learning = &args.learning;
    let inputs = [args.examples.as_deref(), args.setting.theory.as_deref(), args.against.as_deref().map(Path::new)];
    learning.prepare(&inputs.into_iter().flatten().collect::<Vec<_>>(), &[])?;
    let world = args.setting.world_of(None, args.examples.as_deref())?;

    let learned =
        args.examples.as_ref().map(|path| in_world!(&world, from_examples(&world, path, args))).transpose()?;
    let (verdict, seen) = match (&learned, &world) {
        (Some(learned), _) => (learned.verdict.clone(), None),
        (None, World::Declared(_)) => return Err(no_simulator()),
        (None, World::JobShop(shop)) => from_outcomes(shop, args)?,
        (None, World::Hearts(hearts)) => {
            let against = args.against.as_deref().unwrap_or("appendix-ii");
            from_outcomes(
                &Duplicate { hearts, opponents: &*world.policy(hearts, against, &StyleArgs::default())? },
                args,
            )?
        }
    };

    let heuristic = learning.chosen(&verdict).clone();
    let proven = heuristic == verdict.result;
    let ranges = learned.as_ref().map(|learned| Ranges::of(world.theory(), &learned.examples)).unwrap_or_default();
    let player =
        PlayerFile { setting: world.setting(), theory: world.theory().text().to_owned(), heuristic, proven, ranges };
    let state = learned.as_ref().and_then(|learned| outputs::state(&learning.state, || learned.state.to_text()));
    let has_page = learning.exports.report.is_some();
    let mut findings = Findings::new(world.theory(), &verdict, learned.as_ref(), args.frontier || has_page)?;
    findings.seen = seen;
    let (files, summary) =
        ([state, outputs::file(&learning.output, || player.to_text())], findings.summary(learning, args.frontier)?);
    let sections =
        has_page.then(|| in_world!(&world, sections(&findings, &player.ranges, args.frontier))).transpose()?;
    learning.exports.finish("pollyanna learn", files, summary, || sections.unwrap_or_default(), &findings.json())
}

fn from_examples(domain: &impl Notation, world: &World, path: &Path, args: &Args) -> Result<Learned, Failure> {
    let (learning, start) = (&args.learning, Some(args.assume.all()).filter(|it| !it.is_empty()));
    let learner = match (args.learner, start) {
        (LearnerName::Repair, start) => LearnerKind::Repair(start),
        (_, Some(_)) => return Err(Failure::input("--assume gives the start of --learner repair, and of no other")),
        (LearnerName::Search, _) => LearnerKind::Search,
        (LearnerName::Voting, _) => LearnerKind::Voting,
    };
    let options = Options {
        learner,
        choices: learning.choices(),
        id: learning.id.clone(),
        group: learning.group.clone(),
        setting: serde_json::to_string(&world.setting()).map_err(Failure::run)?,
    };
    let state = learning.stored()?;
    let source = Source::open(path)?;
    learning.learn(|progress| Ok(pollyanna::learn(domain, progress.reading(source), &options, state, progress)?))
}

/// The verdict and, if a gain is proven, its size in the user's units.
fn from_outcomes(arena: &impl Arena, args: &Args) -> Result<(Verdict<Heuristic>, Option<String>), Failure> {
    check_simulated(arena.domain().theory())?;
    let (learning, episodes) = (&args.learning, args.episodes.expect("clap requires it without examples"));
    let settings = learning.choices().settings(arena.worst() / 100.0).map_err(Failure::input)?;
    let mut progress = Progress::new();
    progress.count("assumptions adopted", 0, None);
    let adopted = |so_far: &pollyanna::Assumptions| progress.count("assumptions adopted", so_far.len() as u64, None);
    let verdict = pollyanna::improve(arena, settings, episodes as usize, learning.proof.seed(), adopted)?;
    if verdict.certificate.steps.is_empty() {
        return Ok((verdict, None));
    }
    let mean_loss = |heuristic: &Heuristic| {
        let (domain, seed) = (arena.domain(), !learning.proof.seed());
        let chooser = Chooser::new(domain.theory(), heuristic)?;
        Ok::<_, Failure>(arena.score(&|it, _| chooser.choose(&domain.view(it)), episodes as usize, seed).mean)
    };
    let (before, after) = (mean_loss(&Heuristic::default())?, mean_loss(&verdict.result)?);
    let change = format!("{} {}", share((1.0 - after / before).abs()), if after <= before { "less" } else { "more" });
    let seen = format!(
        "it loses {change} ({before:.2} → {after:.2} an episode), in {}",
        count(episodes.into(), "new episode")
    );
    Ok((verdict, Some(seen)))
}
