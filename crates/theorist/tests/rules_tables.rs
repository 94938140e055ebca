//! What the cells and columns of a table of votes are taken to mean.

use palo_core::Choices;
use palo_files::Source;
use theorist::rules::{self, Labeller, Learned, Options, OrderFile, Reading, Scores};

fn learn(table: &str, reading: Reading, stream: bool) -> Result<Learned, String> {
    let options = Options { reading, choices: Choices { stream, ..Choices::default() }, ..Options::default() };
    rules::learn(Source::from_bytes("v.csv", table), &options, None, &mut ()).map_err(|error| error.to_string())
}

/// The start's right and wrong answers, and the rows.
fn marks(table: &str, reading: Reading) -> (u64, u64, u64) {
    let [file, stream] = [false, true].map(|stream| learn(table, reading.clone(), stream).unwrap().scores.start);
    assert_eq!(file, stream);
    let Scores { right, wrong, rows } = file;
    (right, wrong, rows)
}

fn abstaining(value: &str) -> Reading {
    Reading { abstain: Some(value.to_owned()), ..Reading::default() }
}

fn apply(order: &str, table: &str) -> Vec<String> {
    let order = OrderFile::read(Source::from_bytes("order", order)).unwrap();
    let mut labeller = Labeller::open(&order, Source::from_bytes("v.csv", table), &Reading::default()).unwrap();
    let mut answers = Vec::new();
    while let Some(decision) = labeller.next_decision().unwrap() {
        answers.push(decision.answer.map_or(String::new(), |(label, rule)| format!("{label} by {rule}")));
    }
    answers
}

#[test]
fn abstentions_and_classes_are_the_same_however_they_are_spelled() {
    for table in [
        "a,b,label\n1,0,1\n,0,1\n,,0\n0,,\n",
        "a,b,label\n1,0,1\n-1,0,1\n-1,-1,0\n0,-1,\n",
        "a,b,label\n1.0,0,1\n-1.0,0.0,1.0\n,-1,0\n",
        "a,b,label\n1,0,1\nNA,0,1\nNA,NA,0\n0,NA,NA\n",
        "a,b,label\nSpam,ham,SPAM\n ,HAM, spam\nnan,None,Ham\n",
        "a,b,label\ncafe\u{301},２,café\n-,2e+00,café\n?,,2\n",
        "label,a,b\n1,1,0\n1,,0\n0\n",
        "a,b,label\n-1,1,-1\n,1,-1\n,,1\n",
        "a,b,label\nNA,EU,NA\n,EU,NA\n,,EU\n",
    ] {
        assert_eq!(marks(table, Reading::default()), (1, 1, 3), "{table}");
    }
}

#[test]
fn minus_one_as_a_label_with_no_other_way_to_abstain_is_asked_about() {
    let snorkel = "a,b,label\n-1,-1,0\n1,-1,1\n-1,0,-1\n";
    let error = learn(snorkel, Reading::default(), false).unwrap_err();
    assert!(error.starts_with("v.csv:4: -1 is a label") && error.contains("--abstain"), "{error}");
    assert_eq!(marks(snorkel, abstaining("-1")), (1, 0, 2));
    assert_eq!(marks(snorkel, abstaining("")), (2, 1, 3));
    assert_eq!(marks("a,b,label\n0,-1,-1\n0,0,1\n-1,1,1\n", abstaining("0")), (1, 1, 3));

    let late = format!("a,b,label\n{}1,-1,-1\n", "1,-1,1\n".repeat(150));
    assert!(learn(&late, Reading::default(), true).unwrap_err().starts_with("v.csv:152: -1 is a label"));
}

#[test]
fn a_first_row_full_of_minus_ones_still_votes_where_that_is_a_class() {
    assert_eq!(marks("a,b,c,label\n-1,-1,-1,-1\n,-1,1,1\n,,,1\n", Reading::default()), (1, 1, 3));
}

#[test]
fn ids_text_and_features_are_left_out_and_stray_votes_are_wrong() {
    let row = |n: usize| {
        let (label, typo) = (n % 2, if n % 10 == 3 { "7" } else { "" });
        format!("{n},{n},\"text, {n}\",train,{},{typo},{label},,{label}\n", n % 7)
    };
    let table: String = [",number,words,split,length,typo,always,never,label\n".to_owned()]
        .into_iter()
        .chain((0..3000).map(row))
        .collect();
    for stream in [false, true] {
        let learned = learn(&table, Reading::default(), stream).unwrap();
        assert_eq!(learned.rules, ["typo", "always", "never"]);
        assert_eq!(learned.left_out.columns, ["column 1", "number", "words", "split", "length"]);
        let [stray] = &learned.left_out.stray_votes[..] else { panic!("{:?}", learned.left_out) };
        assert_eq!((stray.rule.as_str(), stray.class.as_str(), stray.line), ("typo", "7", 5));
        assert_eq!(learned.scores.start.wrong, stray.votes);
    }
    let chosen = Reading { rule: vec!["length".into()], ignore: vec!["typo".into()], ..Reading::default() };
    assert_eq!(learn(&table, chosen, false).unwrap().rules, ["length", "always", "never"]);
}

#[test]
fn true_false_columns_vote_and_the_order_file_remembers_how() {
    let table = "age>=30,rich,label\nTrue,0,<=50K\nFALSE,1,<=50K\n,no,>50K\n";
    let reading = Reading { votes: vec!["age>=30=<=50K".into(), "rich=>50K".into()], ..Reading::default() };
    assert_eq!(marks(table, reading.clone()), (1, 1, 3));
    let learned = learn(table, reading.clone(), false).unwrap();
    let order = learned.order_file(&learned.rules).to_string();
    assert_eq!(apply(&order, "rich,age>=30\n1,1\nyes,0\n0,0\n"), ["<=50K by age>=30", ">50K by rich", ""]);

    let error = learn("age>=30,rich,label\nmaybe,0,a\n", reading, false).unwrap_err();
    assert!(error.starts_with("v.csv:2: column \"age>=30\" has \"maybe\""), "{error}");
}

