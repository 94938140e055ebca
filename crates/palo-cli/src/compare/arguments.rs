//! The options of `palo compare`.

use std::path::PathBuf;

use palo_tune::{Columns, Commands, ComparedCommand, Comparison, Error, Harness, ManyCommands, Terms};

use crate::{
    exports::ExportArgs,
    failure::Failure,
    learning::ProofArgs,
    tune::running::{RunArgs, share},
};

const FEWEST_PAIRS: u64 = 10;
const MOST_PAIRS: u64 = 200;
/// The default budget of many commands is this many runs for each, and no less than that of two.
const RUNS_EACH: u64 = 50;
const MOST_COMMANDS: usize = 10_000;
const EPSILON: f64 = 0.02;
const OF_COMMANDS: [&str; 18] = [
    "commands",
    "parameter_list",
    "total_runs",
    "runs",
    "min_runs",
    "warmup",
    "setup",
    "prepare",
    "cleanup",
    "shell",
    "instances",
    "cost",
    "cost_regex",
    "timeout",
    "ok_exit",
    "fail_if_slower",
    "command_name",
    "epsilon",
];

/// Prove which of some commands is faster, or which candidate in a table of scores is better
///
/// Two commands run in pairs, in random order, until one is proven faster or they are proven alike. Of more, the first
/// is the one to beat, and the runs go to those that may be best. Each may hold {instance} and {seed}, which are the
/// same for the runs that are compared.
#[derive(clap::Args)]
#[command(
    after_help = "Exits with 0 for any outcome, 1 for a run that failed, 2 for bad usage, and 3 for a gate that fails."
)]
#[command(mut_arg("epsilon", |arg| arg.value_parser(share).help("A difference between two commands that is too small to care about [default: 2%]")))]
pub struct Args {
    /// The commands, each as one argument
    #[arg(value_name = "COMMAND")]
    commands: Vec<String>,
    /// Make a command for each of these values, with it in place of {NAME}; give several for every combination
    #[arg(long, short = 'L', num_args = 2, value_names = ["NAME", "A,B,…"], allow_hyphen_values = true, help_heading = "Runs")]
    parameter_list: Vec<String>,
    /// The most runs of all the commands together [default: 50 for each of many, and at least 400]
    #[arg(long, value_name = "N", help_heading = "Runs")]
    total_runs: Option<u64>,
    /// The most runs of each command [default for two: 200, and under a gate 2 more for each instance]
    #[arg(long, short, visible_alias = "max-runs", value_name = "MOST", value_parser = clap::value_parser!(u64).range(1..), help_heading = "Runs")]
    runs: Option<u64>,
    /// The fewest runs of each command [default for two: 10, or 6 for a fivefold gain]
    #[arg(long, short, value_name = "N", help_heading = "Runs")]
    min_runs: Option<u64>,
    /// Runs of each command that come first and are not counted [default: 1, or 0 for many that print their cost]
    #[arg(long, short, value_name = "N", help_heading = "Runs")]
    warmup: Option<u64>,
    /// A shell command to run once, before all else
    #[arg(long, short, value_name = "COMMAND", help_heading = "Runs")]
    setup: Option<String>,
    /// A shell command to run before each run; give one for all, or one for each command
    #[arg(long, short, value_name = "COMMAND", help_heading = "Runs")]
    prepare: Vec<String>,
    /// A shell command to run once, after the last run
    #[arg(long, short, value_name = "COMMAND", help_heading = "Runs")]
    cleanup: Option<String>,
    /// Run the commands in this shell, whose start is timed with them [default: none]
    #[arg(long, short = 'S', num_args = 0..=1, default_missing_value = "sh", help_heading = "Runs")]
    shell: Option<String>,
    /// Use no shell, as by default
    #[arg(short = 'N', conflicts_with = "shell", hide = true)]
    no_shell: bool,
    #[command(flatten)]
    pub run: RunArgs,

