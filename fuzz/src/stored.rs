//! Opening states, compiled theories and players. Each body is sealed afresh, as no mutation gets past a checksum.

use std::fs;

use palo_files::Format;
use pollyanna::{Chooser, Domain, PlayerFile, jobshop::JobShop};
use serde_json::Value;

use crate::{Attempt, Reader, source};

pub const STORED: Reader = Reader { name: "stored", read: stored, seeds };

const FORMATS: [(&str, fn(&[u8]) -> Attempt); 10] = [
    ("palo rules state", |text| Ok(theorist::rules::State::read(source(text)).map(drop)?)),
    ("palo order state", |text| Ok(palo_order::State::read(source(text)).map(drop)?)),
    ("palo prolog state", |text| Ok(palo_prolog::State::read(source(text)).map(drop)?)),
    ("palo theorist state", |text| Ok(theorist::learn::State::read(source(text)).map(drop)?)),
    ("palo horn state", |text| Ok(horn::State::read(source(text)).map(drop)?)),
    ("palo pollyanna state", |text| Ok(pollyanna::State::read(source(text)).map(drop)?)),
    ("palo horn compiled theory", compiled),
    ("palo pollyanna player", player),
    ("tuning journal", |_| Ok(())),
    ("run", |_| Ok(())),
];

/// An envelope with the checksum that its body should have.
pub fn sealed(text: &str) -> Option<String> {
    let envelope: Value = serde_json::from_str(text).ok()?;
    let (name, _) = FORMATS.iter().find(|(name, _)| envelope["format"] == *name)?;
    Some(Format { name, version: 1 }.seal(&envelope["body"]))
}

fn stored(input: &[u8]) -> Attempt {
    let Some(text) = str::from_utf8(input).ok().and_then(sealed) else { return compiled(input) };
    let is_named = |name: &str| text.starts_with(&format!("{{\"format\":{name:?}"));
    FORMATS.iter().filter(|(name, _)| is_named(name)).try_for_each(|(_, open)| open(text.as_bytes()))
}

fn compiled(text: &[u8]) -> Attempt {
    let compiled = horn::Compiled::read(source(text))?;
    compiled.bracket(horn::Fallback::Unknown).ask(&[horn::Var::new(0).positive()]);
    compiled.cascade()?;
    Ok(())
}

fn player(text: &[u8]) -> Attempt {
    let player = PlayerFile::<Value>::read(source(text))?;
    Chooser::new(JobShop::with_theory(source(player.theory.as_bytes()))?.theory(), &player.heuristic)?;
    Ok(())
}

fn seeds() -> Vec<String> {
    let samples = fs::read_dir("../crates/palo-cli/tests/stored").expect("the samples are there");
    samples.flat_map(|entry| fs::read_to_string(entry?.path())).filter(|text| sealed(text).is_some()).collect()
}
