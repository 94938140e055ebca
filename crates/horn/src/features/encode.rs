//! A feature model as clauses, each of which knows the rule that it came from.
//!
//! A helper variable is always defined to equal some function of the features. So each configuration is one model, and a
//! definition constrains nothing: a rule can be switched off by dropping its other clauses.

use foldhash::HashMap;
use palo_files::Error;
use palo_sat::{Cnf, Lit, Var};

use super::{Formula, Group, Kind, Model, Place, formula::Name};
use crate::{
    MOST_VARIABLES, Theory,
    theory::{Names, Outline, Rule},
};

/// Up to this size, a group with at most one member gets a clause for each pair, which needs no helper.
const LARGEST_PAIRWISE: usize = 150;
/// A disjunction is multiplied out while that gives at most so many clauses.
const MOST_MULTIPLIED: usize = 16;
/// The members that a group's rule names.
const MOST_NAMED: usize = 6;

type Clauses = Vec<Vec<Lit>>;

struct Encoder<'a> {
    model: &'a Model,
    numbers: HashMap<&'a str, usize>,
    variables: usize,
    clauses: Cnf,
    outline: Outline,
}

pub(super) fn theory(model: Model) -> Result<Theory, Error> {
    let root = model.features.first().ok_or_else(|| Error::new(&model.files[0], "it has no features"))?;
    let mut numbers = HashMap::default();
    for (number, feature) in model.features.iter().enumerate() {
        if let Some(first) = numbers.insert(feature.name.as_str(), number) {
            let (name, line) = (&feature.name, model.features[first].place.line);
            return Err(model.fault(feature.place, format_args!("{name:?} is already a feature, on line {line}")));
        }
    }
    let outline = Outline { files: model.files.clone(), ..Outline::default() };
    let mut encoder =
        Encoder { model: &model, numbers, variables: model.features.len(), clauses: Cnf::default(), outline };
    encoder.state(root.place, format!("{} is the root", Name(&root.name)), vec![vec![on(0)]]);
    for group in &model.groups {
        encoder.group(group).map_err(|cause| model.fault(group.place, cause))?;
    }
    encoder.outline.first_constraint = encoder.outline.rules.len();
    for constraint in &model.constraints {
        let clauses = encoder.clauses_of(&constraint.formula, true, &constraint.prefix);
        encoder.state(
            constraint.place,
            constraint.text.clone(),
            clauses.map_err(|it| model.fault(constraint.place, it))?,
        );
    }
    let Encoder { variables, clauses, outline, .. } = encoder;
    let names = Names::of_features(model.features.into_iter().map(|feature| feature.name), variables);
    Ok(Theory::of_model(clauses, variables, names, outline))
}

fn on(feature: usize) -> Lit {
    Var::new(feature).positive()
}

