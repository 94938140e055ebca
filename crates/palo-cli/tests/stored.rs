//! What `palo horn` and `palo order` stored at version 1 still opens. The other commands' tests hold their own.

mod support;

use support::{Folder, root};

fn with_stored(name: &str) -> Folder {
    let folder = Folder::new();
    folder.write("stored", std::fs::read(root().join("crates/palo-cli/tests/stored").join(name)).unwrap());
    folder
}

#[test]
fn a_compiled_theory_answers() {
    assert_eq!(
        with_stored("horn-compiled-1.json").pipe("horn ask stored", "2 3 0\n1 0\n").succeeded().stdout,
        "yes\nno\n"
    );
}

#[test]
fn a_horn_state_goes_on() {
    let folder = with_stored("horn-state-1.json");
    folder.write("t.cnf", "p cnf 3 2\n1 2 0\n-1 3 0\n").write("new.txt", "3 0\n".repeat(5));
    let verdict = folder.json("horn compile t.cnf --queries new.txt --output c --state stored --all-new");
    assert_eq!(verdict["problems_used"], 25);
}

#[test]
fn each_kind_of_order_state_knows_its_problems_and_goes_on() {
    let columns = "--problem instance --item solver --cost seconds --success status=solved --cutoff 60";
    for (state, table, options) in [
        ("order-history-state-1.json", "history.csv", String::new()),
        ("order-portfolio-state-1.json", "solvers.csv", columns.to_owned()),
        ("order-schedule-state-1.json", "solvers.csv", format!("{columns} --schedule")),
    ] {
        let folder = with_stored(state);
        folder.write("runs.csv", std::fs::read(root().join("examples/order").join(table)).unwrap());
        let resumed = folder.palo(&format!("order runs.csv {options} --state stored --json"));
        assert!(resumed.stderr.contains("already used"), "{resumed:?}");
        assert_eq!(resumed.json()["problems_used"], folder.json(&format!("order runs.csv {options}"))["problems_used"]);
    }
}
