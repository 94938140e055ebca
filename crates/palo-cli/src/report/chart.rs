//! Lines, bands and dots in SVG. The marks stretch with the page and the text does not, so a phone can read it.

use maud::{Markup, Render, html};

use super::Axis;

pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    /// Drawn first to last.
    pub series: Vec<Series>,
    /// A level to judge the series by, such as the one that a proof needs.
    pub level: Option<(f64, &'static str)>,
    pub caption: String,
}

pub struct Series {
    /// In the legend, where series with one name share an entry.
    pub name: String,
    pub tone: Tone,
    pub shape: Shape,
}

pub enum Shape {
    Line(Vec<[f64; 2]>),
    Dots(Vec<[f64; 2]>),
    /// Each x with a low and a high y.
    Band(Vec<[f64; 3]>),
}

/// Colours have one meaning throughout a page.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Faint,
    Unproven,
    /// Proven, and since replaced.
    Earlier,
    Proven,
}

impl Tone {
    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Faint => "faint",
            Self::Unproven => "unproven",
            Self::Earlier => "earlier",
            Self::Proven => "proven",
        }
    }
}

impl Series {
    pub fn new(name: impl Into<String>, tone: Tone, shape: Shape) -> Self {
        Self { name: name.into(), tone, shape }
    }
}

impl Render for Chart {
    fn render(&self) -> Markup {
        let (across, down) = (|place: f64| format!("{place:.2}%"), |place: f64| format!("{:.2}%", 100.0 - place));
        html! {
            figure {
                p.axis { (self.y.label) }
                div.plot {
                    svg role="img" aria-label={ (self.y.label) " against " (self.x.label) } {
                        @for (place, text) in self.y.ticks() {
                            line.grid x1="0" x2="100%" y1=(down(place)) y2=(down(place)) {}
                            text x="-6" y=(down(place)) dy="0.35em" text-anchor="end" { (text) }
                        }
                        @for (place, text) in self.x.ticks() {
                            line.grid x1=(across(place)) x2=(across(place)) y1="0" y2="100%" {}
                            text x=(across(place)) y="100%" dy="1.3em" text-anchor="middle" { (text) }
                        }
                        svg.marks viewBox="0 0 100 100" preserveAspectRatio="none" {
                            @for series in &self.series { (self.mark(series)) }
                        }
                        @if let Some((level, name)) = self.level {
                            @let y = down(self.y.place(level));
                            line.level x1="0" x2="100%" y1=(y) y2=(y) {}
                            text x="4" y=(y) dy="-0.4em" { (name) }
                        }
                    }
                }
                p.axis.across { (self.x.label) }
                (self.legend())
                figcaption { (self.caption) }
            }
        }
    }
}

impl Chart {
    fn mark(&self, series: &Series) -> Markup {
        let spelled = |points: Vec<[f64; 2]>| {
            let places = points.into_iter().map(|[x, y]| [self.x.place(x), 100.0 - self.y.place(y)]);
            places.filter(|[x, y]| !(x + y).is_nan()).map(|[x, y]| format!("{x:.2},{y:.2}")).collect::<Vec<_>>()
        };
        // A dot is a stroke of no length with round ends, which unlike a circle keeps its shape when stretched.
        let path: String = match &series.shape {
            Shape::Dots(points) => spelled(points.clone()).iter().map(|point| format!("M{point}h0")).collect(),
            Shape::Line(points) => joined(&spelled(points.clone()), "h0"),
            Shape::Band(points) => {
                let highs = points.iter().rev().map(|&[x, _, high]| [x, high]);
                joined(&spelled(points.iter().map(|&[x, low, _]| [x, low]).chain(highs).collect()), "z")
            }
        };
        html! { @if !path.is_empty() { path class={ (series.shape.class()) " " (series.tone.class()) } d=(path) {} } }
    }

    fn legend(&self) -> Markup {
        let mut entries: Vec<&Series> = Vec::new();
        for series in self.series.iter().rev() {
            if entries.iter().all(|entry| entry.name != series.name) {
                entries.push(series);
            }
        }
        html! {
            ul.legend {
                @for Series { name, tone, shape } in entries {
                    li { span class={ "key " (shape.class()) " " (tone.class()) } {} (name) }
                }
            }
        }
    }
}

impl Shape {
    fn class(&self) -> &'static str {
        match self {
            Self::Line(_) => "line",
            Self::Dots(_) => "dots",
            Self::Band(_) => "band",
        }
    }
}

fn joined(points: &[String], end: &str) -> String {
    if points.is_empty() { String::new() } else { format!("M{}{end}", points.join(" ")) }
}
