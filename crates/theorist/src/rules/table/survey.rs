//! Working out from the rows how rules abstain, and which columns are rules.

use foldhash::{HashMap, HashSet};
use palo_files::Error;

use super::{
    classes::{ClassId, MISSING, TWO_FACED},
    sheet::{Pending, Role, Sheet},
};

/// Names that give a column away, if it also has values that are never a label.
const NOT_RULES: [&str; 10] =
    ["id", "index", "row", "text", "note", "notes", "comment", "comments", "remarks", "unnamed: 0"];
const LONGEST_CLASS: usize = 64;

/// How often each column has each class.
pub(super) struct Survey {
    rows: usize,
    columns: Vec<HashMap<ClassId, usize>>,
}

impl Survey {
    pub fn of(sheet: &Sheet, pending: &Pending) -> Self {
        let mut columns = vec![HashMap::default(); sheet.columns.roles.len()];
        for row in &pending.rows {
            for &(column, class) in pending.cells(row) {
                *columns[column as usize].entry(class).or_default() += 1;
            }
        }
        let rows = pending.rows.len();
        for counts in &mut columns {
            let unstored = rows - counts.values().sum::<usize>();
            *counts.entry(sheet.columns.filler()).or_default() += unstored;
            counts.retain(|_, count| *count > 0);
        }
        Self { rows, columns }
    }

    /// Gives every column of unknown role its role.
    pub fn assign_roles(&self, sheet: &mut Sheet) {
        let labels = sheet.columns.classes.labels().count();
        for column in 0..self.columns.len() {
            if sheet.columns.roles[column] == Role::Unknown {
                let is_blank = self.columns[column].keys().all(|class| *class == ClassId::EMPTY);
                sheet.columns.roles[column] = match sheet.table.header()[column].is_empty() {
                    true if is_blank => Role::Other,
                    false if self.holds_votes(sheet, column, labels) => Role::Rule,
                    _ => Role::Text,
                };
            }
        }
    }

    /// A column is a rule if its values are labels. A few that are not may be a rule's mistakes, and many may not.
    fn holds_votes(&self, sheet: &Sheet, column: usize, labels: usize) -> bool {
        let classes = &sheet.columns.classes;
        let values = || self.columns[column].iter().map(|(class, count)| (&classes[*class], *count));
        let strays = || values().filter(|(class, _)| !class.silent && !class.is_label);
        let filled: usize = values().filter(|(class, _)| !class.silent).map(|(_, count)| count).sum();
        let (stray_kinds, stray_cells) = (strays().count(), strays().map(|(_, count)| count).sum::<usize>());
        if stray_kinds == 0 {
            return true;
        }
        if NOT_RULES.contains(&sheet.table.header()[column].to_lowercase().as_str()) {
            return false;
        }
        let abstains = filled < self.rows;
        let mostly_labels = stray_cells * 2 < filled;
        let class_like = strays().all(|(class, _)| class.name.len() <= LONGEST_CLASS);
        match abstains {
            true if stray_cells == filled => stray_kinds <= 2 && class_like,
            true => mostly_labels || stray_kinds <= labels.max(2),
            false if values().count() == self.rows => false,
            false => stray_cells < filled && stray_kinds <= if mostly_labels { labels.max(2) } else { 1 },
        }
    }

    /// The classes that the rules use.
    pub fn votes(&self, sheet: &Sheet) -> HashSet<ClassId> {
        let rules = self.columns.iter().zip(&sheet.columns.roles).filter(|(_, role)| **role == Role::Rule);
        rules.flat_map(|(counts, _)| counts.keys().copied()).collect()
    }

    /// Whether any rule ever fires.
    pub fn has_votes(&self, sheet: &Sheet) -> bool {
        let rules = self.columns.iter().zip(&sheet.columns.roles);
        let rules = rules.filter(|(_, role)| matches!(role, Role::Rule | Role::Flag(_)));
        rules.flat_map(|(counts, _)| counts.keys()).any(|class| !sheet.columns.classes[*class].silent)
    }

    /// Decides whether a value such as −1 or `NA` that is also a label is a class. It is if rules abstain otherwise.
    pub fn settle_abstentions(&self, sheet: &mut Sheet, pending: &Pending) -> Result<(), Error> {
        if sheet.columns.classes.told_how_rules_abstain() {
            return Ok(());
        }
        let (votes, classes) = (self.votes(sheet), &sheet.columns.classes);
        let abstains_otherwise = votes.is_empty()
            || votes
                .iter()
                .any(|&class| classes[class].silent && (class == ClassId::EMPTY || !classes[class].is_label));
        let mut are_classes = Vec::new();
        for (id, class) in classes.iter().filter(|(_, class)| class.is_label && class.silent) {
            let voted = votes.contains(&id);
            if class.is_one_of(&MISSING) {
                are_classes.extend((voted && abstains_otherwise).then_some(id));
            } else if class.is_one_of(&TWO_FACED) {
                if !abstains_otherwise && (voted || class.key == "-1") {
                    let line = pending.rows.iter().find(|row| row.label == id).map(|row| row.line);
                    return Err(Error { line, ..ambiguous(sheet, id) });
                }
                are_classes.push(id);
            }
        }
        are_classes.into_iter().for_each(|id| sheet.columns.classes[id].silent = false);
        Ok(())
    }
}

pub(super) fn ambiguous(sheet: &Sheet, label: ClassId) -> Error {
    let name = &sheet.columns.classes[label].name;
    sheet.table.error(format_args!(
        "{name} is a label here, so it is unclear how rules abstain. Use --abstain={name} if it means no vote and no \
         label, --abstain= if only empty cells do, or --abstain=VALUE"
    ))
}
