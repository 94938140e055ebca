//! Reading positions and examples, one line of JSON each.

use palo_files::{Error, Fingerprint, Source};
use serde_json::{Map, Value};

use crate::{
    Example, Items, Notation, View,
    domain::{field, list_field},
};

const LONGEST_LINE: usize = 1 << 20;

/// The positions in a file or a pipe, as they arrive. Blank lines, comments and Markdown's fences are passed over.
pub struct Positions<'a, N> {
    notation: &'a N,
    text: palo_files::Lines,
}

/// One position that keeps the rules.
pub struct Line<P> {
    /// Where it is, from 1.
    pub number: u64,
    /// The situation.
    pub position: P,
    /// All that the chooser sees of it, with any facts that the theory declares.
    pub view: View,
    /// The teacher's options, if they are given.
    pub choice: Option<Items>,
    fields: Map<String, Value>,
}

impl<'a, N: Notation> Positions<'a, N> {
    /// Begins to read.
    pub fn open(notation: &'a N, source: Source) -> Result<Self, Error> {
        Ok(Self { notation, text: palo_files::Lines::open(source, LONGEST_LINE)? })
    }

    pub(crate) fn file(&self) -> &str {
        self.text.file()
    }

    fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(self.file(), cause).at(self.text.number())
    }

    /// The example in the latest line, which must have a choice.
    pub fn example(&self, line: &Line<N::Position>) -> Result<Example, Error> {
        let choice = line.choice.ok_or_else(|| self.fault("it has no \"choice\""))?;
        Ok(Example { view: line.view.clone(), choice })
    }

    /// What a field of the latest line is known by.
    pub(crate) fn key(&self, line: &Line<N::Position>, name: &str) -> Result<Fingerprint, Error> {
        let value = field(&line.fields, name).map_err(|cause| self.fault(cause))?;
        let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
        if text.is_empty() {
            return Err(self.fault(format_args!("its {name:?} is blank")));
        }
        Ok(Fingerprint::of(&palo_files::plain_number(&text)))
    }

    fn parse(&self, text: &str) -> Result<Line<N::Position>, Error> {
        if text.trim_start().starts_with('[') {
            return Err(self.fault("expected one JSON object on each line, not an array; `jq -c '.[]'` converts one"));
        }
        let fields: Map<String, Value> = serde_json::from_str(text).map_err(|cause| {
            let said = cause.to_string();
            let said = said.split(" at line ").next().unwrap_or_default();
            self.fault(format_args!("expected one JSON object on each line: {said}"))
                .at_column(cause.column().max(1) as u64)
        })?;
        let (position, view) = self.notation.position(&fields).map_err(|cause| self.fault(cause))?;
        let option = |value: &Value| self.notation.option(&position, value);
        let given = list_field(&fields, "choice").ok().filter(|given| !given.is_empty());
        let choice =
            given.map(|given| given.iter().map(option).collect()).transpose().map_err(|it: String| self.fault(it))?;
        Ok(Line { number: self.text.number(), position, view, choice, fields })
    }
}

impl<N: Notation> Iterator for Positions<'_, N> {
    type Item = Result<Line<N::Position>, Error>;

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
