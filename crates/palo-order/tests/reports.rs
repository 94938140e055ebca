//! Histories of JUnit reports as CI leaves them: what the user really waits for, and what is one problem.

mod support;

use std::{fmt::Write, fs};

use palo_core::Outcome;
use palo_order::{Input, Learned, Options, Rule, Runner, State, Tests, palo_files::Source};
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use support::{Row, paid, row, tests_of};

const HOUR: u32 = 3600;

/// A folder of reports.
struct Cache(tempfile::TempDir);

impl Cache {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// A report of pytest's.
    fn add(&self, name: &str, began: u32, rows: &[Row]) {
        self.write(name, &suite(&format!("name='pytest' {}", stamp(began)), rows));
    }

    fn learn(&self, options: &Options, earlier: Option<&Learned>) -> Result<Learned, String> {
        let state = earlier.map(|it| State::read(Source::from_bytes("state", it.state.to_text())).unwrap());
        let input = Input::Paths(vec![self.0.path().to_owned()]);
        palo_order::learn(input, options, state, &mut ()).map_err(|cause| cause.to_string())
    }

    fn tests(&self) -> Tests {
        tests_of(self.learn(&Options::default(), None).unwrap())
    }
}

fn stamp(seconds: u32) -> String {
    let (day, hour, minute) = (1 + seconds / (24 * HOUR), seconds / HOUR % 24, seconds / 60 % 60);
    format!("timestamp='2025-01-{day:02}T{hour:02}:{minute:02}:{:02}'", seconds % 60)
}

/// A row's name is its class, and perhaps `::` and its own.
fn suite(attributes: &str, rows: &[Row]) -> String {
    let mut text = format!("<testsuite {attributes}>");
    for (name, time, fails) in rows {
        let ((class, name), result) =
            (name.split_once("::").unwrap_or((name, "t")), if *fails { "<failure/>" } else { "" });
        _ = write!(text, "<testcase classname='{class}' name='{name}' time='{time}'>{result}</testcase>");
    }
    text + "</testsuite>"
}

/// Tests of one second.
fn alike(tests: std::ops::Range<u32>, failing: Option<u32>) -> Vec<Row> {
    tests.map(|test| row(format!("m{test}"), 1.0, Some(test) == failing)).collect()
}

#[test]
fn the_jobs_of_a_commit_are_one_problem_however_they_are_named_and_whenever_they_start() {
    type Layout = fn(u32, u32) -> String;
    let layouts: [(Layout, u32); 8] = [
        (|run, job| format!("{}.xml", 3 * run + job), 300),
        (|run, job| format!("{}.xml", 3 * run + job), 4),
        (|run, job| format!("{run}/{job}.xml"), 4),
        (|run, job| format!("{run}-job{job}.xml"), 300),
        (|run, job| format!("junit-3.1{job}-{run}.xml"), 300),
        (|run, job| format!("py31{job}/{run}.xml"), 300),
        (|run, job| format!("{:08x}_os{job}/junit.xml", run.wrapping_mul(0x9e37_79b9)), 300),
        (|run, job| format!("{run}/py31{job}/junit.xml"), 300),
    ];
    for (name, apart) in layouts {
        let (cache, mut rng) = (Cache::new(), Pcg64::seed_from_u64(0));
        for run in 0..40 {
            let rows = alike(0..12, Some(rng.random_range(0..12)));
            (0..3).for_each(|job| cache.add(&name(run, job), run * HOUR + job * apart, &rows));
        }
        let verdict = cache.tests().verdict;
        assert_eq!((verdict.problems_used, verdict.outcome), (40, Outcome::Undecided), "{}", name(7, 1));
    }
}

#[test]
fn jobs_with_numbers_of_their_own_are_joined_if_their_names_come_round_in_turn() {
    let (jobs, branches, mut rng) = (Cache::new(), Cache::new(), Pcg64::seed_from_u64(0));
    for run in 0..40 {
        let (report, mut names) = (suite("", &alike(0..12, Some(rng.random_range(0..12)))), ["linux", "mac", "win"]);
        names.shuffle(&mut rng);
        (0..3).for_each(|job| jobs.write(&format!("{}-{}.xml", 3 * run + job, names[job]), &report));
        branches.write(&format!("{run}-{}.xml", if names[0] == "mac" { "dev" } else { "main" }), &report);
    }
    assert_eq!([jobs, branches].map(|cache| cache.tests().verdict.problems_used), [40, 40]);
}

