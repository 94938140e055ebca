//! A heuristic as rules that a person can read.
//!
//! The zero tests left in the theory split the situations, and in each case the options are ordered by a few
//! numbers of the theory. The rules are chosen on half of some situations, and checked on the other half.

use std::fmt;

use fixedbitset::FixedBitSet;

use super::{
    Program, Quantifier,
    features::{Feature, Standing, features},
};
use crate::{Assumptions, Error, Items, Theory, View, wording::Among};

const MOST_RULES: usize = 8;
const MOST_TESTS: usize = 3;
const MOST_KEYS: usize = 3;
/// Every order of so many numbers is tried.
const MOST_FEATURES: usize = 10;
/// A rule loses this much for a situation that it gets wrong, and gains one for each that it gets right.
const WRONG: isize = 12;
/// A rule of a sketch must put right one situation in so many.
const SKETCH_SHARE: usize = 200;

/// Rules of which the first that applies decides.
pub struct RuleBook {
    /// The last has no conditions.
    rules: Vec<Rule>,
    /// The share of fresh situations in which they choose exactly as the heuristic does.
    pub fidelity: f64,
    /// How many situations that was measured on.
    pub checked_on: usize,
    theory: Theory,
    features: Vec<Feature>,
}

/// If all the tests hold, narrow the options by each key in turn.
#[derive(Clone, Debug)]
struct Rule {
    tests: Vec<Test>,
    keys: Vec<Key>,
}

type Test = (usize, Quantifier);
/// A feature, and whether the most is wanted.
type Key = (usize, bool);

/// One situation: the heuristic's choice, and how the options stand by each feature.
struct Case {
    options: Items,
    choice: Items,
    standings: Vec<Standing>,
}

impl Case {
    fn new(view: &View, choice: Items, features: &[Feature]) -> Self {
        Self { options: view.options(), choice, standings: features.iter().map(|it| it.standing(view)).collect() }
    }

    fn passes(&self, (feature, quantifier): Test) -> bool {
        quantifier.holds(self.standings[feature].not_zero, self.options)
    }

    fn follow(&self, rules: &[Rule]) -> Items {
        let rule = rules.iter().find(|rule| rule.tests.iter().all(|&test| self.passes(test)));
        rule.into_iter().flat_map(|rule| &rule.keys).fold(self.options, |left, &key| self.narrow(left, key))
    }

    fn narrow(&self, options: Items, (feature, most): Key) -> Items {
        options.least_by(|option| if most { -1 } else { 1 } * self.standings[feature].lower[option])
    }
}

impl RuleBook {
    /// The rules that `theory` comes to under `assumptions`, in situations like `views`.
    pub fn new(theory: &Theory, assumptions: &Assumptions, views: &[View]) -> Result<Self, Error> {
        let (program, assumed) = (Program::new(theory, assumptions)?, theory.assuming(assumptions)?);
        let (fitting, checking) = views.split_at(views.len() / 2);
        let made = [theory.root(), assumptions].concat();
        let features = features(&assumed, &made, &fitting[..fitting.len().min(300)]);
        let cases: Vec<Case> = fitting.iter().map(|view| Case::new(view, program.choose(view), &features)).collect();
        let rules = pruned(cover(&cases, features.len()), &cases);
        let book = Self { rules, fidelity: 0.0, checked_on: checking.len(), theory: assumed, features };
        let same = checking.iter().filter(|view| book.choose(view) == program.choose(view)).count();
        Ok(Self { fidelity: same as f64 / checking.len().max(1) as f64, ..book })
    }

    /// What the rules choose.
    pub fn choose(&self, view: &View) -> Items {
        Case::new(view, Items::NONE, &self.features).follow(&self.rules)
    }
}

/// Without the rules that add nothing or, in a sketch, too little to be worth reading.
fn pruned(mut rules: Vec<Rule>, cases: &[Case]) -> Vec<Rule> {
    let right = |rules: &[Rule]| cases.iter().filter(|case| case.follow(rules) == case.choice).count();
    let slack = if right(&rules) == cases.len() { 0 } else { cases.len() / SKETCH_SHARE };
    loop {
        let without = (1..rules.len()).map(|after| [&rules[..after - 1], &rules[after..]].concat());
        match without.max_by_key(|fewer| right(fewer)) {
            Some(fewer) if right(&fewer) + slack >= right(&rules) => rules = fewer,
            _ => return rules,
        }
    }
}

