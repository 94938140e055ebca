//! `palo compare` on real processes.
#![cfg(unix)]

mod support;

use support::{Folder, Run};

fn compare(folder: &Folder, options: &str, more: &[&str]) -> Run {
    folder.command(&format!("compare {options}")).args(more).output().unwrap().into()
}

#[test]
fn it_names_a_winner_or_a_tie_as_soon_as_it_can() {
    for (second, outcome) in [("echo 50", "second-better"), ("echo 150", "first-better"), ("echo 101", "equivalent")] {
        let json = compare(&Folder::new(), "--json --cost stdout", &["echo 100", second]).json();
        let ratio = second[5..].parse::<f64>().unwrap() / 100.0;
        assert!(json["outcome"] == outcome && json["problems_used"] == 10, "{json}");
        assert!(["estimate", "low", "high"].iter().all(|part| json["ratio"][part] == ratio));
    }
}

#[test]
fn it_times_commands_and_says_when_their_outputs_differ() {
    let run = compare(&Folder::new(), "--shell", &["sleep 0.3; echo a", "echo b"]).succeeded();
    assert!(run.stdout.starts_with("second-better") && run.stdout.contains("A and B differ"), "{run:?}");
}

#[test]
fn one_hard_instance_can_veto_the_median() {
    let folder = Folder::new();
    folder.write("list", (1..=20).map(|number| format!("{number}\n")).collect::<String>());
    let second = "[ {instance} = 7 ] && echo 10000 || echo 5";
    let json =
        compare(&folder, "--json --cost stdout --instances list --runs 80 --shell sh", &["echo 10", second]).json();
    assert!(json["outcome"] == "undecided" && json["mean_disagrees"] == true, "{json}");
}

#[test]
fn the_gate_exits_with_3() {
    let code = |options, second| {
        compare(&Folder::new(), &format!("--cost stdout --fail-if-slower 5% {options}"), &["echo 100", second]).code
    };
    assert_eq!([code("", "echo 110"), code("", "echo 104"), code("--require-proof", "echo 104")], [3, 0, 0]);
    assert_eq!([code("--runs 3", "echo 110"), code("--runs 3 --require-proof", "echo 90")], [0, 3]);
    assert_eq!([code("--maximise", "echo 110"), code("--maximise", "echo 90")], [0, 3]);
}

#[test]
fn a_timeout_shows_only_that_a_run_takes_at_least_that_long() {
    // A cannot take under 0.1 s, so no timeout of B can show a ratio above 10.
    let options = "--json --timeout 1 --runs 10 --warmup 0 --fail-if-slower 1000%";
    let json = compare(&Folder::new(), options, &["sleep 0.1", "sleep 9"]).json();
    assert!(json["outcome"] == "first-better" && json["exceeds_tolerance"].is_null(), "{json}");
    assert!(json["ratio"]["low"].as_f64().unwrap() <= 10.0 && json["ratio"]["high"].is_null(), "{json}");
    assert_eq!(compare(&Folder::new(), "--cost cpu --timeout 0.3", &["sleep 9", "true"]).code, 1);
}

#[test]
fn hooks_run_around_pairs_in_random_order() {
    let folder = Folder::new();
    let hooks = ["-s", "printf s >> log", "-p", "printf a >> log", "-p", "printf b >> log", "-c", "printf c >> log"];
    let more = [&hooks[..], &["-n", "echo 2 '|`'", "echo 2 '|`'", "echo 1"]].concat();
    compare(&folder, "--cost stdout --warmup 3 --export-markdown table.md", &more).succeeded();
    let log = folder.read("log");
    let pairs: Vec<&[u8]> = log.strip_prefix('s').unwrap().strip_suffix('c').unwrap().as_bytes().chunks(2).collect();
    assert!(pairs.len() == 13 && pairs.contains(&&b"ab"[..]) && pairs.contains(&&b"ba"[..]), "{log}");
    assert!(folder.read("table.md").contains("| A | `` echo 2 '\\|`' `` |"));
}

#[test]
fn the_fewest_runs_are_always_made() {
    let json = compare(&Folder::new(), "--json --cost stdout --min-runs 201", &["echo 2", "echo 1"]).json();
    assert_eq!(json["problems_used"], 201);
    compare(&Folder::new(), "--min-runs 30 --runs 20", &["true", "true"]).refused("more than --runs");
}

