//! Scores that exist already: every candidate on every problem.

use std::collections::HashMap;

use palo_files::{Source, composed, folded, plain_number, quoted_list};
use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;

use super::{
    cells::{ScoreRow, Sheet},
    direction::is_higher_better_in_all,
    estimates::ranked,
    layout::{Columns, Layout, TableShape},
    odd_columns::{check_all_are_candidates, check_units_agree, is_marks},
    pairwise::PairwiseTests,
    ranking::{Exact, Ranking},
    scores::{Scores, Terms},
    spelling::ScoreReader,
};
use crate::{Error, compare::pair::check_range};

/// The most candidates times problems.
const MOST_CELLS: usize = 200_000_000;
/// How the name of a row of totals ends.
const TOTALS: &str = "total sum mean average avg overall";

/// A table of scores, of which the first candidate is the one to beat.
///
/// ```
/// use palo_tune::{Columns, ScoreTable, Terms, palo_files::Source};
///
/// let rows = (0..60).map(|row| format!("q{row},{},{},1\n", row % 2, row % 3 / 2));
/// let text = format!("id,current,short,polite\n{}", rows.collect::<String>());
/// let table = ScoreTable::read(Source::from_bytes("scores.csv", text), &Columns::default(), None)?;
/// assert_eq!(table.names[2], "polite");
/// assert_eq!(table.rank(Terms { maximise: true, ..Terms::default() })?.result(), 2);
/// # Ok::<(), palo_tune::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ScoreTable {
    /// The candidates.
    pub names: Vec<String>,
    /// For each of them, its score on each row.
    pub columns: Vec<Vec<f64>>,
    /// For each row, any number that it shares with those of its group. A group is one problem.
    pub groups: Option<Vec<usize>>,
    /// Whether higher is better, if its header or its units tell, or a wide table has only right and wrong.
    pub maximise: Option<bool>,
    /// What to know of how it was read.
    pub notes: Vec<String>,
}

impl ScoreTable {
    /// Reads CSV or JSON Lines, wide or long. A score that is missing, or outside `range`, is refused with its line.
    pub fn read(source: Source, named: &Columns, range: Option<(f64, f64)>) -> Result<Self, Error> {
        let (file, mut sheet) = (source.name().to_owned(), Sheet::open(source, &named.named())?);
        let (header, mut reader) = (sheet.header().to_vec(), None);
        let fault = |line: u64, cause: String| palo_files::Error::new(&file, cause).at(line);
        while let Some(row) = sheet.next_row()? {
            if row.is_blank() {
                continue;
            }
            let reader = match &mut reader {
                Some(reader) => reader,
                none => {
                    none.insert(Reader::new(&header, &row, named, range).map_err(|cause| fault(row.line(), cause))?)
                }
            };
            reader.take(&row).map_err(|cause| fault(row.line(), cause))?;
        }
        let reader = reader.ok_or_else(|| palo_files::Error::new(&file, "it has no scores"))?;
        Ok(reader.finish().map_err(|(line, cause)| fault(line, cause))?)
    }

    /// Makes the candidate of this name the first.
    pub fn against(mut self, name: &str) -> Result<Self, Error> {
        let unknown = || Error::Setting(format!("there is no candidate {name:?}, only {}", quoted_list(&self.names)));
        let place = self.names.iter().position(|it| it == name).ok_or_else(unknown)?;
        self.names[..=place].rotate_right(1);
        self.columns[..=place].rotate_right(1);
        Ok(self)
    }

    /// Ranks the candidates by their means. The claims are about whatever the rows, or the groups, are a sample of.
    pub fn rank(mut self, terms: Terms) -> Result<Ranking, Error> {
        let (mut tests, rows) = (PairwiseTests::new(self.columns.len(), terms)?, self.columns[0].len());
        if self.columns.iter().map(Vec::len).chain(self.groups.as_ref().map(Vec::len)).any(|len| len != rows) {
            return Err(Error::Setting("every candidate needs a score on every row, and every row a group".into()));
        }
        self.columns.iter().flatten().try_for_each(|score| check_range(*score, terms.range))?;
        let mut numbers = Numbering::default();
        let problems: Vec<usize> =
            (0..rows).map(|row| numbers.of(self.groups.as_ref().map_or(row, |it| it[row]))).collect();
        // A file is often sorted, and the tests need a random order.
        let mut shuffled: Vec<usize> = (0..numbers.0.len()).collect();
        shuffled.shuffle(&mut Pcg64::seed_from_u64(terms.seed));
        let mut sizes = vec![0; shuffled.len()];
        problems.iter().for_each(|problem| sizes[shuffled[*problem]] += 1);

        let order = ranked(self.columns.iter().map(|column| terms.sign() * column.iter().sum::<f64>()));
        for column in &mut self.columns {
            let mut totals = vec![0.0; sizes.len()];
            problems.iter().zip(&*column).for_each(|(problem, score)| totals[shuffled[*problem]] += score);
            *column = totals.into_iter().zip(&sizes).map(|(total, size)| total / *size as f64).collect();
        }
        Ok(Ranking::new(&order, &Scores { columns: self.columns, sizes }, &Exact::default(), &mut tests, &terms))
    }
}

