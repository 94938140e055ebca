//! The definitions, followed to the letter: everything is grounded, and every preferred subtheory is listed.

use std::collections::{BTreeSet, HashMap};

use palo_sat::{Lit, Solver, Var, Varisat};
use theorist::{Semantics, Truth};

use crate::worlds::{Formula, World};

/// Up to this many atoms, a truth table decides. Past it, a solver is given the whole grounding.
const MOST_FOR_A_TABLE: usize = 14;

/// Listing subtheories is given up after this many tests of consistency.
const PATIENCE: usize = 1500;

/// A theory and a ground query.
pub struct Grounding {
    /// By ground default: its default, and its name.
    pub instances: Vec<(usize, String)>,
    engine: Engine,
    calls: usize,
}

/// It knows the facts, the constraints, the query, and then each ground default, by their places.
enum Engine {
    /// By formula, the assignments under which it is true.
    Table(Vec<Vec<u64>>),
    Solver(Box<Varisat>, Vec<Lit>),
}

const FACTS: usize = 0;
const CONSTRAINTS: usize = 1;
const QUERY: usize = 2;
const DEFAULTS: usize = 3;

/// The constants of the theory and the query, and two individuals without names.
pub fn domain(world: &World, query: &Formula) -> Vec<String> {
    let all = world
        .facts
        .iter()
        .chain(&world.constraints)
        .chain(world.defaults.iter().map(|(_, claim)| claim))
        .chain([query]);
    let named: BTreeSet<String> = all.flat_map(|formula| formula.arguments(false)).collect();
    named.into_iter().chain(["_", "_2"].map(str::to_owned)).collect()
}

pub fn tuples(domain: &[String], length: usize) -> Vec<Vec<String>> {
    let longer = |all: Vec<Vec<String>>, _| {
        all.iter()
            .flat_map(|it| domain.iter().map(move |last| [&it[..], std::slice::from_ref(last)].concat()))
            .collect()
    };
    (0..length).fold(vec![Vec::new()], longer)
}

fn instances(formula: &Formula, domain: &[String]) -> Vec<Formula> {
    let variables = formula.arguments(true);
    tuples(domain, variables.len()).iter().map(|constants| formula.replacing(&variables, constants)).collect()
}

impl Grounding {
    pub fn new(world: &World, query: &Formula, domain: &[String]) -> Self {
        let anything = || Formula::Atom("anything".to_owned(), Vec::new());
        let all = |formulas: &[Formula]| {
            let ground = formulas.iter().flat_map(|formula| instances(formula, domain));
            ground.fold(anything().join("=>", anything()), |all, next| all.join("&", next))
        };
        let implied = world.defaults.iter().map(|(name, claim)| name.clone().join("=>", claim.clone()));
        let facts: Vec<Formula> = world.facts.iter().cloned().chain(implied).collect();
        let (mut formulas, mut names) = (vec![all(&facts), all(&world.constraints), query.clone()], Vec::new());
        for (default, (name, _)) in world.defaults.iter().enumerate() {
            for instance in instances(name, domain) {
                names.push((default, instance.text()));
                formulas.push(instance);
            }
        }
        let (mut atoms, mut solver, mut variables) = (HashMap::new(), Box::<Varisat>::default(), 0);
        let lits = formulas.iter().map(|formula| encode(formula, &mut atoms, &mut variables, &mut solver)).collect();
        let engine = if atoms.len() <= MOST_FOR_A_TABLE {
            let atoms: Vec<String> = atoms.into_keys().collect();
            Engine::Table(formulas.iter().map(|formula| table(formula, &atoms)).collect())
        } else {
            Engine::Solver(solver, lits)
        };
        Self { instances: names, engine, calls: 0 }
    }

    /// Whether the facts, these ground defaults and one more formula with this value can all hold.
    fn allows(&mut self, defaults: &[usize], (formula, value): (usize, bool)) -> bool {
        let wanted =
            || defaults.iter().map(|default| (DEFAULTS + default, true)).chain([(FACTS, true), (formula, value)]);
        self.calls += 1;
        match &mut self.engine {
            Engine::Table(rows) => (0..rows[0].len()).any(|word| {
                wanted().fold(!0, |all, (formula, value)| {
                    all & if value { rows[formula][word] } else { !rows[formula][word] }
                }) != 0
            }),
            Engine::Solver(solver, lits) => solver.solve(
                &wanted()
                    .map(|(formula, value)| if value { lits[formula] } else { !lits[formula] })
                    .collect::<Vec<_>>(),
            ),
        }
    }

    pub fn is_consistent(&mut self, defaults: &[usize]) -> bool {
        self.allows(defaults, (CONSTRAINTS, true))
    }

    pub fn says(&mut self, defaults: &[usize]) -> Truth {
        match (self.allows(defaults, (QUERY, true)), self.allows(defaults, (QUERY, false))) {
            (_, false) => Truth::Yes,
            (false, _) => Truth::No,
            _ => Truth::Unknown,
        }
    }