#[test]
fn a_value_stays_one_word_wherever_a_script_has_it() {
    let folder = Folder::new();
    folder.write("in/it's  a *", "7");
    for script in [
        r#"echo "$(cat {instance})""#,
        r#"echo "$(cat "{instance}")""#,
        r#"echo "`cat {instance}`""#,
        r#"(echo "$(true)" "(" && cat "{instance}")"#,
        "true # it's a comment\ncat {instance}",
        "echo $(( ({seed} - {seed}) + $(cat {instance}) ))",
    ] {
        let json = compare(&folder, "--json --cost stdout --instances in -r 1 -w 0 -S sh", &["echo 7", script]).json();
        assert_eq!(json["mean_ratio"], 1.0, "{script}");
    }
}

#[test]
fn failures_are_not_results() {
    let folder = Folder::new();
    let run = compare(&folder, "", &["true", "sh -c 'echo broken; exit 1'"]);
    assert!(run.code == 1 && run.stderr.contains("broken") && run.stderr.contains("second command"), "{run:?}");
    assert_eq!(compare(&folder, "--timeout 0.05", &["sleep 9", "sleep 9"]).code, 1);
    compare(&folder, "", &["true | true", "true"]).refused("needs a shell");
    compare(&folder, "--fail-if-slower 5", &["true", "true"]).refused("5%");
    compare(&folder, "", &["true"]).refused("two commands");
}

#[test]
fn a_name_replaces_its_command_everywhere() {
    let folder = Folder::new();
    let options = "--cost stdout -n old -n new --json --export-json j --report r --export-markdown m";
    let run = compare(&folder, options, &["echo SECRET 12", "echo SECRET 11"]).succeeded();
    for text in [folder.read("j"), folder.read("r"), folder.read("m"), run.stdout] {
        assert!(!text.contains("SECRET") && text.contains("new"), "{text}");
    }
    for broken in ["false SECRET", "echo SECRET | cat", "echo 'SECRET"] {
        let run = compare(&folder, "-n old -n new", &["true", broken]);
        assert!(run.code > 0 && !run.stderr.contains("SECRET") && run.stderr.contains("new"), "{run:?}");
    }
}

#[test]
fn files_hold_no_arguments_and_outlive_a_cleanup_that_fails() {
    let options = "--cost stdout -S sh -c false --export-json j --report r --export-markdown m";
    for (commands, name) in [
        (&["KEY='a SECRET' /bin/echo 12", "echo SECRET 11"][..], "echo #0"),
        (&["-L", "n", "13,12,11", "echo SECRET {n}"], "echo n=12"),
    ] {
        let folder = Folder::new();
        let run = compare(&folder, options, commands);
        assert!(run.code == 1 && run.stdout.contains("SECRET") && run.stderr.contains("the cleanup failed"), "{run:?}");
        for text in ["j", "r", "m"].map(|file| folder.read(file)) {
            assert!(!text.contains("SECRET") && text.contains(name), "{text}");
        }
    }
}

#[test]
fn ctrl_c_prints_what_is_known_and_changes_no_file() {
    // Signals that the tests ignore, as under nohup, would be ignored by palo too.
    ctrlc::set_handler(|| std::process::exit(130)).unwrap();
    let folder = Folder::new();
    folder.write("j", "old");
    let second = "echo >> runs; [ $(wc -l < runs) = 13 ] && kill -INT $PPID && sleep 60; echo 5{seed}";
    let options = "--json --cost stdout -S sh -m 50 --export-json j --fail-if-slower 5%";
    let run = compare(&folder, options, &["echo {seed}", second]);
    let json: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    assert!(run.code == 130 && json["problems_used"] == 11 && json["outcome"] == "first-better", "{run:?}");
    assert_eq!(folder.read("j"), "old");
}

#[test]
fn a_tenfold_gain_takes_six_pairs_and_has_a_certificate() {
    let json = compare(&Folder::new(), "--json --cost stdout -n a -n b", &["echo {seed}0", "echo {seed}"]).json();
    assert!(json["outcome"] == "second-better" && json["problems_used"] == 6, "{json}");
    let (certificate, step) = (&json["certificate"], &json["certificate"]["steps"][0]);
    assert!(certificate["start"] == "a" && step["to"] == "b" && certificate["gain"]["low"].as_f64() > Some(0.0));
    assert!(step["evidence"]["risk"].as_f64() < Some(0.05), "{json}");
}

fn numbered(count: usize) -> Folder {
    let folder = Folder::new();
    folder.write("list", (1..=count).map(|number| format!("{number}\n")).collect::<String>());
    folder
}

