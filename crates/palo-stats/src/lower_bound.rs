//! How far above its margin a mean is, from the very test that proved it to be above.

use serde::{Deserialize, Serialize};

use crate::{
    BettingTest, Moments, Risk,
    bets::{self, BETS, Returns},
};

/// Products are moved into logarithms after this many values, or after a return above [`LARGE_RETURN`], so that they
/// can neither overflow nor vanish.
const BANK_EVERY: u64 = 64;
const LARGE_RETURN: f64 = 1e3;

/// A [`BettingTest`] that goes on counting after it has passed, and says how large the mean is at least.
///
/// The bound is ever above the true mean with probability at most the test's risk. It is above the margin exactly
/// when the test has passed, so it costs no risk of its own.
///
/// ```
/// use palo_stats::{LowerBound, Risk};
///
/// let mut bound = LowerBound::new(0.0, -1.0, Risk::new(0.05)?);
/// (0..20).for_each(|_| bound.observe(0.9));
/// assert!(bound.test().passed() && (0.45..0.9).contains(&bound.least_mean()));
/// # Ok::<(), palo_stats::InvalidRisk>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LowerBound {
    test: BettingTest,
    /// The values that the test saw.
    tested: u64,
    since_passing: Option<Box<Wealths>>,
}

/// Each bet's wealth over `count` values, which is e^`banked` × `recent`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Wealths {
    count: u64,
    banked: [f64; bets::COUNT],
    recent: [f64; bets::COUNT],
}

impl LowerBound {
    /// For the test that the mean is above `margin`, of values that are at least `floor`.
    pub fn new(margin: f64, floor: f64, risk: Risk) -> Self {
        Self { test: BettingTest::new(margin, floor, risk), tested: 0, since_passing: None }
    }

    /// Stakes most on the largest bet, for values that should all be clear wins. After the first value it does nothing.
    ///
    /// Five wins as large as the worst loss then pass at a risk of 4.25%, instead of seven. Other values may need four
    /// times the wealth. The risk is unchanged.
    pub fn bold(self) -> Self {
        if self.tested == 0 { Self { test: self.test.bold(), ..self } } else { self }
    }

    /// Goes on from a test that has been given `values`, of which only the moments were kept.
    pub fn continuing(test: BettingTest, values: &Moments) -> Self {
        let since_passing = test.passed().then(|| {
            let growths = Returns::of(values, test.margin(), test.per_unit()).log_growths();
            Wealths::new(values.count(), std::array::from_fn(|k| BETS.weight[k].ln() + growths[k]))
        });
        Self { test, tested: values.count(), since_passing }
    }

    /// The same where no value can be below the margin, with bets that are sized as if they could reach `floor`.
    ///
    /// Such a test cannot pass falsely, so its risk is still there to be used.
    pub fn continuing_above(test: &BettingTest, floor: f64, values: &Moments) -> Self {
        Self::continuing(test.resized(floor), values)
    }

    /// Counts a value.
    pub fn observe(&mut self, value: f64) {
        if let Some(wealths) = &mut self.since_passing {
            return wealths.bet_on(self.test.return_of(value));
        }
        self.tested += 1;
        if self.test.observe(value) {
            self.since_passing = Some(Wealths::new(self.tested, self.test.log_wealths()));
        }
    }

    /// The test, as it stood when it passed if it has.
    pub fn test(&self) -> &BettingTest {
        &self.test
    }

    /// The least that the mean can be. The guarantee holds at every moment, so the better of two moments is taken.
    pub fn least_mean(&self) -> f64 {
        let refuted = |logs: &[f64; bets::COUNT], count| bets::largest_refuted(logs, count, self.test.risk().nats());
        let now = self.since_passing.as_ref().map_or(-1.0, |wealths| refuted(&wealths.logs(), wealths.count));
        self.test.margin() + refuted(&self.test.log_wealths(), self.tested).max(now) / self.test.per_unit()
    }
}

impl Wealths {
    fn new(count: u64, banked: [f64; bets::COUNT]) -> Box<Self> {
        Box::new(Self { count, banked, recent: [1.0; bets::COUNT] })
    }

    fn bet_on(&mut self, gain: f64) {
        self.count += 1;
        if gain != 0.0 {
            self.recent.iter_mut().zip(&BETS.size).for_each(|(wealth, bet)| *wealth *= 1.0 + bet * gain);
        }
        if self.count.is_multiple_of(BANK_EVERY) || gain > LARGE_RETURN {
            (self.banked, self.recent) = (self.logs(), [1.0; bets::COUNT]);
        }
    }

    fn logs(&self) -> [f64; bets::COUNT] {
        std::array::from_fn(|k| self.banked[k] + self.recent[k].ln())
    }
}
