//! Two things, compared a pair of runs at a time.

use palo_core::{Certificate, Duels, Population, Settings};
use serde::Serialize;

use super::{
    benchmarks::{Benchmark, Benchmarks},
    bound::{Bound, RatioClaim, SideDuel, Statistic},
    pair::{Pair, check_bounds},
    repeats::{FINE_REPEATS, is_mark},
};
use crate::Error;

/// A sign is never below −1. Allowing for less makes the bets smaller, which suits a win in three pairs of four.
const CAUTIOUS_FLOOR: f64 = -1.25;
/// A gain of this factor in every pair is plain.
const PLAIN_FACTOR: f64 = 5.0;
/// The stake on a side that the uncounted pairs plainly favour. With it, six wins prove that side at δ = 5%.
const PLAIN_STAKE: f64 = 0.9;
/// The shares of δ for a gate's tests of the total, and of all the single instances together.
const TOTAL_STAKES: [(Statistic, f64); 2] = [(Statistic::Shares, 0.15), (Statistic::Multiples, 0.1)];
const INSTANCES_STAKE: f64 = 0.3;
/// The repeats that must agree on a list of marks.
const MARK_REPEATS: u64 = 12;

/// What is proven of two commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    /// The first wins more pairs than it loses, and was better in the mean too. With a range, its mean is better.
    FirstBetter,
    /// The same of the second.
    SecondBetter,
    /// The median ratio is within 1 ± ε, and so was the ratio of the means. With a range, the ratio of the means is.
    Equivalent,
    /// None of those.
    Undecided,
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// A comparison that is told one pair at a time. The two runs of each pair must be made in random order.
///
/// ```
/// use palo_tune::{Comparison, Finding};
///
/// let mut comparison = Comparison::new(0.02, 0.05)?;
/// while comparison.finding() == Finding::Undecided {
///     let load = 1.0 + comparison.pairs() as f64 / 10.0;
///     comparison.observe(2.0 * load, 1.0 * load)?;
/// }
/// assert_eq!((comparison.finding(), comparison.ratio().high), (Finding::SecondBetter, 0.5));
/// assert_eq!(*comparison.certificate().result(), 1);
/// # Ok::<(), palo_tune::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Comparison {
    settings: Settings,
    maximise: bool,
    tolerance: Option<f64>,
    pub(super) range: Option<(f64, f64)>,
    /// How many instances are listed, or 1.
    pub(super) instances: usize,
    /// Whether nothing but the instance is meant to change a cost.
    may_be_exact: bool,

    /// What is left of δ for the two sides, once the gate has its own shares.
    duels: Duels<bool>,
    /// The duels of the claims above a ratio and below one, before any pair.
    sides: Vec<SideDuel>,
    /// That the ratio is above 1, below 1, above 1 − ε and below 1 + ε; then beyond any tolerance, and within it.
    pub(super) bounds: Vec<Bound>,
    /// The same claims of the mean shares. They only veto, where ties say little of the median.
    guards: Vec<Bound>,
    /// That the total is beyond the tolerance, though most pairs may not be.
    totals: Vec<Bound>,

    /// The pairs that were drawn at random, which alone are tested.
    pub(super) drawn: Vec<Pair>,
    pub(super) benchmarks: Benchmarks,
    /// The least and the greatest ratio of any pair.
    extremes: Option<[f64; 2]>,
    /// The pairs that tied exactly, those that were otherwise within ε, and all of them.
    ties: u64,
    near_ties: u64,
    counted: u64,
    has_only_marks: bool,
}

impl Comparison {
    /// `epsilon` is a share too small to care about, and `delta` the chance of a false claim.
    pub fn new(epsilon: f64, delta: f64) -> Result<Self, Error> {
        let settings = Settings::new(epsilon, delta)?;
        if epsilon >= 1.0 {
            return Err(Error::Setting("epsilon is a share of the cost here, so it must be below 1".into()));
        }
        let (maximise, tolerance, range, may_be_exact, sides, bounds, guards, totals) = Default::default();
        let (drawn, benchmarks, extremes, ties, near_ties, counted) = Default::default();
        let duels = Duels::new(false, settings);
        let comparison = Self {
            settings,
            maximise,
            tolerance,
            range,
            instances: 1,
            may_be_exact,
            duels,
            sides,
            bounds,
            guards,
            totals,
            drawn,
            benchmarks,
            extremes,
            ties,
            near_ties,
            counted,
            has_only_marks: true,
        };
        Ok(comparison.with_shares(0))
    }

