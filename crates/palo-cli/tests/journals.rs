//! `palo tune --state`: the journals of every release open whole, and δ holds across stops and larger budgets.
#![cfg(unix)]

mod support;

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use support::{Folder, root};

/// A folder with the stored journals, which release 0.1.0 wrote, and the program that they tuned.
fn stored() -> Folder {
    let folder = Folder::new();
    for entry in std::fs::read_dir(root().join("crates/palo-cli/tests/stored/tune")).unwrap().map(Result::unwrap) {
        folder.write(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
    }
    folder.write("runs.log", "");
    folder
}

/// The command that wrote a stored journal, with other options in front.
fn command(folder: &Folder, name: &str, options: &str) -> String {
    let commands = folder.read("commands.txt");
    let arguments = commands.lines().find_map(|line| line.strip_prefix(&format!("{name} "))).unwrap();
    format!("tune --json --state {name}.jsonl {options} {arguments}")
}

fn bodies(folder: &Folder, name: &str) -> Vec<Value> {
    let body = |line| serde_json::from_str::<Value>(line).unwrap()["body"].take();
    folder.read(name).lines().skip(1).map(body).collect()
}

fn risks(folder: &Folder, name: &str) -> Vec<f64> {
    bodies(folder, name).iter().filter_map(|body| body["fact"]["opened"]["risk"].as_f64()).collect()
}

/// Checks an export against the stored program's own arithmetic, so a cost cannot be credited to the wrong run.
fn assert_true_to_the_program(export: &str) {
    let header: Vec<&str> = export.lines().next().unwrap().split(',').collect();
    for row in export.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>()) {
        let cell = |name| header.iter().position(|heading| *heading == name).map(|column| row[column]);
        let [level, seed, instance] =
            ["level", "seed", "instance"].map(|name| cell(name).unwrap().parse().unwrap_or(1));
        let cost: i64 = (instance % 4 + 1) * ((level - 12) * (level - 12) + 40) + seed % 5;
        let cost = if cell("mode") == Some("fast") { cost * 3 / 4 } else { cost };
        assert_eq!(cell("cost").unwrap().parse().ok(), Some(cost).filter(|_| level <= 17), "{row:?}");
    }
}

#[test]
fn a_finished_journal_of_version_1_gives_its_certificate_with_no_run() {
    // The figures are those that release 0.1.0 printed.
    for (name, result, runs, pairs, mean_gain) in [
        ("held-back", json!({"level": 12, "mode": "fast"}), 85, 14, 189.04505617856483),
        ("irace-space", json!({"level": 12, "mode": "fast", "width": 9.08}), 58, 13, 182.76923076923075),
    ] {
        let folder = stored();
        let tune = || folder.palo(&command(&folder, name, "--export-runs runs.csv")).json();
        let (json, again) = (tune(), tune());
        let evidence = &json["certificate"]["steps"][0]["evidence"];
        assert_eq!(
            [&json["result"], &json["evaluations"], &evidence["problems"]],
            [&result, &runs.into(), &pairs.into()]
        );
        let near = |figure: &Value, truth: f64| (figure.as_f64().unwrap() - truth).abs() < 1e-9;
        assert!(near(&evidence["mean_gain"], mean_gain) && near(&evidence["risk"], 0.038), "{evidence}");
        assert_eq!((folder.read("runs.log"), again), (String::new(), json));
        assert_true_to_the_program(&folder.read("runs.csv"));
    }
}

#[test]
fn a_cut_journal_of_version_1_goes_on_and_repeats_no_run() {
    for name in ["search-cut", "proof-cut"] {
        let (folder, journal) = (stored(), format!("{name}.jsonl"));
        let earlier = bodies(&folder, &journal).len();
        let json = folder.palo(&command(&folder, name, "--export-runs runs.csv")).json();
        assert_eq!((&json["outcome"], &json["result"]["mode"]), (&"improved".into(), &"fast".into()), "{json}");
        assert_eq!(json["evaluations"], earlier + folder.read("runs.log").lines().count());
        assert_true_to_the_program(&folder.read("runs.csv"));
        if name == "proof-cut" {
            // The proof goes on under the share of δ that it had, and the pair that lacked a run is completed.
            assert!(matches!(risks(&folder, &journal)[..], [risk] if (risk - 0.038).abs() < 1e-9));
            let pairs = folder.read("runs.csv").matches(",proof,").count() / 2;
            assert_eq!(json["certificate"]["gain"]["problems"], pairs);
        }
    }
}

