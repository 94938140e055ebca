//! Small tables, and learning from them.
#![allow(dead_code, reason = "each test file uses a part of this")]

use palo_files::Source;
use palo_order::{Answer, Error, Input, Learned, Options, State, Tests};

/// A name, a time, and whether it ends the search.
pub type Row = (String, f64, bool);

pub fn row(name: impl ToString, time: f64, ends: bool) -> Row {
    (name.to_string(), time, ends)
}

/// The RETECS layout.
pub fn table(problems: &[Vec<Row>]) -> String {
    let lines = problems.iter().enumerate().flat_map(|(problem, rows)| {
        rows.iter().map(move |(name, time, ends)| format!("{problem};{name};{time};{}\n", u8::from(*ends)))
    });
    "Cycle;Name;Duration;Verdict\n".to_owned() + &lines.collect::<String>()
}

pub fn learn(text: &str, options: &Options, state: Option<&Learned>) -> Result<Learned, Error> {
    let stored = state.map(|earlier| State::read(Source::from_bytes("state", earlier.state.to_text())).unwrap());
    palo_order::learn(Input::Table(Source::from_bytes("runs.csv", text)), options, stored, &mut ())
}

pub fn tests_of(learned: Learned) -> Tests {
    let Answer::Tests(tests) = learned.answer else { panic!("it was not read as a history") };
    *tests
}

pub fn tests(cycles: &[Vec<Row>], options: &Options) -> Tests {
    tests_of(learn(&table(cycles), options, None).unwrap())
}

/// What running `rows` in their order costs.
pub fn paid<'a>(rows: impl IntoIterator<Item = &'a Row>) -> f64 {
    let mut paid = 0.0;
    for (_, time, ends) in rows {
        paid += time;
        if *ends {
            break;
        }
    }
    paid
}
