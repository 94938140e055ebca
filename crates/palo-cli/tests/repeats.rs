//! A copy of a problem is no new evidence, and problems that are only alike stay apart.

mod support;

use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use support::Folder;

/// A table with these columns before its votes. Row `n` always votes the same way, and comes `copies(n)` times.
fn table(columns: &str, rows: Range<u64>, copies: fn(u64) -> usize, cells: fn(u64, usize) -> String) -> String {
    let lines = rows.flat_map(|n| {
        let mut rng = Pcg64::seed_from_u64(n);
        let votes = [(); 3].map(|()| if rng.random_bool(0.5) { "x" } else { "y" }).join(",");
        (0..copies(n)).map(move |copy| format!("{},{votes}\n", cells(n, copy)))
    });
    format!("{columns},a,b,label\n") + &lines.collect::<String>()
}

fn unevenly(n: u64) -> usize {
    if n % 50 == 7 { 30 } else { 1 + n as usize % 2 }
}

type Cells = fn(u64, usize) -> String;

fn used(folder: &Folder, table: &str, options: &str) -> u64 {
    folder.write("t.csv", table).json(&format!("rules t.csv --epsilon 0.0001 {options}"))["problems_used"]
        .as_u64()
        .unwrap()
}

#[test]
fn rows_that_repeat_with_their_id_or_text_are_one_problem() {
    let folder = Folder::new();
    let layouts: [(&str, Cells); 6] = [
        ("id", |n, _| n.to_string()),
        ("id", |n, copy| if copy == 0 { n.to_string() } else { format!("{n}.0") }),
        ("hash", |n, _| format!("{n:x}f")),
        ("id,Betreff", |n, copy| format!("{n}-{copy},this is message number {n}")),
        (",id", |n, copy| format!("{},{n}", n * 100 + copy as u64)),
        ("day,source,text", |n, copy| format!("2025-03-{:02},web,m{n}", 1 + copy % 28)),
    ];
    for (columns, cells) in layouts {
        // A column's first thousand values are kept in one way, and the rest in another.
        for (rows, options) in [(200, ""), (2500, ""), (2500, "--stream")] {
            assert_eq!(used(&folder, &table(columns, 0..rows, unevenly, cells), options), rows, "{columns} {options}");
        }
    }
    let ids = table("id", 0..100, |_| 3, |n, _| n.to_string());
    assert_eq!([used(&folder, &ids, "--ignore id"), used(&folder, &ids, "--keep-repeats")], [100, 300]);
    assert!(folder.palo("rules t.csv").stderr.contains("merged 200 repeated rows into the first with the same \"id\""));
}

#[test]
fn rows_that_share_only_their_votes_a_category_or_a_date_stay_apart() {
    let folder = Folder::new();
    let layouts: [(&str, Cells); 6] = [
        ("source", |_, _| "web".to_owned()),
        ("kind", |n, _| format!("a question about the product {}", n % 5)),
        ("date", |n, _| format!("2025-{:02}-{:02}", 1 + n / 140, 1 + n / 5 % 28)),
        ("user_id", |n, _| (n % 40).to_string()),
        ("id", |n, _| (n % 50).to_string()),
        ("text", |n, _| if n % 10 == 0 { format!("m{n}") } else { String::new() }),
    ];
    for (columns, cells) in layouts {
        for options in ["", "--stream"] {
            assert_eq!(used(&folder, &table(columns, 0..1500, |_| 1, cells), options), 1500, "{columns} {options}");
        }
    }
    assert_eq!(used(&folder, &format!("source,a,b,label\n{}", "web,x,y,y\n".repeat(90)), ""), 90);
}

#[test]
fn a_state_knows_the_copies_of_rows_from_earlier_runs() {
    let rows = |rows| table("id", rows, unevenly, |n, _| n.to_string());
    let (folder, copies) = (Folder::new(), rows(40..60).replace("id,a,b,label\n", ""));
    assert_eq!(used(&folder, &rows(0..100), "--state s"), 100);
    assert_eq!(used(&folder, &(rows(0..150) + &copies), "--state s"), 150);
    assert_eq!(used(&folder, &rows(120..200), "--state s --all-new"), 200);
}

#[test]
fn ids_that_begin_again_in_each_file_do_not_make_its_rows_copies() {
    let (folder, rows) = (Folder::new(), |rows| table("id", rows, |_| 1, |n, _| (n % 1000).to_string()));
    used(&folder, &rows(0..1000), "--state s");
    assert!(used(&folder, &rows(1000..2000), "--state s --all-new") > 1990);
}

#[test]
fn a_repeated_example_is_one_problem() {
    let folder = Folder::new();
    folder.write("t.th", "default d(X) : p(X). default e(X) : ~p(X).");
    let examples = |each: Range<u32>| each.map(|n| format!("example p(c{}) : no.\n", n % 7)).collect::<String>();
    let learn = |each, options: &str| {
        let learned = folder.write("e", examples(each)).json(&format!("theorist learn t.th --examples e {options}"));
        [&learned["problems_used"], &learned["merged_examples"]].map(|count| count.as_u64().unwrap())
    };
    assert_eq!(
        [learn(0..70, ""), learn(0..70, "--stream"), learn(0..70, "--keep-repeats")],
        [[7, 63], [7, 63], [70, 0]]
    );
    assert_eq!([learn(0..5, "--state s"), learn(0..20, "--state s")], [[5, 0], [7, 13]]);
    assert_eq!([learn(0..10, "--state log --keep-repeats"), learn(0..20, "--state log")], [[10, 0], [20, 0]]);
}

#[test]
fn an_instance_that_comes_again_in_another_file_is_one_problem() {
    let folder = Folder::new();
    let order = "order t.csv --problem instance --item solver --cost seconds --success solved=1 --cutoff 60 --state s";
    for (instances, used) in [(0..20, 20), (10..25, 25)] {
        let rows: String = instances.map(|n| format!("i{n},a,{n},1\ni{n},b,9,1\n").repeat(2)).collect();
        folder.write("t.csv", "instance,solver,seconds,solved\n".to_owned() + &rows);
        assert_eq!(folder.json(&format!("{order} --all-new"))["problems_used"], used);
    }
}

#[test]
fn a_repeated_episode_is_one_problem_even_under_another_id() {
    let folder = Folder::new();
    let lessons = folder.palo("pollyanna teach lowest-card --examples 4 --cards 7").succeeded().stdout.repeat(3);
    let numbered = lessons.lines().enumerate().map(|(n, line)| line.replacen('{', &format!("{{\"n\":{n},"), 1) + "\n");
    folder.write("e", numbered.collect::<String>());
    for options in ["", "--id n", "--stream"] {
        assert_eq!(folder.json(&format!("pollyanna learn e --cards 7 {options}"))["problems_used"], 4, "{options}");
    }
}

#[test]
fn a_rule_that_fires_at_random_does_not_hide_the_copies_of_a_text() {
    let noisy: Cells = |n, copy| format!("this is message number {n},{}", if copy % 4 == 3 { "x" } else { "" });
    // The two texts with 30 copies have two forms each.
    assert_eq!(used(&Folder::new(), &table("text,c", 0..100, unevenly, noisy), ""), 102);
}
