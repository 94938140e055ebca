//! `palo completions` and `palo man`, both made from the definitions that `--help` prints.

use std::path::{Path, PathBuf};

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::{
    failure::Failure,
    outputs::{self, Output},
};

/// Print a script that completes palo's commands and options in a shell
#[derive(clap::Args)]
pub struct CompletionsArgs {
    /// The shell
    shell: Shell,
}

/// Write a man page for palo and for each of its commands
#[derive(clap::Args)]
pub struct ManArgs {
    /// Where to put them, such as ~/.local/share/man/man1; it is made if need be
    folder: PathBuf,
}

pub fn completions(args: &CompletionsArgs, mut palo: Command) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut palo, "palo", &mut script);
    outputs::print(&String::from_utf8_lossy(&script))
}

pub fn man(ManArgs { folder }: &ManArgs, palo: Command) -> Result<(), Failure> {
    let mut palo = palo.disable_help_subcommand(true);
    palo.build();
    std::fs::create_dir_all(folder).map_err(|cause| palo_files::Error::new(folder.display(), cause))?;
    let pages = pages(&palo, folder)?;
    pages.iter().try_for_each(|(path, _)| outputs::check(&[], &[("palo man", Some(path))]))?;
    pages.into_iter().try_for_each(|(path, page)| Output::new(&path, page).write())
}

fn pages(command: &Command, folder: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>, Failure> {
    let (man, mut page) = (Man::new(command.clone()).source(concat!("palo ", env!("CARGO_PKG_VERSION"))), Vec::new());
    man.render(&mut page)?;
    let mut all = vec![(folder.join(man.get_filename()), page)];
    for subcommand in command.get_subcommands() {
        all.extend(pages(subcommand, folder)?);
    }
    Ok(all)
}