#[test]
fn an_order_file_keeps_odd_names_and_minus_one_as_a_class() {
    let learned = learn("#1,\"two\nlines\",label\n-1,,-1\n,1,1\n", Reading::default(), false).unwrap();
    let order = learned.order_file(&learned.rules).to_string();
    assert_eq!(apply(&order, "#1,\"two\nlines\"\n-1,1\n,1\n,\n"), ["-1 by #1", "1 by two\nlines", ""]);
    assert_eq!(apply("# typed\r\n\r\nB\r\n a\r\n", "a,b\n1,-1\n1,0\n"), ["1 by a", "0 by b"]);
}

#[test]
fn letter_case_can_be_made_to_matter() {
    let table = "r,s,label\na,,A\nA,,A\n,a,a\n";
    assert_eq!(marks(table, Reading::default()), (3, 0, 3));
    assert_eq!(marks(table, Reading { match_case: true, ..Reading::default() }), (2, 1, 3));
}

#[test]
fn a_majority_vote_gives_no_answer_on_a_tie() {
    let learned = learn("a,b,c,label\nx,y,y,y\nx,y,,y\nx,x,y,y\nx,y,z,x\n,,,z\n", Reading::default(), false).unwrap();
    assert_eq!(learned.scores.majority_vote, Scores { rows: 5, right: 1, wrong: 1 });
}

#[test]
fn a_stray_blank_does_not_turn_the_usual_abstention_into_a_class() {
    let rows = "M,1,1,\n0,M,0,\nM,M,M,\n".repeat(30);
    for table in [format!("a,b,label,spare\n{rows}"), format!("a,b,label,spare\n{rows},1,1,\n")] {
        for marker in ["-1", "None"] {
            assert!(learn(&table.replace('M', marker), Reading::default(), false).unwrap_err().contains("--abstain"));
        }
        assert_eq!(marks(&table.replace('M', "NA"), Reading::default()).1, 0);
    }
    assert_eq!(marks("a,label\n1,1\n0,2\n2,NA\n", abstaining("0")), (1, 0, 2));

    let late = format!("a,b,label\n{}NA,,NA\n", "EU,,EU\n,US,US\n".repeat(70));
    assert!(learn(&late, Reading::default(), true).unwrap_err().starts_with("v.csv:142: NA is a label"));
    assert_eq!(marks(&late, abstaining("")), (141, 0, 141));
}

#[test]
fn sparse_features_and_blank_notes_are_not_rules() {
    let table = format!("sex,links,notes,weekend,rule,label\n{}", "M,0,,1,,1\nF,2,,0,0,0\n,3,,0,1,1\n".repeat(20));
    let learned = learn(&table, Reading::default(), false).unwrap();
    assert_eq!(learned.left_out.columns, ["sex", "links", "notes"]);
    assert_eq!(learned.left_out.never_abstaining, ["weekend"]);
}

#[test]
fn a_state_remembers_how_rules_abstain() {
    let run = |table: &str, reading, state| {
        let options =
            Options { reading, choices: Choices { all_new: true, ..Choices::default() }, ..Options::default() };
        rules::learn(Source::from_bytes("v.csv", table), &options, state, &mut ()).unwrap()
    };
    let first = run("a,label\n1,1\n0,2\n", abstaining("0"), None);
    let second = run("a,label\n0,1\n2,2\n", Reading::default(), Some(first.state));
    assert_eq!(second.scores.start, Scores { rows: 4, right: 2, wrong: 0 });
}

#[test]
fn a_table_may_have_twenty_thousand_rules_and_no_more() {
    let read = |count: usize| {
        let header: String = (0..count).map(|rule| format!("r{rule},")).collect();
        let table = format!("{header}label\n{}x\n", "x,".repeat(count));
        rules::Examples::read(Source::from_bytes("v.csv", table), &Reading::default()).map(|it| it.rules().len())
    };
    assert_eq!(read(20_000), Ok(20_000));
    assert_eq!(read(20_001).unwrap_err().cause, "there are 20001 rules; the limit is 20000");
}

#[test]
fn a_rule_that_a_tiny_first_table_took_for_text_is_not_left_out_for_good() {
    let go_on = |rows: String, state| {
        let table = Source::from_bytes("v.csv", format!("text,a,b,label\nhi,y,x,x\n{rows}"));
        rules::learn(table, &Options::default(), state, &mut ())
    };
    let first = go_on(String::new(), None).unwrap();
    assert_eq!(first.rules, ["b"]);
    assert_eq!(go_on("x,,y,y\n".into(), Some(first.state.clone())).unwrap().rules, ["b"]);
    let refusal = go_on("ho,y,,y\n".repeat(60), Some(first.state)).unwrap_err().to_string();
    assert!(
        refusal.contains("it does not know \"a\". Leave them out with --ignore, or start a new state"),
        "{refusal}"
    );
}

#[test]
fn an_order_file_keeps_a_byte_order_mark_within_a_header() {
    let learned = learn("first,\u{feff}b,label\nx,x,x\n", Reading::default(), false).unwrap();
    let written = learned.order_file(&learned.rules).to_string();
    assert_eq!(OrderFile::read(Source::from_bytes("order", written)).unwrap().rules, ["first", "\u{feff}b"]);
    let written = learned.order_file(&["ab\u{feff}é".to_owned()]).to_string();
    assert_eq!(OrderFile::read(Source::from_bytes("order", written)).unwrap().rules, ["ab\u{feff}é"]);
}
