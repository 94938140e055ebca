//! An answer, and the one line in which it is printed.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::Truth;

/// What a query was answered with.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Answer {
    /// Yes, no or unknown.
    #[serde(rename = "answer")]
    pub truth: Truth,
    /// For a yes to a query with variables, each binding for which it holds, in alphabetical order.
    pub bindings: Vec<Binding>,
    /// For `explain`, and for a yes to `predict`, each least set of defaults that proves the query.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanations: Option<Vec<Explanation>>,
    /// For a no to `predict`, the defaults of an extension that lacks the query, as far as they bear on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scenario: Option<Vec<String>>,
    /// The reasons, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<Why>,
    /// Signs that the query is not what was meant, such as a predicate that the theory never mentions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// Each variable with its constant. Those whose names begin with `_` are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Binding(pub Vec<(String, String)>);

/// Ground defaults that are consistent, and prove an instance of the query.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Explanation {
    /// The instance, if they prove a single one.
    pub binding: Binding,
    /// Otherwise the instances of which they prove that one holds, but not which.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub one_of: Vec<Binding>,
    /// The defaults, in alphabetical order.
    pub defaults: Vec<String>,
}

/// The ground defaults behind an answer. Where some tie, it tells of one way to choose among them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Why {
    /// Enough to prove the answer.
    pub assumed: Vec<String>,
    /// Those that lost to higher ones.
    pub overruled: Vec<Conflict>,
    /// Those that conflict with others of their level.
    pub tied: Vec<Conflict>,
    /// The query's predicates that the theory never mentions, such as a misspelt one.
    pub unmentioned: Vec<String>,
}

/// A default that cannot be assumed along with some others.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Conflict {
    /// The default.
    pub default: String,
    /// The others. If there are none, the facts and constraints forbid it by themselves.
    pub by: Vec<String>,
}

impl Serialize for Binding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(variable, constant)| (variable, constant)))
    }
}

/// Writes items after a space, with `separator` between them.
fn list(f: &mut fmt::Formatter<'_>, items: &[impl fmt::Display], separator: &str) -> fmt::Result {
    items.iter().enumerate().try_for_each(|(place, item)| {
        f.write_str(if place == 0 { " " } else { separator })?;
        item.fmt(f)
    })
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.truth.word())?;
        match (&self.explanations, &self.scenario) {
            (Some(explanations), _) if explanations.is_empty() => f.write_str(" explanation")?,
            (Some(explanations), _) => list(f, explanations, "; ")?,
            (_, Some(scenario)) => write!(f, " in the scenario {{{}}}", scenario.join(", "))?,
            _ => list(f, &self.bindings, "; ")?,
        }
        let Some(why) = &self.why else { return Ok(()) };
        let mut parts = vec![match (self.truth, &why.assumed[..]) {
            (Truth::Unknown, _) => "nothing settles it".to_owned(),
            (_, []) => "from the facts".to_owned(),
            (_, assumed) if why.tied.is_empty() => format!("assumed {}", assumed.join(", ")),
            (_, assumed) => format!("assumed {}, and it holds however the ties go", assumed.join(", ")),
        }];
        parts.extend(why.overruled.iter().map(|Conflict { default, by }| match &by[..] {
            [] => format!("{default} is overruled by the facts or constraints"),
            _ => format!("{default} is overruled by {}", by.join(", ")),
        }));
        parts.extend(why.tied.iter().map(|Conflict { default, by }| format!("{default} ties with {}", by.join(", "))));
        parts.extend(why.unmentioned.iter().map(|predicate| format!("the theory never mentions {predicate}")));
        f.write_str("  %")?;
        list(f, &parts, "; ")
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(place, (variable, constant))| {
            [if place == 0 { "" } else { ", " }, variable, " = ", constant]
                .iter()
                .try_for_each(|part| f.write_str(part))
        })
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let instances: Vec<String> =
            self.one_of.iter().chain([&self.binding]).map(Binding::to_string).filter(|it| !it.is_empty()).collect();
        let space = if instances.is_empty() { "" } else { " " };
        write!(f, "{}{space}{{{}}}", instances.join(" or "), self.defaults.join(", "))
    }
}
