//! irace's scenario files: R assignments that name the parameters, the target runner, the instances and the budget.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    str::FromStr,
};

use palo_files::{Error, Source, numbered_lines};
use palo_run::template::quoted;

use crate::{
    Draft, Reading, Settings, Target, read_instances,
    space::{LONGEST_FILE, without_comment},
};

/// Settings of irace's own search and log, which have no meaning for ours.
const OF_IRACE_ITSELF: &str = "boundAsTimeout boundDigits boundType budgetEstimation cappingAfterFirstTest cappingType \
    confidence debugLevel deterministic eachTest elitist elitistLimit elitistNewInstances firstTest loadBalancing logFile \
    minMeasurableTime minNbSurvival mu nbConfigurations nbExperimentsPerIteration nbIterations postselection quiet \
    sampleInstances scenarioFile softRestart softRestartThreshold testIterationElites testNbElites testType";
/// Settings that we cannot honour, unless they are switched off.
const UNSUPPORTED: &str = "aclib batchmode blockSize initConfigurations instances minExperiments mpi parameters \
    recoveryFile repairConfiguration targetEvaluator targetRunnerData targetRunnerParallel testInstances";
/// Settings that irace 4 refuses, so that a scenario with any of them is one for irace 3.
const OF_IRACE_3: [&str; 3] = ["digits", "forbiddenFile", "targetRunnerLauncherArgs"];
const COMMAND_LINE: &str = "{configurationID} {instanceID} {seed} {instance} {bound} {targetRunnerArgs}";

/// What an irace scenario asks for.
pub struct Scenario {
    /// The parameters and their start.
    pub space: Draft,
    /// The target runner and the training instances.
    pub target: Target,
    /// The budget, the seed and the jobs.
    pub settings: Settings,
    /// The instances on which the result is to be tested afterwards.
    pub test_instances: Vec<String>,
    /// The settings that steer only irace's own search or log.
    pub ignored: Vec<String>,
    /// The files that it names.
    pub files: Vec<PathBuf>,
}

/// The assignments that have not been taken yet, each with its line.
struct Assignments {
    file: String,
    folder: PathBuf,
    values: BTreeMap<String, (u64, String)>,
    files: Vec<PathBuf>,
    is_for_irace_3: bool,
}

impl Scenario {
    /// Reads a scenario and the files that it names. A setting that cannot be honoured is refused by name.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut all = Assignments::read(path)?;
        let parameters = all.path_or("parameterFile", "parameters.txt")?;
        let mut space = Draft::default().with_file(Source::open(parameters)?)?;
        if let Some(digits) = all.take("digits")? {
            space = space.with_digits(digits);
        }
        if let Some(path) = all.path("forbiddenFile")? {
            space = space.with_forbidden_file(Source::open(path)?)?;
        }
        if let Some(path) = all.path("configurationsFile")? {
            space = space.starting_from(Source::open(path)?)?;
        }

        let bound = all.positive("boundMax")?;
        let (seconds, penalty) = (all.positive("maxTime")?, all.positive("boundPar")?.unwrap_or(1.0));
        // irace 4 caps by itself only where the budget is time, and irace 3 never does.
        let is_elitist = all.values.get("elitist").is_none_or(|(_, value)| value != "0");
        let caps_by_itself = seconds.is_some() && is_elitist && !all.is_for_irace_3;
        let is_capping = all.take::<f64>("capping")?.map_or(caps_by_itself, |capping| capping != 0.0);
        let target = Target {
            command: all.command()?,
            folder: Some(all.path_or("execDir", "")?),
            instances: all.instances("train")?,
            cost: Reading::Runner,
            timeout: all.positive("targetRunnerTimeout")?,
            retries: all.positive("targetRunnerRetries")?.unwrap_or(0.0) as u32,
            bound,
            // Without a penalty of irace's, a runner may print its own, such as ten times the bound.
            keeps_cost_at_bound: penalty == 1.0,
            ..Target::default()
        };
        let settings = Settings {
            runs: all.positive("maxExperiments")?.map(|runs| runs as u64),
            seconds,
            instances: target.instances.len(),
            worst_cost: bound.filter(|_| is_capping && penalty != 1.0).map(|bound| bound * penalty),
            timing_slack: bound.filter(|_| is_capping).map(|_| 0.1),
            seed: all.positive("seed")?.unwrap_or(0.0) as u64,
            jobs: all.positive("parallel")?.unwrap_or(1.0) as usize,
            ..Settings::default()
        };
        // Without capping, a runner that uses all its time has still answered.
        let target = if is_capping { target } else { with_fixed_bound(target) };
        let test_instances = all.instances("test")?;
        Ok(Self { space, target, settings, test_instances, ignored: all.leftovers()?, files: all.files })
    }
}

