//! Reading a table of votes.

mod classes;
mod examples;
mod identity;
mod sheet;
mod survey;

pub use examples::{Examples, LeftOut, StrayVote};
use palo_files::{Error, Fingerprint, Table};
use serde::{Deserialize, Serialize};

pub(crate) use self::{
    classes::{ClassId, Classes},
    sheet::{RawRow, flag},
};
use self::{
    classes::{MISSING, TWO_FACED},
    sheet::{Pending, Role, Sheet},
    survey::Survey,
};
use super::Reading;

/// The most rules in a table.
pub const MOST_RULES: usize = 20_000;
/// How many rows are looked at before the first is used, where the table is not read whole.
pub(crate) const LOOK_AHEAD: usize = 100;

/// What an earlier table showed, and a later one must agree with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Known {
    pub rules: Vec<String>,
    pub not_rules: Vec<String>,
    pub labels: Vec<String>,
    /// The values that rules were seen to abstain with.
    pub abstentions: Vec<String>,
    /// The column by which copies of a row were known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identifying: Option<String>,
}

/// What a table is read for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Labelled rows, with any column that holds votes as a rule.
    Learn,
    /// Every row, with the known rules only.
    Apply,
}

/// The rows of a table as the votes of its rules.
pub(crate) struct Votes {
    sheet: Sheet,
    pending: Pending,
    next: usize,
    /// The column of each rule, and the rule of each column.
    columns: Vec<usize>,
    rule_of: Vec<Option<u32>>,
    abstentions: Vec<String>,
    /// The values that the survey found to be the usual way of abstaining, or to be missing labels.
    usual_abstentions: Vec<ClassId>,
    never_abstaining: Vec<String>,
    identifying: Option<usize>,
    /// Whether that column holds sentences, which unlike ids are never used again for other rows.
    is_named_by_text: bool,
    any_fired: bool,
    /// Whether a later row has shown that the survey may have guessed wrong.
    is_in_doubt: bool,
    current: Vec<(usize, ClassId)>,
}

/// One row: each rule that fired, with its class.
pub(crate) struct VoteRow<'a> {
    pub raw: &'a RawRow,
    pub label: Option<ClassId>,
    pub id_text: Option<&'a str>,
    /// Its value in the column that identifies rows, if there is one.
    pub name: Option<Fingerprint>,
    pub votes: &'a [(usize, ClassId)],
    pub classes: &'a Classes,
}

impl Votes {
    /// Reads the first `surveyed` rows, and decides from them what the columns and values mean.
    pub fn open(
        table: Table,
        reading: &Reading,
        known: &Known,
        purpose: Purpose,
        surveyed: usize,
    ) -> Result<Self, Error> {
        let mut sheet = Sheet::new(table, reading, purpose == Purpose::Apply)?;
        let mut columns = impose(&mut sheet, known, purpose)?;
        let mut pending = Pending::default();
        sheet.fill(&mut pending, surveyed)?;

        let survey = Survey::of(&sheet, &pending);
        survey.assign_roles(&mut sheet, &known.not_rules);
        survey.settle_abstentions(&mut sheet, &pending)?;
        if reading.abstain.is_none() && (known.rules.is_empty() || purpose == Purpose::Apply) {
            survey.check_zero(&sheet)?;
        }
        let mut rule_of = vec![None; sheet.columns.roles.len()];
        (0..).zip(&columns).for_each(|(rule, &column)| rule_of[column] = Some(rule));
        for (column, role) in sheet.columns.roles.iter().enumerate() {
            if matches!(role, Role::Rule | Role::Flag(_)) && rule_of[column].is_none() {
                rule_of[column] = Some(columns.len() as u32);
                columns.push(column);
            }
        }
        let identifying = identity::identifying_column(&sheet, &pending, known.identifying.as_deref());
        let is_named_by_text = identifying.is_some_and(|column| sheet.columns.has_sentence(column));
        identifying.into_iter().for_each(|column| sheet.columns.hash(column));
        let classes = &sheet.columns.classes;
        let voted = survey.votes(&sheet).into_iter().map(|id| &classes[id]);
        let mut abstentions = known.abstentions.clone();
        abstentions.extend(voted.filter(|class| class.silent && !class.key.is_empty()).map(|class| class.key.clone()));
        abstentions.sort();
        abstentions.dedup();
        let presumed = classes.iter().filter(|(id, _)| classes.is_presumed_silent(*id));
        let usual = presumed.filter(|(id, class)| class.is_label || !survey.abstains_without(*id, &sheet));
        let usual_abstentions = usual.map(|(id, _)| id).collect();
        let (any_fired, never_abstaining) = (survey.has_votes(&sheet), survey.never_abstaining(&sheet));
        Ok(Self {
            sheet,
            pending,
            next: 0,
            columns,
            rule_of,
            abstentions,
            usual_abstentions,
            never_abstaining,
            identifying,
            is_named_by_text,
            any_fired,
            is_in_doubt: false,
            current: Vec::new(),
        })
    }

