//! An assumption in the theory's own words.

use super::{
    grammar::{indefinite, introduced, mark},
    phrases::Speaker,
};
use crate::{Amount, Assumption, Schema, Theory, language::Kind};

impl Theory {
    /// An assumption in the theory's own words.
    pub fn in_words(&self, assumption: &Assumption) -> String {
        let Some(definition) = self.find(&assumption.target).map(|at| &self.definitions[at]) else {
            return assumption.to_string();
        };
        let (parameters, mut speaker) = (&definition.parameters, Speaker::new(self, &definition.parameters));
        let marks: Vec<String> = (0..parameters.len()).map(|at| mark(at).to_string()).collect();
        let subject = speaker.call(definition, &marks);
        let place = |name: &str| parameters.iter().position(|(parameter, _)| **parameter == *name);
        let sort_of = |name: &str| place(name).map(|at| parameters[at].1);
        let claim = match &assumption.schema {
            Schema::WeighTerm(number, weight) => {
                let term = definition.body.clone().terms().get(number.wrapping_sub(1)).map(|term| speaker.phrase(term));
                let term = term.unwrap_or_else(|| format!("its term {number}"));
                match weight {
                    Amount::Ratio(0, _) => format!("leaves out {term}"),
                    Amount::Eps | Amount::Tie => format!("only breaks ties by {term}"),
                    weight => format!("gives a weight of {weight} to {term}"),
                }
            }
            Schema::Uniform => "at random".to_owned(),
            Schema::Linearise => "its factors act one at a time".to_owned(),
            Schema::Soften(_) => "every term of its maximum counts, the largest most".to_owned(),
            Schema::Count(by) => format!("only the number for each value of {by} matters"),
            Schema::Constant(Amount::Eps | Amount::Tie) => "always the same, and tiny".to_owned(),
            Schema::Constant(value) => match (value, definition.kind, subject.starts_with("whether ")) {
                (Amount::Ratio(item, 1), Kind::Item(sort), _) => {
                    format!("always {}", speaker.item(sort, *item as usize))
                }
                (Amount::Ratio(0, _), _, true) => "never".to_owned(),
                (Amount::Ratio(1, 1), _, true) => "always".to_owned(),
                (chance, _, true) => format!("always a chance of {chance}"),
                (value, ..) => format!("always {value}"),
            },
            Schema::Empty => "forgotten".to_owned(),
            Schema::Ignore(parameter, item) => {
                format!("always as for {}", sort_of(parameter).map_or(item.to_string(), |it| speaker.item(it, *item)))
            }
            Schema::Pool(parameter) => format!("the most for any {}", speaker.noun(sort_of(parameter))),
            Schema::Merge(parameter, by) => {
                format!("the {} matters only through its {by}", speaker.noun(sort_of(parameter)))
            }
            Schema::Weigh(Amount::Eps | Amount::Tie) => "only breaks ties".to_owned(),
            Schema::Weigh(weight) => format!("counts {weight} times"),
        };

        let mut text = format!("{subject}: {claim}");
        if let Some((at, item)) = assumption.scope.as_ref().and_then(|(name, item)| Some((place(name)?, *item))) {
            let item = speaker.item(parameters[at].1, item);
            text = if text.contains(mark(at)) { text.replace(mark(at), &item) } else { format!("{text}, for {item}") };
        }
        let mut mentioned: Vec<usize> = (0..parameters.len()).filter(|&at| text.contains(mark(at))).collect();
        mentioned.sort_by_key(|&at| text.find(mark(at)));
        for (place, &at) in mentioned.iter().enumerate() {
            let noun = speaker.noun(Some(parameters[at].1));
            let [first, later] = match mentioned[..place].iter().any(|&other| parameters[other].1 == parameters[at].1) {
                true => [format!("another {noun}"), format!("that other {noun}")],
                false => [indefinite(&noun), format!("that {noun}")],
            };
            text = introduced(&text, mark(at), &first, &later);
        }
        text.replace(" that that ", " that the ")
    }
}
