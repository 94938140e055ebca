//! `palo horn`, through the built binary.

mod support;

use std::io::{BufRead, BufReader, Write};

use serde_json::json;
use support::{Folder, root};

/// A folder with the bundled car and its queries.
fn car() -> Folder {
    let folder = Folder::new();
    for name in ["car.cnf", "queries.txt"] {
        folder.write(name, std::fs::read(root().join("examples/horn").join(name)).unwrap());
    }
    folder
}

#[test]
fn a_pipe_is_answered_line_by_line() {
    let folder = car();
    let mut child = folder.command("horn ask car.cnf").spawn().unwrap();
    let (mut stdin, mut lines) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (query, answer) in [("1 0", "yes"), ("!touring Navigation", "yes"), ("-12 8 0\r", "no"), ("0", "no")] {
        stdin.write_all(format!("{query}\n").as_bytes()).unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), answer);
    }
    drop(stdin);
    assert!(child.wait().unwrap().success() && lines.next().is_none());
}

#[test]
fn the_answers_before_a_faulty_query_are_printed() {
    let run = car().pipe("horn ask car.cnf", "Car\n\nSunrof\nCar\n");
    assert_eq!(run.stdout, "yes\n");
    run.refused("standard input:3: no variable is named \"Sunrof\"");
}

#[test]
fn a_faulty_theory_is_refused_by_every_command() {
    let folder = Folder::new();
    folder.write("q", "1 0\n").write("cut.cnf", "p cnf 2 2\n1 0\n2").write("huge.cnf", "p cnf 4000000000 1\n1 0\n");
    folder.write("none.cnf", "p cnf 2 4\n1 2 0\n1 -2 0\n-1 2 0\n-1 -2 0\n");
    for command in ["ask {} --queries q", "forces {}", "compile {} --queries q --output out"] {
        for (file, message) in [
            ("cut.cnf", "cut.cnf:3: the last clause does not end in 0"),
            ("huge.cnf", "huge.cnf:1: the header declares 4000000000 variables"),
            ("none.cnf", "none.cnf: the theory is unsatisfiable"),
            ("missing.cnf", "missing.cnf: "),
        ] {
            folder.palo(&format!("horn {}", command.replace("{}", file))).refused(message);
        }
    }
    assert!(!folder.path("out").exists());
    folder.palo("horn ask -").refused("cannot both come from standard input");
}

#[test]
fn forces_lists_core_and_dead_features_and_what_choices_bring() {
    let folder = car();
    let forces = |choices: &str| folder.palo(&format!("horn forces car.cnf {choices}")).succeeded().stdout;
    assert_eq!(forces(""), "Car\n!Cassette\n");
    assert_eq!(forces("Towbar !Saloon"), "Car\n!Electric\nEstate\n!Cabrio\n!FastCharge\n!Cassette\n");
    assert_eq!(forces("12 -7 0"), forces("Towbar !Saloon"));
    assert_eq!(forces("Sunroof Touring Petrol Manual"), "conflict: Touring Manual\n");
    folder.palo("horn forces car.cnf Roof").refused("there is \"Sunroof\", \"RoofRails\"");
}

#[test]
fn choices_with_their_zero_are_numbers_even_where_names_are() {
    let folder = Folder::new();
    folder.write("sizes.cnf", "c 1 2\nc 3 Wide\np cnf 3 2\n-2 3 0\n-1 -2 0\n");
    assert_eq!(folder.palo("horn forces sizes.cnf 2 0").succeeded().stdout, "!2\nWide\n");
    assert_eq!(folder.palo("horn forces sizes.cnf 2").succeeded().stdout, "-02\n");
}

