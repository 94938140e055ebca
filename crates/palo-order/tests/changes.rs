//! Changed files as evidence for a history, and a suite that is ordered from inside its runner.

mod support;

use std::{fs, path::Path};

use palo_core::Outcome;
use palo_order::{
    Options,
    suite::{Block, Collection, Fixture, Proven, Results, Suite},
};
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use support::{learn, row, table, tests};

const PARTS: [&str; 8] = ["cart", "login", "search", "mail", "export", "audit", "theme", "queue"];

/// Every other cycle breaks the test of one part, by a change to the file that `source` gives for it.
fn check_changes(source: impl Fn(usize) -> String) {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Pcg64::seed_from_u64(1));
    let (lists, next) = (folder.path().join("lists"), folder.path().join("next.txt"));
    fs::create_dir(&lists).unwrap();
    let mut cycle = |number: usize| {
        let part = rng.random_range(0..PARTS.len());
        let list = if number % 2 == 1 { source(part) } else { "README.md".to_owned() };
        fs::write(lists.join(format!("{number}.txt")), list).unwrap();
        let result = |test: usize| row(format!("{}Test::works", PARTS[test]), 1.0, test == part && number % 2 == 1);
        // A test that expires gives all the others new numbers.
        let retired = (number < 4).then(|| row("oldTest::retires", 1.0, false));
        retired.into_iter().chain((0..PARTS.len()).map(result)).collect()
    };
    let cycles: Vec<_> = (0..121).map(&mut cycle).collect();
    fs::write(&next, format!("\u{feff}M\t./{}\r\n\r\n", source(6))).unwrap();
    let options = Options { changed: vec![lists, next], ..Options::default() };
    let (found, blind) = (tests(&cycles, &options), tests(&cycles, &Options::default()));
    assert_eq!((found.verdict.outcome, blind.verdict.outcome), (Outcome::Improved, Outcome::Undecided));
    assert_eq!(found.verdict.result[0], "themeTest::works");

    let first = learn(&table(&cycles[..100]), &options, None).unwrap();
    assert_eq!(support::tests_of(learn(&table(&cycles), &options, Some(&first)).unwrap()).verdict, found.verdict);
}

#[test]
fn a_changed_file_points_to_tests_by_its_name() {
    check_changes(|part| format!("src/{}.rs", PARTS[part]));
}

#[test]
fn a_changed_file_points_to_what_failed_when_it_last_changed() {
    check_changes(|part| format!("data/{part}.bin"));
}

#[test]
fn lists_that_are_named_after_no_cycle_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    ["a.txt", "b.txt"].iter().for_each(|name| fs::write(folder.path().join(name), "x").unwrap());
    let options = Options { changed: vec![folder.path().into()], ..Options::default() };
    let refusal = learn(&table(&[vec![row("t", 1.0, true)]]), &options, None).unwrap_err().to_string();
    assert!(refusal.contains("\"0.txt\""), "{refusal}");
}

fn open(folder: &Path) -> Suite {
    Suite::open(folder, folder, Vec::new())
}

fn named(names: impl IntoIterator<Item = impl ToString>) -> Collection {
    Collection { tests: names.into_iter().map(|name| name.to_string()).collect(), ..Collection::default() }
}

fn ran(tests: impl IntoIterator<Item = (f64, bool)>) -> Results {
    Results { tests: tests.into_iter().map(Some).collect(), ..Results::default() }
}

#[test]
fn failures_by_chance_prove_neither_order() {
    let (tests, own, mut proofs) = (named(0..8), Vec::from_iter(0..8), 0);
    for seed in 0..12 {
        let (folder, mut rng) = (tempfile::tempdir().unwrap(), Pcg64::seed_from_u64(seed));
        let mut is_proven = false;
        for _ in 0..60 {
            let (suite, mut results) = (open(folder.path()), ran((0..8).map(|_| (1.0, rng.random_bool(0.2)))));
            let order = suite.adviser().order(&tests).unwrap();
            // Some runs are interrupted at their first failure, which hides the rest from the runner's own order.
            let followed = if suite.adviser().savings().unwrap().proven == Proven::Worse { &own } else { &order };
            let stop = followed.iter().position(|&test| results.tests[test].unwrap().1).filter(|_| seed % 2 == 1);
            followed.iter().skip(stop.map_or(8, |turn| turn + 1)).for_each(|&test| results.tests[test] = None);
            is_proven |= suite.record(&tests, &order, &results).unwrap().savings.proven != Proven::Nothing;
        }
        proofs += u32::from(is_proven);
    }
    assert!(proofs <= 1, "{proofs}");
}

#[test]
fn a_race_is_what_each_order_would_have_paid() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Pcg64::seed_from_u64(3));
    let fixtures = vec![Fixture { name: "server".into(), users: vec![1..3, 4..5] }];
    let (tests, mut order) = (Collection { fixtures, ..named(0..6) }, Vec::from_iter(0..6));
    open(folder.path()).record(&tests, &order, &ran([(1.0, false); 6])).unwrap();
    for failing in (0..6).cycle().take(18) {
        order.shuffle(&mut rng);
        let mut results = ran((0..6).map(|test| (f64::from(1 << test), test == failing)));
        results.fixtures.insert("server".into(), 100.0);
        let paid = |order: &[usize]| {
            let reached = &order[..=order.iter().position(|&test| test == failing).unwrap()];
            let server = if reached.iter().any(|test| [1, 2, 4].contains(test)) { 100 } else { 0 };
            [f64::from(server + reached.iter().map(|test| 1 << test).sum::<u32>()); 2]
        };
        let race = open(folder.path()).record(&tests, &order, &results).unwrap().race.unwrap();
        assert_eq!((race.advised, race.own), (paid(&order), paid(&[0, 1, 2, 3, 4, 5])));
    }
}

#[test]
fn an_order_counts_fixtures_blocks_and_chains() {
    let (folder, plain) = (tempfile::tempdir().unwrap(), named(0..4));
    let mut results = ran([8.0, 4.0, 2.0, 1.0].map(|time| (time, false)));
    results.fixtures.insert("server".into(), 100.0);
    open(folder.path()).record(&plain, &[0, 1, 2, 3], &results).unwrap();
    let order = |tests: Collection| open(folder.path()).adviser().order(&tests);
    assert_eq!(order(plain.clone()).unwrap(), [3, 2, 1, 0]);
    let fixtures = vec![Fixture { name: "server".into(), users: vec![2..3, 3..4] }];
    assert_eq!(order(Collection { fixtures, ..plain.clone() }).unwrap(), [1, 0, 3, 2]);
    let block = |tests, is_ordered| Collection { blocks: vec![Block { tests, is_ordered }], ..plain.clone() };
    assert_eq!(order(block(1..4, true)).unwrap(), [1, 2, 3, 0]);
    assert_eq!(order(Collection { chains: vec![vec![0, 3]], ..plain.clone() }).unwrap(), [2, 1, 0, 3]);
    assert!(order(block(2..5, false)).is_err());
}

#[test]
fn names_that_are_gone_take_no_room() {
    let folder = tempfile::tempdir().unwrap();
    let size_after = |runs: std::ops::Range<u32>| {
        for run in runs {
            let tests = named((0..50).map(|test| format!("t{test}[{run}]")));
            open(folder.path()).record(&tests, &Vec::from_iter(0..50), &ran([(1.0, false); 50])).unwrap();
        }
        fs::metadata(folder.path().join("history-1.json")).unwrap().len()
    };
    let early = size_after(0..4);
    assert!(size_after(4..40) < early * 11 / 10);
}
