//! `palo prolog`, as facts, rules and queries grow.

use anyhow::Result;
use palo_files::Source;
use palo_prolog::{Options, Program};

use super::{Input, Job, used};
use crate::prolog::workloads::generated;

const JOBS: &[Job] = &[Job {
    name: "prolog",
    command: "prolog generated.pl --queries generated.seen --jobs 1 --output new",
    library: learn,
}];

pub const INPUTS: &[Input] = &[
    Input {
        unit: "facts",
        small: 970,
        usual: Some(97_000),
        write: |to, facts| generated(to, facts, 6, 1000),
        jobs: JOBS,
    },
    Input {
        unit: "predicates with rules",
        small: 3,
        usual: Some(100),
        write: |to, rules| generated(to, 2910, rules, 1000),
        jobs: JOBS,
    },
    Input {
        unit: "queries",
        small: 50,
        usual: Some(10_000),
        write: |to, queries| generated(to, 2910, 6, queries),
        jobs: JOBS,
    },
];

fn learn(_: usize) -> Result<()> {
    let program = Program::read([Source::open("generated.pl")?])?;
    used(palo_prolog::learn(&program, Source::open("generated.seen")?, &Options::default(), None, &mut ())?)
}
