//! `palo rules apply`.

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
};

use palo_core::order::Orderings;
use palo_files::{Replacement, Source, Standard, as_spreadsheet_text};
use serde_json::json;
use theorist::rules::{Labeller, OrderFile, Priorities, Reading};

use super::{
    TableArgs,
    summary::{ScoresJson, shares},
};
use crate::{
    failure::{EXIT_CODES, Failure, to_stderr},
    outputs,
    progress::Progress,
    wording::count,
};

/// Give each row its label and the rule that decided it, as CSV
///
/// There is one line for each row, in order, with empty cells where no rule fires. If the table has labels, the
/// order's accuracy and coverage on them go to standard error.
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    /// The rules' names, one on each line, as `palo rules --output` writes them
    order: PathBuf,
    /// A table with a column for each of those rules; - is standard input
    #[arg(value_name = "VOTES")]
    table: PathBuf,
    /// Begin each line with this column
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write one JSON object, with `rows` and `scores`
    #[arg(long)]
    json: bool,
    /// What a wrong answer costs in the score
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    wrong_cost: f64,
    #[command(flatten)]
    table_args: TableArgs,
}

pub fn run(args: Args) -> Result<(), Failure> {
    outputs::check(&[&args.order, &args.table], &[("--output", args.output.as_deref())])?;
    // Rows that were appended to the table would be read again, without end.
    if args.output.is_none() && Standard::Output.is_file_at(&args.table) {
        return Err(Failure::input(format_args!("standard output is {}; choose another file", args.table.display())));
    }
    Priorities::new(Orderings::new(0)).with_wrong_cost(args.wrong_cost).map_err(Failure::input)?;
    let order = OrderFile::read(Source::open(&args.order)?)?;
    let (source, reading) = (Source::open(&args.table)?, Reading { id: args.id, ..args.table_args.into() });
    let write = |labeller: &mut Labeller, to: &mut dyn Write| {
        if args.json { write_json(labeller, args.wrong_cost, to) } else { write_csv(labeller, to) }
    };
    let scores = match &args.output {
        Some(path) => {
            let (mut file, mut progress) = (Replacement::begin(path)?, Progress::new());
            let mut labeller = Labeller::open(&order, progress.reading(source), &reading)?;
            write(&mut labeller, &mut file)?;
            file.commit().map_err(Failure::run)?;
            labeller.scores()
        }
        None => {
            let mut labeller = Labeller::open(&order, source, &reading)?;
            write(&mut labeller, &mut BufWriter::new(io::stdout().lock()))?;
            labeller.scores()
        }
    };
    if let Some(scores) = scores.filter(|_| !args.json) {
        let ((accuracy, coverage), score) = (shares(scores), scores.mean(args.wrong_cost));
        let rows = count(scores.rows, "labelled row");
        to_stderr(format_args!("on {rows}: accuracy {accuracy}, coverage {coverage}, score {score:.3}"));
    }
    Ok(())
}

fn write_csv(labeller: &mut Labeller, to: &mut dyn Write) -> Result<(), Failure> {
    let mut table = csv::Writer::from_writer(to);
    let mut write_row = |id: Option<&str>, (label, rule): (&str, &str)| -> io::Result<()> {
        for cell in id.into_iter().chain([label, rule]) {
            table.write_field(as_spreadsheet_text(cell).as_bytes()).map_err(io_error)?;
        }
        table.write_record(None::<&[u8]>).map_err(io_error)
    };
    write_row(labeller.id_name(), ("label", "rule"))?;
    while let Some(decision) = labeller.next_decision()? {
        write_row(decision.id, decision.answer.unwrap_or_default())?;
    }
    Ok(table.flush()?)
}

/// The csv crate's own conversion would hide a closed pipe.
fn io_error(cause: csv::Error) -> io::Error {
    match cause.kind() {
        csv::ErrorKind::Io(cause) => cause.kind().into(),
        _ => cause.into(),
    }
}

/// Rows are written as they are decided, so that memory does not grow with the table.
fn write_json(labeller: &mut Labeller, wrong_cost: f64, to: &mut dyn Write) -> Result<(), Failure> {
    let mut separator = "";
    write!(to, "{{\"rows\":[")?;
    while let Some(decision) = labeller.next_decision()? {
        let (label, rule) = decision.answer.unzip();
        let mut row = json!({ "label": label, "rule": rule });
        if let Some(id) = decision.id {
            row["id"] = id.into();
        }
        write!(to, "{}\n{row}", std::mem::replace(&mut separator, ","))?;
    }
    writeln!(to, "\n],\"scores\":{}}}", json!(labeller.scores().map(|scores| ScoresJson::of(scores, wrong_cost))))?;
    Ok(to.flush()?)
}
