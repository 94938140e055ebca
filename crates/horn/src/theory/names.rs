//! The names of a theory's variables, and how a CNF file's comments give them.

use std::{borrow::Cow, collections::BTreeMap, sync::OnceLock};

use foldhash::HashMap;
use palo_files::{folded, quoted_list};
use palo_sat::Var;

use super::{is_number, unquoted};

/// Kconfig extractors write a type after the name.
const KCONFIG_TYPES: [&str; 5] = ["bool", "choice_bool", "hidden_bool", "nonbool", "tristate"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    by_var: BTreeMap<Var, String>,
    /// `None` for a name that several variables have.
    by_name: HashMap<String, Option<Var>>,
    by_folded: OnceLock<HashMap<String, Vec<Var>>>,
    /// Sorted.
    helpers: Vec<Var>,
}

/// A comment that may name a variable.
struct Naming<'a> {
    var: Var,
    name: Cow<'a, str>,
    is_helper: bool,
    is_quoted: bool,
}

impl Names {
    /// From the text after the `c` of each comment.
    ///
    /// Tools write names in runs of ascending numbers, and prose such as `c 2 clauses` stands apart. So of two names for
    /// one variable, that in the longer run stands, or else the later.
    pub fn from_comments(comments: &[&str], variables: usize, clauses: usize) -> Self {
        let namings: Vec<Naming> = comments.iter().filter_map(|comment| naming(comment, variables)).collect();
        let mut runs: Vec<&[Naming]> = namings.chunk_by(|one, next| next.var.index() == one.var.index() + 1).collect();
        runs.sort_by_key(|run| run.len());
        let is_count = |it: &Naming| {
            let word = it.name.split(|letter: char| !letter.is_alphabetic()).next().unwrap_or_default().to_lowercase();
            let counts = [("variables", variables), ("vars", variables), ("clauses", clauses)];
            counts.contains(&(&word, it.var.index() + 1)) && !it.is_quoted
        };
        let mut chosen: BTreeMap<Var, &Naming> = BTreeMap::new();
        for run in runs {
            chosen.extend(run.iter().filter(|it| run.len() > 2 || !is_count(it)).map(|it| (it.var, it)));
        }
        // On its own, a comment such as "3 pigeons in 2 holes" is prose.
        if chosen.len() == 1 {
            chosen.retain(|_, it| it.is_quoted || !it.name.contains(char::is_whitespace));
        }
        let helpers = chosen.values().filter(|it| it.is_helper).map(|it| it.var).collect();
        Self::new(chosen.into_iter().map(|(var, it)| (var, it.name.to_string())).collect(), helpers)
    }

    /// The features are the first variables, and the rest are helpers.
    pub fn of_features(features: impl ExactSizeIterator<Item = String>, variables: usize) -> Self {
        let helpers: Vec<Var> = (features.len()..variables).map(Var::new).collect();
        let made_up = helpers.iter().map(|var| format!("helper${}", var.positive()));
        Self::new((0..).map(Var::new).zip(features.chain(made_up)).collect(), helpers)
    }

    fn new(by_var: BTreeMap<Var, String>, helpers: Vec<Var>) -> Self {
        let mut by_name = HashMap::default();
        by_name.reserve(by_var.len());
        for (&var, name) in &by_var {
            by_name.entry(name.clone()).and_modify(|only| *only = None).or_insert(Some(var));
        }
        Self { by_var, by_name, by_folded: OnceLock::new(), helpers }
    }

    pub fn is_helper(&self, var: Var) -> bool {
        self.helpers.binary_search(&var).is_ok()
    }

    pub fn all(&self) -> impl Iterator<Item = (Var, &str)> {
        self.by_var.iter().map(|(&var, name)| (var, name.as_str()))
    }

    /// A variable's name, unless another has it too.
    pub fn of(&self, var: Var) -> Option<&str> {
        self.by_var.get(&var).map(String::as_str).filter(|name| self.exactly(name).is_some())
    }

    #[inline]
    pub fn exactly(&self, name: &str) -> Option<Var> {
        *self.by_name.get(name)?
    }

    /// The one variable that has this name in any letter case or form of accent, or else what is wrong.
    pub fn loosely(&self, name: &str) -> Result<Var, String> {
        let by_folded = self.by_folded.get_or_init(|| {
            let mut table = HashMap::<_, Vec<_>>::default();
            self.all().for_each(|(var, name)| table.entry(folded(name)).or_default().push(var));
            table
        });
        let (wanted, quoted) = (folded(name), || quoted_list(&[name]));
        match by_folded.get(&wanted).map(Vec::as_slice) {
            Some(&[var]) => Ok(var),
            Some(&[first, second, ..]) => {
                let (first, second) = (first.positive(), second.positive());
                Err(format!("{} could be variable {first} or {second}; give its number", quoted()))
            }
            _ if !name.is_empty() && name.chars().all(|letter| "=<>&|".contains(letter)) => Err(
                "there are no operators here, only names with spaces between; to ask whether A implies B, write !A B"
                    .into(),
            ),
            _ if self.by_var.is_empty() => {
                Err(format!("{} is not a number, and the theory names no variable", quoted()))
            }
            _ => {
                let alike = self.all().map(|(_, name)| name).filter(|name| folded(name).contains(&wanted));
                Err(match &alike.collect::<Vec<_>>()[..] {
                    [] => format!("no variable is named {}", quoted()),
                    alike => format!("no variable is named {}; there is {}", quoted(), quoted_list(alike)),
                })
            }
        }
    }
}

/// `12 NAME`, or `12$ NAME` as some tools mark a variable that they made up.
fn naming(comment: &str, variables: usize) -> Option<Naming<'_>> {
    let (marked, name) = comment.trim().split_once(char::is_whitespace)?;
    let number = Some(marked.trim_end_matches('$')).filter(|number| is_number(number))?;
    let number: usize = number.parse().ok().filter(|number| (1..=variables).contains(number))?;
    let (name, mut words) = (name.trim(), name.split_whitespace());
    let (first, inner) = (words.next()?, unquoted(name));
    let is_quoted = inner.is_some();
    let name = inner.unwrap_or(Cow::Borrowed(match words.next() {
        Some(second) if KCONFIG_TYPES.contains(&second) => first,
        // A clause that was commented out.
        _ if name.split_whitespace().all(|word| is_number(word.trim_start_matches('-'))) && name.ends_with(" 0") => "",
        _ => name,
    }));
    (!name.is_empty() && name != "0").then(|| Naming {
        var: Var::new(number - 1),
        name,
        is_helper: marked.ends_with('$'),
        is_quoted,
    })
}
