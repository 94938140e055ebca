//! Telling whether a file has been written since it was last looked at.

use std::{
    os::unix::fs::MetadataExt,
    path::Path,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

/// The longest tick of the clock that stamps files, where it has fractions of a second.
const TICK: Duration = Duration::from_millis(11);

/// Which file it is, and when it last changed in any way. Unlike its modification time, no program can set that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Stamp {
    inode: u64,
    changed: SystemTime,
}

impl Stamp {
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        let about = std::fs::metadata(path).ok()?;
        let since = Duration::new(about.ctime().try_into().ok()?, about.ctime_nsec().try_into().ok()?);
        Some(Self { inode: about.ino(), changed: UNIX_EPOCH + since })
    }

    /// Waits until the clock that stamps files has moved on, so that whatever writes the file must change its stamp.
    pub fn settled(path: impl AsRef<Path>) -> Option<Self> {
        let stamp = Self::of(path)?;
        let is_coarse = stamp.changed.duration_since(UNIX_EPOCH).ok()?.subsec_nanos() == 0;
        let tick = if is_coarse { Duration::from_secs(2) } else { TICK };
        std::thread::sleep(tick.saturating_sub(stamp.changed.elapsed().unwrap_or_default()));
        Some(stamp)
    }
}
