//! Ctrl-C on a stream: end it where it is, and keep what was proven.

use std::{
    io::{self, Cursor, Read},
    sync::{
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver},
    },
    thread,
};

use palo_files::Source;

use crate::failure::Failure;

static REQUESTED: AtomicBool = AtomicBool::new(false);

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Makes a read of `source` fail on Ctrl-C or SIGTERM, even one that is waiting on a pipe. A second signal exits.
pub fn ends(source: Source) -> Result<Source, Failure> {
    let (sender, chunks) = mpsc::sync_channel(2);
    let waker = sender.clone();
    let on_signal = move || {
        if REQUESTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
        // If the channel is full, the reader is not waiting, and will see the request by itself.
        let _ = waker.try_send(Err(io::Error::other("interrupted")));
    };
    ctrlc::set_handler(on_signal).map_err(Failure::run)?;
    Ok(source.through(|mut bytes| {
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
    }))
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