    /// Before any pair, says whether higher is better, and by what share the second may be worse, if that matters.
    pub fn judging(self, maximise: bool, tolerance: Option<f64>) -> Self {
        Self { maximise, tolerance, ..self }.with_shares(0)
    }

    /// Before any pair, gives the bounds of every cost. The claims are then about the plain means.
    pub fn within(self, low: f64, high: f64) -> Result<Self, Error> {
        check_bounds((low, high))?;
        Ok(Self { range: Some((low, high)), ..self }.with_shares(0))
    }

    /// Before any pair, says how many instances are listed, of which `most_run` may be run.
    pub(super) fn on(self, instances: usize, most_run: usize, may_be_exact: bool) -> Self {
        let gated = if instances > 1 { instances.min(most_run) } else { 0 };
        Self { instances: instances.max(1), may_be_exact, ..self }.with_shares(gated)
    }

    /// Shares out δ before any pair: first to the gate's tests of the total, then equally to the gates of `gated`
    /// instances, and the rest to the two sides. By the union bound, all the claims hold together.
    fn with_shares(mut self, gated: usize) -> Self {
        let mut duels = Duels::new(false, self.settings);
        let mut open = |claim: RatioClaim, stake: f64| {
            let duel = duels.reopen(true, claim.statistic.gains(), stake * self.settings.delta().get());
            duel.ok().map(|duel| Bound { claim, duel })
        };
        let of_total = |statistic| self.beyond(statistic).filter(|_| self.range.is_none());
        let of_instance = self.beyond(Statistic::Median { tie: -1.0 });
        let totals =
            TOTAL_STAKES.into_iter().filter_map(|(statistic, stake)| open(of_total(statistic)?, stake)).collect();
        let gates = (0..gated).filter_map(|_| open(of_instance?, INSTANCES_STAKE / gated as f64)).collect();
        (self.duels, self.totals, self.benchmarks.spare_gates) = (duels, totals, gates);
        self.open_sides();
        self
    }

    /// The claim that the second is worse than the tolerance.
    fn beyond(&self, statistic: Statistic) -> Option<RatioClaim> {
        let side = if self.maximise { -1.0 } else { 1.0 };
        Some(RatioClaim { statistic, ratio: (1.0 + side * self.tolerance?).max(0.0), side })
    }

    pub(super) fn statistic(&self, tie: f64) -> Statistic {
        let means = |(low, high): (f64, f64)| Statistic::Means { low: low.max(0.0), high: high - low.min(0.0) };
        self.range.map_or(Statistic::Median { tie }, means)
    }

    /// Divides the rest of δ between the two sides. It may look at warm-ups and other pairs that no test counts, since
    /// the shares need only be fixed before the first pair that is tested.
    fn open_sides(&mut self) {
        let (mut duels, gains) = (self.duels.clone(), self.statistic(0.0).gains());
        let sides = match self.plain_side() {
            Some(side) => {
                let stakes = [PLAIN_STAKE, 1.0].map(|stake| duels.open(true, gains.clone(), stake));
                let mut sides: Vec<SideDuel> = stakes.into_iter().collect::<Result<_, _>>().expect("it is a range");
                sides.rotate_left(side);
                sides
            }
            None => {
                let floor = if self.range.is_some() { *gains.start() } else { CAUTIOUS_FLOOR };
                duels.open_both_sides([true; 2], floor..=*gains.end()).expect("it is a range").into()
            }
        };
        self.sides = sides;

        let epsilon = self.settings.epsilon();
        let claims = [(1.0, 1.0, 0.0), (1.0, -1.0, 0.0), (1.0 - epsilon, 1.0, 1.0), (1.0 + epsilon, -1.0, 1.0)];
        let claims = claims.map(|(ratio, side, tie)| RatioClaim { statistic: self.statistic(tie), ratio, side });
        let beyond = self.beyond(self.statistic(-1.0));
        let within = beyond.map(|claim| RatioClaim { statistic: self.statistic(1.0), side: -claim.side, ..claim });
        let claims = || claims.into_iter().chain(beyond).chain(within);
        self.bounds = claims().map(|claim| self.bound(claim)).collect();
        let guarded = claims().filter(|_| self.range.is_none());
        self.guards = guarded.map(|claim| self.bound(RatioClaim { statistic: Statistic::Shares, ..claim })).collect();
    }

    /// A test of `claim` that has seen no pair.
    pub(super) fn bound(&self, claim: RatioClaim) -> Bound {
        Bound { claim, duel: self.sides[usize::from(claim.side < 0.0)].clone() }
    }

