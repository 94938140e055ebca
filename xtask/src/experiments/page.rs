//! The marked places of a Markdown page.
//!
//! `<!-- NAME -->` on a line of its own opens an experiment's block, and `<!-- NAME.key -->` one of its figures within
//! a line. `<!-- end -->` closes either.

use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::Record;

const END: &str = "<!-- end -->";

/// Each mark's name, and where its text is. Comments with a blank in them are no marks.
pub fn marks(page: &str) -> Result<Vec<(&str, Range<usize>)>> {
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

/// The page with a record's figures. A block that has no place yet goes at the end.
pub fn fill(page: &str, record: &Record, hardware: &str) -> Result<String> {
    let (marks, block, mut filled) = (marks(page)?, record.block(hardware), page.to_owned());
    if marks.iter().all(|(name, _)| *name != record.name()) {
        filled += &format!("\n<!-- {} -->{block}{END}\n", record.name());
    }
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
        assert_eq!(fill("Title\n", &record, "a laptop").unwrap(), format!("Title\n\n<!-- rows -->{block}{END}\n"));
    }

    #[test]
    fn an_open_mark_is_refused_before_it_swallows_prose() {
        assert!(marks("<!-- a -->\nprose\n<!-- b -->\n<!-- end -->").is_err());
        assert!(marks("<!-- end -->").is_err());
    }

    #[test]
    fn the_results_name_only_experiments_and_plots_that_exist() {
        let (docs, all) = (crate::support::root().join("docs"), crate::all_experiments());
        let page = std::fs::read_to_string(docs.join("results.md")).unwrap();
        for (mark, _) in marks(&page).unwrap() {
            assert!(all.iter().any(|experiment| mark.split('.').next() == Some(experiment.name)), "{mark}");
        }
        for plot in page.split(['(', ')']).filter(|link| link.starts_with("plots/")) {
            assert!(docs.join(plot).exists(), "{plot}");
        }
    }
}