fn with_fixed_bound(mut target: Target) -> Target {
    if let Some(bound) = target.bound.take() {
        target.command.iter_mut().for_each(|word| *word = word.replace("{bound}", &bound.to_string()));
    }
    target
}

/// What R makes of one string in quotes.
fn string_literal(text: &str) -> Option<String> {
    let mut letters = text.chars();
    let (quote, mut string) = (letters.next().filter(|first| "\"'".contains(*first))?, String::new());
    loop {
        match letters.next()? {
            '\\' => string.push(letters.next().filter(|escaped| "\"'\\".contains(*escaped))?),
            letter if letter == quote => return letters.next().is_none().then_some(string),
            letter => string.push(letter),
        }
    }
}

impl Assignments {
    fn read(path: &Path) -> Result<Self, Error> {
        let (file, text) = (path.display().to_string(), Source::open(path)?.read_text(LONGEST_FILE)?);
        let folder = std::path::absolute(path).map_err(|cause| Error::new(&file, cause))?.with_file_name("");
        let mut values = BTreeMap::new();
        for (number, line) in numbered_lines(&text).map(|(number, line)| (number, without_comment(line))) {
            let (name, rest) = line.split_at(line.find(['=', '<']).unwrap_or(0));
            let Some(value) = rest.strip_prefix('=').or(rest.strip_prefix("<-")).filter(|_| !name.contains('(')) else {
                if line.is_empty() {
                    continue;
                }
                return Err(Error::new(&file, "expected name = value; other R code cannot be honoured").at(number));
            };
            let (name, value) = (name.trim(), value.trim_end_matches(';').trim());
            let text = string_literal(value);
            let value = match value {
                "TRUE" | "T" => "1",
                "FALSE" | "F" => "0",
                "NA" | "NULL" => "",
                _ if let Some(text) = &text => text,
                _ if value.trim_end_matches('L').parse::<f64>().is_ok() => value.trim_end_matches('L'),
                _ => {
                    return Err(Error::new(
                        &file,
                        format_args!("{name} is R code, which cannot be honoured; give a number or a string"),
                    )
                    .at(number));
                }
            };
            // irace leaves the names that begin with a dot to the user.
            values.extend((!name.starts_with('.')).then(|| (name.to_owned(), (number, value.to_owned()))));
        }
        let is_for_irace_3 = OF_IRACE_3.iter().any(|name| values.contains_key(*name));
        Ok(Self { file, folder, values, files: vec![path.to_owned()], is_for_irace_3 })
    }

    fn take<T: FromStr>(&mut self, name: &str) -> Result<Option<T>, Error> {
        let Some((line, value)) = self.values.remove(name).filter(|(_, value)| !value.is_empty()) else {
            return Ok(None);
        };
        value.parse().map(Some).map_err(|_| Error::new(&self.file, format_args!("{name} cannot be {value:?}")).at(line))
    }

    /// A number for which 0 means that there is none.
    fn positive(&mut self, name: &str) -> Result<Option<f64>, Error> {
        Ok(self.take(name)?.filter(|number| *number > 0.0))
    }

    fn path(&mut self, name: &str) -> Result<Option<PathBuf>, Error> {
        let path = self.take::<PathBuf>(name)?.map(|path| self.resolved(&path).components().collect::<PathBuf>());
        self.files.extend(path.clone());
        Ok(path)
    }

    fn resolved(&self, path: &Path) -> PathBuf {
        let from_home = || Some(std::env::home_dir()?.join(path.strip_prefix("~").ok()?));
        from_home().unwrap_or_else(|| self.folder.join(path))
    }

    fn path_or(&mut self, name: &str, default: &str) -> Result<PathBuf, Error> {
        self.values.entry(name.into()).or_insert((1, format!("./{default}")));
        let path = self.path(name)?.unwrap_or_else(|| self.folder.join(default));
        if path.exists() {
            Ok(path)
        } else {
            Err(Error::new(&self.file, format_args!("the {name}, {}, does not exist", path.display())))
        }
    }

