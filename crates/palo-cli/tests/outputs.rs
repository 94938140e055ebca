//! No output destroys anything, and one that fails loses nothing else.

mod support;

use std::{fs, io::Write, os::unix::fs::PermissionsExt, time::Duration};

use support::Folder;

/// Each command that learns, on the files of [`inputs`].
const LEARNERS: [&str; 6] = [
    "rules t.csv",
    "order runs.csv",
    "prolog p.pl --queries q",
    "theorist learn t.th --examples e",
    "horn compile t.cnf --queries c",
    "pollyanna learn lessons",
];
const TUNE: &str = "palo tune -p x=1..5@3 --runs 20 --cost stdout";

fn inputs() -> Folder {
    let folder = Folder::new();
    folder.write("t.csv", "a,b,label\nx,y,x\ny,x,x\nx,,y\n").write("order", "a\nb\n");
    folder.write("runs.csv", "Cycle,Name,Duration,Verdict\n1,a,1,0\n1,b,1,1\n");
    folder.write("p.pl", "p(1).\n").write("q", "p(X).\n").write("t.cnf", "p cnf 2 1\n1 2 0\n").write("c", "1 0\n");
    folder.write("t.th", "default d : p. default e : ~p.").write("e", "example p : no.\n");
    folder.palo("pollyanna teach random --examples 3 -o lessons").succeeded();
    folder
}

