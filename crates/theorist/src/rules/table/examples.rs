//! Labelled rows as cases for the climber, with an account of all that was left out.

use foldhash::HashMap;
use palo_files::{Entries, Error, Fingerprint, Likeness, Marks, Skipped, Source, Table, quoted_list};
use serde::Serialize;

use super::{ClassId, Known, LOOK_AHEAD, MOST_RULES, Purpose, Votes, sheet::Role};
use crate::rules::{Case, Mark, Reading};

/// The labelled rows of a table of votes.
pub struct Examples {
    votes: Votes,
    rules: Vec<String>,
    /// The rules as the first table spelled them, by which its rows are known again.
    first_spellings: Vec<String>,
    rule_prints: Vec<Fingerprint>,
    unlabelled: u64,
    keep_repeats: bool,
    /// The column that identifies rows in this table, or else did in an earlier one.
    identifying: Option<String>,
    /// Votes for a class that had not been a label when they were read, by rule and class: how many, and the first line.
    strays: HashMap<(usize, ClassId), (u64, u64)>,
    ballot: Vec<ClassId>,
    latest_label: Option<Fingerprint>,
}

/// What in a table was not used, or was not what it seemed.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct LeftOut {
    /// Columns that hold no votes.
    pub columns: Vec<String>,
    /// Rows that have no label.
    pub unlabelled_rows: u64,
    /// Rows that were used before: by an earlier run, or as another row with the same id.
    pub known_rows: u64,
    /// Rows of a group that was already counted.
    pub late_rows: u64,
    /// Rows that repeat an earlier one with its id or text.
    pub repeated_rows: u64,
    /// The column by which they are known, if one identifies the rows.
    pub identifying_column: Option<String>,
    /// Whether such rows are counted all the same, because the state always has.
    pub state_keeps_repeats: bool,
    /// Votes for a class that is never a label. They count as wrong.
    pub stray_votes: Vec<StrayVote>,
    /// Values such as −1 or `NA` that were read as a class, not as an abstention.
    pub odd_labels: Vec<String>,
    /// Rules that fire on every row, as a feature would.
    pub never_abstaining: Vec<String>,
    /// Pairs of spellings that differ in letter case, and were taken for one class.
    pub merged_spellings: Vec<(String, String)>,
}

impl LeftOut {
    /// The same, with the rows that an intake passed over.
    pub(crate) fn with(self, Skipped { known, late, repeated, keeps_repeats }: Skipped) -> Self {
        Self { known_rows: known, late_rows: late, repeated_rows: repeated, state_keeps_repeats: keeps_repeats, ..self }
    }
}

/// One rule's votes for a class that is never a label.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StrayVote {
    /// The rule.
    pub rule: String,
    /// The class.
    pub class: String,
    /// How many such votes it cast.
    pub votes: u64,
    /// The line of the first.
    pub line: u64,
}

impl Examples {
    /// Reads a whole table.
    pub fn read(source: Source, reading: &Reading) -> Result<Self, Error> {
        Self::open(Table::open(source, &[reading.label()])?, reading, None, false)
    }

    /// With `stream`, only the first rows are read now.
    pub(crate) fn open(table: Table, reading: &Reading, known: Option<&Known>, stream: bool) -> Result<Self, Error> {
        let surveyed = if stream { LOOK_AHEAD } else { usize::MAX };
        let votes = Votes::open(table, reading, known.unwrap_or(&Known::default()), Purpose::Learn, surveyed)?;
        let rules = votes.rules();
        let earlier = known.map_or(&[][..], |known| &known.rules);
        let first_spellings: Vec<String> = earlier.iter().chain(&rules[earlier.len()..]).cloned().collect();
        let rule_prints = first_spellings.iter().map(|name| Fingerprint::of(name)).collect();
        let (strays, ballot) = Default::default();
        let identifying = votes.identifying.map(|column| votes.table().header()[column].clone());
        let (identifying, keep_repeats) = (identifying.or_else(|| known?.identifying.clone()), reading.keep_repeats);
        let examples = Self {
            votes,
            rules,
            first_spellings,
            rule_prints,
            unlabelled: 0,
            keep_repeats,
            identifying,
            strays,
            ballot,
            latest_label: None,
        };
        examples.check(reading, known, surveyed)?;
        Ok(examples)
    }

    fn check(&self, reading: &Reading, known: Option<&Known>, surveyed: usize) -> Result<(), Error> {
        let (table, rows) = (self.table(), self.votes.pending.rows.len());
        if self.rules.len() > MOST_RULES {
            return Err(
                table.header_error(format_args!("there are {} rules; the limit is {MOST_RULES}", self.rules.len()))
            );
        }
        table.columns(&self.rules)?;
        if let Some(known) = known {
            let mut labels = self.votes.sheet.columns.classes.labels();
            return match labels.find(|label| known.abstentions.contains(&label.key)) {
                Some(label) => {
                    Err(table.error(format_args!("{} is a label here, but meant no vote before", label.name)))
                }
                None => Ok(()),
            };
        }
        if rows == 0 && !self.rules.is_empty() {
            return Err(table.error(format_args!("no row has a value in the column {:?}", reading.label())));
        }
        let any_named = !reading.rule.is_empty() || !reading.votes.is_empty();
        if self.rules.is_empty() || !(self.votes.any_fired || any_named || rows == surveyed) {
            let others = self.left_out().columns;
            let others = if others.is_empty() { String::new() } else { format!("; {} do not", quoted_list(&others)) };
            return Err(table.header_error(format_args!(
                "there is no column of votes. A rule's cells hold a label or nothing{others}. For a true/false column, \
                 use --votes COLUMN=LABEL"
            )));
        }
        Ok(())
    }

