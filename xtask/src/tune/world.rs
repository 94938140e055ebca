//! A simulated program whose mean cost is known exactly.
//!
//! A run costs min(30, exp(1.2 z + effect + shared noise + own noise)), where z is the instance's hardness.

use std::{
    collections::BTreeMap,
    f64::consts::{SQRT_2, TAU},
    hash::{DefaultHasher, Hash, Hasher},
    sync::LazyLock,
};

use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;

pub const INSTANCES: usize = 200;
pub const TIMEOUT: f64 = 30.0;
/// The noise that two configurations share on one instance and seed, and the noise that they do not.
const SHARED_NOISE: f64 = 0.15;
const OWN_NOISE: f64 = 0.3;

/// The active parameters and their values, as a command would get them.
pub type Values = BTreeMap<String, String>;

#[derive(Clone, serde::Serialize)]
pub struct Knob {
    pub name: String,
    /// irace's name for the type.
    pub kind: &'static str,
    /// The bounds, or the choices.
    pub domain: Vec<String>,
    pub default: String,
    /// The parent, and its values under which this one is active.
    pub when: Option<(String, Vec<String>)>,
}

impl Knob {
    pub fn new(kind: &'static str, domain: &[&str], default: &str) -> Self {
        Self { name: String::new(), kind, domain: owned(domain), default: default.into(), when: None }
    }

    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    pub fn when(self, parent: &str, values: &[&str]) -> Self {
        Self { when: Some((parent.into(), owned(values))), ..self }
    }

    /// A number's place between its bounds, or a choice's index.
    fn position(&self, value: &str) -> f64 {
        if self.kind == "c" {
            return self.domain.iter().position(|choice| *choice == value).expect("a choice") as f64;
        }
        let scaled = |text: &str| text.parse().map(|x: f64| if self.kind.ends_with("log") { x.ln() } else { x });
        let [x, low, high] = [value, &self.domain[0], &self.domain[1]].map(|text| scaled(text).expect("a number"));
        (x - low) / (high - low)
    }
}

fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}

/// An irace parameter file in which each switch is `--name=`.
pub fn parameter_file(knobs: &[Knob]) -> String {
    let line = |Knob { name, kind, domain, when, .. }: &Knob| {
        let condition = when.iter().map(|(parent, values)| format!("| {parent} %in% c(\"{}\")", values.join("\",\"")));
        format!("{name} \"--{name}=\" {kind} ({}) {}\n", domain.join(", "), condition.collect::<String>())
    };
    knobs.iter().map(line).collect()
}

pub fn default_values(knobs: &[Knob]) -> Values {
    fill(knobs, &Values::new())
}

fn fill(knobs: &[Knob], given: &Values) -> Values {
    let mut values = Values::new();
    for knob in knobs {
        if knob.when.as_ref().is_none_or(|(parent, on)| values.get(parent).is_some_and(|is| on.contains(is))) {
            values.insert(knob.name.clone(), given.get(&knob.name).unwrap_or(&knob.default).clone());
        }
    }
    values
}

/// An irace configurations file that holds the default.
pub fn start_file(knobs: &[Knob]) -> String {
    let values = default_values(knobs);
    let names: Vec<&str> = knobs.iter().map(|knob| knob.name.as_str()).collect();
    let row: Vec<&str> = names.iter().map(|name| values.get(*name).map_or("NA", String::as_str)).collect();
    format!("{}\n{}\n", names.join(" "), row.join(" "))
}

/// The effect on log cost, from the parameters' positions (counted from 1, NaN if inactive), hardness and instance.
pub type Effect = fn(&[f64], f64, usize) -> f64;

pub struct World {
    pub name: &'static str,
    pub knobs: Vec<Knob>,
    effect: Effect,
    default_mean: f64,
    best_mean: f64,
}

impl World {
    /// `optimum` lists the changes that lead to the best configuration, as `p1=0.5 p4=b`.
    pub fn new(name: &'static str, mut knobs: Vec<Knob>, effect: Effect, optimum: &str) -> Self {
        knobs.iter_mut().zip(1..).for_each(|(knob, number)| knob.name = format!("p{number}"));
        let (default, best) = (default_values(&knobs), fill(&knobs, &parse_values(optimum.split_whitespace())));
        let world = Self { name, knobs, effect, default_mean: 0.0, best_mean: 0.0 };
        Self { default_mean: world.mean(&default), best_mean: world.mean(&best), ..world }
    }

    fn positions(&self, values: &Values) -> Vec<f64> {
        let position = |knob: &Knob| values.get(&knob.name).map_or(f64::NAN, |value| knob.position(value));
        std::iter::once(f64::NAN).chain(self.knobs.iter().map(position)).collect()
    }

    fn log_median(&self, positions: &[f64], instance: usize) -> f64 {
        1.2 * HARDNESS[instance] + (self.effect)(positions, HARDNESS[instance], instance)
    }

    pub fn cost(&self, values: &Values, instance: usize, seed: u64) -> f64 {
        let noise = SHARED_NOISE * gauss((instance, seed)) + OWN_NOISE * gauss((instance, seed, values));
        (self.log_median(&self.positions(values), instance) + noise).exp().min(TIMEOUT)
    }

    /// The exact mean cost, from that of a censored lognormal.
    pub fn mean(&self, values: &Values) -> f64 {
        let (positions, sd) = (self.positions(values), SHARED_NOISE.hypot(OWN_NOISE));
        let on = |instance| {
            let centre = self.log_median(&positions, instance);
            let room = (TIMEOUT.ln() - centre) / sd;
            (centre + sd * sd / 2.0).exp() * normal_cdf(room - sd) + TIMEOUT * normal_cdf(-room)
        };
        (0..INSTANCES).map(on).sum::<f64>() / INSTANCES as f64
    }

    /// 0 at the optimum and 1 at the default.
    pub fn regret(&self, values: &Values) -> f64 {
        (self.mean(values) - self.best_mean) / (self.default_mean - self.best_mean)
    }

    pub fn is_worse_than_default(&self, values: &Values) -> bool {
        self.mean(values) > self.default_mean + 1e-9
    }
}

pub fn parse_values<'a>(words: impl Iterator<Item = &'a str>) -> Values {
    words.filter_map(|word| word.split_once('=')).map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

/// Evenly spaced quantiles of the normal distribution, shuffled.
static HARDNESS: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let quantile = |share: f64| {
        (1..40).fold(0.0, |z: f64, halving| z + (share - normal_cdf(z)).signum() * 4.0 * 0.5f64.powi(halving))
    };
    let mut all: Vec<f64> = (0..INSTANCES).map(|rank| quantile((rank as f64 + 0.5) / INSTANCES as f64)).collect();
    all.shuffle(&mut Pcg64::seed_from_u64(1));
    all
});

/// Random numbers that depend only on `key`.
pub fn keyed(key: impl Hash) -> Pcg64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    Pcg64::seed_from_u64(hasher.finish())
}

/// A standard normal number that depends only on `key`.
pub fn gauss(key: impl Hash) -> f64 {
    let mut rng = keyed(key);
    (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt() * (TAU * rng.random::<f64>()).cos()
}

fn normal_cdf(z: f64) -> f64 {
    libm::erfc(-z / SQRT_2) / 2.0
}
