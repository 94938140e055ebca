//! `palo climb`.

mod arguments;
pub mod next_step;
pub mod report;
mod setup;
pub mod summary;

use std::{path::Path, sync::atomic::AtomicBool};

use palo_climb::{
    Climb, Decision, Error, Run,
    command::{Proposer, Session, Status, Watcher},
    name_of,
    palo_run::Transcript,
};
use serde_json::json;

pub use self::arguments::Args;
use self::{
    arguments::{Command, LoopArgs, ProveArgs, RestoreArgs, StartArgs, StatusArgs, TryArgs},
    next_step::ClimbPaths,
};
use crate::{
    exports::ExportArgs,
    failure::{Failure, to_stderr},
    named_files, outputs,
    progress::Progress,
    summary::Summary,
    tune::running,
    wording::line,
};

/// The loop ends when so many changes in a row could not be made or measured.
const MOST_MISHAPS: u64 = 3;
const PROPOSER_SECONDS: f64 = 3600.0;

pub fn run(args: Args) -> Result<(), Failure> {
    let stop = running::stop_on_signal()?;
    match &args.command {
        Command::Start(args) => start(args, stop),
        Command::Try(args) => try_candidate(args, stop),
        Command::Prove(args) => prove(args, stop),
        Command::Run(args) => run_loop(args, stop),
        Command::Status(args) => status(args),
        Command::Restore(args) => restore(args),
    }
}

fn start(args: &StartArgs, stop: &AtomicBool) -> Result<(), Failure> {
    let session = Session::start(
        &args.state.folder,
        &args.candidate,
        setup::read(args)?,
        stop,
        &mut RunCounter::new("measuring"),
    );
    let session = session.map_err(failure)?;
    let Status { climb, measuring, .. } = session.status();
    let mut summary = summary::of_start(climb);
    summary.next = Some(ClimbPaths::new(&args.state.folder, session.status()).after_start());
    if measuring.target().builds_in_place() {
        summary
            .notes
            .push("--build has no {build} folder, so runs take turns and each change of version rebuilds".into());
    }
    let (cost, is_exact) = (climb.start_cost().0, climb.repeats_exactly());
    let json = json!({ "cost": cost, "noise": climb.noise(), "repeats_exactly": is_exact, "runs": climb.runs() });
    print(&summary, args.json.then_some(json))
}

fn try_candidate(args: &TryArgs, stop: &AtomicBool) -> Result<(), Failure> {
    let mut session = Session::open(&args.state.folder).map_err(failure)?;
    args.jobs.into_iter().for_each(|jobs| session.set_jobs(jobs.get()));
    let tried = watching(&mut session, "trying", |it, watch| {
        it.try_candidate(&args.candidate, (&args.note, args.again), stop, watch)
    });
    let (tried, climb) = (tried.map_err(failure)?, &session.status().climb);
    let mut json = json!(tried);
    json["kept"] = climb.kept().into();
    let mut summary = summary::of_try(&tried, climb);
    summary.next = Some(ClimbPaths::new(&args.state.folder, session.status()).after_try(&tried, &args.candidate));
    match print(&summary, args.json.then_some(json)) {
        Ok(()) | Err(Failure::ClosedPipe) if tried.decision != Some(Decision::Keep) => Err(Failure::Discarded),
        printed => printed,
    }
}

fn prove(args: &ProveArgs, stop: &AtomicBool) -> Result<(), Failure> {
    let mut session = open(args)?;
    let before = session.status().climb.runs();
    watching(&mut session, "proving", |it, watch| it.prove(args.runs, stop, watch)).map_err(failure)?;
    finish(&session, args, before)
}

fn run_loop(args: &LoopArgs, stop: &AtomicBool) -> Result<(), Failure> {
    let proposer = Proposer { script: args.propose.clone(), timeout: args.propose_timeout.unwrap_or(PROPOSER_SECONDS) };
    proposer.validate().map_err(failure)?;
    let mut session = open(&args.prove)?;
    args.prove.exports.spare(|| named_files::of_script(&args.propose))?;
    let (before, mut mishaps) = (session.status().climb.runs(), 0);
    for _ in 0..args.tries {
        match watching(&mut session, "trying", |it, watch| it.propose(&proposer, stop, watch)) {
            Ok(tried) => {
                let (decision, words) = (
                    if tried.decision == Some(Decision::Keep) { "keep" } else { "discard" },
                    summary::wording(&session.status().climb),
                );
                let note = if tried.note.is_empty() { String::new() } else { format!(" ({})", tried.note) };
                to_stderr(format_args!("{decision}: try {}{note} {}", tried.number, summary::grounds(&tried, words)));
                mishaps = 0;
            }
            Err(cause @ (Error::Proposer(_) | Error::Proposal(_) | Error::OutOfRange { .. })) => {
                mishaps += 1;
                if mishaps == MOST_MISHAPS.min(args.tries) {
                    to_stderr("note: all that was kept is still in the state");
                    return Err(failure(cause));
                }
                to_stderr(format_args!("note: going on, although {cause}"));
                show_proposer(&cause);
            }
            Err(cause) => return Err(failure(cause)),
        }
    }
    if !args.no_proof {
        watching(&mut session, "proving", |it, watch| it.prove(args.prove.runs, stop, watch)).map_err(failure)?;
    }
    finish(&session, &args.prove, before)
}

