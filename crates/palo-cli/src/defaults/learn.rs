//! `palo theorist learn`.

use std::path::PathBuf;

use palo_files::Source;
use theorist::learn::{self, Options, State};

use super::{SemanticsName, read_theory, summary};
use crate::{
    failure::{EXIT_CODES, Failure, to_stderr},
    interrupt,
    learning::LearningArgs,
    outputs,
    progress::Progress,
};

/// Prove a better order for a theory's defaults, from queries with their right answers
///
/// An answer scores +1 if it is right, 0 if it is unknown and -1 if it is wrong. The start is the file's order, and
/// every order follows its prefer statements. --output writes the theory in the new order, with its comments.
/// --epsilon is 0.01 unless it is given.
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES, mut_arg("id", |id| id.hide(true)), mut_arg("group", |group| group.hide(true)))]
pub struct Args {
    /// Facts, defaults and constraints in Poole's syntax
    theory: PathBuf,
    /// Lines such as "example flies(opus) : no." and "example color(zelda, C) : C = white."; - is standard input
    #[arg(long, value_name = "FILE")]
    examples: PathBuf,
    /// How defaults answer a query [default: preferred]
    #[arg(long, value_enum)]
    semantics: Option<SemanticsName>,
    #[command(flatten)]
    learning: LearningArgs,
}

pub fn run(Args { theory, examples, semantics, learning }: Args) -> Result<(), Failure> {
    if learning.id.is_some() || learning.group.is_some() {
        return Err(Failure::input(
            "--id and --group name columns, and examples have none; each is known by its place",
        ));
    }
    let options = Options { semantics: semantics.map(Into::into), choices: learning.choices() };
    let (state_path, output_path) = (learning.state.as_deref(), learning.output.as_deref());
    outputs::check(&[&theory, &examples], &[("--state", state_path), ("--output", output_path)])?;
    learning.start_threads()?;
    let state = learning.stored_state()?.map(State::read).transpose()?;

    let (theory, source) = (read_theory(&theory, "--examples", &examples)?, Source::open(&examples)?);
    let file = source.name().to_owned();
    let learned = {
        let mut progress = Progress::new();
        let source = if options.choices.stream { interrupt::ends(source)? } else { progress.reading(source) };
        learn::learn(theory, source, &options, state, &mut progress).map_err(Failure::input)?
    };

    let order = if learning.unproven { &learned.verdict.best_guess } else { &learned.verdict.result };
    let state_file = state_path.map(|path| (path, learned.state.to_text()));
    outputs::replace(state_file.into_iter().chain(output_path.map(|path| (path, learned.theory.rewritten(order)))))?;
    summary::notes(&learned, &file).iter().for_each(|note| to_stderr(format_args!("note: {note}")));
    if learning.json {
        outputs::print_json(&summary::json(&learned))
    } else {
        outputs::print(&summary::text(&learned, &learning))
    }
}
