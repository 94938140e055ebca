//! `palo.climb` with neighbours. The learner wants to call a function, so it has a thread, and each call is a request.

use std::{
    collections::HashMap,
    ops::RangeInclusive,
    sync::{
        Mutex,
        mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use palo_core::{Cause, Error, Learner, Population, Score, Scored, Settings, Verdict, WithScores};
use pyo3::prelude::*;
use rand::{SeedableRng, seq::SliceRandom};
use rayon::prelude::*;
use serde::Deserialize;

use crate::exchange::{Forms, forms, options, refused};

/// How long to wait for a request before looking for Ctrl-C, and for a further one while some are out.
const PATIENCE: [Duration; 2] = [Duration::from_millis(50), Duration::from_micros(200)];

#[derive(Deserialize)]
struct Options {
    /// Each problem's rows.
    problems: Vec<Vec<usize>>,
    range: (f64, f64),
    maximise: bool,
    /// Whether it may be stopped at any moment, and so must not spend its first calls on one large fit.
    has_budget: bool,
    epsilon: f64,
    delta: f64,
    seed: u64,
    jobs: usize,
}

enum Request {
    Score { element: usize, row: usize, reply: SyncSender<f64> },
    Neighbours { element: usize, reply: SyncSender<Vec<usize>> },
}

struct Asking {
    requests: Sender<Request>,
    range: (f64, f64),
    sign: f64,
}

impl Asking {
    fn ask<T>(&self, request: impl FnOnce(SyncSender<T>) -> Request) -> Option<T> {
        let (reply, answer) = mpsc::sync_channel(1);
        self.requests.send(request(reply)).ok()?;
        answer.recv().ok()
    }
}

impl Score for Asking {
    type Element = usize;
    type Problem = Vec<usize>;

    fn range(&self) -> RangeInclusive<f64> {
        let (a, b) = (self.sign * self.range.0, self.sign * self.range.1);
        a.min(b)..=a.max(b)
    }

    fn score(&self, &element: &usize, rows: &Vec<usize>) -> Result<f64, Cause> {
        let score = |&row: &usize| self.ask(|reply| Request::Score { element, row, reply });
        let scores = rows.par_iter().map(score).collect::<Option<Vec<f64>>>().ok_or("it was stopped")?;
        Ok(self.sign * (scores.iter().sum::<f64>() / rows.len() as f64).clamp(self.range.0, self.range.1))
    }

    fn neighbours(&self, &element: &usize) -> Vec<usize> {
        self.ask(|reply| Request::Neighbours { element, reply }).unwrap_or_default()
    }
}

fn learn(asking: Asking, settings: Settings, options: Options) -> Result<Verdict<usize>, Error> {
    let mut learner = Learner::new(Scored::new(asking), 0, settings)?;
    let mut problems: Vec<_> = options.problems.into_iter().map(WithScores::from).collect();
    let ended = if options.has_budget {
        problems.shuffle(&mut rand_pcg::Pcg64::seed_from_u64(options.seed));
        problems.into_iter().try_for_each(|problem| if learner.is_done() { Ok(()) } else { learner.observe(problem) })
    } else {
        learner.sample(problems, options.seed)
    };
    let verdict = match ended.and_then(|()| learner.try_verdict()) {
        // It was stopped, and can score nothing more.
        Err(Error::Failed(_)) => {
            let (certificate, climber, result) = (learner.certificate(), learner.climber(), *learner.current());
            let (problems_used, evaluations, trace) = (climber.problems_used(), climber.evaluations(), climber.trace());
            let (outcome, best_guess, more_problems) = (certificate.outcome(), result, None);
            Verdict { outcome, result, best_guess, more_problems, problems_used, evaluations, certificate, trace }
        }
        verdict => verdict?,
    };
    Ok(Verdict { certificate: verdict.certificate.about(Population::Sample, Some(options.seed)), ..verdict })
}

#[pyclass]
pub struct Walk {
    /// There is none once the learner has ended, or has been stopped.
    requests: Option<Mutex<Receiver<Request>>>,
    awaited: HashMap<u64, Request>,
    issued: u64,
    learning: Option<JoinHandle<Result<Verdict<usize>, Error>>>,
    verdict: Option<Verdict<usize>>,
}

#[pymethods]
impl Walk {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        let options: Options = options(json)?;
        let settings = Settings::new(options.epsilon, options.delta).map_err(refused)?;
        let threads = rayon::ThreadPoolBuilder::new().num_threads(options.jobs).build().map_err(refused)?;
        let (sender, requests) = mpsc::channel();
        let asking = Asking { requests: sender, range: options.range, sign: if options.maximise { 1.0 } else { -1.0 } };
        let learning = Some(thread::spawn(move || threads.install(|| learn(asking, settings, options))));
        Ok(Self { requests: Some(Mutex::new(requests)), awaited: HashMap::new(), issued: 0, learning, verdict: None })
    }

    /// A request's number, element and row. One with no row is for the element's neighbours.
    fn ask(&mut self, py: Python) -> PyResult<Option<(u64, usize, Option<usize>)>> {
        let is_idle = self.awaited.is_empty();
        while let Some(requests) = &self.requests {
            let next = || requests.lock().expect("no holder panics").recv_timeout(PATIENCE[usize::from(!is_idle)]);
            match py.detach(next) {
                Ok(request) => {
                    self.issued += 1;
                    let asked = match request {
                        Request::Score { element, row, .. } => (self.issued, element, Some(row)),
                        Request::Neighbours { element, .. } => (self.issued, element, None),
                    };
                    self.awaited.insert(self.issued, request);
                    return Ok(Some(asked));
                }
                Err(RecvTimeoutError::Timeout) if is_idle => py.check_signals()?,
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => self.requests = None,
            }
        }
        Ok(None)
    }

    fn tell(&mut self, id: u64, score: f64) {
        if let Some(Request::Score { reply, .. }) = self.awaited.remove(&id) {
            _ = reply.send(score);
        }
    }

    fn tell_neighbours(&mut self, id: u64, neighbours: Vec<usize>) {
        if let Some(Request::Neighbours { reply, .. }) = self.awaited.remove(&id) {
            _ = reply.send(neighbours);
        }
    }

    /// Ends the climb where it is. What is proven by then stands.
    fn stop(&mut self) {
        self.requests = None;
        self.awaited.clear();
    }

    fn is_done(&self) -> bool {
        self.requests.is_none()
    }

    /// Stops it. `name` gives an element in a few words.
    fn verdict(&mut self, py: Python, name: Bound<PyAny>) -> PyResult<Forms> {
        self.stop();
        if let Some(learning) = self.learning.take() {
            self.verdict = Some(py.detach(|| learning.join().expect("the learner does not panic")).map_err(refused)?);
        }
        let verdict = self.verdict.as_ref().ok_or_else(|| refused("the climb has failed"))?;
        let name = |element: &usize| name.call1((element,)).and_then(|name| name.extract()).unwrap_or_default();
        Ok(forms(palo_cli::shown::learning(verdict, name)))
    }
}
