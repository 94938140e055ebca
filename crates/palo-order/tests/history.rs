//! Histories of tests: what is proven, what is not, and that the order which is scored is the one which is given.

mod support;

use palo_core::{Choices, Method, Outcome, Population};
use palo_order::{Columns, Options, Rule, Runner};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use support::{Row, learn, paid, row, table, tests, tests_of};

/// Twelve tests in three modules, of which later ones are quicker and break more often, for some cycles at a time.
fn history(seed: u64, cycles: usize) -> Vec<Vec<Row>> {
    let (mut rng, mut broken) = (Pcg64::seed_from_u64(seed), [false; 12]);
    let mut run = |test: usize| {
        broken[test] = rng.random_bool(if broken[test] { 0.6 } else { 0.004 * test as f64 });
        row(
            format!("m{}.py::t{test:02}", test / 4),
            f64::from(rng.random_range(1..4) * (13 - test as u32)),
            broken[test],
        )
    };
    (0..cycles).map(|_| (0..12).map(&mut run).collect()).collect()
}

fn stopped_at_failure(mut cycle: Vec<Row>) -> Vec<Row> {
    cycle.truncate(cycle.iter().position(|row| row.2).map_or(cycle.len(), |place| place + 1));
    cycle
}

#[test]
fn a_rule_is_proven_and_speaks_only_of_the_cycles_tested() {
    let found = tests(&history(1, 120), &Options::default());
    let certificate = &found.verdict.certificate;
    assert_eq!((found.verdict.outcome, certificate.population), (Outcome::Improved, Population::History));
    assert_eq!((certificate.delta, found.verdict.problems_used), (0.05, 120));
    assert!(certificate.steps[0].evidence.risk <= 0.05 / 9.0 + 1e-12, "nine tests share δ");
    assert!(found.result.time < 0.5 * found.start_time);
}

#[test]
fn each_cycle_is_scored_in_the_order_that_was_given_before_it() {
    let cycles = history(2, 60);
    for emit in [None, Some(Runner::Pytest), Some(Runner::Nextest)] {
        let (options, mut compared) = (Options { emit, ..Options::default() }, 0);
        for next in (20..60).filter(|&next| cycles[next].iter().any(|row| row.2)) {
            let (before, after) = (tests(&cycles[..next], &options), tests(&cycles[..=next], &options));
            assert_eq!(after.start_time - before.start_time, paid(&cycles[next]));
            if before.best_guess.rule == after.best_guess.rule {
                let rows =
                    before.verdict.best_guess.iter().flat_map(|name| cycles[next].iter().find(|row| row.0 == *name));
                assert_eq!(after.best_guess.time - before.best_guess.time, paid(rows));
                compared += 1;
            }
        }
        assert!(compared > 10);
    }
}

#[test]
fn failures_come_first_then_new_tests_and_a_test_that_is_lacking_has_not_passed() {
    let mut cycles = history(3, 120);
    cycles.push(cycles[0].iter().map(|(name, time, _)| row(name, *time, name.ends_with("t01"))).collect());
    cycles.push(vec![row("m0.py::t00", 20.0, true)]);
    let found = tests(&cycles, &Options::default());
    let mut first = found.verdict.result[..2].to_vec();
    first.sort();
    assert_eq!((found.result.unseen_at, found.verdict.result.len()), (2, 12));
    assert_eq!(first, ["m0.py::t00", "m0.py::t01"]);
}

#[test]
fn runs_that_stop_at_a_failure_prove_a_real_gain_and_no_false_one() {
    let real: Vec<_> = history(4, 300).into_iter().map(stopped_at_failure).collect();
    assert_eq!(tests(&real, &Options::default()).verdict.outcome, Outcome::Improved);

    for (seed, chosen) in (0..20).zip([1.0, 0.5].into_iter().cycle()) {
        let mut rng = Pcg64::seed_from_u64(seed);
        let mut cycle = || {
            let mut rows: Vec<Row> = (0..20).map(|test| row(test, 1.0, rng.random_bool(0.06))).collect();
            rows.retain(|_| rng.random_bool(chosen));
            rows
        };
        let chance: Vec<_> = (0..200).map(|_| stopped_at_failure(cycle())).collect();
        let found = tests(&chance, &Options::default());
        assert!(
            found.verdict.outcome == Outcome::Undecided && found.cut_short_cycles + found.left_out_cycles > 50,
            "seed {seed}"
        );
    }
}