#[test]
fn the_gate_fails_on_any_one_instance_and_names_it() {
    let options = "--json --cost stdout --instances list -S sh --fail-if-slower 5%";
    // The total is lower, and so is the typical run.
    for (first, noise) in [("echo 1000", ""), ("echo $((990 + {seed} % 21))", "+ {seed} / 21 % 21")] {
        let second = format!("case {{instance}} in 7|23) echo $((1300 {noise}));; *) echo $((900 {noise}));; esac");
        let run = compare(&numbered(30), options, &[first, &second]);
        let json: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
        let mut named: Vec<_> =
            json["slower_instances"].as_array().unwrap().iter().map(|it| it["instance"].to_string()).collect();
        named.sort();
        assert!(run.code == 3 && named == ["\"23\"", "\"7\""] && run.stderr.contains("23"), "{run:?}");

        let same = format!("echo {{instance}} $((1000 {noise}))");
        compare(&numbered(30), &format!("{options} --require-proof"), &[first, &same]).succeeded();
    }
}

#[test]
fn the_gate_fails_on_a_total_that_a_few_runs_raise() {
    let second = "echo $(({seed} % 4 ? 100 : 500))";
    let run = compare(&Folder::new(), "--cost stdout -S sh --fail-if-slower 5%", &["echo 100", second]);
    assert!(run.code == 3 && run.stdout.starts_with("first-better"), "{run:?}");

    // These slow runs are rarer than the tolerance.
    let second = "echo $(({seed} % 12 ? 100 : 2000))";
    assert_eq!(
        compare(&Folder::new(), "--cost stdout -S sh -r 400 --fail-if-slower 10%", &["echo 100", second]).code,
        3
    );
}

#[test]
fn a_range_proves_the_plain_mean() {
    // B wins three pairs in four, and has the lower mean.
    let commands = ["echo -2", "echo $(({seed} % 4 ? -1 : -10))"];
    let json = compare(&Folder::new(), "--json --cost stdout -S sh --maximise --range -10..0 -r 900", &commands).json();
    let [low, high] = ["low", "high"].map(|end| json["ratio"][end].as_f64().unwrap());
    assert!(json["outcome"] == "first-better" && low < 6.75 / 8.0 && 6.75 / 8.0 < high, "{json}");
    compare(&Folder::new(), "--cost stdout --range 0..1", &["echo 1", "echo 2"]).refused("2 is outside the range 0..1");
}

#[test]
fn costs_that_repeat_exactly_are_one_measurement() {
    let commands = ["echo 0.485", "echo 0.53"];
    let json = compare(&Folder::new(), "--json --cost stdout --maximise", &commands).json();
    let evidence = &json["certificate"]["steps"][0]["evidence"];
    assert!(evidence["problems"] == 1 && evidence["log_wealth"].is_null() && json["certificate"]["is_exact"] == true);
    let run = compare(&Folder::new(), "--cost stdout --maximise", &commands);
    assert!(run.stdout.starts_with("second-better: B is better than A on this one fixed input"), "{run:?}");
}

#[test]
fn marks_that_tie_neither_hide_a_winner_nor_prove_a_likeness() {
    let options = "--json --cost stdout --maximise -S sh";
    let commands = ["echo $(({instance} % 5 > 0))", "echo $(({instance} % 50 != 1))"];
    let json = compare(&numbered(300), &format!("{options} --instances list"), &commands).json();
    assert_eq!(json["outcome"], "second-better", "{json}");

    // No {seed} shows that this one varies.
    let rarely_wrong = "echo >> runs; echo $(($(wc -l < runs) % 15 > 0))";
    let json = compare(&Folder::new(), options, &[rarely_wrong, "echo 1"]).json();
    assert_eq!(json["outcome"], "second-better", "{json}");
    assert_eq!(compare(&Folder::new(), options, &["echo {seed} 1", "echo 1"]).json()["outcome"], "equivalent");
}

#[test]
fn where_most_pairs_tie_it_claims_nothing_of_the_typical_run() {
    let run = compare(
        &Folder::new(),
        "--cost stdout --shell sh --epsilon 0.1%",
        &["echo 100", "echo $((100 - 9 * ({seed} % 5 < 2)))"],
    );
    assert!(run.stdout.starts_with("second-better: B is better than A in more pairs than it is worse"), "{run:?}");
}

