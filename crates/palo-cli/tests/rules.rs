//! `palo rules` through the built binary.

mod support;

use std::io::{BufRead, BufReader, Write};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::{Value, json};
use support::{Folder, Run};

const HEADER: &str = "id,poor,fair,good,label\n";

/// Rows on which three rules, each firing on 60%, are right on 30, 65 and 95%.
fn rows(ids: std::ops::Range<u64>) -> String {
    let row = |id| {
        let mut rng = Pcg64::seed_from_u64(id);
        let label = rng.random_bool(0.5);
        let name = |class| if class { "spam" } else { "ham" };
        let mut vote = |right| if rng.random_bool(0.6) { name(rng.random_bool(right) == label) } else { "" };
        format!("n{id},{},{},{},{}\n", vote(0.3), vote(0.65), vote(0.95), name(label))
    };
    ids.map(row).collect()
}

fn table(ids: std::ops::Range<u64>) -> String {
    HEADER.to_owned() + &rows(ids)
}

fn with_table(rows: u64) -> Folder {
    let folder = Folder::new();
    folder.write("v.csv", table(0..rows));
    folder
}

fn claim(verdict: &Value) -> (&str, &Value) {
    (verdict["outcome"].as_str().unwrap(), &verdict["result"])
}

#[test]
fn the_three_outcomes_follow_the_amount_of_data() {
    let (start, best) = (json!(["poor", "fair", "good"]), json!(["good", "fair", "poor"]));
    let few = with_table(12).json("rules v.csv");
    assert_eq!(claim(&few), ("undecided", &start));
    assert!(few["best_guess"] != start && few["more_problems"].is_u64());
    assert_eq!(claim(&with_table(300).json("rules v.csv")), ("improved", &best));

    let many = with_table(6000).json("rules v.csv");
    assert_eq!(claim(&many), ("local-optimum", &best));
    assert_eq!((&many["problems_used"], &many["left_out"]["columns"]), (&json!(6000), &json!(["id"])));
    // By hand: .6 × (.9 + .4 × .3 − .16 × .4) against .6 × (−.4 + .4 × .3 + .16 × .9).
    let gain = &many["certificate"]["gain"];
    assert!((gain["low"].as_f64().unwrap()..gain["high"].as_f64().unwrap()).contains(&0.6552));
}

#[test]
fn options_shape_the_order() {
    let folder = with_table(6000);
    let result = |options: &str| folder.json(&format!("rules v.csv {options}"))["result"].clone();
    assert_eq!(result("--drop"), json!(["good", "fair"]));
    assert_eq!(result("--drop --wrong-cost 4"), json!(["good"]));
    assert_eq!(result("--before poor:fair"), json!(["good", "poor", "fair"]));
    assert_eq!(result("--drop --before POOR:fair"), json!(["good"]));
    assert_eq!(result("--method figure-1 --epsilon 0.5")[0], "good");
    assert!(folder.palo("rules v.csv --before good:poor").stderr.contains("the start is good, poor, fair"));
}

#[test]
fn the_answer_depends_on_the_seed_and_not_on_the_threads() {
    let folder = with_table(3000);
    assert_eq!(folder.json("rules v.csv --jobs 1"), folder.json("rules v.csv --jobs 3"));
    assert_ne!(
        folder.json("rules v.csv")["certificate"]["gain"],
        folder.json("rules v.csv --seed 1")["certificate"]["gain"]
    );
}

#[test]
fn an_order_is_written_and_applied() {
    let folder = with_table(12);
    folder.palo("rules v.csv --output order.txt").succeeded();
    assert_eq!(folder.read("order.txt"), "poor\nfair\ngood\n");
    folder.palo("rules v.csv --output order.txt --unproven").succeeded();
    assert!(folder.read("order.txt").starts_with("good\n"));

    folder.write("order.txt", "good\nfair\n").write("new.csv", "key;fair;good\n=a;ham;spam\nb;=1+1;\nc;;-1\n");
    let applied = folder.palo("rules apply order.txt new.csv --id key").succeeded();
    assert_eq!(applied.stdout, "key,label,rule\n'=a,spam,good\nb,'=1+1,fair\nc,,\n");

    let scored = folder.pipe("rules apply order.txt - --json", "good,fair,label\nx,y,x\n,y,x\n,,x\n,x,x\n").json();
    assert_eq!(scored["rows"][2], json!({ "label": null, "rule": null }));
    assert_eq!(scored["scores"], json!({ "rows": 4, "accuracy": 2.0 / 3.0, "coverage": 0.75, "score": 0.25 }));
}

