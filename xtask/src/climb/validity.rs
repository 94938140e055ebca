//! How often a climb certifies what is false, when proofs are asked for again and again.

use anyhow::Result;
use palo_climb::{Climb, Measured, Run, Settings};
use palo_core::DEFAULT_DELTA;

use super::FIRST_SEED;
use crate::{experiments::Record, tune::world::gauss};

/// What a simulated run can depend on.
struct Moment<'a> {
    run: &'a Run,
    trial: u64,
    /// How many kept changes its version has, counting its own.
    depth: f64,
    is_listed: bool,
}

struct Case {
    title: &'static str,
    settings: Settings,
    score: fn(&Moment) -> f64,
    /// What each change truly gains.
    gain: f64,
}

fn noise(now: &Moment) -> f64 {
    gauss((now.trial, now.run.id))
}

/// Right or wrong, for ever, with more of the listed answers right after each change.
fn overfitted(now: &Moment) -> f64 {
    let learned = if now.is_listed { 0.3 * now.depth } else { 0.0 };
    f64::from(gauss((now.trial, now.run.version, now.run.instance)) + learned > 0.0)
}

fn cases() -> [Case; 7] {
    let one = Settings { maximise: true, try_cost: Some(1.0), ..Settings::default() };
    let listed = Settings { instances: 20, range: Some((0.0, 1.0)), ..one.clone() };
    let held = Settings { instances: 440, held_back: 400, ..listed.clone() };
    let case = |title, settings: &Settings, score, gain| Case { title, settings: settings.clone(), score, gain };
    [
        case("do nothing", &one, noise, 0.0),
        case(
            "do nothing, on a machine that keeps getting faster",
            &one,
            |now| noise(now) + 0.5 * now.run.id as f64,
            0.0,
        ),
        case(
            "do nothing, with right-or-wrong scores that seldom vary",
            &listed,
            |now| f64::from(noise(now) > -1.5),
            0.0,
        ),
        case(
            "gain on 19 instances what they lose on one",
            &Settings { range: None, ..listed.clone() },
            |now| noise(now) + now.depth * if now.run.instance == 0 { -19.0 } else { 1.0 },
            0.0,
        ),
        case("overfit 40 listed instances, with 400 held back", &held, overfitted, 0.0),
        case("do so without `--range`", &Settings { range: None, ..held.clone() }, overfitted, 0.0),
        case("each gain half the noise", &one, |now| noise(now) + 0.5 * now.depth, 0.5),
    ]
}

pub fn run(record: &mut Record) -> Result<()> {
    record.table("the changes | trials | some were kept | certified | falsely");
    let (trials, mut worst) = (record.size(10, 500), 0);
    for case in cases() {
        let mut counts = [0; 3];
        for trial in FIRST_SEED..FIRST_SEED + trials {
            counts.iter_mut().zip(climb(&case, trial)?).for_each(|(count, happened)| *count += u64::from(happened));
        }
        record.row(format_args!("{} | {trials} | {} | {} | {}", case.title, counts[0], counts[1], counts[2]));
        worst = worst.max(counts[2]);
    }
    let is_within = worst as f64 <= DEFAULT_DELTA * trials as f64;
    record.full_size_goal(is_within, format_args!("false in at most δ of each kind's trials: {worst} of {trials}"));
    Ok(())
}

/// Whether anything was kept, was certified, and was certified falsely.
fn climb(case: &Case, trial: u64) -> Result<[bool; 3]> {
    let mut climb = Climb::new("start", Settings { seed: trial, ..case.settings.clone() })?;
    let listed: Vec<bool> = (0..case.settings.instances).map(|instance| !climb.is_held_back(instance)).collect();
    let carry_out = |climb: &mut Climb, depths: &[f64]| {
        let score = |run: &Run| {
            (case.score)(&Moment { run, trial, depth: depths[run.version], is_listed: listed[run.instance] })
        };
        climb.carry_out(|run| Measured::cost(score(run)))
    };
    let (mut depths, mut is_certified, mut is_false) = (vec![0.0], false, false);
    carry_out(&mut climb, &depths)?;
    for number in 1..=30 {
        depths.push(depths[climb.kept()] + 1.0);
        climb.offer(&number.to_string(), "", None)?;
        carry_out(&mut climb, &depths)?;
        if number % 3 == 0 {
            climb.prove(None)?;
            carry_out(&mut climb, &depths)?;
            let verdict = climb.verdict();
            is_certified |= verdict.result > 0;
            is_false |= verdict.certificate.gain.low > case.gain * depths[verdict.result];
        }
    }
    Ok([climb.kept() > 0, is_certified, is_false])
}
