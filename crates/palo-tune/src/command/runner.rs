//! Carrying out a tuner's runs on a target: here, or as steps of a Slurm allocation.

use std::{io, path::Path, sync::atomic::AtomicBool, time::Instant};

use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Reading, Target, Texts,
    builds::{Builds, watching},
    hung::Longest,
    order::{Order, failure},
    process::Launch,
    stamp::Stamp,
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
    /// Of the default's runs, its builds, and its runs with their checks.
    pub longest_run: Longest,
    longest_build: Longest,
    longest_check: Longest,
}

impl<'a> Runner<'a> {
    pub fn new(target: &'a Target, space: &'a Space, worker: Option<&'a [String]>) -> Result<Self, Error> {
        // Other machines share the working folder, and not this one's temporary files.
        let parent = if worker.is_some() { std::env::current_dir() } else { Ok(std::env::temp_dir()) };
        let scratch = parent.and_then(|parent| tempfile::Builder::new().prefix("palo-").tempdir_in(parent));
        let scratch = scratch.map_err(Error::system("cannot make a scratch folder"))?;
        let (builds, turns, longest_run, longest_build, longest_check) = Default::default();
        Ok(Self { target, space, worker, scratch, builds, turns, longest_run, longest_build, longest_check })
    }

    /// Does a run, after its configuration's build if that is still to do.
    pub fn measure(&self, run: &Run, stop: &AtomicBool) -> Result<Measured, Error> {
        let (target, texts) = (self.target, self.target.texts(self.space, &run.configuration));
        let of_configuration = |name: &str| self.configuration_words(run, name);
        let script = texts.build.as_deref().map(|script| self.script(script, &texts, &of_configuration));
        // Configurations whose builds get the same words and variables share one.
        let key = xxh3_64(format!("{:?}", script.ok_or_else(|| run.configuration.fingerprint())).as_bytes());
        let folder = self.scratch.path().join(format!("{key:016x}"));
        if target.mentions("build") {
            std::fs::create_dir_all(&folder).map_err(Error::system("cannot make a folder for the build"))?;
        }
        let of_build = |name: &str| of_configuration(name).or_else(|| as_word(&folder).filter(|_| name == "build"));
        let mut order = self.order(run, &texts, &of_build);

        // A build may write a measured file too, so it waits for the same turn.
        let files = order.measured_files();
        let _turn = self.turns.wait_for(files.clone());
        if let Some(script) = &texts.build {
            let timeout = self.timeout(target.script_timeout, &self.longest_build, run);
            let launch = Launch { timeout, ..self.script(script, &texts, &of_build) };
            let build = || self.timing(&self.longest_build, run, || failure("the build", &launch, stop));
            let made = match self.builds.ensure(key, target.builds_in_place(), || watching(&files, &folder, build))? {
                Ok(made) => made,
                Err(cause) => return Ok(Measured::new(Ending::Crashed(cause), 0.0)),
            };
            order.built =
                files.into_iter().filter(|file| Stamp::of(file).is_some_and(|it| made.contains(&it))).collect();
        }

        let mut measured = self.timing(&self.longest_check, run, || self.carry_out(&order, run, stop))?;
        for _ in 0..target.retries {
            if matches!(measured.ending, Ending::Crashed(_)) {
                measured = self.carry_out(&order, run, stop)?;
            }
        }
        order.launch.output.iter().for_each(|output| _ = std::fs::remove_file(output));
        Ok(measured)
    }

    fn order(&self, run: &Run, texts: &Texts, of_build: Values) -> Order {
        let (target, output) = (self.target, self.scratch.path().join(format!("output-{}", run.id)));
        let bound = target.bound.map(|bound| run.cutoff.map_or(bound, |cutoff| cutoff.ceil().min(bound)));
        let values = |name: &str| match name {
            "output" if target.check.is_some() => of_build(name).or_else(|| as_word(&output)),
            "bound" if target.cost == Reading::Runner => Some(bound.iter().map(f64::to_string).collect()),
            _ => of_build(name).or_else(|| self.problem_words(run, name)),
        };
        // A target runner that is given a bound keeps to it by itself.
        let own = self.timeout(target.timeout, &self.longest_run, run).into_iter().chain(run.cutoff).reduce(f64::min);
        let launch = Launch {
            timeout: if bound.is_some() { target.timeout } else { own },
            output: target.check.as_ref().map(|_| output.clone()),
            ..self.launch(fill_words(&texts.command, &values), texts, &values)
        };
        let check = |script: &String| Launch {
            input: Some(output.clone()),
            timeout: self.timeout(target.script_timeout, &self.longest_check, run),
            ..self.script(script, texts, &values)
        };
        Order {
            launch,
            ok_exits: target.ok_exits.clone(),
            cost: target.cost.filled(&values),
            size: target.size.as_ref().map(|size| size.filled(&values)),
            check: texts.check.as_ref().map(check),
            bound,
            built: Vec::new(),
        }
    }

    pub fn is_default(&self, run: &Run) -> bool {
        run.configuration == *self.space.default()
    }

    fn timeout(&self, given: Option<f64>, longest: &Longest, run: &Run) -> Option<f64> {
        given.or_else(|| (!self.is_default(run)).then(|| longest.timeout()))
    }

    /// Does a step, and notes how long it took if it was the default's.
    fn timing<T>(&self, longest: &Longest, run: &Run, step: impl FnOnce() -> T) -> T {
        let (began, result) = (Instant::now(), step());
        if self.is_default(run) {
            longest.note(began.elapsed().as_secs_f64());
        }
        result
    }

    fn carry_out(&self, order: &Order, run: &Run, stop: &AtomicBool) -> Result<Measured, Error> {
        let Some(worker) = self.worker else {
            return match order.carry_out(stop) {
                // The program's name may itself be a parameter, or come from a build.
                Err(Error::System { doing, cause })
                    if cause.kind() == io::ErrorKind::NotFound && !self.is_default(run) =>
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

    fn launch(&self, words: Vec<String>, texts: &Texts, values: Values) -> Launch {
        let environment = texts.environment.iter().map(|(name, value)| (name.clone(), fill_text(value, values)));
        Launch { words, environment: environment.collect(), folder: self.target.folder.clone(), ..Launch::default() }
    }

    fn script(&self, script: &str, texts: &Texts, values: Values) -> Launch {
        self.launch(fill_script(&["sh".into()], script, values), texts, values)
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

fn as_word(path: &Path) -> Option<Vec<String>> {
    Some(vec![path.display().to_string()])
}

/// irace hands its command to a shell, and scenarios rely on that to put several arguments in one value or instance.
fn as_irace_splits(text: &str) -> Vec<String> {
    shlex::split(text)
        .filter(|words| !words.is_empty() && !Path::new(text).exists())
        .unwrap_or_else(|| vec![text.to_owned()])
}
