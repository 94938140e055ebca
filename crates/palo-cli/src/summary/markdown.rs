//! A summary as GitHub's Markdown, for a pull request.

use palo_files::printable;

use super::{Column, Fact, Summary, Table};

impl Summary {
    pub fn markdown(&self, title: &str) -> String {
        let mut text =
            format!("**{}**: {}.\n\n| | {} |\n|:--|:--|\n", self.outcome, escaped(&self.claim), quoted_cell(title));
        for Fact { heading, text: fact, is_quoted, .. } in self.exported_facts() {
            text += &row([escaped(&heading), if is_quoted { quoted_cell(&fact) } else { escaped(&fact) }]);
        }
        text.extend(self.tables.iter().map(table));
        if !self.notes.is_empty() {
            text.push('\n');
            text.extend(self.notes.iter().map(|note| format!("- note: {}\n", code(&printable(note)))));
        }
        text
    }
}

fn table(table: &Table) -> String {
    let rule = |column: &Column| if matches!(column, Column::Numbers(_)) { "--:" } else { ":--" }.to_owned();
    let cell = |(text, column): (&String, &Column)| match column {
        Column::Names(_) => quoted_cell(text),
        _ => escaped(text),
    };
    let header = row(table.columns.iter().map(|column| escaped(column.heading())));
    let rows: String = table.rows.iter().map(|cells| row(cells.iter().zip(&table.columns).map(cell))).collect();
    let caption = if table.caption.is_empty() { String::new() } else { format!("\n{}\n", escaped(&table.caption)) };
    format!("\n{header}{}{rows}{caption}", row(table.columns.iter().map(rule)))
}

fn row(cells: impl IntoIterator<Item = String>) -> String {
    format!("| {} |\n", cells.into_iter().collect::<Vec<_>>().join(" | "))
}

fn escaped(text: &str) -> String {
    let needs_escape = |letter: char| "\\`*_[]<>&|~$".contains(letter);
    text.chars().flat_map(|letter| needs_escape(letter).then_some('\\').into_iter().chain([letter])).collect()
}

/// A bar ends a cell even inside a code span, and the table's reader removes the backslash that prevents it.
fn quoted_cell(text: &str) -> String {
    code(text).replace('|', "\\|")
}

/// Escapes would not do: only in a code span does GitHub leave mentions, issue numbers and addresses alone.
fn code(text: &str) -> String {
    if text.trim().is_empty() {
        return String::new();
    }
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest + 1), if longest > 0 || text.starts_with(' ') { " " } else { "" });
    format!("{fence}{gap}{text}{gap}{fence}")
}