#[test]
fn numbered_jobs_that_do_not_overlap_are_told_by_their_results() {
    // The numbers of jobs, and the seconds from one job to the next and from one commit to the next.
    for (jobs, times) in [(3..=3, None), (2..=2, Some((600, 600))), (2..=5, Some((200, 2 * HOUR)))] {
        let (cache, mut rng, mut number, mut began) = (Cache::new(), Pcg64::seed_from_u64(0), 0, 0);
        for _commit in 0..60 {
            let rows = alike(0..12, rng.random_bool(0.8).then(|| rng.random_range(0..12)));
            for job in 0..rng.random_range(jobs.clone()) {
                began += times.map_or(0, |(within, between)| if job == 0 { between } else { within });
                number += 1;
                cache.write(&format!("{number}.xml"), &suite(&times.map_or(String::new(), |_| stamp(began)), &rows));
            }
        }
        let verdict = cache.tests().verdict;
        assert_eq!((verdict.problems_used, verdict.outcome), (60, Outcome::Undecided), "{jobs:?}");
    }
}

#[test]
fn commits_that_mostly_have_two_or_four_jobs_are_not_cut_into_pairs() {
    let (cache, mut number) = (Cache::new(), 0);
    for commit in 0..50 {
        for job in 0..[2, 4, 3, 4, 2][commit as usize % 5] {
            number += 1;
            cache.add(&format!("{number}.xml"), commit * 2 * HOUR + job * 200, &alike(0..12, Some(commit * 5 % 12)));
        }
    }
    assert_eq!(cache.tests().verdict.problems_used, 50);
}

#[test]
fn failures_that_last_until_they_are_mended_are_no_matrix() {
    for is_timed in [true, false] {
        let (cache, mut rng, mut failing, mut began) = (Cache::new(), Pcg64::seed_from_u64(0), None, 0);
        for run in 0..150 {
            if rng.random_bool(0.3) {
                failing = failing.xor(Some(rng.random_range(0..12)));
            }
            began += rng.random_range(60..2 * HOUR);
            let attributes = if is_timed { stamp(began) } else { String::new() };
            cache.write(&format!("{run}.xml"), &suite(&attributes, &alike(0..12, failing)));
        }
        let verdict = cache.tests().verdict;
        assert_eq!((verdict.problems_used, verdict.outcome), (150, Outcome::Improved));
    }
}

#[test]
fn a_state_goes_on_when_its_reports_turn_out_to_be_jobs() {
    let (cache, mut learned) = (Cache::new(), None);
    for run in 0..30 {
        let report = suite("", &alike(0..12, Some(run * 5 % 12)));
        (0..2).for_each(|job| cache.write(&format!("{}.xml", 2 * run + job), &report));
        if [2, 29].contains(&run) {
            learned = Some(cache.learn(&Options::default(), learned.as_ref()).unwrap());
        }
    }
    assert_eq!(tests_of(learned.unwrap()).verdict.problems_used, 6 + 27);
}

#[test]
fn a_report_of_the_failed_tests_alone_is_a_retry() {
    for (fails_again, failing_cycles) in [(false, 0), (true, 40)] {
        let cache = Cache::new();
        for run in 0..40 {
            cache.add(&format!("{run}/all.xml"), run * HOUR, &alike(0..12, Some(9)));
            cache.add(&format!("{run}/retry.xml"), run * HOUR + 20, &alike(9..10, fails_again.then_some(9)));
        }
        let tests = cache.tests();
        assert_eq!((tests.failing_cycles, tests.cut_short_cycles), (failing_cycles, 0));
    }
}

#[test]
fn set_up_that_an_expected_failure_paid_is_saved_by_no_order() {
    let cache = Cache::new();
    for run in 0..40 {
        let report =
            suite(&stamp(run * HOUR), &[row("m::a", 60.0, true), row("m::b", 0.0, false), row("m::c", 1.0, true)]);
        cache.write(&format!("{run}.xml"), &report.replacen("<failure/>", "<skipped type='pytest.xfail'/>", 1));
    }
    let tests = cache.tests();
    assert_eq!((tests.verdict.outcome, tests.best_guess.time), (Outcome::Undecided, tests.start_time));
}

