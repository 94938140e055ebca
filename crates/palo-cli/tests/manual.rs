//! Completions and man pages.
#![cfg(unix)]

mod support;

use std::process::Command;

use support::Folder;

#[test]
fn bash_completes_a_command_and_an_option() {
    let folder = Folder::new();
    folder.write("palo.bash", folder.palo("completions bash").succeeded().stdout);
    let complete = |words: &str| {
        let script = format!(
            "source palo.bash; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _palo palo ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}; echo ${{COMPREPLY[*]}}"
        );
        String::from_utf8(
            Command::new("bash").args(["-c", &script]).current_dir(folder.path("")).output().unwrap().stdout,
        )
    };
    assert_eq!(complete("palo theo").unwrap(), "theorist\n");
    assert_eq!(complete("palo horn compile --rep").unwrap(), "--report\n");
}

#[test]
fn every_command_has_a_man_page_with_its_options() {
    let folder = Folder::new();
    folder.palo("man share/man1").succeeded();
    assert!(folder.read("share/man1/palo.1").contains("palo\\-rules(1)"));
    assert!(folder.read("share/man1/palo-horn-compile.1").contains("\\-\\-strengthening"));
    assert!(!folder.path("share/man1/palo-help.1").exists());
}
