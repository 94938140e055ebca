//! What is stored between runs, and whether a new run may go on from it.

use palo_core::Settings;
use palo_files::{Format, Stored, quoted_list};
use serde::{Deserialize, Serialize};

use crate::{Options, history::History, intake::Used, items::Items, portfolio, read::Runs};

/// A climb that can go on under the same δ: its tests, what it remembers, and which problems it has used.
pub type State = palo_files::State<Kept>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kept {
    pub(crate) question: Question,
    pub(crate) items: Items,
    pub(crate) used: Used,
    pub(crate) climb: Climb,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Climb {
    Tests(Box<History>),
    Portfolio(Box<portfolio::Stored>),
}

/// The options that decide what is being proven, each with its value if it was given.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Question {
    options: Vec<(String, Option<String>)>,
    pub start: Option<Vec<String>>,
    settings: Settings,
}

impl Stored for Kept {
    const FORMAT: Format = Format { name: "palo order state", version: 1 };
}

impl Question {
    pub fn new(options: &Options, runs: &Runs) -> Result<Self, palo_core::Error> {
        let (columns, plain) =
            (&options.columns, |name: &Option<String>| name.as_ref().map(|name| name.to_lowercase()));
        let given = [
            ("--kind", Some(format!("{:?}", runs.kind).to_lowercase())),
            ("--problem", plain(&columns.problem)),
            ("--item", plain(&columns.item)),
            ("--cost", plain(&columns.cost)),
            ("--success", plain(&columns.success)),
            ("--id", plain(&columns.id)),
            ("--group", plain(&columns.group)),
            ("--emit", options.emit.map(|runner| runner.to_string())),
            ("--schedule", options.schedule.then(|| "given".to_owned())),
            ("--cutoff", runs.cutoff.map(|cutoff| cutoff.to_string())),
        ];
        let given = given.into_iter().map(|(option, value)| (option.to_owned(), value)).collect();
        Ok(Self { options: given, start: options.start.clone(), settings: options.choices.settings(1.0)? })
    }

    /// Why a climb that began with this question cannot go on with `now`. It keeps its start, δ and method unasked.
    pub fn conflict(&self, now: &Self, options: &Options) -> Option<String> {
        let show = |value: &Option<String>| value.clone().unwrap_or("not given".to_owned());
        let mut pairs = self.options.iter().zip(&now.options);
        let (option, then, now) = match pairs.find(|(then, now)| then != now) {
            Some(((option, then), (_, now))) => (option.as_str(), show(then), show(now)),
            None if now.start.is_some() && now.start != self.start => {
                let names = |start: &Option<Vec<String>>| show(&start.as_deref().map(quoted_list));
                ("--start", names(&self.start), names(&now.start))
            }
            None => return Some(options.choices.going_on_from(self.settings).err()?.to_string()),
        };
        Some(format!("it was made with {option} {then}, and cannot go on with {option} {now}"))
    }
}
