//! The simulated programs that tuners are measured on.

use std::f64::consts::TAU;

use super::world::{Knob, World};

/// An effect that ends in the timeout on nearly every instance.
const HANG: f64 = 6.0;
/// The problems on which the search was never run while it was being designed.
pub const HELD_BACK: [&str; 3] = ["branches", "ladder", "pipeline"];

fn rate() -> Knob {
    Knob::new("r,log", &["0.001", "10.0"], "0.1")
}

fn real() -> Knob {
    Knob::new("r", &["0.0", "1.0"], "0.5")
}

fn whole() -> Knob {
    Knob::new("i", &["1", "101"], "51")
}

fn abc() -> Knob {
    Knob::new("c", &["a", "b", "c"], "a")
}

fn switch() -> Knob {
    Knob::new("c", &["off", "on"], "off")
}

fn five_and(more: &[Knob]) -> Vec<Knob> {
    [&[rate(), whole(), real(), abc(), real().when("p4", &["b", "c"])], more].concat()
}

/// The squared distance, which is 0 for an inactive parameter.
fn q(x: f64, centre: f64) -> f64 {
    if x.is_nan() { 0.0 } else { (x - centre).powi(2) }
}

fn by<const N: usize>(choice: f64, effects: [f64; N]) -> f64 {
    effects[choice as usize]
}

fn when(holds: bool, effect: f64) -> f64 {
    if holds { effect } else { 0.0 }
}

/// Five reference problems, four of them nearly quadratic.
pub fn reference() -> Vec<World> {
    let mut twenty: Vec<Knob> = (0..4).flat_map(|_| [rate(), whole(), real(), abc(), switch()]).collect();
    (twenty[11], twenty[15]) = (whole().when("p10", &["on"]), rate().when("p15", &["on"]));
    let eight = vec![rate(), real(), whole(), switch(), switch(), abc(), real(), real().when("p5", &["on"])];
    let six = vec![rate(), whole(), switch(), abc(), real().when("p4", &["b", "c"]), real()];
    let ten = five_and(&[real(), switch(), whole(), rate(), real()]);
    vec![
        World::new("smooth", five_and(&[]), smooth, "p1=1.0 p2=21 p3=0.7 p4=b p5=0.3"),
        World::new("sparse", twenty, sparse, "p1=0.01 p7=81 p14=c p18=0.35"),
        World::new("rugged", eight, rugged, "p1=1.0 p2=0.75 p3=21 p4=on p5=on p6=b p7=0.9 p8=0.6"),
        World::new("hetero", six, hetero, "p1=0.585 p2=21 p4=b p5=0.7 p6=0.3"),
        World::new("cliffs", ten, cliffs, "p1=0.631 p2=26 p3=0.2 p4=c p5=0.8 p6=0.8"),
    ]
}

fn smooth(u: &[f64], _: f64, _: usize) -> f64 {
    3.0 * q(u[1], 0.75) + 2.0 * q(u[2], 0.2) + 1.5 * q(u[3], 0.7) + by(u[4], [0.2, 0.0, 0.3]) + q(u[5], 0.3)
}

fn sparse(u: &[f64], _: f64, _: usize) -> f64 {
    3.0 * q(u[1], 0.25) + 2.5 * q(u[7], 0.8) + by(u[14], [0.2, 0.35, 0.0]) + (u[18] - 0.35).abs()
}

fn rugged(u: &[f64], _: f64, _: usize) -> f64 {
    let valley = 4.0 * q(u[1], u[2]) + 0.8 * q(u[1] + u[2], 1.5);
    let ripples = 1.2 * q(u[3], 0.2) + 0.1 * (1.0 - (TAU * (u[3] - 0.2) / 0.15).cos());
    let branch = by(u[6], [0.15, 0.0, 0.25]) + 1.5 * q(u[7], by(u[6], [0.5, 0.9, 0.2]));
    valley + ripples + by(u[4] + u[5], [0.25, 0.5, 0.0]) + branch + 0.8 * q(u[8], 0.6)
}

