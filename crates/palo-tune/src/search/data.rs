//! The runs that the splines and the failure regions are fitted to, in groups that shared an instance and a seed.
//!
//! Only differences within a group count, which removes the instance's hardness.

use palo_stats::Moments;

/// The most runs in a group.
pub(crate) const GROUP: usize = 8;
/// Instances are sorted into this many classes of hardness, each with the same share of the total cost.
pub(super) const CLASSES: usize = 4;

/// One number for each run of a group.
pub(super) type Lanes = [f32; GROUP];

/// What one run showed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Observation {
    /// Lower is better. For a run that failed, it is the least that the cost would have been, if that is known.
    pub cost: Option<f64>,
    /// For a failure, how much more it costs than a run of the default. It is infinite if there is no worst cost.
    pub loss: Option<f64>,
}

/// What a group ran on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Problem {
    pub instance: usize,
    pub seed: u64,
    /// Whether the instance came in its turn, and not for its cost or because runs had failed on it.
    pub is_in_turn: bool,
}

/// How costs are turned into the numbers that are modelled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum CostScale {
    /// All costs have this sign, and effects multiply.
    Log(f64),
    Linear,
}

#[derive(Clone)]
pub(super) struct Data {
    /// For each parameter, and last for the instance's hardness, its position in each run.
    pub columns: Vec<Vec<Lanes>>,
    /// The default's run comes first in each group.
    pub groups: Vec<Vec<Observation>>,
    pub problems: Vec<Problem>,
    /// Scaled costs, in units of `unit`.
    pub targets: Vec<Lanes>,
    /// 1 for a run that the model should explain, and otherwise 0.
    pub counted: Vec<Lanes>,
    /// The inverse of the number of counted runs in each group.
    pub shares: Vec<f32>,
    pub scale: CostScale,
    /// The usual difference between two runs of a group. It is 0 if none has differed, and then no gain is expected.
    pub unit: f64,
    /// The hardness that stands for each class, if the instances differ enough to matter.
    pub classes: Option<[f32; CLASSES]>,
}

impl Data {
    pub fn new(parameters: usize) -> Self {
        let (groups, problems, targets, counted, shares) = Default::default();
        let columns = vec![Vec::new(); parameters + 1];
        Self { columns, groups, problems, targets, counted, shares, scale: CostScale::Linear, unit: 1.0, classes: None }
    }

    /// Opens a group with the default's run.
    pub fn open(&mut self, default: &[f32], seen: Observation, problem: Problem) {
        self.columns.iter_mut().for_each(|column| column.push([f32::NAN; GROUP]));
        self.groups.push(Vec::new());
        self.problems.push(problem);
        self.add(self.groups.len() - 1, default, seen);
    }

    /// The latest group on a problem, unless it is full.
    pub fn with_room(&self, problem: Problem) -> Option<usize> {
        let is_same = |other: &Problem| (other.instance, other.seed) == (problem.instance, problem.seed);
        self.problems.iter().rposition(is_same).filter(|group| self.groups[*group].len() < GROUP)
    }

    pub fn add(&mut self, group: usize, positions: &[f32], seen: Observation) {
        let run = self.groups[group].len();
        self.columns.iter_mut().zip(positions).for_each(|(column, position)| column[group][run] = *position);
        self.groups[group].push(seen);
    }

    pub fn remove(&mut self, group: usize) {
        self.columns.iter_mut().for_each(|column| _ = column.remove(group));
        self.groups.remove(group);
        self.problems.remove(group);
    }

    /// Works out the targets afresh, leaving out the failures that are `explained`.
    pub fn prepare(&mut self, explained: impl Fn(usize, usize) -> bool) {
        let costs = || self.groups.iter().flatten().filter_map(|run| run.cost);
        let sign = [1.0, -1.0].into_iter().find(|sign| costs().all(|cost| cost * sign > 0.0));
        self.scale = sign.map_or(CostScale::Linear, CostScale::Log);
        let scaled = |cost: f64| sign.map_or(cost, |sign| sign * cost.abs().ln());

        let (mut gaps, mut levels, mut rows) = (Vec::new(), Vec::new(), Vec::new());
        (self.counted, self.shares) = Default::default();
        for (place, group) in self.groups.iter().enumerate() {
            let finished = group.iter().filter(|run| run.loss.is_none()).filter_map(|run| run.cost).map(scaled);
            let (level, top) =
                (finished.clone().collect::<Moments>().mean(), finished.fold(f64::MIN, f64::max).max(-1e300));
            let counts = |run: usize| group.get(run).is_some_and(|seen| seen.loss.is_none() || !explained(place, run));
            let counted: Lanes = std::array::from_fn(|run| f32::from(top > -1e300 && counts(run)));
            let row: [f64; GROUP] = std::array::from_fn(|run| {
                if counted[run] == 0.0 { 0.0 } else { group[run].cost.map_or(top, scaled) - level }
            });
            gaps.extend(row.iter().map(|gap| gap.abs()).filter(|gap| *gap > 1e-12 * level.abs()));
            self.shares.push(1.0 / counted.iter().sum::<f32>().max(1.0));
            self.counted.push(counted);
            levels.push(level);
            rows.push(row);
        }
        let middle = gaps.len() * 2 / 3;
        self.unit = if gaps.is_empty() { 0.0 } else { *gaps.select_nth_unstable_by(middle, f64::total_cmp).1 };
        let in_units = |gap: f64| if self.unit > 0.0 { (gap / self.unit).clamp(-30.0, 30.0) as f32 } else { 0.0 };
        self.targets = rows.iter().map(|row| row.map(in_units)).collect();
        self.rank_hardness(&levels);
    }

    /// A group's hardness is its rank by mean cost.
    fn rank_hardness(&mut self, levels: &[f64]) {
        let mut order: Vec<usize> = (0..levels.len()).collect();
        order.sort_by(|a, b| levels[*a].total_cmp(&levels[*b]));
        let hardness = |rank: usize| (rank as f32 + 0.5) / order.len() as f32;
        let column = self.columns.last_mut().expect("hardness has a column");
        order.iter().enumerate().for_each(|(rank, group)| column[*group] = [hardness(rank); GROUP]);

        let weight = |group: &usize| match self.scale {
            _ if !self.problems[*group].is_in_turn => 0.0,
            CostScale::Log(sign) => (sign * levels[*group]).exp(),
            CostScale::Linear => 1.0,
        };
        let total: f64 = order.iter().map(weight).sum();
        // The default's own costs tell whether the instances differ; the groups' means also fall as the search goes on.
        let defaults = self.groups.iter().filter_map(|group| group[0].cost);
        let defaults: Moments =
            defaults.map(|cost| if self.scale == CostScale::Linear { cost } else { cost.abs().ln() }).collect();
        let differ = defaults.mean_square_about(defaults.mean()).sqrt() > 1.5 * self.unit && order.len() >= 12;
        self.classes = differ.then(|| {
            std::array::from_fn(|class| {
                let mut left = total * (class as f64 + 0.5) / CLASSES as f64;
                let is_past = |group: &usize| {
                    left -= weight(group);
                    left <= 0.0
                };
                hardness(order.iter().position(is_past).unwrap_or(0))
            })
        });
    }
}
