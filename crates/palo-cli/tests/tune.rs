//! `palo tune` on real processes.
#![cfg(unix)]

mod support;

use std::{
    os::unix::fs::PermissionsExt,
    process::{Child, Command},
    thread::sleep,
    time::Duration,
};

use support::{Folder, Run};

const BOWL: &str = "echo $(( ($1 - 14) * ($1 - 14) + 50 ))";
const TUNE: &str = "tune -p x=1..20@3 --runs 80 --cost stdout";

fn folder(script: &str) -> Folder {
    let folder = Folder::new();
    folder.write("run.sh", script);
    folder
}

fn with(folder: &Folder, options: &str, more: &[&str]) -> Run {
    folder.command(options).args(more).output().unwrap().into()
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    assert!((0..600).any(|_| holds() || (sleep(Duration::from_millis(50)), false).1));
}

fn lines(folder: &Folder, name: &str) -> usize {
    std::fs::read_to_string(folder.path(name)).map_or(0, |text| text.lines().count())
}

fn is_running(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
    !matches!(state.trim_ascii().first(), None | Some(b'Z'))
}

fn signal(child: &Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -s {name} {}", child.id())]).status().unwrap().success());
}

#[test]
fn it_proves_a_printed_cost_and_writes_the_result() {
    let folder = folder(&format!("shift; {BOWL}"));
    let json = folder.palo(&format!("{TUNE} --json --output best --output-start start -- sh run.sh {{params}}")).json();
    assert_eq!((&json["outcome"], &json["result"]["x"]), (&"improved".into(), &14.into()));
    assert!(json["evaluations"].as_u64().unwrap() <= 80 && json["certificate"]["delta"] == 0.05);
    assert_eq!([folder.read("best"), folder.read("start")], ["--x 14\n", "x\n14\n"]);
    let again = folder.palo(&format!("{TUNE} --json --start start -- sh run.sh {{params}}")).json();
    assert_eq!((&again["outcome"], &again["result"]["x"]), (&"undecided".into(), &14.into()));
}

#[test]
fn values_and_file_names_stay_one_argument() {
    let folder = folder("[ $# = 1 ] && [ -f \"$1\" ] || exit 1; set -- $X; echo score $1 of 20; exit 10");
    folder.write("in/a b;$(touch hacked)'.txt", "").write("in/.hidden/x", "");
    let options = "tune --json -p x=1..20@3 --runs 60 --maximise --ok-exit 10,20 --env X={x} --instances in";
    let more = [
        "--cost-regex",
        r"score (\d+)",
        "--check",
        "test -f {instance} && test -f \"{instance}\" && test -f '{instance}'",
    ];
    let json = with(&folder, options, &[&more[..], &["--", "sh", "run.sh", "{instance}"]].concat()).json();
    assert!(json["result"]["x"].as_u64() > Some(15) && !folder.path("hacked").exists(), "{json}");
}

#[test]
fn a_default_that_fails_stops_everything_and_shows_why() {
    let run = folder("echo no licence >&2; exit 7").palo(&format!("{TUNE} -- sh run.sh {{x}}"));
    assert!(run.code == 1 && run.stderr.contains("no licence") && run.stderr.contains("the default failed"), "{run:?}");
    for (script, cause) in [("echo 3 nan", "not a finite"), ("echo 1,234.5", "comma"), ("echo done", "no number")] {
        assert!(folder(script).palo(&format!("{TUNE} -- sh run.sh {{x}}")).stderr.contains(cause));
    }
}

#[test]
fn a_check_or_a_limit_rejects_what_is_cheap_and_wrong() {
    let folder = folder(&format!("[ $1 -le 9 ] && echo right; echo size $1; {BOWL}"));
    for guard in [["--check", "grep -q right"], ["--limit", r"regex:size (\d+)=300%"]] {
        let json =
            with(&folder, &format!("{TUNE} --json"), &[&guard[..], &["--", "sh", "run.sh", "{x}"]].concat()).json();
        assert!(
            (6..=9).contains(&json["result"]["x"].as_u64().unwrap()) && json["failures"]["rejected"] != 0,
            "{json}"
        );
    }
}

#[test]
fn a_faster_setting_that_changes_the_output_needs_permission() {
    let folder = folder("[ \"$1\" = -fast ] && echo 41 || { sleep 0.4; echo 42; }");
    let tune = |option| {
        folder.palo(&format!("tune --json -j 4 --flag=-fast --runs 60 {option} -- sh run.sh {{params}}")).json()
    };
    let guarded = tune("");
    assert!(guarded["result"]["fast"] == "off" && guarded["best_guess"]["fast"] == "off", "{guarded}");
    assert_eq!(tune("--limit cpu=9")["best_guess"]["fast"], "off");
    assert_eq!(tune("--allow-different-output")["best_guess"]["fast"], "on");
}

