//! Points and speed at hearts, side by side.

use std::{hint::black_box, num::NonZeroUsize};

use anyhow::Result;
use cpu_time::ProcessTime;
use palo_core::Settings;
use pollyanna::{
    Arena, Assumptions, Chooser, Domain, Heuristic, Policy, Sampled, generator,
    hearts::{Duplicate, Hearts, Position},
    improve,
};

use super::{UNSEEN, teacher};
use crate::support::Goals;

#[derive(clap::Args)]
pub struct Args {
    /// The episodes for learning
    #[arg(long, default_value_t = 3000)]
    episodes: usize,
    /// Score these assumptions, and learn nothing
    #[arg(long)]
    assume: Option<Assumptions>,
    /// The deals on which players that sample are scored; the others get ten times as many
    #[arg(long, default_value = "1000")]
    deals: NonZeroUsize,
}

pub fn run(args: &Args) -> Result<()> {
    let (hearts, mut goals, deals) = (Hearts::default(), Goals::default(), args.deals.get());
    let (naive, random, monte_carlo) =
        (teacher::<Hearts>("appendix-ii")?, teacher::<Hearts>("random")?, teacher::<Hearts>("monte-carlo")?);
    let heuristic = args.assume.clone().map_or_else(|| learn(&hearts, &naive, args.episodes), |it| Ok(it.into()))?;
    let (root, learned) =
        (Chooser::new(hearts.theory(), &Heuristic::default())?, Chooser::new(hearts.theory(), &heuristic)?);
    let root: &Policy<Position> = &|position, _| root.choose(&hearts.view(position));
    let learned: &Policy<Position> = &|position, _| learned.choose(&hearts.view(position));

    let mut rng = generator(UNSEEN);
    let positions: Vec<Position> = (0..20).flat_map(|_| hearts.rehearse(&naive, &mut rng)).collect();
    let mut rate = |policy: &Policy<Position>, repeats: usize| {
        let began = ProcessTime::now();
        (0..repeats).flat_map(|_| &positions).for_each(|position| _ = black_box(policy(position, &mut rng)));
        (repeats * positions.len()) as f64 / began.elapsed().as_secs_f64()
    };
    let sampling = |playouts: u32| Sampled::new(&hearts, Chooser::new(hearts.theory(), &heuristic)?, playouts, None);
    let (trial, bar) = (sampling(1000)?, rate(&monte_carlo, 2));
    // A tenth is left over, so that the time is no more than equal however the machine's speed drifts.
    let playouts = (900.0 * rate(&|position, rng| trial.choose(position, rng), 2) / bar) as u32;
    let sampled = sampling(playouts)?;
    let sampled: &Policy<Position> = &|position, rng| sampled.choose(position, rng);

    println!("{:<24}{:>16}{:>16}{:>16}{:>13}", "", "v. appendix-ii", "v. random", "v. root", "decisions/s");
    let mut row = |name: &str, policy: &Policy<Position>, deals: usize, repeats: usize| {
        let against = [(&naive as &Policy<Position>, deals), (&random, deals.div_ceil(5)), (root, deals.div_ceil(5))];
        let scores =
            against.map(|(opponents, deals)| Duplicate { hearts: &hearts, opponents }.score(policy, deals, UNSEEN));
        let (cells, rate) =
            (scores.map(|it| format!("{:>8.3} ± {:.3}", it.mean, it.standard_error)), rate(policy, repeats));
        println!("{name:<24}{}{rate:>13.0}", cells.concat());
        (scores[0], rate)
    };
    row("appendix-ii", &naive, 10 * deals, 1000);
    let (root, learned) = (row("root", root, 10 * deals, 50), row("learned", learned, 10 * deals, 50));
    let peer = row("monte-carlo", &monte_carlo, deals, 2);
    let sampled = row(&format!("learned, {playouts} playouts"), sampled, deals, 2);
    goals.check(root.0.mean <= 2.0, "at most 2.0 points with no examples");
    goals.check(learned.0.mean <= 1.5, "at most 1.50 points after learning");
    goals.check(
        learned.1 >= 25.0 * peer.1,
        format_args!("{:.0} times the decisions of Monte-Carlo", learned.1 / peer.1),
    );
    // The two play the same deals, so to treat their errors as independent overstates the error, if anything.
    let (lead, error) = (peer.0.mean - sampled.0.mean, peer.0.standard_error.hypot(sampled.0.standard_error));
    goals.check(
        lead > 2.0 * error && sampled.1 >= peer.1,
        format_args!("with sampling, two standard errors ahead of Monte-Carlo in no more time: {lead:.3} ± {error:.3}"),
    );
    goals.finish()
}

fn learn(hearts: &Hearts, opponents: &Policy<Position>, episodes: usize) -> Result<Heuristic> {
    let began = ProcessTime::now();
    let verdict = improve(&Duplicate { hearts, opponents }, Settings::new(0.13, 0.05)?, episodes, 0, |_| ())?;
    let (gain, seconds) = (verdict.certificate.gain, began.elapsed().as_secs_f64());
    println!(
        "{} by {:.3} to {:.3} in {seconds:.0} s: {}",
        verdict.outcome, gain.low, gain.high, verdict.result.assumptions
    );
    Ok(verdict.result)
}
