//! What each version has scored and answered on each instance, and whether runs repeat themselves.

use std::collections::{BTreeMap, HashMap};

use palo_run::{Ending, Measured};
use palo_stats::Moments;

use crate::{Outputs, Run, Settings};

const PARTS: [&str; 2] = ["exit code", "output"];
/// The weight that is left to earlier repeats after each new one, since noise changes along a climb.
const MEMORY: f64 = 0.98;

#[derive(Default)]
pub(crate) struct Record {
    versions: HashMap<usize, Runs>,
    pub agreements: u64,
    pub disagreements: u64,
    /// The weighted sum of the repeats' squared deviations, and of their weights.
    repeats: (f64, f64),
    /// Whether the start has failed to repeat each part of its answer.
    varying: [bool; 2],
    pub seconds: Moments,
    pub longest_of_start: f64,
    /// Whether any run has ended before its timeout.
    pub has_finished: bool,
}

#[derive(Default)]
struct Runs {
    cells: BTreeMap<usize, Cell>,
    /// By instance and seed.
    answers: HashMap<(usize, u64), [u64; 2]>,
    /// The first part in which an answer differed from another version's in the same place.
    difference: Option<(usize, usize)>,
}

/// One version on one instance.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cell {
    pub scores: Moments,
    pub failures: u64,
    last_seed: u64,
}

impl Record {
    pub fn count(&mut self, run: &Run, measured: &Measured, settings: &Settings) {
        self.seconds.observe(measured.seconds);
        self.has_finished |= measured.ending != Ending::TimedOut;
        if run.version == 0 {
            self.longest_of_start = self.longest_of_start.max(measured.seconds);
        }
        let runs = self.versions.entry(run.version).or_default();
        let cell = runs.cells.entry(run.instance).or_default();
        let Ok(score) = settings.score(measured) else { return cell.failures += 1 };
        let is_rerun = settings.is_seeded && cell.last_seed == run.seed;
        if let earlier @ 1.. = cell.scores.count() {
            let deviation = score - cell.scores.mean();
            self.agreements += u64::from(deviation == 0.0 && !is_rerun);
            self.disagreements += u64::from(deviation != 0.0);
            let square = deviation.powi(2) * earlier as f64 / (earlier + 1) as f64;
            self.repeats = (MEMORY * self.repeats.0 + square, MEMORY * self.repeats.1 + 1.0);
        }
        cell.scores.observe(score);
        cell.last_seed = run.seed;
    }

    /// Notes a run's answer, and compares it with the start's in the same place, or else with that of `kept`.
    pub fn compare(&mut self, run: &Run, measured: &Measured, kept: usize, settings: &Settings) {
        let Some(answer) = measured.answer.filter(|_| settings.outputs != Outputs::MayDiffer) else { return };
        let place = (run.instance, if settings.is_seeded { run.seed } else { 0 });
        let known = |version: usize| self.versions.get(&version)?.answers.get(&place).copied();
        let differing = |ours: [u64; 2], theirs: [u64; 2]| [0, 1].map(|part| ours[part] != theirs[part]);
        let mut differences = Vec::new();
        if run.version == 0 {
            let varied = known(0).map_or([false; 2], |earlier| differing(answer, earlier));
            differences.extend(known(kept).filter(|_| kept != 0).map(|theirs| (kept, differing(answer, theirs))));
            self.varying = [0, 1].map(|part| self.varying[part] || varied[part]);
        } else if let Some(theirs) = known(0).or_else(|| known(kept).filter(|_| run.version != kept)) {
            differences.push((run.version, differing(answer, theirs)));
        }
        for (version, parts) in differences {
            let part = (0..PARTS.len()).find(|part| parts[*part] && !self.varying[*part]);
            let runs = self.versions.entry(version).or_default();
            runs.difference = runs.difference.or(part.map(|part| (part, run.instance)));
        }
        self.versions.entry(run.version).or_default().answers.entry(place).or_insert(answer);
    }

    /// How a version has answered wrongly, if it has, and on which instance.
    pub fn wrong_answer(&self, version: usize) -> Option<(String, usize)> {
        let (part, instance) = self.versions.get(&version)?.difference.filter(|(part, _)| !self.varying[*part])?;
        Some((format!("its {} differs from the start's", PARTS[part]), instance))
    }

    /// The part of its answer that the start does not repeat.
    pub fn varying_part(&self) -> Option<&'static str> {
        (0..PARTS.len()).rfind(|part| self.varying[*part]).map(|part| PARTS[part])
    }

    pub fn cell(&self, version: usize, instance: usize) -> Option<&Cell> {
        self.versions.get(&version)?.cells.get(&instance)
    }

    pub fn cells(&self, version: usize) -> impl Iterator<Item = &Cell> {
        self.versions.get(&version).into_iter().flat_map(|runs| runs.cells.values())
    }

    /// The instances on which a version has a score, ascending, each with its mean.
    pub fn means(&self, version: usize) -> impl Iterator<Item = (usize, f64)> {
        let cells = self.versions.get(&version).into_iter().flat_map(|runs| &runs.cells);
        cells.filter_map(|(instance, cell)| Some((*instance, cell.mean()?)))
    }

    pub fn mean(&self, version: usize, instance: usize) -> Option<f64> {
        self.cell(version, instance).and_then(Cell::mean)
    }

    /// The variance between runs of one version on one instance.
    pub fn noise(&self) -> f64 {
        self.repeats.0 / self.repeats.1.max(1.0)
    }

    /// How many repeats must agree to show that costs repeat exactly. Round numbers agree by chance, and right-or-wrong
    /// scores most of all.
    pub fn agreements_needed(&self) -> u64 {
        let figures =
            |score: f64| format!("{score:e}").split('e').next().map_or(0, |it| it.replace(['-', '.'], "").len());
        let scores = || self.cells(0).filter_map(Cell::mean);
        match scores().map(figures).max() {
            Some(3..) => 2,
            _ if scores().all(|score| [0.0, 0.5, 1.0].contains(&score.abs())) => 12,
            _ => 4,
        }
    }
}

impl Cell {
    pub fn mean(&self) -> Option<f64> {
        (self.scores.count() > 0).then(|| self.scores.mean())
    }
}
