//! `--report`: one page that needs no script and no other file. `maud` escapes all that goes into it.

mod axis;
mod bars;
mod chart;
mod climb;
mod lists;

pub use axis::Axis;
pub use bars::{Bar, bars, before_and_after};
pub use chart::{Chart, Series, Shape, Tone};
pub use climb::{LEAST_EVIDENCE, assumptions, climb};
pub use lists::{Branch, reordering, table, tree};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use palo_files::printable;

use crate::summary::Summary;

/// A second guard: were any markup to slip in, it could run nothing and fetch nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

pub fn page(title: &str, summary: &Summary, sections: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) ": " (summary.outcome) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                main {
                    (verdict(title, summary))
                    (sections)
                    @if !summary.notes.is_empty() {
                        (section("Notes", html! { ul { @for note in &summary.notes { li { (printable(note)) } } } }))
                    }
                }
                footer { "PALO " (env!("CARGO_PKG_VERSION")) ": hill-climbing that proves each step" }
            }
        }
    }
}

pub fn section(title: &str, body: Markup) -> Markup {
    html! { section { h2 { (title) } (body) } }
}

fn verdict(title: &str, summary: &Summary) -> Markup {
    html! {
        header {
            p.command { code { (title) } }
            h1 { span.outcome.open[summary.outcome == "undecided"] { (summary.outcome) ":" } " " (summary.claim) "." }
            dl {
                @for fact in summary.exported_facts() {
                    @if !fact.heading.is_empty() { dt { (fact.heading) } }
                    dd { @if fact.is_quoted { code { (fact.text) } } @else { (fact.text) } }
                }
            }
            @for each in &summary.tables { (table(each)) }
        }
    }
}
