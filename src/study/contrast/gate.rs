//! Judging a comparison against a limit.

use super::{Contrast, KernelPair, slowdown_pct};

impl Contrast {
    /// A sentence for each kernel that is more than so many percent slower or cannot be judged,
    /// and one for the whole run if that is slower.
    pub fn failures(&self, max_slowdown_pct: f64) -> Vec<String> {
        let [before, after] = &self.names;
        let excess = |slowdown: f64| {
            (slowdown > max_slowdown_pct)
                .then(|| format!("{slowdown:.1}% slower, and the limit is {max_slowdown_pct}%"))
        };
        let of_pair = |pair: &KernelPair| {
            let fault = match pair.times {
                _ if pair.has_unlike_times => {
                    "cannot be judged: one input has only its recorded time, and the other only a \
                     predicted one"
                        .to_owned()
                }
                [_, None] => format!("has no time in {after}"),
                _ => format!("is {}", excess(pair.slowdown_pct()?)?),
            };
            Some(format!("`{}` {fault}", pair.label()))
        };
        let untimed = self.lone[1].iter().filter(|kernel| kernel.time.is_none());
        let untimed = untimed.map(|kernel| {
            format!(
                "`{}` is new in {after}, and has no time to judge it by",
                kernel.name
            )
        });
        // What has no time in the first input counts as none, which can only make the limit stricter.
        let whole = || {
            let excess = excess(slowdown_pct(self.known_total(0), self.totals()[1]?))?;
            Some(match self.totals()[0] {
                Some(_) => format!("the whole run is {excess}"),
                None => format!(
                    "the whole run may be more than {max_slowdown_pct}% slower: some kernels have no \
                     time in {before}"
                ),
            })
        };
        let mut failures = Vec::from_iter(self.pairs.iter().filter_map(of_pair).chain(untimed));
        // A run of one kernel would fail twice for one cause.
        let is_told = self.times(1).count() == 1 && !failures.is_empty();
        failures.extend(whole().filter(|_| self.adds_up && !is_told));
        failures.extend((self.has_lost_files).then(|| {
            format!("the whole run cannot be judged: some files of {after} could not be read")
        }));
        failures
    }
}