#[test]
fn each_configuration_is_built_once() {
    let folder = folder(&format!("set -- $(cat \"$1\"); {BOWL}"));
    let tune = |build, file| {
        let mut command = folder.command(&format!("{TUNE} --json -j 3"));
        command.args(["--build", build, "--", "sh", "run.sh", file]).env("TMPDIR", folder.path(""));
        Run::from(command.output().unwrap()).json()
    };
    assert_eq!(tune("echo {x} > {build}/x; echo {x} >> built", "{build}/x")["result"]["x"], 14);
    let built = folder.read("built");
    assert_eq!(built.lines().collect::<std::collections::BTreeSet<_>>().len(), built.lines().count());
    assert_eq!(tune("echo {x} > x", "x")["result"]["x"], 14);
    // The command has a folder of its own here, but the build still overwrites the last.
    assert_eq!(tune("echo {x} > x", "{build}/../../x")["result"]["x"], 14);
}

#[test]
fn runs_that_are_measured_by_one_file_take_turns() {
    let folder = folder("mkdir busy || exit 1; head -c $1 /dev/zero > out; sleep 0.02; rmdir busy");
    let json = folder.palo("tune -p x=1..3@3 --runs 60 --cost file:out -j 4 --json -- sh run.sh {x}").json();
    assert!(json["result"]["x"] == 1 && json["failures"]["crashed"] == 0, "{json}");
}

#[test]
fn a_run_is_not_measured_by_the_file_that_an_earlier_one_left() {
    let folder = folder("[ $1 = 1 ] || head -c 5 /dev/zero > out; echo $1");
    let json =
        folder.palo("tune -p x=1..3@3 --runs 60 --cost stdout --limit file:out=9 --json -- sh run.sh {x}").json();
    assert!(json["result"]["x"] != 1 && json["failures"]["crashed"] != 0, "{json}");
}

#[test]
fn nor_by_the_file_of_another_build_or_of_another_run_of_the_same_build() {
    let tune = |file: &str, build: &str, script: &str| {
        let options = format!("tune -p x=1..3@3 --runs 50 --cost stdout --limit file:{file}=9 --json");
        let json = with(&folder(script), &options, &["--build", build, "--", "sh", "run.sh", "{x}", file]).json();
        assert!(json["result"]["x"] == 2 && json["failures"]["crashed"] != 0, "{json}");
    };
    tune("out", "[ {x} = 1 ] || echo small > out", "echo $1");
    tune("{build}/out", "true {build}", "[ $1 = 1 ] || echo small > $2; echo $1");
    // What its own build wrote needs no run to write it.
    let options = "tune -p x=1..3@3 --runs 50 --cost file:{build}/{instance} --instances list --json";
    let build = ["--build", "cd {build}; head -c {x} /dev/zero | tee a > b", "--", "true", "{instance}"];
    let json = with(folder("").write("list", "a\nb"), options, &build).json();
    assert!(json["result"]["x"] == 1 && json["failures"]["crashed"] == 0, "{json}");
}

#[test]
fn a_build_or_a_check_that_hangs_is_ended() {
    for (option, failure) in [("--build", "first_crash"), ("--check", "first_rejection")] {
        let options = "tune -p x=1..2@2 --runs 8 --cost stdout --script-timeout 2 --json";
        let json = with(&folder(""), options, &[option, "[ {x} = 2 ] || sleep 600", "--", "echo", "{x}"]).json();
        assert!(
            json["result"]["x"] == 2 && json["failures"][failure].as_str().unwrap().contains("timed out"),
            "{json}"
        );
    }
}

#[test]
fn a_switch_vanishes_with_its_inactive_value() {
    let folder = folder("echo \"$*|$E\" >> seen; echo 1");
    let space = ["-p", "m=a,b", "-p", "depth=4..4@4 | m == b", "-p", "opt=-O2,-O3 | m == b", "--flag=-f"];
    let texts = ["--env", "E=-x --depth={depth}", "--build", "echo -n -d {depth} -e{depth} \"-q {depth}\" > built"];
    let command = ["--", "sh", "run.sh", "-d", "{depth}", "-c", "{opt}", "-k", "{f}", "--", "{depth}"];
    let tune =
        |runs| with(&folder, &format!("tune --cost stdout --runs {runs}"), &[&space[..], &texts, &command].concat());
    tune(1).succeeded();
    assert_eq!([folder.read("seen"), folder.read("built")], ["-c -k --|-x \n", "-q "]);
    tune(30).succeeded();
    assert!(folder.read("seen").contains("-d 4 -c -O3 -k -- 4|-x --depth=4\n"));
}

