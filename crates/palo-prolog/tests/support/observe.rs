//! What a query does, and whether two programs do the same.

use std::ops::ControlFlow;

use palo_logic::{Answer, Ending, Query, Term, Var};
use palo_prolog::Program;

/// The answers of a query, in order, and how it ended: `end`, `error`, `limit`, or `unrun` for what our prover lacks.
#[derive(Clone, Debug, PartialEq)]
pub struct Observed {
    pub answers: Vec<String>,
    pub ending: String,
    pub output: String,
}

/// Runs a query in our prover, which throws output away.
pub fn observe(program: &Program, query: &str, limit: u64) -> Observed {
    let (prover, mut answers) = (program.prover(), Vec::new());
    let (mut symbols, mut reader) = (prover.symbols().clone(), program.query_reader(query));
    let goal = reader.next_sentence(&mut symbols, program.operators()).expect("it reads").expect("it is a goal").term;
    let query = Query::new(&program.linked(goal, &symbols), &symbols, prover);
    let mut collect = |answer: Answer<'_>| {
        let values =
            answer.values_in(&mut symbols).map(|values| Term::list(values, Term::Atom(palo_logic::Symbol::NIL)));
        let shown = values.map(|values| renumbered(&values, &mut Vec::new()).show(&symbols).to_string());
        answers.push(shown.map_or("cyclic".to_owned(), |shown| shown.replace(' ', "")));
        ControlFlow::Continue(())
    };
    let ending = match prover.machine().run(&query, prover.as_written(), limit, &mut collect).ending {
        Ending::Exhausted => "end",
        Ending::CutOff => "limit",
        Ending::Raised => "error",
        _ => "unrun",
    };
    Observed { answers, ending: ending.to_owned(), output: String::new() }
}

fn renumbered(term: &Term, seen: &mut Vec<Var>) -> Term {
    match term {
        Term::Var(var) => {
            seen.extend((!seen.contains(var)).then_some(*var));
            Term::Var(Var(seen.iter().take_while(|other| *other != var).count() as u32))
        }
        Term::Compound(name, args) => Term::new(*name, args.iter().map(|arg| renumbered(arg, seen))),
        Term::List(parts) => Term::List(parts.iter().map(|part| renumbered(part, seen)).collect()),
        _ => term.clone(),
    }
}

impl Observed {
    /// Whether a reordered program, which was given a far higher limit, keeps the promise about this query.
    pub fn is_kept_by(&self, new: &Self) -> bool {
        let sorted = |answers: &[String], is_set: bool| {
            let mut answers = answers.to_vec();
            answers.sort();
            answers.dedup_by(|a, b| is_set && a == b);
            answers
        };
        if self.ending == "limit" || self.ending == "unrun" {
            let found = sorted(&new.answers, true);
            return self.answers.iter().all(|answer| found.binary_search(answer).is_ok());
        }
        let is_set = self.ending == "error";
        (&self.ending, &self.output, sorted(&self.answers, is_set))
            == (&new.ending, &new.output, sorted(&new.answers, is_set))
    }
}
