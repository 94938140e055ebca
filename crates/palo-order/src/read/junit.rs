//! One JUnit XML report, in any producer's dialect.

use std::{borrow::Cow, ops::Range};

use palo_files::{Error, Source, place};
use quick_xml::{
    Reader, XmlVersion,
    events::{BytesStart, Event},
};

use super::{
    numbers::Costs,
    times::{moment, sort_if_all},
};
use crate::{items::JOINT, run::Status};

const LARGEST: u64 = 1 << 30;
const DEEPEST: usize = 256;

/// The test cases of a report, in the order in which they began.
#[derive(Default)]
pub(super) struct Report {
    /// All the cases' names, end to end.
    pub names: String,
    pub cases: Vec<Case>,
    /// The earliest timestamp of a suite.
    pub began: Option<i128>,
}

pub(super) struct Case {
    pub name: Range<usize>,
    pub class_len: usize,
    pub status: Status,
    pub cost: f64,
    began: Option<i128>,
}

/// Reads a report, or gives `None` for XML of another kind.
pub(super) fn read(source: Source) -> Result<Option<Report>, Error> {
    let file = source.name().to_owned();
    let text = source.read_text(LARGEST)?;
    let fault = |(offset, cause): Fault| {
        let (line, column) = place(&text, offset as usize);
        Error::new(&file, cause).at(line).at_column(column)
    };
    Parser::default().parse(&text).map_err(fault)
}

/// An offset in the text, and what is wrong there.
type Fault = (u64, String);

#[derive(Default)]
struct Parser {
    report: Report,
    /// The names of the open suites, each with its depth.
    suites: Vec<(usize, String)>,
    depth: usize,
    case: Option<OpenCase>,
    costs: Costs,
}

struct OpenCase {
    case: Case,
    depth: usize,
    /// Where it begins, if it has no time.
    untimed_at: Option<u64>,
}

impl Parser {
    fn parse(mut self, text: &str) -> Result<Option<Report>, Fault> {
        let (mut reader, mut has_root) = (Reader::from_str(text), false);
        loop {
            let offset = reader.buffer_position();
            let event = reader
                .read_event()
                .map_err(|cause| (reader.error_position(), format!("the XML is cut off or damaged: {cause}")))?;
            match &event {
                Event::Start(tag) | Event::Empty(tag) => {
                    if !has_root && !matches!(tag.local_name().as_ref(), "testsuites" | "testsuite" | "testrun") {
                        return Ok(None);
                    }
                    has_root = true;
                    self.open(tag, offset).map_err(|cause| (offset, cause))?;
                    if matches!(event, Event::Empty(_)) {
                        self.close()?;
                    }
                }
                Event::End(_) => self.close()?,
                Event::Eof if !has_root => return Err((offset, "there is no XML element; is it cut off?".to_owned())),
                Event::Eof if self.depth > 0 => {
                    return Err((offset, "the XML is cut off: it ends before its elements are closed".to_owned()));
                }
                Event::Eof => break,
                _ => {}
            }
        }
        sort_if_all(&mut self.report.cases, |case| case.began);
        self.costs.doubt().map_or(Ok(Some(self.report)), Err)
    }

    fn open(&mut self, tag: &BytesStart, offset: u64) -> Result<(), String> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(format!("elements are nested deeper than the limit of {DEEPEST}"));
        }
        match (tag.local_name().as_ref(), &mut self.case) {
            ("testsuites" | "testsuite", None) => {
                let [name, _, _, timestamp] = attributes(tag)?;
                self.suites.push((self.depth, name.unwrap_or_default().into_owned()));
                let began = timestamp.as_deref().and_then(moment);
                self.report.began = self.report.began.into_iter().chain(began).min();
            }
            ("testcase", None) => self.open_case(tag, offset)?,
            ("failure" | "error", Some(open)) => open.case.status = Status::Ends,
            ("skipped", Some(open)) if open.case.status != Status::Ends => open.case.status = Status::Skipped,
            // A test is paid for on every try, and only the last one decides it.
            ("rerunFailure" | "rerunError" | "flakyFailure" | "flakyError", Some(open)) => {
                if let [_, _, Some(time), _] = attributes(tag)? {
                    open.case.cost += self.costs.read(time.trim(), offset)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn open_case(&mut self, tag: &BytesStart, offset: u64) -> Result<(), String> {
        // pytest leaves a case with no name where it was interrupted.
        let [Some(name), class, time, timestamp] = attributes(tag)? else { return Ok(()) };
        let class = class.as_deref().or(self.suites.last().map(|(_, name)| name.as_str())).unwrap_or_default();
        let (names, first) = (&mut self.report.names, self.report.cases.last().map_or(0, |case| case.name.end));
        names.extend([class, if class.is_empty() { "" } else { JOINT }, &name]);
        let time = time.as_deref().map(str::trim).filter(|time| !time.is_empty());
        let case = Case {
            name: first..names.len(),
            class_len: class.len(),
            status: Status::GoesOn,
            cost: time.map_or(Ok(0.0), |time| self.costs.read(time, offset))?,
            began: timestamp.as_deref().and_then(moment),
        };
        self.case = Some(OpenCase { case, depth: self.depth, untimed_at: time.is_none().then_some(offset) });
        Ok(())
    }

    fn close(&mut self) -> Result<(), Fault> {
        self.suites.pop_if(|(depth, _)| *depth == self.depth);
        if let Some(OpenCase { case, untimed_at, .. }) = self.case.take_if(|open| open.depth == self.depth) {
            if let Some(offset) = untimed_at.filter(|_| case.status != Status::Skipped) {
                return Err((offset, format!("the time of {:?} is missing", &self.report.names[case.name])));
            }
            self.report.cases.push(case);
        }
        self.depth -= 1;
        Ok(())
    }
}

/// A tag's name, classname, time and timestamp.
fn attributes<'a>(tag: &'a BytesStart) -> Result<[Option<Cow<'a, str>>; 4], String> {
    let mut values = [const { None }; 4];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(|cause| format!("the XML is damaged: {cause}"))?;
        if let Some(place) = ["name", "classname", "time", "timestamp"].iter().position(|key| *key == attribute.key.0) {
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            values[place] = Some(value.map_err(|cause| format!("the XML is damaged: {cause}"))?);
        }
    }
    Ok(values)
}