#[test]
fn the_result_of_a_build_is_written_as_it_can_be_run() {
    let folder = folder("");
    let options = "tune -p opt=-O0,-O2 -p a=1..3@1 -p b=1..3@1 --runs 90 --cost stdout --output best.sh";
    let build = "echo $(( 90 {opt} - 2 * {a} - {b} )) > cost".replace("{opt}", "- $(printf %s \"{opt}\" | tr -dc 0-9)");
    with(&folder, options, &["--forbid", "a + b > 4", "--build", &build, "--", "cat", "cost"]).succeeded();
    std::fs::remove_file(folder.path("cost")).unwrap();
    let printed = Command::new("sh").arg("best.sh").current_dir(folder.path("")).output().unwrap().stdout;
    assert_eq!(printed, b"81\n", "{}", folder.read("best.sh"));
}

#[test]
fn the_certificate_says_that_costs_are_capped() {
    let json = folder(BOWL).palo(&format!("{TUNE} --max-cost 200 --json -- sh run.sh {{x}}")).json();
    assert!(json["certificate"]["measure"].as_str().unwrap().contains("worse than 200 counts as 200"), "{json}");
}

#[test]
fn a_timeout_or_a_signal_ends_the_whole_group() {
    // The first output fills the pipe, so the number is written only once the run is being followed.
    let script = "trap '' TERM; head -c 200000 /dev/zero; sleep 600 & echo $! > pid; yes";
    let late = folder(script);
    assert_eq!(late.palo(&format!("{TUNE} --timeout 5 -- sh run.sh {{x}}")).code, 1);
    eventually(|| !is_running(&late.read("pid")));
    for name in ["TERM", "KILL"] {
        let folder = folder(script);
        let mut child =
            folder.command(&format!("{TUNE} -- sh run.sh {{x}}")).env("TMPDIR", folder.path("")).spawn().unwrap();
        eventually(|| lines(&folder, "pid") == 1);
        signal(&child, name);
        assert!(!child.wait().unwrap().success());
        eventually(|| !is_running(&folder.read("pid")));
    }
}

#[test]
fn a_killed_search_resumes_to_the_same_result() {
    let folder = folder(&format!("echo >> runs; [ -f hold ] && [ $(wc -l < runs) -gt 10 ] && sleep 600; {BOWL}"));
    let tune = |options: &str| format!("{TUNE} --json -j 2 --timeout 300 {options} -- sh run.sh {{x}}");
    let mut child =
        folder.write("hold", "").command(&tune("--state journal")).env("TMPDIR", folder.path("")).spawn().unwrap();
    eventually(|| lines(&folder, "runs") > 10);
    folder.palo(&tune("--state journal")).refused("another run is using it");
    child.kill().unwrap();
    child.wait().unwrap();
    std::fs::remove_file(folder.path("hold")).unwrap();
    folder.write("journal", folder.read("journal") + "{\"format\":\"ru");

    let resumed = folder.palo(&tune("--state journal")).json();
    let runs = lines(&folder, "runs");
    assert!(runs as u64 <= resumed["evaluations"].as_u64().unwrap() + 2);
    assert_eq!((folder.palo(&tune("--state journal")).json(), lines(&folder, "runs")), (resumed.clone(), runs));
    assert_eq!(folder.palo(&tune("")).json()["certificate"], resumed["certificate"]);
    folder.palo(&tune("--state journal --seed 1")).refused("different setting for seed");
    folder.write("notes", "my notes").palo(&tune("--state notes")).refused("not a tuning journal");
    assert_eq!(folder.read("notes"), "my notes");
}

#[test]
fn an_irace_scenario_runs_and_what_cannot_be_honoured_is_named() {
    let folder = Folder::new();
    let runner =
        format!("#!/bin/sh\n[ -f \"$4\" ] && [ $5 = --x ] || exit 1\nset -- $6\n[ $1 = 20 ] && echo Inf || {BOWL}");
    folder
        .write("s/target-runner", runner)
        .write("s/parameters.txt", "x \"--x \" i (1, 20)")
        .write("s/Instances/a", "");
    std::fs::set_permissions(folder.path("s/target-runner"), PermissionsExt::from_mode(0o755)).unwrap();
    let scenario = "maxExperiments <- 80 # few\nmpi = 0\nelitist = TRUE\ntestInstancesDir = './Instances'\n";
    let json = folder.write("s/scenario.txt", scenario).json("tune --scenario s/scenario.txt");
    assert_eq!((&json["result"]["x"], &json["test"]["result"]), (&14.into(), &50.0.into()));
    for (line, cause) in
        [("targetEvaluator = 'e'", ":5: targetEvaluator cannot be"), ("seed = sample(9)", "seed is R code")]
    {
        folder
            .write("s/scenario.txt", format!("{scenario}{line}"))
            .palo("tune --scenario s/scenario.txt")
            .refused(cause);
    }
}

