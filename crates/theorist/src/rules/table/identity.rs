//! Finding the column that identifies a row, by which copies of a row are told from rows that only vote alike.

use std::hash::BuildHasher;

use foldhash::{HashMap, fast::FixedState};

use super::sheet::{Pending, RawRow, Role, Sheet};

/// So many rows are enough to tell.
const MOST_ROWS: usize = 1 << 14;
/// A column with fewer values is a category, unless it looks like an id or a text.
const FEWEST_VALUES: usize = 20;
/// Rows that share an id differ at most this often, as a share of how often any two rows do.
const RARELY: f64 = 0.1;

/// The column whose equal values go with equal rows. Of several it is the `earlier` one, or else the one that repeats most.
pub(super) fn identifying_column(sheet: &Sheet, pending: &Pending, earlier: Option<&str>) -> Option<usize> {
    let (columns, rows) = (&sheet.columns, &pending.rows[..pending.rows.len().min(MOST_ROWS)]);
    let candidates = Some(columns.may_identify()).filter(|candidates| !candidates.is_empty())?;
    let votes = |row: &RawRow| {
        let is_vote = |cell: &&(u32, _)| {
            matches!(columns.roles[cell.0 as usize], Role::Rule | Role::Flag(_)) && !columns.classes[cell.1].silent
        };
        pending.cells(row).iter().filter(is_vote).fold(0, |hash, cell| FixedState::default().hash_one((hash, cell)))
    };
    let votes: Vec<u64> = rows.iter().map(votes).collect();
    let labelled =
        rows.iter().zip(&votes).map(|(row, votes)| FixedState::default().hash_one((row.label, votes))).collect();
    let [votes, labelled] = [votes, labelled].map(Contents::new);

    let decider = |column: usize| {
        let is_earlier = earlier == Some(&sheet.table.header()[column]);
        let is_likely = is_earlier || columns.looks_identifying(column);
        // Copies of a text may be labelled differently. A feature may settle the votes, but hardly the label too.
        let contents = if is_likely { &votes } else { &labelled };
        let (mut firsts, mut again, mut differing) = (HashMap::default(), 0, 0);
        for (value, content) in
            rows.iter().zip(&contents.of_rows).filter_map(|(row, it)| Some((columns.value(pending, row, column)?, it)))
        {
            let known = firsts.len();
            differing += u32::from(*firsts.entry(value).or_insert(content) != content);
            again += u32::from(firsts.len() == known);
        }
        let allowed = RARELY * contents.chance_to_differ * f64::from(again);
        let identifies = match is_likely {
            // A noisy rule may vote otherwise on some copies of a text.
            true if columns.has_sentence(column) && firsts.len() >= FEWEST_VALUES => true,
            true => !firsts.is_empty() && f64::from(differing) <= allowed,
            false => firsts.len() >= FEWEST_VALUES && (again == 0 || f64::from(differing) < allowed),
        };
        // An id may begin again in the next file, or be new for each copy, whereas a text is the row itself.
        identifies.then(|| ((is_earlier, again, columns.has_sentence(column), is_likely), column))
    };
    candidates.into_iter().filter_map(decider).max().map(|(_, column)| column)
}

/// A hash of each row.
struct Contents {
    of_rows: Vec<u64>,
    /// The chance that two rows drawn at random differ.
    chance_to_differ: f64,
}

impl Contents {
    fn new(of_rows: Vec<u64>) -> Self {
        let mut sorted = of_rows.clone();
        sorted.sort_unstable();
        let equal_pairs: usize = sorted.chunk_by(|a, b| a == b).map(|same| same.len().pow(2)).sum();
        Self { chance_to_differ: 1.0 - equal_pairs as f64 / sorted.len().pow(2) as f64, of_rows }
    }
}
