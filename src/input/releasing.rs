//! Turning one long list into another without holding both.

/// The items in order, giving their memory back as they go, so that a long trace is not held twice.
pub(crate) fn releasing<T>(mut items: Vec<T>) -> impl Iterator<Item = T> {
    const SHRINKINGS: usize = 16;
    let most_spare = (items.len() / SHRINKINGS).max(1 << 12);
    items.reverse();
    std::iter::from_fn(move || {
        if items.capacity() - items.len() > most_spare {
            items.shrink_to_fit();
        }
        items.pop()
    })
}
