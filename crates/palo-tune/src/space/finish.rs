//! From a draft to a space: parsing its expressions, checking its bounds, and working out its default.

use palo_files::Error;
use rand::{RngExt, SeedableRng};

use super::{
    Configuration, Space,
    draft::{Draft, MOST_RULES, Pending, Role, fault},
    expression::{Choices, Expression},
    parameter::{Kind, Parameter},
};

/// Beyond this, not every whole number is a float.
const LARGEST_INTEGER: f64 = 9e15;

impl Draft {
    /// Checks the whole, and works out the default.
    pub fn finish(mut self) -> Result<Space, Error> {
        let mut rules = self.pending.iter().filter(|pending| !matches!(pending.role, Role::Limit(_)));
        if let Some(past) = rules.nth(MOST_RULES) {
            let cause = format!("there are more than {MOST_RULES} conditions and forbidden combinations");
            return Err(fault(&past.place, cause));
        }
        let mut forbidden = Vec::new();
        for Pending { role, parse, place } in std::mem::take(&mut self.pending) {
            let expression = parse(&self.names()).map_err(|cause| fault(&place, cause))?;
            let find = |name: &str| self.names().find(name).map_err(|cause| fault(&place, cause));
            match role {
                Role::Condition(name) => find(&name).map(|at| self.parameters[at].conditions.push(expression))?,
                Role::Limit(name) => find(&name).map(|at| self.parameters[at].limits.push(expression))?,
                Role::Forbidden => forbidden.push(expression),
            }
        }
        let first = self.declared.first().ok_or_else(|| Error::new("the space", "it has no parameters"))?;
        let unset = vec![f64::NAN; self.parameters.len()];
        for (parameter, declared) in self.parameters.iter().zip(&self.declared) {
            check_bounds(parameter, &unset, &self.parameters).map_err(|cause| fault(declared, cause))?;
        }
        let whole = self.start.clone().unwrap_or_else(|| Error::new(&first.file, ""));
        let (order, default) = (self.order()?, Configuration(unset));
        let mut space = Space { parameters: self.parameters, order, forbidden, default, guessed: Vec::new() };
        space.default = space.first_allowed().ok_or_else(|| fault(&whole, "the default is forbidden"))?;
        space.guessed = space.guessed_in_default();
        for (parameter, raw) in space.parameters.iter().zip(&space.default.0).filter(|(_, raw)| !raw.is_nan()) {
            if let Some(given) = parameter.default.filter(|given| given != raw) {
                return Err(fault(&whole, format_args!("{given} is outside the bounds of {}", parameter.name)));
            }
        }
        Ok(space)
    }

    /// Kahn's topological sort.
    fn order(&self) -> Result<Vec<usize>, Error> {
        let (mut children, mut waiting) = (vec![Vec::new(); self.parameters.len()], vec![0; self.parameters.len()]);
        for (child, parameter) in self.parameters.iter().enumerate() {
            for parent in parameter.conditions.iter().chain(&parameter.limits).flat_map(Expression::mentions) {
                children[parent].push(child);
                waiting[child] += 1;
            }
        }
        let mut order: Vec<usize> = (0..waiting.len()).filter(|place| waiting[*place] == 0).collect();
        let mut done = 0;
        while let Some(&parent) = order.get(done) {
            done += 1;
            for &child in &children[parent] {
                waiting[child] -= 1;
                order.extend((waiting[child] == 0).then_some(child));
            }
        }
        let Some(stuck) = waiting.iter().position(|parents| *parents > 0) else { return Ok(order) };
        let name = &self.parameters[stuck].name;
        Err(fault(&self.declared[stuck], format_args!("the conditions or bounds behind {name} form a cycle")))
    }
}

fn check_bounds(parameter: &Parameter, unset: &[f64], all: &[Parameter]) -> Result<(), String> {
    let [low, high] = &parameter.limits[..] else { return Ok(()) };
    if parameter.limits.iter().any(|limit| !limit.mentions().is_empty()) {
        return Ok(());
    }
    let (name, low, high) = (&parameter.name, low.number(all, unset), high.number(all, unset));
    let is_whole = |bound: f64| bound.fract() == 0.0 && bound.abs() <= LARGEST_INTEGER;
    if !(high - low).is_finite() || low > high {
        Err(format!("the bounds of {name} must be numbers, the lower one first"))
    } else if parameter.is_log && low <= 0.0 {
        Err(format!("{name} is on a log scale, so its bounds must be above 0"))
    } else if parameter.kind == Kind::Integer && !(is_whole(low) && is_whole(high)) {
        Err(format!("the bounds of {name} must be whole numbers of at most 15 digits"))
    } else if let Some(default) =
        parameter.default.filter(|it| !(low..=high).contains(it) && parameter.choice(*it).is_none())
    {
        Err(format!("the default {default} is outside the bounds of {name}"))
    } else {
        Ok(())
    }
}

impl Space {
    /// The defaults, with other values tried for those that nobody gave if the middle is forbidden.
    pub(super) fn first_allowed(&self) -> Option<Configuration> {
        let mut rng = rand_pcg::Pcg64::seed_from_u64(0);
        let mut values = vec![f64::NAN; self.parameters.len()];
        (0..1000).find_map(|_| {
            let allowed = self.settle(values.clone());
            for &place in self.order.iter().filter(|place| self.parameters[**place].default.is_none()) {
                let widest = self.parameters[place].categories().map_or(1.0, |count| count as f64 - 1.0);
                values[place] = self.raw_at(&values, place, widest * rng.random::<f64>());
            }
            allowed
        })
    }

    pub(super) fn guessed_in_default(&self) -> Vec<String> {
        let pairs = self.parameters.iter().zip(&self.default.0);
        let guessed = pairs.filter(|(parameter, raw)| parameter.default.is_none() && !raw.is_nan());
        guessed.map(|(parameter, _)| parameter.name.clone()).collect()
    }
}
