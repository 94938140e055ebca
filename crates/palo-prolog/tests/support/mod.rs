//! Programs from text, and the orders that they allow.
#![allow(dead_code, reason = "each test file uses a part of this")]

pub mod generate;
pub mod observe;

use std::collections::BTreeSet;

use palo_files::Source;
use palo_prolog::{Learned, Options, Program, learn, scramble};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

#[track_caller]
pub fn program(text: &str) -> Program {
    Program::read([Source::from_bytes("test.pl", text)]).unwrap()
}

#[track_caller]
pub fn learned<'p>(program: &'p Program, queries: &str, options: &Options) -> Learned<'p> {
    learn(program, Source::from_bytes("queries", queries), options, None, &mut ()).unwrap()
}

/// Every text that a small program may be rewritten to.
pub fn rewritings(text: &str) -> BTreeSet<String> {
    let (program, mut rng) = (program(text), Pcg64::seed_from_u64(0));
    (0..300).map(|_| scramble(&program, |below| rng.random_range(0..below))).collect()
}
