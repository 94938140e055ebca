//! States that release 0.1.0 stored, for programs of which more is understood now.
//!
//! Each `stored/NAME.state` is from `palo prolog NAME.pl` on the first 40 of `queries`, and `keep` had `--keep elder/1`.
//! The expected figures are those that it printed.

use palo_core::Outcome;
use palo_files::Source;
use palo_prolog::{Error, Learned, Options, Program, State, learn};

fn sample(file: &str) -> Source {
    Source::open(format!("{}/tests/stored/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn open(name: &str) -> (Program, State) {
    (Program::read([sample(&format!("{name}.pl"))]).unwrap(), State::read(sample(&format!("{name}.state"))).unwrap())
}

fn queries(count: u64) -> String {
    (0..count).map(|n| format!("grand({}, Who).\n", ((n * n * 2_654_435_761) >> 20) % 4)).collect()
}

fn go_on<'p>(program: &'p Program, state: State, queries: String, keep: &[&str]) -> Result<Learned<'p>, Error> {
    let options = Options { keep: keep.iter().map(|&name| name.to_owned()).collect(), ..Options::default() };
    learn(program, Source::from_bytes("queries", queries), &options, Some(state), &mut ())
}

fn saved(learned: &Learned<'_>) -> State {
    State::read(Source::from_bytes("state", learned.state.to_text())).unwrap()
}

fn orders(learned: &Learned<'_>) -> Vec<(String, Vec<usize>)> {
    learned.verdict.result.iter().map(|change| (change.predicate.clone(), change.order.clone())).collect()
}

#[test]
fn each_opens_with_its_result_and_goes_on() {
    let samples: [(_, &[&str], &[usize], _, _); 7] = [
        ("dynamic", &[], &[1, 3, 2, 4], 0.7813634713144516, 15.4),
        ("filled", &[], &[1, 3, 2, 4], 0.7813634713144516, 15.4),
        ("member", &[], &[1, 3, 2, 4], 0.7199507199507198, 21.4),
        ("catch", &[], &[2, 1, 3], 0.7926330787377666, 14.4),
        ("loader", &[], &[2, 1, 3], 0.7926330787377666, 14.4),
        ("grammar", &[], &[2, 1, 3], 0.7926330787377666, 14.4),
        ("keep", &["elder/1"], &[2, 1, 3], 0.7926330787377666, 14.4),
    ];
    for (name, keep, order, mean_gain, inferences) in samples {
        let ((program, state), expected) = (open(name), [("grand/2".to_owned(), order.to_vec())]);
        let opened = go_on(&program, state, queries(40), keep).unwrap_or_else(|fault| panic!("{name}: {fault}"));
        assert_eq!((opened.verdict.outcome, opened.account.known), (Outcome::Improved, 40), "{name}");
        assert_eq!(orders(&opened), expected, "{name}");
        let steps = &opened.verdict.certificate.steps;
        assert_eq!((steps.len(), steps[0].evidence.mean_gain), (1, mean_gain), "{name}");
        assert_eq!(opened.inferences.result, inferences, "{name}");

        let later = go_on(&program, saved(&opened), queries(3000), keep).unwrap();
        assert_eq!((later.verdict.outcome, later.account.known), (Outcome::LocalOptimum, 40), "{name}");
        assert_eq!(later.verdict.certificate.steps[0].evidence.mean_gain, mean_gain, "{name}");
        assert_eq!(orders(&later), expected, "{name}");
    }
}

#[test]
fn one_in_which_nothing_could_move_opens() {
    let (program, state) = open("freeze");
    let learned = go_on(&program, state, queries(60), &[]).unwrap();
    assert_eq!((learned.has_choice, learned.account.known), (false, 40));
}

#[test]
fn queries_that_the_release_could_not_run_stay_out_of_its_certificate() {
    for name in ["catch", "loader", "grammar"] {
        let (program, state) = open(name);
        let learned = go_on(&program, state, queries(50) + "other(1).\n", &[]).unwrap();
        assert_eq!((learned.account.not_run.count, learned.inferences.queries), (1, 50), "{name}");
    }
}

#[test]
fn another_program_or_another_keep_is_refused() {
    let refusal =
        |program, state, keep| go_on(&open(program).0, open(state).1, queries(40), keep).err().unwrap().to_string();
    assert!(refusal("loader", "catch", &[]).contains("another program"));
    assert!(refusal("keep", "keep", &["grand/2"]).contains("other --keep"));
}

#[test]
fn an_order_that_an_unnamed_file_relies_on_is_refused() {
    let (program, state) = open("unsafe");
    let refusal = go_on(&program, state, queries(40), &[]).err().unwrap().to_string();
    assert!(refusal.contains("let grand/2 be reordered in a way that is now known to be unsafe"), "{refusal}");
}
