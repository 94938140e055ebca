//! The conditions and the preferences that rules are made of.

use super::{
    grammar::{Noun, denied, indefinite, mark, with_pronouns},
    phrases::{Range, Speaker},
};
use crate::{
    Assumption, Quantifier, Schema, Theory,
    language::{Expr, Fold, OPTION, Op},
};

/// Which options a condition speaks of.
#[derive(Clone, Copy)]
pub(crate) enum Among {
    Available,
    OtherwiseChosen,
}

/// Whether a term is a plain fact, or may be a chance that rests on assumptions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    Known,
    Estimated,
}

/// What kind of thing a number is, which settles how to speak of it.
enum Measure {
    /// Whether this clause is true, for some item of each of these ranges.
    Truth(String, Vec<Range>),
    /// How many of these there are.
    Count(String),
    Amount(String),
}

impl Measure {
    fn of(theory: &Theory, term: &Expr) -> Self {
        let mut measure = Self::within(&mut Speaker::new(theory, &[(OPTION.into(), 0)]), term);
        let is_said_in_range = matches!(&measure, Self::Truth(_, all) if all.iter().any(|it| it.set.contains(mark(0))));
        let (Self::Truth(text, _) | Self::Count(text) | Self::Amount(text)) = &mut measure;
        // A `##` line need not mention its parameters.
        if term.mentions(OPTION) && !text.contains(mark(0)) && !is_said_in_range {
            let is_bare = Noun::of(text).is_some_and(|noun| noun.rest.is_empty());
            *text += &format!(" {} {}", if is_bare { "of" } else { "for" }, mark(0));
        }
        measure
    }

    fn within(speaker: &mut Speaker, term: &Expr) -> Self {
        match term {
            Expr::Fold(Fold::Sum, _, parts) if parts[1].is(1.0) => {
                let set = speaker.phrase(&parts[0]);
                match set.strip_suffix(", if any").and_then(|one| one.strip_prefix("the ")) {
                    Some(one) => Self::Truth(format!("there is {}", indefinite(one)), Vec::new()),
                    None => Self::Count(set),
                }
            }
            Expr::Fold(Fold::Sum, variable, parts) => {
                match speaker.within(variable, &parts[0], |speaker| Self::within(speaker, &parts[1])) {
                    (range, Self::Truth(clause, inner)) => {
                        Self::Truth(clause, inner.into_iter().chain([range]).collect())
                    }
                    _ => Self::Amount(speaker.phrase(term)),
                }
            }
            _ => match speaker.phrase(term) {
                phrase if phrase.starts_with("whether ") => {
                    Self::Truth(phrase["whether ".len()..].to_owned(), Vec::new())
                }
                phrase => Self::Amount(phrase),
            },
        }
    }
}

fn over(ranges: &[Range], clause: String, determiner: &str) -> String {
    ranges.iter().fold(clause, |clause, range| range.introduced(&clause, determiner))
}

impl Theory {
    /// Whether any of `assumptions` has a say in `term`.
    pub(crate) fn certainty(&self, term: &Expr, assumptions: &[Assumption]) -> Certainty {
        let mut called = Vec::new();
        term.walk(&mut |part| {
            if let Expr::Apply(Op::Call(callee), _) = part {
                called.push(*callee);
            }
        });
        // What the root forgets is what nobody could know yet, and leaves a plain fact about the present.
        let guesses = || assumptions.iter().filter(|it| it.schema != Schema::Empty || !self.root().contains(it));
        let is_assumed = |at: usize| guesses().any(|it| *it.target == *self.definitions[at].name);
        if self.reachable_from(called).into_iter().any(is_assumed) { Certainty::Estimated } else { Certainty::Known }
    }

    /// That `term` is other than zero for these options, as a clause.
    pub(crate) fn condition_in_words(&self, term: &Expr, of: Quantifier, among: Among, certainty: Certainty) -> String {
        let (it, noun) = (mark(0), Speaker::new(self, &[]).noun(Some(0)));
        let options = match among {
            Among::Available => format!("available {noun}"),
            Among::OtherwiseChosen => format!("otherwise best {noun}"),
        };
        let (holds, is_known) = (matches!(of, Quantifier::Some | Quantifier::Every), certainty == Certainty::Known);
        let text = match Measure::of(self, term) {
            Measure::Truth(clause, ranges) if is_known && clause.starts_with(&format!("{it} ")) => {
                return with_subject(&over(&ranges, clause, "one"), of, &options);
            }
            Measure::Truth(clause, ranges) => match (is_known, holds) {
                (true, true) => over(&ranges, clause, "one"),
                (true, false) if ranges.is_empty() => denied(&clause),
                (true, false) => format!("it is not true that {}", over(&ranges, clause, "any")),
                (false, true) => format!("there is a chance that {}", over(&ranges, clause, "one")),
                (false, false) => format!("there is no chance that {}", over(&ranges, clause, "any")),
            },
            Measure::Count(things) | Measure::Amount(things) if Noun::of(&things).is_some_and(|it| it.is_plural()) => {
                let noun @ Noun { head, rest } = Noun::of(&things).expect("it was just parsed");
                match (noun.verb(it).filter(|_| is_known), holds) {
                    (Some((verb, tail)), _) => return with_subject(&format!("{it} {verb} {head}{tail}"), of, &options),
                    (None, true) => format!("there {} {head}{rest}", if is_known { "are" } else { "may be" }),
                    (None, false) => format!("there are no {head}{rest}"),
                }
            }
            Measure::Count(set) => format!("the number of {set} is {}zero", if holds { "not " } else { "" }),
            Measure::Amount(amount) => format!("{amount} is {}zero", if holds { "not " } else { "" }),
        };
        // The quantifier stands in front, where its scope is plain.
        let which = if matches!(of, Quantifier::Every | Quantifier::No) { "every" } else { "some" };
        if text.contains(it) { format!("for {which} {options}, {}", with_pronouns(&text, it)) } else { text }
    }