#[test]
fn a_report_of_no_tests_leaves_a_state_as_it_was() {
    let (cache, options) = (Cache::new(), Options::default());
    cache.add("junit.xml", 0, &alike(0..4, Some(3)));
    let first = cache.learn(&options, None).unwrap();
    cache.write("junit.xml", "<testsuites/>");
    let second = cache.learn(&options, Some(&first)).unwrap();
    cache.add("junit.xml", HOUR, &alike(0..4, Some(3)));
    assert_eq!(tests_of(cache.learn(&options, Some(&second)).unwrap()).verdict.problems_used, 2);
}

#[test]
fn bursts_of_different_commits_are_not_joined() {
    let cache = Cache::new();
    (0..40).for_each(|run| {
        cache.add(&format!("{run}.xml"), run / 4 * HOUR + run % 4 * 60, &alike(0..12, Some(run * 2 / 3 % 12)))
    });
    assert_eq!(cache.tests().verdict.problems_used, 40);
}

#[test]
fn jobs_without_timestamps_are_joined_by_their_names_or_their_commit() {
    let (named, marked) = (Cache::new(), Cache::new());
    for (run, job) in (0..10).flat_map(|run| [(run, 0), (run, 1)]) {
        let report = suite("", &alike(0..4, None));
        named.write(&format!("{run}-{}.xml", ["linux", "mac"][job]), &report);
        let property = format!("><properties><property name='git.commit' value='abcdef{run}'/></properties>");
        marked.write(&format!("{}.xml", 2 * run + job), &report.replacen('>', &property, 1));
    }
    assert_eq!([named, marked].map(|cache| cache.tests().verdict.problems_used), [10, 10]);
}

#[test]
fn the_parts_of_a_date_are_no_matrix() {
    for is_timed in [true, false] {
        let cache = Cache::new();
        for run in 0..84 {
            let attributes = if is_timed { stamp(run * 8 * HOUR) } else { String::new() };
            cache.write(
                &format!("2025-{:02}-{:02}.xml", 1 + run / 28, 1 + run % 28),
                &suite(&attributes, &alike(0..2, None)),
            );
        }
        assert_eq!(cache.tests().verdict.problems_used, 84);
    }
}

#[test]
fn a_failure_in_any_job_of_a_matrix_is_reached_sooner() {
    for failing in [[true, false], [false, true], [true, true]] {
        let cache = Cache::new();
        for (run, job) in (0..30).flat_map(|run| [(run, 0), (run, 1)]) {
            let rows = alike(0..12, failing[job as usize].then_some(8));
            cache.add(&format!("{run}/{job}.xml"), run * HOUR + 4 * job, &rows);
        }
        let found = cache.tests();
        assert_eq!((found.verdict.outcome, found.start_time), (Outcome::Improved, 30.0 * 9.0));
        assert_eq!((found.cut_short_cycles, found.left_out_cycles), (0, 0));
    }
}

#[test]
fn a_test_that_one_job_skips_does_not_make_it_look_stopped() {
    let (cache, all) = (Cache::new(), suite(&stamp(0), &alike(0..4, Some(1))));
    cache.write("1/linux.xml", &all);
    cache.write("1/windows.xml", &all.replace("</testcase></testsuite>", "<skipped/></testcase></testsuite>"));
    assert_eq!(cache.tests().cut_short_cycles, 0);
}

#[test]
fn a_job_of_a_matrix_that_stops_at_its_failure_proves_nothing_by_chance() {
    let (cache, mut rng) = (Cache::new(), Pcg64::seed_from_u64(1));
    for run in 0..150 {
        let failing = rng.random_range(0..12);
        cache.add(&format!("{run}/a.xml"), run * HOUR, &alike(0..12, None));
        cache.add(&format!("{run}/b.xml"), run * HOUR, &alike(0..failing + 1, Some(failing)));
    }
    let found = cache.tests();
    assert!(found.verdict.outcome == Outcome::Undecided && found.cut_short_cycles > 120);
}