impl Encoder<'_> {
    /// Ends a rule, which owns the definitions that were made since the last one.
    fn state(&mut self, Place { file, line }: Place, text: String, demands: Clauses) {
        let first_demand = self.clauses.len();
        self.clauses.extend(demands);
        self.outline.rules.push(Rule { file, line, text, demands: first_demand..self.clauses.len() });
    }

    fn group(&mut self, Group { parent, kind, members, place }: &Group) -> Result<(), String> {
        let model = self.model;
        let (name, size) = (|feature: &usize| Name(&model.features[*feature].name), members.len());
        let (least, most) = match *kind {
            Kind::Mandatory => (0, size),
            Kind::Between(least, most) => (least, most.min(size)),
        };
        for member in members {
            let (mut clauses, mut child) = (vec![vec![!on(*member), on(*parent)]], "a child");
            if *kind == Kind::Mandatory {
                clauses.push(vec![!on(*parent), on(*member)]);
                child = "a mandatory child";
            } else if size > 1 || least == 0 {
                self.outline.optional.push([on(*parent), on(*member)]);
            }
            self.state(
                model.features[*member].place,
                format!("{} is {child} of {}", name(member), name(parent)),
                clauses,
            );
        }
        let amount = match (least, most) {
            (0, most) if most == size => return Ok(()),
            _ if least == most => format!("needs exactly {least}"),
            _ if most == size => format!("needs at least {least}"),
            (0, _) => format!("allows at most {most}"),
            _ => format!("needs {least} to {most}"),
        };
        let lits: Vec<Lit> = members.iter().map(|member| on(*member)).collect();
        let mut clauses = self.at_most(most, &lits)?;
        let enough = if least > size { vec![Vec::new()] } else { self.at_least(least, &lits)? };
        clauses.extend(enough.into_iter().map(|clause| [vec![!on(*parent)], clause].concat()));
        let named: Vec<String> = members.iter().take(MOST_NAMED).map(|member| name(member).to_string()).collect();
        let rest = if size > MOST_NAMED { format!(" and {} more", size - MOST_NAMED) } else { String::new() };
        self.state(*place, format!("{} {amount} of {}{rest}", name(parent), named.join(", ")), clauses);
        Ok(())
    }

    fn at_least(&mut self, least: usize, lits: &[Lit]) -> Result<Clauses, String> {
        Ok(match least {
            0 => Vec::new(),
            1 => vec![lits.to_vec()],
            _ if least > lits.len() => vec![Vec::new()],
            _ => vec![vec![self.reaches(least, lits)?]],
        })
    }

    fn at_most(&mut self, most: usize, lits: &[Lit]) -> Result<Clauses, String> {
        let pairs = || (1..lits.len()).flat_map(|later| lits[..later].iter().map(move |lit| vec![!*lit, !lits[later]]));
        Ok(match most {
            _ if most >= lits.len() => Vec::new(),
            1 if lits.len() <= LARGEST_PAIRWISE => pairs().collect(),
            _ => vec![vec![!self.reaches(most + 1, lits)?]],
        })
    }

    /// A literal that holds just where at least `count` of the others do, by Sinz's sequential counter.
    fn reaches(&mut self, count: usize, lits: &[Lit]) -> Result<Lit, String> {
        if count.saturating_mul(lits.len() - count + 1) > MOST_VARIABLES / 10 {
            return Err(format!("counting {count} of {} features needs too many helper variables", lits.len()));
        }
        // Place j holds where at least j + 1 of the literals so far do.
        let mut counts: Vec<Lit> = Vec::new();
        for (seen, &lit) in lits.iter().enumerate() {
            // A count that the remaining literals cannot raise to the goal is of no more use.
            let lowest = count.saturating_sub(lits.len() - seen);
            for place in (lowest..count.min(seen + 1)).rev() {
                let raised = if place == 0 { lit } else { !self.any(vec![!counts[place - 1], !lit])? };
                match counts.get(place).copied() {
                    Some(already) => counts[place] = self.any(vec![already, raised])?,
                    None => counts.push(raised),
                }
            }
        }
        Ok(counts[count - 1])
    }

    /// A literal that holds just where a clause does.
    fn any(&mut self, clause: Vec<Lit>) -> Result<Lit, String> {
        if let [only] = clause[..] {
            return Ok(only);
        } else if self.variables == MOST_VARIABLES {
            return Err(format!("the model needs more than {MOST_VARIABLES} variables"));
        }
        let helper = on(self.variables);
        self.variables += 1;
        self.clauses.extend(clause.iter().map(|&lit| [!lit, helper]));
        self.clauses.push(clause.into_iter().chain([!helper]));
        Ok(helper)
    }

    /// A literal that holds just where all the clauses do.
    fn all(&mut self, clauses: Clauses) -> Result<Lit, String> {
        let failures = clauses.into_iter().map(|clause| Ok(!self.any(clause)?)).collect::<Result<_, String>>()?;
        Ok(!self.any(failures)?)
    }

    fn literal_of(&mut self, formula: &Formula, prefix: &str) -> Result<Lit, String> {
        let clauses = self.clauses_of(formula, true, prefix)?;
        self.all(clauses)
    }

    /// Clauses that hold just where the formula has this `value`.
    fn clauses_of(&mut self, formula: &Formula, value: bool, prefix: &str) -> Result<Clauses, String> {
        let (parts, is_conjunction): (Vec<(&Formula, bool)>, bool) = match formula {
            Formula::Feature(name) => {
                let number = self.numbers.get(&*format!("{prefix}{name}"));
                return Ok(vec![vec![Var::new(*number.ok_or(format!("there is no feature {name:?}"))?).lit(value)]]);
            }
            Formula::Not(part) => return self.clauses_of(part, !value, prefix),
            Formula::Iff(parts) => {
                let (left, right) = (self.literal_of(&parts[0], prefix)?, self.literal_of(&parts[1], prefix)?);
                let right = if value { right } else { !right };
                return Ok(vec![vec![!left, right], vec![left, !right]]);
            }
            Formula::AtMostOne(parts) => {
                let lits = parts.iter().map(|part| self.literal_of(part, prefix)).collect::<Result<Vec<_>, _>>()?;
                return if value { self.at_most(1, &lits) } else { self.at_least(2, &lits) };
            }
            Formula::And(parts) => (parts.iter().map(|part| (part, value)).collect(), value),
            Formula::Or(parts) => (parts.iter().map(|part| (part, value)).collect(), !value),
            Formula::Implies(parts) => (vec![(&parts[0], !value), (&parts[1], value)], !value),
        };
        let mut clauses = if is_conjunction { Vec::new() } else { vec![Vec::new()] };
        for (part, value) in parts {
            let of_part = self.clauses_of(part, value, prefix)?;
            if is_conjunction { clauses.extend(of_part) } else { clauses = self.either(clauses, of_part)? }
        }
        Ok(clauses)
    }

    /// The disjunction of two sets of clauses.
    fn either(&mut self, mut left: Clauses, right: Clauses) -> Result<Clauses, String> {
        let size = |clauses: &Clauses| clauses.iter().map(Vec::len).sum::<usize>();
        // Whatever is copied must be short, or a long constraint would take quadratic room.
        let is_cheap = |copied: &Clauses, copies: usize| copies <= 1 || size(copied) <= MOST_MULTIPLIED;
        let is_few = left.len() == 1 || right.len() == 1 || left.len() * right.len() <= MOST_MULTIPLIED;
        if !(is_few && is_cheap(&left, right.len()) && is_cheap(&right, left.len())) {
            if left.len() > 1 {
                left = vec![vec![self.all(left)?]];
            }
            if right.len() != 1 {
                let lit = self.all(right)?;
                left.iter_mut().for_each(|clause| clause.push(lit));
                return Ok(left);
            }
        }
        if let [only] = &right[..] {
            left.iter_mut().for_each(|clause| clause.extend(only));
            return Ok(left);
        }
        Ok(left.iter().flat_map(|one| right.iter().map(move |other| [&one[..], other].concat())).collect())
    }
}
