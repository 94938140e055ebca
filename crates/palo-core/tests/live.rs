//! A learner shared between threads.

mod support;

use std::{sync::mpsc, thread};

use palo_core::{Learner, Live};
use support::{Line, coins, settings};

fn live() -> Live<Line> {
    Live::new(Learner::new(Line::with_both(3), 0, settings(0.1)).unwrap())
}

#[test]
fn serving_goes_on_while_the_learner_is_locked() {
    let (live, (served, wait)) = (live(), mpsc::channel());
    thread::scope(|scope| {
        live.with_learner(|_| {
            scope.spawn(|| {
                live.begin().finish(vec![0.0; 3]).unwrap();
                served.send(*live.current()).unwrap();
            });
            assert_eq!(wait.recv_timeout(std::time::Duration::from_secs(60)), Ok(0));
        });
    });
}

#[test]
fn requests_that_panic_or_never_end_do_not_stall_learning() {
    let live = live();
    let hanging = live.begin();
    let crash = || {
        let _request = live.begin();
        std::panic::resume_unwind(Box::new("the handler crashed"));
    };
    assert!(thread::scope(|scope| scope.spawn(crash).join()).is_err());
    coins(&[0.2, 0.5, 0.8], 1).take(5000).for_each(|problem| live.begin().finish(problem).unwrap());
    assert!(live.with_learner(|learner| learner.is_done()));
    assert_eq!(*live.current(), 2);
    drop(hanging);
}