#[test]
fn shards_run_side_by_side_in_their_own_files_or_merged_into_one() {
    for (failing, outcome, wait) in [(6, Outcome::Undecided, 1.0), (11, Outcome::Improved, 6.0)] {
        let caches = [Cache::new(), Cache::new(), Cache::new()];
        for run in 0..30 {
            let attributes = format!("name='pytest' {}", stamp(run * HOUR));
            let shards = [0..6, 6..12].map(|tests| suite(&attributes, &alike(tests, Some(failing))));
            for (shard, text) in shards.iter().enumerate() {
                caches[0].write(&format!("{run}/{shard}.xml"), text);
                caches[1].write(&format!("{run}-{shard}.xml"), text);
            }
            caches[2].write(&format!("{run}.xml"), &format!("<testsuites>{}</testsuites>", shards.concat()));
        }
        for found in caches.map(|cache| cache.tests()) {
            assert_eq!((found.verdict.outcome, found.start_time), (outcome, 30.0 * wait));
        }
    }
}

#[test]
fn workers_share_a_jobs_tests() {
    for (time, outcome) in [("4.01", Outcome::Undecided), ("32.01", Outcome::Improved)] {
        let (cache, rows) = (Cache::new(), (0..8).map(|test| row(test, 4.0, test == 7)).collect::<Vec<_>>());
        for run in 0..30 {
            cache.write(&format!("{run}.xml"), &suite(&format!("time='{time}' {}", stamp(run * HOUR)), &rows));
        }
        assert_eq!(cache.tests().verdict.outcome, outcome);
    }

    // On two workers, c begins when b ends.
    let case = |name, began, time, result| {
        format!("<testcase name='{name}' timestamp='2025-01-01T00:00:0{began}Z' time='{time}'>{result}</testcase>")
    };
    let (cache, cases) =
        (Cache::new(), [case("c", 2.5, 1, "<failure/>"), case("a", 0.5, 5, ""), case("b", 0.5, 2, "")]);
    cache.write("1.xml", &format!("<testsuites uuid='1'><testsuite>{}</testsuite></testsuites>", cases.concat()));
    assert_eq!(cache.tests().start_time, 3.0);
}

#[test]
fn set_up_that_any_first_test_would_pay_is_not_saved() {
    let suite_wide = [row("a::x", 9.0, false), row("b::x", 0.1, true), row("b::y", 0.1, false)];
    let of_a_class = [row("a::x", 0.1, false), row("b::x", 9.0, false), row("b::y", 0.1, true)];
    let of_a_module = [row("a::x", 0.1, false), row("m.B::x", 9.0, false), row("m.C::y", 0.1, true)];
    for rows in [suite_wide, of_a_class, of_a_module] {
        let cache = Cache::new();
        (0..60).for_each(|run| cache.add(&format!("{run}.xml"), run * HOUR, &rows));
        let found = cache.tests();
        assert!(found.verdict.outcome == Outcome::Undecided && found.best_guess.time > 0.98 * found.start_time);
    }
}

#[test]
fn one_run_in_another_order_tells_a_slow_test_from_set_up() {
    for (times, outcome) in [([1.0, 9.0], Outcome::Improved), ([9.9, 0.1], Outcome::Undecided)] {
        let cache = Cache::new();
        cache.add("0.xml", 0, &[row("quick", times[0], false), row("slow", times[1], false)]);
        for run in 1..30 {
            cache.add(&format!("{run}.xml"), run * HOUR, &[row("slow", 9.0, false), row("quick", 1.0, true)]);
        }
        assert_eq!(cache.tests().verdict.outcome, outcome);
    }
}

/// Three modules of four tests, in which the one at `slow` takes 20 seconds longer.
fn with_slow_test(slow: u32, failing: u32) -> Vec<Row> {
    let time = |test| if test == slow { 21.0 } else { 1.0 };
    (0..12).map(|test| row(format!("m{}::t{test}", test / 4), time(test), test == failing)).collect()
}

#[test]
fn a_fixture_that_a_later_test_sets_up_is_saved_by_no_order() {
    // It is first needed in the middle of a module, or at the start of a later one.
    for slow in [2, 4] {
        let (cache, mut rng) = (Cache::new(), Pcg64::seed_from_u64(0));
        for run in 0..100 {
            cache.add(&format!("{run}.xml"), run * HOUR, &with_slow_test(slow, rng.random_range(0..12)));
        }
        let found = cache.tests();
        assert_eq!(found.verdict.outcome, Outcome::Undecided, "{slow}");
        assert!(found.best_guess.time > 0.95 * found.start_time && found.set_up_time > 0.3 * found.start_time);
    }
}