    /// The line that irace gives its shell, cut at its spaces.
    fn command(&mut self) -> Result<Vec<String>, Error> {
        let runner = quoted(&[self.path_or("targetRunner", "target-runner")?.display().to_string()]);
        let launcher = self.take::<String>("targetRunnerLauncher")?.map(|name| {
            let path = Some(self.resolved(Path::new(&name))).filter(|path| path.is_file());
            quoted(&[path.map_or(name, |path| path.display().to_string())])
        });
        let mut line = self.take("targetCmdline")?.unwrap_or(COMMAND_LINE.to_owned());
        // In irace 3's line for a launcher, {targetRunnerArgs} is all that the runner gets.
        if let Some(outer) = self.take::<String>("targetRunnerLauncherArgs")?.filter(|_| launcher.is_some()) {
            line = outer.replace("{targetRunnerArgs}", &line);
        }
        if shlex::split(&line).is_none() {
            return Err(Error::new(&self.file, "the target runner's command line has an open quote"));
        }
        let first = (launcher.is_none() || !line.contains("{targetRunner}")).then(|| runner.clone());
        let rest = line.split(' ').map(|word| word.replace("{targetRunner}", &runner));
        Ok(launcher.into_iter().chain(first).chain(rest).collect())
    }

    /// The `train` or `test` instances.
    fn instances(&mut self, kind: &str) -> Result<Vec<String>, Error> {
        let is_unnamed = !self.values.contains_key(&format!("{kind}InstancesDir"));
        let (folder, list) = (self.path(&format!("{kind}InstancesDir"))?, self.path(&format!("{kind}InstancesFile"))?);
        // This was the folder of training instances unless one was named, until irace 4.
        let usual = Some(self.folder.join("Instances")).filter(|_| kind == "train");
        if folder.is_none() && list.is_none() && usual.as_ref().is_some_and(|usual| !usual.exists()) {
            return Err(Error::new(&self.file, "it names no instances; set trainInstancesDir or trainInstancesFile"));
        }
        let Some(list) = list else { return folder.or(usual).map_or(Ok(Vec::new()), |folder| read_instances(&folder)) };
        let text = Source::open(&list)?.read_text(LONGEST_FILE)?;
        let lines = numbered_lines(&text).map(|(_, line)| line.split('#').next().unwrap_or_default().trim());
        let lines: Vec<String> = lines.filter(|line| !line.is_empty()).map(str::to_owned).collect();
        let first = lines.first().ok_or_else(|| Error::new(list.display(), "it has no instances"))?;
        // Arguments may follow an instance's name.
        let names = [first.clone(), shlex::Shlex::new(first).next().unwrap_or_default()];
        let holds = |usual: &Path| names.iter().any(|name| Path::new(name).is_relative() && usual.join(name).exists());
        let usual = usual.filter(|usual| is_unnamed && (holds(usual) || self.is_for_irace_3 && usual.exists()));
        let Some(folder) = folder.or(usual) else { return Ok(lines) };
        // A file's whole name is quoted for the shell when it is run. With anything after it, its folder must be now.
        let prefixed = |line: &String| {
            let prefix = folder.display().to_string();
            format!(
                "{}/{line}",
                if Path::new(&format!("{prefix}/{line}")).exists() { prefix } else { quoted(&[prefix]) }
            )
        };
        Ok(lines.iter().map(prefixed).collect())
    }

    /// The names of the settings that are safe to ignore. Any other that is left is an error.
    fn leftovers(&self) -> Result<Vec<String>, Error> {
        let is_among = |name: &str, names: &str| names.split_whitespace().any(|known| known == name);
        for (name, (line, value)) in self.values.iter().filter(|(name, _)| !is_among(name, OF_IRACE_ITSELF)) {
            let is_off = value.is_empty() || value == if name == "blockSize" { "1" } else { "0" };
            let cause = match is_among(name, UNSUPPORTED) {
                true if is_off => continue,
                true => "cannot be honoured",
                false => "is not a setting of irace's that is known here",
            };
            return Err(Error::new(&self.file, format_args!("{name} {cause}")).at(*line));
        }
        Ok(self.values.keys().filter(|name| is_among(name, OF_IRACE_ITSELF)).cloned().collect())
    }
}
