//! `palo theorist`, through the built binary.

mod support;

use std::io::{BufRead, BufReader, Write};

use serde_json::json;
use support::Folder;

const H1: &str = "% Elephants.\ndefault h1(X) : elephant(X) => color(X, gray).\n";
const H2: &str = "% Albinos.\ndefault h2(X) : albino(X) => color(X, white).\n";

/// Zelda, Clyde, and so many more albino elephants.
fn facts(herd: usize) -> String {
    let herd: String = (0..herd).map(|z| format!("fact albino(z{z}) & elephant(z{z}).\n")).collect();
    format!("fact ~color(X, gray) or ~color(X, white).\nfact albino(zelda), elephant(zelda), elephant(clyde).\n{herd}")
}

fn zoo() -> Folder {
    let folder = Folder::new();
    folder.write("zoo.th", [H1, H2, &facts(100)].concat());
    folder
}

/// Nine in ten of these elephants have the usual colour.
fn examples(herd: std::ops::Range<usize>, usual: &str, rare: &str) -> String {
    herd.map(|z| format!("example color(z{z}, C) : C = {}.\n", if z % 10 == 9 { rare } else { usual })).collect()
}

#[test]
fn zelda_has_the_colour_of_the_higher_default() {
    let queries = "color(zelda, C)\n\n% A comment.\ncolor(zelda, white).\rcolor(clyde, C)\r\ncolor(dumbo, C)";
    for (options, expected) in [
        ("", "yes C = gray\nno\nyes C = gray\nunknown\n"),
        ("--order h2>h1", "yes C = white\nyes\nyes C = gray\nunknown\n"),
        ("--order h2>h1 --semantics single", "yes C = white\nyes\nyes C = gray\nunknown\n"),
        ("--order h1,h2", "unknown\nunknown\nyes C = gray\nunknown\n"),
    ] {
        assert_eq!(zoo().pipe(&format!("theorist ask zoo.th {options}"), queries).succeeded().stdout, expected);
    }
}

#[test]
fn why_names_what_was_assumed_and_what_lost() {
    let why = |options: &str, query: &str| zoo().pipe(&format!("theorist ask zoo.th --why {options}"), query);
    for semantics in ["--semantics preferred", "--semantics single"] {
        let expected = "no  % assumed h1(zelda); h2(zelda) is overruled by h1(zelda)\n";
        assert_eq!(why(semantics, "color(zelda, white)").stdout, expected);
    }
    assert_eq!(why("", "albino(zelda)").stdout.split(';').next(), Some("yes  % from the facts"));
    assert!(why("--order h1,h2", "color(zelda, gray)").stdout.contains("ties with"));
    assert!(why("", "colour(zelda, gray)").stdout.contains("the theory never mentions colour/2"));
    let answer = why("--json", "color(zelda, C)").json();
    assert_eq!((&answer["answer"], &answer["bindings"]), (&json!("yes"), &json!([{"C": "gray"}])));
    assert_eq!(answer["why"]["overruled"], json!([{"default": "h2(zelda)", "by": ["h1(zelda)"]}]));
}

