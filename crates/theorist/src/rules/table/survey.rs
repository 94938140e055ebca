//! Working out from the rows how rules abstain, and which columns are rules.

use foldhash::{HashMap, HashSet};
use palo_files::Error;

use super::{
    classes::{ClassId, MISSING},
    sheet::{Pending, Role, Sheet},
};

/// Names that give a column away, if it is blank or has values that are never a label.
const NOT_RULES: [&str; 10] =
    ["id", "index", "row", "text", "note", "notes", "comment", "comments", "remarks", "unnamed: 0"];
const LONGEST_CLASS: usize = 64;
/// On fewer rows, a rule may well fire on all of them.
const ENOUGH_TO_TELL: usize = 50;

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

    /// Gives every column of unknown role its role. One of the `not_rules` of an earlier table stays so, unless it is
    /// now plain that too few rows were seen then.
    pub fn assign_roles(&self, sheet: &mut Sheet, not_rules: &[String]) {
        let labels = sheet.columns.classes.labels().count();
        for column in 0..self.columns.len() {
            if sheet.columns.roles[column] == Role::Unknown {
                let is_blank = self.columns[column].keys().all(|class| *class == ClassId::EMPTY);
                let name = &sheet.table.header()[column];
                sheet.columns.roles[column] = match name.is_empty() {
                    true if is_blank => Role::Other,
                    false if not_rules.contains(name) && !self.has_only_labels(sheet, column) => Role::Text,
                    false if self.holds_votes(sheet, column, labels) => Role::Rule,
                    _ => Role::Text,
                };
            }
        }
    }

    fn has_only_labels(&self, sheet: &Sheet, column: usize) -> bool {
        let values = self.columns[column].keys().map(|class| &sheet.columns.classes[*class]);
        let mut filled = values.filter(|class| !class.silent).peekable();
        self.rows >= ENOUGH_TO_TELL && filled.peek().is_some() && filled.all(|class| class.is_label)
    }

    /// A column is a rule if its values are labels. A few that are not may be a rule's mistakes, and many may not.
    fn holds_votes(&self, sheet: &Sheet, column: usize, labels: usize) -> bool {
        let classes = &sheet.columns.classes;
        let values = || self.columns[column].iter().map(|(class, count)| (&classes[*class], *count));
        let strays = || values().filter(|(class, _)| !class.silent && !class.is_label);
        let filled: usize = values().filter(|(class, _)| !class.silent).map(|(_, count)| count).sum();
        let (stray_kinds, stray_cells) = (strays().count(), strays().map(|(_, count)| count).sum::<usize>());
        let is_named_otherwise = NOT_RULES.contains(&sheet.table.header()[column].to_lowercase().as_str());
        if is_named_otherwise || stray_kinds == 0 {
            return stray_kinds == 0 && !(is_named_otherwise && filled == 0);
        }
        match (filled < self.rows, stray_cells < filled) {
            (true, true) => stray_cells * 2 < filled || stray_kinds <= labels.max(2),
            (true, false) => stray_kinds == 1 && strays().all(|(class, _)| class.name.len() <= LONGEST_CLASS),
            (false, true) => stray_kinds == 1 && values().count() < self.rows,
            (false, false) => false,
        }
    }

    /// The columns taken for rules that fire on every row, as a true/false column or a feature would.
    pub fn never_abstaining(&self, sheet: &Sheet) -> Vec<String> {
        let fires_always =
            |counts: &HashMap<ClassId, usize>| counts.keys().all(|class| !sheet.columns.classes[*class].silent);
        let rules = self.rules(sheet).filter(|(_, counts)| self.rows >= ENOUGH_TO_TELL && fires_always(counts));
        rules.map(|(column, _)| sheet.table.header()[column].clone()).collect()
    }

    fn rules<'a>(&'a self, sheet: &'a Sheet) -> impl Iterator<Item = (usize, &'a HashMap<ClassId, usize>)> {
        self.columns.iter().enumerate().filter(|(column, _)| sheet.columns.roles[*column] == Role::Rule)
    }

    /// The classes that the rules use.
    pub fn votes(&self, sheet: &Sheet) -> HashSet<ClassId> {
        self.rules(sheet).flat_map(|(_, counts)| counts.keys().copied()).collect()
    }

    /// Whether any rule ever fires.
    pub fn has_votes(&self, sheet: &Sheet) -> bool {
        let rules = self.columns.iter().zip(&sheet.columns.roles);
        let rules = rules.filter(|(_, role)| matches!(role, Role::Rule | Role::Flag(_)));
        rules.flat_map(|(counts, _)| counts.keys()).any(|class| !sheet.columns.classes[*class].silent)
    }

    /// Whether rules usually abstain with something other than `marker`. A stray blank cell or column does not show it.
    pub fn abstains_without(&self, marker: ClassId, sheet: &Sheet) -> bool {
        let classes = &sheet.columns.classes;
        let is_other = |class: ClassId| {
            class != marker && classes[class].silent && !(classes[class].is_label && classes.is_presumed_silent(class))
        };
        let (mut rules, mut abstaining, mut other_cells, mut marker_cells) = (0, 0, 0, 0);
        for (_, counts) in self.rules(sheet) {
            let others: usize = counts.iter().filter(|(class, _)| is_other(**class)).map(|(_, count)| count).sum();
            if others < self.rows {
                rules += 1;
                abstaining += usize::from(others > 0);
                other_cells += others;
                marker_cells += counts.get(&marker).copied().unwrap_or(0);
            }
        }
        2 * abstaining >= rules && 20 * other_cells >= marker_cells
    }

    /// Refuses a table in which 0 is never a label, and is all that rules could abstain with.
    pub fn check_zero(&self, sheet: &Sheet) -> Result<(), Error> {
        let classes = &sheet.columns.classes;
        let Some((zero, _)) = classes.iter().find(|(_, it)| it.key == "0" && !it.is_label && !it.silent) else {
            return Ok(());
        };
        let voting = self.rules(sheet).filter(|(_, counts)| counts.contains_key(&zero)).count();
        let is_usual = 2 * voting > self.rules(sheet).count() && !self.abstains_without(zero, sheet);
        if is_usual && self.rows >= ENOUGH_TO_TELL && classes.labels().count() > 1 {
            return Err(sheet.table.error(
                "rules vote 0, which is never a label. Use --abstain 0 if it means no vote, or --abstain= if it is a class",
            ));
        }
        Ok(())
    }

    /// Decides whether a value such as −1 or `NA` that is also a label is a class. It is if rules abstain otherwise.
    pub fn settle_abstentions(&self, sheet: &mut Sheet, pending: &Pending) -> Result<(), Error> {
        let (votes, classes, mut are_classes) = (self.votes(sheet), &sheet.columns.classes, Vec::new());
        for (id, class) in classes.iter().filter(|(id, class)| class.is_label && classes.is_presumed_silent(*id)) {
            let (voted, abstains_otherwise) = (votes.contains(&id), self.abstains_without(id, sheet));
            if class.is_one_of(&MISSING) {
                are_classes.extend((voted && abstains_otherwise).then_some(id));
            } else if abstains_otherwise || !(voted || class.key == "-1") {
                are_classes.push(id);
            } else {
                let line = pending.rows.iter().find(|row| row.label == id).map(|row| row.line);
                return Err(Error { line, ..ambiguous(sheet, id) });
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
