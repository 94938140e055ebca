//! How many rows a stream needs to prove a local optimum, beside Figure 1 on the same rows.

use anyhow::Result;
use palo_core::{Learner, Method, Settings, order::Orderings};
use rand::SeedableRng;
use rand_pcg::Pcg64;
use rayon::prelude::*;
use theorist::rules::Priorities;

use super::worlds::{Independent, World};
use crate::{
    experiments::{Plot, Record, grouped},
    support::{geometric_mean, least, mean},
};

/// The rules, ε, and how many of the nine standard worlds are of that kind.
const KINDS: [(usize, f64, u64); 4] = [(8, 0.05, 4), (12, 0.05, 3), (12, 0.02, 1), (20, 0.05, 1)];
/// Seeds below this were used to choose the schedule of leaps.
const FIRST_SEED: u64 = 1_000_000;

struct Climb {
    rows: f64,
    /// How far it ended below the best order of all.
    regret: f64,
    is_local_optimum: bool,
}

pub fn run(record: &mut Record) -> Result<()> {
    record
        .table("rules | ε | worlds | rows | Figure 1 | times fewer | on the worst world | regret | Figure 1's regret");
    let mut plot = Plot::dots("Rows to a proven local optimum", "rows").log_x();
    let (mut ratios, mut false_halts) = (Vec::new(), 0);
    for (kind, (rules, epsilon, share)) in (1..).zip(KINDS) {
        let both = |seed: u64| {
            let [ours, paper] = [Method::Betting, Method::Figure1]
                .map(|method| climb(rules, epsilon, kind * FIRST_SEED + seed, method));
            Ok((ours?, paper?))
        };
        let (ours, paper): (Vec<Climb>, Vec<Climb>) =
            (0..record.size(1, 10 * share)).into_par_iter().map(both).collect::<Result<_>>()?;
        let each: Vec<f64> = ours.iter().zip(&paper).map(|(ours, paper)| paper.rows / ours.rows).collect();
        let rows = |climbs: &[Climb]| geometric_mean(climbs.iter().map(|climb| climb.rows));
        let regret = |climbs: &[Climb]| mean(climbs.iter().map(|climb| climb.regret));
        let figures = [rows(&ours), rows(&paper), rows(&paper) / rows(&ours), least(each.iter().copied())];
        let (worlds, figures) = (each.len(), figures.map(grouped).join(" | "));
        record.row(format_args!(
            "{rules} | {epsilon} | {worlds} | {figures} | {:.3} | {:.3}",
            regret(&ours),
            regret(&paper)
        ));
        for (method, climbs) in [("ours", &ours), ("Figure 1", &paper)] {
            plot.dot(method, &format!("{rules} rules, ε = {epsilon}"), rows(climbs));
        }
        false_halts += ours.iter().filter(|climb| !climb.is_local_optimum).count();
        ratios.extend(each);
    }
    record.plot(&plot)?;
    let (worlds, overall, worst) = (ratios.len(), geometric_mean(ratios.iter().copied()), least(ratios));
    record.figure("ratio", grouped(overall));
    record.full_size_goal(overall >= 300.0, format_args!("at least 300 times fewer as a geometric mean: {overall:.0}"));
    record.goal(worst >= 100.0, format_args!("at least 100 times fewer on each: {worst:.0}"));
    record.full_size_goal(false_halts * 20 <= worlds, format_args!("false halts within δ: {false_halts} of {worlds}"));
    Ok(())
}

fn climb(rules: usize, epsilon: f64, seed: u64, method: Method) -> Result<Climb> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let (world, orderings) = (Independent::random(rules, 0.05..0.5, &mut rng), Orderings::new(rules));
    let (start, settings) = (orderings.start(), Settings::new(epsilon, 0.05)?.with_method(method));
    let mut learner = Learner::new(Priorities::new(orderings), start, settings)?;
    while !learner.is_done() {
        learner.observe(world.case(&mut rng))?;
    }
    let result = learner.current().kept();
    Ok(Climb {
        rows: learner.climber().problems_used() as f64,
        regret: world.best_utility() - world.utility(result),
        is_local_optimum: world.best_move(result, false) <= epsilon,
    })
}
