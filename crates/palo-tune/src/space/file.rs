//! Telling the formats of a space apart.

use palo_files::{Error, Source, numbered_lines};

use super::{
    LONGEST_FILE, Space, configspace,
    draft::{Draft, Role},
    irace, pcs,
    quotes::without_comment,
    r_syntax,
};

impl Space {
    /// Reads an irace parameter file, a PCS file in either syntax, or ConfigSpace's JSON or YAML.
    pub fn read(source: Source) -> Result<Self, Error> {
        Draft::default().with_file(source)?.finish()
    }
}

impl Draft {
    /// Adds an irace parameter file, a PCS file in either syntax, or ConfigSpace's JSON or YAML.
    pub fn with_file(mut self, source: Source) -> Result<Self, Error> {
        let (file, text) = (source.name().to_owned(), source.read_text(LONGEST_FILE)?);
        let (_, first) = lines(&text).next().ok_or_else(|| Error::new(&file, "it has no parameters"))?;
        if let Some(format) = configspace::format(first, &text) {
            return configspace::read(self, &file, &text, format);
        }
        let (is_irace, mut section) = (irace::recognises(first), irace::Section::default());
        for (number, line) in lines(&text) {
            self = self.reading(Error::new(&file, "").at(number), |draft| {
                if is_irace { irace::read_line(draft, line, &mut section) } else { pcs::read_line(draft, line) }
            })?;
        }
        Ok(section.digits.into_iter().fold(self, Self::with_digits))
    }

    /// Adds irace's file of forbidden combinations, one R expression to a line.
    pub fn with_forbidden_file(self, source: Source) -> Result<Self, Error> {
        let (file, text) = (source.name().to_owned(), source.read_text(LONGEST_FILE)?);
        lines(&text).try_fold(self, |draft, (number, line)| {
            draft.reading(Error::new(&file, "").at(number), |draft| {
                draft.defer(Role::Forbidden, line, r_syntax::parse);
                Ok(())
            })
        })
    }
}

/// Those that hold more than a comment.
fn lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    numbered_lines(text).map(|(number, line)| (number, without_comment(line))).filter(|(_, line)| !line.is_empty())
}