    /// To narrow the options by each term in turn, wanting the most of it or the least, as a command for each.
    pub(crate) fn preferences_in_words(&self, keys: &[(&Expr, bool, Certainty)]) -> Vec<String> {
        let (it, noun) = (mark(0), Speaker::new(self, &[]).noun(Some(0)));
        let (mut steps, mut is_choosing) = (Vec::new(), false);
        for &(term, most, certainty) in keys {
            let (one, measure) = (if steps.is_empty() { &noun } else { "one" }, Measure::of(self, term));
            let choose = format!("{}the {one}", if is_choosing { "" } else { "choose " });
            let which = if most { "highest" } else { "lowest" };
            is_choosing = !matches!(&measure, Measure::Truth(_, ranges) if ranges.is_empty());
            let step = match measure {
                Measure::Truth(clause, ranges) if ranges.is_empty() => {
                    let verb = if most { "prefer" } else { "avoid" };
                    match clause.strip_prefix(&format!("{it} ")) {
                        Some(predicate) => format!("{verb} any {noun} that {predicate}"),
                        None => format!("{verb} any {noun} for which {clause}"),
                    }
                }
                Measure::Truth(clause, ranges) => {
                    let often = if most { "most" } else { "least" };
                    format!("{choose} for which it is {often} often true that {}", over(&ranges, clause, "one"))
                }
                Measure::Count(set) => match Noun::of(&set).filter(Noun::is_plural) {
                    Some(things) => format!("{choose} {}", with_the_most(&things, most)),
                    None => format!("{choose} with the {which} number of {set}"),
                },
                Measure::Amount(amount) => match Noun::of(&amount) {
                    Some(amount) => format!("{choose} {}", with_the_most(&amount, most)),
                    None => format!("{choose} for which {amount} is {which}"),
                },
            };
            steps.push(with_pronouns(&step, it) + if certainty == Certainty::Known { "" } else { " (as estimated)" });
        }
        if steps.is_empty() { vec![format!("choose any available {noun}")] } else { steps }
    }

    /// Whether a term is spoken of as true or false, so that any other value would be misdescribed.
    pub(crate) fn is_said_as_truth(&self, term: &Expr) -> bool {
        matches!(Measure::of(self, term), Measure::Truth(_, ranges) if ranges.is_empty())
    }

    /// How many signs it takes to say a term.
    pub(crate) fn length_in_words(&self, term: &Expr) -> usize {
        self.preferences_in_words(&[(term, true, Certainty::Known)]).concat().len()
    }
}

/// A clause that begins with the option, said of these `options`.
fn with_subject(clause: &str, of: Quantifier, options: &str) -> String {
    let which = match of {
        Quantifier::Some => "some",
        Quantifier::Every => "every",
        Quantifier::No => "no",
        Quantifier::NotEvery => "not every",
    };
    with_pronouns(&clause.replacen(mark(0), &format!("{which} {options}"), 1), mark(0))
}

/// Such as "that carries the most weight", "with the fewest boxes on it" or "with the lowest price".
fn with_the_most(noun @ Noun { head, rest }: &Noun, most: bool) -> String {
    let [greatest, least] = if noun.is_plural() { ["most", "fewest"] } else { ["most", "least"] };
    let amount = if most { greatest } else { least };
    if let Some((verb, tail)) = noun.verb(mark(0)) {
        return format!("that {verb} the {amount} {head}{tail}");
    }
    match rest.strip_prefix(&format!(" of {}", mark(0))).filter(|rest| !rest.starts_with('\'')) {
        Some(rest) if noun.is_plural() => format!("with the {amount} {head}{rest}"),
        Some(rest) => format!("with the {} {head}{rest}", if most { "highest" } else { "lowest" }),
        None if rest.starts_with(" of ") => {
            format!("with the {} {head}{rest}", if most { "highest" } else { "lowest" })
        }
        None => format!("with the {amount} {head}{rest}"),
    }
}
