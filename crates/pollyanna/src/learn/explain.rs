//! The explanation builder (section 3.8.2): why a theory makes a choice, and what it must assume to.

use std::fmt;

use serde::Serialize;

use crate::{
    Assumption, Assumptions, Error, Items, Magnitude, Program, Theory, View,
    language::{Expr, Kind, Op},
    perform::{Trace, Value},
};

/// An argument in numbered steps, like Figure 4.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Explanation {
    /// What was assumed beyond the root.
    pub beyond_root: Assumptions,
    /// The assumptions that the argument touched, those of the root included, each also in words.
    pub assumptions: Vec<(Assumption, String)>,
    /// From the goal, through the facts, to the conclusion.
    pub steps: Vec<String>,
    /// The options of least cost.
    #[serde(skip)]
    pub choice: Items,
}

impl Explanation {
    /// Why the theory chooses as it does, and not `rival`; or, without one, not the worst option.
    pub fn new(theory: &Theory, assumptions: &Assumptions, view: &View, rival: Option<usize>) -> Result<Self, Error> {
        let (choice, assumed) = (Program::new(theory, assumptions)?.decide(view).choice, theory.assuming(assumptions)?);
        let mut trace = Trace::new(&assumed, view);
        let mut costs: Vec<(usize, Magnitude, usize)> = Vec::new();
        for option in view.options().iter() {
            let at = trace.call(theory.cost, &[option]);
            let cost = trace.inferences[at].value.number();
            costs.insert(costs.partition_point(|(_, other, _)| other.compare(cost).is_le()), (option, cost, at));
        }
        let touched: Vec<_> = theory.in_force(assumptions).filter(|it| trace.touches(it)).cloned().collect();
        let mut writer =
            Writer { theory: &assumed, trace: &trace, touched: &touched, steps: Vec::new(), written: Vec::new() };
        let goal = &assumed.definitions[theory.cost];
        let subject = goal.describe(&goal.parameter_names());
        writer.steps.push(format!("The aim is the least {} = {}: {subject}.", goal.head(), assumed.show(&goal.body)));

        let losers = || costs.iter().filter(|(option, ..)| !choice.has(*option));
        let beaten = losers().find(|(option, ..)| Some(*option) == rival).or(losers().next_back());
        for (.., at) in beaten.into_iter().chain(costs.iter().find(|(option, ..)| choice.has(*option))) {
            writer.step(*at);
        }
        let listed: Vec<_> =
            costs.iter().map(|(option, cost, _)| format!("{} costs {cost}", theory.spell_in(view, *option))).collect();
        let chosen: Vec<_> = choice.iter().map(|option| theory.spell_in(view, option)).collect();
        writer.steps.push(format!("In all, {}.", listed.join("; ")));
        writer.steps.push(format!("Therefore choose {}.", chosen.join(" or ")));
        let steps = writer.steps;
        let in_words = touched.iter().map(|it| (it.clone(), theory.in_words(it))).collect();
        Ok(Self { beyond_root: assumptions.clone(), assumptions: in_words, steps, choice })
    }
}

struct Writer<'a> {
    theory: &'a Theory,
    trace: &'a Trace<'a>,
    touched: &'a [Assumption],
    steps: Vec<String>,
    /// The inference behind each step but the first.
    written: Vec<usize>,
}

impl Writer<'_> {
    /// Writes an inference after its premises, and returns its number. Plain facts and bookkeeping get no step.
    fn step(&mut self, at: usize) -> Option<usize> {
        let (inference, theory) = (&self.trace.inferences[at], self.theory);
        let definition = &theory.definitions[inference.definition];
        if let Some(known) = self.written.iter().position(|&written| written == at) {
            return Some(known + 1);
        }
        let covers = |(_, it): &(usize, &Assumption)| it.covers(theory, inference.definition, &inference.arguments);
        let mut grounds: Vec<String> = (1..).zip(self.touched).filter(covers).map(|(at, _)| format!("A{at}")).collect();
        let is_fact = matches!(definition.body, Expr::Apply(Op::Fact(_), _));
        let is_dull = match (definition.kind, inference.value) {
            (Kind::Number, Value::Number(_)) => is_fact && definition.parameters.is_empty(),
            (_, value) => {
                is_fact || !matches!(value, Value::Set(_)) || grounds.is_empty() && value.number().real() > 4.0
            }
        };
        if is_dull {
            return None;
        }
        let mut premises: Vec<usize> = inference.premises.iter().filter_map(|&premise| self.step(premise)).collect();
        premises.sort_unstable();
        premises.dedup();
        grounds.extend(premises.iter().map(ToString::to_string));

        let spell = |sort: usize, item: usize| theory.spell_item(self.trace.view, sort, item);
        let given = definition.parameters.iter().zip(&inference.arguments);
        let subject = definition.describe(&given.map(|((_, sort), item)| spell(*sort, *item)).collect::<Vec<_>>());
        let value = match (inference.value, definition.kind) {
            (Value::Set(Items::NONE), _) => "none".to_owned(),
            (Value::Set(set), Kind::Set(sort)) => set.iter().map(|it| spell(sort, it)).collect::<Vec<_>>().join(" "),
            (value, _) => match (value.number().to_string(), subject.starts_with("whether ")) {
                (number, true) if number == "0" => "no".to_owned(),
                (number, true) if number == "1" => "yes".to_owned(),
                (number, true) => format!("a chance of {number}"),
                (number, false) => number,
            },
        };
        let grounds = if grounds.is_empty() { String::new() } else { format!(" (by {})", grounds.join(", ")) };
        let capitals = if definition.gloss.is_empty() { 0 } else { 1 };
        let subject: String =
            subject.chars().take(capitals).flat_map(char::to_uppercase).chain(subject.chars().skip(capitals)).collect();
        self.steps.push(format!("{subject}: {value}{grounds}."));
        self.written.push(at);
        Some(self.written.len())
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, (assumption, words)) in (1..).zip(&self.assumptions) {
            writeln!(f, "{:>3}. Assume {assumption} ({words}).", format!("A{number}"))?;
        }
        self.steps.iter().enumerate().try_for_each(|(number, step)| writeln!(f, "{number:>3}. {step}"))
    }
}
