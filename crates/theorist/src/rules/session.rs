//! One run of learning: a table and perhaps a state in; a verdict, an order to apply and a state out.

use palo_core::{
    Learner, LearnerState, Settings, Verdict, Watcher,
    order::{Order, Orderings},
};
use palo_files::{Source, Table, quoted_list};
use palo_job::{Finished, Job, Question, Session, Taking};
use serde::Serialize;

use super::{
    Case, DEFAULT_EPSILON, Error, Examples, LeftOut, Options, OrderFile, Priorities, Reading, Scores, State,
    options::splits,
    state::{self, KeptRules},
    table::Known,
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
    let votes = votes.guessing(State::guessing(state.as_ref()));
    let (mut session, kept) = Session::open(state, options.choices)?;
    let (known, abstain, stored) =
        kept.map_or_else(Default::default, |it| (Some(it.known), it.abstain, Some(it.learner)));
    let reading = Reading { abstain: options.reading.abstain.clone().or(abstain), ..options.reading.clone() };
    let table = Table::open(votes, &[reading.label()])?;
    state::ask_of_rows(&mut session.question, &reading)?;
    let examples = open(table, &reading, known.as_ref(), options.choices.stream, &session.question)?;
    let priorities =
        Priorities::new(orderings(&examples, options)?).with_wrong_cost(options.wrong_cost.unwrap_or(1.0))?;
    state::ask_of_orders(&mut session.question, &priorities)?;

    let Finished { reader: examples, climb: mut learner, skipped, closing, .. } =
        session.run(RulesJob { priorities, stored }, examples, watcher)?;
    let (verdict, rules) = (learner.verdict(), examples.rules().to_vec());
    Ok(Learned {
        scores: Comparison::of(&verdict, learner.remembered()),
        verdict: verdict.map(|order| order.kept().iter().map(|&rule| rules[rule].clone()).collect()),
        rules,
        left_out: examples.left_out().with(skipped),
        how_to_read: OrderFile::for_reading(&examples, &reading),
        state: closing.state(KeptRules {
            known: examples.known(),
            abstain: reading.abstain,
            learner: learner.into_state(),
        })?,
    })
}

struct RulesJob {
    priorities: Priorities,
    stored: Option<LearnerState<Order, Case>>,
}

impl Job for RulesJob {
    type Reader = Examples;
    type Climb = Learner<Priorities>;
    type Error = Error;
    const TAKING: Taking = Taking::InGroups;

    fn join(first: &mut Case, next: Case) {
        first.absorb(next);
    }

    fn problem(&mut self, _: &Examples, case: Case) -> Result<Option<Case>, palo_files::Error> {
        Ok(Some(case))
    }

    fn default_epsilon(&self) -> f64 {
        DEFAULT_EPSILON
    }

    fn climb(&mut self, _: &mut Examples, settings: Settings) -> Result<Self::Climb, Error> {
        Ok(palo_job::learner(
            self.priorities.clone(),
            self.priorities.orderings().start(),
            settings,
            self.stored.take(),
        )?)
    }
}

/// Reads the table's first rows, and checks that it has the rules that are `known` from a state, and no others.
fn open(
    table: Table,
    reading: &Reading,
    known: Option<&Known>,
    stream: bool,
    question: &Question,
) -> Result<Examples, palo_files::Error> {
    let Some(known) = known else { return Examples::open(table, reading, None, stream) };
    let other_rules = |cause: String| question.refusal(format_args!("it was made from other rules: {cause}"));
    table.columns(&known.rules).map_err(|missing| other_rules(missing.to_string()))?;
    let examples = Examples::open(table, reading, Some(known), stream)?;
    match &examples.rules()[known.rules.len()..] {
        [] => Ok(examples),
        new => {
            let cause = examples.table().header_error(format_args!("it does not know {}", quoted_list(new)));
            Err(other_rules(format!("{cause}. Leave them out with --ignore, or start a new state")))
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

impl Comparison {
    fn of(verdict: &Verdict<Order>, cases: &[Case]) -> Self {
        let orders = [&verdict.certificate.start, &verdict.result, &verdict.best_guess];
        let [start, result, best_guess] = orders.map(|order| Scores::of(order, cases));
        Self { start, result, best_guess, majority_vote: Scores::of_majority(cases) }
    }
}