/// One switch wins on most instances and loses on the mean; one choice does the opposite.
fn hetero(u: &[f64], z: f64, _: usize) -> f64 {
    let (best, switched, chosen) = if z > 1.0 { (0.8, 0.6, -0.4) } else { (0.6, -0.35, 0.05) };
    let discrete = u[3] * switched + by(u[4], [0.0, chosen, 0.15]);
    2.5 * q(u[1], best) + 2.0 * q(u[2], 0.2) + discrete + 0.8 * q(u[5], 0.7) + 0.8 * q(u[6], 0.3)
}

fn cliffs(u: &[f64], _: f64, _: usize) -> f64 {
    let bottleneck = (1.2 * (u[1] - 0.7).abs()).max(0.9 * (u[2] - 0.25).abs());
    let edge = if u[3] >= 0.2 { (u[3] - 0.2) * 0.5 } else { HANG };
    let wells = when((u[6] - 0.8).abs() >= 0.06, 0.12) + when(!(u[4] == 2.0 && u[5] > 0.6), 0.2);
    bottleneck + edge + wells + when(u[7] == 1.0 && u[8] > 0.5, HANG)
}

/// Six problems with nothing quadratic in them.
pub fn rough() -> Vec<World> {
    let numbers = |count| [rate(), whole(), real()].into_iter().cycle().take(count).collect::<Vec<_>>();
    let under = |choice| [real().when("p1", &[choice]), whole().when("p1", &[choice])];
    let tree =
        [&[Knob::new("c", &["a", "b", "c", "d"], "a")][..], &["a", "b", "c", "d"].map(under).concat(), &[rate()]];
    let risky = [numbers(4), vec![switch(), switch(), abc()]].concat();
    let stages = [numbers(6), vec![abc(), switch(), switch(), abc()]].concat();
    vec![
        World::new("plateaus", numbers(8), plateaus, "p1=2.0 p2=10 p3=0.75 p5=90"),
        World::new("flags", vec![switch(); 14], flags, "p1=on p2=on p3=on p4=on p5=on p6=on p9=on"),
        World::new("hangs", risky, hangs, "p1=1.0 p2=76 p3=0.25 p6=on p7=c"),
        World::new("branches", tree.concat(), branches, "p1=c p6=0.8 p7=26 p10=0.01"),
        World::new("ladder", numbers(9), ladder, "p1=5.0 p2=5 p3=0.9 p4=0.002 p6=0.78"),
        World::new("pipeline", stages, pipeline, "p1=1.0 p2=21 p3=0.8 p4=0.01 p7=b p8=on p9=on"),
    ]
}

fn plateaus(u: &[f64], _: f64, _: usize) -> f64 {
    let stairs = |x: f64, best: f64| (5.0 * (x - best).abs()).floor();
    0.2 * stairs(u[1], 0.85)
        + 0.15 * stairs(u[2], 0.05)
        + when((u[3] - 0.75).abs() > 0.12, 0.2)
        + when(u[5] < 0.8, 0.15)
}

/// Flags that help only together, that stand in for each other, and that clash.
fn flags(u: &[f64], _: f64, _: usize) -> f64 {
    let pair = by(u[1] + u[2], [0.25, 0.35, 0.0]);
    let triple = by(u[3] + u[4] + u[5], [0.25, 0.28, 0.31, 0.0]);
    let either = 0.15 * (1.0 - u[6].max(u[7])) + 0.4 * u[7] * u[1];
    pair + triple + either + 0.2 * u[8] + 0.1 * (1.0 - u[9]) + 0.3 * u[10] * u[11] + 0.05 * u[12]
}

