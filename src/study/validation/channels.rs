//! Counters that a profiler records for each L2 channel, such as `TCC_REQ[7]`.

use crate::statistics;
use indexmap::IndexMap;
use std::collections::BTreeMap;

/// One counter's values, by the number of the channel.
pub(crate) type Loads = BTreeMap<u32, f64>;

/// The counter and the channel that a name such as `TCC_REQ[7]` stands for.
pub(super) fn split(name: &str) -> Option<(&str, u32)> {
    let (counter, channel) = name.strip_suffix(']')?.split_once('[')?;
    Some((counter, channel.parse().ok()?))
}

/// Those of the counters that are of one channel, gathered under their common names.
pub(crate) fn by_channel<'a>(
    counters: impl Iterator<Item = (&'a str, f64)>,
) -> IndexMap<&'a str, Loads> {
    let mut gathered = IndexMap::<_, Loads>::new();
    for (name, value) in counters {
        if let Some((counter, channel)) = split(name) {
            gathered.entry(counter).or_default().insert(channel, value);
        }
    }
    gathered
}

/// Every die numbers its channels differently, so a prediction is compared in this order.
pub(crate) fn busiest_first(loads: &Loads) -> Vec<f64> {
    let mut loads = statistics::sorted(loads.values().copied());
    loads.reverse();
    loads
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn channels_are_gathered_by_number_whatever_their_order() {
        let counters = [("A[10]", 3.0), ("A_sum", 4.0), ("A[2]", 1.0), ("B[x]", 5.0)];
        let gathered = by_channel(counters.into_iter());
        assert_eq!(Vec::from_iter(gathered.keys()), [&"A"]);
        assert_eq!(gathered["A"], Loads::from([(2, 1.0), (10, 3.0)]));
        assert_eq!(busiest_first(&gathered["A"]), [3.0, 1.0]);
    }
}