    /// 0 if every pair's ratio was plainly above 1, and 1 if every one was plainly below.
    pub(super) fn plain_side(&self) -> Option<usize> {
        let [least, most] = self.extremes?;
        [least >= PLAIN_FACTOR, most <= 1.0 / PLAIN_FACTOR].into_iter().position(|is_plain| is_plain)
    }

    /// Counts a pair's costs, which cannot be negative unless there is a range.
    pub fn observe(&mut self, first: f64, second: f64) -> Result<(), Error> {
        self.observe_drawn(0, Pair::new([first, second], None, self.range)?);
        Ok(())
    }

    /// Notes a pair that is not counted, such as a warm-up. If it shows a fivefold gain, most of δ is staked on that.
    pub fn preview(&mut self, first: f64, second: f64) -> Result<(), Error> {
        self.note_ratio(Pair::new([first, second], None, self.range)?);
        Ok(())
    }

    fn note_ratio(&mut self, pair: Pair) {
        let [least, most] = self.extremes.unwrap_or([pair.ratio(); 2]);
        self.extremes = Some([least.min(pair.ratio()), most.max(pair.ratio())]);
    }

    /// Counts a pair on an instance that was drawn at random. Only such pairs are a fair sample of the whole list.
    pub(super) fn observe_drawn(&mut self, instance: usize, pair: Pair) {
        if self.drawn.is_empty() {
            self.open_sides();
        }
        for bound in self.bounds.iter_mut().chain(&mut self.guards).chain(&mut self.totals) {
            bound.observe(pair);
        }
        self.drawn.push(pair);
        self.observe_chosen(instance, pair);
    }

    /// Counts a pair whose instance was not drawn at random. It is evidence on that instance alone.
    pub(super) fn observe_chosen(&mut self, instance: usize, pair: Pair) {
        self.note_ratio(pair);
        self.benchmarks.observe(instance, pair);
        self.counted += 1;
        self.ties += u64::from(pair.is_tie());
        self.near_ties += u64::from(!pair.is_tie() && (pair.ratio() - 1.0).abs() <= self.settings.epsilon());
        self.has_only_marks &= pair.costs.into_iter().all(|cost| is_mark(cost, self.maximise));
    }

    /// The pairs that have been tested.
    pub fn pairs(&self) -> u64 {
        self.drawn.len() as u64
    }

    /// The pairs whose two costs were exactly equal.
    pub fn ties(&self) -> u64 {
        self.ties
    }

    /// On how many instances pairs were run.
    pub fn instances_run(&self) -> usize {
        self.benchmarks.records.len()
    }

    /// The second's mean cost over the first's, with each instance counted equally. It is an estimate.
    pub fn mean_ratio(&self) -> f64 {
        self.benchmarks.mean_ratio()
    }

    /// How many pairs repeated an earlier one's instance, if each of them cost exactly what it had before.
    pub fn exact_repeats(&self) -> Option<u64> {
        Some(self.benchmarks.agreements.iter().sum()).filter(|repeats| *repeats > 0 && !self.benchmarks.has_varied)
    }

    /// Whether running every instance and a few repeats could settle it.
    pub(super) fn seems_exact(&self) -> bool {
        self.may_be_exact && !self.benchmarks.has_varied
    }

    /// Whether every instance was run and the costs repeat exactly, so that the verdict needs no test.
    pub fn is_exact(&self) -> bool {
        let [tied, untied] = self.benchmarks.agreements;
        let has_repeated = match (self.has_only_marks, self.instances) {
            (false, _) => tied + untied >= FINE_REPEATS,
            _ if self.ties == self.counted => tied > 0 && self.would_have_met(self.settings.epsilon()),
            (true, 1) => untied >= FINE_REPEATS,
            (true, _) => untied >= MARK_REPEATS,
        };
        self.seems_exact() && self.instances_run() == self.instances && has_repeated
    }

    /// Whether an event with this rate would have shown by now: n pairs all miss it with probability (1 − rate)ⁿ.
    fn would_have_met(&self, rate: f64) -> bool {
        (1.0 - rate.min(1.0)).powf(self.counted as f64) <= self.settings.delta().get() / 2.0
    }

    /// Whether the claim at this place is proven, whatever the means say.
    fn is_proven(&self, place: usize) -> bool {
        let Bound { claim, duel } = &self.bounds[place];
        if self.is_exact() {
            return self.range.is_some() || self.benchmarks.first_pairs().map(|it| claim.gain(it)).sum::<f64>() > 0.0;
        }
        duel.is_won() && (claim.statistic != Statistic::Median { tie: 1.0 } || self.is_clear_of_ties(place))
    }

