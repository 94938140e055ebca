//! Parameters written on the command line.

use palo_files::Error;

use super::{
    draft::{Draft, Names, Role, plain_switch},
    expression::Expression,
    parameter::{Kind, Parameter},
    pcs, r_syntax,
};

impl Draft {
    /// Adds `NAME=VALUES[@DEFAULT] [| CONDITION]`, whose switch is `--NAME VALUE`.
    ///
    /// The values are integers (`1..19`), reals (`0.0..1.0`), either on a log scale (`1..4096,log`), choices
    /// (`fast,small`) or ordered choices (`low<medium<high`). The first choice is the default unless one is given.
    /// Choices that are switches themselves (`-O2,-Os`) are passed alone.
    pub fn with_parameter(self, text: &str) -> Result<Self, Error> {
        self.with_inline(text, |draft, body, default| {
            let (name, values) = body.split_once('=').ok_or("expected NAME=VALUES, such as level=1..19@3")?;
            let (range, is_log) = values.strip_suffix(",log").map_or((values, false), |range| (range, true));
            let bounds: Vec<&str> = range.split("..").map(str::trim).collect();
            let all = |are: fn(&str) -> bool| bounds.len() == 2 && bounds.iter().all(|bound| are(bound));
            let (kind, domain) = if all(|bound| bound.parse::<i64>().is_ok()) {
                (Kind::Integer, bounds)
            } else if all(|bound| bound.parse::<f64>().is_ok()) {
                (Kind::Real, bounds)
            } else if bounds.len() > 1 && !range.contains([',', '/']) {
                return Err("a range needs two numbers, such as 1..19".into());
            } else if values.contains('<') {
                (Kind::Ordinal, values.split('<').map(str::trim).collect())
            } else {
                (Kind::Categorical, values.split(',').map(str::trim).collect())
            };
            let name = name.trim();
            let mut parameter = Parameter { name: name.into(), switch: plain_switch(name), kind, ..Default::default() };
            parameter.is_log = is_log && parameter.is_number();
            let default = default.or((!parameter.is_number()).then_some(domain[0]));
            draft.declare(parameter, &domain, default)?;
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

/// A condition as in PCS, or else one with arithmetic or brackets as in irace.
fn parse_condition(text: &str, names: &Names) -> Result<Expression, String> {
    let looks_like_r = text.contains(['(', '+', '*', '%']) || text.contains(" - ") || text.contains(" / ");
    pcs::parse_condition(text, names)
        .or_else(|cause| r_syntax::parse(text, names).map_err(|of_r| if looks_like_r { of_r } else { cause }))
}
