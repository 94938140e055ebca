//! What is stored between runs.

use palo_core::Settings;
use palo_files::Ledger;
use palo_job::{Body, term, terms};
use serde::{Deserialize, Serialize};

use crate::{Kind, history::History, items::Items, portfolio};

/// A climb that can go on under the same δ: its tests, what it remembers, and which problems it has used.
pub type State = palo_job::State<Kept>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kept {
    /// A history has its own, and needs these only if its fingerprints are made from their numbers.
    pub(crate) items: Items,
    /// Whether fingerprints are made from names.
    #[serde(default)]
    pub(crate) by_name: bool,
    /// Whether the runs that were used had ids.
    pub(crate) by_id: bool,
    pub(crate) climb: Climb,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Climb {
    Tests(Box<History>),
    Portfolio(Box<portfolio::Stored>),
}

impl Climb {
    pub fn kind(&self) -> Kind {
        if matches!(self, Self::Tests(_)) { Kind::Tests } else { Kind::Portfolio }
    }
}

#[derive(Deserialize)]
pub struct Version1 {
    question: Question,
    items: Items,
    used: Used,
    climb: Climb,
}

#[derive(Deserialize)]
struct Question {
    options: Vec<(String, Option<String>)>,
    start: Option<Vec<String>>,
    /// Its ε is not the climb's.
    settings: Settings,
}

#[derive(Deserialize)]
struct Used {
    ledger: Ledger,
    by_id: bool,
}

impl palo_job::Kept for Kept {
    const NAME: &str = "palo order state";
    type Version1 = Version1;

    fn upgrade(Version1 { question, items, used: Used { ledger, by_id }, climb }: Version1) -> Body<Self> {
        let Question { options, start, settings } = question;
        let options = options.iter().map(|(name, value)| {
            (name.as_str(), if name == "--schedule" { term(value.is_some()) } else { term(value) })
        });
        let epsilon = match &climb {
            Climb::Tests(history) => history.epsilon(),
            Climb::Portfolio(stored) => stored.epsilon(),
        };
        let settings =
            Settings::new(epsilon, settings.delta().get()).map_or(settings, |it| it.with_method(settings.method()));
        Body {
            question: terms(options.chain([("--start", term(start))])),
            settings,
            ledger,
            kept: Self { items, by_name: false, by_id, climb },
        }
    }
}
