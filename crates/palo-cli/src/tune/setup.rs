//! From the options, or an irace scenario, to a session.

use std::{collections::HashSet, path::PathBuf};

use palo_files::{Source, quoted_list};
use palo_tune::{Draft, Outputs, Reading, Scenario, Session, Settings, Target};

use super::arguments::{Args, HoldBack};
use crate::failure::Failure;

/// The seconds by which a busy machine may delay a run, however short.
const TIMING_SLACK: f64 = 0.1;

pub struct Setup {
    pub session: Session,
    pub test_instances: Vec<String>,
    /// The files that were read.
    pub files: Vec<PathBuf>,
    pub notes: Vec<String>,
}

pub fn read(args: &Args) -> Result<Setup, Failure> {
    let scenario = args.scenario.as_deref().map_or_else(|| from_options(args), |path| Ok(Scenario::read(path)?))?;
    let Scenario { space, target, settings, test_instances, ignored, mut files } = scenario;
    files.extend(args.start.iter().chain(&args.to_try).cloned());

    let draft = args.param.iter().try_fold(space, |draft, text| draft.with_parameter(text))?;
    let draft = args.flag.iter().try_fold(draft, |draft, text| draft.with_flag(text))?;
    let draft = args.forbid.iter().try_fold(draft, |draft, text| draft.forbidding(text))?;
    let draft = args.switch.iter().fold(draft, |draft, pattern| draft.with_switches(pattern));
    let space = args.start.iter().try_fold(draft, |draft, path| draft.starting_from(Source::open(path)?))?.finish()?;

    let target = Target {
        environment: args.env.clone(),
        size: args.limit.clone().map(|(reading, _)| reading),
        also: args.also.clone(),
        timeout: args.run.timeout.or(target.timeout),
        build: args.build.clone(),
        check: args.check.clone(),
        script_timeout: args.script_timeout,
        ..target
    };
    let settings = self::settings(args, &target, settings)?;

    let mut notes = Vec::new();
    if !ignored.is_empty() {
        notes.push(format!("these settings steer only irace's own search or log: {}", ignored.join(", ")));
    }
    if !space.guessed_defaults().is_empty() {
        let names = quoted_list(space.guessed_defaults());
        notes.push(format!(
            "no default is given for {names}, so the middle or the first choice stands in; see --start and --param"
        ));
    }
    if let unused @ [_, ..] = &target.unused(&space)[..] {
        notes.push(format!("the command never gets {}; add {{params}} or {{NAME}} to it", quoted_list(unused)));
    }
    if target.builds_in_place() {
        notes
            .push("--build has no {build} folder, so runs take turns and each change of configuration rebuilds".into());
    }
    let slurm_worker = args.slurm.then(worker).transpose()?;
    Ok(Setup {
        session: Session { space, target, settings, journal: args.state.clone(), slurm_worker },
        test_instances,
        files,
        notes,
    })
}

fn from_options(args: &Args) -> Result<Scenario, Failure> {
    if args.space.is_none() && args.param.is_empty() && args.flag.is_empty() {
        return Err(Failure::input("there is nothing to tune; give --space, --param or --flag"));
    }
    let space = args.space.iter().try_fold(Draft::default(), |draft, path| draft.with_file(Source::open(path)?))?;
    let (command, ok_exits) = (args.command.clone(), args.run.ok_exit.clone());
    let target =
        Target { command, instances: args.run.instances()?, cost: args.run.cost()?, ok_exits, ..Target::default() };
    let settings = Settings {
        instances: target.instances.len().max(1),
        worst_cost: args.run.timeout.filter(|_| target.cost.is_time()),
        timing_slack: target.cost.is_time().then_some(TIMING_SLACK),
        maximise: args.run.maximise,
        ..Settings::default()
    };
    let files = args.space.iter().chain(&args.run.instances).cloned().collect();
    Ok(Scenario { space, target, settings, test_instances: Vec::new(), ignored: Vec::new(), files })
}

/// The options take the place of what a scenario says.
fn settings(args: &Args, target: &Target, base: Settings) -> Result<Settings, Failure> {
    let (runs, seconds) =
        if args.runs.is_some() || args.time.is_some() { (args.runs, args.time) } else { (base.runs, base.seconds) };
    if runs.is_none() && seconds.is_none() {
        return Err(Failure::input("there is no budget; give --runs or --time"));
    }
    let held_back = match args.hold_back {
        Some(HoldBack::Count(count)) => count,
        Some(HoldBack::Share(share)) => (share * base.instances as f64).ceil() as usize,
        None => 0,
    };
    let mut seen = HashSet::new();
    if let Some(twice) = target.instances.iter().find(|instance| held_back > 0 && !seen.insert(*instance)) {
        return Err(Failure::input(format_args!(
            "the instance {twice:?} is listed twice, so it cannot be held back unseen"
        )));
    }
    // A limit on something in the output says that the output may change.
    let limits_output = matches!(target.size, Some(Reading::Bytes | Reading::LastNumber | Reading::Pattern(_)));
    let is_unchecked = target.cost.is_time() && args.check.is_none() && !limits_output;
    let outputs = match args.same_output {
        true => Outputs::Same,
        false if is_unchecked && !args.allow_different_output => Outputs::SameIfRepeatable,
        false => Outputs::MayDiffer,
    };
    let tasks = std::env::var("SLURM_NTASKS").ok().and_then(|tasks| tasks.parse().ok()).filter(|_| args.slurm);
    Ok(Settings {
        runs,
        seconds,
        held_back,
        worst_cost: args.max_cost.or(base.worst_cost),
        outputs,
        limit: args.limit.as_ref().map(|(_, limit)| *limit),
        range: args.run.range,
        plain_mean: args.plain_mean,
        epsilon: args.proof.epsilon.unwrap_or(base.epsilon),
        delta: args.proof.delta(),
        seed: args.proof.seed.unwrap_or(base.seed),
        jobs: args.jobs.map(usize::from).or(tasks).unwrap_or(base.jobs),
        ..base
    })
}

fn worker() -> Result<Vec<String>, Failure> {
    if std::env::var_os("SLURM_JOB_ID").is_none() {
        return Err(Failure::input("--slurm needs an allocation; run this under sbatch or salloc"));
    }
    let launcher = crate::invocation::launcher().map_err(Failure::run)?;
    Ok([launcher, vec!["tune".into(), "--slurm-step".into()]].concat())
}
