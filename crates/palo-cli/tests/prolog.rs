//! `palo prolog`, through the built binary.

mod support;

use serde_json::json;
use support::{Folder, root};

const LEARN: &str = "prolog staff.pl facts.pl --queries queries.txt";

fn example() -> Folder {
    let folder = Folder::new();
    for name in ["staff.pl", "facts.pl", "queries.txt"] {
        folder.write(name, std::fs::read(root().join("examples/prolog").join(name)).unwrap());
    }
    folder
}

#[test]
fn the_example_is_reordered_and_keeps_every_line_of_comment() {
    let folder = example();
    let json = folder.json(&format!("{LEARN} --output new.pl --dot graph.dot"));
    assert_eq!((&json["outcome"], &json["problems_used"]), (&json!("improved"), &json!(200)));
    assert!(json["evaluations"].as_u64() > Some(0) && json["certificate"]["gain"]["low"].as_f64() > Some(0.5));
    assert_eq!((&json["result"][0]["predicate"], &json["best_guess"][0]["line"]), (&json!("reviewer/2"), &json!(4)));
    assert_eq!(
        (&json["left_alone"][0]["predicate"], &json["left_alone"][0]["reason"]),
        (&json!("contact/2"), &json!("cut"))
    );

    let new = folder.read("new.pl");
    assert!(new.ends_with(&folder.read("facts.pl")) && new.contains("on_leave(Reviewer)"));
    assert_eq!(new.matches('%').count(), (folder.read("staff.pl") + &folder.read("facts.pl")).matches('%').count());
    let again = folder.json("prolog new.pl --queries queries.txt");
    assert_eq!(again["fitted_inferences"]["start"], json["fitted_inferences"]["result"]);
    assert!(folder.read("graph.dot").starts_with("digraph") && folder.read("graph.dot").contains("reviewer/2"));
}

#[test]
fn a_file_that_the_program_loads_is_joined_and_not_loaded_again() {
    let folder = example();
    folder.write("staff.pl", format!("\u{feff}:- consult(facts).  % Zoë's.\n{}", folder.read("staff.pl")));
    folder.json("prolog ./facts.pl staff.pl --queries queries.txt --output new.pl");
    let start = format!("\u{feff}% :- consult(facts).  % Zoë's.\n{}", folder.read("facts.pl"));
    assert!(folder.read("new.pl").starts_with(&start));
}

#[test]
fn threads_and_the_way_that_files_are_saved_change_nothing() {
    let folder = example();
    let expected = folder.json(&format!("{LEARN} --jobs 1"));
    assert_eq!(folder.json(&format!("{LEARN} --jobs 3")), expected);
    let queries = folder.read("queries.txt");
    let utf16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    folder.write("staff.pl", utf16(format!("\u{feff}{}", folder.read("staff.pl").replace('\n', "\r\n"))));
    for saved in [
        queries.replace('\n', "\r"),
        queries.replace(".\n", "\r\n\r\n"),
        format!("\u{feff}/* A log,\n   by day. */\n?- {}true", queries.replace('\n', " % Asked.\n?- "))
            .replace("?- true", ""),
    ] {
        assert_eq!(folder.write("queries.txt", saved).json(LEARN), expected);
    }
}

#[test]
fn a_few_queries_prove_nothing_but_the_guess_can_be_written() {
    let folder = example();
    folder.write("queries.txt", "mentor(ada_a, Who).\n");
    let run = folder.palo(&format!("{LEARN} --output same.pl")).succeeded();
    assert!(run.stdout.starts_with("undecided") && run.stdout.contains("(unproven) 1 change"), "{run:?}");
    assert_eq!(folder.read("same.pl"), folder.read("staff.pl") + &folder.read("facts.pl"));
    folder.palo(&format!("{LEARN} --output guess.pl --unproven")).succeeded();
    assert_ne!(folder.read("guess.pl"), folder.read("same.pl"));
}

