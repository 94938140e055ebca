//! The instantiator: every assumption that the schemata offer, found by walking the theory's text.

use super::{
    Amount::{self, Eps, Ratio, Tie},
    Assumption, Assumptions, Schema,
};
use crate::{
    Sort, Theory,
    language::{Definition, Expr, Fold, Kind, Op},
};

/// How many assumptions to offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    /// Those that simplify, with few constants: enough to explain a teacher from a few examples.
    Coarse,
    /// Also more constants, weights on everything, and assumptions that hold for one value of an argument.
    Fine,
}

const CONSTANTS: [Amount; 4] = [Ratio(0, 1), Eps, Ratio(1, 2), Ratio(1, 1)];
const FINE_CONSTANTS: [Amount; 3] = [Ratio(1, 8), Ratio(1, 4), Ratio(3, 4)];
const WEIGHTS: [Amount; 2] = [Tie, Ratio(1, 2)];
const FINE_WEIGHTS: [Amount; 6] = [Ratio(1, 4), Ratio(1, 2), Ratio(3, 4), Ratio(3, 2), Ratio(2, 1), Ratio(4, 1)];
const DEGREES: [u32; 3] = [1, 2, 8];
const FEW_CASES: usize = 4;

impl Theory {
    /// The assumptions that could be made beyond the root.
    pub fn candidates(&self, grain: Grain) -> Vec<Assumption> {
        let root = self.assuming(&Assumptions::default()).expect("the root was checked");
        let mut found = Vec::new();
        for at in root.reachable().into_iter().filter(|&at| !self.is_hidden(at)) {
            let definition = &self.definitions[at];
            let mut schemata = self.structural(definition);
            if at != self.cost {
                schemata.extend(self.valued(at, grain));
            }
            let assume = |scope: &Option<_>, schema: &Schema| Assumption {
                target: definition.name.to_string(),
                scope: scope.clone(),
                schema: schema.clone(),
            };
            found.extend(schemata.iter().map(|schema| assume(&None, schema)));
            for scope in self.scopes(definition).into_iter().filter(|_| grain == Grain::Fine) {
                let valued = schemata.iter().filter(|it| matches!(it, Schema::Constant(_) | Schema::Weigh(_)));
                found.extend(valued.map(|schema| assume(&Some(scope.clone()), schema)));
            }
        }
        found.retain(|assumption| !self.root().contains(assumption));
        found
    }

    /// What can be done to the products, maxima and terms in a definition.
    fn structural(&self, definition: &Definition) -> Vec<Schema> {
        let (mut body, mut schemata) = (definition.body.clone(), Vec::new());
        schemata.extend(body.has_fold(Fold::Product).then_some(Schema::Linearise));
        schemata.extend(DEGREES.map(Schema::Soften).into_iter().filter(|_| body.has_fold(Fold::Max)));
        let terms = body.terms();
        for (number, term) in (1..).zip(&terms).filter(|_| terms.len() > 1) {
            if !self.is_only_use(term) {
                schemata.extend([Ratio(0, 1), Tie, Ratio(1, 2)].map(|weight| Schema::WeighTerm(number, weight)));
            }
        }
        schemata
    }

    /// What can be assumed of a definition's value and its arguments.
    fn valued(&self, at: usize, grain: Grain) -> Vec<Schema> {
        let (definition, mut schemata) = (&self.definitions[at], Vec::new());
        let name = |at: usize| self.definitions[at].name.to_string();
        let is_primitive = self.is_primitive(at);
        match definition.kind {
            Kind::Number => {
                schemata.extend(CONSTANTS.map(Schema::Constant));
                let is_term = |other: &&std::sync::Arc<Definition>| {
                    other
                        .body
                        .any(&|it| matches!(it, Expr::Apply(Op::Add, parts) if parts.iter().any(|it| calls(it, at))))
                };
                if self.definitions.iter().any(|other| is_term(&other)) {
                    schemata.extend(WEIGHTS.map(Schema::Weigh));
                }
                if grain == Grain::Fine {
                    schemata.extend(FINE_CONSTANTS.map(Schema::Constant));
                    let weights = FINE_WEIGHTS.map(Schema::Weigh).into_iter().filter(|it| !schemata.contains(it));
                    schemata.extend(weights.collect::<Vec<_>>());
                }
            }
            Kind::Set(sort) => {
                schemata.push(Schema::Empty);
                let classifiers = self.classifiers(sort).filter(|_| definition.parameters.is_empty() && !is_primitive);
                schemata.extend(classifiers.map(|by| Schema::Count(name(by))));
            }
            Kind::Item(_) => (),
        }
        for (parameter, sort) in &definition.parameters {
            let typical = self.vocabulary.sorts[*sort].typical;
            schemata.extend(typical.iter().map(|value| Schema::Ignore(parameter.to_string(), value)));
            if is_primitive && definition.kind == Kind::Number && !typical.is_empty() {
                schemata.push(Schema::Pool(parameter.to_string()));
            }
            let classifiers = self.classifiers(*sort).filter(|&by| is_primitive && by != at);
            schemata.extend(classifiers.map(|by| Schema::Merge(parameter.to_string(), name(by))));
        }
        schemata
    }

    /// The arguments that come in several typical cases, or in only a few cases at all, with each case.
    fn scopes(&self, definition: &Definition) -> Vec<(String, usize)> {
        let cases = |sort: &Sort| if sort.all.len() <= FEW_CASES { sort.typical.or(sort.all) } else { sort.typical };
        let cases = definition.parameters.iter().map(|(name, sort)| (name, cases(&self.vocabulary.sorts[*sort])));
        let several = cases.filter(|(_, typical)| typical.len() > 1);
        several.flat_map(|(name, typical)| typical.iter().map(|value| (name.to_string(), value))).collect()
    }

    /// Whether `term` is the one call of a definition, so that to weigh the one is to weigh the other.
    fn is_only_use(&self, term: &Expr) -> bool {
        let Expr::Apply(Op::Call(callee), _) = term else { return false };
        let mut uses = 0;
        self.definitions.iter().for_each(|it| it.body.walk(&mut |term| uses += usize::from(calls(term, *callee))));
        uses == 1
    }
}

fn calls(term: &Expr, definition: usize) -> bool {
    matches!(term, Expr::Apply(Op::Call(callee), _) if *callee == definition)
}