/// Cycles of tests that are alike, each chosen and failing by pure chance.
fn chance(seed: u64, tests: usize, chosen: f64, failing: f64) -> Vec<Vec<Row>> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let mut run = |test| rng.random_bool(chosen).then(|| row(test, 1.0, rng.random_bool(failing)));
    (0..300).map(|_| (0..tests).filter_map(&mut run).collect()).collect()
}

#[test]
fn chosen_tests_that_stop_after_several_failures_or_on_several_workers_prove_nothing_by_chance() {
    for (seed, (failures, stragglers)) in (0..9).zip([(2, 0), (1, 4), (3, 2)].into_iter().cycle()) {
        let mut cycles = chance(seed, 80, 0.5, 0.1);
        for cycle in &mut cycles {
            let stop = (0..cycle.len()).filter(|&place| cycle[place].2).nth(failures - 1);
            cycle.truncate(stop.map_or(usize::MAX, |place| place + 1 + stragglers));
        }
        let found = tests(&cycles, &Options::default());
        assert_eq!(found.verdict.outcome, Outcome::Undecided, "seed {seed}");
        assert!(found.cut_short_cycles + found.left_out_cycles > 200, "seed {seed}");
    }
}

#[test]
fn chosen_tests_that_run_to_their_end_prove_a_real_gain() {
    let (mut cycles, mut rng) = (history(6, 300), Pcg64::seed_from_u64(6));
    cycles.iter_mut().for_each(|cycle| cycle.retain(|_| rng.random_bool(0.6)));
    let found = tests(&cycles, &Options::default());
    assert!(found.verdict.outcome == Outcome::Improved && 3 * found.left_out_cycles < found.failing_cycles);
}

#[test]
fn rows_with_their_failures_last_are_not_the_order_that_ran() {
    let mut cycles = chance(1, 20, 1.0, 0.06);
    cycles.iter_mut().for_each(|cycle| cycle.sort_by_key(|row| row.2));
    assert_eq!(tests(&cycles, &Options::default()).verdict.outcome, Outcome::Undecided);

    let (mut cycles, options) =
        (history(1, 120), Options { start: Some(vec!["m0.py::t00".into()]), ..Options::default() });
    cycles.iter_mut().for_each(|cycle| cycle.sort_by_key(|row| row.2));
    assert_eq!(tests(&cycles, &options).left_out_cycles, 0);
}

#[test]
fn tests_that_are_marked_as_not_run_after_a_failure_are_unknown() {
    for word in ["skipped", "Not run", "CANCELLED"] {
        let mut text = table(&[]);
        for (number, cycle) in chance(2, 20, 1.0, 0.06).into_iter().enumerate() {
            let ran = stopped_at_failure(cycle);
            text.extend((0..20).map(|test| match ran.get(test) {
                Some((.., failed)) => format!("{number};{test};1;{}\n", u8::from(*failed)),
                None => format!("{number};{test};0;{word}\n"),
            }));
        }
        let found = tests_of(learn(&text, &Options::default(), None).unwrap());
        assert!(found.verdict.outcome == Outcome::Undecided && found.cut_short_cycles > 150, "{word}");
    }
}

