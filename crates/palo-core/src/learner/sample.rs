//! Learning from problems that are all at hand, holding the climb until their end.

use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::Learner;
use crate::{Error, Leap, Outcome, TryMeasure, Watcher};

/// Where leaps are fitted, as shares of all the problems so far. Each is tested on the problems after its cut.
const CUTS: [f64; 4] = [0.1, 0.3, 0.6, 0.85];
/// A new fit is worth its share of δ once the problems have grown by this factor.
const LEAST_GROWTH: f64 = 1.35;
/// The part of what is left of δ that four cuts share equally. The rest is kept for later problems.
const SAMPLE_STAKE: f64 = 0.8;
/// The stake of a cut in a later sample, where there is no telling how many more will come.
pub(super) const LATER_STAKE: f64 = 0.12;
/// No halting test passes on fewer nats than this.
const FEWEST_NATS: f64 = 3.0;
/// An earlier fit that is a local optimum is preferred to a later one that leads it by less than this many ε.
const NEGLIGIBLE_LEAD: f64 = 0.25;

impl<M: TryMeasure> Learner<M> {
    /// Learns from a sample of problems, which it shuffles with `seed`, since people sort their files.
    ///
    /// Leaps are fitted at 10, 30, 60 and 85% of the problems, each is tested against the current element on the
    /// problems after its cut, and the latest that is proven is taken. Tests that are still open go on with the next
    /// sample. Without leaps it climbs at the first proof, and stops if it halts.
    pub fn sample(&mut self, problems: Vec<M::Problem>, seed: u64) -> Result<(), Error> {
        self.sample_watched(problems, seed, &mut ())
    }

    /// [`sample`](Self::sample), telling `watcher` now and then how many of the problems have been counted.
    ///
    /// If it wants to stop, what is proven by then is taken, and the rest of the sample is only remembered.
    pub fn sample_watched(
        &mut self,
        mut problems: Vec<M::Problem>,
        seed: u64,
        watcher: &mut impl Watcher,
    ) -> Result<(), Error> {
        if problems.is_empty() {
            return Ok(());
        }
        problems.shuffle(&mut Pcg64::seed_from_u64(seed ^ self.state.samples.rotate_right(16)));
        let (earlier, len) = (self.state.memory.seen(), problems.len());
        self.state.memory.add_sample(problems);
        self.state.samples += 1;
        self.state.seed = Some(seed);

        watcher.counted("fitting", 0, None);
        let fits = self.fit_at_cuts(earlier, len)?;
        let tested = self.test(fits, earlier, len, watcher);
        if tested.is_err() || watcher.wants_to_stop() {
            self.state.climber.settle(&self.measure)?;
            return tested;
        }
        self.settle()?;
        self.look_for_leap()
    }

    /// Counts a sample of `len` problems that began after `earlier` ones, entering each fit at its cut.
    fn test(
        &mut self,
        fits: Vec<(usize, M::Element)>,
        earlier: u64,
        len: usize,
        watcher: &mut impl Watcher,
    ) -> Result<(), Error> {
        let held = !fits.is_empty() || self.state.latest_leap.is_some();
        if held {
            self.state.climber.hold();
        }
        let mut counted = 0;
        for (place, (cut, element)) in fits.into_iter().enumerate() {
            self.count(earlier, counted..cut, held, watcher)?;
            if watcher.wants_to_stop() {
                return Ok(());
            }
            counted = cut;
            // A stake is a fraction of what is left, so dividing by what is left gives each cut an equal share.
            let share = SAMPLE_STAKE / CUTS.len() as f64;
            let stake = if earlier == 0 { share / (1.0 - share * place as f64) } else { LATER_STAKE };
            let could_halt = earlier > 0 || (len - cut) as f64 >= FEWEST_NATS * self.scale(&element);
            let leap = Leap::new(element.clone(), stake).trying_to_halt(could_halt);
            if self.state.climber.challenge(&self.measure, leap)? {
                self.state.latest_leap = Some((earlier + cut as u64, element));
            }
        }
        self.count(earlier, counted..len, held, watcher)
    }

    /// The proposals at this sample's cuts, which count from its first problem. The best guess is fitted beside them.
    fn fit_at_cuts(&mut self, earlier: u64, len: usize) -> Result<Vec<(usize, M::Element)>, Error> {
        let (mut cuts, takes_leaps) = (Vec::new(), self.climber().takes_leaps());
        for share in CUTS.into_iter().filter(|_| takes_leaps) {
            let cut = ((share * (earlier + len as u64) as f64) as u64).max(earlier);
            if cut > 0 && cut as f64 >= LEAST_GROWTH * self.state.proposed_at as f64 {
                self.state.proposed_at = cut;
                cuts.push((cut - earlier) as usize);
            }
        }
        cuts.push(len);
        let all = self.remembered();
        let fit = |&cut: &usize| Ok((cut, self.fit(&all[..all.len() - len + cut], earlier + cut as u64)?));
        let mut fits: Vec<_> = match M::PROPOSES_IN_TURN {
            true => cuts.iter().map(fit).collect::<Result<_, Error>>()?,
            false => cuts.par_iter().with_max_len(1).map(fit).collect::<Result<_, Error>>()?,
        };
        self.guess = fits.pop().map(|(_, guess)| (self.state.memory.seen(), guess));
        Ok(fits.into_iter().filter_map(|(cut, fit)| Some((cut, fit?))).collect())
    }

    /// Counts a part of the sample that began after `earlier` problems.
    fn count(
        &mut self,
        earlier: u64,
        part: std::ops::Range<usize>,
        held: bool,
        watcher: &mut impl Watcher,
    ) -> Result<(), Error> {
        const STRIDE: usize = 1 << 14;
        let sample = self.state.memory.since(earlier);
        for from in part.clone().step_by(STRIDE) {
            let to = part.end.min(from + STRIDE);
            let ends = |climber: &crate::Climber<_>| {
                !held && climber.outcome() == Outcome::LocalOptimum || watcher.wants_to_stop()
            };
            self.state.climber.feed(&self.measure, &sample[from..to], ends)?;
            watcher.counted("testing", to as u64, Some(sample.len() as u64));
        }
        Ok(())
    }

    fn settle(&mut self) -> Result<(), Error> {
        let proven = self.state.climber.proven_leaps();
        let finished = proven.iter().rfind(|(_, halted)| *halted).map(|(element, _)| element);
        if let Some((finished, (latest, _))) = finished.zip(proven.last())
            && self.gains(finished, latest, self.remembered())?.mean() < NEGLIGIBLE_LEAD * self.epsilon()
        {
            return self.state.climber.settle_on(&self.measure, finished);
        }
        self.state.climber.settle(&self.measure)
    }
}