fn cover(cases: &[Case], features: usize) -> Vec<Rule> {
    let where_true = |holds: &dyn Fn(&Case) -> bool| {
        let mut set = FixedBitSet::with_capacity(cases.len());
        set.extend((0..cases.len()).filter(|&at| holds(&cases[at])));
        set
    };
    let tests = (0..features).flat_map(|feature| Quantifier::ALL.map(|quantifier| (feature, quantifier)));
    let tests: Vec<(Test, FixedBitSet)> = tests.map(|test| (test, where_true(&|case| case.passes(test)))).collect();
    let separates = |&feature: &usize| cases.iter().any(|it| it.narrow(it.options, (feature, true)) != it.options);
    let keys: Vec<Key> =
        (0..features).filter(separates).take(MOST_FEATURES).flat_map(|it| [(it, false), (it, true)]).collect();
    let mut orders = Vec::new();
    extend_orders(cases, &keys, Vec::new(), &cases.iter().map(|case| case.options).collect::<Vec<_>>(), &mut orders);
    orders.sort_by_key(|(keys, _)| keys.len());

    let (mut rules, mut left) = (Vec::new(), where_true(&|_| true));
    loop {
        let best_on = |region: &FixedBitSet| {
            orders
                .iter()
                .rev()
                .max_by_key(|(_, right)| right.intersection_count(region))
                .expect("there is an empty order")
        };
        let (last_keys, last_right) = best_on(&left);
        let promising = tests.iter().map(|(_, passing)| best_on(&(passing & &left)));
        let candidates = promising.map(|(_, right)| region_for(right, &left, &tests));
        let is_last = left.is_subset(last_right) || rules.len() + 1 == MOST_RULES;
        match candidates.rev().max_by_key(|(score, tests, _)| (*score, usize::MAX - tests.len())) {
            Some((score, tests, region)) if score > 0 && !tests.is_empty() && !is_last => {
                left.difference_with(&region);
                rules.push(Rule { tests, keys: best_on(&region).0.clone() });
            }
            _ => {
                rules.push(Rule { tests: Vec::new(), keys: last_keys.clone() });
                return rules;
            }
        }
    }
}

/// Adds `order` and all that begin with it, each with the cases that it gets right.
fn extend_orders(
    cases: &[Case],
    keys: &[Key],
    order: Vec<Key>,
    left: &[Items],
    all: &mut Vec<(Vec<Key>, FixedBitSet)>,
) {
    let mut right = FixedBitSet::with_capacity(cases.len());
    right.extend((0..cases.len()).filter(|&at| left[at] == cases[at].choice));
    for &key in keys.iter().filter(|key| order.len() < MOST_KEYS && order.iter().all(|used| used.0 != key.0)) {
        let narrowed: Vec<Items> = cases.iter().zip(left).map(|(case, &left)| case.narrow(left, key)).collect();
        if narrowed != left {
            extend_orders(cases, keys, [&order[..], &[key]].concat(), &narrowed, all);
        }
    }
    all.push((order, right));
}

/// The tests that best pick out, from the cases `left`, those that are `right`: their score, and the cases picked.
fn region_for(
    right: &FixedBitSet,
    left: &FixedBitSet,
    tests: &[(Test, FixedBitSet)],
) -> (isize, Vec<Test>, FixedBitSet) {
    const BEAM: usize = 12;
    let scored = |tests: Vec<Test>, region: FixedBitSet| {
        let (good, all) = (region.intersection_count(right) as isize, region.count_ones(..) as isize);
        (good - WRONG * (all - good), tests, region)
    };
    let mut best = scored(Vec::new(), left.clone());
    let mut beam = vec![best.clone()];
    for _ in 0..MOST_TESTS {
        let narrower = beam.iter().flat_map(|(_, so_far, region)| {
            tests.iter().map(move |(test, passing)| scored([&so_far[..], &[*test]].concat(), region & passing))
        });
        beam = narrower.filter(|(.., region)| !region.is_disjoint(right)).collect();
        beam.sort_by_key(|(score, ..)| -score);
        beam.dedup_by(|a, b| a.2 == b.2);
        best = beam.first().filter(|first| first.0 > best.0).cloned().unwrap_or(best);
        // What can still be narrowed is worth keeping for the right cases that it holds.
        beam.sort_by_key(|(score, _, region)| -score - WRONG * region.intersection_count(right) as isize);
        beam.truncate(BEAM);
    }
    best
}

impl fmt::Display for RuleBook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let test = |&(feature, quantifier): &Test| {
            let Feature { term, certainty, .. } = &self.features[feature];
            let clause = self.theory.condition_in_words(term, quantifier, Among::Available, *certainty);
            format!("{} {clause}", if clause.starts_with("for ") { "," } else { "" })
        };
        let key = |&(feature, most): &Key| (&self.features[feature].term, most, self.features[feature].certainty);
        for (number, Rule { tests, keys }) in (1..).zip(&self.rules) {
            let condition = match tests.iter().map(test).collect::<Vec<_>>().join(",\n   and") {
                tests if !tests.is_empty() => format!("If{tests}:\n  "),
                _ if number == 1 => "Always".to_owned(),
                _ => "Otherwise".to_owned(),
            };
            let keys: Vec<_> = keys.iter().map(key).collect();
            writeln!(f, "{number}. {condition} {}.", self.theory.preferences_in_words(&keys).join(",\n   then "))?;
        }
        Ok(())
    }
}
