//! The best so far: in the progress line on a terminal, and now and then in a log.

use std::{
    io::IsTerminal,
    time::{Duration, Instant},
};

use palo_tune::Session;

use super::values::changes;
use crate::{failure::to_stderr, progress::Progress, summary::CostFormat};

/// A log's first line comes after this long. The pause then doubles, up to the longest.
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub struct BestSoFar<'a> {
    session: &'a Session,
    bar: Progress,
    /// When the log last got a line, and how long the next must wait. A terminal has none.
    log: Option<(Instant, Duration)>,
}

impl<'a> BestSoFar<'a> {
    pub fn new(session: &'a Session) -> Self {
        let log = (!std::io::stderr().is_terminal()).then(|| (Instant::now(), FIRST_PAUSE));
        Self { session, bar: Progress::new(), log }
    }

    pub fn show(&mut self, now: palo_tune::Progress) {
        let (session, most) = (self.session, self.session.settings.runs);
        let best = || match now.best {
            Some((best, [cost, default])) => {
                let change = CostFormat::of(session).change(default, cost);
                format!("best so far, unproven: {change} with {}", changes(&session.space, best))
            }
            None => "best so far: the default".into(),
        };
        match self.log {
            None => {
                self.bar.count(now.stage, now.runs, most);
                self.bar.remark(&best());
            }
            Some((last, pause)) if last.elapsed() >= pause => {
                let of = most.map(|most| format!(" of {most}")).unwrap_or_default();
                to_stderr(format_args!("{}, run {}{of}; {}", now.stage, now.runs, best()));
                self.log = Some((Instant::now(), LONGEST_PAUSE.min(2 * pause)));
            }
            Some(_) => {}
        }
    }
}
