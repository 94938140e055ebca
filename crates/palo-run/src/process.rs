//! Running one process in a group of its own, with a timeout, and keeping a bounded part of its output.

use std::{
    fs::File,
    io::{self, Read, Write},
    os::{fd::OwnedFd, unix::process::CommandExt},
    path::PathBuf,
    process::{Command, ExitStatus, Stdio},
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    io::retry_on_intr,
    process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid},
};
use serde::{Deserialize, Serialize};
use wait4::Wait4;

use crate::{
    capture::Capture,
    descendants::{Descendants, new_mark},
    error::Error,
    fault::Fault,
    template::quoted,
    watchdog::Watched,
};

/// How long a group has between being asked to end and being killed.
const GRACE: Duration = Duration::from_millis(200);
/// How often the clock and the request to stop are looked at.
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };
/// The most reads that empty a pipe once its process has ended.
const LAST_READS: usize = 32;

/// A process to run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Launch {
    /// The program and its arguments.
    pub words: Vec<String>,
    /// A variable without a value is removed.
    pub environment: Vec<(String, Option<String>)>,
    /// The folder to run in.
    pub folder: Option<PathBuf>,
    /// The seconds after which it is ended.
    pub timeout: Option<f64>,
    /// The file that is its standard input.
    pub input: Option<PathBuf>,
    /// Where a copy of all its standard output goes.
    pub output: Option<PathBuf>,
    /// Whether what it starts in the background may outlive it, as a server that is being set up must.
    pub may_leave_children: bool,
}

pub(crate) struct Finished {
    /// There is none if it reached its timeout.
    pub status: Option<ExitStatus>,
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub stdout: Capture,
    pub stderr: Capture,
}

impl Launch {
    /// Runs it as an untimed `step`, such as "the build", and says what went wrong with it, if anything.
    pub fn fault(&self, step: &'static str, stop: &AtomicBool) -> Result<Option<Fault>, Error> {
        let finished = self.run(stop)?;
        let has_failed = !finished.status.is_some_and(|status| status.success());
        Ok(has_failed.then(|| self.blamed(Fault::ended(step, finished.status), &finished)))
    }

    /// A fault with this command, and the end of what it printed, in its transcript.
    pub(crate) fn blamed(&self, mut fault: Fault, finished: &Finished) -> Fault {
        fault.transcript.command = Some(quoted(&self.words));
        fault.transcript.printed.insert_str(0, &(finished.stdout.last_lines() + &finished.stderr.last_lines()));
        fault
    }

