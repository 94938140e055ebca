//! Labelling rows with an order of rules.

use palo_files::{Error, Source, Table};

use super::{
    Mark, OrderFile, Reading, Scores,
    table::{Known, LOOK_AHEAD, Purpose, Votes},
};

/// Gives each row of a table the vote of the first rule that fires on it.
pub struct Labeller {
    votes: Votes,
    rules: Vec<String>,
    scores: Scores,
}

/// One row's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision<'a> {
    /// The row's id, if an id column was named.
    pub id: Option<&'a str>,
    /// The label, and the rule that gave it, unless no rule fired.
    pub answer: Option<(&'a str, &'a str)>,
}

impl Labeller {
    /// Opens a table, which needs no labels. What `reading` leaves unsaid is taken from the order.
    pub fn open(order: &OrderFile, votes: Source, reading: &Reading) -> Result<Self, Error> {
        let reading = Reading {
            abstain: reading.abstain.clone().or_else(|| order.abstain.clone()),
            votes: [&order.votes[..], &reading.votes].concat(),
            match_case: reading.match_case || order.match_case,
            ..reading.clone()
        };
        let wanted: Vec<&str> = order.rules.iter().take(8).map(String::as_str).collect();
        let known = Known { rules: order.rules.clone(), labels: order.labels.clone(), ..Known::default() };
        let votes = Votes::open(Table::open(votes, &wanted)?, &reading, &known, Purpose::Apply, LOOK_AHEAD)?;
        let mut rules = votes.rules();
        rules.truncate(order.rules.len());
        Ok(Self { votes, rules, scores: Scores::default() })
    }

    /// The name of the id column, as the table spells it.
    pub fn id_name(&self) -> Option<&str> {
        self.votes.id_name()
    }

    /// The answer for the next row.
    pub fn next_decision(&mut self) -> Result<Option<Decision<'_>>, Error> {
        let Some(row) = self.votes.next_row()? else { return Ok(None) };
        let first = row.votes.iter().filter(|(rule, _)| *rule < self.rules.len()).min();
        if let Some(label) = row.label {
            self.scores.add(Mark::of(first.map(|(_, class)| *class == label)));
        }
        let answer = first.map(|&(rule, class)| (row.classes[class].name.as_str(), self.rules[rule].as_str()));
        Ok(Some(Decision { id: row.id_text, answer }))
    }

    /// How the order has done on the labelled rows so far, if there were any.
    pub fn scores(&self) -> Option<Scores> {
        Some(self.scores).filter(|scores| scores.rows > 0)
    }
}