#[test]
fn of_many_commands_the_best_is_proven_against_the_first() {
    let folder = Folder::new();
    let options = "--json --cost stdout --shell sh --total-runs 300 -L cost 50,70,20,90 -n c{cost} --report r";
    let json = compare(&folder, options, &["echo >> runs; echo SECRET $(({cost} + {seed} % 9))"]).json();
    assert!(json["outcome"] == "improved" && json["result"] == 2 && json["best_guess"] == 2, "{json}");
    let ranking = json["ranking"].as_array().unwrap();
    assert!(ranking.iter().map(|it| &it["name"]).eq(&["c20", "c50", "c70", "c90"]), "{json}");
    assert!(ranking[1..].iter().all(|it| it["is_worse"] == true), "{json}");
    assert!(json["evaluations"] == folder.read("runs").len() && folder.read("runs").len() < 100, "{json}");
    assert!(!folder.read("r").contains("SECRET") && !json.to_string().contains("SECRET"));

    let json = compare(&folder, "--json --cost stdout --shell", &["echo 11", "echo 12", "echo 13"]).json();
    assert!(json["outcome"] == "first-better" && json["result"] == 0 && json["evaluations"] == 18, "{json}");
}

#[test]
fn a_failure_among_many_loses_nothing_that_was_known() {
    let folder = Folder::new();
    let flaky = "echo >> runs; [ $(wc -l < runs) -lt 4 ] && echo {seed}";
    let run = compare(&folder, "--cost stdout -S sh -n a -n b -n c", &["echo {seed}", flaky, "echo {seed}"]);
    assert!(run.code == 1 && run.stdout.starts_with("undecided") && run.stderr.contains("\"b\" failed"), "{run:?}");
    let run = compare(&folder, "", &["true", "./missing", "true"]);
    assert!(run.code == 1 && run.stderr.contains("./missing"), "{run:?}");
    compare(&folder, "--total-runs 2 -w 0", &["true"; 3]).refused("at least 3 runs");
    compare(&folder, "--fail-if-slower 5%", &["true"; 3]).refused("two commands");
    compare(&folder, "-L x 1,2,3", &["true"]).refused("{x}");
    compare(&folder, "--group query", &["true"; 3]).refused("--group");
}

#[test]
fn a_table_is_judged_by_its_groups_and_in_its_own_direction() {
    let folder = Folder::new();
    let row = |row: usize| format!("old,{row},{0},5\nnew,{row},{0},4\n", row / 20);
    folder.write("t.csv", format!("solver,instance,family,seconds\n{}", (0..60).map(row).collect::<String>()));
    let outcome = |options: &str| folder.json(&format!("compare --scores t.csv {options}"))["outcome"].clone();
    assert_eq!(
        ["", "--group family", "--maximise", "--baseline new"].map(outcome),
        ["improved", "undecided", "first-better", "first-better"]
    );
    folder.palo("compare --scores t.csv --baseline newer").refused("no candidate \"newer\"");
    folder.palo("compare --scores t.csv --export-json t.csv").refused("would replace");
}

#[test]
fn a_slower_column_is_not_called_an_improvement() {
    let folder = Folder::new();
    let row = |row: usize| format!("b{row},10.{row},13.{row},0.8\n");
    folder.write("t.csv", format!("benchmark,before,after,speedup\n{}", (0..40).map(row).collect::<String>()));
    folder.palo("compare --scores t.csv").refused("--columns before,after");
    folder.palo("compare --scores t.csv --columns before,after").refused("--minimise");
    assert_eq!(folder.json("compare --scores t.csv --columns before,after --minimise")["outcome"], "first-better");
}

#[test]
fn a_command_that_writes_a_file_does_not_win_by_printing_no_bytes() {
    let folder = Folder::new();
    compare(&folder, "--cost bytes", &["echo long", "touch out"]).refused("the second command prints nothing");
    folder.write("words", "absent\nword\n").write("text", "a word\n");
    let options = "--cost bytes --instances words --ok-exit 0,1";
    let run = compare(&folder, options, &["grep {instance} text", "grep -o {instance} text"]).succeeded();
    assert!(run.stdout.starts_with("second-better"), "{run:?}");
}

#[test]
fn the_usual_slips_in_a_command_get_their_remedy() {
    let folder = Folder::new();
    folder.write("mine.sh", "true");
    for (command, remedy) in [
        ("LC_ALL=C sort", "put env in front"),
        ("mine.sh", "put ./ in front"),
        ("grep absent mine.sh", "--ok-exit 0,1"),
    ] {
        let run = compare(&folder, "", &["true", command]);
        assert!(run.code == 1 && run.stderr.contains(remedy), "{run:?}");
    }
}
