//! `palo tune`.

mod arguments;
pub mod running;
mod setup;
mod summary;

use std::path::{Path, PathBuf};

pub use self::arguments::Args;
use self::{running::failure, setup::Setup, summary::Tested};
use crate::{
    failure::{Failure, to_stderr},
    outputs,
    progress::Progress,
};

pub fn run(args: Args) -> Result<(), Failure> {
    let stop = running::stop_on_signal()?;
    if let Some(order) = &args.work {
        return outputs::print(&(palo_tune::work(order, stop).map_err(failure)? + "\n"));
    }
    let Setup { session, test_instances, files, notes } = setup::read(&args)?;
    let (output, start) = (args.output.as_deref(), args.output_start.as_deref());
    let instances = session.target.instances.iter().map(Path::new);
    let inputs: Vec<&Path> = files.iter().map(PathBuf::as_path).chain(instances).collect();
    outputs::check(&inputs, &[("--state", args.state.as_deref()), ("--output", output), ("--output-start", start)])?;
    let note = |note: &String| to_stderr(format_args!("note: {note}"));
    notes.iter().for_each(note);

    let mut progress = Progress::new();
    let watch = |runs, is_proving| {
        progress.count(if is_proving { "proving" } else { "searching" }, runs, session.settings.runs)
    };
    let verdict = session.tune(stop, watch);
    drop(progress);
    let verdict = verdict.map_err(failure)?;

    let (space, chosen) = (&session.space, if args.unproven { &verdict.best_guess } else { &verdict.result });
    let output = output.map(|path| (path, session.target.spell(space, chosen) + "\n"));
    outputs::replace(output.into_iter().chain(start.map(|path| (path, space.configurations_file(chosen)))))?;

    let test = || {
        let mean = |configuration| session.mean_cost(configuration, &test_instances, stop).map_err(failure);
        let default = mean(space.default())?;
        let result = if verdict.claim.is_some() { mean(&verdict.result)? } else { default };
        Ok::<_, Failure>(Tested { instances: test_instances.len(), default, result })
    };
    let tested = (!test_instances.is_empty()).then(test).transpose()?;
    summary::notes(&verdict, &session).iter().for_each(note);
    if args.json {
        outputs::print_json(&summary::json(&verdict, &session, tested.as_ref()))
    } else {
        outputs::print(&summary::text(&verdict, &session, tested.as_ref()))
    }
}
