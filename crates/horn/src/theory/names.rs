//! The names that a file's comments give its variables.

use std::{collections::BTreeMap, sync::OnceLock};

use foldhash::HashMap;
use palo_files::{folded, quoted_list};
use palo_sat::Var;

use super::is_number;

/// Kconfig extractors write a type after the name.
const KCONFIG_TYPES: [&str; 5] = ["bool", "choice_bool", "hidden_bool", "nonbool", "tristate"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    by_var: BTreeMap<Var, String>,
    /// `None` for a name that several variables have.
    by_name: HashMap<String, Option<Var>>,
    by_folded: OnceLock<HashMap<String, Vec<Var>>>,
}

impl Names {
    /// From the text after the `c` of each comment. If a variable is named twice, the later name stands.
    pub fn from_comments(comments: &[&str], variables: usize) -> Self {
        let named = comments.iter().filter_map(|comment| naming(comment, variables));
        let mut by_var: BTreeMap<Var, String> = named.map(|(var, name)| (var, name.to_owned())).collect();
        // On its own, a comment such as "3 pigeons in 2 holes" is prose.
        if by_var.len() == 1 {
            by_var.retain(|_, name| !name.contains(char::is_whitespace));
        }
        let mut by_name = HashMap::default();
        by_name.reserve(by_var.len());
        for (&var, name) in &by_var {
            by_name.entry(name.clone()).and_modify(|only| *only = None).or_insert(Some(var));
        }
        Self { by_var, by_name, by_folded: OnceLock::new() }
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
fn naming(comment: &str, variables: usize) -> Option<(Var, &str)> {
    let (number, name) = comment.trim().split_once(char::is_whitespace)?;
    let number = Some(number.trim_end_matches('$')).filter(|number| is_number(number))?;
    let number: usize = number.parse().ok().filter(|number| (1..=variables).contains(number))?;
    let (name, mut words) = (name.trim(), name.split_whitespace());
    let first = words.next()?;
    let name = match words.next() {
        Some(second) if KCONFIG_TYPES.contains(&second) => first,
        // A clause that was commented out.
        _ if name.split_whitespace().all(|word| is_number(word.trim_start_matches('-'))) && name.ends_with(" 0") => "",
        _ => name.trim_matches('"'),
    };
    (!name.is_empty() && name != "0").then(|| (Var::new(number - 1), name))
}
