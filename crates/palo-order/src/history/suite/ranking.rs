//! Smith's rule, for tests that share fixtures and must stay in blocks and chains.

use std::{iter::Peekable, ops::Range, slice::Iter};

use foldhash::HashMap;

use super::{Block, Collection, Fixture, collection::file};
use crate::history::past::Outlook;

/// So many tests or blocks run just as they are ranked. The rest are gathered by file.
const UNGATHERED: usize = 24;

/// A test or a block: its outlook, and its places in the runner's order.
type Part = (Outlook, Range<usize>);

pub(super) fn order(mut outlooks: Vec<Outlook>, collection: &Collection, time: impl Fn(&str) -> f64) -> Vec<usize> {
    for fixture in &collection.fixtures {
        charge(&mut outlooks, fixture, time(&fixture.name));
    }
    collection.chains.iter().for_each(|chain| pool(&mut outlooks, chain));
    let all = Block { tests: 0..outlooks.len(), is_ordered: false };
    arrange(&all, &mut collection.blocks.iter().peekable(), (&outlooks, &collection.tests)).0
}

/// A fixture is worth starting when its best users together are, so its time is spread over them (Sidney, 1975).
/// Every user's seconds per failure rise alike, which keeps their order.
fn charge(outlooks: &mut [Outlook], fixture: &Fixture, set_up: f64) {
    let mut users: Vec<u64> = fixture.users().map(|test| outlooks[test].key(test)).collect();
    users.sort_unstable();
    let (mut time, mut failures) = (set_up, 0.0);
    for user in users.iter().map(|&key| outlooks[Outlook::number_in(key)]) {
        if user.time * failures > time * user.failures {
            break;
        }
        (time, failures) = (time + user.time, failures + user.failures);
    }
    fixture.users().for_each(|test| outlooks[test].time += set_up * outlooks[test].failures / failures);
}

/// A test that is more urgent than those before it in its chain must wait for them, so they all get their mean outlook.
fn pool(outlooks: &mut [Outlook], chain: &[usize]) {
    let mut pools: Vec<(Outlook, usize)> = Vec::new();
    for &test in chain {
        let (mut sum, mut count) = (outlooks[test], 1);
        while let Some((earlier, more)) = pools.pop_if(|(earlier, _)| earlier.key(0) > sum.key(0)) {
            (sum, count) = (sum.and(earlier), count + more);
        }
        pools.push((sum, count));
    }
    let means = pools.into_iter().flat_map(|(sum, count)| {
        std::iter::repeat_n(
            Outlook { failures: sum.failures / count as f64, time: sum.time / count as f64, ..sum },
            count,
        )
    });
    chain.iter().zip(means).for_each(|(&test, mean)| outlooks[test] = mean);
}

/// The order of a block's tests, and their outlook as a whole. `inner` is at the first block after this one.
fn arrange(
    block: &Block,
    inner: &mut Peekable<Iter<Block>>,
    all @ (outlooks, names): (&[Outlook], &[String]),
) -> (Vec<usize>, Option<Outlook>) {
    let (start, mut parts, mut tests) = (block.tests.start, Vec::<Part>::new(), Vec::new());
    while tests.len() < block.tests.len() {
        let next = start + tests.len();
        let (order, outlook) = match inner.next_if(|inner| inner.tests.start == next) {
            Some(part) => arrange(part, inner, all),
            None => (vec![next], Some(outlooks[next])),
        };
        parts.extend(outlook.map(|outlook| (outlook, next..next + order.len())));
        tests.extend(order);
    }
    if !block.is_ordered {
        parts.sort_by_cached_key(|(outlook, places)| outlook.key(places.start));
        gather(&mut parts, names);
    }
    let order =
        parts.iter().flat_map(|(_, places)| &tests[places.start - start..places.end - start]).copied().collect();
    (order, parts.into_iter().map(|(outlook, _)| outlook).reduce(Outlook::and))
}

/// Each change of file costs the runner time, and a line of output. So a file's tests are brought together within
/// bands. A band lasts until the time so far has doubled, and its failures per second have halved.
fn gather(parts: &mut [Part], names: &[String]) {
    let (head, mut rest) = parts.split_at_mut(UNGATHERED.min(parts.len()));
    let mut time: f64 = head.iter().map(|(outlook, _)| outlook.time).sum();
    while let Some(&(first, _)) = rest.first() {
        let (limit, mut length) = (2.0 * time, 0);
        while let Some((next, _)) = rest.get(length)
            && (length == 0
                || next.tier == first.tier
                    && (time + next.time <= limit || 2.0 * next.failures / next.time > first.failures / first.time))
        {
            (time, length) = (time + next.time, length + 1);
        }
        let (band, later) = rest.split_at_mut(length);
        let mut turns: HashMap<&str, usize> = HashMap::default();
        band.sort_by_cached_key(|(_, places)| {
            let next = turns.len();
            *turns.entry(file(&names[places.start])).or_insert(next)
        });
        rest = later;
    }
}
