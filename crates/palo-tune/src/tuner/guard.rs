//! Faster must not mean wrong: rejecting the runs that answer differently from the default, or break the limit.

use xxhash_rust::xxh3::xxh3_64;

use super::{Limit, Outputs, Settings};
use crate::{Ending, Error, Measured};

const PARTS: [&str; 2] = ["exit code", "output"];

pub(super) struct Guard {
    /// Whether each part of an answer is compared with the default's.
    compared: [bool; 2],
    is_required: bool,
    /// Whether the default has printed anything.
    has_output: bool,
    limit: Option<Limit>,
}

impl Guard {
    pub fn new(settings: &Settings) -> Self {
        let compared = [settings.outputs != Outputs::MayDiffer; 2];
        Self { compared, is_required: settings.outputs == Outputs::Same, has_output: false, limit: settings.limit }
    }

    /// Whether outputs are compared, and there has been something to compare.
    pub fn compares_output(&self) -> bool {
        self.compared[1] && self.has_output
    }

    /// Whether outputs are compared, but all of the default's were empty.
    pub fn compares_nothing(&self) -> bool {
        self.compared[1] && !self.has_output
    }

    /// Whether it could reject a run.
    pub fn is_active(&self) -> bool {
        self.compares_output() || self.limit.is_some()
    }

    pub fn note_default(&mut self, default: &Measured) {
        self.has_output |= default.answer.is_some_and(|[_, output]| output != xxh3_64(b""));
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

    /// Why a run is wrong, judged beside the default's run on the same instance and seed if there is one.
    pub fn objection(&self, run: &Measured, default: Option<&Measured>) -> Option<String> {
        if !matches!(run.ending, Ending::Cost(_)) {
            return None;
        }
        let answers = run.answer.zip(default.and_then(|default| default.answer));
        let differs = |part: &usize| answers.is_some_and(|(ours, theirs)| ours[*part] != theirs[*part]);
        if let Some(part) = (0..PARTS.len()).filter(|part| self.compared[*part]).find(differs) {
            return Some(format!("its {} differs from the default's", PARTS[part]));
        }
        let over =
            self.excess(run, default).map(|(size, most)| format!("it is over the limit: {size} against {most:.2}"));
        self.lacks_measure(run).or(over)
    }

    pub fn lacks_measure(&self, run: &Measured) -> Option<String> {
        let is_missing = self.limit.is_some() && matches!(run.ending, Ending::Cost(_)) && run.size.is_none();
        is_missing.then(|| "the measure that is limited is missing".into())
    }

    pub fn breaks_limit(&self, run: &Measured, default: Option<&Measured>) -> bool {
        self.excess(run, default).is_some()
    }

    /// A run's second measure and the most that it may be, if it is over that.
    fn excess(&self, run: &Measured, default: Option<&Measured>) -> Option<(f64, f64)> {
        let most = match self.limit? {
            Limit::Absolute(most) => most,
            Limit::Relative(times) => times * default?.size?,
        };
        run.size.filter(|size| *size > most).map(|size| (size, most))
    }
}
