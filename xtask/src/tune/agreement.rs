//! Scenarios and spaces mean what irace and ConfigSpace mean by them.

use std::process::Command;

use anyhow::Result;
use serde::{Deserialize, de::DeserializeOwned};

use crate::{experiments::Record, support};

#[derive(Deserialize)]
struct Scenario {
    case: String,
    version: String,
    shared: usize,
    only_irace: Vec<String>,
    only_palo: Vec<String>,
}

#[derive(Deserialize)]
struct Spaces {
    format: String,
    version: String,
    spaces: usize,
    refused: usize,
    configurations: usize,
    invalid: usize,
}

fn lines_of<T: DeserializeOwned>(script: &str, argument: &str) -> Result<Vec<T>> {
    let mut python = Command::new(support::python("configspace", &["ConfigSpace", "pyyaml"])?);
    python.arg(support::root().join("xtask/peers/tune").join(script)).arg(support::palo()?).arg(argument);
    support::output(&mut python)?.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
}

/// `$PALO_RSCRIPTS` may list an `Rscript` for each version of irace, as a search path lists folders.
pub fn run(record: &mut Record) -> Result<()> {
    record.table("irace | scenarios | in which the runner gets just the same calls");
    for rscript in std::env::var("PALO_RSCRIPTS").unwrap_or("Rscript".into()).split(':') {
        support::require("irace (Debian's r-cran-irace)", Command::new(rscript).args(["-e", "library(irace)"]))?;
        let scenarios: Vec<Scenario> = lines_of("irace_agree.py", rscript)?;
        let differs = |it: &&Scenario| it.shared == 0 || !it.only_irace.is_empty() || !it.only_palo.is_empty();
        let differing: Vec<&str> = scenarios.iter().filter(differs).map(|it| it.case.as_str()).collect();
        let (version, all) = (&scenarios[0].version, scenarios.len());
        record.row(format_args!("{version} | {all} | {}", all - differing.len()));
        let exceptions = differing.iter().map(|case| format!("; not {case}")).collect::<String>();
        record.goal(differing.is_empty(), format_args!("every scenario agrees with irace {version}{exceptions}"));
    }

    record.table("saved by ConfigSpace | random spaces | refused | configurations run | that it finds invalid");
    let mut faults = 0;
    for it in lines_of::<Spaces>("configspace_agree.py", record.size("5", "60"))? {
        let Spaces { format, version, spaces, refused, configurations, invalid } = it;
        record.row(format_args!("{version}, as {format} | {spaces} | {refused} | {configurations} | {invalid}"));
        faults += refused + invalid;
    }
    record.goal(faults == 0, "every space is read, and every configuration is one of ConfigSpace's");
    Ok(())
}
