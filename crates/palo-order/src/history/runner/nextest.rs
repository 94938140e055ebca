//! cargo-nextest, through a tool configuration.
//!
//! It has 201 priorities, and within one it goes by binary and name. A filter that names a binary which is gone is a
//! fatal error, so tests are matched by name alone, and equal names in two binaries share the earlier band.

use std::fmt::Write;

use super::{Numbering, Plan};
use crate::items::{Item, Items};

const HIGHEST_PRIORITY: i64 = 100;
/// One more band holds the tests that the history lacks.
const BANDS: usize = 200;

const HEADER: &str = "\
# The order that `palo order` chose. It never skips a test. With the absolute path of this file, run
#   cargo nextest run --tool-config-file palo:PATH
# The order is for the next run only, so write this file again after every run.
";

/// Each test's name without its binary, and its turn among tests of equal priority.
#[derive(Default)]
pub(in crate::history) struct Names {
    numbering: Numbering,
    names: Vec<usize>,
    by_turn: Vec<Item>,
    turns: Vec<u64>,
}

impl Names {
    pub fn meet(&mut self, items: &Items) {
        let new = self.names.len()..items.len();
        if new.is_empty() {
            return;
        }
        self.names.extend(new.clone().map(|test| self.numbering.number(items.class_and_test(test).1)));
        self.by_turn.extend(new);
        self.by_turn.sort_by_key(|&test| {
            let (binary, name) = items.class_and_test(test);
            let (package, target) = binary.split_once("::").unwrap_or((binary, ""));
            (package, target.contains('/'), target, name)
        });
        self.turns.resize(items.len(), 0);
        (0..).zip(&self.by_turn).for_each(|(turn, &test)| self.turns[test] = turn);
    }

    pub fn keys(&self, plan: &Plan) -> Vec<u64> {
        let ((bands, unseen), mut of_name) = (bands(plan), vec![None; self.numbering.len()]);
        for (band, tests) in (0..).zip(bands) {
            tests.iter().for_each(|&test| _ = of_name[self.names[test]].get_or_insert(band));
        }
        self.names
            .iter()
            .zip(&self.turns)
            .map(|(&name, turn)| of_name[name].unwrap_or(unseen as u64) << 32 | turn)
            .collect()
    }
}

/// The tests of each band, and which band is the empty one that is left for new tests.
fn bands(plan: &Plan) -> (Vec<&[Item]>, usize) {
    let (before, after) = plan.order.split_at(plan.unseen_at);
    let mut bands = widening(before, (BANDS / 2).max(BANDS.saturating_sub(after.len())));
    let unseen = bands.len();
    bands.push(&[]);
    bands.extend(widening(after, BANDS - unseen));
    (bands, unseen)
}

/// Cuts tests into at most `most` bands. The first places matter most, so the bands' ends grow geometrically.
fn widening(tests: &[Item], most: usize) -> Vec<&[Item]> {
    let (mut bands, mut begin) = (Vec::new(), 0);
    while begin < tests.len() {
        let (from, left) = (begin.max(1) as f64, (most - bands.len()) as f64);
        let end = (from * (tests.len() as f64 / from).powf(1.0 / left)) as usize;
        let end = if left == 1.0 { tests.len() } else { end.clamp(begin + 1, tests.len()) };
        bands.push(&tests[begin..end]);
        begin = end;
    }
    bands
}

pub(super) fn config(plan: &Plan, items: &Items) -> String {
    let (mut text, (bands, unseen)) = (HEADER.to_owned(), bands(plan));
    let mut add = |band: usize, filter: String| {
        let priority = HIGHEST_PRIORITY - band as i64;
        _ = write!(text, "\n[[profile.default.overrides]]\npriority = {priority}\nfilter = '''\n{filter}\n'''\n");
    };
    for (band, tests) in bands.into_iter().enumerate() {
        let names: Vec<&str> =
            tests.iter().map(|&test| items.class_and_test(test).1).filter(|name| !name.is_empty()).collect();
        if !names.is_empty() {
            add(band, union(&names));
        }
    }
    // The first override that matches a test sets its priority.
    add(unseen, "all()".to_owned());
    text
}

/// nextest recurses once for each `|` in a row, so a long union is bracketed into a shallow tree.
fn union(names: &[&str]) -> String {
    const WIDEST: usize = 32;
    if names.len() <= WIDEST {
        return names.iter().map(|name| format!("test(={})", escaped(name))).collect::<Vec<_>>().join(" |\n");
    }
    names
        .chunks(names.len().div_ceil(WIDEST).max(WIDEST))
        .map(|part| format!("({})", union(part)))
        .collect::<Vec<_>>()
        .join(" |\n")
}

/// Text that can end neither the filter nor the TOML string around it.
fn escaped(name: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_:-.".contains(letter);
    name.chars()
        .map(|letter| if is_plain(letter) { letter.to_string() } else { letter.escape_unicode().to_string() })
        .collect()
}
