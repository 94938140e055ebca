//! How long a configurator waits for `palo horn session` after a click.

use std::{
    collections::HashSet,
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result};
use horn::{Lit, Var};
use palo_stats::Moments;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::workloads::subjects;
use crate::{experiments::Record, support};

/// A configuration is undone after this many choices.
const CHOICES: usize = 30;

pub fn run(record: &mut Record) -> Result<()> {
    record.table("model | clicks | a click, in the mean | the slowest | a process of `palo horn forces`");
    for subject in subjects("cnf", |name| ["automotive01", "freebsd", "linux"].contains(&name))? {
        let subject = subject?;
        let (theory, path, mut rng) = (&subject.theory, subject.path.to_string_lossy(), Pcg64::seed_from_u64(1));
        let mut command = Command::new(support::palo()?);
        let mut child =
            command.args(["horn", "session", &path]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).context("both are piped")?;
        let mut replies = BufReader::new(output).lines();
        let mut send = |line: String| -> Result<(Vec<Lit>, f64)> {
            let began = Instant::now();
            input.write_all((line + "\n").as_bytes())?;
            let (reply, seconds) = (replies.next().context("the session has ended")??, began.elapsed().as_secs_f64());
            Ok((theory.literals(&horn::words(&reply).skip(1).collect::<Vec<_>>())?, seconds))
        };
        let always = send("forced".into())?.0;
        let (mut clicks, mut slowest) = (Moments::default(), 0f64);
        for _ in 0..record.size(2, 20) {
            let (mut settled, mut made): (HashSet<Var>, usize) = (always.iter().map(|lit| lit.var()).collect(), 0);
            while made < CHOICES && settled.len() < theory.variables() {
                let lit = Var::new(rng.random_range(0..theory.variables())).lit(rng.random_bool(0.7));
                if settled.insert(lit.var()) {
                    let (forced, seconds) = send(format!("choose {}", theory.spell(lit)))?;
                    settled.extend(forced.iter().map(|lit| lit.var()));
                    clicks.observe(seconds);
                    (slowest, made) = (slowest.max(seconds), made + 1);
                }
            }
            (0..made).try_for_each(|_| send("undo".into()).map(drop))?;
        }
        drop(input);
        child.wait()?;
        let process = support::cost(&support::palo()?, &["horn", "forces", &path])?.seconds;
        let times = [clicks.mean(), slowest, process].map(|seconds| format!("{:.2} ms", 1e3 * seconds));
        record.row(format_args!("{} | {} | {}", subject.name, clicks.count(), times.join(" | ")));
        if subject.name == "linux" {
            record
                .full_size_goal(clicks.mean() < 2e-3, format_args!("a click on Linux takes under 2 ms: {}", times[0]));
        }
    }
    Ok(())
}
