//! Random theories and queries, as trees and as text.
#![allow(dead_code, reason = "each test file uses a part of this")]

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;

#[derive(Clone, Debug)]
pub enum Formula {
    Atom(String, Vec<String>),
    Not(Box<Formula>),
    Binary(&'static str, Box<Formula>, Box<Formula>),
}

pub struct World {
    pub facts: Vec<Formula>,
    pub constraints: Vec<Formula>,
    /// The name of each default, and what it implies.
    pub defaults: Vec<(Formula, Formula)>,
    predicates: Vec<(String, usize)>,
    pub rng: Pcg64,
}

impl Formula {
    pub fn text(&self) -> String {
        match self {
            Self::Atom(name, arguments) if arguments.is_empty() => name.clone(),
            Self::Atom(name, arguments) => format!("{name}({})", arguments.join(", ")),
            Self::Not(inner) => format!("~{}", inner.text()),
            Self::Binary(sign, left, right) => format!("({} {sign} {})", left.text(), right.text()),
        }
    }

    /// Its variables, or else its constants, in the order in which they first appear.
    pub fn arguments(&self, variables: bool) -> Vec<String> {
        let all = match self {
            Self::Atom(_, arguments) => arguments.clone(),
            Self::Not(inner) => inner.arguments(variables),
            Self::Binary(_, left, right) => [left.arguments(variables), right.arguments(variables)].concat(),
        };
        let wanted = |place: &usize| {
            all[*place].starts_with(char::is_uppercase) == variables && !all[..*place].contains(&all[*place])
        };
        (0..all.len()).filter(wanted).map(|place| all[place].clone()).collect()
    }

    pub fn replacing(&self, variables: &[String], constants: &[String]) -> Self {
        let inside = |part: &Self| Box::new(part.replacing(variables, constants));
        let replace =
            |name: &String| variables.iter().position(|it| it == name).map_or(name, |place| &constants[place]).clone();
        match self {
            Self::Atom(name, arguments) => Self::Atom(name.clone(), arguments.iter().map(replace).collect()),
            Self::Not(inner) => Self::Not(inside(inner)),
            Self::Binary(sign, left, right) => Self::Binary(sign, inside(left), inside(right)),
        }
    }

    pub fn join(self, sign: &'static str, other: Self) -> Self {
        Self::Binary(sign, Box::new(self), Box::new(other))
    }
}

impl World {
    /// A theory whose predicates have at most `arity` arguments.
    pub fn random(seed: u64, arity: usize) -> Self {
        let mut rng = Pcg64::seed_from_u64(seed);
        let count = rng.random_range(3..=if arity == 0 { 7 } else { 5 });
        let predicates =
            (0..count).map(|number| (format!("p{number}"), rng.random_range(0..=2 * arity).div_ceil(2))).collect();
        let mut world = Self { facts: Vec::new(), constraints: Vec::new(), defaults: Vec::new(), predicates, rng };
        world.predicates.extend((arity > 0 && seed % 5 == 1).then(|| ("=".to_owned(), 2)));
        for number in 0..world.rng.random_range(1..=if arity == 0 { 7 } else { 4 }) {
            let claim = world.statement(&["X", "X", "X", "Y", "a"]);
            let mut arguments = claim.arguments(true);
            arguments.truncate(*[0, 1, 2, 2, 2].choose(&mut world.rng).unwrap());
            let name = (format!("d{number}"), arguments.len());
            world.defaults.push((Formula::Atom(name.0.clone(), arguments), claim));
            if world.rng.random_bool(0.2) {
                world.predicates.push(name);
            }
        }
        for _ in 0..world.rng.random_range(0..4) {
            let rule = world.statement(&["X", "X", "X", "Y", "Y", "Z", "b"]);
            if world.rng.random_bool(0.2) { &mut world.constraints } else { &mut world.facts }.push(rule);
        }
        if let Some((name, _)) =
            world.predicates.iter().find(|(name, arity)| *arity == 2 && name != "=").filter(|_| seed.is_multiple_of(3))
        {
            let link = |from: &str, to: &str| Formula::Atom(name.clone(), vec![from.to_owned(), to.to_owned()]);
            world.facts.push(link("X", "Y").join("&", link("Y", "Z")).join("=>", link("X", "Z")));
        }
        for _ in 0..world.rng.random_range(0..3 + 2 * arity) {
            let fact = world.literal(&["a", "b", "c"][..2 + usize::from(seed.is_multiple_of(4))], 0.15);
            world.facts.push(fact);
        }
        world
    }

