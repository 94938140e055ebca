//! The course of a comparison, thinned for drawing.

use super::{comparison::Comparison, interval::Ratio};

/// Past this many pairs, each point is a tenth further on than the last.
const EVERY_PAIR: usize = 200;

/// Where a comparison stood after some pairs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    /// How many had been tested.
    pub pairs: u64,
    /// The last one's own ratio.
    pub latest: f64,
    /// The ratio. The intervals of every moment hold together.
    pub ratio: Ratio,
    /// That the ratio is above 1, that it is below 1, and that it is within ε of 1. Each is the share that there was
    /// of the evidence needed, in nats, and is proven at 1.
    pub evidence: [f64; 3],
}

impl Comparison {
    /// Where it stood after each of the first 200 pairs, now and then after those, and at the end.
    pub fn course(&self) -> Vec<Standing> {
        let mut bounds = [0, 1, 2, 3].map(|place| self.bound(self.bounds[place].claim));
        let (mut course, mut next) = (Vec::new(), 1);
        for (&latest, pairs) in self.drawn.iter().zip(1..) {
            bounds.iter_mut().for_each(|bound| _ = bound.observe(latest));
            if pairs == next || pairs == self.drawn.len() {
                let [above, below, low, high] = bounds.each_ref().map(|it| it.duel.share_won());
                let evidence = [above, below, low.min(high)];
                course.push(Standing {
                    pairs: pairs as u64,
                    latest: latest.ratio(),
                    ratio: self.ratio_after(pairs),
                    evidence,
                });
                next += if pairs < EVERY_PAIR { 1 } else { pairs / 10 };
            }
        }
        course
    }
}
