//! Installing as docs/install.md says, and using each library alone, all outside the checkout.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{MetadataCommand, Package};

use crate::support::{output, root, target};

const VENV: &str = "python3 -m venv .venv\n. .venv/bin/activate\n";
const USE_WHEEL: &str = "palo rules ../tickets.csv | head -n 1
    python -c 'import palo; print(palo.compare({0: 0, 1: 1}, lambda it, n: it * n, range(1, 30)).outcome)'";

/// An empty machine's worth of folders, with a clone of the last commit.
struct Elsewhere {
    folder: tempfile::TempDir,
    /// Kept between runs, so that the dependencies are built once.
    builds: PathBuf,
}

pub fn check() -> Result<()> {
    let page = fs::read_to_string(root().join("docs/install.md"))?;
    let blocks: Vec<&str> = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    let [from_git, pack, from_archives, manuals, pip_git, pip_wheel] = blocks[..] else {
        anyhow::bail!("the page has other blocks now")
    };
    let there = Elsewhere { folder: tempfile::tempdir()?, builds: target()?.join("packages") };
    output(Command::new("git").args(["clone", "--quiet"]).arg(root()).arg(there.path("clone")))?;
    fs::copy(root().join("examples/tickets.csv"), there.path("tickets.csv"))?;

    let workspace = MetadataCommand::new().current_dir(there.path("clone")).no_deps().exec()?;
    for library in
        workspace.workspace_default_packages().into_iter().filter(|it| it.targets.iter().any(|it| it.is_lib()))
    {
        there.run_example(library)?;
        println!("{}: its example runs in a project that has no other dependency", library.name);
    }
    there.shell("git", from_git)?;
    there.shell("clone", &format!("{VENV}{pip_wheel}"))?;
    for (way, install) in
        [("pip-git", pip_git), ("pip-clone", "pip install ../clone"), ("pip-wheel", "pip install ../clone/wheels/*")]
    {
        let printed = there.shell(way, &format!("{VENV}{{\n{install}\n}} >&2\n{USE_WHEEL}"))?;
        ensure!(printed.matches("improved").count() == 2, "the package printed {printed}");
        println!("installed by {way}: the package and its command run");
    }
    there.shell("clone", pack)?;
    there.shell("archives", &format!("cp ../clone/packed/package/*.crate .\n{from_archives}"))?;
    // The archives' sources go too, so that a file which is read from them would be missed.
    there.shell("archives", "rm -rf ../clone ./*/")?;
    for way in ["git", "archives"] {
        there.run_jobs(way)?;
        println!("installed from {way}: it runs");
    }
    there.shell("git", &format!("HOME=$PWD\n{manuals}\ntest -s ~/.local/share/man/man1/palo-rules.1"))?;
    println!("completions and man pages are written");
    Ok(())
}

impl Elsewhere {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs a script in `folder`, where it also installs. Optimising would only make the check slow.
    fn shell(&self, folder: &str, script: &str) -> Result<String> {
        let (here, installed) = (self.path(folder), self.path(&format!("installed-{folder}")));
        fs::create_dir_all(&here)?;
        let path = format!("{}:{}", installed.join("bin").display(), std::env::var("PATH")?);
        let mut shell = Command::new("sh");
        shell.args(["-euc", script]).current_dir(here).env("PATH", path);
        shell.env("REPOSITORY", format!("file://{}", self.path("clone").display()));
        shell.env("CARGO_INSTALL_ROOT", installed).env("CARGO_TARGET_DIR", &self.builds);
        output(shell.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0").env("CARGO_PROFILE_RELEASE_LTO", "off"))
    }

    /// The main job with its report, and the one job that needs a bundled theory.
    fn run_jobs(&self, way: &str) -> Result<()> {
        let verdict = self.shell(way, "palo rules ../tickets.csv --report page.html && grep -q '<svg' page.html")?;
        ensure!(verdict.starts_with("improved"), "palo rules printed {verdict}");
        let choice = self.shell(way, "palo pollyanna teach root --examples 1 | palo pollyanna choose root")?;
        ensure!(choice.lines().count() == 1, "palo pollyanna printed {choice}");
        Ok(())
    }

    fn run_example(&self, library: &Package) -> Result<()> {
        let source = library.manifest_path.with_file_name("src/lib.rs");
        let example = first_example(source.as_std_path()).with_context(|| format!("{source} has no example"))?;
        let (name, project) = (&library.name, format!("uses-{}", library.name));
        self.shell(
            &project,
            &format!("cargo init --quiet --vcs none && cargo add --quiet --git \"$REPOSITORY\" {name}"),
        )?;
        fs::write(self.path(&project).join("src/main.rs"), example)?;
        self.shell(&project, "cargo run --quiet --release").map(drop)
    }
}

/// A crate's opening example as a program, with the lines that rustdoc hides.
fn first_example(source: &Path) -> Option<String> {
    let text = fs::read_to_string(source).ok()?;
    let docs =
        text.lines().map_while(|line| line.strip_prefix("//!")).map(|line| line.strip_prefix(' ').unwrap_or(line));
    let lines = docs.skip_while(|line| *line != "```").skip(1).take_while(|line| *line != "```");
    let body = lines.map(|line| line.strip_prefix("# ").unwrap_or(line)).collect::<Vec<_>>().join("\n");
    body.contains("assert").then(|| format!("fn main() -> impl std::process::Termination {{\n{body}\n}}\n"))
}
