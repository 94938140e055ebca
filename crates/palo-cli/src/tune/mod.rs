//! `palo tune`.

pub mod arguments;
mod best_so_far;
mod next_step;
pub mod report;
pub mod running;
mod runs_table;
mod setup;
mod status;
pub mod summary;
mod values;

use std::{
    path::{Path, PathBuf},
    sync::atomic::AtomicBool,
};

use palo_files::Source;
use palo_tune::{Error, Options, Session, Tuned};

pub use self::arguments::Args;
use self::{arguments::Command, best_so_far::BestSoFar, running::failure, setup::Setup, summary::TestSetCosts};
use crate::{
    failure::{Failure, to_stderr},
    named_files, outputs,
};

/// Of the runs in an earlier export, the best are tried: one configuration for every so many runs of the budget.
const RUNS_PER_TRIED: u64 = 8;

pub fn run(args: Args) -> Result<(), Failure> {
    if let Some(Command::Status(args)) = &args.subcommand {
        return status::run(args);
    }
    let stop = running::stop_on_signal()?;
    if let Some(order) = &args.slurm_step {
        return outputs::print(&(palo_tune::carry_out_step(order, stop).map_err(failure)? + "\n"));
    }
    let Setup { session, test_instances, files, notes } = setup::read(&args)?;
    let (output, start) = (args.output.as_deref(), args.output_start.as_deref());
    let instances = session.target.instances.iter().map(Path::new);
    let inputs: Vec<&Path> = files.iter().map(PathBuf::as_path).chain(instances).collect();
    let (state, runs) = (args.state.as_deref(), args.export_runs.as_deref());
    let written = [("--state", state), ("--output", output), ("--output-start", start), ("--export-runs", runs)];
    args.exports.check(&inputs, &written)?;
    args.exports.spare(|| named_files::of_tuning(&session, &test_instances))?;
    notes.iter().for_each(|note| to_stderr(format_args!("note: {note}")));

    let (options, mut best_so_far) = (options(&args, &session)?, BestSoFar::new(&session));
    let tuned = session.tune_with(options, stop, |now| best_so_far.show(now));
    drop(best_so_far);
    let tuned = tuned.map_err(failure)?;
    tuned.verdict.failures.transcripts.iter().for_each(running::show);
    if tuned.recalled > 0 {
        to_stderr(format_args!("note: {}", summary::resumed(&tuned)));
    }

    // The result is saved first, as the test that follows may be long. A search that was stopped replaces no result.
    let (space, is_finished) = (&session.space, !tuned.is_interrupted);
    let chosen = if args.unproven { &tuned.verdict.best_guess } else { &tuned.verdict.result };
    args.exports.save([
        outputs::file(&args.output, || session.target.spell(space, chosen) + "\n").filter(|_| is_finished),
        outputs::file(&args.output_start, || space.configurations_file(chosen)).filter(|_| is_finished),
        outputs::file(&args.export_runs, || runs_table::csv(&tuned.runs, &session)),
    ]);

    let tested = (is_finished && !test_instances.is_empty()).then(|| test(&tuned, &session, &test_instances, stop));
    let (tested, test_failure) = tested.transpose().map_or_else(|cause| (None, Some(cause)), |tested| (tested, None));
    let mut summary = summary::of(&tuned, &session, tested.as_ref());
    for path in [output, start].into_iter().filter(|_| is_finished) {
        summary.wrote(if args.unproven { "the unproven best guess" } else { "the result" }, path);
    }
    summary.wrote("the runs", runs);
    let json = summary::json(&tuned, &session, tested.as_ref());
    let printed = args.exports.finish("tune", [], summary, || report::sections(&tuned.verdict, &session), &json);
    match test_failure.or(tuned.is_interrupted.then_some(Error::Interrupted)) {
        Some(cause) => Err(failure(cause)),
        None => printed,
    }
}

fn options(args: &Args, session: &Session) -> Result<Options, Failure> {
    let most = session.settings.runs.map_or(20, |runs| (runs / RUNS_PER_TRIED).max(3) as usize);
    let read = |path| session.space.read_configurations(Source::open(path)?, session.settings.maximise, most);
    Ok(Options {
        to_try: args.to_try.as_ref().map(read).transpose()?.unwrap_or_default(),
        program_files: if args.state.is_some() { named_files::of_tuning(session, &[]) } else { Vec::new() },
        is_same_program: args.same_program,
    })
}

/// Runs the default and the result on a scenario's test instances.
fn test(tuned: &Tuned, session: &Session, instances: &[String], stop: &AtomicBool) -> Result<TestSetCosts, Error> {
    let mean = |configuration| session.mean_cost(configuration, instances, stop);
    let default = mean(session.space.default())?;
    let result = if tuned.verdict.claim.is_some() { mean(&tuned.verdict.result)? } else { default };
    Ok(TestSetCosts { instances: instances.len(), default, result })
}
