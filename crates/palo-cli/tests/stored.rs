//! What version 0.1.0 stored still opens whole, and goes on learning.
//!
//! Each `stored/states-1/NAME.state` was written by that release. `NAME.json` has the `command`, the `input` and how many
//! of its `lines` the state has used and is to go on to, and what the release said when it `reopened` and `went_on`. In
//! the `open`, `stream` and `figure-1` samples, the further lines alone prove nothing.

mod support;

use std::{fs, path::PathBuf};

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use support::{Folder, Run, root};

#[derive(Deserialize)]
struct Sample {
    #[serde(skip)]
    state: PathBuf,
    command: String,
    input: String,
    lines: [usize; 2],
    reopened: Value,
    went_on: Value,
}

impl Sample {
    fn all() -> Vec<Self> {
        let files = fs::read_dir(root().join("crates/palo-cli/tests/stored/states-1")).unwrap();
        let states = files.map(|it| it.unwrap().path()).filter(|it| it.extension().is_some_and(|it| it == "state"));
        let said = |state: &PathBuf| serde_json::from_slice(&fs::read(state.with_extension("json")).unwrap()).unwrap();
        states.map(|state| Self { state: state.clone(), ..said(&state) }).collect()
    }

    fn folder(&self) -> Folder {
        let folder = Folder::new();
        std::os::unix::fs::symlink(root().join("examples"), folder.path("examples")).unwrap();
        folder.write("stored", fs::read(&self.state).unwrap());
        folder
    }

    fn run(&self, folder: &Folder, lines: usize) -> Run {
        let text: String = input(&self.input).split_inclusive('\n').take(lines).collect();
        folder.write("input", text).palo(&format!("{} --state stored --json --jobs 1", self.command))
    }
}

fn input(name: &str) -> String {
    let example = |path| fs::read_to_string(root().join(path)).unwrap();
    let shop = |n: usize| {
        let time = |k: usize| 1 + (n * n + n * (7 + 11 * k) + k * k * 13) % 97;
        let jobs = [0, 1, 2, 3].map(|job| format!("[[0,{}],[1,{}]]", time(job), time(job + 4))).join(",");
        format!(
            "{{\"jobs\":[{jobs}],\"dispatched\":[],\"choice\":[{}]}}\n",
            (0..4).min_by_key(|&job| time(job)).unwrap()
        )
    };
    match name {
        "lessons" => (0..400).map(shop).collect(),
        "numbered" | "repeated" => {
            let tickets = example("examples/tickets.csv");
            let (header, rows) = tickets.split_once('\n').unwrap();
            let copies = |n: usize| if name == "repeated" && n.is_multiple_of(4) { 3 } else { 1 };
            let row =
                |(n, row): (usize, &str)| format!("{n},{},ticket {n} of the year,{row}\n", n / 3).repeat(copies(n));
            format!("id,day,text,{header}\n") + &rows.lines().enumerate().map(row).collect::<String>()
        }
        path => example(path),
    }
}

/// Where `said` differs from `expected`, which may leave fields out.
fn differences(expected: &Value, said: &Value, place: &str) -> Vec<String> {
    match (expected, said) {
        (Value::Object(fields), Value::Object(_)) => fields
            .iter()
            .flat_map(|(name, field)| differences(field, &said[name], &format!("{place}.{name}")))
            .collect(),
        (Value::Array(items), Value::Array(theirs)) if items.len() == theirs.len() => {
            items.iter().zip(theirs).flat_map(|(item, theirs)| differences(item, theirs, place)).collect()
        }
        _ if expected == said => Vec::new(),
        _ if expected.as_f64().zip(said.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= 1e-9 * a.abs()) => Vec::new(),
        _ => vec![format!("{place} is {said}, and was {expected}")],
    }
}

