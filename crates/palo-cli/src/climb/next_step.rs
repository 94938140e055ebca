//! What to do after each command of a climb.

use std::path::Path;

use palo_climb::{Climb, Decision, Finding, Reason, Try, Verdict, command::Status};
use palo_files::same_file;

use super::summary::held_back_noun;
use crate::{
    summary::{Next, argument, unused_name},
    wording::count,
};

/// The least budget that is suggested for a proof, which is its default.
const PROOF_RUNS: u64 = 200;

/// What some advice asks for.
pub enum Action {
    Try,
    /// With so many runs, unless the default will do.
    Prove(Option<u64>),
    /// The kept version is proven.
    Use,
    /// No command of this climb helps.
    GiveUp,
}

pub fn advice(verdict: &Verdict, climb: &Climb) -> (String, Action) {
    let said = |advice: &str, action| (advice.to_owned(), action);
    match (verdict.finding, verdict.more_problems) {
        _ if verdict.claim.is_some() && verdict.best_guess == verdict.result => {
            said("nothing more is needed", Action::Use)
        }
        (Some(Finding::NothingKept), _) => said("make a change, and try it", Action::Try),
        (Some(Finding::NoGain), _) => {
            said("on fresh runs it looked no better than the start, so try another change", Action::Try)
        }
        (Some(Finding::Vetoed), _) => said(
            "it won most pairs, but it failed more often or its mean was not clearly better, so try another change",
            Action::Try,
        ),
        (Some(Finding::OutOfInstances), Some(more)) => {
            let more = count(more, &format!("more held-back {}", held_back_noun(climb)));
            (format!("a proof would need about {more}; a larger gain needs fewer"), Action::GiveUp)
        }
        (Some(Finding::OutOfInstances), None) => {
            said("the held-back instances are used up, so a proof needs a new climb with fresh ones", Action::GiveUp)
        }
        (Some(Finding::OutOfRuns), Some(more)) if verdict.held_back == 0 => {
            let runs = more.saturating_mul(2);
            // The estimate is rough, and a proof stops as soon as it passes.
            let budget = runs.saturating_mul(2).max(PROOF_RUNS);
            (format!("about {} may prove it", count(runs, "more run")), Action::Prove(Some(budget)))
        }
        (Some(Finding::OutOfRuns), _) => said("more runs may prove it", Action::Prove(None)),
        (None | Some(Finding::Proven | Finding::Settled), _) if verdict.best_guess == 0 => {
            said("make a change, and try it", Action::Try)
        }
        (None | Some(Finding::Proven | Finding::Settled), _) => {
            said("test the kept version against the start", Action::Prove(None))
        }
    }
}

/// The paths that the next command needs.
pub struct ClimbPaths<'a> {
    state: String,
    candidate: &'a Path,
}

impl<'a> ClimbPaths<'a> {
    pub fn new(state: &Path, status: &'a Status) -> Self {
        let inside = std::env::current_dir().ok().and_then(|here| status.candidate.strip_prefix(here).ok());
        let candidate = inside.map(|path| if path.as_os_str().is_empty() { Path::new(".") } else { path });
        Self { state: argument(state), candidate: candidate.unwrap_or(&status.candidate) }
    }

    pub fn after_start(&self) -> Next {
        self.command("make a change, and try it", &["try", &argument(self.candidate)])
    }

    /// After a try of the version at `path`.
    pub fn after_try(&self, tried: &Try, path: &Path) -> Next {
        match tried.decision {
            Some(Decision::Keep) => self.command("try more changes, or prove what is kept", &["prove"]),
            _ if tried.reason == Some(Reason::Seen(tried.against)) => {
                self.command("make a change, and try it", &["try", &argument(path)])
            }
            _ if same_file(path, self.candidate) || path.canonicalize().ok() == self.candidate.canonicalize().ok() => {
                self.command("undo this change before you make another", &["restore", &argument(path)])
            }
            _ => self.command("make another change, and try it", &["try", &argument(path)]),
        }
    }

    pub fn after_verdict(&self, verdict: &Verdict, climb: &Climb, is_written: bool) -> Next {
        match advice(verdict, climb) {
            (advice, Action::Try) => self.command(&advice, &["try", &argument(self.candidate)]),
            (advice, Action::Prove(None)) => self.command(&advice, &["prove"]),
            (advice, Action::Prove(Some(runs))) => self.command(&advice, &["prove", "--runs", &runs.to_string()]),
            (_, Action::Use) if !is_written => {
                let ending = self.candidate.extension().map(|ending| format!(".{}", ending.display()));
                self.command(
                    "write the proven version",
                    &["restore", &unused_name("best", &ending.unwrap_or_default())],
                )
            }
            (advice, Action::Use | Action::GiveUp) => Next::advice(advice),
        }
    }

    fn command(&self, advice: &str, words: &[&str]) -> Next {
        Next::palo(advice, &[&["climb"], words, &["--state", &self.state]].concat())
    }
}
