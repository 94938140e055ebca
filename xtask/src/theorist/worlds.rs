//! Generated theories with many individuals, in Poole's syntax and, where it is timed, in clingo's.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const CLASSES: [&str; 3] = ["red", "green", "blue"];
/// The share of individuals that have each feature.
const FEATURE_RATE: f64 = 0.25;

/// General statements, and the facts about each individual `i0`, `i1` and so on.
pub struct World {
    pub rules: String,
    /// The same rules for clingo under the file's order, written as an expert would: with negation and no choices.
    pub program: String,
    pub facts: Vec<Vec<String>>,
    /// The query about an individual, in which `#` stands for its name.
    pub query: &'static str,
}

impl World {
    pub fn theory(&self) -> String {
        self.rules.clone() + &self.facts.iter().flatten().map(|fact| format!("fact {fact}.\n")).collect::<String>()
    }

    pub fn query(&self, individual: usize) -> String {
        self.query.replace('#', &format!("i{individual}"))
    }

    /// The paper's albino elephants, asked whether each is gray, or else what its colour is.
    pub fn zelda(individuals: usize, asks_colour: bool) -> Self {
        let rules = "default h1(X) : elephant(X) => color(X, gray).\ndefault h2(X) : albino(X) => color(X, white).\n\
                     fact ~color(X, gray) or ~color(X, white).\n";
        let [gray, white] = if asks_colour { ["gray", "white"] } else { ["yes", "no"] };
        Self {
            rules: rules.to_owned(),
            program: shown(format!(
                "answer(X,{gray}) :- elephant(X). answer(X,{white}) :- albino(X), not answer(X,{gray})."
            )),
            facts: (0..individuals).map(|i| vec![format!("elephant(i{i})"), format!("albino(i{i})")]).collect(),
            query: if asks_colour { "color(#, C)" } else { "color(#, gray)" },
        }
    }

    /// People who each own three things, some of which are dangerous, and who may be insured.
    pub fn owners(individuals: usize) -> Self {
        let rules = "default covered(X) : insured(X) => ~liable(X).\n\
                     default strict(X, Y) : owns(X, Y) & dangerous(Y) => liable(X).\n";
        let program = "answer(X,no) :- insured(X). answer(X,yes) :- owns(X,Y), dangerous(Y), not answer(X,no).";
        let mut rng = Pcg64::seed_from_u64(1);
        let facts_of = |i: usize| {
            let mut facts = Vec::from_iter(rng.random_bool(0.3).then(|| format!("insured(i{i})")));
            for thing in 3 * i..3 * i + 3 {
                facts.push(format!("owns(i{i},t{thing})"));
                facts.extend(rng.random_bool(0.3).then(|| format!("dangerous(t{thing})")));
            }
            facts
        };
        let facts = (0..individuals).map(facts_of).collect();
        Self { rules: rules.to_owned(), program: shown(program.to_owned()), facts, query: "liable(#)" }
    }

    /// Each default says yes or no to those who have its feature.
    pub fn list(defaults: usize, individuals: usize, rng: &mut Pcg64) -> Self {
        let rule = |d: usize| {
            let unless: String = (0..d).rev().step_by(2).map(|rival| format!(", not f{rival}(X)")).collect();
            format!("answer(X,{}) :- f{d}(X){unless}.\n", ["yes", "no"][d % 2])
        };
        let claim = |d: usize| ["goal(X)", "~goal(X)"][d % 2].to_owned();
        let world = Self::of_features(defaults, individuals, "goal(#)", |d| format!("f{d}(X) => {}", claim(d)), rng);
        Self { program: shown((0..defaults).map(rule).collect()), ..world }
    }

    /// Each default gives one of three classes, which exclude each other.
    pub fn classes(defaults: usize, individuals: usize, rng: &mut Pcg64) -> Self {
        let claim = |d: usize| format!("f{d}(X) => class(X, {})", CLASSES[d % 3]);
        let mut world = Self::of_features(defaults, individuals, "class(#, C)", claim, rng);
        for (one, other) in [(0, 1), (0, 2), (1, 2)] {
            world.rules += &format!("fact ~class(X, {}) or ~class(X, {}).\n", CLASSES[one], CLASSES[other]);
        }
        world
    }

    /// Half of the defaults argue about two middle terms, and the others need one of those to say anything.
    pub fn chains(defaults: usize, individuals: usize, rng: &mut Pcg64) -> Self {
        let claim = |d: usize| {
            let (sign, middle) = (["", "~"][d % 2], d / 4 % 2);
            match d % 4 {
                0 | 1 => format!("f{d}(X) => {sign}m{middle}(X)"),
                _ => format!("f{d}(X) & m{middle}(X) => {sign}goal(X)"),
            }
        };
        Self::of_features(defaults, individuals, "goal(#)", claim, rng)
    }

    fn of_features(
        defaults: usize,
        individuals: usize,
        query: &'static str,
        claim: impl Fn(usize) -> String,
        rng: &mut Pcg64,
    ) -> Self {
        let facts_of =
            |i: usize| (0..defaults).filter(|_| rng.random_bool(FEATURE_RATE)).map(|d| format!("f{d}(i{i})")).collect();
        Self {
            rules: (0..defaults).map(|d| format!("default d{d}(X) : {}.\n", claim(d))).collect(),
            program: String::new(),
            facts: (0..individuals).map(facts_of).collect(),
            query,
        }
    }
}

fn shown(program: String) -> String {
    program + "\n#show answer/2.\n"
}