    pub fn numbers(&self, names: &[String]) -> Vec<usize> {
        names.iter().map(|name| self.instances.iter().position(|(_, it)| it == name).unwrap()).collect()
    }

    fn of(&self, defaults: &[usize]) -> Vec<usize> {
        (0..self.instances.len()).filter(|&instance| defaults.contains(&self.instances[instance].0)).collect()
    }

    /// Adds to `found` each way to add to `taken` a maximal part of `level`, of which `next` are decided.
    fn maximal(&mut self, taken: Vec<usize>, level: &[usize], next: usize, found: &mut Vec<Vec<usize>>) {
        if self.calls > PATIENCE {
            return;
        }
        let Some(&default) = level.get(next) else {
            if level
                .iter()
                .all(|default| taken.contains(default) || !self.is_consistent(&[&taken[..], &[*default]].concat()))
            {
                found.push(taken);
            }
            return;
        };
        let with = [&taken[..], &[default]].concat();
        if self.is_consistent(&with) {
            self.maximal(with, level, next + 1, found);
        }
        if !self.is_consistent(&[&taken[..], &level[next..]].concat()) {
            self.maximal(taken, level, next + 1, found);
        }
    }

    /// The answer, and under the paper's rule the rank at which it is settled.
    pub fn answer(&mut self, levels: &[Vec<usize>], semantics: Semantics) -> Option<(Truth, usize)> {
        let agreed =
            |truths: &[Truth]| if truths.iter().all(|truth| *truth == truths[0]) { truths[0] } else { Truth::Unknown };
        if semantics == Semantics::Preferred {
            self.calls = 0;
            let mut subtheories = vec![Vec::new()];
            for level in levels {
                let level = self.of(level);
                std::mem::take(&mut subtheories)
                    .into_iter()
                    .for_each(|taken| self.maximal(taken, &level, 0, &mut subtheories));
            }
            let are_all_listed = self.calls <= PATIENCE;
            return are_all_listed
                .then(|| (agreed(&subtheories.iter().map(|defaults| self.says(defaults)).collect::<Vec<_>>()), 0));
        }
        let singles =
            levels.iter().flatten().map(|&default| self.of(&[default]).into_iter().map(|it| vec![it]).collect());
        let choices: Vec<Vec<Vec<usize>>> = std::iter::once(vec![Vec::new()]).chain(singles).collect();
        for (rank, choices) in choices.iter().enumerate() {
            let said = choices
                .iter()
                .map(|choice| if self.is_consistent(choice) { self.says(choice) } else { Truth::Unknown });
            let settling: Vec<Truth> = said.filter(|truth| *truth != Truth::Unknown).collect();
            if !settling.is_empty() {
                return Some((agreed(&settling), rank));
            }
        }
        Some((Truth::Unknown, 0))
    }
}

fn table(formula: &Formula, atoms: &[String]) -> Vec<u64> {
    match formula {
        Formula::Atom(name, sides) if name == "=" => {
            vec![if sides[0] == sides[1] { !0 } else { 0 }; (1usize << atoms.len()).div_ceil(64)]
        }
        Formula::Atom(..) => {
            let bit = atoms.iter().position(|atom| *atom == formula.text()).unwrap();
            let word = |word: usize| (0..64).fold(0, |all, row| all | (((64 * word + row) >> bit & 1) as u64) << row);
            (0..(1usize << atoms.len()).div_ceil(64)).map(word).collect()
        }
        Formula::Not(inner) => table(inner, atoms).into_iter().map(|word| !word).collect(),
        Formula::Binary(sign, left, right) => table(left, atoms)
            .into_iter()
            .zip(table(right, atoms))
            .map(|(left, right)| apply(sign, left, right))
            .collect(),
    }
}

fn apply(sign: &str, left: u64, right: u64) -> u64 {
    match sign {
        "&" => left & right,
        "or" => left | right,
        "=>" => !left | right,
        "<-" => left | !right,
        _ => !(left ^ right),
    }
}

fn encode(formula: &Formula, atoms: &mut HashMap<String, Var>, variables: &mut usize, solver: &mut Varisat) -> Lit {
    *variables += 1;
    let own = Var::new(*variables);
    match formula {
        Formula::Atom(name, sides) if name == "=" => {
            solver.add_clause(&[own.lit(sides[0] == sides[1])]);
            own.positive()
        }
        Formula::Atom(..) => atoms.entry(formula.text()).or_insert(own).positive(),
        Formula::Not(inner) => !encode(inner, atoms, variables, solver),
        Formula::Binary(sign, left, right) => {
            let sides = [left, right].map(|side| encode(side, atoms, variables, solver));
            for (left, right) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                let unless = |side: Lit, value: u64| if value == 1 { !side } else { side };
                solver.add_clause(&[
                    unless(sides[0], left),
                    unless(sides[1], right),
                    own.lit(apply(sign, left, right) & 1 == 1),
                ]);
            }
            own.positive()
        }
    }
}
