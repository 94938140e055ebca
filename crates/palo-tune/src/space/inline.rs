//! Parameters written on the command line.

use palo_files::Error;

use super::{
    Space,
    draft::{Draft, Role},
    expression::{Atom, Expression},
    names::{Names, Spelling},
    parameter::{Kind, Parameter},
    pcs, r_syntax,
};

const RANGE: &str =
    "a range is two numbers, perhaps with log, a step and a named default: 1..19 or 0..100,step=10@None";

impl Space {
    /// Parameters in the short form of [`Draft::with_parameter`].
    pub fn of(parameters: &[&str]) -> Result<Self, Error> {
        parameters.iter().try_fold(Draft::default(), |draft, text| draft.with_parameter(text))?.finish()
    }
}

impl Draft {
    /// Adds `NAME=VALUES[@DEFAULT] [| CONDITION]`, whose switch is `--NAME VALUE`.
    ///
    /// The values are integers (`1..19`), reals (`0.0..1.0`), either on a log scale (`1..4096,log`) or in steps
    /// (`0..100,step=10`), choices (`fast,small`) or ordered choices (`low<medium<high`). The first choice is the
    /// default unless one is given. A range's default may be a word (`1..20@None`), which is then one more value.
    /// Choices that are switches themselves (`-O2,-Os`) are passed alone.
    pub fn with_parameter(self, text: &str) -> Result<Self, Error> {
        self.with_inline(text, |draft, body, default| {
            let (name, values) = body.split_once('=').ok_or("expected NAME=VALUES, such as level=1..19@3")?;
            let (name, items): (_, Vec<&str>) = (name.trim(), values.split(',').map(str::trim).collect());
            if let Some(bounds) = bounds(items[0]) {
                return draft
                    .declare(range(name, bounds, &items[1..], default)?, &bounds, default)
                    .map(|()| name.into());
            } else if is_meant_as_range(&items) {
                return Err(RANGE.into());
            }
            let (kind, domain) = match values.contains('<') {
                true => (Kind::Ordinal, values.split('<').map(str::trim).collect()),
                false => (Kind::Categorical, items),
            };
            draft.declare(Parameter::plain(name, kind), &domain, default.or(Some(domain[0])))?;
            draft.parameters.last_mut().filter(|it| it.is_switch()).into_iter().for_each(|it| it.switch.clear());
            Ok(name.to_owned())
        })
    }

    /// Adds `SWITCH[@on] [| CONDITION]`: a switch that is passed or left out. Its name is the switch without dashes.
    pub fn with_flag(self, text: &str) -> Result<Self, Error> {
        self.with_inline(text, |draft, switch, default| {
            let name = switch.trim_start_matches('-');
            let parameter =
                Parameter { name: name.into(), switch: switch.into(), kind: Kind::Flag, ..Default::default() };
            draft.declare(parameter, &["off", "on"], default.or(Some("off"))).map(|()| name.to_owned())
        })
    }

    /// Forbids what a condition such as `level > 19 && mode == fast` or `lc + lp > 4` describes.
    pub fn forbidding(self, condition: &str) -> Result<Self, Error> {
        self.reading(Error::new(format_args!("{condition:?}"), ""), |draft| {
            draft.defer(Role::Forbidden, condition, parse_condition);
            Ok(())
        })
    }

    /// `declare` takes the text before the default, and the default, and gives the name.
    fn with_inline(
        self,
        text: &str,
        declare: impl FnOnce(&mut Self, &str, Option<&str>) -> Result<String, String>,
    ) -> Result<Self, Error> {
        self.reading(Error::new(format_args!("{text:?}"), ""), |draft| {
            let (head, condition) = text.split_once('|').map_or((text, None), |(head, rest)| (head, Some(rest)));
            let (body, default) = head.rsplit_once('@').map_or((head, None), |(body, rest)| (body, Some(rest.trim())));
            let name = declare(draft, body.trim(), default)?;
            if name.is_empty() {
                return Err("the name is missing".into());
            }
            condition.into_iter().for_each(|text| draft.defer(Role::Condition(name.clone()), text, parse_condition));
            Ok(())
        })
    }
}

fn bounds(text: &str) -> Option<[&str; 2]> {
    let (low, high) = text.split_once("..").filter(|_| !text.contains("..."))?;
    Some([low.trim(), high.trim()]).filter(|bounds| bounds.iter().all(|bound| bound.parse::<f64>().is_ok()))
}

/// `options` are what follows the bounds, such as `log` and `step=10`.
fn range(name: &str, bounds: [&str; 2], options: &[&str], default: Option<&str>) -> Result<Parameter, String> {
    let named = default.filter(|default| default.starts_with(char::is_alphabetic));
    let (mut parameter, mut numbers) = (Parameter::plain(name, Kind::Real), bounds.to_vec());
    for &option in options {
        match option.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
            None if option == "log" => parameter.is_log = true,
            None if Some(option) == named => {}
            Some(("step", step)) => {
                let size = step.parse().ok().filter(|size: &f64| *size > 0.0 && size.is_finite());
                parameter.step = Some(size.ok_or("the step must be a number above 0")?);
                numbers.push(step);
            }
            _ => return Err(format!("did not expect {option:?}; {RANGE}")),
        }
    }
    if numbers.iter().all(|number| number.parse::<i64>().is_ok()) {
        parameter.kind = Kind::Integer;
    }
    let high = Atom::new(bounds[1]).number;
    parameter.named = named.map(|named| (Atom::new(named), (high + 1.0).max(high.next_up())));
    Ok(parameter)
}

/// Whether choices look like a range in some other notation, which must not reach a command as text.
fn is_meant_as_range(items: &[&str]) -> bool {
    let is_number = |text: &str| text.trim().parse::<f64>().is_ok();
    let begins_as_number = |text: &str| text.trim_start_matches(['-', '+']).starts_with(|it: char| it.is_ascii_digit());
    let has_dots = |item: &&str| item.contains("..") && !item.contains("../") && begins_as_number(item);
    let is_open = items[0].contains(['(', '[', '{']) && !items[0].contains([')', ']', '}']);
    let is_alone = |only: &str| {
        only.contains("..") && !only.contains('/') || !is_number(only) && only.split([':', '-']).all(is_number)
    };
    items.iter().any(has_dots) || is_open || matches!(items, [only] if is_alone(only))
}

/// A condition as in PCS, or else one with arithmetic or brackets as in irace.
fn parse_condition(text: &str, names: &Names) -> Result<Expression, String> {
    let looks_like_r = text.contains(['(', '+', '*', '%']) || text.contains(" - ") || text.contains(" / ");
    pcs::parse_comparisons(text, names).or_else(|cause| {
        let parsed = r_syntax::parse_spelt(text, names, Spelling::AsTyped);
        parsed.map_err(|of_r| if looks_like_r || of_r == r_syntax::CHAINED { of_r } else { cause })
    })
}
