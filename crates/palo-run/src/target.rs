//! The command that candidates are run by, with blanks for them.

use std::path::PathBuf;

use serde::Serialize;

use crate::{error::Error, inactive_switches, instances::check_instances, reading::Reading, template};

/// The things that fill a [`Target`]'s blanks, such as the configurations of a space, or versions of a file.
pub trait Candidates {
    /// One of them.
    type Candidate;

    /// The names that a candidate gives values to.
    fn names(&self) -> impl Iterator<Item = &str>;

    /// What `{name}` stands for, if it is one of those names or `params`.
    fn words(&self, candidate: &Self::Candidate, name: &str) -> Option<Vec<String>>;

    /// Whether it is the one to beat, by whose times the others count as hung.
    fn is_default(&self, candidate: &Self::Candidate) -> bool;

    /// The same for equal candidates.
    fn fingerprint(&self, candidate: &Self::Candidate) -> u64;

    /// The arguments that pass all its values.
    fn switches(&self, _candidate: &Self::Candidate) -> Vec<String> {
        Vec::new()
    }

    /// The same as one text, for a target runner's shell to split.
    fn switch_line(&self, candidate: &Self::Candidate) -> String {
        template::quoted(&self.switches(candidate))
    }

    /// Whether `{name}` stands for nothing now, so that the switch in front of it must go too.
    fn lacks_value(&self, _candidate: &Self::Candidate, _name: &str) -> bool {
        false
    }
}

/// A command, and how its runs are judged.
///
/// Any text here may hold `{instance}`, `{seed}`, `{NAME}` for a parameter's value, `{params}` for all the switches,
/// and `{build}` for a folder that belongs to the candidate.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Target {
    /// The program and its arguments. No shell sees them, unless the cost is [`Reading::Runner`].
    pub command: Vec<String>,
    /// Variables to set.
    pub environment: Vec<(String, String)>,
    /// The folder to run in.
    pub folder: Option<PathBuf>,
    /// What `{instance}` stands for. It is empty if the command takes none.
    pub instances: Vec<String>,
    /// What a run costs.
    pub cost: Reading,
    /// The second measure, for a limit.
    pub size: Option<Reading>,
    /// A further measure, which is only reported. A run in which it cannot be read has none.
    pub also: Option<Reading>,
    /// The seconds after which a run is ended.
    pub timeout: Option<f64>,
    /// The exit codes that mean success. If there are none, 0 does.
    pub ok_exits: Vec<i32>,
    /// An untimed script for `sh`, run before a candidate's first run.
    pub build: Option<String>,
    /// An untimed script for `sh` that must accept each run, whose output is its input and the file `{output}`.
    pub check: Option<String>,
    /// The seconds after which a build or a check is ended, and fails. Without it, any but the default's is ended after
    /// 100 times as long as the default's, and at least 10 seconds.
    // A journal does not hold it, so that a search can go on with a longer one.
    #[serde(skip)]
    pub script_timeout: Option<f64>,
    /// The seconds that an irace target runner is told to keep within, as `{bound}`.
    pub bound: Option<f64>,
    /// Whether a cost that reaches that bound stands as it is printed. Otherwise the run has timed out.
    // A journal does not hold it, as the worst cost that goes with it tells.
    #[serde(skip)]
    pub keeps_cost_at_bound: bool,
    /// How often a run that crashed is tried again.
    pub retries: u32,
}

/// A target's texts for one candidate, without the switches whose values it lacks.
pub(crate) struct Texts {
    pub command: Vec<String>,
    pub environment: Vec<(String, String)>,
    pub build: Option<String>,
    pub check: Option<String>,
}

impl Target {
    pub(crate) fn texts<C: Candidates>(&self, candidates: &C, candidate: &C::Candidate) -> Texts {
        let is_missing = |name: &str| self.cost != Reading::Runner && candidates.lacks_value(candidate, name);
        let text = |text: &String| inactive_switches::from_text(text, &is_missing);
        Texts {
            command: inactive_switches::from_words(&self.command, &is_missing),
            environment: self.environment.iter().map(|(name, value)| (name.clone(), text(value))).collect(),
            build: self.build.as_ref().map(text),
            check: self.check.as_ref().map(text),
        }
    }

