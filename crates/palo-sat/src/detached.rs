//! varisat for an owner that moves between threads.

use std::{
    sync::mpsc::{Receiver, Sender, channel},
    thread,
};

use crate::{Cnf, Lit, Solver, Varisat, solver::Model};

/// The clauses added since the last request, and the assumptions.
type Request = (Cnf, Vec<Lit>);
/// A model, or the suspects.
type Reply = Result<Model, Vec<Lit>>;

/// [`Varisat`] on a thread of its own, which runs only while the caller waits. Unlike `Varisat`, this is [`Send`].
///
/// The thread starts with the first call to `solve` and ends with this value. Each call costs two thread switches.
#[derive(Default)]
pub struct Detached {
    unsent: Cnf,
    channels: Option<(Sender<Request>, Receiver<Reply>)>,
    reply: Option<Reply>,
}

fn start() -> (Sender<Request>, Receiver<Reply>) {
    let ((requester, requests), (replier, replies)) = (channel::<Request>(), channel());
    thread::spawn(move || {
        let mut solver = Varisat::default();
        for (clauses, assumptions) in requests {
            clauses.iter().for_each(|clause| solver.add_clause(clause));
            let reply = if solver.solve(&assumptions) { Ok(solver.take_model()) } else { Err(solver.suspects()) };
            if replier.send(reply).is_err() {
                break;
            }
        }
    });
    (requester, replies)
}

impl Solver for Detached {
    fn add_clause(&mut self, clause: &[Lit]) {
        self.unsent.push(clause.iter().copied());
    }

    fn solve(&mut self, assumptions: &[Lit]) -> bool {
        let (requester, replies) = self.channels.get_or_insert_with(start);
        requester.send((std::mem::take(&mut self.unsent), assumptions.to_vec())).expect("the solver is running");
        self.reply.insert(replies.recv().expect("the solver answers")).is_ok()
    }

    fn holds(&self, lit: Lit) -> bool {
        matches!(&self.reply, Some(Ok(model)) if model.holds(lit))
    }

    fn suspects(&self) -> Vec<Lit> {
        self.reply.iter().filter_map(|reply| reply.as_ref().err()).flatten().copied().collect()
    }
}
