//! Reading the values of declared facts from the fields of one example.

use serde_json::{Map, Value};

use super::roster::{Roster, brief, in_order, name_of};
use crate::{
    Items, Theory, View,
    language::{Fact, Kind, Role, plural},
};

/// Products and powers of such numbers stay finite.
const LARGEST: f64 = 1e18;

/// Whether hidden facts go into the view. Where they do not, any that are given are still checked.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sight {
    Chooser,
    Hindsight,
}

/// `view`, which has the domain's own facts about the items in `rosters`, with the visible ones that `theory` declares.
pub(crate) fn with_given_facts<'a>(
    theory: &'a Theory,
    fields: &'a Map<String, Value>,
    view: View,
    rosters: Vec<Roster<'a>>,
) -> Result<View, String> {
    read_facts(theory, fields, view, rosters, Sight::Chooser)
}

pub(super) fn read_facts<'a>(
    theory: &'a Theory,
    fields: &'a Map<String, Value>,
    view: View,
    rosters: Vec<Roster<'a>>,
    sight: Sight,
) -> Result<View, String> {
    let facts = &theory.declarations.facts[..];
    let mut reader = Reader { facts, fields, rosters };
    reader.find_items(theory)?;
    let mut view = view.padded(theory.declarations.first_place());
    for fact in facts {
        let sizes: Vec<usize> = fact.arguments.iter().map(|&sort| reader.rosters[sort].names.len()).collect();
        view = match fact.role {
            Role::Listing(sort) => view.fact(Items::below(reader.rosters[sort].names.len()).0),
            Role::Options => reader.options(fact).map(|options| view.with_options(options).fact(options.0))?,
            Role::Hidden if sight == Sight::Chooser => {
                reader.is_given(fact).then(|| reader.cells(fact)).transpose().map(|_| view.fact(0))?
            }
            Role::Visible | Role::Hidden => view.rows(&sizes, reader.cells(fact)?),
        };
    }
    Ok(view.with_names(reader.rosters.into_iter().map(|roster| roster.names).collect()))
}

struct Reader<'a> {
    facts: &'a [Fact],
    fields: &'a Map<String, Value>,
    /// One for each sort.
    rosters: Vec<Roster<'a>>,
}

impl<'a> Reader<'a> {
    /// A fact's field. Its letter case may differ, unless that makes it the name of another fact.
    fn field(&self, object: &'a Map<String, Value>, fact: &Fact) -> Option<&'a Value> {
        let is_alike = |key: &str| {
            key.trim().eq_ignore_ascii_case(&fact.name) && self.facts.iter().all(|other| *other.name != *key)
        };
        let alike = || object.iter().find(|(key, _)| fact.role != Role::Hidden && is_alike(key)).map(|it| it.1);
        object.get(&*fact.name).or_else(alike).filter(|value| !value.is_null())
    }

    /// The records of the items that a fact is about, if they were listed so.
    fn records(&self, fact: &Fact) -> &[&'a Map<String, Value>] {
        fact.arguments.first().map_or(&[], |&sort| &self.rosters[sort].records)
    }

    /// The values that are given for a fact, each with the sorts of the arguments that it still runs over.
    fn given<'f>(&self, fact: &'f Fact) -> Vec<(&'a Value, &'f [usize])> {
        let in_record = |record| Some((self.field(record, fact)?, &fact.arguments[1..]));
        let in_records = || self.records(fact).iter().copied().filter_map(in_record).collect();
        self.field(self.fields, fact).map_or_else(in_records, |value| vec![(value, &fact.arguments[..])])
    }

    fn is_given(&self, fact: &Fact) -> bool {
        !self.given(fact).is_empty()
    }

    /// A sort's items are those that the example lists; or else those that its first full table has a value for; or
    /// else all that it mentions. Hidden facts have no say, so that they cannot change a choice.
    fn find_items(&mut self, theory: &'a Theory) -> Result<(), String> {
        let (facts, mut unlisted) = (self.facts, Vec::new());
        for fact in facts {
            let Role::Listing(sort) = fact.role else { continue };
            let (name, options) = (&theory.vocabulary.sorts[sort].name, self.option_records().filter(|_| sort == 0));
            let listing = self.field(self.fields, fact).map(|listing| (fact, listing)).or(options);
            self.rosters.push(match listing {
                Some((fact, listing)) => Roster::listed(name, listing).map_err(|cause| within(fact, &cause))?,
                None => Roster::named(name, Vec::new()),
            });
            unlisted.extend(listing.is_none().then_some(sort));
        }
        let visible = || facts.iter().filter(|fact| matches!(fact.role, Role::Visible | Role::Options));
        for fact in visible().filter(|fact| fact.default.is_none()) {
            self.note_items(fact, &unlisted, false)?;
            let is_given = self.is_given(fact);
            for sort in unlisted.extract_if(.., |sort| is_given && fact.arguments.contains(sort)) {
                self.rosters[sort].keys_of = Some(&fact.name);
            }
        }
        visible().try_for_each(|fact| self.note_items(fact, &unlisted, true))
    }

    /// The options, if they are records and not just names.
    fn option_records(&self) -> Option<(&'a Fact, &'a Value)> {
        let fact = self.facts.iter().find(|fact| fact.role == Role::Options)?;
        let has_records =
            |it: &&Value| it.is_object() || it.as_array().is_some_and(|all| all.iter().any(Value::is_object));
        Some((fact, self.field(self.fields, fact).filter(has_records)?))
    }

