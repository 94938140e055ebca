//! Tables and trees in a page, each cut to a length that a browser opens at once.

use std::collections::{HashMap, HashSet};

use maud::{Markup, html};
use palo_core::Verdict;
use palo_files::printable;

use crate::{
    summary::{Column, Table},
    wording::count,
};

const MOST_ROWS: usize = 500;
/// Browsers flatten or drop what is nested some hundreds deep.
const DEEPEST_INDENT: usize = 24;

/// A line of a tree, listed depth first.
pub struct Branch {
    pub depth: usize,
    pub name: String,
    pub is_leaf: bool,
}

pub fn table(table: &Table) -> Markup {
    let is_number = |column: &Column| matches!(column, Column::Numbers(_));
    html! {
        div.scroll tabindex="0" {
            table {
                thead { tr { @for column in &table.columns { th.number[is_number(column)] { (column.heading()) } } } }
                tbody {
                    @for row in table.rows.iter().take(MOST_ROWS) {
                        tr {
                            @for (cell, column) in row.iter().zip(&table.columns) {
                                td.number[is_number(column)] {
                                    @if let Column::Names(_) = column { code { (cell) } } @else { (cell) }
                                }
                            }
                        }
                    }
                }
            }
        }
        (rest(table.rows.len(), "row"))
        @if !table.caption.is_empty() { p.caption { (table.caption) } }
    }
}

/// Where each item of the result is and where it was; and the same of the best guess, if that is another order.
pub fn reordering(heading: &'static str, verdict: &Verdict<Vec<String>>) -> Markup {
    let (start, guess) = (&verdict.certificate.start, &verdict.best_guess);
    html! {
        @if verdict.result == *start { p { "Nothing." } } @else { (moves(heading, start, &verdict.result)) }
        @if *guess != verdict.result {
            details open[verdict.result == *start] {
                summary { "The best guess, which is not proven" }
                (moves(heading, start, guess))
            }
        }
    }
}

fn moves(heading: &'static str, start: &[String], now: &[String]) -> Markup {
    let places: HashMap<&String, usize> = start.iter().zip(1..).collect();
    let kept: HashSet<&String> = now.iter().collect();
    let row = |(name, place): (&String, usize)| {
        let change = match places.get(name) {
            None => "new".to_owned(),
            Some(&was) if was > place => format!("↑ from {was}"),
            Some(&was) if was < place => format!("↓ from {was}"),
            Some(_) => String::new(),
        };
        [place.to_string(), name.clone(), change]
    };
    let dropped = start.iter().filter(|name| !kept.contains(name));
    let dropped = dropped.map(|name| [String::new(), name.clone(), format!("dropped from {}", places[name])]);
    let columns = [Column::Numbers("place"), Column::Names(heading), Column::Words("change")];
    table(&Table::new(columns, now.iter().zip(1..).map(row).chain(dropped)))
}

pub fn tree(branches: &[Branch]) -> Markup {
    html! {
        div.scroll tabindex="0" {
            ol.tree {
                @for Branch { depth, name, is_leaf } in branches.iter().take(MOST_ROWS) {
                    li.leaf[*is_leaf] style={ "--depth:" (DEEPEST_INDENT.min(*depth)) } { code { (printable(name)) } }
                }
            }
        }
        (rest(branches.len(), "line"))
    }
}

fn rest(all: usize, noun: &str) -> Markup {
    html! { @if all > MOST_ROWS { p.caption { "And " (count((all - MOST_ROWS) as u64, &format!("more {noun}"))) "." } } }
}
