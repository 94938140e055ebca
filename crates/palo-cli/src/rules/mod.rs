//! `palo rules`.

mod apply;
pub mod summary;

use std::path::PathBuf;

use palo_files::Source;
use theorist::rules::{self, Options, Reading};

use crate::{
    failure::{EXIT_CODES, Failure},
    learning::LearningArgs,
    summary::{Next, argument, unused_name},
};

/// Prove a better order for rules that conflict, from a table of their votes
///
/// The first rule that fires on a row decides it, and scores +1 if it is right and -1 if it is wrong; a row on which
/// none fires scores 0. The start is the columns' order. --epsilon is 0.01 unless it is given.
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, after_help = EXIT_CODES)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// A table with a row for each example, a column for each rule, and the right answer; - is standard input
    #[arg(value_name = "VOTES", required = true)]
    table: Option<PathBuf>,
    /// Allow rules to be removed, which trades coverage for fewer errors
    #[arg(long)]
    drop: bool,
    /// What a wrong answer costs, where a right one earns 1 [default: 1]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    wrong_cost: Option<f64>,
    /// Keep rule A before rule B; may be repeated
    #[arg(long, value_name = "A:B")]
    before: Vec<String>,
    #[command(flatten)]
    table_args: TableArgs,
    /// Read this column as a rule, whatever it looks like; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "The table")]
    rule: Vec<String>,
    /// Leave this column out; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "The table")]
    ignore: Vec<String>,
    /// Count each row that repeats with its id or text, because each is an independent draw, as in a log
    #[arg(long, help_heading = "The table")]
    keep_repeats: bool,
    #[command(flatten)]
    learning: LearningArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    Apply(apply::Args),
}

#[derive(clap::Args)]
struct TableArgs {
    /// The column of right answers [default: label]
    #[arg(long, value_name = "COLUMN", help_heading = "The table")]
    label: Option<String>,
    /// The value with which rules abstain, beside an empty cell [default: -1 or NA, unless that is a label]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, help_heading = "The table")]
    abstain: Option<String>,
    /// Read a true/false column as a rule that votes for LABEL where it is true; may be repeated
    #[arg(long, value_name = "COLUMN=LABEL", help_heading = "The table")]
    votes: Vec<String>,
    /// Take classes that differ only in letter case as different
    #[arg(long, help_heading = "The table")]
    match_case: bool,
}

impl From<TableArgs> for Reading {
    fn from(TableArgs { label, abstain, votes, match_case }: TableArgs) -> Self {
        Self { label, abstain, votes, match_case, ..Self::default() }
    }
}

pub fn run(args: Args) -> Result<(), Failure> {
    let Args { command, table, drop, wrong_cost, before, table_args, rule, ignore, keep_repeats, learning } = args;
    if let Some(Command::Apply(args)) = command {
        return apply::run(args);
    }
    let table = table.expect("clap requires it without a subcommand");
    let (id, group) = (learning.id.clone(), learning.group.clone());
    let options = Options {
        reading: Reading { rule, ignore, id, group, keep_repeats, ..table_args.into() },
        drop,
        wrong_cost,
        before,
        choices: learning.choices(),
    };
    learning.prepare(&[&table], &[])?;
    let source = Source::open(&table)?;
    let file = source.name().to_owned();
    let state = learning.stored()?;
    let learned = learning.learn(|progress| Ok(rules::learn(progress.reading(source), &options, state, progress)?))?;

    let order = learning.chosen(&learned.verdict);
    let files = learning.files(&learned.state, || learned.order_file(order).to_string());
    let mut summary = summary::of(&learned, &options, learning.state.is_some(), &file);
    learning.wrote(&mut summary, "the order");
    learning.suggest_use(&mut summary, &learned.verdict, ("order", ".txt"), |order| {
        let rows = if table.is_file() { argument(&table) } else { "-".to_owned() };
        let labels = unused_name("labels", ".csv");
        Next::palo("label rows with the new order", &["rules", "apply", order, &rows, "--output", &labels])
    });
    learning.exports.finish(
        "rules",
        files,
        summary,
        || summary::sections(&learned, &options),
        &summary::json(&learned, &options),
    )
}
