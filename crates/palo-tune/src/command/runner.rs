//! Carrying out a tuner's runs on a target: here, or as steps of a Slurm allocation.

use std::{io, path::Path, sync::atomic::AtomicBool};

use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Reading, Target,
    builds::Builds,
    order::{Order, failure},
    process::Launch,
    template::{Values, fill_script, fill_text, fill_words},
    turns::Turns,
};
use crate::{Ending, Error, Measured, Run, Space};

pub(crate) struct Runner<'a> {
    target: &'a Target,
    space: &'a Space,
    /// The command that does a Slurm step's work, if runs go there.
    worker: Option<&'a [String]>,
    scratch: TempDir,
    builds: Builds,
    turns: Turns,
}

impl<'a> Runner<'a> {
    pub fn new(target: &'a Target, space: &'a Space, worker: Option<&'a [String]>) -> Result<Self, Error> {
        // Other machines share the working folder, and not this one's temporary files.
        let parent = if worker.is_some() { std::env::current_dir() } else { Ok(std::env::temp_dir()) };
        let scratch = parent.and_then(|parent| tempfile::Builder::new().prefix("palo-").tempdir_in(parent));
        let scratch = scratch.map_err(Error::system("cannot make a scratch folder"))?;
        Ok(Self { target, space, worker, scratch, builds: Builds::default(), turns: Turns::default() })
    }

    /// Does a run. `longest` stands in for a timeout that the user did not give.
    pub fn measure(&self, run: &Run, longest: Option<f64>, stop: &AtomicBool) -> Result<Measured, Error> {
        let target = self.target;
        let of_configuration = |name: &str| self.configuration_words(run, name);
        let script = target.build.as_deref().map(|script| self.script(script, &of_configuration));
        // Configurations whose builds get the same words and variables share one.
        let key = xxh3_64(format!("{:?}", script.ok_or_else(|| self.space.named(&run.configuration))).as_bytes());
        let folder = self.scratch.path().join(format!("{key:016x}"));
        let output = self.scratch.path().join(format!("output-{}", run.id));
        let bound = target.bound.map(|bound| run.cutoff.map_or(bound, |cutoff| cutoff.ceil().min(bound)));
        let path = |path: &Path| Some(vec![path.display().to_string()]);
        let of_build = |name: &str| of_configuration(name).or_else(|| path(&folder).filter(|_| name == "build"));
        let values = |name: &str| match name {
            "output" if target.check.is_some() => of_build(name).or_else(|| path(&output)),
            "bound" if target.cost == Reading::Runner => Some(bound.iter().map(f64::to_string).collect()),
            _ => of_build(name).or_else(|| self.problem_words(run, name)),
        };

        if target.mentions("build") {
            std::fs::create_dir_all(&folder).map_err(Error::system("cannot make a folder for the build"))?;
        }
        if let Some(script) = &target.build {
            let build = || failure("the build", &self.script(script, &of_build), stop);
            if let Some(cause) = self.builds.ensure(key, target.builds_in_place(), build)? {
                return Ok(Measured::new(Ending::Crashed(cause), 0.0));
            }
        }

        let cutoff = run.cutoff.filter(|_| bound.is_none());
        let launch = Launch {
            timeout: target.timeout.or(longest).into_iter().chain(cutoff).reduce(f64::min),
            output: target.check.as_ref().map(|_| output.clone()),
            ..self.launch(fill_words(&target.command, &values), &values)
        };
        let order = Order {
            launch,
            ok_exits: if target.ok_exits.is_empty() { vec![0] } else { target.ok_exits.clone() },
            cost: target.cost.filled(&values),
            size: target.size.as_ref().map(|size| size.filled(&values)),
            check: target
                .check
                .as_ref()
                .map(|script| Launch { input: Some(output.clone()), ..self.script(script, &values) }),
            bound,
            follows_build: target.build.is_some(),
        };
        let _turn = self.turns.wait_for(order.measured_files());
        let mut measured = self.carry_out(&order, run, stop)?;
        for _ in 0..target.retries {
            if matches!(measured.ending, Ending::Crashed(_)) {
                measured = self.carry_out(&order, run, stop)?;
            }
        }
        order.launch.output.iter().for_each(|output| _ = std::fs::remove_file(output));
        Ok(measured)
    }

    fn carry_out(&self, order: &Order, run: &Run, stop: &AtomicBool) -> Result<Measured, Error> {
        let Some(worker) = self.worker else {
            return match order.carry_out(stop) {
                // The program's name may itself be a parameter, or come from a build.
                Err(Error::System { doing, cause })
                    if cause.kind() == io::ErrorKind::NotFound && run.configuration != *self.space.default() =>
                {
                    Ok(Measured::new(Ending::Crashed(format!("{doing}: {cause}")), 0.0))
                }
                other => other,
            };
        };
        let step = order.as_slurm_step(worker);
        let finished = step.run(stop)?;
        // A step that Slurm loses says nothing of the configuration, so it stops the work and is never a result.
        serde_json::from_str(finished.stdout.text().lines().last().unwrap_or_default()).map_err(|_| Error::Failed {
            what: "a Slurm step".into(),
            cause: format!("it gave no result{}", finished.stderr.last_lines()),
        })
    }

    fn launch(&self, words: Vec<String>, values: Values) -> Launch {
        let environment = self.target.environment.iter().map(|(name, value)| (name.clone(), fill_text(value, values)));
        Launch { words, environment: environment.collect(), folder: self.target.folder.clone(), ..Launch::default() }
    }

    fn script(&self, script: &str, values: Values) -> Launch {
        self.launch(fill_script(&["sh".into()], script, values), values)
    }

    fn configuration_words(&self, run: &Run, name: &str) -> Option<Vec<String>> {
        let switches = || self.space.switches(&run.configuration);
        match (name, &self.target.cost) {
            ("targetRunnerArgs", Reading::Runner) => {
                Some(switches().iter().flat_map(|word| as_irace_splits(word)).collect())
            }
            ("configurationID", Reading::Runner) => {
                Some(vec![(1 + xxh3_64(switches().join(" ").as_bytes()) % 2_000_000_000).to_string()])
            }
            (_, Reading::Runner) => None,
            _ => self.space.words_for(&run.configuration, name),
        }
    }

    fn problem_words(&self, run: &Run, name: &str) -> Option<Vec<String>> {
        let instance = self.target.instances.get(run.instance);
        match (name, &self.target.cost) {
            ("seed", _) => Some(vec![run.seed.to_string()]),
            ("instanceID", Reading::Runner) => Some(vec![(run.instance + 1).to_string()]),
            ("instance", Reading::Runner) => instance.map(|instance| as_irace_splits(instance)),
            ("instance", _) => instance.map(|instance| vec![instance.clone()]),
            _ => None,
        }
    }
}

/// irace hands its command to a shell, and scenarios rely on that to put several arguments in one value or instance.
fn as_irace_splits(text: &str) -> Vec<String> {
    shlex::split(text)
        .filter(|words| !words.is_empty() && !Path::new(text).exists())
        .unwrap_or_else(|| vec![text.to_owned()])
}