fn mode(folder: &Folder, name: &str) -> u32 {
    fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_log_is_added_to_however_it_is_named() {
    let folder = inputs();
    for redirected in [
        "/dev/stdout >> log",
        "/dev/stderr 2>> log",
        "/dev/fd/3 3>> log",
        "link 3>> log",
        "log >> log",
        #[cfg(target_os = "linux")]
        "/proc/self/fd/4 4>> log",
    ] {
        for (command, expected) in [("rules t.csv -o", "a\nb\n"), ("rules apply order t.csv -o", "label,rule\n")] {
            folder
                .write("log", "earlier\n")
                .shell(&format!("ln -sf /dev/fd/3 link; palo {command} {redirected}"))
                .succeeded();
            let log = folder.read("log");
            assert!(log.starts_with("earlier\n") && log.contains(expected), "{redirected}: {log}");
        }
    }
    folder.shell("{ echo 1 >&3; palo rules t.csv -o /dev/fd/3; echo 2 >&3; } 3> log").succeeded();
    assert_eq!(folder.read("log"), "1\na\nb\n2\n");
    folder.shell("palo rules t.csv -o /dev/fd/3 3< log").refused("not open for writing");
    folder.shell("palo rules t.csv --state s >> s").refused("prints to");
    folder.shell("palo rules t.csv -o /dev/null --report /dev/null").succeeded();
}

#[test]
fn an_input_is_never_replaced_however_it_is_reached() {
    let folder = inputs();
    let table = folder.read("t.csv");
    for script in [
        "palo rules - -o t.csv < t.csv",
        "palo rules /dev/stdin --report t.csv < t.csv",
        "palo rules - -o /dev/stdin < t.csv",
        "palo rules apply order - -o t.csv < t.csv",
        "palo rules apply order t.csv >> t.csv",
        "palo rules t.csv -o /dev/stdout >> t.csv",
        "ln t.csv same; palo rules t.csv -o same",
    ] {
        folder.shell(script).refused("choose another file");
        assert_eq!(folder.read("t.csv"), table, "{script}");
    }
}

#[test]
fn a_file_that_a_prolog_program_loads_is_never_replaced() {
    let folder = inputs();
    let middle = ":- use_module(library(clpfd)).\nodd(X) :- X #= 1.\n:- ensure_loaded(facts).\n";
    folder.write("src/facts.pl", "f(1).\n").write("src/middle.pl", middle);
    for loading in [
        ":- consult(facts).",
        ":- include('facts.pl').",
        ":- [missing, facts].",
        ":- use_module(facts, [f/1]).",
        ":- initialization(consult(user:facts)).",
        "main :- consult(src/facts).",
        ":- consult(middle).",
    ] {
        folder.write("src/m.pl", format!("{loading}\np(1).\n"));
        folder.palo("prolog src/m.pl --queries q -o src/facts.pl").refused("would replace src/facts.pl");
    }
    folder.write("src/m.pl", "p(facts).\n").palo("prolog src/m.pl --queries q -o src/facts.pl").succeeded();
}

#[test]
fn a_file_that_a_command_names_is_never_replaced() {
    let folder = Folder::new();
    folder.write("in/a.ini", "kept").write("by-name", "in/a\n").write("with-arguments", "-v in/a.ini\n");
    folder.write("folders", "in\n").write("best", "old");
    for rest in [
        "-- sh in/a.ini {x}",
        "-- echo --config=in/a.ini {x}",
        "-- sh -c 'cd in && wc -l <a.ini; echo {x}'",
        "-- sh -c 'cat \"$PWD\"/in/*.ini; echo {x}'",
        "--build 'cp in/a.ini {build}' -- echo {x}",
        "--check 'cmp - in/a.ini' -- echo {x}",
        "--env CONFIG=in/a.ini -- echo {x}",
        "-p config=b,a -- echo in/{config}.ini {x}",
        "--instances by-name -- echo {instance}.ini {x}",
        "--instances with-arguments -- echo {instance} {x}",
        "--instances folders -- echo {instance} {x}",
        "--instances in -- echo {instance} {x}",
    ] {
        folder.shell(&format!("{TUNE} -o in/a.ini {rest}")).refused("would replace");
    }
    for rest in ["true 'cat in/a.ini'", "--prepare 'cat in/a.ini' true true", "true 'ls in'", "-S in/a.ini true true"] {
        folder.shell(&format!("palo compare --export-json in/a.ini {rest}")).refused("would replace");
    }
    folder
        .write("d2.txt", "kept")
        .shell(&format!("{TUNE} -o d2.txt -p n=1..3 -- echo d{{n}}.txt {{x}}"))
        .refused("would replace");
    assert_eq!(folder.read("in/a.ini"), "kept");
    folder.shell("palo compare -r 1 -S sh --export-json in/a.ini true 'cd in && ls . ..'").succeeded();
    folder.shell(&format!("{TUNE} -o best -- echo --best in/a.ini . {{x}}")).succeeded();
}

#[test]
fn a_read_only_file_is_never_replaced() {
    let folder = inputs();
    folder.write("palo.1", "kept").shell("chmod a-w palo.1").succeeded();
    let writers = LEARNERS.iter().chain(&["rules apply order t.csv", "pollyanna teach random"]);
    for command in writers.map(|command| format!("{command} -o palo.1")).chain(["man .".to_owned()]) {
        folder.palo(&command).refused("palo.1: cannot write it: it is read-only");
    }
    assert_eq!(folder.read("palo.1"), "kept");
}

#[test]
fn a_state_is_private_even_if_the_old_one_was_not() {
    for command in LEARNERS {
        let folder = inputs();
        for before in ["umask 022", "chmod 666 s"] {
            folder.shell(&format!("{before}; palo {command} --state s -o out")).succeeded();
            assert_eq!((mode(&folder, "s"), mode(&folder, "out")), (0o600, 0o644), "{command}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_output_that_fails_loses_neither_the_verdict_nor_the_state_nor_the_others() {
    let learners = LEARNERS.map(|command| format!("palo {command} --state s -o /dev/full --export-markdown md"));
    let others = [
        format!("{TUNE} --state s -o /dev/full --export-markdown md -- echo {{x}}"),
        "palo compare -r 2 --export-json s --report /dev/full --export-markdown md true true".to_owned(),
    ];
    for script in learners.iter().chain(&others) {
        let folder = inputs();
        let run = folder.shell(script);
        assert!(run.code == 1 && run.stderr.contains("/dev/full: cannot write it"), "{run:?}");
        assert!(run.stdout.contains("the verdict to md") && !run.stdout.contains("/dev/full"), "{run:?}");
        assert!(!folder.read("s").is_empty() && !folder.read("md").is_empty(), "{script}");
    }
}

#[test]
fn the_temporary_file_of_a_killed_run_is_cleared_and_that_of_a_living_one_is_not() {
    let folder = inputs();
    folder.write(".palo-config", "the user's own");
    let temporary = || {
        let files = fs::read_dir(folder.path(".")).unwrap().map(|entry| entry.unwrap().path());
        let is_begun = |path: &std::path::PathBuf| path.metadata().is_ok_and(|about| about.len() > 0);
        files.filter(|path| path.extension().is_some_and(|it| it == "tmp")).find(is_begun)
    };
    let mut slow = folder.command("rules apply order - -o labels").spawn().unwrap();
    let rows = "a,b\n".to_owned() + &"x,y\n".repeat(50_000);
    slow.stdin.as_mut().unwrap().write_all(rows.as_bytes()).unwrap();
    let left = (0..3000).find_map(|_| {
        temporary().or_else(|| {
            std::thread::sleep(Duration::from_millis(10));
            None
        })
    });
    let left = left.expect("the labels are being written");

    folder.palo("rules t.csv -o out").succeeded();
    assert!(left.exists());
    slow.kill().and_then(|()| slow.wait()).unwrap();
    folder.palo("rules t.csv -o out").succeeded();
    assert!(!left.exists() && folder.path(".palo-config").exists());
}