#[test]
fn a_handful_of_slow_tests_are_no_fixture() {
    let (cache, time) = (Cache::new(), |test| if test % 5 == 2 { 10.0 } else { 0.1 });
    let rows: Vec<Row> = (0..20).map(|test| row(format!("m::t{test}"), time(test), test == 19)).collect();
    (0..20).for_each(|run| cache.add(&format!("{run}.xml"), run * HOUR, &rows));
    let found = cache.tests();
    assert!(found.verdict.outcome == Outcome::Improved && found.result.time < 0.1 * found.start_time);
}

#[test]
fn a_slow_test_is_put_off_with_credit_once_it_has_been_as_slow_after_the_others() {
    for (slow_when_reversed, wait) in [(2, 1.0), (11, 21.0)] {
        let (cache, mut reversed) = (Cache::new(), with_slow_test(slow_when_reversed, 3));
        reversed.reverse();
        cache.add("0.xml", 0, &reversed);
        let first = cache.learn(&Options::default(), None).unwrap();
        cache.add("1.xml", HOUR, &with_slow_test(2, 3));
        let second = cache.learn(&Options::default(), Some(&first)).unwrap();
        let [first, second] = [first, second].map(|it| tests_of(it).best_guess.time);
        assert_eq!(second - first, wait);
    }
}

#[test]
fn a_set_up_script_is_paid_first_and_is_no_test() {
    let (cache, rows) =
        (Cache::new(), [row("@setup-script:db", 30.0, false), row("a", 1.0, true), row("b", 1.0, false)]);
    (0..30).for_each(|run| cache.write(&format!("{run}.xml"), &suite(&stamp(run * HOUR), &rows)));
    let found = tests_of(cache.learn(&Options { emit: Some(Runner::Nextest), ..Options::default() }, None).unwrap());
    assert_eq!((found.verdict.outcome, found.start_time), (Outcome::Undecided, 30.0 * 31.0));
    assert_eq!(found.verdict.result, ["a::t", "b::t"]);
}

#[test]
fn attempts_are_one_test_and_a_retry_that_passes_is_no_failure() {
    for (attempts, wait) in
        [("Z", 1), ("zzZ", 3), ("ZZZ", 3), ("Zz", 0), ("ZbZz", 0), ("aZbZ", 3), ("zZz", 3), ("Zzz", 3)]
    {
        let cache = Cache::new();
        let rows: Vec<Row> = attempts.chars().map(|it| row(it.to_ascii_lowercase(), 1.0, it.is_uppercase())).collect();
        cache.add("1.xml", 0, &rows);
        let found = cache.tests();
        assert_eq!((found.failing_cycles, found.start_time), (u64::from(wait > 0), f64::from(wait)), "{attempts}");
    }
}

#[test]
fn classes_go_by_their_timestamps_and_without_any_their_order_must_be_given() {
    let (split, merged, untimed) = (Cache::new(), Cache::new(), Cache::new());
    for run in 0..30 {
        let classes = [("A", 1, 20.0), ("B", 21, 20.0), ("Z", 0, 1.0)].map(|(class, began, time)| {
            let rows = [row(class, time, class == "Z")];
            untimed.write(&format!("{run}/TEST-{class}.xml"), &suite("", &rows));
            let text = suite(&stamp(run * HOUR + began), &rows);
            split.write(&format!("{run}/TEST-{class}.xml"), &text);
            text
        });
        merged.write(&format!("{run}.xml"), &format!("<testsuites>{}</testsuites>", classes.concat()));
    }
    for found in [split.tests(), merged.tests()] {
        assert_eq!((found.verdict.outcome, found.start_time), (Outcome::Undecided, 30.0));
        assert_eq!(found.verdict.result, ["Z::t", "A::t", "B::t"]);
    }
    let found = untimed.tests();
    assert_eq!((found.verdict.outcome, found.unordered_cycles), (Outcome::Undecided, 30));
    let options = Options { start: Some(["A::t", "B::t", "Z::t"].map(String::from).to_vec()), ..Options::default() };
    assert_eq!(tests_of(untimed.learn(&options, None).unwrap()).verdict.outcome, Outcome::Improved);
}

