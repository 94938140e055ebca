//! Ends our children if we are killed, so that they do not run on and disturb a resumed search.

use std::{
    io::Write,
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
    sync::{LazyLock, Mutex, PoisonError},
};

use rustix::process::Pid;

/// It reads a line of live runs at each change, each as `group:mark`. Its input ends only when we do.
const SCRIPT: &str = r#"
while read -r line; do live=$line; done
for run in $live; do
    kill -s KILL -- "-${run%%:*}"
    for file in $(grep -lzxF "${run#*:}" /proc/[0-9]*/environ); do pid=${file#/proc/}; kill -s KILL "${pid%/*}"; done
done"#;

struct Watchdog {
    shell: Option<Child>,
    live: Vec<(Pid, String)>,
}

static WATCHDOG: LazyLock<Mutex<Watchdog>> = LazyLock::new(|| {
    let mut command = Command::new("sh");
    command.args(["-c", SCRIPT]).process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    Mutex::new(Watchdog { shell: command.spawn().ok(), live: Vec::new() })
});

/// A group that is watched until this is dropped.
pub(crate) struct Watched(Option<Pid>);

impl Watched {
    /// Starts the watchdog, so that doing so is no part of a run's time.
    pub fn ready() -> Self {
        LazyLock::force(&WATCHDOG);
        Self(None)
    }

    pub fn watch(&mut self, group: Pid, mark: &str) {
        self.0 = Some(group);
        change(|live| live.push((group, mark.into())));
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        change(|live| live.retain(|(group, _)| Some(*group) != self.0));
    }
}

fn change(edit: impl FnOnce(&mut Vec<(Pid, String)>)) {
    let Watchdog { shell, live } = &mut *WATCHDOG.lock().unwrap_or_else(PoisonError::into_inner);
    edit(live);
    let line: String =
        live.iter().map(|(group, mark)| format!("{}:{mark} ", group.as_raw_nonzero())).chain(["\n".into()]).collect();
    // Without a watchdog, everything else still works.
    _ = shell.as_mut().and_then(|shell| shell.stdin.as_mut()).map(|input| input.write_all(line.as_bytes()));
}
