//! What to do after a verdict that is not final, with a command that does it.

use palo_tune::{Session, Tuned, Verdict, palo_run::template::quoted};

use crate::{invocation, summary::Summary, wording::count};

/// Hardly any gain can be proven on so few.
const FEW_INSTANCES: u64 = 10;
/// The journal that is suggested to someone who kept none.
const JOURNAL: &str = "tune.journal";

pub fn add(summary: &mut Summary, tuned: &Tuned, session: &Session) {
    let (verdict, held_back) = (&tuned.verdict, session.settings.held_back as u64);
    let has_journal = session.journal.is_some();
    let unchecked = verdict.claim.map_or(0, |claim| claim.instances_not_drawn as u64);
    let (advice, more) = match verdict.more_runs {
        _ if tuned.is_interrupted && has_journal => ("the same command goes on from here".into(), None),
        _ if tuned.is_interrupted => ("with --state, a search that is stopped can go on later".into(), None),
        _ if unchecked > 0 => {
            let whole = (3 * session.settings.instances as u64).saturating_sub(verdict.runs);
            ("a larger budget runs the result on every instance".into(), Some(whole.max(2 * unchecked + 20)))
        }
        _ if verdict.claim.is_some() => return,
        _ if verdict.best_guess == verdict.result => (nothing_better(verdict).into(), None),
        _ if held_back > 0 && held_back <= verdict.pairs.max(FEW_INSTANCES) => {
            ("the held-back instances ran out; a proof needs more of them".into(), None)
        }
        Some(more) => (format!("a proof of the best guess may need about {}", count(more, "more run")), Some(more)),
        None => ("a larger budget may settle the best guess".into(), Some(verdict.runs)),
    };
    let Some(more) = more else { return summary.say("next", advice) };
    let how = if has_journal { "this goes on under the same δ" } else { "no journal was kept, so this starts again" };
    summary.say("next", format_args!("{advice}; {how}:"));
    // A search that starts again may find another candidate, and must pay for all of its proof.
    let options = budget(verdict, session, if has_journal { more } else { more.max(verdict.runs) });
    let line = quoted(&with_options(invocation::words(), &options));
    summary.quote_privately("", format_args!("the same command with {}", quoted(&options)), &line);
}

fn nothing_better(verdict: &Verdict) -> &'static str {
    if verdict.default_breaks_limit {
        "nothing that was tried keeps the limit; raise it, widen the space, or give a larger budget"
    } else if verdict.failures.rejected > 0 {
        "nothing that passed its checks looks better; keep the default, or see why the others were rejected"
    } else {
        "nothing that was tried looks better; keep the default, or widen the space"
    }
}

/// The options that allow so many `more` runs.
fn budget(verdict: &Verdict, Session { settings, journal, .. }: &Session, more: u64) -> Vec<String> {
    let runs = settings.runs.map(|runs| ("--runs", (verdict.runs + more).max(runs + 1).to_string()));
    // Half of a proof's runs are the default's, and they lean to the costly instances.
    let needed = verdict.seconds * (1.0 + 2.0 * more as f64 / verdict.runs.max(1) as f64);
    let time = settings.seconds.map(|seconds| ("--time", needed.max(1.1 * seconds).ceil().to_string()));
    let state = journal.is_none().then(|| ("--state", JOURNAL.to_owned()));
    [runs, time, state].into_iter().flatten().flat_map(|(option, value)| [option.to_owned(), value]).collect()
}

/// A command line with `options` in place of its budget.
fn with_options(mut words: impl Iterator<Item = String>, options: &[String]) -> Vec<String> {
    let mut line: Vec<String> = words.by_ref().take(2).chain(options.iter().cloned()).collect();
    while let Some(word) = words.next() {
        match word.split('=').next() {
            Some("--runs" | "--time") if word.contains('=') => {}
            Some("--runs" | "--time") => _ = words.next(),
            _ if word == "--" => line.extend([word].into_iter().chain(words.by_ref())),
            _ => line.push(word),
        }
    }
    line
}
