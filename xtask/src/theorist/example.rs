//! Writes the made-up requests in examples/theorist/access.th, and the decisions on them.

use std::fs;

use anyhow::{Context, Result};
use palo_files::Source;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use theorist::{Reasoner, Semantics, Theory, Truth};

use crate::support;

const HEADING: &str = "% Past requests. They are made up: see `cargo xtask theorist-example`.\n";
const REQUESTS: usize = 600;
const FEATURES: [(&str, f64); 7] = [
    ("from_engineer", 0.6),
    ("from_contractor", 0.3),
    ("on_call", 0.3),
    ("for_production", 0.45),
    ("for_customer_data", 0.25),
    ("manager_approved", 0.3),
    ("account_suspended", 0.05),
];
/// The order that the decisions follow, but for one in twenty.
const PRACTICE: &str =
    "suspended > incident > sensitive > approved > careful > outsider > staff > engineer > otherwise";

pub fn write() -> Result<()> {
    let (folder, mut rng) = (support::root().join("examples/theorist"), Pcg64::seed_from_u64(1));
    let old = fs::read_to_string(folder.join("access.th"))?;
    let mut text = old.split_inclusive(HEADING).next().context("the theory is empty")?.to_owned();
    for request in 1..=REQUESTS {
        let facts: Vec<_> = FEATURES
            .iter()
            .filter(|(_, rate)| rng.random_bool(*rate))
            .map(|(name, _)| format!("{name}(r{request})"))
            .collect();
        text.extend((!facts.is_empty()).then(|| format!("fact {}.\n", facts.join(" & "))));
    }
    let theory = Theory::read(Source::from_bytes("access.th", text.clone()))?;
    let ranking = theory.ranking_from(PRACTICE)?;
    let (mut reasoner, mut decisions) = (Reasoner::ranked(theory, Semantics::Preferred, ranking), String::new());
    for query in (1..=REQUESTS).map(|request| format!("grant(r{request})")) {
        let is_granted =
            reasoner.ask(&query)?.is_some_and(|answer| answer.truth == Truth::Yes) != rng.random_bool(0.05);
        decisions += &format!("example {query} : {}.\n", if is_granted { "yes" } else { "no" });
    }
    fs::write(folder.join("access.th"), text)?;
    Ok(fs::write(folder.join("decisions.ex"), decisions)?)
}
