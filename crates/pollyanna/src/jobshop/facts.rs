//! The primitives of a job shop. They report facts, and give no advice.

use super::{LARGEST, Shop};
use crate::{
    Access::{Hidden, Visible},
    Items, Primitive, Sort, View, Vocabulary,
};

/// What a theory of a job shop may speak of. Times are counted from now.
pub fn vocabulary() -> Vocabulary {
    let sort = |name| Sort::numbered(name, LARGEST);
    let primitives = [
        ("jobs: {job}", "all the jobs", Visible),
        ("queue: {job}", "the jobs that could start now", Visible),
        ("here: machine", "the machine that is free", Visible),
        ("route(j: job): {machine}", "the machines on which job {j} has yet to start", Visible),
        ("next(j: job): {machine}", "the machine that job {j} visits next, if any", Visible),
        ("visitors(m: machine): {job}", "the jobs that have yet to end on machine {m}", Visible),
        ("present(m: machine): {job}", "the jobs that are on machine {m} or waiting for it", Visible),
        ("length(j: job, m: machine): number", "the time that job {j} still needs on machine {m}", Visible),
        ("END(j: job): number", "the time until job {j} is done", Hidden),
        ("OVERLAP(k: job, j: job, m: machine): number", "how long job {j} waits while {k} runs on {m}", Hidden),
    ];
    let primitives = primitives.map(|(signature, gloss, access)| Primitive::new(signature, gloss, access)).into();
    Vocabulary { sorts: vec![sort("job"), sort("machine")], primitives }
}

pub(super) fn view(shop: &Shop) -> View {
    let (jobs, machines) = (shop.instance.jobs().len(), shop.instance.machines());
    let (mut visitors, mut present, mut lengths) = ([0; LARGEST], [0; LARGEST], vec![0; jobs * machines]);
    for job in 0..jobs {
        for (place, (machine, length)) in shop.running(job).iter().chain(shop.left(job)).enumerate() {
            visitors[*machine] |= 1 << job;
            present[*machine] |= u64::from(place == 0) << job;
            lengths[job * machines + machine] = *length;
        }
    }
    let route = |job: usize| shop.left(job).iter().map(|(machine, _)| *machine);
    View::new(shop.queue)
        .fact(Items::below(jobs).0)
        .fact(shop.queue.0)
        .fact(shop.machine as u64)
        .table([jobs], |[job]| route(job).collect::<Items>().0)
        .table([jobs], |[job]| route(job).nth(1).into_iter().collect::<Items>().0)
        .table([machines], |[machine]| visitors[machine])
        .table([machines], |[machine]| present[machine])
        .table([jobs, machines], |[job, machine]| lengths[job * machines + machine])
}

/// An earlier state of a `finished` shop, with the hidden facts too. It is for checking that a theory is exact.
pub fn hindsight(shop: &Shop, finished: &Shop) -> View {
    let (jobs, machines) = (shop.instance.jobs().len(), shop.instance.machines());
    // When each job reaches each machine, starts on it and ends on it.
    let (mut times, mut ends) = (vec![vec![[0; 3]; machines]; jobs], vec![0; jobs]);
    let mut replay = Shop::new(shop.instance.clone());
    for &job in &finished.dispatched {
        let (start, end) = (replay.now, replay.now + replay.left(job)[0].1);
        times[job][replay.machine] = [ends[job], start, end];
        ends[job] = end;
        replay.start(job);
    }
    let overlap = |[k, j, machine]: [usize; 3]| {
        let ([_, runs_from, runs_to], [waits_from, waits_to, _]) = (times[k][machine], times[j][machine]);
        runs_to.min(waits_to).saturating_sub(runs_from.max(waits_from).max(shop.now))
    };
    view(shop).table([jobs], |[job]| ends[job].saturating_sub(shop.now)).table([jobs, jobs, machines], overlap)
}