#[test]
fn why_gives_the_choices_and_the_numbered_clauses() {
    let folder = car();
    assert_eq!(
        folder.palo("horn forces car.cnf Sunroof FastCharge --why --only Towbar").succeeded().stdout,
        "!Towbar  from FastCharge  by clauses 17, 25\n\nclause 17: !Towbar or !Electric\nclause 25: !FastCharge or Electric\n"
    );
    let why = json!([{ "literal": null, "choices": ["Cabrio", "Sunroof"], "clauses": [14] }]);
    assert_eq!(
        folder.json("horn forces car.cnf Cabrio Petrol Sunroof --why"),
        json!({ "conflict": ["Cabrio", "Sunroof"], "forced": [], "why": why })
    );
    assert_eq!(folder.json("horn forces car.cnf --only Towbar --why")["why"], json!([]));
}

#[test]
fn a_compiled_file_answers_as_its_written_bounds_do() {
    let folder = car();
    let summary = folder.json("horn compile car.cnf --queries queries.txt -o car.palo --strengthening s --weakening w");
    assert!(summary["outcome"] != "undecided" && summary["problems_used"] == 1000, "{summary}");
    assert!(summary["certificate"]["coverage"]["estimate"].as_f64() > summary["start_coverage"]["estimate"].as_f64());

    let ask = |arguments: &str| -> Vec<String> {
        let run = folder.palo(&format!("horn ask {arguments} --queries queries.txt")).succeeded();
        run.stdout.lines().map(str::to_owned).collect()
    };
    let (truth, lower, upper) = (ask("car.cnf"), ask("s"), ask("w"));
    assert!(truth.len() == 1000 && ask("car.palo") == truth && ask("car.palo --bounds-only") == truth);
    let (unknown, guess) = (ask("car.palo --fallback unknown"), ask("car.palo --fallback guess"));
    for (line, truth) in truth.iter().enumerate() {
        if upper[line] == "yes" || lower[line] == "no" {
            assert_eq!((&unknown[line], &guess[line]), (truth, truth));
        } else {
            assert!(unknown[line] == "unknown" && ["yes?", "no?"].contains(&guess[line].as_str()));
        }
    }
    assert!(unknown.iter().any(|answer| answer == "unknown"));
    folder.palo("horn ask car.cnf --bounds-only").refused("needs a file that `palo horn compile` wrote");
}

#[test]
fn a_damaged_compiled_file_is_refused() {
    let folder = car();
    folder.palo("horn compile car.cnf --queries queries.txt --output car.palo").succeeded();
    let stored = folder.read("car.palo");
    for (damaged, message) in [
        (stored.replace("-2 -3 0", "-2 -4 0"), "checksum does not match"),
        (stored.replace("\"version\":1", "\"version\":2"), "it is version 2"),
        (stored[..stored.len() / 2].to_owned(), "it is damaged"),
    ] {
        folder.write("car.palo", damaged).pipe("horn ask car.palo", "1 0\n").refused(message);
    }
}

#[test]
fn compile_has_the_common_options() {
    let (folder, compile) = (car(), "horn compile car.cnf --queries queries.txt");
    assert_eq!(folder.json(&format!("{compile} --jobs 1")), folder.json(&format!("{compile} --jobs 3")));
    let streamed = folder.json(&format!("{compile} --stream --epsilon 0.3"));
    assert!(streamed["outcome"] == "local-optimum" && streamed["problems_used"].as_u64() < Some(1000));
    for _ in 0..2 {
        assert_eq!(folder.json(&format!("{compile} --state state"))["problems_used"], 1000);
    }
    folder.write("few", "!Touring Navigation\n");
    let few = folder.json("horn compile car.cnf --queries few --state state --all-new");
    assert_eq!(few["problems_used"], 1001);
    assert_eq!(folder.json("horn compile car.cnf --queries few")["outcome"], "undecided");
    folder.palo(&format!("{compile} --output car.cnf")).refused("would replace car.cnf");
    folder.palo(&format!("{compile} --id x")).refused("which queries do not have");
    folder.write("empty", "\n").palo("horn compile car.cnf --queries empty").refused("empty: it has no queries");
}

