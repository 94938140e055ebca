//! Finding all that a run started, also what has left its process group. Only Linux's `/proc` can tell.

use std::{
    collections::HashSet,
    fs,
    os::unix::fs::MetadataExt,
    sync::atomic::{AtomicU32, Ordering},
    time::UNIX_EPOCH,
};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

/// A process that forks as fast as it is killed is given up on after this many rounds.
const MOST_ROUNDS: usize = 100;

/// A variable that one run's processes inherit. Its name is ours alone, so a `palo` under a `palo` keeps both.
pub(crate) fn new_mark() -> (String, String) {
    static RUNS: AtomicU32 = AtomicU32::new(0);
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    (format!("PALO_RUN_{}", std::process::id()), format!("{now:x}.{:08x}", RUNS.fetch_add(1, Ordering::Relaxed)))
}

/// A number alone could pass to a stranger, so a process is known by that and by when it began.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Identity {
    pid: i32,
    began: u64,
}

struct Process {
    identity: Identity,
    parent: i32,
    group: i32,
    has_ended: bool,
}

/// A run's processes: those of its group, those with its mark or its output, and the children of any of them.
pub(crate) struct Descendants {
    leader: Pid,
    mark: String,
    /// The device and inode of each of its output pipes.
    pipes: Vec<(u64, u64)>,
    /// Once a parent has been ended, nothing may tie its child to the run but this.
    known: HashSet<Identity>,
}

impl Descendants {
    pub fn of<'a>(leader: Pid, mark: String, pipes: impl Iterator<Item = &'a fs::File>) -> Self {
        let pipes = pipes.filter_map(|pipe| pipe.metadata().ok()).map(|pipe| (pipe.dev(), pipe.ino())).collect();
        Self { leader, mark, pipes, known: HashSet::new() }
    }

    /// Asks them all to end.
    pub fn ask_to_end(&mut self) {
        self.signal(Signal::TERM);
    }

    /// Kills them all, and any that they start meanwhile.
    pub fn kill(&mut self) {
        for _ in 0..MOST_ROUNDS {
            if !self.signal(Signal::KILL) {
                break;
            }
        }
    }

    /// Says whether any was alive.
    fn signal(&mut self, signal: Signal) -> bool {
        let (alive, group) = (self.find(), self.leader.as_raw_nonzero().get());
        _ = kill_process_group(self.leader, signal);
        let outside = alive.iter().filter(|process| process.group != group);
        outside.filter_map(|process| Pid::from_raw(process.identity.pid)).for_each(|pid| _ = kill_process(pid, signal));
        !alive.is_empty()
    }

    fn find(&mut self) -> Vec<Process> {
        let group = self.leader.as_raw_nonzero().get();
        let Some(leader) = Process::read(group) else { return Vec::new() };
        let pids = fs::read_dir("/proc").into_iter().flatten().flatten();
        let all = pids.filter_map(|entry| Process::read(entry.file_name().to_str()?.parse().ok()?));
        let (mut ours, mut others): (Vec<_>, Vec<_>) = all
            .filter(|process| process.identity.began >= leader.identity.began && !process.has_ended)
            .partition(|it| it.group == group || self.known.contains(&it.identity) || self.has_trace(it.identity.pid));
        let mut done = 0;
        while let Some(parent) = ours.get(done).map(|process| process.identity.pid) {
            ours.extend(others.extract_if(.., |process| process.parent == parent));
            done += 1;
        }
        self.known.extend(ours.iter().map(|process| process.identity));
        ours
    }

    fn has_trace(&self, pid: i32) -> bool {
        let environment = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
        let mut outputs = [1, 2].into_iter().filter_map(|stream| fs::metadata(format!("/proc/{pid}/fd/{stream}")).ok());
        environment.split(|byte| *byte == 0).any(|variable| variable == self.mark.as_bytes())
            || outputs.any(|output| self.pipes.contains(&(output.dev(), output.ino())))
    }
}

impl Process {
    /// The fields are those of proc_pid_stat(5), after the name, which may hold anything.
    fn read(pid: i32) -> Option<Self> {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let fields: Vec<&str> = stat.rsplit_once(')')?.1.split_whitespace().collect();
        let identity = Identity { pid, began: fields.get(19)?.parse().ok()? };
        Some(Self {
            identity,
            parent: fields[1].parse().ok()?,
            group: fields[2].parse().ok()?,
            has_ended: fields[0] == "Z",
        })
    }
}
