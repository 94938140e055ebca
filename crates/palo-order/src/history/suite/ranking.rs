//! Smith's rule, for tests that share fixtures and must stay in blocks and chains.

use std::{iter::Peekable, ops::Range, slice::Iter};

use foldhash::HashMap;

use super::{Block, Collection, Fixture, collection::file};
use crate::history::past::Forecast;

/// So many tests or blocks run just as they are ranked. The rest are gathered by file.
const UNGATHERED: usize = 24;

/// A test or a block: its forecast, and its places in the runner's order.
type TestOrBlock = (Forecast, Range<usize>);

pub(super) fn order(mut forecasts: Vec<Forecast>, collection: &Collection, time: impl Fn(&str) -> f64) -> Vec<usize> {
    for fixture in &collection.fixtures {
        charge(&mut forecasts, fixture, time(&fixture.name));
    }
    collection.chains.iter().for_each(|chain| pool(&mut forecasts, chain));
    let all = Block { tests: 0..forecasts.len(), is_ordered: false };
    arrange(&all, &mut collection.blocks.iter().peekable(), (&forecasts, &collection.tests)).0
}

/// A fixture is worth starting when its best users together are, so its time is spread over them (Sidney, 1975).
/// Every user's seconds per failure rise alike, which keeps their order.
fn charge(forecasts: &mut [Forecast], fixture: &Fixture, set_up: f64) {
    let mut users: Vec<u64> = fixture.users().map(|test| forecasts[test].key(test)).collect();
    users.sort_unstable();
    let (mut time, mut failures) = (set_up, 0.0);
    for user in users.iter().map(|&key| forecasts[Forecast::number_in(key)]) {
        if user.time * failures > time * user.failures {
            break;
        }
        (time, failures) = (time + user.time, failures + user.failures);
    }
    fixture.users().for_each(|test| forecasts[test].time += set_up * forecasts[test].failures / failures);
}

/// A test that is more urgent than those before it in its chain must wait for them, so they all get their mean forecast.
fn pool(forecasts: &mut [Forecast], chain: &[usize]) {
    let mut pools: Vec<(Forecast, usize)> = Vec::new();
    for &test in chain {
        let (mut sum, mut count) = (forecasts[test], 1);
        while let Some((earlier, more)) = pools.pop_if(|(earlier, _)| earlier.key(0) > sum.key(0)) {
            (sum, count) = (sum.and(earlier), count + more);
        }
        pools.push((sum, count));
    }
    let means = pools.into_iter().flat_map(|(sum, count)| {
        std::iter::repeat_n(
            Forecast { failures: sum.failures / count as f64, time: sum.time / count as f64, ..sum },
            count,
        )
    });
    chain.iter().zip(means).for_each(|(&test, mean)| forecasts[test] = mean);
}

/// The order of a block's tests, and their outlook as a whole. `inner` is at the first block after this one.
fn arrange(
    block: &Block,
    inner: &mut Peekable<Iter<Block>>,
    all @ (forecasts, names): (&[Forecast], &[String]),
) -> (Vec<usize>, Option<Forecast>) {
    let (start, mut parts, mut tests) = (block.tests.start, Vec::<TestOrBlock>::new(), Vec::new());
    while tests.len() < block.tests.len() {
        let next = start + tests.len();
        let (order, forecast) = match inner.next_if(|inner| inner.tests.start == next) {
            Some(part) => arrange(part, inner, all),
            None => (vec![next], Some(forecasts[next])),
        };
        parts.extend(forecast.map(|forecast| (forecast, next..next + order.len())));
        tests.extend(order);
    }
    if !block.is_ordered {
        parts.sort_by_cached_key(|(forecast, places)| forecast.key(places.start));
        gather(&mut parts, names);
    }
    let order =
        parts.iter().flat_map(|(_, places)| &tests[places.start - start..places.end - start]).copied().collect();
    (order, parts.into_iter().map(|(forecast, _)| forecast).reduce(Forecast::and))
}

/// Each change of file costs the runner time, and a line of output. So a file's tests are brought together within
/// bands. A band lasts until the time so far has doubled, and its failures per second have halved.
fn gather(parts: &mut [TestOrBlock], names: &[String]) {
    let (head, mut rest) = parts.split_at_mut(UNGATHERED.min(parts.len()));
    let mut time: f64 = head.iter().map(|(forecast, _)| forecast.time).sum();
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
