//! From the options of `palo climb start` to what a session takes.

use std::{collections::HashMap, path::Path};

use palo_climb::{Outputs, Settings, command::Measuring};
use palo_files::{Error, Source, Table};

use super::arguments::StartArgs;
use crate::{failure::Failure, tune::arguments::HoldBack};

pub fn read(args: &StartArgs) -> Result<(Measuring, Settings), Failure> {
    let (instances, groups) = match args.run.instances.as_deref().zip(args.group.as_deref()) {
        Some((path, column)) => grouped(path, column)?,
        None => (args.run.instances()?, Vec::new()),
    };
    let cost = args.run.cost()?;
    let settings = Settings {
        groups,
        held_back: match args.hold_back {
            Some(HoldBack::Count(count)) => count,
            Some(HoldBack::Share(share)) => (share * instances.len() as f64).ceil() as usize,
            None => 0,
        },
        maximise: args.run.maximise,
        range: args.run.range,
        worst_cost: args.max_cost,
        outputs: match args.same_output {
            true => Outputs::Same,
            false if cost.is_time() && args.check.is_none() && !args.allow_different_output => {
                Outputs::SameIfRepeatable
            }
            false => Outputs::MayDiffer,
        },
        try_cost: args.try_cost,
        epsilon: args.proof.epsilon.unwrap_or(0.0),
        delta: args.proof.delta(),
        seed: args.proof.seed(),
        jobs: args.jobs.map_or(1, usize::from),
        ..Settings::default()
    };
    let measuring = Measuring {
        command: args.command.clone(),
        environment: args.env.clone(),
        folder: std::env::current_dir().map_err(Failure::run)?,
        instances,
        cost,
        timeout: args.run.timeout,
        ok_exits: args.run.ok_exit.clone(),
        build: args.build.clone(),
        check: args.check.clone(),
        script_timeout: args.script_timeout,
    };
    Ok((measuring, settings))
}

/// A table's instances, and the number of each one's group.
fn grouped(path: &Path, column: &str) -> Result<(Vec<String>, Vec<usize>), Error> {
    let mut table = Table::open(Source::open(path)?, &[column])?;
    let of_group = table.column(column)?;
    let of_instance =
        table.find_column("instance")?.into_iter().chain(0..table.header().len()).find(|at| *at != of_group);
    let of_instance =
        of_instance.ok_or_else(|| table.header_error("it needs a column of instances besides the groups"))?;
    let (mut instances, mut groups, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
    while let Some(row) = table.next_row()? {
        let [instance, group] = [of_instance, of_group].map(|at| String::from_utf8_lossy(row.cell(at)).into_owned());
        if row.is_blank() {
            continue;
        } else if instance.is_empty() || group.is_empty() {
            return Err(Error::new(path.display(), "the row lacks its instance or its group").at(row.line()));
        }
        let next = numbers.len();
        groups.push(*numbers.entry(palo_files::normalised(&group).to_string()).or_insert(next));
        instances.push(instance);
    }
    if instances.is_empty() { Err(table.error("it has no instances")) } else { Ok((instances, groups)) }
}
