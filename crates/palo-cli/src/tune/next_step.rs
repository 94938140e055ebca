//! What to do after tuning, with a command that does it.

use palo_tune::{Ending, Session, Tuned, Verdict, figures};

use super::summary::looks_better;
use crate::{
    summary::{Next, unused_name},
    wording::count,
};

/// Hardly any gain can be proven on so few.
const FEW_INSTANCES: u64 = 10;

pub fn of(tuned: &Tuned, session: &Session) -> Next {
    let (verdict, held_back) = (&tuned.verdict, session.settings.held_back as u64);
    let has_journal = session.journal.is_some();
    let journal = (!has_journal).then(|| ("--state", unused_name("tune", ".journal")));
    let unchecked = verdict.claim.map_or(0, |claim| claim.instances_not_drawn as u64);
    let (advice, more) = match verdict.more_runs {
        _ if tuned.is_interrupted && has_journal => return Next::again("go on from here", []),
        _ if tuned.is_interrupted => return Next::again("start again with a journal, which can be resumed", journal),
        _ if unchecked > 0 => {
            let whole = (3 * session.settings.instances as u64).saturating_sub(verdict.runs);
            ("a larger budget checks the result on every instance".into(), whole.max(2 * unchecked + 20))
        }
        _ if verdict.claim.is_some() => return Next::advice("nothing more is needed; use the result"),
        _ if verdict.best_guess == verdict.result => return Next::advice(nothing_better(tuned, session)),
        _ if held_back > 0 && held_back <= verdict.pairs.max(FEW_INSTANCES) => {
            return Next::advice("the held-back instances ran out; a proof needs more of them");
        }
        _ if !looks_better(verdict, session) && !verdict.default_breaks_limit => {
            ("the best guess did no better than the default, so keep that or search for longer".into(), verdict.runs)
        }
        Some(more) => (format!("about {} may prove the best guess", count(more, "more run")), more),
        None => ("a larger budget may prove the best guess".into(), verdict.runs),
    };
    let how = if has_journal { "this goes on from the journal" } else { "no journal was kept, so this starts again" };
    // A search that starts again may find another candidate, and must pay for all of its proof.
    let budget = budget(verdict, session, if has_journal { more } else { more.max(verdict.runs) });
    Next::again(format!("{advice}; {how}"), budget.chain(journal))
}

fn nothing_better(tuned: &Tuned, session: &Session) -> String {
    let verdict = &tuned.verdict;
    if verdict.default_breaks_limit {
        "nothing that was tried keeps the limit; raise it, widen the space, or give a larger budget".into()
    } else if verdict.failures.rejected > 0 {
        "nothing that passed its checks looks better; keep the default, or see why the others were rejected".into()
    } else if let Some(cost) = constant_cost(tuned, session) {
        format!(
            "every run gave {}; check that this is the number to improve, and that the parameters reach it",
            figures(cost)
        )
    } else {
        "nothing that was tried looks better; keep the default, or widen the space".into()
    }
}

/// The cost of every run, if no configuration changed it.
fn constant_cost(Tuned { runs, .. }: &Tuned, session: &Session) -> Option<f64> {
    let Ending::Cost(cost) = runs.first()?.measured.ending else { return None };
    let has_varied = runs.iter().any(|run| run.configuration != *session.space.default());
    (has_varied && runs.iter().all(|run| run.measured.ending == Ending::Cost(cost))).then_some(cost)
}

/// The options that allow so many `more` runs.
fn budget(verdict: &Verdict, session: &Session, more: u64) -> impl Iterator<Item = (&'static str, String)> {
    let runs = session.settings.runs.map(|runs| ("--runs", (verdict.runs + more).max(runs + 1).to_string()));
    // Half of a proof's runs are the default's, and they lean to the costly instances.
    let needed = verdict.seconds * (1.0 + 2.0 * more as f64 / verdict.runs.max(1) as f64);
    let time = session.settings.seconds.map(|seconds| ("--time", needed.max(1.1 * seconds).ceil().to_string()));
    runs.into_iter().chain(time)
}