#[test]
fn a_pipe_is_answered_line_by_line() {
    let folder = zoo();
    let mut child = folder.command("theorist ask zoo.th").spawn().unwrap();
    let (mut stdin, mut answers) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (query, expected) in
        [("color(z1, gray)\r\n", "yes"), ("color(z2, white)\ncolor(", "no"), ("z3, C)\n", "yes C = gray")]
    {
        stdin.write_all(query.as_bytes()).unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), expected);
    }
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_theorys_own_questions_are_answered_when_there_are_no_others() {
    let folder = Folder::new();
    folder.write(
        "t.th",
        [H1, H2, &facts(0), "explain color(zelda, C).\nexplain albino(clyde).\npredict color(clyde, gray)."].concat(),
    );
    let expected = "yes C = gray {h1(zelda)}; C = white {h2(zelda)}\nno explanation\nyes {h1(clyde)}\n";
    assert_eq!(folder.palo("theorist run t.th").stdout, expected);
    assert_eq!(folder.palo("theorist ask t.th").stdout, expected);
    assert_eq!(
        folder.pipe("theorist ask t.th", "predict color(zelda, gray)").stdout,
        "no in the scenario {h2(zelda)}\n"
    );
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let folder = zoo();
    let ancestor = format!("{}zelda{}", "m(".repeat(65), ")".repeat(65));
    let run = folder.pipe("theorist ask zoo.th", &format!("albino(zelda)\n\ncolor({ancestor}, C)\n"));
    assert_eq!(run.stdout, "yes\n");
    run.refused("standard input:3:135: function symbols nest deeper than the limit of 64");
    folder.pipe("theorist ask zoo.th", "a. b.").refused("a line holds one query");
    folder.palo("theorist ask zoo.th --order h3").refused("unknown default \"h3\"");
    folder.palo("theorist ask -").refused("--queries must name a file");
    folder.write("clash.th", "fact p(a).\nfact q.\nfact ~p(X).").palo("theorist ask clash.th").refused("lines 1 and 3");
    for (examples, expected) in [
        ("", "it has no examples"),
        ("example color(z1, C) : C = white.\nexample color(z2, C) : white.", "e:2:24: the answer must be"),
        ("example color(z1, C) : D = white.", "the answer must be"),
        ("example color(z1, gray).", "expected a statement such as"),
        ("example color(z1, gray) : yes\n", "e:1:30: expected an operator or a full stop"),
    ] {
        folder.write("e", examples).palo("theorist learn zoo.th --examples e -o new.th").refused(expected);
    }
    assert!(!folder.path("new.th").exists());
    folder.palo("theorist learn zoo.th --examples e -o zoo.th").refused("would replace");
    folder.palo("theorist learn zoo.th --examples e --group x").refused("name columns");
}

#[test]
fn the_learned_order_follows_a_hundred_elephants_either_way() {
    let folder = Folder::new();
    for (before, usual, rare, after) in [([H1, H2], "white", "gray", [H2, H1]), ([H2, H1], "gray", "white", [H1, H2])] {
        folder.write("zoo.th", before.concat() + &facts(100)).write("e", examples(0..100, usual, rare));
        for options in ["", "--stream", "--semantics single"] {
            let learned = folder.json(&format!("theorist learn zoo.th --examples e -o new.th {options}"));
            assert_ne!(learned["outcome"], "undecided");
            assert_eq!(folder.read("new.th"), after.concat() + &facts(100));
        }
        let kept = folder.json("theorist learn new.th --examples e");
        assert_eq!(kept["result"], kept["certificate"]["start"]);
    }
}

#[test]
fn prefer_is_kept_whatever_the_examples_say() {
    let folder = zoo();
    folder.write("zoo.th", folder.read("zoo.th") + "prefer h1 > h2.").write("e", examples(0..100, "white", "gray"));
    let learned = folder.json("theorist learn zoo.th --examples e");
    assert_eq!((&learned["result"], &learned["best_guess"]), (&json!(["h1", "h2"]), &json!(["h1", "h2"])));
}

#[test]
fn a_chain_that_no_vote_shows_is_learned_with_either_method() {
    let folder = Folder::new();
    let defaults = "default idle(X) : ~works(X). default grown(X) : adult(X). default busy(X) : adult(X) => works(X).";
    folder
        .write("t.th", defaults)
        .write("e", (0..3000).map(|p| format!("example works(p{p}) : yes.\n")).collect::<String>());
    for options in ["", "--method figure-1 --epsilon 0.5", "--jobs 1"] {
        assert_eq!(
            folder.json(&format!("theorist learn t.th --examples e {options}"))["result"][2],
            "idle",
            "{options}"
        );
    }
}

#[test]
fn examples_may_be_laid_out_freely() {
    let folder = zoo();
    let text = "/* Seen\n at. the zoo. */ example color(z1, C)\n  : C = white. example color(z2, gray) : No.\n% End.";
    let learned = folder.write("e", text).json("theorist learn zoo.th --examples e --unproven -o guess.th");
    assert_eq!((&learned["outcome"], &learned["problems_used"]), (&json!("undecided"), &json!(2)));
    assert!(folder.read("guess.th").starts_with(H2));
}

