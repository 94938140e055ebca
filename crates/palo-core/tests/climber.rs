//! Ask and tell: each rule that keeps a certificate true.

mod support;

use std::ops::RangeInclusive;

use palo_core::{Climber, Error, Gain, Leap, MOST_MOVES, Method, Outcome, PATIENCE, Report, Space};
use support::{Line, settings};

fn report(climber: &mut Climber<usize>, gain: Gain) -> Report {
    climber.ask().report(|_, _| gain, |_, gains| gains.add(0..1, gain))
}

fn tell(climber: &mut Climber<usize>, line: &Line, gain: Gain, times: usize) {
    for _ in 0..times {
        let report = report(climber, gain);
        climber.tell(line, report).unwrap();
    }
}

fn challenged(line: &Line) -> Climber<usize> {
    let mut climber = Climber::new(line, 0, settings(0.1)).unwrap();
    climber.challenge(line, Leap::new(1, 0.5)).unwrap();
    climber
}

#[test]
fn a_leap_is_not_tested_on_draws_issued_before_it() {
    let line = Line::with_leaps(3);
    let mut climber = Climber::new(&line, 0, settings(0.1)).unwrap();
    let earlier: Vec<_> = (0..100).map(|_| report(&mut climber, Gain::exact(1.0))).collect();
    climber.challenge(&line, Leap::new(1, 0.5)).unwrap();
    earlier.into_iter().for_each(|report| assert!(climber.tell(&line, report).unwrap()));
    assert_eq!((climber.outcome(), climber.problems_used(), climber.evaluations()), (Outcome::Undecided, 100, 0));

    tell(&mut climber, &line, Gain::exact(1.0), 10);
    assert_eq!(climber.outcome(), Outcome::Improved);
}

#[test]
fn a_report_counts_once() {
    let line = Line::with_leaps(3);
    let mut climber = challenged(&line);
    let (first, second) = (report(&mut climber, Gain::exact(1.0)), report(&mut climber, Gain::exact(1.0)));
    for report in [second, first] {
        assert_eq!(climber.tell(&line, report.clone()), Ok(true));
        (0..50).for_each(|_| assert_eq!(climber.tell(&line, report.clone()), Ok(false)));
    }
    assert_eq!((climber.outcome(), climber.problems_used()), (Outcome::Undecided, 2));

    let foreign = report(&mut climber, Gain::exact(1.0));
    assert_eq!(challenged(&line).tell(&line, foreign), Err(Error::UnknownDraw(2)));
}

#[test]
fn wins_that_finish_first_wait_for_the_losses_drawn_among_them() {
    let line = Line::with_leaps(3);
    let mut climber = challenged(&line);
    let reports: Vec<_> = (0..400).map(|draw| report(&mut climber, Gain::exact([-1.0, 1.0][draw % 2]))).collect();
    let (quick, slow): (Vec<_>, Vec<_>) = reports.into_iter().partition(|report| report.draw() % 2 == 1);
    quick.into_iter().chain(slow).for_each(|report| assert!(climber.tell(&line, report).unwrap()));
    assert_eq!((climber.outcome(), climber.problems_used()), (Outcome::Undecided, 400));
}

#[test]
fn a_lost_draw_is_the_worst_case_and_stalls_nothing() {
    let line = Line::with_leaps(3);
    let mut losses_vanish = challenged(&line);
    for _ in 0..200 {
        let draw = losses_vanish.ask().draw();
        losses_vanish.abandon(&line, draw).unwrap();
        tell(&mut losses_vanish, &line, Gain::exact(1.0), 1);
    }
    assert_eq!(losses_vanish.outcome(), Outcome::Undecided);

    let mut forgotten = challenged(&line);
    let late = report(&mut forgotten, Gain::exact(1.0));
    tell(&mut forgotten, &line, Gain::exact(1.0), PATIENCE);
    assert_eq!(forgotten.problems_used(), 0);
    tell(&mut forgotten, &line, Gain::exact(1.0), 1);
    assert_eq!(forgotten.outcome(), Outcome::Improved);
    assert_eq!(forgotten.tell(&line, late), Ok(false));
}

