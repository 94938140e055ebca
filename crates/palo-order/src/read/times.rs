//! Dates and times as files spell them, and putting cycles in their order.

use jiff::{
    Timestamp,
    civil::{Date, DateTime, Time},
    tz::Offset,
};

pub(super) const SECOND: i128 = 1_000_000_000;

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

/// The places of `labels` in time order, if all are numbers, dates, or numbers after one prefix as in `#12`.
pub(super) fn time_order(labels: &[&str]) -> Result<Option<Vec<usize>>, String> {
    if let Some(order) = order_by(labels, |label| label.parse().ok().or_else(|| moment(label))) {
        return Ok(Some(order));
    }
    if let Some(format) = date_format(labels)? {
        return Ok(order_by(labels, |label| spelled_date(label, format)));
    }
    let prefix = labels[0].trim_end_matches(|letter: char| letter.is_ascii_digit());
    Ok(order_by(labels, |label| label.strip_prefix(prefix)?.parse::<u64>().ok()))
}

/// The same for the names of files, which may have more around their numbers: `junit-12.xml`, `1.2.10` or `12-5b5b852`.
pub(super) fn time_order_of_files(names: &[&str]) -> Result<Option<Vec<usize>>, String> {
    let cores: Vec<&str> =
        names.iter().map(|name| name.trim_matches(|letter: char| !letter.is_ascii_digit())).collect();
    if let Some(order) = numbered_alike(names) {
        return Ok(time_order(&cores)?.or(Some(order)));
    }
    let words: Vec<Vec<&str>> = names.iter().map(|name| words(name).collect()).collect();
    let by_word = |place: usize| {
        let column = words.iter().map(|words| words.get(place).copied()).collect::<Option<Vec<_>>>()?;
        numbered_alike(&column).filter(|order| order.windows(2).all(|pair| column[pair[0]] != column[pair[1]]))
    };
    Ok(time_order(names)?.or_else(|| (0..words[0].len()).find_map(by_word)))
}

/// The runs of letters and digits in a name.
pub(super) fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The order of names that differ only in their numbers. A few hashes can do so by chance.
fn numbered_alike(names: &[&str]) -> Option<Vec<usize>> {
    fn rest(name: &str) -> impl Iterator<Item = &str> {
        name.split(|letter: char| letter.is_ascii_digit()).filter(|piece| !piece.is_empty())
    }
    let is_hash = |word: &str| {
        word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit()) && word.parse::<u128>().is_err()
    };
    let varies = |word: &&str| !names.iter().all(|name| name.contains(word));
    let has_hash = words(names[0]).filter(|word| is_hash(word)).any(|word| varies(&word));
    order_by(names, |name| (!has_hash && rest(name).eq(rest(names[0]))).then(|| natural(name.as_bytes())))
}

/// A key under which the numbers in a name compare by value.
pub(super) fn natural(name: &[u8]) -> Vec<(usize, Vec<u8>)> {
    let key = |piece: &[u8]| {
        let digits: Vec<u8> = piece.iter().copied().skip_while(|byte| *byte == b'0').collect();
        (if piece[0].is_ascii_digit() { digits.len() } else { usize::MAX }, digits)
    };
    name.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(key).collect()
}

fn order_by<K: Ord>(labels: &[&str], key: impl Fn(&str) -> Option<K>) -> Option<Vec<usize>> {
    let keys = labels.iter().map(|label| key(label)).collect::<Option<Vec<_>>>()?;
    let mut order: Vec<usize> = (0..labels.len()).collect();
    order.sort_by_key(|&place| &keys[place]);
    Some(order)
}

/// Those of `all` that `order` has the places of.
pub(super) fn arranged<T>(all: Vec<T>, order: &[usize]) -> Vec<T> {
    let mut all: Vec<Option<T>> = all.into_iter().map(Some).collect();
    order.iter().filter_map(|&place| all[place].take()).collect()
}

/// Whether a cell is a date, and no mere number.
pub(super) fn is_date(text: &str) -> bool {
    text.parse::<f64>().is_err() && (moment(text).is_some() || DATES.iter().any(|it| spelled_date(text, it).is_some()))
}

/// The way to read every cycle's name as a date. Where several fit, they must agree on the order, or one of them must
/// show the file to be sorted already.
fn date_format(labels: &[&str]) -> Result<Option<&'static str>, String> {
    let reading = |format| Some((format, order_by(labels, |label| spelled_date(label, format))?));
    let mut readings: Vec<_> = DATES.into_iter().filter_map(reading).collect();
    let is_sorted = |(_, order): &(&str, Vec<usize>)| order.is_sorted() || order.iter().rev().is_sorted();
    if readings.iter().any(is_sorted) {
        readings.retain(is_sorted);
    }
    let Some((format, order)) = readings.first() else { return Ok(None) };
    match readings.iter().flat_map(|(_, other)| order.iter().zip(other)).find(|(one, other)| one != other) {
        None => Ok(Some(format)),
        Some((&one, &other)) => Err(format!(
            "either of the cycles {:?} and {:?} may be the earlier; write dates as 2024-03-01",
            labels[one], labels[other]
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