#[test]
fn a_rule_that_wins_often_but_loses_more_time_is_vetoed() {
    let mut cycles = vec![vec![row("slow", 10.0, false), row("quick", 1.0, true)]; 40];
    assert_eq!(tests(&cycles, &Options::default()).verdict.outcome, Outcome::Improved);
    cycles.push(vec![row("slow", 10.0, true), row("quick", 1000.0, false)]);
    let found = tests(&cycles, &Options::default());
    assert_eq!((found.verdict.outcome, found.best_guess.rule), (Outcome::Undecided, Rule::Start));
}

#[test]
fn too_few_cycles_leave_the_order_in_which_the_tests_ran() {
    let ran = |names: &str| names.chars().map(|name| row(name, 1.0, name == 'd')).collect();
    let cycles = [ran("abcd"), ran("anb"), ran("mabncd")];
    let found = tests(&cycles, &Options::default());
    assert_eq!((found.verdict.outcome, found.verdict.result.concat().as_str()), (Outcome::Undecided, "mabncd"));
    assert_eq!(found.verdict.best_guess[0], "d");
    assert!(found.verdict.more_problems.is_some());
    let found = tests(&[ran("abdc")], &Options { emit: Some(Runner::Pytest), ..Options::default() });
    assert!(found.result.unseen_at == 4 && found.result.emitted.unwrap().contains("UNSEEN_AT = 4"));
    assert_eq!(tests(&cycles[..2], &Options::default()).verdict.result.concat(), "anbcd");
}

#[test]
fn a_start_that_is_best_already_is_not_beaten() {
    let cycles = vec![vec![row("slow", 10.0, false), row("quick", 1.0, true)]; 40];
    let found = tests(&cycles, &Options { start: Some(vec!["quick".into(), "gone".into()]), ..Options::default() });
    assert_eq!((found.verdict.outcome, found.start_time), (Outcome::Undecided, 40.0));
    assert_eq!(found.verdict.result, ["quick", "slow"]);
}

#[test]
fn a_state_and_a_stream_give_what_one_run_does_and_use_no_cycle_twice() {
    let (cycles, options) = (history(5, 120), Options::default());
    let whole = tests(&cycles, &options).verdict;
    assert_eq!(
        tests(&cycles, &Options { choices: Choices { stream: true, ..Choices::default() }, ..Options::default() })
            .verdict,
        whole
    );

    let first = learn(&table(&cycles[..50]), &options, None).unwrap();
    let second = learn(&table(&cycles), &options, Some(&first)).unwrap();
    assert_eq!((second.tally.known_problems, tests_of(second).verdict), (50, whole.clone()));

    let refusal = |text: &str, options: &Options| learn(text, options, Some(&first)).unwrap_err().to_string();
    assert!(refusal(&table(&cycles[10..]), &options).contains("--all-new"));
    assert!(
        refusal(
            &table(&cycles),
            &Options { choices: Choices { delta: Some(0.1), ..Choices::default() }, ..Options::default() }
        )
        .contains("--delta 0.05")
    );
    assert!(refusal(&table(&cycles), &Options { emit: Some(Runner::Pytest), ..Options::default() }).contains("--emit"));
    let rest = learn(
        &table(&cycles[50..]),
        &Options { choices: Choices { all_new: true, ..Choices::default() }, ..Options::default() },
        Some(&first),
    )
    .unwrap();
    assert_eq!(tests_of(rest).verdict, whole);
}

#[test]
fn cycles_are_known_by_id_and_joined_by_group() {
    let rows = |cycles: std::ops::Range<usize>| {
        let lines = cycles.map(|cycle| format!("{cycle},a,9,0,{0}\n{cycle},b,1,1,{0}\n", cycle / 10));
        "Cycle,Name,Duration,Verdict,Day\n".to_owned() + &lines.collect::<String>()
    };
    let by_id = Options { columns: Columns { id: Some("Cycle".into()), ..Columns::default() }, ..Options::default() };
    let first = learn(&rows(0..30), &by_id, None).unwrap();
    assert_eq!(tests_of(learn(&rows(20..40), &by_id, Some(&first)).unwrap()).verdict.problems_used, 40);

    let by_day = Options { columns: Columns { group: Some("Day".into()), ..Columns::default() }, ..Options::default() };
    let verdict = tests_of(learn(&rows(0..40), &by_day, None).unwrap()).verdict;
    assert_eq!((verdict.problems_used, verdict.outcome), (4, Outcome::Undecided));
}

