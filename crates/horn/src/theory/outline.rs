//! What a feature model says beyond its clauses: the rules that they came from, and which features are optional.

use std::ops::Range;

use palo_sat::Lit;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// The model's own file, and then those that it imports.
    pub files: Vec<String>,
    /// Those of the tree, and from `first_constraint` on the constraints.
    pub rules: Vec<Rule>,
    pub first_constraint: usize,
    /// The parent and the child, of each feature that the tree lets a configuration leave out.
    pub optional: Vec<[Lit; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rule {
    pub file: usize,
    pub line: u64,
    pub text: String,
    /// The clauses that say it. Those between the last rule's and these define its helper variables.
    pub demands: Range<usize>,
}

/// One line of a feature model, as a reason cites it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Origin<'a> {
    /// The file, which may be an imported one.
    pub file: &'a str,
    /// The line, from 1.
    pub line: u64,
    /// A constraint as it was written, or what the tree says there.
    pub text: &'a str,
}

impl Outline {
    /// Whether a stored outline can be of a theory of this size.
    pub fn fits(&self, clauses: usize, variables: usize) -> bool {
        let follows = |end: usize, rule: &Rule| {
            (end <= rule.demands.start && rule.demands.start <= rule.demands.end && rule.file < self.files.len())
                .then_some(rule.demands.end)
        };
        self.rules.iter().try_fold(0, follows) == Some(clauses)
            && self.first_constraint <= self.rules.len()
            && self.optional.iter().flatten().all(|lit| lit.var().index() < variables)
    }
}