/// Numbers things from 0 as they are first met.
#[derive(Default)]
struct Numbering<T>(HashMap<T, usize>);

impl<T: Eq + std::hash::Hash> Numbering<T> {
    fn of(&mut self, key: T) -> usize {
        let next = self.0.len();
        *self.0.entry(key).or_insert(next)
    }
}

struct Reader<'a> {
    header: &'a [String],
    layout: Layout,
    /// Whether the user has said which columns are candidates.
    is_listed: bool,
    spelling: ScoreReader,
    /// The column that names the measure, and what the first row has there.
    measure: Option<(usize, String)>,
    range: Option<(f64, f64)>,
    table: ScoreTable,
    candidates: Numbering<String>,
    groups: Numbering<String>,
    /// A problem's name counts within its group.
    rows: Numbering<(usize, String)>,
    /// The line on which each row was first met.
    lines: Vec<u64>,
    /// For a candidate and a row, the scores beyond the first, all of which are added up in its cell.
    repeats: HashMap<[usize; 2], u32>,
    /// For each column of text, its cells that hold scores.
    scores_in_texts: HashMap<usize, usize>,
}

impl<'a> Reader<'a> {
    fn new(header: &'a [String], first: &ScoreRow, named: &Columns, range: Option<(f64, f64)>) -> Result<Self, String> {
        let layout = Layout::find(header, first, named)?;
        let mut table = ScoreTable { groups: layout.group.map(|_| Vec::new()), ..ScoreTable::default() };
        table.maximise = layout.maximise;
        let measure = layout.measure.map(|column| (column, first.text(column).to_owned()));
        let (mut candidates, groups, rows, lines, repeats, scores_in_texts): (Numbering<String>, _, _, _, _, _) =
            Default::default();
        if let TableShape::Wide { candidates: columns, texts, .. } = &layout.shape {
            for name in columns.iter().map(|column| &header[*column]) {
                if candidates.of(name.clone()) < table.names.len() {
                    return Err(format!("two columns are named {name:?}"));
                }
                table.names.push(name.clone());
            }
            table.columns = vec![Vec::new(); columns.len()];
            let texts: Vec<&String> = texts.iter().map(|column| &header[*column]).filter(|it| !it.is_empty()).collect();
            table.notes.extend(
                (!texts.is_empty()).then(|| format!("these columns are not candidates: {}", quoted_list(&texts))),
            );
        }
        let (is_listed, spelling) = (!named.candidates.is_empty(), ScoreReader::default());
        Ok(Self {
            header,
            layout,
            is_listed,
            spelling,
            measure,
            range,
            table,
            candidates,
            groups,
            rows,
            lines,
            repeats,
            scores_in_texts,
        })
    }

    fn label(&self, row: &ScoreRow, column: usize) -> Result<String, String> {
        let text = row.text(column);
        if text.is_empty() {
            return Err(format!("the column {:?} is empty", self.header[column]));
        }
        Ok(composed(text).unwrap_or_else(|| plain_number(text).into_owned()))
    }

    fn take(&mut self, row: &ScoreRow) -> Result<(), String> {
        if let Some((column, first)) =
            self.measure.as_ref().filter(|(it, first)| !row.text(*it).eq_ignore_ascii_case(first))
        {
            let (name, other) = (&self.header[*column], row.text(*column));
            return Err(format!("the column {name:?} has both {first:?} and {other:?}; keep the rows of one measure"));
        }
        let group = self.layout.group.map(|column| self.label(row, column)).transpose()?;
        let group = group.map_or(0, |group| self.groups.of(group));
        let problem = self.layout.problem.map(|column| self.label(row, column)).transpose()?;
        let place = problem.map_or(self.lines.len(), |problem| self.rows.of((group, problem)));
        if place == self.lines.len() {
            self.lines.push(row.line());
            self.table.groups.iter_mut().for_each(|groups| groups.push(group));
        }
        let mut cells = Vec::new();
        match &self.layout.shape {
            TableShape::Wide { candidates, guessed, .. } => {
                if let Some(name) = row.stranger() {
                    return Err(format!("{name:?} is not in the first row, and every candidate needs every problem"));
                }
                cells.extend(candidates.iter().copied().enumerate());
                for column in guessed.iter().filter(|column| row.has_score(**column)) {
                    *self.scores_in_texts.entry(*column).or_default() += 1;
                }
            }
            TableShape::Long { candidate, score } => {
                let name = row.text(*candidate);
                let candidate = self.candidates.of(self.label(row, *candidate)?);
                if candidate == self.table.names.len() {
                    self.table.names.push(name.to_owned());
                    self.table.columns.push(Vec::new());
                }
                cells.push((candidate, *score));
            }
        }
        if self.table.names.len() * self.lines.len() > MOST_CELLS {
            return Err(format!("the candidates times the problems are more than {MOST_CELLS}"));
        }
        cells.into_iter().try_for_each(|(candidate, column)| self.put(candidate, place, row, column))
    }