    /// The rules' names. A rule's number is its place here.
    pub fn rules(&self) -> &[String] {
        &self.rules
    }

    /// The account of the rows read so far.
    pub fn left_out(&self) -> LeftOut {
        let columns = &self.votes.sheet.columns;
        let named = |(place, name): (usize, &String)| {
            if name.is_empty() { format!("column {}", place + 1) } else { name.clone() }
        };
        let texts = self.table().header().iter().enumerate().filter(|(place, _)| columns.roles[*place] == Role::Text);
        let mut strays: Vec<_> =
            self.strays.iter().filter(|((_, class), _)| !columns.classes[*class].is_label).collect();
        strays.sort_by_key(|&(key, (_, line))| (*line, *key));
        let stray = |(&(rule, class), &(votes, line)): (&(usize, ClassId), &(u64, u64))| StrayVote {
            rule: self.rules[rule].clone(),
            class: columns.classes[class].name.clone(),
            votes,
            line,
        };
        let merged = columns.classes.labels().filter_map(|class| Some((class.name.clone(), class.other_case.clone()?)));
        LeftOut {
            columns: texts.map(named).collect(),
            unlabelled_rows: self.unlabelled + columns.unlabelled,
            identifying_column: self.votes.identifying.map(|place| named((place, &self.table().header()[place]))),
            stray_votes: strays.into_iter().map(stray).collect(),
            odd_labels: self.odd_labels(),
            never_abstaining: self.votes.never_abstaining.clone(),
            merged_spellings: merged.collect(),
            ..LeftOut::default()
        }
    }

    pub(crate) fn table(&self) -> &Table {
        self.votes.table()
    }

    pub(crate) fn odd_labels(&self) -> Vec<String> {
        self.votes.odd_labels()
    }

    pub(crate) fn known(&self) -> Known {
        Known {
            rules: self.first_spellings.clone(),
            not_rules: self.left_out().columns,
            labels: self.votes.sheet.columns.classes.labels().map(|class| class.name.clone()).collect(),
            abstentions: self.votes.abstentions.clone(),
            identifying: self.identifying.clone(),
        }
    }
}

impl Entries for Examples {
    type Entry = Case;

    /// The next labelled row.
    fn next_entry(&mut self) -> Result<Option<(Marks, Case)>, Error> {
        let is_text = self.votes.is_named_by_text;
        while let Some(row) = self.votes.next_row()? {
            let Some(label) = row.label else {
                self.unlabelled += 1;
                continue;
            };
            let mut votes = Fingerprint::default();
            for &(rule, class) in row.votes {
                votes = votes.with(self.rule_prints[rule].then(row.classes[class].fingerprint));
                if !row.classes[class].is_label {
                    self.strays.entry((rule, class)).or_insert((0, row.raw.line)).0 += 1;
                }
            }
            self.latest_label = Some(row.classes[label].fingerprint);
            self.ballot.clear();
            self.ballot.extend(row.votes.iter().map(|(_, class)| *class));
            let case = Case::new(row.votes.iter().map(|&(rule, class)| (rule, class == label)));
            let case = case.with_majority(majority(&mut self.ballot, label));
            let content = row.classes[label].fingerprint.then(row.raw.group.unwrap_or_default()).with(votes);
            let likeness =
                row.name.map(|name| Likeness { name: if is_text { name.then(votes) } else { name }, content: votes });
            return Ok(Some((Marks { id: row.raw.id, group: row.raw.group, content, likeness }, case)));
        }
        Ok(None)
    }

    fn file(&self) -> &str {
        self.table().file()
    }

    fn merges_repeats(&self) -> bool {
        !self.keep_repeats
    }

    fn label(&self) -> Option<Fingerprint> {
        self.latest_label
    }

    fn doubts_earlier(&self) -> bool {
        self.votes.is_in_doubt
    }
}

/// A tie for first place is no answer.
fn majority(ballot: &mut [ClassId], label: ClassId) -> Mark {
    ballot.sort_unstable();
    let (mut most, mut mark) = (0, Mark::Silent);
    for votes in ballot.chunk_by(|a, b| a == b) {
        if votes.len() > most {
            (most, mark) = (votes.len(), Mark::of(Some(votes[0] == label)));
        } else if votes.len() == most {
            mark = Mark::Silent;
        }
    }
    mark
}
