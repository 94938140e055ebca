//! An axis of a chart: where a value lies along it, and its ticks.

use std::ops::RangeInclusive;

/// So few fit across a phone.
const MOST_TICKS: f64 = 6.0;

pub struct Axis {
    pub(super) label: String,
    span: RangeInclusive<f64>,
    is_logarithmic: bool,
    least_step: f64,
}

impl Axis {
    /// An axis that holds `values`, with a margin. Whatever lies beyond it is cut off.
    pub fn around(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(values);
        let margin = if high > low { (high - low) / 12.0 } else { (low.abs() / 10.0).max(f64::from(low == 0.0)) };
        Self { label: label.into(), span: low - margin..=high + margin, is_logarithmic: false, least_step: 0.0 }
    }

    /// An axis of whole numbers, from 0.
    pub fn counting(label: impl Into<String>, most: f64) -> Self {
        Self { label: label.into(), span: 0.0..=most.max(1.0), is_logarithmic: false, least_step: 1.0 }
    }

    /// An axis of whole powers of ten that holds the positive `values`.
    pub fn logarithmic(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(values.into_iter().map(f64::log10));
        let span = low.floor()..=high.ceil().max(low.floor() + 1.0);
        Self { label: label.into(), span, is_logarithmic: true, least_step: 1.0 }
    }

    /// How far along a value lies, as a percentage. One that is far beyond an end is brought near, still out of sight.
    pub(super) fn place(&self, value: f64) -> f64 {
        let value = if self.is_logarithmic { value.max(0.0).log10() } else { value };
        (100.0 * (value - self.span.start()) / (self.span.end() - self.span.start())).clamp(-1000.0, 1100.0)
    }

    /// The place and the text of each tick, at a multiple of 1, 2 or 5 times a power of ten.
    pub(super) fn ticks(&self) -> Vec<(f64, String)> {
        let rough = ((self.span.end() - self.span.start()) / (MOST_TICKS - 1.0)).max(self.least_step);
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|times| times * power >= rough).unwrap_or(10.0) * power;
        let first = (self.span.start() / step).ceil();
        let marks = (0..MOST_TICKS as u8).map(|tick| (first + f64::from(tick)) * step);
        let tick = |mark: f64| {
            let (value, step) = if self.is_logarithmic { (10_f64.powf(mark), 10_f64.powf(mark)) } else { (mark, step) };
            (self.place(value), tick_text(value, step))
        };
        marks.filter(|mark| mark <= self.span.end()).map(tick).collect()
    }
}

fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let ends = values.into_iter().filter(|value| value.is_finite()).map(|value| (value, value));
    ends.reduce(|(low, high), (value, _)| (low.min(value), high.max(value))).unwrap_or((0.0, 0.0))
}

/// With no more digits than it takes to tell ticks `step` apart.
fn tick_text(value: f64, step: f64) -> String {
    if value.abs() < step / 2.0 {
        return "0".to_owned();
    }
    let digits = |unit: f64| (1e-9 + (step / unit).log10()).floor().min(0.0).abs() as usize;
    if !(1e-4..1e12).contains(&value.abs()) {
        return format!("{value:.*e}", digits(10_f64.powf((1e-9 + value.abs().log10()).floor())));
    }
    let units = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (unit, letter) = units.into_iter().find(|(unit, _)| step >= *unit).unwrap_or((1.0, ""));
    format!("{:.*}{letter}", digits(unit), value / unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(axis: Axis) -> Vec<String> {
        let ticks = axis.ticks();
        assert!(ticks.iter().all(|(place, _)| (-1e-6..=100.0 + 1e-6).contains(place)), "{ticks:?}");
        ticks.into_iter().map(|(_, text)| text).collect()
    }

    #[test]
    fn ticks_are_round_and_differ_at_any_scale() {
        assert_eq!(texts(Axis::around("", [-0.1, 0.45])), ["0", "0.2", "0.4"]);
        assert_eq!(texts(Axis::counting("", 2000.0)), ["0", "500", "1000", "1500", "2000"]);
        assert_eq!(texts(Axis::counting("", 2.0)), ["0", "1", "2"]);
        assert_eq!(texts(Axis::logarithmic("", [1.0, 4000.0, 0.0])), ["1", "10", "100", "1k", "10k"]);
        assert_eq!(texts(Axis::around("", [0.0, 3e-9])), ["0", "1e-9", "2e-9", "3e-9"]);
        assert_eq!(texts(Axis::around("", [f64::NAN])), ["-1.0", "-0.5", "0", "0.5", "1.0"]);
    }
}
