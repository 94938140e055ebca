//! Ctrl-C while learning: end where the climb is, and say what is proven by then.

use std::{
    io::{self, Cursor, Read},
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, SyncSender},
    },
    thread,
};

use palo_files::Source;

use crate::failure::{Failure, INTERRUPTED, to_stderr};

static REQUESTED: AtomicBool = AtomicBool::new(false);
static HAS_NEWS: AtomicBool = AtomicBool::new(false);
/// The readers that may be waiting on a pipe.
static WAKERS: Mutex<Vec<SyncSender<io::Result<Vec<u8>>>>> = Mutex::new(Vec::new());

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Says that there is now something to tell, so that Ctrl-C no longer exits at once.
pub fn wait_for_verdict() {
    HAS_NEWS.store(true, Ordering::Relaxed);
}

/// Makes Ctrl-C and SIGTERM a [request](requested) to stop. A second signal exits.
pub fn watch() -> Result<(), Failure> {
    let on_signal = || {
        if REQUESTED.swap(true, Ordering::Relaxed) || !HAS_NEWS.load(Ordering::Relaxed) {
            to_stderr("interrupted");
            std::process::exit(INTERRUPTED.into());
        }
        // If a channel is full, its reader is not waiting, and will see the request by itself.
        for waker in WAKERS.lock().expect("no holder panics").iter() {
            let _ = waker.try_send(Err(io::Error::other("interrupted")));
        }
    };
    ctrlc::set_handler(on_signal).map_err(Failure::run)
}

/// Makes a read of `source` fail once a stop is requested, even one that is waiting on a pipe.
pub fn ends(source: Source) -> Source {
    let (sender, chunks) = mpsc::sync_channel(2);
    WAKERS.lock().expect("no holder panics").push(sender.clone());
    source.through(|mut bytes| {
        thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            loop {
                let chunk = bytes.read(&mut buffer).map(|len| buffer[..len].to_vec());
                let is_last = !chunk.as_ref().is_ok_and(|chunk| !chunk.is_empty());
                if sender.send(chunk).is_err() || is_last {
                    break;
                }
            }
        });
        Chunks { chunks: Some(chunks), current: Cursor::default() }
    })
}

struct Chunks {
    chunks: Option<Receiver<io::Result<Vec<u8>>>>,
    current: Cursor<Vec<u8>>,
}

impl Read for Chunks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() as usize == self.current.get_ref().len() {
            if requested() {
                return Err(io::Error::other("interrupted"));
            }
            let Some(chunks) = self.chunks.take() else { return Ok(0) };
            self.current = Cursor::new(chunks.recv().map_err(io::Error::other)??);
            self.chunks = Some(chunks).filter(|_| !self.current.get_ref().is_empty());
        }
        self.current.read(buffer)
    }
}
