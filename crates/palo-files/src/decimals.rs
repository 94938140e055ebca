//! Numbers with a decimal comma, or with thousands separators.

use crate::normalised;

/// Reads the numbers of one file, whose decimal mark may be a point or a comma, but not both.
///
/// ```
/// let mut decimals = palo_files::Decimals::default();
/// assert_eq!(decimals.read("1,250", 2), Some(1.25));
/// assert!(decimals.doubt().is_some());
/// assert_eq!(decimals.read("1.000,5", 3), Some(1000.5));
/// assert!(decimals.doubt().is_none() && !decimals.is_mixed());
/// ```
#[derive(Debug, Default)]
pub struct Decimals {
    has_point: bool,
    has_comma: bool,
    /// The first such as `1,234`, which was read with a decimal comma, and its place.
    doubtful: Option<(u64, String)>,
}

impl Decimals {
    /// The number at some `place`, such as a line.
    #[inline]
    pub fn read(&mut self, text: &str, place: u64) -> Option<f64> {
        let Ok(number) = text.parse() else { return self.read_separated(text, place) };
        self.has_point = self.has_point || text.contains('.');
        Some(number)
    }

    fn read_separated(&mut self, text: &str, place: u64) -> Option<f64> {
        let text = normalised(text).replace([' ', '\'', '’'], "").replace('−', "-");
        let Some((whole, rest)) = text.rsplit_once(',') else { return text.parse().ok() };
        if rest.contains('.') || whole.contains(',') {
            let number = is_grouped(text.split('.').next()?, ',').then(|| text.replace(',', "").parse().ok())??;
            self.has_point = true;
            return Some(number);
        }
        let is_well_formed = !whole.contains('.') || is_grouped(whole, '.');
        let number = is_well_formed.then(|| format!("{}.{rest}", whole.replace('.', "")).parse().ok())??;
        if is_grouped(&text, ',') {
            self.doubtful.get_or_insert((place, text));
        } else {
            self.has_comma = true;
        }
        Some(number)
    }

    /// Whether both marks have been met, so that some number may have been misread.
    pub fn is_mixed(&self) -> bool {
        self.has_point && self.has_comma
    }

    /// The place of a number that nothing in the file has made plain, and a sentence that begins with it.
    pub fn doubt(&self) -> Option<(u64, String)> {
        let (place, text) = self.doubtful.as_ref().filter(|_| !self.has_comma)?;
        let (decimal, whole) = (text.replace(',', "."), text.replace(',', ""));
        Some((*place, format!("{text:?} may be {decimal} or {whole}; write it as one of those")))
    }
}

/// Whether digits are set apart in thousands by `mark`.
fn is_grouped(text: &str, mark: char) -> bool {
    let mut groups = text.trim_start_matches(['+', '-']).split(mark);
    groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))
        && groups.all(|group| group.len() == 3)
}