#[test]
fn a_stream_stops_once_all_is_proven() {
    let folder = example();
    let json = folder
        .pipe("prolog staff.pl facts.pl --queries - --stream --json", &folder.read("queries.txt").repeat(100))
        .json();
    assert!(json["outcome"] == "local-optimum" && json["problems_used"].as_u64() < Some(5000), "{json}");
}

#[test]
fn a_state_knows_its_queries_its_program_and_its_options() {
    let (folder, learn) = (example(), format!("{LEARN} --state state"));
    folder.palo(&learn).succeeded();
    let again = folder.palo(&format!("{learn} --json"));
    assert!(again.stderr.contains("left out 200 queries already used"), "{again:?}");
    assert_eq!(again.json()["problems_used"], 200);
    for (option, cause) in [
        ("--limit 9", "--limit 1000000"),
        ("--answers all", "--answers auto"),
        ("--delta 0.1", "--delta 0.05"),
        ("--keep mentor/2", "--keep"),
    ] {
        folder.palo(&format!("{learn} {option}")).refused(cause);
    }
    folder.write("queries.txt", "mentor(ada_a, Who).\n").palo(&learn).refused("--all-new");
    assert_eq!(folder.json(&format!("{learn} --all-new"))["problems_used"], 201);
    folder.write("facts.pl", folder.read("facts.pl") + "rare(go).\n").palo(&learn).refused("another program");
}

#[test]
fn keep_holds_a_predicate() {
    let folder = example();
    let result = &folder.json(&format!("{LEARN} --keep reviewer/2"))["result"];
    assert_eq!((result.as_array().unwrap().len(), &result[0]["predicate"]), (1, &json!("mentor/2")));
    folder.palo(&format!("{LEARN} --keep reviewer")).refused("name one as in parent/2");
}

#[test]
fn queries_that_do_not_run_to_their_end_are_counted() {
    let folder = Folder::new();
    folder
        .write("p.pl", "loop :- loop.\nodd(X) :- X > 1.\nok.\n")
        .write("q", "ok.\nloop.\nodd(_).\nmissing(1).\nloop.\n");
    let run = folder.palo("prolog p.pl --queries q --limit 5000").succeeded();
    for note in [
        "q:2: 2 queries did not end as written: cut off at 5,000",
        "q:3: 1 query raised",
        "q:4: 1 query reached a predicate that neither",
    ] {
        assert!(run.stderr.contains(note), "{run:?}");
    }
    assert!(run.stdout.contains("nothing in the program can safely change places"));
}

#[test]
fn bad_input_is_refused_with_its_place_and_nothing_is_lost() {
    let folder = example();
    folder.write("new.pl", "old");
    let refused = |arguments: &str, cause| folder.palo(&format!("prolog {arguments} --output new.pl")).refused(cause);
    folder.write("bad.pl", "a(1).\nb(X) :- a(X)\nc(2).\n").write("bad.txt", "mentor(a, X).\n\nmentor(a X).\n");
    folder.write("deep.pl", format!("a({}).", "[".repeat(100_000))).write("long.txt", "a".repeat(2 << 20));
    folder.write("empty.txt", "% Nothing.\n").write("number.txt", "  42.\n").write("open.txt", "a.\n/* b.\nc.\n");
    refused("bad.pl --queries queries.txt", "bad.pl:3:1: expected an operator or a full stop");
    refused("deep.pl --queries queries.txt", "deep.pl:1:1002: terms nest deeper than the limit of 1000");
    refused("none.pl --queries queries.txt", "none.pl");
    refused("facts.pl --queries queries.txt", "is a file missing?");
    refused("staff.pl --queries bad.txt", "bad.txt:3:10: expected");
    refused("staff.pl --queries long.txt", "long.txt:1: the line is longer");
    refused("staff.pl --queries empty.txt", "it has no queries");
    refused("staff.pl --queries number.txt", "number.txt:1:3: expected a goal");
    refused("staff.pl --queries open.txt", "open.txt:2:1: this comment is never closed");
    refused("staff.pl --queries queries.txt --id name", "which queries do not have");
    refused("staff.pl --queries queries.txt --limit 0", "--limit");
    folder.palo(&format!("{LEARN} --output staff.pl")).refused("would replace staff.pl");
    assert_eq!(folder.read("new.pl"), "old");
}

