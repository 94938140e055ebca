//! The items of one sort in one example, under the example's own names.

use palo_files::{folded, normalised, plain_number};
use serde_json::{Map, Value};

use crate::{Items, language::plural};

/// A set is the bits of one word.
pub(super) const MOST_ITEMS: usize = 64;
/// How many names a message lists.
const MOST_LISTED: usize = 12;

/// Reads the other spellings that a built-in domain has for an item.
type Alias<'a> = &'a dyn Fn(&Value) -> Option<usize>;

/// Item `n` has the `n`th name.
pub(crate) struct Roster<'a> {
    sort: &'a str,
    pub(super) names: Vec<String>,
    /// If the items were listed as objects: each one's, which holds the facts about it.
    pub(super) records: Vec<&'a Map<String, Value>>,
    /// The fact whose keys gave the items, if the example has no list of them.
    pub(super) keys_of: Option<&'a str>,
    alias: Option<Alias<'a>>,
}

impl<'a> Roster<'a> {
    pub fn named(sort: &'a str, names: Vec<String>) -> Self {
        Self { sort, names, records: Vec::new(), keys_of: None, alias: None }
    }

    pub fn with_alias(self, alias: Alias<'a>) -> Self {
        Self { alias: Some(alias), ..self }
    }

    /// From a count, a list of names, a list of records, or an object that has a record under each name.
    pub(super) fn listed(sort: &'a str, listing: &'a Value) -> Result<Self, String> {
        let mut roster = Self::named(sort, Vec::new());
        match listing {
            Value::Array(items) if items.iter().any(Value::is_object) => {
                for (place, item) in items.iter().enumerate() {
                    let record = roster.add_record(item)?;
                    let name = [sort, "name", "id"].into_iter().find_map(|key| crate::domain::field(record, key).ok());
                    roster.add_once(name.map_or(Ok(place.to_string()), name_of)?)?;
                }
            }
            Value::Array(items) => items.iter().try_for_each(|item| roster.add_once(name_of(item)?))?,
            Value::Object(items) => {
                for (name, item) in in_order(items) {
                    roster.add_once(name_of(&name.as_str().into())?)?;
                    roster.add_record(item)?;
                }
            }
            count => {
                let unfit =
                    || format!("expected a list of the {}, or their number, not {}", plural(sort), brief(count));
                roster.add_numbers(crate::domain::whole_number(count).ok_or_else(unfit)?)?;
            }
        }
        Ok(roster)
    }

    fn add_record(&mut self, item: &'a Value) -> Result<&'a Map<String, Value>, String> {
        let unfit = || format!("expected an object with the facts of each {}, not {}", self.sort, brief(item));
        let record = item.as_object().ok_or_else(unfit)?;
        self.records.push(record);
        Ok(record)
    }

    fn add_once(&mut self, name: String) -> Result<(), String> {
        match self.names.iter().position(|known| *known == name) {
            Some(item) => Err(format!("{} is listed twice", self.title(item))),
            None => self.add(name),
        }
    }

    /// Adds an item, unless it is there.
    pub(super) fn add(&mut self, name: String) -> Result<(), String> {
        if self.names.contains(&name) {
            return Ok(());
        } else if self.names.len() == MOST_ITEMS {
            return Err(format!(
                "there are more than {MOST_ITEMS} {}, the most that one example may have",
                plural(self.sort)
            ));
        }
        self.names.push(name);
        Ok(())
    }

    /// Adds the items that a list of `count` values stands for.
    pub(super) fn add_numbers(&mut self, count: usize) -> Result<(), String> {
        (0..count).try_for_each(|number| self.add(number.to_string()))
    }

    /// The item with this name. Letter case matters only if it tells two items apart.
    pub(super) fn find(&self, value: &Value) -> Result<usize, String> {
        let (name, all) = (name_of(value)?, Items::below(self.names.len()));
        let alike = || Some(all.filter(|item| folded(&self.names[item]) == folded(&name))).filter(|it| it.len() == 1);
        let aliased = || self.alias?(value).filter(|item| *item < self.names.len());
        let found = self.names.iter().position(|known| *known == name).or_else(|| alike()?.first()).or_else(aliased);
        found.ok_or_else(|| {
            let (sort, value, known) = (self.sort, brief(value), self.list(all));
            match self.keys_of {
                Some(fact) => format!("there is no {sort} {value}: {fact:?} is given only for {known}"),
                None => format!("there is no {sort} {value}; the {} are {known}", plural(sort)),
            }
        })
    }

    pub(super) fn sort(&self) -> &str {
        self.sort
    }

    /// Such as `bin A`.
    pub(super) fn title(&self, item: usize) -> String {
        format!("{} {}", self.sort, self.names[item])
    }

    pub(super) fn list(&self, items: Items) -> String {
        let names: Vec<&str> = items.iter().take(MOST_LISTED).map(|item| &*self.names[item]).collect();
        match items.len() {
            0 => "none".to_owned(),
            count if count > MOST_LISTED => format!("{} and {} more", names.join(", "), count - MOST_LISTED),
            _ => names.join(", "),
        }
    }
}

/// `7`, `7.0` and `"7"` are one name, since an object's keys can only be strings.
pub(super) fn name_of(value: &Value) -> Result<String, String> {
    let text = match value {
        Value::String(text) => normalised(text),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    };
    if text.is_empty() {
        return Err(format!("expected a name or a number, not {}", brief(value)));
    }
    Ok(plain_number(&text).into_owned())
}

/// An object has no order of its own, so names that are numbers go by value, and then the rest by the alphabet.
pub(super) fn in_order(object: &Map<String, Value>) -> Vec<(&String, &Value)> {
    let mut entries: Vec<_> = object.iter().collect();
    entries.sort_by_key(|(name, _)| (name.trim().parse().unwrap_or(i64::MAX), *name));
    entries
}

/// A value as a message quotes it.
pub(super) fn brief(value: &Value) -> String {
    const LONGEST: usize = 40;
    let text = value.to_string();
    text.char_indices().nth(LONGEST).map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}
