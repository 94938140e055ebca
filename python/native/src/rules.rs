//! `palo.rules`.

use std::{
    cell::{Cell, OnceCell},
    collections::HashMap,
    path::PathBuf,
    time::{Duration, Instant},
};

use palo_core::{Choices, Watcher};
use palo_files::{Lock, Replacement, Source};
use pyo3::{prelude::*, types::PyByteArray};
use serde::Deserialize;
use theorist::rules::{self, Labeller, OrderFile, Reading, State};

use crate::{
    exchange::{Forms, bad_state, forms, options, refused},
    votes::Votes,
};

const LOOK_EVERY: Duration = Duration::from_millis(50);

#[derive(Deserialize)]
struct Options {
    label: String,
    id: Option<String>,
    group: Option<String>,
    abstain: Option<String>,
    rule: Vec<String>,
    ignore: Vec<String>,
    match_case: bool,
    keep_repeats: bool,
    drop: bool,
    wrong_cost: Option<f64>,
    before: Vec<String>,
    epsilon: Option<f64>,
    delta: Option<f64>,
    seed: u64,
    all_new: bool,
}

/// Lets Python's handlers run now and then, so that Ctrl-C is prompt.
struct Signals {
    looked: Cell<Instant>,
    raised: OnceCell<PyErr>,
}

impl Watcher for Signals {
    fn wants_to_stop(&self) -> bool {
        if self.looked.get().elapsed() > LOOK_EVERY {
            self.looked.set(Instant::now());
            _ = Python::attach(|py| py.check_signals()).map_err(|raised| self.raised.set(raised));
        }
        self.raised.get().is_some()
    }
}

/// The verdict, and the files of the result and of the best guess.
#[pyfunction]
pub fn learn_rules(py: Python, votes: &Votes, json: &str, state: Option<PathBuf>) -> PyResult<(Forms, [String; 2])> {
    let it: Options = options(json)?;
    let Options { label, id, group, abstain, rule, ignore, match_case, keep_repeats, drop, wrong_cost, before, .. } =
        it;
    let reading =
        Reading { label: Some(label), id, group, abstain, rule, ignore, match_case, keep_repeats, votes: Vec::new() };
    let choices =
        Choices { epsilon: it.epsilon, delta: it.delta, seed: it.seed, all_new: it.all_new, ..Choices::default() };
    let options = rules::Options { reading, drop, wrong_cost, before, choices };
    py.detach(|| {
        let _lock = state.as_deref().map(Lock::take).transpose().map_err(bad_state)?;
        let stored = state.as_deref().filter(|path| path.exists()).map(|path| State::read(Source::open(path)?));
        let mut signals = Signals { looked: Cell::new(Instant::now()), raised: OnceCell::new() };
        let learned = rules::learn(votes.source(), &options, stored.transpose().map_err(bad_state)?, &mut signals);
        let learned = signals.raised.take().map_or_else(|| learned.map_err(refused), Err)?;
        if let Some(path) = &state {
            let text = learned.state.to_text();
            Replacement::begin_private(path).and_then(|file| file.finish(text.as_bytes())).map_err(bad_state)?;
        }
        let files = [&learned.verdict.result, &learned.verdict.best_guess].map(|it| learned.order_file(it).to_string());
        Ok((forms(palo_cli::shown::rules(&learned, &options, state.is_some())), files))
    })
}

/// The classes that were answered, and for each row four bytes: its class's place among them from 1, or 0.
#[pyfunction]
pub fn apply_rules<'py>(
    py: Python<'py>,
    order: String,
    votes: &Votes,
) -> PyResult<(Vec<String>, Bound<'py, PyByteArray>)> {
    let label_all = || {
        let order = OrderFile::read(Source::from_bytes("the order", order))?;
        let mut labeller = Labeller::open(&order, votes.source(), &Reading::default())?;
        let (mut classes, mut places, mut codes) = (Vec::new(), HashMap::<String, u32>::new(), Vec::new());
        while let Some(decision) = labeller.next_decision()? {
            if let Some((class, _)) = decision.answer.filter(|(class, _)| !places.contains_key(*class)) {
                classes.push(class.to_owned());
                places.insert(class.to_owned(), classes.len() as u32);
            }
            codes.extend(decision.answer.map_or(0, |(class, _)| places[class]).to_le_bytes());
        }
        Ok::<_, palo_files::Error>((classes, codes))
    };
    let (classes, codes) = py.detach(label_all).map_err(refused)?;
    Ok((classes, PyByteArray::new(py, &codes)))
}
