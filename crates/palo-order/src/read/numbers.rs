//! Costs as files spell them.

use palo_files::{normalised, quoted_list};

/// The largest cost or cutoff, which keeps their sums far from overflow.
pub const MOST_COST: f64 = 1e18;

/// Reads the costs of one file, which may have decimal commas or thousands separators, but not both.
#[derive(Default)]
pub(super) struct CostReader {
    has_decimal_point: bool,
    has_decimal_comma: bool,
    /// The first such as `1,234`, which was read with a decimal comma, and its place.
    doubtful: Option<(u64, String)>,
}

impl CostReader {
    #[inline]
    pub fn read(&mut self, text: &str, place: u64) -> Result<f64, String> {
        let cost = match text.parse::<f64>() {
            Ok(cost) => {
                self.has_decimal_point = self.has_decimal_point || text.contains('.');
                cost
            }
            Err(_) => seconds(text).or_else(|| self.read_separated(text, place)).unwrap_or(f64::NAN),
        };
        match cost {
            _ if self.has_decimal_point && self.has_decimal_comma => Err(mixed_marks(text)),
            0.0..=MOST_COST => Ok(cost.abs()),
            _ => Err(fault(text, cost)),
        }
    }

    fn read_separated(&mut self, text: &str, place: u64) -> Option<f64> {
        let text = normalised(text).replace([' ', '\'', '’'], "").replace('−', "-");
        let Some((whole, rest)) = text.rsplit_once(',') else { return text.parse().ok() };
        if rest.contains('.') || whole.contains(',') {
            self.has_decimal_point = true;
            return is_grouped(text.split('.').next()?, ',').then(|| text.replace(',', "").parse().ok())?;
        }
        if is_grouped(&text, ',') {
            self.doubtful.get_or_insert((place, text.clone()));
        } else {
            self.has_decimal_comma = true;
        }
        (!whole.contains('.') || is_grouped(whole, '.'))
            .then(|| format!("{}.{rest}", whole.replace('.', "")).parse().ok())?
    }

    /// A cost that nothing in the file has made plain, and its place.
    pub fn doubt(&self) -> Option<(u64, String)> {
        let (place, text) = self.doubtful.as_ref().filter(|_| !self.has_decimal_comma)?;
        let (decimal, whole) = (text.replace(',', "."), text.replace(',', ""));
        Some((*place, format!("the cost {text:?} may be {decimal} or {whole}; write it as one of those")))
    }
}

/// A duration such as `0:01:02.5`. One with two parts may be hours or minutes, and is not read.
fn seconds(text: &str) -> Option<f64> {
    let ((hours, _), (rest, seconds)) = (text.split_once(':')?, text.rsplit_once(':')?);
    let minutes: u8 = rest.get(hours.len() + 1..)?.parse().ok()?;
    let seconds: f64 = seconds.replace(',', ".").parse().ok().filter(|seconds| (0.0..60.0).contains(seconds))?;
    Some(f64::from(hours.parse::<u32>().ok()?) * 3600.0 + f64::from(minutes) * 60.0 + seconds)
}

/// Whether digits are set apart in thousands by `mark`.
fn is_grouped(text: &str, mark: char) -> bool {
    let mut groups = text.trim_start_matches(['+', '-']).split(mark);
    groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))
        && groups.all(|group| group.len() == 3)
}

fn mixed_marks(text: &str) -> String {
    format!(
        "the costs up to {text:?} use both a point and a comma as the decimal mark; use one, with no thousands separator"
    )
}

fn fault(text: &str, cost: f64) -> String {
    let shown = quoted_list(&[text]);
    match cost {
        _ if text.is_empty() => "the cost is missing".to_owned(),
        ..0.0 => format!("the cost {shown} is negative"),
        MOST_COST.. => format!("the cost {shown} is above the limit of {MOST_COST:e}"),
        _ => format!("the cost {shown} is not a number"),
    }
}
