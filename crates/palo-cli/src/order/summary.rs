//! What `palo order` says of a run, whatever it has ordered.

use palo_core::Verdict;
use palo_files::quoted_list;
use palo_order::{Answer, Kind, Learned, Options, Tally};
use serde::Serialize;

use super::{history, parts::Parts, portfolio};
use crate::{failure::Failure, outputs, wording::count};

#[derive(Serialize)]
struct Json<'a, E, More> {
    #[serde(flatten)]
    verdict: &'a Verdict<E>,
    kind: Kind,
    #[serde(flatten)]
    more: More,
    input: &'a Tally,
}

pub fn print_json(Learned { answer, tally: input, .. }: &Learned) -> Result<(), Failure> {
    let kind = answer.kind();
    match answer {
        Answer::Tests(found) => {
            outputs::print_json(&Json { verdict: &found.verdict, kind, more: history::json(found), input })
        }
        Answer::Order(found) => {
            let more = portfolio::json(found, Some(found.verdict.result.len()));
            outputs::print_json(&Json { verdict: &found.verdict, kind, more, input })
        }
        Answer::Schedule(found) => {
            outputs::print_json(&Json { verdict: &found.verdict, kind, more: portfolio::json(found, None), input })
        }
    }
}

pub fn parts(learned: &Learned, options: &Options) -> Parts {
    let mut parts = match &learned.answer {
        Answer::Tests(found) => history::parts(found),
        Answer::Order(found) => portfolio::parts(found, "order", Clone::clone),
        Answer::Schedule(found) => portfolio::schedule_parts(found),
    };
    if options.columns.group.is_some() {
        parts.nouns.problem = "group";
    }
    parts
}

/// All that the user should know of how the runs were read.
pub fn notes(learned: &Learned, options: &Options) -> Vec<String> {
    let (tally, kind, mut notes) = (&learned.tally, learned.answer.kind(), learned.tally.notes.clone());
    if options.columns.success.is_some() && options.kind.is_none() && options.emit.is_none() && options.cutoff.is_none()
    {
        notes.push(match kind {
            Kind::Tests => "read the table as a history of tests, in time order (see --kind)".to_owned(),
            Kind::Portfolio => "read the table as a sample of instances, in no order (see --kind)".to_owned(),
        });
    }
    if let Some(success) = options.columns.success.as_ref().filter(|_| tally.ending_rows == 0 && tally.rows > 0) {
        notes.push(format!("no row has {success}, so every order costs the same"));
    }
    for (problems, why) in
        [(tally.known_problems, "already used"), (tally.late_problems, "of a group that was already counted")]
    {
        notes.extend((problems > 0).then(|| format!("left out {} {why}", count(problems, "problem"))));
    }
    if !tally.unknown_in_start.is_empty() {
        notes.push(format!("--start names {}, which no run has", quoted_list(&tally.unknown_in_start)));
    }
    if let Answer::Tests(found) = &learned.answer {
        notes.extend(history::notes(found));
    }
    notes
}
