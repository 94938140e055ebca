//! The numbers of a theory that rules may speak of: those that a person could work out.

use super::Program;
use crate::{
    Assumption, Items, Magnitude, Theory, View,
    language::{Expr, Fact, Op, Scalar},
    wording::Certainty,
};

/// A term that takes more signs to say is no help to a reader.
const LONGEST_IN_WORDS: usize = 90;

/// A number about an option.
pub(super) struct Feature {
    pub term: Expr,
    pub certainty: Certainty,
    program: Program,
}

/// All that a rule can ask of a feature in one situation.
pub(super) struct Standing {
    pub not_zero: Items,
    /// For each option, how many have a lower value.
    pub lower: [i8; 64],
}

impl Feature {
    pub fn standing(&self, view: &View) -> Standing {
        let (values, mut lower) = (self.program.costs(view), [0; 64]);
        for (option, value) in &values {
            lower[*option] = values.iter().filter(|(_, other)| other.compare(*value).is_lt()).count() as i8;
        }
        let not_zero = values.iter().filter(|(_, value)| value.compare(0.0.into()).is_ne()).map(|(option, _)| *option);
        Standing { not_zero: not_zero.collect(), lower }
    }
}

/// The probes of a theory in which `assumptions` have been made that vary in `views` and differ from each other. Plain
/// facts come before estimates, and then the simplest first.
pub(super) fn features(assumed: &Theory, assumptions: &[Assumption], views: &[View]) -> Vec<Feature> {
    let terms = assumed.probes().into_iter().map(|probe| probe.term);
    let sayable = terms.filter(|term| !is_involved(term) && assumed.length_in_words(term) <= LONGEST_IN_WORDS);
    let mut terms: Vec<_> = sayable.map(|term| (assumed.certainty(&term, assumptions), term)).collect();
    terms.sort_by_key(|(certainty, term)| (*certainty, term.size()));

    let has_fractions = assumed.declarations.facts.iter().any(Fact::is_real);
    let (mut found, mut columns) = (Vec::new(), Vec::new());
    for (certainty, term) in terms {
        let Ok(program) = Program::of_term(assumed, &term) else { continue };
        let column: Vec<Magnitude> = views.iter().flat_map(|view| program.costs(view)).map(|(_, it)| it).collect();
        let is_truth = assumed.is_said_as_truth(&term);
        // Any other fraction is a chance, which nobody could work out on the spot.
        let may_be_fraction = has_fractions && certainty == Certainty::Known;
        let is_plain = |value: &Magnitude| match value.real() {
            _ if !value.is_real() => false,
            real if is_truth => real == 0.0 || real == 1.0,
            real => may_be_fraction || real.fract().is_zero(),
        };
        if column.iter().all(is_plain) && column.iter().any(|it| *it != column[0]) && !columns.contains(&column) {
            columns.push(column);
            found.push(Feature { term, certainty, program });
        }
    }
    found
}

/// Whether it has a sum of sums, or a set that the theory has no name for. Neither makes a sentence that can be followed.
fn is_involved(term: &Expr) -> bool {
    let is_fold = |term: &Expr| matches!(term, Expr::Fold(..));
    let is_unnamed = |set: &Expr| !matches!(set, Expr::Apply(Op::Call(_), _));
    term.any(&|part| matches!(part, Expr::Fold(_, _, parts) if is_unnamed(&parts[0]) || parts[1].any(&is_fold)))
}
