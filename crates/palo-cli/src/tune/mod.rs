//! `palo tune`.

mod arguments;
mod report;
pub mod running;
mod setup;
mod summary;

use std::path::{Path, PathBuf};

pub use self::arguments::Args;
use self::{running::failure, setup::Setup, summary::Tested};
use crate::{
    failure::{Failure, to_stderr},
    named_files, outputs,
    progress::Progress,
};

pub fn run(args: Args) -> Result<(), Failure> {
    let stop = running::stop_on_signal()?;
    if let Some(order) = &args.slurm_step {
        return outputs::print(&(palo_tune::carry_out_step(order, stop).map_err(failure)? + "\n"));
    }
    let Setup { session, test_instances, files, notes } = setup::read(&args)?;
    let (output, start) = (args.output.as_deref(), args.output_start.as_deref());
    let instances = session.target.instances.iter().map(Path::new);
    let inputs: Vec<&Path> = files.iter().map(PathBuf::as_path).chain(instances).collect();
    args.exports
        .check(&inputs, &[("--state", args.state.as_deref()), ("--output", output), ("--output-start", start)])?;
    args.exports.spare(|| named_files::of_tuning(&session, &test_instances))?;
    notes.iter().for_each(|note| to_stderr(format_args!("note: {note}")));

    let mut progress = Progress::new();
    let watch = |runs, is_proving| {
        progress.count(if is_proving { "proving" } else { "searching" }, runs, session.settings.runs)
    };
    let verdict = session.tune(stop, watch);
    drop(progress);
    let verdict = verdict.map_err(failure)?;
    verdict.failures.transcripts.iter().for_each(running::show);

    // The result is saved first, as the test that follows may be long, and be interrupted.
    let (space, chosen) = (&session.space, if args.unproven { &verdict.best_guess } else { &verdict.result });
    args.exports.save([
        outputs::file(&args.output, || session.target.spell(space, chosen) + "\n"),
        outputs::file(&args.output_start, || space.configurations_file(chosen)),
    ]);

    let test = || {
        let mean = |configuration| session.mean_cost(configuration, &test_instances, stop).map_err(failure);
        let default = mean(space.default())?;
        let result = if verdict.claim.is_some() { mean(&verdict.result)? } else { default };
        Ok::<_, Failure>(Tested { instances: test_instances.len(), default, result })
    };
    let tested = (!test_instances.is_empty()).then(test).transpose()?;
    let mut summary = summary::of(&verdict, &session, tested.as_ref());
    for path in [output, start] {
        summary.wrote(if args.unproven { "the unproven best guess" } else { "the result" }, path);
    }
    args.exports.finish(
        "tune",
        [],
        summary,
        || report::sections(&verdict, &session),
        &summary::json(&verdict, &session, tested.as_ref()),
    )
}
