//! A partial order that every order must respect (the paper's N-Acc2).

use serde::{Deserialize, Serialize};

/// Pairs of items of which the first must come before the second.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Precedence {
    before: Vec<Vec<usize>>,
    after: Vec<Vec<usize>>,
}

/// Items of which each must come before the next, and the last before the first.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the items {0:?} must each come before the next, in a circle")]
pub struct Cycle(pub Vec<usize>);

impl Precedence {
    pub(super) fn none(len: usize) -> Self {
        Self { before: vec![Vec::new(); len], after: vec![Vec::new(); len] }
    }

    pub(super) fn new(len: usize, pairs: impl IntoIterator<Item = (usize, usize)>) -> Result<Self, Cycle> {
        let mut pairs: Vec<_> = pairs.into_iter().collect();
        pairs.sort_unstable();
        pairs.dedup();
        let mut precedence = Self::none(len);
        for (first, second) in pairs {
            precedence.before[second].push(first);
            precedence.after[first].push(second);
        }
        precedence.arrange(0..len).map(|_| precedence)
    }

    pub(super) fn len(&self) -> usize {
        self.before.len()
    }

    /// The items that must come directly before `item`.
    pub fn before(&self, item: usize) -> &[usize] {
        &self.before[item]
    }

    /// The items that must come directly after `item`.
    pub fn after(&self, item: usize) -> &[usize] {
        &self.after[item]
    }

    /// The `wanted` items in their order, each preceded by whatever must come before it and has not come yet.
    pub(super) fn arrange(&self, wanted: impl IntoIterator<Item = usize>) -> Result<Vec<usize>, Cycle> {
        let (mut arranged, mut placed, mut on_path) = (Vec::new(), vec![false; self.len()], vec![false; self.len()]);
        for item in wanted {
            let mut path = vec![(item, self.before[item].iter())];
            while let Some((last, needs)) = path.last_mut().filter(|_| !placed[item]) {
                on_path[*last] = true;
                match needs.find(|&&need| !placed[need]) {
                    Some(&need) if on_path[need] => {
                        let circle = path.iter().map(|(item, _)| *item).skip_while(|&item| item != need);
                        return Err(Cycle(circle.collect::<Vec<_>>().into_iter().rev().collect()));
                    }
                    Some(&need) => path.push((need, self.before[need].iter())),
                    None => {
                        placed[*last] = true;
                        arranged.push(*last);
                        path.pop();
                    }
                }
            }
        }
        Ok(arranged)
    }
}
