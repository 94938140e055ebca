//! `palo compare`.

mod arguments;
mod ranking;
mod report;
mod summary;

use std::path::Path;

use maud::Markup;
use palo_files::Source;
use palo_tune::{Commands, Entrant, Error, Field, ScoreTable};

pub use self::arguments::Args;
use self::{
    ranking::{Origin, Standings},
    summary::Account,
};
use crate::{
    failure::Failure,
    named_files, outputs,
    progress::Progress,
    summary::Summary,
    tune::running::{failure, stop_on_signal},
    wording::{count, names},
};

pub fn run(args: Args) -> Result<(), Failure> {
    let json_file = [("--export-json", args.export_json.as_deref())];
    if let Some(table) = &args.scores {
        args.exports.check(&[table], &json_file)?;
        return judge_table(table, &args);
    }
    let field = args.field()?;
    let instances = field.harness.instances.iter().map(Path::new);
    args.exports.check(&args.run.instances.as_deref().into_iter().chain(instances).collect::<Vec<_>>(), &json_file)?;
    args.exports.spare(|| named_files::of_comparison(&field))?;
    if field.entrants.len() == 2 { run_two(&args.pair(field)?, &args) } else { run_many(&field, &args) }
}

fn finish(
    args: &Args,
    summary: Summary,
    sections: impl FnOnce() -> Markup,
    json: serde_json::Value,
) -> Result<(), Failure> {
    let file = outputs::file(&args.export_json, || format!("{json:#}\n"));
    args.exports.finish("compare", [file], summary, sections, &json)
}

fn run_two(commands: &Commands, args: &Args) -> Result<(), Failure> {
    let (comparison, mut progress) = (args.comparison().map_err(failure)?, Progress::new());
    let pairs = commands.compare(comparison, stop_on_signal()?, |pairs| progress.count("pairs", pairs, None));
    drop(progress);
    let pairs = pairs.map_err(failure)?;
    if pairs.is_interrupted {
        args.exports.write_nothing();
    }
    let account = Account { pairs: &pairs, commands, args };
    let printed = finish(args, account.summary(), || account.sections(), account.json());

    // The gate stands even if nobody reads the output.
    let fails = pairs.comparison.exceeds_tolerance().unwrap_or(args.require_proof) && !pairs.is_interrupted;
    account.gate().filter(|_| fails).map_or(printed, |cause| Err(Failure::Gate(cause)))
}

fn run_many(field: &Field, args: &Args) -> Result<(), Failure> {
    let (terms, mut progress) = (args.terms(args.run.maximise), Progress::new());
    let raced = field.race(terms, stop_on_signal()?, |runs| progress.count("runs", runs, Some(field.budget)));
    drop(progress);
    let raced = raced.map_err(failure)?;

    let origin = Origin::Runs { is_time: field.harness.cost.is_time(), instances: field.harness.instances.len() };
    let labels: Vec<&str> = field.entrants.iter().map(Entrant::label).collect();
    let standings = Standings { ranking: &raced.ranking, names: labels.clone(), terms, origin };
    let (mut summary, mut json) = (standings.summary(), standings.json());
    if raced.repeats_exactly && !raced.ranking.is_exact {
        summary.say("repeats", "each cost exactly what it had before, so they may be one measurement repeated");
    }
    let differing: Vec<&str> = raced.differing.iter().map(|place| labels[*place]).collect();
    if !differing.is_empty() {
        summary.quote("output", format_args!("differs from the first's: {}", names(&differing)));
    }
    let timeouts = labels.iter().zip(&raced.timeouts).filter(|(_, runs)| **runs > 0);
    let timeouts: Vec<String> = timeouts.map(|(name, runs)| format!("{} of {name}", count(*runs, "run"))).collect();
    summary.quote_lines("timeouts", timeouts.into_iter());
    (json["outputs_differ"], json["timeouts"]) = ((!differing.is_empty()).into(), raced.timeouts.as_slice().into());

    match raced.cut_short {
        Some(Error::Interrupted) => args.exports.write_nothing(),
        // The files of a run that failed stay as they are, and only the terminal gets what was known.
        Some(cause) => {
            _ = if args.exports.json { outputs::print_json(&json) } else { outputs::print(&summary.text()) };
            return Err(failure(cause));
        }
        None => {}
    }
    finish(args, summary, || standings.sections(), json)
}

fn judge_table(path: &Path, args: &Args) -> Result<(), Failure> {
    let mut progress = Progress::new();
    let source = progress.reading(Source::open(path)?);
    let mut table = ScoreTable::read(source, &args.table.columns(), args.run.range).map_err(failure)?;
    if let Some(name) = &args.table.baseline {
        table = table.against(name).map_err(failure)?;
    }
    let terms = args.terms(args.run.maximise || !args.table.minimise && !table.is_of_costs);
    let (names, notes) = (table.names.clone(), table.notes.clone());
    let origin = Origin::Table { is_grouped: table.groups.is_some() };
    let ranking = table.rank(terms).map_err(failure)?;
    drop(progress);

    let standings = Standings { ranking: &ranking, names: names.iter().map(String::as_str).collect(), terms, origin };
    let mut summary = standings.summary();
    summary.notes = notes;
    finish(args, summary, || standings.sections(), standings.json())
}
