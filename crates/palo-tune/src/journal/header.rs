//! A journal's first line: what must stay the same for its facts to hold.

use std::collections::BTreeMap;

use palo_files::Fingerprint;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Question;
use crate::{Configuration, Settings, Space, Target};

/// The settings that may change, or that follow from the command.
const FREE: [&str; 6] = ["runs", "seconds", "jobs", "timing_slack", "is_seeded", "has_check"];

/// A configuration's active parameters.
pub(super) type Values = BTreeMap<String, crate::Value>;

pub(super) fn values(space: &Space, configuration: &Configuration) -> Values {
    space.named(configuration).0.into_iter().collect()
}

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    /// One that a later release adds takes its default.
    pub settings: Settings,
    /// Hashes of the command's parts, which may hold secrets. A part that is not set is left out.
    command: BTreeMap<String, Fingerprint>,
    /// A hash of each parameter's switch. Its values may change, as long as the runs that were made stay allowed.
    switches: BTreeMap<String, Fingerprint>,
    pub default: Values,
    pub is_timed: bool,
}

impl Header {
    pub fn new((space, target, settings): Question) -> Self {
        let (mut parts, unset) = (fields(target), fields(&Target::default()));
        parts.retain(|name, part| unset.get(name) != Some(part) && name != "also");
        Self {
            settings: settings.clone(),
            command: parts.into_iter().map(|(name, part)| (name, Fingerprint::of(&part.to_string()))).collect(),
            switches: space.switch_texts().map(|(name, switch)| (name.into(), Fingerprint::of(switch))).collect(),
            default: values(space, space.default()),
            is_timed: target.cost.is_time(),
        }
    }

    pub fn agrees_with(&self, wanted: &Self) -> Result<(), String> {
        let (then, now) = (fields(&self.settings), fields(&wanted.settings));
        let parts = self.command.keys().chain(wanted.command.keys());
        let parts = parts.filter(|name| self.command.get(*name) != wanted.command.get(*name));
        let settings = now.keys().filter(|name| then.get(*name) != now.get(*name) && !FREE.contains(&name.as_str()));
        if let Some(name) = parts.chain(settings).next() {
            Err(begun_differently(&format!("setting for {}", name.replace('_', " "))))
        } else if self.switches != wanted.switches || self.default != wanted.default {
            Err(begun_differently("space or start"))
        } else {
            Ok(())
        }
    }
}

pub(super) fn begun_differently(term: &str) -> String {
    format!("it was begun with a different {term}; repeat the same command, or name a new journal")
}

fn fields(whole: &impl Serialize) -> Map<String, Value> {
    json!(whole).as_object().cloned().unwrap_or_default()
}
