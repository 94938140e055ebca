//! What a try of one edit to a large folder costs, with a command that takes next to no time.

use std::{fs, path::Path, process::Command};

use anyhow::Result;

use crate::{
    experiments::{Record, grouped},
    support,
};

pub fn run(record: &mut Record) -> Result<()> {
    let (palo, folder, files) = (support::palo()?, tempfile::tempdir()?, record.size(500, 10_000));
    let (here, app) = (folder.path(), folder.path().join("app"));
    for number in 0..files {
        let inner = app.join((number / 100).to_string());
        fs::create_dir_all(&inner)?;
        fs::write(inner.join(format!("{number}.txt")), format!("line {number}\n").repeat(400))?;
    }
    record.note(format_args!(
        "The folder has {} files of 4 KB. Each try edits one, and is kept.",
        grouped(f64::from(files))
    ));
    record.table("command | seconds | CPU seconds | bytes added to the state, without its copies");
    let (mut before, mut slowest, mut largest) = (0, 0.0f64, 0);
    for number in 0..=3 {
        fs::write(app.join("cost"), format!("{}.25", 9 - number))?;
        let words = match number {
            0 => "climb start app --state state --cost stdout -- cat {candidate}/cost",
            _ => "climb try app --state state",
        };
        let cost = support::cost_in(here, &palo, &words.split(' ').collect::<Vec<_>>())?;
        let size = stored_bytes(&here.join("state"))?;
        let added = size - std::mem::replace(&mut before, size);
        let title = palo_climb::name_of(number);
        record.row(format_args!("{title} | {:.2} | {:.2} | {}", cost.seconds, cost.cpu_seconds, grouped(added as f64)));
        if number > 0 {
            (slowest, largest) = (slowest.max(cost.seconds), largest.max(added));
        }
    }
    record.full_size_goal(slowest < 1.0, format_args!("a try in under a second: {slowest:.2}"));
    record.goal(largest < 4096, format_args!("it stores only its edit: {} bytes", grouped(largest as f64)));
    Ok(())
}

fn stored_bytes(state: &Path) -> Result<u64> {
    let sizes =
        support::output(Command::new("find").arg(state).args("-name work -prune -o -type f -printf %s\\n".split(' ')))?;
    Ok(sizes.lines().map(str::parse::<u64>).sum::<Result<_, _>>()?)
}