#[test]
fn runs_without_timestamps_need_numbers_or_dates_in_their_names() {
    let latest = |names: [&str; 3]| {
        let cache = Cache::new();
        for (name, tests) in names.into_iter().zip([["a", "b"], ["a", "b"], ["b", "a"]]) {
            cache.write(&format!("{name}/r.xml"), &suite("", &tests.map(|test| row(test, 1.0, false))));
        }
        cache.learn(&Options::default(), None).map(|learned| tests_of(learned).verdict.result[0].clone())
    };
    for names in [
        ["9-f00d", "10-beef", "11-0abc"],
        ["at 30-12-2024", "at 31-12-2024", "at 01-01-2025"],
        ["v1.9", "v1.10", "v2.0"],
    ] {
        assert_eq!(latest(names).as_deref(), Ok("b::t"), "{names:?}");
    }
    for names in [["5b5b852", "0ab8318", "fe12c09"], ["old", "main", "new"]] {
        assert!(latest(names).unwrap_err().contains("oldest first, and add --stream"));
    }
}

#[test]
fn a_status_may_skip_or_fail_a_test() {
    let counts = |case: &str| {
        let cache = Cache::new();
        cache.write("1.xml", &format!("<testsuite><testcase name='a' {case}</testcase></testsuite>"));
        let tally = cache.learn(&Options::default(), None).unwrap().tally;
        (tally.ending_rows, tally.skipped_rows)
    };
    assert_eq!(counts("status='disabled'>"), (0, 1));
    assert_eq!(counts("status='notrun' result='suppressed' time='0'>"), (0, 1));
    assert_eq!(counts("status='notrun' time='0'><skipped message='SKIP_RETURN_CODE=77'/>"), (0, 1));
    assert_eq!(counts("status='notrun' time='0'><skipped message='Unable to find executable'/>"), (1, 0));
    assert_eq!(counts("time='0'><skipped message='Unable to find executable gcc'/>"), (0, 1));
    assert_eq!(counts("status='run' time='1'>"), (0, 0));
}

#[test]
fn a_cold_cache_and_a_report_that_is_cut_off_anywhere_stop_nothing() {
    let (cache, options) = (Cache::new(), Options { emit: Some(Runner::Nextest), ..Options::default() });
    let cold = cache.learn(&options, None).unwrap();
    assert!(cold.answer.file(false).contains("all()"));
    cache.add("1.xml", 0, &alike(0..2, None));
    let whole = "<?xml version='1.0'?><testsuite><!-- a --><testcase name='é' time='1'>&amp;<![CDATA[>]]></testcase></testsuite>";
    for end in (0..whole.len()).filter(|&end| whole.is_char_boundary(end)) {
        cache.write("2.xml", &whole[..end]);
        let learned = cache.learn(&options, Some(&cold)).unwrap();
        assert!(learned.tally.notes[0].contains("2.xml") && tests_of(learned).verdict.problems_used == 1);
    }
    cache.write("2.xml", "<testsuite></testcase></testsuite>");
    assert!(cache.learn(&options, None).unwrap_err().contains("2.xml:1:"));
}

#[test]
fn a_state_takes_no_job_as_evidence_whose_run_it_has_counted() {
    let (cache, options) = (Cache::new(), Options::default());
    cache.add("1/a.xml", HOUR, &alike(0..12, Some(5)));
    let first = cache.learn(&options, None).unwrap();
    cache.add("1/b.xml", HOUR + 4, &alike(0..12, Some(5)));
    cache.add("0/a.xml", 0, &alike(0..12, Some(5)));
    let found = tests_of(cache.learn(&options, Some(&first)).unwrap());
    assert_eq!((found.verdict.problems_used, found.failing_cycles, found.overlapping_runs), (1, 1, 2));
}

