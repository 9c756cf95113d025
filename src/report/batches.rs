//! Turning many rows into text on all cores, in order, with only a few of them in memory.

use crate::interrupt;
use rayon::prelude::*;

/// The rows that one core takes at a time, and those that are held at a time.
const BATCH_ROWS: usize = 16;
const HELD_ROWS: usize = 64 * BATCH_ROWS;

/// Converts consecutive batches of rows in parallel, and hands the results to `take` in order.
pub(super) fn convert<Row: Sync, Made: Send, E>(
    mut rows: impl Iterator<Item = Row>,
    make: impl Fn(&[Row]) -> Made + Sync + Send,
    mut take: impl FnMut(Made) -> Result<(), E>,
) -> Result<(), E> {
    loop {
        interrupt::check();
        let held: Vec<_> = rows.by_ref().take(HELD_ROWS).collect();
        let made: Vec<_> = match held.len() {
            0 => return Ok(()),
            // Starting threads would cost more than it saves.
            1..=BATCH_ROWS => vec![make(&held)],
            _ => interrupt::on_all_cores(|| held.par_chunks(BATCH_ROWS).map(&make).collect()),
        };
        made.into_iter().try_for_each(&mut take)?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_comes_once_and_in_order() {
        for count in [0, 1, BATCH_ROWS + 1, HELD_ROWS, 2 * HELD_ROWS + 3] {
            let mut seen = Vec::new();
            let take = |batch| {
                seen.extend(batch);
                Ok::<_, ()>(())
            };
            convert(0..count, <[_]>::to_vec, take).unwrap();
            assert_eq!(seen, Vec::from_iter(0..count));
        }
    }
}
