//! The manual's `console` blocks print what they show. `PALO_REWRITE_DOCS=1` rewrites them instead.
//!
//! A block marked `console timed` prints other figures on every run, so its commands need only fail or succeed as shown.
//! `PALO_REWRITE_DOCS=timed` rewrites those blocks too.
#![cfg(unix)]

mod support;

use std::{env, fs, iter, os::unix::fs::symlink, path::Path, process::Command};

use support::{Folder, pages, root};

/// A folder with the parts of a checkout that the manual's commands use. They write only in `examples` and at the top.
fn checkout() -> Folder {
    let folder = Folder::new();
    let sources = ["examples", "Cargo.lock"].map(|name| root().join(name));
    assert!(Command::new("cp").arg("-R").args(sources).arg(folder.path("")).status().unwrap().success());
    symlink(root().join("crates"), folder.path("crates")).unwrap();
    folder
}

/// What a command prints, on both streams.
fn output_of(command: &str, folder: &Folder) -> String {
    let binaries = Path::new(env!("CARGO_BIN_EXE_palo")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap());
    let script = format!("exec 2>&1\n{command}");
    let output = Command::new("sh").args(["-c", &script]).env("PATH", path).current_dir(folder.path("")).output();
    let output = String::from_utf8(output.unwrap().stdout).unwrap();
    // A log gets these lines only if the command is slow.
    output.split_inclusive('\n').filter(|line| !line.contains("; best so far")).collect()
}

/// Whether two outputs are both empty, both errors, or both something else.
fn end_alike(shown: &str, printed: &str) -> bool {
    let ending = |output: &str| (output.is_empty(), output.lines().any(|line| line.starts_with("error:")));
    ending(shown) == ending(printed)
}

/// The page with the output of each `$ ` command replaced by what it prints now.
fn rerun(page: &str, keeps_timed: bool) -> String {
    let (folder, mut text, mut fence) = (checkout(), String::new(), "");
    let mut lines = page.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        if line.starts_with("```") {
            fence = line.trim_end();
        }
        if !(fence.starts_with("```console") && line.starts_with("$ ")) {
            text += line;
            continue;
        }
        let mut command = line.to_owned();
        while command.ends_with("\\\n") {
            command += lines.next().unwrap();
        }
        let is_output = |line: &&str| !line.starts_with("$ ") && !line.starts_with("```");
        let shown: String = iter::from_fn(|| lines.next_if(is_output)).collect();
        let printed = output_of(&command[2..], &folder);
        let stays = keeps_timed && fence == "```console timed" && end_alike(&shown, &printed);
        text += &command;
        text += if stays { &shown } else { &printed };
    }
    text
}

#[test]
fn the_commands_in_the_docs_print_what_is_shown() {
    let rewrite = env::var("PALO_REWRITE_DOCS").ok();
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        let now = rerun(&page, rewrite.as_deref() != Some("timed"));
        if rewrite.is_some() {
            fs::write(&path, now).unwrap();
        } else {
            let change = page.lines().zip(now.lines()).find(|(shown, printed)| shown != printed);
            assert!(page == now, "{} is out of date: {change:#?}", path.display());
        }
    }
}
