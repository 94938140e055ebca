//! One run of learning: a table and perhaps a state in; a verdict, an order to apply and a state out.

use palo_core::{
    Learner, Verdict, Watcher,
    order::{Order, Orderings},
};
use palo_files::{Intake, Ledger, Source, Table, quoted_list};
use serde::Serialize;

use super::{
    Case, DEFAULT_EPSILON, Error, Examples, LeftOut, Options, OrderFile, Priorities, Reading, Scores, State,
    options::splits,
    state::{self, Kept, Meaning},
};

/// What a run found.
#[derive(Clone, Debug)]
pub struct Learned {
    /// The result and its certificate, with each order as rule names.
    pub verdict: Verdict<Vec<String>>,
    /// The rules that were found, in the columns' order.
    pub rules: Vec<String>,
    /// How the orders do on the remembered rows, most of which they were fitted to.
    pub scores: Comparison,
    /// What in the table was not used.
    pub left_out: LeftOut,
    /// What to store in order to go on.
    pub state: State,
    how_to_read: OrderFile,
}

/// Four ways of answering the same rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// The order that the climb began with.
    pub start: Scores,
    /// The proven order.
    pub result: Scores,
    /// The order that looks best.
    pub best_guess: Scores,
    /// A majority vote of all the rules.
    pub majority_vote: Scores,
}

impl Learned {
    /// An order of these rules, with what is needed to read votes as they were read here.
    pub fn order_file(&self, order: &[String]) -> OrderFile {
        self.how_to_read.with_rules(order)
    }
}

/// Learns an order from a table of votes, going on from `state` if there is one.
pub fn learn(
    votes: Source,
    options: &Options,
    state: Option<State>,
    watcher: &mut impl Watcher,
) -> Result<Learned, Error> {
    let settings = options.choices.settings(DEFAULT_EPSILON)?;
    let abstain = options.reading.abstain.clone().or_else(|| state.as_ref()?.abstain.clone());
    let options = &Options { reading: Reading { abstain, ..options.reading.clone() }, ..options.clone() };
    let examples = open(votes, options, state.as_ref())?;
    let priorities =
        Priorities::new(orderings(&examples, options)?).with_wrong_cost(options.wrong_cost.unwrap_or(1.0))?;
    let (mut learner, ledger) = match state {
        Some(state) => state::resume(state, priorities, options)?,
        None => {
            let start = priorities.orderings().start();
            (Learner::new(priorities, start, settings)?, Ledger::default())
        }
    };
    let mut intake = Intake::new(examples, ledger, options.choices.all_new);
    let mut bad_entry = None;
    if options.choices.stream {
        let streamed = learner.stream_from(|| intake.next(Case::absorb).map_err(Error::from), watcher);
        bad_entry = intake.bad_entry(streamed)?;
    } else {
        let cases = intake.all(Case::absorb)?;
        learner.sample_watched(cases, options.choices.seed, watcher)?;
    }
    let learned = conclude(learner, intake, options);
    learned.state.unless_cut_short(bad_entry)?;
    Ok(learned)
}

fn open(votes: Source, options: &Options, state: Option<&State>) -> Result<Examples, Error> {
    let table = Table::open(votes, &[options.reading.label()])?;
    let Some(state) = state else { return Ok(Examples::open(table, &options.reading, None, options.choices.stream)?) };
    state::check_reading(state, &options.reading)?;
    let other_rules = |cause: String| state.refusal(format_args!("it was made from other rules: {cause}"));
    table.columns(&state.known.rules).map_err(|missing| other_rules(missing.to_string()))?;
    let examples = Examples::open(table, &options.reading, Some(&state.known), options.choices.stream)?;
    match &examples.rules()[state.known.rules.len()..] {
        [] => Ok(examples),
        new => {
            let cause = examples.table().header_error(format_args!("it does not know {}", quoted_list(new)));
            Err(other_rules(format!("{cause}. Leave them out with --ignore, or start a new state")).into())
        }
    }
}

fn orderings(examples: &Examples, options: &Options) -> Result<Orderings, palo_files::Error> {
    let (table, rules) = (examples.table(), examples.rules());
    let rule = |name: &str| {
        let column = table.find_column(name).ok()??;
        rules.iter().position(|rule| *rule == table.header()[column])
    };
    let pair = |pair: &String| {
        splits(pair, ':').find_map(|(first, second)| rule(first).zip(rule(second))).ok_or_else(|| {
            let rules = quoted_list(rules);
            table.header_error(format_args!("--before {pair} must name two rules as A:B; the rules are {rules}"))
        })
    };
    let pairs = options.before.iter().map(pair).collect::<Result<Vec<_>, _>>()?;
    Orderings::new(rules.len()).with_dropping(options.drop).with_precedence(pairs).map_err(|cycle| {
        let circle: Vec<String> =
            cycle.0.iter().chain(cycle.0.first()).map(|&rule| format!("{:?}", rules[rule])).collect();
        palo_files::Error::new("--before", format_args!("no order can follow this cycle: {}", circle.join(" before ")))
    })
}

fn conclude(mut learner: Learner<Priorities>, intake: Intake<Examples>, options: &Options) -> Learned {
    let verdict = learner.verdict();
    let cases = learner.remembered();
    let scores = Comparison::of(&verdict, cases);
    let (examples, ledger, skipped) = intake.close();
    let left_out = examples.left_out().with(skipped);
    let rules = examples.rules().to_vec();
    Learned {
        verdict: verdict.map(|order: Order| order.kept().iter().map(|&rule| rules[rule].clone()).collect()),
        rules,
        scores,
        left_out,
        how_to_read: OrderFile::for_reading(&examples, &options.reading),
        state: State::new(Kept {
            known: examples.known(),
            abstain: options.reading.abstain.clone(),
            meaning: Meaning::of(&options.reading),
            priorities: learner.measure().clone(),
            ledger,
            learner: learner.into_state(),
        }),
    }
}

impl Comparison {
    fn of(verdict: &Verdict<Order>, cases: &[Case]) -> Self {
        let orders = [&verdict.certificate.start, &verdict.result, &verdict.best_guess];
        let [start, result, best_guess] = orders.map(|order| Scores::of(order, cases));
        Self { start, result, best_guess, majority_vote: Scores::of_majority(cases) }
    }
}
