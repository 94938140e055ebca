//! The explanatory and simplifying power of assumptions (section 3.4), and the voting method (3.8.3).

use rayon::prelude::*;
use serde::Serialize;

use crate::{Assumption, Assumptions, Error, Example, Grain, Merit, Program, Theory};

/// How some assumptions fare against a theory that lacks them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Power {
    /// The examples on which they change the choice to the teacher's: the votes for them.
    pub predicted: usize,
    /// The examples on which they change the choice to one that agrees less: the votes against.
    pub contradicted: usize,
    /// The examples whose agreement they do not settle.
    pub independent: usize,
    /// How many times fewer steps a decision takes with them.
    pub simplification: f64,
}

impl Power {
    /// Compares the theory `with` some assumptions and `without` them.
    pub fn of(theory: &Theory, with: &Assumptions, without: &Assumptions, examples: &[Example]) -> Result<Self, Error> {
        let (with, without) = (Program::new(theory, with)?, Program::new(theory, without)?);
        let (mut power, mut steps) = (Self::default(), (1, 1));
        for example in examples {
            let (after, before) = (with.decide(&example.view), without.decide(&example.view));
            steps = (steps.0 + before.steps, steps.1 + after.steps);
            match example.agreement(after.choice) - example.agreement(before.choice) {
                change if change > 0.0 && example.accepts(after.choice) => power.predicted += 1,
                change if change < 0.0 => power.contradicted += 1,
                _ => power.independent += 1,
            }
        }
        Ok(Self { simplification: steps.0 as f64 / steps.1 as f64, ..power })
    }

    /// The votes for, less the votes against.
    pub fn votes(&self) -> isize {
        self.predicted as isize - self.contradicted as isize
    }
}

/// The power of each of `assumptions` beside the others.
pub fn powers(
    theory: &Theory,
    assumptions: &Assumptions,
    examples: &[Example],
) -> Result<Vec<(Assumption, Power)>, Error> {
    let of = |one: &Assumption| Ok((one.clone(), Power::of(theory, assumptions, &assumptions.toggled(one), examples)?));
    assumptions.iter().map(of).collect()
}

/// The examples' votes for each group of assumptions on a ballot, were it added to `adopted` (note 12).
pub fn poll(
    theory: &Theory,
    adopted: &Assumptions,
    ballot: &[Assumptions],
    examples: &[Example],
) -> Result<Vec<Power>, Error> {
    let joined = |group: &Assumptions| group.iter().fold(adopted.clone(), |all, one| all.with(one));
    ballot.par_iter().map(|group| Power::of(theory, &joined(group), adopted, examples)).collect()
}

/// The voting method: adopts the assumption with the most votes, for as long as one has more for it than against.
pub fn vote(theory: &Theory, examples: &[Example]) -> Assumptions {
    let (candidates, mut adopted) = (theory.candidates(Grain::Coarse), Assumptions::default());
    // Votes are not a potential, so a cycle is possible.
    for _ in 0..theory.definitions.len() {
        let tally = |one: &Assumption| Power::of(theory, &adopted.with(one), &adopted, examples).unwrap_or_default();
        let powers: Vec<Power> = candidates.par_iter().map(tally).collect();
        let by_votes =
            |a: &&Power, b: &&Power| a.votes().cmp(&b.votes()).then(a.simplification.total_cmp(&b.simplification));
        match candidates.iter().zip(&powers).max_by(|a, b| by_votes(&a.1, &b.1)) {
            Some((winner, power)) if power.votes() > 0 => adopted = adopted.with(winner),
            _ => break,
        }
    }
    adopted
}

/// The sets found, near the root or near `best`, that no other beats in both agreement and steps; the cheapest first.
pub fn frontier(theory: &Theory, best: &Assumptions, examples: &[Example]) -> Vec<(Assumptions, Merit)> {
    const ROUNDS: usize = 3;
    const EXPANDED: usize = 3;
    let candidates = theory.candidates(Grain::Coarse);
    let (mut frontier, mut sets) = (Vec::<(Assumptions, Merit)>::new(), vec![Assumptions::default(), best.clone()]);
    for round in 0..=ROUNDS {
        let measured = |set: Assumptions| {
            let program = Program::new(theory, &set).ok()?;
            let heeded: Vec<_> = set.iter().filter(|it| program.heeds(theory, it)).cloned().collect();
            Some((heeded.into(), Merit::of(&program, examples)))
        };
        frontier.par_extend(sets.into_par_iter().filter_map(measured));
        let key = |(set, merit): &(Assumptions, Merit)| (merit.steps, -merit.agreement, set.len());
        frontier.sort_by(|a, b| key(a).partial_cmp(&key(b)).expect("they are finite"));
        let mut most = -1.0;
        frontier.retain(|(_, merit)| {
            let is_better = merit.agreement > most;
            most = merit.agreement.max(most);
            is_better
        });
        let spread = frontier.iter().rev().step_by(frontier.len().div_ceil(EXPANDED).max(1)).filter(|_| round < ROUNDS);
        sets = spread.flat_map(|(set, _)| candidates.iter().map(|one| set.toggled(one))).collect();
    }
    frontier
}
