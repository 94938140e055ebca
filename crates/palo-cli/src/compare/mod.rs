//! `palo compare`.

mod arguments;
pub mod ranking;
mod report;
mod summary;

use std::path::Path;

use maud::Markup;
use palo_files::Source;
use palo_tune::{Commands, ComparedCommand, Error, ManyCommands, ScoreTable};

pub use self::arguments::Args;
use self::{
    ranking::{NamedRanking, Origin},
    summary::FinishedComparison,
};
use crate::{
    failure::Failure,
    named_files, outputs,
    progress::Progress,
    summary::Summary,
    tune::running::{failure, stop_on_signal},
};

pub fn run(args: Args) -> Result<(), Failure> {
    let json_file = [("--export-json", args.export_json.as_deref())];
    if let Some(table) = &args.scores {
        args.exports.check(&[table], &json_file)?;
        return judge_table(table, &args);
    }
    let many = args.many_commands()?;
    let instances = many.harness.instances.iter().map(Path::new);
    args.exports.check(&args.run.instances.as_deref().into_iter().chain(instances).collect::<Vec<_>>(), &json_file)?;
    args.exports.spare(|| named_files::of_comparison(&many))?;
    let (public, whole) = (args.public_names(&many)?, many.commands.clone());
    let names = Names {
        printed: whole.iter().map(ComparedCommand::label).collect(),
        exported: public.iter().map(String::as_str).collect(),
    };
    if whole.len() == 2 { run_two(&args.pair(many)?, &names, &args) } else { run_many(&many, &names, &args) }
}

/// What the candidates are called on standard output, and in files.
struct Names<'a> {
    printed: Vec<&'a str>,
    exported: Vec<&'a str>,
}

/// Writes the files and prints the verdict. `tell` gives it under some names, in words and as JSON.
fn finish(
    args: &Args,
    names: &Names,
    tell: impl Fn(&[&str]) -> (Summary, serde_json::Value),
    sections: impl FnOnce() -> Markup,
) -> Result<(), Failure> {
    let (summary, json) = tell(&names.exported);
    let file = outputs::file(&args.export_json, || format!("{json:#}\n"));
    args.exports.finish_with("compare", [file], summary, sections, |exported| {
        // The exported one knows which files were written.
        let (mut summary, (whole, json)) = (exported.clone(), tell(&names.printed));
        (summary.facts, summary.tables) = (whole.facts, whole.tables);
        print(args, (summary, json))
    })
}

fn print(args: &Args, (summary, json): (Summary, serde_json::Value)) -> Result<(), Failure> {
    if args.exports.json { outputs::print_json(&json) } else { summary.print() }
}

fn run_two(commands: &Commands, names: &Names, args: &Args) -> Result<(), Failure> {
    let (comparison, mut progress) = (args.comparison().map_err(failure)?, Progress::new());
    let pairs = commands.compare(comparison, stop_on_signal()?, |pairs| progress.count("pairs", pairs, None));
    drop(progress);
    let mut pairs = pairs.map_err(failure)?;
    let failed_cleanup = pairs.failed_cleanup.take();
    if pairs.is_interrupted {
        args.exports.write_nothing();
    }
    let finished = FinishedComparison { pairs: &pairs, commands, names: &names.exported, args };
    let tell = |names: &[&str]| {
        let finished = FinishedComparison { names, ..finished };
        (finished.summary(), finished.json())
    };
    let printed = finish(args, names, tell, || finished.sections());
    let printed = failed_cleanup.map_or(printed, |cause| Err(failure(cause)));

    // The gate stands even if nobody reads the output.
    let fails = pairs.comparison.exceeds_tolerance().unwrap_or(args.require_proof) && !pairs.is_interrupted;
    finished.gate().filter(|_| fails).map_or(printed, |cause| Err(Failure::Gate(cause)))
}

fn run_many(many: &ManyCommands, names: &Names, args: &Args) -> Result<(), Failure> {
    let (terms, mut progress) = (args.terms(args.run.maximise), Progress::new());
    let result = many.run(terms, stop_on_signal()?, |runs| progress.count("runs", runs, Some(many.budget)));
    drop(progress);
    let mut result = result.map_err(failure)?;
    let (cut_short, failed_cleanup) = (result.cut_short.take(), result.failed_cleanup.take());

    let origin = Origin::Runs { is_time: many.harness.cost.is_time(), instances: many.harness.instances.len() };
    let named = NamedRanking { ranking: &result.ranking, names: names.exported.clone(), terms, origin };
    let tell = |names: &[&str]| NamedRanking { names: names.to_vec(), ..named }.of_commands(&result);
    match cut_short {
        Some(Error::Interrupted) => args.exports.write_nothing(),
        // The files of a run that failed stay as they are, and only the terminal gets what was known.
        Some(cause) => {
            _ = print(args, tell(&names.printed));
            return Err(failure(cause));
        }
        None => {}
    }
    let printed = finish(args, names, tell, || named.sections());
    failed_cleanup.map_or(printed, |cause| Err(failure(cause)))
}

fn judge_table(path: &Path, args: &Args) -> Result<(), Failure> {
    let mut progress = Progress::new();
    let source = progress.reading(Source::open(path)?);
    let mut table = ScoreTable::read(source, &args.table.columns(), args.run.range).map_err(failure)?;
    if let Some(name) = &args.table.baseline {
        table = table.against(name).map_err(failure)?;
    }
    let told = (args.run.maximise || args.table.minimise).then_some(args.run.maximise);
    let unknown = "its header does not say whether higher or lower is better; give --maximise or --minimise";
    let maximise = told.or(table.maximise).ok_or_else(|| Failure::input(format!("{}: {unknown}", path.display())))?;
    let terms = args.terms(maximise);
    let (names, notes) = (table.names.clone(), table.notes.clone());
    let origin = Origin::Table { is_grouped: table.groups.is_some() };
    let ranking = table.rank(terms).map_err(failure)?;
    drop(progress);

    let named = NamedRanking { ranking: &ranking, names: names.iter().map(String::as_str).collect(), terms, origin };
    let mut summary = named.summary();
    summary.notes = notes;
    let json = named.json();
    let file = outputs::file(&args.export_json, || format!("{json:#}\n"));
    args.exports.finish("compare", [file], summary, || named.sections(), &json)
}