    /// Adds to the `unlisted` sorts the items that a fact is given for, and perhaps those among its values.
    fn note_items(&mut self, fact: &Fact, unlisted: &[usize], with_values: bool) -> Result<(), String> {
        let mut pending = self.given(fact);
        pending.reverse();
        while let Some((value, arguments)) = pending.pop() {
            let (names, inner): (Vec<Value>, Vec<&Value>) = match (value, arguments) {
                (Value::Object(all), [_, ..]) => {
                    in_order(all).into_iter().map(|(key, it)| (key.as_str().into(), it)).unzip()
                }
                (Value::Array(all), [_, ..]) => all.iter().enumerate().map(|(place, it)| (place.into(), it)).unzip(),
                (_, []) if with_values => (as_list(value).to_vec(), Vec::new()),
                _ => continue,
            };
            if let Some(sort) = arguments.first().copied().or(fact.kind.sort()).filter(|it| unlisted.contains(it)) {
                let add = |name: &Value| self.rosters[sort].add(name_of(name)?);
                names.iter().try_for_each(add).map_err(|cause| within(fact, &cause))?;
            }
            pending.extend(inner.into_iter().rev().map(|value| (value, &arguments[1..])));
        }
        Ok(())
    }

    fn options(&self, fact: &Fact) -> Result<Items, String> {
        let (roster, given) = (&self.rosters[0], self.field(self.fields, fact));
        let missing = || format!("it has no \"options\", the list of the {} to choose from", plural(roster.sort()));
        let given = given.ok_or_else(missing)?;
        let options = match self.option_records() {
            Some(_) => Roster::listed(roster.sort(), given)
                .and_then(|listed| listed.names.into_iter().map(|name| roster.find(&name.into())).collect()),
            None => self.cell(fact, given).map(Items),
        };
        match options.map_err(|cause| within(fact, &cause))? {
            Items::NONE => Err("its \"options\" are empty, so there is nothing to choose".to_owned()),
            options => Ok(options),
        }
    }

    /// A fact's value for all its arguments, of which the last varies fastest.
    fn cells(&self, fact: &Fact) -> Result<Vec<u64>, String> {
        let (mut cells, whole) = (Vec::new(), self.field(self.fields, fact));
        if whole.is_none() && self.is_given(fact) {
            for (item, record) in self.records(fact).iter().enumerate() {
                self.fill(fact, &[item], self.field(record, fact), &mut cells)?;
            }
        } else {
            self.fill(fact, &[], whole, &mut cells)?;
        }
        Ok(cells)
    }

    /// Adds the cells of `fact` whose first arguments are `items`.
    fn fill(&self, fact: &Fact, items: &[usize], value: Option<&Value>, cells: &mut Vec<u64>) -> Result<(), String> {
        let place = || {
            let titles = items.iter().zip(&fact.arguments).map(|(&item, &sort)| self.rosters[sort].title(item));
            let titles = titles.collect::<Vec<_>>().join(" and ");
            format!("{:?}{}{titles}", fact.name, if items.is_empty() { "" } else { " for " })
        };
        let fault = |cause: String| format!("in {}, {cause}", place());
        match (value.filter(|it| !it.is_null()), &fact.arguments[items.len()..]) {
            (None, rest) => {
                let default = fact.default.ok_or_else(|| format!("it has no {}", place()))?;
                let count = rest.iter().map(|&sort| self.rosters[sort].names.len()).product();
                cells.extend(std::iter::repeat_n(fact.cell(default), count));
            }
            (Some(value), []) => cells.push(self.cell(fact, value).map_err(fault)?),
            (Some(value), [sort, ..]) => {
                for (item, value) in by_item(&self.rosters[*sort], value).map_err(fault)?.into_iter().enumerate() {
                    self.fill(fact, &[items, &[item]].concat(), value, cells)?;
                }
            }
        }
        Ok(())
    }

    fn cell(&self, fact: &Fact, value: &Value) -> Result<u64, String> {
        let unfit = |wanted: &str| format!("expected {wanted}, not {}", brief(value));
        match fact.kind {
            Kind::Item(sort) => self.rosters[sort].find(value).map(|item| item as u64),
            Kind::Set(sort) => as_list(value)
                .iter()
                .map(|it| self.rosters[sort].find(it))
                .collect::<Result<_, _>>()
                .map(|Items(all)| all),
            Kind::Number if fact.is_boolean => truth(value).map(u64::from).ok_or_else(|| unfit("true or false")),
            Kind::Number => match number(value).ok_or_else(|| unfit("a number"))? {
                number if number.abs() <= LARGEST => Ok(fact.cell(number)),
                _ => Err(unfit(&format!("a number between -{LARGEST:e} and {LARGEST:e}"))),
            },
        }
    }
}

/// The value for each item, from a list in the items' order or an object keyed by their names.
fn by_item<'v>(roster: &Roster, table: &'v Value) -> Result<Vec<Option<&'v Value>>, String> {
    let (count, sort) = (roster.names.len(), roster.sort());
    match table {
        Value::Array(values) if values.len() == count => Ok(values.iter().map(Some).collect()),
        Value::Array(values) => Err(format!("expected a value for each {sort}, {count} in all, not {}", values.len())),
        Value::Object(entries) => {
            let mut values = vec![None; count];
            for (name, value) in entries {
                let item = roster.find(&name.as_str().into())?;
                if values[item].replace(value).is_some() {
                    return Err(format!("{} is given twice", roster.title(item)));
                }
            }
            Ok(values)
        }
        other => Err(format!("expected a list or an object with a value for each {sort}, not {}", brief(other))),
    }
}

fn within(fact: &Fact, cause: &str) -> String {
    format!("in {:?}, {cause}", fact.name)
}

/// One value stands for a list of one.
fn as_list(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

fn truth(value: &Value) -> Option<bool> {
    let spelt = || value.as_str()?.trim().to_ascii_lowercase().parse().ok();
    value.as_bool().or_else(spelt).or_else(|| number(value).filter(|it| [0.0, 1.0].contains(it)).map(|it| it == 1.0))
}
