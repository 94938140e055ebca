//! `palo pollyanna`, through the built binary.

mod support;

use std::io::{BufRead, BufReader, Write};

use support::{Folder, root};

fn figure(number: u32) -> String {
    std::fs::read_to_string(root().join(format!("examples/pollyanna/figure-{number}.jsonl"))).unwrap()
}

fn with_shop_examples(count: usize) -> Folder {
    let folder = Folder::new();
    folder.palo(&format!("pollyanna teach spt --domain jobshop -n {count} --output spt.jsonl")).succeeded();
    folder
}

#[test]
fn a_learned_player_chooses_as_its_teacher_does() {
    let folder = Folder::new();
    folder.palo("pollyanna teach shortest-suit -n 80 --output leads.jsonl").succeeded();
    let learned = folder.json("pollyanna learn leads.jsonl --output player.json --frontier");
    assert!(learned["outcome"] == "improved" && learned["problems_used"] == 80 && learned["fit"]["explained"] == true);
    assert!(["result", "best_guess", "evaluations", "certificate", "frontier"].iter().all(|it| !learned[it].is_null()));

    let unseen = folder.palo("pollyanna teach shortest-suit --seed 1").succeeded().stdout;
    let answers = folder.pipe("pollyanna choose player.json", &unseen).succeeded().stdout;
    let is_accepted = |(line, card): &(&str, &str)| line.split("choice").nth(1).unwrap().contains(card);
    assert!(unseen.lines().zip(answers.lines()).filter(is_accepted).count() >= 95);
    folder.write("edited.theory", "cost(c: card) = rank(c)");
    let edited = folder.pipe("pollyanna choose player.json --theory edited.theory", &unseen).succeeded();
    assert!(edited.stdout == answers && edited.stderr.contains("keeps the theory that it was learned with"));
    folder.palo("pollyanna choose player.json --scoring queen").refused("another domain or variant");
    folder.write("player.json", folder.read("player.json").replace("future", "futura"));
    folder.palo("pollyanna choose player.json").refused("checksum");
}

#[test]
fn too_few_examples_write_the_root_unless_the_guess_is_asked_for() {
    let folder = with_shop_examples(4);
    let learned = folder.json("pollyanna learn spt.jsonl --domain jobshop --output root.json");
    assert!(learned["outcome"] == "undecided" && learned["result"] != learned["best_guess"]);
    folder.palo("pollyanna learn spt.jsonl --domain jobshop --output guess.json --unproven").succeeded();
    let players = folder.json("pollyanna match guess.json root.json --episodes 10")["players"].clone();
    assert!(
        players[2]["player"] == "root"
            && players[1]["mean"] == players[2]["mean"]
            && players[0]["mean"] != players[1]["mean"]
    );
}

#[test]
fn a_state_counts_each_example_once() {
    let (folder, learn) = (with_shop_examples(40), "pollyanna learn --domain jobshop --state state.json");
    let all = folder.read("spt.jsonl");
    let lines: Vec<&str> = all.split_inclusive('\n').collect();
    folder.write("first.jsonl", lines[..5].concat()).write("last.jsonl", lines[5..].concat());
    assert_eq!(folder.json(&format!("{learn} first.jsonl"))["problems_used"], 5);
    folder.palo(&format!("{learn} last.jsonl")).refused("--all-new");
    for _ in 0..2 {
        assert_eq!(folder.json(&format!("{learn} spt.jsonl"))["problems_used"], 40);
    }
    folder.palo(&format!("{learn} spt.jsonl --delta 0.2")).refused("--delta 0.05");
    folder.write("edited.theory", folder.palo("pollyanna theory --domain jobshop").stdout.replace("1/2", "1/4"));
    folder.palo(&format!("{learn} spt.jsonl --theory edited.theory")).refused("another theory");
}

#[test]
fn a_stream_keeps_what_it_learned_before_a_bad_line() {
    let (folder, learn) = (with_shop_examples(10), "pollyanna learn --domain jobshop --stream --state state.json");
    folder.write("cut.jsonl", folder.read("spt.jsonl") + "oops\n");
    folder.palo(&format!("{learn} cut.jsonl")).refused("cut.jsonl:11:1: expected one JSON object");
    let again = folder.palo(&format!("{learn} spt.jsonl")).succeeded();
    assert!(again.stderr.contains("already used"), "{}", again.stderr);
}

#[test]
fn ids_groups_and_streams_decide_what_a_problem_is() {
    let folder = with_shop_examples(20);
    let tag = |(at, line): (usize, &str)| format!("{{\"n\": {}, \"day\": {}, {}\n", at % 15, at % 4, &line[1..]);
    folder.write("tagged.jsonl", folder.read("spt.jsonl").lines().enumerate().map(tag).collect::<String>());
    for (options, problems) in [("--id n", 15), ("--group day", 4), ("--stream", 20)] {
        assert_eq!(
            folder.json(&format!("pollyanna learn tagged.jsonl --domain jobshop {options}"))["problems_used"],
            problems
        );
    }
    folder.palo("pollyanna learn spt.jsonl --domain jobshop --id n").refused("spt.jsonl:1: it has no \"n\"");
    let with_threads = |jobs| folder.json(&format!("pollyanna learn spt.jsonl --domain jobshop --jobs {jobs}"));
    assert_eq!(with_threads(1), with_threads(3));
}

