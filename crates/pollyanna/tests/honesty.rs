//! The tests that tell learning from heuristics written by hand (section 3.5.2).

mod support;

use palo_core::Choices;
use std::{path::Path, sync::Arc};

use palo_files::Source;
use pollyanna::{
    Assumptions, Chooser, Domain, Error, Grain, Heuristic, Items, LearnerKind, Options, PlayerFile, Program, RuleBook,
    generator,
    hearts::{self, APPENDIX_II, Game, Hearts, Scoring, Variant},
    jobshop::{self, Instance, JobShop, Shop},
    learn, search, situations, teach,
};
use rand::seq::IndexedRandom;
use support::{agreement, assume, examples, examples_of, position, program, set};

fn sources(path: &Path) -> Vec<(String, String)> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![(path.display().to_string(), std::fs::read_to_string(path).unwrap())],
    }
}

#[test]
fn the_learner_has_no_word_of_any_domain() {
    let domain_words =
        "heart card suit trick deck seat rank void spade job shop machine makespan dispatch queue jobshop";
    let mut files = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    files.retain(|(path, _)| !path.contains("hearts") && !path.contains("jobshop") && !path.ends_with("lib.rs"));
    assert!(files.len() > 30);
    for (path, text) in files {
        let code = text.split("#[cfg(test)]").next().unwrap();
        // The shared session's names have nothing to do with the job shop.
        let code = ["palo_job", "Job,", "Job for"].iter().fold(code.to_owned(), |code, name| code.replace(name, ""));
        let code = code.to_lowercase();
        for word in code.split(|sign: char| !sign.is_alphabetic()) {
            assert!(!domain_words.split(' ').any(|it| it == word.trim_end_matches('s')), "{path} says {word}");
        }
    }
}

/// How many positions of random games the theory gets wrong, given all that happened.
fn inexact(hearts: &Hearts, games: u64) -> usize {
    let (exact, mut wrong) = (Program::in_hindsight(hearts.theory()), 0);
    for mut rng in (0..games).map(generator) {
        let (mut game, mut turns) = (Game::deal(hearts.variant(), &mut rng), Vec::new());
        while !game.is_over() {
            turns.push((*game.position(), game.position().legal().pick(&mut rng)));
            game.play(turns[turns.len() - 1].1);
        }
        for (position, card) in turns {
            let seat = position.table.mover;
            let taken = f64::from(game.table().result()[seat]) - f64::from(position.table.scores[seat]);
            let view = hearts::hindsight(&position, &game).with_options(Items::only(card));
            wrong += usize::from(exact.costs(&view) != [(card, taken.into())]);
        }
    }
    wrong
}

#[test]
fn the_theory_of_hearts_is_exact_in_every_variant() {
    for scoring in [Scoring::Hearts, Scoring::Queen, Scoring::Tricks] {
        for (players, cards) in [(4, 13), (3, 13), (2, 7), (4, 3), (3, 5)] {
            let variant = Variant::new(players, cards, scoring).unwrap();
            assert_eq!(inexact(&Hearts::new(variant), 25), 0, "{variant:?}");
        }
    }
}

#[test]
fn the_theory_of_standard_hearts_is_exact_through_the_pass_and_the_moon() {
    let finished = |seed| {
        let mut rng = generator(seed);
        let mut game = Game::deal(Variant::STANDARD, &mut rng);
        while !game.is_over() {
            game.play(game.position().legal().pick(&mut rng));
        }
        game
    };
    assert!((0..400).filter(|seed| finished(*seed).table().shooter().is_some()).count() >= 2);
    assert_eq!(inexact(&Hearts::new(Variant::STANDARD), 400), 0);
}

#[test]
fn advice_written_into_the_theory_is_caught() {
    for (fact, advice) in [("+ future(c)", "+ future(c) / 2"), ("in out(suit(c)) = REPLY", "in below(c) = REPLY")] {
        let text = Source::from_bytes("advice", hearts::THEORY.replace(fact, advice));
        assert!(inexact(&Hearts::with_theory(Variant::default(), text).unwrap(), 3) > 0, "{advice}");
    }
}

