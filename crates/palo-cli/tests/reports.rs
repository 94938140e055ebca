//! `--report` and `--export-markdown` for every command that learns, with names that try to be markup.
#![cfg(unix)]

mod support;

use std::{os::unix::fs::MetadataExt, process::Command};

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde::Deserialize;
use support::{Folder, root};

const NAME: &str = "<b><img src=x onerror=alert(1)>&lt;|@you`[a](b)*_*</script>";
const SECTIONS: [&str; 2] = ["How the evidence grew", "What was assumed"];

struct Case {
    page: &'static str,
    command: &'static str,
    /// The user's text that the page must show as it is.
    shows: &'static str,
    least_charts: usize,
}

const fn case(page: &'static str, command: &'static str, shows: &'static str, least_charts: usize) -> Case {
    Case { page, command, shows, least_charts }
}

const CASES: &[Case] = &[
    case("rules", "rules tickets.csv --drop", NAME, 3),
    case("stream", "rules tickets.csv --stream --epsilon 0.05", NAME, 3),
    case("figure-1", "rules tickets.csv --method figure-1", NAME, 0),
    case("undecided", "rules few.csv", NAME, 2),
    case("history", "order history.csv", NAME, 2),
    case(
        "schedule",
        "order solvers.csv --problem instance --item solver --cost seconds --success status=solved --cutoff 60 --schedule",
        NAME,
        2,
    ),
    case("prolog", "prolog staff.pl facts.pl --queries goals.txt", NAME, 2),
    case("theorist", "theorist learn access.th --examples decisions.ex", "suspended", 2),
    case("horn", "horn compile car.cnf --queries clauses.txt", "", 2),
    case("pollyanna", "pollyanna learn leads.jsonl", "future := 0", 2),
    case("tune", "tune --space space.txt --runs 200 --cost stdout -- sh solver.sh 100 {seed} {params}", NAME, 3),
    case("untuned", "tune --space space.txt --runs 20 --cost stdout -- echo {params} 7", "", 1),
    case("compare", "compare --cost stdout --shell sh -n sh<slow -n new sh<slow sh<fast", "sh<slow", 3),
    case("many", "compare --scores scores.csv", NAME, 1),
];

/// The bundled examples with one name in each replaced, and every case's page and Markdown beside what it printed.
fn exported() -> (Folder, Vec<String>) {
    let (folder, long) = (Folder::new(), "long_".repeat(60));
    let example = |name: &str| std::fs::read_to_string(root().join("examples").join(name)).unwrap();
    let tickets = example("tickets.csv").replace("stack_trace", NAME).replace("reset_link", &long);
    let renamed = |name: &str| example(name).replace("mentor(", &format!("'{}'(", NAME));
    folder
        .write("few.csv", tickets.split_inclusive('\n').take(40).collect::<String>())
        .write("tickets.csv", tickets)
        .write("history.csv", example("order/history.csv").replace("checkout", NAME))
        .write("solvers.csv", example("order/solvers.csv").replace("local", NAME).replace("learning", &long))
        .write("staff.pl", renamed("prolog/staff.pl"))
        .write("facts.pl", example("prolog/facts.pl"))
        .write("goals.txt", renamed("prolog/queries.txt"))
        .write("access.th", example("theorist/access.th"))
        .write("decisions.ex", example("theorist/decisions.ex"))
        .write("car.cnf", example("horn/car.cnf"))
        .write("space.txt", example("tune/parameters.txt").replace("(\"\", ", &format!("(\"{NAME}\", ")))
        .write("solver.sh", example("tune/solver.sh"))
        .write("slow", "echo 9.$$")
        .write("scores.csv", format!("old,{NAME},other\n{}", "0,1,0\n".repeat(20)))
        .write("fast", "echo 5")
        .write("clauses.txt", example("horn/queries.txt"));
    folder.palo("pollyanna teach most-cards-out --examples 60 --output leads.jsonl").succeeded();
    let export = |Case { page, command, .. }: &Case| {
        let (verb, rest) =
            command.split_once(" -- ").map_or((*command, String::new()), |(a, b)| (a, format!("-- {b}")));
        folder.palo(&format!("{verb} --report {page}.html --export-markdown {page}.md {rest}")).succeeded().stdout
    };
    let printed = CASES.iter().map(export).collect();
    (folder, printed)
}

