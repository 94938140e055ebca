//! Dates and times as files spell them, and putting cycles in their order.

use jiff::{
    Timestamp,
    civil::{Date, DateTime, Time},
    tz::Offset,
};

use crate::run::Run;

/// The ways to read a date's three words.
const DATES: [&str; 11] = [
    "%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %m %y", "%m %d %y",
    "%y %m %d", "%d %b %y",
];
const TIMES: [&str; 4] = ["%H:%M", "%H:%M:%S%.f", "%I:%M %p", "%I:%M:%S %p"];
const DATE_MARKS: [char; 5] = ['/', '.', '-', ',', ' '];

/// An ISO 8601 date or time, in nanoseconds. One with no offset counts as UTC, and Go's zero time as none.
pub(super) fn moment(text: &str) -> Option<i128> {
    let text = text.trim_end_matches(" UTC");
    let civil = || Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    text.parse::<Timestamp>().ok().or_else(civil).map(Timestamp::as_nanosecond).filter(|moment| *moment > 0)
}

/// Sorts by a key if everything has one, and says whether it did.
pub(super) fn sort_if_all<T, K: Ord>(all: &mut [T], key: impl Fn(&T) -> Option<K>) -> bool {
    let all_have_one = all.iter().all(|one| key(one).is_some());
    if all_have_one {
        all.sort_by_cached_key(key);
    }
    all_have_one
}

/// Sorts by numbers, dates, or numbers after one prefix as in `#12`, since exports often put the newest first.
pub(super) fn sort_cycles(runs: &mut [Run]) -> Result<(), String> {
    if sort_if_all(runs, |run| run.label.parse().ok().or_else(|| moment(&run.label))) {
        return Ok(());
    }
    if let Some(format) = date_format(runs)? {
        sort_if_all(runs, |run| spelled_date(&run.label, format));
        return Ok(());
    }
    let prefix = runs[0].label.trim_end_matches(|letter: char| letter.is_ascii_digit()).to_owned();
    sort_if_all(runs, |run| run.label.strip_prefix(&prefix)?.parse::<u64>().ok());
    Ok(())
}

/// The way to read every cycle's name as a date. Where several fit, they must agree on the order, or one of them must
/// show the file to be sorted already.
fn date_format(runs: &[Run]) -> Result<Option<&'static str>, String> {
    let order_by = |format: &'static str| {
        let dates = runs.iter().map(|run| spelled_date(&run.label, format)).collect::<Option<Vec<_>>>()?;
        let mut order: Vec<usize> = (0..runs.len()).collect();
        order.sort_by_key(|&run| dates[run]);
        Some((format, order))
    };
    let mut readings: Vec<_> = DATES.into_iter().filter_map(order_by).collect();
    let is_sorted = |(_, order): &(&str, Vec<usize>)| order.is_sorted() || order.iter().rev().is_sorted();
    if readings.iter().any(is_sorted) {
        readings.retain(is_sorted);
    }
    let Some((format, order)) = readings.first() else { return Ok(None) };
    match readings.iter().flat_map(|(_, other)| order.iter().zip(other)).find(|(one, other)| one != other) {
        None => Ok(Some(format)),
        Some((&one, &other)) => Err(format!(
            "either of the cycles {:?} and {:?} may be the earlier; write dates as 2024-03-01",
            runs[one].label, runs[other].label
        )),
    }
}

/// A date as people and spreadsheets write it, with or without a time of day.
fn spelled_date(text: &str, format: &str) -> Option<DateTime> {
    let (date, time) = text.split_at(text.find(':').map_or(Some(text.len()), |colon| text[..colon].rfind(' '))?);
    // 1.2.10 is a version.
    if format.contains("%y") && date.contains('.') && date.len() < "01.02.10".len() {
        return None;
    }
    let words: Vec<&str> = date.split(DATE_MARKS).filter(|word| !word.is_empty()).collect();
    let date = Date::strptime(format, words.join(" ")).ok().filter(|date| date.year() >= 1969)?;
    let time_of_day = || TIMES.iter().find_map(|format| Time::strptime(format, time.trim()).ok());
    Some(date.to_datetime(if time.is_empty() { Time::midnight() } else { time_of_day()? }))
}
