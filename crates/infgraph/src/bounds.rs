//! The least and the most that one strategy can save over another, whatever the unknown arcs would have done.

use crate::{Context, Graph, Strategy};

impl Graph {
    /// The most that `to` can pay beyond `from`. Some completion of the context reaches it.
    ///
    /// The worst case has at most one unknown retrieval succeed, the one that stops `from`. Of two such, the one that
    /// `from` meets later can be worse only if `to` meets it later too, so both are followed in a single pass.
    pub(crate) fn most_loss(&self, from: &Strategy, to: &Strategy, on: &Context) -> f64 {
        let prospect = |arc: usize| self.prospect(arc, on);
        let longest = |strategy: &Strategy| {
            strategy.sequence().iter().position(|&arc| prospect(arc).must_end).map_or(self.len(), |place| place + 1)
        };
        let (from_limit, to_limit) = (longest(from), longest(to));
        let (mut loss, mut to_len, mut worst) = (0.0, 0, (f64::NEG_INFINITY, 0, 0));
        for (from_len, &arc) in (1..).zip(&from.sequence()[..from_limit]) {
            let tried = prospect(arc);
            loss -= if to.place(arc) < to_len { tried.cost.most } else { tried.cost.least };
            let stops_at = if from_len == from_limit { to_limit } else { to_limit.min(to.place(arc) + 1) };
            if (tried.may_end || from_len == from_limit) && stops_at > to_len {
                for &next in &to.sequence()[to_len..stops_at] {
                    let cost = prospect(next).cost;
                    loss += if from.place(next) < from_len { cost.least } else { cost.most };
                }
                to_len = stops_at;
                if loss > worst.0 {
                    worst = (loss, from_len, to_len);
                }
            }
        }
        // Summed afresh, since a large cost that both pay would round away a small difference.
        let (_, from_len, to_len) = worst;
        let only_to = to.sequence()[..to_len].iter().filter(|&&arc| from.place(arc) >= from_len);
        let only_from = from.sequence()[..from_len].iter().filter(|&&arc| to.place(arc) >= to_len);
        only_to.map(|&arc| prospect(arc).cost.most).sum::<f64>()
            - only_from.map(|&arc| prospect(arc).cost.least).sum::<f64>()
    }
}
