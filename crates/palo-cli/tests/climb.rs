//! `palo climb` on real processes, files and folders.
#![cfg(unix)]

mod support;

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    time::Duration,
};

use serde_json::{Value, json};
use support::{Folder, Run, root};

/// Prints the number in a file, with noise from the seed.
const NOISY: &str = "echo $(( $(cat \"$1\") + $2 % 7 ))";

/// A climb on the file `n`, whose content is its exact cost.
fn exact() -> Folder {
    let folder = Folder::new();
    folder.write("n", "100.5").palo("climb start n --state s --cost stdout -- cat {candidate}").succeeded();
    folder
}

fn noisy(options: &str) -> Folder {
    let folder = Folder::new();
    folder.write("n", "1000").write("cost.sh", NOISY);
    folder
        .palo(&format!(
            "climb start n --state s --cost stdout --try-cost 3 {options} -- sh cost.sh {{candidate}} {{seed}}"
        ))
        .succeeded();
    folder
}

fn tried(folder: &Folder, candidate: &str) -> Value {
    let run = folder.palo(&format!("climb try {candidate} --state s --json"));
    let json: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));
    assert_eq!(run.code, if json["decision"] == "keep" { 0 } else { 3 }, "{run:?}");
    json
}

#[track_caller]
fn failed(run: Run, expected: &str) {
    assert!(run.code == 1 && run.stderr.contains(expected), "expected {expected:?}, got {run:?}");
}

#[test]
fn a_better_change_is_kept_and_proven_and_one_seen_before_is_not_run() {
    let folder = noisy("");
    assert_eq!(tried(folder.write("n", "1100"), "n")["decision"], "discard");
    assert_eq!(tried(folder.write("other", "900"), "other")["decision"], "keep");
    for (candidate, decision) in [("n", "discard"), ("other", "keep")] {
        let again = tried(&folder, candidate);
        assert_eq!((&again["decision"], &again["runs"]), (&json!(decision), &json!(0)));
    }
    let status = folder.json("climb status --state s");
    assert_eq!(
        (&status["outcome"], &status["result"], &status["best_guess"]),
        (&json!("undecided"), &json!(0), &json!(2))
    );

    let proof = folder.json("climb prove --state s --runs 60 --output best --report page.html");
    assert_eq!((&proof["outcome"], &proof["result"]), (&json!("improved"), &json!(2)));
    assert!((30.0..100.0).contains(&proof["certificate"]["gain"]["low"].as_f64().unwrap()));
    assert!(proof["runs"].as_u64().unwrap() <= 60);
    assert_eq!((folder.read("best"), folder.read("n")), ("900".into(), "1100".into()));
    assert!(
        ["a discarded try", "a kept try", "proven, at least"].iter().all(|it| folder.read("page.html").contains(it))
    );
}

#[test]
fn a_timed_candidate_that_changes_its_output_or_fails_its_check_is_discarded() {
    let folder = Folder::new();
    folder.write("p.sh", "sleep 0.05; echo 42").write("wrong.sh", "echo 41").write("crash.sh", "echo oops >&2; exit 4");
    folder.palo("climb start p.sh --state s -- sh {candidate}").succeeded();
    assert_eq!(tried(&folder, "wrong.sh")["reason"]["failed"], "its output differs from the start's");
    let crashed = folder.palo("climb try crash.sh --state s");
    assert!(crashed.code == 3 && crashed.stdout.contains("exit status: 4") && crashed.stderr.contains("oops"));

    folder.shell("rm -r s; palo climb start p.sh --state s --check 'grep -q 42' -- sh {candidate}").succeeded();
    assert!(tried(&folder, "wrong.sh")["reason"]["failed"].as_str().unwrap().contains("the check"));
}

#[test]
fn each_version_has_its_own_build_and_a_fresh_copy() {
    let folder = Folder::new();
    let script = "palo climb start n --state s --cost stdout --build 'cp {candidate} {build}/x && echo 0 > {candidate}' -- cat {build}/x";
    folder.write("n", "9.25").shell(script).succeeded();
    for (cost, decision) in [("7.25", "keep"), ("8.25", "discard"), ("5.25", "keep"), ("6.25", "discard")] {
        assert_eq!(tried(folder.write("n", cost), "n")["decision"], decision);
    }
    assert_eq!(folder.json("climb prove --state s")["certificate"]["gain"]["low"], 4.0);
}

