//! One run of learning: resume, check, take in, stream or sample, and save.

use palo_core::{Choices, Settings, Watcher};
use palo_files::{CutShort, Entries, Error, Intake, Ledger, Skipped};

use crate::{
    Body, Climb, Job, Kept, Problem, Question, State, Taking, Terms,
    sorted_streams::Held,
    state::{UNHINTED, WESTERN_SIGNS},
};

const REPORT_EVERY: u64 = 64;

/// A run that has not yet taken any problem. See the [crate's example](crate).
#[derive(Debug)]
pub struct Session {
    /// Give it every option and input that decides what is proven, before the run.
    pub question: Question,
    choices: Choices,
    stored: Option<Settings>,
    ledger: Ledger,
}

/// A run that has taken its problems.
pub struct Finished<J: Job> {
    /// The job.
    pub job: J,
    /// Its reader.
    pub reader: J::Reader,
    /// Its climb, to take the verdict from.
    pub climb: J::Climb,
    /// The entries that were not evidence.
    pub skipped: Skipped,
    /// Makes the state.
    pub closing: Closing,
}

/// The part of a state that every job has.
#[derive(Debug)]
pub struct Closing {
    question: Terms,
    settings: Settings,
    ledger: Ledger,
    bad_entry: Option<Error>,
}

impl Session {
    /// Begins a run that goes on from `state` if there is one, and gives the job's own part of that.
    pub fn open<K: Kept>(state: Option<State<K>>, choices: Choices) -> Result<(Self, Option<K>), Error> {
        let Some(State { file, body: Body { question, settings, ledger, kept } }) = state else {
            let mut question = Question::new("the state".to_owned(), None);
            question.terms.insert(WESTERN_SIGNS.to_owned(), true.into());
            return Ok((Self { question, choices, stored: None, ledger: Ledger::default() }, None));
        };
        let lasting = [UNHINTED, WESTERN_SIGNS].map(|name| Some((name.to_owned(), question.get(name)?.clone())));
        let mut question = Question::new(file, Some(question));
        question.terms.extend(lasting.into_iter().flatten());
        let settings = choices.going_on_from(settings).map_err(|cause| match cause {
            palo_core::Error::Changed { option, then, now } => question
                .refusal(format_args!("it was made with --{option} {then}, and cannot go on with --{option} {now}")),
            _ => question.refusal(cause),
        })?;
        Ok((Self { question, choices, stored: Some(settings), ledger }, Some(kept)))
    }

    /// Gives the job's climb each problem of `reader` that it has not had before.
    pub fn run<J: Job>(self, job: J, reader: J::Reader, watcher: &mut impl Watcher) -> Result<Finished<J>, J::Error> {
        let Self { question, choices, stored, ledger } = self;
        let mut run = OpenRun { job, intake: Intake::new(reader, ledger, choices.all_new), choices, stored, watcher };
        let (climb, settings, bad_entry) = match choices.stream || J::TAKING == Taking::InTimeOrder {
            true => run.stream()?,
            false => run.sample()?,
        };
        if let Some(cause) = J::IF_EMPTY.filter(|_| climb.problems() == 0 && !run.watcher.wants_to_stop()) {
            return Err(bad_entry.unwrap_or_else(|| Error::new(run.intake.entries.file(), cause)).into());
        }
        let (reader, ledger, skipped) = run.intake.close();
        let closing = Closing { question: question.terms, settings, ledger, bad_entry };
        Ok(Finished { job: run.job, reader, climb, skipped, closing })
    }
}

impl Closing {
    /// The state to store. If a bad line ended the stream, it is in the error, since a pipe may not give its lines again.
    pub fn state<K: Kept>(self, kept: K) -> Result<State<K>, CutShort> {
        let Self { question, settings, ledger, bad_entry } = self;
        let state = State { file: "the state".to_owned(), body: Body { question, settings, ledger, kept } };
        match bad_entry {
            Some(fault) => Err(CutShort { fault, state: state.to_text() }),
            None => Ok(state),
        }
    }
}

struct OpenRun<'w, J: Job, W> {
    job: J,
    intake: Intake<J::Reader>,
    choices: Choices,
    stored: Option<Settings>,
    watcher: &'w mut W,
}

/// A climb, its settings, and the bad entry at which its stream ended.
type Ended<J> = (<J as Job>::Climb, Settings, Option<Error>);

impl<J: Job, W: Watcher> OpenRun<'_, J, W> {
    fn begin(&mut self) -> Result<(J::Climb, Settings), J::Error> {
        let settings = self.stored.map_or_else(|| self.choices.settings(self.job.default_epsilon()), Ok)?;
        Ok((self.job.climb(&mut self.intake.entries, settings)?, settings))
    }

    fn sample(&mut self) -> Result<Ended<J>, J::Error> {
        let problems = if J::TAKING == Taking::InGroups {
            let entries = self.intake.all(J::join)?;
            self.job.problems(&self.intake.entries, entries, self.watcher)?
        } else {
            std::iter::from_fn(|| self.next().transpose()).collect::<Result<_, _>>()?
        };
        let (mut climb, settings) = self.begin()?;
        climb.sample(problems, self.choices.seed, self.watcher)?;
        Ok((climb, settings, None))
    }

    fn stream(&mut self) -> Result<Ended<J>, J::Error> {
        let total = self.intake.entries.left();
        // A new climb may depend on the first problem. A stored one may have all proven, and then takes none.
        let mut next = if self.stored.is_none() { self.next_unless_stopped()? } else { None };
        let (mut climb, settings) = self.begin()?;
        let (mut held, mut fault) = (Held::default(), None);
        for taken in 0.. {
            if let Some(problem) = next {
                let too_many = |cause| Error::new(self.intake.entries.file(), cause);
                let ready = held.admit(problem, self.intake.entries.label()).map_err(too_many)?;
                ready.into_iter().try_for_each(|problem| climb.observe(problem))?;
            }
            if taken % REPORT_EVERY == 0 {
                self.watcher.counted("testing", taken, total);
            }
            if climb.is_done() {
                break;
            }
            next = self.next_unless_stopped().unwrap_or_else(|cause| {
                fault = Some(cause);
                None
            });
            if next.is_none() {
                break;
            }
        }
        // A sorted stream that has ended is all at hand, and none of it has been counted, so it can be shuffled.
        match held.into_rest() {
            (rest, true) => climb.sample(rest, self.choices.seed, &mut ())?,
            (rest, false) => rest.into_iter().try_for_each(|problem| climb.observe(problem))?,
        }
        let bad_entry = match fault {
            Some(fault) if !self.choices.stream => return Err(fault.into()),
            _ => self.intake.bad_entry(fault.map_or(Ok(()), Err))?,
        };
        Ok((climb, settings, bad_entry))
    }

    /// A read that failed because the watcher wants to stop is no error.
    fn next_unless_stopped(&mut self) -> Result<Option<Problem<J>>, Error> {
        if self.watcher.wants_to_stop() {
            return Ok(None);
        }
        self.next().or_else(|fault| if self.watcher.wants_to_stop() { Ok(None) } else { Err(fault) })
    }

    fn next(&mut self) -> Result<Option<Problem<J>>, Error> {
        while let Some((entry, is_evidence)) = self.intake.next_stretch(J::join)? {
            if !is_evidence {
                self.job.late(&self.intake.entries, entry);
            } else if let Some(problem) = self.job.problem(&self.intake.entries, entry)? {
                return Ok(Some(problem));
            }
        }
        Ok(None)
    }
}