    /// Run nothing, and judge this CSV or JSON Lines table: a column for each candidate, or a row for each score
    #[arg(long, value_name = "TABLE", conflicts_with_all = OF_COMMANDS, help_heading = "Scores")]
    pub scores: Option<PathBuf>,
    #[command(flatten)]
    pub table: ScoresArgs,

    #[command(flatten)]
    pub proof: ProofArgs,
    /// Of two commands, exit with 3 if B is proven slower by more than this, such as 5%, overall or on any one instance
    #[arg(long, value_name = "SHARE", value_parser = tolerance, help_heading = "Proof")]
    pub fail_if_slower: Option<f64>,
    /// Exit with 3 unless B is proven not to be that much slower
    #[arg(long, requires = "fail_if_slower", help_heading = "Proof")]
    pub require_proof: bool,

    /// A name that replaces a command in all output; give one for each
    #[arg(long, short = 'n', value_name = "NAME", help_heading = "Output")]
    command_name: Vec<String>,
    /// Write the JSON object to this file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub export_json: Option<PathBuf>,
    #[command(flatten)]
    pub exports: ExportArgs,
}

#[derive(clap::Args)]
#[group(requires = "scores", conflicts_with = "commands")]
pub struct ScoresArgs {
    /// Rows that share a value in this column are one problem, such as the passages of one query
    #[arg(long, value_name = "COLUMN", help_heading = "Scores")]
    group: Option<String>,
    /// The column that names the problem [default: id, problem, instance, or the like]
    #[arg(long, visible_alias = "id", value_name = "COLUMN", help_heading = "Scores")]
    problem: Option<String>,
    /// With a column for each candidate, those to compare, with the one to beat first [default: all with scores]
    #[arg(long, value_name = "A,B,…", value_delimiter = ',', help_heading = "Scores")]
    #[arg(conflicts_with_all = ["candidate", "score"])]
    columns: Vec<String>,
    /// With a row for each score, the column that names the candidate [default: candidate, model, or the like]
    #[arg(long, value_name = "COLUMN", help_heading = "Scores")]
    candidate: Option<String>,
    /// With a row for each score, its column [default: score, cost, or the like]
    #[arg(long, value_name = "COLUMN", help_heading = "Scores")]
    score: Option<String>,
    /// The candidate to beat [default: the first]
    #[arg(long, value_name = "NAME", help_heading = "Scores")]
    pub baseline: Option<String>,
    /// A lower score is better, as it is by default only in a column named cost, loss, time, or the like
    #[arg(long, visible_alias = "minimize", conflicts_with = "maximise", help_heading = "Scores")]
    pub minimise: bool,
}

impl ScoresArgs {
    pub fn columns(&self) -> Columns {
        let Self { group, problem, columns, candidate, score, .. } = self;
        Columns {
            candidates: columns.clone(),
            candidate: candidate.clone(),
            score: score.clone(),
            problem: problem.clone(),
            group: group.clone(),
        }
    }
}

/// The name of a command's program, if its first word after any variables is plainly that.
fn program(command: &str) -> String {
    let word = shlex::Shlex::new(command).find(|word| !word.contains('=')).unwrap_or_default();
    let is_plain = !word.is_empty()
        && !command.contains(['$', '`'])
        && word.chars().all(|it| it.is_alphanumeric() || "._-+/".contains(it));
    word.rsplit('/').next().filter(|_| is_plain).unwrap_or("command").to_owned()
}

/// A bare 5 would be 500%, which would let nearly anything through.
fn tolerance(text: &str) -> Result<f64, String> {
    share(text).and_then(|share| {
        if share < 1.0 || text.ends_with('%') { Ok(share) } else { Err(format!("write {text}% for a percentage")) }
    })
}

impl Args {
    pub fn epsilon(&self) -> f64 {
        self.proof.epsilon.unwrap_or(EPSILON)
    }

