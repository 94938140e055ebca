//! What every job that learns does alike: sorted streams, bad lines, and Ctrl-C.

mod support;

use support::{Folder, root};

#[test]
fn a_stream_that_is_sorted_by_label_proves_nothing_of_its_first_label_alone() {
    // The first rule is right on most rows, and the second on those that come first.
    for (first, second) in [(900, 2100), (1400, 1600)] {
        let table = format!("a,b,label\n{}{}", "spam,ham,ham\n".repeat(first), "spam,ham,spam\n".repeat(second));
        let verdict = Folder::new().pipe("rules - --stream --rule a --rule b --json", &table).json();
        assert_eq!((&verdict["result"][0], &verdict["problems_used"]), (&"a".into(), &3000.into()));
        assert_eq!(verdict["certificate"]["population"], "sample");
    }

    let folder = Folder::new();
    let people: String = (0..1000).map(|n| format!("fact p(i{n}).\n")).collect();
    folder.write("t.th", format!("default a(X) : p(X) => q(X).\ndefault b(X) : p(X) => ~q(X).\n{people}"));
    let examples: String =
        (0..1000).map(|n| format!("example q(i{n}) : {}.\n", if n < 400 { "no" } else { "yes" })).collect();
    let verdict = folder.pipe("theorist learn t.th --examples - --stream --epsilon 0.2 --json", &examples).json();
    assert_eq!((&verdict["result"][0], &verdict["problems_used"]), (&"a".into(), &1000.into()));
}

#[test]
fn a_sorted_stream_is_held_although_it_begins_with_stray_labels() {
    let (ham, spam) = ("spam,ham,ham\n", "spam,ham,spam\n");
    for (strays, apart) in [(3, 4), (20, 1)] {
        let head = (ham.repeat(apart) + spam).repeat(strays);
        let table = format!("a,b,label\n{head}{}{}", ham.repeat(900), spam.repeat(2100));
        let verdict = Folder::new().pipe("rules - --stream --rule a --rule b --json", &table).json();
        assert_eq!((&verdict["result"][0], &verdict["outcome"]), (&"a".into(), &"local-optimum".into()));
        assert!(verdict["problems_used"].as_u64().unwrap() > 3000);
    }
}

#[test]
fn a_stream_whose_labels_are_mixed_still_stops_early() {
    let table = format!("a,b,label\n{}", "spam,ham,ham\nham,spam,spam\n".repeat(5000));
    let verdict = Folder::new().pipe("rules - --stream --epsilon 0.1 --json", &table).json();
    assert_eq!(
        (&verdict["outcome"], &verdict["certificate"]["population"]),
        (&"local-optimum".into(), &"stream".into())
    );
    assert!(verdict["problems_used"].as_u64().unwrap() < 500);
}

#[test]
fn order_keeps_what_it_learned_before_a_bad_line() {
    let solvers = "--problem instance --item solver --cost seconds --success status=solved --cutoff 60";
    for (table, options) in [("history.csv", ""), ("solvers.csv", solvers)] {
        let (folder, text) =
            (Folder::new(), std::fs::read_to_string(root().join("examples/order").join(table)).unwrap());
        let half: String = text.split_inclusive('\n').take(201).collect();
        let command = format!("order - --stream --state state --json {options}");
        folder.pipe(&command, &format!("{half}1,2,3,4,5,6,7,8,9;1;2;3;4;5;6;7;8;9\n")).refused("is saved in state");
        let resumed = folder.pipe(&command, &text);
        assert!(resumed.stderr.contains("already used"), "{resumed:?}");
        let whole = Folder::new().pipe(&command, &text).json();
        assert_eq!(resumed.json()["certificate"], whole["certificate"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_on_a_file_prints_what_is_proven_and_changes_no_file() {
    // Figure 1 on many rules takes far longer to test than to read, and fits nothing.
    let (folder, rules) = (Folder::new(), 60);
    let header: String = (0..rules).map(|rule| format!("r{rule},")).collect();
    let row = |n: usize| {
        let votes: String =
            (0..rules).map(|rule| if (n * 31 + rule * 17) % 7 < 3 + rule / 30 { "x," } else { "y," }).collect();
        format!("{votes}{}\n", ["x", "x", "y"][n % 3])
    };
    folder.write("t.csv", format!("{header}label\n{}", (0..60_000).map(row).collect::<String>())).write("order", "old");
    // The signal is sent later each time, until it falls within the testing.
    for millis in (0..40).map(|step| (40.0 * 1.25f64.powi(step)) as u64) {
        let child = folder.command("rules t.csv --method figure-1 -j1 --state state -o order --json").spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(millis));
        folder.shell(&format!("kill -INT {}", child.id()));
        let output = child.wait_with_output().unwrap();
        assert!(!folder.path("state").exists() && folder.read("order") == "old", "{output:?}");
        if !output.stdout.is_empty() {
            let verdict: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
            assert!(output.status.code() == Some(130) && verdict["problems_used"].as_u64().unwrap() < 60_000);
            return;
        }
    }
    panic!("no verdict was printed");
}
