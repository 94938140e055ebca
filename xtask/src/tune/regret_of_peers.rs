//! The regret of the peers' unproven results on the simulated programs. It does not depend on our tuner.

use anyhow::Result;
use palo_stats::Moments;

use super::{
    peers::{Job, PEERS, Peer, SMAC_AS_SHIPPED},
    problems,
    suites::{overall, tabulate},
    world::{INSTANCES, World},
};
use crate::{experiments::Record, support::least};

const RUNS: u64 = 2000;

pub fn run(record: &mut Record) -> Result<()> {
    for (suite, rows) in tabulate(record, &PEERS.map(|peer| peer.title), measure)? {
        let best = least((0..PEERS.len()).filter_map(|peer| overall(&rows, peer)));
        record.figure(suite, format_args!("{best:.3}"));
    }
    if record.size(false, true) { check_shortcuts(record) } else { Ok(()) }
}

fn measure(world: &World, number: usize, record: &mut Record) -> Result<Vec<Moments>> {
    let of_peer = |peer: Peer| {
        let regret = |seed| {
            let job = Job::new(world.name, &world.knobs, INSTANCES, RUNS, seed);
            Ok(world.regret(&job.run(peer, |values, instance, seed| Ok(world.cost(values, instance, seed)))?.best))
        };
        let seeds = if number < peer.problems { record.size(peer.quick_seeds, peer.seeds) } else { 0 };
        Ok(record.optional((0..seeds).map(regret).collect())?.unwrap_or_default())
    };
    PEERS.into_iter().map(of_peer).collect()
}

/// SMAC's faster bookkeeping must change nothing that it does.
fn check_shortcuts(record: &mut Record) -> Result<()> {
    let world = &problems::reference()[2];
    let job = Job::new("few-instances", &world.knobs, 10, 100, 0);
    let answer = |peer: Peer| job.run(peer, |values, instance, seed| Ok(world.cost(values, instance, seed)));
    if let Some(shipped) = record.optional(answer(SMAC_AS_SHIPPED))? {
        let is_same = shipped == answer(PEERS[3])?;
        record.goal(is_same, "SMAC as shipped has the same result and total cost as with our shortcuts, on 100 runs");
    }
    Ok(())
}
