//! pytest, through a plugin. A module's tests stay together, and so do a class's, or their fixtures would run again.

use super::{Numbering, Plan};
use crate::{
    history::past::Forecast,
    items::{Item, Items},
};

/// These are links into the Python package, whose `pytest --palo` uses all but the first.
const PLUGIN: [&str; 6] = [
    include_str!("pytest/emitted.py"),
    include_str!("pytest/layout.py"),
    include_str!("pytest/blocks.py"),
    include_str!("pytest/fixtures.py"),
    include_str!("pytest/sharing.py"),
    include_str!("pytest/others.py"),
];
const FUTURE: &str = "from __future__ import annotations\n";

/// The module and the class of each test.
#[derive(Default)]
pub(in crate::history) struct Modules {
    scopes: Vec<[usize; 2]>,
    numbering: Numbering,
}

impl Modules {
    pub fn meet(&mut self, items: &Items) {
        for test in self.scopes.len()..items.len() {
            let [module, class] = scopes(items.class_and_test(test));
            // A test outside any class is free to move within its module.
            let class = if class == module { format!("test {test}") } else { format!("class {class}") };
            self.scopes.push([format!("module {module}"), class].map(|scope| self.numbering.number(&scope)));
        }
    }

    /// Sorts modules, and classes within them, each by its tests' forecast as a whole.
    pub fn gather(&self, order: &mut [Item], forecast: impl Fn(Item) -> Forecast) {
        let mut wholes: Vec<Option<Forecast>> = vec![None; self.numbering.len()];
        for &test in order.iter() {
            let own = forecast(test);
            for scope in self.scopes[test] {
                wholes[scope] = Some(wholes[scope].map_or(own, |whole| whole.and(own)));
            }
        }
        order.sort_by_cached_key(|&test| {
            self.scopes[test].map(|scope| wholes[scope].map_or(0, |whole| whole.key(scope)))
        });
    }

    /// As in the plugin, a module or a class runs where its first test would.
    pub fn keys(&self, plan: &Plan, tests: impl Iterator<Item = Item> + Clone) -> Vec<u64> {
        let (mut keys, mut firsts) = (plan.ranks(self.scopes.len()), vec![u64::MAX; self.numbering.len()]);
        let mut turns = Vec::new();
        for (row, test) in (0..).zip(tests.clone()) {
            for scope in self.scopes[test] {
                firsts[scope] = firsts[scope].min(keys[test] << 32 | row);
            }
        }
        turns.extend(
            (0..)
                .zip(tests)
                .map(|(row, test)| (self.scopes[test].map(|scope| firsts[scope]), keys[test] << 32 | row, test)),
        );
        turns.sort_unstable();
        for (turn, (.., test)) in (0..).zip(turns) {
            keys[test] = turn;
        }
        keys
    }
}

/// The module and class in a JUnit name such as `tests.test_a.TestB::test_c`, or in a node id.
fn scopes<'a>((class, test): (&'a str, &'a str)) -> [&'a str; 2] {
    if class.is_empty() {
        let path = test.split('[').next().unwrap_or(test);
        return [path.split("::").next().unwrap_or(path), path.rsplit_once("::").map_or(path, |(class, _)| class)];
    }
    // The report does not say where the module ends, but classes are capitalised and test modules are not.
    let mut module = class;
    while let Some((outer, inner)) = module.rsplit_once('.')
        && inner.starts_with(char::is_uppercase)
    {
        module = outer;
    }
    [module, class]
}

pub(super) fn plugin(plan: &Plan, items: &Items) -> String {
    // A JSON string is a Python string too, and no name can end it.
    let line = |&test: &Item| format!("    {},\n", serde_json::Value::from(items.name(test)));
    let order = format!("ORDER: list[str] = [\n{}]", plan.order.iter().map(line).collect::<String>());
    let modules = PLUGIN[0].to_owned()
        + &PLUGIN[1..].iter().map(|it| format!("\n\n{}", it.replace(FUTURE, ""))).collect::<String>();
    let joined: String = modules.split_inclusive('\n').filter(|line| !line.starts_with("from .")).collect();
    joined.replacen("UNSEEN_AT = 0", &format!("UNSEEN_AT = {}", plan.unseen_at), 1).replacen(
        "ORDER: list[str] = []",
        &order,
        1,
    )
}
