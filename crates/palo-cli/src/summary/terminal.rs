//! A summary as lines of text, in colour on a terminal.

use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use palo_files::printable;

use super::{Fact, Summary};
use crate::{failure::Failure, outputs};

/// The width of the headings' column.
const MARGIN: usize = 12;

impl Summary {
    /// Without colour. The notes go to standard error instead.
    pub fn text(&self) -> String {
        self.styled(false)
    }

    pub fn print(&self) -> Result<(), Failure> {
        outputs::print(&self.styled(takes_colour(&io::stdout())))
    }

    /// For a command whose standard output is a file's content.
    pub fn print_to_stderr(&self) {
        _ = io::stderr().write_all(self.styled(takes_colour(&io::stderr())).as_bytes());
    }

    /// Facts and cells have had their control characters spelled out, so the only escapes are ours.
    fn styled(&self, has_colour: bool) -> String {
        let paint = |style: Style, text: &str| match has_colour && !text.is_empty() {
            true => format!("{style}{text}{style:#}"),
            false => text.to_owned(),
        };
        let line = |fact: &Fact, style: Style| {
            let gap = " ".repeat(MARGIN.saturating_sub(fact.heading.chars().count()));
            let text = paint(style, fact.private_text.as_ref().unwrap_or(&fact.text));
            format!("{}{gap}{text}\n", paint(Style::new().bold(), &fact.heading))
        };
        let mut text = format!("{}: {}.\n\n", paint(style_of(&self.outcome), &self.outcome), printable(&self.claim));
        text.extend(self.facts.iter().map(|fact| line(fact, Style::new())));
        for (what, path) in &self.written {
            text += &line(&Fact::quoted("wrote", format_args!("{what} to {}", path.display())), Style::new());
        }
        if let Some((advice, command)) = self.next.as_ref().map(|next| next.facts()) {
            text += &line(&advice, Style::new());
            text.extend(command.map(|command| line(&command, AnsiColor::Cyan.on_default())));
        }
        text.extend(self.tables.iter().map(|table| format!("\n{}", table.text())));
        text
    }
}

fn style_of(outcome: &str) -> Style {
    match outcome {
        "improved" | "local-optimum" | "first-better" | "second-better" | "equivalent" | "keep" => {
            AnsiColor::Green.on_default().bold()
        }
        "undecided" | "discard" => AnsiColor::Yellow.on_default().bold(),
        _ => Style::new().bold(),
    }
}

fn takes_colour(stream: &impl IsTerminal) -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    stream.is_terminal() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
}