#[test]
fn the_theory_of_a_job_shop_is_exact() {
    let exact = Program::in_hindsight(JobShop::default().theory());
    for (mut rng, jobs) in (0..20).map(generator).zip((2..9).cycle()) {
        let (mut shop, mut turns) = (Shop::new(Arc::new(Instance::random(jobs, 5, &mut rng))), Vec::new());
        let makespan = shop.finish(|shop| {
            turns.push((shop.clone(), shop.queue.pick(&mut rng)));
            turns[turns.len() - 1].1
        });
        for (earlier, job) in turns {
            let cost = exact.costs(&jobshop::hindsight(&earlier, &shop).with_options(Items::only(job)))[0].1;
            assert!((cost.real() - (makespan - earlier.now) as f64).abs() < 1e-6);
        }
    }
}

#[test]
fn a_theory_that_needs_a_hidden_fact_cannot_choose() {
    let without =
        |line: &str| Hearts::with_theory(Variant::default(), Source::from_bytes("t", hearts::THEORY.replace(line, "")));
    for line in hearts::THEORY.lines().filter(|line| line.starts_with("assume") && !line.contains("*=")) {
        assert!(without(line).unwrap_err().to_string().contains("needs the hidden fact"), "{line}");
    }
    let peeking = hearts::THEORY.replace("+ future(c)", "+ future(c) + peek(c)") + "peek(c: card) = [OWNER(c) = 1]\n";
    let Err(Error::File(fault)) = Hearts::with_theory(Variant::default(), Source::from_bytes("t", peeking.clone()))
    else {
        panic!()
    };
    assert_eq!(fault.line, Some(peeking.lines().count() as u64));
}

#[test]
fn each_teacher_leads_to_behaviour_of_its_own() {
    let (hearts, teachers) = (Hearts::default(), ["appendix-ii", "lowest-card", "shortest-suit", "most-cards-out"]);
    let learned = teachers.map(|teacher| search(hearts.theory(), &examples(&hearts, teacher, 40, 1)));
    for (own, teacher) in teachers.into_iter().enumerate() {
        let unseen = examples(&hearts, teacher, 400, 2);
        for (pupil, assumptions) in learned.iter().enumerate() {
            let agreement = agreement(&hearts, assumptions, &unseen);
            assert!(
                if pupil == own { agreement > 0.93 } else { agreement < 0.9 },
                "{teacher}: {agreement} {assumptions}"
            );
        }
    }
}

fn is_explained<D: Domain>(domain: &D, teacher: &str, count: usize) -> bool {
    let teacher = D::teacher(teacher).unwrap();
    let lines: String =
        teach(domain, &teacher, 3).take(count).map(|it| domain.write(&it.position, it.choice) + "\n").collect();
    let options = Options {
        learner: LearnerKind::Search,
        choices: Choices { method: Some(palo_core::Method::Figure1), ..Choices::default() },
        ..Options::default()
    };
    learn(domain, Source::from_bytes("examples", lines), &options, None, &mut ()).unwrap().fit.explained
}

#[test]
fn teachers_with_no_reason_are_unexplained() {
    let (hearts, shop) = (Hearts::default(), JobShop::default());
    let guess = search(hearts.theory(), &examples(&hearts, "random", 30, 1));
    let unseen = examples(&hearts, "random", 2000, 2);
    let chance = pollyanna::agreement(&unseen, |view| view.options());
    assert!((agreement(&hearts, &guess, &unseen) - chance).abs() < 0.03);
    assert_eq!(["mwkr", "lpt", "random"].map(|teacher| is_explained(&shop, teacher, 40)), [true, false, false]);
}

fn planted_sets_are_recovered<D: Domain>(domain: &D, trials: u64) {
    let (candidates, mut total) = (domain.theory().candidates(Grain::Coarse), 0.0);
    let root = examples_of(domain, &|it, _| program(domain, "root").choose(&domain.view(it)), 20, 0);
    let mut rng = generator(1);
    let sets =
        std::iter::repeat_with(|| Assumptions::from(candidates.sample(&mut rng, 3).cloned().collect::<Vec<_>>()));
    let is_telling = |set: &Assumptions| {
        let planted = Program::new(domain.theory(), set).unwrap();
        agreement(domain, set, &root) < 0.8 && root.iter().any(|it| planted.choose(&it.view) != it.view.options())
    };
    for (seed, set) in (0..trials).zip(sets.filter(is_telling)) {
        let planted = Program::new(domain.theory(), &set).unwrap();
        let taught = examples_of(domain, &|position, _| planted.choose(&domain.view(position)), 260, seed);
        total += agreement(domain, &search(domain.theory(), &taught[..60]), &taught[60..]);
    }
    assert!(total / trials as f64 > 0.95, "{}", total / trials as f64);
}