#[test]
fn choose_answers_a_pipe_line_by_line() {
    let folder = Folder::new();
    let mut child = folder.command("pollyanna choose root --assume future*=tie").spawn().unwrap();
    let (mut stdin, mut answers) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for line in [figure(3), figure(3).to_lowercase().replace("\"td\"", "\"♦10\"").replace('\n', "\r\n")] {
        stdin.write_all(line.as_bytes()).unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), "7H");
    }
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_fault_is_reported_with_its_line_and_nothing_is_lost() {
    let folder = Folder::new();
    folder.write("player.json", "precious");
    for (good, bad, cause) in [
        ("[\"7H\"]}", "[\"JS\"]}", "illegal choice: JS does not follow hearts"),
        ("\"JS\"", "\"AS\"", "AS appears twice"),
        ("\"JS\", ", "", "the hand has 10 cards"),
        ("\"6H\"", "\"6S\"", "illegal play: seat 2 plays 6S"),
        ("\"first_leader\": 1", "\"first_leader\": 4", "first_leader is 4"),
        (", \"choice\": [\"7H\"]", "", "it has no \"choice\""),
    ] {
        folder.write("bad.jsonl", figure(7) + "\n" + &figure(3).replace(good, bad));
        folder.palo("pollyanna learn bad.jsonl --output player.json").refused(&format!("bad.jsonl:3: {cause}"));
    }
    folder.pipe("pollyanna choose root", &"[".repeat(100_000)).refused("standard input:1:");
    folder.pipe("pollyanna learn -", "").refused("no examples");
    folder.write("bad.theory", "cost(c: card) =\n  rank(c) + oops");
    folder.palo("pollyanna choose root --theory bad.theory").refused("bad.theory:2:13: oops is not defined");
    folder.write("shop.txt", "2 2\n0 1 1 1\n0 1 2 1\n");
    folder
        .palo("pollyanna match root --domain jobshop --instances shop.txt")
        .refused("shop.txt:3: there is no machine 2");
    folder.palo("pollyanna learn bad.jsonl --output bad.jsonl").refused("would replace");
    folder.palo("pollyanna match nobody").refused("nobody is no file");
    assert_eq!(folder.read("player.json"), "precious");
}

#[test]
fn comments_and_fences_are_passed_over_and_an_array_is_named() {
    let (folder, choose) = (Folder::new(), "pollyanna choose root --assume future*=tie");
    let pasted = format!("```json\n// mine\n# also mine\n{}```\n", figure(3));
    assert_eq!(folder.pipe(choose, &pasted).succeeded().stdout, "7H\n");
    folder.pipe(choose, &format!("[\n{}]", figure(3))).refused("not an array");
}

#[test]
fn a_report_has_the_frontier_and_the_rules_and_keeps_a_theorys_words_as_text() {
    let folder = with_shop_examples(40);
    let theory = folder.palo("pollyanna theory --domain jobshop").stdout.replace("## the", "## <b>the");
    folder.write("edited.theory", theory);
    let learn = "pollyanna learn spt.jsonl --domain jobshop --theory edited.theory";
    folder.palo(&format!("{learn} --report page.html --export-markdown verdict.md")).succeeded();
    let page = folder.read("page.html");
    for part in ["The frontier of assumptions", "steps for a decision", "1. Always choose", "&lt;b&gt;the"] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("<b>the") && folder.read("verdict.md").contains("improved"));
}

#[test]
fn explain_places_the_blame() {
    let explained = Folder::new().pipe("pollyanna explain - --assume future:=0,gone:={} --json", &figure(3)).json();
    assert_eq!(explained["examples"][0]["blame"], serde_json::json!([["future := 0"]]));
}

#[test]
fn a_person_can_play_ask_why_and_save() {
    let folder = Folder::new();
    folder.write("notes.txt", "not examples");
    let every_card: String =
        "SHDC".chars().flat_map(|suit| "AKQJ".chars().map(move |rank| format!("{rank}{suit}\n"))).collect();
    let typed = format!("why\nhint\nsave notes.txt\nsave mine.jsonl\n{}", every_card.repeat(4));
    let played = folder.pipe("pollyanna play --cards 4 --seed 3", &typed).succeeded();
    let (game, advice) = (played.stdout, played.stderr.split_once("palo ").unwrap().1.trim());
    assert!(
        ["Therefore choose", "Not saved", "Trick 4 of 4", "This hand"].iter().all(|it| game.contains(it)),
        "{game}"
    );
    assert_eq!(folder.read("notes.txt"), "not examples");
    assert_eq!(folder.json(advice)["problems_used"], 1);
}

