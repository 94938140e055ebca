//! Bars from a common zero, each beside its label and its figure.

use maud::{Markup, html};
use palo_files::printable;

use super::Tone;

const MOST_BARS: usize = 60;

pub struct Bar {
    pub label: String,
    pub value: f64,
    /// The value in words.
    pub figure: String,
    pub tone: Tone,
}

pub fn bars(caption: &str, bars: &[Bar]) -> Markup {
    let shown: Vec<&Bar> = bars.iter().filter(|bar| bar.value.is_finite()).take(MOST_BARS).collect();
    let (least, most) =
        shown.iter().fold((0.0_f64, 0.0_f64), |(low, high), bar| (low.min(bar.value), high.max(bar.value)));
    let share = |length: f64| 100.0 * length / (most - least).max(f64::MIN_POSITIVE);
    let extent =
        |value: f64| format!("margin-left:{:.1}%;width:{:.1}%", share(value.min(0.0) - least), share(value.abs()));
    html! {
        figure {
            div.bars {
                @for bar in &shown {
                    bdi { (printable(&bar.label)) }
                    div { div class={ "bar " (bar.tone.class()) } style=(extent(bar.value)) {} }
                    span.number { (bar.figure) }
                }
            }
            figcaption { (caption) @if bars.len() > MOST_BARS { " The first " (MOST_BARS) " are shown." } }
        }
    }
}

/// A measure of the start, of the result, and of whatever else there is to compare them with.
pub fn before_and_after(caption: &str, values: &[(&str, f64)], figure: impl Fn(f64) -> String) -> Markup {
    let bar = |&(label, value): &(&str, f64)| {
        let tone = match label {
            "after" if value != values[0].1 => Tone::Proven,
            "best guess" => Tone::Unproven,
            _ => Tone::Faint,
        };
        Bar { label: label.to_owned(), value, figure: figure(value), tone }
    };
    bars(caption, &values.iter().map(bar).collect::<Vec<_>>())
}