#[test]
fn a_search_that_screens_many_examples_still_fits_them_all() {
    let (shop, teacher) = (JobShop::default(), "mopnr");
    let taught = examples(&shop, teacher, 600, 1);
    assert_eq!(agreement(&shop, &search(shop.theory(), &taught), &taught), 1.0);
}

#[test]
fn a_planted_set_of_assumptions_is_recovered() {
    planted_sets_are_recovered(&Hearts::default(), 5);
    planted_sets_are_recovered(&JobShop::default(), 5);
}

#[test]
fn other_rules_give_other_heuristics_from_the_same_text() {
    let variants =
        [Scoring::Hearts, Scoring::Queen, Scoring::Tricks].map(|it| Hearts::new(Variant::new(4, 13, it).unwrap()));
    let choices = |assumptions: &str, hand: &str, played: &str| {
        variants.each_ref().map(|it| program(it, assumptions).choose(&it.view(&position(it, hand, 1, played).unwrap())))
    };
    let unable_to_follow = "QS 5S 4S 3S 2S KH 4H 3H 2H AD 4D 3D 2D";
    assert_eq!(choices(APPENDIX_II, unable_to_follow, "9C"), ["KH", "QS", "AD"].map(set));
    assert_eq!(choices("root", unable_to_follow, "9C")[1], set("QS"));
    let last_to_a_clean_trick = "KC 2C 5S 4S 3S 2S 4H 3H 2H 5D 4D 3D 2D";
    for assumptions in [APPENDIX_II, "root"] {
        assert_eq!(choices(assumptions, last_to_a_clean_trick, "9C 8C 7C"), ["KC", "KC", "2C"].map(set));
    }
    let tricks = RuleBook::new(variants[2].theory(), &assume(APPENDIX_II), &situations(&variants[2], 1000, 0)).unwrap();
    assert!(!tricks.to_string().contains("points"), "{tricks}");
}

#[test]
fn a_stored_player_replays_from_the_exact_text() {
    let hearts = Hearts::default();
    let taught = examples(&hearts, "monte-carlo", 150, 1);
    let heuristic = LearnerKind::Repair(Some(assume(APPENDIX_II))).fit(hearts.theory(), &taught);
    assert!(!heuristic.repairs.is_empty());
    let stored = PlayerFile {
        ranges: Default::default(),
        setting: hearts.variant(),
        theory: hearts.theory().text().to_owned(),
        heuristic: heuristic.clone(),
        proven: false,
    };

    let read = PlayerFile::<Variant>::read(Source::from_bytes("player", stored.to_text())).unwrap();
    assert_eq!(read.theory, hearts::THEORY);
    let replayed = Hearts::with_theory(read.setting, Source::from_bytes("theory", read.theory)).unwrap();
    let choices = |hearts: &Hearts, heuristic: &Heuristic| {
        let chooser = Chooser::new(hearts.theory(), heuristic).unwrap();
        taught.iter().map(|example| chooser.choose(&example.view)).collect::<Vec<_>>()
    };
    assert_eq!(choices(&replayed, &read.heuristic), choices(&hearts, &heuristic));
    assert_ne!(choices(&replayed, &read.heuristic.assumptions.into()), choices(&hearts, &heuristic));
    for assumption in
        hearts.theory().candidates(Grain::Fine).into_iter().chain(JobShop::default().theory().candidates(Grain::Fine))
    {
        assert_eq!(assumption.to_string().parse(), Ok(assumption));
    }
}

#[test]
fn a_search_finds_the_same_with_any_number_of_threads() {
    let shop = JobShop::default();
    let examples = support::examples(&shop, "random", 30, 0);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| pollyanna::search(shop.theory(), &examples))
    });
    assert_eq!(one, three);
}
