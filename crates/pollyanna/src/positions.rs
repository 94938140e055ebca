//! Reading positions and examples, one line of JSON each.

use palo_files::{Error, Fingerprint, Source};
use serde_json::{Map, Value};

use crate::{
    Domain, Items, Lesson,
    domain::{field, list_field},
};

const LONGEST_LINE: usize = 1 << 20;

/// The positions in a file or a pipe, as they arrive. Blank lines, comments and Markdown's fences are passed over.
pub struct Positions<'a, D> {
    domain: &'a D,
    text: palo_files::Lines,
}

/// One position that keeps the rules.
pub struct Line<P> {
    /// Where it is, from 1.
    pub number: u64,
    /// The situation.
    pub position: P,
    /// The teacher's options, if they are given.
    pub choice: Option<Items>,
    fields: Map<String, Value>,
}

impl<'a, D: Domain> Positions<'a, D> {
    /// Begins to read.
    pub fn open(domain: &'a D, source: Source) -> Result<Self, Error> {
        Ok(Self { domain, text: palo_files::Lines::open(source, LONGEST_LINE)? })
    }

    pub(crate) fn file(&self) -> &str {
        self.text.file()
    }

    fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(self.file(), cause).at(self.text.number())
    }

    /// The lesson in the latest line, which must have a choice.
    pub fn lesson(&self, line: &Line<D::Position>) -> Result<Lesson<D::Position>, Error> {
        let choice = line.choice.ok_or_else(|| self.fault("it has no \"choice\""))?;
        Ok(Lesson { position: line.position.clone(), choice })
    }

    /// What a field of the latest line is known by.
    pub(crate) fn key(&self, line: &Line<D::Position>, name: &str) -> Result<Fingerprint, Error> {
        let value = field(&line.fields, name).map_err(|cause| self.fault(cause))?;
        let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
        if text.is_empty() {
            return Err(self.fault(format_args!("its {name:?} is blank")));
        }
        Ok(Fingerprint::of(&palo_files::plain_number(&text)))
    }

    fn parse(&self, text: &str) -> Result<Line<D::Position>, Error> {
        if text.trim_start().starts_with('[') {
            return Err(self.fault("expected one JSON object on each line, not an array; `jq -c '.[]'` converts one"));
        }
        let fields: Map<String, Value> = serde_json::from_str(text).map_err(|cause| {
            let said = cause.to_string();
            let said = said.split(" at line ").next().unwrap_or_default();
            self.fault(format_args!("expected one JSON object on each line: {said}"))
                .at_column(cause.column().max(1) as u64)
        })?;
        let position = self.domain.read_position(&fields).map_err(|cause| self.fault(cause))?;
        let option = |value: &Value| match self.domain.read_option(value)? {
            option if D::options(&position).has(option) => Ok(option),
            option => Err(format!("illegal choice: {}", self.domain.objection(&position, option))),
        };
        let given = list_field(&fields, "choice").ok().filter(|given| !given.is_empty());
        let choice =
            given.map(|given| given.iter().map(option).collect()).transpose().map_err(|it: String| self.fault(it))?;
        Ok(Line { number: self.text.number(), position, choice, fields })
    }
}

impl<D: Domain> Iterator for Positions<'_, D> {
    type Item = Result<Line<D::Position>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.text.next_line().transpose()?.map(str::to_owned) {
                Ok(text) if is_aside(text.trim()) => (),
                text => return Some(text.and_then(|text| self.parse(&text))),
            }
        }
    }
}

fn is_aside(line: &str) -> bool {
    line.is_empty() || ["#", "//", "```"].iter().any(|mark| line.starts_with(mark))
}
