//! irace's scenarios mean what irace means by them. `cargo xtask experiments` tries the same beside irace itself.
#![cfg(unix)]

mod support;

use std::{collections::BTreeSet, os::unix::fs::PermissionsExt};

use support::{Folder, Run};

const LOGGING: &str = r#"shift 3; for word; do printf '[%s]' "$word"; done >> calls; echo >> calls; echo 1"#;
const ONE_VALUE: &str = "k \"--k \" c (1)";

fn scenario(settings: &str, parameters: &str, instances: &str, runner: &str) -> Folder {
    let folder = Folder::new();
    folder.write("scenario.txt", format!("trainInstancesFile = 'list'\nmaxExperiments = 100\n{settings}"));
    folder.write("parameters.txt", parameters).write("list", instances);
    folder.write("target-runner", format!("#!/bin/sh\n{runner}\n"));
    std::fs::set_permissions(folder.path("target-runner"), PermissionsExt::from_mode(0o755)).unwrap();
    folder
}

fn tune(folder: &Folder) -> Run {
    folder.command("tune --json --scenario scenario.txt").env("HOME", "/home/me").output().unwrap().into()
}

/// The distinct words that the runner got after the seed, without the folder's name.
fn calls(folder: &Folder) -> Vec<String> {
    tune(folder).succeeded();
    let calls = folder.read("calls").replace(&folder.path("").canonicalize().unwrap().display().to_string(), ".");
    calls.lines().map(str::to_owned).collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn the_runner_gets_the_words_that_a_shell_makes_of_the_whole_line() {
    let parameters = "k \"--search 'astar(w=\" c (7)\nh \", h=\" c (\"ff())'\")\nd \"-d \" c (\"$HOME ~/x\")";
    for (instance, words) in [("~/a", "[/home/me/a]"), ("$HOME/b 'c d'", "[/home/me/b][c d]")] {
        let rest = "[--search][astar(w=7 , h=ff())][-d][/home/me][/home/me/x]";
        assert_eq!(calls(&scenario("", parameters, instance, LOGGING)), [format!("{words}{rest}")]);
    }
    let line = r#"targetCmdline = "1 2 {seed} '{instance}' \"{targetRunnerArgs}\"""#;
    assert_eq!(calls(&scenario(line, ONE_VALUE, "a b", LOGGING)), ["[a b][--k 1]"]);
}

#[test]
fn an_instance_keeps_its_folder_and_the_name_of_a_file_stays_whole() {
    for (settings, instance, expected) in [
        ("", "a.tsp --opt 10", "[./Instances/a.tsp][--opt][10][--k][1]"),
        ("trainInstancesDir = ''", "a.tsp --opt 10", "[a.tsp][--opt][10][--k][1]"),
        ("trainInstancesDir = 'my data'", "b -v", "[./my data/b][-v][--k][1]"),
        ("trainInstancesDir = 'my data'", "c (1);$x", "[./my data/c (1);$x][--k][1]"),
    ] {
        let folder = scenario(settings, ONE_VALUE, instance, LOGGING);
        folder.write("Instances/a.tsp", "").write("my data/c (1);$x", "");
        assert_eq!(calls(&folder), [expected]);
    }
}

#[test]
fn a_launcher_is_given_the_runner_as_in_either_version() {
    let script = format!("echo $- > flags; {LOGGING}");
    let old = "targetRunnerLauncherArgs = '-e {targetRunner} {targetRunnerArgs}'";
    for line in [old, "targetCmdline = '-e {targetRunner} 1 2 {seed} {instance} {targetRunnerArgs}'"] {
        let folder = scenario(&format!("targetRunnerLauncher = 'sh'\n{line}"), ONE_VALUE, "a", &script);
        assert_eq!((calls(&folder), folder.read("flags").contains('e')), (vec!["[a][--k][1]".into()], true));
    }
}

#[test]
fn the_cost_may_be_on_standard_error_and_nothing_else_may() {
    let parameters = "k \"--k \" c (9, 1)";
    assert_eq!(tune(&scenario("", parameters, "a", "echo $6 >&2; echo 5")).json()["result"]["k"], "1");
    let run = tune(&scenario("", parameters, "a", "echo starting up >&2; echo 5"));
    assert!(run.code == 1 && run.stderr.contains("nothing else"), "{run:?}");
}

#[test]
fn only_irace_s_own_penalty_replaces_a_cost() {
    let (anytime, tour, timed) = ("echo 0.25 $5", "echo 2000 1", "[ $4 = a ] && echo 5 5 || echo 1 1");
    for (settings, runner, mean) in [
        ("", anytime, 0.25),
        ("capping = 1", anytime, 0.25),
        ("", tour, 2000.0),
        ("capping = 1", tour, 2000.0),
        ("boundPar = 10", timed, 2.0),
        ("boundPar = 10\ncapping = 1", timed, 13.25),
        ("boundPar = 10\nmaxTime = 9000", timed, 13.25),
        ("boundPar = 10\nmaxTime = 9000\nelitist = 0", timed, 2.0),
        ("boundPar = 10\nmaxTime = 9000\ndigits = 4", timed, 2.0),
    ] {
        let settings = format!("testInstancesFile = 'list'\nboundMax = 5\n{settings}");
        let json = tune(&scenario(&settings, ONE_VALUE, "a\nb\nc\nd", runner)).json();
        assert!((json["test"]["default"].as_f64().unwrap() - mean).abs() < 1e-9, "{settings} {json}");
    }
}
