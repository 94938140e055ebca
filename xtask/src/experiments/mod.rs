//! Running experiments, and putting their figures into pages.

mod page;
mod plot;
mod record;

use std::{
    fs,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    time::Instant,
};

use anyhow::{Result, anyhow, ensure};
pub use plot::Plot;
pub use record::{Record, grouped};

use crate::support::{self, Missing};

/// Something that is measured, or checked against a peer.
#[derive(Clone, Copy)]
pub struct Experiment {
    name: &'static str,
    about: &'static str,
    run: fn(&mut Record) -> Result<()>,
    has_quick_size: bool,
}

impl Experiment {
    pub const fn new(name: &'static str, about: &'static str, run: fn(&mut Record) -> Result<()>) -> Self {
        Self { name, about, run, has_quick_size: true }
    }

    /// One that cannot be made quick. `--quick` lists it as skipped.
    pub const fn without_quick_size(self) -> Self {
        Self { has_quick_size: false, ..self }
    }

    fn answers_to(&self, name: &str) -> bool {
        self.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The experiments to run, or else all; `horn` stands for every `horn-…`
    names: Vec<String>,
    /// Use small sizes, whose figures are rough
    #[arg(long)]
    quick: bool,
    /// Rewrite the pages of results and docs/plots, besides their copies under the target folder
    #[arg(long, conflicts_with = "quick")]
    write: bool,
    /// Say what each experiment is, and run none
    #[arg(long)]
    list: bool,
}

/// What went wrong, a line for each.
#[derive(Default)]
struct Summary {
    missed: Vec<String>,
    skipped: Vec<String>,
    failed: Vec<String>,
}

pub fn run(all: &[Experiment], arguments: &Arguments) -> Result<()> {
    let chosen = choose(all, &arguments.names)?;
    if arguments.list {
        chosen.iter().for_each(|experiment| println!("{:<22}{}", experiment.name, experiment.about));
        return Ok(());
    }
    let (docs, copies) = (support::root().join("docs"), support::target()?.join("experiments"));
    let blocks = page::blocks(&docs)?;
    for Experiment { name, .. } in &chosen {
        let has_place = blocks.iter().any(|block| block == name);
        ensure!(has_place || !arguments.write, "add <!-- {name} --> and <!-- end --> to a page in docs/results");
    }
    for folder in ["plots", "results"] {
        fs::create_dir_all(copies.join(folder))?;
    }
    for file in page::files_in(&docs, "plots")?.into_iter().chain(page::all(&docs)?) {
        fs::copy(docs.join(&file), copies.join(file))?;
    }

    let mut summary = Summary::default();
    for experiment in chosen {
        let Some(record) = summary.attempt(experiment, arguments.quick) else { continue };
        let mut outcome = publish(&record, &copies);
        // A run without one of its peers must not replace figures that have it.
        if arguments.write && record.skipped().is_empty() {
            outcome = outcome.and(publish(&record, &docs));
        }
        summary.failed.extend(outcome.err().map(|fault| format!("{}: {fault:#}", experiment.name)));
    }
    println!("\nThe pages with these figures begin at {}", copies.join("results.md").display());
    summary.finish()
}

fn choose(all: &[Experiment], names: &[String]) -> Result<Vec<Experiment>> {
    let mut chosen = if names.is_empty() { all.to_vec() } else { Vec::new() };
    for name in names {
        ensure!(all.iter().any(|it| it.answers_to(name)), "there is no experiment {name}; see --list");
        for experiment in all.iter().filter(|it| it.answers_to(name)) {
            if chosen.iter().all(|other| other.name != experiment.name) {
                chosen.push(*experiment);
            }
        }
    }
    Ok(chosen)
}

/// Puts a record into the pages under `docs`. They are read afresh each time, so they may be edited during a long run.
fn publish(record: &Record, docs: &Path) -> Result<()> {
    record.plots().iter().try_for_each(|(path, svg)| fs::write(docs.join(path), svg))?;
    let hardware = support::hardware();
    for page in page::all(docs)? {
        let path = docs.join(page);
        fs::write(&path, page::fill(&fs::read_to_string(&path)?, record, &hardware)?)?;
    }
    Ok(())
}

impl Summary {
    /// The record of a run that reached its end.
    fn attempt(&mut self, experiment: Experiment, is_quick: bool) -> Option<Record> {
        let Experiment { name, about, run, has_quick_size } = experiment;
        if is_quick && !has_quick_size {
            self.skipped.push(format!("{name}: it has no quick size"));
            return None;
        }
        println!("\n## {name}: {about}");
        let (mut record, began) = (Record::new(name, is_quick), Instant::now());
        let outcome = catch_unwind(AssertUnwindSafe(|| run(&mut record))).unwrap_or(Err(anyhow!("it panicked")));
        println!("{name} took {:.1} s", began.elapsed().as_secs_f64());
        self.missed.extend(record.missed().map(|goal| format!("{name}: {goal}")));
        self.skipped.extend(record.skipped().iter().map(|reason| format!("{name}, in part: {reason}")));
        let Err(fault) = outcome else { return Some(record) };
        let list = if fault.is::<Missing>() { &mut self.skipped } else { &mut self.failed };
        list.push(format!("{name}: {fault:#}"));
        None
    }

