//! One JUnit XML report, in any producer's dialect.

use std::{borrow::Cow, ops::Range};

use palo_files::{Error, Source, place};
use quick_xml::{
    Reader, XmlVersion,
    events::{BytesStart, Event},
};

use super::{
    numbers::CostReader,
    table::means_skipped,
    times::{moment, sort_if_all},
};
use crate::{items::JOINT, run::Status};

const LARGEST: u64 = 1 << 30;
const DEEPEST: usize = 256;
/// The properties that name a run's commit, in lower case and without marks.
const COMMIT: [&str; 7] = ["commit", "sha", "commitsha", "gitcommit", "gitsha", "githubsha", "cicommitsha"];
/// How CTest's reasons begin where it writes a test as skipped, and yet fails the run.
const CTEST_FAULTS: [&str; 4] =
    ["Unable to find executable", "Required Files Missing", "Missing Configuration", "Failed to "];

/// What a file turned out to be.
pub(super) enum Xml {
    Report(Box<Report>),
    /// It is empty or ends too soon, as when its job is cancelled.
    Unfinished(Error),
    /// XML of another kind.
    Other,
}

/// The test cases of a report, in the order in which they began.
#[derive(Default)]
pub(super) struct Report {
    /// All the cases' names, end to end.
    pub names: String,
    pub cases: Vec<Case>,
    /// The root, and then each suite that is directly in it.
    pub suites: Vec<SuiteElement>,
    /// The earliest timestamp of a suite.
    pub began: Option<i128>,
    pub commit: Option<String>,
    pub is_nextest: bool,
}

pub(super) struct SuiteElement {
    pub name: String,
    pub host: String,
    pub began: Option<i128>,
    /// How long it took by the clock.
    pub time: Option<f64>,
}

pub(super) struct Case {
    pub name: Range<usize>,
    pub class_len: usize,
    pub suite: usize,
    pub status: Status,
    /// The status by its elements alone. Stored states know a report by this.
    pub plain_status: Status,
    /// The time of all its attempts.
    pub cost: f64,
    /// The time of the one that its timestamp belongs to.
    pub time: f64,
    pub began: Option<i128>,
}

pub(super) fn read(source: Source) -> Result<Xml, Error> {
    let file = source.name().to_owned();
    let text = source.read_text(LARGEST)?;
    let fault = |(offset, cause): Fault| {
        let (line, column) = place(&text, offset as usize);
        Error::new(&file, cause).at(line).at_column(column)
    };
    let mut parser = Parser::default();
    match parser.parse(&text) {
        Ok(true) => Ok(Xml::Report(Box::new(parser.report))),
        Ok(false) => Ok(Xml::Other),
        Err(cause) if parser.is_cut_off => Ok(Xml::Unfinished(fault(cause))),
        Err(cause) => Err(fault(cause)),
    }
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
    costs: CostReader,
    is_cut_off: bool,
}

struct OpenCase {
    case: Case,
    depth: usize,
    /// What its `status` says, which counts unless an element says otherwise.
    marked: Status,
    /// Where it begins, if it has no time.
    untimed_at: Option<u64>,
}

