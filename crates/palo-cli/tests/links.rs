//! The manual's links lead somewhere, and the tests that docs/papers.md names exist.

mod support;

use std::{fs, path::Path};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use support::{pages, root};

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let (text, mut anchors, mut in_heading) = (fs::read_to_string(page).unwrap(), Vec::<String>::new(), false);
    for event in Parser::new(&text) {
        match event {
            Event::Start(Tag::Heading { .. }) => {
                anchors.push(String::new());
                in_heading = true;
            }
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            Event::Text(words) | Event::Code(words) if in_heading => {
                let words = words.to_lowercase().replace(' ', "-");
                anchors
                    .last_mut()
                    .unwrap()
                    .extend(words.chars().filter(|it| it.is_alphanumeric() || "-_".contains(*it)));
            }
            _ => {}
        }
    }
    anchors
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else { continue };
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let exists = target.exists() && (anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor));
            assert!(exists || file.contains("://"), "{}: {dest_url} leads nowhere", page.display());
        }
    }
}

#[test]
fn each_test_that_the_map_of_the_papers_names_is_where_it_says() {
    let (page, mut named) = (root().join("docs/papers.md"), 0);
    for link in fs::read_to_string(&page).unwrap().split("[`").skip(1) {
        let (test, file) = link.split(')').next().unwrap().split_once("`](").unwrap();
        let code = fs::read_to_string(page.with_file_name(file)).unwrap();
        assert!(code.contains(&format!("fn {test}(")), "{test} is not in {file}");
        named += 1;
    }
    assert!(named >= 30, "only {named} tests are named");
}