#[test]
fn every_state_of_version_1_opens_whole_and_goes_on_learning() {
    let check = |sample: &Sample| {
        let (folder, name, [used, further]) =
            (sample.folder(), sample.state.file_stem().unwrap().display(), sample.lines);
        let [reopened, went_on, again] = [used, further, further].map(|lines| sample.run(&folder, lines).json());
        let mut wrong = differences(&sample.reopened, &reopened, &format!("{name}: reopened"));
        wrong.extend(differences(&sample.went_on, &went_on, &format!("{name}: went on")));
        for field in ["outcome", "result", "problems_used", "certificate"] {
            wrong.extend(differences(&went_on[field], &again[field], &format!("{name}: written again: {field}")));
        }
        wrong
    };
    let samples = Sample::all();
    assert_eq!(samples.len(), 36);
    let wrong: Vec<String> = samples.par_iter().flat_map(check).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_state_that_is_damaged_or_from_a_later_version_is_refused_by_name_and_left_untouched() {
    for sample in Sample::all().iter().filter(|sample| sample.state.to_string_lossy().ends_with("-open.state")) {
        let folder = sample.folder();
        let whole = folder.read("stored");
        for (text, cause) in [
            (whole[..whole.len() / 2].to_owned(), "damaged"),
            (whole.replacen("\"problems_used\":", "\"problems_used\":1", 1), "damaged"),
            (whole.replacen("\"version\":1,", "\"version\":99,", 1), "version 99"),
        ] {
            let run = sample.run(folder.write("stored", &text), sample.lines[1]);
            assert!(run.stderr.starts_with("error: stored:"), "{run:?}");
            run.refused(cause);
            assert_eq!(folder.read("stored"), text);
        }
    }
}

fn with_stored(name: &str) -> Folder {
    let folder = Folder::new();
    folder.write("stored", std::fs::read(root().join("crates/palo-cli/tests/stored").join(name)).unwrap());
    folder
}

#[test]
fn a_compiled_theory_answers() {
    assert_eq!(
        with_stored("horn-compiled-1.json").pipe("horn ask stored", "2 3 0\n1 0\n").succeeded().stdout,
        "yes\nno\n"
    );
}

#[test]
fn a_horn_state_goes_on() {
    let folder = with_stored("horn-state-1.json");
    folder.write("t.cnf", "p cnf 3 2\n1 2 0\n-1 3 0\n").write("new.txt", "3 0\n".repeat(5));
    let verdict = folder.json("horn compile t.cnf --queries new.txt --output c --state stored --all-new");
    assert_eq!(verdict["problems_used"], 25);
}

#[test]
fn each_kind_of_order_state_knows_its_problems_and_goes_on() {
    let columns = "--problem instance --item solver --cost seconds --success status=solved --cutoff 60";
    for (state, table, options) in [
        ("order-history-state-1.json", "history.csv", String::new()),
        ("order-portfolio-state-1.json", "solvers.csv", columns.to_owned()),
        ("order-schedule-state-1.json", "solvers.csv", format!("{columns} --schedule")),
    ] {
        let folder = with_stored(state);
        folder.write("runs.csv", std::fs::read(root().join("examples/order").join(table)).unwrap());
        let resumed = folder.palo(&format!("order runs.csv {options} --state stored --json"));
        assert!(resumed.stderr.contains("already used"), "{resumed:?}");
        assert_eq!(resumed.json()["problems_used"], folder.json(&format!("order runs.csv {options}"))["problems_used"]);
    }
}

#[test]
fn a_state_of_version_1_knows_its_rows_although_encodings_are_now_guessed_otherwise() {
    let folder = with_stored("rules-windows-1252-1.state");
    let row = |n: usize| {
        [&b"na\xefve offer for \xa35 number "[..], format!("{n},x,y,{}\n", ["x", "y"][n % 2]).as_bytes()].concat()
    };
    folder.write(
        "t.csv",
        [b"text,a,b,label\n".to_vec()].into_iter().chain((0..20).map(row)).flatten().collect::<Vec<_>>(),
    );
    for _converted in [false, true] {
        assert_eq!(folder.json("rules t.csv --id text --state stored")["left_out"]["known_rows"], 20);
    }
}

#[test]
fn a_converted_state_quotes_no_gain_of_0() {
    let is_quick = |sample: &&Sample| ["rules", "horn"].iter().any(|job| sample.command.starts_with(job));
    for sample in Sample::all().iter().filter(is_quick).filter(|sample| sample.reopened["outcome"] == "improved") {
        let folder = sample.folder();
        sample.run(&folder, sample.lines[1]).succeeded();
        let text = folder.palo(&format!("{} --state stored", sample.command)).succeeded().stdout;
        assert!(!text.contains("+0.000 ") && !text.contains("e-9"), "{text}");
    }
}
