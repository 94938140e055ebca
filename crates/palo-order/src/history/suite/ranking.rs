//! Smith's rule, for tests that share fixtures and must stay in blocks and chains.

use std::{iter::Peekable, slice::Iter};

use super::{Block, Collection, Fixture};
use crate::history::past::Outlook;

pub(super) fn order(mut outlooks: Vec<Outlook>, collection: &Collection, time: impl Fn(&str) -> f64) -> Vec<usize> {
    for fixture in &collection.fixtures {
        charge(&mut outlooks, fixture, time(&fixture.name));
    }
    collection.chains.iter().for_each(|chain| pool(&mut outlooks, chain));
    let all = Block { tests: 0..outlooks.len(), is_ordered: false };
    arrange(&all, &mut collection.blocks.iter().peekable(), &outlooks).0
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
fn arrange(block: &Block, inner: &mut Peekable<Iter<Block>>, outlooks: &[Outlook]) -> (Vec<usize>, Option<Outlook>) {
    let (mut parts, mut tests, mut next) = (Vec::new(), Vec::new(), block.tests.start);
    while next < block.tests.end {
        let (begin, outlook) = match inner.next_if(|inner| inner.tests.start == next) {
            Some(part) => {
                let (order, outlook) = arrange(part, inner, outlooks);
                tests.extend(order);
                (std::mem::replace(&mut next, part.tests.end), outlook)
            }
            None => {
                tests.push(next);
                next += 1;
                (next - 1, Some(outlooks[next - 1]))
            }
        };
        parts.extend(outlook.map(|outlook| (outlook, begin - block.tests.start..next - block.tests.start)));
    }
    if !block.is_ordered {
        parts.sort_by_cached_key(|(outlook, places)| outlook.key(places.start));
    }
    let order = parts.iter().flat_map(|(_, places)| &tests[places.clone()]).copied().collect();
    (order, parts.into_iter().map(|(outlook, _)| outlook).reduce(Outlook::and))
}