    pub fn terms(&self, maximise: bool) -> Terms {
        Terms { delta: self.proof.delta(), maximise, range: self.run.range, seed: self.proof.seed() }
    }

    pub fn comparison(&self) -> Result<Comparison, Error> {
        let comparison = Comparison::new(self.epsilon(), self.proof.delta())?;
        let comparison = comparison.judging(self.run.maximise, self.fail_if_slower);
        self.run.range.into_iter().try_fold(comparison, |comparison, (low, high)| comparison.within(low, high))
    }

    /// The commands as they were typed, and their shell.
    fn typed(&self) -> (Vec<String>, Option<String>) {
        let is_shell = |word: &str| {
            let program = word.split(' ').next().and_then(|program| program.rsplit('/').next());
            let has_only_options = word.split(' ').skip(1).all(|word| word.starts_with('-') || word == "pipefail");
            has_only_options
                && matches!(program, Some("sh" | "bash" | "zsh" | "dash" | "ksh" | "fish" | "none" | "default"))
        };
        let is_one_short = self.commands.len() < if self.parameter_list.is_empty() { 2 } else { 1 };
        match self.shell.as_deref() {
            // A bare --shell has taken the first command for its value. An interpreter has only options after it.
            Some(first)
                if !is_shell(first) && (is_one_short || first.split(' ').skip(1).any(|it| !it.starts_with('-'))) =>
            {
                ([&[first.into()], &self.commands[..]].concat(), Some("sh".into()))
            }
            None | Some("none") => (self.commands.clone(), None),
            Some("default") => (self.commands.clone(), Some("sh".into())),
            Some(shell) => (self.commands.clone(), Some(shell.into())),
        }
    }

    /// Every combination of the lists' values, each with its placeholder. The first has the first of each list.
    fn combinations(&self, commands: &[String]) -> Result<Vec<Vec<(String, &str)>>, Failure> {
        let mut combinations = vec![Vec::new()];
        for [name, values] in self.parameter_list.as_chunks().0 {
            let placeholder = format!("{{{name}}}");
            if matches!(&**name, "instance" | "seed") {
                return Err(Failure::input(format_args!(
                    "{placeholder} has a meaning already; give the list another name"
                )));
            } else if !commands.iter().chain(&self.prepare).any(|text| text.contains(&placeholder)) {
                return Err(Failure::input(format_args!(
                    "there is a list of {name}, but no command has {placeholder}"
                )));
            } else if commands.len() * combinations.len() * values.split(',').count() > MOST_COMMANDS {
                return Err(Failure::input(format_args!("the lists make more than {MOST_COMMANDS} commands")));
            }
            let with = |value| {
                combinations
                    .iter()
                    .map(|earlier| [&earlier[..], &[(placeholder.clone(), value)]].concat())
                    .collect::<Vec<_>>()
            };
            combinations = values.split(',').flat_map(with).collect();
        }
        Ok(combinations)
    }

