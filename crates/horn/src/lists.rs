//! A list for each variable, all in one allocation.

/// Lists that are built once and only read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    /// `count` lists, from pairs of a list and one of its items.
    pub fn new(count: usize, pairs: &[(u32, u32)]) -> Self {
        let mut starts = vec![0; count + 1];
        pairs.iter().for_each(|&(list, _)| starts[list as usize] += 1);
        (1..=count).for_each(|list| starts[list] += starts[list - 1]);
        let mut items = vec![0; pairs.len()];
        for &(list, item) in pairs.iter().rev() {
            starts[list as usize] -= 1;
            items[starts[list as usize] as usize] = item;
        }
        Self { starts, items }
    }

    #[inline]
    pub fn of(&self, list: u32) -> &[u32] {
        &self.items[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }
}