    /// Ties put the median at 1 whatever the other pairs do, as with right-or-wrong scores. So where a claim that the
    /// two are close rests on ties, the pairs that differ must be proven to be few, or to cancel out.
    fn is_clear_of_ties(&self, place: usize) -> bool {
        let Bound { claim, duel } = &self.guards[place];
        let margin = (claim.ratio - 1.0).abs().max(self.settings.epsilon());
        let has_no_exception = || self.drawn.iter().all(|pair| claim.admits(pair.ratio()));
        self.ties <= 3 * self.near_ties || duel.is_won() || self.would_have_met(margin) && has_no_exception()
    }

    /// Whether the claim at this place is proven and the means agree. The means only withhold a claim, so they cost no
    /// δ.
    fn holds(&self, place: usize) -> bool {
        let (claim, means) = (self.bounds[place].claim, self.mean_ratio());
        // Equal means name no winner.
        claim.admits(means) && (place >= 2 || means != 1.0) && self.is_proven(place)
    }

    /// What is proven, if the means do not disagree.
    pub fn finding(&self) -> Finding {
        self.judge(|place| self.holds(place))
    }

    /// Whether there would be a finding but for the means.
    pub fn mean_disagrees(&self) -> bool {
        self.finding() == Finding::Undecided && self.judge(|place| self.is_proven(place)) != Finding::Undecided
    }

    fn judge(&self, holds: impl Fn(usize) -> bool) -> Finding {
        match [0, 1, 2, 3].map(holds) {
            [.., true, true] if self.exceeds_tolerance() != Some(true) => Finding::Equivalent,
            [is_above, is_below, ..] if is_above == is_below => Finding::Undecided,
            [is_above, ..] if is_above == self.maximise => Finding::SecondBetter,
            _ => Finding::FirstBetter,
        }
    }

    pub(super) fn has_gate(&self) -> bool {
        self.tolerance.is_some()
    }

    /// Whether the second is proven worse than the tolerance over all the instances: in the typical pair, or in total.
    pub fn exceeds_tolerance_overall(&self) -> bool {
        let (Some(beyond), means) = (self.beyond(Statistic::Median { tie: -1.0 }), self.mean_ratio()) else {
            return false;
        };
        if self.is_exact() {
            return beyond.admits(means);
        }
        self.bounds[4].is_proven() && (means - 1.0) * beyond.side > 0.0
            || self.totals.iter().any(Bound::is_proven) && beyond.admits(means)
    }

    /// The listed instances on which it is worse than the tolerance or seems to be, the proven ones first.
    pub fn slower_instances(&self) -> Vec<Benchmark> {
        self.benchmarks.failing(self.is_exact())
    }

    /// Whether it is proven worse than the tolerance, overall or on some instance; or proven not to be overall, with
    /// no instance that seems to be.
    pub fn exceeds_tolerance(&self) -> Option<bool> {
        self.tolerance?;
        let slower = self.slower_instances();
        let exceeds = self.exceeds_tolerance_overall() || slower.iter().any(|it| it.is_proven);
        (exceeds || self.is_exact() || slower.is_empty() && self.holds(5)).then_some(exceeds)
    }

    /// The certificate of the better one over the other, where 0 is the first and 1 the second. It has no step unless
    /// one of them is proven better.
    pub fn certificate(&self) -> Certificate<usize> {
        let finding = self.finding();
        let winner = usize::from(finding != Finding::FirstBetter);
        let is_won = matches!(finding, Finding::FirstBetter | Finding::SecondBetter);
        let saved = if self.maximise { "mean score gained" } else { "mean cost saved" };
        let certificate = if self.is_exact() {
            let gain = if is_won { self.benchmarks.mean_difference().abs() } else { 0.0 };
            let measure = format!("{saved} on the inputs that were run, whose costs repeat exactly");
            self.duels.exact_certificate(true, gain, self.instances as u64, measure).about(Population::History, None)
        } else {
            let duel = &self.bounds[usize::from((winner == 1) != self.maximise)].duel;
            let measure = if self.range.is_some() { saved } else { "the share of pairs won, less the share lost" };
            self.duels.certificate(Some(duel).filter(|_| is_won), measure)
        };
        certificate.map(|is_winner| if is_winner { winner } else { 1 - winner })
    }

    /// A rate of unusual runs that this many pairs would miss altogether one time in twenty.
    pub fn rate_not_excluded(&self) -> f64 {
        let pairs = if self.is_exact() { self.counted } else { self.pairs() };
        1.0 - 0.05f64.powf(1.0 / pairs.max(1) as f64)
    }
}
