//! `palo theorist ask` and `palo theorist run`.

use std::{
    collections::HashSet,
    io::{self, BufWriter, IsTerminal, StdoutLock, Write},
    path::{Path, PathBuf},
};

use palo_files::{Guessing, Lines, Source};
use theorist::{LONGEST_QUERY, QueryError, Reasoner, Semantics};

use super::{SemanticsName, open_theory, read_theory};
use crate::failure::{EXIT_CODES, Failure, to_stderr};

/// A caller that never reads standard error must not find its pipe full.
const MOST_NOTES: usize = 20;

/// Answer queries: a formula on each line in, and yes with any bindings, no or unknown on a line out
///
/// A line may begin with explain or predict, and may end with facts that hold for it alone, as in
/// "grant(r) given employee(r) & suspended(r)". If there is no --queries and nothing arrives on standard input, the
/// theory's own explain and predict statements are answered.
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    /// Facts, defaults and constraints in Poole's syntax
    theory: PathBuf,
    /// The queries [default: standard input]
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// Levels of defaults, highest first, such as "d1 d2 > d3"; any others rank below [default: the file's order]
    #[arg(long, value_name = "LEVELS")]
    order: Option<String>,
    /// How defaults answer a query
    #[arg(long, value_enum, default_value = "preferred")]
    semantics: SemanticsName,
    /// Name the defaults that each answer assumed, and those that were overruled and by what
    #[arg(long)]
    why: bool,
    /// Print each answer as a line of JSON
    #[arg(long)]
    json: bool,
}

/// Answer the explain and predict statements in a theory, a line for each
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct StatementsArgs {
    /// Facts, defaults and constraints in Poole's syntax
    theory: PathBuf,
    /// Print each answer as a line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let queries = args.queries.as_deref().unwrap_or(Path::new("-"));
    let theory = read_theory(&args.theory, Guessing::Western, "--queries", queries)?;
    let ranking = args.order.map_or_else(|| Ok(theory.ranking()), |levels| theory.ranking_from(&levels));
    let ranking = ranking.map_err(|cause| Failure::input(format_args!("--order: {cause}")))?;
    let mut printer =
        AnswerPrinter::new(Reasoner::ranked(theory, args.semantics.into(), ranking).with_reasons(args.why), args.json);

    let is_typed = args.queries.is_none() && io::stdin().is_terminal();
    if is_typed {
        printer.answer_statements()?;
        printer.out.flush()?;
        to_stderr("Type a query on each line, and Ctrl-D to end.");
    }
    let mut lines = Lines::open(Source::open(queries)?, LONGEST_QUERY)?;
    while let Some(line) = lines.next_line()? {
        match printer.answer(line)?.map_err(|fault| fault.in_file(lines.file(), lines.number())) {
            Err(fault) if is_typed => to_stderr(format_args!("error: {fault}")),
            answered => answered?,
        }
        if lines.may_wait() {
            printer.out.flush()?;
        }
    }
    if args.queries.is_none() && !is_typed && !printer.has_answered {
        printer.answer_statements()?;
    }
    printer.close()
}

pub fn run_statements(args: StatementsArgs) -> Result<(), Failure> {
    let theory = open_theory(&args.theory, Guessing::Western)?;
    if theory.questions().next().is_none() {
        to_stderr("note: the theory has no explain or predict statement, and its facts are consistent");
    }
    let mut printer = AnswerPrinter::new(Reasoner::new(theory, Semantics::default()), args.json);
    printer.answer_statements()?;
    printer.close()
}

/// A reasoner whose answers are printed.
struct AnswerPrinter {
    reasoner: Reasoner,
    out: BufWriter<StdoutLock<'static>>,
    json: bool,
    has_answered: bool,
    /// Each note is printed once.
    notes: HashSet<String>,
}

impl AnswerPrinter {
    fn new(reasoner: Reasoner, json: bool) -> Self {
        Self {
            reasoner,
            out: BufWriter::with_capacity(1 << 16, io::stdout().lock()),
            json,
            has_answered: false,
            notes: HashSet::new(),
        }
    }

    fn answer(&mut self, query: &str) -> io::Result<Result<(), QueryError>> {
        let answer = match self.reasoner.ask(query) {
            Ok(Some(answer)) => answer,
            other => return Ok(other.map(drop)),
        };
        self.has_answered = true;
        for note in &answer.notes {
            if self.notes.len() < MOST_NOTES && self.notes.insert(note.clone()) {
                to_stderr(format_args!("note: {note}"));
            }
        }
        if self.json {
            serde_json::to_writer(&mut self.out, &answer)?;
            writeln!(self.out).map(Ok)
        } else {
            writeln!(self.out, "{answer}").map(Ok)
        }
    }

    fn answer_statements(&mut self) -> Result<(), Failure> {
        let questions: Vec<_> =
            self.reasoner.theory().questions().map(|(line, text)| (line, text.to_owned())).collect();
        for (line, question) in questions {
            self.answer(&question)?.map_err(|fault| fault.in_file(self.reasoner.theory().file(), line))?;
        }
        Ok(())
    }

    fn close(mut self) -> Result<(), Failure> {
        Ok(self.out.flush()?)
    }
}