#[test]
fn figure_1_climbs_to_a_rule_and_halts() {
    let cycles = vec![vec![row("slow", 10.0, false), row("quick", 1.0, true)]; 2000];
    let options = Options {
        choices: Choices { method: Some(Method::Figure1), epsilon: Some(0.5), ..Choices::default() },
        ..Options::default()
    };
    let verdict = tests(&cycles, &options).verdict;
    assert_eq!((verdict.outcome, verdict.result[0].as_str()), (Outcome::LocalOptimum, "quick"));
}

#[test]
fn pytest_keeps_modules_together_and_nextest_stays_within_its_priorities() {
    let name = |test: usize| format!("m{}.py::t{test}", test % 7);
    let cycles = vec![(0..1000).map(|test| row(name(test), (1000 - test) as f64, test % 400 == 399)).collect(); 30];
    let found = tests(&cycles, &Options { emit: Some(Runner::Pytest), ..Options::default() });
    assert_eq!(found.verdict.result.chunk_by(|a, b| a[..2] == b[..2]).count(), 7);
    assert!(found.result.emitted.unwrap().contains(&format!("[\n    \"{}\",\n", found.verdict.result[0])));

    let config = tests(&cycles, &Options { emit: Some(Runner::Nextest), ..Options::default() }).result.emitted.unwrap();
    let mut priorities: Vec<i32> =
        config.lines().filter_map(|line| line.strip_prefix("priority = ")?.parse().ok()).collect();
    assert_eq!(priorities.last(), Some(&98), "new tests follow the two failures");
    priorities.sort_unstable();
    assert!(priorities.into_iter().eq(-100..=100));
    assert_eq!(config.matches("test(=").count(), 1000);
}

#[test]
fn the_jobs_of_a_table_are_not_credited_with_each_others_failures() {
    let mut rng = Pcg64::seed_from_u64(0);
    let mut text = "Cycle;Name;Duration;Verdict;Commit;Job\n".to_owned();
    for (commit, failing) in (0..100).map(|commit| (commit, rng.random_range(0..12))) {
        for (job, test) in (0..3).flat_map(|job| (0..12).map(move |test| (job, test))) {
            text += &format!("{};{test};1;{};{commit};{job}\n", 3 * commit + job, u8::from(test == failing && job > 0));
        }
    }
    let (commit, job) = (Some("Commit".to_owned()), Some("Job".to_owned()));
    for columns in [
        Columns { group: commit.clone(), ..Columns::default() },
        Columns { problem: commit.clone(), ..Columns::default() },
        Columns { problem: commit, shard: job, ..Columns::default() },
    ] {
        let verdict = tests_of(learn(&text, &Options { columns, ..Options::default() }, None).unwrap()).verdict;
        assert_eq!((verdict.problems_used, verdict.outcome), (100, Outcome::Undecided));
    }
}

#[test]
fn the_shards_of_a_table_run_side_by_side() {
    let text = "Cycle,Name,Duration,Verdict,Shard\n1,a,5,0,x\n1,b,2,0,y\n1,c,1,1,x\n1,d,2,1,y\n";
    let options =
        Options { columns: Columns { shard: Some("Shard".into()), ..Columns::default() }, ..Options::default() };
    assert_eq!(tests_of(learn(text, &options, None).unwrap()).start_time, 4.0);
}

#[test]
fn tests_that_are_seldom_chosen_are_waited_for() {
    let mut cycles = chance(3, 60, 0.1, 0.1);
    cycles.extend(vec![vec![row(0, 1.0, false), row(1, 1.0, false)]; 30]);
    assert_eq!(tests(&cycles, &Options::default()).verdict.result.len(), 60);
}