#[test]
fn a_match_is_standard_hearts_and_its_saved_choices_say_so() {
    let folder = Folder::new();
    let every_card: String =
        "SHDC".chars().flat_map(|suit| "AKQJT98765432".chars().map(move |rank| format!("{rank}{suit}\n"))).collect();
    let played = folder.pipe("pollyanna play --seed 3 --to 1 --save mine.jsonl", &every_card.repeat(16)).succeeded();
    for part in ["pass> ", "Trick 13 of 13", "This hand", "the match."] {
        assert!(played.stdout.contains(part), "{part}: {}", played.stdout);
    }
    let saved = folder.read("mine.jsonl");
    assert!(saved.lines().all(|line| line.starts_with(r#"{"rules":"standard""#)));
    assert_eq!(
        folder.palo("pollyanna choose root mine.jsonl").succeeded().stdout.lines().count(),
        saved.lines().count()
    );
    folder
        .palo("pollyanna choose root mine.jsonl --rules paper")
        .refused("mine.jsonl:1: it is a game of --rules standard");
}

#[test]
fn the_first_versions_of_a_player_and_a_state_still_open() {
    let (folder, example) =
        (Folder::new(), r#"{"jobs": [[[0, 2]], [[0, 5], [1, 3]]], "dispatched": [], "choice": [0]}"#);
    folder.write("player.json", include_str!("stored/pollyanna-player-1.json"));
    folder.write("state.json", include_str!("stored/pollyanna-state-1.json")).write("one.jsonl", example);
    assert_eq!(folder.palo("pollyanna choose player.json one.jsonl").succeeded().stdout, "0\n");
    // A state goes on only with the theory that it was made with, which the player holds.
    let player: serde_json::Value = serde_json::from_str(&folder.read("player.json")).unwrap();
    folder.write("old.theory", player["body"]["theory"].as_str().unwrap());
    let again = folder.palo("pollyanna learn one.jsonl --domain jobshop --theory old.theory --state state.json");
    assert!(again.succeeded().stderr.contains("left out 1 example already used"));
}

#[test]
fn a_domain_in_text_is_learned_stored_and_answered_in_its_own_names() {
    let folder = Folder::new();
    let theory = "sort shirt\nvisible price(s: shirt): number\nvisible age(s: shirt): number\n\
                  cost(c: shirt) = price(c) + age(c)";
    let line = |n: u32| {
        let (red, blue) = (f64::from(n) + 0.5, f64::from(n * 7 % 31));
        let choice = if red < blue { "red" } else { "blue" };
        let facts =
            format!(r#""price": {{"red": {red}, "blue": {blue}}}, "age": {{"red": {blue}, "blue": {}}}"#, 2 * n);
        (format!(r#"{{{facts}, "options": ["red", "blue"], "choice": "{choice}"}}"#) + "\n", format!("{choice}\n"))
    };
    let ((taught, _), (unseen, answers)): ((String, String), (String, String)) =
        ((0..60).step_by(2).map(line).unzip(), (1..30).step_by(2).map(line).unzip());
    folder.write("shirts.theory", theory).write("twice.jsonl", taught.repeat(2));
    let learn = "pollyanna learn twice.jsonl --theory shirts.theory --state state.json --output player.json";
    for _ in 0..2 {
        let learned = folder.json(&format!("{learn} --unproven"));
        assert_eq!(learned["problems_used"], 30, "a copy is no more evidence, nor is a second run");
    }
    assert_eq!(folder.pipe("pollyanna choose player.json", &unseen).succeeded().stdout, answers);
    let rules = folder.palo("pollyanna rules player.json").succeeded().stdout;
    assert!(rules.contains("1. Always choose the shirt with the lowest price."), "{rules}");

    folder.pipe("pollyanna choose player.json", &unseen.replace("age", "aeg")).refused("input:1: it has no \"age\"");
    folder.write("other.theory", theory.replace("age", "size"));
    folder.palo("pollyanna choose player.json --theory other.theory").refused("has other facts");
    for command in ["teach player.json", "match player.json", "choose player.json --sample 5"] {
        folder.palo(&format!("pollyanna {command}")).refused("no simulator");
    }
    folder.write("due.theory", "visible due(j: job): number\ncost(c: job) = due(c)");
    for command in ["match root", "learn --episodes 5"] {
        folder.palo(&format!("pollyanna {command} --theory due.theory")).refused("only examples give due");
    }
}

#[test]
fn slips_in_a_domain_of_one_s_own_get_their_remedy() {
    let folder = Folder::new();
    let theory = "sort lane\n## the people who wait in lane {l}\nvisible people(l: lane): number\n";
    let rules = |cost: &str| folder.pipe("pollyanna rules root --theory -", &format!("{theory}{cost}\n"));
    assert!(rules("cost(c: lane) = people(c)").succeeded().stdout.contains("the fewest people who wait in it"));
    rules("cost(c: lane) = max(0, people(c))").refused("if [a > b] then a else b");
    rules("cost(c) = people(c)").refused("the sort of c");
    let position = r#"{"people": {"A": 1, "B": 2}, "options": ["A", "B"]}"#;
    folder.pipe("pollyanna choose root", position).refused("give its --theory");
}