#[test]
fn ask_prints_json_a_line_for_a_line() {
    let run = Folder::new().write("t.cnf", "p cnf 2 1\n1 0\n").pipe("horn ask t.cnf --json", "1 0\n2 0\n");
    assert_eq!(run.succeeded().stdout, "{\"answer\":\"yes\"}\n{\"answer\":\"no\"}\n");
}

fn car_model() -> Folder {
    let folder = Folder::new();
    folder.write("car.uvl", std::fs::read(support::root().join("examples/horn/car.uvl")).unwrap());
    folder
}

#[test]
fn a_model_s_defects_cite_its_lines_also_once_it_is_compiled() {
    let folder = car_model();
    folder
        .write("q", "!Towbar Petrol\nManual Radio\n")
        .palo("horn compile car.uvl --queries q -o car.palo")
        .succeeded();
    for file in ["car.uvl", "car.palo"] {
        let json = folder.palo(&format!("horn check {file} --why --json")).json();
        assert!(json["void"] == false && json["dead"][0]["feature"] == "Cassette", "{json}");
        assert!(json["false_optional"][0]["feature"] == "Radio" && json["redundant"][0]["line"] == 28, "{json}");
        let cited = json["dead"][0]["why"]["lines"].as_array().unwrap();
        assert!(cited.iter().any(|it| it["line"] == 27 && it["text"] == "Cassette => Electric & Manual"), "{json}");
    }
    assert_eq!(folder.palo("horn check car.uvl --fail-on-defects").code, 3);
}

#[test]
fn a_void_model_has_its_reason_and_helpers_are_no_features() {
    let folder = Folder::new();
    folder
        .write("void.cnf", "p cnf 2 3\n1 0\n-1 2 0\n-1 -2 0\n")
        .write("h.cnf", "c 1 A\nc 2$ _t\np cnf 2 2\n1 0\n-2 0\n");
    assert!(
        folder
            .palo("horn check void.cnf")
            .succeeded()
            .stdout
            .starts_with("void: no configuration is possible  by clauses 1, 2, 3")
    );
    let run = folder.palo("horn forces void.cnf --why");
    assert!(run.code == 2 && run.stdout.starts_with("conflict:  by clauses 1, 2, 3"), "{run:?}");
    assert_eq!(
        ["", " --only _t"].map(|only| folder.palo(&format!("horn forces h.cnf{only}")).stdout),
        ["A\n", "!_t\n"]
    );
}

#[test]
fn a_session_gives_a_line_for_each_and_goes_on_after_a_mistake() {
    let input = "choose Towbr\nchoose Towbar\nfly\nchoose Electric\n\nwhy Camera\nundo Camera\nchoices\nundo\nundo\n";
    let replies = car_model().pipe("horn session car.uvl", input).succeeded().stdout;
    let expected = [
        "error:",
        "forced: Petrol !Electric",
        "error:",
        "conflict: Towbar Electric",
        "open: Camera",
        "error:",
        "choices: Towbar",
        "freed: Petrol !Electric Towbar",
        "error:",
    ];
    assert!(
        replies.lines().count() == 9 && replies.lines().zip(expected).all(|(it, start)| it.starts_with(start)),
        "{replies}"
    );
}

#[test]
fn no_output_replaces_an_imported_model() {
    let folder = car_model();
    folder.write("fleet.uvl", "imports\n car\nfeatures\n Fleet\n  optional\n   car.Car\n").write("q", "Fleet\n");
    folder.palo("horn compile fleet.uvl --queries q -o car.uvl").refused("car.uvl");
    assert!(folder.read("car.uvl").contains("Cassette"));
}

#[test]
fn habits_from_other_notations_get_their_remedy() {
    let folder = car();
    for query in ["Touring => Navigation", "Touring -> Navigation", "!Touring | Navigation"] {
        folder.pipe("horn ask car.cnf", query).refused("write !A B");
    }
    folder.pipe("horn check -", "# a phone\nfeatures\n\tPhone\n").refused("comments after //");
    folder.pipe("horn check -", "features\n\tPhone\n\t\toptional\n\t\t\tWi-Fi\n").refused("double quotes");
}