#[test]
fn a_stream_stops_once_all_is_proven_though_the_pipe_stays_open() {
    let folder = Folder::new();
    let mut child = folder.command("rules - --stream --epsilon 0.1 --json").spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    pipe.write_all(table(0..1500).as_bytes()).unwrap();
    let verdict = Run::from(child.wait_with_output().unwrap()).json();
    assert_eq!((claim(&verdict).0, &verdict["result"][0]), ("local-optimum", &json!("good")));
    assert!(verdict["problems_used"].as_u64().unwrap() < 1000);
}

#[cfg(unix)]
#[test]
fn an_interrupted_stream_keeps_what_it_has_proven() {
    let folder = Folder::new();
    let mut child = folder.command("rules - --stream --epsilon 1e-6 --state s --json").spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    // Far more than the pipe and the reader can hold, so most of it has been counted when the write returns.
    pipe.write_all((table(0..60_000) + "cut,sp").as_bytes()).unwrap();
    assert!(
        std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
    );
    assert_eq!(claim(&Run::from(child.wait_with_output().unwrap()).json()).0, "improved");

    let resumed = folder.pipe("rules - --stream --state s --json", &table(0..60_100)).json();
    assert_eq!(resumed["problems_used"], 60_100);
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let folder = with_table(50_000);
    folder.write("order.txt", "good\n");
    let mut child = folder.command("rules apply order.txt v.csv").spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    assert_eq!(Run::from(child.wait_with_output().unwrap()).succeeded().stderr, "");
}

#[test]
fn a_growing_file_goes_on_from_its_state_and_no_row_counts_twice() {
    let folder = with_table(10);
    let used = |options: &str| folder.json(&format!("rules v.csv --state s {options}"))["problems_used"].clone();
    assert_eq!((used("--delta 0.1"), used("")), (json!(10), json!(10)));
    // Saved again by a spreadsheet, with its columns in another order.
    let swapped = |line: &str| line.rsplit(',').collect::<Vec<_>>().join(";").to_uppercase() + "\r\n";
    folder.write(
        "v.csv",
        "label;good;fair;poor;id\r\n".to_owned() + &rows(0..200).lines().map(swapped).collect::<String>(),
    );
    assert_eq!(used(""), 200);

    folder.write("v.csv", table(1..300));
    let state = folder.read("s");
    folder.palo("rules v.csv --state s").refused("v.csv: it does not begin with the 200 rows that were used before");
    assert_eq!(folder.read("s"), state);

    folder.write("v.csv", table(1000..1100));
    assert_eq!((used("--all-new"), used("--all-new")), (json!(300), json!(300)));
    let verdict = folder.json("rules v.csv --state s");
    assert_eq!((claim(&verdict).0, &verdict["certificate"]["delta"]), ("improved", &json!(0.1)));
}

#[test]
fn rows_are_known_by_their_ids_in_overlapping_files() {
    let folder = Folder::new();
    for (ids, used) in [(0..50, 50), (30..80, 80), (0..80, 80)] {
        folder.write("v.csv", table(ids.clone()) + &rows(ids));
        assert_eq!(folder.json("rules v.csv --state s --id id")["problems_used"], used);
    }
}

#[test]
fn rows_that_belong_together_are_one_problem() {
    let folder = Folder::new();
    folder.write("v.csv", HEADER.to_owned() + &rows(0..6).repeat(50));
    assert_eq!(claim(&folder.json("rules v.csv --keep-repeats")).0, "improved");
    for options in ["--group id --state s", "--group id --stream"] {
        let verdict = folder.json(&format!("rules v.csv {options}"));
        assert_eq!((claim(&verdict).0, &verdict["problems_used"]), ("undecided", &json!(6)));
    }
    folder.write("v.csv", HEADER.to_owned() + &rows(0..6).repeat(50) + &rows(4..8));
    let verdict = folder.json("rules v.csv --group id --state s");
    assert_eq!((&verdict["problems_used"], &verdict["left_out"]["late_rows"]), (&json!(8), &json!(2)));
}