#[test]
fn a_report_that_is_dated_in_the_future_keeps_no_later_run_out() {
    let (whole, mut learned) = (Cache::new(), None);
    for run in 0..5 {
        let began = if run == 2 { stamp(0).replace("2025", "2925") } else { stamp(run * HOUR) };
        let (latest, report) = (Cache::new(), suite(&began, &alike(0..4, Some(3))));
        whole.write(&format!("{run}.xml"), &report);
        latest.write("junit.xml", &report);
        learned = Some(latest.learn(&Options::default(), learned.as_ref()).unwrap());
    }
    assert_eq!(tests_of(learned.unwrap()).verdict.problems_used, 5);
    let learned = whole.learn(&Options::default(), None).unwrap();
    assert!(learned.tally.notes[0].contains("in the future") && learned.tally.notes[0].contains("2.xml"));
    assert_eq!(tests_of(learned).verdict.problems_used, 4);
}

/// The mean wait in the last 40 of 120 runs, and the last answer, where each run follows the answer before it.
fn closed_loop(kept: u32, has_state: bool) -> (f64, Tests) {
    let (cache, mut rng) = (Cache::new(), Pcg64::seed_from_u64(0));
    let (mut order, mut failing) = ((0..20).map(|test| format!("m{test}::t")).collect::<Vec<_>>(), String::new());
    let (mut wait, mut last) = (0.0, None);
    for run in 0..120 {
        if run % 3 == 0 {
            failing = format!("m{}::t", rng.random_range(0..20));
        }
        let rows: Vec<Row> = order.iter().map(|name| row(name, 1.0, *name == failing)).collect();
        wait += if run >= 80 { paid(&rows) / 40.0 } else { 0.0 };
        cache.add(&format!("{}.xml", run % kept), run * HOUR, &rows);
        let learned = cache.learn(&Options::default(), last.as_ref().filter(|_| has_state)).unwrap();
        order = tests_of(last.insert(learned).clone()).verdict.result;
    }
    (wait, tests_of(last.unwrap()))
}

#[test]
fn a_rolling_window_keeps_its_rule_and_with_a_state_its_proof() {
    let ((wait, found), (stored_wait, stored)) = (closed_loop(30, false), closed_loop(2, true));
    assert!(found.result.rule != Rule::Start && wait < 6.0 && stored_wait < 6.0, "{wait} {stored_wait}");
    assert_eq!(stored.verdict.outcome, Outcome::Improved);
}

#[test]
fn runs_in_random_order_or_with_their_last_failure_first_follow_no_rule() {
    for is_shuffled in [true, false] {
        let (cache, mut rng, mut failed) = (Cache::new(), Pcg64::seed_from_u64(3), None);
        for run in 0..40 {
            let failing = rng.random_range(0..20);
            let mut rows = alike(0..20, Some(failing));
            match failed.replace(failing as usize) {
                Some(last) if !is_shuffled => rows[..=last].rotate_right(1),
                _ => rows.shuffle(&mut rng),
            }
            cache.add(&format!("{run}.xml"), run * HOUR, &rows);
        }
        assert_eq!(cache.tests().result.rule, Rule::Start);
    }
}

#[test]
fn names_that_are_gone_expire_and_leave_the_state() {
    let (mut last, mut sizes) = (None, Vec::new());
    let options = Options { emit: Some(Runner::Pytest), ..Options::default() };
    for run in 0..160 {
        let (cache, mut rows) =
            (Cache::new(), alike(if run < 20 { 0..12 } else { 2..12 }, (run % 4 == 3).then_some(11)));
        rows.insert(0, row(format!("clock::at[{run:03}]"), 1.0, false));
        cache.add("1.xml", run * HOUR, &rows);
        let learned = cache.learn(&options, last.as_ref()).unwrap();
        sizes.push(last.insert(learned).state.to_text().matches("at[").count());
    }
    let found = tests_of(last.unwrap());
    assert_eq!((found.verdict.result.len(), found.cut_short_cycles, found.verdict.outcome), (11, 0, Outcome::Improved));
    assert_eq!(sizes, [1; 160]);
}

#[test]
fn runs_whose_names_all_change_are_still_runs() {
    let cache = Cache::new();
    (0..30).for_each(|run| cache.add(&format!("{run}.xml"), run * HOUR, &alike(4 * run..4 * run + 4, None)));
    let verdict = cache.tests().verdict;
    assert_eq!((verdict.problems_used, verdict.result.len()), (30, 4));
}
