//! A heuristic as rules that a person can read.
//!
//! The zero tests left in the theory split the situations, and in each case the options are ordered by a few whole
//! numbers of the theory. The rules are chosen on half of some situations, and checked on the other half.

use std::fmt;

use fixedbitset::FixedBitSet;

use super::{Program, Quantifier};
use crate::{
    Assumptions, Error, Items, Theory, View,
    language::{Expr, OPTION, Scalar},
};

const MOST_RULES: usize = 8;
const MOST_TESTS: usize = 3;
const MOST_KEYS: usize = 3;
/// A term that takes more signs to write is no help to a reader.
const LONGEST_TERM: usize = 40;
/// Every order of so many numbers is tried.
const MOST_FEATURES: usize = 10;
/// A rule loses this much for a situation that it gets wrong, and gains one for each that it gets right.
const WRONG: isize = 12;

/// Rules of which the first that applies decides.
pub struct RuleBook {
    /// The last has no conditions.
    rules: Vec<Rule>,
    /// The share of fresh situations in which they choose exactly as the heuristic does.
    pub fidelity: f64,
    /// How many situations that was measured on.
    pub checked_on: usize,
    theory: Theory,
    features: Vec<(Expr, Program)>,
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

/// One situation: the heuristic's choice, and the value of each feature for each option.
struct Case {
    options: Items,
    choice: Items,
    values: Vec<[f32; 64]>,
}

impl Case {
    fn new(view: &View, choice: Items, features: &[(Expr, Program)]) -> Self {
        Self { options: view.options(), choice, values: features.iter().map(|(_, it)| values(it, view)).collect() }
    }

    fn passes(&self, (feature, quantifier): Test) -> bool {
        quantifier.holds(self.options.filter(|option| self.values[feature][option] != 0.0), self.options)
    }

    fn narrow(&self, options: Items, (feature, most): Key) -> Items {
        options.least_by(|option| if most { -self.values[feature][option] } else { self.values[feature][option] })
    }
}

/// What is not a whole number is a chance, which nobody could work out at the table, and is NaN here.
fn values(feature: &Program, view: &View) -> [f32; 64] {
    let mut values = [0.0; 64];
    for (option, value) in feature.costs(view) {
        let is_whole = value.is_real() && value.real().fract().is_zero();
        values[option] = if is_whole { value.real() as f32 } else { f32::NAN };
    }
    values
}

impl RuleBook {
    /// The rules that `theory` comes to under `assumptions`, in situations like `views`.
    pub fn new(theory: &Theory, assumptions: &Assumptions, views: &[View]) -> Result<Self, Error> {
        let (program, assumed) = (Program::new(theory, assumptions)?, theory.assuming(assumptions)?);
        let (fitting, checking) = views.split_at(views.len() / 2);
        let features = features(&assumed, &fitting[..fitting.len().min(300)]);
        let cases: Vec<Case> = fitting.iter().map(|view| Case::new(view, program.choose(view), &features)).collect();
        let rules = cover(&cases, features.len());
        let book = Self { rules, fidelity: 0.0, checked_on: checking.len(), theory: assumed, features };
        let same = checking.iter().filter(|view| book.choose(view) == program.choose(view)).count();
        Ok(Self { fidelity: same as f64 / checking.len().max(1) as f64, ..book })
    }

    /// What the rules choose.
    pub fn choose(&self, view: &View) -> Items {
        let case = Case::new(view, Items::NONE, &self.features);
        let rule = self.rules.iter().find(|rule| rule.tests.iter().all(|&test| case.passes(test)));
        rule.into_iter().flat_map(|rule| &rule.keys).fold(case.options, |left, &key| case.narrow(left, key))
    }
}

/// The probes that are whole numbers, vary, and differ from each other, the simplest first.
fn features(assumed: &Theory, views: &[View]) -> Vec<(Expr, Program)> {
    let mut found: Vec<(u64, Vec<f32>, Expr, Program)> = Vec::new();
    for probe in assumed.probes().into_iter().filter(|it| assumed.show_briefly(&it.term).len() <= LONGEST_TERM) {
        let Ok(program) = Program::of_term(assumed, &probe.term) else { continue };
        let of_view = |view: &View| {
            let values = values(&program, view);
            view.options().iter().map(move |option| values[option])
        };
        let column: Vec<f32> = views.iter().flat_map(of_view).collect();
        let is_useful = column.iter().all(|it| !it.is_nan()) && column.iter().any(|it| *it != column[0]);
        if is_useful && found.iter().all(|(_, other, ..)| *other != column) {
            found.push((probe.term.size(), column, probe.term, program));
        }
    }
    found.sort_by_key(|(size, ..)| *size);
    found.into_iter().map(|(.., term, program)| (term, program)).collect()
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
        let term = |feature: usize| &self.features[feature].0;
        let text = |feature: usize| self.theory.show_briefly(term(feature));
        let test = |&(feature, quantifier): &Test| {
            quantifier.words(&text(feature), term(feature).mentions(OPTION).then_some("option"))
        };
        let key = |&(feature, most): &Key| format!("the {} {}", if most { "most" } else { "least" }, text(feature));
        for (number, Rule { tests, keys }) in (1..).zip(&self.rules) {
            let condition = match tests.iter().map(test).collect::<Vec<_>>().join(" and ") {
                tests if !tests.is_empty() => format!("If {tests},\n  "),
                _ if number == 1 => "Always".to_owned(),
                _ => "Otherwise".to_owned(),
            };
            let keys = keys.iter().map(key).collect::<Vec<_>>().join(", then ");
            let action = if keys.is_empty() { "any option".to_owned() } else { format!("the {OPTION} with {keys}") };
            writeln!(f, "{number}. {condition} choose {action}.")?;
        }
        let used =
            self.rules.iter().flat_map(|rule| rule.tests.iter().map(|it| it.0).chain(rule.keys.iter().map(|it| it.0)));
        self.theory.legend(used.map(term)).iter().try_for_each(|line| writeln!(f, "   {line}"))
    }
}
