//! Experiments on `palo theorist`.

mod example;
mod planted;
mod speed;
mod worlds;

use std::{collections::BTreeMap, process::Command};

use anyhow::Result;

use crate::support::{self, Goals};

#[derive(clap::Subcommand)]
pub enum Task {
    /// Check the answers on random first-order theories against clingo
    #[command(name = "theorist-clingo")]
    Clingo {
        #[arg(long, default_value_t = 300)]
        theories: u64,
    },
    /// Queries a second beside clingo, loading included
    #[command(name = "theorist-speed")]
    Speed,
    /// Learn planted orders from examples of which a tenth are wrong
    #[command(name = "theorist-planted")]
    Planted {
        /// Worlds of each kind and size
        #[arg(long, default_value_t = 10)]
        seeds: u64,
    },
    /// Write the made-up people and decisions of examples/theorist
    #[command(name = "theorist-example")]
    Example,
}

impl Task {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Clingo { theories } => agree(theories),
            Self::Speed => speed::run(),
            Self::Planted { seeds } => planted::run(seeds),
            Self::Example => example::write(),
        }
    }
}

/// A peer script, with the binary as its first argument.
fn peer(script: &str) -> Result<impl Fn() -> Command> {
    let (python, palo) = (support::python("clingo", &["clingo>=5.8,<6"])?, support::palo()?);
    let script = support::root().join("xtask/peers/theorist").join(script);
    Ok(move || {
        let mut command = Command::new(&python);
        command.arg(&script).arg(&palo).stderr(std::process::Stdio::inherit());
        command
    })
}

fn agree(theories: u64) -> Result<()> {
    let printed = support::output(peer("agree.py")?().arg(theories.to_string()))?;
    let (counts, mut goals): (BTreeMap<String, u64>, _) = (serde_json::from_str(&printed)?, Goals::default());
    counts.iter().for_each(|(answer, count)| println!("{answer}: {count}"));
    goals.check(!counts.contains_key("disagreements"), "every answer is clingo's, under both semantics");
    goals.finish()
}
