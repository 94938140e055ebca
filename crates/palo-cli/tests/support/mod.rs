//! Running the built binary in a folder of its own.
#![allow(dead_code, reason = "each test file uses a part of this")]

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `palo` with these arguments, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_palo"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn palo(&self, arguments: &str) -> Run {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &str, input: &str) -> Run {
        let mut child = self.command(arguments).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.to_owned());
        // The command may stop reading before the input ends.
        std::thread::spawn(move || stdin.write_all(input.as_bytes()));
        Run::from(child.wait_with_output().unwrap())
    }

    /// Runs a script for `sh`, in which `palo` is the built binary.
    pub fn shell(&self, script: &str) -> Run {
        let script = format!("palo() {{ \"$PALO\" \"$@\"; }}\n{script}");
        let mut sh = Command::new("sh");
        sh.args(["-c", &script]).env("PALO", env!("CARGO_BIN_EXE_palo")).current_dir(self.0.path());
        Run::from(sh.output().unwrap())
    }

    pub fn json(&self, arguments: &str) -> serde_json::Value {
        self.palo(&format!("{arguments} --json")).json()
    }
}

impl From<std::process::Output> for Run {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Run {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.code, 0, "{self:?}");
        self
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.succeeded().stdout).unwrap()
    }

    /// Asserts that the input was refused with a message that has `expected` in it.
    #[track_caller]
    pub fn refused(self, expected: &str) {
        assert!(self.code == 2 && self.stderr.contains(expected), "expected {expected:?}, got {self:?}");
    }
}

/// The repository's root.
pub fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

/// Every page of the manual.
pub fn pages() -> Vec<PathBuf> {
    let files = ["", "docs", "docs/results"].map(|folder| std::fs::read_dir(root().join(folder)).unwrap());
    let paths = files.into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|kind| kind == "md")).collect()
}
