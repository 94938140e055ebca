//! `--export-runs`: a row for each run.

use palo_files::as_spreadsheet_text;
use palo_tune::{Ending, LoggedRun, Session};

pub fn csv(runs: &[LoggedRun], Session { space, target, .. }: &Session) -> Vec<u8> {
    let extras = [("limited", target.size.is_some()), ("also", target.also.is_some())];
    let own = ["instance", "seed", "cost", "status", "purpose", "seconds"].into_iter();
    let own = own.chain(extras.iter().filter(|(_, is_measured)| *is_measured).map(|(name, _)| *name));
    let header = space.names().map(str::to_owned).chain(own.map(|name| space.column_beside(name))).collect();

    let text = |number: Option<f64>| number.map(|number| number.to_string()).unwrap_or_default();
    let row = |run: &LoggedRun| -> Vec<String> {
        let value = |name| space.value(&run.configuration, name).map(|value| value.to_string()).unwrap_or_default();
        let cost = if let Ending::Cost(cost) = run.measured.ending { Some(cost) } else { None };
        let status = match run.ending {
            Ending::Cost(_) => "ok",
            Ending::TimedOut => "timed-out",
            Ending::Crashed(_) => "crashed",
            Ending::Rejected(_) => "rejected",
        };
        let instance = target.instances.get(run.instance).cloned().unwrap_or_default();
        let own = [instance, run.seed.to_string(), text(cost), status.into(), run.purpose.into()];
        let figures = [run.measured.size, run.measured.also].into_iter().zip(extras).filter(|(_, extra)| extra.1);
        let figures = [Some(run.measured.seconds)].into_iter().chain(figures.map(|(figure, _)| figure)).map(text);
        space.names().map(value).chain(own).chain(figures).collect()
    };
    let mut table = csv::Writer::from_writer(Vec::new());
    for cells in [header].into_iter().chain(runs.iter().map(row)) {
        let cells = cells.iter().map(|cell| as_spreadsheet_text(cell).into_owned());
        table.write_record(cells).expect("the rows are equally long, and memory can be written to");
    }
    table.into_inner().expect("memory can be written to")
}
