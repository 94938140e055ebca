//! From queries to problems: those that depend on the order of answers are set aside, and the rest are run as written.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use palo_files::{Entries, Error, Ledger};
use palo_logic::{Ending, Query, Reader, Run};
use rayon::prelude::*;

use crate::{
    Account, Answers,
    measure::{Asker, Problem, inferences},
    queries::{Asked, Queries, as_clause},
    safety::{Analysis, Holds},
    state::Question,
};

/// How many different queries are remembered, so that one which comes again is not run again.
const MOST_REMEMBERED: usize = 1 << 16;

pub(crate) struct Intake<'p> {
    pub queries: palo_files::Intake<Queries<'p>>,
    account: Account,
    /// How many queries ask for a predicate that is itself unknown.
    undefined: u64,
    pub question: Question,
    /// With what the queries ask.
    pub holds: Holds,
    /// What the program and `--keep` ask.
    own_holds: Holds,
    runs: HashMap<String, (Problem, Run)>,
}

impl<'p> Intake<'p> {
    pub fn new(mut queries: palo_files::Intake<Queries<'p>>, question: Question, analysis: &Analysis<'_>) -> Self {
        let own_holds = Holds::new(analysis, &question.kept);
        let mut holds = own_holds.clone();
        for text in &question.needing_order {
            let mut reader = Reader::new(text).with_optional_stop();
            if let Ok(Some(sentence)) = reader.next_sentence(&mut queries.entries.symbols, &analysis.program.operators)
            {
                holds.grant(analysis, holds.lacking(analysis, &as_clause(sentence.term)));
            }
        }
        Self {
            queries,
            account: Account::default(),
            undefined: 0,
            question,
            holds,
            own_holds,
            runs: HashMap::default(),
        }
    }

    /// The next query that can be evidence.
    ///
    /// One that narrows the choice of plans is not, since challengers must not depend on the queries that test them.
    /// It is an error once that choice `is_settled`.
    pub fn next(&mut self, analysis: &Analysis<'_>, is_settled: bool) -> Result<Option<Asked>, Error> {
        while let Some(asked) = self.queries.next(|_, _| ())? {
            let clause = as_clause(asked.goal.clone());
            if self.own_holds.lacking(analysis, &clause).is_empty() {
                return Ok(Some(asked));
            }
            self.account.need_order.add(asked.line);
            let lacking = self.holds.lacking(analysis, &clause);
            if let Some(name) = lacking.first().map(|(predicate, _)| analysis.program.indicator(*predicate)) {
                if is_settled {
                    let cause = format!(
                        "the query depends on the order of the answers of {name}, which is already being changed"
                    );
                    return Err(Error::new(
                        self.queries.entries.file(),
                        format_args!("{cause}; start afresh with --keep {name}"),
                    )
                    .at(asked.line));
                }
                self.holds.grant(analysis, lacking);
                self.question.needing_order.push(asked.text);
            }
        }
        Ok(None)
    }

    /// The next query of a stream that can be evidence and can be run.
    pub fn next_problem(&mut self, analysis: &Analysis<'_>) -> Result<Option<Problem>, Error> {
        while let Some(asked) = self.next(analysis, true)? {
            if let Some(problem) = self.problems(&[asked], analysis).pop() {
                return Ok(Some(problem));
            }
        }
        Ok(None)
    }

    /// Runs queries as the program was written, on rayon's threads, and leaves out those that the prover cannot run.
    pub fn problems(&mut self, batch: &[Asked], analysis: &Analysis<'_>) -> Vec<Problem> {
        if self.runs.len() > MOST_REMEMBERED {
            self.runs.clear();
        }
        let new: HashMap<_, _> =
            batch.iter().filter(|it| !self.runs.contains_key(&it.text)).map(|it| (&it.text, it)).collect();
        let (prover, question, symbols) = (&analysis.program.prover, &self.question, &self.queries.entries.symbols);
        let run = |machine: &mut palo_logic::Machine<'_>, asked: &Asked| {
            let wants_all =
                question.answers == Answers::All || question.answers == Answers::Auto && asked.has_named_variable;
            let query = Query::new(&asked.goal, symbols, prover);
            let run = machine.run(&query, prover.as_written(), question.limit, &mut Asker { wants_all, entered: None });
            let query = Arc::new(OnceLock::from((asked.goal.clone(), query)));
            (
                asked.text.clone(),
                (Problem { text: asked.text.clone(), wants_all, as_written: run.inferences, query }, run),
            )
        };
        let new: Vec<_> =
            Vec::from_iter(new.into_values()).into_par_iter().map_init(|| prover.machine(), run).collect();
        self.runs.extend(new);
        let problem = |asked: &Asked| {
            let (problem, run) = &self.runs[&asked.text];
            self.account.count(asked.line, run.ending, symbols);
            let own = asked.goal.functor().filter(|&own| analysis.program.predicates.find(own).is_none());
            self.undefined += u64::from(own.is_some_and(|own| run.ending == Ending::Unknown(own)));
            inferences(*run).map(|_| problem.clone())
        };
        batch.iter().filter_map(problem).collect()
    }

    /// Refuses a file that has ended without any query about the program.
    pub fn check_some(&self) -> Result<(), Error> {
        let (queries, account) = (&self.queries.entries, &self.account);
        match (account.not_run.first_line, &account.unknown) {
            _ if queries.count > self.undefined => Ok(()),
            (Some(line), Some(name)) => {
                let cause =
                    format!("the program defines neither {name} nor what any other query asks; is a file missing?");
                Err(Error::new(queries.file(), cause).at(line))
            }
            _ => Err(Error::new(queries.file(), "it has no queries; write a goal and a full stop on each line")),
        }
    }

    pub fn close(self) -> (Account, Question, Ledger) {
        let (_, ledger, skipped) = self.queries.close();
        (Account { known: skipped.known, ..self.account }, self.question, ledger)
    }
}