#[test]
fn a_state_goes_on_only_with_the_same_question() {
    let folder = with_table(100);
    folder.palo("rules v.csv --state s").succeeded();
    for (options, message) in [
        ("--delta 0.2", "s: it was made with --delta 0.05"),
        ("--drop", "with no --drop"),
        ("--wrong-cost 2", "--wrong-cost 1"),
        ("--before good:poor", "other --before pairs"),
        ("--method figure-1", "--method betting"),
        ("--id id", "with no --id"),
    ] {
        folder.palo(&format!("rules v.csv --state s {options}")).refused(message);
    }
    folder.write("renamed.csv", table(0..100).replace("good", "best"));
    folder
        .palo("rules renamed.csv --state s")
        .refused("s: it was made from other rules: renamed.csv:1: there is no column \"good\"");
    folder.write("wider.csv", "poor,fair,good,extra,label\n,,,ham,ham\n");
    folder.palo("rules wider.csv --state s --all-new").refused("it does not know \"extra\"");
    assert_eq!(folder.json("rules v.csv --state s --epsilon 0.2")["certificate"]["epsilon"], 0.2);
}

#[test]
fn a_state_from_the_first_release_still_opens() {
    let folder = with_table(400);
    folder.write("s", include_str!("stored/rules-state-1.json"));
    let verdict = folder.json("rules v.csv --state s --drop");
    assert_eq!((&verdict["problems_used"], &verdict["left_out"]["known_rows"]), (&json!(400), &json!(60)));
    assert_eq!(verdict["result"][0], "good");
}

#[test]
fn bad_input_gets_its_place_and_cause_and_harms_nothing() {
    let folder = with_table(50);
    folder.palo("rules v.csv --state s").succeeded();
    let (state, votes) = (folder.read("s"), folder.read("v.csv"));
    folder.write("cut", &state[..state.len() / 2]).write("edited", state.replace("\"seen\":50", "\"seen\":51"));
    folder.write("unlabelled.csv", "a,b,truth\nx,y,x\n").write("text.csv", "id,text,label\n1,hi,x\n2,ho,y\n");
    folder.write("long.csv", table(0..3) + "n3,,,ham,ham,ham\n").write("bare.csv", "a,label\n");
    folder.write("order.txt", "precious\n");
    for (arguments, message) in [
        ("unlabelled.csv", "unlabelled.csv:1: there is no column \"label\"; the header has \"a\", \"b\", \"truth\""),
        ("text.csv", "text.csv:1: there is no column of votes"),
        ("bare.csv", "bare.csv: no row has a value in the column \"label\""),
        ("long.csv --state s", "long.csv:5: the row has 6 cells, but the header has 5"),
        ("missing.csv", "missing.csv: No such file"),
        (
            "v.csv --before poor:fair --before fair:good --before good:poor",
            "cycle: \"fair\" before \"good\" before \"poor\"",
        ),
        ("v.csv --before poor:nobody", "--before poor:nobody must name two rules"),
        ("v.csv --delta 1", "δ must be above 0 and below 1, but it is 1"),
        ("v.csv --delta nan", "δ must be above 0"),
        ("v.csv --epsilon -1", "ε must be a number above 0"),
        ("v.csv --wrong-cost -1", "the cost of a wrong answer must be"),
        ("v.csv --state cut", "cut:1: it is damaged"),
        ("v.csv --state edited", "edited: it is damaged or was edited"),
        ("v.csv --state v.csv", "--state would replace v.csv"),
        ("v.csv --state order.txt", "--output would replace order.txt"),
        ("v.csv --state nowhere/s", "nowhere/s: cannot write it"),
    ] {
        folder.palo(&format!("rules {arguments} --output order.txt")).refused(message);
    }
    folder.palo("rules apply order.txt v.csv --output s").refused("v.csv:1: there is no column \"precious\"");
    assert_eq!([folder.read("s"), folder.read("v.csv"), folder.read("order.txt")], [state, votes, "precious\n".into()]);
}

#[test]
fn a_vote_that_is_never_a_label_is_pointed_out_and_names_cannot_drive_the_terminal() {
    let run = Folder::new().pipe("rules -", "a,b\u{1b}[2J,label\nx,,x\ny,spma,y\n").succeeded();
    assert!(run.stderr.contains("standard input:3:") && run.stderr.contains("\"spma\", which is never a label"));
    assert!(!(run.stdout + &run.stderr).contains('\u{1b}'));
}