    /// Runs it to its end. Once `stop` is set, all that it started is ended and the result is [`Error::Interrupted`].
    pub(crate) fn run(&self, stop: &AtomicBool) -> Result<Finished, Error> {
        let program = self.words.first().map_or("", String::as_str);
        let finished = self.follow(program, stop).map_err(|cause| explained(cause, program));
        let finished = finished.map_err(Error::system(format_args!("cannot run {program:?}")))?;
        if stop.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(finished) }
    }

    fn follow(&self, program: &str, stop: &AtomicBool) -> io::Result<Finished> {
        let mut command = Command::new(program);
        command.args(self.words.iter().skip(1)).process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.stdin(self.input.as_ref().map(File::open).transpose()?.map_or_else(Stdio::null, Stdio::from));
        for (name, value) in &self.environment {
            _ = if let Some(value) = value { command.env(name, value) } else { command.env_remove(name) };
        }
        self.folder.iter().for_each(|folder| _ = command.current_dir(folder));
        let (name, value) = new_mark();
        let mark = format!("{name}={value}");
        command.env(name, value);
        let copy = self.output.as_ref().map(File::create).transpose()?;
        let (ended, ending) = io::pipe()?;
        let mut watched = Watched::ready();

        let began = Instant::now();
        let mut child = command.spawn()?;
        let group = Pid::from_child(&child);
        watched.watch(group, &mark);
        // The child is not reaped until its group has been signalled, so the number cannot have passed to a stranger.
        let waiter = thread::spawn(move || {
            _ = retry_on_intr(|| waitid(WaitId::Pid(group), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT));
            let seconds = began.elapsed().as_secs_f64();
            drop(ending);
            seconds
        });
        let pipes = [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
        let mut streams = Streams { pipes: pipes.map(|pipe| pipe.map(File::from)), captures: Default::default(), copy };

        let mut descendants = Descendants::of(group, mark, streams.pipes.iter().flatten());
        let mut asked_to_end: Option<Instant> = None;
        let followed = loop {
            match streams.read(&ended, &TICK) {
                Ok((false, _)) => {}
                ending => break ending,
            }
            let is_late = self.timeout.is_some_and(|timeout| began.elapsed().as_secs_f64() >= timeout);
            match asked_to_end {
                None if is_late || stop.load(Ordering::Relaxed) => {
                    asked_to_end = Some(Instant::now());
                    descendants.ask_to_end();
                }
                Some(asked) if asked.elapsed() > GRACE => descendants.kill(),
                _ => {}
            }
        };
        // After a normal end, a daemon that has left the group stays, as a compiler's cache means to.
        if asked_to_end.is_some() || followed.is_err() || stop.load(Ordering::Relaxed) {
            descendants.kill();
        } else if !self.may_leave_children {
            _ = kill_process_group(group, Signal::KILL);
        }
        let seconds = waiter.join().expect("waiting does not panic");
        drop(watched);
        let usage = child.wait4()?;
        followed?;
        for _ in 0..LAST_READS {
            if !streams.read(&ended, &TICK)?.1 {
                break;
            }
        }
        let [stdout, stderr] = streams.captures;
        let status = Some(usage.status)
            .filter(|_| self.timeout.is_none_or(|timeout| seconds < timeout) || asked_to_end.is_none());
        Ok(Finished {
            status,
            seconds,
            cpu_seconds: (usage.rusage.utime + usage.rusage.stime).as_secs_f64(),
            stdout,
            stderr,
        })
    }
}

/// Standard output and standard error, until each closes.
struct Streams {
    pipes: [Option<File>; 2],
    captures: [Capture; 2],
    copy: Option<File>,
}

impl Streams {
    /// Reads what is ready. Says whether the process has ended, and whether there was anything to read.
    fn read(&mut self, ended: &io::PipeReader, wait: &Timespec) -> io::Result<(bool, bool)> {
        let open = self.pipes.iter().flatten().map(|pipe| PollFd::new(pipe, PollFlags::IN));
        let mut polled: Vec<PollFd> = open.chain([PollFd::new(ended, PollFlags::IN)]).collect();
        retry_on_intr(|| poll(&mut polled, Some(wait)))?;
        let mut ready = polled.iter().map(|fd| !fd.revents().is_empty()).collect::<Vec<_>>().into_iter();
        let (mut buffer, mut has_read) = ([0; 1 << 16], false);
        for (stream, slot) in self.pipes.iter_mut().enumerate() {
            let Some(pipe) = slot.as_mut().filter(|_| ready.next() == Some(true)) else { continue };
            let len = pipe.read(&mut buffer)?;
            has_read |= len > 0;
            self.captures[stream].push(&buffer[..len]);
            self.copy.iter_mut().filter(|_| stream == 0).try_for_each(|copy| copy.write_all(&buffer[..len]))?;
            slot.take_if(|_| len == 0);
        }
        Ok((ready.next() == Some(true), has_read))
    }
}

/// Names the usual reasons for which a program is not found.
fn explained(cause: io::Error, program: &str) -> io::Error {
    let is_file = std::path::Path::new(program).is_file();
    let remedy = match cause.kind() {
        io::ErrorKind::NotFound if program.contains('=') && !is_file => "to set a variable, put env in front of it",
        io::ErrorKind::NotFound if !program.contains('/') && is_file => "it is not on the PATH; put ./ in front of it",
        _ => return cause,
    };
    io::Error::new(cause.kind(), remedy)
}