impl Parser {
    /// Says whether the text is a report.
    fn parse(&mut self, text: &str) -> Result<bool, Fault> {
        let (mut reader, mut has_root) = (Reader::from_str(text), false);
        loop {
            let offset = reader.buffer_position();
            let event = reader.read_event().map_err(|cause| {
                let unread = text.as_bytes().get(reader.buffer_position() as usize..).unwrap_or_default();
                self.is_cut_off = matches!(cause, quick_xml::Error::Syntax(_))
                    || !unread.contains(&b'>') && !text.trim_end().ends_with('>');
                (reader.error_position(), format!("the XML is cut off or damaged: {cause}"))
            })?;
            self.is_cut_off = matches!(event, Event::Eof) && (!has_root || self.depth > 0);
            match &event {
                Event::Start(tag) | Event::Empty(tag) => {
                    if !has_root && !matches!(tag.local_name().as_ref(), "testsuites" | "testsuite" | "testrun") {
                        return Ok(false);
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
        self.costs.doubt().map_or(Ok(true), Err)
    }

    fn open(&mut self, tag: &BytesStart, offset: u64) -> Result<(), String> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(format!("elements are nested deeper than the limit of {DEEPEST}"));
        }
        match (tag.local_name().as_ref(), &mut self.case) {
            ("testsuites" | "testsuite" | "testrun", None) => self.open_suite(tag)?,
            ("testcase", None) => self.open_case(tag, offset)?,
            ("property", None) => {
                let [name, value] = attributes(tag, ["name", "value"])?.map(Option::unwrap_or_default);
                let name = name.trim_start_matches("env.").to_lowercase().replace(['_', '.', '-'], "");
                if COMMIT.contains(&name.as_str()) && value.len() >= 7 && value.bytes().all(|it| it.is_ascii_hexdigit())
                {
                    self.report.commit = Some(value.into_owned());
                }
            }
            ("failure" | "error", Some(open)) => open.case.plain_status = Status::Ends,
            ("skipped", Some(open)) if open.case.plain_status != Status::Ends => {
                let [reason] = attributes(tag, ["message"])?.map(Option::unwrap_or_default);
                let is_fault = open.marked == Status::Skipped && CTEST_FAULTS.iter().any(|it| reason.starts_with(it));
                open.marked = if is_fault { Status::Ends } else { Status::Skipped };
                open.case.plain_status = Status::Skipped;
            }
            // A test is paid for on every try, and only the last one decides it.
            ("rerunFailure" | "rerunError" | "flakyFailure" | "flakyError", Some(open)) => {
                if let [Some(time)] = attributes(tag, ["time"])? {
                    open.case.cost += self.costs.read(time.trim(), offset)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn open_suite(&mut self, tag: &BytesStart) -> Result<(), String> {
        let [name, host, time, timestamp, uuid] = attributes(tag, ["name", "hostname", "time", "timestamp", "uuid"])?;
        let ([name, host], began) =
            ([name, host].map(|it| it.unwrap_or_default().into_owned()), timestamp.as_deref().and_then(moment));
        self.report.is_nextest |= self.depth == 1 && (uuid.is_some() || name == "nextest-run");
        if tag.local_name().as_ref() != "testrun" {
            self.suites.push((self.depth, name.clone()));
            self.report.began = self.report.began.into_iter().chain(began).min();
        }
        if self.depth <= 2 {
            let time = time.and_then(|time| time.trim().parse().ok()).filter(|time| (0.0..1e9).contains(time));
            self.report.suites.push(SuiteElement { name, host, began, time });
        }
        Ok(())
    }

    fn open_case(&mut self, tag: &BytesStart, offset: u64) -> Result<(), String> {
        // pytest leaves a case with no name where it was interrupted.
        let [Some(name), class, time, timestamp, status] =
            attributes(tag, ["name", "classname", "time", "timestamp", "status"])?
        else {
            return Ok(());
        };
        let class = class.as_deref().or(self.suites.last().map(|(_, name)| name.as_str())).unwrap_or_default();
        let (names, first) = (&mut self.report.names, self.report.cases.last().map_or(0, |case| case.name.end));
        names.extend([class, if class.is_empty() { "" } else { JOINT }, &name]);
        let time = time.as_deref().map(str::trim).filter(|time| !time.is_empty());
        let cost = time.map_or(Ok(0.0), |time| self.costs.read(time, offset))?;
        let case = Case {
            name: first..names.len(),
            class_len: class.len(),
            suite: if self.depth > 2 { self.report.suites.len() - 1 } else { 0 },
            status: Status::GoesOn,
            plain_status: Status::GoesOn,
            cost,
            time: cost,
            began: timestamp.as_deref().and_then(moment),
        };
        let marked = match status.map(|status| status.to_lowercase()).as_deref() {
            Some("fail" | "failed" | "failure" | "error" | "errored") => Status::Ends,
            Some(status) if means_skipped(status) => Status::Skipped,
            _ => Status::GoesOn,
        };
        self.case = Some(OpenCase { case, depth: self.depth, marked, untimed_at: time.is_none().then_some(offset) });
        Ok(())
    }

    fn close(&mut self) -> Result<(), Fault> {
        self.suites.pop_if(|(depth, _)| *depth == self.depth);
        if let Some(OpenCase { mut case, marked, untimed_at, .. }) = self.case.take_if(|open| open.depth == self.depth)
        {
            case.status = if case.plain_status == Status::Ends { Status::Ends } else { marked };
            if let Some(offset) = untimed_at.filter(|_| ![case.status, case.plain_status].contains(&Status::Skipped)) {
                return Err((offset, format!("the time of {:?} is missing", &self.report.names[case.name])));
            }
            self.report.cases.push(case);
        }
        self.depth -= 1;
        Ok(())
    }
}

fn attributes<'a, const N: usize>(tag: &'a BytesStart, keys: [&str; N]) -> Result<[Option<Cow<'a, str>>; N], String> {
    let mut values = [const { None }; N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(|cause| format!("the XML is damaged: {cause}"))?;
        if let Some(place) = keys.iter().position(|key| *key == attribute.key.0) {
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            values[place] = Some(value.map_err(|cause| format!("the XML is damaged: {cause}"))?);
        }
    }
    Ok(values)
}
