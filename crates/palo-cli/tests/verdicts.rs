//! What all verdicts share: a next command that can be pasted, no secret in it, and colour only on a terminal.
#![cfg(unix)]

mod support;

use std::process::Command;

use support::{Folder, root};

fn examples() -> Folder {
    let folder = Folder::new();
    assert!(Command::new("cp").arg("-R").arg(root().join("examples")).arg(folder.path("")).status().unwrap().success());
    folder
}

/// The command under `next`.
fn next(verdict: &str) -> &str {
    let mut lines = verdict.lines().skip_while(|line| !line.starts_with("next   "));
    assert!(lines.next().is_some_and(|advice| advice.ends_with(':')), "{verdict}");
    lines.next().unwrap().trim_start()
}

#[test]
fn the_next_commands_lead_from_votes_to_labels_and_replace_no_file() {
    let folder = examples();
    folder.write("my 'votes'.csv", folder.read("examples/tickets.csv")).write("order.txt", "mine");
    let learned = folder.shell("palo rules \"my 'votes'.csv\"").succeeded().stdout;
    assert!(learned.contains("56.2% fewer wrong answers (633 → 277)"), "{learned}");
    let written = folder.shell(next(&learned)).succeeded().stdout;
    let applied = folder.shell(next(&written)).succeeded();
    assert!(applied.stderr.contains("accuracy 84.1%"), "{applied:?}");
    assert_eq!((folder.read("order.txt").as_str(), folder.read("labels.csv").lines().count()), ("mine", 2001));
}

#[test]
fn the_next_commands_lead_from_a_kept_change_to_a_proven_file() {
    let folder = Folder::new();
    folder.write("cost.txt", "100");
    let started = folder.palo("climb start cost.txt --state s --cost stdout -- cat {candidate}").succeeded().stdout;
    let discarded = folder.write("cost.txt", "120").shell(next(&started)).stdout;
    folder.shell(next(&discarded)).succeeded();
    assert_eq!(folder.read("cost.txt"), "100");
    let kept = folder.write("cost.txt", "60").shell(next(&started)).succeeded().stdout;
    let proven = folder.shell(next(&kept)).succeeded().stdout;
    assert!(proven.contains("40.0% lower cost (100 → 60.0)"), "{proven}");
    folder.shell(next(&proven)).succeeded();
    assert_eq!(folder.read("best.txt"), "60");
}

#[test]
fn an_undecided_comparison_gives_a_command_that_settles_it_and_a_bound_within_its_interval() {
    let folder = Folder::new();
    folder.write("run.sh", "echo $(( $1 + $2 % 7 ))");
    let undecided = folder.shell("palo compare -r 4 --cost stdout 'sh run.sh 100 {seed}' 'sh run.sh 80 {seed}'").stdout;
    assert!(undecided.starts_with("undecided") && !undecided.contains("at least"), "{undecided}");
    let settled = folder.shell(next(&undecided)).succeeded().stdout;
    let high = folder.shell(&format!("{} --json", next(&undecided))).json()["ratio"]["high"].as_f64().unwrap();
    let least: f64 = settled.split("at least ").nth(1).unwrap().split('%').next().unwrap().parse().unwrap();
    assert!((0.0..0.1).contains(&(100.0 * (1.0 - high) - least)), "{high} {settled}");
    assert!(settled.ends_with('\n') && settled.contains("nothing more is needed"), "{settled}");
}

#[test]
fn a_verdict_does_not_show_the_value_of_a_variable() {
    let folder = Folder::new();
    folder.write("run.sh", "echo $(( $1 * 100 + $2 % 7 ))");
    let tune = "tune -p m=10,1 --runs 8 --cost stdout --env TOKEN=s3cret -- sh run.sh {m} {seed}";
    let text = folder.palo(tune).succeeded().stdout;
    assert!(next(&text).starts_with("the same command with --runs ") && !text.contains("s3cret"), "{text}");
}

#[cfg(target_os = "linux")]
#[test]
fn only_a_terminal_gets_colour_and_names_cannot_add_their_own() {
    let folder = Folder::new();
    folder.write("votes.csv", "a\u{1b}[31m,b,label\nx,y,y\n");
    let on_terminal = |variables: &str| {
        let script = format!("TERM=xterm {variables} script -qec '\"$PALO\" rules votes.csv' /dev/null");
        folder.shell(&script).succeeded().stdout
    };
    let coloured = on_terminal("NO_COLOR=");
    assert!(coloured.contains("\u{1b}[33mundecided\u{1b}[0m") && !coloured.contains("\u{1b}[31m"), "{coloured:?}");
    assert!(!on_terminal("NO_COLOR=1").contains("undecided\u{1b}"));
    assert!(!folder.palo("rules votes.csv").succeeded().stdout.contains('\u{1b}'));
}