/// A switch, and the far end of a range, each save time on most instances and hang on a few.
fn hangs(u: &[f64], _: f64, instance: usize) -> f64 {
    let kinks = 0.9 * (u[1] - 0.75).abs() + 0.7 * (u[3] - 0.25).abs() - 0.6 * u[2];
    let hangs = u[5] == 1.0 && instance.is_multiple_of(12) || u[2] > 0.75 && instance % 15 == 7;
    kinks + 0.4 - 0.4 * u[5] - 0.15 * u[6] + by(u[7], [0.15, 0.25, 0.0]) + when(hangs, 2.0 * HANG)
}

/// Each algorithm has its own parameters, and the best looks poor until they are set.
fn branches(u: &[f64], _: f64, _: usize) -> f64 {
    let own = |first: usize, x: f64, y: f64| (u[first] - x).abs() + (u[first + 1] - y).abs();
    let branch = match u[1] as usize {
        0 => 0.4 + 0.5 * own(2, 0.5, 0.6),
        1 => 0.25 + 0.3 * own(4, 0.3, 0.5),
        2 => 1.1 * own(6, 0.8, 0.25),
        _ => 0.6 + 0.4 * own(8, 0.1, 0.9),
    };
    branch + 0.6 * (u[10] - 0.25).abs()
}

/// Each gain appears only once the one before it has been made.
fn ladder(u: &[f64], _: f64, _: usize) -> f64 {
    let rungs = [u[1] > 0.65, u[2] < 0.35, u[3] > 0.7, u[4] < 0.3].iter().take_while(|climbed| **climbed).count();
    0.17 * (4 - rungs) as f64 + 0.4 * (u[6] - 0.78).abs().sqrt() + when(u[5] > 0.85, 0.8)
}

/// Stages whose times add up, the last of which thrashes when two buffers are large.
fn pipeline(u: &[f64], z: f64, _: usize) -> f64 {
    let read = 0.2 + 1.2 * (u[1] - 0.75).abs().max((u[2] - 0.2).abs());
    let work = by(u[7], [0.6, 0.25 + 0.8 * (u[3] - 0.8).abs(), 0.8]) * if z > 0.5 { 1.3 } else { 0.8 };
    let write = (0.2 + 0.7 * (u[4] - 0.25).abs()) * by(u[8] + u[9], [1.0, 1.1, 0.5]);
    (read + work + write + when(u[5] + u[6] > 1.4, 3.0)).ln()
}

/// Problems on which no change is better than the default, each with what might fool a tuner.
pub fn traps() -> Vec<(World, &'static str)> {
    let bowl = || vec![switch(), rate(), whole(), real()];
    vec![
        (World::new("null", five_and(&[switch(), whole(), rate()]), null, ""), "other settings are nearly as good"),
        (World::new("rare-hang", bowl(), rare_hang, ""), "a switch saves a third, but hangs on one instance in twelve"),
        (
            World::new("hard-loss", bowl(), hard_loss, ""),
            "a switch wins on five instances in six, and loses more on the rest",
        ),
    ]
}

fn null(u: &[f64], _: f64, _: usize) -> f64 {
    let bowl: f64 =
        [(1, 2.0), (2, 1.5), (3, 1.0), (5, 0.5), (7, 0.3), (8, 0.2)].map(|(p, k)| k * q(u[p], 0.5)).iter().sum();
    bowl + by(u[4], [0.0, 0.05, 0.2]) + 0.03 * u[6]
}

/// The switch saves a third, and hangs on one instance in twelve.
fn rare_hang(u: &[f64], _: f64, instance: usize) -> f64 {
    q(u[2], 0.5) + q(u[3], 0.5) + u[1] * if instance.is_multiple_of(12) { 2.0 * HANG } else { -0.4 }
}

/// The switch wins on five instances in six, and loses more on the hard ones.
fn hard_loss(u: &[f64], z: f64, _: usize) -> f64 {
    q(u[2], 0.5) + q(u[3], 0.5) + u[1] * if z > 1.0 { 0.6 } else { -0.35 }
}