#[test]
fn lost_draws_cannot_bring_about_a_halt() {
    let line = Line::with_moves(2);
    let mut climber = Climber::new(&line, 0, settings(0.1)).unwrap();
    for _ in 0..1000 {
        let draw = climber.ask().draw();
        climber.abandon(&line, draw).unwrap();
        tell(&mut climber, &line, Gain::exact(0.0), 4);
    }
    assert_eq!(climber.outcome(), Outcome::Undecided);
}

#[test]
fn a_gain_out_of_range_or_not_a_number_is_refused_and_changes_nothing() {
    for line in [Line::with_leaps(3), Line::with_moves(3)] {
        let mut climber = challenged(&line);
        let bad = [1.5, -1.5, f64::NAN].map(Gain::exact);
        for gain in bad.into_iter().chain([Gain::between(0.5, 0.1), Gain::exact(0.5).standing_for(f64::INFINITY)]) {
            let for_pairs = if line.has_moves { Gain::default() } else { gain };
            let report = climber.ask().report(|_, _| for_pairs, |_, gains| gains.add(0..1, gain));
            assert!(matches!(climber.tell(&line, report), Err(Error::GainOutOfRange { .. })), "{gain:?}");
        }
        assert_eq!(climber.problems_used(), 0);
    }
}

#[test]
fn overlapping_runs_add_up_before_they_are_checked() {
    let line = Line::with_moves(3);
    let mut climber = Climber::new(&line, 1, settings(0.1)).unwrap();
    let mut with_runs = |runs: &[(std::ops::Range<usize>, f64)]| {
        let report = climber.ask().report(
            |_, _| Gain::default(),
            |_, gains| runs.iter().for_each(|(moves, gain)| gains.add(moves.clone(), *gain)),
        );
        climber.tell(&line, report)
    };
    assert_eq!(with_runs(&[(1..2, -0.7), (0..2, 0.8), (1..2, 0.8)]), Ok(true));
    assert!(matches!(with_runs(&[(0..2, 0.8), (1..2, 0.8)]), Err(Error::GainOutOfRange { .. })));
    assert_eq!(with_runs(&[(0..3, 0.1)]), Err(Error::NoSuchMove { number: 2, moves: 2 }));
}

#[test]
fn what_users_really_pay_can_veto_a_proven_stand_in() {
    for line in [Line::with_leaps(2), Line::with_moves(2)] {
        let mut climber = challenged(&line);
        tell(&mut climber, &line, Gain::exact(-0.1).standing_for(-1000.0), 1);
        tell(&mut climber, &line, Gain::exact(0.5), 100);
        assert_eq!(*climber.current(), 0);
        tell(&mut climber, &line, Gain::exact(0.5).standing_for(2000.0), 5);
        assert_eq!(*climber.current(), 1);
    }
}

#[test]
fn bounds_climb_by_the_lower_and_halt_by_the_upper_or_else_exact_gains_are_asked_for() {
    let line = Line::with_moves(2);
    let after = |gain: Gain| {
        let mut climber = Climber::new(&line, 0, settings(0.1)).unwrap();
        tell(&mut climber, &line, gain, 200);
        let need_exact = climber.ask().moves().any(|moves| moves.need_exact());
        (*climber.current(), climber.outcome(), need_exact)
    };
    assert_eq!(after(Gain::between(0.3, 0.9)).0, 1);
    assert_eq!(after(Gain::between(-0.9, 0.0)), (0, Outcome::LocalOptimum, false));
    assert_eq!(after(Gain::between(-0.1, 0.9)), (0, Outcome::Undecided, true));
}

#[test]
fn a_move_that_has_passed_is_measured_no_more() {
    let line = Line::with_moves(3);
    let mut climber = Climber::new(&line, 1, settings(0.1)).unwrap();
    (0..20).for_each(|_| {
        let report = climber.ask().report(|_, _| Gain::default(), |_, gains| gains.add(1..2, -1.0));
        climber.tell(&line, report).unwrap();
    });
    assert_eq!(climber.ask().moves().flat_map(|moves| moves.live()).collect::<Vec<_>>(), [0]);
}

