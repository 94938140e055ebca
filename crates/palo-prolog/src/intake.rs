//! From queries to problems: those that depend on the order of answers are set aside, and the rest are run as written.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use palo_files::Error;
use palo_logic::{Query, Reader, Run};
use rayon::prelude::*;

use crate::{
    Answers,
    measure::{Asker, Problem, inferences},
    queries::{Asked, Queries, as_clause},
    safety::{Analysis, Holds},
    state::Question,
};

/// How many different queries are remembered, so that one which comes again is not run again.
const MOST_REMEMBERED: usize = 1 << 16;

pub(crate) struct Intake<'p> {
    pub queries: Queries<'p>,
    pub question: Question,
    /// With what the queries ask.
    pub holds: Holds,
    /// What the program and `--keep` ask.
    own_holds: Holds,
    runs: HashMap<String, (Problem, Run)>,
}

impl<'p> Intake<'p> {
    pub fn new(mut queries: Queries<'p>, question: Question, analysis: &Analysis<'_>) -> Self {
        let own_holds = Holds::new(analysis, &question.kept);
        let mut holds = own_holds.clone();
        for text in &question.needing_order {
            let mut reader = Reader::new(text).with_optional_stop();
            if let Ok(Some(sentence)) = reader.next_sentence(&mut queries.symbols, &analysis.program.operators) {
                holds.grant(analysis, holds.lacking(analysis, &as_clause(sentence.term)));
            }
        }
        Self { queries, question, holds, own_holds, runs: HashMap::default() }
    }

    /// The next query that can be evidence.
    ///
    /// One that narrows the choice of plans is not, since challengers must not depend on the queries that test them.
    /// It is an error once that choice `is_settled`.
    pub fn next(&mut self, analysis: &Analysis<'_>, is_settled: bool) -> Result<Option<Asked>, Error> {
        while let Some(asked) = self.queries.next()? {
            let clause = as_clause(asked.goal.clone());
            if self.own_holds.lacking(analysis, &clause).is_empty() {
                return Ok(Some(asked));
            }
            self.queries.account.need_order.add(asked.line);
            let lacking = self.holds.lacking(analysis, &clause);
            if let Some(name) = lacking.first().map(|(predicate, _)| analysis.program.indicator(*predicate)) {
                if is_settled {
                    let cause = format!(
                        "the query depends on the order of the answers of {name}, which is already being changed"
                    );
                    return Err(Error::new(
                        &self.queries.file,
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

    /// Runs queries as the program was written, on rayon's threads, and leaves out those that the prover cannot run.
    pub fn problems(&mut self, batch: &[Asked], analysis: &Analysis<'_>) -> Vec<Problem> {
        if self.runs.len() > MOST_REMEMBERED {
            self.runs.clear();
        }
        let new: HashMap<_, _> =
            batch.iter().filter(|it| !self.runs.contains_key(&it.text)).map(|it| (&it.text, it)).collect();
        let (prover, question, symbols) = (&analysis.program.prover, &self.question, &self.queries.symbols);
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
            self.queries.count(asked, run.ending);
            inferences(*run).map(|_| problem.clone())
        };
        batch.iter().filter_map(problem).collect()
    }
}
