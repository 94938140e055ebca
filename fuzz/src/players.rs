//! POLLYANNA's theories and assumptions; its examples; and job-shop instances.

use pollyanna::{
    Assumptions, BIN_PACKING, Declared, Domain, Notation, Positions, Program, Ranges,
    hearts::{self, Hearts},
    jobshop::{self, Instance, JobShop},
};

use crate::{Attempt, JOINT, Reader, files, sample, source};

pub const THEORY: Reader = Reader { name: "pollyanna-theory", read: theory, seeds: theory_seeds };
pub const EXAMPLES: Reader = Reader { name: "pollyanna-examples", read: examples, seeds: example_seeds };
pub const DECLARED: Reader = Reader { name: "pollyanna-declared", read: declared, seeds: declared_seeds };

const SHOP: &str = r#"{"jobs": [[[0, 2]], [[0, 5], [1, 3]], [[1, 1]]], "dispatched": [], "choice": [0]}"#;
const HAND: &str = include_str!("../../examples/pollyanna/figure-3.jsonl");

fn theory(input: &[u8]) -> Attempt {
    let [text, assumptions] = files(input);
    let assumptions: Assumptions = str::from_utf8(assumptions)?.parse()?;
    match JobShop::with_theory(source(text)) {
        Ok(shop) => choose(&shop, &assumptions, SHOP.as_bytes()),
        Err(_) => choose(&Hearts::with_theory(Default::default(), source(text))?, &assumptions, HAND.as_bytes()),
    }
}

fn choose(notation: &impl Notation, assumptions: &Assumptions, positions: &[u8]) -> Attempt {
    let program = Program::new(notation.reading_theory(), assumptions)?;
    notation.reading_theory().simplified(assumptions)?;
    for line in Positions::open(notation, source(positions))? {
        program.choose(&line?.view);
    }
    Ok(())
}

/// A theory that declares facts, and positions that give them.
fn declared(input: &[u8]) -> Attempt {
    let ([text, positions], root) = (files(input), Assumptions::default());
    let Ok(domain) = Declared::new(source(text)) else {
        return choose(&JobShop::with_theory(source(text))?, &root, positions);
    };
    domain.made_up(&Ranges::default(), 1, 0);
    for assumption in domain.theory().candidates(pollyanna::Grain::Coarse) {
        domain.theory().in_words(&assumption);
    }
    choose(&domain, &root, positions)
}

fn declared_seeds() -> Vec<String> {
    let example = |name: &str, lines| sample(&format!("examples/pollyanna/{name}"), lines);
    let vans = "sort van\nsort town\nvisible km(v: van, t: town): number default 1\nvisible stops(v: van): {town}\n\
                cost(c: van) = sum t in stops(c): km(c, t)";
    let records = r#"{"options": [{"name": "a", "stops": ["x"], "km": {"x": 2}}, {"name": "b", "stops": []}]}"#;
    vec![
        [BIN_PACKING, &example("bins.jsonl", 2)].join(JOINT),
        [example("due-dates.theory", 100), example("due-dates.jsonl", 2)].join(JOINT),
        [vans, records].join(JOINT),
    ]
}

fn theory_seeds() -> Vec<String> {
    let bare = |text: &str| text.split_inclusive('\n').filter(|line| !line.starts_with('#')).collect::<String>();
    vec![
        [&bare(hearts::THEORY), hearts::APPENDIX_II].join(JOINT),
        [&bare(jobshop::THEORY), JobShop::PLAYOUT_MODEL].join(JOINT),
        jobshop::THEORY.into(),
    ]
}

fn examples(input: &[u8]) -> Attempt {
    thread_local!(static DOMAINS: (Hearts, JobShop) = Default::default());
    DOMAINS.with(|(hearts, shop)| {
        let instance = || Instance::read(source(input)).map(|instance| _ = instance.lower_bound());
        positions(hearts, input).or_else(|_| positions(shop, input)).or_else(|_| Ok(instance()?))
    })
}

fn positions<D: Domain>(domain: &D, input: &[u8]) -> Attempt {
    for line in Positions::open(domain, source(input))? {
        let position = line?.position;
        domain.view(&position);
        domain.write(&position, D::options(&position));
    }
    Ok(())
}

fn example_seeds() -> Vec<String> {
    let files = ["figure-3.jsonl", "figure-7.jsonl", "workshop.txt"];
    let mut seeds = files.map(|name| sample(&format!("examples/pollyanna/{name}"), 20)).to_vec();
    seeds.extend([SHOP.into(), SHOP.replace("[], \"choice\": [0]", "[0]")]);
    seeds
}
