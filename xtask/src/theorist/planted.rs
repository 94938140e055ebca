//! Learning a planted order from examples of which a tenth are wrong.

use anyhow::{Context, Result};
use cpu_time::ProcessTime;
use palo_files::Source;
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use theorist::{Answer, Reasoner, Semantics, Theory, Truth, learn};

use super::worlds::World;
use crate::{experiments::Record, support::mean};

/// How many individuals may give examples. As many again are kept unseen.
const INDIVIDUALS: usize = 5000;
const WRONG: f64 = 0.1;

type Kind = (&'static str, fn(usize, usize, &mut Pcg64) -> World);

const KINDS: [Kind; 3] = [("yes or no", World::list), ("three classes", World::classes), ("chains", World::chains)];

/// Agreement is on the unseen individuals for whom the planted order has an answer.
struct Trial {
    before: f64,
    after: f64,
    seconds: f64,
}

pub fn run(record: &mut Record) -> Result<()> {
    let ((seeds, sizes), mut worst) = (record.size((1, &[8, 16][..]), (10, &[8, 16, 30])), 1f64);
    record.table("kind | defaults | the file's order | learned | its worst | CPU time");
    for ((name, make), defaults) in
        KINDS.into_iter().flat_map(|kind| sizes.iter().map(move |&defaults| (kind, defaults)))
    {
        let trial = |seed| {
            let mut rng = Pcg64::seed_from_u64(seed);
            trial(&make(defaults, 2 * INDIVIDUALS, &mut rng), &mut rng)
        };
        let trials = (0..seeds).map(trial).collect::<Result<Vec<_>>>()?;
        let least = trials.iter().map(|trial| trial.after).fold(1.0, f64::min);
        let mean_of = |figure: fn(&Trial) -> f64| mean(trials.iter().map(figure));
        let [before, after, least_shown] =
            [mean_of(|it| it.before), mean_of(|it| it.after), least].map(|share| share * 100.0);
        record.row(format_args!(
            "{name} | {defaults} | {before:.1}% | {after:.1}% | {least_shown:.1}% | {:.2} s",
            mean_of(|it| it.seconds)
        ));
        worst = worst.min(least);
    }
    record.goal(worst >= 0.97, format_args!("every proven order agrees on at least 97%: {:.1}%", worst * 100.0));
    Ok(())
}

fn trial(world: &World, rng: &mut Pcg64) -> Result<Trial> {
    let theory = Theory::read(Source::from_bytes("theory", world.theory()))?;
    let answers = |order: &[String]| -> Result<Vec<Answer>> {
        let mut reasoner =
            Reasoner::ranked(theory.clone(), Semantics::Preferred, theory.ranking_from(&order.join(">"))?);
        (0..2 * INDIVIDUALS).map(|i| reasoner.ask(&world.query(i))?.context("a query is not blank")).collect()
    };
    let mut planted = theory.defaults().to_vec();
    planted.shuffle(rng);
    let right = answers(&planted)?;
    let label = |answer: &Answer| answer.bindings.first().map_or(answer.truth.word().to_owned(), ToString::to_string);
    let known = || right[..INDIVIDUALS].iter().enumerate().filter(|(_, answer)| answer.truth != Truth::Unknown);
    let mut labels: Vec<String> = known().map(|(_, answer)| label(answer)).collect();
    labels.sort();
    labels.dedup();
    let mut examples = String::new();
    for (i, answer) in known() {
        let place = labels.binary_search(&label(answer)).expect("it was listed");
        let shift = if rng.random_bool(WRONG) { rng.random_range(1..labels.len().max(2)) } else { 0 };
        examples += &format!("example {} : {}.\n", world.query(i), labels[(place + shift) % labels.len()]);
    }

    let began = ProcessTime::now();
    let learned = learn::learn(
        theory.clone(),
        Source::from_bytes("examples", examples),
        &learn::Options::default(),
        None,
        &mut (),
    )?;
    let seconds = began.elapsed().as_secs_f64();
    let agreement = |order: &[String]| -> Result<f64> {
        let unseen =
            right.iter().zip(answers(order)?).skip(INDIVIDUALS).filter(|(right, _)| right.truth != Truth::Unknown);
        Ok(mean(unseen.map(|(right, answer)| f64::from(*right == answer))))
    };
    Ok(Trial { before: agreement(theory.defaults())?, after: agreement(&learned.verdict.result)?, seconds })
}
