//! The manual's `console` blocks print what they show. `PALO_REWRITE_DOCS=1` rewrites them instead.
#![cfg(unix)]

mod support;

use std::{fs, path::Path, process::Command};

use support::{Folder, pages, root};

/// The page with the output of each `$ ` command replaced by what it prints now, on both streams.
fn rerun(page: &str) -> String {
    let folder = Folder::new();
    assert!(Command::new("cp").arg("-R").arg(root().join("examples")).arg(folder.path("")).status().unwrap().success());
    let binaries = Path::new(env!("CARGO_BIN_EXE_palo")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let (mut text, mut in_console) = (String::new(), false);
    for line in page.split_inclusive('\n') {
        let command = line.strip_prefix("$ ").filter(|_| in_console);
        if line.starts_with("```") {
            in_console = line == "```console\n";
        } else if in_console && command.is_none() {
            continue;
        }
        text += line;
        if let Some(command) = command {
            let script = format!("exec 2>&1\n{}", command.replace("cargo run --release --", "palo"));
            let output =
                Command::new("sh").args(["-c", &script]).env("PATH", &path).current_dir(folder.path("")).output();
            let output = String::from_utf8(output.unwrap().stdout).unwrap();
            // A log gets these lines only if the command is slow.
            text.extend(output.split_inclusive('\n').filter(|line| !line.contains("; best so far")));
        }
    }
    text
}

#[test]
fn the_commands_in_the_docs_print_what_is_shown() {
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        let now = rerun(&page);
        if std::env::var_os("PALO_REWRITE_DOCS").is_some() {
            fs::write(&path, now).unwrap();
        } else {
            let change = page.lines().zip(now.lines()).find(|(shown, printed)| shown != printed);
            assert!(page == now, "{} is out of date: {change:#?}", path.display());
        }
    }
}
