//! Costs as files spell them.

use palo_files::{Decimals, quoted_list};

/// The largest cost or cutoff, which keeps their sums far from overflow.
pub const MOST_COST: f64 = 1e18;

/// Reads the costs of one file, which may have decimal commas or thousands separators, but not both.
#[derive(Default)]
pub(super) struct CostReader(Decimals);

impl CostReader {
    #[inline]
    pub fn read(&mut self, text: &str, place: u64) -> Result<f64, String> {
        let cost = self.0.read(text, place).or_else(|| seconds(text)).unwrap_or(f64::NAN);
        match cost {
            _ if self.0.is_mixed() => Err(mixed_marks(text)),
            0.0..=MOST_COST => Ok(cost.abs()),
            _ => Err(fault(text, cost)),
        }
    }

    /// A cost that nothing in the file has made plain, and its place.
    pub fn doubt(&self) -> Option<(u64, String)> {
        self.0.doubt().map(|(place, doubt)| (place, format!("the cost {doubt}")))
    }
}

/// A duration such as `0:01:02.5`. One with two parts may be hours or minutes, and is not read.
fn seconds(text: &str) -> Option<f64> {
    let ((hours, _), (rest, seconds)) = (text.split_once(':')?, text.rsplit_once(':')?);
    let minutes: u8 = rest.get(hours.len() + 1..)?.parse().ok()?;
    let seconds: f64 = seconds.replace(',', ".").parse().ok().filter(|seconds| (0.0..60.0).contains(seconds))?;
    Some(f64::from(hours.parse::<u32>().ok()?) * 3600.0 + f64::from(minutes) * 60.0 + seconds)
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
