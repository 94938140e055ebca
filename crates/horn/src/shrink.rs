//! A minimal part of a list that still has some property.

/// Drops items for as long as `holds` of the others. It must hold of `items`, and of anything larger than where it holds.
///
/// Large runs are tried first, so a small part of a long list takes few tests.
pub(crate) fn shrink<T: Copy>(mut items: Vec<T>, mut holds: impl FnMut(&[T]) -> bool) -> Vec<T> {
    let mut run = items.len();
    loop {
        run = run.div_ceil(2).max(1);
        let mut end = items.len();
        while end > 0 {
            let start = end.saturating_sub(run);
            let others = [&items[..start], &items[end..]].concat();
            if holds(&others) {
                items = others;
            }
            end = start;
        }
        if run == 1 {
            return items;
        }
    }
}