    pub fn table(&self) -> &Table {
        &self.sheet.table
    }

    pub fn rules(&self) -> Vec<String> {
        self.columns.iter().map(|&column| self.table().header()[column].clone()).collect()
    }

    pub fn id_name(&self) -> Option<&str> {
        self.sheet.columns.id.map(|column| self.table().header()[column].as_str())
    }

    pub fn next_row(&mut self) -> Result<Option<VoteRow<'_>>, Error> {
        if self.next == self.pending.rows.len() {
            self.pending.clear();
            self.next = 0;
            self.sheet.fill(&mut self.pending, 1)?;
        }
        let Some(raw) = self.pending.rows.get(self.next) else { return Ok(None) };
        let (columns, cells) = (&self.sheet.columns, self.pending.cells(raw));
        let classes = &columns.classes;
        let label = &classes[raw.label];
        // A label that first appears after the survey may show that it guessed wrong.
        let is_voted_here =
            || cells.iter().any(|&(column, class)| class == raw.label && self.rule_of[column as usize].is_some());
        let may_be_class =
            || label.is_one_of(&TWO_FACED) || (!self.usual_abstentions.contains(&raw.label) && is_voted_here());
        if classes.is_presumed_silent(raw.label) && may_be_class() {
            self.is_in_doubt = true;
            return Err(survey::ambiguous(&self.sheet, raw.label).at(raw.line));
        }
        let vote = |&(column, class): &(u32, ClassId)| Some((self.rule_of[column as usize]? as usize, class));
        self.current.clear();
        self.current.extend(cells.iter().filter_map(vote).filter(|(_, class)| !classes[*class].silent));
        if !classes[columns.filler()].silent {
            let is_filler = |column: usize| {
                columns.roles[column] == Role::Rule
                    && cells.binary_search_by_key(&(column as u32), |cell| cell.0).is_err()
            };
            let unstored = self.columns.iter().enumerate().filter(|(_, column)| is_filler(**column));
            self.current.extend(unstored.map(|(rule, _)| (rule, columns.filler())));
        }
        let id_text = self.pending.id_texts.get(self.next).map(String::as_str);
        let name = self.identifying.and_then(|column| columns.value(&self.pending, raw, column));
        self.next += 1;
        Ok(Some(VoteRow {
            raw,
            label: (!label.silent).then_some(raw.label),
            id_text,
            name,
            votes: &self.current,
            classes,
        }))
    }

    /// The labels that would be taken for abstentions in a table that did not show them to be labels.
    pub fn odd_labels(&self) -> Vec<String> {
        let odd = self
            .sheet
            .columns
            .classes
            .labels()
            .filter(|class| class.is_one_of(&MISSING) || class.is_one_of(&TWO_FACED));
        odd.map(|class| class.name.clone()).collect()
    }
}

/// Applies what is known to a sheet, and returns the columns of the known rules.
fn impose(sheet: &mut Sheet, known: &Known, purpose: Purpose) -> Result<Vec<usize>, Error> {
    let columns = sheet.table.columns(&known.rules)?;
    let sheet = &mut sheet.columns;
    if purpose == Purpose::Apply {
        sheet.roles.iter_mut().filter(|role| **role == Role::Unknown).for_each(|role| *role = Role::Other);
    }
    for &column in &columns {
        if !matches!(sheet.roles[column], Role::Flag(_)) {
            sheet.roles[column] = Role::Rule;
        }
    }
    for label in &known.labels {
        let id = sheet.classes.id(label.as_bytes());
        sheet.classes[id].silent &= !sheet.classes.is_presumed_silent(id);
        sheet.classes[id].is_label = true;
    }
    Ok(columns)
}