    /// The commands to run, and how. Two of them become a [`pair`](Self::pair).
    pub fn many_commands(&self) -> Result<ManyCommands, Failure> {
        let (commands, shell) = self.typed();
        let combinations = self.combinations(&commands)?;
        let (typed, all) = (commands.len(), commands.len() * combinations.len());
        if all < 2 {
            return Err(Failure::input("two commands or more are needed, or a table for --scores"));
        } else if self.command_name.len() > all || ![0, 1, typed, all].contains(&self.prepare.len()) {
            return Err(Failure::input("give --command-name once for each command, and --prepare once or for each"));
        } else if self.min_runs.zip(self.runs).is_some_and(|(fewest, most)| fewest > most) {
            return Err(Failure::input("--min-runs is more than --runs"));
        } else if all > 2 && (self.fail_if_slower.is_some() || self.proof.epsilon.is_some()) {
            return Err(Failure::input("--fail-if-slower and --epsilon are for two commands"));
        }
        let compared = |place: usize| {
            let values = &combinations[place / typed];
            let filled =
                |text: &String| values.iter().fold(text.clone(), |text, (name, value)| text.replace(name, value));
            // A name without a list's placeholder is told from its siblings by the values.
            let shared = |name: &String| match filled(name) {
                same if same == *name => values.iter().fold(same, |name, (_, value)| format!("{name} {value}")),
                filled => filled,
            };
            let names = &self.command_name;
            ComparedCommand {
                command: filled(&commands[place % typed]),
                prepare: place.checked_rem(self.prepare.len()).map(|place| filled(&self.prepare[place])),
                name: if names.len() > typed {
                    names.get(place).map(filled)
                } else {
                    names.get(place % typed).map(shared)
                },
            }
        };
        let harness = Harness {
            shell,
            setup: self.setup.clone(),
            cleanup: self.cleanup.clone(),
            instances: self.run.instances()?,
            cost: self.run.cost()?,
            timeout: self.run.timeout,
            ok_exits: self.run.ok_exit.clone(),
        };
        let warmup = self.warmup.unwrap_or(u64::from(all == 2 || harness.cost.is_time()));
        let each =
            self.runs.or(self.min_runs.filter(|fewest| *fewest > RUNS_EACH)).map(|runs| runs.saturating_add(warmup));
        let budget = each.map_or((RUNS_EACH * all as u64).max(2 * MOST_PAIRS), |each| each.saturating_mul(all as u64));
        Ok(ManyCommands {
            commands: (0..all).map(compared).collect(),
            harness,
            warmup,
            budget: self.total_runs.unwrap_or(budget),
            fewest_runs: self.min_runs.unwrap_or(0),
            most_runs: self.runs,
        })
    }

    /// What files call each command, as its arguments may hold a secret: its name, or else its program and what tells it
    /// from the others.
    pub fn public_names(&self, many: &ManyCommands) -> Result<Vec<String>, Failure> {
        let commands = self.typed().0;
        let combinations = self.combinations(&commands)?;
        let unnamed = |place: usize| {
            let values = combinations[place / commands.len()].iter();
            let values = values.map(|(name, value)| format!(" {}={value}", name.trim_matches(['{', '}'])));
            let number = (commands.len() > 1).then(|| format!(" #{place}"));
            [program(&many.commands[place].command)].into_iter().chain(values).chain(number).collect()
        };
        Ok(many
            .commands
            .iter()
            .enumerate()
            .map(|(place, it)| it.name.clone().unwrap_or_else(|| unnamed(place)))
            .collect())
    }

    /// The same for two commands, which are run in pairs.
    pub fn pair(&self, many: ManyCommands) -> Result<Commands, Failure> {
        let ManyCommands {
            commands,
            harness: Harness { shell, setup, cleanup, instances, cost, timeout, ok_exits },
            warmup,
            ..
        } = many;
        let fewest_pairs = self.min_runs.unwrap_or(FEWEST_PAIRS);
        let by_total = self.total_runs.map(|total| (total / 2).saturating_sub(warmup));
        if by_total.is_some_and(|pairs| pairs < self.min_runs.unwrap_or(1).max(1)) {
            return Err(Failure::input("--total-runs is too few for the warm-up and the fewest pairs"));
        }
        let for_gate = if self.fail_if_slower.is_some() { 2 * instances.len() as u64 } else { 0 };
        Ok(Commands {
            commands: [0, 1].map(|side| commands[side].command.clone()),
            names: [0, 1].map(|side| commands[side].name.clone()),
            prepare: [0, 1].map(|side| commands[side].prepare.clone()),
            shell,
            setup,
            cleanup,
            instances,
            cost,
            timeout,
            ok_exits,
            warmup,
            fewest_pairs,
            stops_at_plain_gain: self.min_runs.is_none(),
            most_pairs: self.runs.into_iter().chain(by_total).min().unwrap_or(fewest_pairs.max(MOST_PAIRS + for_gate)),
            seed: self.proof.seed(),
        })
    }
}