    /// Whether the command, its environment or its build has `{name}`.
    pub fn mentions(&self, name: &str) -> bool {
        self.build_mentions(name) || self.command.iter().any(|word| template::mentions(word, name))
    }

    /// Whether the build's script or its variables name it.
    fn build_mentions(&self, name: &str) -> bool {
        self.environment.iter().map(|(_, value)| value).chain(&self.build).any(|text| template::mentions(text, name))
    }

    /// The parameters that reach neither the command, nor its environment, nor its build.
    pub fn unused<'a>(&self, candidates: &'a impl Candidates) -> Vec<&'a str> {
        let has_all = self.mentions("params") || self.mentions("targetRunnerArgs");
        candidates.names().filter(|name| !has_all && !self.mentions(name)).collect()
    }

    /// A candidate as a shell would take it: its switches if there is a `{params}`, or else the whole command,
    /// after the build if that is what takes the parameters.
    pub fn spell<C: Candidates>(&self, candidates: &C, candidate: &C::Candidate) -> String {
        let values = |name: &str| candidates.words(candidate, name);
        let has_values = |text: &String| template::placeholders(text).any(|(_, name)| values(name).is_some());
        let Texts { command, environment, build, .. } = self.texts(candidates, candidate);
        let is_named = command.iter().chain(&build).chain(environment.iter().map(|(_, text)| text)).any(has_values);
        if self.mentions("params") || self.cost == Reading::Runner || !is_named {
            return template::quoted(&candidates.switches(candidate));
        }
        let variable = |(name, text): &(String, String)| {
            Some(format!("{name}={}", template::quoted(&[template::fill_text(text, &values)?])))
        };
        let variables: Vec<String> = environment.iter().filter_map(variable).collect();
        let command = template::quoted(&template::fill_words(&command, &values));
        match (build.filter(has_values).map(|build| template::spell_script(&build, &values)), variables.join(" ")) {
            (Some(build), all) if all.is_empty() => format!("{build} && {command}"),
            (Some(build), all) => format!("export {all}; {build} && {command}"),
            (None, _) => [variables, vec![command]].concat().join(" "),
        }
    }

    /// Whether each build replaces the last, having no folder of its own, so that runs must take turns.
    pub fn builds_in_place(&self) -> bool {
        self.build.is_some() && !self.build_mentions("build")
    }

    /// Refuses a target that cannot be run as it is written.
    pub fn validate(&self, candidates: &impl Candidates) -> Result<(), Error> {
        if self.command.is_empty() {
            return Err(Error::Setting("there is no command to run".into()));
        }
        if let [line] = &self.command[..]
            && self.cost != Reading::Runner
            && line.split_once(' ').is_some_and(|(program, _)| !program.contains('/'))
        {
            let cause = "give the program and its arguments as separate words, or put `sh -c` before them";
            return Err(Error::Setting(format!("{line:?} is one word; {cause}")));
        }
        let is_parameter = |name: &str| candidates.names().any(|other| other == name);
        if self.build.is_some() && self.mentions("build") && is_parameter("build") {
            return Err(Error::Setting("{build} is the build's folder, so the parameter needs another name".into()));
        }
        let is_in_build = |name: &&str| self.build.iter().any(|script| template::mentions(script, name));
        if let Some(name) = ["instance", "seed"].into_iter().filter(|name| !is_parameter(name)).find(is_in_build) {
            return Err(Error::Setting(format!(
                "a build serves every run of a configuration, so it has no {{{name}}}"
            )));
        }
        if self.cost != Reading::Runner {
            check_instances(self.mentions("instance"), &self.instances)?;
        }
        self.size.iter().chain(&self.also).chain([&self.cost]).try_for_each(Reading::check)
    }
}