#[test]
fn a_folder_is_stored_without_what_git_ignores_and_an_edit_stores_only_itself() {
    let folder = Folder::new();
    (0..200).for_each(|at| _ = folder.write(&format!("app/src/{at}.txt"), format!("text {at}")));
    folder
        .write("app/.gitignore", "*.log\n")
        .write("app/secret.log", "x")
        .write("app/.git/HEAD", "x")
        .write("app/n", "9.25");
    folder.write("app/run", "#!/bin/sh\ncd \"${0%/*}\" && test ! -e secret.log -a ! -e .git -a ! -e s && cat link");
    fs::set_permissions(folder.path("app/run"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink("n", folder.path("app/link")).unwrap();
    folder.shell("cd app && palo climb start . --state s --cost stdout -- {candidate}/run").succeeded();

    let stored = || fs::read_dir(folder.path("app/s/files")).unwrap().count();
    let before = stored();
    folder.write("app/n", "8.25").palo("climb try app --state app/s").succeeded();
    assert_eq!(stored(), before + 1);
    let sizes = fs::read_dir(folder.path("app/s/versions")).unwrap().map(|it| it.unwrap().metadata().unwrap().len());
    assert!(sizes.min().unwrap() < 400);
    assert_eq!(fs::metadata(folder.path("app/s")).unwrap().permissions().mode() & 0o777, 0o700);

    folder.palo("climb prove --state app/s --output out").succeeded();
    let difference = folder.shell("diff -r --no-dereference app out; test -x out/run").succeeded().stdout;
    assert_eq!(difference, "Only in app: .git\nOnly in app: s\nOnly in app: secret.log\n");
}

#[test]
fn no_output_or_restore_destroys_work_that_the_state_does_not_hold() {
    let folder = Folder::new();
    folder
        .write("app/n", "9.25")
        .write("app/.gitignore", "*.log")
        .write("app/old/a", "a")
        .write("app/keep.log", "mine");
    folder.palo("climb start app --state s --cost stdout -- cat {candidate}/n").succeeded();
    folder
        .shell("rm -r app/old; mkdir app/new; echo b > app/new/b; echo log > app/new/x.log; echo 11.5 > app/n")
        .succeeded();
    folder.palo("climb restore app --state s").refused("never tried");
    folder.palo("climb prove --state s --output app").refused("never tried");
    assert_eq!(folder.read("app/n"), "11.5\n");

    assert_eq!(tried(&folder, "app")["decision"], "discard");
    folder.palo("climb restore app --state s").succeeded();
    assert_eq!(
        folder.shell("find app -type f | sort").stdout,
        "app/.gitignore\napp/keep.log\napp/n\napp/new/x.log\napp/old/a\n"
    );
    assert_eq!(folder.read("app/n"), "9.25");
    folder.palo("climb restore app --state s --try 1").succeeded();
    assert_eq!(folder.read("app/new/b"), "b\n");

    folder.write("other/notes", "mine").write("file", "mine");
    folder.palo("climb restore other --state s").refused("never tried");
    folder.palo("climb restore . --state s").refused("never tried");
    folder.palo("climb restore file --state s").refused("the candidate is a folder");
    folder.palo("climb restore s/files --state s").refused("inside the state");
    folder.palo("climb restore out --state s --try 9").refused("no try 9");
    folder.palo("climb status --state s --report s/journal").refused("would replace");
    folder.palo("climb status --state s --report app/n").refused("would replace");
    folder.palo("climb start app --state other -- cat {candidate}/n").refused("other files");
    folder.palo("climb start app --state s -- cat {candidate}/n").refused("already has a climb");
}

#[test]
fn the_loop_hands_the_proposer_the_kept_version_and_the_history() {
    let folder = noisy("");
    folder.write(
        "edit.sh",
        "test $(wc -l < $2) -eq $(($3 - 1)) && echo $(( $(cat $1) + ($3 % 2 ? -100 : 70) )) > $1 && echo step $3",
    );
    let run = folder
        .shell("palo climb run --state s --tries 5 --propose 'sh edit.sh {candidate} {history} {try}' -o best --json");
    let json = run.json();
    assert_eq!(
        (&json["outcome"], &json["result"], &json["tries"][4]["note"]),
        (&json!("improved"), &json!(5), &json!("step 5"))
    );
    assert_eq!((folder.read("best"), folder.read("n")), ("700\n".into(), "1000".into()));
}

#[test]
fn bad_input_and_failing_commands_get_a_message_and_lose_nothing() {
    let folder = exact();
    tried(folder.write("n", "50.5"), "n");
    folder.palo("climb try missing --state s").refused("missing: there is no such file or folder");
    folder.write("dir/n", "1").palo("climb try dir --state s").refused("the start is a file");
    folder.palo("climb try n --state nowhere").refused("no climb here");
    folder.palo("climb start n --state t -- cat n").refused("no {candidate}");
    failed(folder.palo("climb start n --state t -- false {candidate}"), "the start failed");
    folder
        .palo("climb start n --state t --cost stdout --range 0..1 -- cat {candidate}")
        .refused("50.5, which is outside the range 0..1");
    folder.write("rows.csv", "instance,topic\na,x\nb,y,z\n");
    folder
        .palo("climb start n --state t --instances rows.csv --group topic -- cat {candidate} {instance}")
        .refused("rows.csv:3");
    folder.palo("climb start n --state t --cost stdout --range 0..60 -- cat {candidate}").succeeded();
    folder.write("big", "61").palo("climb try big --state t").refused("try 1 gave 61");

    let propose = |options: &str| folder.shell(&format!("palo climb run --state s --tries 9 {options}"));
    failed(propose("--propose 'echo 1 > {candidate}; exit 5'"), "the proposer ended with exit status: 5");
    failed(propose("--propose 'sleep 60; cat {candidate}' --propose-timeout 50ms"), "the proposer timed out");
    failed(propose("--propose 'rm {candidate}'"), "no such file");
    propose("--propose true").refused("no {candidate}");
    let status = folder.json("climb status --state s");
    assert_eq!((status["tries"].as_array().unwrap().len(), &status["best_guess"]), (1, &json!(1)));

    folder.write("s/journal", folder.read("s/journal").replace("50.5", "40.5"));
    folder.palo("climb status --state s").refused("checksum");
}

#[test]
fn a_second_process_is_refused_and_a_killed_try_goes_on() {
    let folder = Folder::new();
    folder.write("n", "9.25").write("cost.sh", "if [ -e hang ]; then touch hanging; sleep 60; fi; cat $1");
    folder.palo("climb start n --state s --cost stdout --timeout 100 -- sh cost.sh {candidate}").succeeded();
    let mut first = folder.write("hang", "").write("n", "8.25").command("climb try n --state s").spawn().unwrap();
    while !folder.path("hanging").exists() {
        assert!(first.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(5));
    }
    folder.palo("climb prove --state s").refused("s: another run is using it");
    assert!(folder.palo("climb status --state s").succeeded().stdout.contains("unfinished"));
    first.kill().and_then(|()| first.wait()).unwrap();
    fs::remove_file(folder.path("hang")).unwrap();
    let again = tried(&folder, "n");
    assert_eq!((&again["try"], &again["decision"]), (&json!(1), &json!("keep")));
}

#[test]
fn a_journal_cut_anywhere_goes_on_to_the_same_proof() {
    let folder = noisy("");
    let opened = folder.read("s/journal").len();
    let finish = || {
        tried(folder.write("n", "900"), "n");
        folder.json("climb prove --state s")["certificate"].clone()
    };
    let (certificate, whole) = (finish(), folder.read("s/journal"));
    for cut in (opened..whole.len()).step_by((whole.len() - opened) / 7) {
        folder.write("s/journal", &whole[..cut]);
        fs::remove_dir_all(folder.path("s/work")).unwrap();
        let again = finish();
        assert_eq!(again["steps"][0]["to"], certificate["steps"][0]["to"]);
        assert_eq!(again["steps"][0]["evidence"]["risk"], 0.025, "at byte {cut}");
    }
}

#[test]
fn no_export_holds_the_command_or_a_held_back_instance() {
    let folder = Folder::new();
    let rows: String = (0..60).map(|at| format!("topic-{},case-{at}\n", at / 2)).collect();
    folder.write("rows.csv", format!("topic,name\n{rows}")).write("n", "0").write("score.sh", "echo $2 >> log; cat $1");
    let options =
        "--cost stdout --maximise --range 0..1 --instances rows.csv --group topic --hold-back 80% --env KEY=hunter2";
    folder
        .palo(&format!("climb start n --state s {options} -- sh score.sh {{candidate}} {{instance}} hunter2"))
        .succeeded();
    folder.write("n", "1").shell("palo climb try n --state s --note '<script>x'").succeeded();
    assert_eq!(folder.shell("sort -u log | wc -l").stdout.trim(), "12");
    let proof = folder.palo("climb prove --state s --report r.html --export-markdown r.md").succeeded().stdout;
    assert!(proof.contains("on unseen instances") && proof.contains("held-back groups"), "{proof}");
    for text in [proof, folder.read("r.html"), folder.read("r.md"), folder.json("climb status --state s").to_string()] {
        assert!(!text.contains("hunter2") && !text.contains("case-") && !text.contains("<td><code><script>"));
    }
    assert!(folder.read("r.html").contains("&lt;script&gt;x"));
}

#[test]
fn a_state_of_version_1_opens_and_goes_on() {
    let folder = Folder::new();
    let sample = root().join("crates/palo-cli/tests/stored/climb-1");
    folder.write("cost.sh", NOISY).shell(&format!("cp -R '{}' s", sample.display())).succeeded();
    let status = folder.json("climb status --state s");
    assert_eq!(
        (&status["outcome"], &status["result"], &status["best_guess"]),
        (&json!("improved"), &json!(2), &json!(4))
    );
    assert_eq!(folder.json("climb prove --state s -o best")["result"], 4);
    assert_eq!(folder.read("best"), "800\n");
}

#[test]
fn a_candidate_that_has_not_changed_needs_no_undoing() {
    let run = exact().palo("climb try n --state s");
    assert!(run.code == 3 && run.stdout.ends_with("palo climb try n --state s\n"), "{run:?}");
}
