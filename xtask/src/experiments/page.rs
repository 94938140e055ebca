//! The pages of results, and their marked places.
//!
//! `<!-- NAME -->` on a line of its own opens an experiment's block, and `<!-- NAME.key -->` one of its figures within
//! a line. `<!-- end -->` closes either.

use std::{
    fs,
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::Record;

const END: &str = "<!-- end -->";

/// The summary and each job's page, as paths from `docs`.
pub fn all(docs: &Path) -> Result<Vec<PathBuf>> {
    let mut pages = files_in(docs, "results")?;
    pages.retain(|page| page.extension().is_some_and(|kind| kind == "md"));
    pages.push("results.md".into());
    Ok(pages)
}

/// The files of a folder of `docs`, as paths from `docs`.
pub fn files_in(docs: &Path, folder: &str) -> Result<Vec<PathBuf>> {
    fs::read_dir(docs.join(folder))?.map(|entry| Ok(Path::new(folder).join(entry?.file_name()))).collect()
}

/// The name of each block on any page.
pub fn blocks(docs: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for page in all(docs)? {
        let text = fs::read_to_string(docs.join(&page))?;
        let marks = marks(&text).with_context(|| format!("in {}", page.display()))?;
        names.extend(marks.into_iter().map(|(name, _)| name.to_owned()).filter(|name| !name.contains('.')));
    }
    Ok(names)
}

/// Each mark's name, and where its text is. Comments with a blank in them are no marks.
fn marks(page: &str) -> Result<Vec<(&str, Range<usize>)>> {
    let comment = |(start, opening): (usize, &str)| {
        let (name, rest) = page[start + opening.len()..].split_once(" -->")?;
        (!name.contains(char::is_whitespace)).then(|| (name, start..page.len() - rest.len()))
    };
    let (mut comments, mut marks) = (page.match_indices("<!-- ").filter_map(comment), Vec::new());
    while let Some((name, opening)) = comments.next() {
        ensure!(name != "end", "an {END} closes nothing");
        let closing = comments.next().filter(|(name, _)| *name == "end");
        marks.push((name, opening.end..closing.with_context(|| format!("{name} lacks its {END}"))?.1.start));
    }
    Ok(marks)
}

/// The page with a record's figures.
pub fn fill(page: &str, record: &Record, hardware: &str) -> Result<String> {
    let (marks, block, mut filled) = (marks(page)?, record.block(hardware), page.to_owned());
    for (mark, place) in marks.into_iter().rev() {
        match mark.split_once('.') {
            None if mark == record.name() => filled.replace_range(place, &block),
            Some((name, key)) if name == record.name() => {
                filled.replace_range(place, record.quoted(key).unwrap_or("(not measured)"));
            }
            _ => {}
        }
    }
    Ok(filled)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_marks_of_the_experiment_change() {
        let mut record = Record::new("rows", false);
        record.table("a | b");
        record.row("1 | 2");
        record.figure("ratio", 7);
        record.goal(false, "eight");
        let page = |ratio: &str, block: &str| {
            format!(
                "It is <!-- rows.ratio -->{ratio}{END} <!-- a remark -->\n<!-- rows -->{block}{END}\n\
                 <!-- rows-more -->\nold\n{END}\n"
            )
        };
        let block = "\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n- **Goal missed**: eight\n\n\
                     `cargo xtask experiments rows`, on a laptop.\n\n";
        assert_eq!(fill(&page("3", "\nold\n"), &record, "a laptop").unwrap(), page("7", block));
        assert_eq!(fill("Title\n", &record, "a laptop").unwrap(), "Title\n");
    }

    #[test]
    fn an_open_mark_is_refused_before_it_swallows_prose() {
        assert!(marks("<!-- a -->\nprose\n<!-- b -->\n<!-- end -->").is_err());
        assert!(marks("<!-- end -->").is_err());
    }

    #[test]
    fn the_results_name_only_experiments_and_plots_that_exist() {
        let (docs, experiments) = (crate::support::root().join("docs"), crate::all_experiments());
        for path in all(&docs).unwrap().into_iter().map(|page| docs.join(page)) {
            let page = fs::read_to_string(&path).unwrap();
            for (mark, _) in marks(&page).unwrap() {
                assert!(experiments.iter().any(|it| mark.split('.').next() == Some(it.name)), "{mark}");
            }
            for plot in page.split(['(', ')']).filter(|link| link.ends_with(".svg")) {
                assert!(path.with_file_name(plot).exists(), "{plot}");
            }
        }
    }

    #[test]
    fn every_experiment_has_one_block() {
        let blocks = blocks(&crate::support::root().join("docs")).unwrap();
        for experiment in crate::all_experiments() {
            assert_eq!(blocks.iter().filter(|name| *name == experiment.name).count(), 1, "{}", experiment.name);
        }
    }
}