    #[inline]
    fn put(&mut self, candidate: usize, place: usize, row: &ScoreRow, column: usize) -> Result<(), String> {
        let name = &self.table.names[candidate];
        let text = row.text(column);
        let score = self.spelling.read(text, row.line())?.ok_or_else(|| match text {
            "" => format!("{name:?} has no score here; give it one, or drop the problem for every candidate"),
            text => format!("the score of {name:?} is {}, which is not a number", quoted_list(&[text])),
        })?;
        check_range(score, self.range).map_err(|cause| format!("{name:?}: {cause}"))?;
        let scores = &mut self.table.columns[candidate];
        if scores.len() <= place {
            scores.resize(place + 1, f64::NAN);
        }
        if scores[place].is_nan() {
            scores[place] = score;
        } else {
            scores[place] += score;
            *self.repeats.entry([candidate, place]).or_default() += 1;
        }
        Ok(())
    }

    /// Leaves out a spreadsheet's last row of totals, and a first column that only numbers the rows.
    fn drop_margins(&mut self) {
        let TableShape::Wide { .. } = self.layout.shape else { return };
        let (table, last) = (&mut self.table, self.lines.len() - 1);
        let is_total =
            |name: &str| TOTALS.split(' ').any(|total| folded(name).trim_end_matches([':', 's']).ends_with(total));
        let sums_up = |column: &Vec<f64>| {
            let sum: f64 = column[..last].iter().sum();
            [sum, sum / last as f64].iter().any(|total| (total - column[last]).abs() <= 0.01 * total.abs().max(1.0))
        };
        let is_named = self.rows.0.iter().any(|((_, name), row)| *row == last && is_total(name));
        if is_named && last > 1 && self.repeats.is_empty() && table.columns.iter().all(sums_up) {
            table.columns.iter_mut().for_each(|column| column.truncate(last));
            table.groups.iter_mut().for_each(|groups| groups.truncate(last));
            table.notes.push(format!("line {} sums up the others, and was left out", self.lines.remove(last)));
        }
        let counts_up = table.columns[0].windows(2).all(|pair| pair[1] == pair[0] + 1.0);
        if counts_up
            && !self.is_listed
            && self.lines.len() > 4
            && self.layout.problem.is_none()
            && table.columns.len() > 2
        {
            table.columns.remove(0);
            table
                .notes
                .push(format!("the column {:?} numbers the rows, and is not a candidate", table.names.remove(0)));
        }
    }

    /// Checks that a wide table's columns measure one thing, and finds which way is better in it.
    fn settle_wide(&mut self) -> Result<(), String> {
        let TableShape::Wide { .. } = self.layout.shape else { return Ok(()) };
        let ScoreTable { names, columns, maximise, .. } = &mut self.table;
        if !self.is_listed {
            check_all_are_candidates(names, columns)?;
        }
        // Units in the cells have been converted, whatever the header says.
        if maximise.is_none() {
            check_units_agree(names)?;
            let are_marks = || columns.iter().all(|column| is_marks(column));
            *maximise = is_higher_better_in_all(names).or_else(|| are_marks().then_some(true));
        }
        Ok(())
    }

    /// A fault comes with its line.
    fn finish(mut self) -> Result<ScoreTable, (u64, String)> {
        self.spelling.doubt().map_or(Ok(()), Err)?;
        self.drop_margins();
        let rows = self.lines.len();
        let is_mostly_scores =
            |column: &usize| self.scores_in_texts.get(column).is_some_and(|scores| 2 * scores > rows);
        if let Some(column) = (0..self.header.len()).find(is_mostly_scores) {
            let cause = format!("the column {:?} mostly holds scores, but not in this row", self.header[column]);
            return Err((self.lines[0], cause));
        } else if self.table.names.len() < 2 {
            return Err((self.lines[0], format!("{:?} is the only candidate", self.table.names[0])));
        }
        for (name, column) in self.table.names.iter().zip(&mut self.table.columns) {
            column.resize(rows, f64::NAN);
            if let Some(row) = column.iter().position(|score| score.is_nan()) {
                let lacking = column.iter().filter(|score| score.is_nan()).count();
                let cause = format!(
                    "{name:?} has no score for this row's problem, and lacks {lacking} of the {rows} in all; give them, \
                     or drop those problems for every candidate"
                );
                return Err((self.lines[row], cause));
            }
        }
        for ([candidate, row], repeats) in &self.repeats {
            self.table.columns[*candidate][*row] /= f64::from(repeats + 1);
        }
        self.settle_wide().map_err(|cause| (self.lines[0], cause))?;
        if let Some(column) = self.layout.problem.filter(|_| !self.repeats.is_empty()) {
            let name = &self.header[column];
            self.table.notes.push(format!("scores that share their {name:?} were averaged, which leaves {rows} rows"));
        }
        Ok(self.table)
    }
}