#[test]
fn a_held_climb_takes_the_latest_proven_leap() {
    let line = Line::with_leaps(4);
    let mut climber = Climber::new(&line, 0, settings(0.1)).unwrap();
    climber.hold();
    for (leap, problems) in [(1, 50), (2, 50), (3, 1)] {
        climber.challenge(&line, Leap::new(leap, 0.2)).unwrap();
        tell(&mut climber, &line, Gain::exact(0.5), problems);
        assert_eq!(*climber.current(), 0);
    }
    climber.settle(&line).unwrap();
    let certificate = climber.certificate(&line);
    assert_eq!((*certificate.result(), certificate.steps.len(), certificate.gain.problems), (2, 1, 51));
    assert!((0.2..0.5).contains(&certificate.gain.low) && certificate.gain.high >= 0.5);
}

#[test]
fn a_restart_forgets_the_proofs_and_ignores_trials_that_are_out() {
    let line = Line::with_leaps(3);
    let mut climber = challenged(&line);
    tell(&mut climber, &line, Gain::exact(1.0), 10);
    let stale = report(&mut climber, Gain::exact(1.0));
    climber.restart(&line).unwrap();
    assert_eq!(climber.tell(&line, stale), Ok(false));
    assert_eq!((*climber.start(), climber.outcome(), climber.problems_used()), (1, Outcome::Undecided, 0));
}

#[test]
fn a_smaller_epsilon_reopens_a_halt() {
    let line = Line::with_moves(2);
    let mut climber = Climber::new(&line, 0, settings(0.5)).unwrap();
    tell(&mut climber, &line, Gain::exact(0.0), 30);
    climber.set_epsilon(&line, 0.6).unwrap();
    assert_eq!(climber.outcome(), Outcome::LocalOptimum);
    climber.set_epsilon(&line, 0.01).unwrap();
    tell(&mut climber, &line, Gain::exact(0.0), 30);
    assert_eq!(climber.outcome(), Outcome::Undecided);
}

struct Odd {
    moves: usize,
    range: RangeInclusive<f64>,
}

impl Space for Odd {
    type Element = usize;

    fn range(&self, _: &usize, _: &usize) -> RangeInclusive<f64> {
        self.range.clone()
    }

    fn moves(&self, _: &usize) -> usize {
        self.moves
    }

    fn neighbour(&self, _: &usize, number: usize) -> Option<usize> {
        Some(number + 1)
    }
}

#[test]
fn too_many_moves_leave_only_leaps_and_a_bad_range_is_an_error() {
    let huge = Odd { moves: MOST_MOVES + 1, range: -1.0..=1.0 };
    assert_eq!(Climber::new(&huge, 0, settings(0.1)).unwrap().ask().moves().count(), 0);
    let paper = settings(0.1).with_method(Method::Figure1);
    assert_eq!(Climber::new(&huge, 0, paper).err(), Some(Error::TooManyMoves(MOST_MOVES + 1)));

    for range in [1.0..=-1.0, f64::NEG_INFINITY..=0.0, f64::NAN..=1.0] {
        assert!(matches!(Climber::new(&Odd { moves: 1, range }, 0, paper), Err(Error::InvalidRange(_))));
    }
}

#[test]
fn neighbours_that_are_not_counted_are_an_error() {
    struct Uncounted;
    impl Space for Uncounted {
        type Element = u8;

        fn range(&self, _: &u8, _: &u8) -> RangeInclusive<f64> {
            -1.0..=1.0
        }

        fn neighbour(&self, at: &u8, number: usize) -> Option<u8> {
            at.checked_add_signed([-1, 1][number])
        }
    }
    assert_eq!(Climber::new(&Uncounted, 0, settings(0.1)).err(), Some(Error::UncountedMoves));
}
