//! `palo order` through the built binary.

mod support;

use serde_json::json;
use support::{Folder, root};

const SOLVERS: &str = "order solvers.csv --problem instance --item solver --cost seconds --success status=solved";

fn examples() -> Folder {
    let folder = Folder::new();
    for name in ["history.csv", "solvers.csv"] {
        folder.write(name, std::fs::read(root().join("examples/order").join(name)).unwrap());
    }
    folder
}

fn report(day: u32) -> String {
    let slow = ["slow", "slower", "slowest"]
        .map(|name| format!(r#"<testcase classname="tests.test_a" name="{name}" time="3"/>"#))
        .concat();
    format!(
        r#"<testsuite timestamp="2025-01-{day:02}T09:00:00"><testcase classname="tests.test_a" name="first" time="0"/>{slow}
        <testcase classname="tests.test_b" name="it's &quot;odd&quot;" time="1"><failure/></testcase></testsuite>"#
    )
}

#[test]
fn a_history_gives_the_documented_fields_whatever_the_threads() {
    let folder = examples();
    let answer = folder.json("order history.csv --jobs 1");
    assert_eq!((&answer["outcome"], &answer["problems_used"]), (&json!("improved"), &json!(60)));
    assert_eq!(answer["certificate"]["population"], "history");
    assert!(answer["assumes"].as_str().unwrap().starts_with("no run stopped early"));
    assert_eq!(answer["result"].as_array().unwrap().len(), 7);
    assert!(answer["unseen_at"].is_u64() && answer["best_guess"].is_array() && answer["evaluations"].is_u64());
    assert_eq!(answer, folder.json("order history.csv --jobs 3"));
    assert_eq!(answer, folder.pipe("order - --stream --json", &folder.read("history.csv")).json());
}

#[test]
fn an_output_is_read_back_as_a_start() {
    let folder = examples();
    let answer = folder.json(&format!("{SOLVERS} --cutoff 60 --output order.txt"));
    assert_eq!(json!(folder.read("order.txt").lines().collect::<Vec<_>>()), answer["result"]);
    assert_eq!(answer["result"][0], "learning");
    assert_eq!(folder.json(&format!("{SOLVERS} --start order.txt"))["certificate"]["start"], answer["result"]);
    let listed = folder.json(&format!("{SOLVERS} --start local,learning"));
    assert_eq!(listed["certificate"]["start"], json!(["local", "learning", "exhaustive"]));
}

#[test]
fn a_schedule_is_names_with_times() {
    let folder = examples();
    let answer = folder.json(&format!("{SOLVERS} --cutoff 60 --schedule --output slices.tsv"));
    let slices: Vec<(String, f64)> = serde_json::from_value(answer["result"].clone()).unwrap();
    assert!(slices.len() > 1 && slices.iter().map(|(_, time)| time).sum::<f64>() <= 60.0);
    assert!(folder.read("slices.tsv").starts_with(&format!("{}\t{}\n", slices[0].0, slices[0].1)));
}

#[test]
fn a_schedule_names_its_start_and_any_solver_that_does_better_alone() {
    let folder = examples();
    let text = folder.palo(&format!("{SOLVERS} --cutoff 60 --schedule")).succeeded().stdout;
    assert!(text.contains("start       learning for 60\n") && text.contains("single best learning\n"));
    folder.write("solvers.csv", "instance,solver,seconds,status\n1,slow,60,timeout\n1,quick,1,solved\n");
    let text = folder.palo(&format!("{SOLVERS} --cutoff 60 --schedule --start slow")).succeeded().stdout;
    assert!(text.contains("quick, which alone does better"));
}

#[test]
fn reports_are_added_one_at_a_time_and_none_counts_twice() {
    let folder = Folder::new();
    for day in 1..=20 {
        folder.write("junit.xml", report(day)).palo("order junit.xml --state state.json").succeeded();
    }
    let run = folder.palo("order junit.xml --state state.json --json");
    assert!(run.stderr.contains("left out 1 problem already used"));
    let answer = run.json();
    assert_eq!(
        (&answer["outcome"], &answer["problems_used"], &answer["unseen_at"]),
        (&json!("improved"), &json!(20), &json!(1))
    );
}

#[test]
fn a_runners_file_goes_to_standard_output_and_keeps_names_as_text() {
    let folder = Folder::new();
    (1..=20).for_each(|day| _ = folder.write(&format!("runs/{day}.xml"), report(day)));
    let plugin = folder.palo("order runs --emit pytest").succeeded();
    assert!(plugin.stderr.starts_with("improved") && plugin.stdout.starts_with("\"\"\"Runs tests"));
    assert!(plugin.stdout.contains("UNSEEN_AT = 1\n\nORDER: list[str] = [\n    \"tests.test_b::it's \\\"odd\\\"\",\n"));

    folder.palo("order runs --emit nextest --output order.toml").succeeded();
    let expected = "priority = 100\nfilter = '''\ntest(=it\\u{27}s\\u{20}\\u{22}odd\\u{22})\n'''";
    assert!(folder.read("order.toml").contains(expected));
}

#[test]
fn a_lone_slow_test_may_be_a_fixture_until_a_run_in_the_reverse_order() {
    let (folder, mut cases) = (Folder::new(), ["'a' time='0'>", "'b' time='9'>", "'c' time='1'><failure/>"]);
    let mut after_runs = |runs: std::ops::Range<u32>| {
        let report = cases.map(|case| format!("<testcase classname='m' name={case}</testcase>")).concat();
        runs.for_each(|run| _ = folder.write(&format!("runs/{run}.xml"), format!("<testsuite>{report}</testsuite>")));
        cases.reverse();
        folder.palo("order runs").succeeded().stdout
    };
    let text = after_runs(0..20);
    assert!(text.starts_with("undecided") && text.contains("one run in the reverse order"), "{text}");
    after_runs(20..21);
    assert!(after_runs(21..36).starts_with("improved"));
}

#[test]
fn only_unproven_writes_a_guess() {
    let folder = Folder::new();
    folder.write("1.xml", report(1)).write("2.xml", report(2));
    assert!(folder.palo("order 1.xml 2.xml -o proven.txt").succeeded().stdout.starts_with("undecided"));
    folder.palo("order 1.xml 2.xml -o guess.txt --unproven").succeeded();
    assert!(
        folder.read("proven.txt").starts_with("tests.test_a") && folder.read("guess.txt").starts_with("tests.test_b")
    );
}

#[test]
fn bad_input_is_refused_and_nothing_is_lost() {
    let folder = examples();
    folder
        .write("order.txt", "kept")
        .write("runs/1.xml", report(1))
        .write("cut.xml", &report(2)[..report(2).len() - 40])
        .write("empty/notes.txt", "");
    folder.palo("order cut.xml --output order.txt").refused("cut.xml:2:");
    folder.palo("order runs --output runs/1.xml").refused("would replace");
    assert_eq!((folder.read("order.txt"), folder.read("runs/1.xml")), ("kept".to_owned(), report(1)));

    folder.palo("order absent.csv").refused("absent.csv");
    folder.palo("order empty").refused("no JUnit report");
    folder.palo("order runs --schedule").refused("holds tests");
    folder.palo("order runs --group day").refused("is not one");
    folder.palo("order history.csv --start missing.txt").refused("which no run has");
    folder.palo("order history.csv --state order.txt").refused("is not a palo order state");
    folder.palo("order solvers.csv --success solved").refused("COLUMN=VALUE");
    folder.palo(&format!("{SOLVERS} --schedule")).refused("--cutoff");
    folder.palo(&format!("{SOLVERS} --cutoff -1")).refused("above 0");
    folder.palo(&format!("{SOLVERS} --cutoff 60 --schedule --method figure-1")).refused("needs moves");
    folder.palo(&format!("{SOLVERS} --start local,typo")).refused("\"typo\"");
}

#[test]
fn a_step_of_ci_goes_on_without_a_cache_or_a_report() {
    let folder = Folder::new();
    for runs in ["runs", "runs/*.xml", "junit.xml"] {
        let run = folder.palo(&format!("order {runs} --state state --emit nextest --output order.toml")).succeeded();
        assert!(run.stderr.contains("does not exist") && folder.read("order.toml").contains("all()"));
    }
    for text in [&report(1)[..90], "", &report(2)] {
        folder.write("junit.xml", text).palo("order junit.xml --state state --emit nextest -o order.toml").succeeded();
    }
    assert!(folder.read("order.toml").contains("test(=slow)"));
    folder.palo("order runs").refused("runs");
}