#[test]
fn a_state_of_version_1_still_opens() {
    let (folder, stored) = (Folder::new(), root().join("crates/palo-cli/tests/stored/prolog-state-1.json"));
    folder
        .write("p.pl", "p(X) :- a(X), b(X).\na(1). a(2). a(3). b(3).\n")
        .write("state", std::fs::read(stored).unwrap());
    let json = folder.write("q", "p(X).\n".repeat(100)).json("prolog p.pl --queries q --state state");
    assert_eq!((&json["queries"]["known"], &json["result"][0]["order"]), (&json!(4), &json!([2, 1])));
}

#[test]
fn a_file_that_is_loaded_but_not_found_is_pointed_out() {
    let folder = Folder::new();
    folder
        .write("p.pl", ":- ensure_loaded(library(lists)).\n:- ensure_loaded(data).\np(X) :- a(X).\n")
        .write("q", "p(X).\n");
    let run = folder.palo("prolog p.pl --queries q --report r.html").succeeded();
    assert!(run.stderr.starts_with("note: p.pl:2: this loads \"data\", which was not found"), "{run:?}");
    assert!(
        folder.read("r.html").contains("No query could be run.") && !folder.read("r.html").contains("inference graph")
    );
    assert_eq!(folder.write("data.pl", "a(1).").palo("prolog p.pl --queries q").succeeded().stderr, "");
}

#[test]
fn a_program_of_modules_is_written_back_as_its_files() {
    let folder = Folder::new();
    let (main, facts) = (":- use_module(lib/pairs).\n", "item(a). item(b). item(c). item(d). cheap(d).\n");
    let pairs = |goals| format!(":- module(pairs, [pair/1]).\n:- include('../facts').\npair(A) :- {goals}.\n");
    std::fs::create_dir(folder.path("lib")).unwrap();
    folder.write("main.pl", main).write("facts.pl", facts).write("lib/pairs.pl", pairs("item(A), cheap(A)"));
    folder.write("q", "pair(A).\n".repeat(100)).palo("prolog main.pl --queries q -o new/").succeeded();
    assert_eq!(["new/main.pl", "new/facts.pl"].map(|name| folder.read(name)), [main, facts]);
    assert_eq!(folder.read("new/lib/pairs.pl"), pairs("cheap(A), item(A)"));

    folder.palo("prolog main.pl --queries q -o .").refused("would replace");
    folder.palo("prolog main.pl --queries q -o facts.pl").refused("would replace");
    folder.palo("prolog main.pl lib/pairs.pl --queries q -o one.pl").refused("lib/pairs.pl:1:1: a file with a module");
    let run = folder.palo("prolog main.pl --queries q -o one.pl");
    assert!(run.stdout.starts_with("improved") && run.stderr.contains("as in --output new/"), "{run:?}");
    assert!(!folder.path("one.pl").exists() && folder.read("lib/pairs.pl") == pairs("item(A), cheap(A)"));
}

#[test]
fn a_loaded_file_that_was_not_named_is_joined_only_if_it_changes() {
    let folder = example();
    folder.write("main.pl", ":- [staff, facts].\n").palo("prolog main.pl --queries queries.txt -o all.pl").succeeded();
    assert!(
        folder.read("all.pl").starts_with("% :- [staff, facts].\n% Who")
            && folder.read("all.pl").contains(&folder.read("facts.pl"))
    );
    folder.write("staff.pl", format!(":- [facts].\n{}", folder.read("staff.pl")));
    assert_eq!(folder.json("prolog staff.pl --queries queries.txt -o new.pl")["outcome"], "improved");
    assert!(folder.read("new.pl").starts_with(":- [facts].\n% Who"));
}
