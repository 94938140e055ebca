//! Tables, JUnit reports and ASlib scenarios as they are really written, and as they should not be.

mod support;

use std::path::Path;

use palo_order::{Answer, Columns, Input, Kind, Learned, Options};
use support::{learn, tests_of};

/// Writes the files, and learns from `paths` among them.
fn read(files: &[(&str, &str)], paths: &[&str]) -> Result<Learned, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::create_dir_all(folder.path().join(Path::new(name).parent().unwrap())).unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let input = Input::Paths(paths.iter().map(|path| folder.path().join(path)).collect());
    palo_order::learn(input, &Options::default(), None, &mut ()).map_err(|cause| cause.to_string())
}

#[track_caller]
fn refused(name: &str, text: &str, expected: &str) {
    let message = read(&[(name, text), ("description.txt", "algorithm_cutoff_time: 10")], &[name]).unwrap_err();
    assert!(message.contains(expected), "{message}");
}

fn report(timestamp: &str, tests: &str) -> String {
    let cases = tests.chars().map(|name| format!(r#"<testcase classname="c" name="{name}" time="1"/>"#));
    format!(r#"<testsuite timestamp="{timestamp}">{}</testsuite>"#, cases.collect::<String>())
}

/// The number of runs, and the tests in the order of the latest.
fn summary(learned: Result<Learned, String>) -> (u64, String) {
    let verdict = tests_of(learned.unwrap()).verdict;
    (verdict.problems_used, verdict.result.concat().replace("c::", ""))
}

#[test]
fn a_report_gives_its_failures_skips_and_retries() {
    let text = r#"<?xml version="1.0"?><testsuites><testsuite name="outer"><testsuite name="inner">
        <testcase name="a &amp; b" time="1,234.5"><error><![CDATA[</testcase>]]></error></testcase></testsuite>
        <testcase name="skipped"><skipped/></testcase>
        <testcase classname="" name="flaky" time="1"><flakyFailure time="2"/></testcase>
        <testcase time="0"/></testsuite></testsuites>"#;
    let learned = read(&[("report", text)], &["report"]).unwrap();
    let tally = &learned.tally;
    assert_eq!((tally.rows, tally.ending_rows, tally.skipped_rows, tally.total_cost), (3, 1, 1, 1237.5));
    assert_eq!(tests_of(learned).verdict.result, ["inner::a & b", "outer::skipped", "flaky"]);
}

#[test]
fn runs_go_by_their_timestamps_or_else_by_the_numbers_in_their_names() {
    let (early, late) = (report("2024-01-01T12:00:00+05:00", "ab"), report("2024-01-01T08:00:00 UTC", "ba"));
    let files = [("1.xml", late.as_str()), ("2.xml", &early), ("copy.xml", &early)];
    assert_eq!(summary(read(&files, &["1.xml", "2.xml", "copy.xml"])), (2, "ba".to_owned()));

    let (early, late) = (report("", "ab"), report("", "ba"));
    let files = [("runs/10.xml", late.as_str()), ("runs/2.xml", &early), ("runs/3.xml", &early)];
    assert_eq!(summary(read(&files, &["runs/10.xml", "runs/2.xml", "runs/3.xml"])), (3, "ba".to_owned()));
    assert_eq!(summary(read(&files, &["runs"])), (3, "ba".to_owned()));
    assert_eq!(summary(read(&files, &["runs/3.xml", "runs/10.xml", "runs/2.xml"])), (3, "ab".to_owned()));
}

#[test]
fn an_empty_report_leaves_the_others_in_time_order() {
    let (early, late) = (report("2024-01-01T00:00:00", "ab"), report("2024-01-02T00:00:00", "ba"));
    let files = [("runs/a.xml", late.as_str()), ("runs/b.xml", &early), ("runs/c.xml", "<testsuites/>")];
    assert_eq!(summary(read(&files, &["runs"])), (2, "ba".to_owned()));
}

#[test]
fn a_cycle_that_two_tables_share_counts_once() {
    let table = |rows: &str| format!("Cycle;Name;Duration;Verdict\n{rows}");
    let [old, new, other] = ["1;a;1;0\n2;a;1;1\n", "2;a;1;1\n3;a;1;1\n", "1;a;2;0\n"].map(table);
    let files = [("old.csv", old.as_str()), ("new.csv", &new), ("other.csv", &other)];
    assert_eq!(summary(read(&files, &["old.csv", "new.csv", "new.csv"])).0, 3);
    assert_eq!(summary(read(&files, &["old.csv", "other.csv"])).0, 3);
}

#[test]
fn a_folder_is_one_run_unless_its_reports_repeat_a_test() {
    let (a, b) = (report("", "a"), report("", "b"));
    let files =
        [("ci/1/a.xml", a.as_str()), ("ci/1/deep/b.xml", &b), ("ci/1/pom.xml", "<project/>"), ("ci/2/a.xml", &a)];
    assert_eq!(summary(read(&files, &["ci/1"])), (1, "ab".to_owned()));
    assert_eq!(summary(read(&files, &["ci/1", "ci/2"])).0, 2);
    assert_eq!(summary(read(&files, &["ci"])).0, 2);
}

#[test]
fn a_report_that_is_cut_off_anywhere_is_refused() {
    let whole = report("2024-01-01T00:00:00", "aé");
    for end in (0..whole.len()).filter(|&end| whole.is_char_boundary(end)) {
        refused("r.xml", &whole[..end], "r.xml:1:");
    }
    refused("r.xml", "<testsuite>\n <testcase name='a' time='-1'/>", "r.xml:2:2: the cost \"-1\" is negative");
    refused("r.xml", "<testsuite>\n<testcase name='a'/></testsuite>", "r.xml:2:1: the time of \"a\" is missing");
    refused("r.xml", "<html/>", "not a JUnit report");
    let nested = |depth: usize| {
        "<testsuite>".repeat(depth - 1) + "<testcase name='a' time='1'/>" + &"</testsuite>".repeat(depth - 1)
    };
    assert!(read(&[("r.xml", &nested(256))], &["r.xml"]).is_ok());
    refused("r.xml", &nested(257), "nested deeper than the limit of 256");
}

#[test]
fn a_table_may_be_sorted_any_way_and_spell_its_numbers_as_it_likes() {
    let text = "cycle;name;duration;verdict\n10;b;1,5;0\n9;a;1,250;0\n10;a;1.000,25;1\n9;b;2;0\n";
    let learned = learn(text, &Options::default(), None).unwrap();
    assert_eq!(learned.tally.total_cost, 1005.0);
    assert_eq!(summary(Ok(learned)), (2, "ba".to_owned()));
}

#[test]
fn a_cost_may_be_hours_minutes_and_seconds() {
    let total = |cost: &str| learn(&format!("Cycle;Name;Duration;Verdict\n1;a;{cost};0\n"), &Options::default(), None);
    assert_eq!(total("1:02:03,5").unwrap().tally.total_cost, 3723.5);
    assert!(total("02:03").is_err() && total("1:2:3:4").is_err() && total("0:00:-1").is_err());
}

#[test]
fn builds_that_are_listed_newest_first_go_by_their_numbers() {
    let text = "Cycle;Name;Duration;Verdict\n#10;b;1;0\n#10;a;1;0\n#9;a;1;0\n#9;b;1;0\n";
    assert_eq!(summary(Ok(learn(text, &Options::default(), None).unwrap())), (2, "ba".to_owned()));
}

#[test]
fn cycles_go_by_their_dates_however_those_are_spelled() {
    let latest = |dates: &[&str]| {
        let cycle = |(date, tests): (&&str, [&str; 2])| tests.map(|test| format!("{date};{test};１;0\n")).concat();
        let rows: String = dates.iter().zip([["b", "a"], ["a", "b"], ["a", "b"]]).map(cycle).collect();
        let learned = learn(&format!("Cycle;Name;Duration;Verdict\n{rows}"), &Options::default(), None);
        learned.map(|learned| tests_of(learned).verdict.result.concat()).map_err(|error| error.to_string())
    };
    for dates in [
        ["02/03/2024", "28/02/2024", "01/03/2024"],
        ["3/2/2024 9:05 PM", "2/28/2024", "3/2/2024 11:30 AM"],
        ["02.03.24 10:00:01", "02.03.24 10:00", "01.03.24"],
        ["2 Mar 2024", "28 Feb 2024", "1 Mar 2024"],
        ["June 2, 2024", "May 28, 2024", "June 1, 2024"],
        ["2024/03/02", "2024/02/28", "2024/03/01"],
        ["01/04/2024", "02/03/2024", "01/03/2024"],
    ] {
        assert_eq!(latest(&dates).as_deref(), Ok("ba"), "{dates:?}");
    }
    assert!(latest(&["02/01/2024", "01/02/2024"]).unwrap_err().contains("may be the earlier"));
    assert_eq!(latest(&["1.2.11", "1.3.10", "2.0.0"]).as_deref(), Ok("ab"));
}

#[test]
fn bad_cells_are_refused_with_their_line() {
    for (row, expected) in [
        ("1;a;-2;0", "t.csv:3: the cost \"-2\" is negative"),
        ("1;a;;0", "t.csv:3: the cost is missing"),
        ("1;a;NaN;0", "t.csv:3: the cost \"NaN\" is not a number"),
        ("1;a;inf;0", "t.csv:3: the cost \"inf\" is above the limit"),
        ("1;a;1,234;0", "t.csv:3: the cost \"1,234\" may be 1.234 or 1234"),
        ("1;a;1", "t.csv:3: the verdict \"\""),
        ("1;;1;0", "t.csv:3: the item's name is missing"),
        (";a;1;0", "t.csv:3: the problem is missing"),
    ] {
        refused("t.csv", &format!("Cycle;Name;Duration;Verdict\n1;z;1;0\n{row}\n"), expected);
    }
    refused("t.csv", "Cycle;Name;Duration;Verdict\n", "no rows");
    refused("t.csv", "run,test,time\n1,a,1\n", "Name the column with --problem");
}

#[test]
fn a_long_table_says_what_it_holds_or_its_user_does() {
    let learned = |[problem, item, success]: [&str; 3], kind| {
        let text = format!("{problem},{item},c,s,errors\n1,a,1,Failed,1\n1,b,1,ok,0\n1,c,1,error,1\n1,d,0,skipped,0\n");
        let [problem, item, cost, success] = [problem, item, "c", success].map(|name| Some(name.to_owned()));
        let columns = Columns { problem, item, cost, success, ..Columns::default() };
        let learned = learn(&text, &Options { columns, kind, ..Options::default() }, None);
        learned.map(|it| (it.answer.kind(), it.tally.ending_rows)).map_err(|cause| cause.to_string())
    };
    for (columns, kind, ends) in [
        (["p", "i", "s=failed,error"], Kind::Tests, 2),
        (["p", "i", "s!=passed"], Kind::Tests, 3),
        (["p", "i", "errors!=0"], Kind::Tests, 2),
        (["p", "testName", "s=red"], Kind::Tests, 0),
        (["instance", "i", "s=OK"], Kind::Portfolio, 1),
        (["build", "solver", "s=OK"], Kind::Portfolio, 1),
    ] {
        assert_eq!(learned(columns, None), Ok((kind, ends)), "{columns:?}");
    }
    for columns in [["p", "i", "s=OK"], ["p", "contestant", "s=OK"], ["p", "i", "errors=0"], ["p", "i", "s!=failed"]] {
        assert!(learned(columns, None).unwrap_err().contains("--kind"), "{columns:?}");
        assert_eq!(learned(columns, Some(Kind::Portfolio)).unwrap().0, Kind::Portfolio);
    }
}

#[test]
fn cycles_that_are_named_by_hashes_go_by_a_column_of_times() {
    let latest = |header: &str, [new, old]: [&str; 2], time: Option<&str>| {
        let text = format!(
            "Cycle,Name,Duration,Verdict,{header}\nf0,b,1,0,{new}\nf0,a,1,0,{new}\n0e,a,1,0,{old}\n0e,b,1,0,{old}\n"
        );
        let options =
            Options { columns: Columns { time: time.map(Into::into), ..Columns::default() }, ..Options::default() };
        let learned = learn(&text, &options, None).map_err(|cause| cause.to_string())?;
        Ok::<_, String>((learned.tally.notes.concat().contains("--time"), summary(Ok(learned)).1))
    };
    let sorted = Ok((false, "ba".to_owned()));
    assert_eq!(latest("Started", ["2025-01-02", "2025-01-01"], None), sorted);
    assert_eq!(latest("Epoch", ["1700000100", "1700000000"], Some("epoch")), sorted);
    assert_eq!(latest("Epoch", ["1700000100", "1700000000"], None), Ok((true, "ab".to_owned())));
    let crossed = ["2025-01-02,2024-05-01", "2025-01-01,2024-06-01"];
    assert!(latest("Started,Authored", crossed, None).unwrap_err().contains("choose with --time"));
    assert_eq!(latest("Started,Authored", crossed, Some("Started")), sorted);
    assert!(latest("Started", ["2025-01-02", "soon"], Some("Started")).unwrap_err().contains("for every cycle"));
}

#[test]
fn tables_go_by_their_cycles_and_not_by_their_names() {
    let [late, early] =
        ["10;b;1;0\n10;a;1;0\n", "9;a;1;0\n9;b;1;0\n"].map(|rows| format!("Cycle;Name;Duration;Verdict\n{rows}"));
    assert_eq!(summary(read(&[("10.csv", &late), ("9.csv", &early)], &["10.csv", "9.csv"])), (2, "ba".to_owned()));
}

const ARFF: &str = "@RELATION runs\n@ATTRIBUTE instance_id STRING\n@attribute repetition NUMERIC\n\
    @ATTRIBUTE algorithm STRING\n@ATTRIBUTE runtime NUMERIC\n@ATTRIBUTE runstatus {ok, timeout}\n% a comment\n@DATA\n";

#[test]
fn a_scenario_gives_its_cutoff_and_its_quoted_names() {
    let runs =
        format!("{ARFF}'i,1',1,'it\\'s',?,timeout\n'i,1', 1, \"b\", 2, ok\ni2,1,'it\\'s',11,ok\ni2,1,b,3,crash\n");
    let files = [("s/algorithm_runs.arff", runs.as_str()), ("s/description.txt", "algorithm_cutoff_time: 1.0e+01\n")];
    let Answer::Order(found) = read(&files, &["s"]).unwrap().answer else { panic!("it is not an order") };
    assert_eq!((found.verdict.result.concat().as_str(), found.cutoff, found.costs.start), ("it'sb", Some(10.0), 12.5));

    refused("runs.arff", &format!("{ARFF}i,1,a,?,ok\n"), "runs.arff:9: the cost is missing");
    refused("runs.arff", &format!("{ARFF}i,1,a,2\n"), "runs.arff:9: the row has 4 values");
    refused("runs.arff", &ARFF.replace("runtime", "quality"), "there is no attribute \"runtime\"");
    refused("runs.arff", ARFF, "no runs");
}

#[test]
fn a_scenario_is_read_by_its_first_measure_which_must_be_a_time() {
    let runs = ARFF.replace("runtime NUMERIC", "obj NUMERIC\n@ATTRIBUTE time NUMERIC") + "i,1,a,0.5,7,ok\n";
    let cost = |description: &str| {
        let description = format!("algorithm_cutoff_time: 10\n{description}");
        read(&[("algorithm_runs.arff", &runs), ("description.txt", &description)], &["."]).map(|it| it.tally.total_cost)
    };
    assert_eq!(cost("performance_measures: [time, obj]\nperformance_type: [runtime, solution_quality]"), Ok(7.0));
    assert_eq!(cost("performance_measures: obj\nperformance_type: runtime\nmaximize: no"), Ok(0.5));
    let quality = "performance_measures:\n  - obj\n  - time\nperformance_type:\n  - solution_quality\n  - runtime";
    assert!(cost(quality).unwrap_err().contains("txt:6: performance_type is solution_quality for the measure \"obj\""));
    assert!(cost("maximize:\n- true\n- false").unwrap_err().contains("maximize is true"));
}
