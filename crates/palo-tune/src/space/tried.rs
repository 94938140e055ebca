//! A file of configurations to run first: an export of earlier runs, any other table, or irace's configurations file.

use std::collections::{BTreeMap, HashMap};

use palo_files::{Error, Source, Table, folded, numbered_lines};
use palo_stats::Moments;

use super::{Configuration, LONGEST_FILE, Space, quotes::without_comment, start::words};

/// The columns of an export that are not parameters, and those that R and irace add.
const OTHER_COLUMNS: [&str; 11] =
    ["instance", "seed", "cost", "status", "purpose", "seconds", "limited", "also", "", ".ID.", ".PARENT."];

/// A line's number and its cells.
type Row = (u64, Vec<String>);

impl Space {
    /// What an export calls one of its own columns, which may be the name of a parameter too.
    pub fn column_beside(&self, name: &str) -> String {
        if self.names().any(|taken| taken == name) { self.column_beside(&format!("run_{name}")) } else { name.into() }
    }

    /// The different configurations in a file with a column for each parameter. A missing value is the default.
    ///
    /// If the file has a `cost` column, they are the `most` that did best, the best first, and none that ever failed.
    pub fn read_configurations(
        &self,
        source: Source,
        maximise: bool,
        most: usize,
    ) -> Result<Vec<Configuration>, Error> {
        let file = source.name().to_owned();
        let ((top, header), rows) = rows(source)?;
        let column = |name: &str| {
            let exact = header.iter().position(|heading| heading == name);
            exact.or_else(|| {
                header.iter().position(|it| folded(as_typed(it)) == folded(name) && self.names().all(|name| name != it))
            })
        };
        let parameters: Vec<(&str, usize)> = self.names().filter_map(|name| Some((name, column(name)?))).collect();
        let others = OTHER_COLUMNS.map(|name| column(&self.column_beside(name)));
        let is_known = |at: &usize| others.contains(&Some(*at)) || parameters.iter().any(|(_, known)| known == at);
        if let Some(unknown) = (0..header.len()).find(|at| !is_known(at)) {
            return Err(Error::new(file, format_args!("there is no parameter called {:?}", header[unknown])).at(top));
        } else if rows.is_empty() || parameters.is_empty() {
            return Err(Error::new(file, "it needs a line of parameters' names and a line of values"));
        }

        let [instance, _, cost, ..] = others;
        let mut runs = Vec::new();
        for (line, cells) in &rows {
            let fault = |cause: String| Error::new(&file, cause).at(*line);
            if cells.len() != header.len() {
                return Err(fault(format!("it has {} values for {} names", cells.len(), header.len())));
            }
            let texts: BTreeMap<_, _> =
                parameters.iter().map(|(name, at)| (*name, as_typed(&cells[*at]).into())).collect();
            let cost = cost.and_then(|at| cells[at].trim().parse::<f64>().ok()).filter(|cost| cost.is_finite());
            let is_sound = others[3].is_none_or(|status| cells[status] == "ok");
            let cost = cost.filter(|_| is_sound).map(|cost| if maximise { -cost } else { cost });
            runs.push((self.configuration(&texts).map_err(fault)?, instance.map(|at| cells[at].as_str()), cost));
        }
        Ok(ranked(runs, cost.map(|_| most)))
    }
}

/// Each configuration once: in their order, or the `most` that most often beat the other runs on the same instance.
fn ranked(runs: Vec<(Configuration, Option<&str>, Option<f64>)>, most: Option<usize>) -> Vec<Configuration> {
    let mut costs: HashMap<Option<&str>, Vec<f64>> = HashMap::new();
    runs.iter().for_each(|(_, instance, cost)| costs.entry(*instance).or_default().extend(cost));
    costs.values_mut().for_each(|costs| costs.sort_by(f64::total_cmp));
    let (mut order, mut ranks) = (Vec::new(), HashMap::<Configuration, Option<Moments>>::new());
    for (configuration, instance, cost) in runs {
        let rank =
            |cost| costs[&instance].partition_point(|other| *other < cost) as f64 / costs[&instance].len() as f64;
        let ranks = ranks.entry(configuration.clone()).or_insert_with(|| {
            order.push(configuration);
            Some(Moments::default())
        });
        match cost {
            Some(cost) => ranks.iter_mut().for_each(|ranks| ranks.observe(rank(cost))),
            None => *ranks = None,
        }
    }
    let Some(most) = most else { return order };
    let mut order: Vec<_> = order.into_iter().filter_map(|it| Some((ranks[&it]?.mean(), it))).collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    order.into_iter().take(most).map(|(_, configuration)| configuration).collect()
}

/// Without the apostrophe that keeps a spreadsheet from taking it for a formula.
fn as_typed(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(cell)
}

/// The header and the rows. The cells are parted by spaces, as irace has them, or are those of any table.
fn rows(source: Source) -> Result<(Row, Vec<Row>), Error> {
    let (file, text) = (source.name().to_owned(), source.read_text(LONGEST_FILE)?);
    let mut lines = numbered_lines(&text).filter(|(_, line)| !without_comment(line).is_empty());
    let (top, header) = lines.next().ok_or_else(|| Error::new(&file, "it is empty"))?;
    if !header.contains([',', ';', '|', '\t']) && !header.starts_with("sep=") {
        let header = words(without_comment(header));
        let row = |(number, line)| {
            let mut cells = words(without_comment(line));
            // R writes a name for each row, and no heading over those names.
            cells.drain(..usize::from(cells.len() == header.len() + 1 && cells[0].parse::<u64>().is_ok()));
            (number, cells)
        };
        let rows = lines.map(row).collect();
        return Ok(((top, header), rows));
    }
    let mut table = Table::open(Source::from_bytes(&file, text.clone()), &[])?;
    let (header, mut rows) = (table.header().to_vec(), Vec::new());
    while let Some(row) = table.next_row()? {
        let cell = |column| String::from_utf8_lossy(row.cell(column)).into_owned();
        rows.extend((!row.is_blank()).then(|| (row.line(), (0..header.len()).map(cell).collect())));
    }
    Ok(((top, header), rows))
}