    fn finish(self) -> Result<()> {
        for (title, lines) in [("Skipped", &self.skipped), ("Goals missed", &self.missed), ("Failed", &self.failed)] {
            println!("{title}: {}", lines.len());
            lines.iter().for_each(|line| println!("  {line}"));
        }
        ensure!(self.missed.is_empty() && self.failed.is_empty(), "a goal was missed, or an experiment failed");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use anyhow::Context;

    use super::*;

    #[test]
    fn a_name_stands_for_its_family() {
        let all = ["horn-speed", "horn-check", "hornet"].map(|name| Experiment::new(name, "", |_| Ok(())));
        let chosen = choose(&all, &["horn-check".to_owned(), "horn".to_owned()]).unwrap();
        assert_eq!(chosen.iter().map(|it| it.name).collect::<Vec<_>>(), ["horn-check", "horn-speed"]);
        assert!(choose(&all, &["hor".to_owned()]).is_err());
    }

    #[test]
    fn a_block_goes_to_its_own_page_and_a_figure_to_every_page_that_quotes_it() {
        let docs = tempfile::tempdir().unwrap();
        fs::create_dir(docs.path().join("results")).unwrap();
        let pages = [
            ("results.md", "<!-- rows.ratio -->3<!-- end -->"),
            ("results/engine.md", "<!-- rows -->old<!-- end -->"),
            ("results/horn.md", "<!-- horn -->old<!-- end -->"),
        ];
        pages.iter().for_each(|(page, text)| fs::write(docs.path().join(page), text).unwrap());
        let mut record = Record::new("rows", false);
        record.note("new");
        record.figure("ratio", 7);
        publish(&record, docs.path()).unwrap();
        let [summary, engine, horn] = pages.map(|(page, _)| fs::read_to_string(docs.path().join(page)).unwrap());
        assert_eq!((&*summary, &*horn), ("<!-- rows.ratio -->7<!-- end -->", pages[2].1));
        assert!(engine.contains("new") && !engine.contains("old"), "{engine}");
    }

    #[test]
    fn every_way_to_fall_short_is_listed() {
        let misses = |record: &mut Record| {
            record.goal(false, "always");
            record.full_size_goal(false, "only at full size");
            record.optional(support::data("no such folder")).map(drop)
        };
        let all = [
            Experiment::new("panics", "", |_| panic!()),
            Experiment::new("fails", "", |_| Err(anyhow!("a wrong answer"))),
            Experiment::new("lacks", "", |_| support::data("no such folder").map(drop).context("while reading")),
            Experiment::new("slow", "", |_| Ok(())).without_quick_size(),
            Experiment::new("misses", "", misses),
        ];
        let mut summary = Summary::default();
        assert_eq!(all.map(|it| summary.attempt(it, true).is_some()), [false, false, false, false, true]);
        assert_eq!(summary.failed, ["panics: it panicked", "fails: a wrong answer"]);
        assert_eq!((summary.skipped.len(), &summary.missed[..]), (3, &["misses: always".to_owned()][..]));
        assert!(summary.finish().is_err());
    }
}