fn status(args: &StatusArgs) -> Result<(), Failure> {
    let status = Status::read(&args.state.folder).map_err(failure)?;
    check_exports(&args.exports, &status, &args.state.folder, None)?;
    let (climb, verdict) = (&status.climb, status.climb.verdict());
    let mut summary = summary::of(&verdict, climb);
    summary.next = Some(ClimbPaths::new(&args.state.folder, &status).after_verdict(&verdict, climb, false));
    summary.tables.extend((!climb.tries().is_empty()).then(|| summary::tries(climb)));
    let json = summary::Json { verdict: &verdict, runs: 0, tries: climb.tries() };
    args.exports.finish("climb", [], summary, || report::sections(&verdict, climb), &json)
}

fn restore(args: &RestoreArgs) -> Result<(), Failure> {
    let session = Session::open(&args.state.folder).map_err(failure)?;
    let version = args.version.unwrap_or(session.status().climb.kept());
    session.write(version, &args.path).map_err(failure)?;
    outputs::print(&line("wrote", palo_files::printable(&format!("{} to {}", name_of(version), args.path.display()))))
}

/// Opens the state, and checks the outputs before any work.
fn open(args: &ProveArgs) -> Result<Session, Failure> {
    let mut session = Session::open(&args.state.folder).map_err(failure)?;
    args.jobs.into_iter().for_each(|jobs| session.set_jobs(jobs.get()));
    check_exports(&args.exports, session.status(), &args.state.folder, args.output.as_deref())?;
    if let Some(path) = &args.output {
        if path == Path::new("-") || outputs::is_printed_to(path) {
            return Err(Failure::input("--output needs the name of a file or a folder"));
        }
        session.check_output(session.status().climb.kept(), path).map_err(failure)?;
    }
    Ok(session)
}

fn check_exports(exports: &ExportArgs, status: &Status, state: &Path, output: Option<&Path>) -> Result<(), Failure> {
    exports.check(&[&*status.candidate].into_iter().chain(output).collect::<Vec<_>>(), &[])?;
    let ours = [state.to_owned(), state.join("journal"), status.candidate.clone()];
    exports.spare(|| named_files::of_target(&status.measuring.target()).into_iter().chain(ours).collect())
}

/// Writes the output, and gives the verdict whatever became of that. There had been so many runs `before` this command.
fn finish(session: &Session, args: &ProveArgs, before: u64) -> Result<(), Failure> {
    let (climb, verdict) = (&session.status().climb, session.status().climb.verdict());
    let (mut summary, version) =
        (summary::of(&verdict, climb), if args.unproven { verdict.best_guess } else { verdict.result });
    let written = args.output.iter().try_for_each(|path| session.write(version, path));
    let doubt = if version == verdict.result { "" } else { ", unproven," };
    summary.wrote(name_of(version) + doubt, args.output.as_deref().filter(|_| written.is_ok()));
    let (paths, is_written) =
        (ClimbPaths::new(&args.state.folder, session.status()), args.output.is_some() && written.is_ok());
    summary.next = Some(paths.after_verdict(&verdict, climb, is_written));
    let json = summary::Json { verdict: &verdict, runs: climb.runs() - before, tries: climb.tries() };
    let sections = || {
        let tries = crate::report::section("The tries", crate::report::table(&summary::tries(climb)));
        maud::html! { (report::sections(&verdict, climb)) (tries) }
    };
    let printed = args.exports.finish("climb", [], summary, sections, &json);
    written.map_err(Failure::run).and(printed)
}

fn print(summary: &Summary, json: Option<serde_json::Value>) -> Result<(), Failure> {
    summary.notes.iter().for_each(|note| to_stderr(format_args!("note: {note}")));
    json.map_or_else(|| summary.print(), |json| outputs::print_json(&json))
}

/// Does some work under a progress line, and says so if it withdraws a version that was kept.
fn watching<T>(session: &mut Session, stage: &'static str, work: impl FnOnce(&mut Session, &mut RunCounter) -> T) -> T {
    let standing = |session: &Session| session.status().climb.tries().iter().map(|it| it.withdrawn.is_none()).collect();
    let stood: Vec<bool> = standing(session);
    let done = work(session, &mut RunCounter::new(stage));
    let climb = &session.status().climb;
    for (each, _) in climb.tries().iter().zip(stood).filter(|(_, stood)| *stood) {
        if let Some(cause) = &each.withdrawn {
            to_stderr(format_args!("note: try {} was kept, but is withdrawn: {cause}", each.number));
        }
    }
    done
}

struct RunCounter {
    stage: &'static str,
    runs: u64,
    bar: Progress,
}

impl RunCounter {
    fn new(stage: &'static str) -> Self {
        Self { stage, runs: 0, bar: Progress::new() }
    }
}

impl Watcher for RunCounter {
    fn ran(&mut self, _: &Climb) {
        self.runs += 1;
        self.bar.count(self.stage, self.runs, None);
    }

    fn failed(&mut self, _: &Run, transcript: &Transcript) {
        running::show(transcript);
    }
}

fn show_proposer(cause: &Error) {
    if let Error::Proposer(fault) = cause {
        running::show(&fault.transcript);
    }
}

fn failure(cause: Error) -> Failure {
    show_proposer(&cause);
    match cause {
        Error::Run(cause) => running::failure(cause.into()),
        Error::StartFailed(_) | Error::Proposer(_) | Error::Proposal(_) => Failure::run(cause),
        Error::Setting(_) | Error::OutOfRange { .. } | Error::File(_) | Error::Proof(_) => Failure::input(cause),
    }
}
