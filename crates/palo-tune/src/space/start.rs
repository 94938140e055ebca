//! irace's configurations file, from which the default is read and in which a result is written.

use palo_files::{Error, Source, Table, folded, numbered_lines};

use super::{
    Configuration, LONGEST_FILE, Space,
    draft::{Draft, fault},
    quotes::{unquoted, unquoted_characters, without_comment},
};

impl Draft {
    /// Takes the default from a header of names and the first row of values under it, with `NA` for inactive ones.
    ///
    /// The cells are parted by spaces, as irace has them, or are those of any table.
    pub fn starting_from(mut self, source: Source) -> Result<Self, Error> {
        let (file, text) = (source.name().to_owned(), source.read_text(LONGEST_FILE)?);
        let rows = numbered_lines(&text).map(|(number, line)| (number, words(without_comment(line))));
        let rows: Vec<_> = rows.filter(|(_, cells)| !cells.is_empty()).take(2).collect();
        let is_table = |header: &[String]| header.iter().any(|name| name.contains([',', ';', '|']));
        let ((top, header), (line, mut row)) = match <[_; 2]>::try_from(rows) {
            Ok([header, row]) if !is_table(&header.1) => (header, row),
            Ok(_) => first_row(Source::from_bytes(&file, text))?,
            Err(_) => return Err(Error::new(file, "it needs a line of names and a line of values")),
        };
        let here = Error::new(&file, "").at(line);
        // R writes a name for each row, and no heading over those names.
        if row.len() == header.len() + 1 && row[0].parse::<u64>().is_ok() {
            row.remove(0);
        } else if row.len() != header.len() {
            return Err(fault(&here, format_args!("it has {} values for {} names", row.len(), header.len())));
        }
        for (name, value) in
            header.iter().zip(&row).filter(|(name, _)| !matches!(name.as_str(), "" | ".ID." | ".PARENT."))
        {
            let alike = || only_alike(self.parameters.iter().map(|parameter| &parameter.name), name);
            let place = self.names().find(name).or_else(|cause| alike().ok_or(cause));
            let place = place.map_err(|cause| Error::new(&file, cause).at(top))?;
            let parameter = &self.parameters[place];
            let alike = || only_alike(parameter.choices.iter().map(|choice| &choice.text), value);
            match parameter.parse(value).or_else(|cause| alike().map(|choice| choice as f64).ok_or(cause)) {
                Ok(raw) => self.parameters[place].default = Some(raw),
                Err(_) if matches!(value.as_str(), "NA" | "<NA>" | "") => {}
                Err(cause) => return Err(fault(&here, cause)),
            }
        }
        self.start = Some(here);
        Ok(self)
    }
}

/// The place of the one text that differs from `wanted` only in its letters' case or form.
fn only_alike<'a>(texts: impl Iterator<Item = &'a String>, wanted: &str) -> Option<usize> {
    let wanted = folded(wanted);
    let mut alike = texts.enumerate().filter(|(_, text)| folded(text) == wanted).map(|(place, _)| place);
    alike.next().filter(|_| alike.next().is_none())
}

type NumberedCells = (u64, Vec<String>);

fn first_row(source: Source) -> Result<(NumberedCells, NumberedCells), Error> {
    let mut table = Table::open(source, &[])?;
    let (header, empty) = (table.header().to_vec(), table.error("it has no line of values"));
    let row = table.next_row()?.ok_or(empty)?;
    let cells = (0..header.len()).map(|column| String::from_utf8_lossy(row.cell(column)).into_owned()).collect();
    Ok(((row.line() - 1, header), (row.line(), cells)))
}

pub(super) fn words(line: &str) -> Vec<String> {
    let gaps = unquoted_characters(line).filter(|(_, letter)| letter.is_whitespace());
    let mut from = 0;
    let cut = |(at, gap): (usize, char)| &line[std::mem::replace(&mut from, at + gap.len_utf8())..at];
    gaps.chain([(line.len(), ' ')]).map(cut).filter(|word| !word.is_empty()).map(|word| unquoted(word).into()).collect()
}

impl Space {
    /// A configuration as a file that irace, and [`Draft::starting_from`], can start from.
    pub fn configurations_file(&self, configuration: &Configuration) -> String {
        let cell = |text: &str| match text {
            _ if text.contains('"') => format!("'{text}'"),
            _ if text.is_empty() || text.contains([' ', '\t', '#', '\'']) => format!("\"{text}\""),
            _ => text.to_owned(),
        };
        let values = self.parameters.iter().zip(&configuration.0).map(|(parameter, raw)| parameter.value(*raw));
        let row: Vec<String> =
            values.map(|value| value.map_or("NA".into(), |value| cell(&value.to_string()))).collect();
        format!("{}\n{}\n", self.names().map(cell).collect::<Vec<_>>().join(" "), row.join(" "))
    }
}
