//! Points and speed at hearts, side by side.

use std::{hint::black_box, time::Duration};

use anyhow::Result;
use cpu_time::ProcessTime;
use palo_core::Settings;
use pollyanna::{
    Arena, Chooser, Domain, Heuristic, Policy, Program, Sampled, Score, generator,
    hearts::{Duplicate, Hearts, Position},
    improve,
};

use super::{UNSEEN, teacher};
use crate::experiments::{Plot, Record, grouped};

const TURNS: usize = 15;
const TURN: Duration = Duration::from_millis(50);

/// The deals, the opponents and the positions that every player meets.
struct Bench<'a> {
    hearts: &'a Hearts,
    /// Appendix II first.
    opponents: [&'a Policy<'a, Position>; 3],
    positions: Vec<Position>,
    plot: Plot,
}

pub fn run(record: &mut Record) -> Result<()> {
    let (hearts, deals) = (Hearts::default(), record.size(30, 1500));
    let (naive, random, monte_carlo) =
        (teacher::<Hearts>("appendix-ii")?, teacher::<Hearts>("random")?, teacher::<Hearts>("monte-carlo")?);
    let heuristic = learn(record, &Duplicate { hearts: &hearts, opponents: &naive }, "")?;
    let (root, learned) =
        (Chooser::new(hearts.theory(), &Heuristic::default())?, Chooser::new(hearts.theory(), &heuristic)?);
    let root: &Policy<Position> = &|position, _| root.choose(&hearts.view(position));
    let learned: &Policy<Position> = &|position, _| learned.choose(&hearts.view(position));

    let mut rng = generator(UNSEEN);
    let positions = (0..20).flat_map(|_| hearts.rehearse(&naive, &mut rng)).collect();
    let plot = Plot::lines("Against three Appendix II players", "decisions a second", "points a hand").log_x();
    let mut bench = Bench { hearts: &hearts, opponents: [&naive, &random, root], positions, plot };
    let sampling = |playouts: u32| Sampled::new(&hearts, Chooser::new(hearts.theory(), &heuristic)?, playouts, None);
    let trial = sampling(500)?;
    let [trial_rate, bar] = bench.rates([&|position, rng| trial.choose(position, rng), &monte_carlo]);
    // A tenth is left over, so that the time is no more than equal however the machine's speed drifts.
    let playouts = (450.0 * trial_rate / bar) as u32;
    let sampled = sampling(playouts)?;
    let sampled: &Policy<Position> = &|position, rng| sampled.choose(position, rng);
    let [root_rate, learned_rate, sampled_rate, peer_rate, naive_rate] =
        bench.rates([root, learned, sampled, &monte_carlo, &naive]);

    record.table("player | deals | v. Appendix II | v. random | v. the root | decisions a second");
    let root = bench.row(record, "the root", root, root_rate, 8 * deals);
    let learned = bench.row(record, "learned", learned, learned_rate, 8 * deals);
    let sampled = bench.row(record, &format!("learned, with {playouts} playouts"), sampled, sampled_rate, deals);
    let peer = bench.row(record, "Monte-Carlo, 1,000 playouts", &monte_carlo, peer_rate, deals);
    bench.row(record, "Appendix II", &naive, naive_rate, 8 * deals);
    record.plot(&bench.plot)?;

    for (key, score) in [("root", root), ("learned", learned), ("sampled", sampled), ("peer", peer)] {
        record.figure(key, format_args!("{:.2}", score.mean));
    }
    let times = learned_rate / peer_rate;
    record.figure("times", grouped(times));
    record.full_size_goal(root.mean <= 2.0, "at most 2.0 points with no examples");
    record.full_size_goal(learned.mean <= 1.55, format_args!("at most 1.55 after learning: {:.2}", learned.mean));
    record
        .full_size_goal(times >= 25.0, format_args!("at least 25 times Monte-Carlo's decisions a second: {times:.0}"));
    // The two play the same deals, so to treat their errors as independent overstates the error, if anything.
    let (lead, error) = (peer.mean - sampled.mean, peer.standard_error.hypot(sampled.standard_error));
    record.full_size_goal(
        lead > 2.0 * error && sampled_rate >= peer_rate,
        format_args!("with sampling, two standard errors ahead of Monte-Carlo in no more time: {lead:.3} ± {error:.3}"),
    );
    Ok(())
}

/// A constant in place of a hint gives the theory that lacks it.
pub fn hints(record: &mut Record) -> Result<()> {
    let (hearts, deals) = (Hearts::default(), record.size(100, 4000));
    let arena = Duplicate { hearts: &hearts, opponents: &teacher::<Hearts>("appendix-ii")? };
    record.table("the theory | the root | with `risks := 0`");
    for (theory, removals) in [
        ("as bundled", ""),
        ("without `remains` and `clean`", "remains := 1; clean := 0"),
        ("without `forced` too", "remains := 1; clean := 0; forced := 0"),
    ] {
        let cell = |more: &str| {
            let program = Program::new(hearts.theory(), &format!("{removals}; {more}").parse()?)?;
            let score = arena.score(&|position, _| program.choose(&hearts.view(position)), deals, UNSEEN);
            anyhow::Ok(format!("{:.2} ± {:.2}", score.mean, score.standard_error))
        };
        record.row(format_args!("{theory} | {} | {}", cell("root")?, cell("risks := 0")?));
    }
    Ok(())
}

pub(super) fn learn(record: &mut Record, arena: &Duplicate, options: &str) -> Result<Heuristic> {
    let (began, episodes) = (ProcessTime::now(), record.size(200, 4000));
    let verdict = improve(arena, Settings::new(0.13, 0.05)?, episodes, 0, |_| ())?;
    let (gain, seconds) = (verdict.certificate.gain, began.elapsed().as_secs_f64());
    record.note(format_args!(
        "`learn {options}--episodes {episodes}` takes {seconds:.0} s and ends `{}`, by {:.2} to {:.2} points, with `{}`.",
        verdict.outcome, gain.low, gain.high, verdict.result.assumptions
    ));
    Ok(verdict.result)
}

impl Bench<'_> {
    /// Decisions a second of CPU time. The policies take turns, since a shared machine's speed drifts, and each is given
    /// its best turn. A turn lasts for many ticks of the clock.
    fn rates<const N: usize>(&self, policies: [&Policy<Position>; N]) -> [f64; N] {
        let (mut rng, mut rates) = (generator(0), [0.0_f64; N]);
        for _ in 0..TURNS {
            for (rate, policy) in rates.iter_mut().zip(policies) {
                let (began, mut decisions) = (ProcessTime::now(), 0);
                while began.elapsed() < TURN {
                    self.positions.iter().for_each(|position| _ = black_box(policy(position, &mut rng)));
                    decisions += self.positions.len();
                }
                *rate = rate.max(decisions as f64 / began.elapsed().as_secs_f64());
            }
        }
        rates
    }

    /// Returns the score against Appendix II. The other opponents get a fifth of the deals.
    fn row(&mut self, record: &mut Record, name: &str, policy: &Policy<Position>, rate: f64, deals: usize) -> Score {
        let scores = [(0, deals), (1, deals / 5), (2, deals / 5)].map(|(at, deals)| {
            Duplicate { hearts: self.hearts, opponents: self.opponents[at] }.score(policy, deals, UNSEEN)
        });
        let cells = scores.map(|it| format!("{:.2} ± {:.2}", it.mean, it.standard_error));
        record.row(format_args!("{name} | {} | {} | {}", grouped(deals as f64), cells.join(" | "), grouped(rate)));
        self.plot.point(name, rate, scores[0].mean);
        scores[0]
    }
}