    pub fn text(&self) -> String {
        let defaults =
            self.defaults.iter().map(|(name, claim)| format!("default {} : {}.\n", name.text(), claim.text()));
        let facts = self.facts.iter().map(|fact| format!("fact {}.\n", fact.text()));
        let constraints = self.constraints.iter().map(|constraint| format!("constraint {}.\n", constraint.text()));
        defaults.chain(facts).chain(constraints).collect()
    }

    pub fn query(&mut self, may_have_variables: bool) -> Formula {
        let is_open = may_have_variables && self.rng.random_bool(0.4);
        let arguments: &[&str] = if is_open { &["X", "X", "Y", "a"] } else { &["a", "a", "b", "b", "new"] };
        let depth = *[0, 0, 0, 1, 2].choose(&mut self.rng).unwrap();
        self.formula(depth, arguments)
    }

    /// The defaults' numbers in levels, highest first.
    pub fn levels(&mut self, ties: f64) -> Vec<Vec<usize>> {
        let (mut left, mut levels): (Vec<usize>, Vec<Vec<usize>>) = ((0..self.defaults.len()).collect(), Vec::new());
        while !left.is_empty() {
            let default = left.swap_remove(self.rng.random_range(0..left.len()));
            match levels.last_mut().filter(|_| self.rng.random_bool(ties)) {
                Some(level) => level.push(default),
                None => levels.push(vec![default]),
            }
        }
        levels
    }

    /// Mostly a rule, as people write them.
    fn statement(&mut self, arguments: &[&str]) -> Formula {
        match self.rng.random_range(0..12) {
            0 | 1 => self.literal(arguments, 0.5),
            2 => self.formula(2, arguments),
            3 if self.predicates.iter().all(|(_, arity)| *arity < 2) => self.formula(5, &["X", "X", "a"]),
            3..8 => self.literal(arguments, 0.1).join("=>", self.literal(arguments, 0.4)),
            _ => self
                .literal(arguments, 0.1)
                .join("&", self.literal(arguments, 0.1))
                .join("=>", self.literal(arguments, 0.4)),
        }
    }

    fn formula(&mut self, depth: u32, arguments: &[&str]) -> Formula {
        if depth == 0 {
            return self.literal(arguments, 0.3);
        }
        let sign = *["&", "&", "or", "or", "=>", "<-", "=="].choose(&mut self.rng).unwrap();
        let joined = self.formula(depth - 1, arguments).join(sign, self.formula(depth - 1, arguments));
        if self.rng.random_bool(0.2) { Formula::Not(Box::new(joined)) } else { joined }
    }

    pub fn atom(&mut self, arguments: &[&str]) -> Formula {
        let (name, arity) = self.predicates.choose(&mut self.rng).unwrap().clone();
        Formula::Atom(name, (0..arity).map(|_| (*arguments.choose(&mut self.rng).unwrap()).to_owned()).collect())
    }

    pub fn literal(&mut self, arguments: &[&str], negated: f64) -> Formula {
        let atom = self.atom(arguments);
        if self.rng.random_bool(negated) { Formula::Not(Box::new(atom)) } else { atom }
    }
}

/// Levels as `--order` takes them.
pub fn spell(levels: &[Vec<usize>]) -> String {
    let level = |level: &Vec<usize>| level.iter().map(|default| format!("d{default}")).collect::<Vec<_>>().join(" ");
    levels.iter().map(level).collect::<Vec<_>>().join(" > ")
}
