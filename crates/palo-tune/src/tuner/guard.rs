//! Faster must not mean wrong: rejecting the runs that answer differently from the default, or break the limit.

use super::{Limit, Outputs, Settings};
use crate::{Ending, Error, Measured};

const PARTS: [&str; 2] = ["exit code", "output"];

pub(super) struct Guard {
    /// Whether each part of an answer is compared with the default's.
    compared: [bool; 2],
    is_required: bool,
    limit: Option<Limit>,
}

impl Guard {
    pub fn new(settings: &Settings) -> Self {
        let compared = [settings.outputs != Outputs::MayDiffer; 2];
        Self { compared, is_required: settings.outputs == Outputs::Same, limit: settings.limit }
    }

    pub fn compares_output(&self) -> bool {
        self.compared[1]
    }

    /// Stops comparing whatever the default did not repeat in these runs on one instance and seed.
    pub fn learn(&mut self, repeats: &[Measured]) -> Result<(), Error> {
        let answers: Vec<[u64; 2]> = repeats.iter().filter_map(|run| run.answer).collect();
        for (part, name) in PARTS.iter().enumerate() {
            self.compared[part] &= answers.iter().all(|answer| answer[part] == answers[0][part]);
            if self.is_required && !self.compared[part] {
                let cause =
                    format!("its {name} differs between runs on one instance and seed, so it cannot be compared");
                return Err(Error::Failed { what: "the default".into(), cause });
            }
        }
        Ok(())
    }

    /// Why a run is wrong, judged beside the default's run on the same instance and seed.
    pub fn objection(&self, run: &Measured, default: &Measured) -> Option<String> {
        if !matches!(run.ending, Ending::Cost(_)) {
            return None;
        }
        let differs =
            |part: &usize| run.answer.zip(default.answer).is_some_and(|(ours, theirs)| ours[*part] != theirs[*part]);
        if let Some(part) = (0..PARTS.len()).filter(|part| self.compared[*part]).find(differs) {
            return Some(format!("its {} differs from the default's", PARTS[part]));
        }
        let most = match self.limit? {
            Limit::Absolute(most) => most,
            Limit::Relative(times) => times * default.size?,
        };
        match run.size {
            Some(size) => (size > most).then(|| format!("it is over the limit: {size} against {most:.2}")),
            None => Some("the measure that is limited is missing".into()),
        }
    }
}