#[test]
fn the_markdown_gives_the_printed_verdict_and_names_stay_text() {
    let (folder, printed) = exported();
    for (case, printed) in CASES.iter().zip(printed) {
        let (markdown, mut text, mut code) = (folder.read(&format!("{}.md", case.page)), String::new(), String::new());
        assert!(markdown.contains(&format!("`palo {}", case.command.split(' ').next().unwrap())), "{markdown}");
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
            match event {
                Event::Code(title) if code.is_empty() && title.starts_with("palo ") => code += &title,
                Event::Text(words) => text += &words,
                Event::Code(words) => (text, code) = (text + &words, code + &words),
                Event::Html(_) | Event::InlineHtml(_) => panic!("{markdown}"),
                Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::Emphasis) => panic!("{markdown}"),
                _ => {}
            }
        }
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        // Only the terminal gets the paths that were written, and the user's own command back.
        let is_repeated =
            |line: &str| line.trim_start().starts_with(env!("CARGO_BIN_EXE_palo")) && line.contains("--report");
        let exported = |line| match is_repeated(line) {
            true => format!(
                "the same command{}",
                markdown.split("the same command").nth(1).unwrap().split('`').next().unwrap()
            ),
            false => line.to_owned(),
        };
        let printed: String = printed.lines().filter(|line| !line.starts_with("wrote ")).map(exported).collect();
        assert!(squeezed(&text).starts_with(&squeezed(&printed)), "{printed}\n{markdown}");
        assert!(code.contains(case.shows), "{markdown}");
        let page = folder.read(&format!("{}.html", case.page));
        assert!(!page.contains("<img") && SECTIONS.iter().all(|title| page.contains(title)), "{}", case.page);
    }
}

#[test]
fn an_export_never_replaces_an_input_and_a_failed_run_leaves_the_old_one() {
    let folder = Folder::new();
    folder.write("votes.csv", "a,b,label\nx,y,y\n").write("bad.csv", "a,b\nx,y\n").write("old.html", "old");
    folder.palo("rules votes.csv --report votes.csv").refused("--report would replace votes.csv");
    folder.palo("rules votes.csv --report a --export-markdown a").refused("--export-markdown would replace a");
    folder.palo("rules bad.csv --report old.html").refused("label");
    assert_eq!(folder.read("old.html"), "old");
    assert_eq!(folder.json("rules votes.csv --report old.html")["outcome"], "undecided");
    assert!(folder.read("old.html").contains("nothing is proven"));
}

#[derive(Debug, Deserialize)]
struct Inspection {
    page: String,
    faults: Vec<String>,
    charts: usize,
    text: String,
}

#[test]
#[ignore = "needs chromium on the PATH; .ci/run runs it"]
fn each_page_can_be_read_in_chromium_wide_and_narrow() {
    let (folder, printed) = exported();
    folder.write("inspect.html", include_str!("support/inspect.html"));
    let pages: Vec<&str> = CASES.iter().map(|case| case.page).collect();
    let is_root = folder.path("inspect.html").metadata().unwrap().uid() == 0;
    let output = Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"])
        .args(["--disable-component-update", "--disable-sync", "--allow-file-access-from-files", "--dump-dom"])
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", folder.path("profile").display()))
        .arg(format!("file://{}#{}", folder.path("inspect.html").display(), pages.join(",")))
        .output()
        .expect("chromium is on the PATH");
    let dom = String::from_utf8(output.stdout).unwrap();
    let found = dom.split_once("<pre id=\"found\">").and_then(|(_, rest)| rest.split_once("</pre>")).unwrap().0;
    let found: Vec<Inspection> =
        serde_json::from_slice(&percent_encoding::percent_decode_str(found).collect::<Vec<_>>()).unwrap();

    assert_eq!(found.len(), 2 * CASES.len());
    for ((case, printed), widths) in CASES.iter().zip(printed).zip(found.chunks(2)) {
        for seen in widths {
            assert!(seen.page == case.page && seen.faults.is_empty() && seen.charts >= case.least_charts, "{seen:#?}");
            let expected = [printed.lines().next().unwrap(), case.shows].into_iter().chain(SECTIONS);
            expected.for_each(|text| assert!(seen.text.contains(text), "{text} is not in {seen:#?}"));
            assert!(!seen.text.contains("NaN"), "{seen:#?}");
        }
    }
}

#[test]
fn an_export_of_tune_holds_no_secret_of_the_command_or_its_output() {
    let folder = Folder::new();
    folder.write("run.sh", "[ $1 = 9 ] && { echo \"denied: $TOKEN\" >&2; exit 1; }; echo $((100 - 9 * $1))");
    let tune = "tune -p x=1..9@2 --runs 100 --cost stdout --env TOKEN=s3cret --report a.html --export-markdown a.md";
    let run = folder.palo(&format!("{tune} -- sh run.sh {{x}} --password=s3cret")).succeeded();
    assert!(run.stdout.contains("s3cret") && run.stderr.contains("crashed"), "{run:?}");
    assert!(!(folder.read("a.html") + &folder.read("a.md")).contains("s3cret"));
}