#[test]
fn an_undecided_journal_of_version_1_goes_on_with_a_larger_budget() {
    let folder = stored();
    let tune = command(&folder, "undecided", "");
    let larger = folder.palo(&tune.replace("--runs 24", "--runs 60")).json();
    assert_eq!(larger["outcome"], "improved");
    assert_eq!(larger["evaluations"], 24 + folder.read("runs.log").lines().count());
    let same = stored().palo(&tune).json();
    assert_eq!([&same["outcome"], &same["best_guess"]["level"]], [&json!("undecided"), &json!(12)]);
}

#[test]
fn converting_leaves_a_private_journal_without_the_secrets_of_version_1() {
    let folder = stored();
    assert!(["FAKE-TOKEN", "FAKE-KEY"].iter().all(|secret| folder.read("search-cut.jsonl").contains(secret)));
    let run =
        folder.palo(&command(&folder, "search-cut", "--export-runs a --report b --export-markdown c")).succeeded();
    for text in ["search-cut.jsonl", "a", "b", "c"].map(|name| folder.read(name)).into_iter().chain([run.stdout]) {
        assert!(!text.contains("FAKE") && !text.contains("program.sh"), "{text}");
    }
    assert_eq!(folder.path("search-cut.jsonl").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_journal_that_is_damaged_or_of_another_question_or_release_is_left_untouched() {
    let folder = stored();
    let (tune, old) = (command(&folder, "irace-space", ""), folder.read("irace-space.jsonl"));
    folder.palo(&tune).succeeded();
    for text in [old, folder.read("irace-space.jsonl")] {
        let refuses = |text: &str, tune: &str, cause: &str| {
            folder.write("irace-space.jsonl", text).palo(tune).refused(cause);
            assert_eq!(folder.read("irace-space.jsonl"), text);
        };
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let first_cost = lines.iter().position(|line| line.contains("{\"cost\":")).unwrap();
        refuses(&text.replacen("{\"cost\":", "{\"cost\":1", 1), &tune, "checksum");
        refuses(&[&lines[..first_cost], &lines[first_cost + 1..]].concat().concat(), &tune, "irace-space.jsonl");
        refuses(&text.replacen("\"version\":", "\"version\":7", 1), &tune, "it is version 7");
        refuses(&text, &tune.replace("--json", "--delta 0.1"), "different setting for delta");
        refuses(&text, &tune.replace("none", "other"), "different setting for command");
        let parameters = folder.read("parameters.txt");
        folder.write("parameters.txt", parameters.replace("(safe, fast)", "(safe, rash)"));
        refuses(&text, &tune, "space or start");
        folder.write("parameters.txt", parameters);
    }
}

const NOISY: &str = "echo \"$*\" >> runs.log; echo $(( ($1 - 14) * ($1 - 14) + 200 + ($2 / 7 + $1 * 31) % 60 ))";

fn noisy(options: &str) -> String {
    format!("tune -p x=1..20@3 --cost stdout --state journal {options} -- sh run.sh {{x}} {{seed}}")
}

#[test]
fn a_kill_after_any_line_spends_no_more_of_delta_and_loses_no_pair() {
    let folder = Folder::new();
    folder.write("run.sh", NOISY).palo(&noisy("--runs 50 -j 3")).succeeded();
    let whole = folder.read("journal");
    let lines: Vec<&str> = whole.split_inclusive('\n').collect();
    let opened = lines.iter().position(|line| line.contains("\"opened\"")).unwrap();
    for kept in (1..opened).step_by(17).chain(opened..opened + 12) {
        folder.write("journal", lines[..kept].concat() + &lines[kept][..40]).write("runs.log", "");
        let earlier = lines[..kept].iter().filter(|line| line.contains("\"ran\"")).count();
        let json = folder.palo(&noisy("--runs 50 -j 2 --json --export-runs runs.csv")).json();
        assert_eq!(json["evaluations"], earlier + folder.read("runs.log").lines().count());
        assert!(json["outcome"] == "improved" && risks(&folder, "journal").len() == 1, "{kept} {json}");
        let export = folder.read("runs.csv");
        let seeds = |is_proof| {
            let rows = export.lines().filter(|row| row.contains(",proof,") == is_proof);
            rows.map(|row| row.split(',').nth(2).unwrap()).collect::<std::collections::HashSet<_>>()
        };
        assert!(json["problems_used"] == seeds(true).len() && seeds(true).is_disjoint(&seeds(false)));
    }
}

#[test]
fn larger_budgets_go_on_under_one_delta() {
    let folder = Folder::new();
    folder.write("run.sh", NOISY);
    for runs in [10, 30, 60, 120, 200] {
        let json = folder.palo(&noisy(&format!("--runs {runs} --json"))).json();
        assert!(
            json["evaluations"] == folder.read("runs.log").lines().count()
                && json["evaluations"].as_u64() <= Some(runs)
        );
        assert!(runs < 120 || json["outcome"] == "improved", "{json}");
    }
    assert!(risks(&folder, "journal").iter().sum::<f64>() <= 0.05);
}

#[test]
fn an_undecided_verdict_gives_the_measured_gain_and_a_command_that_proves_it() {
    for budget in ["--runs 8", "--runs=13"] {
        let folder = Folder::new();
        folder.write("run.sh", "echo $(( $1 * 100 + $2 % 7 ))");
        let tune = format!("tune -p m=10,1 {budget} --state j --cost stdout -- sh run.sh {{m}} {{seed}}");
        let text = folder.palo(&tune).succeeded().stdout;
        assert!(text.starts_with("undecided") && text.contains("% lower cost (100"), "{text}");
        let mut next = std::process::Command::new("sh");
        let printed = next.args(["-c", text.lines().last().unwrap()]).current_dir(folder.path("")).output().unwrap();
        assert!(printed.stdout.starts_with(b"improved"), "{text} {printed:?}");
    }
}

#[test]
fn a_changed_program_does_not_get_the_old_certificate_but_its_outputs_may_change() {
    let folder = Folder::new();
    folder.write("p.sh", "echo $1 >> $2; echo $((100 - $1))").write("log", "old");
    let tune = |options| {
        folder.palo(&format!("tune -p x=1..9@3 --runs 60 --cost stdout --state j {options} -- sh p.sh {{x}} log"))
    };
    tune("").succeeded();
    folder.write("log", "");
    assert!(tune("").succeeded().stderr.contains("and 0 new ones"));
    folder.write("p.sh", "echo $1 >> $2; echo $((100 + $1))");
    tune("").refused("p.sh has changed");
    tune("--same-program").succeeded();
}

#[test]
fn status_needs_only_the_journal() {
    let folder = Folder::new();
    let json = folder.write("run.sh", NOISY).palo(&noisy("--runs 80 --json")).json();
    let status = folder.json("tune status --state journal");
    assert!(
        ["outcome", "result", "best_guess", "evaluations"].iter().all(|field| status[field] == json[field]),
        "{status}"
    );
    let whole = folder.read("journal");
    folder.write("journal", &whole[..whole.find("\"chosen\"").unwrap()]);
    let text = folder.palo("tune status --state journal").succeeded().stdout;
    assert!(text.starts_with("searching: nothing is proven") && text.contains("(unproven) x=1"), "{text}");
    folder.palo("tune status --state run.sh").refused("not a tuning journal");
    folder.palo("tune status --state none").refused("no journal");
}
