//! `palo theorist learn`.

use std::path::PathBuf;

use palo_files::Source;
use theorist::learn::{self, Options};

use super::{SemanticsName, read_theory, summary};
use crate::{
    failure::{EXIT_CODES, Failure},
    learning::LearningArgs,
    summary::Next,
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
    /// Count each repeat of an example, because each is an independent draw, as in a log of queries
    #[arg(long)]
    keep_repeats: bool,
    #[command(flatten)]
    learning: LearningArgs,
}

pub fn run(Args { theory, examples, semantics, keep_repeats, learning }: Args) -> Result<(), Failure> {
    learning.refuse_columns("examples")?;
    let options = Options { semantics: semantics.map(Into::into), keep_repeats, choices: learning.choices() };
    learning.prepare(&[&theory, &examples], &[])?;
    let state = learning.stored()?;
    let guessing = learn::State::guessing(state.as_ref());
    let theory = read_theory(&theory, guessing, "--examples", &examples)?;
    let source = Source::open(&examples)?.guessing(guessing);
    let file = source.name().to_owned();
    let learned =
        learning.learn(|progress| Ok(learn::learn(theory, progress.reading(source), &options, state, progress)?))?;

    let (theory, order) = (&learned.theory, learning.chosen(&learned.verdict));
    let files = learning.files(&learned.state, || theory.encoding().encode(&theory.rewritten(order)));
    let mut summary = summary::of(&learned, &learning, &file);
    learning.suggest_use(&mut summary, &learned.verdict, ("learned", ".th"), |path| {
        let how: &[&str] =
            if matches!(semantics, Some(SemanticsName::Single)) { &["--semantics", "single"] } else { &[] };
        Next::palo(
            "ask the new theory, with a query on each line of input",
            &[&["theorist", "ask", path], how].concat(),
        )
    });
    learning.exports.finish("theorist learn", files, summary, || summary::sections(&learned), &summary::json(&learned))
}