#[test]
fn bad_usage_is_refused() {
    let folder = folder(BOWL);
    folder.palo("tune -p x=1..9 -- true {x}").refused("no budget");
    folder.palo("tune -p x=9..1 --runs 9 -- true {x}").refused("lower one first");
    folder.palo(&format!("{TUNE} -- true {{instance}}")).refused("no instances");
    folder.palo(&format!("{TUNE} --instances run.sh -- true {{x}}")).refused("no {instance}");
    folder.palo(&format!("{TUNE} --instances run.sh --output run.sh -- true")).refused("would replace");
    folder.palo(&format!("{TUNE} --build {{seed}} -- true {{x}}")).refused("has no {seed}");
    folder.palo(&format!("{TUNE} -p build=a,b --build {{build}} -- true {{x}}")).refused("another name");
    folder.palo(&format!("{TUNE} --plain-mean --max-cost 9 -- echo -{{x}}")).refused("a cost was negative");
    with(&folder, TUNE, &["--", "gzip -{x}"]).refused("separate words");
    folder.palo(&format!("{TUNE} --delta 2 -- true {{x}}")).refused("2");
}

#[test]
fn a_journal_of_version_1_still_resumes() {
    // The program would now fail, so the one run can only come from the journal.
    let folder = folder("exit 1");
    folder.write("journal", include_str!("stored/tune-journal-1.jsonl"));
    let json = folder.palo("tune -p x=1..20@3 --runs 1 --cost stdout --state journal --json -- sh run.sh {x}").json();
    assert_eq!(json["evaluations"], 1);
}

#[test]
fn a_crash_is_shown_on_standard_error_and_stored_without_the_command_or_its_output() {
    let failures = ["echo key $KEY >&2; exit 1", "echo cost $KEY >&2", "echo cost 1"];
    for (failure, check) in failures.into_iter().zip(["true", "true", "echo $KEY; [ {x} -le 4 ] # SECRET"]) {
        let folder = folder(&format!("[ $2 -le 4 ] && echo cost $((9 - $2)) || {{ {failure}; }}"));
        let options = format!("{TUNE} --json --state j --report r --export-markdown m --env KEY=SECRETENV");
        let more = ["--cost-regex", r"cost (\w+)", "--check", check, "--", "sh", "run.sh", "SECRETARG", "{x}"];
        let run = with(&folder, &options, &more).succeeded();
        assert!(run.stderr.contains("SECRETENV"), "{run:?}");
        for text in [run.stdout, folder.read("j"), folder.read("r"), folder.read("m")] {
            assert!(!text.contains("SECRET"), "{text}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn what_has_left_the_group_is_ended_too() {
    // A group of its own; a session of its own and no parent; no environment; and neither that nor a parent.
    let script = "s='trap \"\" TERM; echo $$ >> pids; exec sleep 600'
        timeout 600 sh -c \"$s\" &
        (setsid sh -c \"$s\" > /dev/null 2>&1 &)
        [ -f killed ] || { env -i setsid sh -c \"$s\" > /dev/null 2>&1 & (env -i setsid sh -c \"$s\" &); }
        sleep 600";
    let late = folder(script);
    assert_eq!(late.palo(&format!("{TUNE} --timeout 3 -- sh run.sh {{x}}")).code, 1);
    eventually(|| lines(&late, "pids") >= 4 && !late.read("pids").lines().any(is_running));

    let folder = folder(script);
    let mut command = folder.write("killed", "").command(&format!("{TUNE} -- sh run.sh {{x}}"));
    let mut child = command.env("TMPDIR", folder.path("")).spawn().unwrap();
    eventually(|| lines(&folder, "pids") == 2);
    child.kill().and_then(|()| child.wait()).unwrap();
    eventually(|| !folder.read("pids").lines().any(is_running));
}

#[test]
fn the_bytes_of_a_command_that_prints_nothing_are_not_measured() {
    let folder = folder("seq $1 > out");
    for options in ["--cost bytes", "--cost cpu --limit bytes=101%"] {
        folder.palo(&format!("tune -p x=1..20@3 --runs 30 {options} -- sh run.sh {{x}}")).refused("file:PATH");
    }
}

#[test]
fn a_limit_with_a_plus_is_so_much_more_than_the_default_s() {
    let folder = folder("head -c $(( 100 + $1 )) /dev/zero | tr '\\0' ' '; echo $(( 90 - $1 ))");
    let run = folder.palo("tune -p x=0,3,20 --runs 40 --cost stdout --limit bytes=+5% -- sh run.sh {x}").succeeded();
    assert!(run.stdout.starts_with("improved") && run.stdout.contains("sh run.sh 3\n"), "{run:?}");
}

#[test]
fn a_cost_that_no_parameter_changes_is_pointed_out() {
    let run = folder("echo accuracy $1, took 12").palo(&format!("{TUNE} -- sh run.sh {{x}}")).succeeded();
    assert!(run.stdout.contains("every run gave 12"), "{run:?}");
}