#[test]
fn a_state_goes_on_with_new_examples_and_individuals_only() {
    let folder = zoo();
    let learn = |theory: &str, options: &str| {
        folder.palo(&format!("theorist learn {theory} --examples e --state s --json {options}"))
    };
    folder.write("e", examples(0..4, "white", "gray"));
    assert_eq!(learn("zoo.th", "").json()["outcome"], "undecided");
    assert_eq!(learn("zoo.th", "").json()["problems_used"], 4);

    folder.write("more.th", [H2, H1, &facts(200)].concat()).write("e", examples(0..200, "white", "gray"));
    let learned = learn("more.th", "").json();
    assert_eq!((&learned["problems_used"], &learned["known_examples"]), (&json!(200), &json!(4)));
    assert_eq!((&learned["certificate"]["start"], &learned["result"]), (&json!(["h1", "h2"]), &json!(["h2", "h1"])));
    assert!(learned["certificate"]["measure"].as_str().unwrap().ends_with("the facts that it was first used with"));

    learn("more.th", "--semantics single").refused("cannot go on with --semantics single");
    learn("more.th", "--delta 0.2").refused("cannot go on with --delta 0.2");
    learn("zoo.th", "").refused("would now be answered otherwise");
    folder.write("other.th", folder.read("more.th") + "fact albino(X) => ~h1(X).");
    learn("other.th", "").refused("other defaults, priorities or general facts");
    folder.write("e", examples(100..200, "gray", "white"));
    learn("more.th", "").refused("--all-new");
}

#[test]
fn a_local_optimum_does_not_outlive_facts_that_make_a_move_better() {
    let folder = Folder::new();
    let stated = |property: &str| (0..20).map(|z| format!("fact {property}(z{z}).\n")).collect::<String>();
    let before = [H1, H2, &facts(0), &stated("elephant")].concat();
    folder.write("t.th", &before).write("e", examples(0..20, "white", "white"));
    folder.palo("theorist learn t.th --examples e --state s").succeeded();
    // They are still gray under the order in hand.
    folder.write("t.th", before + &stated("albino"));
    folder.palo("theorist learn t.th --examples e --state s").refused("would now be answered otherwise");
}

#[test]
fn a_default_that_is_named_after_its_own_predicate_gets_a_note() {
    let folder = zoo();
    folder.write("t.th", "fact bird(tweety).\ndefault flies(X) : bird(X) => flies(X).");
    let run = folder.pipe("theorist ask t.th", "flies(rock)");
    assert_eq!(run.stdout, "yes\n");
    assert!(run.stderr.starts_with("note: t.th:2: \"flies\" names a default and is used in it"), "{}", run.stderr);
    assert_eq!(folder.pipe("theorist ask zoo.th", "albino(zelda)").stderr, "");
}

#[test]
fn a_state_of_version_1_still_opens() {
    let folder = zoo();
    folder
        .write("s", std::fs::read(support::root().join("crates/palo-cli/tests/stored/theorist-state-1.json")).unwrap());
    let learned =
        folder.write("e", examples(0..100, "white", "gray")).json("theorist learn zoo.th --examples e --state s");
    assert_eq!((&learned["known_examples"], &learned["result"]), (&json!(4), &json!(["h2", "h1"])));
}

#[test]
fn a_prompt_before_a_query_is_passed_over_and_repeats_that_are_kept_get_a_note() {
    let folder = zoo();
    assert_eq!(folder.pipe("theorist ask zoo.th", " ?- color(zelda, C).").succeeded().stdout, "yes C = gray\n");
    let command = "theorist learn zoo.th --examples - --keep-repeats";
    let learn = |times| folder.pipe(command, &examples(0..40, "white", "gray").repeat(times));
    assert!(learn(3).stderr.contains("counted 80 repeated examples") && learn(1).stderr.is_empty());
}
