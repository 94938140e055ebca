//! Small SVG plots with no background, in colours that can be read on both light and dark pages.

use std::ops::Range;

use anyhow::{Result, ensure};
use plotters::{
    coord::{
        ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter},
        types::RangedCoordf64,
    },
    prelude::*,
};

use super::grouped;

const INK: RGBColor = RGBColor(0x76, 0x7e, 0x88);
const COLOURS: [RGBColor; 6] = [
    RGBColor(0x2f, 0x81, 0xf7),
    RGBColor(0xdb, 0x6d, 0x28),
    RGBColor(0x1b, 0x9e, 0x77),
    RGBColor(0xbf, 0x5a, 0xc9),
    RGBColor(0xb0, 0x88, 0x00),
    INK,
];
const WIDTH: u32 = 680;
/// Pixels for a line of text, and for one of its letters.
const LINE: u32 = 20;
const LETTER: u32 = 7;

/// Lines over two numeric axes, or a row of dots for each case.
#[derive(Default)]
pub struct Plot {
    title: String,
    labels: [String; 2],
    is_logarithmic: bool,
    cases: Vec<String>,
    series: Vec<(String, Vec<(f64, f64)>)>,
}

impl Plot {
    pub fn lines(title: &str, x: &str, y: &str) -> Self {
        Self { title: title.to_owned(), labels: [x, y].map(str::to_owned), ..Self::default() }
    }

    pub fn dots(title: &str, x: &str) -> Self {
        Self::lines(title, x, "")
    }

    pub fn log_x(mut self) -> Self {
        self.is_logarithmic = true;
        self
    }

    /// Extends a line. Series get their colours in the order of their first points, so give ours first.
    pub fn point(&mut self, series: &str, x: f64, y: f64) {
        match self.series.iter_mut().find(|(name, _)| name == series) {
            Some((_, points)) => points.push((x, y)),
            None => self.series.push((series.to_owned(), vec![(x, y)])),
        }
    }

    /// Puts a dot in a case's row.
    pub fn dot(&mut self, series: &str, case: &str, x: f64) {
        let row = self.cases.iter().position(|other| other == case).unwrap_or(self.cases.len());
        self.cases.extend((row == self.cases.len()).then(|| case.to_owned()));
        self.point(series, x, -(row as f64));
    }

    pub(super) fn title(&self) -> &str {
        &self.title
    }

    pub(super) fn svg(&self) -> Result<String> {
        ensure!((1..=COLOURS.len()).contains(&self.series.len()), "a plot has one to six series");
        let points = || self.series.iter().flat_map(|(_, points)| points);
        let (x, has_lines) = (Axis::over(points().map(|it| it.0), self.is_logarithmic)?, self.cases.is_empty());
        let (y, height) = match has_lines {
            true => (Axis::over(points().map(|it| it.1), false)?, 16 * LINE),
            false => (Axis::of(&self.cases), (self.cases.len().max(self.series.len()) as u32 + 5) * LINE),
        };
        let left = room(y.ticks.iter().map(|tick| &tick.1)) + if has_lines { LINE } else { 0 };
        let legend = room(self.series.iter().map(|series| &series.0)) + LINE;
        let (font, mut svg) = (|size: u32| ("sans-serif", size).into_font().color(&INK), String::new());
        {
            let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
            let (main, side) = area.titled(&self.title, font(18))?.split_horizontally(WIDTH - legend);
            let mut chart = ChartBuilder::on(&main)
                .margin(LINE / 2)
                .x_label_area_size(2 * LINE)
                .y_label_area_size(left)
                .build_cartesian_2d(x, y)?;
            let mut mesh = chart.configure_mesh();
            mesh.x_desc(&self.labels[0]).y_desc(&self.labels[1]).label_style(font(15)).set_all_tick_mark_size(4);
            mesh.axis_style(INK).bold_line_style(INK.mix(0.25)).draw()?;
            for ((row, (name, points)), colour) in (1..).zip(&self.series).zip(COLOURS) {
                if has_lines {
                    chart.draw_series(LineSeries::new(points.iter().copied(), colour.stroke_width(2)))?;
                }
                // Later series get rings, through which an equal figure shows.
                let (radius, style) = if row == 1 { (4, colour.filled()) } else { (4, colour.stroke_width(2)) };
                chart.draw_series(points.iter().map(|&point| Circle::new(point, radius, style)))?;
                side.draw(&Circle::new((6, row * LINE as i32), radius, style))?;
                side.draw_text(name, &font(15), (16, row * LINE as i32 - 5))?;
            }
            area.present()?;
        }
        Ok(svg)
    }
}

fn room<'a>(texts: impl Iterator<Item = &'a String>) -> u32 {
    texts.map(|text| text.chars().count() as u32).max().unwrap_or(0) * LETTER + LINE / 2
}

/// One type for linear, logarithmic and named axes, where plotters has three.
struct Axis {
    range: Range<f64>,
    scale: fn(f64) -> f64,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    fn of(cases: &[String]) -> Self {
        let ticks = (0..).map(|row| -f64::from(row)).zip(cases.iter().cloned()).collect();
        Self { range: 0.5 - cases.len() as f64..0.5, scale: |value| value, ticks }
    }

    fn over(values: impl Iterator<Item = f64> + Clone, is_logarithmic: bool) -> Result<Self> {
        let scale: fn(f64) -> f64 = if is_logarithmic { f64::ln } else { |value| value };
        ensure!(values.clone().all(|value| scale(value).is_finite()), "a point lies off its axis");
        let (low, high) = (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
        let (range, ticks) = if is_logarithmic {
            let (range, steps) =
                (low / 1.3..high * 1.3, if high > 100.0 * low { &[1.0][..] } else { &[1.0, 2.0, 5.0] });
            let ticks = (-12..13).flat_map(|power| steps.iter().map(move |step| step * 10f64.powi(power)));
            (range.clone(), ticks.filter(|tick| range.contains(tick)).collect())
        } else {
            let low = low.min(0.0);
            let range = low..high + (high - low).max(1e-9) / 20.0;
            (range.clone(), RangedCoordf64::from(range).key_points(8))
        };
        let label = |tick: f64| if tick >= 1000.0 { grouped(tick) } else { ((tick * 1e9).round() / 1e9).to_string() };
        Ok(Self { range, scale, ticks: ticks.into_iter().map(|tick| (tick, label(tick))).collect() })
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, pixels: (i32, i32)) -> i32 {
        let [start, end, value] = [self.range.start, self.range.end, *value].map(self.scale);
        RangedCoordf64::from(start..end).map(&value, pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.ticks.iter().map(|tick| tick.0).filter(|_| !hint.weight().allow_light_points()).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks.iter().find(|tick| tick.0 == *value).map(|tick| tick.1.clone()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plot_names_its_cases_and_has_no_background() {
        let mut plot = Plot::dots("Speed", "times as fast").log_x();
        plot.dot("ours", "a < b", 2000.0);
        plot.dot("theirs", "a < b", 1.0);
        let svg = plot.svg().unwrap();
        assert!(["a &lt; b", "theirs", "1,000"].iter().all(|text| svg.contains(text)) && !svg.contains("<rect"));
        plot.dot("ours", "nothing", 0.0);
        assert!(plot.svg().is_err());
    }
}
