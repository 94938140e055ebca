//! The tuner's own CPU time for each run, when a run costs next to nothing.

use anyhow::Result;
use cpu_time::ProcessTime;
use palo_files::Source;
use palo_tune::{Measured, Settings, Space, Tuner, Value};

use super::world::gauss;
use crate::support::{self, Goals};

pub fn run() -> Result<()> {
    let mut goals = Goals::default();
    for (parameters, runs, most) in [(20, 1000, 1.0), (20, 10_000, 1.0), (300, 2000, 10.0)] {
        let declared: Vec<String> = (0..parameters).map(|number| format!("p{number}=0.0..1.0@0.5")).collect();
        let space = Space::of(&declared.iter().map(String::as_str).collect::<Vec<_>>())?;
        // Five parameters matter, and the default costs e times the optimum.
        let effect = |space: &Space, run: &palo_tune::Run| {
            let value = |number| space.value(&run.configuration, &format!("p{}", 4 * number));
            (0..5)
                .map(|number| if let Some(Value::Real(x)) = value(number) { (x - 0.8).abs() / 1.5 } else { 0.0 })
                .sum()
        };
        let (milliseconds, left) = time(space, runs, effect)?;
        let found = format!(
            "{parameters} parameters, {runs} runs: {milliseconds:.2} ms a run; the result costs {left:.2} of the default"
        );
        goals.check(milliseconds < most && left < 1.0, found);
    }
    for entry in std::fs::read_dir(support::data("spaces")?)? {
        let path = entry?.path();
        let space = Space::read(Source::open(&path)?)?;
        let count = space.names().len();
        let (milliseconds, _) =
            time(space, 300, |space, run| space.switches(&run.configuration).concat().len() as f64 / 100.0)?;
        let name = path.file_name().unwrap_or_default().display();
        goals.check(milliseconds < 10.0, format_args!("{name}, {count} parameters: {milliseconds:.2} ms a run"));
    }
    goals.finish()
}

/// Milliseconds a run, and the result's cost as a share of the default's.
fn time(space: Space, runs: u64, log_cost: impl Fn(&Space, &palo_tune::Run) -> f64) -> Result<(f64, f64)> {
    let began = ProcessTime::now();
    let tuner = Tuner::new(space.clone(), Settings { runs: Some(runs), ..Settings::default() })?;
    let verdict = tuner.run(|space, run| Measured::cost((log_cost(space, run) + 0.2 * gauss(run.id)).exp()))?;
    let milliseconds = 1000.0 * began.elapsed().as_secs_f64() / verdict.runs as f64;
    let of =
        |configuration| log_cost(&space, &palo_tune::Run { id: 0, configuration, instance: 0, seed: 0, cutoff: None });
    Ok((milliseconds, (of(verdict.result) - of(space.default().clone())).exp()))
}
