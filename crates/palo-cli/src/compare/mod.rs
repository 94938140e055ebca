//! `palo compare`.

mod arguments;
mod report;
mod summary;

use std::path::Path;

pub use self::arguments::Args;
use self::summary::Account;
use crate::{
    failure::Failure,
    named_files, outputs,
    progress::Progress,
    tune::running::{failure, stop_on_signal},
};

pub fn run(args: Args) -> Result<(), Failure> {
    let (commands, comparison) = (args.commands()?, args.comparison().map_err(failure)?);
    let json_file = args.export_json.as_deref();
    let inputs: Vec<&Path> =
        args.run.instances.as_deref().into_iter().chain(commands.instances.iter().map(Path::new)).collect();
    args.exports.check(&inputs, &[("--export-json", json_file)])?;
    args.exports.spare(|| named_files::of_comparison(&commands))?;

    let mut progress = Progress::new();
    let pairs = commands.compare(comparison, stop_on_signal()?, |pairs| progress.count("pairs", pairs, None));
    drop(progress);
    let pairs = pairs.map_err(failure)?;
    if pairs.is_interrupted {
        args.exports.write_nothing();
    }

    let account = Account { pairs: &pairs, commands: &commands, args: &args };
    let json = account.json();
    let file = outputs::file(&args.export_json, || format!("{json:#}\n"));
    let printed = args.exports.finish("compare", [file], account.summary(), || account.sections(), &json);

    // The gate stands even if nobody reads the output.
    let fails = pairs.comparison.exceeds_tolerance().unwrap_or(args.require_proof) && !pairs.is_interrupted;
    account.gate().filter(|_| fails).map_or(printed, |cause| Err(Failure::Gate(cause)))
}
