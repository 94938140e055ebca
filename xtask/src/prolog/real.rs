//! Other people's programs: loading SWI-Prolog's library, and running and reordering the programs of its benchmarks.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use palo_files::Source;
use palo_prolog::{Answers, DEFAULT_LIMIT, Options, Program, learn};

use super::{
    observe::{Observed, observe},
    swi,
};
use crate::{
    experiments::{Record, grouped},
    support::data,
};

const LIMIT: u64 = 10_000_000;
/// A program has few queries, so they are repeated up to so many: its `top`, and its calls.
const REPEATS: (usize, usize) = (30, 400);
/// How many of the calls that a program makes are asked as queries too.
const CALLS: usize = 40;
/// A call is learned from if all its answers take at most so many inferences.
const LONGEST_CALL: u64 = 100_000;

pub fn run(record: &mut Record) -> Result<()> {
    let library = files_in(&swi::library()?)?;
    let read = |file: &PathBuf| Program::read([Source::open(file)?]);
    let refused: Vec<_> =
        library.iter().filter_map(|file| read(file).err()).inspect(|fault| eprintln!("{fault}")).collect();
    let loaded = library.len() - refused.len();
    record.goal(loaded >= 400, format_args!("at least 400 files of the library load: {loaded} of {}", library.len()));

    let Some(bench) = record.optional(data("swi-prolog-bench"))? else { return Ok(()) };
    let (programs, folder) = (files_in(&bench.join("programs"))?, tempfile::tempdir()?);
    let [asked, reordered] = ["asked", "new.pl"].map(|name| folder.path().join(name));
    let (mut unrun, mut slow, mut tally, mut changed, mut worse) = (Vec::new(), Vec::new(), Tally::default(), 0, 0);
    record.table("program that changed | queries | inferences in SWI-Prolog | saved");
    for file in programs.iter().take(record.size(3, programs.len())) {
        let (name, program) = (file.file_stem().unwrap_or_default().to_string_lossy(), read(file)?);
        let ends = |query: &str, limit| observe(&program, query, limit).ending == "end";
        if !ends("once(top)", LIMIT) {
            unrun.push(name);
            continue;
        }
        slow.extend((!ends("once(top)", DEFAULT_LIMIT)).then(|| name.clone()));
        let calls = swi::calls(CALLS, file)?;
        let queries: Vec<_> =
            calls.iter().map(String::as_str).chain(["top"]).map(|call| format!("once({call})")).collect();
        fs::write(&asked, lines(&queries))?;
        let old = swi::observe(&[(LIMIT, &asked, file)])?;
        queries.iter().zip(&old).for_each(|(query, old)| tally.compare(query, old, &observe(&program, query, LIMIT)));

        let finite: Vec<_> = calls.into_iter().filter(|call| ends(call, LONGEST_CALL)).collect();
        let mut has_changed = false;
        for (what, queries, answers) in
            [("`top`", vec!["top".to_owned()], Answers::First), ("its calls", finite, Answers::All)]
        {
            if queries.is_empty() {
                continue;
            }
            let repeats = if answers == Answers::First { REPEATS.0 } else { REPEATS.1.div_ceil(queries.len()) };
            let options = Options { limit: Some(LIMIT), answers: Some(answers), ..Options::default() };
            let learned = learn(
                &program,
                Source::from_bytes("queries", lines(&queries).repeat(repeats)),
                &options,
                None,
                &mut (),
            )?;
            if learned.verdict.result.is_empty() {
                continue;
            }
            fs::write(&asked, lines(&queries))?;
            fs::write(&reordered, program.encoding().encode(&learned.rewritten(false)))?;
            let ask = |program| swi::observe(&[(LIMIT, &asked, program)]);
            let is_kept = ask(file)?.iter().zip(ask(&reordered)?).all(|(old, new)| old.is_kept_by(&new));
            let [before, after] =
                [file, &reordered].map(|program| swi::inferences(&answers.to_string(), &asked, program));
            let (before, after) = (before?, after?);
            let saved = 100.0 * (1.0 - after / before);
            record.row(format_args!("{name} | {what} | {} → {} | {saved:.1}%", grouped(before), grouped(after)));
            (has_changed, worse) = (true, worse + usize::from(after > before || !is_kept));
        }
        changed += usize::from(has_changed);
    }
    let (run, Tally { compared, differing }) = (record.size(3, programs.len()) - unrun.len(), tally);
    let [unrun, slow] = [unrun, slow].map(|names| if names.is_empty() { "none".to_owned() } else { names.join(", ") });
    record.note(format_args!(
        "The other {} stay as they are. Not run: {unrun}. Over the default limit: {slow}.",
        run - changed
    ));
    record.figure("unchanged", format_args!("{} of the {run}", run - changed));
    record.full_size_goal(
        run >= 30,
        format_args!("the queries of at least 30 programs run: {run} of {}", programs.len()),
    );
    record.goal(
        differing == 0,
        format_args!("our prover has SWI-Prolog's answers: {differing} of {compared} queries differ"),
    );
    record.goal(worse == 0, format_args!("no new program has other answers or more inferences: {worse} do"));
    Ok(())
}

fn lines(queries: &[String]) -> String {
    queries.join(" .\n") + " .\n"
}

#[derive(Default)]
struct Tally {
    compared: u64,
    differing: u64,
}

impl Tally {
    /// Answers are only counted if they hold variables, whose order each Prolog chooses, or are too deep for us to print.
    fn compare(&mut self, query: &str, theirs: &Observed, ours: &Observed) {
        let is_same = |(theirs, ours): (&String, &String)| {
            let has_variable = theirs.split(['[', '(', ',', '|']).any(|part| part.starts_with('_'));
            has_variable || ours == "cyclic" || theirs.replace(' ', "") == *ours
        };
        let are_same =
            theirs.answers.len() == ours.answers.len() && theirs.answers.iter().zip(&ours.answers).all(is_same);
        self.compared += 1;
        if !are_same || theirs.ending != ours.ending {
            self.differing += 1;
            eprintln!("{query} is {theirs:?} in SWI-Prolog, and {ours:?} in our prover");
        }
    }
}

/// The Prolog files under a folder, in order, without the indexes that SWI-Prolog generates.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(files_in(&path)?);
        } else if path.extension().is_some_and(|ending| ending == "pl") && !path.ends_with("INDEX.pl") {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
