//! What holds for the files of every command that learns from lines or rows.

mod support;

use support::Folder;

#[test]
fn a_bad_line_late_in_a_stream_loses_nothing_and_nothing_counts_twice() {
    for (command, header, line, bad) in [
        ("rules -", "a,b,label\n", "x,y,y\n", "x,y,y,y\n"),
        ("theorist learn t.th --examples - --keep-repeats", "", "example p : no.\n", "example p : perhaps.\n"),
        ("prolog p.pl --queries -", "", "p(X).\n", "p(X Y).\n"),
        ("horn compile t.cnf --queries -", "", "1 0\n", "9 0\n"),
    ] {
        let folder = Folder::new();
        folder.write("t.th", "default d : p. default e : ~p.").write("t.cnf", "p cnf 2 1\n1 2 0\n");
        folder.write("p.pl", "p(X) :- a(X), b(X).\na(1). a(2). b(2).\n").write("out", "old");
        let command = format!("{command} --stream --epsilon 0.0001 --state s --output out --json");
        let lines = |count: usize| header.to_owned() + &line.repeat(count);

        folder.pipe(&command, &(lines(0) + bad)).refused("standard input:");
        assert!(!folder.path("s").exists(), "{command}");
        folder.pipe(&command, &(lines(150) + bad + line)).refused("learned before it is saved in s");
        assert_eq!(folder.read("out"), "old");
        folder.pipe(&command, &lines(149)).refused("the 150 rows that were used before");
        assert_eq!(folder.pipe(&command, &lines(160)).json()["problems_used"], 160, "{command}");
    }
}

#[test]
fn a_row_that_shows_earlier_ones_to_be_misread_leaves_no_state() {
    let (folder, table) = (Folder::new(), format!("a,b,label\n{}-1,1,-1\n", "-1,1,1\n1,0,0\n".repeat(75)));
    folder.pipe("rules - --stream --epsilon 0.0001 --state s", &table).refused("--abstain");
    assert!(!folder.path("s").exists());
}

#[test]
fn a_theory_is_written_back_in_its_own_encoding() {
    let (folder, first, second) =
        (Folder::new(), &b"default d : p(zo\xeb). % \xa35\n"[..], &b"default e : ~p(zo\xeb).\n"[..]);
    folder.write("t.th", [first, second].concat()).write("e", "example p(zoe\u{308}) : no.\n".repeat(60));
    folder.palo("theorist learn t.th --examples e --keep-repeats --output new.th").succeeded();
    assert_eq!(std::fs::read(folder.path("new.th")).unwrap(), [second, first].concat());
    folder.write("t.th", ["\u{feff}".as_bytes(), first].concat());
    folder.palo("theorist run t.th").refused("t.th:1:17: this is not in the encoding of the text before it");
    folder.write("t.th", "\n").palo("theorist run t.th").refused("t.th: it is empty");
}

#[test]
fn zero_for_no_vote_is_never_counted_as_wrong_without_a_word() {
    let folder = Folder::new();
    let table = |times| format!("a,b,label\n{}", "2,1,1\n0,2,2\n1,0,1\n".repeat(times));
    folder.pipe("rules -", &table(40)).refused("Use --abstain 0");
    folder.write("order", "a\nb\n").pipe("rules apply order -", &table(40)).refused("Use --abstain 0");
    assert!(folder.pipe("rules -", &table(2)).succeeded().stderr.contains("counted as wrong (see --abstain)"));
    for (option, result) in [("--abstain 0", 1.0), ("--abstain=", 2.0 / 3.0)] {
        let learned = folder.pipe(&format!("rules - --json {option}"), &table(100)).json();
        assert_eq!(learned["fitted_scores"]["best_guess"]["accuracy"], result, "{option}");
    }
}

#[test]
fn a_numpy_matrix_gives_the_order_of_its_table_and_can_be_labelled() {
    let (folder, [minus, zero, one]) =
        (Folder::new(), ["-1", "0", "1"].map(|it| format!("{it}.000000000000000000e+00")));
    let rows = format!("{one} {zero} {zero}\n{minus} {one} {one}\n").repeat(60);
    folder.write("named", format!("# a b label\n{rows}")).write("bare", rows);
    assert_eq!(folder.json("rules named")["result"], serde_json::json!(["b", "a"]));
    folder.palo("rules bare").refused("c1 to c3. Name the column of right answers with --label");
    folder.palo("rules bare --label c3 -o order").succeeded();
    assert!(folder.palo("rules apply order bare").stdout.starts_with("label,rule\n0,c2\n1,c2\n"));
}

#[test]
fn western_text_comes_back_as_typed() {
    let folder = Folder::new();
    folder.write("order", "a\n").write("t.csv", b"id,a\nna\xefve,\xa35\n");
    assert_eq!(folder.palo("rules apply order t.csv --id id").stdout, "id,label,rule\nnaïve,£5,a\n");
    let cells: [(&[u8], _); 4] = [
        (b"\xa35\x96\xa39", "£5–£9"),
        (b"5\xb0\xb11\xb0", "5°±1°"),
        (b"\xa35\xa39", "£5£9"),
        (b"5 \xcd\xee\xe2\xfb\xf5 \xc7\xe0\xea\xe0\xe7\xee\xe2", "5 Новых Заказов"),
    ];
    for (bytes, text) in cells {
        folder.write("t.csv", [b"id,a\n1,", bytes, b"\n"].concat());
        assert_eq!(folder.palo("rules apply order t.csv").stdout, format!("label,rule\n{text},a\n"));
    }
}
