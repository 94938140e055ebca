//! A progress line on standard error, for long work on a terminal.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use palo_files::Source;

use crate::interrupt;

/// Work that ends sooner than this shows nothing.
const QUIET: Duration = Duration::from_millis(400);

/// Cleared when dropped.
pub struct Progress {
    bar: ProgressBar,
    stage: &'static str,
    is_stream: bool,
}

impl Progress {
    pub fn new() -> Self {
        let bar = ProgressBar::hidden();
        let (weak, began) = (bar.downgrade(), Instant::now());
        std::thread::spawn(move || {
            std::thread::sleep(QUIET);
            if let Some(bar) = weak.upgrade().filter(|bar| !bar.is_finished()) {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.with_elapsed(began.elapsed()).enable_steady_tick(Duration::from_millis(200));
            }
        });
        Self { bar, stage: "", is_stream: false }
    }

    /// For work that reads a stream, which has no size and ends on Ctrl-C, or else a file.
    pub fn of_stream(mut self, is_stream: bool) -> Self {
        self.is_stream = is_stream;
        self
    }

    /// Follows the reading of `source`.
    pub fn reading(&mut self, source: Source) -> Source {
        if self.is_stream {
            interrupt::wait_for_verdict();
            return interrupt::ends(source);
        }
        self.enter("reading", source.size(), "{bytes}", "{total_bytes}");
        source.through(|bytes| self.bar.wrap_read(bytes))
    }

    /// Shows that `done` problems are through `stage`, out of `total` if that is known.
    pub fn count(&mut self, stage: &'static str, done: u64, total: Option<u64>) {
        if self.stage != stage {
            self.enter(stage, total, "{human_pos}", "{human_len}");
        }
        self.bar.set_position(done);
    }

    /// Shows some text after the count.
    pub fn remark(&self, text: &str) {
        self.bar.set_message(palo_files::printable(text));
    }

    fn enter(&mut self, stage: &'static str, total: Option<u64>, done: &str, of: &str) {
        let template = match total {
            Some(_) => format!("{stage} {{bar:30}} {done} of {of} ({{elapsed}}) {{wide_msg}}"),
            None => format!("{stage} {{spinner}} {done} ({{elapsed}}) {{wide_msg}}"),
        };
        self.bar.set_style(ProgressStyle::with_template(&template).expect("the templates are valid"));
        self.bar.set_length(total.unwrap_or(0));
        self.stage = stage;
    }
}

impl palo_core::Watcher for Progress {
    fn counted(&mut self, stage: &'static str, done: u64, total: Option<u64>) {
        if stage == "testing" {
            interrupt::wait_for_verdict();
        }
        self.count(stage, done, total);
    }

    fn wants_to_stop(&self) -> bool {
        interrupt::requested()
    }
}

impl palo_order::TableWatcher for Progress {
    fn reading(&mut self, source: Source) -> Result<Source, palo_files::Error> {
        Ok(self.reading(source))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
